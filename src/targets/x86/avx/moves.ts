/** Selects what moves vectors and their lanes with AVX: constants, loads and stores, halves, extensions and shuffles. */
import { everyLaneIs } from '../../../codegen/select/constants.ts';
import type { Selector } from '../../../codegen/select/selector.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { isPlainAccess, memoryBytes, memoryPart } from '../../../mir/memory.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Inst, NO_INST, NO_REG, type Reg, smallImm } from '../../../mir/operands.ts';
import { elementBits, isFloat, sizeInBytes } from '../../../mir/types.ts';
import { log2 } from '../../../support/math.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { constantMemory, type Emitter } from '../select/emitter.ts';
import type { VectorEmitter } from '../vector/emitter.ts';
import { inBytes, Lane, type Mask, VECTOR_BYTES } from '../vector/masks.ts';
import { constantBytes, definedOrNone, shuffleLanes, sourceOf, withoutCasts } from '../vector/values.ts';
import { BROADCASTS, WIDE_BYTES, WideShufflePlanner } from './shuffle-plan.ts';

/** By the logarithm of the source's lane size, then by the number of doublings less one. */
const ZERO_EXTENSIONS = [[X86.PMOVZXBWrr, X86.PMOVZXBDrr, X86.PMOVZXBQrr], [X86.PMOVZXWDrr, X86.PMOVZXWQrr], [X86.PMOVZXDQrr]];
const SIGN_EXTENSIONS = [[X86.PMOVSXBWrr, X86.PMOVSXBDrr, X86.PMOVSXBQrr], [X86.PMOVSXWDrr, X86.PMOVSXWQrr], [X86.PMOVSXDQrr]];

export class Moves {
  private readonly fn: MachineFunction;
  private readonly selector: Selector;
  private readonly hasAvx2: boolean;
  private readonly planner = new WideShufflePlanner();

  constructor(
    private readonly emitter: Emitter,
    private readonly narrow: VectorEmitter,
    private readonly wide: VectorEmitter,
  ) {
    this.fn = emitter.fn;
    this.selector = emitter.selector;
    this.hasAvx2 = narrow.features.has(Feature.AVX2);
  }

  /** Takes an instruction whose first operand is a vector. False for what is left to other rules. */
  select(inst: Inst, opcode: Op): boolean {
    const { fn, emitter } = this;
    const first = fn.reg(inst, 0);
    const isWide = sizeInBytes(fn.type(first)) === WIDE_BYTES;
    switch (opcode) {
      case Op.G_CONSTANT_VECTOR:
        if (isWide) this.selectConstant(inst);
        return isWide;
      case Op.G_LOAD:
      case Op.G_STORE:
        if (memoryBytes(fn.memory(inst)) !== WIDE_BYTES) return false;
        if (opcode === Op.G_STORE) this.selectStore(inst);
        else {
          emitter.start(X86.VMOVUPSYrm, first);
          emitter.addAccess(inst);
        }
        return true;
      case Op.G_MERGE_VALUES:
        this.selectJoin(inst);
        return true;
      case Op.G_UNMERGE_VALUES:
        this.selectSplit(inst);
        return true;
      case Op.G_ZEXT:
      case Op.G_SEXT:
      case Op.G_ZEXT_LOW:
      case Op.G_SEXT_LOW:
        this.selector.replace(first, this.extension(isWide ? this.wide : this.narrow, inst));
        return true;
      case Op.G_SHUFFLE_VECTOR: {
        const value = this.broadcast(inst, isWide) || (isWide ? this.shuffle(inst) : NO_REG);
        if (value !== NO_REG) this.selector.replace(first, value);
        return value !== NO_REG;
      }
      default:
        return false;
    }
  }

  private selectConstant(inst: Inst): void {
    const { fn, emitter } = this;
    const result = fn.reg(inst, 0);
    if (this.hasAvx2 && everyLaneIs(fn, inst, -1)) emitter.start(X86.AVX2_SETALLONES, result);
    else if (emitter.addresses.matchPooled(result)) {
      emitter.start(X86.VMOVAPSYrm, result);
      emitter.addMemory(constantMemory(WIDE_BYTES));
    } else emitter.start(X86.AVX_SET0, result);
  }

  /** Halves that are joined only to be stored are stored apart. */
  private selectStore(store: Inst): void {
    const { fn, emitter } = this;
    const value = fn.reg(store, 0);
    const access = fn.memory(store);
    if (fn.definingOpcode(value) !== Op.G_MERGE_VALUES || !this.selector.canFold(fn.definition(value)) || !isPlainAccess(access)) {
      emitter.start(X86.VMOVUPSYmr);
      emitter.addAccess(store).add(value);
      return;
    }
    for (const half of [0, 1]) {
      emitter.start(X86.VMOVUPSmr);
      emitter.addAccess(store, half * VECTOR_BYTES).add(sourceOf(fn, value, 1 + half));
      fn.setMemory(emitter.builder.last, memoryPart(access, half * VECTOR_BYTES, VECTOR_BYTES));
    }
  }

