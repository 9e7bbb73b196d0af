/**
 * A switch becomes a search tree over its clusters, balanced by weight. Each leaf tests a few clusters, the likeliest first.
 * A test is left out when the comparisons above it, or an unreachable default, already settle it.
 */
import { Opcode } from '../../ir/opcodes.ts';
import type { Constant, Instruction } from '../../ir/values.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import type { Block, Edge, Reg } from '../../mir/operands.ts';
import { sizeInBits, Type } from '../../mir/types.ts';
import type { Context } from '../context.ts';
import type { Blocks } from './blocks.ts';
import { type CaseRange, type Cluster, ClusterKind, findClusters, joinCases } from './clusters.ts';
import type { Values } from './values.ts';

const MAX_LEAF_CLUSTERS = 3;
const ENTRIES_PER_CASE = 10;
const ENTRIES_PER_CASE_FOR_SIZE = 2.5;

/** `weights` has one for each successor. */
export function translateSwitch(context: Context, values: Values, blocks: Blocks, inst: Instruction, weights: readonly number[]): void {
  const { body, module } = values;
  const fallback = blocks.successor(0);
  const cases: CaseRange[] = [];
  let fallbackWeight = weights[0];
  for (let i = 1; i < weights.length; i++) {
    const value = module.constants.bigValue(body.operand(inst, i) as Constant);
    if (blocks.successor(i) === fallback) fallbackWeight += weights[i];
    else cases.push({ low: value, high: value, target: blocks.successor(i), weight: weights[i] });
  }
  if (cases.length === 0) {
    context.builder.branch(fallback);
    return;
  }
  const exhaustive = context.optimize && body.opcode(body.firstInst(body.successor(blocks.current, 0))) === Opcode.Unreachable;
  if (exhaustive) blocks.droppedEdge = true;
  const value = widened(context.builder, values.operand(inst, 0), cases);
  const tablesAllowed = !context.subtarget.translation.lacksJumpTables && body.function.attributes.string('no-jump-tables') !== 'true';
  const clusters = findClusters(joinCases(cases), {
    entriesPerCase: !tablesAllowed ? 0 : context.optimizeForSize ? ENTRIES_PER_CASE_FOR_SIZE : ENTRIES_PER_CASE,
    wordBits: sizeInBits(context.subtarget.pointerType),
  });
  new SwitchTree(context, blocks, value, clusters, fallback, exhaustive).search(0, clusters.length, fallbackWeight);
}

/** Extends a narrow value once, for all the tests, in the way that keeps its cases closest together. Adjusts the cases to match. */
function widened(builder: Builder, value: Reg, cases: CaseRange[]): Reg {
  const bits = sizeInBits(builder.fn.type(value));
  if (bits >= 32 || cases.length <= MAX_LEAF_CLUSTERS) return value;
  const unsigned = cases.map(({ low }) => Number(low) & (2 ** bits - 1));
  if (span(cases.map(({ low }) => Number(low))) < span(unsigned)) return builder.cast(Op.G_SEXT, Type.S32, value);
  for (const [i, low] of unsigned.entries()) cases[i] = { ...cases[i], low: BigInt(low), high: BigInt(low) };
  return builder.cast(Op.G_ZEXT, Type.S32, value);
}

function span(values: readonly number[]): number {
  return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
}

class SwitchTree {
  private readonly builder: Builder;
  private readonly weightBefore = [0];

  constructor(
    private readonly context: Context,
    private readonly blocks: Blocks,
    private readonly value: Reg,
    private readonly clusters: readonly Cluster[],
    private readonly fallback: Block,
    private readonly exhaustive: boolean,
  ) {
    this.builder = context.builder;
    for (let i = 0; i < clusters.length; i++) this.weightBefore.push(this.weightBefore[i] + clusters[i].weight);
  }

  /** Ends the current block with the search among the clusters from `start` up to `end`. */
  search(start: number, end: number, fallbackWeight: number): void {
    if (end - start <= MAX_LEAF_CLUSTERS) {
      this.testInTurn(start, end, fallbackWeight);
      return;
    }
    const { blocks, clusters } = this;
    const pivot = this.pivot(start, end);
    const leftWeight = this.weight(start, pivot) + fallbackWeight / 2;
    const isLeft = this.compare(Predicate.SLT, this.value, clusters[pivot].low);
    const left = this.isSettled(start, pivot) ? clusters[start].ranges[0].target : blocks.create();
    const right = this.isSettled(pivot, end) ? clusters[pivot].ranges[0].target : blocks.create();
    blocks.branchIf(isLeft, left, right, leftWeight / (this.weight(start, end) + fallbackWeight));
    for (const [block, from, to] of [[left, start, pivot] as const, [right, pivot, end] as const]) {
      if (this.isSettled(from, to)) continue;
      blocks.begin(block);
      this.search(from, to, fallbackWeight / 2);
    }
  }

  private weight(start: number, end: number): number {
    return this.weightBefore[end] - this.weightBefore[start];
  }

