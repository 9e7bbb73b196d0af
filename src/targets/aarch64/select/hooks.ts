/** Sends each instruction that AArch64's patterns do not cover to its hook, and serves the patterns' complex operands. */
import { classTableByType } from '../../../codegen/select/banks.ts';
import { splatConstant } from '../../../codegen/select/constants.ts';
import type { PatternSet } from '../../../codegen/select/match-table.ts';
import type { SelectionHooks, SelectionRules } from '../../../codegen/select/rules.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { selectStackOperation } from '../../../codegen/select/stack.ts';
import { NO_CLASS } from '../../../mc/registers.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { memoryOrdering, Ordering } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, isScalarInt, sizeInBits, Type } from '../../../mir/types.ts';
import { A64 } from '../generated/instructions.ts';
import { INTRINSICS } from '../generated/intrinsics.ts';
import { A64Class } from '../generated/registers.ts';
import { Patterns } from '../generated/selection.ts';
import { Extend } from '../mc/operands.ts';
import { FP, SP } from '../registers.ts';
import type { A64Subtarget } from '../subtarget.ts';
import { Addresses } from './addresses.ts';
import {
  selectAddition,
  selectCheapProduct,
  selectFunnelShift,
  selectLogic,
  selectShift,
  selectSignExtension,
  selectSubtraction,
  selectZeroExtension,
} from './arithmetic.ts';
import { selectAtomicUpdate, selectCompareExchange, selectFence, selectOrderedAccess } from './atomics.ts';
import { Conditions } from './conditions.ts';
import { selectIntegerConstant, selectVectorConstant } from './constants.ts';
import { Emitter } from './emitter.ts';
import { selectExtraction, selectInsertion, selectMerge, selectShuffle, selectUnmerge } from './lanes.ts';
import { selectCall, selectPrefetch, selectStackAllocation, selectTableJump, selectTlsAddress } from './runtime.ts';
import { selectChoice } from './selects.ts';

const UBSAN_TRAPS = 0x5500;

export function a64Selection(): SelectionRules {
  return {
    classByType: classTableByType(firstClass),
    intrinsics: INTRINSICS,
    createHooks: (selector) => new A64Hooks(selector, selector.context.subtarget as A64Subtarget),
  };
}

function firstClass(type: Type): number {
  const bits = sizeInBits(type);
  if (isScalarInt(type)) return bits === 32 ? A64Class.GPR32common : bits === 64 ? A64Class.GPR64common : NO_CLASS;
  return bits <= 32 ? A64Class.FPR32 : bits === 64 ? A64Class.FPR64 : A64Class.FPR128;
}

export class A64Hooks implements SelectionHooks {
  readonly patterns: PatternSet = new Patterns(this);
  private readonly fn: MachineFunction;
  private readonly emitter: Emitter;
  private readonly addresses: Addresses;
  private readonly conditions: Conditions;

  constructor(
    private readonly selector: Selector,
    readonly subtarget: A64Subtarget,
  ) {
    this.fn = selector.fn;
    this.emitter = new Emitter(selector, subtarget);
    this.addresses = new Addresses(this.emitter);
    this.conditions = new Conditions(this.emitter);
  }

  startFunction(): void {
    this.addresses.startFunction();
  }

  isCostly(leaf: Inst): boolean {
    return this.fn.opcode(leaf) !== Op.G_IMPLICIT_DEF;
  }

  selectBeforePatterns(inst: Inst, opcode: number): boolean {
    const { fn, emitter, addresses } = this;
    if (opcode >= Op.G_LOAD && opcode <= Op.G_STORE) {
      if (memoryOrdering(fn.memory(inst)) > Ordering.Monotonic) selectOrderedAccess(emitter, inst, opcode);
      else if (opcode === Op.G_STORE) addresses.selectStore(inst);
      else addresses.selectLoad(inst, opcode);
      return true;
    }
    if (opcode < Op.G_ADD || opcode > Op.G_FCMP) return false;
    const type = fn.type(fn.reg(inst, 0));
    return (type === Type.S32 || type === Type.S64) && this.selectInteger(inst, opcode);
  }

  selectAfterPatterns(inst: Inst, opcode: number): boolean {
    return this.selectCommon(inst, opcode) || this.selectRare(inst, opcode);
  }

  // Complex patterns.

  narrowSigned(value: Reg, at: number): boolean {
    return this.narrow(value, at, Extend.Signed, -(2 ** 31));
  }

  narrowUnsigned(value: Reg, at: number): boolean {
    return this.narrow(value, at, 0, 0);
  }

  laneShift(value: Reg, at: number): boolean {
    return this.shiftUpTo(value, at, elementBits(this.fn.type(value)) - 1);
  }

  narrowingShift(value: Reg, at: number): boolean {
    return this.shiftUpTo(value, at, elementBits(this.fn.type(value)) / 2);
  }

  private narrow(value: Reg, at: number, sign: number, least: number): boolean {
    const { emitter } = this;
    const constant = this.fn.constantValue(value);
    if (constant >= least && constant < least + 2 ** 32) return this.render(at, value);
    return emitter.matchExtension(value) && emitter.modifier === Extend.Word + sign && this.render(at, emitter.source);
  }

