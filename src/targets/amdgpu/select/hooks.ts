/** Sends each instruction that AMDGPU's patterns do not cover to its hook. */
import type { Context } from '../../../codegen/context.ts';
import type { PatternSet } from '../../../codegen/select/match-table.ts';
import type { SelectionHooks, SelectionRules } from '../../../codegen/select/rules.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import { NO_CLASS } from '../../../mc/registers.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { MemoryFlag, memory, Ordering } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, SIMPLE_TYPES, sizeInBits, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { Banks } from '../banks.ts';
import { emit } from '../build.ts';
import { STACK_ALIGNMENT } from '../calling-conventions.ts';
import { gpuFunction } from '../function-info.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { INTRINSICS } from '../generated/intrinsics.ts';
import { Patterns } from '../generated/selection.ts';
import { Mod } from '../mc/modifiers.ts';
import { AmdgpuVariant } from '../mc/relocations.ts';
import { classFor, SP } from '../registers.ts';
import { isAccess, Space } from '../spaces.ts';
import type { GpuSubtarget } from '../subtarget.ts';
import { selectChoice, selectScalarComparison, selectUniformBranch } from './conditions.ts';
import { Emitter } from './emitter.ts';
import { selectField, selectFused, selectWide } from './integers.ts';
import { MemoryAccesses } from './memory.ts';
import { constantWord, Operands, wideImmediate } from './operands.ts';

const MISPLACED_OBJECT = "an 'alloca' must be in address space 5";
const TRAP = 2;
const DEBUG_TRAP = 3;
/** For `v_perm_b32`: the low halves of both sources, and the bytes of one in reverse. */
const LOW_HALVES = 0x05040100;
const REVERSED_BYTES = 0x00010203;

const CLASS_TESTS: Partial<Record<Type, Amdgpu>> = {
  [Type.F16]: Amdgpu.V_CMP_CLASS_F16_e64,
  [Type.F32]: Amdgpu.V_CMP_CLASS_F32_e64,
  [Type.F64]: Amdgpu.V_CMP_CLASS_F64_e64,
};
/** From `G_UADDSAT` on. */
const SATURATING = [Amdgpu.V_ADD_U32_e64, Amdgpu.V_ADD_I32_e64, Amdgpu.V_SUB_U32_e64, Amdgpu.V_SUB_I32_e64];

export function gpuSelection(): SelectionRules {
  const banks = new WeakMap<Context, Banks>();
  return {
    // Only leaves are left without a class, and they start as scalars.
    classByType: times(SIMPLE_TYPES, (type) => (type === Type.None ? NO_CLASS : classFor(type, false))),
    intrinsics: INTRINSICS,
    assignBanks(context) {
      if (!banks.has(context)) banks.set(context, new Banks(context));
      banks.get(context)?.assign();
    },
    createHooks: (selector) => new GpuHooks(selector, selector.context.subtarget as GpuSubtarget),
  };
}

export class GpuHooks implements SelectionHooks {
  readonly patterns: PatternSet = new Patterns(this);
  private readonly fn: MachineFunction;
  private readonly emitter: Emitter;
  private readonly operands: Operands;
  private readonly accesses: MemoryAccesses;

  constructor(
    private readonly selector: Selector,
    readonly subtarget: GpuSubtarget,
  ) {
    this.fn = selector.fn;
    this.emitter = new Emitter(selector);
    this.operands = new Operands(this.emitter, subtarget.gpu);
    this.accesses = new MemoryAccesses(this.emitter);
  }

  startFunction(): void {
    if (this.subtarget.refusal) throw this.fn.error(this.subtarget.refusal);
    this.selector.context.flow.updateStructure();
    this.operands.startFunction();
  }

  refine(inst: Inst, opcode: number): void {
    this.operands.fit(inst, opcode);
  }

  isCostly(leaf: Inst): boolean {
    return this.fn.opcode(leaf) !== Op.G_IMPLICIT_DEF;
  }

  selectBeforePatterns(inst: Inst, opcode: number): boolean {
    const { fn, emitter } = this;
    if (isAccess(opcode)) {
      this.accesses.select(inst, opcode);
      return true;
    }
    if (opcode === Op.G_ICMP) return selectScalarComparison(emitter, inst);
    if (opcode < Op.G_ADD || opcode > Op.G_MERGE_VALUES) return false;
    const result = fn.reg(inst, 0);
    if (fn.type(result) === Type.S64) return selectWide(emitter, inst, opcode);
    if (fn.type(result) !== Type.S32 || opcode > Op.G_SHL) return false;
    return opcode === Op.G_AND ? selectField(emitter, inst) : emitter.inLanes(result) && selectFused(emitter, inst, opcode);
  }

