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
import { emit, opcodeNamed } from './build.ts';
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
  readonly name: (words: number) => string;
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

const dwords = (words: number): string => (words === 1 ? 'DWORD' : `DWORDX${words}`);
const VECTOR_WIDTHS = [4, 3, 2, 1];
// biome-ignore format: a table
const FAMILIES: readonly Family[] = [
  { space: Space.Constant, isLoad: true, widths: [16, 8, 4, 2, 1], name: (words) => `S_LOAD_${dwords(words)}_IMM`, base: [1], data: 0, offset: 2 },
  { space: Space.Global, isLoad: true, widths: VECTOR_WIDTHS, name: (words) => `GLOBAL_LOAD_${dwords(words)}`, base: [1], data: 0, offset: 2 },
  { space: Space.Global, isLoad: true, widths: VECTOR_WIDTHS, name: (words) => `GLOBAL_LOAD_${dwords(words)}_SADDR`, base: [1, 2], data: 0, offset: 3 },
  { space: Space.Global, isLoad: false, widths: VECTOR_WIDTHS, name: (words) => `GLOBAL_STORE_${dwords(words)}`, base: [0], data: 1, offset: 2 },
  { space: Space.Global, isLoad: false, widths: VECTOR_WIDTHS, name: (words) => `GLOBAL_STORE_${dwords(words)}_SADDR`, base: [0, 2], data: 1, offset: 3 },
  { space: Space.Local, isLoad: true, widths: VECTOR_WIDTHS, name: (words) => `DS_READ_B${32 * words}`, base: [1], data: 0, offset: 2 },
  { space: Space.Local, isLoad: false, widths: VECTOR_WIDTHS, name: (words) => `DS_WRITE_B${32 * words}`, base: [0], data: 1, offset: 2 },
];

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
  private readonly members: Access[] = [];

  constructor(context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    for (const family of FAMILIES) for (const words of family.widths) this.families.set(opcodeNamed(family.name(words)) as number, family);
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
    const group = this.groups.splice(index, 1)[0];
    if (group.accesses.length > 1) this.mergeGroup(group);
  }

  private mergeGroup({ family, accesses }: Group): void {
    const { widths } = family;
    const left: Access[] = [];
    accesses.sort((a, b) => a.offset - b.offset);
    for (let first = 0; first < accesses.length; first++) {
      if (this.isMerged(accesses[first])) continue;
      let width = 0;
      while (width < widths.length && !this.findRun(family, accesses, first, 4 * widths[width])) width++;
      if (width === widths.length) left.push(accesses[first]);
      else this.replace(family, this.members, family.name(widths[width]), widths[width], [accesses[first].offset]);
    }
    if (family.space === Space.Local && left.length > 1) this.pairUp(family, left);
  }

  private isMerged({ inst }: Access): boolean {
    return this.fn.blockOf(inst) === NO_BLOCK;
  }

  /** Lists in `members` the accesses that make up `bytes` bytes from the one at `index` on. Scalar loads may leave gaps, which cost them little. */
  private findRun(family: Family, accesses: readonly Access[], index: number, bytes: number): boolean {
    const run = this.members;
    const first = accesses[index];
    const isScalar = family.space === Space.Constant;
    // Local memory is slow at any width below its natural alignment. That costs nothing more if the parts are misaligned too.
    const alignment = memoryAlignment(this.fn.memory(first.inst));
    if (family.space === Space.Local && alignment < (bytes > 8 ? 16 : bytes) && alignment >= first.bytes) return false;
    run.length = 0;
    let end = 0;
    let used = 0;
    let at = index;
    for (; at < accesses.length; at++) {
      const access = accesses[at];
      const start = access.offset - first.offset;
      if (start + access.bytes > bytes || (start > end && !isScalar)) break;
      const isFar = !isScalar && Math.abs(access.position - first.position) > MAX_DISTANCE;
      if (start < end || start % access.bytes !== 0 || isFar || this.isMerged(access)) continue;
      run.push(access);
      end = start + access.bytes;
      used += access.bytes;
    }
    const isWithin = isScalar && at < accesses.length && accesses[at].offset < first.offset + 2 * bytes;
    return run.length > 1 && (end === bytes || isWithin) && 2 * used > bytes;
  }

  private pairUp(family: Family, accesses: Access[]): void {
    const isWhole = (access: Access): boolean =>
      (access.bytes === 4 || access.bytes === 8) && memoryAlignment(this.fn.memory(access.inst)) >= access.bytes;
    const waiting = accesses.filter(isWhole).sort((a, b) => a.position - b.position);
    for (let first = waiting.shift(); first; first = waiting.shift()) {
      const { bytes, position } = first;
      for (const stride of STRIDES) {
        const fits = ({ offset }: Access): boolean => offset % (bytes * stride) === 0 && offset <= MAX_PAIR_OFFSET * bytes * stride;
        const index = fits(first)
          ? waiting.findIndex((other) => other.bytes === bytes && other.position - position <= MAX_DISTANCE && fits(other))
          : -1;
        if (index < 0) continue;
        const pair = [first, ...waiting.splice(index, 1)];
        const name = `DS_${family.isLoad ? 'READ' : 'WRITE'}2${stride === 1 ? '' : 'ST64'}_B${8 * bytes}`;
        this.replace(
          family,
          pair,
          name,
          bytes / 2,
          pair.map(({ offset }) => offset / bytes / stride),
        );
        break;
      }
    }
  }

  /** With two `offsets`, the values follow one another wherever they are in memory. */
  private replace(family: Family, run: readonly Access[], name: string, words: number, offsets: readonly number[]): void {
    const { fn, builder } = this;
    const { inst } = run.reduce((a, b) => (a.position < b.position === family.isLoad ? a : b));
    const bank = family.space === Space.Constant ? AmdgpuBank.ScalarBank : AmdgpuBank.VectorBank;
    const tuple = fn.newReg(Type.None, tupleClass(bank, words));
    const operands: Operand[] = [];
    for (const index of family.base) operands[index] = fn.operand(inst, index);
    operands[family.data] = tuple;
    builder.before(inst);
    if (!family.isLoad) {
      const values = run.map((access) => fn.reg(access.inst, family.data));
      if (offsets.length > 1) operands.splice(family.data, 1, ...values);
      else {
        builder.start(Op.REG_SEQUENCE, 1).add(tuple);
        for (const value of values) builder.add(value);
      }
    }
    emit(builder, opcodeNamed(name) as Amdgpu, ...operands, ...offsets.map(smallImm));
    fn.setMemory(builder.last, memoryPart(fn.memory(run[0].inst), 0, 4 * words));
    if (family.isLoad) this.distribute(run, tuple, words, offsets.length > 1, tupleClass(bank, 1) as RegClass);
    for (const access of run) fn.erase(access.inst);
  }

  private distribute(run: readonly Access[], tuple: Reg, words: number, isPacked: boolean, wordClass: RegClass): void {
    const { fn, builder } = this;
    const parts: Reg[] = [];
    let end = 0;
    const fillUpTo = (start: number): void => {
      for (; end < start; end += 4) parts.push(fn.newReg(Type.S32, wordClass));
    };
    const shifted: [Access, Reg][] = [];
    for (const access of run) {
      const start = isPacked ? end : access.offset - run[0].offset;
      if (start % 4 !== 0) shifted.push([access, parts[parts.length - 1]]);
      else {
        fillUpTo(start);
        parts.push(fn.reg(access.inst, 0));
        end += Math.max(access.bytes, 4);
      }
    }
    fillUpTo(4 * words);
    builder.start(Op.REG_SPLIT, parts.length);
    for (const operand of [...parts, tuple]) builder.add(operand);
    for (const [{ inst }, word] of shifted) emit(builder.before(inst), Amdgpu.V_LSHRREV_B32_e64, fn.reg(inst, 0), smallImm(16), word);
  }
}

function overlaps(accesses: readonly Access[], offset: number, bytes: number): boolean {
  return accesses.some((access) => access.offset < offset + bytes && offset < access.offset + access.bytes);
}
