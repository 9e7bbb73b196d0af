/**
 * Makes an object file. Code goes straight into its section, and is relaxed in place when its function ends; until then
 * every position in the function is a label. Fixups wait for the end of the file, when all symbols are placed.
 */

import { LineTable, type RowFlag, type SourceFile } from '../object/dwarf/lines.ts';
import type { Cfi, CfiInstruction } from '../object/frames.ts';
import { type Section, SectionKind } from '../object/sections.ts';
import { IntList } from '../support/arrays.ts';
import type { ByteWriter } from '../support/byte-writer.ts';
import { alignTo } from '../support/math.ts';
import type { FixupKind, FixupSink, McBackend } from './backend.ts';
import { dataKind, Fixups, NO_SYMBOL, relativeKind } from './fixups.ts';
import type { ObjectFormat } from './format.ts';
import { DebugFrame } from './formats/eh-frame.ts';
import { type Label, type McInst, McOperandKind, PLAIN, type Variant } from './inst.ts';
import { Relaxer } from './relaxation.ts';
import type { Handlers, Streamer } from './streamer.ts';
import type { McSymbol, SymbolId, SymbolTable } from './symbols.ts';
import type { OwnUnwinding } from './unwinding.ts';

interface Lines {
  readonly table: LineTable;
  readonly start: McSymbol;
  /** For each sequence: where its address goes in the program, and that address as a symbol and an offset. */
  readonly sequences: IntList;
}

export class ObjectStreamer implements Streamer, FixupSink {
  private section: Section;
  private out: ByteWriter;
  private readonly fixups = new Fixups();
  private readonly sectionStarts = new Map<Section, McSymbol>();
  private readonly commons = new Map<McSymbol, number>();
  private readonly aliases: [symbol: McSymbol, target: McSymbol, offset: number][] = [];
  /** For each open `beginSized`: its offset and its first fixup. */
  private readonly sized: [offset: number, firstFixup: number][] = [];
  private lines: Lines | undefined = undefined;

  private readonly relaxer: Relaxer;
  private debugFrame: DebugFrame | undefined = undefined;
  /** Undefined between functions. */
  private function: McSymbol | undefined = undefined;
  private hasUnwindTable = false;
  /** The function starts at `functionOffset` from `functionBase`, the start of its section. */
  private functionBase = NO_SYMBOL;
  private functionOffset = 0;
  private firstFixup = 0;
  /** Where the function's latest data among its code ends, or -1. */
  private dataEnd = -1;
  /** Each of these holds records that start with a label: a symbol, a fixup, the operands of `cfi`, and of `sourceLine`. */
  private readonly definitions = new IntList();
  private readonly labelFixups = new IntList();
  private readonly frameChanges = new IntList();
  private readonly rows = new IntList();

  constructor(
    private readonly symbols: SymbolTable,
    private readonly backend: McBackend,
    private readonly format: ObjectFormat,
  ) {
    this.section = format.section({ kind: SectionKind.Text });
    this.out = this.section.contents;
    this.relaxer = new Relaxer(backend);
  }

  instruction(inst: McInst): void {
    this.backend.encode(inst, this.out, this);
  }

  fixup(offset: number, kind: FixupKind, inst: McInst, index: number, bias: number): void {
    const isLabel = inst.kinds[index] === McOperandKind.Label;
    const symbol = isLabel ? this.functionBase : (inst.values[index] as SymbolId);
    const fixup = this.fixups.add(this.section.id, offset, kind, inst.variants[index], symbol, inst.extras[index] + bias);
    if (isLabel) {
      this.labelFixups.push(inst.values[index]);
      this.labelFixups.push(fixup);
    }
  }

  branch(offset: number, form: number, target: Label): void {
    this.relaxer.addBranch(offset, form, target);
  }

  dataInCode(bytes: number): void {
    const { definitions, out } = this;
    const names = this.backend.elf.mappingSymbols;
    if (!names) return;
    if (this.dataEnd !== out.length) for (const name of [names.data, names.code]) this.define(this.symbols.marker(name).id);
    this.dataEnd = out.length + bytes;
    definitions.set(definitions.length - 2, this.relaxer.mark(this.dataEnd));
  }

  newLabels(count: number): Label {
    return this.relaxer.newLabels(count);
  }

  bind(label: Label): void {
    this.relaxer.bind(label, this.out.length);
  }

  /** With `ahead`, that many bytes from here. */
  define(id: SymbolId, ahead = 0): void {
    const symbol = this.symbols.at(id);
    symbol.section = this.section;
    symbol.offset = this.section.size + ahead;
    if (!this.function) return;
    this.definitions.push(this.relaxer.mark(this.out.length + ahead));
    this.definitions.push(id);
  }

