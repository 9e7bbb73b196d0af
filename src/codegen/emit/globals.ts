/** Writes a module's variables, aliases and indirect functions, and acts on the `llvm.*` lists. */
import { ConstantKind } from '../../ir/constants.ts';
import { type Global, type GlobalAlias, type GlobalIFunc, GlobalKind, type GlobalVariable, Linkage, TlsModel } from '../../ir/globals.ts';
import { Limit } from '../../ir/limits.ts';
import type { Module } from '../../ir/module.ts';
import { TypeKind } from '../../ir/types.ts';
import type { Constant } from '../../ir/values.ts';
import type { ObjectFormat } from '../../mc/format.ts';
import type { Streamer } from '../../mc/streamer.ts';
import { Binding, type McSymbol, SymbolKind } from '../../mc/symbols.ts';
import { DEFAULT_PRIORITY, type Section, SectionKind } from '../../object/sections.ts';
import { times } from '../../support/arrays.ts';
import { CompileError } from '../../support/diagnostics.ts';
import type { CodegenOptions } from '../options.ts';
import { Contents, DataWriter } from './data.ts';
import { Evaluator } from './expressions.ts';
import { Placement } from './placement.ts';
import type { GlobalSymbols } from './symbols.ts';

/** Offsets in a file are 32-bit integers. Zero fill takes no room there, and its offsets need only stay exact. */
const MAX_STORED_BYTES = 2 ** 31 - 2 ** 28;
const MAX_ZERO_FILL_BYTES = 2 ** 48;

interface Place {
  readonly global: Global;
  readonly offset: number;
}

export class GlobalWriter {
  readonly placement: Placement;
  private readonly evaluator: Evaluator;
  private readonly data: DataWriter;
  private storedBytes = 0;
  private zeroFillBytes = 0;

  constructor(
    private readonly module: Module,
    private readonly symbols: GlobalSymbols,
    private readonly streamer: Streamer,
    private readonly format: ObjectFormat,
    options: CodegenOptions,
    private readonly pointerBytes: number,
    private readonly isProvided: (global: Global) => boolean = () => false,
  ) {
    this.evaluator = new Evaluator(module, symbols);
    this.data = new DataWriter(module, symbols, this.evaluator, streamer, isProvided);
    this.placement = new Placement(module, symbols, this.data, format, options);
    const used = module.global('llvm.used');
    if (used?.kind !== GlobalKind.Variable || used.isDeclaration) return;
    try {
      for (const entry of this.entries(used)) {
        const { global } = this.evaluator.evaluate(entry);
        if (!global) continue;
        this.placement.retained.add(global);
        symbols.definition(global).isRetained = true;
      }
    } catch (error) {
      throw this.located(error, used);
    }
  }

  /** Writes everything but the functions. */
  writeAll(): void {
    const { variables, ifuncs, aliases } = this.module;
    for (const global of [...variables.filter((variable) => !this.isProvided(variable)), ...ifuncs, ...aliases]) {
      try {
        if (global.kind === GlobalKind.Variable) this.writeVariable(global);
        else this.writeAlias(global);
      } catch (error) {
        throw this.located(error, global);
      }
    }
  }

  /** Writes data that belongs to `owner` in the current section. */
  writeConstant(constant: Constant, owner: Global): void {
    try {
      const size = this.module.layout.allocSize(this.module.constants.type(constant));
      this.claim(size, false);
      this.data.write(constant, size);
    } catch (error) {
      throw this.located(error, owner);
    }
  }

  /** Moves to the place in `section` for `size` bytes of `owner`. */
  enter(section: Section, alignment: number, size: number, owner: Global): void {
    try {
      this.claim(size + alignment, section.isZeroFill);
    } catch (error) {
      throw this.located(error, owner);
    }
    this.streamer.switchSection(section);
    this.streamer.align(alignment, alignment);
  }

  private claim(size: number, isZeroFill: boolean): void {
    if (isZeroFill) this.zeroFillBytes += size;
    else this.storedBytes += size;
    if (this.storedBytes > MAX_STORED_BYTES) throw new CompileError('the initialized data of one module cannot exceed 1.75 GiB');
    if (this.zeroFillBytes >= Math.min(MAX_ZERO_FILL_BYTES, 256 ** this.pointerBytes))
      throw new CompileError('the variables do not fit in the address space');
  }

  located(error: unknown, global: Global): unknown {
    return error instanceof CompileError && !error.location ? this.module.error(global.offset, error.message) : error;
  }

