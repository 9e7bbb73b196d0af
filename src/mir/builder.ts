/** Adds instructions to a function at an insertion point. It folds nothing: each call makes the instruction it names. */
import { NO_REG } from '../mc/registers.ts';
import type { SymbolId } from '../mc/symbols.ts';
import type { MachineFunction } from './function.ts';
import type { Memory } from './memory.ts';
import { Op, type Predicate } from './opcodes.ts';
import {
  type Block,
  blockOperand,
  type FrameObject,
  frameOperand,
  type Inst,
  NO_BLOCK,
  NO_INST,
  type Operand,
  type Reg,
  smallImm,
} from './operands.ts';
import { AddressKind } from './pool.ts';
import { elementBits, elementType, isFloat, isVector, laneCount, sizeInBits, Type, vectorType, withElement } from './types.ts';

export class Builder {
  block: Block = NO_BLOCK;
  /** New instructions go before this one, or at the end of the block if it is `NO_INST`. */
  next: Inst = NO_INST;
  /** The instruction that was last started. */
  last: Inst = NO_INST;

  constructor(readonly fn: MachineFunction) {}

  atEnd(block: Block): this {
    return this.at(block, NO_INST);
  }

  at(block: Block, next: Inst): this {
    this.block = block;
    this.next = next;
    return this;
  }

  /** New instructions take the origin of `inst`. */
  before(inst: Inst): this {
    this.fn.currentOrigin = this.fn.origin(inst);
    return this.at(this.fn.blockOf(inst), inst);
  }

  after(inst: Inst): this {
    this.fn.currentOrigin = this.fn.origin(inst);
    return this.at(this.fn.blockOf(inst), this.fn.instAfter(inst));
  }

  /** Inserts an instruction, to which `add` then gives operands. Build their values first. */
  start(opcode: number, defCount: number): this {
    this.last = this.fn.create(opcode, defCount);
    this.fn.insert(this.block, this.next, this.last);
    return this;
  }

  add(operand: Operand): this {
    this.fn.addOperand(this.last, operand);
    return this;
  }

  /** Starts an instruction that defines `result`, or nothing for `NO_REG`. */
  startWith(opcode: number, result: Reg): this {
    return result === NO_REG ? this.start(opcode, 0) : this.start(opcode, 1).add(result);
  }

  /** Like `startWith`, and adds the sources up to the first `NO_REG`. */
  emit(opcode: number, result: Reg, a: Operand, b: Operand = NO_REG, c: Operand = NO_REG): this {
    this.startWith(opcode, result).add(a);
    if (b === NO_REG) return this;
    this.add(b);
    return c === NO_REG ? this : this.add(c);
  }

  /** Starts an instruction whose one result is a new register, and returns that. */
  define(opcode: number, type: Type): Reg {
    const result = this.fn.newReg(type);
    this.start(opcode, 1).add(result);
    return result;
  }

  // Leaves float, and need no insertion point.

  /** An integer, or a vector with it in every lane. `value` is wrapped to the width. */
  constant(type: Type, value: number): Reg {
    const bits = elementBits(type);
    if (bits <= 32) return this.splat(type, this.fn.pool.imm((value << (32 - bits)) >> (32 - bits)));
    return value === (value | 0) ? this.splat(type, this.fn.pool.imm(value)) : this.bigConstant(type, BigInt(value));
  }

  /** Like `constant`. For a floating-point type, `value` is the bit pattern. */
  bigConstant(type: Type, value: bigint): Reg {
    return this.splat(type, this.laneOperand(type, value));
  }

  /** Each lane is given as for `bigConstant`. */
  constantVector(type: Type, lanes: readonly bigint[]): Reg {
    if (!isVector(type)) return this.bigConstant(type, lanes[0]);
    const result = this.fn.newReg(type);
    const inst = this.floating(Op.G_CONSTANT_VECTOR, result);
    for (const lane of lanes) this.fn.addOperand(inst, this.laneOperand(type, lane));
    return result;
  }

  undef(type: Type): Reg {
    const result = this.fn.newReg(type);
    this.floating(Op.G_IMPLICIT_DEF, result);
    return result;
  }

  frameIndex(type: Type, object: FrameObject): Reg {
    return this.leaf(Op.G_FRAME_INDEX, type, frameOperand(object));
  }

  globalValue(type: Type, symbol: SymbolId, offset = 0): Reg {
    return this.leaf(Op.G_GLOBAL_VALUE, type, this.fn.pool.address(AddressKind.Symbol, symbol, offset));
  }

  leaf(opcode: Op, type: Type, operand: Operand): Reg {
    const result = this.fn.newReg(type);
    this.fn.addOperand(this.floating(opcode, result), operand);
    return result;
  }

