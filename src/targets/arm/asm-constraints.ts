/** What the constraints of inline assembly mean on Arm. */

import type { AsmRegister, AsmSyntax, TranslationRules } from '../../codegen/translate/rules.ts';
import { NO_REG, type Reg, type RegClass } from '../../mc/registers.ts';
import { sizeInBits, Type } from '../../mir/types.ts';
import { ArmClass, ArmReg, REGISTER_TABLES } from './generated/registers.ts';
import { armIntrinsic } from './intrinsics.ts';
import { isModifiedImmediate } from './mc/immediates.ts';
import { CPSR, core, DPR, double, GPR, PC, SP, SPR } from './registers.ts';

const OTHER_NAMES: Readonly<Record<string, string>> = {
  r13: 'sp',
  r14: 'lr',
  r15: 'pc',
  sb: 'r9',
  sl: 'r10',
  fp: 'r11',
  ip: 'r12',
  cc: 'cpsr',
};

/** By letter: the classes for 32 and for 64 bits. */
const FLOAT_CLASSES: Readonly<Record<string, readonly ArmClass[]>> = {
  w: [ArmClass.SPR, ArmClass.DPR],
  t: [ArmClass.SPR, ArmClass.PairedDPR],
  x: [ArmClass.LowSPR, ArmClass.LowDPR],
};

/** `NO_REG` for the stack pointer and the program counter too, which assembly must put back. */
function namedRegister(spelling: string): Reg {
  const name = spelling.toLowerCase();
  const reg = REGISTER_TABLES.names.indexOf(Object.hasOwn(OTHER_NAMES, name) ? OTHER_NAMES[name] : name) as Reg;
  return reg < 0 || reg === SP || reg === PC ? NO_REG : reg;
}

function asmRegister(code: string, type: Type): AsmRegister | undefined {
  const bits = sizeInBits(type);
  const word = (reg: Reg): AsmRegister | undefined => (bits <= 32 ? { regClass: GPR, reg, type: Type.S32 } : undefined);
  if (code === 'r' || code === 'l') return word(NO_REG);
  if (Object.hasOwn(FLOAT_CLASSES, code) && bits <= 64) {
    return { regClass: FLOAT_CLASSES[code][Number(bits > 32)] as number as RegClass, reg: NO_REG, type: bits > 32 ? Type.F64 : Type.F32 };
  }
  const reg = namedRegister(code.slice(1, -1));
  if (reg === NO_REG || reg >= CPSR) return undefined;
  if (reg < ArmReg.S0) return word(reg);
  if (reg < ArmReg.D0) return bits <= 32 ? { regClass: SPR, reg, type: Type.F32 } : undefined;
  return bits <= 64 ? { regClass: DPR, reg, type: Type.F64 } : undefined;
}

function meets(letter: string, value: number): boolean {
  if (letter === 'J') return Math.abs(value) <= 4095;
  if (letter === 'M') return value >>> 0 <= 32 || (value & (value - 1)) === 0;
  if (letter === 'j') return value >>> 16 === 0;
  return isModifiedImmediate(letter === 'K' ? ~value : letter === 'L' ? -value : value);
}

const SYNTAX: AsmSyntax = {
  inSecondDialect: (template) => template,
  testFlags: () => undefined,
  setNumber: (operand, value) => `movw ${operand}, #${value}`,
  jump: (label) => `b ${label}`,
  constant: (letter, signed) => (BigInt.asIntN(32, signed) === signed && meets(letter, Number(signed)) ? signed : undefined),
  // R6 and R11 may be bases of the frame.
  pairs: { firsts: [0, 2, 4, 8].map(core), modifiers: ['Q', 'RH'] },
};

export const ARM_TRANSLATION: TranslationRules = {
  intrinsic: armIntrinsic,
  pointerNames: { stack: ['sp', 'r13'], frame: ['fp', 'r11'] },
  asmConstantLetters: 'IJKLMj',
  asmMemoryCodes: ['Q', '^Uv', '^Uq', '^Ut', '^Uy', '^Un', '^Um', '^Us'],
  asmSyntax: SYNTAX,
  asmRegister,
  asmClobbers(name) {
    const quad = /^q(\d|1[0-5])$/i.exec(name);
    if (quad) return [double(2 * Number(quad[1])), double(2 * Number(quad[1]) + 1)];
    return [namedRegister(name)].filter((reg) => reg !== NO_REG);
  },
};
