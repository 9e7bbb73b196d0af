/** What the constraints of inline assembly mean on AArch64. */
import type { AsmRegister, AsmSyntax, TranslationRules } from '../../codegen/translate/rules.ts';
import { NO_REG, type Reg, type RegClass } from '../../mc/registers.ts';
import { sizeInBits, Type } from '../../mir/types.ts';
import { A64Class, A64Reg } from './generated/registers.ts';
import { encodeLogicalImmediate, encodeWide, isArithmeticImmediate, NO_ENCODING } from './mc/operands.ts';
import { FP, floatView, generalView, isGeneral, LR, SCRATCH } from './registers.ts';

/** By the logarithm of the size in bytes, from 1. */
const FLOAT_CLASSES = [A64Class.FPR16, A64Class.FPR32, A64Class.FPR64, A64Class.FPR128];
const FLOAT_TYPES = [Type.F16, Type.F32, Type.F64, Type.V2S64];

/** The X or Q register that `name` is a view of, or `NO_REG`. */
function namedRegister(name: string): Reg {
  const lower = name.toLowerCase();
  if (lower === 'fp' || lower === 'lr') return lower === 'fp' ? FP : LR;
  const [, general, vector] = /^(?:[wxr](\d\d?)|[bhsdqv](\d\d?))$/.exec(lower) ?? [];
  if (Number(general) <= 30) return (A64Reg.X0 + Number(general)) as Reg;
  return Number(vector) <= 31 ? ((A64Reg.Q0 + Number(vector)) as Reg) : NO_REG;
}

function general(reg: Reg, operand: Type): AsmRegister | undefined {
  const is64 = sizeInBits(operand) > 32;
  if (sizeInBits(operand) > 64) return undefined;
  const regClass = (is64 ? A64Class.GPR64common : A64Class.GPR32common) as number as RegClass;
  return { regClass, reg: reg && generalView(reg, is64), type: is64 ? Type.S64 : Type.S32 };
}

function vector(reg: Reg, operand: Type, isLow: boolean): AsmRegister | undefined {
  const size = FLOAT_TYPES.findIndex((type) => sizeInBits(type) >= sizeInBits(operand));
  if (size < 0) return undefined;
  const regClass = (isLow ? A64Class.FPR128_lo : FLOAT_CLASSES[size]) as number as RegClass;
  return { regClass, reg: reg && floatView(reg, size + 1), type: FLOAT_TYPES[size] };
}

/** Whether a logical immediate holds a number, or for `orMove` a wide move makes it. */
function isBitPattern(value: bigint, bits: number, orMove: boolean): boolean {
  const halves = (all: bigint): [number, number] => [
    Number(BigInt.asIntN(32, all)),
    bits === 64 ? Number(BigInt.asIntN(32, all >> 32n)) : 0,
  ];
  const [low, high] = halves(value);
  if (encodeLogicalImmediate(low, bits === 64 ? high : low) !== NO_ENCODING) return true;
  return orMove && [value, ~value].some((moved) => encodeWide(...halves(moved)) !== NO_ENCODING);
}

const SYNTAX: AsmSyntax = {
  inSecondDialect: (template) => template,
  testFlags: (condition, operand) =>
    /^cc(eq|ne|hs|cs|lo|cc|mi|pl|v[sc]|hi|ls|[gl][et])$/.test(condition) ? `cset ${operand}, ${condition.slice(2)}` : undefined,
  setNumber: (operand, value) => `mov ${operand}, #${value}`,
  jump: (label) => `b ${label}`,
  constant(letter, signed, unsigned) {
    if (letter === 'I' || letter === 'J') return isArithmeticImmediate(Number(letter === 'I' ? signed : -signed)) ? signed : undefined;
    if (letter === 'Z' || letter === 'z' || letter === 'S') return signed === 0n ? 0n : undefined;
    const bits = letter === 'K' || letter === 'M' ? 32 : 64;
    return unsigned >> BigInt(bits) === 0n && isBitPattern(unsigned, bits, letter >= 'M') ? unsigned : undefined;
  },
};

export const A64_ASM_CONSTRAINTS: Omit<TranslationRules, 'intrinsic'> = {
  asmConstantLetters: 'IJKLMNZSz',
  asmMemoryCodes: ['Q'],
  asmSyntax: SYNTAX,

  asmRegister(code, type) {
    if (code === 'r') return general(NO_REG, type);
    if (code === 'w' || code === 'x') return vector(NO_REG, type, code === 'x');
    const reg = namedRegister(code.slice(1, -1));
    if (reg === NO_REG || reg === FP || reg === SCRATCH) return undefined;
    return isGeneral(reg) ? general(reg, type) : vector(reg, type, false);
  },

  // Any other name is of state that we keep nothing in, or that must be put back, such as the stack pointer.
  asmClobbers(name) {
    const reg = name === 'cc' || name === 'nzcv' ? (A64Reg.NZCV as number as Reg) : namedRegister(name);
    return reg === NO_REG ? [] : [reg];
  },
};
