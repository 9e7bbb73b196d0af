/**
 * One function's instructions, in typed arrays that are reused from function to function: make one `Body` for a module, and fill it
 * with `module.loadBody`. opcodes.ts gives each instruction's operands. A loaded body has passed the verifier.
 *
 *   for (let block = 0; block < body.blockCount; block++)
 *     for (let inst = body.firstInst(block); inst <= body.terminator(block); inst++) ...
 *
 * Blocks that the entry cannot reach are kept, and there a value may be used before its definition: see `dominators.isReachable`.
 */

import { DominatorTree } from '../analysis/dominators.ts';
import { Graph } from '../analysis/graph.ts';
import { grown, IntList } from '../support/arrays.ts';
import type { CompileError } from '../support/diagnostics.ts';
import { powerOfTwo } from '../support/math.ts';
import { newTable } from '../support/tables.ts';
import type { AttributeSet } from './attributes.ts';
import type { CallingConvention } from './calling-conventions.ts';
import { ConstantKind, type ConstantPool } from './constants.ts';
import { GlobalKind, type IrFunction } from './globals.ts';
import { type MetadataId, NO_METADATA } from './metadata.ts';
import type { Module } from './module.ts';
import { type AtomicOperation, type InstFlag, Opcode, type Ordering, type Predicate, type SyncScope } from './opcodes.ts';
import type { Type } from './types.ts';
import type { Argument, BasicBlock, Constant, Instruction, Value } from './values.ts';

/** The words of a value's record. */
const enum Field {
  Opcode,
  Type,
  Flags,
  /** A predicate, a calling convention, or what `memoryDetail` packs. */
  Detail,
  /** An element type or a signature. */
  SecondType,
  Block,
  Offset,
  DebugLocation,
  Uses,
  FirstOperand,
  OperandCount,
  FirstImmediate,
  ImmediateCount,
  Profile,
}

/** A record takes `1 << Shift` words. */
const enum Stride {
  Shift = 4,
}

/** A call's immediates are ids of attribute sets. */
const enum CallImmediate {
  Function,
  Return,
  FirstArgument,
}

/** Packs what a memory instruction has besides operands. `alignment` is a power of two, up to 2^32. */
export function memoryDetail(alignment: number, ordering: Ordering, scope: SyncScope, extra: Ordering | AtomicOperation): number {
  return (alignment > 0x80000000 ? 32 : 31 - Math.clz32(alignment)) | (ordering << 6) | (extra << 9) | (scope << 14);
}

/** Gives the names that the source has for values and blocks. */
export interface LocalNames {
  valueName(value: Argument | Instruction): string;
  blockName(block: BasicBlock): string;
}

export class Body {
  function!: IrFunction;
  /** Arguments are the values below this. */
  parameterCount = 0;
  /** Arguments and instructions are the values below this. */
  valueCount = 0;
  blockCount = 0;
  /** Nodes are blocks. A terminator that names a block twice has two edges to it. */
  readonly cfg = new Graph();
  /** Over `cfg`. Its `order` is the reverse post-order. */
  readonly dominators = new DominatorTree();
  /** The block for each of `function.addressedBlocks`. */
  readonly addressedBlocks = new IntList<BasicBlock>();
  /** Without the `%`; a number for what has no name. Slow: for dumps and messages. */
  names!: LocalNames;

  /** Operands and immediates of all instructions so far. */
  operandTotal = 0;
  immediateTotal = 0;
  private records = newTable(Int32Array, 1 << Stride.Shift);
  private operands = newTable(Int32Array, 4);
  private immediates = newTable(Int32Array);
  private blockStarts = newTable(Int32Array);
  private operandsTaken = 0;
  private immediatesTaken = 0;
  private readonly constants: ConstantPool;

  constructor(readonly module: Module) {
    this.constants = module.constants;
  }

  firstInst(block: BasicBlock): Instruction {
    return this.blockStarts[block] as Instruction;
  }

  /** The block's last instruction. */
  terminator(block: BasicBlock): Instruction {
    return (this.blockStarts[block + 1] - 1) as Instruction;
  }

  successorCount(block: BasicBlock): number {
    return this.cfg.successorCount(block);
  }

  successor(block: BasicBlock, index: number): BasicBlock {
    return this.cfg.successor(block, index) as BasicBlock;
  }

  predecessorCount(block: BasicBlock): number {
    return this.cfg.predecessorCount(block);
  }

  predecessor(block: BasicBlock, index: number): BasicBlock {
    return this.cfg.predecessor(block, index) as BasicBlock;
  }

  /** The type of any value, constants too; `VOID` for an instruction without a result. */
  type(value: Value): Type {
    return value < 0 ? this.constants.type(value as Constant) : (this.records[(value << Stride.Shift) + Field.Type] as Type);
  }

  opcode(value: Argument | Instruction): Opcode {
    return this.records[(value << Stride.Shift) + Field.Opcode];
  }

