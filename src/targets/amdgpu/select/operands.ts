/**
 * Fits the sources of a selected instruction to what the hardware takes. Negations, magnitudes and choices of halves become
 * modifiers, and constants become immediates. A vector instruction reads at most one scalar register or literal; the rest are copied.
 */

import type { RegClass } from '../../../mc/registers.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, isVirtual, NO_BLOCK, NO_INST, NO_REG, type Operand, type Reg, smallImm, smallImmValue } from '../../../mir/operands.ts';
import { isVector, Type } from '../../../mir/types.ts';
import { EpochMap } from '../../../support/arrays.ts';
import { placeAfter } from '../build.ts';
import { isInline, shorten } from '../forms.ts';
import { isWide } from '../mc/codes.ts';
import { Accept, Encoding, Extension, NumberFormat, Unit } from '../mc/forms.ts';
import type { Gpu } from '../mc/gpu.ts';
import { Mod } from '../mc/modifiers.ts';
import { shapeOf } from '../mc/shapes.ts';
import { fieldsOf, signatureOf } from '../mc/units.ts';
import { isLaneClass, VCC } from '../registers.ts';
import type { Emitter } from './emitter.ts';

/** For the first source. The low lane of a packed result reads the high half; the high lane reads the low half. */
const LOW_FROM_HIGH = 1 << Mod.OpSelShift;
const HIGH_FROM_LOW = 1 << Mod.OpSelHiShift;

/** Instructions up to this far apart share the copy of a scalar. */
const MAX_COPY_DISTANCE = 32;

interface Source {
  readonly accepts: Accept;
  readonly format: NumberFormat;
  readonly isPacked: boolean;
}

/** Any operand but a source of arithmetic. */
const PLAIN: Source = { accepts: Accept.None, format: NumberFormat.B32, isPacked: false };

function describeSources(opcode: number, gpu: Gpu): Source[] {
  const signature = signatureOf(opcode);
  const isOpen =
    signature.units & (Unit.Salu | Unit.Valu) && !(signature.units & (Unit.Dpp | Unit.Matrix)) && signature.encoding !== Encoding.None;
  const operands = isOpen ? shapeOf(signature, Extension.None, gpu).operands : [];
  return fieldsOf(opcode).map((field) => {
    const operand = operands.find((each) => each.field === field && !each.isResult);
    return operand ? { accepts: operand.accepts, format: operand.format, isPacked: operand.type.startsWith('v2') } : PLAIN;
  });
}

export class Operands {
  private readonly fn: MachineFunction;
  private readonly sources: (readonly Source[] | undefined)[];
  /** By word: a pair that has it as its low half. */
  private readonly widened = new EpochMap(NO_REG);
  /** By scalar value: its latest copy in a vector register, and the `time` of that. */
  private readonly copies = new EpochMap(NO_REG);
  private readonly copyTimes = new EpochMap<number>(0);
  private time = 0;
  /** The signed halves of the constant that `readConstant` last found. */
  private low = 0;
  private high = 0;

  constructor(
    private readonly emitter: Emitter,
    private readonly gpu: Gpu,
  ) {
    this.fn = emitter.fn;
    this.sources = new Array(emitter.fn.machine.instructions.opcodeLimit).fill(undefined);
  }

  startFunction(): void {
    this.widened.clear();
    this.copies.clear();
  }

  fit(inst: Inst, opcode: number): void {
    const { fn } = this;
    this.sources[opcode] ??= describeSources(opcode, this.gpu);
    const sources = this.sources[opcode];
    const { classes, implicitUses } = fn.machine.instructions.shape(opcode);
    const first = fn.defCount(inst);
    const firstNew = fn.instLimit;
    let onBus: Operand = implicitUses.length > 0 && implicitUses.includes(VCC) ? VCC : NO_REG;
    let hasBus = false;
    /** Some source that could be a vector register or a literal is still a scalar register. */
    let hasChoice = false;
    this.time++;
    this.emitter.builder.before(inst);
    for (let i = first; i < classes.length; i++) {
      const source = i < sources.length ? sources[i] : PLAIN;
      const { accepts } = source;
      hasBus ||= (accepts & Accept.Vgpr) !== 0;
      if (!isVirtual(fn.operand(inst, i))) continue;
      if (accepts & Accept.Neg || source.isPacked) this.foldModifiers(inst, i, source);
      const value = fn.reg(inst, i);
      const inLanes = this.emitter.inLanes(value);
      if (accepts & Accept.Inline && this.readConstant(value) && this.isInline(source)) this.useImmediate(inst, i, source);
      else if (accepts & Accept.Scalar) {
        if (!(accepts & Accept.Vgpr)) onBus = value;
        hasChoice ||= !inLanes || !(accepts & Accept.Vgpr);
      } else if (!inLanes && isLaneClass(fn, classes[i] as RegClass)) this.moveToLanes(inst, i);
    }
    if (hasChoice && hasBus) this.shareBus(inst, sources, onBus);
    else if (hasChoice) this.placeLiteral(inst, sources);
    for (let added = firstNew as Inst; added < fn.instLimit; added++) if (fn.blockOf(added) !== NO_BLOCK) fn.addUsesOf(added, 1);
  }

