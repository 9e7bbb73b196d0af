/**
 * x86 as the assembler sees it. Where a mnemonic has no suffix, or memory has no size, every choice is tried and exactly one must fit.
 * A prefix is an instruction of its own.
 */
import { errorAt, type Place, Token } from '../../../mc/assembler/lexer.ts';
import { Matcher, Mismatch, Miss, type OperandClass } from '../../../mc/assembler/matcher.ts';
import type { Parser } from '../../../mc/assembler/parser.ts';
import type { AsmTarget, ParsedInstruction } from '../../../mc/assembler/target.ts';
import { FeatureSet } from '../../../mc/features.ts';
import type { Variant } from '../../../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { NO_REG } from '../../../mc/registers.ts';
import type { CompileError } from '../../../support/diagnostics.ts';
import { ENCODINGS, REGISTER_BITS } from '../generated/encodings.ts';
import { FEATURE_TABLES, Feature } from '../generated/features.ts';
import { ATT_MATCHES, INTEL_MATCHES, MATCH_CLASSES, type MatchClass } from '../generated/matches.ts';
import { REGISTER_TABLES, X86Reg } from '../generated/registers.ts';
import { X86Backend } from './backend.ts';
import { OpcodeBits, RegisterBits, Row } from './encoding.ts';
import { ANY_SIZE, Kind, needsRex, Operand, OperandParser, REGISTER_NAMES, SIZE_NAMES } from './parser-operands.ts';
import { X86Variant } from './relocations.ts';

const PREFIX = /^(lock|rep(n?[ez])?|notrack|data16|rex64|[c-gs]s)$/;
/** These wait for the unit before they do what their twins with an `n` do. */
const WAITING = /^f(stsw|stcw|stenv|save|init|clex)$/;

function immediate(bits: number, isSigned = false): OperandClass<Operand> {
  const [min, limit] = [-(2n ** BigInt(bits - 1)), 2n ** BigInt(isSigned ? bits - 1 : bits)];
  return ({ kind, value }) =>
    kind === Kind.Immediate && (typeof value !== 'bigint' || (value >= min && value < limit)) ? [value] : undefined;
}

/** With 0, of any size. */
function memory(bytes: number): OperandClass<Operand> {
  return ({ kind, size, reg, scale, index, value, segment }) =>
    kind === Kind.Memory && (size === ANY_SIZE || size === bytes || bytes === 0) ? [reg, scale, index, value, segment] : undefined;
}

const target: OperandClass<Operand> = ({ isBare, value }) => (isBare ? [value] : undefined);

const CLASSES: Readonly<Record<MatchClass, OperandClass<Operand>>> = {
  i8imm: immediate(8),
  u8imm: immediate(8),
  i16imm: immediate(16),
  u16imm: immediate(16),
  i32imm: immediate(32),
  i64i32imm: immediate(32, true),
  i64imm: immediate(64),
  brtarget: target,
  calltarget: target,
  anymem: memory(0),
  i8mem: memory(1),
  i16mem: memory(2),
  i32mem: memory(4),
  i64mem: memory(8),
  f80mem: memory(10),
  i128mem: memory(16),
  u128mem: memory(16),
  i256mem: memory(32),
  u256mem: memory(32),
};

function registerClass(index: number): OperandClass<Operand> {
  const members = new Set(REGISTER_TABLES.classes[index].members);
  // The allocator keeps these out of the class.
  if (members.has(X86Reg.AL)) for (let reg = X86Reg.AH; reg <= X86Reg.BH; reg++) members.add(reg);
  return ({ kind, reg }) => (kind === Kind.Register && members.has(reg) ? [reg] : undefined);
}

function isLiteral({ kind, reg, index, value, segment }: Operand, text: string): boolean {
  const name = reg === X86Reg.ST0 ? 'st' : REGISTER_NAMES[reg];
  if (kind === Kind.Register) return text === name || text === `%${name}`;
  if (kind === Kind.Star) return text === '*';
  if (kind !== Kind.Memory || index !== NO_REG || value !== 0n) return false;
  return text === `%es:(%${name})` ? segment === NO_REG || segment === X86Reg.ES : text === `(%${name})` && segment === NO_REG;
}

export class X86AsmTarget implements AsmTarget {
  readonly backend: X86Backend;
  readonly commentMarker = '#';
  readonly wordBytes = 2;
  readonly alignsByPowers = false;
  private readonly operands: OperandParser;
  private readonly matchers = new Map<boolean, Matcher<Operand>>();
  private isIntel = false;

  constructor(private readonly is64Bit: boolean) {
    this.backend = new X86Backend(is64Bit);
    this.operands = new OperandParser(is64Bit);
  }

  parseStatement(parser: Parser): ParsedInstruction[] {
    const { lexer } = parser;
    const before: string[] = [];
    let place = lexer.place();
    let mnemonic = lexer.next().toLowerCase();
    while (lexer.is(Token.Name) && PREFIX.test(mnemonic)) {
      before.push(mnemonic);
      place = lexer.place();
      mnemonic = lexer.next().toLowerCase();
    }
    if (WAITING.test(mnemonic)) {
      before.push('wait');
      mnemonic = `fn${mnemonic.slice(1)}`;
    }
    const operands: Operand[] = [];
    if (!this.isIntel && lexer.text === '*') operands.push(new Operand(Kind.Star, lexer.place()));
    if (operands.length > 0) lexer.next();
    parser.list(() => operands.push(this.isIntel ? this.operands.intel(parser) : this.operands.att(parser)));
    if (!lexer.atEnd) throw lexer.expected("',' or the end of the line");

    // A locked instruction that is described as one has its prefixes in the usual order.
    const locked = before.at(-1) === 'lock' ? this.candidates(`lock ${mnemonic}`, operands, new Mismatch()) : [];
    if (locked.length === 1) before.pop();
    const instruction = locked.length === 1 ? locked[0] : this.match(mnemonic, operands, place);
    this.checkRex(instruction, operands, place);
    return [...before.map((prefix) => this.match(prefix, [], place)), instruction];
  }

