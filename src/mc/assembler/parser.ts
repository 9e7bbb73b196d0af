/** Reads the values that directives and operands are made of. Operators bind as in GNU as, where `|` is tighter than `+`. */
import { combine, constantOf, type Expression } from './expressions.ts';
import { errorAt, type Lexer, type Place, Token } from './lexer.ts';
import type { AsmSymbol } from './symbols.ts';
import type { AsmTarget } from './target.ts';
import type { Unit } from './unit.ts';

const LEVELS = ['||', '&&', '== != <> < <= > >=', '+ -', '| & ^ !', '* / % << >>'];
/** The level of the operators that bind tighter than `+` and `-`, and one above all. */
export const TERM = 4;
export const FACTOR = 6;
const MAX_NESTING = 256;
/** Making a `bigint` is slow. */
const SMALL_NUMBERS = Array.from({ length: 1024 }, (_, number) => BigInt(number));
const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', '"': '"', "'": "'", '\\': '\\' };

/** The symbols that a statement's expressions have named. A target may read one expression several times. */
export class Mentions {
  /** Where the last is written, or -1. */
  start = -1;
  /** Present if there is just one, and it has a name but no value. */
  only: AsmSymbol | undefined = undefined;

  clear(): void {
    this.start = -1;
    this.only = undefined;
  }

  add(start: number, symbol: AsmSymbol | undefined): void {
    if (start !== this.start) this.only = this.start < 0 && symbol?.value === undefined ? symbol : undefined;
    this.start = start;
  }
}

export class Parser {
  readonly mentions = new Mentions();
  private readonly levels = new Map(LEVELS.flatMap((operators, level) => operators.split(' ').map((text) => [text, level] as const)));

  constructor(
    public lexer: Lexer,
    private readonly unit: Unit,
    private readonly target: AsmTarget,
  ) {}

  /** Takes only the operators from `lowest` up. The result is a number if it is known by now. */
  expression(lowest = 0): Expression {
    const { lexer } = this;
    const offset = lexer.start;
    const expression = this.binary(lowest, 0);
    return typeof expression === 'bigint' || 'symbol' in expression
      ? expression
      : (constantOf(expression, { lexer, offset }) ?? expression);
  }

  constant(): bigint {
    const place = this.lexer.place();
    const value = constantOf(this.expression(), place);
    if (value === undefined) throw errorAt(place, 'expected a number that is known at this point');
    return value;
  }

  integer(min: number, max: number): number {
    const place = this.lexer.place();
    const value = Number(this.constant());
    if (value < min || value > max) throw errorAt(place, `expected a number from ${min} to ${max}`);
    return value;
  }

  string(): string {
    if (!this.lexer.is(Token.String)) throw this.lexer.expected('a string');
    return this.unescape(this.lexer.text.slice(1, -1));
  }

  /** Bare or quoted. */
  name(): string {
    const { lexer } = this;
    if (lexer.is(Token.Name)) return lexer.next();
    if (lexer.text === '$' && /[\w.]/.test(lexer.input.charAt(lexer.start + 1))) return lexer.next() + lexer.next();
    if (!lexer.is(Token.String)) throw lexer.expected('a name');
    const place = lexer.place();
    const name = this.string();
    if (name === '' || name.includes('\0')) throw errorAt(place, 'a name cannot be empty or hold a zero byte');
    return name;
  }

  /** Any symbol, which is at `place`. */
  label(place: Place): AsmSymbol {
    const { lexer } = this;
    const { scope } = this.unit;
    return lexer.is(Token.Name)
      ? scope.writtenAt(place.offset, place.offset + lexer.next().length, place)
      : scope.named(this.name(), place);
  }

  /** One that a directive can describe to the object. */
  symbol(): AsmSymbol {
    const symbol = this.label(this.lexer.place());
    if (!symbol.mc) this.unit.scope.addToObject(symbol);
    return symbol;
  }

  /** Calls `item` for each of a list, which may be empty. */
  list(item: () => void): void {
    if (this.lexer.atEnd) return;
    do item();
    while (this.lexer.accept(','));
  }

  private binary(lowest: number, depth: number): Expression {
    const { lexer } = this;
    let left = this.unary(depth);
    while (lexer.is(Token.Punctuation) && lexer.text !== ',' && lexer.text !== '(') {
      const level = this.levels.get(lexer.text) ?? -1;
      if (level < lowest) break;
      const place = lexer.place();
      const operator = lexer.next();
      // Inline assembly's `4+%0` becomes `4+(%rax)`.
      if (operator === '+' && lexer.text === '(' && lexer.peek() === '%') break;
      left = combine(operator, left, this.binary(level + 1, depth), place);
    }
    return left;
  }

