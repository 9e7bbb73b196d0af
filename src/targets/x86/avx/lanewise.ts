/** Selects the arithmetic on 256 bits, and that on 128 for which AVX has a better instruction than SSE. */
import { everyLaneIs, sameValue, splatConstant } from '../../../codegen/select/constants.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../../mir/operands.ts';
import { elementBits, isFloat, laneCount, sizeInBits, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { log2 } from '../../../support/math.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import {
  SHIFTS_BY_REGISTER,
  selectCountOnes,
  selectMultiply,
  selectMultiplyHigh,
  selectShift,
  selectTruncation,
} from '../vector/arithmetic.ts';
import { VectorEmitter } from '../vector/emitter.ts';
import { Lane, selector } from '../vector/masks.ts';
import { sourceOf, splatLane } from '../vector/values.ts';
import { longTwin, NO_TWIN } from './twins.ts';

/** By the logarithm of the lane size. */
type BySize = readonly (X86 | undefined)[];

const _ = undefined;
/** The operations whose 256-bit form takes the same sources as they do. */
const PLAIN: Partial<Record<Op, BySize>> = {
  [Op.G_ADD]: [X86.PADDBrr, X86.PADDWrr, X86.PADDDrr, X86.PADDQrr],
  [Op.G_SUB]: [X86.PSUBBrr, X86.PSUBWrr, X86.PSUBDrr, X86.PSUBQrr],
  [Op.G_OR]: new Array(4).fill(X86.PORrr),
  [Op.G_XOR]: new Array(4).fill(X86.PXORrr),
  [Op.G_UMULH]: [_, X86.PMULHUWrr],
  [Op.G_SMULH]: [_, X86.PMULHWrr],
  [Op.G_UAVGCEIL]: [X86.PAVGBrr, X86.PAVGWrr],
  [Op.G_SMIN]: [X86.PMINSBrr, X86.PMINSWrr, X86.PMINSDrr],
  [Op.G_SMAX]: [X86.PMAXSBrr, X86.PMAXSWrr, X86.PMAXSDrr],
  [Op.G_UMIN]: [X86.PMINUBrr, X86.PMINUWrr, X86.PMINUDrr],
  [Op.G_UMAX]: [X86.PMAXUBrr, X86.PMAXUWrr, X86.PMAXUDrr],
  [Op.G_UADDSAT]: [X86.PADDUSBrr, X86.PADDUSWrr],
  [Op.G_SADDSAT]: [X86.PADDSBrr, X86.PADDSWrr],
  [Op.G_USUBSAT]: [X86.PSUBUSBrr, X86.PSUBUSWrr],
  [Op.G_SSUBSAT]: [X86.PSUBSBrr, X86.PSUBSWrr],
  [Op.G_ABS]: [X86.PABSBrr, X86.PABSWrr, X86.PABSDrr],
  [Op.G_FADD]: [_, _, X86.ADDPSrr, X86.ADDPDrr],
  [Op.G_FSUB]: [_, _, X86.SUBPSrr, X86.SUBPDrr],
  [Op.G_FMUL]: [_, _, X86.MULPSrr, X86.MULPDrr],
  [Op.G_FDIV]: [_, _, X86.DIVPSrr, X86.DIVPDrr],
  [Op.G_FSQRT]: [_, _, X86.SQRTPSr, X86.SQRTPDr],
  [Op.G_SITOFP]: [_, _, X86.CVTDQ2PSrr, X86.CVTDQ2PDrr],
  [Op.G_FPTOSI]: [_, _, X86.CVTTPS2DQrr],
  [Op.G_FPEXT]: [_, _, _, X86.CVTPS2PDrr],
  // So that all uses see the same bits where a half is undefined.
  [Op.G_FREEZE]: new Array(4).fill(X86.VMOVAPSrr),
};
const EQUAL = [X86.PCMPEQBrr, X86.PCMPEQWrr, X86.PCMPEQDrr, X86.PCMPEQQrr];
const GREATER = [X86.PCMPGTBrr, X86.PCMPGTWrr, X86.PCMPGTDrr, X86.PCMPGTQrr];
/** By opcode from `G_SHL`, then by lanes of 4 and 8 bytes. */
const SHIFTS_BY_LANE = [[X86.VPSLLVDrr, X86.VPSLLVQrr], [X86.VPSRLVDrr, X86.VPSRLVQrr], [X86.VPSRAVDrr]];
/** The immediates of `vcmpps`, from `Predicate.OEQ` on. */
const RELATIONS = [0, 14, 13, 1, 2, 12, 7, 3, 8, 6, 5, 9, 10, 4];
const ROUNDINGS: Partial<Record<Op, number>> = {
  [Op.G_INTRINSIC_ROUNDEVEN]: 8,
  [Op.G_FFLOOR]: 9,
  [Op.G_FCEIL]: 10,
  [Op.G_INTRINSIC_TRUNC]: 11,
  [Op.G_FRINT]: 4,
  [Op.G_FNEARBYINT]: 12,
};
/** Without AVX2, only these work on 256 bits. */
const FLOAT_LOGIC: Partial<Record<X86, X86>> = {
  [X86.PANDrr]: X86.ANDPSrr,
  [X86.PANDNrr]: X86.ANDNPSrr,
  [X86.PORrr]: X86.ORPSrr,
  [X86.PXORrr]: X86.XORPSrr,
};