  /** The entry block, for an argument. */
  block(value: Argument | Instruction): BasicBlock {
    return this.records[(value << Stride.Shift) + Field.Block] as BasicBlock;
  }

  /** How many operands name this value. */
  useCount(value: Argument | Instruction): number {
    return this.records[(value << Stride.Shift) + Field.Uses];
  }

  operandCount(inst: Instruction): number {
    return this.records[(inst << Stride.Shift) + Field.OperandCount];
  }

  operand(inst: Instruction, index: number): Value {
    return this.operands[this.records[(inst << Stride.Shift) + Field.FirstOperand] + index] as Value;
  }

  immediateCount(inst: Instruction): number {
    return this.records[(inst << Stride.Shift) + Field.ImmediateCount];
  }

  immediate(inst: Instruction, index: number): number {
    return this.immediates[this.records[(inst << Stride.Shift) + Field.FirstImmediate] + index];
  }

  incomingBlock(phi: Instruction, index: number): BasicBlock {
    return this.immediate(phi, index) as BasicBlock;
  }

  flags(inst: Instruction): InstFlag {
    return this.records[(inst << Stride.Shift) + Field.Flags];
  }

  hasFlag(inst: Instruction, flag: InstFlag): boolean {
    return (this.flags(inst) & flag) !== 0;
  }

  predicate(compare: Instruction): Predicate {
    return this.detail(compare);
  }

  /** What `alloca` allocates, or what `getelementptr` steps over. */
  elementType(inst: Instruction): Type {
    return this.records[(inst << Stride.Shift) + Field.SecondType] as Type;
  }

  /** In bytes. Never 0: the reader fills in the default. */
  alignment(inst: Instruction): number {
    const shift = this.alignmentLog2(inst);
    return powerOfTwo(shift);
  }

  alignmentLog2(inst: Instruction): number {
    return this.detail(inst) & 63;
  }

  ordering(inst: Instruction): Ordering {
    return (this.detail(inst) >> 6) & 7;
  }

  failureOrdering(cmpxchg: Instruction): Ordering {
    return (this.detail(cmpxchg) >> 9) & 31;
  }

  atomicOperation(atomicrmw: Instruction): AtomicOperation {
    return (this.detail(atomicrmw) >> 9) & 31;
  }

  syncScope(inst: Instruction): SyncScope {
    return this.detail(inst) >> 14;
  }

  callee(call: Instruction): Value {
    return this.operand(call, this.operandCount(call) - 1);
  }

  /** The callee if it is a function. The call's `signature` may still differ from the function's. */
  calledFunction(call: Instruction): IrFunction | undefined {
    const callee = this.callee(call) as Constant;
    if (callee >= 0 || this.constants.kind(callee) !== ConstantKind.Global) return undefined;
    const global = this.constants.global(callee);
    return global.kind === GlobalKind.Function ? global : undefined;
  }

  /** Argument i is operand i. */
  argumentCount(call: Instruction): number {
    return this.operandCount(call) - 1;
  }

  /** The function type that the call goes by. */
  signature(call: Instruction): Type {
    return this.elementType(call);
  }

  callingConvention(call: Instruction): CallingConvention {
    return this.detail(call);
  }

  /** Like the next two, the call's own attributes joined with those of a directly called function of the same signature. */
  callAttributes(call: Instruction): AttributeSet {
    return this.joinedAttributes(call, CallImmediate.Function, this.matchingCallee(call)?.attributes);
  }

  returnAttributes(call: Instruction): AttributeSet {
    return this.joinedAttributes(call, CallImmediate.Return, this.matchingCallee(call)?.returnAttributes);
  }

  argumentAttributes(call: Instruction, index: number): AttributeSet {
    const declared = this.matchingCallee(call)?.parameterAttributes;
    return this.joinedAttributes(
      call,
      CallImmediate.FirstArgument + index,
      declared && index < declared.length ? declared[index] : undefined,
    );
  }

  /** Whether a call of `callee` says nothing about its values that the declaration does not. */
  callsAsDeclared(call: Instruction, callee: IrFunction): boolean {
    if (callee.valueType !== this.signature(call) || callee.callingConvention !== this.callingConvention(call)) return false;
    const declared = callee.parameterAttributes;
    if (declared.length !== this.argumentCount(call)) return false;
    for (let i = 0; i < declared.length; i++) {
      const own = this.immediate(call, CallImmediate.FirstArgument + i);
      if (own !== 0 && own !== declared[i].id) return false;
    }
    const own = this.immediate(call, CallImmediate.Return);
    return own === 0 || own === callee.returnAttributes.id;
  }

  /** `!dbg`, for `module.metadata.location`, or `NO_METADATA`. */
  debugLocation(inst: Instruction): MetadataId {
    return this.records[(inst << Stride.Shift) + Field.DebugLocation] as MetadataId;
  }

