/**
 * Writes DWARF entries for functions and inlined calls, with their address ranges. Assembly text has one line table, and a table
 * belongs to one unit, so a module's units are merged into the first.
 * A function's ranges are written when it ends, while its labels last; the entries wait for the end of the module.
 */
import type { IrFunction } from '../../../ir/globals.ts';
import { type CompileUnit, type MetadataId, NO_METADATA, type Subprogram } from '../../../ir/metadata.ts';
import type { Module } from '../../../ir/module.ts';
import type { ObjectFormat } from '../../../mc/format.ts';
import type { Label } from '../../../mc/inst.ts';
import type { Streamer } from '../../../mc/streamer.ts';
import type { McSymbol, SymbolTable } from '../../../mc/symbols.ts';
import {
  Abbreviation,
  abbreviationTable,
  RangeEntry,
  UNIT_TYPE_COMPILE,
  WAS_INLINED,
  WITH_CHILDREN,
} from '../../../object/dwarf/entries.ts';
import { type Section, SectionKind } from '../../../object/sections.ts';
import { type InlinedCall, InlineTree } from './inlining.ts';
import { LineRows, terminated } from './rows.ts';

interface Range {
  readonly start: McSymbol;
  end: McSymbol;
}

interface FunctionEntry extends Readonly<Range> {
  readonly subprogram: Subprogram;
  readonly isExternal: boolean;
  readonly startLabel: Label;
  readonly inlined: InlineTree;
}

interface UnitEntry {
  readonly source: CompileUnit;
  readonly start: McSymbol;
  readonly functions: FunctionEntry[];
  readonly ranges: Range[];
  readonly rangeList: McSymbol;
  /** The entry of each function that is inlined in this unit. */
  readonly origins: Map<Subprogram, McSymbol>;
}

export class DebugWriter {
  private readonly version: number;
  private readonly rows: LineRows;
  private readonly lineTable: McSymbol;
  private unit: UnitEntry | undefined = undefined;
  private readonly rangeLists = new Map<InlinedCall, McSymbol>();
  private rangeSection: Section | undefined = undefined;
  private readonly rangeSectionStart: McSymbol;
  private rangeSectionEnd: McSymbol | undefined = undefined;

  /** The last function, if it has an entry, and where it is. */
  private current: FunctionEntry | undefined = undefined;
  private currentSection: Section | undefined = undefined;
  private location = NO_METADATA;

  constructor(
    private readonly module: Module,
    private readonly symbols: SymbolTable,
    private readonly streamer: Streamer,
    private readonly format: ObjectFormat,
    private readonly pointerBytes: number,
  ) {
    this.version = Number(module.flags.get('Dwarf Version')) >= 5 ? 5 : 4;
    this.rows = new LineRows(streamer);
    this.lineTable = symbols.temporary();
    this.rangeSectionStart = symbols.temporary();
  }

  describes(fn: IrFunction): boolean {
    return fn.subprogram !== NO_METADATA && this.module.metadata.subprogram(fn.subprogram).unit.emitsLines;
  }

  /** Call it for every function, since one without lines ends a unit's range. */
  beginFunction(fn: IrFunction, section: Section): void {
    const { streamer, module } = this;
    const previous = this.current;
    this.current = undefined;
    if (!this.describes(fn)) return;
    const subprogram = module.metadata.subprogram(fn.subprogram);
    const unit = this.unit ?? this.startUnit(subprogram.unit);
    const [start, end] = [this.symbols.temporary(), this.symbols.temporary()];
    const startLabel = streamer.newLabels(1);
    this.current = { start, end, subprogram, isExternal: !fn.isLocal, startLabel, inlined: new InlineTree(module, streamer, fn.offset) };
    unit.functions.push(this.current);
    if (previous && section === this.currentSection) unit.ranges[unit.ranges.length - 1].end = end;
    else unit.ranges.push({ start, end });
    this.currentSection = section;
    this.location = NO_METADATA;
    streamer.define(start.id);
    streamer.bind(startLabel);
    this.rows.beginFunction(subprogram);
  }

  /** The next instruction comes from `id`. */
  locate(id: MetadataId): void {
    if (id === this.location || id === NO_METADATA) return;
    this.location = id;
    const location = this.module.metadata.location(id);
    this.current?.inlined.moveTo(location);
    this.rows.moveTo(location);
  }

  /** Comes before the streamer ends the function, and `writeFunctionRanges` after. */
  endFunction(): void {
    if (!this.current) return;
    this.current.inlined.moveTo(undefined);
    this.streamer.define(this.current.end.id);
  }

  writeFunctionRanges(): void {
    if (!this.current?.inlined.roots.length) return;
    this.enterRanges();
    for (const call of this.current.inlined.roots) this.writeCallRanges(call, this.current);
  }

  finish(): void {
    const { streamer, unit } = this;
    if (!unit) return;
    const abbreviations = this.symbols.temporary();
    streamer.switchSection(this.section('debug_abbrev'));
    streamer.define(abbreviations.id);
    streamer.bytes(abbreviationTable(), 1);
    streamer.switchSection(this.section('debug_info'));
    this.writeUnit(unit, abbreviations);
    this.enterRanges();
    this.writeUnitRanges(unit);
    if (this.rangeSectionEnd) streamer.define(this.rangeSectionEnd.id);
  }

  private startUnit(source: CompileUnit): UnitEntry {
    const { symbols } = this;
    this.streamer.beginLineTable(this.version, this.lineTable);
    this.rows.fileNumber(source.file);
    this.unit = { source, start: symbols.temporary(), functions: [], ranges: [], rangeList: symbols.temporary(), origins: new Map() };
    return this.unit;
  }

