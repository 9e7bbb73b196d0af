/** Sends each instruction that x86's patterns do not cover to its hook. */

import { classTableByType } from '../../../codegen/select/banks.ts';
import { ByteLoads } from '../../../codegen/select/byte-loads.ts';
import type { PatternSet } from '../../../codegen/select/match-table.ts';
import type { SelectionHooks, SelectionRules } from '../../../codegen/select/rules.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { NO_CLASS } from '../../../mc/registers.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG } from '../../../mir/operands.ts';
import { isScalarInt, isVector, sizeInBits, Type } from '../../../mir/types.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Class } from '../generated/registers.ts';
import { Patterns } from '../generated/selection.ts';
import type { X86Subtarget } from '../subtarget.ts';
import { isSseOpcode, VectorSelector } from '../vector/select.ts';
import { X87Selector } from '../x87/select.ts';
import type { AddressMatcher } from './addresses.ts';
import {
  selectConstantProduct,
  selectFreeExtension,
  selectFunnel,
  selectInAccumulator,
  selectSignChange,
  selectSum,
  selectVariableShift,
} from './arithmetic.ts';
import { selectAtomicUpdate, selectCompareExchange, selectFence, selectOrderedStore } from './atomics.ts';
import { Conditions } from './conditions.ts';
import { selectBranch, selectCall, selectReturn, selectTableJump } from './control.ts';
import { Emitter } from './emitter.ts';
import { isCostlyLeaf, selectGlobalValue, selectXmmConstant } from './leaves.ts';
import { selectFrameWalk, selectPrefetch, selectStackAllocation, selectStackGuard, selectTlsAddress, stackPointer } from './runtime.ts';
import { selectChoice } from './selects.ts';

export function x86Selection(): SelectionRules {
  return {
    classByType: classTableByType(firstClass),
    createHooks: (selector) => new X86Hooks(selector, selector.context.subtarget as X86Subtarget),
  };
}

/** Narrow integers get a whole 32-bit register, so that copying or reloading one never writes part of a register. */
function firstClass(type: Type): number {
  const bits = sizeInBits(type);
  if (isScalarInt(type)) return bits <= 32 ? X86Class.GR32 : bits === 64 ? X86Class.GR64 : NO_CLASS;
  return bits <= 32 ? X86Class.FR32 : bits === 64 ? X86Class.FR64 : bits <= 128 ? X86Class.VR128 : X86Class.VR256;
}

export class X86Hooks implements SelectionHooks {
  readonly patterns: PatternSet = new Patterns(this);
  readonly emitter: Emitter;
  readonly addresses: AddressMatcher;
  readonly conditions: Conditions;
  private readonly byteLoads: ByteLoads;
  readonly vectors: VectorSelector;
  private readonly x87: X87Selector;

  constructor(
    selector: Selector,
    readonly subtarget: X86Subtarget,
  ) {
    this.emitter = new Emitter(selector, subtarget);
    this.addresses = this.emitter.addresses;
    this.vectors = new VectorSelector(this.emitter);
    this.x87 = new X87Selector(this.emitter);
    this.byteLoads = new ByteLoads(selector);
    this.conditions = new Conditions(this.emitter, this.x87);
  }

  startFunction(): void {
    this.addresses.startFunction();
    this.x87.startFunction();
  }

  refine(inst: Inst, opcode: number): void {
    if (isSseOpcode(opcode)) this.vectors.foldSource(inst, opcode);
  }

  refineAssembly(inst: Inst): void {
    this.addresses.nameSymbols(inst);
  }

  isCostly(leaf: Inst): boolean {
    return isCostlyLeaf(this.emitter, leaf);
  }

  selectBeforePatterns(inst: Inst, opcode: number): boolean {
    switch (opcode) {
      case Op.G_ADD:
        return selectSum(this.emitter, inst, opcode);
      case Op.G_OR:
        return this.byteLoads.select(inst) || selectSum(this.emitter, inst, opcode);
      case Op.G_MUL:
        return selectConstantProduct(this.emitter, inst);
      case Op.G_ZEXT:
        return selectFreeExtension(this.emitter, inst);
      case Op.G_IMPLICIT_DEF:
        return this.addresses.got.select(inst);
      default:
        return false;
    }
  }

