/**
 * Coalescing. A web is a set of values that are never live together and are joined by phis or tied operands: giving
 * them one place removes those copies. The most frequent copies are tried first.
 */

import type { Shape } from '../../mc/instructions.ts';
import { NO_CLASS } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isVirtual, NO_EDGE, NO_REG, type Operand, type Reg, wholeReg } from '../../mir/operands.ts';
import { IntList, withRoom } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { FlowAnalysis } from '../flow.ts';
import type { Liveness } from './liveness.ts';
import type { Positions } from './positions.ts';
import { isCommutable, isRematerializable } from './values.ts';

/** Merging copies both ranges, so a web that grows one value at a time is quadratic. This much may be spent on large ones. */
const SEGMENTS_PER_POSITION = 64;
const SMALL_MERGE = 16;
/** So that `| 0` gives a key's index. */
const INDEX_LIMIT = 2 ** 32;

export class Webs {
  private leaders = newTable(Int32Array, 4);
  /** By web: how often the phi copies that remain are run, and the other side of the most frequent. */
  private edgeWeights = newTable(Float32Array, 4);
  private edgePartners = newTable(Int32Array, 4);
  // The copies: both sides, and a key that sorts by frequency and ends in the copy's index.
  private readonly results = new IntList<Reg>();
  private readonly sources = new IntList<Reg>();
  private frequencies = newTable(Float32Array);
  private keys = newTable(Float64Array);
  private budget = 0;

  constructor(
    private readonly fn: MachineFunction,
    private readonly positions: Positions,
    private readonly liveness: Liveness,
  ) {}

  build(flow: FlowAnalysis): void {
    const { fn, results, sources } = this;
    const { defined } = this.liveness;
    this.leaders = withRoom(this.leaders, fn.regLimit);
    this.edgeWeights = withRoom(this.edgeWeights, fn.regLimit);
    this.edgePartners = withRoom(this.edgePartners, fn.regLimit);
    for (let i = 0; i < defined.length; i++) {
      const reg = defined.get(i);
      this.leaders[reg] = reg;
      this.edgeWeights[reg] = 0;
      this.edgePartners[reg] = NO_REG;
    }
    results.clear();
    sources.clear();
    this.addPhiCopies(flow);
    const phiCopies = results.length;
    this.addTiedCopies();
    const { keys } = this;
    if (results.length > 1) keys.subarray(0, results.length).sort();
    this.budget = this.positions.count * SEGMENTS_PER_POSITION;
    // After a second return from setjmp, a value must still be in its slot, which the web's later values would overwrite.
    if (!fn.frame.callsReturnsTwice) {
      for (let i = 0; i < results.length; i++) this.tryToMerge(results.get(keys[i] | 0), sources.get(keys[i] | 0));
    }
    for (let i = 0; i < results.length; i++) {
      this.leaders[results.get(i)] = this.find(results.get(i));
      this.leaders[sources.get(i)] = this.find(sources.get(i));
    }
    for (let i = results.length - 1; i >= 0; i--) if ((keys[i] | 0) < phiCopies) this.noteRemainingCopy(keys[i] | 0);
  }

  /** The register that stands for the web of `reg`, and has its class and its range. */
  of(reg: Reg): Reg {
    return this.leaders[reg] as Reg;
  }

  edgeWeight(web: Reg): number {
    return this.edgeWeights[web];
  }

  edgePartner(web: Reg): Reg {
    return this.edgePartners[web] as Reg;
  }

  /** Like `of`, while webs are still being merged. */
  private find(reg: Reg): Reg {
    const { leaders } = this;
    let at: number = reg;
    while (leaders[at] !== at) {
      leaders[at] = leaders[leaders[at]];
      at = leaders[at];
    }
    return at as Reg;
  }