  private unary(depth: number): Expression {
    const { lexer } = this;
    if (lexer.is(Token.Number)) return this.number();
    if (lexer.is(Token.Name) || lexer.is(Token.String) || lexer.text === '$') return this.reference();
    if (lexer.is(Token.Character)) return BigInt(this.unescape(lexer.text.slice(1).replace(/(?<=.)(?<!^\\)'$/, '')).charCodeAt(0));
    if (depth > MAX_NESTING) throw lexer.error(`expressions may nest only ${MAX_NESTING} deep`);
    const place = lexer.place();
    if (lexer.accept('-')) return combine('-', 0n, this.unary(depth + 1), place);
    if (lexer.accept('~')) return combine('^', this.unary(depth + 1), -1n, place);
    if (lexer.accept('!')) return combine('-', 0n, combine('==', this.unary(depth + 1), 0n, place), place);
    if (lexer.accept('+')) return this.unary(depth + 1);
    if (!lexer.accept('(')) throw lexer.expected('an expression');
    const inner = this.binary(0, depth + 1);
    lexer.expect(')');
    return inner;
  }

  private number(): Expression {
    const { lexer } = this;
    const { scope } = this.unit;
    const { text } = lexer;
    const small = smallNumber(text);
    if (small >= 0) {
      lexer.next();
      return small < SMALL_NUMBERS.length ? SMALL_NUMBERS[small] : BigInt(small);
    }
    if (/^\d+[bf]$/.test(text)) {
      const place = lexer.place();
      const number = Number.parseInt(text, 10);
      this.mentions.add(place.offset, undefined);
      const symbol = text.endsWith('f') ? scope.nextNumbered(number, place) : scope.backward.get(number);
      if (!symbol) throw lexer.error(`there is no label '${number}' before this`);
      lexer.next();
      return this.withVariant(symbol, place, false);
    }
    const value = integerValue(text);
    if (value === undefined) throw lexer.error(`'${text}' is not an integer`);
    if (value > 0xffffffffffffffffn) throw lexer.error('this number does not fit in 64 bits');
    lexer.next();
    return BigInt.asIntN(64, value);
  }

  private reference(): Expression {
    const place = this.lexer.place();
    const isHere = this.lexer.accept('.');
    const symbol = isHere ? this.unit.here(place) : this.label(place);
    this.mentions.add(place.offset, isHere ? undefined : symbol);
    symbol.isUsed = true;
    return typeof symbol.value === 'bigint' ? symbol.value : this.withVariant(symbol, place, true);
  }

  private withVariant(symbol: AsmSymbol, place: Place, isNamed: boolean): Expression {
    const { lexer } = this;
    const isAsNamed = isNamed && lexer.previousEnd - place.offset === symbol.name.length;
    const spelling = isAsNamed ? symbol.name : lexer.input.slice(place.offset, lexer.previousEnd);
    const { bracketsVariants } = this.target;
    const hasSuffix = lexer.accept(bracketsVariants ? '(' : '@');
    // As in `@rel32@lo`.
    const prefix = hasSuffix && lexer.peek() === '@' ? lexer.next() + lexer.next() : '';
    const variant = this.target.variant(symbol.name, hasSuffix ? (prefix + lexer.text).toUpperCase() : undefined);
    if (variant === undefined) throw lexer.error(`unknown kind of relocation '${bracketsVariants ? '' : '@'}${prefix}${lexer.text}'`);
    if (hasSuffix) lexer.next();
    if (hasSuffix && bracketsVariants) lexer.expect(')');
    return { symbol, variant, spelling };
  }

  /** Takes the token that `quoted` is the inside of. */
  private unescape(quoted: string): string {
    const { lexer } = this;
    if (!quoted.includes('\\')) {
      lexer.next();
      return quoted;
    }
    const text = quoted.replace(/\\(?:([0-7]{1,3})|[xX]([\da-fA-F]+)|(.))/gs, (written, octal, hex, letter, at) => {
      const code = octal ? Number.parseInt(octal, 8) : hex ? Number.parseInt(hex.slice(-2), 16) : ESCAPES[letter]?.charCodeAt(0);
      if (code === undefined || code > 255) throw lexer.error(`'${written}' is not an escape`, lexer.start + 1 + at);
      return String.fromCharCode(code);
    });
    lexer.next();
    return text;
  }
}

/** Negative unless it is decimal or hexadecimal, and has at most nine characters. */
function smallNumber(text: string): number {
  const isHex = text.length > 1 && text.charCodeAt(0) === 48;
  if (text.length > 9 || (isHex && (text.length === 2 || text.charCodeAt(1) !== 120))) return -1;
  let value = 0;
  for (let i = isHex ? 2 : 0; i < text.length; i++) {
    const char = text.charCodeAt(i);
    const digit = char >= 48 && char <= 57 ? char - 48 : isHex && char >= 97 && char <= 102 ? char - 87 : -1;
    if (digit < 0) return -1;
    value = value * (isHex ? 16 : 10) + digit;
  }
  return value;
}

/** Undefined if it is not decimal, hexadecimal, binary or octal. */
export function integerValue(text: string): bigint | undefined {
  if (text.length > 160) return undefined;
  if (/^(?:0|[1-9]\d*|0x[\da-f]+|0b[01]+)$/i.test(text)) return BigInt(text);
  if (/^0[0-7]+$/.test(text)) return BigInt(`0o${text}`);
  if (/^[\da-f]+h$/i.test(text)) return BigInt(`0x${text.slice(0, -1)}`);
  return /\d(?:u|u?ll?)$/i.test(text) ? integerValue(text.replace(/[ul]+$/i, '')) : undefined;
}
