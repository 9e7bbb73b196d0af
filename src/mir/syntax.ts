/** The words of machine IR's text form, shared by its printer and its parser. Lists are indexed by the value that they name. */

import { ATOMIC_OPERATION_NAMES } from '../ir/opcodes.ts';
import { quoted } from '../ir/spelling.ts';
import { FIRST_TARGET_OPCODE } from '../mc/instructions.ts';
import type { Machine } from './function.ts';
import { MATH_FUNCTIONS, Op, Predicate } from './opcodes.ts';

export const STAGES = ['generic', 'legal', 'selected', 'allocated', 'framed', 'laid-out'];
export const FRAME_KINDS = ['local', 'spill', 'incoming', 'outgoing'];
export const ORDERINGS = ['', 'unordered', 'monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst'];
/** By `AddressKind`; a symbol goes by its own name. */
export const POOL_PREFIXES = ['', '%const.', '%jump-table.'];

// By bit.
export const INST_FLAGS = [
  'nsw',
  'nuw',
  'exact',
  'disjoint',
  'nneg',
  'nnan',
  'nsz',
  'nounwind',
  'always-inline',
  '',
  'narrow',
  'not-private',
  'contract',
];
export const MEMORY_FLAGS = ['', 'volatile', 'invariant', 'singlethread', ...new Array<string>(26).fill(''), 'group', 'device'];
export const BLOCK_FLAGS = ['landing-pad', 'aligned', 'branches-indirectly'];

/** A symbol's properties. A word is written only where it differs from a new symbol's. */
export const SYMBOL_CHOICES: readonly (readonly ['binding' | 'visibility' | 'kind' | 'tlsModel', readonly string[]])[] = [
  ['binding', ['local', 'global', 'weak']],
  ['visibility', ['default', 'hidden', 'protected']],
  ['kind', ['unknown', 'function', 'object', 'thread_local', 'ifunc']],
  ['tlsModel', ['', 'generaldynamic', 'localdynamic', 'initialexec', 'localexec']],
];
export const SYMBOL_SWITCHES = [
  ['dsoLocal', 'dso_local'],
  ['nonLazyBind', 'nonlazybind'],
] as const;

export const FRAME_SIZES = [
  ['outgoingBytes', 'outgoing'],
  ['tailCallBytes', 'tail-call'],
] as const;
export const FRAME_SWITCHES = [
  ['hasDynamicAllocation', 'dynamic'],
  ['needsFramePointer', 'frame-pointer'],
  ['callsReturnsTwice', 'returns-twice'],
] as const;

/** An immediate that is written as `keyword(name)`. */
export interface NamedImmediate {
  readonly keyword: string;
  name(value: number): string | undefined;
}

function predicateName(value: number): string | undefined {
  return Predicate[value]?.toLowerCase().replace(/^fu/, 'u');
}

/** By generic opcode: how its immediate operand is written. Every value is below `FIRST_TARGET_OPCODE`. */
export const NAMED_IMMEDIATES: Partial<Record<number, NamedImmediate>> = {
  [Op.G_ICMP]: { keyword: 'intpred', name: (value) => (value >= Predicate.EQ ? predicateName(value) : undefined) },
  [Op.G_FCMP]: { keyword: 'floatpred', name: (value) => (value <= Predicate.TRUE ? predicateName(value) : undefined) },
  [Op.G_VECREDUCE]: { keyword: 'opcode', name: (value) => Op[value] },
  [Op.G_FMATH]: { keyword: 'math', name: (value) => MATH_FUNCTIONS[value] },
  [Op.G_ATOMICRMW]: { keyword: 'atomic', name: (value) => ATOMIC_OPERATION_NAMES[value] },
};

export function opcodeName(machine: Machine, opcode: number): string {
  return (opcode < FIRST_TARGET_OPCODE ? Op[opcode] : machine.instructions.name(opcode)) ?? `opcode(${opcode})`;
}

export function symbolName(name: string): string {
  return `@${/^[A-Za-z_.$][\w.$]*$/.test(name) ? name : quoted(name)}`;
}