  private selectJoin(inst: Inst): void {
    const { fn } = this;
    const [result, low, high] = [fn.reg(inst, 0), fn.reg(inst, 1), fn.reg(inst, 2)];
    const opcode = this.hasAvx2 && !isFloat(fn.type(result)) ? X86.VINSERTI128rri : X86.VINSERTF128rri;
    if (definedOrNone(fn, high) === NO_REG) this.selector.replace(result, low);
    else this.emitter.start(opcode, result).add(low).add(high).add(smallImm(1));
  }

  private selectSplit(inst: Inst): void {
    const { fn } = this;
    const [low, high, whole] = [fn.reg(inst, 0), fn.reg(inst, 1), fn.reg(inst, 2)];
    const opcode = this.hasAvx2 && !isFloat(fn.type(whole)) ? X86.VEXTRACTI128rri : X86.VEXTRACTF128rri;
    if (fn.useCount(high) > 0) this.emitter.emit(opcode, high, whole, smallImm(1));
    if (fn.useCount(low) > 0) this.selector.replace(low, whole);
  }

  /** One instruction does a whole chain of extensions. */
  private extension(out: VectorEmitter, inst: Inst): Reg {
    const { fn } = this;
    const isSigned = fn.opcode(inst) === Op.G_SEXT || fn.opcode(inst) === Op.G_SEXT_LOW;
    let source = fn.reg(inst, 1);
    const dead: Inst[] = [];
    let steps = 0;
    for (let isOnlyUse = true; fn.definingOpcode(source) === (isSigned ? Op.G_SEXT_LOW : Op.G_ZEXT_LOW); steps++) {
      const inner = fn.definition(source);
      isOnlyUse &&= fn.useCount(source) === 1;
      source = fn.reg(inner, 1);
      // While it stands, a load has two users and cannot fold.
      if (isOnlyUse) dead.push(inner);
    }
    for (const inner of dead) this.selector.erase(inner);
    return out.emit((isSigned ? SIGN_EXTENSIONS : ZERO_EXTENSIONS)[log2(elementBits(fn.type(source)) / 8)][steps], [source]);
  }

  /** `NO_REG` unless one instruction copies lane 0 to all lanes, and does so better than a shuffle. */
  private broadcast(inst: Inst, isWide: boolean): Reg {
    const { fn, emitter } = this;
    const lanes = shuffleLanes(fn, inst);
    if (!lanes.every((lane) => lane <= 0)) return NO_REG;
    const type = fn.type(fn.reg(inst, 0));
    const log = log2(elementBits(type) / 8);
    const load = log >= 2 ? this.loadOfFirstLane(fn.reg(inst, 1)) : NO_INST;
    if (load === NO_INST) return this.hasAvx2 && !isWide && log < 2 ? this.narrow.emit(BROADCASTS[log], [fn.reg(inst, 1)]) : NO_REG;
    const result = fn.newReg(type);
    if (isWide) emitter.start(log === 2 ? X86.VBROADCASTSSYrm : X86.VBROADCASTSDYrm, result);
    else emitter.start(log === 2 ? X86.VBROADCASTSSrm : X86.VMOVDDUPrm, result);
    emitter.addAccess(load);
    return result;
  }

  /** The load that gives lane 0 of `vector`, if the root can do that load itself; else `NO_INST`. */
  private loadOfFirstLane(vector: Reg): Inst {
    const { fn } = this;
    const inst = fn.definition(vector);
    if (fn.useCount(vector) !== 1) return NO_INST;
    if (fn.opcode(inst) === Op.G_MERGE_VALUES) return this.loadOfFirstLane(fn.reg(inst, 1));
    const isFirstLane = fn.opcode(inst) === Op.G_INSERT_VECTOR_ELT && fn.constantValue(fn.reg(inst, 3)) === 0;
    const fits = isFirstLane && elementBits(fn.type(vector)) === elementBits(fn.type(fn.reg(inst, 2)));
    return fits ? this.emitter.foldableLoad(fn.reg(inst, 2)) : NO_INST;
  }

  private shuffle(inst: Inst): Reg {
    const { fn } = this;
    const [a, b] = [1, 2].map((index) => withoutCasts(fn, fn.reg(inst, index)));
    const fixed = [a, b].map((input) => {
      if (definedOrNone(fn, input) === NO_REG) return Lane.Undefined;
      return constantBytes(fn, input)?.every((byte) => byte === 0) ? Lane.Zero : undefined;
    });
    const mask: Mask = inBytes(shuffleLanes(fn, inst), WIDE_BYTES).map((byte) =>
      byte < 0 ? byte : (fixed[Math.floor(byte / WIDE_BYTES)] ?? (a === b ? byte % WIDE_BYTES : byte)),
    );
    return this.wide.follow(this.planner.plan(mask), a, b);
  }
}