  private addPhiCopies(flow: FlowAnalysis): void {
    const { fn } = this;
    const { phis } = this.liveness;
    for (let i = 0; i < phis.length; i++) {
      const phi = phis.get(i);
      for (let edge = fn.graph.firstIn(fn.blockOf(phi)), index = 1; edge !== NO_EDGE; edge = fn.graph.nextIn(edge), index++) {
        // A copy on a critical edge may cost a jump as well.
        this.addCopy(
          fn.reg(phi, 0),
          fn.reg(phi, index),
          flow.edgeFrequency(edge) * (fn.graph.hasOneSuccessor(fn.graph.from(edge)) ? 1.5 : 3),
        );
      }
    }
  }

  private addTiedCopies(): void {
    const { fn, positions } = this;
    const { tiedPositions } = this.liveness;
    for (let i = 0; i < tiedPositions.length; i++) {
      const inst = positions.inst(tiedPositions.get(i));
      const shape = fn.shape(inst) as Shape;
      const frequency = positions.frequencyAt(tiedPositions.get(i) * 2);
      if (isCommutable(fn, inst, shape)) {
        // The younger source is the likelier to be in a register.
        const firstIsYounger = this.birth(fn.operand(inst, 1)) > this.birth(fn.operand(inst, 2));
        this.addCopy(fn.reg(inst, 0), fn.operand(inst, 1), firstIsYounger ? frequency : frequency / 2);
        this.addCopy(fn.reg(inst, 0), fn.operand(inst, 2), firstIsYounger ? frequency / 2 : frequency);
        continue;
      }
      for (let result = 0; result < shape.defCount; result++) {
        if (shape.tiedUses[result] >= 0) this.addCopy(fn.reg(inst, result), fn.operand(inst, shape.tiedUses[result]), frequency);
      }
    }
  }

  private birth(source: Operand): number {
    return isVirtual(source) ? this.liveness.segments.start(this.liveness.firstSegments[wholeReg(source)]) : 0;
  }

  private addCopy(result: Reg, source: Operand, frequency: number): void {
    if (!isVirtual(result) || !isVirtual(source) || source !== wholeReg(source) || isRematerializable(this.fn, source)) return;
    const index = this.results.length;
    this.results.push(result);
    this.sources.push(source);
    this.frequencies = withRoom(this.frequencies, index + 1);
    this.keys = withRoom(this.keys, index + 1);
    this.frequencies[index] = frequency;
    this.keys[index] = (1024 - Math.round(Math.log2(frequency + 2 ** -100) * 4)) * INDEX_LIMIT + index;
  }

  private tryToMerge(one: Reg, other: Reg): void {
    const { fn } = this;
    const { segments, firstSegments, segmentLimits } = this.liveness;
    const { registers } = fn.machine;
    let wide = this.find(one);
    let narrow = this.find(other);
    if (wide === narrow) return;
    if (registers.classTable(fn.regClass(wide)).spillBytes < registers.classTable(fn.regClass(narrow)).spillBytes) {
      const wider = narrow;
      narrow = wide;
      wide = wider;
    }
    const regClass = registers.constrain(fn.regClass(wide), fn.regClass(narrow));
    const work = segmentLimits[wide] - firstSegments[wide] + segmentLimits[narrow] - firstSegments[narrow];
    if (regClass === NO_CLASS || (work > SMALL_MERGE && work > this.budget)) return;
    this.budget -= work;
    const first = segments.count;
    if (!segments.addUnion(firstSegments[wide], segmentLimits[wide], firstSegments[narrow], segmentLimits[narrow])) return;
    firstSegments[wide] = first;
    segmentLimits[wide] = segments.count;
    this.leaders[narrow] = wide;
    fn.setRegClass(wide, regClass);
  }

  /** Called from the least frequent copy to the most. */
  private noteRemainingCopy(index: number): void {
    const result = this.of(this.results.get(index));
    const source = this.of(this.sources.get(index));
    if (result === source) return;
    this.edgeWeights[result] += this.frequencies[index] / 2;
    this.edgeWeights[source] += this.frequencies[index] / 2;
    this.edgePartners[result] = source;
    this.edgePartners[source] = result;
  }
}
