/**
 * Merges loads or stores at nearby offsets from one base into wider ones, within each block. A load moves up to the first of its
 * run, and a store down to the last, so a group is closed by whatever they may not pass.
 */
import type { Context, Pass } from '../../codegen/context.ts';
import { Trait } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { addressSpace, isPlainAccess, memoryAlignment, memoryBytes, memoryPart, NO_MEMORY } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, NO_REG, type Operand, type Reg, smallImm, smallImmValue } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import { emit } from './build.ts';
import { Amdgpu } from './generated/instructions.ts';
import { AmdgpuBank } from './generated/registers.ts';
import { tupleClass } from './registers.ts';
import { Space } from './spaces.ts';

/** Instructions that differ only in their width. */
interface Family {
  readonly space: Space;
  readonly isLoad: boolean;
  /** In words, widest first. */
  readonly widths: readonly number[];
  /** By width. */
  readonly opcodes: readonly Amdgpu[];
  /** The operands that make up the base, and those with the value and the offset. */
  readonly base: readonly number[];
  readonly data: number;
  readonly offset: number;
}

interface Access {
  readonly inst: Inst;
  /** Its place in the block. */
  readonly position: number;
  readonly offset: number;
  readonly bytes: number;
}

interface Group {
  readonly family: Family;
  /** The registers of the base, or the immediates of constant ones. */
  readonly base: Operand;
  readonly secondBase: Operand;
  readonly accesses: Access[];
}

const VECTOR_WIDTHS = [4, 3, 2, 1];
// biome-ignore format: a table
const FAMILIES: readonly Family[] = [
  { space: Space.Constant, isLoad: true, widths: [16, 8, 4, 2, 1], base: [1], data: 0, offset: 2,
    opcodes: [Amdgpu.S_LOAD_DWORDX16_IMM, Amdgpu.S_LOAD_DWORDX8_IMM, Amdgpu.S_LOAD_DWORDX4_IMM, Amdgpu.S_LOAD_DWORDX2_IMM, Amdgpu.S_LOAD_DWORD_IMM] },
  { space: Space.Global, isLoad: true, widths: VECTOR_WIDTHS, base: [1], data: 0, offset: 2,
    opcodes: [Amdgpu.GLOBAL_LOAD_DWORDX4, Amdgpu.GLOBAL_LOAD_DWORDX3, Amdgpu.GLOBAL_LOAD_DWORDX2, Amdgpu.GLOBAL_LOAD_DWORD] },
  { space: Space.Global, isLoad: true, widths: VECTOR_WIDTHS, base: [1, 2], data: 0, offset: 3,
    opcodes: [Amdgpu.GLOBAL_LOAD_DWORDX4_SADDR, Amdgpu.GLOBAL_LOAD_DWORDX3_SADDR, Amdgpu.GLOBAL_LOAD_DWORDX2_SADDR, Amdgpu.GLOBAL_LOAD_DWORD_SADDR] },
  { space: Space.Global, isLoad: false, widths: VECTOR_WIDTHS, base: [0], data: 1, offset: 2,
    opcodes: [Amdgpu.GLOBAL_STORE_DWORDX4, Amdgpu.GLOBAL_STORE_DWORDX3, Amdgpu.GLOBAL_STORE_DWORDX2, Amdgpu.GLOBAL_STORE_DWORD] },
  { space: Space.Global, isLoad: false, widths: VECTOR_WIDTHS, base: [0, 2], data: 1, offset: 3,
    opcodes: [Amdgpu.GLOBAL_STORE_DWORDX4_SADDR, Amdgpu.GLOBAL_STORE_DWORDX3_SADDR, Amdgpu.GLOBAL_STORE_DWORDX2_SADDR, Amdgpu.GLOBAL_STORE_DWORD_SADDR] },
  { space: Space.Local, isLoad: true, widths: VECTOR_WIDTHS, base: [1], data: 0, offset: 2,
    opcodes: [Amdgpu.DS_READ_B128, Amdgpu.DS_READ_B96, Amdgpu.DS_READ_B64, Amdgpu.DS_READ_B32] },
  { space: Space.Local, isLoad: false, widths: VECTOR_WIDTHS, base: [0], data: 1, offset: 2,
    opcodes: [Amdgpu.DS_WRITE_B128, Amdgpu.DS_WRITE_B96, Amdgpu.DS_WRITE_B64, Amdgpu.DS_WRITE_B32] },
];
/** By the stride, and then by the size of an element. */
const PAIR_LOADS = [Amdgpu.DS_READ2_B32, Amdgpu.DS_READ2_B64, Amdgpu.DS_READ2ST64_B32, Amdgpu.DS_READ2ST64_B64];
const PAIR_STORES = [Amdgpu.DS_WRITE2_B32, Amdgpu.DS_WRITE2_B64, Amdgpu.DS_WRITE2ST64_B32, Amdgpu.DS_WRITE2ST64_B64];

