/** Tells whether an operand is of a class that the description names, and gives its parts. */
import type { OperandClass } from '../../../mc/assembler/matcher.ts';
import { NO_REG } from '../../../mc/registers.ts';
import { MATCH_CLASSES, type MatchClass } from '../generated/matches.ts';
import { X86Class, X86Reg } from '../generated/registers.ts';
import { ANY_SIZE, isVector, Kind, type Operand } from './parser-operands.ts';
import { REGISTER_NAMES, writableMembers } from './registers.ts';

/** A complement such as `~0x80` is below the signed range, and means its low bits. */
function immediate(bits: number, isSigned = false): OperandClass<Operand> {
  const limit = 2n ** BigInt(isSigned ? bits - 1 : bits);
  const min = -limit;
  return ({ kind, value }) =>
    kind === Kind.Immediate && (typeof value !== 'bigint' || (value >= min && value < limit)) ? [value] : undefined;
}

const target: OperandClass<Operand> = ({ isBare, value }) => (isBare ? [value] : undefined);

function membership(regClass: X86Class): Uint8Array {
  const isMember = new Uint8Array(REGISTER_NAMES.length);
  for (const member of writableMembers(regClass)) isMember[member] = 1;
  return isMember;
}

function register(regClass: X86Class): OperandClass<Operand> {
  const isMember = membership(regClass);
  return ({ kind, reg }) => (kind === Kind.Register && isMember[reg] !== 0 ? [reg] : undefined);
}

/** The name is a kind of address and its bytes, or 0 for any. */
function address(name: string): OperandClass<Operand> {
  const [, sort, digits] = /^(\D+)(\d+)$/.exec(name) ?? [];
  const bytes = Number(digits);
  const isString = (regClass: X86Class): ((operand: Operand) => boolean) => {
    const isBase = membership(regClass);
    return ({ reg, index, value }) => isBase[reg] !== 0 && index === NO_REG && value === 0n;
  };
  const isTarget = isString(X86Class.STRING_TARGET);
  const tests: Record<string, (operand: Operand) => boolean> = {
    memory: ({ index, isFar }) => !isVector(index) && !isFar,
    source: isString(X86Class.STRING_SOURCE),
    target: (operand) => isTarget(operand) && (operand.segment === NO_REG || operand.segment === X86Reg.ES),
    offset: ({ reg, index }) => reg === NO_REG && index === NO_REG,
    xmmIndexed: ({ index }) => isVector(index) && index < X86Reg.YMM0,
    ymmIndexed: ({ index }) => isVector(index) && index >= X86Reg.YMM0,
  };
  const fits = tests[sort];
  const hasSegment = sort !== 'target';
  return (operand) =>
    operand.kind === Kind.Memory && (operand.size === ANY_SIZE || operand.size === bytes || bytes === 0) && fits(operand)
      ? [operand.reg, operand.scale, operand.index, operand.value, hasSegment ? operand.segment : NO_REG]
      : undefined;
}

export function operandClasses(): OperandClass<Operand>[] {
  const others: Partial<Record<MatchClass, OperandClass<Operand>>> = {
    i8imm: immediate(8),
    u8imm: immediate(8),
    i16imm: immediate(16),
    u16imm: immediate(16),
    i32imm: immediate(32),
    i64i32imm: immediate(32, true),
    i64imm: immediate(64),
  };
  return MATCH_CLASSES.map((entry) =>
    typeof entry === 'number' ? register(entry) : (others[entry] ?? (/^(br|call)target/.test(entry) ? target : address(entry))),
  );
}

export function isLiteral({ kind, reg, value }: Operand, text: string): boolean {
  if (kind === Kind.Star) return text === '*';
  if (kind === Kind.Immediate) return text.length <= 2 && typeof value === 'bigint' && text === `${value}`;
  const name = reg === X86Reg.ST0 ? 'st' : REGISTER_NAMES[reg];
  return kind === Kind.Register && text.endsWith(name) && text.length === name.length + (text[0] === '%' ? 1 : 0);
}
