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
import { type Inst, NO_BLOCK, NO_INST, type Operand, type Reg, smallImm, smallImmValue } from '../../mir/operands.ts';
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
/** The instructions with two addresses count each offset in elements, or in strides of 64. */
const MAX_PAIR_OFFSET = 255;
const STRIDES = [1, 64];

export class AccessMerger implements Pass {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly families = new Map<number, Family>();
  private readonly groups = new Map<string, Group>();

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
      this.close(() => true);
    }
  }

  private visit(inst: Inst, position: number): void {
    const { fn, groups } = this;
    const access = fn.memory(inst);
    const isPlain = access !== NO_MEMORY && isPlainAccess(access);
    const isHalf = fn.opcode(inst) === Amdgpu.DS_READ_U16;
    const family = isPlain && (!isHalf || fn.type(fn.reg(inst, 0)) === Type.F16) ? this.families.get(fn.opcode(inst)) : undefined;
    const key = family ? `${FAMILIES.indexOf(family)} ${family.base.map((index) => this.nameOf(fn.reg(inst, index)))}` : '';
    const offset = family ? smallImmValue(fn.operand(inst, family.offset)) : 0;
    const bytes = memoryBytes(access);
    const own = groups.get(key);
    const writes = (fn.traits(inst) & (Trait.MayStore | Trait.SideEffects)) !== 0;
    const space: Space = isPlain ? addressSpace(access) : Space.Flat;
    if (own && (own.accesses.length === MAX_GROUP || (writes && own.accesses.some((other) => overlap(other, offset, bytes))))) {
      this.close((group) => group === own);
    }
    // What scalar loads read never changes.
    this.close(
      ({ family: other }) => other.space !== Space.Constant && (writes || !other.isLoad) && (space === Space.Flat || space === other.space),
      own,
    );
    if (fn.traits(inst) & Trait.Call) this.close(() => true);
    if (!family) return;
    if (!groups.has(key)) groups.set(key, { family, accesses: [] });
    groups.get(key)?.accesses.push({ inst, position, offset, bytes });
  }

  /** Equal constants need not be one register. */
  private nameOf(base: Reg): string {
    const inst = this.fn.definition(base);
    return this.fn.opcode(inst) === Amdgpu.VECTOR_CONSTANT32 ? `#${this.fn.operand(inst, 1)}` : `${base}`;
  }

  private close(isBlocked: (group: Group) => boolean, except?: Group): void {
    for (const [key, group] of this.groups) {
      if (group === except || !isBlocked(group)) continue;
      this.groups.delete(key);
      if (group.accesses.length > 1) this.mergeGroup(group);
    }
  }

  private mergeGroup({ family, accesses }: Group): void {
    const left: Access[] = [];
    accesses.sort((a, b) => a.offset - b.offset);
    while (accesses.length > 0) {
      let run: Access[] = [];
      const words = family.widths.find((width) => {
        run = this.runOf(family, accesses, 4 * width);
        return run.length > 1;
      });
      if (words === undefined) left.push(accesses.shift() as Access);
      else {
        this.replace(family, run, family.name(words), words, [run[0].offset]);
        accesses.splice(0, accesses.length, ...accesses.filter((access) => !run.includes(access)));
      }
    }
    if (family.space === Space.Local) this.pairUp(family, left);
  }

  /** The accesses that make up `bytes` bytes from the first one's offset. Scalar loads may leave gaps, which cost them little. */
  private runOf(family: Family, accesses: readonly Access[], bytes: number): Access[] {
    const [first] = accesses;
    const isScalar = family.space === Space.Constant;
    // Local memory is slow at any width below its natural alignment. That costs nothing more if the parts are misaligned too.
    const alignment = memoryAlignment(this.fn.memory(first.inst));
    if (family.space === Space.Local && alignment < (bytes > 8 ? 16 : bytes) && alignment >= first.bytes) return [];
    const run: Access[] = [];
    let [end, used] = [0, 0];
    for (const access of accesses) {
      const start = access.offset - first.offset;
      if (start + access.bytes > bytes) break;
      if (start < end || start % access.bytes !== 0 || (!isScalar && Math.abs(access.position - first.position) > MAX_DISTANCE)) continue;
      if (start > end && !isScalar) break;
      run.push(access);
      [end, used] = [start + access.bytes, used + access.bytes];
    }
    const isWithin = isScalar && accesses.some(({ offset }) => offset >= first.offset + bytes - 4 && offset < first.offset + 2 * bytes);
    return (end === bytes || isWithin) && 2 * used > bytes ? run : [];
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

function overlap(access: Access, offset: number, bytes: number): boolean {
  return access.offset < offset + bytes && offset < access.offset + access.bytes;
}
