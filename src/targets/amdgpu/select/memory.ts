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

const SIZE_NAMES: Readonly<Record<number, string>> = { 1: 'BYTE', 2: 'SHORT', 4: 'DWORD', 8: 'DWORDX2' };

/** Nothing beyond a work-group shares local memory, and nothing at all private memory. */
function scopeOf(access: Memory, space: Space): Scope {
  const flags = memoryFlags(access);
  if (flags & MemoryFlag.SingleThread || space === Space.Private || memoryOrdering(access) < Ordering.Monotonic) return Scope.Wave;
  if (flags & MemoryFlag.Group || space === Space.Local) return Scope.Group;
  return flags & MemoryFlag.Device ? Scope.Device : Scope.System;
}

export class MemoryAccesses {
  private readonly fn: MachineFunction;
  // The address that `matchAddress` found. Either register may be absent.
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
    if (!inLanes) {
      const base = this.separateOffset(fn.reg(inst, 1), (offset) => offset >= 0 && offset < MAX_SCALAR_OFFSET && offset % 4 === 0);
      emitter.emit(bytes === 8 ? Amdgpu.S_LOAD_DWORDX2_IMM : Amdgpu.S_LOAD_DWORD_IMM, loaded, base, smallImm(this.offset));
      fn.setMemory(emitter.builder.last, fn.memory(inst));
    } else if (space !== Space.Local)
      this.access(inst, space, `LOAD_${bytes < 4 ? (isSigned ? 'S' : 'U') : ''}${SIZE_NAMES[bytes]}`, '', loaded, [], cache);
    else this.accessLocal(inst, `READ_${bytes >= 4 ? 'B' : isSigned ? 'I' : 'U'}${8 * bytes}`, loaded, []);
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
    const high = shift !== NO_INST && fn.constantValue(fn.reg(shift, 2)) === 16 ? '_D16_HI' : '';
    if (high) value = fn.reg(shift, 1);
    if (space === Space.Local) this.accessLocal(inst, `WRITE_B${8 * bytes}${high}`, NO_REG, [value]);
    else this.access(inst, space, `STORE_${SIZE_NAMES[bytes]}${high}`, '', NO_REG, [value], cache);
  }

  private update(inst: Inst, space: Space, cache: number): void {
    const { fn, emitter } = this;
    const old = fn.reg(inst, 0);
    const bits = sizeInBits(fn.type(old));
    const wide = bits === 64 ? '_X2' : '';
    if (fn.opcode(inst) === Op.G_ATOMICRMW) {
      const operation: AtomicOperation = smallImmValue(fn.operand(inst, 3));
      const [name, localName, letter] = ATOMIC_NAMES[operation] as readonly [string, string, string];
      const returns = fn.useCount(old) > 0 || localName === 'WRXCHG' ? '_RTN' : '';
      const [result, data] = [returns ? old : NO_REG, [fn.reg(inst, 2)]];
      if (space === Space.Local) this.accessLocal(inst, `${localName}${returns}_${letter}${bits}`, result, data);
      else this.access(inst, space, `ATOMIC_${name}${letter === 'F' ? `_F${bits}` : wide}`, returns, result, data, cache);
      return;
    }
    const [expected, value] = [fn.reg(inst, 3), fn.reg(inst, 4)];
    if (space === Space.Local) this.accessLocal(inst, `CMPST_RTN_B${bits}`, old, [expected, value]);
    else {
      const both = emitter.join(fn.newReg(Type.None, tupleClass(AmdgpuBank.VectorBank, bits / 16)), [value, expected]);
      this.access(inst, space, `ATOMIC_CMPSWAP${wide}`, '_RTN', old, [both], cache);
    }
    emitter.builder.start(Op.G_ICMP, 1).add(fn.reg(inst, 1)).add(smallImm(Predicate.EQ)).add(old).add(expected);
  }

  /** Sets `offset`, and returns the rest of the address. */
  private separateOffset(address: Reg, fits: (offset: number) => boolean): Reg {
    const { fn } = this;
    const sum = this.emitter.defining(address, Op.G_ADD);
    const offset = sum === NO_INST ? Number.NaN : fn.constantValue(fn.reg(sum, 2));
    this.offset = fits(offset) ? offset : 0;
    return fits(offset) ? fn.reg(sum, 1) : address;
  }

  private accessLocal(inst: Inst, name: string, result: Reg, data: readonly Reg[]): void {
    const { fn, emitter } = this;
    const address = fn.reg(inst, addressIndex(fn.opcode(inst)));
    let base = this.separateOffset(address, (offset) => fitsOffset(Space.Local, offset));
    if (fitsOffset(Space.Local, fn.constantValue(address))) [base, this.offset] = [emitter.constant(0), fn.constantValue(address)];
    const { offset } = this;
    // Two words at once would be slow, and one instruction can take them apart.
    const isSplit = name.endsWith('B64') && memoryAlignment(fn.memory(inst)) === 4 && offset % 4 === 0 && offset < 255 * 4;
    const parts = [smallImm(offset / 4), smallImm(offset / 4 + 1)];
    if (!isSplit) this.build(inst, `DS_${name}`, result, [base, ...data, smallImm(offset)]);
    else if (result) this.build(inst, 'DS_READ2_B32', result, [base, ...parts]);
    else this.build(inst, 'DS_WRITE2_B32', result, [base, emitter.half(data[0], 0), emitter.half(data[0], 1), ...parts]);
  }

  private access(inst: Inst, space: Space, name: string, suffix: string, result: Reg, data: readonly Reg[], cache: number): void {
    const address = this.fn.reg(inst, addressIndex(this.fn.opcode(inst)));
    if (space === Space.Private) this.matchPrivate(address);
    else this.matchWide(address, space);
    const segment = space === Space.Flat ? 'FLAT' : space === Space.Private ? 'SCRATCH' : 'GLOBAL';
    const sources = [this.vector, ...data, this.scalar].filter((operand) => operand !== NO_REG);
    this.build(inst, `${segment}_${name}${this.scalar === NO_REG ? '' : '_SADDR'}${suffix}`, result, [
      ...sources,
      smallImm(this.offset),
      smallImm(cache),
    ]);
  }

  private build(inst: Inst, name: string, result: Reg, sources: readonly Operand[]): void {
    const { builder } = this.emitter;
    emit(builder, opcodeNamed(name) as Amdgpu, ...(result === NO_REG ? sources : [result, ...sources]));
    this.fn.setMemory(builder.last, this.fn.memory(inst));
  }

  /** The hardware checks the base's range before it adds the offset, so only a stack object's address is safe as a base. */
  private matchPrivate(address: Reg): void {
    const { fn, emitter } = this;
    const base = this.separateOffset(address, (offset) => fitsOffset(Space.Private, offset));
    const isObject = fn.definingOpcode(base) === Op.G_FRAME_INDEX;
    if (!isObject) this.offset = 0;
    this.vector = emitter.inLanes(address) && !isObject ? address : NO_REG;
    this.scalar = isObject ? fn.operand(fn.definition(base), 1) : this.vector === NO_REG ? address : NO_REG;
  }

  /** A global address may be a scalar base plus an unsigned word for each lane. */
  private matchWide(address: Reg, space: Space): void {
    const { fn, emitter } = this;
    const base = this.separateOffset(address, (offset) => fitsOffset(space, offset));
    [this.vector, this.scalar] = [base, NO_REG];
    if (space === Space.Flat) return;
    if (!emitter.inLanes(base)) [this.vector, this.scalar] = [emitter.constant(0), base];
    const sum = emitter.defining(base, Op.G_ADD);
    for (let side = 1; side <= 2 && sum !== NO_INST; side++) {
      const extension = emitter.defining(fn.reg(sum, side), Op.G_ZEXT);
      if (extension !== NO_INST && !emitter.inLanes(fn.reg(sum, 3 - side)))
        [this.vector, this.scalar] = [fn.reg(extension, 1), fn.reg(sum, 3 - side)];
    }
  }
}
