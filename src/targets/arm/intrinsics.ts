/** Translates the intrinsics that read or set the processor's state. */
import type { TranslationRules } from '../../codegen/translate/rules.ts';
import type { Builder } from '../../mir/builder.ts';
import type { Reg } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { type ArmState, armStateIntrinsic } from '../common/arm/state.ts';
import { Arm } from './generated/instructions.ts';
import { always } from './moves.ts';

function read(builder: Builder, opcode: Arm): Reg {
  const value = builder.define(opcode, Type.S32);
  always(builder);
  return value;
}

const STATE: ArmState = {
  readControl: (builder) => read(builder, Arm.READ_FPSCR),
  writeControl: (builder, value) => always(builder.start(Arm.WRITE_FPSCR, 0).add(value)),
  readCounter: (builder) => builder.constant(Type.S64, 0),
  threadPointer: (builder) => read(builder, Arm.READ_THREAD_POINTER),
};

export const armIntrinsic: TranslationRules['intrinsic'] = (builder, name, args) => armStateIntrinsic(STATE, builder, name, args);
