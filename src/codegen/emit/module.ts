/** Writes one module as an object file or as assembly text: its functions as they are compiled, then everything else. */
import { Attr } from '../../ir/attributes.ts';
import { type Global, GlobalKind, type IrFunction } from '../../ir/globals.ts';
import type { MetadataId } from '../../ir/metadata.ts';
import type { Module } from '../../ir/module.ts';
import { NO_CONSTANT } from '../../ir/values.ts';
import type { McBackend } from '../../mc/backend.ts';
import type { ObjectFormat } from '../../mc/format.ts';
import { ElfFormat } from '../../mc/formats/elf.ts';
import { MachOFormat } from '../../mc/formats/macho.ts';
import type { Label } from '../../mc/inst.ts';
import { ObjectStreamer } from '../../mc/object-streamer.ts';
import { isSpellableSection, isSpellableSymbol } from '../../mc/quoting.ts';
import { InexpressibleError, type Streamer } from '../../mc/streamer.ts';
import type { McSymbol, SymbolId } from '../../mc/symbols.ts';
import { TextStreamer } from '../../mc/text-streamer.ts';
import type { Clauses, ExceptionInfo } from '../../mir/function.ts';
import { type Section, SectionKind } from '../../object/sections.ts';
import type { CodegenOptions } from '../options.ts';
import type { Target } from '../target.ts';
import { DebugWriter } from './debug/writer.ts';
import { ExceptionTables } from './exceptions.ts';
import { GlobalWriter } from './globals.ts';
import type { InlineStatement, ModuleAssembly } from './inline-assembly.ts';
import type { LaunchedOutput, LaunchRecords } from './launches.ts';
import { type FileType, type FunctionOutput, JumpTableKind } from './output.ts';
import { type GlobalSymbols, symbolName } from './symbols.ts';

interface JumpTable {
  readonly symbol: McSymbol;
  readonly targets: readonly Label[];
  readonly kind: JumpTableKind;
}

interface SharedConstant {
  readonly symbol: McSymbol;
  readonly bytes: Uint8Array;
}

const NO_CLAUSES: Clauses = [];

export class ModuleEmitter implements FunctionOutput {
  readonly code: Streamer;
  hasLines = false;
  readonly launches: LaunchRecords | undefined;
  private readonly format: ObjectFormat;
  private readonly globals: GlobalWriter;
  private readonly exceptions: ExceptionTables;
  private readonly debug: DebugWriter;
  private readonly constants = new Map<string, SharedConstant>();
  private readonly jumpTables: JumpTable[] = [];
  private assembly: ModuleAssembly | undefined = undefined;
  private current: IrFunction | undefined = undefined;

  constructor(
    private readonly module: Module,
    private readonly symbols: GlobalSymbols,
    private readonly backend: McBackend,
    private readonly options: CodegenOptions,
    fileType: FileType,
    private readonly createAssembly: Target['createAssembly'],
    launched: LaunchedOutput | undefined = undefined,
  ) {
    for (const global of module.globals) this.checkNames(global, fileType);
    const { table } = symbols;
    this.format = backend.machO
      ? new MachOFormat(table, backend, backend.machO)
      : new ElfFormat(table, backend, module.sourceFileName.replace(/^.*\/|\0/gs, ''));
    this.code = fileType === 'asm' ? new TextStreamer(table, backend, this.format) : new ObjectStreamer(table, backend, this.format);
    this.globals = new GlobalWriter(module, symbols, this.code, this.format, options, backend.pointerBytes, launched?.provides);
    this.exceptions = new ExceptionTables(table, this.code, backend.pointerBytes, backend.ownUnwinding !== undefined);
    this.debug = new DebugWriter(module, table, this.code, this.format, backend.pointerBytes);
    this.launches = launched?.createRecords({ module, symbols, backend, format: this.format, code: this.code });
    if (module.asm.trim() !== '') this.startAssembly();
  }

  beginFunction(fn: IrFunction, labelCount: number): void {
    const { backend, globals } = this;
    const { attributes } = fn;
    this.current = fn;
    const isSmall = attributes.has(Attr.OptSize) || attributes.has(Attr.MinSize);
    const usual = isSmall ? backend.minFunctionAlignment : backend.preferredFunctionAlignment;
    const alignment = Math.max(fn.alignment, usual, this.launches?.alignmentOf(fn) ?? 1);
    const section = this.sectionOf(fn);
    if (section.isZeroFill) throw this.module.error(fn.offset, `section '${section.name}' can hold only zeros`);
    globals.enter(section, alignment, 0, fn);
    if (fn.prefixData !== NO_CONSTANT) {
      this.code.define(this.symbols.table.privateObject().id);
      this.symbols.definition(fn).isInterior = true;
      globals.writeConstant(fn.prefixData, fn);
    }

    const canCatch = fn.personality !== NO_CONSTANT;
    const isUnwound = canCatch || attributes.has(Attr.UwTable) || !attributes.has(Attr.NoUnwind);
    this.hasLines = this.debug.describes(fn);
    this.code.beginFunction(this.symbols.definition(fn), !this.launches && (isUnwound || this.hasLines));
    this.code.newLabels(labelCount);
    this.debug.beginFunction(fn, section);
    if (canCatch) this.exceptions.beginFunction();
    if (fn.prologueData !== NO_CONSTANT) globals.writeConstant(fn.prologueData, fn);
  }

