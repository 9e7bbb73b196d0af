/** Splits assembly text, one character for each byte, into tokens. It never fails: what is no token is `Invalid`, for the parser to report. */
import { bytesOf } from '../../support/byte-strings.ts';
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
  DoubleQuote = 34,
  Quote = 39,
  Star = 42,
  Slash = 47,
  Semicolon = 59,
}

const STRING = /"(?:[^"\\\n]|\\.)*"/y;
const CHARACTER = /'(?:\\[0-7]{1,3}|\\.|[^\\\n])'?/y;
const PAIRS = ['<<', '>>', '<=', '>=', '==', '!=', '<>', '&&', '||'];
const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** The classes from `Dollar` on continue a name. */
const enum Class {
  Other,
  Blank,
  /** May start one of `PAIRS`. */
  Operator,
  Dollar,
  Digit,
  Letter,
}

const CLASSES = Uint8Array.from({ length: 256 }, (_, code) => {
  const char = String.fromCharCode(code);
  return [/[ \t\v\f\r]/, /[<>=!&|]/, /\$/, /\d/, /[A-Za-z._\x80-\xff]/].findIndex((pattern) => pattern.test(char)) + 1;
});

const WORD_MASK = 0xfff;
/** V8 copies a slice as short as this, so that it does not keep its whole file alive. */
const MAX_SHARED_WORD = 12;
/** Recent words by hash. Finding the same string again saves making one, and hashing it for each table that it is looked up in. */
const recentWords = new Array<string>(WORD_MASK + 1).fill('');

function wordAt(input: string, start: number, end: number, hash: number): string {
  const length = end - start;
  if (length > MAX_SHARED_WORD) return input.slice(start, end);
  const known = recentWords[hash];
  let same = 0;
  if (known.length === length) while (same < length && known.charCodeAt(same) === input.charCodeAt(start + same)) same++;
  if (same < length) recentWords[hash] = input.slice(start, end);
  return recentWords[hash];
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
    const { input, text } = this;
    this.previousEnd = this.end;
    let start = this.end;
    while (start < input.length && CLASSES[input.charCodeAt(start)] === Class.Blank) start++;
    if (start < input.length && (input.charCodeAt(start) === this.commentStart || input.charCodeAt(start) === Char.Slash))
      start = this.skipBlanks(start);
    const char = start < input.length ? input.charCodeAt(start) : 0;
    const charClass: Class = CLASSES[char];
    let end = start + 1;
    if (start >= input.length) {
      this.kind = Token.EndOfInput;
      end = start;
    } else if (charClass >= Class.Digit) {
      this.kind = charClass === Class.Digit ? Token.Number : Token.Name;
      let hash = char;
      for (; end < input.length && CLASSES[input.charCodeAt(end)] >= Class.Dollar; end++)
        hash = (hash * 33 + input.charCodeAt(end)) & WORD_MASK;
      this.start = start;
      this.end = end;
      this.text = wordAt(input, start, end, hash);
      return text;
    } else if (char === Char.Newline || char === Char.Semicolon) this.kind = Token.EndOfStatement;
    else if (char === Char.DoubleQuote || char === Char.Quote) {
      const pattern = char === Char.Quote ? CHARACTER : STRING;
      pattern.lastIndex = start;
      this.kind = !pattern.test(input) ? Token.Invalid : char === Char.Quote ? Token.Character : Token.String;
      end = this.kind === Token.Invalid ? this.endOfLine(start) : pattern.lastIndex;
    } else if (char === Char.Slash && input.charCodeAt(end) === Char.Star) {
      this.kind = Token.Invalid;
      end = input.length;
    } else {
      this.kind = Token.Punctuation;
      if (charClass === Class.Operator && PAIRS.includes(input.slice(start, end + 1))) end++;
    }
    this.start = start;
    this.end = end;
    this.text = end === start + 1 ? String.fromCharCode(char) : input.slice(start, end);
    return text;
  }

  /** Goes to the first token from `offset` on. */
  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  /** The first character of the next token. */
  peek(): string {
    return this.input.charAt(this.skipBlanks(this.end));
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
    this.source ??= { name: this.name, bytes: bytesOf(this.input) };
    return { source: this.source, offset };
  }

  private skipBlanks(from: number): number {
    const { input, commentMarker } = this;
    for (let at = from; ; ) {
      if (at >= input.length) return at;
      const char = input.charCodeAt(at);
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
