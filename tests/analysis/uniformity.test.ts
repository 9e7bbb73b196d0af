/** Runs lanes through random programs on random graphs. What the analysis calls uniform must be equal in lanes that are in step. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DominatorTree } from '../../src/analysis/dominators.ts';
import { Graph } from '../../src/analysis/graph.ts';
import { LoopForest, NO_LOOP } from '../../src/analysis/loops.ts';
import { Variance } from '../../src/analysis/uniformity/rules.ts';
import { Role, Uniformity } from '../../src/analysis/uniformity/uniformity.ts';

/** Each block has these values. Its phi takes the sum of the block before, and the others read from blocks that dominate it. */
const [PHI, SUM, BRANCH, PER_BLOCK] = [0, 1, 2, 3];

interface Block {
  readonly successors: number[];
  readonly sumReads: number;
  readonly branchReads: number;
  readonly branchesOnLane: boolean;
}

function graphOf(successors: number[][]): Graph {
  const graph = new Graph();
  for (const targets of successors) {
    for (const target of targets) graph.addEdge(target);
    graph.endNode();
  }
  graph.finish();
  return graph;
}

function predecessors(cfg: Graph, block: number): number[] {
  return Array.from({ length: cfg.predecessorCount(block) }, (_, i) => cfg.predecessor(block, i));
}

function analyse(blocks: Block[]) {
  const cfg = graphOf(blocks.map((block) => block.successors));
  const tree = new DominatorTree();
  tree.compute(cfg);
  const above = (block: number, steps: number): number =>
    steps === 0 || block === 0 || !tree.isReachable(block) ? block : above(tree.immediateDominator(block), steps - 1);
  const inputs = blocks.flatMap(({ sumReads, branchReads }, block) => [
    predecessors(cfg, block).map((from) => from * PER_BLOCK + SUM),
    sumReads > 3 ? [] : [above(block, sumReads) * PER_BLOCK + PHI],
    [above(block, branchReads) * PER_BLOCK + SUM],
  ]);
  const uniformity = new Uniformity({
    hasChoice: (phi, loops, loop) =>
      new Set(predecessors(cfg, phi / PER_BLOCK).filter((from) => loop === NO_LOOP || loops.contains(loop, from))).size > 1,
  });
  uniformity.clear();
  for (const [value, reads] of inputs.entries()) {
    const [block, kind] = [Math.floor(value / PER_BLOCK), value % PER_BLOCK];
    for (const read of reads) uniformity.addInput(read);
    const variance = kind === BRANCH && blocks[block].branchesOnLane ? Variance.Divergent : Variance.Inherited;
    uniformity.endValue(block, [Role.Phi, Role.Plain, Role.Branch][kind], variance);
  }
  uniformity.solve(cfg);
  return { cfg, tree, inputs, uniformity };
}

function mix(a: number, b: number): number {
  const product = Math.imul(a ^ Math.imul(b + 1, 0x85ebca6b), 0x9e3779b1);
  return (product ^ (product >>> 15)) >>> 1;
}

/** The uniform values that differ between lanes that are in the same round of every loop around them. */
function violations(blocks: Block[], seed: number): string[] {
  const { cfg, tree, inputs, uniformity } = analyse(blocks);
  const loops = new LoopForest();
  loops.compute(cfg, tree.order);
  const seen = new Map<string, number>();
  const found: string[] = [];
  for (let lane = 0; lane < 12; lane++) {
    const values: number[] = [];
    const rounds: number[] = [];
    for (let [from, block, step] = [0, 0, 0]; block !== undefined && step < 60; step++) {
      const around: number[] = [];
      for (let loop = loops.loopOf(block); loop !== NO_LOOP; loop = loops.parent(loop)) {
        rounds[loop] = (loops.contains(loop, from) ? rounds[loop] : 0) + Number(loops.header(loop) === block);
        around.push(rounds[loop]);
      }
      const first = block * PER_BLOCK;
      const { successors, branchesOnLane } = blocks[block];
      values[first + PHI] = step === 0 ? seed : values[from * PER_BLOCK + SUM];
      values[first + SUM] = mix(block, values[inputs[first + SUM][0]] ?? seed);
      values[first + BRANCH] = mix(branchesOnLane ? mix(lane, step) : block, values[inputs[first + BRANCH][0]]);
      for (const value of [first + PHI, first + SUM, first + BRANCH].filter((each) => !uniformity.isDivergent(each))) {
        const key = `value ${value} in round ${around}`;
        if ((seen.get(key) ?? values[value]) !== values[value]) found.push(key);
        seen.set(key, values[value]);
      }
      [from, block] = [block, successors[values[first + BRANCH] % successors.length]];
    }
  }
  return found;
}

test('a uniform value is the same in all lanes that are in step', () => {
  const programs = fc.integer({ min: 2, max: 9 }).chain((count) => {
    const target = fc.integer({ min: 1, max: count - 1 });
    const block = fc.record({
      successors: fc.oneof({ weight: 6, arbitrary: fc.array(target, { minLength: 1, maxLength: 3 }) }, fc.constant([])),
      sumReads: fc.nat(4),
      branchReads: fc.nat(3),
      branchesOnLane: fc.nat(3).map((n) => n === 0),
    });
    return fc.array(block, { minLength: count, maxLength: count });
  });
  fc.assert(
    fc.property(programs, fc.nat(), (blocks, seed) => void expect(violations(blocks, seed)).toEqual([])),
    { seed: 1, numRuns: 500 },
  );
});

const blockOf = (successors: number[], branchesOnLane = false): Block => ({ successors, sumReads: 4, branchReads: 0, branchesOnLane });

test('many early exits leave the uniform joins between them uniform', () => {
  const count = 5000;
  const end = 3 * count;
  const steps = Array.from({ length: count }, (_, i) => [
    blockOf([3 * i + 1, end], true),
    blockOf([3 * i + 2, 3 * i + 3]),
    blockOf([3 * i + 3]),
  ]);
  const { uniformity } = analyse([...steps.flat(), blockOf([])]);
  expect([end - 3, end].map((block) => uniformity.isDivergent(block * PER_BLOCK + PHI))).toEqual([false, true]);
});

test('past the limit on work, no join is missed', () => {
  const count = 4000;
  const tests = Array.from({ length: count }, (_, i) => blockOf([count + i, i + 1 < count ? i + 1 : 2 * count], true));
  const ladder = Array.from({ length: count }, (_, i) => blockOf([count + i + 1]));
  const { uniformity } = analyse([...tests, ...ladder, blockOf([])]);
  expect(ladder.filter((_, i) => !uniformity.isDivergent((count + i + 1) * PER_BLOCK + PHI))).toEqual([]);
});
