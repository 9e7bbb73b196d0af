/**
 * Plans the path of a wave through the graph that its lanes follow. Any graph will do.
 *
 * The blocks are put in a line in which each loop is unbroken and ends with a latch, where all its back edges lead. Every other
 * edge goes forwards. The wave always goes to the earliest node that any lane is bound for, and lanes that are bound for later
 * ones wait. A node that lanes may wait for has a gate before it, which lets them in, or moves on to the next gate if there are none.
 * So lanes meet again as early as they can, which is what the uniformity analysis assumes.
 */
import { NO_LOOP } from '../../../analysis/loops.ts';
import type { FlowAnalysis } from '../../../codegen/flow.ts';
import type { FlowGraph } from '../../../mir/flow-graph.ts';
import { type Block, NO_BLOCK, NO_EDGE } from '../../../mir/operands.ts';

/** The positions of the nodes that lanes may be waiting for, in rising order. */
export type Waiting = readonly number[];

export interface PathNode {
  readonly position: number;
  /** `NO_BLOCK` for a latch. */
  readonly block: Block;
  /** The loop that its gate is in. That of a header is outside the header's loop. */
  readonly loop: number;
  /** In the order of the block's edges. A latch has its header. */
  readonly successors: PathNode[];
  firstSource: number;
  isDivergent: boolean;
  /** A latch whose loop has no way out. */
  isEndless: boolean;
  /** Who may be waiting when the wave enters the node, and its gate. Undefined while nothing leads there. */
  waiting: Waiting | undefined;
  waitingAtGate: Waiting | undefined;
  /** Lanes may still be active when the wave reaches the gate. */
  isEnteredActive: boolean;
  /** Its sets have grown since they were last passed on. */
  isStale: boolean;
  /** A node such that exactly the lanes that leave it reach this one, with nothing else in between. */
  opener: PathNode | undefined;
}

/** How the active lanes get to a node. */
export interface Route {
  /** They start to wait, and the wave goes to `gate`. */
  readonly waits: boolean;
  /** Where the wave goes if it does not enter the node. */
  readonly gate: PathNode | undefined;
  /** The wave enters the node: always if there is no `gate`, and else if any lane is active. */
  readonly enters: boolean;
  readonly waiting: Waiting;
}

export function withWaiter(waiting: Waiting, position: number): Waiting {
  return merged(waiting, [position]);
}

/** `known` itself, if `more` adds nothing to it. */
function merged(known: Waiting, more: Waiting): Waiting {
  if (known === more || more.length === 0) return known;
  const all: number[] = [];
  let at = 0;
  for (let i = 0; i < more.length; i++) {
    while (at < known.length && known[at] < more[i]) all.push(known[at++]);
    if (at === known.length || known[at] !== more[i]) all.push(more[i]);
  }
  while (at < known.length) all.push(known[at++]);
  return all.length === known.length ? known : all;
}

export class WavePath {
  readonly nodes: PathNode[] = [];
  private changed = false;