  // Instructions at the insertion point.

  unary(opcode: number, a: Reg): Reg {
    return this.cast(opcode, this.fn.type(a), a);
  }

  cast(opcode: number, type: Type, a: Reg): Reg {
    const result = this.define(opcode, type);
    this.add(a);
    return result;
  }

  /** Extends with `extension`, truncates, or returns `a`, as the widths require. */
  resize(extension: Op, type: Type, a: Reg): Reg {
    const from = sizeInBits(this.fn.type(a));
    const to = sizeInBits(type);
    return from === to ? a : this.cast(from < to ? extension : Op.G_TRUNC, type, a);
  }

  bitcast(type: Type, a: Reg): Reg {
    return this.fn.type(a) === type ? a : this.cast(Op.G_BITCAST, type, a);
  }

  binary(opcode: number, a: Reg, b: Operand): Reg {
    const result = this.define(opcode, this.fn.type(a));
    this.add(a).add(b);
    return result;
  }

  /** `binary`, with a constant of the same type on the right. */
  binaryConstant(opcode: Op, a: Reg, value: number): Reg {
    return this.binary(opcode, a, this.constant(this.fn.type(a), value));
  }

  /** `address` plus a number of bytes. */
  offset(address: Reg, bytes: number): Reg {
    return bytes === 0 ? address : this.binaryConstant(Op.G_ADD, address, bytes);
  }

  /** `value` rounded up to a multiple of `alignment`, a power of two. */
  alignUp(value: Reg, alignment: number): Reg {
    return this.binaryConstant(Op.G_AND, this.offset(value, alignment - 1), -alignment);
  }

  compare(predicate: Predicate, a: Reg, b: Reg): Reg {
    const type = this.fn.type(a);
    const result = this.define(isFloat(type) ? Op.G_FCMP : Op.G_ICMP, withElement(type, Type.S1));
    this.add(smallImm(predicate)).add(a).add(b);
    return result;
  }

  select(condition: Reg, a: Reg, b: Reg): Reg {
    const result = this.define(isVector(this.fn.type(condition)) ? Op.G_VSELECT : Op.G_SELECT, this.fn.type(a));
    this.add(condition).add(a).add(b);
    return result;
  }

  /** `lanes` number those of `a` and then `b`. At -1 the result is undefined. */
  shuffle(a: Reg, b: Reg, lanes: readonly number[]): Reg {
    const result = this.define(Op.G_SHUFFLE_VECTOR, vectorType(lanes.length, elementType(this.fn.type(a))));
    this.add(a).add(b);
    for (const lane of lanes) this.add(smallImm(lane));
    return result;
  }

  load(type: Type, address: Reg, access: Memory, opcode: Op = Op.G_LOAD): Reg {
    const result = this.cast(opcode, type, address);
    this.fn.setMemory(this.last, access);
    return result;
  }

  store(value: Reg, address: Reg, access: Memory): void {
    this.start(Op.G_STORE, 0).add(value).add(address);
    this.fn.setMemory(this.last, access);
  }

  copy(to: Operand, from: Operand): void {
    this.start(Op.COPY, 1).add(to).add(from);
  }

  /** Ends the block with a branch, and adds its edge. */
  branch(to: Block): void {
    this.start(Op.G_BR, 0).add(blockOperand(to));
    this.fn.graph.addEdge(this.block, to, 1);
  }

  /** Ends the block with a two-way branch, and adds its edges. `probability` is that of `ifTrue`. */
  branchIf(condition: Reg, ifTrue: Block, ifFalse: Block, probability = 0.5): void {
    this.start(Op.G_BRCOND, 0).add(condition).add(blockOperand(ifTrue));
    this.start(Op.G_BR, 0).add(blockOperand(ifFalse));
    this.fn.graph.addEdge(this.block, ifTrue, probability);
    this.fn.graph.addEdge(this.block, ifFalse, 1 - probability);
  }

  private floating(opcode: Op, result: Reg): Inst {
    const inst = this.fn.create(opcode, 1);
    this.fn.addOperand(inst, result);
    return inst;
  }

  private laneOperand(type: Type, value: bigint): Operand {
    return this.fn.pool.bigImm(isFloat(type) ? BigInt.asUintN(elementBits(type), value) : BigInt.asIntN(elementBits(type), value));
  }

  private splat(type: Type, lane: Operand): Reg {
    if (!isVector(type)) return this.leaf(isFloat(type) ? Op.G_FCONSTANT : Op.G_CONSTANT, type, lane);
    const result = this.fn.newReg(type);
    const inst = this.floating(Op.G_CONSTANT_VECTOR, result);
    for (let i = laneCount(type); i > 0; i--) this.fn.addOperand(inst, lane);
    return result;
  }
}
