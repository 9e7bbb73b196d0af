/** Writes DWARF: a row of the line table wherever the source position changes, and an entry for each unit and each function. */
import type { IrFunction } from '../../ir/globals.ts';
import { type CompileUnit, type DebugFile, type MetadataId, NO_METADATA, type Subprogram } from '../../ir/metadata.ts';
import type { Module } from '../../ir/module.ts';
import type { ObjectFormat } from '../../mc/format.ts';
import type { Streamer } from '../../mc/streamer.ts';
import type { McSymbol, SymbolTable } from '../../mc/symbols.ts';
import { Abbreviation, abbreviationTable, RangeEntry, UNIT_TYPE_COMPILE } from '../../object/dwarf/entries.ts';
import { RowFlag } from '../../object/dwarf/lines.ts';
import { type Section, SectionKind } from '../../object/sections.ts';

interface Range {
  readonly start: McSymbol;
  end: McSymbol;
}

interface FunctionEntry extends Readonly<Range> {
  readonly subprogram: Subprogram;
  readonly file: number;
  readonly isExternal: boolean;
}

interface UnitEntry {
  readonly functions: FunctionEntry[];
  readonly ranges: Range[];
  readonly rangeList: McSymbol;
}

export class DebugWriter {
  private readonly version: number;
  private readonly lineTable: McSymbol;
  private readonly units = new Map<CompileUnit, UnitEntry>();
  private readonly fileNumbers = new Map<DebugFile, number>();
  /** Files that differ only in their checksums share a number. */
  private readonly pathNumbers = new Map<string, number>();

  /** The last function with an entry, and where it is. */
  private lastUnit: UnitEntry | undefined = undefined;
  private lastSection: Section | undefined = undefined;
  private current: FunctionEntry | undefined = undefined;
  private location = NO_METADATA;
  private file = 0;
  private line = 0;
  private column = 0;
  private inPrologue = false;

  constructor(
    private readonly module: Module,
    private readonly symbols: SymbolTable,
    private readonly streamer: Streamer,
    private readonly format: ObjectFormat,
    private readonly pointerBytes: number,
  ) {
    this.version = Number(module.flags.get('Dwarf Version')) >= 5 ? 5 : 4;
    this.lineTable = symbols.temporary();
  }

  describes(fn: IrFunction): boolean {
    return fn.subprogram !== NO_METADATA && this.module.metadata.subprogram(fn.subprogram).unit.emitsLines;
  }

  /** Call it for every function, since one without lines ends a unit's range. */
  beginFunction(fn: IrFunction, section: Section): void {
    if (!this.describes(fn)) {
      this.lastUnit = undefined;
      return;
    }
    const subprogram = this.module.metadata.subprogram(fn.subprogram);
    const unit = this.units.get(subprogram.unit) ?? this.addUnit(subprogram.unit);
    const [start, end] = [this.symbols.temporary(), this.symbols.temporary()];
    this.current = { start, end, subprogram, file: this.fileNumber(subprogram.file), isExternal: !fn.isLocal };
    unit.functions.push(this.current);
    if (unit === this.lastUnit && section === this.lastSection) unit.ranges[unit.ranges.length - 1].end = end;
    else unit.ranges.push({ start, end });
    this.lastUnit = unit;
    this.lastSection = section;
    this.location = NO_METADATA;
    this.inPrologue = true;
    this.streamer.define(start.id);
    this.addRow(this.current.file, subprogram.scopeLine, 0, RowFlag.Statement);
  }

  /** The next instruction comes from `location`. The first one that comes from a line ends the prologue. */
  locate(location: MetadataId): void {
    if (location === this.location || location === NO_METADATA) return;
    this.location = location;
    const { line, column, file: source } = this.module.metadata.location(location);
    if (line === 0 && this.inPrologue) return;
    const file = line === 0 ? this.file : this.fileNumber(source);
    const isNewLine = line !== this.line || file !== this.file;
    if (this.inPrologue) this.addRow(file, line, column, RowFlag.Statement | RowFlag.PrologueEnd);
    else if (isNewLine || column !== this.column)
      this.addRow(file, line, column, isNewLine && line !== 0 ? RowFlag.Statement : RowFlag.None);
    this.inPrologue = false;
  }

  endFunction(): void {
    if (this.current) this.streamer.define(this.current.end.id);
    this.current = undefined;
  }

