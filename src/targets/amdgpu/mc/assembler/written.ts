/** Reads the operands that are registers or numbers, before it is known which form they belong to. */
import type { Expression } from '../../../../mc/assembler/expressions.ts';
import { type Lexer, Token } from '../../../../mc/assembler/lexer.ts';
import { FACTOR, type Parser } from '../../../../mc/assembler/parser.ts';
import { Code } from '../codes.ts';
import { Accept } from '../forms.ts';
import type { Gpu } from '../gpu.ts';
import { classOf, namedRegisters, type RegisterNames, sgprCount } from '../register-names.ts';

export const enum Kind {
  Register,
  Integer,
  Float,
  /** An expression with a symbol that has no value yet. */
  Symbolic,
  /** An image's address registers, in brackets. */
  List,
}

export const enum Half {
  None,
  Low,
  High,
}

/** Reused from one statement to the next. */
export class Written {
  kind = Kind.Register;
  start = 0;
  code = 0;
  /** 0 for a register that serves as one or as two. */
  dwords = 0;
  half = Half.None;
  /** An integer beyond 53 bits is rounded here, and exact in `low` and `high`. */
  value = 0;
  low = 0;
  high = 0;
  expression: Expression = 0n;
  /** `Accept.Neg`, `Accept.Abs` and `Accept.Sext`. */
  modifiers = Accept.None;
  list: Written[] | undefined = undefined;

  setInteger(value: number): void {
    this.kind = Kind.Integer;
    this.value = value;
    this.low = value | 0;
    this.high = value < 0 ? -1 : 0;
  }
}

interface File {
  readonly base: number;
  readonly count: number;
}

interface Named {
  readonly code: number;
  readonly dwords: number;
  readonly half: Half;
  /** Present if brackets must follow. */
  readonly file: File | undefined;
}

const FLOAT = /(?:0x[\da-f]*\.?[\da-f]*p[+-]?\d+|\d*\.\d*(?:e[+-]?\d+)?|\d+e[+-]?\d+)(?![\w.$])/iy;
/** What is a register on some processor, and so no symbol. */
const LIKE_REGISTER =
  /^(([vsa]|acc|ttmp)\d+(\.[lh])?|null|(flat_scratch|xnack_mask|t[bm]a)(_lo|_hi)?|(src_)?(lds_direct|pops_exiting_wave_id|vccz|execz))$/;
const LETTER_V = 118;
const LETTER_S = 115;
const DIGIT_0 = 48;
const OPERATORS = '+-*/%&|^<>=!@';

/** Reads a small decimal or hexadecimal number quickly, if no operator follows. Otherwise NaN, and nothing is read. */
function simpleInteger(lexer: Lexer): number {
  const { text } = lexer;
  if (!lexer.is(Token.Number) || text.length > 10) return Number.NaN;
  const isHex = text.charCodeAt(0) === 48 && text.length > 1;
  if (isHex && (text.charCodeAt(1) !== 120 || text.length === 2)) return Number.NaN;
  let value = 0;
  for (let at = isHex ? 2 : 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    const digit = char >= 48 && char <= 57 ? char - 48 : isHex && char >= 97 && char <= 102 ? char - 87 : Number.NaN;
    value = value * (isHex ? 16 : 10) + digit;
  }
  const next = lexer.peek();
  if (Number.isNaN(value) || value > 0xffffffff || (next !== '' && OPERATORS.includes(next))) return Number.NaN;
  lexer.next();
  return value;
}

/** An expression whose value is known by now. */
export function readInteger(parser: Parser): number {
  const value = simpleInteger(parser.lexer);
  return Number.isNaN(value) ? Number(parser.constant()) : value;
}

export function readBounded(parser: Parser, min: number, max: number, message = `expected a number from ${min} to ${max}`): number {
  const { lexer } = parser;
  const { start } = lexer;
  const value = readInteger(parser);
  if (value < min || value > max) throw lexer.error(message, start);
  return value;
}

/** Takes `name` and an opening parenthesis, if both come next. */
export function opens(lexer: Lexer, name: string): boolean {
  return lexer.text === name && lexer.peek() === '(' && lexer.accept(name) && lexer.accept('(');
}

export class OperandReader {
  /** One past the highest registers since these were last cleared. */
  nextVgpr = 0;
  nextSgpr = 0;
  private readonly names = new Map<string, Named>();

