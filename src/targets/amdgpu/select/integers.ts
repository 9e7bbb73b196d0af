/** 64-bit integers, and the 32-bit instructions that do two operations at once. */
import { InstFlag, Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { isInline } from '../forms.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { NumberFormat } from '../mc/forms.ts';
import type { Emitter } from './emitter.ts';

/** The furthest that `v_lshl_add_u64` shifts. */
const MAX_ADDED_SHIFT = 4;

/** By the outer operation and the inner one: the instruction, whose sources are the inner operation's and then the outer's other. */
const FUSIONS: Partial<Record<Op, Partial<Record<number, Amdgpu>>>> = {
  [Op.G_ADD]: {
    [Op.G_SHL]: Amdgpu.V_LSHL_ADD_U32_e64,
    [Op.G_MUL]: Amdgpu.V_MAD_U32_U24_e64,
    [Op.G_ADD]: Amdgpu.V_ADD3_U32_e64,
    [Op.G_XOR]: Amdgpu.V_XAD_U32_e64,
  },
  [Op.G_SHL]: { [Op.G_ADD]: Amdgpu.V_ADD_LSHL_U32_e64 },
  [Op.G_OR]: { [Op.G_SHL]: Amdgpu.V_LSHL_OR_B32_e64, [Op.G_AND]: Amdgpu.V_AND_OR_B32_e64, [Op.G_OR]: Amdgpu.V_OR3_B32_e64 },
};

/** 1 if a vector instruction would have to read `value` from the scalar side. */
function busCost(emitter: Emitter, value: Reg): number {
  const constant = emitter.fn.constantValue(value);
  return Number(!emitter.inLanes(value) && !(constant === (constant | 0) && isInline(NumberFormat.B32, constant)));
}

export function selectFused(emitter: Emitter, inst: Inst, opcode: Op): boolean {
  const { fn } = emitter;
  for (let side = 1; side <= (opcode === Op.G_SHL ? 1 : 2); side++) {
    const inner = fn.definition(fn.reg(inst, side));
    const fusion = FUSIONS[opcode]?.[fn.opcode(inner)];
    if (!fusion || !emitter.inLanes(fn.reg(inner, 0)) || !emitter.selector.canFold(inner)) continue;
    if (fn.opcode(inner) === Op.G_MUL && !(fn.flags(inner) & InstFlag.Narrow)) continue;
    const a = fn.reg(inner, 1);
    const b = fn.reg(inner, 2);
    const c = fn.reg(inst, 3 - side);
    if (busCost(emitter, a) + busCost(emitter, b) + busCost(emitter, c) > 1) continue;
    emitter.emit(fusion, fn.reg(inst, 0), a, b, c);
    return true;
  }
  return false;
}

/** `(x >> start) & mask`, for a mask of low bits. */
export function selectField(emitter: Emitter, inst: Inst): boolean {
  const { fn } = emitter;
  const result = fn.reg(inst, 0);
  const shift = emitter.defining(fn.reg(inst, 1), Op.G_LSHR);
  const mask = fn.constantValue(fn.reg(inst, 2));
  if (shift === NO_INST || !(mask > 0) || (mask & (mask + 1)) !== 0) return false;
  const start = fn.constantValue(fn.reg(shift, 2));
  const width = 32 - Math.clz32(mask);
  if (!(start >= 0 && start + width <= 32)) return false;
  if (emitter.inLanes(result)) emitter.emit(Amdgpu.V_BFE_U32_e64, result, fn.reg(shift, 1), smallImm(start), smallImm(width));
  else emitter.emit(Amdgpu.S_BFE_U32, result, fn.reg(shift, 1), smallImm((width << 16) | start));
  return true;
}

/** The word that `value` is the extension of, or `NO_REG`. */
function narrowSource(emitter: Emitter, value: Reg, isSigned: boolean): Reg {
  const { fn } = emitter;
  const constant = fn.constantValue(value);
  if (constant === (isSigned ? constant | 0 : constant >>> 0)) return emitter.constant(constant);
  const extension = emitter.defining(value, isSigned ? Op.G_SEXT : Op.G_ZEXT);
  return extension === NO_INST ? NO_REG : fn.reg(extension, 1);
}

/** Makes `result` the sum of `addend` and `product` in one instruction, if that is a product of two words or a word shifted. */
function addProduct(emitter: Emitter, result: Reg, product: Inst, addend: Reg): boolean {
  const { fn } = emitter;
  const opcode = fn.opcode(product);
  if (opcode !== Op.G_MUL && opcode !== Op.G_SHL) return false;
  const amount = fn.constantValue(fn.reg(product, 2));
  if (opcode === Op.G_SHL && !(amount >= 0 && amount < 31)) return false;
  for (let round = 0; round < 2; round++) {
    const isSigned = round === 1;
    const a = narrowSource(emitter, fn.reg(product, 1), isSigned);
    const b = a && (opcode === Op.G_SHL ? emitter.constant(1 << amount) : narrowSource(emitter, fn.reg(product, 2), isSigned));
    if (b === NO_REG) continue;
    emitter.emit(isSigned ? Amdgpu.V_MAD_I64_I32_e64 : Amdgpu.V_MAD_U64_U32_e64, result, a, b, addend);
    return true;
  }
  return false;
}

function addInLanes(emitter: Emitter, result: Reg, a: Reg, b: Reg): void {
  const { fn } = emitter;
  for (let side = 0; side < 2; side++) {
    const term = side === 0 ? b : a;
    const other = side === 0 ? a : b;
    const inner = emitter.inLanes(term) ? emitter.visible(term) : NO_INST;
    const amount = fn.opcode(inner) === Op.G_SHL ? fn.constantValue(fn.reg(inner, 2)) : Number.NaN;
    if ((amount >= 0 || fn.useCount(term) === 1) && addProduct(emitter, result, inner, other)) return;
    if (amount >= 0 && amount <= MAX_ADDED_SHIFT) {
      emitter.emit(Amdgpu.V_LSHL_ADD_U64_e64, result, fn.reg(inner, 1), smallImm(amount), other);
      return;
    }
  }
  emitter.emit(Amdgpu.V_LSHL_ADD_U64_e64, result, a, smallImm(0), b);
}

function selectSum(emitter: Emitter, result: Reg, a: Reg, b: Reg, subtracts: boolean): void {
  const inLanes = emitter.inLanes(result);
  if (inLanes && !subtracts) {
    addInLanes(emitter, result, a, b);
    return;
  }
  const aLow = emitter.half(a, 0);
  const bLow = emitter.half(b, 0);
  const aHigh = emitter.half(a, 1);
  const bHigh = emitter.half(b, 1);
  const low = emitter.newReg(Type.S32, inLanes);
  const high = emitter.newReg(Type.S32, inLanes);
  if (inLanes) {
    emitter.emit(Amdgpu.V_SUB_CO_U32_e64, low, aLow, bLow);
    emitter.emit(Amdgpu.V_SUBB_CO_U32_e64, high, aHigh, bHigh, emitter.fn.reg(emitter.builder.last, 1));
  } else {
    const aReady = emitter.ahead(aHigh);
    const bReady = emitter.ahead(bHigh);
    emitter.emit(subtracts ? Amdgpu.S_SUB_U32 : Amdgpu.S_ADD_U32, low, aLow, bLow);
    emitter.emit(subtracts ? Amdgpu.S_SUBB_U32 : Amdgpu.S_ADDC_U32, high, aReady, bReady);
  }
  emitter.join(result, low, high);
}

function selectProduct(emitter: Emitter, inst: Inst): void {
  const { fn } = emitter;
  const [result, a, b] = [0, 1, 2].map((index) => fn.reg(inst, index));
  const inLanes = emitter.inLanes(result);
  const zero = emitter.builder.constant(Type.S64, 0);
  if (inLanes && addProduct(emitter, result, inst, zero)) return;
  const signed = [a, b].map((factor) => narrowSource(emitter, factor, true));
  const isSigned = !signed.includes(NO_REG);
  const [x, y] = isSigned ? signed : [emitter.half(a, 0), emitter.half(b, 0)];
  const whole = inLanes ? emitter.emit(Amdgpu.V_MAD_U64_U32_e64, emitter.newReg(Type.S64, true), x, y, zero) : NO_REG;
  const low = inLanes ? emitter.half(whole, 0) : emitter.word(Op.G_MUL, x, y);
  let high = inLanes ? emitter.half(whole, 1) : emitter.word(isSigned ? Op.G_SMULH : Op.G_UMULH, x, y);
  for (const [factor, other] of isSigned
    ? []
    : [
        [a, y],
        [b, x],
      ]) {
    const upper = emitter.half(factor, 1);
    if (fn.constantValue(upper) !== 0 && fn.constantValue(other) !== 0)
      high = emitter.word(Op.G_ADD, high, emitter.word(Op.G_MUL, upper, other));
  }
  emitter.join(result, low, high);
}

const SCALAR_SHIFTS = [Amdgpu.S_LSHL_B64, Amdgpu.S_LSHR_B64, Amdgpu.S_ASHR_I64];
const VECTOR_SHIFTS = [Amdgpu.V_LSHLREV_B64_e64, Amdgpu.V_LSHRREV_B64_e64, Amdgpu.V_ASHRREV_I64_e64];

/** An operation whose result is an `s64`. */
export function selectWide(emitter: Emitter, inst: Inst, opcode: Op): boolean {
  const { fn, builder } = emitter;
  const result = fn.reg(inst, 0);
  const a = fn.reg(inst, 1);
  const b = fn.reg(inst, 2);
  switch (opcode) {
    case Op.G_ADD:
    case Op.G_SUB:
      selectSum(emitter, result, a, b, opcode === Op.G_SUB);
      return true;
    case Op.G_MUL:
      selectProduct(emitter, inst);
      return true;
    case Op.G_SHL:
    case Op.G_LSHR:
    case Op.G_ASHR:
      if (emitter.inLanes(result)) emitter.emit(VECTOR_SHIFTS[opcode - Op.G_SHL], result, emitter.half(b, 0), a);
      else emitter.emit(SCALAR_SHIFTS[opcode - Op.G_SHL], result, a, emitter.half(b, 0));
      return true;
    case Op.G_ZEXT:
    case Op.G_ANYEXT:
      emitter.join(result, a, opcode === Op.G_ZEXT ? emitter.constant(0) : builder.undef(Type.S32));
      return true;
    case Op.G_SEXT:
      emitter.join(result, a, emitter.word(Op.G_ASHR, a, emitter.constant(31)));
      return true;
    case Op.G_MERGE_VALUES:
      emitter.join(result, a, b);
      return true;
    default:
      return false;
  }
}
