/** Specialises an instruction of the vector unit: joins its operation to its operands, as its encoding and modifiers say. */

import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Encoding, Extension, NumberFormat, Unit } from '../../../targets/amdgpu/mc/forms.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { unsupported } from '../fault.ts';
import { fromSingle, toHalf } from '../floats.ts';
import { ScalarSource } from '../scalar/source.ts';
import type { Action, LaneSet, Wave } from '../wave.ts';
import { comparison } from './comparisons.ts';
import { BENCH, Computation, type ResultModifiers } from './computation.ts';
import { Dpp, laneAction } from './cross-lane.ts';
import { floatOperations } from './float-operations.ts';
import { integerOperations, packHalves } from './integer-operations.ts';
import { type LaneType, type Operation, Row } from './lanes.ts';
import { matrixAction } from './matrix.ts';
import { type Bits, Source, type SourceDescription, widthOf } from './sources.ts';

const OPERATIONS = { ...integerOperations(), ...floatOperations() };
const SOURCE_FIELDS = [Field.Src0, Field.Src1, Field.Src2];
/** Results wait here while their register is still a source. */
const PENDING = [new Row(), new Row()];

/** SDWA's selections count the bytes, then the halves, then the whole word. */
const WHOLE_WORD = 6;

/** What SDWA does with the rest of the result's register. */
const enum Unused {
  Pad,
  SignExtend,
  Preserve,
}

/** These add to their result. */
const ACCUMULATES = /^v_(pk_)?(f?mac|dot\dc)_/;
/** These 16-bit instructions leave the other half of the result's register alone. The rest clear it. */
const KEEPS_HALF = /^v_((mad|fma|mac|madak|madmk|div_fixup|min3|max3|med3)_[fiu]|(add|sub)_i)16$/;

function selection(select: number, signed: boolean): Bits | undefined {
  return select === WHOLE_WORD ? undefined : { shift: select < 4 ? 8 * select : 16 * (select - 4), width: select < 4 ? 8 : 16, signed };
}

function half(high: boolean): Bits {
  return { shift: high ? 16 : 0, width: 16, signed: false };
}

function hasBit(inst: GpuInst, field: Field, index: number): boolean {
  return ((inst.fields[field] >> index) & 1) !== 0;
}

/** Whether SDWA or `op_sel` puts the result elsewhere than the whole register. */
export function movesResult(inst: GpuInst): boolean {
  const { extension, encoding, name } = inst.form;
  if (extension === Extension.Sdwa) return !name.startsWith('v_cmp') && inst.fields[Field.DstSel] !== WHOLE_WORD;
  return encoding === Encoding.Vop3 && hasBit(inst, Field.OpSel, 3);
}

/** Whether the result's register is a source too. */
export function keepsOldBits(inst: GpuInst): boolean {
  const { extension, name } = inst.form;
  if (ACCUMULATES.test(name) || /^v_(writelane|swap|fma_mix(lo|hi))_/.test(name)) return true;
  return extension === Extension.Sdwa && movesResult(inst) && inst.fields[Field.DstUnused] === Unused.Preserve;
}

function describeSource(inst: GpuInst, index: number, type: LaneType, flushes: boolean): SourceDescription {
  const { form, fields } = inst;
  const field = index === 2 && ACCUMULATES.test(form.name) ? Field.Vdst : SOURCE_FIELDS[index];
  const isSelected = form.extension === Extension.Sdwa && index < 2;
  const selected = isSelected ? selection(fields[index === 0 ? Field.Src0Sel : Field.Src1Sel], hasBit(inst, Field.Sext, index)) : undefined;
  return {
    type,
    from: index === 3 ? ScalarSource.register(Code.Vcc) : fields[field] >= Code.Vgpr ? fields[field] : ScalarSource.of(inst, field),
    highWord: false,
    bits: widthOf(type) === 16 && hasBit(inst, Field.OpSel, index) ? half(true) : selected,
    absolute: hasBit(inst, Field.Abs, index),
    negated: hasBit(inst, Field.Neg, index),
    dpp: undefined,
    flushes,
  };
}

function resultModifiers({ form, fields }: GpuInst): ResultModifiers {
  const flags = form.operands.some(({ field }) => field === Field.Sdst);
  return { clamps: fields[Field.Clamp] !== 0, scaling: fields[Field.Omod], flags };
}

/** Inactive lanes give zeros. */
function storeFlags(wave: Wave, { list, count }: LaneSet, code: number): void {
  const { flags } = BENCH;
  let low = 0;
  let high = 0;
  for (let k = 0; k < count; k++) {
    const lane = list[k];
    if (flags[lane] === 0) continue;
    if (lane < 32) low |= 1 << lane;
    else high |= 1 << lane;
  }
  wave.setPair(code, low, high);
}

function runInto(computation: Computation, wave: Wave, lanes: LaneSet, row: Row): Int32Array {
  computation.run(wave, lanes, row.spareLow, row.spareHigh, row.spareSingles);
  return row.spareLow;
}

function insert(register: Int32Array, values: Int32Array, { list, count }: LaneSet, { shift, width, signed }: Bits, keeps: boolean): void {
  const mask = ~(-1 << width) << shift;
  const kept = keeps ? ~mask : 0;
  const taken = signed ? -1 : mask;
  for (let k = 0; k < count; k++) {
    const i = list[k];
    register[i] = (register[i] & kept) | ((((values[i] << (32 - width)) >> (32 - width)) << shift) & taken);
  }
}

