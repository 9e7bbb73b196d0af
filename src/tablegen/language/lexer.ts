/** Turns a description's bytes into tokens. Includes and the preprocessor end here: the parser sees one stream. */
import { hashStep, NameTable } from '../../ir/text/names.ts';
import { byteString, bytesOf } from '../../support/byte-strings.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { wrapped } from './conversions.ts';
import type { TableGenOptions } from './options.ts';
import type { RecordKeeper } from './record.ts';
import { errorAt, type IncludedSource } from './sources.ts';
import { blanks, newBits, newText, type Term, UNSET } from './terms.ts';
import { decoded } from './text.ts';

// biome-ignore format: a table
const KEYWORDS = [
  'assert', 'bit', 'bits', 'class', 'code', 'dag', 'def', 'defm', 'defset', 'deftype', 'defvar', 'dump', 'else', 'false', 'field',
  'foreach', 'if', 'in', 'include', 'int', 'let', 'list', 'multiclass', 'string', 'then', 'true',
] as const;
const LONGEST_KEYWORD = 'multiclass'.length;
/** These start no longer token. */
const LONE_MARKS = [']', '{', '}', '(', ')', '<', '>', ':', ';', ',', '=', '?'] as const;
const OTHER_MARKS = ['-', '+', '[', '.', '#'] as const;

/** Keywords and punctuation stand for themselves. */
export type Token =
  | (typeof KEYWORDS)[number]
  | (typeof LONE_MARKS)[number]
  | (typeof OTHER_MARKS)[number]
  | '...'
  | 'name'
  | '$name'
  | 'operator'
  | 'number'
  | 'quoted'
  | 'fragment'
  | 'end';

const enum Class {
  Other,
  Blank,
  Newline,
  LoneMark,
  Digit,
  Letter,
}

const CLASSES = new Uint8Array(256).fill(Class.Digit, 48, 58).fill(Class.Letter, 65, 91).fill(Class.Letter, 97, 123);
CLASSES[95] = Class.Letter;
CLASSES[10] = Class.Newline;
for (const code of [9, 13, 32]) CLASSES[code] = Class.Blank;
for (const mark of LONE_MARKS) CLASSES[mark.charCodeAt(0)] = Class.LoneMark;
const MARKS = new Array<Token | undefined>(256).fill(undefined);
for (const mark of [...LONE_MARKS, ...OTHER_MARKS]) MARKS[mark.charCodeAt(0)] = mark;
const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\', "'": "'", '"': '"', t: '\t', n: '\n' };

const NUMBER = /^(?:0x[\da-fA-F]+|0b[01]+|[-+]\d+|\d+$)/;
const DIRECTIVE = /^#(ifdef|ifndef|define|else|endif)(?=\s|\/[/*]|$)/;
const MACRO_NAME = /^[ \t]+([A-Za-z_]\w*)/;
/** A number of so many characters is exact as a double, in any base. */
const SHORT_NUMBER = 13;
const MAX_INCLUDE_DEPTH = 200;

interface OpenFile {
  readonly source: IncludedSource;
  /** The position of its first byte. */
  readonly start: number;
  /** Where to go on after an include. */
  resumeAt: number;
  readonly conditionals: { readonly position: number; enabled: boolean; hasElse: boolean }[];
}

/** A CR ends a line even with no LF after it. Making it an LF moves no byte, and lets messages count the lines. */
function withoutLoneReturns(bytes: Uint8Array): Uint8Array {
  return bytes.includes(13) ? bytes.map((code, at) => (code === 13 && bytes[at + 1] !== 10 ? 10 : code)) : bytes;
}

export class Lexer {
  token: Token = 'end';
  position = 0;
  /** Of a name, `$name` or operator, without its sigil. */
  word = '';
  /** Of a number, string or code fragment. */
  value: Term = UNSET;

  private file: OpenFile;
  /** Copies from `file`. */
  private bytes = new Uint8Array(0);
  private start = 0;
  private at = 0;
  private readonly includers: OpenFile[] = [];
  private readonly macros: Set<string>;
  /** Equal words share one string, which makes them quick to look up. The keywords come first. */
  private readonly wordTable = new NameTable();
  private readonly words: string[] = [...KEYWORDS];

