/** What the constraints of inline assembly mean on x86. */
import type { AsmRegister, AsmSyntax, TranslationRules } from '../../codegen/translate/rules.ts';
import { NO_REG, type Reg, type RegClass, type RegisterInfo } from '../../mc/registers.ts';
import { intType, sizeInBits, Type } from '../../mir/types.ts';
import { log2, nextPowerOfTwo } from '../../support/math.ts';
import { REGISTER_TABLES, X86Class, X86Reg } from './generated/registers.ts';
import { physical, sized, VR256 } from './registers.ts';

const LETTER_REGISTERS: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: 'ax', A: 'ax', b: 'bx', c: 'cx', d: 'dx', S: 'si', D: 'di' }),
);
/** By the logarithm of the size in bytes. */
const GENERAL_CLASSES = [X86Class.GR8, X86Class.GR16, X86Class.GR32, X86Class.GR64];
const LEGACY_CLASSES = [X86Class.GR8_ABCD_L, X86Class.GR16_ABCD, X86Class.GR32_ABCD, X86Class.GR64_ABCD];
const FLAG_NAMES = ['cc', 'flags', 'eflags'];

/** The 64-bit or XMM register that `name` is a view of, or `NO_REG`. */
function namedRegister(name: string): Reg {
  const reg = REGISTER_TABLES.names.indexOf(name.toLowerCase().replace(/^zmm/, 'xmm'));
  const views = [X86Reg.AL, X86Reg.AX, X86Reg.EAX, X86Reg.RAX, X86Reg.XMM0, X86Reg.YMM0];
  if (reg >= X86Reg.AH && reg <= X86Reg.BH) return (reg - X86Reg.AH + X86Reg.RAX) as Reg;
  const first = views.find((view) => reg >= view && reg < view + 16);
  return first === undefined ? NO_REG : ((reg - first + (first >= X86Reg.XMM0 ? X86Reg.XMM0 : X86Reg.RAX)) as Reg);
}

function general(classes: readonly X86Class[], reg: Reg, operand: Type, wordBits: number): AsmRegister | undefined {
  const bits = Math.max(nextPowerOfTwo(sizeInBits(operand)), 8);
  if (bits > wordBits) return undefined;
  const type = intType(bits);
  return { regClass: classes[log2(bits / 8)] as number as RegClass, reg: reg && sized(reg, type), type };
}

function vector(reg: Reg, operand: Type, hasAvx: boolean): AsmRegister | undefined {
  const bits = sizeInBits(operand);
  if (bits === 256 && hasAvx) return { regClass: VR256, reg: reg && sized(reg, operand), type: Type.V4S64 };
  if (bits > 64 && bits !== 128) return undefined;
  const [regClass, type] = bits <= 32 ? [X86Class.FR32, Type.F32] : bits <= 64 ? [X86Class.FR64, Type.F64] : [X86Class.VR128, Type.V2S64];
  return { regClass: regClass as number as RegClass, reg, type };
}

/** The largest number that each letter takes. */
const UNSIGNED_LIMITS: Readonly<Record<string, number>> = { I: 31, J: 63, M: 3, N: 255, O: 127, Z: 0xffffffff };

const SYNTAX: AsmSyntax = {
  inSecondDialect: (template) => `.intel_syntax noprefix\n\t${template}\n\t.att_syntax`,
  testFlags: (condition, operand) => (/^ccn?([abgl]e?|[ceopsz])$/.test(condition) ? `set${condition.slice(2)} ${operand}` : undefined),
  setNumber: (operand, value) => `movl $$${value}, ${operand}`,
  hasDisplacements: true,
  namedPair: { code: 'A', halves: [X86Reg.EAX, X86Reg.EDX] as number[] as Reg[] },
  jump: (label) => `jmp ${label}`,
  constant(letter, signed, unsigned) {
    if (letter === 'K' || letter === 'e') return BigInt.asIntN(letter === 'K' ? 8 : 32, signed) === signed ? signed : undefined;
    const fits = letter === 'L' ? [0xffn, 0xffffn, 0xffffffffn].includes(unsigned) : unsigned <= UNSIGNED_LIMITS[letter];
    return fits ? unsigned : undefined;
  },
};

/** No modifier names the high half, so such an operand mostly serves to hide a value from the optimiser. */
const SYNTAX_32: AsmSyntax = {
  ...SYNTAX,
  pairs: { firsts: [X86Reg.EAX, X86Reg.EDX, X86Reg.ESI] as number[] as Reg[], modifiers: ['', ''] },
};

export function x86AsmConstraints(registers: RegisterInfo, is64Bit: boolean, hasAvx: boolean): Omit<TranslationRules, 'intrinsic'> {
  const wordBits = is64Bit ? 64 : 32;
  return {
    asmConstantLetters: 'IJKLMNOeZ',
    asmSyntax: is64Bit ? SYNTAX : SYNTAX_32,

    asmRegister(code, type) {
      if (code === 'r' || code === 'l' || (code === 'q' && is64Bit)) return general(GENERAL_CLASSES, NO_REG, type, wordBits);
      if (code === 'q' || code === 'Q' || code === 'R') return general(LEGACY_CLASSES, NO_REG, type, wordBits);
      if (code === 'x' || code === 'v') return vector(NO_REG, type, hasAvx);
      const name = LETTER_REGISTERS.get(code) ?? code.slice(1, -1);
      const reg = namedRegister(name);
      if (!is64Bit && reg - (reg >= X86Reg.XMM0 ? X86Reg.XMM0 : X86Reg.RAX) >= 8) return undefined;
      if (reg === NO_REG || reg === X86Reg.RSP || /^[a-d]h$/i.test(name)) return undefined;
      const place = reg >= X86Reg.XMM0 ? vector(reg, type, hasAvx) : general(GENERAL_CLASSES, reg, type, wordBits);
      // 32-bit mode lacks some.
      return place && registers.contains(place.regClass, place.reg) ? place : undefined;
    },

    // Any other name is of state that we keep nothing in, such as the x87 stack, or that must be put back, such as the stack pointer.
    asmClobbers(name) {
      const reg = FLAG_NAMES.includes(name) ? physical(X86Reg.EFLAGS) : namedRegister(name);
      if (reg === NO_REG || reg === X86Reg.RSP) return [];
      // The wide view says that the high half is left in use.
      return [hasAvx && /^[yz]mm/.test(name) ? sized(reg, Type.V4S64) : reg];
    },
  };
}
