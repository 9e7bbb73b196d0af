/** The intrinsics for the processor's state that both of Arm's architectures have, with the rounding mode in the same two bits. */
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';

const ROUNDING_BIT = 22;

export interface ArmState {
  /** The floating-point control register, as 32 bits. */
  readControl(builder: Builder): Reg;
  writeControl(builder: Builder, value: Reg): void;
  /** 64 bits, which are zero where a program may read no counter. */
  readCounter(builder: Builder): Reg;
  threadPointer(builder: Builder): Reg | undefined;
}

/** Undefined for any other intrinsic. C's `FLT_ROUNDS` is one more than the hardware's mode, modulo four. */
export function armStateIntrinsic(state: ArmState, builder: Builder, name: string, args: readonly Reg[]): Reg[] | undefined {
  const stepped = (mode: Reg, step: number): Reg => builder.binaryConstant(Op.G_AND, builder.binaryConstant(Op.G_ADD, mode, step), 3);
  switch (name) {
    case 'get.rounding':
    case 'flt.rounds':
      return [stepped(builder.binaryConstant(Op.G_LSHR, state.readControl(builder), ROUNDING_BIT), 1)];
    case 'set.rounding': {
      const others = builder.binaryConstant(Op.G_AND, state.readControl(builder), ~(3 << ROUNDING_BIT));
      state.writeControl(builder, builder.binary(Op.G_OR, others, builder.binaryConstant(Op.G_SHL, stepped(args[0], 3), ROUNDING_BIT)));
      return [];
    }
    case 'readcyclecounter':
    case 'readsteadycounter':
      return [state.readCounter(builder)];
    case 'thread.pointer': {
      const pointer = state.threadPointer(builder);
      return pointer === undefined ? undefined : [pointer];
    }
    default:
      return undefined;
  }
}
