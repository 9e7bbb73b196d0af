/**
 * Reads operands straight from the text of a statement, so that trying one form after another costs no tokens. A method that
 * returns false may have moved on; the caller goes back by setting `at`. Only an expression that is more than a number goes to the parser.
 */
import { grown } from '../../support/arrays.ts';
import type { FixupKind } from '../backend.ts';
import type { Expression } from './expressions.ts';
import type { Place } from './lexer.ts';
import type { Parser } from './parser.ts';

export const NO_WORD = -1;

export const enum Char {
  Tab = 9,
  Newline = 10,
  Space = 32,
  Hash = 35,
  Dollar = 36,
  Star = 42,
  Plus = 43,
  Comma = 44,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Colon = 58,
  OpenBracket = 91,
  CloseBracket = 93,
  Underscore = 95,
  LowerX = 120,
  CloseBrace = 125,
}

const LETTER_COUNT = 38;
/** So that a double holds the number exactly. */
const MAX_QUICK_NUMBER = 2 ** 52;
const REAL = /[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?![\w.])/iy;
const STARTS_EXPRESSION = /[\w.$"'(~!+\x80-\xff-]/y;

/** By character: 1 to 10 for a digit, 11 to 36 for a letter of either case, 37 for an underscore, and otherwise 0. */
const LETTERS = Uint8Array.from({ length: 256 }, (_, char) =>
  char === Char.Underscore ? 37 : Number.parseInt(String.fromCharCode(char), 36) + 1 || 0,
);

/** Words of letters, digits and underscores, in any case, each with a number. It is a trie, so a look-up makes no string. */
export class Words {
  /** Each node has its number plus one, and then the start of the node for each next letter. */
  private nodes = new Int32Array(LETTER_COUNT * 16);
  /** Where the word that was last found ends. */
  end = 0;
  private length = LETTER_COUNT;

  /** `names` is by number. An entry may have several words, separated by '/', or none. */
  constructor(names: readonly string[] = []) {
    for (const [value, entry] of names.entries()) for (const name of entry.split('/')) if (/^\w+$/.test(name)) this.set(name, value);
  }

  /** The number of the word at `start`, or `NO_WORD`. Sets `end`. */
  find(bytes: Uint8Array, start: number): number {
    const { nodes } = this;
    let node = 0;
    let at = start;
    for (; at < bytes.length && LETTERS[bytes[at]] !== 0; at++) {
      node = nodes[node + LETTERS[bytes[at]]];
      if (node === 0) return NO_WORD;
    }
    this.end = at;
    return nodes[node] - 1;
  }

  set(name: string, value: number): void {
    let node = 0;
    for (let i = 0; i < name.length; i++) {
      const slot = node + LETTERS[name.charCodeAt(i)];
      if (this.nodes[slot] === 0) {
        this.nodes[slot] = this.length;
        this.length += LETTER_COUNT;
        if (this.length > this.nodes.length) this.nodes = grown(this.nodes, this.length);
      }
      node = this.nodes[slot];
    }
    this.nodes[node] = value + 1;
  }
}

/** A field of the instruction that waits for `expression + bias`. */
export interface OpenField {
  readonly kind: FixupKind;
  readonly expression: Expression;
  readonly bias: number;
}

export class Scanner {
  input = '';
  private bytes: Uint8Array = new Uint8Array(0);
  at = 0;
  /** The last number that was read: rounded to a double, its halves in two's complement, and whether it had a minus sign. */
  value = 0;
  low = 0;
  high = 0;
  hasMinus = false;
  /** In place of those, if the expression is not yet a number. */
  unknown: Expression | undefined = undefined;
  /** Set by the reader of an operand that waits for an address. */
  field: OpenField | undefined = undefined;

  constructor(
    readonly parser: Parser,
    readonly registers: Words,
  ) {}

  /** Goes to an offset in the lexer's text. */
  start(at: number): void {
    const { lexer } = this.parser;
    this.input = lexer.input;
    this.bytes = lexer.bytes;
    this.at = at;
  }

  /** 0 at the end. */
  charAt(at: number): number {
    return at < this.bytes.length ? this.bytes[at] : 0;
  }

  place(): Place {
    return { lexer: this.parser.lexer, offset: this.at };
  }

  /** Skips blanks, and returns the character after them. */
  peek(): number {
    let char = this.charAt(this.at);
    while (char === Char.Space || char === Char.Tab) char = this.charAt(++this.at);
    if (char !== Char.Slash || this.charAt(this.at + 1) !== Char.Star) return char;
    this.parser.lexer.seek(this.at);
    this.at = this.parser.lexer.start;
    return this.charAt(this.at);
  }

  accept(char: number): boolean {
    if (this.peek() !== char) return false;
    this.at++;
    return true;
  }

  /** `text` is in lower case, and has no spaces. Blanks may stand anywhere but within a word. */
  literal(text: string): boolean {
    let wasLetter = false;
    for (let i = 0; i < text.length; i++) {
      const wanted = text.charCodeAt(i);
      const isLetter = LETTERS[wanted] !== 0;
      const found: number = wasLetter && isLetter ? this.charAt(this.at) : this.peek();
      if (found !== wanted && !(wanted >= 97 && isLetter && found === wanted - 32)) return false;
      this.at++;
      wasLetter = isLetter;
    }
    return true;
  }

  /** Moves on only if the next word is one of `words`. */
  word(words: Words): number {
    this.peek();
    const value = words.find(this.bytes, this.at);
    if (value !== NO_WORD) this.at = words.end;
    return value;
  }

  register(): number {
    return this.word(this.registers);
  }

  /** Takes a comma and one of `words`, or nothing. */
  wordAfterComma(words: Words): number {
    const { at } = this;
    const value = this.accept(Char.Comma) ? this.word(words) : NO_WORD;
    if (value === NO_WORD) this.at = at;
    return value;
  }

  /** Takes the next characters if they match `pattern`, which is sticky. */
  match(pattern: RegExp): RegExpExecArray | undefined {
    this.peek();
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.input) ?? undefined;
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  /** A number that is known by now, with or without '#'. */
  number(): boolean {
    return this.operand() && this.unknown === undefined;
  }

  /** Likewise, or NaN. */
  integer(min: number, max: number): number {
    return this.number() && this.value >= min && this.value <= max ? this.value : Number.NaN;
  }

  /** A decimal fraction, with or without '#', or NaN. */
  real(): number {
    this.accept(Char.Hash);
    return Number(this.match(REAL)?.[0]);
  }

  /** Any expression but one that starts with a register. */
  operand(): boolean {
    const char = this.peek();
    if (char === Char.Hash || char === Char.Dollar) this.at++;
    else if (this.startsWithRegister()) return false;
    return this.expression();
  }

  expression(): boolean {
    this.unknown = undefined;
    this.hasMinus = this.peek() === Char.Minus;
    if (this.quickNumber()) return true;
    STARTS_EXPRESSION.lastIndex = this.at;
    if (!STARTS_EXPRESSION.test(this.input)) return false;
    const { lexer } = this.parser;
    lexer.seek(this.at);
    const expression = this.parser.expression();
    this.at = lexer.previousEnd;
    if (typeof expression === 'bigint') {
      this.value = Number(expression);
      this.low = Number(BigInt.asIntN(32, expression));
      this.high = Number(expression >> 32n);
    } else this.unknown = expression;
    return true;
  }

  /** What `expression` last read. */
  result(): Expression {
    return this.unknown ?? (BigInt(this.high) << 32n) | BigInt(this.low >>> 0);
  }

  /** Whether the last number fits in 32 bits, signed or not. */
  fitsWord(): boolean {
    return this.value >= -(2 ** 31) && this.value < 2 ** 32;
  }

  /** If so, the lexer is there too. */
  atEnd(): boolean {
    if (this.peek() === Char.Comma) return false;
    this.parser.lexer.seek(this.at);
    return this.parser.lexer.atEnd;
  }

  private startsWithRegister(): boolean {
    const { at } = this;
    if (!this.accept(Char.Minus)) this.accept(Char.Plus);
    const isRegister = this.register() !== NO_WORD;
    this.at = at;
    return isRegister;
  }

  /** Takes a decimal or hexadecimal number that ends its operand. */
  private quickNumber(): boolean {
    let at = this.hasMinus ? this.at + 1 : this.at;
    const hasZero = this.charAt(at) === Char.Zero;
    const base = hasZero && this.charAt(at + 1) === Char.LowerX ? 16 : 10;
    if (base === 16) at += 2;
    const start = at;
    let size = 0;
    let char = this.charAt(at);
    for (let digit = LETTERS[char]; digit !== 0 && digit <= base; digit = LETTERS[char]) {
      size = size * base + digit - 1;
      char = this.charAt(++at);
    }
    const isOctal = hasZero && base === 10 && at > start + 1;
    if (at === start || isOctal || size > MAX_QUICK_NUMBER) return false;
    if (char !== Char.Newline && char !== Char.Comma && char !== Char.CloseBracket && char !== Char.CloseBrace) return false;
    this.at = at;
    this.value = this.hasMinus ? 0 - size : size;
    this.low = this.value | 0;
    this.high = Math.floor(this.value / 2 ** 32) | 0;
    return true;
  }
}
