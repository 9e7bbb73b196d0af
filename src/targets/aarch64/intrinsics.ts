/** Translates the intrinsics for the processor's state, and hands on those of NEON. */
import type { TranslationRules } from '../../codegen/translate/rules.ts';
import type { FeatureSet } from '../../mc/features.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { type ArmState, armStateIntrinsic } from '../common/arm/state.ts';
import { A64 } from './generated/instructions.ts';
import { neonIntrinsic } from './neon/intrinsics.ts';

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

export function a64Intrinsics(features: FeatureSet): TranslationRules['intrinsic'] {
  return (builder, name, args, resultTypes) =>
    name.startsWith('aarch64.') ? neonIntrinsic(builder, features, name, args, resultTypes) : armStateIntrinsic(STATE, builder, name, args);
}
