/** Conditional branches. When optimising, a branch on `a && b` or `a || b` becomes two, so that no boolean is ever computed. */
import { InstFlag, Opcode } from '../../ir/opcodes.ts';
import type { Instruction, Value } from '../../ir/values.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Block, NO_INST } from '../../mir/operands.ts';
import type { Context } from '../context.ts';
import type { Blocks } from './blocks.ts';
import type { Probabilities } from './probabilities.ts';
import type { Values } from './values.ts';

const MAX_CHAIN_DEPTH = 8;

export class Branches {
  constructor(
    private readonly context: Context,
    private readonly values: Values,
    private readonly blocks: Blocks,
    private readonly probabilities: Probabilities,
  ) {}

  translate(branch: Instruction): void {
    const { values, blocks, context } = this;
    const condition = values.body.operand(branch, 0);
    const ifTrue = blocks.successor(0);
    const ifFalse = blocks.successor(1);
    const probability = this.probabilities.ofBranch(branch);
    if (!context.optimize || ifTrue === ifFalse || values.body.hasFlag(branch, InstFlag.Unpredictable)) {
      blocks.branchIf(values.use(condition), ifTrue, ifFalse, probability);
    } else if (Number.isNaN(values.integer(condition))) this.chain(condition, ifTrue, ifFalse, probability, 0);
    else {
      context.builder.branch(values.integer(condition) === 0 ? ifFalse : ifTrue);
      blocks.droppedEdge = true;
    }
  }

  private chain(condition: Value, ifTrue: Block, ifFalse: Block, probability: number, depth: number): void {
    const { values, blocks } = this;
    const { body } = values;
    const inst = condition as Instruction;
    const opcode = depth < MAX_CHAIN_DEPTH && this.isOnlyForBranch(condition) ? body.opcode(inst) : Opcode.Argument;
    const selectsAnd = opcode === Opcode.Select && values.integer(body.operand(inst, 2)) === 0;
    const selectsOr = opcode === Opcode.Select && values.integer(body.operand(inst, 1)) === -1;
    if (opcode === Opcode.Xor && values.integer(body.operand(inst, 1)) === -1) {
      this.discard(inst);
      this.chain(body.operand(inst, 0), ifFalse, ifTrue, 1 - probability, depth + 1);
    } else if (opcode === Opcode.And || selectsAnd) {
      // Each test is taken to account for half of the failures.
      const first = (1 + probability) / 2;
      const next = blocks.create();
      this.discard(inst);
      this.chain(body.operand(inst, 0), next, ifFalse, first, depth + 1);
      blocks.begin(next);
      this.chain(body.operand(inst, 1), ifTrue, ifFalse, probability / first, depth + 1);
    } else if (opcode === Opcode.Or || selectsOr) {
      const first = probability / 2;
      const next = blocks.create();
      this.discard(inst);
      this.chain(body.operand(inst, 0), ifTrue, next, first, depth + 1);
      blocks.begin(next);
      this.chain(body.operand(inst, selectsOr ? 2 : 1), ifTrue, ifFalse, first / (1 - first), depth + 1);
    } else {
      if (depth > 0 && (opcode === Opcode.ICmp || opcode === Opcode.FCmp)) this.sink(inst);
      blocks.branchIf(values.use(condition), ifTrue, ifFalse, probability);
    }
  }

  private isOnlyForBranch(value: Value): boolean {
    const { body } = this.values;
    return value >= 0 && body.useCount(value as Instruction) === 1 && body.block(value as Instruction) === this.blocks.current;
  }

  private discard(inst: Instruction): void {
    const { fn } = this.context;
    fn.erase(fn.definition(this.values.use(inst)));
  }

  /** Moves a comparison to the block that tests it. */
  private sink(compare: Instruction): void {
    const { fn, builder } = this.context;
    const inst = fn.definition(this.values.use(compare));
    if (fn.opcode(inst) !== Op.G_ICMP && fn.opcode(inst) !== Op.G_FCMP) return;
    fn.erase(inst);
    fn.insert(builder.block, NO_INST, inst);
  }
}
