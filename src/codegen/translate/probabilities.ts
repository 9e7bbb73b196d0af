/**
 * How likely each edge of the IR is. `!prof` decides. Without it, an edge is unlikely if it leaves a loop or leads only to
 * something cold; and where that says nothing, the form of the comparison does.
 */
import { LoopForest, NO_LOOP } from '../../analysis/loops.ts';
import { Attr } from '../../ir/attributes.ts';
import type { Body } from '../../ir/body.ts';
import { Opcode, Predicate } from '../../ir/opcodes.ts';
import type { BasicBlock, Instruction, Value } from '../../ir/values.ts';
import { IntList } from '../../support/arrays.ts';
import { isPowerOfTwo } from '../../support/math.ts';
import type { Values } from './values.ts';

/** How often a block runs, next to the branch that leads to it. */
const enum Weight {
  /** It unwinds, or ends the program. */
  Rare = 1,
  Cold = 0xffff,
  Ordinary = 0xfffff,
}

const ASSUMED_TRIPS = 31;
const LIKELY = 0.625;
export const RARE_PROBABILITY = Weight.Rare / Weight.Ordinary;

export class Probabilities {
  private enabled = false;
  private readonly loops = new LoopForest();
  private readonly weights = new IntList();

  constructor(private readonly values: Values) {}

  /** Unless `enabled`, all edges of a block are equally likely. */
  reset(body: Body, enabled: boolean): void {
    this.enabled = enabled && body.blockCount > 1;
    if (!this.enabled) return;
    const { order } = body.dominators;
    this.loops.compute(body.cfg, order);
    this.weights.reset(body.blockCount, Weight.Ordinary);
    for (let i = order.length - 1; i > 0; i--) this.weights.set(order.at(i), this.blockWeight(body, order.at(i) as BasicBlock));
  }

  /** The probability of a conditional branch's first successor. */
  ofBranch(branch: Instruction): number {
    if (!this.enabled) return 0.5;
    const { body } = this.values;
    const given = body.branchWeights(branch);
    if (given) return Math.max(given[0], 1) / (Math.max(given[0], 1) + Math.max(given[1], 1));
    const taken = this.edgeWeight(body.block(branch), 0);
    const other = this.edgeWeight(body.block(branch), 1);
    return taken === other ? this.ofCondition(body.operand(branch, 0)) : taken / (taken + other);
  }

  /** A positive weight for each successor of a terminator. */
  ofSuccessors(terminator: Instruction): number[] {
    const { body } = this.values;
    const block = body.block(terminator);
    const given = this.enabled ? body.branchWeights(terminator) : undefined;
    if (given) return given.map((weight) => Math.max(weight, 1));
    const weights: number[] = [];
    for (let i = 0; i < body.successorCount(block); i++) weights.push(this.enabled ? this.edgeWeight(block, i) : 1);
    return weights;
  }

  private blockWeight(body: Body, block: BasicBlock): number {
    const end = body.terminator(block);
    if (body.opcode(end) === Opcode.Unreachable) return Weight.Rare;
    let weight: number = body.successorCount(block) === 0 ? Weight.Ordinary : Weight.Rare;
    for (let i = body.successorCount(block) - 1; i >= 0; i--) weight = Math.max(weight, this.weights.get(body.successor(block, i)));
    for (let inst = body.firstInst(block); inst <= end; inst++) {
      const opcode = body.opcode(inst);
      if (opcode === Opcode.LandingPad) return Weight.Rare;
      if ((opcode === Opcode.Call || opcode === Opcode.Invoke) && body.callAttributes(inst).has(Attr.Cold)) {
        return Math.min(weight, Weight.Cold);
      }
    }
    return weight;
  }

  private edgeWeight(block: BasicBlock, index: number): number {
    const target = this.values.body.successor(block, index);
    const loop = this.loops.loopOf(block);
    const weight = this.weights.get(target);
    return loop === NO_LOOP || this.loops.contains(loop, target) ? weight : Math.ceil(weight / ASSUMED_TRIPS);
  }

  /** Values tend to differ, and to be neither zero, negative nor NaN. */
  private ofCondition(condition: Value): number {
    const { values } = this;
    const { body } = values;
    const compare = condition as Instruction;
    if (compare < 0 || (body.opcode(compare) !== Opcode.ICmp && body.opcode(compare) !== Opcode.FCmp)) return 0.5;
    const left = body.operand(compare, 0) as Instruction;
    const bound = values.integer(body.operand(compare, 1));
    const predicate = body.predicate(compare);
    switch (predicate) {
      case Predicate.EQ:
      case Predicate.NE: {
        const testsBit = left >= 0 && body.opcode(left) === Opcode.And && isPowerOfTwo(values.integer(body.operand(left, 1)));
        if (!values.module.types.isPointer(body.type(left)) && (testsBit || (bound !== 0 && bound !== -1))) return 0.5;
        return predicate === Predicate.NE ? LIKELY : 1 - LIKELY;
      }
      case Predicate.SLT:
        return bound === 0 || bound === 1 ? 1 - LIKELY : 0.5;
      case Predicate.SGT:
        return bound === 0 || bound === -1 ? LIKELY : 0.5;
      case Predicate.OEQ:
      case Predicate.FUEQ:
        return 1 - LIKELY;
      case Predicate.ONE:
      case Predicate.UNE:
        return LIKELY;
      case Predicate.UNO:
        return RARE_PROBABILITY;
      case Predicate.ORD:
        return 1 - RARE_PROBABILITY;
      default:
        return 0.5;
    }
  }
}
