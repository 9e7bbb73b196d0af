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
const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', '"': '"', "'": "'", '\\': '\\' };

export class Parser {
  /** Counts the symbols that expressions have named. */
  references = 0;
  private readonly levels = new Map(LEVELS.flatMap((operators, level) => operators.split(' ').map((text) => [text, level] as const)));

  constructor(
    public lexer: Lexer,
    private readonly unit: Unit,
    private readonly target: AsmTarget,
  ) {}

  /** Takes only the operators from `lowest` up. The result is a number if it is known by now. */
  expression(lowest = 0): Expression {
    const place = this.lexer.place();
    const expression = this.binary(lowest, 0);
    return typeof expression === 'bigint' || 'symbol' in expression ? expression : (constantOf(expression, place) ?? expression);
  }

  constant(): bigint {
    const place = this.lexer.place();
    const value = constantOf(this.expression(), place);
    if (value === undefined) throw errorAt(place, 'expected a number that is known at this point');
    return value;
  }

  integer(min: number, max: number): number {
    const place = this.lexer.place();
    const value = this.constant();
    if (value < min || value > max) throw errorAt(place, `expected a number from ${min} to ${max}`);
    return Number(value);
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

  symbol(): AsmSymbol {
    const place = this.lexer.place();
    return this.unit.scope.named(this.name(), place);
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
      left = combine(lexer.next(), left, this.binary(level + 1, depth), place);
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
    const small = smallDecimal(text);
    if (small >= 0) {
      lexer.next();
      return BigInt(small);
    }
    if (/^\d+[bf]$/.test(text)) {
      const place = lexer.place();
      const number = Number.parseInt(text, 10);
      this.references++;
      const symbol = text.endsWith('f') ? scope.nextNumbered(number, place) : scope.backward.get(number);
      if (!symbol) throw lexer.error(`there is no label '${number}' before this`);
      lexer.next();
      return this.withVariant(symbol, place);
    }
    const value = integerValue(text);
    if (value === undefined) throw lexer.error(`'${text}' is not an integer`);
    if (value > 0xffffffffffffffffn) throw lexer.error('this number does not fit in 64 bits');
    lexer.next();
    return BigInt.asIntN(64, value);
  }

  private reference(): Expression {
    const place = this.lexer.place();
    this.references++;
    const symbol = this.lexer.accept('.') ? this.unit.here(place) : this.symbol();
    symbol.isUsed = true;
    return typeof symbol.value === 'bigint' ? symbol.value : this.withVariant(symbol, place);
  }

  private withVariant(symbol: AsmSymbol, place: Place): Expression {
    const { lexer } = this;
    const spelling = lexer.input.slice(place.offset, lexer.previousEnd);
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
    const text = quoted.replace(/\\(?:([0-7]{1,3})|[xX]([\da-fA-F]+)|(.))/gs, (written, octal, hex, letter, at) => {
      const code = octal ? Number.parseInt(octal, 8) : hex ? Number.parseInt(hex.slice(-2), 16) : ESCAPES[letter]?.charCodeAt(0);
      if (code === undefined || code > 255) throw lexer.error(`'${written}' is not an escape`, lexer.start + 1 + at);
      return String.fromCharCode(code);
    });
    lexer.next();
    return text;
  }
}

/** Negative unless it is decimal, and has at most nine digits. */
function smallDecimal(text: string): number {
  if (text.length > 9 || (text.length > 1 && text[0] === '0')) return -1;
  let value = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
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