  selectAfterPatterns(inst: Inst, opcode: number): boolean {
    const { fn } = this.emitter;
    if (opcode === Op.G_FCONSTANT || opcode === Op.G_CONSTANT_VECTOR) return selectXmmConstant(this.emitter, inst);
    if (opcode === Op.G_SELECT) {
      selectChoice(this.emitter, this.conditions, inst);
      return true;
    }
    if (opcode >= Op.G_ADD && opcode <= Op.G_STORE) {
      const type = fn.type(fn.reg(inst, opcode === Op.G_EXTRACT_VECTOR_ELT || opcode === Op.G_FPTRUNC || opcode === Op.G_FPTOSI ? 1 : 0));
      if (isVector(type)) return this.vectors.select(inst, opcode);
      if (type === Type.F80) return this.x87.select(inst, opcode);
    }
    return this.selectCommon(inst, opcode) || this.selectRare(inst, opcode);
  }

  private selectCommon(inst: Inst, opcode: number): boolean {
    const { emitter, conditions } = this;
    const { fn } = emitter;
    switch (opcode) {
      case Op.G_BRCOND:
        selectBranch(emitter, conditions, inst);
        return true;
      case Op.G_CALL:
      case Op.G_TAIL_CALL:
        selectCall(emitter, inst, opcode === Op.G_TAIL_CALL);
        return true;
      case Op.G_RET:
        selectReturn(emitter, inst);
        return true;
      case Op.G_ICMP:
      case Op.G_FCMP:
        conditions.materialize(fn.reg(inst, 0), conditions.compare(inst, true));
        return true;
      case Op.G_FRAME_INDEX:
        this.addresses.at(fn.operand(inst, 1), 0);
        emitter.lea(fn.reg(inst, 0));
        return true;
      case Op.G_GLOBAL_VALUE:
        selectGlobalValue(emitter, inst);
        return true;
      default:
        return false;
    }
  }

  private selectRare(inst: Inst, opcode: number): boolean {
    const { emitter, conditions } = this;
    const { fn } = emitter;
    switch (opcode) {
      case Op.G_SHL:
      case Op.G_LSHR:
      case Op.G_ASHR:
      case Op.G_ROTL:
      case Op.G_ROTR:
        selectVariableShift(emitter, inst, opcode);
        return true;
      case Op.G_FSHL:
      case Op.G_FSHR:
        selectFunnel(emitter, inst, opcode === Op.G_FSHL);
        return true;
      case Op.G_SDIV:
      case Op.G_UDIV:
      case Op.G_SREM:
      case Op.G_UREM:
      case Op.G_UMULH:
      case Op.G_SMULH:
        selectInAccumulator(emitter, inst, opcode);
        return true;
      case Op.G_UADDO:
      case Op.G_SADDO:
      case Op.G_USUBO:
      case Op.G_SSUBO:
      case Op.G_UMULO:
      case Op.G_SMULO:
      case Op.G_UADDE:
      case Op.G_USUBE: {
        const condition = conditions.overflow(inst);
        if (fn.useCount(fn.reg(inst, 1)) > 0) conditions.materialize(fn.reg(inst, 1), condition);
        return true;
      }
      case Op.G_FNEG:
      case Op.G_FABS:
        selectSignChange(emitter, inst, opcode);
        return true;
      case Op.G_BRJT:
        selectTableJump(emitter, inst);
        return true;
      case Op.G_STORE:
        return selectOrderedStore(emitter, inst);
      case Op.G_ATOMICRMW:
        return selectAtomicUpdate(emitter, inst);
      case Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS:
        selectCompareExchange(emitter, conditions, inst);
        return true;
      case Op.G_FENCE:
        selectFence(emitter, inst);
        return true;
      case Op.G_PREFETCH:
        selectPrefetch(emitter, inst);
        return true;
      case Op.G_TLS_ADDRESS:
        selectTlsAddress(emitter, inst);
        return true;
      case Op.G_DYN_STACKALLOC:
        selectStackAllocation(emitter, inst);
        return true;
      case Op.G_STACKSAVE:
        emitter.builder.copy(fn.reg(inst, 0), stackPointer(emitter));
        return true;
      case Op.G_STACKRESTORE:
        emitter.builder.copy(stackPointer(emitter), fn.reg(inst, 0));
        return true;
      case Op.G_FRAME_ADDRESS:
      case Op.G_RETURN_ADDRESS:
        selectFrameWalk(emitter, inst, opcode);
        return true;
      case Op.G_STACK_GUARD:
        selectStackGuard(emitter, inst);
        return true;
      case Op.G_UBSANTRAP:
        emitter.emit(X86.UBSAN_TRAP, NO_REG, fn.operand(inst, 0));
        return true;
      default:
        return false;
    }
  }
}
