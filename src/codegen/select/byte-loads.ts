/**
 * Recognises an integer that portable code puts together from adjacent bytes, `p[0] << 8 | p[1]`, and loads it at once.
 * For little-endian targets that have `G_BSWAP` of `s32` and can load from any address.
 */
import type { MachineFunction } from '../../mir/function.ts';
import { addressSpace, MemoryFlag, memory, memoryBytes, Ordering } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_INST, type Reg } from '../../mir/operands.ts';
import { isVector, sizeInBytes, Type } from '../../mir/types.ts';
import { sameValue } from './constants.ts';
import { canDelayLoad } from './motion.ts';
import type { Selector } from './selector.ts';

const MAX_BYTES = 8;
const MAX_DEPTH = 12;

export class ByteLoads {
  private readonly fn: MachineFunction;
  /** By byte of the value, lowest first: the load that gives it. */
  private readonly loads = new Int32Array(MAX_BYTES);
  /** A bit for each byte that has one. */
  private found = 0;

  constructor(private readonly selector: Selector) {
    this.fn = selector.fn;
  }

  /** A hook for `G_OR`. */
  select(root: Inst): boolean {
    const { fn, loads } = this;
    const { builder } = this.selector;
    const result = fn.reg(root, 0);
    this.found = 0;
    if (isVector(fn.type(result)) || !this.collect(result, 0, MAX_BYTES, 0)) return false;
    const count = this.found === 0x3 ? 2 : this.found === 0xf ? 4 : this.found === 0xff ? 8 : 0;
    const step = count === 0 ? 0 : this.distance(loads[0] as Inst, loads[1] as Inst);
    if (step !== 1 && step !== -1) return false;
    for (let i = 2; i < count; i++) if (this.distance(loads[0] as Inst, loads[i] as Inst) !== i * step) return false;

    const first = loads[step === 1 ? 0 : count - 1] as Inst;
    const access = memory(count, 1, MemoryFlag.None, Ordering.NotAtomic, addressSpace(fn.memory(first)));
    let value = builder.load(count === 8 ? Type.S64 : Type.S32, fn.reg(first, 1), access, count === 2 ? Op.G_ZEXTLOAD : Op.G_LOAD);
    if (step === -1) value = builder.unary(Op.G_BSWAP, value);
    if (step === -1 && count === 2) value = builder.binaryConstant(Op.G_LSHR, value, 16);
    this.selector.replace(result, builder.resize(Op.G_ZEXT, fn.type(result), value));
    return true;
  }

  /** Finds the loads that make `value`, whose lowest byte is byte `position` of the whole. Bytes from `limit` on are shifted out. */
  private collect(value: Reg, position: number, limit: number, depth: number): boolean {
    const { fn } = this;
    const inst = fn.definition(value);
    const opcode = fn.opcode(inst);
    const bytes = sizeInBytes(fn.type(value));
    const end = Math.min(limit, position + bytes);
    if (opcode === Op.G_ZEXTLOAD || (opcode === Op.G_LOAD && bytes === 1)) return position < end && this.take(inst, position);
    if (depth === MAX_DEPTH || (depth > 0 && fn.useCount(value) !== 1)) return false;
    if (opcode === Op.G_OR)
      return this.collect(fn.reg(inst, 1), position, end, depth + 1) && this.collect(fn.reg(inst, 2), position, end, depth + 1);
    const shift = opcode === Op.G_SHL ? fn.constantValue(fn.reg(inst, 2)) / 8 : opcode === Op.G_ZEXT ? 0 : -1;
    return Number.isInteger(shift) && shift >= 0 && shift < bytes && this.collect(fn.reg(inst, 1), position + shift, end, depth + 1);
  }

  private take(load: Inst, position: number): boolean {
    const { fn } = this;
    if (memoryBytes(fn.memory(load)) !== 1 || (this.found >> position) & 1 || !canDelayLoad(fn, load, this.selector.root)) return false;
    this.loads[position] = load;
    this.found |= 1 << position;
    return true;
  }

  /** How many bytes after what `a` loads `b` does, or NaN if that is not known. */
  private distance(a: Inst, b: Inst): number {
    const { fn } = this;
    if (addressSpace(fn.memory(a)) !== addressSpace(fn.memory(b))) return Number.NaN;
    const from = fn.reg(a, 1);
    const to = fn.reg(b, 1);
    return sameValue(fn, this.base(from), this.base(to)) ? this.offset(to) - this.offset(from) : Number.NaN;
  }

  private base(address: Reg): Reg {
    let rest = address;
    for (let depth = 0; depth < MAX_DEPTH && this.step(rest) !== NO_INST; depth++) rest = this.fn.reg(this.step(rest), 1);
    return rest;
  }

  private offset(address: Reg): number {
    const { fn } = this;
    let sum = 0;
    for (let rest = address, base = this.base(address); rest !== base; rest = fn.reg(this.step(rest), 1)) {
      sum += fn.constantValue(fn.reg(this.step(rest), 2));
    }
    return sum;
  }

  /** The addition of a small constant that defines `address`, or `NO_INST`. */
  private step(address: Reg): Inst {
    const { fn } = this;
    const inst = fn.definition(address);
    return fn.opcode(inst) === Op.G_ADD && Math.abs(fn.constantValue(fn.reg(inst, 2))) < 2 ** 31 ? inst : NO_INST;
  }
}