  selectAfterPatterns(inst: Inst, opcode: number): boolean {
    return this.selectValue(inst, opcode) || this.selectControl(inst, opcode);
  }

  private selectValue(inst: Inst, opcode: number): boolean {
    const { fn, emitter, selector } = this;
    const result = fn.reg(inst, 0);
    const a = fn.reg(inst, 1);
    const b = fn.reg(inst, 2);
    switch (opcode) {
      case Op.G_CONSTANT:
      case Op.G_FCONSTANT:
      case Op.G_CONSTANT_VECTOR:
        this.selectConstant(inst, result);
        break;
      case Op.G_BITCAST:
      case Op.G_ASSERT_SEXT:
      case Op.G_ASSERT_ZEXT:
        selector.replace(result, a);
        break;
      case Op.G_FREEZE:
        // An undefined value in a vector register is one value in each lane, and stays so.
        if (selector.sameBank(fn.regClass(result), fn.regClass(a))) return false;
        emitter.builder.copy(result, a);
        break;
      case Op.G_TRUNC:
        selector.replace(result, emitter.half(a, 0));
        break;
      case Op.G_UNMERGE_VALUES: {
        const whole = emitter.inBank(b, emitter.inLanes(result));
        emitter.builder.start(Op.REG_SPLIT, 2).add(result).add(a).add(whole);
        break;
      }
      case Op.G_SELECT:
        selectChoice(emitter, inst);
        break;
      case Op.G_FNEG:
      case Op.G_FABS:
        this.changeSign(result, a, opcode === Op.G_FNEG);
        break;
      case Op.G_BUILD_VECTOR:
        if (emitter.inLanes(result)) emitter.emit(Amdgpu.V_PERM_B32_e64, result, b, a, emitter.constant(LOW_HALVES));
        else emitter.emit(Amdgpu.S_PACK_LL_B32_B16, result, a, b);
        break;
      case Op.G_BSWAP:
        emitter.emit(Amdgpu.V_PERM_B32_e64, result, smallImm(0), a, emitter.constant(REVERSED_BYTES));
        break;
      case Op.G_IS_FPCLASS:
        emitter.emit(CLASS_TESTS[fn.type(a)] as Amdgpu, result, a, emitter.constant(smallImmValue(b)));
        break;
      case Op.G_SEXT_INREG:
        if (emitter.inLanes(result)) emitter.emit(Amdgpu.V_BFE_I32_e64, result, a, smallImm(0), b);
        else emitter.emit(Amdgpu.S_BFE_I32, result, a, smallImm(smallImmValue(b) << 16));
        break;
      default:
        if (opcode < Op.G_UADDSAT || opcode > Op.G_SSUBSAT) return false;
        emitter.emit(SATURATING[opcode - Op.G_UADDSAT], result, a, b, smallImm(Mod.Clamp));
    }
    return true;
  }

  private selectControl(inst: Inst, opcode: number): boolean {
    const { fn, emitter } = this;
    const { builder } = emitter;
    const first = fn.reg(inst, 0);
    switch (opcode) {
      case Op.G_BRCOND:
        selectUniformBranch(emitter, inst);
        break;
      case Op.G_RET:
        if (gpuFunction(fn).isKernel) emit(builder, Amdgpu.S_ENDPGM);
        else fn.setOpcode(inst, Amdgpu.RETURN);
        break;
      case Op.G_CALL:
        this.selectCall(inst);
        break;
      case Op.G_FENCE:
        this.accesses.selectFence(inst);
        break;
      case Op.G_FRAME_INDEX:
        if (fn.type(first) !== Type.S32) throw fn.error(MISPLACED_OBJECT, inst);
        this.defineAsScalar(first, (address) => emitter.emit(Amdgpu.FRAME_ADDRESS, address, fn.operand(inst, 1)));
        break;
      case Op.G_GLOBAL_VALUE:
        this.defineAsScalar(first, (address) => this.symbolAddress(address, fn.operand(inst, 1)));
        break;
      case Op.G_DYN_STACKALLOC:
        if (fn.type(first) !== Type.S32) throw fn.error(MISPLACED_OBJECT, inst);
        this.defineAsScalar(first, (address) => this.allocate(address, fn.reg(inst, 1), fn.pool.immValue(fn.operand(inst, 2))));
        break;
      case Op.G_STACKSAVE:
        builder.copy(first, SP);
        break;
      case Op.G_STACKRESTORE:
        builder.copy(SP, first);
        break;
      case Op.G_TRAP:
      case Op.G_UBSANTRAP:
      case Op.G_DEBUGTRAP:
        emit(builder, Amdgpu.S_TRAP, smallImm(opcode === Op.G_DEBUGTRAP ? DEBUG_TRAP : TRAP));
        break;
      default:
        return opcode === Op.G_PREFETCH;
    }
    return true;
  }