  private shiftUpTo(value: Reg, at: number, most: number): boolean {
    const amount = splatConstant(this.fn, value);
    return amount > 0 && amount <= most && this.render(at, smallImm(amount));
  }

  private render(at: number, operand: Operand): boolean {
    this.selector.rendered[at] = operand;
    return true;
  }

  private selectInteger(inst: Inst, opcode: number): boolean {
    const { fn, emitter, conditions } = this;
    const result = fn.reg(inst, 0);
    const a = fn.reg(inst, 1);
    const b = fn.reg(inst, 2);
    switch (opcode) {
      case Op.G_ADD:
        return selectAddition(emitter, result, a, b);
      case Op.G_SUB:
        return selectSubtraction(emitter, result, a, b);
      case Op.G_MUL:
        return selectCheapProduct(emitter, result, a, b);
      case Op.G_AND:
      case Op.G_OR:
      case Op.G_XOR:
        if (!conditions.selectBoolean(result)) selectLogic(emitter, opcode, result, a, b);
        return true;
      case Op.G_SHL:
      case Op.G_LSHR:
      case Op.G_ASHR:
      case Op.G_ROTR:
        selectShift(emitter, opcode, result, a, b);
        return true;
      case Op.G_FSHL:
      case Op.G_FSHR:
        selectFunnelShift(emitter, inst, opcode);
        return true;
      case Op.G_ZEXT:
        selectZeroExtension(emitter, result, a);
        return true;
      case Op.G_SEXT:
      case Op.G_SEXT_INREG:
        selectSignExtension(emitter, inst, opcode);
        return true;
      case Op.G_ICMP:
      case Op.G_FCMP:
        return conditions.selectBoolean(result);
      default:
        return false;
    }
  }

  private selectCommon(inst: Inst, opcode: number): boolean {
    const { fn, emitter, addresses, conditions } = this;
    switch (opcode) {
      case Op.G_CONSTANT:
        selectIntegerConstant(emitter, inst);
        return true;
      case Op.G_BRCOND:
        conditions.selectBranch(inst);
        return true;
      case Op.G_CALL:
      case Op.G_TAIL_CALL:
        selectCall(emitter, inst, opcode === Op.G_TAIL_CALL);
        return true;
      case Op.G_RET:
        fn.setOpcode(inst, A64.RET);
        return true;
      case Op.G_SELECT:
        selectChoice(emitter, conditions, inst);
        return true;
      case Op.G_FRAME_INDEX:
        emitter.emit(A64.FRAME_ADDRESS, fn.reg(inst, 0), fn.operand(inst, 1), smallImm(0));
        return true;
      case Op.G_GLOBAL_VALUE:
        addresses.selectGlobalValue(inst);
        return true;
      default:
        return false;
    }
  }

  private selectRare(inst: Inst, opcode: number): boolean {
    const { fn, emitter, conditions } = this;
    switch (opcode) {
      case Op.G_FCONSTANT:
      case Op.G_CONSTANT_VECTOR:
        selectVectorConstant(emitter, inst);
        break;
      case Op.G_EXTRACT_VECTOR_ELT:
        selectExtraction(emitter, inst);
        break;
      case Op.G_INSERT_VECTOR_ELT:
        selectInsertion(emitter, inst);
        break;
      case Op.G_SHUFFLE_VECTOR:
        selectShuffle(emitter, inst);
        break;
      case Op.G_MERGE_VALUES:
        selectMerge(emitter, fn.reg(inst, 0), fn.reg(inst, 1), fn.reg(inst, 2));
        break;
      case Op.G_UNMERGE_VALUES:
        selectUnmerge(emitter, inst);
        break;
      case Op.G_UADDO:
      case Op.G_SADDO:
      case Op.G_USUBO:
      case Op.G_SSUBO:
      case Op.G_UADDE:
      case Op.G_USUBE: {
        const condition = conditions.overflow(inst);
        if (fn.useCount(fn.reg(inst, 1)) > 0) conditions.materialize(fn.reg(inst, 1), condition);
        break;
      }
      case Op.G_BRJT:
        selectTableJump(emitter, inst);
        break;
      case Op.G_ATOMICRMW:
        selectAtomicUpdate(emitter, inst);
        break;
      case Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS:
        selectCompareExchange(emitter, conditions, inst);
        break;
      case Op.G_FENCE:
        selectFence(emitter, inst);
        break;
      case Op.G_PREFETCH:
        selectPrefetch(emitter, inst);
        break;
      case Op.G_TLS_ADDRESS:
        selectTlsAddress(emitter, inst);
        break;
      case Op.G_DYN_STACKALLOC:
        selectStackAllocation(emitter, inst);
        break;
      case Op.G_UBSANTRAP:
        emitter.start(A64.BRK).add(smallImm(UBSAN_TRAPS | (smallImmValue(fn.operand(inst, 0)) & 0xff)));
        break;
      default:
        return selectStackOperation(this.selector.context, inst, SP, FP);
    }
    return true;
  }
}
