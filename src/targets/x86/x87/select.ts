/**
 * Arithmetic on `long double`. Its values live in XMM registers, and the x87 stack is empty between any two operations:
 * each pushes its operands through a stack temporary, computes, and pops its result. An operand that is loaded or computed
 * only for that operation goes to the stack directly, so that a whole expression stays there.
 */

import { constantBytes } from '../../../codegen/select/constants.ts';
import { memoryPart } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, type Reg, smallImm } from '../../../mir/operands.ts';
import { isScalarInt, sizeInBytes, Type } from '../../../mir/types.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Reg } from '../generated/registers.ts';
import { physical } from '../registers.ts';
import { constantMemory, type Emitter } from '../select/emitter.ts';
import { LOW_BYTES, SLOT_BYTES, StackTemporary, transferOf } from './temporary.ts';

/** An operation needs at most two of the eight registers for itself. */
const MAX_HELD = 5;
/** Bounds the recursion along a chain. */
const MAX_NESTING = 16;

/** Those of two sources take ST(1) op ST(0). */
const OPERATIONS: Partial<Record<Op, X86>> = {
  [Op.G_FADD]: X86.ADD_FPrST0,
  [Op.G_FSUB]: X86.SUB_FPrST0,
  [Op.G_FMUL]: X86.MUL_FPrST0,
  [Op.G_FDIV]: X86.DIV_FPrST0,
  [Op.G_FSQRT]: X86.FSQRT,
  [Op.G_FNEG]: X86.FCHS,
  [Op.G_FABS]: X86.FABS,
};

function isComputedOnStack(opcode: Op): boolean {
  return opcode === Op.G_FPEXT || opcode === Op.G_SITOFP || OPERATIONS[opcode] !== undefined;
}

export class X87Selector {
  private ownTemporary: StackTemporary | undefined = undefined;
  /** The values that the root loads or computes for itself. */
  private readonly takenIn = new Set<Reg>();

  constructor(private readonly emitter: Emitter) {}

  startFunction(): void {
    this.ownTemporary = undefined;
  }

  /** Takes an instruction whose first or second operand is an `f80`, comparisons and selections aside. */
  select(inst: Inst, opcode: number): boolean {
    const { emitter } = this;
    const { fn } = emitter;
    const result = fn.reg(inst, 0);
    this.takenIn.clear();
    if (opcode === Op.G_STORE) this.store(inst);
    else if (opcode === Op.G_LOAD) this.loadInParts(result, (offset, bytes) => this.addPart(inst, offset, bytes));
    else if (opcode === Op.G_FPTRUNC || opcode === Op.G_FPTOSI) {
      this.takeIn(fn.reg(inst, 1), 0, 0);
      this.push(fn.reg(inst, 1));
      this.pop(result);
    } else if (isComputedOnStack(opcode)) {
      this.takeIn(result, 0, 0);
      this.push(result);
      this.pop(result);
    } else return false;
    return true;
  }

  /** Sets the flags as ucomisd would. Operands are taken in only if the comparison dies with the root. */
  compare(a: Reg, b: Reg, ownsOperands: boolean): void {
    this.takenIn.clear();
    if (ownsOperands) for (const value of [b, a]) this.takeIn(value, 1, 0);
    this.push(b);
    this.push(a);
    this.emitter.start(X86.UCOM_FIPr).add(physical(X86Reg.ST1));
    this.emitter.start(X86.ST_FPrr).add(physical(X86Reg.ST0));
  }

  /** Decides what joins the root, before anything built stands in the way. `held` counts the values below it on the stack. */
  private takeIn(value: Reg, held: number, nesting: number): void {
    const { emitter } = this;
    const { fn } = emitter;
    const inst = fn.definition(value);
    if (emitter.foldableLoad(value) !== NO_INST) this.takenIn.add(value);
    if (held > MAX_HELD || nesting > MAX_NESTING || fn.type(value) !== Type.F80 || !isComputedOnStack(fn.opcode(inst))) return;
    if (inst !== emitter.selector.root && !emitter.selector.canFold(inst)) return;
    this.takenIn.add(value);
    for (let at = 1; at < fn.operandCount(inst); at++) this.takeIn(fn.reg(inst, at), held + at - 1, nesting + 1);
  }

