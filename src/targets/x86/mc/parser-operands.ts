/** Reads operands in AT&T and Intel syntax. An address that comes out of here is one that the encoder can write. */
import { combine, type Expression } from '../../../mc/assembler/expressions.ts';
import { errorAt, isInName, type Lexer, type Place, Token } from '../../../mc/assembler/lexer.ts';
import { FACTOR, type Parser, TERM } from '../../../mc/assembler/parser.ts';
import { Char, NO_WORD, Words } from '../../../mc/assembler/scanner.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { X86Reg } from '../generated/registers.ts';
import { RegisterBits } from './encoding.ts';
import { generalWidth, REGISTER_NAMES, shortAddress } from './registers.ts';

export const enum Kind {
  Register,
  Immediate,
  Memory,
  /** Marks an indirect branch in AT&T syntax. */
  Star,
}

/** AT&T syntax leaves the size of memory to the mnemonic. */
export const ANY_SIZE = -1;
export const SIZE_NAMES: ReadonlyMap<string, number> = new Map(
  Object.entries({ byte: 1, word: 2, dword: 4, fword: 6, mmword: 8, qword: 8, tbyte: 10, xword: 10, xmmword: 16, oword: 16, ymmword: 32 }),
);

const ENCLOSED_SIZE = /^\[[dq]word ptr\b/i;

export class Operand {
  /** The register, or the base of the address. */
  reg = NO_REG;
  index = NO_REG;
  scale = 1n;
  segment = NO_REG;
  /** The immediate or the displacement. */
  value: Expression = 0n;
  /** In bytes; 0 if Intel syntax gave none. */
  size = ANY_SIZE;
  /** Written as a plain expression, so that it may be the target of a branch. */
  isBare = false;
  /** An address of more than 32 bits. */
  isFar = false;

  constructor(
    public kind: Kind,
    readonly place: Place,
  ) {}
}

export function needsRex(reg: Reg): boolean {
  return (REGISTER_BITS[reg] & (8 | RegisterBits.NeedsRex | RegisterBits.NeedsRex2)) !== 0;
}

function isSegment(reg: Reg): boolean {
  return reg >= X86Reg.ES && reg <= X86Reg.GS;
}

export class OperandParser {
  /** The symbols that have been set to registers. */
  readonly aliases = new Map<string, Reg>();
  private readonly registers = new Words(REGISTER_NAMES);

  constructor(private readonly is64Bit: boolean) {
    this.registers.set('st', X86Reg.ST0 as number as Reg);
    for (let number = 0; number < 16; number++) this.registers.set(`db${number}`, (X86Reg.DR0 + number) as Reg);
    for (const name of ['flags', 'dirflag', 'mxcsr', 'fpcr', 'fpsr']) this.registers.set(name, NO_WORD);
  }

  /** `NO_REG` if none comes next. Without `bare`, only a name after `%` is one. */
  register(parser: Parser, bare: boolean): Reg {
    const { lexer } = parser;
    const { start } = lexer;
    const { bytes } = lexer;
    const { registers } = this;
    const isMarked = lexer.text === '%';
    const alias = this.aliases.size > 0 ? this.aliases.get(lexer.text) : undefined;
    if (alias !== undefined) lexer.next();
    if (alias !== undefined || !(isMarked || bare)) return alias ?? NO_REG;
    let at = isMarked ? start + 1 : start;
    while (at < bytes.length && bytes[at] === Char.Space) at++;
    let reg = registers.find(bytes, at) as Reg;
    if (reg === NO_WORD || (registers.end < bytes.length && isInName(bytes[registers.end]))) {
      if (isMarked || /^([xyz]mm\d+|k[0-7])$/i.test(lexer.text)) throw lexer.error('unknown register', start);
      return NO_REG;
    }
    lexer.seek(registers.end);
    if (reg === X86Reg.ST0 && lexer.accept('(')) {
      reg = (reg + parser.integer(0, 7)) as Reg;
      lexer.expect(')');
    }
    if (!this.is64Bit && (needsRex(reg) || generalWidth(reg) === 64 || reg === X86Reg.EIP))
      throw lexer.error('this register exists only in 64-bit mode', start);
    return reg;
  }

  att(parser: Parser): Operand {
    const { lexer } = parser;
    const operand = new Operand(Kind.Memory, lexer.place());
    if (lexer.accept('$')) {
      operand.kind = Kind.Immediate;
      operand.value = parser.expression();
      return operand;
    }
    if (this.registerOrSegment(parser, operand, false)) return operand;
    if (!this.opensRegisters(lexer)) operand.value = parser.expression();
    operand.isBare = lexer.text !== '(' && operand.segment === NO_REG;
    if (lexer.accept('(')) {
      operand.reg = this.register(parser, false);
      if (lexer.accept(',')) {
        operand.index = this.register(parser, false);
        if (operand.index === NO_REG) throw lexer.expected('an index register');
        if (lexer.accept(',') && !lexer.atEnd && lexer.text !== ')') operand.scale = parser.constant();
      }
      lexer.expect(')');
    }
    return this.checked(operand);
  }

  intel(parser: Parser): Operand {
    const { lexer } = parser;
    const operand = new Operand(Kind.Memory, lexer.place());
    if (acceptWord(lexer, 'offset')) {
      if (acceptWord(lexer, 'flat')) lexer.expect(':');
      operand.kind = Kind.Immediate;
      operand.value = parser.expression();
      return operand;
    }
    // GCC writes the operand of an indirect branch in a second pair of brackets.
    if (lexer.text === '[' && ENCLOSED_SIZE.test(lexer.input.slice(lexer.start, lexer.start + 12))) {
      lexer.next();
      const inner = this.intel(parser);
      lexer.expect(']');
      if (inner.kind !== Kind.Memory) throw errorAt(inner.place, 'expected an address');
      return inner;
    }
    operand.size = SIZE_NAMES.get(lexer.text.toLowerCase()) ?? 0;
    if (operand.size > 0 && !(lexer.next() && acceptWord(lexer, 'ptr'))) throw lexer.expected("'ptr'");
    if (this.registerOrSegment(parser, operand, true)) {
      if (operand.size > 0) throw errorAt(operand.place, 'a register has its own size');
      return operand;
    }
    if (lexer.text !== '[') operand.value = parser.expression();
    const isPlain = lexer.text !== '[' && operand.segment === NO_REG;
    operand.isBare = isPlain && operand.size === 0;
    if (isPlain && typeof operand.value === 'bigint') {
      operand.kind = Kind.Immediate;
      return operand;
    }
    while (lexer.accept('[')) {
      do this.addTerm(parser, operand);
      while (lexer.text === '+' || lexer.text === '-');
      lexer.expect(']');
    }
    if (operand.scale === 1n && (isOnlyBase(operand.index) || isOnlyIndex(operand.reg)))
      [operand.reg, operand.index] = [operand.index, operand.reg];
    return this.checked(operand);
  }

  /** Whether a parenthesis comes next, and starts no expression. */
  private opensRegisters(lexer: Lexer): boolean {
    if (lexer.text !== '(') return false;
    const next = lexer.peek();
    if (next === '%' || next === ',') return true;
    const { start } = lexer;
    lexer.next();
    const isAlias = this.aliases.has(lexer.text);
    lexer.seek(start);
    return isAlias;
  }

  /** True if a register was the whole operand. */
  private registerOrSegment(parser: Parser, operand: Operand, bare: boolean): boolean {
    const reg = this.register(parser, bare);
    if (reg === NO_REG) return false;
    if (isSegment(reg) && parser.lexer.accept(':')) {
      operand.segment = reg;
      return false;
    }
    operand.kind = Kind.Register;
    operand.reg = reg;
    return true;
  }

  /** A term is a number, a symbol, or a register with a scale on either side. */
  private addTerm(parser: Parser, operand: Operand): void {
    const { lexer } = parser;
    const place = lexer.place();
    const sign = lexer.text === '+' || lexer.text === '-' ? lexer.next() : '+';
    let reg = this.register(parser, true);
    let scale: Expression | undefined;
    if (reg !== NO_REG) scale = lexer.accept('*') ? parser.expression(FACTOR) : undefined;
    else {
      let value = parser.expression(lexer.peek() === '*' ? FACTOR : TERM);
      while (reg === NO_REG && lexer.accept('*')) {
        reg = this.register(parser, true);
        if (reg === NO_REG) value = combine('*', value, parser.expression(FACTOR), place);
      }
      if (reg === NO_REG) {
        operand.value = operand.value === 0n && sign === '+' ? value : combine(sign, operand.value, value, place);
        return;
      }
      scale = value;
    }
    if (sign === '-') throw errorAt(place, 'a register cannot be subtracted');
    if (scale === undefined && operand.reg === NO_REG) operand.reg = reg;
    else if (operand.index !== NO_REG) throw errorAt(place, 'an address has at most a base and an index');
    else {
      operand.index = reg;
      operand.scale = typeof scale === 'object' ? 0n : (scale ?? 1n);
    }
  }

  private checked(operand: Operand): Operand {
    const { reg: base, index, scale, value, place } = operand;
    // Input and output name their port in this way.
    if (base === X86Reg.DX && index === NO_REG && value === 0n) {
      operand.kind = Kind.Register;
      return operand;
    }
    const width =
      base !== NO_REG ? generalWidth(base) : isVector(index) || index === NO_REG ? 32 << Number(this.is64Bit) : generalWidth(index);
    if (width < (this.is64Bit ? 32 : 16) || (index !== NO_REG && !isVector(index) && generalWidth(index) !== width))
      throw errorAt(place, `an address needs general registers of one size, ${this.is64Bit ? '32 or 64' : '16 or 32'} bits`);
    if (isOnlyIndex(base)) throw errorAt(place, 'this register can only be an index');
    if (index !== NO_REG && (REGISTER_BITS[base] & RegisterBits.IsCounter || (width > 16 && isOnlyBase(index))))
      throw errorAt(place, 'this address cannot have this index');
    if (scale !== 1n && scale !== 2n && scale !== 4n && scale !== 8n) throw errorAt(place, 'the scale must be 1, 2, 4 or 8');
    if (width === 16 && (shortAddress(base, index) < 0 || scale !== 1n || typeof value !== 'bigint'))
      throw errorAt(place, 'a 16-bit address adds only BX or BP, SI or DI, and a number');
    if (typeof value !== 'bigint' || value === 0n) return operand;
    const bits = Math.min(width, 32);
    const number = Number(value);
    operand.isFar =
      width === 16 ? number < -0x8000 || number > 0xffff : number < -0x80000000 || number > (width === 64 ? 0x7fffffff : 0xffffffff);
    if (operand.isFar && (base !== NO_REG || index !== NO_REG || !this.is64Bit))
      throw errorAt(place, `the displacement does not fit in ${bits} bits`);
    return operand;
  }
}

export function isVector(reg: Reg): boolean {
  return reg >= X86Reg.XMM0 && reg <= X86Reg.YMM15;
}

function isOnlyBase(reg: Reg): boolean {
  return (
    reg === X86Reg.RSP ||
    reg === X86Reg.ESP ||
    reg === X86Reg.BX ||
    reg === X86Reg.BP ||
    (REGISTER_BITS[reg] & RegisterBits.IsCounter) !== 0
  );
}

function isOnlyIndex(reg: Reg): boolean {
  return isVector(reg) || reg === X86Reg.RIZ || reg === X86Reg.EIZ;
}

function acceptWord(lexer: Lexer, word: string): boolean {
  return lexer.is(Token.Name) && lexer.text.toLowerCase() === word && lexer.accept(lexer.text);
}
