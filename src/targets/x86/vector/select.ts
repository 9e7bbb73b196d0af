/** Sends each vector operation that no pattern covers to its hook, and folds loads and constants into selected instructions. */

import { everyLaneIs } from '../../../codegen/select/constants.ts';
import { Trait } from '../../../mc/instructions.ts';
import { memoryAlignment, memoryBytes, memoryPart } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_EDGE, NO_REG, type Operand, type Reg } from '../../../mir/operands.ts';
import { isVector, sizeInBytes } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { findFold, foldAlignment, foldBytes, foldedOpcode, NO_FOLD } from '../folds.ts';
import { X86 } from '../generated/instructions.ts';
import { constantMemory, type Emitter } from '../select/emitter.ts';
import {
  selectBound,
  selectCompare,
  selectCountOnes,
  selectMultiply,
  selectMultiplyHigh,
  selectShift,
  selectTruncation,
} from './arithmetic.ts';
import { VectorEmitter } from './emitter.ts';
import { selectBuild, selectExtract, selectInsert, selectShuffle } from './lanes.ts';
import { VECTOR_BYTES } from './masks.ts';

export class VectorSelector {
  readonly out: VectorEmitter;

  constructor(private readonly emitter: Emitter) {
    this.out = new VectorEmitter(emitter.selector, emitter.subtarget.features);
  }

  /** Takes an instruction whose first operand, or whose source of lanes, is a vector. */
  select(inst: Inst, opcode: number): boolean {
    const { fn, selector } = this.emitter;
    if (opcode === Op.G_LOAD || opcode === Op.G_STORE) {
      this.selectAccess(inst, opcode === Op.G_LOAD);
      return true;
    }
    const value = this.valueOf(inst, opcode);
    if (value !== NO_REG) selector.replace(fn.reg(inst, 0), value);
    return value !== NO_REG;
  }

  /** Gives a selected instruction its memory form, if its last register is a vector that is loaded only for it, or is constant. */
  foldSource(inst: Inst, opcode: number): void {
    const { fn } = this.emitter;
    const last = fn.operandCount(inst) - (isVirtual(fn.operand(inst, fn.operandCount(inst) - 1)) ? 1 : 2);
    if (last < 1 || this.foldAt(inst, opcode, last, last) || last !== 2 || !(fn.traits(inst) & Trait.Commutable)) return;
    this.foldAt(inst, opcode, 1, last);
  }

  private valueOf(inst: Inst, opcode: number): Reg {
    const { out } = this;
    switch (opcode) {
      case Op.G_SHUFFLE_VECTOR:
        return selectShuffle(out, inst);
      case Op.G_EXTRACT_VECTOR_ELT:
        return selectExtract(out, inst);
      case Op.G_INSERT_VECTOR_ELT:
        return selectInsert(out, inst);
      case Op.G_BUILD_VECTOR:
        return selectBuild(out, inst);
      case Op.G_SHL:
      case Op.G_LSHR:
      case Op.G_ASHR:
        return selectShift(out, inst);
      case Op.G_MUL:
        return selectMultiply(out, inst);
      case Op.G_UMULH:
      case Op.G_SMULH:
        return selectMultiplyHigh(out, inst);
      case Op.G_SMIN:
      case Op.G_SMAX:
        return selectBound(out, inst);
      case Op.G_CTPOP:
        return selectCountOnes(out, inst);
      case Op.G_ICMP:
        return selectCompare(out, inst);
      case Op.G_TRUNC_CONCAT:
        return selectTruncation(out, inst);
      default:
        return NO_REG;
    }
  }

  /** A whole vector, or its lowest four or eight bytes. */
  private selectAccess(inst: Inst, isLoad: boolean): void {
    const { emitter } = this;
    const { fn } = emitter;
    const access = fn.memory(inst);
    const bytes = memoryBytes(access);
    const isAligned = memoryAlignment(access) >= VECTOR_BYTES;
    if (isLoad) {
      emitter.start(
        bytes === 4 ? X86.MOVDI2PDIrm : bytes === 8 ? X86.MOVQI2PQIrm : isAligned ? X86.MOVAPSrm : X86.MOVUPSrm,
        fn.reg(inst, 0),
      );
      emitter.addAccess(inst);
    } else {
      emitter.start(bytes === 4 ? X86.MOVPDI2DImr : bytes === 8 ? X86.MOVPQI2QImr : isAligned ? X86.MOVAPSmr : X86.MOVUPSmr);
      emitter.addAccess(inst).add(fn.operand(inst, 0));
    }
  }

  /** A vectorised loop is mostly one block, and bound by its loads. A constant that is not folded there is loaded before the loop. */
  private isInTightLoop(inst: Inst): boolean {
    const { fn, selector } = this.emitter;
    const { graph } = fn;
    const block = fn.blockOf(inst);
    if (!selector.context.optimize || selector.context.optimizeForSize) return false;
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) if (graph.to(edge) === block) return true;
    return false;
  }

  /** Tries the operand at `index` as the memory that can stand at `last`. */
  private foldAt(inst: Inst, opcode: number, index: number, last: number): boolean {
    const { emitter } = this;
    const { fn, selector, addresses, builder } = emitter;
    let value = fn.reg(inst, index);
    if (!isVirtual(value) || !isVector(fn.type(value)) || index < fn.defCount(inst)) return false;
    const fold = findFold(opcode, last, emitter.subtarget.folds);
    if (fold === NO_FOLD) return false;
    selector.root = inst;
    let source = fn.definition(value);
    let isOnlyUse = true;
    while (fn.opcode(source) === Op.G_BITCAST && isVector(fn.type(fn.reg(source, 1)))) {
      isOnlyUse &&= fn.useCount(value) === 1;
      value = fn.reg(source, 1);
      source = fn.definition(value);
    }

    let access = fn.memory(source);
    if (fn.opcode(source) === Op.G_CONSTANT_VECTOR) {
      const bytes = sizeInBytes(fn.type(value));
      if (bytes < foldBytes(fold) || everyLaneIs(fn, source, -1) || this.isInTightLoop(inst) || !addresses.matchPooled(value)) return false;
      access = constantMemory(bytes);
    } else {
      if (fn.opcode(source) !== Op.G_LOAD || memoryBytes(access) < foldBytes(fold) || memoryAlignment(access) < foldAlignment(fold))
        return false;
      if (!isOnlyUse || !selector.canFold(source)) return false;
      addresses.matchAccess(source, fn.reg(source, 1));
    }

    const operands = times(fn.operandCount(inst), (at): Operand => fn.operand(inst, at === index ? last : at));
    fn.addUsesOf(inst, -1);
    fn.recreate(inst, foldedOpcode(fold), fn.defCount(inst));
    builder.last = inst;
    for (const [at, operand] of operands.entries()) {
      if (at === last) emitter.addMemory(memoryPart(access, 0, foldBytes(fold)));
      else builder.add(operand);
    }
    fn.addUsesOf(inst, 1);
    return true;
  }
}

/** The description lists them together. */
export function isSseOpcode(opcode: number): boolean {
  return opcode >= X86.ADDPSrr && opcode <= X86.SHA1RNDS4rmi;
}
