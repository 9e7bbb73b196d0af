/** Decides which text is read next: macros, repetitions, conditions and included files. Expansions are text, and have a lexer each. */
import { byteString } from '../../support/byte-strings.ts';
import type { CompileError, Note, Source } from '../../support/diagnostics.ts';
import type { Directives } from './directives/directive.ts';
import { errorAt, Lexer, type Place, Token, withNewlines } from './lexer.ts';
import type { Parser } from './parser.ts';
import type { Scope } from './symbols.ts';

const MAX_DEPTH = 100;
const MAX_EXPANSIONS = 1_000_000;
const MAX_EXPANDED_BYTES = 64 << 20;
const REPETITIONS = ['.rept', '.rep', '.irp', '.irpc'];
/** Where a body names a parameter. After `.altmacro` it needs no backslash, and `&` may end it. */
const USE = /\\(\(\)|[@+]|\w+)/g;
const ALTERNATE_USE = /\\(\(\)|[@+]|\w+)&?|([\w.$]+)&?/g;
const BRACKETED = /<((?:!.|[^!>\n])*)>/y;
const MACRO_ENDS = ['.endm', '.endmacro'];

interface Parameter {
  readonly name: string;
  readonly qualifier: string;
  readonly initial: string;
}

interface Macro {
  readonly parameters: readonly Parameter[];
  readonly body: string;
  calls: number;
}

interface Condition {
  readonly place: Place;
  /** How many lexers were suspended when it began. */
  readonly depth: number;
  isActive: boolean;
  /** No later branch may be taken. */
  isSettled: boolean;
  hasElse: boolean;
}

export class Input {
  private readonly suspended: { readonly lexer: Lexer; readonly isMacro: boolean }[] = [];
  private readonly macros = new Map<string, Macro>();
  private readonly conditions: Condition[] = [];
  /** After `.altmacro`. */
  private isAlternate = false;
  private localCount = 0;
  private macroCalls = 0;
  private expansions = 0;
  private expandedBytes = 0;

  constructor(
    private readonly parser: Parser,
    private readonly scope: Scope,
    private readonly commentMarker: string,
    private readonly findFile: (name: string) => Source | undefined,
  ) {}

  get isSkipping(): boolean {
    return this.conditions.length > 0 && !this.conditions[this.conditions.length - 1].isActive;
  }

  /** Goes back to the text that the current one interrupted. False if there is none. */
  resume(): boolean {
    const outer = this.suspended.pop();
    if (outer) this.parser.lexer = outer.lexer;
    return outer !== undefined;
  }

  /** At the end of the outermost text. */
  checkClosed(): void {
    const [open] = this.conditions.splice(0);
    if (open) throw errorAt(open.place, "this has no '.endif'");
  }

  /** Reads the rest of a conditional directive. False if `name` is none. */
  conditional(name: string, place: Place): boolean {
    if (name.startsWith('.if')) {
      const condition = { place, depth: this.suspended.length, isActive: false, isSettled: this.isSkipping, hasElse: false };
      this.conditions.push(condition);
      this.branch(condition, () => this.test(name, place));
      return true;
    }
    if (name !== '.else' && name !== '.elseif' && name !== '.endif') return false;
    const condition = this.conditions.at(-1);
    if (!condition) throw errorAt(place, `'${name}' has no '.if'`);
    if (name === '.endif') this.conditions.pop();
    else if (condition.hasElse) throw errorAt(place, `'${name}' cannot follow '.else'`);
    else {
      condition.hasElse = name === '.else';
      this.branch(condition, () => condition.hasElse || this.parser.constant() !== 0n);
    }
    return true;
  }

  /** Expands the macro that the current token names. False if it names none. */
  expandMacro(place: Place): boolean {
    const { lexer } = this.parser;
    const macro = this.macros.size > 0 ? this.macros.get(lexer.text) : undefined;
    if (!macro) return false;
    lexer.next();
    const { parameters } = macro;
    const values = new Map<string, string>();
    for (let index = 0; !lexer.atEnd; index++) {
      const isNamed = lexer.is(Token.Name) && lexer.peek() === '=' && parameters.some(({ name }) => name === lexer.text);
      if (isNamed) index = parameters.findIndex(({ name }) => name === lexer.text);
      if (isNamed) lexer.accept(lexer.next() && '=');
      const parameter = parameters[index];
      if (!parameter) throw lexer.error('too many arguments for this macro');
      values.set(parameter.name, parameter.qualifier === 'vararg' ? lexer.takeUntil() : this.argument());
    }
    for (const { name, qualifier, initial } of parameters) {
      if (qualifier === 'req' && !values.get(name)) throw errorAt(place, `this macro needs a value for '${name}'`);
      values.set(name, values.get(name) || initial);
    }
    values.set('@', `${this.macroCalls++}`).set('+', `${macro.calls++}`);
    const body = this.isAlternate ? this.withoutLocals(macro.body, values) : macro.body;
    this.enter('<expansion>', this.substitute(body, values, place), place, true);
    return true;
  }