  private writeUnit(entry: UnitEntry, abbreviations: McSymbol): void {
    const unit = entry.source;
    const { streamer, pointerBytes } = this;
    streamer.define(entry.start.id);
    const end = this.writeLength();
    streamer.integer(2, this.version);
    if (this.version >= 5) streamer.bytes(Uint8Array.of(UNIT_TYPE_COMPILE, pointerBytes), 1);
    this.sectionOffset(abbreviations, abbreviations);
    if (this.version < 5) streamer.integer(1, pointerBytes);

    streamer.uleb128(Abbreviation.Unit);
    for (const text of [unit.producer, unit.file.name, unit.file.directory]) this.string(text);
    streamer.integer(2, unit.language);
    this.sectionOffset(this.lineTable, this.lineTable);
    streamer.integer(pointerBytes, 0);
    this.sectionOffset(entry.rangeList, this.rangeSectionStart);
    for (const { start, end, subprogram, isExternal, inlined } of entry.functions) {
      this.writeDeclaration(Abbreviation.Function + (inlined.roots.length > 0 ? WITH_CHILDREN : 0), subprogram);
      streamer.integer(1, isExternal ? 1 : 0);
      this.reference(pointerBytes, start);
      streamer.reference(4, end, 0n, start);
      this.writeCalls(inlined.roots, entry);
    }
    for (const [subprogram, origin] of entry.origins) {
      streamer.define(origin.id);
      this.writeDeclaration(Abbreviation.InlineFunction, subprogram);
      streamer.uleb128(WAS_INLINED);
    }
    streamer.integer(1, 0);
    streamer.define(end.id);
  }

  private writeDeclaration(abbreviation: Abbreviation, { name, linkageName, file, line }: Subprogram): void {
    const fileNumber = this.rows.fileNumber(file);
    this.streamer.uleb128(abbreviation);
    this.string(name || linkageName);
    this.string(linkageName || name);
    this.streamer.uleb128(fileNumber);
    this.streamer.uleb128(line);
  }

  private writeCalls(calls: readonly InlinedCall[], unit: UnitEntry): void {
    const { streamer } = this;
    for (const call of calls) {
      const { callee, site, children } = call;
      const origin = unit.origins.get(callee) ?? this.symbols.temporary();
      unit.origins.set(callee, origin);
      streamer.uleb128(Abbreviation.InlinedCall + (children.length > 0 ? WITH_CHILDREN : 0));
      streamer.reference(4, origin, 0n, unit.start);
      this.sectionOffset(this.rangeLists.get(call) as McSymbol, this.rangeSectionStart);
      streamer.uleb128(this.rows.fileNumber(site.file));
      streamer.uleb128(site.line);
      streamer.uleb128(site.column);
      this.writeCalls(children, unit);
    }
    if (calls.length > 0) streamer.integer(1, 0);
  }

  /** As offsets from the function's start, so that a list needs one relocation. */
  private writeCallRanges(call: InlinedCall, fn: FunctionEntry): void {
    const { streamer, pointerBytes, version } = this;
    const list = this.symbols.temporary();
    this.rangeLists.set(call, list);
    streamer.define(list.id);
    if (version >= 5) streamer.integer(1, RangeEntry.BaseAddress);
    else streamer.integer(pointerBytes, -1);
    this.reference(pointerBytes, fn.start);
    for (let i = 0; i < call.bounds.length; i++) {
      if (version < 5) streamer.labelReference(pointerBytes, call.bounds[i], fn.start);
      else {
        if (i % 2 === 0) streamer.integer(1, RangeEntry.OffsetPair);
        streamer.labelDistance(fn.startLabel, call.bounds[i]);
      }
    }
    this.endRangeList();
    for (const child of call.children) this.writeCallRanges(child, fn);
  }

  private writeUnitRanges({ ranges, rangeList }: UnitEntry): void {
    this.streamer.define(rangeList.id);
    for (const { start, end } of ranges) {
      if (this.version >= 5) this.streamer.integer(1, RangeEntry.StartEnd);
      this.reference(this.pointerBytes, start);
      this.reference(this.pointerBytes, end);
    }
    this.endRangeList();
  }

  private endRangeList(): void {
    this.streamer.zeros(this.version >= 5 ? 1 : 2 * this.pointerBytes);
  }

  private enterRanges(): void {
    const { streamer, version } = this;
    this.rangeSection ??= this.section(version >= 5 ? 'debug_rnglists' : 'debug_ranges');
    streamer.switchSection(this.rangeSection);
    if (!this.rangeSectionStart.section) streamer.define(this.rangeSectionStart.id);
    if (version < 5 || this.rangeSectionEnd) return;
    this.rangeSectionEnd = this.writeLength();
    streamer.integer(2, version);
    streamer.integer(1, this.pointerBytes);
    // No segment selectors, and no table of offsets.
    streamer.zeros(5);
  }

  private section(name: string): Section {
    return this.format.section({ kind: SectionKind.Debug, name });
  }

  /** Writes the length of what follows, up to the symbol that it returns. */
  private writeLength(): McSymbol {
    const [start, end] = [this.symbols.temporary(), this.symbols.temporary()];
    this.streamer.reference(4, end, 0n, start);
    this.streamer.define(start.id);
    return end;
  }

  /** ELF's linkers join debug sections, and so relocate offsets into them. Mach-O's leave them in the object. */
  private sectionOffset(symbol: McSymbol, sectionStart: McSymbol): void {
    this.streamer.reference(4, symbol, 0n, this.symbols.isMachO ? sectionStart : undefined);
  }

  private reference(size: number, symbol: McSymbol): void {
    this.streamer.reference(size, symbol, 0n, undefined);
  }

  private string(text: string): void {
    this.streamer.string(`${terminated(text)}\0`);
  }
}
