/** Writes `.debug_line` for DWARF 4 and 5: a header that lists the files, then a sequence of rows for each function. */
import { ByteWriter } from '../../support/byte-writer.ts';

export interface SourceFile {
  readonly directory: string;
  readonly name: string;
}

export function pathOf({ directory, name }: SourceFile): string {
  return directory === '' || name.startsWith('/') ? name : `${directory}/${name}`;
}

export const enum RowFlag {
  None = 0,
  /** A debugger may stop here for this line. */
  Statement = 1,
  /** Where a breakpoint on the function belongs. */
  PrologueEnd = 2,
}

const enum LineOpcode {
  Extended = 0,
  AdvancePc = 2,
  AdvanceLine = 3,
  SetFile = 4,
  SetColumn = 5,
  NegateStatement = 6,
  SetPrologueEnd = 10,
  /** From here on, an opcode advances the address and the line and adds a row. */
  FirstSpecial = 13,
}

const END_SEQUENCE = 1;
const SET_ADDRESS = 2;
const LINE_BASE = -5;
const LINE_RANGE = 14;
const OPERAND_COUNTS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/** DWARF 5 describes its own lists: a directory is a string, and a file is a string and a directory's number. */
const DIRECTORY_FORMAT = [1, 1, 0x08];
const FILE_FORMAT = [2, 1, 0x08, 2, 0x0f];

export class LineTable {
  /** Numbered from 1. */
  readonly files: SourceFile[] = [];
  /** DWARF 5's file 0, the unit's own. By default it repeats the first. */
  root: SourceFile | undefined = undefined;
  private readonly program = new ByteWriter();
  private address = 0;
  private file = 1;
  private line = 1;
  private column = 0;
  private statement = RowFlag.Statement;

  constructor(
    private readonly version: number,
    private readonly pointerBytes: number,
  ) {}

  /** Returns where in the program the sequence's address goes. Rows give their addresses as offsets from it. */
  beginSequence(): number {
    this.address = this.column = 0;
    this.file = this.line = 1;
    this.statement = RowFlag.Statement;
    this.extended(SET_ADDRESS, this.pointerBytes);
    return this.program.length - this.pointerBytes;
  }

  row(address: number, file: number, line: number, column: number, flags: RowFlag): void {
    const out = this.program;
    if (file !== this.file) this.withOperand(LineOpcode.SetFile, file);
    if (column !== this.column) this.withOperand(LineOpcode.SetColumn, column);
    if ((flags & RowFlag.Statement) !== this.statement) out.u8(LineOpcode.NegateStatement);
    if (flags & RowFlag.PrologueEnd) out.u8(LineOpcode.SetPrologueEnd);
    let lines = line - this.line;
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
      out.u8(LineOpcode.AdvanceLine);
      out.sleb128(lines);
      lines = 0;
    }
    const special = LineOpcode.FirstSpecial + lines - LINE_BASE;
    const withAddress = special + (address - this.address) * LINE_RANGE;
    if (withAddress > 0xff) this.withOperand(LineOpcode.AdvancePc, address - this.address);
    out.u8(withAddress > 0xff ? special : withAddress);
    this.address = address;
    this.file = file;
    this.line = line;
    this.column = column;
    this.statement = flags & RowFlag.Statement;
  }

  endSequence(address: number): void {
    this.withOperand(LineOpcode.AdvancePc, address - this.address);
    this.extended(END_SEQUENCE, 0);
  }

  /** Returns where in `out` the program starts. */
  write(out: ByteWriter): number {
    const start = out.length;
    out.u32(0);
    out.u16(this.version);
    if (this.version >= 5) out.u16(this.pointerBytes);
    const headerLength = out.length;
    out.u32(0);
    out.bytes(Uint8Array.of(1, 1, 1, LINE_BASE, LINE_RANGE, LineOpcode.FirstSpecial, ...OPERAND_COUNTS));
    this.writeFiles(out);
    const programStart = out.length;
    out.patch32(headerLength, programStart - headerLength - 4);
    out.bytes(this.program.view());
    out.patch32(start, out.length - start - 4);
    return programStart;
  }

  private writeFiles(out: ByteWriter): void {
    const counted = this.version >= 5;
    const files = counted ? [this.root ?? this.files[0], ...this.files] : this.files;
    // Directory 0 is the unit's own, and only DWARF 5 lists it.
    const directories = new Map([[counted ? files[0].directory : '', 0]]);
    for (const { directory } of files) if (directory !== '' && !directories.has(directory)) directories.set(directory, directories.size);
    if (counted) {
      out.bytes(Uint8Array.from(DIRECTORY_FORMAT));
      out.uleb128(directories.size);
    }
    for (const directory of [...directories.keys()].slice(counted ? 0 : 1)) out.latin1(`${directory}\0`);
    if (counted) {
      out.bytes(Uint8Array.from(FILE_FORMAT));
      out.uleb128(files.length);
    } else out.u8(0);
    for (const { directory, name } of files) {
      out.latin1(`${name}\0`);
      out.uleb128(directories.get(directory) ?? 0);
      if (!counted) out.u16(0);
    }
    if (!counted) out.u8(0);
  }

  private withOperand(opcode: LineOpcode, operand: number): void {
    this.program.u8(opcode);
    this.program.uleb128(operand);
  }

  private extended(opcode: number, operandBytes: number): void {
    this.withOperand(LineOpcode.Extended, 1 + operandBytes);
    this.program.u8(opcode);
    this.program.fill(operandBytes);
  }
}
