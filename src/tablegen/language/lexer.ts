/** Turns a description into tokens. Includes and the preprocessor end here: the parser sees one stream. */
import type { CompileError, Location } from '../../support/diagnostics.ts';
import type { TableGenOptions } from './options.ts';
import { errorAt, type IncludedSource } from './record.ts';
import { BitsValue, FALSE, intValue, StringValue, TRUE, UNSET, type Value, wideIntValue } from './values.ts';

// biome-ignore format: a table
const KEYWORD_LIST = [
  'assert', 'bit', 'bits', 'class', 'code', 'dag', 'def', 'defm', 'defset', 'deftype', 'defvar', 'dump', 'else', 'false', 'field',
  'foreach', 'if', 'in', 'include', 'int', 'let', 'list', 'multiclass', 'string', 'then', 'true',
] as const;
const PUNCTUATION_LIST = ['-', '+', '[', ']', '{', '}', '(', ')', '<', '>', ':', ';', ',', '.', '=', '?', '#'] as const;

/** Keywords and punctuation stand for themselves. */
export type Token =
  | (typeof KEYWORD_LIST)[number]
  | (typeof PUNCTUATION_LIST)[number]
  | '...'
  | 'name'
  | '$name'
  | 'operator'
  | 'number'
  | 'quoted'
  | 'fragment'
  | 'end';

const PUNCTUATION = new Array<Token | undefined>(128).fill(undefined);
for (const mark of PUNCTUATION_LIST) PUNCTUATION[mark.charCodeAt(0)] = mark;
const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\', "'": "'", '"': '"', t: '\t', n: '\n' };

