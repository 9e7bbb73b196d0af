/** An input file. Positions in it are byte offsets; lines and columns are worked out only for a message. */
export interface Source {
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Binary files have no lines to quote. */
  readonly binary?: boolean;
  /** @internal The same bytes, as an object whose `indexOf` is quicker. */
  readonly searchable?: Uint8Array;
}

export interface Location {
  readonly source: Source;
  readonly offset: number;
}

export interface Note {
  readonly message: string;
  readonly location?: Location;
}

/** Bad or unsupported input. Any other exception is a bug of ours. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(
    message: string,
    readonly location?: Location,
    readonly notes: readonly Note[] = [],
  ) {
    super(location && failsAsNoText(location) ? 'this file is binary or UTF-16, and not text in UTF-8' : message);
    // An error that nobody catches should show its place, and not the bytes of the whole file.
    Object.defineProperties(this, { location: { enumerable: false }, notes: { enumerable: false } });
  }

  get file(): string | undefined {
    return this.location?.source.name;
  }

  /** From 1. Undefined without a location, and in a binary file. */
  get line(): number | undefined {
    return this.location && !this.location.source.binary ? lineAndColumn(this.location).line : undefined;
  }

  /** From 1, in bytes. */
  get column(): number | undefined {
    return this.location && !this.location.source.binary ? lineAndColumn(this.location).column : undefined;
  }

  /** The message as a compiler prints it, with the line and a caret. */
  format(): string {
    const notes = this.notes.map((note) => formatDiagnostic('note', note.message, note.location));
    return formatDiagnostic('error', this.message, this.location) + notes.join('');
  }
}

const START_BYTES = 16;

/** Every reader of text fails at the start of such a file, and would blame what it found there. */
function failsAsNoText({ source, offset }: Location): boolean {
  return offset < START_BYTES && !source.binary && source.bytes.subarray(0, START_BYTES).includes(0);
}

const NEWLINE = 10;
/** A longer line is quoted only around the caret. */
const QUOTED_BYTES = 120;

/** Where each line starts, as far as a source has been searched. A file may have an error on every line. */
const lineStarts = new WeakMap<Source, number[]>();

export function lineAndColumn({ source, offset }: Location): { line: number; column: number } {
  const starts = lineStarts.get(source) ?? [0];
  lineStarts.set(source, starts);
  while (starts[starts.length - 1] <= offset)
    starts.push(source.bytes.indexOf(NEWLINE, starts[starts.length - 1]) + 1 || Number.POSITIVE_INFINITY);
  let low = 0;
  for (let high = starts.length - 1; low + 1 < high; ) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: offset - starts[low] + 1 };
}

export function formatDiagnostic(severity: 'error' | 'warning' | 'note', message: string, location?: Location): string {
  if (!location) return `${severity}: ${message}\n`;
  const { source, offset } = location;
  if (source.binary) return `${source.name}: ${severity}: ${message} (at byte ${offset})\n`;
  const { line, column } = lineAndColumn(location);
  const newline = source.bytes.indexOf(NEWLINE, offset);
  const before = printable(source.bytes.subarray(offset - Math.min(column - 1, QUOTED_BYTES), offset));
  const after = printable(source.bytes.subarray(offset, Math.min(newline < 0 ? source.bytes.length : newline, offset + QUOTED_BYTES)));
  return `${source.name}:${line}:${column}: ${severity}: ${message}\n${(before + after).trimEnd()}\n${before.replace(/[^\t]/g, ' ')}^\n`;
}

/** Control characters would reach the user's terminal as commands. */
function printable(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replace(/[^\P{Cc}\t]/gu, ' ');
}