  private push(value: Reg): void {
    const { emitter } = this;
    const { fn } = emitter;
    const inst = fn.definition(value);
    const type = fn.type(value);
    const { save, push } = transferOf(type);
    if (this.takenIn.has(value) && fn.opcode(inst) !== Op.G_LOAD) this.compute(inst);
    else if (this.takenIn.has(value)) {
      emitter.start(push);
      emitter.addAccess(inst);
    } else if (fn.opcode(inst) === Op.G_FCONSTANT) {
      emitter.addresses.atConstant(constantBytes(fn, inst));
      emitter.start(push);
      emitter.addMemory(memoryPart(constantMemory(4), 0, sizeInBytes(type)));
    } else {
      this.temporary.access(save, type === Type.F80 ? SLOT_BYTES : sizeInBytes(type)).add(value);
      this.temporary.access(push, sizeInBytes(type));
    }
  }

  private compute(inst: Inst): void {
    const { emitter } = this;
    const { fn } = emitter;
    const operation = OPERATIONS[fn.opcode(inst) as Op];
    this.push(fn.reg(inst, 1));
    if (operation === undefined) return;
    if (fn.operandCount(inst) === 2) emitter.start(operation);
    else {
      this.push(fn.reg(inst, 2));
      emitter.start(operation).add(physical(X86Reg.ST1));
    }
  }

  private pop(result: Reg): void {
    const { emitter, temporary } = this;
    const type = emitter.fn.type(result);
    if (isScalarInt(type)) temporary.popTruncated(type, emitter.subtarget.features.has(Feature.SSE3));
    else temporary.access(transferOf(type).pop, sizeInBytes(type));
    if (type === Type.F80) this.loadInParts(result, (offset, bytes) => temporary.addTo(offset, bytes));
    else {
      emitter.start(transferOf(type).restore, result);
      temporary.addTo(0, sizeInBytes(type));
    }
  }

  /** Reads no byte past the ten, and in the pieces in which the processor stores them. */
  private loadInParts(result: Reg, addAddress: (offset: number, bytes: number) => void): void {
    const { emitter } = this;
    const low = emitter.builder.define(X86.MOVQI2PQIrm, Type.F80);
    addAddress(0, LOW_BYTES);
    emitter.start(X86.PINSRWrmi, result).add(low);
    addAddress(LOW_BYTES, 2);
    emitter.builder.add(smallImm(LOW_BYTES / 2));
  }

  private store(inst: Inst): void {
    const { emitter } = this;
    const { fn, builder } = emitter;
    const value = fn.reg(inst, 0);
    if (fn.definingOpcode(value) !== Op.G_LOAD) this.takeIn(value, 0, 0);
    if (this.takenIn.has(value)) {
      this.push(value);
      emitter.start(X86.ST_FP80m);
      emitter.addAccess(inst);
      return;
    }
    emitter.start(X86.MOVPQI2QImr);
    this.addPart(inst, 0, LOW_BYTES);
    builder.add(value);
    const high = builder.cast(X86.PEXTRWrri, Type.S32, value);
    builder.add(smallImm(LOW_BYTES / 2)).start(X86.MOV16mr, 0);
    this.addPart(inst, LOW_BYTES, 2);
    builder.add(high);
  }

  private addPart(access: Inst, offset: number, bytes: number): void {
    const { emitter } = this;
    const { fn } = emitter;
    emitter.addAccess(access, offset);
    fn.setMemory(emitter.builder.last, memoryPart(fn.memory(access), offset, bytes));
  }

  private get temporary(): StackTemporary {
    this.ownTemporary ??= new StackTemporary(this.emitter.builder);
    return this.ownTemporary;
  }
}