  /** `exit` is the one block that leaves the function, if there is any. */
  constructor(graph: FlowGraph, flow: FlowAnalysis, exit: Block, isDivergent: (block: Block) => boolean) {
    const { byBlock, latches } = this.lineUp(flow, exit, graph.blockCount);
    const { loops } = flow;
    for (const node of this.nodes) {
      if (node.block === NO_BLOCK) continue;
      for (let edge = graph.firstOut(node.block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
        const to = graph.to(edge);
        const successor = byBlock[to].position <= node.position ? latches[loops.loopOf(to)] : byBlock[to];
        node.successors.push(successor);
        successor.firstSource = Math.min(successor.firstSource, node.position);
        for (let loop = loops.loopOf(node.block); loop !== NO_LOOP && !loops.contains(loop, to); loop = loops.parent(loop)) {
          latches[loop].isEndless = false;
        }
      }
      node.isDivergent = node.successors.length > 1 && isDivergent(node.block);
    }
    this.nodes[0].waiting = [];
    do {
      this.changed = false;
      for (const node of this.nodes) if (node.isStale) this.spread(node);
    } while (this.changed && loops.loopCount > 0);
    for (const node of this.nodes) if (node.waitingAtGate) node.opener = this.findOpener(node, flow);
  }

  /** With `mayBeEmpty`, no lane may be active. Then some other lane is waiting. */
  route(waiting: Waiting, target: PathNode, mayBeEmpty: boolean): Route {
    const first = waiting.length > 0 ? this.nodes[waiting[0]] : undefined;
    if (!first || first.position > target.position) return { waits: false, gate: mayBeEmpty ? first : undefined, enters: true, waiting };
    return { waits: first !== target, gate: first, enters: false, waiting: withWaiter(waiting, target.position) };
  }

  /** From a node's gate into the node. */
  routeFromGate(node: PathNode): Route {
    return this.route((node.waitingAtGate as Waiting).slice(1), node, !node.opener);
  }

  /** A way out of an endless loop is never taken, but keeps what follows reachable. */
  routeFromLatch(latch: PathNode): Route {
    const waiting = latch.waiting as Waiting;
    return { waits: false, gate: latch.isEndless && waiting.length > 0 ? this.nodes[waiting[0]] : undefined, enters: true, waiting };
  }

  /** The successors of a divergent branch. The near one comes earlier. */
  sides({ successors }: PathNode): { near: PathNode; far: PathNode } {
    const nearer = successors[0].position < successors[1].position ? 0 : 1;
    return { near: successors[nearer], far: successors[1 - nearer] };
  }

  /** Reverse post-order, with each loop drawn together at its header. */
  private lineUp({ loops, order }: FlowAnalysis, exit: Block, blockCount: number): { byBlock: PathNode[]; latches: PathNode[] } {
    const byBlock = new Array<PathNode>(blockCount);
    const latches: PathNode[] = [];
    // By loop, from `NO_LOOP`: its own blocks, and the headers of the loops right inside it.
    const members: Block[][] = [];
    while (members.length <= loops.loopCount) members.push([]);
    const gateLoop = (block: Block): number => (loops.isHeader(block) ? loops.parent(loops.loopOf(block)) : loops.loopOf(block));
    for (let i = order.length - 1; i >= 0; i--)
      if (order.at(i) !== exit) members[gateLoop(order.at(i) as Block) + 1].push(order.at(i) as Block);
    if (exit !== NO_BLOCK) members[0].unshift(exit);
    for (let loop = NO_LOOP; loop !== NO_LOOP || members[0].length > 0; ) {
      const block = members[loop + 1].pop();
      if (block === undefined) {
        latches[loop] = this.add(NO_BLOCK, loop);
        latches[loop].successors.push(byBlock[loops.header(loop)]);
        loop = loops.parent(loop);
      } else {
        byBlock[block] = this.add(block, loop);
        loop = loops.loopOf(block);
      }
    }
    return { byBlock, latches };
  }

  private add(block: Block, loop: number): PathNode {
    const position = this.nodes.length;
    const node: PathNode = {
      position,
      block,
      loop,
      successors: [],
      firstSource: position,
      isDivergent: false,
      isEndless: true,
      waiting: undefined,
      waitingAtGate: undefined,
      isEnteredActive: false,
      isStale: true,
      opener: undefined,
    };
    this.nodes.push(node);
    return node;
  }

  /** The sets only grow. One that is too large costs instructions, but does no harm. */
  private spread(node: PathNode): void {
    if (node.waitingAtGate) this.follow(this.routeFromGate(node), node);
    node.isStale = false;
    const { waiting, successors } = node;
    if (!waiting) return;
    if (node.block === NO_BLOCK) this.follow(this.routeFromLatch(node), successors[0]);
    else if (node.isDivergent) {
      const { near, far } = this.sides(node);
      this.follow(this.route(withWaiter(waiting, far.position), near, true), near);
    } else for (const successor of successors) this.follow(this.route(waiting, successor, false), successor);
  }

  private follow({ gate, enters, waiting }: Route, target: PathNode): void {
    if (enters) target.waiting = this.union(target, target.waiting, waiting);
    if (gate) gate.waitingAtGate = this.union(gate, gate.waitingAtGate, waiting);
    if (gate === target) target.isEnteredActive = true;
  }

  private union(node: PathNode, known: Waiting | undefined, more: Waiting): Waiting {
    const all = known ? merged(known, more) : more;
    if (all !== known) this.changed = node.isStale = true;
    return all;
  }

  /** Looks for a stretch of the line that ends before `node`, is entered only at its first node, and is left only for `node`. */
  private findOpener(node: PathNode, { loops }: FlowAnalysis): PathNode | undefined {
    let firstSource = node.firstSource;
    for (let position = node.position - 1; position >= 0; position--) {
      const other = this.nodes[position];
      for (let i = 0; i < other.successors.length; i++) if (other.successors[i].position > node.position) return undefined;
      if (position <= firstSource && other.block !== NO_BLOCK && loops.loopOf(other.block) === node.loop) return other;
      firstSource = Math.min(firstSource, other.firstSource);
    }
    return undefined;
  }
}