  finish(): void {
    if (this.units.size === 0) return;
    const abbreviations = this.symbols.temporary();
    this.enter('debug_abbrev');
    this.streamer.define(abbreviations.id);
    this.streamer.bytes(abbreviationTable(), 1);
    this.enter('debug_info');
    for (const [unit, entry] of this.units) this.withLength(() => this.writeUnit(unit, entry, abbreviations));
    if (this.version >= 5) {
      this.enter('debug_rnglists');
      this.withLength(() => {
        this.streamer.integer(2, this.version);
        this.streamer.integer(1, this.pointerBytes);
        this.streamer.zeros(5);
        this.writeRanges();
      });
    } else {
      this.enter('debug_ranges');
      this.writeRanges();
    }
  }

  private addUnit(unit: CompileUnit): UnitEntry {
    if (this.units.size === 0) this.streamer.beginLineTable(this.version, this.lineTable);
    this.fileNumber(unit.file);
    const entry: UnitEntry = { functions: [], ranges: [], rangeList: this.symbols.temporary() };
    this.units.set(unit, entry);
    return entry;
  }

  private fileNumber(file: DebugFile): number {
    let number = this.fileNumbers.get(file);
    if (number !== undefined) return number;
    const source = { directory: terminated(file.directory), name: terminated(file.name) || '<unknown>' };
    const path = `${source.directory}\0${source.name}`;
    number = this.pathNumbers.get(path);
    if (number === undefined) {
      number = this.pathNumbers.size + 1;
      this.pathNumbers.set(path, number);
      this.streamer.sourceFile(source);
    }
    this.fileNumbers.set(file, number);
    return number;
  }

  private addRow(file: number, line: number, column: number, flags: RowFlag): void {
    this.file = file;
    this.line = line;
    this.column = column;
    this.streamer.sourceLine(file, line, column, flags);
  }

  private writeUnit(unit: CompileUnit, { functions, rangeList }: UnitEntry, abbreviations: McSymbol): void {
    const { streamer, pointerBytes } = this;
    streamer.integer(2, this.version);
    if (this.version >= 5) streamer.bytes(Uint8Array.of(UNIT_TYPE_COMPILE, pointerBytes), 1);
    this.reference(4, abbreviations);
    if (this.version < 5) streamer.integer(1, pointerBytes);

    streamer.uleb128(Abbreviation.Unit);
    this.strings(unit.producer, unit.file.name, unit.file.directory);
    streamer.integer(2, unit.language);
    this.reference(4, this.lineTable);
    streamer.integer(pointerBytes, 0);
    this.reference(4, rangeList);
    for (const { start, end, subprogram, file, isExternal } of functions) {
      const { name, linkageName, line } = subprogram;
      streamer.uleb128(linkageName === '' ? Abbreviation.Function : Abbreviation.MangledFunction);
      this.reference(pointerBytes, start);
      streamer.reference(4, end, 0n, start);
      streamer.uleb128(file);
      streamer.uleb128(line);
      streamer.integer(1, isExternal ? 1 : 0);
      this.strings(...(linkageName === '' ? [name] : [name, linkageName]));
    }
    streamer.integer(1, 0);
  }

  private writeRanges(): void {
    const { streamer, pointerBytes } = this;
    for (const { ranges, rangeList } of this.units.values()) {
      streamer.define(rangeList.id);
      for (const { start, end } of ranges) {
        if (this.version >= 5) streamer.integer(1, RangeEntry.StartEnd);
        this.reference(pointerBytes, start);
        this.reference(pointerBytes, end);
      }
      streamer.zeros(this.version >= 5 ? 1 : 2 * pointerBytes);
    }
  }

  private enter(name: string): void {
    this.streamer.switchSection(this.format.section({ kind: SectionKind.Debug, name }));
  }

  private withLength(write: () => void): void {
    const [start, end] = [this.symbols.temporary(), this.symbols.temporary()];
    this.streamer.reference(4, end, 0n, start);
    this.streamer.define(start.id);
    write();
    this.streamer.define(end.id);
  }

  private reference(size: number, symbol: McSymbol): void {
    this.streamer.reference(size, symbol, 0n, undefined);
  }

  private strings(...texts: string[]): void {
    for (const text of texts) this.streamer.string(`${terminated(text)}\0`);
  }
}

/** DWARF's strings end at the first zero byte. */
function terminated(text: string): string {
  return text.includes('\0') ? text.slice(0, text.indexOf('\0')) : text;
}