const WORD = /\w*/y;
const NUMBER = /0x[\da-fA-F]+|0b[01]+|[-+]\d+|\d+(?![\w])/y;
const QUOTED = /(?:[^"\\\r\n]|\\.)*/y;
const COMMENT_MARK = /\/\*|\*\//g;
const DIRECTIVE = /#(ifdef|ifndef|define|else|endif)(?=\s|\/[/*]|$)/y;
const MACRO_NAME = /[ \t]+([A-Za-z_]\w*)/y;
const MAX_INCLUDE_DEPTH = 200;

interface Word {
  readonly text: string;
  readonly token: Token;
}

interface OpenFile {
  readonly source: IncludedSource;
  readonly text: string;
  /** Where to go on after an include. */
  resumeAt: number;
  readonly conditionals: { readonly start: number; enabled: boolean; hasElse: boolean }[];
}

export class Lexer {
  token: Token = 'end';
  /** Of a name, `$name` or operator, without its sigil. */
  word = '';
  /** Of a number, string or code fragment. */
  value: Value = UNSET;

  private file: OpenFile;
  private readonly includers: OpenFile[] = [];
  private readonly macros: Set<string>;
  private readonly decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  /** Equal words share one string, which makes them quick to look up. */
  private readonly words = new Map<string, Word>(KEYWORD_LIST.map((text) => [text, { text, token: text }]));
  private start = 0;
  private at = 0;

  constructor(
    private readonly options: TableGenOptions,
    private readonly includedFiles: Set<string>,
  ) {
    this.macros = new Set(options.defines);
    this.file = this.open(options.source);
  }

  get location(): Location {
    return { source: this.file.source, offset: this.start };
  }

  error(message: string): CompileError {
    return errorAt(this.location, message);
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

  /** `text` has one character for each byte, so that its offsets are the file's. */
  private open(source: IncludedSource): OpenFile {
    const { bytes } = source;
    this.at = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
    const decoded = this.decoder.decode(bytes);
    const text = decoded.length === bytes.length ? decoded : this.decoder.decode(bytes.map((byte) => Math.min(byte, 0x7f)));
    return { source, text, resumeAt: 0, conditionals: [] };
  }

  private scan(): Token {
    let startsLine = this.token === 'end';
    for (;;) {
      const { text } = this.file;
      let at = this.at;
      let code = text.charCodeAt(at);
      for (; code === 32 || code === 10 || code === 9 || code === 13; code = text.charCodeAt(++at)) if (code === 10) startsLine = true;
      this.start = at;
      this.at = at;
      if (at >= text.length) {
        if (!this.closeFile()) return 'end';
      } else if (isLetter(code)) {
        const token = this.scanWord();
        if (token !== 'include') return token;
        this.include();
        startsLine = true;
      } else if (code === 47 ? !this.skipComment() : !(code === 35 && startsLine && this.directive())) return this.scanOther(code);
    }
  }

  private scanWord(): Token {
    const start = this.at;
    const { text } = this.file;
    WORD.lastIndex = start;
    WORD.test(text);
    this.at = WORD.lastIndex;
    const spelling = text.slice(start, this.at);
    let word = this.words.get(spelling);
    if (!word) {
      word = { text: spelling, token: 'name' };
      this.words.set(spelling, word);
    }
    this.word = word.text;
    return word.token;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.file.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  private scanOther(code: number): Token {
    const { text } = this.file;
    const following = text.charCodeAt(this.at + 1);
    if (isDigit(code) || ((code === 45 || code === 43) && isDigit(following))) return this.scanNumber();
    if (code === 34) return this.scanQuoted();
    if (code === 91 && following === 123) return this.scanFragment();
    if (code === 46 && text.startsWith('...', this.at)) {
      this.at += 3;
      return '...';
    }
    this.at++;
    if ((code === 33 || code === 36) && isLetter(following)) {
      this.scanWord();
      return code === 33 ? 'operator' : '$name';
    }
    const mark = PUNCTUATION[code];
    if (!mark) throw this.error('unexpected character');
    return mark;
  }

  /** A name may start with digits too. */
  private scanNumber(): Token {
    const digits = this.match(NUMBER)?.[0];
    if (digits === undefined) return this.scanWord();
    if (digits[1] === 'b') this.value = new BitsValue([...digits.slice(2)].reverse().map((digit) => (digit === '1' ? TRUE : FALSE)));
    else if (digits.length < 14) this.value = intValue(Number(digits) + 0);
    else {
      const exact = BigInt(digits);
      if (exact >= 2n ** 64n || exact < -(2n ** 63n)) throw this.error('this number does not fit in 64 bits');
      this.value = wideIntValue(exact);
    }
    return 'number';
  }

  private scanQuoted(): Token {
    const start = ++this.at;
    this.match(QUOTED);
    if (this.file.text[this.at] !== '"') throw this.error('this string is not closed on its line');
    let content = this.decode(start, this.at++);
    if (content.includes('\\')) {
      content = content.replace(/\\(.)/gs, (sequence, letter: string) => {
        if (!(letter in ESCAPES)) throw this.error(`unknown escape '${sequence}' in this string`);
        return ESCAPES[letter];
      });
    }
    this.value = new StringValue(content);
    return 'quoted';
  }

  private scanFragment(): Token {
    const end = this.file.text.indexOf('}]', this.at + 2);
    if (end < 0) throw this.error("this code fragment has no closing '}]'");
    this.value = new StringValue(this.decode(this.at + 2, end).replaceAll('\r\n', '\n'), true);
    this.at = end + 2;
    return 'fragment';
  }

  private decode(start: number, end: number): string {
    const ascii = this.file.text.slice(start, end);
    return ascii.includes('\x7f') ? this.decoder.decode(this.file.source.bytes.subarray(start, end)) : ascii;
  }

  private skipLine(): void {
    const end = this.file.text.indexOf('\n', this.at);
    this.at = end < 0 ? this.file.text.length : end;
  }

  private skipComment(): boolean {
    const { text } = this.file;
    if (text.startsWith('//', this.at)) this.skipLine();
    else if (text.startsWith('/*', this.at)) {
      this.start = this.at;
      let depth = 0;
      do {
        const mark = this.match(COMMENT_MARK);
        if (!mark) throw this.error("this comment has no closing '*/'");
        depth += mark[0] === '/*' ? 1 : -1;
      } while (depth > 0);
    } else return false;
    return true;
  }

  /** Skips blanks and comments, up to the end of the line. */
  private skipBlanks(): void {
    do this.match(/[ \t\r]*/y);
    while (this.skipComment());
  }

  /** Obeys the directive here, if there is one, and skips all that it disables. */
  private directive(): boolean {
    if (!this.obeyDirective()) return false;
    const { text, conditionals } = this.file;
    while (this.at < text.length && !conditionals.every((each) => each.enabled)) {
      this.at++;
      this.skipBlanks();
      if (!this.obeyDirective()) this.skipLine();
    }
    return true;
  }

  private obeyDirective(): boolean {
    const start = this.at;
    const directive = this.match(DIRECTIVE)?.[1];
    if (!directive) return false;
    this.start = start;
    const { text, conditionals } = this.file;
    if (directive === 'else' || directive === 'endif') {
      const innermost = conditionals.at(-1);
      if (!innermost) throw this.error(`#${directive} without #ifdef or #ifndef`);
      if (directive === 'endif') conditionals.pop();
      else if (innermost.hasElse) throw this.error('a second #else');
      innermost.enabled = !innermost.enabled;
      innermost.hasElse = true;
    } else {
      const macro = this.match(MACRO_NAME)?.[1];
      if (!macro) throw this.error(`expected a macro's name after #${directive}`);
      if (directive !== 'define') conditionals.push({ start, enabled: this.macros.has(macro) === (directive === 'ifdef'), hasElse: false });
      else if (conditionals.every((each) => each.enabled)) this.macros.add(macro);
    }
    this.skipBlanks();
    this.start = this.at;
    if (this.at < text.length && text[this.at] !== '\n') throw this.error(`only a comment may follow #${directive} on its line`);
    return true;
  }

  private include(): void {
    if (this.scan() !== 'quoted' || !(this.value instanceof StringValue)) throw this.error("expected a file's name after 'include'");
    const written = this.value.value;
    const { includeDirectories = [], readFile } = this.options;
    for (const name of [written, ...includeDirectories.map((directory) => `${directory.replace(/\/$/, '')}/${written}`)]) {
      const bytes = readFile?.(name);
      if (!bytes) continue;
      // A file may include itself, since a guard can stop it. Only the depth shows that nothing does.
      if (this.includers.length >= MAX_INCLUDE_DEPTH) throw this.includeCycle(name);
      const includedFrom = this.location;
      this.includedFiles.add(name);
      this.file.resumeAt = this.at;
      this.includers.push(this.file);
      this.file = this.open({ name, bytes, includedFrom });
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
    if (unclosed) throw errorAt({ source: this.file.source, offset: unclosed.start }, 'this conditional has no #endif');
    const includer = this.includers.pop();
    if (!includer) return false;
    this.file = includer;
    this.at = includer.resumeAt;
    return true;
  }
}

function isLetter(code: number): boolean {
  return ((code | 32) >= 97 && (code | 32) <= 122) || code === 95;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}
