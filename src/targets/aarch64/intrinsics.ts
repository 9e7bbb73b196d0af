/** Translates the intrinsics for the processor's state, and those of NEON that reduce lanes or are one instruction over the arguments. */
import { buildIntrinsic } from '../../codegen/translate/intrinsic-instructions.ts';
import type { TranslationRules } from '../../codegen/translate/rules.ts';
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { elementBits, intType, isFloat, isVector, laneCount, Type } from '../../mir/types.ts';
import { type ArmState, armStateIntrinsic } from '../common/arm/state.ts';
import { A64, INSTRUCTION_TABLES } from './generated/instructions.ts';

export const enum SystemRegister {
  FPCR = 0xda20,
  TPIDR_EL0 = 0xde82,
  CNTVCT_EL0 = 0xdf02,
}

export function readSystemRegister(builder: Builder, register: SystemRegister): Reg {
  const value = builder.define(A64.MRS, Type.S64);
  builder.add(smallImm(register));
  return value;
}

const STATE: ArmState = {
  readControl: (builder) => builder.cast(Op.G_TRUNC, Type.S32, readSystemRegister(builder, SystemRegister.FPCR)),
  writeControl(builder, value) {
    const wide = builder.cast(Op.G_ZEXT, Type.S64, value);
    builder.start(A64.MSR, 0).add(smallImm(SystemRegister.FPCR)).add(wide);
  },
  readCounter: (builder) => readSystemRegister(builder, SystemRegister.CNTVCT_EL0),
  threadPointer: (builder) => (builder.fn.symbols.isMachO ? undefined : readSystemRegister(builder, SystemRegister.TPIDR_EL0)),
};

/** The vector intrinsics that have their instruction's mnemonic as their name. */
const NEON_MNEMONICS =
  '[su](?:r?hadd|hsub|qadd|qsub|q?r?shl|maxp?|minp?|abd|mull|addlp|qxtn)|sq(?:r?dmulh|abs|neg|xtun)|addp|pmul|cls|abs|' +
  'f(?:max|min)(?:nm)?p?|f(?:addp|abd|mulx|acg[et]|recp[se]|rsqrt[se]|cvt[anpmz][su])|tb[lx](?=1)';
const NEON = new RegExp(`^aarch64\\.neon\\.(${NEON_MNEMONICS})1?$`);

const REDUCTIONS = new Map([
  ['uaddv', Op.G_ADD],
  ['saddv', Op.G_ADD],
  ['umaxv', Op.G_UMAX],
  ['smaxv', Op.G_SMAX],
  ['uminv', Op.G_UMIN],
  ['sminv', Op.G_SMIN],
]);

/** Undefined unless the call reduces the lanes of an integer vector. A narrow lane is extended to the result. */
function acrossLanes(builder: Builder, name: string, args: readonly Reg[], resultTypes: readonly Type[]): Reg[] | undefined {
  const mnemonic = name.replace('aarch64.neon.', '');
  const opcode = REDUCTIONS.get(mnemonic);
  if (opcode === undefined || args.length !== 1 || resultTypes.length !== 1) return undefined;
  const [source, result] = [builder.fn.type(args[0]), resultTypes[0]];
  if (!isVector(source) || isFloat(source) || (result !== Type.S32 && result !== Type.S64)) return undefined;
  const lane = builder.define(Op.G_VECREDUCE, intType(elementBits(source)));
  builder.add(smallImm(opcode)).add(args[0]);
  return [builder.resize(mnemonic.startsWith('s') ? Op.G_SEXT : Op.G_ZEXT, result, lane)];
}

function arrangement(type: Type): string {
  return `v${laneCount(type)}${isFloat(type) ? 'f' : 'i'}${elementBits(type)}`;
}

export function a64Intrinsics(): TranslationRules['intrinsic'] {
  let names: string[] | undefined;
  return (builder, name, args, resultTypes) => {
    if (!name.startsWith('aarch64.')) return armStateIntrinsic(STATE, builder, name, args);
    const { fn } = builder;
    names ??= INSTRUCTION_TABLES.names.split(' ');
    const [, mnemonic] = NEON.exec(name) ?? [];
    let row = -1;
    if (mnemonic && resultTypes.length === 1 && args.length > 0) {
      // An instruction is named for its floating-point arrangement, or its wider one.
      const source = fn.type(args[0]);
      const namedFor = isFloat(source) || elementBits(source) > elementBits(resultTypes[0]) ? source : resultTypes[0];
      row = names.indexOf(mnemonic.toUpperCase() + arrangement(namedFor));
    }
    return row < 0 ? acrossLanes(builder, name, args, resultTypes) : buildIntrinsic(builder, FIRST_TARGET_OPCODE + row, resultTypes, args);
  };
}
