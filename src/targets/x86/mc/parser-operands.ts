/** Reads operands in AT&T and Intel syntax. An address that comes out of here is one that the encoder can write. */
import { combine, type Expression } from '../../../mc/assembler/expressions.ts';
import { errorAt, type Lexer, type Place, Token } from '../../../mc/assembler/lexer.ts';
import { FACTOR, type Parser, TERM } from '../../../mc/assembler/parser.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { X86Reg } from '../generated/registers.ts';
import { REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { RegisterBits } from './encoding.ts';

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
  Object.entries({ byte: 1, word: 2, dword: 4, qword: 8, tbyte: 10, xword: 10, xmmword: 16, oword: 16, ymmword: 32 }),
);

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

  constructor(
    public kind: Kind,
    readonly place: Place,
  ) {}
}

export const REGISTER_NAMES = REGISTER_SPELLINGS.split(' ');

/** In bits, or 0 if it is no general register. */
function generalWidth(reg: Reg): number {
  if (reg < X86Reg.AL || reg > X86Reg.R31) return 0;
  return reg >= X86Reg.RAX ? 64 : reg >= X86Reg.EAX ? 32 : reg >= X86Reg.AX ? 16 : 8;
}

export function needsRex(reg: Reg): boolean {
  return (REGISTER_BITS[reg] & (8 | RegisterBits.NeedsRex)) !== 0;
}

function isSegment(reg: Reg): boolean {
  return reg >= X86Reg.ES && reg <= X86Reg.GS;
}

export class OperandParser {
  private readonly registers = new Map(REGISTER_NAMES.map((name, reg) => [name, reg as Reg]));

  constructor(private readonly is64Bit: boolean) {
    this.registers.set('st', X86Reg.ST0 as number as Reg);
    this.registers.delete('');
    this.registers.delete('flags');
  }

  /** `NO_REG` if none comes next. Without `bare`, only a name after `%` is one. */
  register(parser: Parser, bare: boolean): Reg {
    const { lexer } = parser;
    const { start } = lexer;
    const isMarked = lexer.accept('%');
    let reg = isMarked || bare ? this.registers.get(lexer.text.toLowerCase()) : undefined;
    if (reg === undefined) {
      if (isMarked || (bare && /^([xyz]mm\d+|mm[0-7]|k[0-7]|[cd]r\d)$/i.test(lexer.text))) throw lexer.error('unknown register', start);
      return NO_REG;
    }
    lexer.next();
    if (reg === X86Reg.ST0 && lexer.accept('(')) {
      reg = (reg + parser.integer(0, 7)) as Reg;
      lexer.expect(')');
    }
    if (REGISTER_BITS[reg] & 16) throw lexer.error('registers 16 to 31 are not supported', start);
    if (!this.is64Bit && (needsRex(reg) || generalWidth(reg) === 64 || reg === X86Reg.RIP))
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
    if (lexer.text !== '(' || !'%,'.includes(lexer.peek())) operand.value = parser.expression();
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
    operand.size = SIZE_NAMES.get(lexer.text.toLowerCase()) ?? 0;
    if (operand.size > 0 && !(lexer.next() && acceptWord(lexer, 'ptr'))) throw lexer.expected("'ptr'");
    if (this.registerOrSegment(parser, operand, true)) {
      if (operand.size > 0) throw errorAt(operand.place, 'a register has its own size');
      return operand;
    }
    if (lexer.text !== '[') operand.value = parser.expression();
    operand.isBare = lexer.text !== '[' && operand.segment === NO_REG && operand.size === 0;
    if (operand.isBare && typeof operand.value === 'bigint') {
      operand.kind = Kind.Immediate;
      return operand;
    }
    while (lexer.accept('[')) {
      do this.addTerm(parser, operand);
      while (lexer.text === '+' || lexer.text === '-');
      lexer.expect(']');
    }
    // The stack pointer can only be the base.
    if ((operand.index === X86Reg.RSP || operand.index === X86Reg.ESP) && operand.scale === 1n)
      [operand.reg, operand.index] = [operand.index, operand.reg];
    return this.checked(operand);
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
    const widths = [base, index].filter((reg) => reg !== NO_REG).map((reg) => (reg === X86Reg.RIP ? 64 : generalWidth(reg)));
    if (widths.some((width) => width < 32 || width !== widths[0]))
      throw errorAt(place, 'an address needs general registers of one size, 32 or 64 bits');
    if (index !== NO_REG && (base === X86Reg.RIP || index === X86Reg.RIP || index === X86Reg.RSP || index === X86Reg.ESP))
      throw errorAt(place, 'this address cannot have this index');
    if (scale !== 1n && scale !== 2n && scale !== 4n && scale !== 8n) throw errorAt(place, 'the scale must be 1, 2, 4 or 8');
    const wraps = !this.is64Bit || widths[0] === 32;
    if (typeof value === 'bigint' && (value < -(2 ** 31) || value >= 2 ** (wraps ? 32 : 31)))
      throw errorAt(place, 'the displacement does not fit in 32 bits');
    return operand;
  }
}

function acceptWord(lexer: Lexer, word: string): boolean {
  return lexer.is(Token.Name) && lexer.text.toLowerCase() === word && lexer.accept(lexer.text);
}
