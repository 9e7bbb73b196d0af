/** The analyses against their definitions, on random graphs. One object of each kind serves all graphs, as in the compiler. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DominatorTree } from '../../src/analysis/dominators.ts';
import { BlockFrequency } from '../../src/analysis/frequency.ts';
import { Graph } from '../../src/analysis/graph.ts';
import { LoopForest, NO_LOOP } from '../../src/analysis/loops.ts';

const [graph, dominators, loops, frequency] = [new Graph(), new DominatorTree(), new LoopForest(), new BlockFrequency()];
const GRAPHS = fc
  .integer({ min: 1, max: 10 })
  .chain((n) => fc.array(fc.array(fc.nat(n - 1), { maxLength: 3 }), { minLength: n, maxLength: n }));
const check = (property: (successors: number[][]) => void) => fc.assert(fc.property(GRAPHS, property), { seed: 1, numRuns: 500 });

function analyse(successors: number[][]): void {
  graph.clear();
  for (const targets of successors) {
    for (const target of targets) graph.addEdge(target);
    graph.endNode();
  }
  graph.finish();
  dominators.compute(graph);
  loops.compute(graph, dominators.order);
  frequency.compute(
    graph,
    dominators.order,
    loops,
    Float64Array.from(successors.flatMap((targets) => targets.map(() => 1 / targets.length))),
  );
}

function reach(successors: number[][], starts: number[], allowed = (_: number) => true): Set<number> {
  const seen = new Set(starts.filter(allowed));
  for (const node of seen) for (const next of successors[node].filter(allowed)) seen.add(next);
  return seen;
}

test('a node dominates what cannot be reached without it', () => {
  check((successors) => {
    analyse(successors);
    for (const a of successors.keys()) {
      const without = reach(successors, [0], (node) => node !== a);
      expect(successors.map((_, b) => dominators.dominates(a, b))).toEqual(successors.map((_, b) => !without.has(b)));
    }
  });
});

test("a loop is a strongly connected part of its parent, without the parent's header", () => {
  check((successors) => {
    analyse(successors);
    const reachable = reach(successors, [0]);
    for (const node of reachable) expect(loops.loopOf(node) !== NO_LOOP).toBe(reach(successors, successors[node]).has(node));
    for (let loop = 0; loop < loops.loopCount; loop++) {
      const [header, parent] = [loops.header(loop), loops.parent(loop)];
      const inside = (node: number) => parent < 0 || (loops.contains(parent, node) && node !== loops.header(parent));
      const expected = [...reach(successors, [header], inside)].filter((node) => reach(successors, [node], inside).has(header));
      expect([...reachable].filter((node) => loops.contains(loop, node)).sort()).toEqual(expected.sort());
      expect(loops.isIrreducible(loop)).toBe(expected.some((node) => !dominators.dominates(header, node)));
    }
  });
});

test('a node runs as often as the edges into it, where loops are reducible and end', () => {
  check((successors) => {
    analyse(successors);
    const nodes = [...reach(successors, [0])];
    for (const node of successors.keys()) expect(frequency.of(node) > 0).toBe(nodes.includes(node));
    if (nodes.some((node) => loops.isHeader(node) && loops.isIrreducible(loops.loopOf(node)))) return;
    if (!nodes.every((node) => [...reach(successors, [node])].some((end) => successors[end].length === 0))) return;
    const inflow = successors.map((_, node) => (node === 0 ? 1 : 0));
    for (const node of nodes) for (const next of successors[node]) inflow[next] += frequency.of(node) / successors[node].length;
    for (const node of nodes) expect(frequency.of(node)).toBeCloseTo(inflow[node], 6);
  });
});

test('a chain of 100,000 nodes needs no stack', () => {
  const last = 100_000;
  analyse(Array.from({ length: last + 1 }, (_, node) => (node < last ? [last, node + 1] : [1])));
  expect([dominators.immediateDominator(last), dominators.immediateDominator(last - 1), loops.depth(loops.loopOf(2))]).toEqual([
    0,
    last - 2,
    1,
  ]);
});
