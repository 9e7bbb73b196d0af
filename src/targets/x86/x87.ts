/**
 * Arithmetic on `long double`. Its values live in XMM registers, and the x87 stack is empty between any two operations:
 * each pushes its operands through a stack temporary, computes, and pops its result. An operand that is loaded or computed
 * only for that operation goes to the stack directly, so that a whole expression stays there.
 */
import { Action, type Hook, type LegalityRules, replaced } from '../../codegen/legalize/rules.ts';
import { constantBytes } from '../../codegen/select/leaves.ts';
import type { Builder } from '../../mir/builder.ts';
import { FrameKind } from '../../mir/frame.ts';
import { type Memory, memory, memoryPart } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type FrameObject, frameOperand, type Inst, isPhysical, NO_INST, type Reg, smallImm } from '../../mir/operands.ts';
import { isScalarInt, sizeInBytes, Type } from '../../mir/types.ts';
import { Feature } from './generated/features.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { addAddress } from './moves.ts';
import { physical } from './select/addresses.ts';
import { constantMemory, type Emitter } from './select/emitter.ts';

const SLOT_BYTES = 16;
/** The significand's bytes. Two of sign and exponent follow. */
const LOW_BYTES = 8;
/** An operation needs at most two of the eight registers for itself. */
const MAX_HELD = 5;
/** Bounds the recursion along a chain. */
const MAX_NESTING = 16;
/** In the control word: round towards zero. */
const TRUNCATE = 0xc00;

/** `resultTypes` are those that a function may return on the x87 stack. */
export function addX87Rules(rules: LegalityRules, words: readonly Type[], resultTypes: readonly Type[]): void {
  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FNEG, Op.G_FABS, Op.G_FCMP, Op.G_SELECT], [Type.F80]);
  rules.legal([Op.G_FPEXT], [Type.F80], [Type.F32, Type.F64]);
  rules.legal([Op.G_FPTRUNC], [Type.F32, Type.F64], [Type.F80]);
  rules.legal([Op.G_SITOFP], [Type.F80], words);
  rules.legal([Op.G_FPTOSI], words, [Type.F80]);
  rules.set(copyThroughMemory, [Op.COPY], resultTypes);
  rules.set(copyThroughMemory, [Op.COPY], [Type.None], resultTypes);
}

/** Results travel on the x87 stack. Copies to it and from it both come in the order ST0, ST1. */
const copyThroughMemory: Hook = (rewriter, inst) => {
  const { fn, builder } = rewriter;
  const [to, from] = [fn.reg(inst, 0), fn.reg(inst, 1)];
  const reg: number = isPhysical(to) ? to : from;
  if (reg !== X86Reg.ST0 && reg !== X86Reg.ST1) return Action.Legal;
  const temporary = new StackTemporary(builder);
  if (!isPhysical(to)) return replaced(rewriter, inst, temporary.pop(fn.type(to), rewriter.pointerType));
  temporary.push(from, rewriter.pointerType);
  if (reg === X86Reg.ST1) builder.start(X86.XCH_F, 0).add(to);
  // The return lists the register, so something must define it.
  builder.start(Op.IMPLICIT_DEF, 1).add(to);
  return Action.Replaced;
};

interface Transfer {
  /** Between a register and the temporary. */
  readonly save: X86;
  readonly restore: X86;
  /** Between memory and the x87 stack. */
  readonly push: X86;
  readonly pop: X86;
}

function transferOf(type: Type): Transfer {
  switch (type) {
    case Type.F32:
      return { save: X86.MOVSSmr, restore: X86.MOVSSrm, push: X86.LD_F32m, pop: X86.ST_FP32m };
    case Type.F64:
      return { save: X86.MOVSDmr, restore: X86.MOVSDrm, push: X86.LD_F64m, pop: X86.ST_FP64m };
    case Type.S32:
      return { save: X86.MOV32mr, restore: X86.MOV32rm, push: X86.ILD_F32m, pop: X86.IST_FP32m };
    case Type.S64:
      return { save: X86.MOV64mr, restore: X86.MOV64rm, push: X86.ILD_F64m, pop: X86.IST_FP64m };
    default:
      return { save: X86.MOVUPSmr, restore: X86.MOVQI2PQIrm, push: X86.LD_F80m, pop: X86.ST_FP80m };
  }
}

/** The memory through which values enter and leave the x87 stack. Only the methods that take a pointer type build generic instructions. */
export class StackTemporary {
  private readonly object: FrameObject;

  constructor(private readonly builder: Builder) {
    this.object = builder.fn.frame.add(FrameKind.Local, SLOT_BYTES, LOW_BYTES);
  }

  /** Builds an instruction without results, as far as its address. */
  access(opcode: X86, bytes: number, offset = 0): Builder {
    this.builder.start(opcode, 0);
    return this.addTo(offset, bytes);
  }

  /** Gives the instruction last started the address of some of the bytes. */
  addTo(offset: number, bytes: number): Builder {
    const { builder } = this;
    addAddress(builder.fn, builder.last, frameOperand(this.object), offset);
    builder.fn.setMemory(builder.last, temporaryPart(offset, bytes));
    return builder;
  }

  push(value: Reg, pointerType: Type): void {
    const { builder } = this;
    const type = builder.fn.type(value);
    builder.store(value, builder.frameIndex(pointerType, this.object), temporaryPart(0, sizeInBytes(type)));
    this.access(transferOf(type).push, sizeInBytes(type));
  }

  pop(type: Type, pointerType: Type): Reg {
    this.access(transferOf(type).pop, sizeInBytes(type));
    return this.load(type, pointerType);
  }

  load(type: Type, pointerType: Type): Reg {
    return this.builder.load(type, this.builder.frameIndex(pointerType, this.object), temporaryPart(0, sizeInBytes(type)));
  }

  /** Before SSE3, truncating takes a change of the rounding mode. The old and new control words go above the integer. */
  popTruncated(type: Type, hasSse3: boolean): void {
    if (hasSse3) {
      this.access(type === Type.S64 ? X86.ISTT_FP64m : X86.ISTT_FP32m, sizeInBytes(type));
      return;
    }
    this.access(X86.FNSTCW16m, 2, LOW_BYTES);
    const old = this.builder.define(X86.MOVZX32rm16, Type.S32);
    const truncating = this.addTo(LOW_BYTES, 2).binary(X86.OR32ri, old, smallImm(TRUNCATE));
    this.access(X86.MOV16mr, 2, LOW_BYTES + 2).add(truncating);
    this.access(X86.FLDCW16m, 2, LOW_BYTES + 2);
    this.access(transferOf(type).pop, sizeInBytes(type));
    this.access(X86.FLDCW16m, 2, LOW_BYTES);
  }
}

function temporaryPart(offset: number, bytes: number): Memory {
  return memoryPart(memory(SLOT_BYTES, LOW_BYTES), offset, bytes);
}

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
