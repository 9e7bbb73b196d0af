/** Takes values of any type apart into 32-bit words, and puts them together again or into tuples of registers. */
import { Extension } from '../../../codegen/calls/assignment.ts';
import { lanesOf, narrow, vectorOf, widen } from '../../../codegen/calls/parts.ts';
import type { RegClass } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';
import { intType, sizeInBits, Type, vectorType } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { isLaneClass, SCALAR } from '../registers.ts';

export function wordCount(type: Type): number {
  return Math.ceil(sizeInBits(type) / 32);
}

export function toWords(builder: Builder, value: Reg): Reg[] {
  const type = builder.fn.type(value);
  const count = wordCount(type);
  const whole = sizeInBits(type) % 32 === 0 ? value : widen(builder, value, intType(32 * count), Extension.Any);
  return lanesOf(builder, builder.bitcast(vectorType(count, Type.S32), whole));
}

export function fromWords(builder: Builder, type: Type, words: readonly Reg[]): Reg {
  const all = vectorOf(builder, words);
  if (sizeInBits(type) === 32 * words.length) return builder.bitcast(type, all);
  return narrow(builder, builder.bitcast(intType(32 * words.length), all), type, Extension.Any);
}

/** A tuple has no type. One word stands for itself. */
export function joinWords(builder: Builder, words: readonly Reg[], regClass: RegClass): Reg {
  if (words.length === 1) return words[0];
  const tuple = builder.fn.newReg(Type.None, regClass);
  builder.start(Op.REG_SEQUENCE, 1).add(tuple);
  for (const word of words) builder.add(word);
  return tuple;
}

/** A register for an instruction to define, and then to go to `splitWords`. */
export function newWords({ fn }: Builder, regClass: RegClass): Reg {
  return fn.machine.registers.unitsIn(regClass) === 1 ? fn.newReg(Type.S32) : fn.newReg(Type.None, regClass);
}

export function splitWords(builder: Builder, tuple: Reg): Reg[] {
  const { fn } = builder;
  if (fn.type(tuple) !== Type.None) return [tuple];
  const regClass = fn.regClass(tuple);
  const words = times(fn.machine.registers.unitsIn(regClass), () =>
    isLaneClass(fn, regClass) ? fn.newReg(Type.S32) : fn.newReg(Type.S32, SCALAR),
  );
  builder.start(Op.REG_SPLIT, words.length);
  for (const operand of [...words, tuple]) builder.add(operand);
  return words;
}