  private readConstant(value: Reg): boolean {
    const { fn } = this;
    const leaf = fn.definition(value);
    const opcode = fn.opcode(leaf);
    if (opcode < Op.G_CONSTANT || opcode > Op.G_CONSTANT_VECTOR) return false;
    this.low = constantWord(fn, leaf, 0);
    this.high = constantWord(fn, leaf, 1);
    return true;
  }

  private isInline({ format, isPacked }: Source): boolean {
    return isPacked ? this.low === 0 && this.high === 0 : isInline(format, this.low, this.high);
  }

  private useImmediate(inst: Inst, index: number, source: Source): void {
    const { pool } = this.fn;
    this.replace(inst, index, isWide(source.format) ? wideImmediate(this.fn, this.low, this.high) : pool.imm(this.low));
  }

  private replace(inst: Inst, index: number, operand: Operand): void {
    const { fn } = this;
    fn.addUses(fn.reg(inst, index), -1);
    fn.setOperand(inst, index, operand);
    if (isVirtual(operand)) fn.addUses(operand as Reg, 1);
  }

  private moveToLanes(inst: Inst, index: number): void {
    const { fn, emitter, copies, copyTimes } = this;
    const value = fn.reg(inst, index);
    if (emitter.inLanes(value)) return;
    // The walk goes backwards, so a copy that a later instruction has moves up.
    const known = fn.definition(copies.get(value));
    if (known !== NO_INST && fn.blockOf(known) === fn.blockOf(inst) && this.time - copyTimes.get(value) < MAX_COPY_DISTANCE) {
      fn.erase(known);
      fn.insertBefore(inst, known);
    } else copies.set(value, emitter.inBank(value, true));
    copyTimes.set(value, this.time);
    this.replace(inst, index, copies.get(value));
  }

  /** A scalar instruction has room for one. */
  private placeLiteral(inst: Inst, sources: readonly Source[]): void {
    const { fn } = this;
    for (let i = sources.length - 1; i >= 0; i--) {
      if (!(sources[i].accepts & Accept.Literal) || !isVirtual(fn.operand(inst, i)) || !this.readConstant(fn.reg(inst, i))) continue;
      if (isWide(sources[i].format) && (this.high !== 0 || this.low < 0)) continue;
      this.useImmediate(inst, i, sources[i]);
      return;
    }
  }

  /** `taken` is what the instruction reads from the scalar side in any case. Values come before constants, which lanes can make as cheaply. */
  private shareBus(inst: Inst, sources: readonly Source[], taken: Operand): void {
    const { fn, emitter } = this;
    let onBus = taken;
    let constant = -1;
    for (let round = 0; round < 2; round++) {
      for (let i = fn.defCount(inst); i < sources.length; i++) {
        const value = fn.reg(inst, i);
        if (
          !(sources[i].accepts & Accept.Vgpr) ||
          !isVirtual(value) ||
          emitter.inLanes(value) ||
          this.readConstant(value) !== (round === 1)
        )
          continue;
        if (onBus !== NO_REG && (onBus !== value || fn.blockOf(fn.definition(value)) === NO_BLOCK)) this.moveToLanes(inst, i);
        else {
          onBus = value;
          if (round === 1) constant = i;
        }
      }
    }
    if (constant < 0 || isWide(sources[constant].format) || sources[constant].isPacked) return;
    // Only the 32-bit forms take a literal.
    const value = fn.reg(inst, constant);
    this.readConstant(value);
    fn.setOperand(inst, constant, fn.pool.imm(this.low));
    if (!shorten(fn, inst)) fn.setOperand(inst, constant, value);
  }

