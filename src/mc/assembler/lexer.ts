/** Splits assembly text, one character for each byte, into tokens. It never fails: what is no token is `Invalid`, for the parser to report. */
import { byteString, bytesOf } from '../../support/byte-strings.ts';
import { CompileError, type Location, type Note, type Source } from '../../support/diagnostics.ts';

export const enum Token {
  /** A newline or a semicolon. */
  EndOfStatement,
  EndOfInput,
  Name,
  /** Starts with a digit: an integer, or a reference to a numeric label. */
  Number,
  String,
  Character,
  Punctuation,
  Invalid,
}

/** Where something was written. */
export interface Place {
  readonly lexer: Lexer;
  readonly offset: number;
}

const enum Char {
  Newline = 10,
  Return = 13,
  DoubleQuote = 34,
  Quote = 39,
  Star = 42,
  Dot = 46,
  Slash = 47,
  Semicolon = 59,
  UpperL = 76,
}

const STRING = /"(?:[^"\\\n]|\\.)*"/y;
const CHARACTER = /'(?:\\[0-7]{1,3}|\\.|[^\\\n])'?/y;
const PAIRS = ['<<', '>>', '<=', '>=', '==', '!=', '<>', '&&', '||'];
const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** The classes from `Dollar` on continue a name. */
const enum Class {
  Other,
  Blank,
  /** May start a quotation, a comment, or one of `PAIRS`. */
  Opening,
  Dollar,
  Digit,
  Letter,
}

