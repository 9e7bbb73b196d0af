/** Builds the target's own instructions, at any stage. */

import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, isPhysical, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { type Amdgpu, INSTRUCTION_TABLES } from './generated/instructions.ts';
import { MASK } from './registers.ts';

/** The immediates that follow `operands`, such as offsets and modifiers, are zero. */
export function emit(builder: Builder, opcode: Amdgpu, ...operands: Operand[]): void {
  const { defCount, classes } = builder.fn.machine.instructions.shape(opcode);
  builder.start(opcode, defCount);
  for (let i = 0; i < classes.length; i++) builder.add(i < operands.length ? operands[i] : smallImm(0));
}

/** Like `emit`, into a new register. A second result is a mask, such as a carry. */
export function compute(builder: Builder, opcode: Amdgpu, type: Type, ...sources: Operand[]): Reg {
  const { fn } = builder;
  const result = fn.newReg(type);
  if (fn.machine.instructions.shape(opcode).defCount === 1) emit(builder, opcode, result, ...sources);
  else emit(builder, opcode, result, fn.newReg(Type.S1, MASK), ...sources);
  return result;
}

/** The first instruction before which the results of `definition` may be read. Physical registers that arrive together are all read first. */
export function placeAfter(fn: MachineFunction, definition: Inst): Inst {
  if (fn.opcode(definition) === Op.PHI) return fn.firstNonPhi(fn.blockOf(definition));
  let place = fn.instAfter(definition);
  while (fn.opcode(definition) === Op.COPY && fn.opcode(place) === Op.COPY && isPhysical(fn.operand(place, 1))) place = fn.instAfter(place);
  return place;
}

let opcodes: Map<string, Amdgpu> | undefined;

/** For families of instructions whose names differ in a regular way. */
export function opcodeNamed(name: string): Amdgpu | undefined {
  opcodes ??= new Map(INSTRUCTION_TABLES.names.split(' ').map((each, index) => [each, FIRST_TARGET_OPCODE + index]));
  return opcodes.get(name);
}