export class Lanewise {
  readonly wide: VectorEmitter;
  private readonly fn: MachineFunction;
  private readonly hasAvx2: boolean;

  constructor(readonly narrow: VectorEmitter) {
    this.fn = narrow.fn;
    this.hasAvx2 = narrow.features.has(Feature.AVX2);
    this.wide = new VectorEmitter(narrow.selector, narrow.features, (opcode) => {
      const twin = longTwin((!this.hasAvx2 && FLOAT_LOGIC[opcode]) || opcode);
      if (twin === NO_TWIN) throw new Error(`${this.fn.machine.instructions.name(opcode)} has no form for 256 bits`);
      return twin;
    });
  }

  /** `NO_REG` for what is left to SSE's rules. */
  valueOf(inst: Inst, opcode: Op): Reg {
    const { fn, wide } = this;
    const type = fn.type(fn.reg(inst, opcode === Op.G_SIGN_MASK ? 1 : 0));
    const out = sizeInBits(type) === 256 ? wide : this.narrow;
    const log = log2(elementBits(type) / 8);
    const a = fn.reg(inst, 1);
    switch (opcode) {
      case Op.G_VSELECT:
        return this.blend(out, inst, log);
      case Op.G_FCMP: {
        const relation = RELATIONS[smallImmValue(a) - Predicate.OEQ];
        return out.emit(log === 2 ? X86.VCMPPSrri : X86.VCMPPDrri, [fn.reg(inst, 2), fn.reg(inst, 3)], relation);
      }
      case Op.G_ICMP: {
        if (smallImmValue(a) !== Predicate.ULE) break;
        const least = out.emit(PLAIN[Op.G_UMIN]?.[log] as X86, [fn.reg(inst, 2), fn.reg(inst, 3)]);
        return out.emit(EQUAL[log], [least, fn.reg(inst, 2)]);
      }
      case Op.G_FNEG:
        return out.emit(X86.XORPSrr, [a, out.constant(times(1 << log, (at) => (at + 1 === 1 << log ? 0x80 : 0)))]);
      case Op.G_SHL:
      case Op.G_LSHR:
      case Op.G_ASHR:
        return this.shift(out, inst, log);
      case Op.G_FPTOSI:
      case Op.G_FPTRUNC:
        if (fn.type(a) === Type.V4F64)
          return wide.emit(opcode === Op.G_FPTOSI ? X86.CVTTPD2DQrr : X86.CVTPD2PSrr, [a], undefined, Type.V16S8);
    }
    return out === wide ? this.wideValueOf(inst, opcode, log) : NO_REG;
  }

  private wideValueOf(inst: Inst, opcode: Op, log: number): Reg {
    const { fn, wide } = this;
    const sources = times(fn.operandCount(inst) - 1, (index) => fn.reg(inst, index + 1)) as Reg[];
    const plain = PLAIN[opcode]?.[log];
    if (plain !== undefined) return wide.emit(plain, sources);
    if (opcode in ROUNDINGS) return wide.emit(log === 2 ? X86.ROUNDPSri : X86.ROUNDPDri, sources, ROUNDINGS[opcode]);
    switch (opcode) {
      case Op.G_AND: {
        const at = sources.findIndex((source) => this.inverted(source) !== NO_REG);
        return at < 0 ? wide.emit(X86.PANDrr, sources) : wide.emit(X86.PANDNrr, [this.inverted(sources[at]), sources[1 - at]]);
      }
      case Op.G_CTPOP:
        return selectCountOnes(wide, inst);
      case Op.G_MUL:
        return selectMultiply(wide, inst);
      case Op.G_UMULH:
      case Op.G_SMULH:
        return selectMultiplyHigh(wide, inst);
      case Op.G_ICMP:
        return wide.emit((smallImmValue(sources[0]) === Predicate.EQ ? EQUAL : GREATER)[log], sources.slice(1));
      case Op.G_TRUNC_CONCAT:
        return wide.emit(X86.VPERMQYri, [selectTruncation(wide, inst)], selector([0, 2, 1, 3]));
      case Op.G_SIGN_MASK: {
        if (log !== 1) return wide.emit([X86.PMOVMSKBrr, NO_TWIN, X86.MOVMSKPSrr, X86.MOVMSKPDrr][log], sources, undefined, Type.S32);
        const bytes = this.narrow.emit(X86.PACKSSWBrr, [sources[0], this.highHalf(sources[0])]);
        return this.narrow.emit(X86.PMOVMSKBrr, [bytes], undefined, Type.S32);
      }
      default:
        return NO_REG;
    }
  }

