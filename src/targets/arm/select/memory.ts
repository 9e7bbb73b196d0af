/** Selects loads and stores with their addresses, and atomic operations. */

import { SMALL_OBJECT } from '../../../codegen/frame/plan.ts';
import { AddressUses } from '../../../codegen/select/address-uses.ts';
import { isSum } from '../../../codegen/select/operands.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { PLAIN } from '../../../mc/inst.ts';
import type { Reg } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { FrameKind } from '../../../mir/frame.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { acquires, MemoryFlag, memoryBytes, memoryFlags, releases } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type FrameObject, type Inst, payloadOf, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { log2 } from '../../../support/math.ts';
import { Arm } from '../generated/instructions.ts';
import { isModifiedImmediate } from '../mc/immediates.ts';
import { always, reaches, reachOf } from '../moves.ts';
import type { Sources } from './sources.ts';

/** By the logarithm of the size: the forms with an offset. */
const LOADS = [Arm.LDRBi, Arm.LDRHi, Arm.LDRi];
const SIGNED_LOADS = [Arm.LDRSBi, Arm.LDRSHi, Arm.LDRi];
const STORES = [Arm.STRBi, Arm.STRHi, Arm.STRi];

const MAX_DEPTH = 6;
/** A guess at what the spill slots will take. */
const SPILL_BYTES = 64;

export class ArmMemory {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly uses: AddressUses;
  /** About how far from the stack pointer the function's small objects end, and all of them. */
  private smallObjectsEnd = 0;
  private objectsEnd = 0;

  constructor(
    private readonly selector: Selector,
    private readonly sources: Sources,
  ) {
    this.fn = selector.fn;
    this.builder = selector.builder;
    this.uses = new AddressUses(selector.fn);
  }

  startFunction(): void {
    const { frame } = this.fn;
    this.uses.analyze(this.selector.context.optimize);
    this.smallObjectsEnd = frame.outgoingBytes;
    this.objectsEnd = frame.outgoingBytes + SPILL_BYTES;
    for (let object = 0 as FrameObject; object < frame.count; object++) {
      if (frame.kind(object) !== FrameKind.Local) continue;
      this.objectsEnd += frame.size(object);
      if (frame.size(object) <= SMALL_OBJECT) this.smallObjectsEnd += frame.size(object);
    }
  }

  selectAccess(inst: Inst, generic: Op): void {
    const { fn, builder } = this;
    const access = fn.memory(inst);
    const value = fn.reg(inst, 0);
    const isStore = generic === Op.G_STORE;
    const size = log2(memoryBytes(access));
    const integers = isStore ? STORES : generic === Op.G_SEXTLOAD ? SIGNED_LOADS : LOADS;
    const opcode = fn.type(value) === Type.S32 ? integers[size] : (isStore ? Arm.VSTRS : Arm.VLDRS) + size - 2;
    if (isStore && releases(access)) builder.start(Arm.DMB_ISH, 0);
    builder.start(opcode, isStore ? 0 : 1).add(value);
    this.addAddress(opcode, fn.reg(inst, 1));
    fn.setMemory(always(builder).last, access);
    if (acquires(access)) builder.start(Arm.DMB_ISH, 0);
  }

  selectFence(inst: Inst): void {
    if (!(memoryFlags(this.fn.memory(inst)) & MemoryFlag.SingleThread)) this.builder.start(Arm.DMB_ISH, 0);
  }

  /** Builds the loop of a `G_ATOMICRMW` or a compare-exchange. */
  selectAtomic(inst: Inst, opcode: Arm): void {
    const { fn, builder } = this;
    const resultCount = opcode === Arm.ATOMIC_UPDATE ? 3 : 2;
    builder.start(opcode, resultCount).add(fn.reg(inst, 0));
    for (let i = 1; i < resultCount; i++) builder.add(fn.newReg(Type.S32));
    for (let i = fn.defCount(inst); i < fn.operandCount(inst); i++) builder.add(fn.operand(inst, i));
    fn.setMemory(builder.last, fn.memory(inst));
  }

  /** Gives the access last started its address, which may change it to the form with an index. */
  private addAddress(opcode: Arm, address: Reg): void {
    const { fn, builder, uses } = this;
    const { root } = this.selector;
    let base = address;
    let offset = 0;
    let inst = fn.definition(base);
    for (let depth = 0; depth < MAX_DEPTH && isSum(fn, inst); depth++, inst = fn.definition(base)) {
      const further = offset + fn.constantValue(fn.reg(inst, 2));
      if (!reaches(opcode, further) || !uses.foldsOffset(inst, root)) break;
      offset = further;
      base = fn.reg(inst, 1);
    }
    const leaf = fn.operand(inst, 1);
    const intoSymbol = fn.opcode(inst) === Op.G_GLOBAL_VALUE ? fn.pool.addressOffset(leaf) : 0;
    if (fn.opcode(inst) === Op.G_FRAME_INDEX && this.isNear(opcode, payloadOf(leaf) as FrameObject))
      builder.add(leaf).add(smallImm(offset));
    else if (intoSymbol !== 0 && reaches(opcode, offset + intoSymbol)) {
      // All accesses to the symbol can then share one register.
      const symbol = builder.leaf(Op.G_GLOBAL_VALUE, Type.S32, fn.pool.readdress(leaf, 0, PLAIN));
      builder.add(symbol).add(smallImm(offset + intoSymbol));
    } else if (offset === 0 && opcode < Arm.VLDRS && isSum(fn, inst) && this.takesIndex(inst)) this.addIndex(opcode, inst);
    else builder.add(base).add(smallImm(offset));
  }

  private takesIndex(sum: Inst): boolean {
    return !isModifiedImmediate(this.fn.constantValue(this.fn.reg(sum, 2))) && this.uses.foldsSum(sum, this.selector.root);
  }

  private addIndex(opcode: Arm, sum: Inst): void {
    const { fn, builder, sources } = this;
    const swaps = sources.shiftOf(fn.reg(sum, 2)) < 0 && sources.shiftOf(fn.reg(sum, 1)) >= 0;
    const index = fn.reg(sum, swaps ? 1 : 2);
    const shift = opcode < Arm.LDRHi ? sources.shiftOf(index) : -1;
    fn.setOpcode(builder.last, opcode + 1);
    builder.add(fn.reg(sum, swaps ? 2 : 1)).add(shift < 0 ? index : sources.shiftedValue(index));
    builder.add(smallImm(Math.max(shift, 0)));
  }

  /** Whether the object will probably lie within the access's reach. If not, its address is better had from the allocator. */
  private isNear(opcode: Arm, object: FrameObject): boolean {
    const { frame } = this.fn;
    const kind = frame.kind(object);
    if (kind === FrameKind.Outgoing) return frame.offset(object) + frame.size(object) <= reachOf(opcode);
    if (kind === FrameKind.Incoming) return opcode === Arm.LDRi || this.objectsEnd + frame.offset(object) <= reachOf(opcode);
    return (frame.size(object) <= SMALL_OBJECT ? this.smallObjectsEnd : this.objectsEnd) <= reachOf(opcode);
  }
}
