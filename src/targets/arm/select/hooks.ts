/** Sends each instruction that Arm's patterns do not cover to its hook. */
import { probeInterval } from '../../../codegen/frame/plan.ts';
import { classTableByType } from '../../../codegen/select/banks.ts';
import { ByteLoads } from '../../../codegen/select/byte-loads.ts';
import type { PatternSet } from '../../../codegen/select/match-table.ts';
import type { SelectionHooks, SelectionRules } from '../../../codegen/select/rules.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { allocateOnStack, selectStackOperation } from '../../../codegen/select/stack.ts';
import { NO_CLASS, type RegClass } from '../../../mc/registers.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { Condition } from '../../common/arm/conditions.ts';
import { Arm } from '../generated/instructions.ts';
import { Patterns } from '../generated/selection.ts';
import { encodeFloat } from '../mc/immediates.ts';
import { always } from '../moves.ts';
import { DPR, FP, GPR, SP, SPR } from '../registers.ts';
import type { ArmSubtarget } from '../subtarget.ts';
import { selectLongProduct, selectMask, selectShiftedProduct, selectSignedField } from './arithmetic.ts';
import { ArmConditions } from './conditions.ts';
import { ArmMemory } from './memory.ts';
import { Sources } from './sources.ts';
import { selectArmCall, selectArmTableJump, selectSymbolAddress, selectThreadAddress } from './symbols.ts';

const CLASSES: Partial<Record<Type, RegClass>> = { [Type.S32]: GPR, [Type.F32]: SPR, [Type.F64]: DPR };
/** What `llvm.trap` is made of. */
const TRAP = 0xfdee;

export function armSelection(): SelectionRules {
  return {
    classByType: classTableByType((type) => CLASSES[type] ?? NO_CLASS),
    createHooks: (selector) => new ArmHooks(selector, selector.context.subtarget as ArmSubtarget),
  };
}

export class ArmHooks implements SelectionHooks {
  readonly patterns: PatternSet = new Patterns(this);
  readonly sources: Sources;
  private readonly conditions: ArmConditions;
  private readonly memory: ArmMemory;
  private readonly byteLoads: ByteLoads;

  constructor(
    private readonly selector: Selector,
    readonly subtarget: ArmSubtarget,
  ) {
    this.sources = new Sources(selector);
    this.conditions = new ArmConditions(selector, this.sources);
    this.memory = new ArmMemory(selector, this.sources);
    this.byteLoads = new ByteLoads(selector);
  }

  startFunction(): void {
    this.memory.startFunction();
  }

  isCostly(leaf: Inst): boolean {
    return this.selector.fn.opcode(leaf) !== Op.G_IMPLICIT_DEF;
  }

  selectBeforePatterns(inst: Inst, opcode: number): boolean {
    switch (opcode) {
      case Op.G_AND:
        return selectMask(this.selector, inst);
      case Op.G_OR:
        return this.selector.context.optimize && this.byteLoads.select(inst);
      case Op.G_MUL:
        return selectShiftedProduct(this.selector, inst);
      case Op.G_SEXT_INREG:
        return selectSignedField(this.selector, inst);
      default:
        return false;
    }
  }

  selectAfterPatterns(inst: Inst, opcode: number): boolean {
    const { selector, conditions } = this;
    const { fn, builder } = selector;
    switch (opcode) {
      case Op.G_LOAD:
      case Op.G_SEXTLOAD:
      case Op.G_ZEXTLOAD:
      case Op.G_STORE:
        this.memory.selectAccess(inst, opcode);
        return true;
      case Op.G_BRCOND:
        conditions.selectBranch(inst);
        return true;
      case Op.G_SELECT:
        conditions.selectChoice(inst);
        return true;
      case Op.G_ICMP:
      case Op.G_FCMP:
        conditions.selectComparison(inst);
        return true;
      case Op.G_CALL:
      case Op.G_TAIL_CALL:
        selectArmCall(fn, inst, opcode === Op.G_TAIL_CALL);
        return true;
      case Op.G_RET:
        fn.setOpcode(inst, Arm.RET);
        return true;
      case Op.G_FRAME_INDEX:
        builder.emit(Arm.FRAME_ADDRESS, fn.reg(inst, 0), fn.operand(inst, 1), smallImm(0));
        return true;
      case Op.G_GLOBAL_VALUE:
        selectSymbolAddress(selector, inst);
        return true;
      case Op.G_UADDO:
      case Op.G_SADDO:
      case Op.G_USUBO:
      case Op.G_SSUBO:
      case Op.G_UADDE:
      case Op.G_USUBE:
        conditions.selectOverflow(inst);
        return true;
      default:
        return this.selectRare(inst, opcode);
    }
  }

  private selectRare(inst: Inst, opcode: number): boolean {
    const { selector } = this;
    const { fn, builder, context } = selector;
    const first = fn.reg(inst, 0);
    switch (opcode) {
      case Op.G_UMULH:
      case Op.G_SMULH:
        selectLongProduct(selector, inst, opcode === Op.G_SMULH);
        return true;
      case Op.G_FCONSTANT:
        this.selectFloatConstant(inst);
        return true;
      case Op.G_MERGE_VALUES:
      case Op.G_UNMERGE_VALUES:
        fn.setOpcode(inst, opcode === Op.G_MERGE_VALUES ? Arm.VMOVDRR : Arm.VMOVRRD);
        fn.addOperand(inst, smallImm(Condition.Always));
        return true;
      case Op.G_BRJT:
        selectArmTableJump(selector, inst);
        return true;
      case Op.G_ATOMICRMW:
        this.memory.selectAtomic(inst, Arm.ATOMIC_UPDATE);
        return true;
      case Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS:
        this.memory.selectAtomic(inst, Arm.ATOMIC_EXCHANGE);
        if (fn.useCount(fn.reg(inst, 1)) > 0) this.conditions.materialize(fn.reg(inst, 1), Condition.EQ);
        return true;
      case Op.G_FENCE:
        this.memory.selectFence(inst);
        return true;
      case Op.G_PREFETCH:
        builder.start(smallImmValue(fn.operand(inst, 3)) === 0 ? Arm.PLI : Arm.PLD, 0);
        builder.add(first).add(smallImm(0));
        return true;
      case Op.G_TLS_ADDRESS:
        selectThreadAddress(selector, inst);
        return true;
      case Op.G_DYN_STACKALLOC: {
        const bottom = allocateOnStack(context, inst, SP);
        const interval = probeInterval(context);
        if (interval > 0) builder.emit(Arm.PROBE_STACK, fn.newReg(Type.S32), bottom, fn.pool.imm(interval));
        builder.copy(SP, bottom);
        return true;
      }
      case Op.G_UBSANTRAP:
        builder.start(Arm.UDF, 0).add(smallImm(TRAP));
        return true;
      default:
        return selectStackOperation(context, inst, SP, FP);
    }
  }

  private selectFloatConstant(inst: Inst): void {
    const { fn, builder } = this.selector;
    const result = fn.reg(inst, 0);
    const bits = fn.operand(inst, 1);
    const isDouble = Number(fn.type(result) === Type.F64);
    const low = fn.pool.lowWord(bits);
    const code = isDouble && low !== 0 ? -1 : encodeFloat(isDouble ? fn.pool.highWord(bits) : low, isDouble === 1);
    builder.start((code < 0 ? Arm.LITERALS : Arm.VCONSTS) + isDouble, 1).add(result);
    if (code < 0) builder.add(bits);
    else always(builder.add(smallImm(code)));
  }
}
