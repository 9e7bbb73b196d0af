/** Makes assembly text that both llvm-mc and GNU as accept. The assembler relaxes branches and builds the unwind and line tables. */

import { pathOf, RowFlag, type SourceFile } from '../object/dwarf/lines.ts';
import { Cfi, type CfiInstruction, PointerEncoding } from '../object/frames.ts';
import { type Section, SectionKind } from '../object/sections.ts';
import { byteString } from '../support/byte-strings.ts';
import { ByteWriter } from '../support/byte-writer.ts';
import type { InstructionPrinter, McBackend, Names } from './backend.ts';
import type { ObjectFormat } from './format.ts';
import type { Label, McInst } from './inst.ts';
import { quoteName, quoteString } from './quoting.ts';
import type { Handlers, Streamer } from './streamer.ts';
import type { McSymbol, SymbolId, SymbolTable } from './symbols.ts';
import type { OwnUnwinding } from './unwinding.ts';

/** By size. The usual `.word` and `.long` mean different sizes on different targets. */
const DATA_DIRECTIVES: Readonly<Record<number, string>> = { 1: '.byte', 2: '.short', 4: '.long', 8: '.quad' };
const STRING_BYTES_PER_LINE = 1024;
const NUMBERS_PER_LINE = 8;
/** Text gathers in a string up to this length, and is then encoded at once. */
const CHUNK_LENGTH = 1 << 14;

export class TextStreamer implements Streamer, Names {
  private readonly out = new ByteWriter(CHUNK_LENGTH);
  private pending = '';
  private readonly printer: InstructionPrinter;
  private section: Section | undefined = undefined;
  /** The spelling of each symbol that the text mentions. */
  private readonly spellings = new Map<SymbolId, string>();
  /** The end of each open `beginSized`. */
  private readonly sizedEnds: McSymbol[] = [];

  private functionCount = 0;
  private functionName = '';
  private labelPrefix = '';
  private labelCount = 0;
  private hasUnwindTable = false;
  private writesCfi = false;
  private readonly ownUnwinding: OwnUnwinding | undefined;
  /** For that: the function's CFI so far, and whether its exception table is being written. */
  private readonly frameChanges: CfiInstruction[] = [];
  private isInOwnTable = false;

  private lineTableStart: McSymbol | undefined = undefined;
  private dwarfVersion = 0;
  private fileCount = 0;
  private statement = RowFlag.Statement;

  constructor(
    private readonly symbols: SymbolTable,
    backend: McBackend,
    private readonly format: ObjectFormat,
  ) {
    this.printer = backend.createPrinter();
    this.ownUnwinding = backend.ownUnwinding;
    for (const line of backend.dialect.preamble) this.line(line);
    this.write(format.firstLines());
  }

  symbol(id: SymbolId): string {
    let spelling = this.spellings.get(id);
    if (spelling === undefined) {
      spelling = quoteName(this.symbols.at(id).name);
      this.spellings.set(id, spelling);
    }
    return spelling;
  }

  label(label: Label): string {
    return this.labelPrefix + label;
  }

  instruction(inst: McInst): void {
    this.line(this.printer.print(inst, this));
  }

  /** Whole lines that the program itself wrote. */
  verbatim(lines: string): void {
    this.write(lines);
  }

  newLabels(count: number): Label {
    this.labelCount += count;
    return (this.labelCount - count) as Label;
  }

  bind(label: Label): void {
    this.write(`${this.label(label)}:\n`);
  }

  define(id: SymbolId): void {
    const symbol = this.symbols.at(id);
    const name = this.symbol(id);
    symbol.section = this.section;
    this.write(`${this.format.symbolLines(symbol, name)}${name}:\n`);
  }

  align(alignment: number, maxPadding: number): void {
    // Without a directive between two symbols, llvm-mc takes their distance for fixed, though Mach-O's linkers may part them.
    if ((alignment > 1 || this.symbols.isMachO) && maxPadding > 0)
      this.line(`.p2align\t${Math.log2(alignment)}${maxPadding < alignment - 1 ? `, , ${maxPadding}` : ''}`);
  }

  cfi(operation: Cfi, register: number, offset: number): void {
    if (this.ownUnwinding) this.frameChanges.push({ operation, register, offset });
    if (this.writesCfi) this.line(cfiDirective(operation, register, offset));
  }

