/**
 * Cycles from a clock that does not count them. The difference between a long and a short run of a loop cancels what starting and
 * stopping cost. The same difference for a chain of additions, timed in turn with it, gives the length of a cycle at that moment.
 *
 * Another thread on the same core, perhaps of another virtual machine, slows wide code for long spells and leaves the chain alone.
 * A probe of wide code runs around the block, and a trial counts only if the probe was as quick as it gets. What noise remains
 * only adds time, so the result is the quickest trial that counts, and trials repeat until others confirm it.
 */
import { CompileError } from '../../support/diagnostics.ts';
import type { Loop } from './code.ts';
import { describeFailure, type Job, LIMITS, Sample, Status, type Work } from './protocol.ts';

export type Doubt = 'unstable' | 'busy-core' | 'aliased-pages' | 'x87-stack-fault';

export interface Measurement {
  /** For each iteration. */
  readonly cycles: number;
  /** How far the third quickest trial is above the quickest, as a share of it. */
  readonly spread: number;
  readonly doubts: readonly Doubt[];
}

export interface Subject extends Omit<Job, 'rounds'> {
  readonly code: Loop;
  /** Whether two of its addresses have the same memory behind them, which can make loads wait for unrelated stores. */
  readonly isAliased: boolean;
}

/** In cycles. */
interface Trial {
  readonly short: number;
  readonly long: number;
  readonly probe: number;
}

const ROUNDS = 6;
const CHAIN_CYCLES = LIMITS.CHAIN_ADDS * (LIMITS.CHAIN_LONG - LIMITS.CHAIN_SHORT);
const CONFIRMING_TRIALS = 3;
/** A block may take so many times the least number of trials. */
const MOST_TO_LEAST_TRIALS = 4;
const SETTLED_SPREAD = 0.015;
const UNSTABLE_SPREAD = 0.05;
const QUIET_TOLERANCE = 0.025;
/** A disturbed chain makes a probe look too quick, so this share of the quickest is ignored. */
const PROBE_OUTLIERS = 0.01;
const MAX_PROBE_CYCLES = 1 << 14;
const X87_STACK_FAULT = 0x40;

/** One serves all the measurements of a run, and learns from them how quick the probe can be. */
export class Stopwatch {
  private readonly probeCounts = new Uint32Array(MAX_PROBE_CYCLES);
  private trialCount = 0;
  private quietProbe = 0;

  constructor(private readonly leastTrials: number) {}

  *measure(subject: Subject): Work<Measurement> {
    const job = { ...subject, rounds: ROUNDS };
    const trials: Trial[] = [];
    const doubts = new Set<Doubt>(subject.isAliased ? ['aliased-pages'] : []);
    for (let slowTrials = 0; ; ) {
      const outcome = yield job;
      const { samples } = outcome;
      if (outcome.status !== Status.Done) throw new CompileError(describeFailure(outcome, subject.pageLimit));
      if (outcome.pages.length > 1) doubts.add('aliased-pages');
      if (outcome.x87Status & X87_STACK_FAULT) doubts.add('x87-stack-fault');
      // The harness cuts a trial short if it takes dozens of milliseconds.
      if (samples.length < ROUNDS * Sample.Count) slowTrials++;
      trials.push(this.record(samples));
      const isLast = trials.length === MOST_TO_LEAST_TRIALS * this.leastTrials || slowTrials === 2 * CONFIRMING_TRIALS;
      if (trials.length < this.leastTrials && !isLast) continue;

      const quiet = trials.filter(({ probe }) => Math.abs(probe / this.quietProbe - 1) <= QUIET_TOLERANCE);
      const isBusy = quiet.length < CONFIRMING_TRIALS;
      const { cycles, spread } = summarize(isBusy ? trials : quiet);
      if (!isLast && (quiet.length < this.leastTrials || spread > SETTLED_SPREAD)) continue;
      if (isBusy) doubts.add('busy-core');
      if (spread > UNSTABLE_SPREAD) doubts.add('unstable');
      return { cycles: cycles / subject.code.extraIterations, spread, doubts: [...doubts] };
    }
  }

  private record(samples: readonly number[]): Trial {
    const cyclesInTick = CHAIN_CYCLES / Math.max(ticksOf(samples, Sample.LongChain) - ticksOf(samples, Sample.ShortChain), 1);
    const probe = (cyclesInTick * (ticksOf(samples, Sample.ProbeBefore) + ticksOf(samples, Sample.ProbeAfter))) / 2;
    this.probeCounts[Math.min(Math.round(probe), MAX_PROBE_CYCLES - 1)]++;
    let outliers = Math.floor(++this.trialCount * PROBE_OUTLIERS) + Math.min(this.trialCount - 1, 1);
    for (this.quietProbe = 0; outliers >= this.probeCounts[this.quietProbe]; this.quietProbe++)
      outliers -= this.probeCounts[this.quietProbe];
    return { short: cyclesInTick * ticksOf(samples, Sample.ShortRun), long: cyclesInTick * ticksOf(samples, Sample.LongRun), probe };
  }
}

/** The mean of the quicker half: the clock moves in steps of dozens of cycles, so the quickest run alone would be too coarse. */
function ticksOf(samples: readonly number[], kind: Sample): number {
  const ticks: number[] = [];
  for (let index: number = kind; index < samples.length; index += Sample.Count) ticks.push(samples[index]);
  ticks.sort((a, b) => a - b).length = Math.ceil(ticks.length / 2);
  return mean(ticks);
}

function mean(numbers: readonly number[]): number {
  return numbers.reduce((sum, each) => sum + each) / numbers.length;
}

/** The two lengths have their own minimum, since a disturbed short run would make a difference too small. */
function summarize(trials: readonly Trial[]): Omit<Measurement, 'doubts'> {
  const longs = trials.map(({ long }) => long).sort((a, b) => a - b);
  const shorts = trials.map(({ short }) => short).sort((a, b) => a - b);
  // Trials that agree with the quickest differ only by the clock's steps, which their mean cancels.
  const lowest = (sorted: number[]): number => mean(sorted.filter((each) => each <= sorted[0] + SETTLED_SPREAD * longs[0]));
  const cycles = Math.max(lowest(longs) - lowest(shorts), 0);
  return { cycles, spread: cycles > 0 ? (longs[CONFIRMING_TRIALS - 1] - longs[0]) / cycles : 1 };
}