  align(alignment: number, maxPadding: number): void {
    const { section, out } = this;
    if (alignment > section.alignment) section.alignment = alignment;
    if (this.function) {
      this.relaxer.addPadding(out.length, alignment, maxPadding);
      return;
    }
    const padding = alignTo(section.size, alignment) - section.size;
    if (padding === 0 || padding > maxPadding) return;
    this.zeros(padding);
    if (section.isCode) this.backend.writeNops(out.buffer, out.length - padding, padding);
  }

  cfi(operation: Cfi, register: number, offset: number): void {
    if (!this.hasUnwindTable) return;
    const { frameChanges } = this;
    frameChanges.push(this.relaxer.mark(this.out.length));
    frameChanges.push(operation);
    frameChanges.push(register);
    frameChanges.push(offset);
  }

  switchSection(section: Section): void {
    this.section = section;
    this.out = section.contents;
  }

  setSize(symbol: McSymbol, size: number): void {
    symbol.size = size;
  }

  common(symbol: McSymbol, size: number, alignment: number): void {
    symbol.size = size;
    this.commons.set(symbol, alignment);
  }

  alias(symbol: McSymbol, target: McSymbol, offset: number): void {
    this.aliases.push([symbol, target, offset]);
  }

  integer(size: number, value: number): void {
    this.out.integer(size, value);
  }

  uleb128(value: number): void {
    this.out.uleb128(value);
  }

  bytes(bytes: Uint8Array): void {
    this.out.bytes(bytes);
  }

  string(text: string): void {
    this.out.latin1(text);
  }

  zeros(count: number): void {
    if (this.section.isZeroFill) this.section.zeroFillSize += count;
    else this.out.fill(count);
  }

  reference(size: number, symbol: McSymbol, addend: bigint, base: McSymbol | undefined): void {
    const fixup = this.dataFixup(size, symbol.id, 0, base);
    if (addend !== 0n) this.fixups.setWideAddend(fixup, addend);
  }

  relativeReference(size: number, symbol: McSymbol): void {
    this.fixups.setKind(this.dataFixup(size, symbol.id, 0, undefined), relativeKind(dataKind(size)));
  }

  typeReference(symbol: McSymbol): void {
    this.fixups.add(this.section.id, this.out.length, dataKind(4), this.backend.ownUnwinding?.typeVariant ?? PLAIN, symbol.id, 0);
    this.out.u32(0);
  }

  /** Like `reference`, for a field of any kind among bytes that are yet to come, `distance` from here. */
  fieldAhead(distance: number, kind: FixupKind, variant: Variant, symbol: McSymbol, addend: number | bigint, base?: McSymbol): void {
    const fixup = this.fixups.add(this.section.id, this.out.length + distance, kind, variant, symbol.id, 0);
    if (typeof addend === 'number') this.fixups.addToAddend(fixup, addend);
    else this.fixups.setWideAddend(fixup, addend);
    if (base) this.fixups.setBase(fixup, base.id);
  }

  labelReference(size: number, label: Label, base: McSymbol | undefined): void {
    this.dataFixup(size, this.functionBase, this.relaxer.offsetOf(label), base);
  }

  labelDistance(from: Label, to: Label): void {
    this.out.uleb128(this.relaxer.offsetOf(to) - this.relaxer.offsetOf(from));
  }

  beginSized(): void {
    this.sized.push([this.out.length, this.fixups.length]);
  }

  endSized(): void {
    const { out, fixups } = this;
    const [[start, firstFixup]] = this.sized.splice(-1);
    const contents = out.buffer.slice(start, out.length);
    out.length = start;
    out.uleb128(contents.length);
    for (let fixup = firstFixup; fixup < fixups.length; fixup++) fixups.move(fixup, out.length - start);
    out.bytes(contents);
  }

  beginFunction(symbol: McSymbol, hasUnwindTable: boolean): void {
    const { mappingSymbols } = this.backend.elf;
    if (mappingSymbols && !this.sectionStarts.has(this.section)) this.define(this.symbols.marker(mappingSymbols.code).id);
    this.define(symbol.id);
    this.dataEnd = -1;
    this.function = symbol;
    this.hasUnwindTable = hasUnwindTable;
    this.functionBase = this.sectionStart(this.section).id;
    this.functionOffset = this.out.length;
    this.firstFixup = this.fixups.length;
    this.relaxer.clear();
    this.definitions.length = this.labelFixups.length = this.frameChanges.length = this.rows.length = 0;
  }

  endFunction(handlers: Handlers | undefined): void {
    const { relaxer, fixups, definitions, labelFixups } = this;
    relaxer.relax(this.out);
    for (let fixup = this.firstFixup; fixup < fixups.length; fixup++) fixups.move(fixup, relaxer.shiftAt(fixups.offset(fixup)));
    for (let i = 0; i < labelFixups.length; i += 2) fixups.addToAddend(labelFixups.get(i + 1), this.markAt(labelFixups, i));
    for (let i = 0; i < definitions.length; i += 2)
      this.symbols.at(definitions.get(i + 1) as SymbolId).offset = this.markAt(definitions, i);
    const size = this.out.length - this.functionOffset;
    if (this.function) this.function.size = size;
    this.function = undefined;
    if (this.hasUnwindTable) this.writeFrame(size, handlers);
    if (this.backend.ownUnwinding) this.writeOwnFrame(this.backend.ownUnwinding, handlers);
    if (this.lines && this.rows.length > 0) this.writeRows(this.lines, size);
  }