/** A value that is loaded early, or stored late, takes a register for that long. */
const MAX_DISTANCE = 48;
const MAX_GROUP = 64;
const MAX_OPEN_GROUPS = 16;
/** The instructions with two addresses count each offset in elements, or in strides of 64. */
const MAX_PAIR_OFFSET = 255;
const STRIDES = [1, 64];

export class AccessMerger implements Pass {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly families = new Map<number, Family>();
  private readonly groups: Group[] = [];
  /** The first `memberCount` are the accesses that are about to become one. */
  private readonly members: Access[] = [];
  private memberCount = 0;
  private readonly parts = new IntList<Reg>();

  constructor(context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    for (const family of FAMILIES) for (const opcode of family.opcodes) this.families.set(opcode, family);
    this.families.set(Amdgpu.DS_READ_U16, this.families.get(Amdgpu.DS_READ_B32) as Family);
  }

  run(): void {
    const { fn } = this;
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
      for (let inst = fn.firstInst(block), position = 0; inst !== NO_INST; position++) {
        const next = fn.instAfter(inst);
        if (fn.traits(inst) & (Trait.MayLoad | Trait.MayStore | Trait.SideEffects)) this.visit(inst, position);
        inst = next;
      }
      while (this.groups.length > 0) this.close(0);
    }
  }

  private visit(inst: Inst, position: number): void {
    const { fn, groups } = this;
    const access = fn.memory(inst);
    const isPlain = access !== NO_MEMORY && isPlainAccess(access);
    const isHalf = fn.opcode(inst) === Amdgpu.DS_READ_U16;
    const family = isPlain && (!isHalf || fn.type(fn.reg(inst, 0)) === Type.F16) ? this.families.get(fn.opcode(inst)) : undefined;
    const base = family ? this.identity(inst, family.base[0]) : NO_REG;
    const secondBase = family ? this.identity(inst, family.base[family.base.length - 1]) : NO_REG;
    const offset = family ? smallImmValue(fn.operand(inst, family.offset)) : 0;
    const bytes = memoryBytes(access);
    const traits = fn.traits(inst);
    const writes = (traits & (Trait.MayStore | Trait.SideEffects)) !== 0;
    const space: Space = isPlain ? addressSpace(access) : Space.Flat;
    let own: Group | undefined;
    for (let at = groups.length - 1; at >= 0; at--) {
      const group = groups[at];
      const other = group.family;
      if (other === family && group.base === base && group.secondBase === secondBase) {
        if (group.accesses.length === MAX_GROUP || (writes && overlaps(group.accesses, offset, bytes))) this.close(at);
        else own = group;
      } else if (other.space === Space.Constant) {
        // What scalar loads read never changes.
        if (traits & Trait.Call) this.close(at);
      } else if ((writes || !other.isLoad) && (space === Space.Flat || space === other.space)) this.close(at);
    }
    if (!family) return;
    const entry = { inst, position, offset, bytes };
    if (own) own.accesses.push(entry);
    else if (groups.push({ family, base, secondBase, accesses: [entry] }) > MAX_OPEN_GROUPS) this.close(0);
  }

  /** Equal constants need not be one register. */
  private identity(access: Inst, index: number): Operand {
    const { fn } = this;
    const inst = fn.definition(fn.reg(access, index));
    return fn.opcode(inst) === Amdgpu.VECTOR_CONSTANT32 ? fn.operand(inst, 1) : fn.operand(access, index);
  }

  private close(index: number): void {
    const { groups } = this;
    const group = groups[index];
    for (let at = index + 1; at < groups.length; at++) groups[at - 1] = groups[at];
    groups.pop();
    if (group.accesses.length > 1) this.mergeGroup(group);
  }

  private mergeGroup({ family, accesses }: Group): void {
    const { widths } = family;
    const left: Access[] = [];
    putInOrder(accesses, byOffset);
    for (let first = 0; first < accesses.length; first++) {
      if (this.isMerged(accesses[first])) continue;
      let width = 0;
      while (width < widths.length && !this.findRun(family, accesses, first, 4 * widths[width])) width++;
      if (width === widths.length) left.push(accesses[first]);
      else this.replace(family, family.opcodes[width], widths[width], 0);
    }
    if (family.space === Space.Local && left.length > 1) this.pairUp(family, left);
  }

  private isMerged({ inst }: Access): boolean {
    return this.fn.blockOf(inst) === NO_BLOCK;
  }

  /** Lists in `members` the accesses that make up `bytes` bytes from the one at `index` on. Scalar loads may leave gaps, which cost them little. */
  private findRun(family: Family, accesses: readonly Access[], index: number, bytes: number): boolean {
    const first = accesses[index];
    const isScalar = family.space === Space.Constant;
    // Local memory is slow at any width below its natural alignment. That costs nothing more if the parts are misaligned too.
    const alignment = memoryAlignment(this.fn.memory(first.inst));
    if (family.space === Space.Local && alignment < (bytes > 8 ? 16 : bytes) && alignment >= first.bytes) return false;
    this.memberCount = 0;
    let end = 0;
    let used = 0;
    let at = index;
    for (; at < accesses.length; at++) {
      const access = accesses[at];
      const start = access.offset - first.offset;
      if (start + access.bytes > bytes || (start > end && !isScalar)) break;
      const isFar = !isScalar && Math.abs(access.position - first.position) > MAX_DISTANCE;
      if (start < end || start % access.bytes !== 0 || isFar || this.isMerged(access)) continue;
      this.members[this.memberCount++] = access;
      end = start + access.bytes;
      used += access.bytes;
    }
    const isWithin = isScalar && at < accesses.length && accesses[at].offset < first.offset + 2 * bytes;
    return this.memberCount > 1 && (end === bytes || isWithin) && 2 * used > bytes;
  }

  private pairUp(family: Family, accesses: Access[]): void {
    putInOrder(accesses, byPosition);
    for (let at = 0; at < accesses.length - 1; at++) {
      const first = accesses[at];
      const { bytes } = first;
      for (let kind = 0; kind < STRIDES.length && (bytes === 4 || bytes === 8); kind++) {
        const unit = bytes * STRIDES[kind];
        const second = this.canPair(first, unit) ? this.partnerOf(accesses, at, unit) : undefined;
        if (!second) continue;
        this.members[0] = first;
        this.members[1] = second;
        this.memberCount = 2;
        this.replace(family, (family.isLoad ? PAIR_LOADS : PAIR_STORES)[2 * kind + (bytes >> 3)], bytes >> 1, unit);
      }
    }
  }

  private partnerOf(accesses: readonly Access[], index: number, unit: number): Access | undefined {
    const { bytes, position } = accesses[index];
    for (let at = index + 1; at < accesses.length && accesses[at].position - position <= MAX_DISTANCE; at++) {
      if (accesses[at].bytes === bytes && this.canPair(accesses[at], unit)) return accesses[at];
    }
    return undefined;
  }

  private canPair(access: Access, unit: number): boolean {
    const { offset } = access;
    if (offset % unit !== 0 || offset > MAX_PAIR_OFFSET * unit) return false;
    return !this.isMerged(access) && memoryAlignment(this.fn.memory(access.inst)) >= access.bytes;
  }

  /** Merges the `members`. With a `unit` they are a pair, each with its own offset in that unit. */
  private replace(family: Family, opcode: Amdgpu, words: number, unit: number): void {
    const { fn, builder, members, memberCount } = this;
    const { isLoad, data } = family;
    let anchor = members[0];
    for (let i = 1; i < memberCount; i++) if (members[i].position < anchor.position === isLoad) anchor = members[i];
    const bank = family.space === Space.Constant ? AmdgpuBank.ScalarBank : AmdgpuBank.VectorBank;
    const tuple = fn.newReg(Type.None, tupleClass(bank, words));
    builder.before(anchor.inst);
    if (!isLoad && unit === 0) {
      builder.start(Op.REG_SEQUENCE, 1).add(tuple);
      for (let i = 0; i < memberCount; i++) builder.add(fn.reg(members[i].inst, data));
    }
    builder.start(opcode, isLoad ? 1 : 0);
    for (let i = 0; i < family.offset; i++) {
      if (i !== data) builder.add(fn.operand(anchor.inst, i));
      else if (isLoad || unit === 0) builder.add(tuple);
      else builder.add(fn.reg(members[0].inst, data)).add(fn.reg(members[1].inst, data));
    }
    if (unit === 0) builder.add(smallImm(members[0].offset));
    else builder.add(smallImm(members[0].offset / unit)).add(smallImm(members[1].offset / unit));
    while (fn.operandCount(builder.last) < fn.machine.instructions.shape(opcode).classes.length) builder.add(smallImm(0));
    fn.setMemory(builder.last, memoryPart(fn.memory(members[0].inst), 0, 4 * words));
    if (isLoad) this.distribute(tuple, words, unit !== 0, tupleClass(bank, 1) as RegClass);
    for (let i = 0; i < memberCount; i++) fn.erase(members[i].inst);
  }

  /** The values of a pair follow one another wherever they are in memory. */
  private distribute(tuple: Reg, words: number, isPair: boolean, wordClass: RegClass): void {
    const { fn, builder, members, memberCount, parts } = this;
    const load = builder.last;
    let end = 0;
    parts.clear();
    for (let i = 0; i <= memberCount; i++) {
      const start = i === memberCount ? 4 * words : isPair ? end : members[i].offset - members[0].offset;
      if (start % 4 !== 0) {
        emit(builder.before(members[i].inst), Amdgpu.V_LSHRREV_B32_e64, fn.reg(members[i].inst, 0), smallImm(16), parts.last());
        continue;
      }
      for (; end < start; end += 4) parts.push(fn.newReg(Type.S32, wordClass));
      if (i === memberCount) break;
      parts.push(fn.reg(members[i].inst, 0));
      end += Math.max(members[i].bytes, 4);
    }
    builder.after(load).start(Op.REG_SPLIT, parts.length);
    for (let i = 0; i < parts.length; i++) builder.add(parts.get(i));
    builder.add(tuple);
  }
}

/** Most are in order already, and `sort` would copy them. */
function putInOrder(accesses: Access[], compare: (a: Access, b: Access) => number): void {
  let at = 1;
  while (at < accesses.length && compare(accesses[at - 1], accesses[at]) <= 0) at++;
  if (at < accesses.length) accesses.sort(compare);
}

function byOffset(a: Access, b: Access): number {
  return a.offset - b.offset;
}

function byPosition(a: Access, b: Access): number {
  return a.position - b.position;
}

function overlaps(accesses: readonly Access[], offset: number, bytes: number): boolean {
  return accesses.some((access) => access.offset < offset + bytes && offset < access.offset + access.bytes);
}