  private selectConstant(leaf: Inst, result: Reg): void {
    const { fn, emitter } = this;
    const low = constantWord(fn, leaf, 0);
    const high = constantWord(fn, leaf, 1);
    const inLanes = emitter.inLanes(result);
    if (fn.machine.registers.unitsIn(fn.regClass(result)) === 1) {
      emitter.emit(inLanes ? Amdgpu.VECTOR_CONSTANT32 : Amdgpu.SCALAR_CONSTANT32, result, fn.pool.imm(low));
    } else emitter.emit(inLanes ? Amdgpu.VECTOR_CONSTANT64 : Amdgpu.SCALAR_CONSTANT64, result, wideImmediate(fn, low, high));
  }

  private changeSign(result: Reg, value: Reg, negates: boolean): void {
    const { fn, emitter } = this;
    const type = fn.type(result);
    const inLanes = emitter.inLanes(result);
    const signs = elementBits(type) > 16 ? 0x80000000 : type === Type.F16 ? 0x8000 : 0x80008000;
    const [flip, clear] = inLanes ? [Amdgpu.V_XOR_B32_e64, Amdgpu.V_AND_B32_e64] : [Amdgpu.S_XOR_B32, Amdgpu.S_AND_B32];
    const change = (to: Reg, word: Reg): Reg => emitter.emit(negates ? flip : clear, to, emitter.constant(negates ? signs : ~signs), word);
    if (sizeInBits(type) <= 32) change(result, value);
    else {
      const changed = (index: number): Reg => change(emitter.newReg(Type.S32, inLanes), emitter.half(value, index));
      emitter.join(result, type === Type.F64 ? emitter.half(value, 0) : changed(0), changed(1));
    }
  }

  /** For what only the scalar unit can compute. */
  private defineAsScalar(result: Reg, define: (scalar: Reg) => void): void {
    const { emitter } = this;
    const scalar = emitter.inLanes(result) ? emitter.newReg(this.fn.type(result), false) : result;
    define(scalar);
    if (scalar !== result) emitter.builder.copy(result, scalar);
  }

  private symbolAddress(result: Reg, symbol: Operand): void {
    const { fn, emitter } = this;
    const { pool } = fn;
    const offset = pool.addressOffset(symbol);
    if (fn.symbols.all[pool.addressTarget(symbol)].dsoLocal) {
      emitter.emit(Amdgpu.SYMBOL_ADDRESS, result, pool.readdress(symbol, offset, AmdgpuVariant.Rel32Lo));
      return;
    }
    const entry = emitter.emit(
      Amdgpu.SYMBOL_ADDRESS,
      emitter.newReg(Type.S64, false),
      pool.readdress(symbol, 0, AmdgpuVariant.GotPcRel32Lo),
    );
    const address = emitter.emit(Amdgpu.S_LOAD_DWORDX2_IMM, offset === 0 ? result : emitter.newReg(Type.S64, false), entry);
    fn.setMemory(emitter.builder.last, memory(8, 8, MemoryFlag.None, Ordering.NotAtomic, Space.Constant));
    const distance = emitter.builder.constant(Type.S64, offset);
    if (offset !== 0) emitter.builder.start(Op.G_ADD, 1).add(result).add(address).add(distance);
  }

  /** The stack grows up. */
  private allocate(result: Reg, bytes: Reg, alignment: number): void {
    const { emitter } = this;
    const { builder } = emitter;
    const roundUp = (value: Reg, multiple: number): Reg =>
      emitter.word(Op.G_AND, emitter.word(Op.G_ADD, value, emitter.constant(multiple - 1)), emitter.constant(-multiple));
    const top = emitter.newReg(Type.S32, false);
    builder.copy(top, SP);
    const start = alignment > STACK_ALIGNMENT ? roundUp(top, alignment) : top;
    builder.copy(result, start);
    builder.copy(SP, emitter.word(Op.G_ADD, start, roundUp(emitter.inBank(bytes, false), STACK_ALIGNMENT)));
  }

  private selectCall(call: Inst): void {
    const { fn, emitter } = this;
    const { builder } = emitter;
    let callee = fn.operand(call, 0);
    if (!isVirtual(callee)) {
      const address = emitter.newReg(Type.S64, false);
      this.symbolAddress(address, callee);
      callee = address;
    }
    builder.start(Amdgpu.CALL, 0).add(callee);
    for (let i = 1; i < fn.operandCount(call); i++) builder.add(fn.operand(call, i));
  }
}