  readFile(): Source {
    const place = this.parser.lexer.place();
    const name = this.parser.string();
    const source = this.findFile(name);
    if (!source) throw errorAt(place, `cannot find the file '${name}'`);
    return source;
  }

  directives(warnings: Note[]): Directives {
    const { parser } = this;
    const stray = (place: Place): never => {
      throw errorAt(place, 'this ends nothing');
    };
    const complaint = (name: string, place: Place): CompileError =>
      errorAt(place, parser.lexer.atEnd ? `'${name}' was reached` : parser.string().replace(/[^ -~]/g, '?'));
    const repeat = (place: Place): void => {
      const body = this.block(() => parser.integer(0, MAX_EXPANDED_BYTES), REPETITIONS, ['.endr'], place);
      this.checkSize(body.text.length * body.header, place);
      this.enter('<expansion>', body.text.repeat(body.header), place, false);
    };
    return {
      '.macro': (place) => this.defineMacro(place),
      '.altmacro': () => {
        this.isAlternate = true;
      },
      '.noaltmacro': () => {
        this.isAlternate = false;
      },
      '.purgem': (place) => {
        if (!this.macros.delete(parser.name())) throw errorAt(place, 'there is no such macro');
      },
      '.exitm': (place) => this.exitMacro(place),
      '.rept': repeat,
      '.rep': repeat,
      '.irp': (place) => this.repeatFor(place, (items) => (items.length > 0 ? items : [''])),
      '.irpc': (place) => this.repeatFor(place, (items) => [...items.join('')]),
      '.endm': stray,
      '.endmacro': stray,
      '.endr': stray,
      '.include': (place) => {
        const { name, bytes } = withNewlines(this.readFile());
        this.enter(name, byteString(bytes), place, false);
      },
      '.end': () => this.stop(),
      '.err': (place) => {
        throw errorAt(place, "'.err' was reached");
      },
      '.error': (place) => {
        throw complaint('.error', place);
      },
      '.warning': (place) => void warnings.push(complaint('.warning', place)),
    };
  }

  private branch(condition: Condition, holds: () => boolean): void {
    condition.isActive = false;
    if (condition.isSettled) {
      this.parser.lexer.takeUntil();
      return;
    }
    // A test that fails takes no branch.
    condition.isSettled = true;
    condition.isActive = condition.isSettled = holds();
  }

  private test(name: string, place: Place): boolean {
    const { parser } = this;
    const { lexer } = parser;
    const same = (read: () => string): boolean => {
      const first = read();
      lexer.expect(',');
      return first === read();
    };
    // biome-ignore format: a table
    switch (name) {
      case '.if': case '.ifne': return parser.constant() !== 0n;
      case '.ifeq': return parser.constant() === 0n;
      case '.iflt': return parser.constant() < 0n;
      case '.ifle': return parser.constant() <= 0n;
      case '.ifgt': return parser.constant() > 0n;
      case '.ifge': return parser.constant() >= 0n;
      case '.ifdef': case '.ifndef': case '.ifnotdef': return (this.scope.find(parser.name())?.isDefined ?? false) === (name === '.ifdef');
      case '.ifb': case '.ifnb': return (lexer.takeUntil() === '') === (name === '.ifb');
      case '.ifc': case '.ifnc': return same(() => lexer.takeUntil(() => lexer.text === ',')) === (name === '.ifc');
      case '.ifeqs': case '.ifnes': return same(() => parser.string()) === (name === '.ifeqs');
      default: throw errorAt(place, 'unknown directive');
    }
  }

  private defineMacro(place: Place): void {
    const { parser } = this;
    const { lexer } = parser;
    const parameters: Parameter[] = [];
    const readHeader = (): string => {
      const name = parser.name();
      lexer.accept(',');
      while (!lexer.atEnd) {
        const parameter = parser.name();
        const qualifier = lexer.accept(':') ? lexer.next() : '';
        if (!['', 'req', 'vararg'].includes(qualifier)) throw errorAt(place, "a parameter can only be ':req' or ':vararg'");
        parameters.push({ name: parameter, qualifier, initial: lexer.accept('=') ? this.argument() : '' });
        lexer.accept(',');
      }
      return name;
    };
    const { header: name, text: body } = this.block(readHeader, ['.macro'], MACRO_ENDS, place);
    if (this.macros.has(name)) throw errorAt(place, `macro '${name}' is already defined`);
    this.macros.set(name, { parameters, body, calls: 0 });
  }

  private exitMacro(place: Place): void {
    const depth = this.suspended.map(({ isMacro }) => isMacro).lastIndexOf(true);
    if (depth < 0) throw errorAt(place, "'.exitm' is outside any macro");
    while ((this.conditions.at(-1)?.depth ?? 0) > depth) this.conditions.pop();
    while (this.suspended.length > depth) this.resume();
  }

