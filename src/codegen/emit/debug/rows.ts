/** Numbers source files, and adds a row to the line table wherever the source position changes. */
import type { DebugFile, DebugLocation, Subprogram } from '../../../ir/metadata.ts';
import type { Streamer } from '../../../mc/streamer.ts';
import { pathOf, RowFlag } from '../../../object/dwarf/lines.ts';

export class LineRows {
  private readonly fileNumbers = new Map<DebugFile, number>();
  /** Assemblers refuse a second number for one path. */
  private readonly pathNumbers = new Map<string, number>();
  private file = 0;
  private line = 0;
  private column = 0;
  /** The last line other than 0, which stands for code that belongs to no one line. */
  private knownLine = 0;
  private inPrologue = false;

  constructor(private readonly streamer: Streamer) {}

  fileNumber(file: DebugFile): number {
    let number = this.fileNumbers.get(file);
    if (number !== undefined) return number;
    const source = { directory: terminated(file.directory), name: terminated(file.name) || '<unknown>' };
    const path = pathOf(source);
    number = this.pathNumbers.get(path);
    if (number === undefined) {
      number = this.pathNumbers.size + 1;
      this.pathNumbers.set(path, number);
      this.streamer.sourceFile(source);
    }
    this.fileNumbers.set(file, number);
    return number;
  }

  beginFunction({ file, scopeLine }: Subprogram): void {
    this.add(this.fileNumber(file), scopeLine, 0, RowFlag.Statement);
    this.inPrologue = true;
  }

  /** The first instruction that comes from a line ends the prologue. */
  moveTo({ line, column, file: source }: DebugLocation): void {
    if (line === 0) {
      if (!this.inPrologue && this.line !== 0) this.add(this.file, 0, 0, RowFlag.None);
      return;
    }
    const file = this.fileNumber(source);
    if (this.inPrologue) this.add(file, line, column, RowFlag.Statement | RowFlag.PrologueEnd);
    else if (line !== this.knownLine || file !== this.file) this.add(file, line, column, RowFlag.Statement);
    else if (line !== this.line || column !== this.column) this.add(file, line, column, RowFlag.None);
    this.inPrologue = false;
  }

  private add(file: number, line: number, column: number, flags: RowFlag): void {
    this.file = file;
    this.line = line;
    this.column = column;
    if (line !== 0) this.knownLine = line;
    this.streamer.sourceLine(file, line, column, flags);
  }
}

/** DWARF's strings end at the first zero byte. */
export function terminated(text: string): string {
  return text.includes('\0') ? text.slice(0, text.indexOf('\0')) : text;
}