  /** The split that best halves the weight. */
  private pivot(start: number, end: number): number {
    let low = start + 1;
    for (let high = end - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.weight(start, middle) >= this.weight(middle + 1, end)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** Whether every value that the tree sends to these clusters lies in one of them. */
  private isCovered(start: number, end: number): boolean {
    const { clusters } = this;
    if (this.exhaustive) return true;
    if (start === 0 || end === clusters.length) return false;
    for (let i = start; i < end; i++) if (clusters[i].high + 1n !== clusters[i + 1].low) return false;
    return true;
  }

  private isSettled(start: number, end: number): boolean {
    return end - start === 1 && this.clusters[start].kind === ClusterKind.Range && this.isCovered(start, end);
  }

  private testInTurn(start: number, end: number, fallbackWeight: number): void {
    const { blocks } = this;
    const clusters = this.clusters.slice(start, end).sort((a, b) => b.weight - a.weight);
    const covered = this.isCovered(start, end);
    let remaining = this.weight(start, end) + (covered ? 0 : fallbackWeight);
    for (const [i, cluster] of clusters.entries()) {
      const isLast = i === clusters.length - 1;
      const next = isLast ? this.fallback : blocks.create();
      this.test(cluster, isLast && covered ? undefined : next, cluster.weight / remaining, fallbackWeight);
      remaining -= cluster.weight;
      if (!isLast) blocks.begin(next);
    }
  }

  /** Goes to `miss` if the value lies outside the cluster. Without a `miss`, it is known to lie inside. */
  private test(cluster: Cluster, miss: Block | undefined, probability: number, fallbackWeight: number): void {
    const { builder, blocks, value } = this;
    const { kind, high, ranges } = cluster;
    if (kind === ClusterKind.Range && (miss === undefined || cluster.low === high)) {
      if (miss === undefined) builder.branch(ranges[0].target);
      else blocks.branchIf(this.compare(Predicate.EQ, value, high), ranges[0].target, miss, probability);
      return;
    }
    // Bit tests that count from zero save the subtraction, but then they take in values that other clusters may own.
    const wordBits = sizeInBits(this.context.subtarget.pointerType);
    const fromZero = kind === ClusterKind.BitTests && this.clusters.length === 1 && cluster.low > 0 && high < wordBits;
    const low = fromZero ? 0n : cluster.low;
    const index = low === 0n ? value : builder.binary(Op.G_ADD, value, builder.bigConstant(builder.fn.type(value), -low));
    if (miss !== undefined) {
      const hit = kind === ClusterKind.Range ? ranges[0].target : blocks.create();
      blocks.branchIf(this.compare(Predicate.ULE, index, high - low), hit, miss, probability);
      if (kind === ClusterKind.Range) return;
      blocks.begin(hit);
    }
    if (kind === ClusterKind.Table) this.jump(cluster, index, fallbackWeight / 2);
    else this.testBits(cluster, index, low, fallbackWeight / 2);
  }

  private jump({ ranges, low, high, weight }: Cluster, index: Reg, holeWeight: number): void {
    const { builder } = this;
    const { graph, pool } = builder.fn;
    const cases = ranges.reduce((sum, range) => sum + Number(range.high - range.low) + 1, 0);
    const hasHoles = !this.exhaustive && cases <= high - low;
    const total = weight + (hasHoles ? holeWeight : 0);
    const hole = graph.addEdge(builder.block, hasHoles ? this.fallback : ranges[0].target, hasHoles ? holeWeight / total : 0);
    const entries = new Array<Edge>(Number(high - low) + 1).fill(hole);
    for (const range of ranges) {
      entries.fill(graph.addEdge(builder.block, range.target, range.weight / total), Number(range.low - low), Number(range.high - low) + 1);
    }
    const wide = builder.resize(Op.G_ZEXT, this.context.subtarget.pointerType, index);
    builder.start(Op.G_BRJT, 0).add(wide).add(pool.jumpTable(entries));
  }

  private testBits({ ranges, high, weight }: Cluster, index: Reg, low: bigint, holeWeight: number): void {
    const { builder, blocks } = this;
    const tests = new Map<Block, { mask: bigint; weight: number }>();
    for (const range of ranges) {
      const test = tests.get(range.target) ?? { mask: 0n, weight: 0 };
      test.mask |= (2n << (range.high - low)) - (1n << (range.low - low));
      test.weight += range.weight;
      tests.set(range.target, test);
    }
    const type = high - low < 32 ? Type.S32 : this.context.subtarget.pointerType;
    const amount = builder.resize(Op.G_ZEXT, type, index);
    let remaining = weight + holeWeight;
    for (const [i, [target, test]] of [...tests].sort((a, b) => b[1].weight - a[1].weight).entries()) {
      const isLast = i === tests.size - 1;
      if (isLast && this.exhaustive) {
        builder.branch(target);
        return;
      }
      const bit = builder.binaryConstant(Op.G_AND, builder.binary(Op.G_LSHR, builder.bigConstant(type, test.mask), amount), 1);
      const next = isLast ? this.fallback : blocks.create();
      blocks.branchIf(this.compare(Predicate.NE, bit, 0n), target, next, test.weight / remaining);
      remaining -= test.weight;
      if (!isLast) blocks.begin(next);
    }
  }

  private compare(predicate: Predicate, value: Reg, bound: bigint): Reg {
    return this.builder.compare(predicate, value, this.builder.bigConstant(this.builder.fn.type(value), bound));
  }
}
