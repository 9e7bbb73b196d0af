/**
 * NEON's loads and stores of two to four vectors. The instructions need neighbouring registers, which the allocator has no class for,
 * so each becomes plain accesses and shuffles.
 */
import { lanesOf, vectorOf } from '../../../codegen/calls/parts.ts';
import type { Builder } from '../../../mir/builder.ts';
import { memory } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';
import { elementType, isVector, laneCount, sizeInBytes, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';

/** With `1x` the vectors lie one after another; else their lanes take turns. `r` fills every lane from one structure, and `lane` one. */
export const STRUCTURE_ACCESS = /^(ld|st)(1x)?([234])(r|lane)?$/;

/** The arguments are any vectors, then any lane's number, and last the address. */
export function accessStructures(builder: Builder, name: string, args: readonly Reg[], resultTypes: readonly Type[]): Reg[] | undefined {
  const { fn } = builder;
  const [, direction, isConsecutive, digit, part] = STRUCTURE_ACCESS.exec(name) as RegExpExecArray;
  const [loads, count] = [direction === 'ld', Number(digit)];
  const vectors = args.slice(0, loads && part !== 'lane' ? 0 : count);
  if (args.length !== vectors.length + (part === 'lane' ? 2 : 1) || resultTypes.length !== (loads ? count : 0)) return undefined;
  const [type, ...otherTypes] = [...resultTypes, ...vectors.map((vector) => fn.type(vector))];
  const base = args[args.length - 1];
  if (otherTypes.some((other) => other !== type) || fn.type(base) !== Type.S64 || ![8, 16].includes(sizeInBytes(type))) return undefined;

  const unit = part ? elementType(type) : type;
  const access = memory(sizeInBytes(unit), 1);
  const address = (index: number): Reg => builder.offset(base, index * sizeInBytes(unit));
  const load = (): Reg[] => times(count, (index) => builder.load(unit, address(index), access));
  const store = (values: readonly Reg[]): Reg[] => {
    for (const [index, value] of values.entries()) builder.store(value, address(index), access);
    return [];
  };
  if (part === 'r') return loads ? load().map((value) => vectorOf(builder, new Array(laneCount(type)).fill(value))) : undefined;
  if (part === 'lane') {
    const lane = fn.constantValue(args[count]);
    if (!(lane >= 0 && lane < laneCount(type))) return undefined;
    if (!loads) return store(vectors.map((vector) => lanesOf(builder, vector)[lane]));
    return load().map((value, index) => (isVector(type) ? withLane(builder, vectors[index], value, args[count]) : value));
  }
  if (isConsecutive || !isVector(type)) return loads ? load() : store(vectors);
  return loads ? separate(builder, load()) : store(interleave(builder, vectors));
}

function withLane(builder: Builder, vector: Reg, value: Reg, lane: Reg): Reg {
  const result = builder.binary(Op.G_INSERT_VECTOR_ELT, vector, value);
  builder.add(lane);
  return result;
}

/** `pick` numbers the lanes of two or three vectors as one row. */
function gather(builder: Builder, [a, b, c]: readonly Reg[], pick: (lane: number) => number): Reg {
  const count = laneCount(builder.fn.type(a));
  const picks = times(count, pick);
  const fromTwo = picks.map((from) => (from < 2 * count ? from : -1));
  const partial = builder.shuffle(a, b, fromTwo);
  const fromThird = picks.map((from, lane) => (from < 2 * count ? lane : from - count));
  return c === undefined ? partial : builder.shuffle(partial, c, fromThird);
}

/** Four vectors go in two rounds of pairs, whose shuffles are one instruction each. */
function separate(builder: Builder, rows: readonly Reg[]): Reg[] {
  if (rows.length < 4) return rows.map((_, member) => gather(builder, rows, (lane) => lane * rows.length + member));
  const [first, second] = [rows.slice(0, 2), rows.slice(2)].map((pair) => separate(builder, pair));
  const [[a, c], [b, d]] = [0, 1].map((parity) => separate(builder, [first[parity], second[parity]]));
  return [a, b, c, d];
}

function interleave(builder: Builder, members: readonly Reg[]): Reg[] {
  if (members.length === 4) {
    const [evens, odds] = [0, 1].map((parity) => interleave(builder, [members[parity], members[parity + 2]]));
    return [0, 1].flatMap((half) => interleave(builder, [evens[half], odds[half]]));
  }
  const count = laneCount(builder.fn.type(members[0]));
  const source = (at: number): number => (at % members.length) * count + Math.floor(at / members.length);
  return members.map((_, row) => gather(builder, members, (lane) => source(row * count + lane)));
}