  private repeatFor(place: Place, choose: (items: string[]) => string[]): void {
    const { parser } = this;
    const items: string[] = [];
    const readHeader = (): string => {
      const name = parser.name();
      for (parser.lexer.accept(','); !parser.lexer.atEnd; ) items.push(this.argument());
      return name;
    };
    const { header, text } = this.block(readHeader, REPETITIONS, ['.endr'], place);
    let expansion = '';
    for (const item of choose(items)) {
      expansion += this.substitute(text, new Map([[header, item]]), place);
      this.checkSize(expansion.length, place);
    }
    this.enter('<expansion>', expansion, place, false);
  }

  /** An argument ends at a comma, or at a space that is not next to an operator, outside parentheses. */
  private argument(): string {
    const { lexer } = this.parser;
    const { start, input } = lexer;
    const alternate = this.isAlternate ? this.alternateArgument() : undefined;
    if (alternate !== undefined) {
      lexer.accept(',');
      return alternate;
    }
    let nesting = 0;
    const text = lexer.takeUntil(() => {
      const isSpaced = lexer.start > lexer.previousEnd && lexer.start > start;
      const isJoined = /^[-+*/|&^<>=]+$/.test(lexer.text) || /[-+*/|&^<>=]/.test(input.charAt(lexer.previousEnd - 1));
      if (nesting <= 0 && (lexer.text === ',' || (isSpaced && !isJoined))) return true;
      nesting += lexer.text === '(' ? 1 : lexer.text === ')' ? -1 : 0;
      return false;
    });
    lexer.accept(',');
    return /^"(?:[^"\\]|\\.)*"$/.test(text) ? text.slice(1, -1) : text;
  }

  /** `%expression` is its value, and `<text>` is the text, in which `!` quotes a character. */
  private alternateArgument(): string | undefined {
    const { lexer } = this.parser;
    if (lexer.accept('%')) return `${this.parser.constant()}`;
    BRACKETED.lastIndex = lexer.start;
    const text = BRACKETED.exec(lexer.input)?.[1];
    if (text !== undefined) lexer.seek(BRACKETED.lastIndex);
    return text?.replace(/!(.)/g, '$1');
  }

  /** Each name after `LOCAL` becomes a parameter, whose value is a new label. */
  private withoutLocals(body: string, values: Map<string, string>): string {
    return body.replace(/^[ \t]*local[ \t]+([\w, \t]+)/gim, (_, names: string) => {
      for (const name of names.match(/\w+/g) ?? []) values.set(name, `.Llocal${this.localCount++}`);
      return '';
    });
  }

  /** Reads a header and the statements up to the matching end. They are passed over even if the header is wrong. */
  private block<T>(readHeader: () => T, starts: readonly string[], ends: readonly string[], place: Place): { header: T; text: string } {
    const { lexer } = this.parser;
    const skip = (): string => {
      lexer.takeUntil();
      const { start } = lexer;
      for (let depth = 1; !lexer.is(Token.EndOfInput); lexer.takeUntil()) {
        lexer.next();
        while (!lexer.atEnd && lexer.peek() === ':') lexer.accept(lexer.next() && ':');
        const name = lexer.text.toLowerCase();
        depth += starts.includes(name) ? 1 : ends.includes(name) ? -1 : 0;
        if (depth > 0) continue;
        const text = lexer.input.slice(start + 1, lexer.start);
        lexer.next();
        return text;
      }
      throw errorAt(place, `this has no '${ends[0]}'`);
    };
    let header: T;
    try {
      header = readHeader();
      if (!lexer.atEnd) throw lexer.expected('the end of the line');
    } catch (error) {
      skip();
      throw error;
    }
    return { header, text: skip() };
  }

  private substitute(body: string, values: ReadonlyMap<string, string>, place: Place): string {
    let size = body.length;
    return body.replace(this.isAlternate ? ALTERNATE_USE : USE, (written, name, bare) => {
      const value = name === '()' ? '' : (values.get(name ?? bare) ?? written);
      size += value.length;
      this.checkSize(size, place);
      return value;
    });
  }

  private checkSize(size: number, place: Place): void {
    if (this.expandedBytes + size > MAX_EXPANDED_BYTES)
      this.giveUp(place, `expansions and included files may total only ${MAX_EXPANDED_BYTES >> 20} MiB`);
  }

  private enter(name: string, text: string, place: Place, isMacro: boolean): void {
    const { parser } = this;
    if (!parser.lexer.atEnd) throw parser.lexer.expected('the end of the line');
    if (this.suspended.length === MAX_DEPTH) this.giveUp(place, `macros, repetitions and included files may nest only ${MAX_DEPTH} deep`);
    if (++this.expansions > MAX_EXPANSIONS) this.giveUp(place, `a file may expand only ${MAX_EXPANSIONS} macros, repetitions and files`);
    this.checkSize(text.length, place);
    this.expandedBytes += text.length;
    this.suspended.push({ lexer: parser.lexer, isMacro });
    parser.lexer = new Lexer(name, text, this.commentMarker, place);
  }

  /** Past a limit, carrying on would only meet it again. */
  private giveUp(place: Place, message: string): never {
    this.stop();
    throw errorAt(place, message);
  }

  private stop(): void {
    this.suspended.length = this.conditions.length = 0;
    this.parser.lexer = new Lexer('', '', this.commentMarker);
  }
}
