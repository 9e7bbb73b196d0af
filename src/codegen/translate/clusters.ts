/** Groups the sorted cases of a switch into ranges, jump tables and bit tests, in linear time. */
import type { Block } from '../../mir/operands.ts';

/** The signed values from `low` to `high` all go to `target`. */
export interface CaseRange {
  readonly low: bigint;
  high: bigint;
  readonly target: Block;
  weight: number;
}

export const enum ClusterKind {
  Range,
  Table,
  BitTests,
}

export interface Cluster {
  readonly kind: ClusterKind;
  readonly low: bigint;
  readonly high: bigint;
  readonly weight: number;
  readonly ranges: readonly CaseRange[];
}

export interface ClusterLimits {
  /** The most entries that a table may have for each case; 0 forbids tables. */
  readonly entriesPerCase: number;
  readonly wordBits: number;
}

const MIN_TABLE_RANGES = 4;
/** By the number of targets: how many comparisons bit tests must replace. */
const MIN_COMPARISONS = [0, 3, 5, 6];

/** Sorts single cases, and joins neighbours that have the same target. */
export function joinCases(cases: CaseRange[]): CaseRange[] {
  const ranges: CaseRange[] = [];
  for (const next of cases.sort((a, b) => (a.low < b.low ? -1 : 1))) {
    const last = ranges.at(-1);
    if (last?.target !== next.target || last.high + 1n !== next.low) ranges.push(next);
    else {
      last.high = next.high;
      last.weight += next.weight;
    }
  }
  return ranges;
}

export function findClusters(ranges: readonly CaseRange[], limits: ClusterLimits): Cluster[] {
  const casesBefore = [0];
  for (const range of ranges) casesBefore.push(casesBefore[casesBefore.length - 1] + Number(range.high - range.low) + 1);
  const isDense = (start: number, end: number): boolean =>
    Number(ranges[end - 1].high - ranges[start].low) < (casesBefore[end] - casesBefore[start]) * limits.entriesPerCase;
  if (suitsBitTests(ranges, limits)) return [cluster(ClusterKind.BitTests, ranges)];

  // Each new range swallows the groups before it for as long as the result stays dense.
  const starts = [0];
  if (!isDense(0, ranges.length)) {
    for (let i = 1; i < ranges.length; i++) {
      starts.push(i);
      while (starts.length > 1 && isDense(starts[starts.length - 2], i + 1)) starts.pop();
    }
  }
  return starts.flatMap((start, i) => {
    const group = ranges.slice(start, starts[i + 1]);
    if (suitsBitTests(group, limits)) return [cluster(ClusterKind.BitTests, group)];
    if (group.length >= MIN_TABLE_RANGES) return [cluster(ClusterKind.Table, group)];
    return group.map((range) => cluster(ClusterKind.Range, [range]));
  });
}

function suitsBitTests(ranges: readonly CaseRange[], { wordBits }: ClusterLimits): boolean {
  if (ranges.length < 2 || ranges[ranges.length - 1].high - ranges[0].low >= wordBits) return false;
  const targets = new Set(ranges.map((range) => range.target)).size;
  const comparisons = ranges.reduce((sum, range) => sum + (range.low === range.high ? 1 : 2), 0);
  return targets < MIN_COMPARISONS.length && comparisons >= MIN_COMPARISONS[targets];
}

function cluster(kind: ClusterKind, ranges: readonly CaseRange[]): Cluster {
  const weight = ranges.reduce((sum, range) => sum + range.weight, 0);
  return { kind, low: ranges[0].low, high: ranges[ranges.length - 1].high, weight, ranges };
}