  constructor(
    private readonly options: TableGenOptions,
    private readonly keeper: RecordKeeper,
  ) {
    this.macros = new Set(options.defines);
    for (const macro of this.macros) {
      if (!/^[A-Za-z_]\w*$/.test(macro)) throw new CompileError(`'${macro}' cannot be defined: a macro is a name, and has no value`);
    }
    for (const keyword of KEYWORDS) this.wordTable.internBytes(bytesOf(keyword), 0, keyword.length);
    this.file = this.open(options.source);
    this.resume(this.file);
  }

  error(message: string): CompileError {
    return this.keeper.sources.error(this.position, message);
  }

  next(): Token {
    this.token = this.scan();
    return this.token;
  }

  /** A method, so that the compiler does not take the token for unchanged after `next`. */
  is(token: Token): boolean {
    return this.token === token;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  expect(token: Token, where: string): void {
    if (!this.accept(token)) throw this.error(`expected '${token}' ${where}`);
  }

  expectName(what: string): string {
    const { word } = this;
    if (!this.accept('name')) throw this.error(`expected the name of ${what}`);
    return word;
  }

  private open(written: IncludedSource): OpenFile {
    const bytes = withoutLoneReturns(written.bytes);
    const source = { ...written, bytes };
    const resumeAt = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
    return { source, start: this.keeper.sources.add(source), resumeAt, conditionals: [] };
  }

  private resume(file: OpenFile): void {
    const { buffer, byteOffset, length } = file.source.bytes;
    this.file = file;
    // Never a Buffer, so that the code that reads it sees one kind of object.
    this.bytes = new Uint8Array(buffer as ArrayBuffer, byteOffset, length);
    this.start = file.start;
    this.at = file.resumeAt;
  }

  /** 0 past the end. */
  private byteAt(at: number): number {
    return at < this.bytes.length ? this.bytes[at] : 0;
  }

  private scan(): Token {
    for (let startsLine = this.token === 'end'; ; ) {
      const { bytes } = this;
      let { at } = this;
      let kind = Class.Other;
      for (const { length } = bytes; at < length; at++) {
        kind = CLASSES[bytes[at]];
        if (kind === Class.Newline) startsLine = true;
        else if (kind !== Class.Blank) break;
      }
      this.position = this.start + at;
      if (kind === Class.LoneMark) {
        this.at = at + 1;
        return MARKS[bytes[at]] as Token;
      }
      this.at = at;
      const token = kind === Class.Letter ? this.scanWord() : this.scanOther(startsLine);
      if (token === 'include') {
        this.include();
        startsLine = true;
      } else if (token !== undefined) return token;
    }
  }

  private scanWord(): Token {
    const { bytes, at: start } = this;
    let end = start;
    let hash = 0;
    for (const { length } = bytes; end < length && CLASSES[bytes[end]] >= Class.Digit; end++) hash = hashStep(hash, bytes[end]);
    this.at = end;
    // Most records' names are written only once.
    if (this.token === 'def' && end - start > LONGEST_KEYWORD) {
      this.word = this.text(start, end);
      return 'name';
    }
    const word = this.wordTable.intern(bytes, start, end, hash);
    if (word === this.words.length) this.words.push(this.text(start, end));
    this.word = this.words[word];
    return word < KEYWORDS.length ? KEYWORDS[word] : 'name';
  }

  /** With a character for each byte. */
  private text(start: number, end: number): string {
    return byteString(this.bytes.subarray(start, end));
  }

  /** Undefined after something that is no token. */
  private scanOther(startsLine: boolean): Token | undefined {
    const { at } = this;
    const code = this.byteAt(at);
    const following = this.byteAt(at + 1);
    if (CLASSES[code] === Class.Digit) return this.scanNumber();
    if (code === 34) return this.scanQuoted();
    if ((code === 33 || code === 36) && CLASSES[following] === Class.Letter) {
      this.at++;
      this.scanWord();
      return code === 33 ? 'operator' : '$name';
    }
    if (code === 91 ? following === 123 : code !== 35 || startsLine) return this.scanRare(code, following);
    this.at++;
    return MARKS[code];
  }

  private scanRare(code: number, following: number): Token | undefined {
    if (this.at >= this.bytes.length) return this.closeFile() ? undefined : 'end';
    if (code === 47 ? this.skipComment() : code === 35 && this.directive()) return undefined;
    if (code === 91) return this.scanFragment();
    if ((code === 45 || code === 43) && CLASSES[following] === Class.Digit) return this.scanAnyNumber();
    const isEllipsis = code === 46 && following === 46 && this.byteAt(this.at + 2) === 46;
    const mark = isEllipsis ? '...' : MARKS[code];
    if (!mark) throw this.error('unexpected character');
    this.at += mark.length;
    return mark;
  }

  /** Takes a quick way with short decimal numbers. */
  private scanNumber(): Token {
    let { at } = this;
    let value = 0;
    for (const limit = at + 9; at < limit && CLASSES[this.byteAt(at)] === Class.Digit; at++) value = value * 10 + this.bytes[at] - 48;
    if (CLASSES[this.byteAt(at)] >= Class.Digit) return this.scanAnyNumber();
    this.at = at;
    this.value = value;
    return 'number';
  }

  /** A name may start with digits too. */
  private scanAnyNumber(): Token {
    let end = this.at + 1;
    while (CLASSES[this.byteAt(end)] >= Class.Digit) end++;
    const digits = this.match(NUMBER, end)?.[0];
    if (digits === undefined) return this.scanWord();
    if (digits[1] === 'b') {
      const bits = blanks(digits.length - 2);
      for (let index = 0; index < bits.length; index++) bits[index] = digits[digits.length - 1 - index] === '1';
      this.value = newBits(bits);
    } else if (digits.length <= SHORT_NUMBER) this.value = Number(digits) + 0;
    else {
      const exact = BigInt(digits);
      if (exact >= 2n ** 64n || exact < -(2n ** 63n)) throw this.error('this number does not fit in 64 bits');
      this.value = wrapped(exact);
    }
    return 'number';
  }

  /** Looks no further than `end`, and moves past what it finds. */
  private match(pattern: RegExp, end: number): RegExpExecArray | null {
    const found = pattern.exec(this.text(this.at, end));
    if (found) this.at += found[0].length;
    return found;
  }

  private scanQuoted(): Token {
    const { bytes } = this;
    const start = this.at + 1;
    let end = start;
    let isPlain = true;
    for (let isEscaped = false; ; end++) {
      const code = end < bytes.length ? bytes[end] : 10;
      if (code === 34 && !isEscaped) break;
      if (code === 10) throw this.error('this string is not closed on its line');
      isEscaped = code === 92 && !isEscaped;
      if (isEscaped || code > 127) isPlain = false;
    }
    this.at = end + 1;
    const written = this.text(start, end);
    this.value = isPlain ? written : this.unescape(this.decode(written));
    return 'quoted';
  }

  private decode(bytes: string): string {
    const text = decoded(bytes);
    if (text === undefined) throw this.error('this text is not UTF-8');
    return text;
  }

  private unescape(text: string): string {
    return text.replace(/\\(.)/gs, (sequence, letter: string) => {
      if (!(letter in ESCAPES)) throw this.error(`unknown escape '${sequence}' in this string`);
      return ESCAPES[letter];
    });
  }

  private scanFragment(): Token {
    const { bytes } = this;
    let end = this.at + 1;
    do end = bytes.indexOf(125, end + 1);
    while (end >= 0 && this.byteAt(end + 1) !== 93);
    if (end < 0) throw this.error("this code fragment has no closing '}]'");
    this.value = newText(this.decode(this.text(this.at + 2, end)).replaceAll('\r\n', '\n'), true);
    this.at = end + 2;
    return 'fragment';
  }

  private endOfLine(): number {
    const end = this.bytes.indexOf(10, this.at);
    return end < 0 ? this.bytes.length : end;
  }

  private isAtPair(first: number, second: number): boolean {
    return this.byteAt(this.at) === first && this.byteAt(this.at + 1) === second;
  }

  private skipComment(): boolean {
    if (this.isAtPair(47, 47)) this.at = this.endOfLine();
    else if (this.isAtPair(47, 42)) this.skipBlockComment();
    else return false;
    return true;
  }

  private skipBlockComment(): void {
    this.position = this.start + this.at;
    let depth = 0;
    do {
      if (this.at >= this.bytes.length) throw this.error("this comment has no closing '*/'");
      const step = this.isAtPair(47, 42) ? 1 : this.isAtPair(42, 47) ? -1 : 0;
      depth += step;
      this.at += step === 0 ? 1 : 2;
    } while (depth > 0);
  }

  /** Skips blanks and comments, up to the end of the line. */
  private skipBlanks(): void {
    do while (CLASSES[this.byteAt(this.at)] === Class.Blank) this.at++;
    while (this.skipComment());
  }

  /** Obeys the directive here, if there is one, and skips all that it disables. */
  private directive(): boolean {
    if (!this.obeyDirective()) return false;
    const { conditionals } = this.file;
    while (this.at < this.bytes.length && !conditionals.every((each) => each.enabled)) {
      this.at++;
      this.skipBlanks();
      if (!this.obeyDirective()) this.at = this.endOfLine();
    }
    return true;
  }

  private obeyDirective(): boolean {
    const position = this.start + this.at;
    const directive = this.byteAt(this.at) === 35 && this.match(DIRECTIVE, this.endOfLine())?.[1];
    if (!directive) return false;
    this.position = position;
    const { conditionals } = this.file;
    if (directive === 'else' || directive === 'endif') {
      const innermost = conditionals.at(-1);
      if (!innermost) throw this.error(`#${directive} without #ifdef or #ifndef`);
      if (directive === 'endif') conditionals.pop();
      else if (innermost.hasElse) throw this.error('a second #else');
      innermost.enabled = !innermost.enabled;
      innermost.hasElse = true;
    } else {
      const macro = this.match(MACRO_NAME, this.endOfLine())?.[1];
      if (!macro) throw this.error(`expected a macro's name after #${directive}`);
      const enabled = this.macros.has(macro) === (directive === 'ifdef');
      if (directive !== 'define') conditionals.push({ position, enabled, hasElse: false });
      else if (conditionals.every((each) => each.enabled)) this.macros.add(macro);
    }
    this.skipBlanks();
    this.position = this.start + this.at;
    if (this.at < this.endOfLine()) throw this.error(`only a comment may follow #${directive} on its line`);
    return true;
  }

  private include(): void {
    if (this.scan() !== 'quoted') throw this.error("expected a file's name after 'include'");
    const written = this.value as string;
    const { includeDirectories = [], readFile } = this.options;
    for (const name of [written, ...includeDirectories.map((directory) => `${directory.replace(/\/$/, '')}/${written}`)]) {
      const bytes = readFile?.(name);
      if (!bytes) continue;
      // A file may include itself, since a guard can stop it. Only the depth shows that nothing does.
      if (this.includers.length >= MAX_INCLUDE_DEPTH) throw this.includeCycle(name);
      const includedFrom = this.keeper.sources.locationOf(this.position);
      this.keeper.includedFiles.add(name);
      this.file.resumeAt = this.at;
      this.includers.push(this.file);
      this.resume(this.open({ name, bytes, includedFrom }));
      return;
    }
    throw this.error(`cannot find the included file '${written}'`);
  }

  /** Reported where the cycle first closes, to keep the chain of includes short. */
  private includeCycle(name: string): CompileError {
    const seen = new Set<string>();
    for (const { source } of this.includers) {
      if (seen.has(source.name) && source.includedFrom) return errorAt(source.includedFrom, `'${source.name}' includes itself without end`);
      seen.add(source.name);
    }
    return this.error(`including '${name}' nests includes more than ${MAX_INCLUDE_DEPTH} deep`);
  }

  /** False at the end of the main file. */
  private closeFile(): boolean {
    const unclosed = this.file.conditionals.at(-1);
    if (unclosed) throw this.keeper.sources.error(unclosed.position, 'this conditional has no #endif');
    const includer = this.includers.pop();
    if (includer) this.resume(includer);
    return includer !== undefined;
  }
}