const CLASSES = Uint8Array.from({ length: 256 }, (_, code) => {
  const char = String.fromCharCode(code);
  return [/[ \t\v\f\r]/, /[<>=!&|"'/]/, /\$/, /\d/, /[A-Za-z._\x80-\xff]/].findIndex((pattern) => pattern.test(char)) + 1;
});

export function isInName(char: number): boolean {
  return CLASSES[char] >= Class.Dollar;
}

export function endOfName(bytes: Uint8Array, start: number): number {
  let end = start;
  while (end < bytes.length && CLASSES[bytes[end]] >= Class.Dollar) end++;
  return end;
}

const WORD_MASK = 0xfff;
const WORD_SLOT_BYTES = 32;
/** V8 copies a slice as short as this. A longer one keeps its whole file alive, and is slow to compare. */
const MAX_COPIED_SLICE = 12;
/** Recent words by hash. Finding the same string again saves making one, and hashing it for each table that it is looked up in. */
const recentWords = new Array<string>(WORD_MASK + 1).fill('');
/** The length of each, and then its bytes. */
const recentBytes = new Uint8Array((WORD_MASK + 1) * WORD_SLOT_BYTES);
const CHARACTERS = Array.from({ length: 256 }, (_, code) => String.fromCharCode(code));

function wordAt(input: string, bytes: Uint8Array, start: number, end: number, hash: number): string {
  const length = end - start;
  // A compiler's labels seldom recur.
  if (length >= WORD_SLOT_BYTES || (length > 1 && bytes[start] === Char.Dot && bytes[start + 1] === Char.UpperL))
    return input.slice(start, end);
  const slot = hash * WORD_SLOT_BYTES;
  let same = 0;
  if (recentBytes[slot] === length) while (same < length && recentBytes[slot + 1 + same] === bytes[start + same]) same++;
  if (same < length) {
    recentBytes[slot] = length;
    for (; same < length; same++) recentBytes[slot + 1 + same] = bytes[start + same];
    recentWords[hash] = length > MAX_COPIED_SLICE ? byteString(bytes.subarray(start, end)) : input.slice(start, end);
  }
  return recentWords[hash];
}

/** A file whose lines all end in a carriage return alone would be one line, and perhaps one comment. */
export function withNewlines(source: Source): Source {
  const { bytes } = source;
  return bytes.includes(Char.Newline) ? source : { ...source, bytes: bytes.map((byte) => (byte === Char.Return ? Char.Newline : byte)) };
}

export class Lexer {
  kind = Token.EndOfStatement;
  text = '';
  start = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  private end: number;
  private readonly commentStart: number;
  private source: Source | undefined = undefined;

  constructor(
    readonly name: string,
    readonly input: string,
    private readonly commentMarker: string,
    /** The line that included or expanded this text. */
    readonly origin?: Place,
    /** The same text, which is quicker to read in this form. */
    readonly bytes: Uint8Array = bytesOf(input),
  ) {
    this.commentStart = commentMarker.charCodeAt(0);
    this.end = input.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
    this.next();
  }

  get atEnd(): boolean {
    return this.kind <= Token.EndOfInput;
  }

  is(kind: Token): boolean {
    return this.kind === kind;
  }

  place(): Place {
    return { lexer: this, offset: this.start };
  }

  /** Moves on, and returns the text of the token that it leaves. */
  next(): string {
    const { bytes, text } = this;
    const { length } = bytes;
    this.previousEnd = this.end;
    let start = this.end;
    while (start < length && CLASSES[bytes[start]] === Class.Blank) start++;
    if (start < length && (bytes[start] === this.commentStart || bytes[start] === Char.Slash)) start = this.skipBlanks(start);
    const char = start < length ? bytes[start] : 0;
    const charClass: Class = CLASSES[char];
    let end = start + 1;
    this.start = start;
    if (charClass >= Class.Digit) {
      this.kind = charClass === Class.Digit ? Token.Number : Token.Name;
      let hash = char;
      for (; end < length && CLASSES[bytes[end]] >= Class.Dollar; end++) hash = (hash * 33 + bytes[end]) & WORD_MASK;
      this.text = wordAt(this.input, bytes, start, end, hash);
    } else if (start < length && charClass !== Class.Opening) {
      this.kind = char === Char.Newline || char === Char.Semicolon ? Token.EndOfStatement : Token.Punctuation;
      this.text = CHARACTERS[char];
    } else {
      end = this.readOther(char, start);
      this.text = this.input.slice(start, end);
    }
    this.end = end;
    return text;
  }

  /** Sets the kind of a token that is no word and need not be one character, and returns its end. */
  private readOther(char: number, start: number): number {
    const { input } = this;
    if (start >= input.length) {
      this.kind = Token.EndOfInput;
      return start;
    }
    if (char === Char.DoubleQuote || char === Char.Quote) {
      const pattern = char === Char.Quote ? CHARACTER : STRING;
      pattern.lastIndex = start;
      this.kind = !pattern.test(input) ? Token.Invalid : char === Char.Quote ? Token.Character : Token.String;
      return this.kind === Token.Invalid ? this.endOfLine(start) : pattern.lastIndex;
    }
    const pair = input.slice(start, start + 2);
    this.kind = pair === '/*' ? Token.Invalid : Token.Punctuation;
    return pair === '/*' ? input.length : start + (PAIRS.includes(pair) ? 2 : 1);
  }

  /** Goes to the first token from `offset` on. */
  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  /** The first character of the next token. */
  peek(): string {
    const at = this.skipBlanks(this.end);
    return at < this.bytes.length ? CHARACTERS[this.bytes[at]] : '';
  }

  accept(text: string): boolean {
    if (this.text !== text) return false;
    this.next();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.expected(`'${text}'`);
  }

  /** Takes tokens up to the end of the statement, or to where `stops` holds, and returns them as they were written. */
  takeUntil(stops?: () => boolean): string {
    const { start } = this;
    while (!this.atEnd && !stops?.()) this.next();
    return this.input.slice(start, Math.max(start, this.previousEnd));
  }

  expected(what: string): CompileError {
    if (this.kind !== Token.Invalid) return this.error(`expected ${what}`);
    return this.error(this.text.startsWith('/') ? 'this comment has no end' : 'this quotation has no end');
  }

  error(message: string, offset = this.start): CompileError {
    const notes: Note[] = [];
    for (let { origin } = this as Lexer; origin; origin = origin.lexer.origin) {
      // Deep recursion shows its first and last steps.
      if (notes.length < 3 || !origin.lexer.origin) notes.push({ message: 'from here', location: origin.lexer.locate(origin.offset) });
    }
    return new CompileError(message, this.locate(offset), notes);
  }

  private locate(offset: number): Location {
    this.source ??= { name: this.name, bytes: this.bytes };
    return { source: this.source, offset };
  }

  private skipBlanks(from: number): number {
    const { input, bytes, commentMarker } = this;
    for (let at = from; ; ) {
      if (at >= bytes.length) return at;
      const char = bytes[at];
      if (CLASSES[char] === Class.Blank) at++;
      else if (char === this.commentStart && input.startsWith(commentMarker, at)) return this.endOfLine(at);
      else if (char !== Char.Slash) return at;
      else if (input.charCodeAt(at + 1) === Char.Slash) return this.endOfLine(at);
      else {
        const close = input.charCodeAt(at + 1) === Char.Star ? input.indexOf('*/', at + 2) : -1;
        if (close < 0) return at;
        at = close + 2;
      }
    }
  }

  endOfLine(from: number): number {
    const newline = this.input.indexOf('\n', from);
    return newline < 0 ? this.input.length : newline;
  }
}

export function errorAt({ lexer, offset }: Place, message: string): CompileError {
  return lexer.error(message, offset);
}