  constructor(
    private readonly gpu: Gpu,
    private readonly registers: RegisterNames,
  ) {
    const add = (name: string, code: number, dwords: number, half = Half.None, file?: File): unknown =>
      this.names.set(name, { code, dwords, half, file });
    const files = { v: [Code.Vgpr, 256], s: [0, sgprCount(gpu)], ttmp: [Code.Ttmp, 16], a: [Code.Agpr, 256], acc: [Code.Agpr, 256] };
    for (const [prefix, [base, count]] of Object.entries(files)) {
      add(prefix, base, 0, Half.None, { base, count });
      for (let index = 0; index < count && registers.name(base, 1) !== ''; index++) add(prefix + index, base + index, 1);
    }
    for (let index = 0; index < 256 && gpu.generation >= 11; index++) {
      add(`v${index}.l`, Code.Vgpr + index, 1, Half.Low);
      add(`v${index}.h`, Code.Vgpr + index, 1, Half.High);
    }
    for (const { name, code, dwords } of namedRegisters(gpu)) add(name, code, dwords);
    add('off', Code.Off, 0);
  }

  /** Takes the commonest operands, such as v1 and s12, without looking up their names. */
  readPlain(lexer: Lexer, out: Written): boolean {
    const { text } = lexer;
    const isVector = text.charCodeAt(0) === LETTER_V;
    if (text.length < 2 || text.length > 4 || (!isVector && text.charCodeAt(0) !== LETTER_S)) return false;
    let index = 0;
    for (let at = 1; at < text.length; at++) {
      const digit = text.charCodeAt(at) - DIGIT_0;
      if (digit < 0 || digit > 9) return false;
      index = index * 10 + digit;
    }
    if (index >= (isVector ? 256 : sgprCount(this.gpu))) return false;
    out.start = lexer.start;
    out.modifiers = Accept.None;
    out.kind = Kind.Register;
    out.code = isVector ? Code.Vgpr + index : index;
    out.dwords = 1;
    out.half = Half.None;
    this.count(out);
    lexer.next();
    return true;
  }

  private count({ code, dwords }: Written): void {
    if (code >= Code.Vgpr && code < Code.Agpr) this.nextVgpr = Math.max(this.nextVgpr, code - Code.Vgpr + dwords);
    else if (code < sgprCount(this.gpu)) this.nextSgpr = Math.max(this.nextSgpr, code + dwords);
  }

  /** With `listsAddresses`, brackets hold separate registers and not the parts of one tuple. */
  read(parser: Parser, out: Written, listsAddresses: boolean): void {
    const { lexer } = parser;
    out.start = lexer.start;
    out.modifiers = Accept.None;
    if (lexer.is(Token.Number)) this.value(parser, out);
    else if (this.register(parser, out)) return;
    else if (lexer.text === '[') this.list(parser, out, listsAddresses);
    else if (opens(lexer, 'sext')) {
      out.modifiers = Accept.Sext;
      this.value(parser, out);
      lexer.expect(')');
    } else this.signed(parser, out);
  }

  private signed(parser: Parser, out: Written): void {
    const { lexer } = parser;
    if (lexer.text === '-' && lexer.peek() === '-') throw lexer.error("write 'neg(...)' to negate a negative number");
    const isMinus = lexer.text === '-' && this.negatesOperand(lexer) && lexer.accept('-');
    const isNeg = !isMinus && opens(lexer, 'neg');
    const isAbs = opens(lexer, 'abs');
    const isBars = !isAbs && lexer.accept('|');
    out.modifiers = (isMinus || isNeg ? Accept.Neg : 0) | (isAbs || isBars ? Accept.Abs : 0);
    // LLVM 19 reads lit() and still prefers an inline constant.
    const isLit = opens(lexer, 'lit');
    this.value(parser, out, isBars ? FACTOR : 0);
    if (isLit && out.kind === Kind.Register) throw lexer.error('lit() takes a number', out.start);
    if (out.kind === Kind.Symbolic && out.modifiers !== Accept.None)
      throw lexer.error('expected a number that is known at this point', out.start);
    if (isLit) lexer.expect(')');
    if (isBars) lexer.expect('|');
    if (isAbs) lexer.expect(')');
    if (isNeg) lexer.expect(')');
  }

  /** Whether the minus sign is a modifier, and not part of a number. */
  private negatesOperand(lexer: Lexer): boolean {
    const next = lexer.peek();
    if (next === '|' || next === '[') return true;
    if (next < 'a') return false;
    const { start } = lexer;
    lexer.next();
    const named = this.names.get(lexer.text);
    const holds = named ? !named.file || lexer.peek() === '[' : lexer.text === 'abs' || LIKE_REGISTER.test(lexer.text);
    lexer.seek(start);
    return holds;
  }