function ordinaryAction(inst: GpuInst, operation: Operation): Action {
  const { form, fields } = inst;
  const dpp = form.extension === Extension.Dpp ? new Dpp(inst) : undefined;
  const sources = operation.sources.map((type, index) => {
    const description = describeSource(inst, index, type, operation.flushes === true);
    // A dot product of halves negates each by itself.
    if (form.name === 'v_dot2_f32_f16' && index < 2 && (description.negated || hasBit(inst, Field.NegHi, index))) {
      return new Source(description, (description.negated ? 0x8000 : 0) | (hasBit(inst, Field.NegHi, index) ? 1 << 31 : 0));
    }
    return new Source({ ...description, dpp: index === 0 ? dpp : undefined });
  });
  const modifiers = resultModifiers(inst);
  const computation = new Computation(operation, sources, modifiers);
  const [result, mask] = [fields[Field.Vdst], fields[Field.Sdst]];
  const width = widthOf(operation.result);
  const setsExec = form.name.startsWith('v_cmpx');
  const isHigh = hasBit(inst, Field.OpSel, 3);
  const selected =
    form.extension === Extension.Sdwa ? selection(fields[Field.DstSel], fields[Field.DstUnused] === Unused.SignExtend) : undefined;
  const bits = selected ?? (width === 16 ? half(isHigh) : undefined);
  const keeps = selected ? fields[Field.DstUnused] === Unused.Preserve : isHigh || KEEPS_HALF.test(form.name);
  return (wave) => {
    const lanes = dpp ? dpp.activeLanes(wave) : wave.lanes();
    if (width === 1) runInto(computation, wave, lanes, PENDING[0]);
    else if (bits) insert(wave.vector(result), runInto(computation, wave, lanes, PENDING[0]), lanes, bits, keeps);
    else
      computation.run(wave, lanes, wave.vector(result), wave.vector(width === 64 ? result + 1 : result), wave.singles[result - Code.Vgpr]);
    if (modifiers.flags) storeFlags(wave, lanes, mask);
    if (setsExec) wave.setPair(Code.Exec, wave.scalars[mask], wave.scalars[mask + 1]);
  };
}

/** Two operations side by side, on the halves of a register or on the registers of a pair. */
function packedAction(inst: GpuInst, operation: Operation): Action {
  const { form, fields } = inst;
  const isPair = widthOf(operation.result) === 32;
  const [first, second] = [false, true].map((upper) => {
    const sources = operation.sources.map((type, position) => {
      // The move takes a word of each source.
      const isMove = form.name === 'v_pk_mov_b32';
      const index = isMove ? Number(upper) : position;
      const high = form.encoding === Encoding.Vop3p ? hasBit(inst, upper && !isMove ? Field.OpSelHi : Field.OpSel, index) : upper;
      const negated = hasBit(inst, upper ? Field.NegHi : Field.Neg, index);
      const description = describeSource(inst, index, type, false);
      return new Source({ ...description, highWord: isPair && high, bits: isPair ? undefined : half(high), absolute: false, negated });
    });
    return new Computation(operation, sources, resultModifiers(inst));
  });
  const result = fields[Field.Vdst];
  return (wave) => {
    const lanes = wave.lanes();
    const { list, count } = lanes;
    const lower = runInto(first, wave, lanes, PENDING[0]);
    const register = wave.vector(result);
    if (isPair) {
      second.run(wave, lanes, wave.vector(result + 1), register, wave.singles[result + 1 - Code.Vgpr]);
      for (let k = 0; k < count; k++) register[list[k]] = lower[list[k]];
    } else {
      const upper = runInto(second, wave, lanes, PENDING[1]);
      for (let k = 0; k < count; k++) register[list[k]] = packHalves(lower[list[k]], upper[list[k]]);
    }
  };
}

/** A fused multiply-add of floats, any of whose sources may be a half. The result may then be rounded to a half. */
function mixedAction(inst: GpuInst): Action {
  const { name } = inst.form;
  const sources = SOURCE_FIELDS.map((field, index) => {
    const isHalf = hasBit(inst, Field.OpSelHi, index);
    const description = describeSource(inst, index, isHalf ? 'f16' : 'f32', false);
    const from =
      typeof description.from === 'number' ? description.from : ScalarSource.of(inst, field, isHalf ? NumberFormat.F16 : NumberFormat.B32);
    return new Source({ ...description, from });
  });
  const computation = new Computation(OPERATIONS.v_fma_f32, sources, resultModifiers(inst));
  const result = inst.fields[Field.Vdst];
  const bits = half(name === 'v_fma_mixhi_f16');
  return (wave) => {
    const lanes = wave.lanes();
    const register = wave.vector(result);
    if (name === 'v_fma_mix_f32') return computation.run(wave, lanes, register, register, wave.singles[result - Code.Vgpr]);
    const words = runInto(computation, wave, lanes, PENDING[0]);
    for (let k = 0; k < lanes.count; k++) words[lanes.list[k]] = toHalf(fromSingle(words[lanes.list[k]]));
    insert(register, words, lanes, bits, true);
  };
}

export function vectorAction(inst: GpuInst): Action {
  const { name, units } = inst.form;
  if (units & Unit.Matrix) return matrixAction(inst);
  if (name.startsWith('v_fma_mix')) return mixedAction(inst);
  if (name.startsWith('v_pk_')) return packedAction(inst, OPERATIONS[name.replace('_pk', '')] ?? unsupported(name));
  const [, predicate, type] = /^v_cmpx?_([a-z]+)_(\w+)$/.exec(name) ?? [];
  const operation = predicate ? comparison(predicate, type) : OPERATIONS[name];
  return operation ? ordinaryAction(inst, operation) : (laneAction(inst) ?? unsupported(name));
}