  /** From `!prof`: one weight for each successor of a terminator, or two for a `select`. */
  branchWeights(inst: Instruction): readonly number[] | undefined {
    const profile = this.records[(inst << Stride.Shift) + Field.Profile] as MetadataId;
    if (profile === NO_METADATA) return undefined;
    const weights = this.module.metadata.branchWeights(profile);
    return weights.length === (this.opcode(inst) === Opcode.Select ? 2 : this.successorCount(this.block(inst))) ? weights : undefined;
  }

  /** For `module.location`. */
  sourceOffset(value: Argument | Instruction): number {
    return this.records[(value << Stride.Shift) + Field.Offset];
  }

  /** An error to throw, located at the instruction. */
  error(value: Argument | Instruction, message: string): CompileError {
    return this.module.error(this.sourceOffset(value), message);
  }

  // The rest is for readers. They add an instruction's operands, immediates and successors, and then the instruction.

  /** Leaves only the arguments of `fn`. */
  reset(fn: IrFunction): void {
    this.function = fn;
    this.valueCount = this.operandTotal = this.immediateTotal = this.operandsTaken = this.immediatesTaken = this.blockCount = 0;
    this.cfg.clear();
    this.addressedBlocks.clear();
    const parameters = this.module.types.parameters(fn.valueType);
    for (let i = 0; i < parameters.length; i++) this.add(Opcode.Argument, parameters[i], 0, 0, parameters[i], fn.offset);
    this.parameterCount = this.blockStarts[0] = parameters.length;
  }

  addOperand(value: Value): void {
    if (this.operandTotal === this.operands.length) this.operands = grown(this.operands, 0);
    this.operands[this.operandTotal++] = value;
  }

  /** A call has the attribute sets of the function, of the result and of each argument. */
  addImmediate(value: number): void {
    if (this.immediateTotal === this.immediates.length) this.immediates = grown(this.immediates, 0);
    this.immediates[this.immediateTotal++] = value;
  }

  /** `position` is what `operandTotal` was when the operand was added. */
  patchOperand(position: number, value: Value): void {
    this.operands[position] = value;
  }

  patchImmediate(position: number, value: number): void {
    this.immediates[position] = value;
  }

  add(opcode: Opcode, type: Type, flags: InstFlag, detail: number, secondType: Type, offset: number): Instruction {
    const at = this.valueCount << Stride.Shift;
    if (at === this.records.length) this.records = grown(this.records, 0);
    const records = this.records;
    records[at + Field.Opcode] = opcode;
    records[at + Field.Type] = type;
    records[at + Field.Flags] = flags;
    records[at + Field.Detail] = detail;
    records[at + Field.SecondType] = secondType;
    records[at + Field.Block] = this.blockCount;
    records[at + Field.Offset] = offset;
    records[at + Field.DebugLocation] = NO_METADATA;
    records[at + Field.Uses] = 0;
    records[at + Field.FirstOperand] = this.operandsTaken;
    records[at + Field.OperandCount] = this.operandTotal - this.operandsTaken;
    records[at + Field.FirstImmediate] = this.immediatesTaken;
    records[at + Field.ImmediateCount] = this.immediateTotal - this.immediatesTaken;
    records[at + Field.Profile] = NO_METADATA;
    this.operandsTaken = this.operandTotal;
    this.immediatesTaken = this.immediateTotal;
    return this.valueCount++ as Instruction;
  }

  /** Follows a terminator. */
  endBlock(): void {
    if (++this.blockCount === this.blockStarts.length) this.blockStarts = grown(this.blockStarts, 0);
    this.blockStarts[this.blockCount] = this.valueCount;
    this.cfg.endNode();
  }

  addFlags(inst: Instruction, flags: InstFlag): void {
    this.records[(inst << Stride.Shift) + Field.Flags] |= flags;
  }

  setDebugLocation(inst: Instruction, location: MetadataId): void {
    this.records[(inst << Stride.Shift) + Field.DebugLocation] = location;
  }

  setProfile(inst: Instruction, profile: MetadataId): void {
    this.records[(inst << Stride.Shift) + Field.Profile] = profile;
  }

  countUse(value: Argument | Instruction): void {
    this.records[(value << Stride.Shift) + Field.Uses]++;
  }

  private detail(inst: Instruction): number {
    return this.records[(inst << Stride.Shift) + Field.Detail];
  }

  private matchingCallee(call: Instruction): IrFunction | undefined {
    const callee = this.calledFunction(call);
    return callee !== undefined && callee.valueType === this.signature(call) ? callee : undefined;
  }

  private joinedAttributes(call: Instruction, index: number, declared: AttributeSet | undefined): AttributeSet {
    const table = this.module.attributes;
    const own = table.get(this.immediate(call, index));
    return declared === undefined ? own : table.union(declared, own);
  }
}
