/** What the constraints of inline assembly mean on AMDGPU. */
import type { AsmRegister, AsmSyntax, AsmTuple, TranslationRules } from '../../codegen/translate/rules.ts';
import { NO_REG, type Reg, type RegClass, type RegisterInfo } from '../../mc/registers.ts';
import { Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { AmdgpuBank, AmdgpuClass, AmdgpuReg } from './generated/registers.ts';
import { agpr, EXEC, M0, MASK, SGPR_COUNT, sgpr, tupleClass, VCC, VGPR_COUNT, vgpr } from './registers.ts';
import { fromWords, joinWords, splitWords, toWords, wordCount } from './translate/words.ts';

const BANKS: Readonly<Record<string, AmdgpuBank>> = { s: AmdgpuBank.ScalarBank, v: AmdgpuBank.VectorBank, a: AmdgpuBank.AccumulatorBank };
const SYNONYMS: Readonly<Record<string, string>> = { r: 's', '^VA': 'v' };
const SPECIAL: Readonly<Record<string, number>> = {
  vcc: VCC,
  vcc_lo: AmdgpuReg.VCC_LO,
  vcc_hi: AmdgpuReg.VCC_HI,
  exec: EXEC,
  exec_lo: AmdgpuReg.EXEC_LO,
  exec_hi: AmdgpuReg.EXEC_HI,
  m0: M0,
};

/** The words that `v7` or `s[4:7]` names. */
function namedWords(name: string): Reg[] {
  const [, file, single, first = single, last = single] = /^([sva])(?:(\d{1,3})|\[(\d{1,3}):(\d{1,3})\])$/.exec(name) ?? [];
  if (!file || Number(last) >= (file === 's' ? SGPR_COUNT : VGPR_COUNT)) return [];
  return times(Number(last) - Number(first) + 1, (index) => (file === 's' ? sgpr : file === 'v' ? vgpr : agpr)(Number(first) + index));
}

function tupleOf(regClass: RegClass): AsmTuple {
  return {
    join: (builder, value) => joinWords(builder, toWords(builder, value), regClass),
    split: (builder, tuple, type) => fromWords(builder, type, splitWords(builder, tuple)),
  };
}

function asmRegister(registers: RegisterInfo, code: string, operand: Type): AsmRegister | undefined {
  const isFixed = code.startsWith('{');
  const name = isFixed ? code.slice(1, -1).toLowerCase() : (SYNONYMS[code] ?? code);
  if (operand === Type.S1 && (name === 's' || name === 'vcc')) return { regClass: MASK, reg: isFixed ? VCC : NO_REG, type: operand };
  const words = wordCount(operand);
  const type = words === 1 ? Type.S32 : Type.S64;
  if (isFixed && Object.hasOwn(SPECIAL, name)) {
    const regClass = (words === 1 ? AmdgpuClass.SReg_32 : AmdgpuClass.SReg_64) as number as RegClass;
    return words <= 2 && registers.contains(regClass, SPECIAL[name] as Reg) ? { regClass, reg: SPECIAL[name] as Reg, type } : undefined;
  }
  const regClass = Object.hasOwn(BANKS, isFixed ? name[0] : name) ? tupleClass(BANKS[name[0]], words) : undefined;
  if (regClass === undefined) return undefined;
  const named = namedWords(name);
  const reg = named.length === words ? registers.view(named[0], regClass) : NO_REG;
  if (isFixed && reg === NO_REG) return undefined;
  return words <= 2 ? { regClass, reg, type } : { regClass, reg, type: operand, tuple: tupleOf(regClass) };
}

const SYNTAX: AsmSyntax = {
  inSecondDialect: (template) => template,
  testFlags: () => undefined,
  setNumber: (operand, value) => `s_mov_b32 ${operand}, ${value}`,
  jump: (label) => `s_branch ${label}`,
  constant(letter, signed, unsigned) {
    if (letter === 'I' || letter === 'A') return signed >= -16n && signed <= 64n ? signed : undefined;
    if (letter === 'C' && unsigned < 2n ** 32n) return unsigned;
    return BigInt.asIntN(letter === 'J' ? 16 : 32, signed) === signed ? signed : undefined;
  },
};

export function gpuAsmConstraints(registers: RegisterInfo): Omit<TranslationRules, 'intrinsic'> {
  return {
    asmConstantLetters: 'IJABC',
    asmSyntax: SYNTAX,
    asmRegister: (code, type) => asmRegister(registers, code, type),
    // Any statement may change SCC, so it needs no mention.
    asmClobbers: (name) => (Object.hasOwn(SPECIAL, name) ? [SPECIAL[name] as Reg] : namedWords(name)),
  };
}
