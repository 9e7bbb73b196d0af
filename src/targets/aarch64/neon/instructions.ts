/** Builds NEON's instructions by name: the mnemonic in capitals, then the arrangement. */
import { buildIntrinsic } from '../../../codegen/translate/intrinsic-instructions.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { isVirtual, type Operand, type Reg, smallImm } from '../../../mir/operands.ts';
import { elementBits, isFloat, laneCount, sizeInBytes, type Type } from '../../../mir/types.ts';
import { INSTRUCTION_TABLES } from '../generated/instructions.ts';

let rows: Map<string, number> | undefined;

/** Undefined if there is no such instruction, or it has other operands. */
export function named(builder: Builder, name: string, type: Type, sources: readonly Operand[]): Reg | undefined {
  rows ??= new Map(INSTRUCTION_TABLES.names.split(' ').map((known, row) => [known, row]));
  const row = rows.get(name);
  if (row === undefined) return undefined;
  const { fn } = builder;
  const { instructions, registers } = fn.machine;
  const opcode = FIRST_TARGET_OPCODE + row;
  // The name fixes one operand's width only, and an overloaded intrinsic may be declared with any for the others.
  const types = [type, ...sources.filter(isVirtual).map((source) => fn.type(source as Reg))];
  const { classes } = instructions.shape(opcode);
  const fits = (given: Type, at: number): boolean =>
    at < classes.length && classes[at] !== NO_CLASS && sizeInBytes(given) === registers.classTable(classes[at] as RegClass).spillBytes;
  return types.every(fits) ? buildIntrinsic(builder, opcode, [type], sources)?.[0] : undefined;
}

function arrangement(type: Type): string {
  return `v${laneCount(type)}${isFloat(type) ? 'f' : 'i'}${elementBits(type)}`;
}

/** An instruction is named for its floating-point arrangement, or its wider one. A source that could not be built is undefined. */
export function instruction(builder: Builder, mnemonic: string, type: Type, ...sources: (Reg | undefined)[]): Reg | undefined {
  if (!sources.every((source) => source !== undefined)) return undefined;
  const first = builder.fn.type(sources[0]);
  const namedFor = isFloat(first) || elementBits(first) > elementBits(type) ? first : type;
  return named(builder, mnemonic.toUpperCase() + arrangement(namedFor), type, sources);
}

/** A shift by an immediate. One to the right is by 1 to the width of a lane, and one to the left by a bit less. */
export function shifted(builder: Builder, mnemonic: string, sources: readonly Reg[], amount: number): Reg | undefined {
  const type = builder.fn.type(sources[0]);
  const least = mnemonic.includes('r') ? 1 : 0;
  if (!(amount >= least && amount < elementBits(type) + least)) return undefined;
  return named(builder, `${mnemonic.toUpperCase()}${arrangement(type)}i`, type, [...sources, smallImm(amount)]);
}