  switchSection(section: Section): void {
    this.closeOwnTable();
    if (section !== this.section) this.write(this.format.sectionLines(section));
    this.section = section;
  }

  setSize(symbol: McSymbol, size: number): void {
    if (!symbol.temporary) this.write(this.format.sizeLines(this.symbol(symbol.id), `${size}`));
  }

  common(symbol: McSymbol, size: number, alignment: number): void {
    this.write(this.format.commonLines(symbol, this.symbol(symbol.id), size, alignment));
  }

  alias(symbol: McSymbol, target: McSymbol, offset: number): void {
    const name = this.symbol(symbol.id);
    this.write(this.format.symbolLines(symbol, name));
    this.line(`.set\t${name}, ${this.symbol(target.id)}${signed(offset)}`);
  }

  integer(size: number, value: number): void {
    this.data(size, `${value}`);
  }

  uleb128(value: number): void {
    this.line(`.uleb128\t${value}`);
  }

  bytes(bytes: Uint8Array, unit: number): void {
    const step = unit === 1 ? STRING_BYTES_PER_LINE : unit * NUMBERS_PER_LINE;
    for (let at = 0; at < bytes.length; at += step) {
      const part = bytes.subarray(at, at + step);
      if (unit > 1) this.data(unit, numbers(part, unit));
      else this.string(byteString(part));
    }
  }

  string(text: string): void {
    this.line(text.endsWith('\0') ? `.asciz\t${quoteString(text.slice(0, -1))}` : `.ascii\t${quoteString(text)}`);
  }

  zeros(count: number): void {
    if (count > 0) this.line(`.zero\t${count}`);
  }

  reference(size: number, symbol: McSymbol, addend: bigint, base: McSymbol | undefined): void {
    this.data(size, this.symbol(symbol.id) + this.less(base) + signed(addend));
  }

  relativeReference(size: number, symbol: McSymbol): void {
    this.data(size, `${this.symbol(symbol.id)}-.`);
  }

  typeReference(symbol: McSymbol): void {
    this.data(4, this.symbol(symbol.id) + (this.ownUnwinding?.typeSuffix ?? ''));
  }

  labelReference(size: number, label: Label, base: McSymbol | undefined): void {
    this.data(size, this.label(label) + this.less(base));
  }

  labelDistance(from: Label, to: Label): void {
    this.line(`.uleb128\t${this.label(to)}-${this.label(from)}`);
  }

  beginSized(): void {
    const [start, end] = [this.symbols.temporary(), this.symbols.temporary()];
    this.line(`.uleb128\t${end.name}-${start.name}`);
    this.define(start.id);
    this.sizedEnds.push(end);
  }

  endSized(): void {
    this.define(this.sizedEnds.splice(-1)[0].id);
  }

  beginFunction(symbol: McSymbol, hasUnwindTable: boolean): void {
    this.define(symbol.id);
    this.functionName = this.symbol(symbol.id);
    this.labelPrefix = `${this.symbols.temporaryPrefix}BB${this.functionCount++}_`;
    this.labelCount = 0;
    this.hasUnwindTable = hasUnwindTable;
    if (this.ownUnwinding) this.line(this.ownUnwinding.firstLine);
    this.beginCfi();
  }

  endFunction(handlers: Handlers | undefined): void {
    if (this.ownUnwinding) {
      this.endOwnFrame(this.ownUnwinding, handlers);
      return;
    }
    if (handlers) {
      this.line(`.cfi_personality ${PointerEncoding.Indirect}, ${this.symbol(handlers.personality.id)}`);
      this.line(`.cfi_lsda ${this.format.tableEncoding}, ${this.symbol(handlers.table.id)}`);
    }
    if (this.hasUnwindTable) this.line('.cfi_endproc');
    this.write(`${this.format.sizeLines(this.functionName, `.-${this.functionName}`)}\n`);
  }

  beginLineTable(version: number, start: McSymbol): void {
    this.dwarfVersion = version;
    this.lineTableStart = start;
    if (!this.ownUnwinding) return;
    this.line('.cfi_sections .debug_frame');
    this.beginCfi();
  }