  locate(location: MetadataId): void {
    this.debug.locate(location);
  }

  constant(bytes: Uint8Array, alignment: number): SymbolId {
    const key = bytes.join();
    let constant = this.constants.get(key);
    if (!constant) {
      constant = { symbol: this.symbols.table.privateObject(`CPI${this.constants.size}`), bytes };
      this.constants.set(key, constant);
    }
    constant.symbol.alignment = Math.max(constant.symbol.alignment, alignment);
    return constant.symbol.id;
  }

  jumpTable(targets: readonly Label[], kind: JumpTableKind): SymbolId {
    const { table } = this.symbols;
    const symbol = table.privateObject(`JTI${table.all.length}`);
    this.jumpTables.push({ symbol, targets, kind });
    return symbol.id;
  }

  unwindTo(pad: Label, clauses: Clauses): void {
    this.exceptions.unwindTo(pad, clauses);
  }

  unwindToCaller(): void {
    this.exceptions.unwindTo(undefined, NO_CLAUSES);
  }

  inlineAssembly(statement: InlineStatement): void {
    const { section } = this.symbols.definition(this.current as IrFunction);
    (this.assembly ?? this.startAssembly()).writeInline(statement, section as Section);
  }

  endFunction(exceptions: ExceptionInfo | undefined): void {
    const { current: fn, code } = this;
    if (!fn) throw new Error('no function has begun');
    // A block that was removed as unreachable still needs an address that is not null.
    if (fn.addressedBlocks.length > 0) for (const symbol of this.symbols.addressedBlocks(fn)) if (!symbol.section) code.define(symbol.id);
    if (this.hasLines) this.debug.endFunction();
    if (exceptions && this.exceptions.isNeeded) {
      this.exceptions.endFunction(exceptions, () => this.globals.placement.besideFunction(fn, SectionKind.ExceptionTable));
    } else code.endFunction(undefined);
    if (this.hasLines) this.debug.writeFunctionRanges();
    if (this.jumpTables.length > 0) for (const table of this.jumpTables.splice(0)) this.writeJumpTable(table, fn);
  }

  finish(): Uint8Array {
    const { code, symbols } = this;
    for (const { symbol, bytes } of this.constants.values()) {
      code.switchSection(this.globals.placement.ofPooledConstant(bytes.length, symbol.alignment));
      code.align(symbol.alignment, symbol.alignment);
      code.define(symbol.id);
      code.bytes(bytes, Math.min(bytes.length & -bytes.length, 8));
    }
    this.globals.writeAll();
    for (const global of this.module.globals) {
      const twin = symbols.localTwin(global);
      if (twin) code.alias(twin, symbols.definition(global), 0);
    }
    this.exceptions.finish(this.format);
    this.debug.finish();
    this.launches?.finish();
    this.assembly?.finish();
    try {
      return code.finish();
    } catch (error) {
      throw error instanceof InexpressibleError ? this.module.error(this.sourceOffset(error), error.message) : error;
    }
  }

  private sectionOf(fn: IrFunction): Section {
    try {
      return this.globals.placement.ofFunction(fn);
    } catch (error) {
      throw this.globals.located(error, fn);
    }
  }

  private startAssembly(): ModuleAssembly {
    const { module, symbols, backend, format, code } = this;
    this.assembly = this.createAssembly({ module, symbols, backend, format, code });
    return this.assembly;
  }

  private writeJumpTable({ symbol, targets, kind }: JumpTable, fn: IrFunction): void {
    const isRelative = kind === JumpTableKind.Relative;
    const size = isRelative ? 4 : this.backend.pointerBytes;
    const sectionKind = isRelative || this.options.relocationModel === 'static' ? SectionKind.ReadOnly : SectionKind.Relocated;
    this.globals.enter(this.globals.placement.besideFunction(fn, sectionKind), size, size * targets.length, fn);
    this.code.define(symbol.id);
    for (const target of targets) this.code.labelReference(size, target, isRelative ? symbol : undefined);
  }

  private checkNames({ name, section, comdat, offset, isLocal }: Global, fileType: FileType): void {
    if (section.includes('\0') || comdat?.name.includes('\0'))
      throw this.module.error(offset, 'the name of a section cannot hold a zero byte');
    if (fileType === 'obj') return;
    const { globalPrefix, isMachO } = this.symbols.table;
    const symbol = symbolName(name, globalPrefix);
    const namesSection = comdat || this.options.functionSections || this.options.dataSections;
    if (
      !isSpellableSymbol(symbol, isLocal, isMachO) ||
      !isSpellableSection(section + symbolName(comdat?.name ?? '') + (namesSection ? symbol : ''))
    ) {
      throw this.module.error(offset, 'assembly text cannot spell the name of this global or of its section; use -filetype=obj');
    }
  }

  /** Finds the global that holds the faulty field. */
  private sourceOffset({ section, offset }: InexpressibleError): number {
    const inSection = this.module.globals.filter(
      (global) => global.kind <= GlobalKind.Function && this.symbols.definition(global).section === section,
    );
    const holder = inSection.find((global) => {
      const symbol = this.symbols.definition(global);
      return offset < symbol.offset + symbol.size;
    });
    return holder?.offset ?? 0;
  }
}