  private writeVariable(variable: GlobalVariable): void {
    const { linkage, initializer } = variable;
    if (variable.isDeclaration || linkage === Linkage.AvailableExternally || variable.section === 'llvm.metadata') return;
    if (linkage === Linkage.Appending) {
      this.writeList(variable);
      return;
    }
    const { streamer, placement } = this;
    const symbol = this.symbols.definition(variable);
    const size = this.module.layout.allocSize(variable.valueType);
    const alignment = placement.alignmentOf(variable);
    const contents = this.data.classify(initializer);
    const isPlain = variable.tlsModel === TlsModel.None && variable.section === '' && alignment <= this.format.maxCommonAlignment;
    if (linkage === Linkage.Common && isPlain) {
      this.claim(size, true);
      streamer.common(symbol, Math.max(size, 1), alignment);
      return;
    }
    // Only plain variables can be left to the linker. A weak definition is the nearest thing.
    if (linkage === Linkage.Common) symbol.binding = Binding.Weak;
    const section = placement.ofVariable(variable, contents, size, alignment);
    if (section.isZeroFill && contents !== Contents.Zeros) throw new CompileError(`section '${section.name}' can hold only zeros`);
    this.enter(section, alignment, size, variable);
    const { table } = this.symbols;
    const descriptors = variable.tlsModel === TlsModel.None ? undefined : this.format.threadDescriptors?.();
    const value = descriptors ? table.privateObject() : symbol;
    streamer.define(value.id);
    // Mach-O's linkers take symbols at one address for names of one thing.
    if (contents === Contents.Zeros) streamer.zeros(table.isMachO ? Math.max(size, 1) : size);
    else this.data.write(initializer, size);
    if (descriptors) this.writeThreadDescriptor(descriptors, variable, value);
    streamer.setSize(symbol, size);
  }

  /** The function that finds a thread's copy of the variable, a word for that function's use, and the initial value. */
  private writeThreadDescriptor(section: Section, variable: GlobalVariable, value: McSymbol): void {
    const { streamer, pointerBytes, symbols } = this;
    this.enter(section, pointerBytes, 3 * pointerBytes, variable);
    streamer.define(symbols.definition(variable).id);
    streamer.reference(pointerBytes, symbols.table.external('_tlv_bootstrap'), 0n, undefined);
    streamer.integer(pointerBytes, 0);
    streamer.reference(pointerBytes, value, 0n, undefined);
  }

  private writeList(list: GlobalVariable): void {
    if (list.name === 'llvm.global_ctors') this.writeInitializers(list, SectionKind.Constructors);
    else if (list.name === 'llvm.global_dtors') this.writeInitializers(list, SectionKind.Destructors);
    else if (list.name !== 'llvm.used' && list.name !== 'llvm.compiler.used') {
      throw new CompileError('appending linkage is only for the lists that LLVM defines');
    }
  }

  /** Each entry has a priority, a function, and perhaps a global without which the function must not run. */
  private writeInitializers(list: GlobalVariable, kind: SectionKind): void {
    const { constants } = this.module;
    const entries = this.entries(list).map((entry) => {
      const [priority, routine, key] = [0, 1, 2].map((field) => this.evaluator.evaluate(constants.element(entry, field)));
      return { entry, priority: Math.min(Number(priority.addend), DEFAULT_PRIORITY), routine, key };
    });
    const end = entries.findIndex(({ routine }) => !routine.symbol);
    // Mach-O has one section for all priorities.
    for (const { entry, priority, key } of entries.slice(0, end < 0 ? undefined : end).sort((a, b) => a.priority - b.priority)) {
      if (key.symbol && !key.symbol.isDefinition) continue;
      const group = key.global && this.placement.group(key.global);
      const section = this.format.section({ kind, group, priority });
      this.enter(section, this.pointerBytes, this.pointerBytes, list);
      this.data.write(constants.element(entry, 1), this.pointerBytes);
    }
  }

  private entries({ name, valueType, initializer }: GlobalVariable): Constant[] {
    const { constants, types } = this.module;
    if (types.kind(valueType) !== TypeKind.Array) throw new CompileError(`'@${name}' must be an array`);
    if (constants.kind(initializer) !== ConstantKind.Aggregate) return [];
    return times(types.count(valueType), (i) => constants.element(initializer, i));
  }

  private writeAlias(alias: GlobalAlias | GlobalIFunc): void {
    if (alias.linkage === Linkage.AvailableExternally) return;
    const symbol = this.symbols.definition(alias);
    const { global, offset } = this.resolve(alias);
    const target = this.symbols.definition(global);
    if (!target.isDefinition || global.linkage === Linkage.Common)
      throw new CompileError(`'@${global.name}' must be defined in this module`);
    inheritKind(symbol, target);
    symbol.isInterior = offset !== 0 || target.isInterior;
    if (offset !== 0 && target.kind === SymbolKind.ThreadLocal && this.format.threadDescriptors) {
      throw new CompileError('in Mach-O an alias cannot point inside a thread-local variable');
    }
    this.streamer.alias(symbol, target, offset);
    if (symbol.kind === SymbolKind.Object || symbol.kind === SymbolKind.ThreadLocal) {
      this.streamer.setSize(symbol, this.module.layout.allocSize(alias.valueType));
    }
  }

  /** Follows a chain of aliases to its end. */
  private resolve(start: GlobalAlias | GlobalIFunc): Place {
    let offset = 0;
    for (let link = start, steps = 0; steps <= Limit.Nesting; steps++) {
      const { global, base, addend, bits } = this.evaluator.evaluate(link.kind === GlobalKind.Alias ? link.aliasee : link.resolver);
      offset += Number(BigInt.asIntN(bits, addend));
      if (!global || base || Math.abs(offset) >= MAX_ZERO_FILL_BYTES) break;
      this.data.requireAddress(global);
      if (global.kind !== GlobalKind.Alias) return { global, offset };
      link = global;
    }
    throw new CompileError('an alias must point into a global');
  }
}

/** The linker treats these two kinds specially, whatever name they go by. */
function inheritKind(alias: McSymbol, target: McSymbol): void {
  if (target.kind === SymbolKind.IndirectFunction || target.kind === SymbolKind.ThreadLocal) alias.kind = target.kind;
}