  sourceFile(file: SourceFile): void {
    const path = pathOf(file);
    this.line(`.file\t${++this.fileCount} ${quoteString(path)}`);
    // Naming a file 0 asks the assembler for DWARF 5. It comes second, or llvm-mc would take file 1 for a repetition and drop it.
    if (this.fileCount === 1 && this.dwarfVersion >= 5) this.line(`.file\t0 ${quoteString(file.directory)} ${quoteString(path)}`);
  }

  sourceLine(file: number, line: number, column: number, flags: RowFlag): void {
    const statement = flags & RowFlag.Statement;
    const change = statement === this.statement ? '' : ` is_stmt ${statement}`;
    this.line(`.loc\t${file} ${line} ${column}${flags & RowFlag.PrologueEnd ? ' prologue_end' : ''}${change}`);
    this.statement = statement;
  }

  finish(): Uint8Array {
    this.closeOwnTable();
    if (this.lineTableStart) {
      this.switchSection(this.format.section({ kind: SectionKind.Debug, name: 'debug_line' }));
      this.define(this.lineTableStart.id);
    }
    for (const [id, name] of this.spellings) {
      const symbol = this.symbols.at(id);
      if (!symbol.isDefinition) this.write(this.format.symbolLines(symbol, name));
    }
    this.write(this.format.lastLines());
    this.flush();
    return this.out.view();
  }

  /** A target with its own unwinding has CFI only for debuggers. */
  private beginCfi(): void {
    this.writesCfi = this.hasUnwindTable && (!this.ownUnwinding || this.lineTableStart !== undefined);
    if (this.writesCfi) this.line('.cfi_startproc');
  }

  private endOwnFrame(unwinding: OwnUnwinding, handlers: Handlers | undefined): void {
    if (this.writesCfi) this.line('.cfi_endproc');
    const changes = this.frameChanges.splice(0);
    this.write(this.format.sizeLines(this.functionName, `.-${this.functionName}`));
    const personality = handlers && this.symbol(handlers.personality.id);
    for (const line of unwinding.frameLines(this.hasUnwindTable ? changes : undefined, personality)) this.line(line);
    this.isInOwnTable = true;
    if (!handlers) this.closeOwnTable();
  }

  /** The assembler then goes back to the function's section. */
  private closeOwnTable(): void {
    if (this.isInOwnTable) this.line(`${this.ownUnwinding?.lastLine}\n`);
    this.isInOwnTable = false;
  }

  private less(base: McSymbol | undefined): string {
    return base ? `-${this.symbol(base.id)}` : '';
  }

  private data(size: number, values: string): void {
    this.line(`${DATA_DIRECTIVES[size]}\t${values}`);
  }

  private line(text: string): void {
    this.write(`\t${text}\n`);
  }

  private write(text: string): void {
    this.pending += text;
    if (this.pending.length >= CHUNK_LENGTH) this.flush();
  }

  private flush(): void {
    this.out.latin1(this.pending);
    this.pending = '';
  }
}

function signed(addend: number | bigint): string {
  return addend > 0 ? `+${addend}` : addend < 0 ? `${addend}` : '';
}

function numbers(bytes: Uint8Array, unit: number): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const read = (at: number): number | bigint =>
    unit === 8 ? view.getBigInt64(at, true) : unit === 4 ? view.getInt32(at, true) : view.getInt16(at, true);
  let text = `${read(0)}`;
  for (let at = unit; at < bytes.length; at += unit) text += `, ${read(at)}`;
  return text;
}

function cfiDirective(operation: Cfi, register: number, offset: number): string {
  switch (operation) {
    case Cfi.DefCfa:
      return `.cfi_def_cfa ${register}, ${offset}`;
    case Cfi.DefCfaOffset:
      return `.cfi_def_cfa_offset ${offset}`;
    case Cfi.DefCfaRegister:
      return `.cfi_def_cfa_register ${register}`;
    case Cfi.Offset:
      return `.cfi_offset ${register}, ${offset}`;
    case Cfi.Restore:
      return `.cfi_restore ${register}`;
    case Cfi.RememberState:
      return '.cfi_remember_state';
    case Cfi.RestoreState:
      return '.cfi_restore_state';
  }
}
