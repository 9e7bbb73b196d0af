/** Reads machine IR's text a token at a time. Lines matter: each declaration and instruction takes one. */
import { CompileError, type Source } from '../support/diagnostics.ts';

const BYTE_ORDER_MARK = /\xef\xbb\xbf/y;
/** `#` starts a comment too, since LLVM's users write RUN lines with it. */
const BLANKS = /[ \t]*(?:[;#].*)?/y;
const NEWLINE = /\r\n?|\n/y;
const WORD = /[A-Za-z_][\w-]*/y;
const INTEGER = /0x[\da-f]+|-?\d+/iy;
const STRING = /"[^"\n]*"/y;

export class Scanner {
  /** The byte offset of the next token. */
  at = 0;
  /** The byte offset of the last token that was taken. */
  private lastAt = 0;
  /** One character for each byte. */
  private readonly text: string;

  constructor(private readonly source: Source) {
    this.text = Array.from(source.bytes, (byte) => String.fromCharCode(byte)).join('');
    if (!this.match(BYTE_ORDER_MARK)) this.advance(0);
    this.skipEmptyLines();
  }

  get atEnd(): boolean {
    return this.at === this.text.length;
  }

  get atLineEnd(): boolean {
    return this.atEnd || this.sees(NEWLINE);
  }

  /** An error at the last token, or at `offset`. */
  error(message: string, offset = this.lastAt): CompileError {
    return new CompileError(message, { source: this.source, offset });
  }

  expected(what: string): never {
    throw this.error(`expected ${what}`, this.at);
  }

  /** Whether a sticky pattern matches here. */
  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }

  /** Takes what a sticky pattern matches. */
  match(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.advance(found[0].length);
    return found ?? undefined;
  }

  /** Takes punctuation, or a whole word. */
  accept(token: string): boolean {
    const { text, at } = this;
    if (!text.startsWith(token, at) || /^\w[\w-]$/.test(text.slice(at + token.length - 1, at + token.length + 1))) return false;
    this.advance(token.length);
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(`'${token}'`);
  }

  /** Takes one of `words` and gives its index, or -1. */
  acceptOneOf(words: readonly string[]): number {
    return words.findIndex((word) => word !== '' && this.accept(word));
  }

  oneOf(words: readonly string[]): number {
    const index = this.acceptOneOf(words);
    return index < 0 ? this.expected(`one of ${words.join(', ')}`) : index;
  }

  endLine(): void {
    if (!this.atLineEnd) this.expected('the end of the line');
    this.skipEmptyLines();
  }

  word(what: string): string {
    return this.match(WORD)?.[0] ?? this.expected(what);
  }

  bigInteger(): bigint | undefined {
    const digits = this.match(INTEGER)?.[0];
    return digits === undefined ? undefined : BigInt(digits);
  }

  integer(least = 0, most = Number.MAX_SAFE_INTEGER): number {
    const value = this.bigInteger() ?? this.expected('an integer');
    if (value < least || value > most) throw this.error(`the number must be from ${least} to ${most}`);
    return Number(value);
  }

  /** A keyword and the integer after it. */
  field(keyword: string, least?: number, most?: number): number {
    this.expect(keyword);
    return this.integer(least, most);
  }

  alignment(): number {
    const value = this.field('align', 1, 2 ** 30);
    if (value & (value - 1)) throw this.error('an alignment must be a power of two');
    return value;
  }

  string(): string {
    const token = this.match(STRING)?.[0] ?? this.expected('a string');
    return token.slice(1, -1).replace(/\\([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  }

  /** One or more items with commas between them. */
  commaSeparated<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  bracketed<T>(item: () => T): T[] {
    this.expect('[');
    if (this.accept(']')) return [];
    const items = this.commaSeparated(item);
    this.expect(']');
    return items;
  }

  private advance(length: number): void {
    this.lastAt = this.at;
    BLANKS.lastIndex = this.at + length;
    BLANKS.test(this.text);
    this.at = BLANKS.lastIndex;
  }

  private skipEmptyLines(): void {
    while (this.match(NEWLINE));
  }
}
