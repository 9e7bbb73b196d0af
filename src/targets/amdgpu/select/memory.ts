/** Loads, stores and atomic operations, with the waits and cache operations that the memory model asks for around them. */

import type { MachineFunction } from '../../../mir/function.ts';
import {
  acquires,
  type Memory,
  MemoryFlag,
  memoryAlignment,
  memoryBytes,
  memoryFlags,
  memoryOrdering,
  Ordering,
  releases,
} from '../../../mir/memory.ts';
import { AtomicOperation, Op, Predicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { sizeInBits, Type } from '../../../mir/types.ts';
import { log2 } from '../../../support/math.ts';
import { emit, opcodeNamed } from '../build.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { AmdgpuBank } from '../generated/registers.ts';
import { Cache } from '../mc/modifiers.ts';
import { tupleClass } from '../registers.ts';
import { addressIndex, fitsOffset, Space, spaceOf } from '../spaces.ts';
import type { Emitter } from './emitter.ts';

const enum Scope {
  Wave,
  Group,
  Device,
  System,
}

/** By `Scope`. */
const CACHE_BITS = [0, Cache.Sc0, Cache.Sc1, Cache.Sc0 | Cache.Sc1];
/** For `s_waitcnt`: until no access is left, no access to local or scalar memory, and no access to vector memory. */
const AWAIT_ALL = 0x0070;
const AWAIT_LOCAL = 0xc07f;
const AWAIT_VECTOR = 0x0f70;
const MAX_SCALAR_OFFSET = 2 ** 20;

/** By `AtomicOperation`: its name for vector memory, and for local memory with the letter of its type. */
const ATOMIC_NAMES: Partial<Record<AtomicOperation, readonly [string, string, string]>> = {
  [AtomicOperation.Xchg]: ['SWAP', 'WRXCHG', 'B'],
  [AtomicOperation.Add]: ['ADD', 'ADD', 'U'],
  [AtomicOperation.Sub]: ['SUB', 'SUB', 'U'],
  [AtomicOperation.And]: ['AND', 'AND', 'B'],
  [AtomicOperation.Or]: ['OR', 'OR', 'B'],
  [AtomicOperation.Xor]: ['XOR', 'XOR', 'B'],
  [AtomicOperation.Max]: ['SMAX', 'MAX', 'I'],
  [AtomicOperation.Min]: ['SMIN', 'MIN', 'I'],
  [AtomicOperation.UMax]: ['UMAX', 'MAX', 'U'],
  [AtomicOperation.UMin]: ['UMIN', 'MIN', 'U'],
  [AtomicOperation.FAdd]: ['ADD', 'ADD', 'F'],
  [AtomicOperation.UIncWrap]: ['INC', 'INC', 'U'],
  [AtomicOperation.UDecWrap]: ['DEC', 'DEC', 'U'],
};

const enum Addressing {
  Local,
  Flat,
  Global,
  GlobalScalar,
  Private,
  PrivateScalar,
  Count,
}

/** Instructions that do the same in each way of addressing. Their opcodes are looked up by name when first needed. */
class Operation {
  private readonly opcodes = new Array<number>(Addressing.Count).fill(0);

  constructor(
    private readonly name: string,
    private readonly localName: string,
    private readonly suffix = '',
  ) {}

  opcode(addressing: Addressing): Amdgpu {
    if (this.opcodes[addressing] === 0) {
      const segment = ['DS', 'FLAT', 'GLOBAL', 'GLOBAL', 'SCRATCH', 'SCRATCH'][addressing];
      const scalar = addressing === Addressing.GlobalScalar || addressing === Addressing.PrivateScalar ? '_SADDR' : '';
      this.opcodes[addressing] = opcodeNamed(
        `${segment}_${addressing === Addressing.Local ? this.localName : this.name + scalar + this.suffix}`,
      ) as number;
    }
    return this.opcodes[addressing];
  }
}

// By the logarithm of the size in bytes.
const SIZES = ['BYTE', 'SHORT', 'DWORD', 'DWORDX2'];
const LOADS = SIZES.map((size, n) => new Operation(`LOAD_${n < 2 ? 'U' : ''}${size}`, `READ_${n < 2 ? 'U' : 'B'}${8 << n}`));
const SIGNED_LOADS = SIZES.map((size, n) => (n < 2 ? new Operation(`LOAD_S${size}`, `READ_I${8 << n}`) : LOADS[n]));
const STORES = SIZES.map((size, n) => new Operation(`STORE_${size}`, `WRITE_B${8 << n}`));
const HIGH_STORES = SIZES.slice(0, 2).map((size, n) => new Operation(`STORE_${size}_D16_HI`, `WRITE_B${8 << n}_D16_HI`));

/** Nothing beyond a work-group shares local memory, and nothing at all private memory. */
function scopeOf(access: Memory, space: Space): Scope {
  const flags = memoryFlags(access);
  if (flags & MemoryFlag.SingleThread || space === Space.Private || memoryOrdering(access) < Ordering.Monotonic) return Scope.Wave;
  if (flags & MemoryFlag.Group || space === Space.Local) return Scope.Group;
  return flags & MemoryFlag.Device ? Scope.Device : Scope.System;
}

export class MemoryAccesses {
  private readonly fn: MachineFunction;
  // The address that was last matched. Either register may be absent.
  private vector: Operand = NO_REG;
  private scalar: Operand = NO_REG;
  private offset = 0;

  constructor(private readonly emitter: Emitter) {
    this.fn = emitter.fn;
  }

  selectFence(inst: Inst): void {
    const access = this.fn.memory(inst);
    const scope = scopeOf(access, Space.Flat);
    if (releases(access)) this.release(scope);
    if (acquires(access)) this.acquire(scope);
    if (scope === Scope.Wave) emit(this.emitter.builder, Amdgpu.ORDERING_POINT);
  }

  select(inst: Inst, opcode: Op): void {
    const { fn } = this;
    const access = fn.memory(inst);
    const space = spaceOf(fn, inst);
    const scope = scopeOf(access, space);
    const isLoad = opcode < Op.G_STORE;
    const isVolatile = (memoryFlags(access) & MemoryFlag.Volatile) !== 0 && space !== Space.Local && opcode <= Op.G_STORE;
    const cache = CACHE_BITS[isVolatile ? Scope.System : scope];
    if (space === Space.Constant && !isLoad) throw fn.error('constant memory cannot be written', inst);
    if (!isLoad && releases(access)) this.release(scope);
    else if (releases(access)) this.await(scope);
    if (isLoad) this.load(inst, space, cache);
    else if (opcode === Op.G_STORE) this.store(inst, space, cache);
    else this.update(inst, space, scope === Scope.System ? Cache.Sc1 : 0);
    if (isVolatile) emit(this.emitter.builder, Amdgpu.S_WAITCNT_soft, smallImm(AWAIT_VECTOR));
    if (opcode !== Op.G_STORE && acquires(access)) this.acquire(scope);
  }

  /** The waves of a work-group share one cache, which keeps their vector accesses in order. */
  private await(scope: Scope): void {
    if (scope !== Scope.Wave) emit(this.emitter.builder, Amdgpu.S_WAITCNT_soft, smallImm(scope === Scope.Group ? AWAIT_LOCAL : AWAIT_ALL));
  }

  private release(scope: Scope): void {
    if (scope < Scope.Device) this.await(scope);
    else {
      emit(this.emitter.builder, Amdgpu.BUFFER_WBL2, smallImm(CACHE_BITS[scope]));
      emit(this.emitter.builder, Amdgpu.S_WAITCNT, smallImm(AWAIT_ALL));
    }
  }

  private acquire(scope: Scope): void {
    this.await(scope);
    if (scope >= Scope.Device) emit(this.emitter.builder, Amdgpu.BUFFER_INV, smallImm(CACHE_BITS[scope]));
  }

  private load(inst: Inst, space: Space, cache: number): void {
    const { fn, emitter } = this;
    const result = fn.reg(inst, 0);
    const bytes = memoryBytes(fn.memory(inst));
    const isSigned = fn.opcode(inst) === Op.G_SEXTLOAD;
    const inLanes = emitter.inLanes(result);
    const loaded = fn.type(result) === Type.S64 && bytes < 8 ? emitter.newReg(Type.S32, inLanes) : result;
    if (inLanes) this.access(inst, space, (isSigned ? SIGNED_LOADS : LOADS)[log2(bytes)], loaded, NO_REG, cache);
    else {
      const address = fn.reg(inst, 1);
      const offset = this.constantPart(address);
      const fits = offset >= 0 && offset < MAX_SCALAR_OFFSET && offset % 4 === 0;
      const base = this.separateOffset(address, fits);
      emitter.emit(bytes === 8 ? Amdgpu.S_LOAD_DWORDX2_IMM : Amdgpu.S_LOAD_DWORD_IMM, loaded, base, smallImm(this.offset));
      fn.setMemory(emitter.builder.last, fn.memory(inst));
    }
    if (loaded !== result)
      emitter.builder
        .start(isSigned ? Op.G_SEXT : Op.G_ZEXT, 1)
        .add(result)
        .add(loaded);
  }

  private store(inst: Inst, space: Space, cache: number): void {
    const { fn, emitter } = this;
    const bytes = memoryBytes(fn.memory(inst));
    let value = fn.reg(inst, 0);
    if (fn.type(value) === Type.S64 && bytes < 8) value = emitter.half(value, 0);
    const shift = bytes <= 2 ? emitter.defining(emitter.withoutCasts(value), Op.G_LSHR) : NO_INST;
    const isHigh = shift !== NO_INST && fn.constantValue(fn.reg(shift, 2)) === 16;
    this.access(inst, space, (isHigh ? HIGH_STORES : STORES)[log2(bytes)], NO_REG, isHigh ? fn.reg(shift, 1) : value, cache);
  }

  private update(inst: Inst, space: Space, cache: number): void {
    const { fn, emitter } = this;
    const old = fn.reg(inst, 0);
    const bits = sizeInBits(fn.type(old));
    const wide = bits === 64 ? '_X2' : '';
    if (fn.opcode(inst) === Op.G_ATOMICRMW) {
      const kind: AtomicOperation = smallImmValue(fn.operand(inst, 3));
      const [name, localName, letter] = ATOMIC_NAMES[kind] as readonly [string, string, string];
      const returns = fn.useCount(old) > 0 || kind === AtomicOperation.Xchg ? '_RTN' : '';
      const operation = new Operation(
        `ATOMIC_${name}${letter === 'F' ? `_F${bits}` : wide}`,
        `${localName}${returns}_${letter}${bits}`,
        returns,
      );
      this.access(inst, space, operation, returns ? old : NO_REG, fn.reg(inst, 2), cache);
      return;
    }
    const [expected, value] = [fn.reg(inst, 3), fn.reg(inst, 4)];
    const exchange = new Operation(`ATOMIC_CMPSWAP${wide}`, `CMPST_RTN_B${bits}`, '_RTN');
    if (space === Space.Local) {
      this.matchLocal(fn.reg(inst, 2));
      emitter.emit(exchange.opcode(Addressing.Local), old, this.vector, expected, value, smallImm(this.offset));
      fn.setMemory(emitter.builder.last, fn.memory(inst));
    } else {
      const both = emitter.join(fn.newReg(Type.None, tupleClass(AmdgpuBank.VectorBank, bits / 16)), value, expected);
      this.access(inst, space, exchange, old, both, cache);
    }
    emitter.builder.start(Op.G_ICMP, 1).add(fn.reg(inst, 1)).add(smallImm(Predicate.EQ)).add(old).add(expected);
  }

  /** `result` and `data` may be `NO_REG`. */
  private access(inst: Inst, space: Space, operation: Operation, result: Reg, data: Reg, cache: number): void {
    const { fn, emitter } = this;
    const { builder } = emitter;
    const access = fn.memory(inst);
    const address = fn.reg(inst, addressIndex(fn.opcode(inst)));
    const addressing =
      space === Space.Local
        ? this.matchLocal(address)
        : space === Space.Private
          ? this.matchPrivate(address)
          : this.matchWide(address, space);
    const { vector, scalar, offset } = this;
    // Two words at once would be slow in local memory, and one instruction can take them apart.
    if (space === Space.Local && memoryBytes(access) === 8 && memoryAlignment(access) === 4 && offset % 4 === 0 && offset < 255 * 4) {
      const operands = result ? [result, vector] : [vector, emitter.half(data, 0), emitter.half(data, 1)];
      emit(builder, result ? Amdgpu.DS_READ2_B32 : Amdgpu.DS_WRITE2_B32, ...operands, smallImm(offset / 4), smallImm(offset / 4 + 1));
    } else {
      builder.start(operation.opcode(addressing), result === NO_REG ? 0 : 1);
      if (result !== NO_REG) builder.add(result);
      if (vector !== NO_REG) builder.add(vector);
      if (data !== NO_REG) builder.add(data);
      if (scalar !== NO_REG) builder.add(scalar);
      builder.add(smallImm(offset));
      if (space !== Space.Local) builder.add(smallImm(cache));
    }
    fn.setMemory(builder.last, access);
  }

  /** The constant that `address` adds to something; else NaN. */
  private constantPart(address: Reg): number {
    const sum = this.emitter.defining(address, Op.G_ADD);
    return sum === NO_INST ? Number.NaN : this.fn.constantValue(this.fn.reg(sum, 2));
  }

  /** Makes `offset` the constant part if that `fits`, and returns the rest of the address. */
  private separateOffset(address: Reg, fits: boolean): Reg {
    this.offset = fits ? this.constantPart(address) : 0;
    return fits ? this.fn.reg(this.fn.definition(address), 1) : address;
  }

  private matchLocal(address: Reg): Addressing {
    const constant = this.fn.constantValue(address);
    this.scalar = NO_REG;
    this.vector = this.separateOffset(address, fitsOffset(Space.Local, this.constantPart(address)));
    if (fitsOffset(Space.Local, constant)) {
      this.vector = this.emitter.constant(0);
      this.offset = constant;
    }
    return Addressing.Local;
  }

  /** The hardware checks the base's range before it adds the offset, so only a stack object's address is safe as a base. */
  private matchPrivate(address: Reg): Addressing {
    const { fn, emitter } = this;
    const base = this.separateOffset(address, fitsOffset(Space.Private, this.constantPart(address)));
    const isObject = fn.definingOpcode(base) === Op.G_FRAME_INDEX;
    if (!isObject) this.offset = 0;
    this.vector = emitter.inLanes(address) && !isObject ? address : NO_REG;
    this.scalar = isObject ? fn.operand(fn.definition(base), 1) : this.vector === NO_REG ? address : NO_REG;
    return this.scalar === NO_REG ? Addressing.Private : Addressing.PrivateScalar;
  }

  /** A global address may be a scalar base plus an unsigned word for each lane. */
  private matchWide(address: Reg, space: Space): Addressing {
    const { fn, emitter } = this;
    const base = this.separateOffset(address, fitsOffset(space, this.constantPart(address)));
    const isScalar = space !== Space.Flat && !emitter.inLanes(base);
    this.vector = isScalar ? emitter.constant(0) : base;
    this.scalar = isScalar ? base : NO_REG;
    if (space === Space.Flat) return Addressing.Flat;
    const sum = emitter.defining(base, Op.G_ADD);
    for (let side = 1; side <= 2 && sum !== NO_INST; side++) {
      const extension = emitter.defining(fn.reg(sum, side), Op.G_ZEXT);
      if (extension === NO_INST || emitter.inLanes(fn.reg(sum, 3 - side))) continue;
      this.vector = fn.reg(extension, 1);
      this.scalar = fn.reg(sum, 3 - side);
    }
    return this.scalar === NO_REG ? Addressing.Global : Addressing.GlobalScalar;
  }
}