  parseDirective(name: string, { lexer }: Parser): boolean {
    if (name !== '.intel_syntax' && name !== '.att_syntax') return name === (this.is64Bit ? '.code64' : '.code32');
    this.isIntel = name === '.intel_syntax';
    lexer.accept(this.isIntel ? 'noprefix' : 'prefix');
    return true;
  }

  parseDwarfRegister(parser: Parser): number {
    const { lexer } = parser;
    const { start } = lexer;
    if (!this.is64Bit && /^%?eip\b/.test(lexer.input.slice(start, start + 5))) {
      lexer.takeUntil(() => lexer.text === ',');
      return this.backend.frames.returnAddressRegister;
    }
    const number = REGISTER_TABLES.dwarfNumbers[this.is64Bit ? 0 : 1][this.operands.register(parser, true)];
    if (lexer.start === start || number < 0) throw lexer.error('expected a register that unwind tables know', start);
    return number;
  }

  variant(symbol: string, suffix: string | undefined): Variant | undefined {
    if (suffix === undefined) return symbol === '_GLOBAL_OFFSET_TABLE_' ? X86Variant.GOTPC : X86Variant.PLAIN;
    const variant: unknown = X86Variant[suffix as keyof typeof X86Variant];
    return typeof variant === 'number' && variant !== X86Variant.PLAIN && variant !== X86Variant.GOTPC ? variant : undefined;
  }

  suffix(variant: Variant): string {
    return variant === X86Variant.PLAIN || variant === X86Variant.GOTPC ? '' : `@${X86Variant[variant]}`;
  }

  isThreadLocal(variant: Variant): boolean {
    return variant >= X86Variant.TLSGD && variant <= X86Variant.GOTNTPOFF;
  }

  private matcher(): Matcher<Operand> {
    let matcher = this.matchers.get(this.isIntel);
    if (!matcher) {
      const features = new FeatureSet(FEATURE_TABLES);
      if (this.is64Bit) features.enable(Feature.Mode64);
      const classes = MATCH_CLASSES.map((entry) => (typeof entry === 'number' ? registerClass(entry) : CLASSES[entry]));
      matcher = new Matcher(this.isIntel ? INTEL_MATCHES : ATT_MATCHES, features, classes, isLiteral);
      this.matchers.set(this.isIntel, matcher);
    }
    return matcher;
  }

  private match(mnemonic: string, operands: readonly Operand[], place: Place): ParsedInstruction {
    const mismatch = new Mismatch();
    const found = this.candidates(mnemonic, operands, mismatch);
    if (found.length === 0) throw this.explain(mismatch, mnemonic, operands, place);
    if (found.length > 1)
      throw errorAt(place, `'${mnemonic}' needs ${this.isIntel ? "a size such as 'dword ptr'" : 'a suffix for its size'}`);
    return found[0];
  }

  private candidates(mnemonic: string, operands: readonly Operand[], mismatch: Mismatch): ParsedInstruction[] {
    const matcher = this.matcher();
    const exact = matcher.match(mnemonic, operands, mismatch);
    if (exact) return [exact];
    let tries: (ParsedInstruction | undefined)[] = [];
    const unsized = operands.find(({ kind, size }) => kind === Kind.Memory && size === 0);
    if (!this.isIntel) {
      const suffixes = mnemonic.startsWith('f') ? ['s', 'l', 't'] : ['b', 'w', 'l', 'q'];
      tries = suffixes.map((suffix) => matcher.match(mnemonic + suffix, operands, mismatch));
    } else if (unsized) {
      const sized = (size: number): Operand[] => operands.map((operand) => (operand === unsized ? { ...unsized, size } : operand));
      tries = [...new Set(SIZE_NAMES.values())].map((size) => matcher.match(mnemonic, sized(size), mismatch));
    }
    const found = tries.filter((instruction) => instruction !== undefined);
    // Outside 64-bit mode, the widest form is no rival.
    return found.length > 1 && !this.is64Bit ? found.filter((instruction) => !isWide(instruction)) : found;
  }

  private explain({ reason, operand }: Mismatch, mnemonic: string, operands: readonly Operand[], place: Place): CompileError {
    if (reason === Miss.UnknownMnemonic) return errorAt(place, `unknown instruction '${mnemonic}'`);
    if (reason === Miss.TooFewOperands) return errorAt(place, `too few operands for '${mnemonic}'`);
    if (reason === Miss.BadOperand) return errorAt(operands[operand].place, `invalid operand for '${mnemonic}'`);
    return errorAt(place, `this instruction does not exist in ${this.is64Bit ? 64 : 32}-bit mode`);
  }

  private checkRex(instruction: ParsedInstruction, operands: readonly Operand[], place: Place): void {
    if (!this.is64Bit && isWide(instruction)) throw errorAt(place, 'this instruction does not exist in 32-bit mode');
    const high = operands.find(({ reg }) => REGISTER_BITS[reg] & RegisterBits.ForbidsRex);
    if (high && (isWide(instruction) || operands.some(({ reg, index }) => needsRex(reg) || needsRex(index))))
      throw errorAt(high.place, 'this register cannot be used in an instruction that needs a REX prefix');
  }
}

function isWide({ opcode }: ParsedInstruction): boolean {
  return (ENCODINGS[(opcode - FIRST_TARGET_OPCODE) * Row.Length + Row.Opcode] & OpcodeBits.W) !== 0;
}