  private foldModifiers(inst: Inst, index: number, source: Source): void {
    const { fn, emitter } = this;
    const { isPacked } = source;
    let value = fn.reg(inst, index);
    // A selection takes modifiers too, but reads any source as a single-precision number.
    const type = fn.type(value);
    if (isPacked !== isVector(type) || (type === Type.F16 && source.format !== NumberFormat.F16)) return;
    let modifiers = 0;
    for (let inner = emitter.visible(value); ; inner = emitter.visible(value)) {
      if (fn.opcode(inner) === Op.G_FNEG) modifiers ^= isPacked ? Mod.Neg0 | Mod.Abs0 : modifiers & Mod.Abs0 ? 0 : Mod.Neg0;
      else if (fn.opcode(inner) === Op.G_FABS && !isPacked && source.accepts & Accept.Abs) modifiers |= Mod.Abs0;
      else break;
      value = fn.reg(inner, 1);
    }
    const repeated = isPacked ? this.repeatedLane(value) : NO_REG;
    if (repeated !== NO_REG) {
      const isHigh = this.isHighLane(repeated, fn.type(value));
      value = this.pairHolding(repeated, fn.type(value), isHigh);
      modifiers |= isHigh ? LOW_FROM_HIGH : HIGH_FROM_LOW;
    }
    if (value === fn.reg(inst, index) && modifiers === 0) return;
    const last = fn.operandCount(inst) - 1;
    this.replace(inst, index, value);
    fn.setOperand(inst, last, smallImm(smallImmValue(fn.operand(inst, last)) ^ (modifiers << (index - fn.defCount(inst)))));
  }

  /** What both lanes of a pair hold, if that is one value; else `NO_REG`. */
  private repeatedLane(pair: Reg): Reg {
    const { fn, emitter } = this;
    const inst = emitter.visible(emitter.withoutCasts(pair));
    const opcode = fn.opcode(inst);
    const repeats = (opcode === Op.G_BUILD_VECTOR || opcode === Op.G_MERGE_VALUES) && fn.reg(inst, 1) === fn.reg(inst, 2);
    return repeats && fn.blockOf(fn.definition(fn.reg(inst, 1))) !== NO_BLOCK ? emitter.withoutCasts(fn.reg(inst, 1)) : NO_REG;
  }

  private isHighLane(lane: Reg, pair: Type): boolean {
    const { fn } = this;
    const inst = this.emitter.defining(lane, pair === Type.V2F16 ? Op.G_LSHR : Op.G_UNMERGE_VALUES);
    return inst !== NO_INST && (pair === Type.V2F16 ? fn.constantValue(fn.reg(inst, 2)) === 16 : fn.reg(inst, 1) === lane);
  }

  private pairHolding(lane: Reg, pair: Type, isHigh: boolean): Reg {
    const { fn, emitter } = this;
    if (pair === Type.V2F16) return isHigh ? fn.reg(fn.definition(lane), 1) : lane;
    const split = emitter.defining(lane, Op.G_UNMERGE_VALUES);
    if (split !== NO_INST) return fn.reg(split, 2);
    if (this.widened.get(lane) === NO_REG) {
      const { builder } = emitter;
      const { block, next } = builder;
      builder.before(placeAfter(fn, fn.definition(lane)));
      this.widened.set(lane, emitter.join(emitter.newReg(pair, emitter.inLanes(lane)), lane, builder.undef(Type.S32)));
      builder.at(block, next);
    }
    return this.widened.get(lane);
  }
}

/** Word 0 or 1 of a constant's bits, signed. True is a mask with every lane. */
export function constantWord(fn: MachineFunction, leaf: Inst, index: number): number {
  const { pool } = fn;
  const first = fn.operand(leaf, 1);
  if (fn.opcode(leaf) !== Op.G_CONSTANT_VECTOR) return index === 0 ? pool.lowWord(first) : pool.highWord(first);
  if (fn.type(fn.reg(leaf, 0)) !== Type.V2F16) return pool.lowWord(fn.operand(leaf, 1 + index));
  return index === 0 ? pool.lowWord(first) | (pool.lowWord(fn.operand(leaf, 2)) << 16) : 0;
}

export function wideImmediate({ pool }: MachineFunction, low: number, high: number): Operand {
  return high === low >> 31 ? pool.imm(low) : pool.bigImm((BigInt(high) << 32n) | BigInt(low >>> 0));
}
