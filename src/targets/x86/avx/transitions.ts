/**
 * Keeps AVX and SSE apart, since processors are slow to change between them while the high halves of the YMM registers are in use.
 *
 * Every SSE instruction that is left takes its VEX form. A call or a return that may follow a use of a YMM register gets a
 * `vzeroupper` before it, unless it passes one. No other high half is live there, because every call destroys them all.
 */
import type { Context, Pass } from '../../../codegen/context.ts';
import { FIRST_TARGET_OPCODE, type Shape, Trait } from '../../../mc/instructions.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Block, type Inst, isPhysical, NO_BLOCK, NO_EDGE, NO_INST, type Operand, smallImmValue } from '../../../mir/operands.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { physical } from '../registers.ts';
import type { X86Subtarget } from '../subtarget.ts';
import { isAvxOpcode, NO_TWIN, shortTwin } from './twins.ts';

/** SSE takes their mask from XMM0, and VEX names it. */
const BLENDS: Partial<Record<X86, X86>> = {
  [X86.BLENDVPSrr0]: X86.VBLENDVPSrrr,
  [X86.BLENDVPSrm0]: X86.VBLENDVPSrmr,
  [X86.BLENDVPDrr0]: X86.VBLENDVPDrrr,
  [X86.BLENDVPDrm0]: X86.VBLENDVPDrmr,
  [X86.PBLENDVBrr0]: X86.VPBLENDVBrrr,
  [X86.PBLENDVBrm0]: X86.VPBLENDVBrmr,
};

const CLEARINGS: readonly X86[] = [X86.VZEROUPPER, X86.VZEROUPPER_Int, X86.VZEROALL];

export class Transitions implements Pass {
  private readonly fn: MachineFunction;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  run(): void {
    if (!(this.context.subtarget as X86Subtarget).features.has(Feature.AVX)) return;
    const { fn } = this;
    const { graph } = fn;
    const users: Block[] = [];
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      let usesHighHalves = false;
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
        if (fn.opcode(inst) >= FIRST_TARGET_OPCODE) this.useVex(inst);
        usesHighHalves ||= namesYmm(fn, inst);
      }
      if (usesHighHalves) users.push(block);
    }

    const enteredInUse = new Set<Block>();
    const spread = (block: Block, inUse: boolean): void => {
      if (!this.clearBeforeExits(block, inUse)) return;
      for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) enteredInUse.add(graph.to(edge));
    };
    for (const block of users) spread(block, false);
    for (const block of enteredInUse) spread(block, true);
  }

  /** Takes whether high halves may be in use at the start of the block, and gives that for its end. */
  private clearBeforeExits(block: Block, atStart: boolean): boolean {
    const { fn, builder } = this.context;
    let inUse = atStart;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (namesYmm(fn, inst)) inUse = true;
      else if (CLEARINGS.includes(fn.opcode(inst))) inUse = false;
      else if (inUse && fn.traits(inst) & (Trait.Call | Trait.Return)) {
        builder.before(inst).start(X86.VZEROUPPER, 0);
        inUse = false;
      }
    }
    return inUse;
  }

  private useVex(inst: Inst): void {
    const { fn } = this;
    const opcode: X86 = fn.opcode(inst);
    const twin = isAvxOpcode(opcode) ? NO_TWIN : shortTwin(opcode);
    const blend = BLENDS[opcode];
    if (twin !== NO_TWIN) {
      if (fn.machine.instructions.shape(twin).classes.length > fn.operandCount(inst)) this.addOtherLanes(inst, twin);
      else fn.setOpcode(inst, twin);
    } else if (blend !== undefined) rebuild(fn, inst, blend, [...operandsOf(fn, inst), physical(X86Reg.XMM0)]);
    shorten(fn, inst);
  }

  /** A scalar's VEX form takes the other lanes from one more source, and waits for it. Its own source costs no wait. */
  private addOtherLanes(inst: Inst, twin: X86): void {
    const { fn } = this;
    const [result, ...sources] = operandsOf(fn, inst);
    const readsVector = isPhysical(sources[0]) && sources[0] >= X86Reg.XMM0 && !(fn.traits(inst) & Trait.MayLoad);
    const before = fn.instBefore(inst);
    if (readsVector && sources[0] !== result && fn.opcode(before) === X86.AVX_SET0 && fn.operand(before, 0) === result) fn.erase(before);
    rebuild(fn, inst, twin, [result, readsVector ? sources[0] : result, ...sources]);
  }
}

function namesYmm(fn: MachineFunction, inst: Inst): boolean {
  for (let at = fn.operandCount(inst) - 1; at >= 0; at--) if (isYmm(fn.operand(inst, at))) return true;
  return fn.opcode(inst) === Op.INLINE_ASM && (fn.shape(inst) as Shape).implicitDefs.some(isYmm);
}

function isYmm(operand: number): boolean {
  return operand >= X86Reg.YMM0 && operand <= X86Reg.YMM15;
}

function operandsOf(fn: MachineFunction, inst: Inst): Operand[] {
  return Array.from({ length: fn.operandCount(inst) }, (_, at) => fn.operand(inst, at));
}

function rebuild(fn: MachineFunction, inst: Inst, opcode: X86, operands: readonly Operand[]): void {
  fn.recreate(inst, opcode, 1);
  for (const operand of operands) fn.addOperand(inst, operand);
}

/** VEX takes a byte less if the last register is one of the first eight. Assemblers make the same changes, so text and object agree. */
function shorten(fn: MachineFunction, inst: Inst): void {
  const opcode = fn.opcode(inst);
  if (!isAvxOpcode(opcode)) return;
  const isHigh = (at: number): boolean => fn.machine.registers.tables.encodings[fn.reg(inst, at)] >= 8;
  if (opcode === X86.VMOVZPQILo2PQIrr && isHigh(1) && !isHigh(0)) fn.setOpcode(inst, X86.VMOVPQI2QIrr);
  const compares = opcode === X86.VCMPPSrri || opcode === X86.VCMPPDrri || opcode === X86.VCMPPSYrri || opcode === X86.VCMPPDYrri;
  // Equality, order and their opposites.
  const isSymmetric = compares ? (smallImmValue(fn.operand(inst, 3)) & 3) % 3 === 0 : fn.traits(inst) & Trait.Commutable;
  if (isSymmetric && isHigh(2) && !isHigh(1)) fn.swapOperands(inst, 1, 2);
}