  private shift(out: VectorEmitter, inst: Inst, log: number): Reg {
    const { fn, narrow } = this;
    const [value, amount] = [fn.reg(inst, 1), fn.reg(inst, 2)];
    const row = fn.opcode(inst) - Op.G_SHL;
    if (!Number.isNaN(splatConstant(fn, amount))) return selectShift(out, inst);
    if (this.hasAvx2 && log >= 2) return out.emit(SHIFTS_BY_LANE[row][log - 2], [value, amount]);
    if (out === narrow) return NO_REG;
    // Words, all by the same amount.
    const lane = splatLane(fn, amount);
    const count = laneCount(Type.V8S16);
    const mask = times(count, (at) => (at === 0 ? lane % count : at < 4 ? Lane.Zero : Lane.Undefined));
    return out.emit(SHIFTS_BY_REGISTER[row][0], [value, narrow.shuffle(mask, lane < count ? amount : this.highHalf(amount))]);
  }

  private blend(out: VectorEmitter, inst: Inst, log: number): Reg {
    const { fn } = this;
    let [mask, a, b] = [fn.reg(inst, 1), fn.reg(inst, 2), fn.reg(inst, 3)];
    if (this.inverted(mask) !== NO_REG) [mask, a, b] = [this.inverted(mask), b, a];
    const movesFloats = isFloat(fn.type(a));
    const logic = (opcode: X86, x: Reg, y: Reg): Reg => out.emit(movesFloats ? (FLOAT_LOGIC[opcode] as X86) : opcode, [x, y]);
    const extreme = movesFloats ? this.extreme(out, fn.definition(mask), a, b) : NO_REG;
    if (extreme !== NO_REG) return extreme;
    if (fn.definingOpcode(b) === Op.G_IMPLICIT_DEF) return a;
    if (this.isAll(b, 0)) return logic(X86.PANDrr, mask, a);
    if (this.isAll(a, 0)) return logic(X86.PANDNrr, mask, b);
    if (this.isAll(a, -1)) return logic(X86.PORrr, mask, b);
    if (log >= 2) return out.emit(log === 2 ? X86.VBLENDVPSrrr : X86.VBLENDVPDrrr, [b, a, mask]);
    if (this.hasAvx2 || out === this.narrow) return out.emit(X86.VPBLENDVBrrr, [b, a, mask]);
    return logic(X86.PORrr, logic(X86.PANDrr, mask, a), logic(X86.PANDNrr, mask, b));
  }

  /** A minimum or a maximum gives its second source unless the comparison holds, so it treats NaNs and zeros as the selection does. */
  private extreme(out: VectorEmitter, comparison: Inst, ifTrue: Reg, ifFalse: Reg): Reg {
    const { fn } = this;
    if (fn.opcode(comparison) !== Op.G_FCMP) return NO_REG;
    const predicate: Predicate = smallImmValue(fn.operand(comparison, 1));
    const isUnordered = predicate === Predicate.FUGE || predicate === Predicate.FULE;
    if (!isUnordered && predicate !== Predicate.OLT && predicate !== Predicate.OGT) return NO_REG;
    const [a, b] = isUnordered ? [ifFalse, ifTrue] : [ifTrue, ifFalse];
    const lesserAt = predicate === Predicate.OLT || predicate === Predicate.FUGE ? 2 : 3;
    const [lesser, greater] = [fn.reg(comparison, lesserAt), fn.reg(comparison, 5 - lesserAt)];
    const isDouble = elementBits(fn.type(a)) === 64;
    if (sameValue(fn, a, lesser) && sameValue(fn, b, greater)) return out.emit(isDouble ? X86.MINPDrr : X86.MINPSrr, [a, b]);
    if (sameValue(fn, a, greater) && sameValue(fn, b, lesser)) return out.emit(isDouble ? X86.MAXPDrr : X86.MAXPSrr, [a, b]);
    return NO_REG;
  }

  private highHalf(vector: Reg): Reg {
    return this.narrow.emit(X86.VEXTRACTF128rri, [vector], 1);
  }

  /** What `value` is the complement of, or `NO_REG`. */
  private inverted(value: Reg): Reg {
    const { fn } = this;
    return fn.definingOpcode(value) === Op.G_XOR && this.isAll(sourceOf(fn, value, 2), -1) ? sourceOf(fn, value, 1) : NO_REG;
  }

  private isAll(value: Reg, lane: number): boolean {
    return this.fn.definingOpcode(value) === Op.G_CONSTANT_VECTOR && everyLaneIs(this.fn, this.fn.definition(value), lane);
  }
}
