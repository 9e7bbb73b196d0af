/**
 * Turns the bytes of IR text into tokens, one at a time, allocating nothing. The text always ends in a newline, so only the loop over
 * white space has to test for the end. Comments, debug records and the commonest hints, such as `, !tbaa !0`, count as white space.
 */
import { grown } from '../../support/arrays.ts';
import { byteString, bytesOf, fromByteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { newTable } from '../../support/tables.ts';
import { hashStep, NameTable } from './names.ts';
import { blockCommentEnd, Char, skipGroup, skipLine } from './skip.ts';
import { allKeywords, Keyword, Token } from './tokens.ts';

/** What a byte starts. Up to `Minus`, it may continue a name. */
const enum Start {
  Letter,
  Digit,
  Minus,
  Space,
  Percent,
  Comma,
  Other,
  /** Plus the token. */
  Punctuation,
}

/** Larger numbers in names are interned like words, so that no table grows with them. */
const enum Dense {
  Numbers = 1 << 22,
}

/** Four bytes each, as `getInt32` reads them. */
const enum Spelling {
  SpaceAli = 0x696c6120,
  IgnSpace = 0x206e6769,
  SpaceBangTb = 0x62742120,
  AaSpaceBang = 0x21206161,
  SpaceBangNo = 0x6f6e2120,
  Alia = 0x61696c61,
  AsSpaceBang = 0x21207361,
  SpaceBangAl = 0x6c612120,
  IasDot = 0x2e736169,
  Scop = 0x706f6373,
  PeSpaceBang = 0x21206570,
}

function makeStarts(): Uint8Array {
  const starts = new Uint8Array(256).fill(Start.Other);
  const set = (characters: string, start: number): void => {
    for (let i = 0; i < characters.length; i++) starts[characters.charCodeAt(i)] = start;
  };
  set('abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ$._', Start.Letter);
  set('0123456789', Start.Digit);
  set('-', Start.Minus);
  set(' \t\r\n', Start.Space);
  set('%', Start.Percent);
  set(',', Start.Comma);
  for (const [spelling, token] of PUNCTUATION) if (token !== Token.Comma) set(spelling, Start.Punctuation + token);
  return starts;
}

const PUNCTUATION: readonly (readonly [string, Token])[] = [
  ['*', Token.Star],
  ['(', Token.LeftParen],
  [')', Token.RightParen],
  ['[', Token.LeftBracket],
  [']', Token.RightBracket],
  ['{', Token.LeftBrace],
  ['}', Token.RightBrace],
  ['<', Token.Less],
  ['>', Token.Greater],
  ['=', Token.Equals],
  ['|', Token.Bar],
  ['^', Token.Caret],
  [',', Token.Comma],
];
const STARTS = makeStarts();

export class Lexer {
  token = Token.End;
  /** See `Token`. */
  value = 0;
  /** Where the token starts and ends. */
  start = 0;
  end = 0;
  readonly bytes: Uint8Array;
  private readonly view: DataView;
  private readonly length: number;
  private readonly names = new NameTable();
  private readonly keywords = allKeywords();
  /** By name: its entry in `keywords`, or 0 until it is first seen as a word. */
  private meanings = newTable(Int32Array);
  private readonly texts = new Map<number, string>();
  /** The current word's name. */
  private name = 0;

  constructor(private readonly source: Source) {
    let bytes = source.bytes;
    if (bytes[bytes.length - 1] !== Char.Newline) {
      bytes = new Uint8Array(bytes.length + 1).fill(Char.Newline, bytes.length);
      bytes.set(source.bytes);
    }
    this.bytes = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.length = bytes.length;
  }

  next(): void {
    const { bytes, length } = this;
    // What is rare goes through `readOther`, the end too, so that V8 has no cause to throw away this method's optimised code.
    for (let at = this.end; ; ) {
      let byte = at < length ? bytes[at] : 0;
      const start = STARTS[byte];
      if (start === Start.Space) {
        at++;
        continue;
      }
      this.start = at;
      if (start === Start.Letter) {
        let end = at;
        let hash = 0;
        do {
          hash = hashStep(hash, byte);
          byte = bytes[++end];
        } while (STARTS[byte] <= Start.Minus);
        const name = this.names.intern(bytes, at, end, hash);
        const meaning = name < this.meanings.length ? this.meanings[name] : 0;
        this.end = end;
        this.name = name;
        this.token = meaning & Keyword.TokenMask;
        this.value = meaning >> Keyword.TokenBits;
        if (meaning === 0 || byte === Char.Colon) this.readNewWord(name, byte);
        return;
      }
      if (start === Start.Percent) {
        this.token = Token.Local;
        this.readKey(at + 1);
        return;
      }
      if (start === Start.Comma) {
        const ahead = at + 20 < length ? this.view.getInt32(at + 1, true) : 0;
        if (ahead === Spelling.SpaceAli && this.view.getInt32(at + 4, true) === Spelling.IgnSpace) {
          byte = bytes[at + 8];
          if (STARTS[byte] === Start.Digit && STARTS[bytes[at + 9]] > Start.Minus) {
            this.token = Token.CommaAlign;
            this.value = byte - Char.Zero;
            this.end = at + 9;
            return;
          }
        } else if (ahead === Spelling.SpaceBangTb || ahead === Spelling.SpaceBangNo || ahead === Spelling.SpaceBangAl) {
          const number = this.hintNumber(at, ahead);
          if (STARTS[bytes[number]] === Start.Digit) {
            at = number;
            do at++;
            while (STARTS[bytes[at]] === Start.Digit);
            continue;
          }
        }
        this.token = Token.Comma;
        this.end = at + 1;
        return;
      }
      if (start >= Start.Punctuation) {
        this.token = start - Start.Punctuation;
        this.end = at + 1;
        return;
      }
      if (start !== Start.Other) {
        this.readNumber(at);
        return;
      }
      if (this.readOther(at, byte)) return;
      at = this.end;
    }
  }

  /** Moves past this token and the `=` that must follow it. */
  nextPastEquals(): void {
    if (this.bytes[this.end] === Char.Space && this.bytes[this.end + 1] === Char.Equals) this.end += 2;
    else {
      this.next();
      if (this.token !== Token.Equals) throw this.error("expected '='");
    }
    this.next();
  }

  /** Moves past this token and a `(3)` that follows it at once, and gives the digit. -1 if there is none. */
  nextPastDigit(): number {
    const { bytes, end } = this;
    if (bytes[end] !== Char.LeftParen || STARTS[bytes[end + 1]] !== Start.Digit || bytes[end + 2] !== Char.RightParen) return -1;
    this.seek(end + 3);
    return bytes[end + 1] - Char.Zero;
  }

  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  /** Unlike a comparison, this leaves the type checker no stale belief about `token`. */
  at(token: Token): boolean {
    return this.token === token;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  /** Gives the token's value. */
  expect(token: Token): number {
    if (this.token !== token) throw this.error(`expected ${describe(token)}`);
    const value = this.value;
    this.next();
    return value;
  }

  /** The text of the current token if it is a word, else ''. */
  word(): string {
    if (this.token < Token.Word) return '';
    return this.texts.get(this.name) ?? this.remember(this.name);
  }

  acceptWord(word: string): boolean {
    if (this.word() !== word) return false;
    this.next();
    return true;
  }

  expectWord(word: string): void {
    if (!this.acceptWord(word)) throw this.error(`expected '${word}'`);
  }

  /** If the current word is among `words`, moves past it and gives its index; else -1. */
  acceptOneOf(words: readonly string[]): number {
    const index = this.token < Token.Word ? -1 : words.indexOf(this.word());
    if (index >= 0) this.next();
    return index;
  }

  expectUnsigned(): number {
    const value = this.token === Token.Integer ? this.value : this.token === Token.Number ? Number(/^\d+$/.exec(this.text())?.[0]) : -1;
    if (!(value >= 0 && value <= 2 ** 64)) throw this.error('expected an unsigned integer');
    this.next();
    return value;
  }

  /** The bytes that a string stands for, which may be the text's own. */
  expectBytes(): Uint8Array {
    if (this.token !== Token.String) throw this.error('expected a string');
    const bytes = this.unescaped(this.start + 1, this.end - 1);
    this.next();
    return bytes;
  }

  expectString(): string {
    return byteString(this.expectBytes());
  }

  /** Moves past the bracket that closes the current one. */
  skipGroup(): void {
    this.seek(this.groupEnd(this.start));
  }

  /** Where the first group in brackets from `offset` on ends. */
  groupEnd(offset: number): number {
    const end = skipGroup(this.bytes, offset);
    if (end < 0) throw this.error('a bracket is never closed', offset);
    return end;
  }

  /** The current token as it is written. */
  text(): string {
    return byteString(this.bytes.subarray(this.start, this.end));
  }

  keyText(key: number): string {
    return (key & 1) === 0 ? String(key >> 1) : this.names.text(key >> 1);
  }

  keyOf(text: string): number {
    return this.nameKey(bytesOf(text), 0, text.length);
  }

  error(message: string, offset = this.start): CompileError {
    return new CompileError(fromByteString(message), { source: this.source, offset });
  }

  private remember(name: number): string {
    const text = this.names.text(name);
    this.texts.set(name, text);
    return text;
  }

  /** Where the node's number starts, if `!tbaa !`, `!noalias !` or `!alias.scope !` follows the comma; else the comma's own offset. */
  private hintNumber(comma: number, ahead: Spelling): number {
    const { view } = this;
    const second = view.getInt32(comma + 5, true);
    const third = view.getInt32(comma + 9, true);
    if (ahead === Spelling.SpaceBangTb) return second === Spelling.AaSpaceBang ? comma + 9 : comma;
    if (ahead === Spelling.SpaceBangNo)
      return second === Spelling.Alia && view.getInt32(comma + 8, true) === Spelling.AsSpaceBang ? comma + 12 : comma;
    return second === Spelling.IasDot && third === Spelling.Scop && view.getInt32(comma + 12, true) === Spelling.PeSpaceBang
      ? comma + 16
      : comma;
  }

  private nameKey(bytes: Uint8Array, start: number, end: number): number {
    return this.names.internBytes(bytes, start, end) * 2 + 1;
  }

  /** A label, a comdat, or a word that has not come before. `after` is the byte that follows it. */
  private readNewWord(name: number, after: number): void {
    if (after === Char.Colon) {
      this.token = Token.Label;
      this.value = name * 2 + 1;
      this.end++;
    } else if (this.bytes[this.start] === Char.Dollar) {
      this.token = Token.Comdat;
      this.readKey(this.start + 1);
    } else {
      const text = this.names.text(name);
      let meaning = this.keywords.get(text) ?? Token.Word;
      if (meaning === Token.Word && /^i\d{1,7}$/.test(text)) meaning = Token.IntegerType | (Number(text.slice(1)) << Keyword.TokenBits);
      if (name >= this.meanings.length) this.meanings = grown(this.meanings, name + 1);
      this.meanings[name] = meaning;
      this.token = meaning & Keyword.TokenMask;
      this.value = meaning >> Keyword.TokenBits;
    }
  }

  /** Reads the name or number after a sigil. */
  private readKey(start: number): void {
    const bytes = this.bytes;
    let end = start;
    let byte = bytes[end];
    let number = 0;
    for (; STARTS[byte] === Start.Digit && number < Dense.Numbers; byte = bytes[++end]) number = number * 10 + byte - Char.Zero;
    if (end > start && STARTS[byte] > Start.Minus && number < Dense.Numbers) {
      this.value = number * 2;
      this.end = end;
    } else this.readName(start);
  }

  private readName(start: number): void {
    const bytes = this.bytes;
    let end = start;
    let hash = 0;
    for (let byte = bytes[end]; STARTS[byte] <= Start.Minus; byte = bytes[++end]) hash = hashStep(hash, byte);
    this.end = end;
    this.value = end > start ? this.names.intern(bytes, start, end, hash) * 2 + 1 : this.readQuotedName(start);
  }

  private readQuotedName(quote: number): number {
    if (this.bytes[quote] !== Char.Quote) throw this.error('expected a name');
    this.end = this.stringEnd(quote);
    for (let at = quote + 1; at < this.end; at++) {
      if (this.bytes[at] !== Char.Backslash) continue;
      const bytes = this.unescaped(quote + 1, this.end - 1);
      return this.nameKey(bytes, 0, bytes.length);
    }
    return this.nameKey(this.bytes, quote + 1, this.end - 1);
  }

  private readNumber(start: number): void {
    const bytes = this.bytes;
    const first = bytes[start] === Char.Minus ? start + 1 : start;
    let end = first;
    let byte = bytes[end];
    let number = 0;
    for (; STARTS[byte] === Start.Digit && end - first < 9; byte = bytes[++end]) number = number * 10 + byte - Char.Zero;
    if (end > first && STARTS[byte] > Start.Minus && byte !== Char.Colon) {
      this.token = Token.Integer;
      this.value = first > start ? 0 - number : number;
      this.end = end;
      return;
    }
    while (STARTS[byte] <= Start.Minus || byte === Char.Plus) byte = bytes[++end];
    this.token = Token.Number;
    if (byte === Char.Colon) {
      this.token = Token.Label;
      this.readKey(start);
      if (this.end !== end++) throw this.error('malformed label');
    }
    this.end = end;
  }

  /** Whether there was a token, and not something that counts as white space. */
  private readOther(at: number, byte: number): boolean {
    const bytes = this.bytes;
    if (byte === Char.Semicolon) {
      this.end = skipLine(bytes, at);
      return false;
    }
    const following = byte === 0 ? Start.Other : STARTS[bytes[at + 1]];
    if (byte === Char.At || (byte === Char.Bang && following <= Start.Minus)) {
      this.token = byte === Char.At ? Token.Global : following === Start.Digit ? Token.MetadataNumber : Token.MetadataName;
      this.readKey(at + 1);
    } else if (byte === Char.Hash && following === Start.Digit) {
      this.readNumber(at + 1);
      if (this.token !== Token.Integer) throw this.error('malformed attribute group');
      this.token = Token.AttributeGroup;
    } else return this.readRare(at, byte);
    return true;
  }

  private readRare(at: number, byte: number): boolean {
    const bytes = this.bytes;
    if (byte === Char.Hash && bytes[at + 1] === Char.LowerD && bytes[at + 4] === Char.Underscore) {
      this.end = this.groupEnd(at);
      return false;
    }
    if (byte === Char.Slash && bytes[at + 1] === Char.Star) {
      this.end = blockCommentEnd(bytes, at);
      if (this.end > this.length) throw this.error('this comment is never closed');
      return false;
    }
    if (at >= this.length) {
      this.token = Token.End;
      this.start = this.source.bytes.length;
      this.end = this.length;
    } else if (byte === Char.Bang) {
      this.token = Token.Bang;
      this.end = at + 1;
    } else if (byte === Char.Plus) this.readNumber(at);
    else if (byte === Char.Quote) {
      this.token = Token.String;
      this.end = this.stringEnd(at);
      if (bytes[this.end] === Char.Colon) {
        this.token = Token.Label;
        this.value = this.readQuotedName(at);
        this.end++;
      }
    } else throw this.error(`unexpected character ${codePointAt(bytes, at)}`);
    return true;
  }

  private stringEnd(quote: number): number {
    const bytes = this.bytes;
    for (let at = quote + 1; at < this.length; at++) if (bytes[at] === Char.Quote) return at + 1;
    throw this.error('this string is never closed', quote);
  }

  /** A backslash goes before another, or before two hexadecimal digits; anywhere else it stands for itself. */
  private unescaped(start: number, end: number): Uint8Array {
    const bytes = this.bytes;
    let plain = start;
    while (plain < end && bytes[plain] !== Char.Backslash) plain++;
    if (plain === end) return bytes.subarray(start, end);
    const result = new Uint8Array(end - start);
    let length = 0;
    for (let at = start; at < end; at++) {
      let byte = bytes[at];
      if (byte === Char.Backslash) {
        const code = (hexDigit(bytes[at + 1]) << 4) | hexDigit(bytes[at + 2]);
        if (code >= 0) {
          byte = code;
          at += 2;
        } else if (bytes[at + 1] === Char.Backslash) at++;
      }
      result[length++] = byte;
    }
    return length === result.length ? result : result.slice(0, length);
  }
}

/** As in `U+00A0`, since the character may be invisible. */
function codePointAt(bytes: Uint8Array, at: number): string {
  const code = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(at, at + 4)).codePointAt(0) ?? 0;
  return `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

function hexDigit(byte: number): number {
  if (STARTS[byte] === Start.Digit) return byte - Char.Zero;
  const letter = (byte | 0x20) - Char.LowerA;
  return letter >= 0 && letter < 6 ? letter + 10 : -1;
}

function describe(token: Token): string {
  const spelling = PUNCTUATION.find((entry) => entry[1] === token)?.[0];
  if (spelling) return `'${spelling}'`;
  if (token === Token.To || token === Token.Times) return token === Token.To ? "'to'" : "'x'";
  if (token === Token.Local || token === Token.Global) return `a name that starts with '${token === Token.Local ? '%' : '@'}'`;
  if (token === Token.Comdat) return "a name that starts with '$'";
  return token === Token.AttributeGroup ? "a number that starts with '#'" : token === Token.Integer ? 'a small integer' : 'metadata';
}