  beginLineTable(version: number, start: McSymbol): void {
    this.lines = { table: new LineTable(version, this.backend.pointerBytes), start, sequences: new IntList(64) };
    if (!this.backend.ownUnwinding) return;
    const section = this.format.section({ kind: SectionKind.Debug, name: 'debug_frame' });
    this.debugFrame = new DebugFrame(section, this.sectionStart(section), this.backend.frames, this.backend.pointerBytes as 4 | 8);
  }

  sourceFile(file: SourceFile): void {
    this.lines?.table.files.push(file);
  }

  sourceLine(file: number, line: number, column: number, flags: RowFlag): void {
    const { rows } = this;
    rows.push(this.relaxer.mark(this.out.length));
    rows.push(file);
    rows.push(line);
    rows.push(column);
    rows.push(flags);
  }

  finish(): Uint8Array {
    if (this.lines) this.writeLineTable(this.lines);
    const { attributes } = this.backend.elf;
    if (attributes) {
      const own = { type: attributes.type, flags: 0, link: undefined };
      this.format.section({ kind: SectionKind.ReadOnly, name: attributes.name, own }).contents.bytes(attributes.bytes);
    }
    for (const [symbol, target, offset] of this.aliases) {
      symbol.section = target.section;
      symbol.offset = target.offset + offset;
      symbol.size ||= target.size;
    }
    return this.format.write({ fixups: this.fixups, commons: this.commons, aliases: new Set(this.aliases.map(([symbol]) => symbol)) });
  }

  private markAt(records: IntList, index: number): number {
    return this.relaxer.offsetOf(records.get(index) as Label);
  }

  private sectionStart(section: Section): McSymbol {
    let start = this.sectionStarts.get(section);
    if (!start) {
      start = this.symbols.temporary();
      start.section = section;
      this.sectionStarts.set(section, start);
    }
    return start;
  }

  private dataFixup(size: number, symbol: SymbolId, addend: number, base: McSymbol | undefined): number {
    const fixup = this.fixups.add(this.section.id, this.out.length, dataKind(size), PLAIN, symbol, addend);
    if (base) this.fixups.setBase(fixup, base.id);
    this.out.integer(size, 0);
    return fixup;
  }

  private writeFrame(size: number, handlers: Handlers | undefined): void {
    const { frameChanges: changes, functionOffset: offset } = this;
    for (let i = 0; i < changes.length; i += 4) changes.set(i, this.markAt(changes, i) - offset);
    const frame = { base: this.functionBase, offset, size, handlers, changes };
    if (this.backend.ownUnwinding) this.debugFrame?.add(frame, this.fixups);
    else this.format.addFrame(frame, this.fixups);
  }

  private writeOwnFrame(unwinding: OwnUnwinding, handlers: Handlers | undefined): void {
    const { format, fixups, symbols, frameChanges, section } = this;
    const changes: CfiInstruction[] = [];
    for (let i = 0; i < frameChanges.length; i += 4) {
      changes.push({ operation: frameChanges.get(i + 1), register: frameChanges.get(i + 2), offset: frameChanges.get(i + 3) });
    }
    const table = unwinding.write(
      { format, fixups, symbols, startOf: (other) => this.sectionStart(other) },
      { section, offset: this.functionOffset, changes: this.hasUnwindTable ? changes : undefined, personality: handlers?.personality },
    );
    if (table && handlers) this.switchSection(table);
  }

  private writeRows({ table, sequences }: Lines, size: number): void {
    const { rows, functionOffset } = this;
    sequences.push(table.beginSequence());
    sequences.push(this.functionBase);
    sequences.push(functionOffset);
    for (let i = 0; i < rows.length; i += 5) {
      table.row(this.markAt(rows, i) - functionOffset, rows.get(i + 1), rows.get(i + 2) >>> 0, rows.get(i + 3), rows.get(i + 4));
    }
    table.endSequence(size);
  }

  private writeLineTable({ table, start, sequences }: Lines): void {
    this.switchSection(this.format.section({ kind: SectionKind.Debug, name: 'debug_line' }));
    this.define(start.id);
    const program = table.write(this.out);
    const kind = dataKind(this.backend.pointerBytes);
    for (let i = 0; i < sequences.length; i += 3) {
      this.fixups.add(this.section.id, program + sequences.get(i), kind, PLAIN, sequences.get(i + 1) as SymbolId, sequences.get(i + 2));
    }
  }
}