  private value(parser: Parser, out: Written, level = 0): void {
    const { lexer } = parser;
    if (this.register(parser, out)) return;
    if (lexer.text === '[') {
      this.list(parser, out, false);
      return;
    }
    const simple = simpleInteger(lexer);
    if (!Number.isNaN(simple)) out.setInteger(simple);
    else if (!this.float(lexer, out)) {
      const expression = parser.expression(level);
      out.kind = typeof expression === 'bigint' ? Kind.Integer : Kind.Symbolic;
      out.expression = expression;
      if (typeof expression !== 'bigint') return;
      out.value = Number(expression);
      out.low = Number(BigInt.asIntN(32, expression));
      out.high = Number(expression >> 32n);
    }
  }

  private float(lexer: Lexer, out: Written): boolean {
    const { start } = lexer;
    const isNegative = lexer.accept('-');
    FLOAT.lastIndex = lexer.start;
    const text = FLOAT.exec(lexer.input)?.[0];
    if (text === undefined || !/\d/.test(text)) {
      if (isNegative) lexer.seek(start);
      return false;
    }
    out.kind = Kind.Float;
    out.value = (isNegative ? -1 : 1) * (/x/i.test(text) ? hexFloat(text) : Number(text));
    if (!Number.isFinite(out.value)) throw lexer.error('this number is too large', start);
    lexer.seek(FLOAT.lastIndex);
    return true;
  }

  private register(parser: Parser, out: Written): boolean {
    const { lexer } = parser;
    if (!lexer.is(Token.Name)) return false;
    const { start } = lexer;
    const named = this.names.get(lexer.text);
    if (!named && LIKE_REGISTER.test(lexer.text)) throw lexer.error(`${this.gpu.name} has no register ${lexer.text}`);
    if (!named || (named.file && lexer.peek() !== '[')) return false;
    lexer.next();
    out.kind = Kind.Register;
    out.code = named.code;
    out.dwords = named.dwords;
    out.half = named.half;
    if (named.file) {
      lexer.next();
      const first = readInteger(parser);
      const last = lexer.accept(':') ? readInteger(parser) : first;
      lexer.expect(']');
      if (first < 0 || last < first || last >= named.file.count)
        throw lexer.error(`registers are numbered upwards, from 0 to ${named.file.count - 1}`, start);
      out.code += first;
      out.dwords = last - first + 1;
      this.checkTuple(lexer, out.code, out.dwords, start);
    }
    this.count(out);
    return true;
  }

  private checkTuple(lexer: Lexer, code: number, dwords: number, start: number): void {
    if (dwords <= 32 && this.registers.name(code, dwords) !== '') return;
    const exists = dwords <= 32 && this.registers.name(code & ~0xff, dwords) !== '';
    throw lexer.error(exists ? 'this tuple of registers is not aligned' : `${this.gpu.name} has no such registers`, start);
  }

  private list(parser: Parser, out: Written, isSeparate: boolean): void {
    const { lexer } = parser;
    const items: Written[] = [];
    lexer.next();
    do {
      const item = new Written();
      item.start = lexer.start;
      if (isSeparate && lexer.text === '[') this.list(parser, item, false);
      else if (!this.register(parser, item) || item.code === Code.Off) throw lexer.error('expected a register', item.start);
      items.push(item);
    } while (lexer.accept(','));
    lexer.expect(']');
    const [first] = items;
    out.kind = isSeparate && items.length > 1 ? Kind.List : Kind.Register;
    out.list = items;
    out.code = first.code;
    out.half = first.half;
    out.dwords = items.length === 1 ? first.dwords : items.length;
    if (isSeparate) return;
    const stray = items.find(
      ({ code, dwords }, index) => dwords > 1 || code !== first.code + index || classOf(code) !== classOf(first.code),
    );
    if (stray) throw lexer.error('a list must hold single registers of one kind, in order', stray.start);
    this.checkTuple(lexer, first.code, items.length, out.start);
  }
}

function hexFloat(text: string): number {
  const [whole, fraction, exponent] = (/^0x(\w*?)(?:\.(\w*))?p(.*)$/i.exec(text) as RegExpExecArray).slice(1).map((part) => part ?? '');
  return Number(BigInt(`0x0${whole}${fraction}`)) * 2 ** (Number(exponent) - 4 * fraction.length);
}
