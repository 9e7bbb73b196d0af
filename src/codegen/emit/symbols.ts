/** The symbol of each IR global, made when it is first asked for. Linkage and the relocation model decide its properties. */

import { Attr } from '../../ir/attributes.ts';
import type { BlockAddress } from '../../ir/constants.ts';
import { type Global, GlobalKind, type IrFunction, Visibility as IrVisibility, Linkage } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import { TypeKind } from '../../ir/types.ts';
import { Binding, type McSymbol, SymbolKind, SymbolTable, TlsModel, Visibility } from '../../mc/symbols.ts';
import type { CodegenOptions } from '../options.ts';

/** A private global keeps its name unless the name needs quoting or could be one of those we make up. */
const READABLE_PRIVATE_NAME = /^(?!(?:BB|CPI|JTI|tmp)\d)[\w.]+$/;
const VISIBILITIES = [Visibility.Default, Visibility.Hidden, Visibility.Protected];

export class GlobalSymbols {
  readonly table: SymbolTable;
  /** The code may end up in a shared library. */
  private readonly shared: boolean;
  private readonly definitions: (McSymbol | undefined)[];
  private readonly references: (McSymbol | undefined)[];
  private readonly blocks = new Map<IrFunction, McSymbol[]>();

  constructor(
    private readonly module: Module,
    options: CodegenOptions,
    isMachO = false,
  ) {
    this.table = new SymbolTable(isMachO);
    this.shared = options.relocationModel === 'pic' && !module.flags.get('PIE Level');
    this.definitions = new Array(module.globals.length).fill(undefined);
    this.references = this.definitions.slice();
    for (const { name } of module.globals) this.table.avoid(symbolName(name, this.table.globalPrefix));
  }

  /** The symbol by which code refers to `global`. */
  of(global: Global): McSymbol {
    return this.references[global.index] ?? this.makeReference(global);
  }

  /** The symbol that bears the global's name. `of` differs from it where a local twin keeps the linker from seeing a preemptible name. */
  definition(global: Global): McSymbol {
    return this.definitions[global.index] ?? this.makeDefinition(global);
  }

  blockAddress(address: BlockAddress): McSymbol {
    return this.addressedBlocks(address.function)[address.index];
  }

  /** A symbol for each of `fn.addressedBlocks`. The function must define all of them. */
  addressedBlocks(fn: IrFunction): readonly McSymbol[] {
    const symbols = this.blocks.get(fn) ?? [];
    // Loading the body adds the blocks that only it takes the address of.
    while (symbols.length < fn.addressedBlocks.length) symbols.push(this.table.temporary());
    if (symbols.length > 0) this.blocks.set(fn, symbols);
    return symbols;
  }

  /** The symbol that `of` gives, if it has been asked for and is not the definition's own. */
  localTwin(global: Global): McSymbol | undefined {
    const reference = this.references[global.index];
    return reference === this.definitions[global.index] ? undefined : reference;
  }

  private makeReference(global: Global): McSymbol {
    let symbol = this.definition(global);
    const exported = global.linkage === Linkage.External && global.visibility === IrVisibility.Default && !global.isDeclaration;
    const plain = global.kind !== GlobalKind.IFunc && !global.comdat && symbol.tlsModel === TlsModel.None;
    if (this.shared && !this.table.isMachO && global.dsoLocal && exported && plain) {
      const { kind, alignment, name } = symbol;
      symbol = this.table.privateObject(READABLE_PRIVATE_NAME.test(name) ? `${name}$local` : undefined);
      symbol.kind = kind;
      symbol.alignment = alignment;
    }
    this.references[global.index] = symbol;
    return symbol;
  }

  private makeDefinition(global: Global): McSymbol {
    const symbol = global.linkage === Linkage.Private ? this.makePrivate(global) : this.makeNamed(global);
    this.definitions[global.index] = symbol;
    const isDefinition = !global.isDeclaration && global.linkage !== Linkage.AvailableExternally;
    // '@f' and '@"\01f"' are one symbol, which its definition describes.
    if (symbol.isDefinition && !symbol.temporary) {
      if (isDefinition) throw this.module.error(global.offset, `symbol '${symbol.name}' is already defined`);
      return symbol;
    }
    symbol.isDefinition = isDefinition;
    symbol.binding = bindingOf(global);
    symbol.visibility = VISIBILITIES[global.visibility];
    // The address of an indirect function is known only to the loader.
    symbol.dsoLocal = (global.dsoLocal || global.isLocal) && global.kind !== GlobalKind.IFunc;
    if (this.table.isMachO) this.bindAsMachO(global, symbol);
    symbol.tlsModel = this.tlsModel(global);
    symbol.kind = this.kindOf(global);
    if (global.kind === GlobalKind.Function) symbol.nonLazyBind = global.attributes.has(Attr.NonLazyBind);
    else if (global.kind === GlobalKind.Variable) symbol.alignment = global.alignment || this.module.layout.alignment(global.valueType);
    return symbol;
  }

  /** Weak definitions do the work of COMDATs, and no other library can take the place of a strong one. */
  private bindAsMachO(global: Global, symbol: McSymbol): void {
    if (global.kind === GlobalKind.IFunc) throw this.module.error(global.offset, 'indirect functions are not supported in Mach-O');
    if (!symbol.isDefinition || symbol.binding !== Binding.Global || global.linkage === Linkage.Common) return;
    if (global.comdat?.selection === 'any') symbol.binding = Binding.Weak;
    else symbol.dsoLocal = true;
  }

  private makePrivate({ name }: Global): McSymbol {
    return this.table.privateObject(READABLE_PRIVATE_NAME.test(name) ? name : undefined);
  }

  private makeNamed(global: Global): McSymbol {
    const name = symbolName(global.name, this.table.globalPrefix);
    if (name === '' || name.includes('\0')) throw this.module.error(global.offset, 'a symbol name cannot be empty or hold a zero byte');
    return this.table.named(name);
  }

  private kindOf(global: Global): SymbolKind {
    if (global.kind === GlobalKind.IFunc) return SymbolKind.IndirectFunction;
    if (this.module.types.kind(global.valueType) === TypeKind.Function) return SymbolKind.Function;
    return this.tlsModel(global) === TlsModel.None ? SymbolKind.Object : SymbolKind.ThreadLocal;
  }

  /** The most direct of the model that the global asks for and the one that its linkage allows. */
  private tlsModel(global: Global): TlsModel {
    const asked: number = global.tlsModel;
    if (asked === TlsModel.None) return TlsModel.None;
    const local = global.dsoLocal || global.isLocal;
    if (this.shared) return Math.max(asked, local ? TlsModel.LocalDynamic : TlsModel.GeneralDynamic);
    return Math.max(asked, local ? TlsModel.LocalExec : TlsModel.InitialExec);
  }
}

export function symbolName(irName: string, prefix = ''): string {
  return irName.charCodeAt(0) === 1 ? irName.slice(1) : prefix + irName;
}

function bindingOf(global: Global): Binding {
  if (global.isLocal) return Binding.Local;
  switch (global.linkage) {
    case Linkage.LinkOnce:
    case Linkage.LinkOnceOdr:
    case Linkage.Weak:
    case Linkage.WeakOdr:
    case Linkage.ExternWeak:
      return Binding.Weak;
    default:
      return Binding.Global;
  }
}
