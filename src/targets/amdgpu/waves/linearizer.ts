/**
 * Turns the lanes' graph into the wave's, by the plan in path.ts, once the vector registers are allocated.
 *
 * EXEC holds the active lanes, and no block runs without any. The lanes that wait for a node are in a mask. If the node has an
 * opener, that is a copy of EXEC from there, and lanes start to wait by just leaving EXEC. Any other mask is a variable, which
 * they join, and which is zero while none waits.
 */
import type { Context, Pass } from '../../../codegen/context.ts';
import { branchTarget } from '../../../codegen/layout/branches.ts';
import { Trait } from '../../../mc/instructions.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Block, blockOperand, NO_BLOCK, NO_INST, type Operand, type Reg, smallImm } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { gpuFunction } from '../function-info.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { EXEC, SCALAR_PAIR } from '../registers.ts';
import { type PathNode, type Route, type Waiting, WavePath, withWaiter } from './path.ts';
import { ScalarValues, type Variable } from './scalar-values.ts';

/** How likely it is that some lane is active, where none may be. */
const ANY_LANE = 0.85;

export class Linearizer implements Pass {
  private readonly fn: MachineFunction;
  private readonly builder: Builder;
  private readonly values: ScalarValues;
  private readonly gates = new Map<PathNode, Block>();
  private readonly latches = new Map<PathNode, Block>();
  private readonly masks = new Map<PathNode, Variable>();
  /** By opener: its copy of EXEC. */
  private readonly copies = new Map<PathNode, Reg>();
  private path!: WavePath;
  /** A block that only ends the kernel, which lanes need not reach. */
  private end = NO_BLOCK;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.builder = context.builder;
    this.values = new ScalarValues(context);
  }

  run(): void {
    const { fn, values } = this;
    const { graph } = fn;
    const { flow } = this.context;
    const isDivergent = (block: Block): boolean => fn.opcode(fn.firstTerminator(block)) === Amdgpu.BRANCH_LANES;
    const blocks: Block[] = [];
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) blocks.push(block);
    if (!blocks.some(isDivergent)) return;
    values.takePhisApart(blocks);
    const exit = this.joinExits(blocks);
    this.end = gpuFunction(fn).isKernel && exit !== NO_BLOCK && fn.firstInst(exit) === fn.lastInst(exit) ? exit : NO_BLOCK;
    flow.updateStructure();
    this.path = new WavePath(graph, flow, exit, isDivergent);
    for (const map of [this.gates, this.latches, this.masks, this.copies]) map.clear();
    for (const { opener, block } of this.path.nodes) {
      if (opener && !this.isEnd(block)) this.copies.set(opener, this.copies.get(opener) ?? this.newMask());
    }
    graph.clearOrder();
    for (const node of this.path.nodes) this.emitNode(node);
    flow.invalidate();
    flow.updateStructure();
    values.restoreSsa();
  }

  /** Each lane's results are in their registers by now, so one return serves all. */
  private joinExits(blocks: readonly Block[]): Block {
    const { fn, builder } = this;
    const ends = blocks.map((block) => fn.lastInst(block)).filter((last) => fn.opcode(last) !== Op.G_BR);
    if (ends.length <= 1) return ends.length === 0 ? NO_BLOCK : fn.blockOf(ends[0]);
    const exit = fn.newBlock();
    for (const last of ends) {
      builder.before(last).branch(exit);
      fn.erase(last);
    }
    fn.insert(exit, NO_INST, ends.find((last) => fn.traits(last) & Trait.Return) ?? ends[0]);
    return exit;
  }

  private isEnd(block: Block): boolean {
    return block === this.end && block !== NO_BLOCK;
  }

  private emitNode(node: PathNode): void {
    const { fn, builder, path } = this;
    const gate = this.gates.get(node);
    if (gate !== undefined) {
      this.begin(gate);
      this.letIn(node);
      this.follow(path.routeFromGate(node), node);
    }
    if (node.block === NO_BLOCK) {
      this.begin(this.blockFor(node));
      this.follow(path.routeFromLatch(node), node.successors[0]);
      return;
    }
    this.begin(node.block);
    if (node.successors.length === 0) return;
    const first = fn.firstTerminator(node.block);
    const copy = this.copies.get(node);
    builder.before(first);
    if (copy && !node.isDivergent) builder.start(Amdgpu.S_MOV_B64, 1).add(copy).add(EXEC);
    if (node.successors.length > 1 && !node.isDivergent) {
      this.branchTogether(node);
      return;
    }
    const isFirstTaken = branchTarget(fn, first) === fn.graph.to(fn.graph.firstOut(node.block));
    while (fn.traits(fn.lastInst(node.block)) & Trait.Terminator) fn.erase(fn.lastInst(node.block));
    fn.graph.removeOutEdges(node.block);
    builder.atEnd(node.block);
    if (node.isDivergent) this.divide(node, fn.operand(first, 0), node.successors[isFirstTaken ? 0 : 1]);
    else this.send(node.waiting as Waiting, node.successors[0]);
  }

  private begin(block: Block): void {
    this.fn.graph.append(block);
    this.builder.atEnd(block);
  }

  private letIn(node: PathNode): void {
    const { builder, values } = this;
    if (this.isEnd(node.block)) return;
    if (node.opener) {
      this.setExec(this.copies.get(node.opener) as Reg);
      return;
    }
    const mask = values.read(this.maskOf(node), builder.block);
    if (node.isEnteredActive) builder.start(Amdgpu.S_OR_B64, 1).add(EXEC).add(EXEC).add(mask);
    else this.setExec(mask);
    this.maskOf(node).gate = builder.block;
  }

  /** A uniform branch stays one. An edge on which the lanes must wait gets a block for that. */
  private branchTogether(node: PathNode): void {
    const { fn, path } = this;
    const { graph } = fn;
    const waiting = node.waiting as Waiting;
    const edges = [graph.firstOut(node.block), graph.nextOut(graph.firstOut(node.block))];
    const branches = [fn.firstTerminator(node.block), fn.lastInst(node.block)];
    if (branchTarget(fn, branches[0]) !== graph.to(edges[0])) branches.reverse();
    for (let i = 0; i < edges.length; i++) {
      const successor = node.successors[i];
      const { waits, gate } = path.route(waiting, successor, false);
      const target = waits ? fn.newBlock() : gate ? this.gateOf(gate) : this.blockFor(successor);
      fn.setOperand(branches[i], 0, blockOperand(target));
      graph.redirect(edges[i], target);
      if (!waits) continue;
      this.begin(target);
      this.send(waiting, successor);
    }
  }

  /** All active lanes go to `target`. */
  private send(waiting: Waiting, target: PathNode): void {
    const route = this.path.route(waiting, target, false);
    if (route.waits) this.join(waiting, target, () => this.compute(Amdgpu.S_MOV_B64, EXEC));
    this.follow(route, target);
  }

  private divide(node: PathNode, condition: Operand, taken: PathNode): void {
    const { builder, path } = this;
    const { near, far } = path.sides(node);
    const waiting = node.waiting as Waiting;
    const route = path.route(withWaiter(waiting, far.position), near, true);
    const keeping = (side: PathNode): Amdgpu => (side === taken ? Amdgpu.S_AND_B64 : Amdgpu.S_ANDN2_B64);
    const copy = this.copies.get(node);
    this.join(waiting, far, () => this.compute(keeping(far), EXEC, condition));
    if (route.waits) this.join(waiting, near, () => this.compute(keeping(near), EXEC, condition));
    if (copy)
      builder
        .start(near === taken ? Amdgpu.S_AND_SAVEEXEC_B64 : Amdgpu.S_ANDN1_SAVEEXEC_B64, 1)
        .add(copy)
        .add(condition);
    else if (!route.waits) builder.start(keeping(near), 1).add(EXEC).add(EXEC).add(condition);
    this.follow(route, near);
  }

  /** Adds lanes to those that wait for `target`. */
  private join(waiting: Waiting, target: PathNode, lanes: () => Reg): void {
    if (target.opener || this.isEnd(target.block)) return;
    const { values } = this;
    const { block } = this.builder;
    const mask = this.maskOf(target);
    const joining = lanes();
    values.write(
      mask,
      block,
      waiting.includes(target.position) ? this.compute(Amdgpu.S_OR_B64, values.read(mask, block), joining) : joining,
    );
  }

  /** Ends the builder's block. */
  private follow({ waits, gate, enters }: Route, target: PathNode): void {
    const { builder, fn } = this;
    if (waits && gate?.isEnteredActive && !gate.opener && !this.isEnd(gate.block)) this.setExec(smallImm(0));
    if (!gate || !enters) {
      builder.branch(gate ? this.gateOf(gate) : this.blockFor(target));
      return;
    }
    builder.start(Amdgpu.S_CBRANCH_EXECZ, 0).add(blockOperand(this.gateOf(gate)));
    builder.start(Op.G_BR, 0).add(blockOperand(this.blockFor(target)));
    fn.graph.addEdge(builder.block, this.blockFor(target), ANY_LANE);
    fn.graph.addEdge(builder.block, this.gateOf(gate), 1 - ANY_LANE);
  }

  private setExec(lanes: Operand): void {
    this.builder.start(Amdgpu.S_MOV_B64, 1).add(EXEC).add(lanes);
  }

  private compute(opcode: Amdgpu, ...sources: Operand[]): Reg {
    const result = this.newMask();
    this.builder.start(opcode, 1).add(result);
    for (const source of sources) this.builder.add(source);
    return result;
  }

  private newMask(): Reg {
    return this.fn.newReg(Type.S64, SCALAR_PAIR);
  }

  private maskOf(node: PathNode): Variable {
    if (!this.masks.has(node)) this.masks.set(node, this.values.newVariable(this.newMask()));
    return this.masks.get(node) as Variable;
  }

  private gateOf(node: PathNode): Block {
    if (!this.gates.has(node)) this.gates.set(node, this.fn.newBlock());
    return this.gates.get(node) as Block;
  }

  private blockFor(node: PathNode): Block {
    if (node.block !== NO_BLOCK) return node.block;
    if (!this.latches.has(node)) this.latches.set(node, this.fn.newBlock());
    return this.latches.get(node) as Block;
  }
}
