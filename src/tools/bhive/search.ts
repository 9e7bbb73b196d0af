/**
 * Finds values for a block's registers and memory under which it runs to the end, and the pages that it then touches.
 *
 * One address in every register and every word suits most blocks. For the others the search changes a few values at a time, and
 * keeps a change unless the block then stops sooner. Its random numbers start anew for each block, so the result depends on the
 * block alone. Mapping pages is the main cost, so an attempt gets many only if the pace at which it used a few says that they will do.
 */
import { CompileError } from '../../support/diagnostics.ts';
import type { Block } from '../exegesis/block.ts';
import { DEFAULT_INSTRUCTIONS } from '../exegesis/code.ts';
import {
  type Code,
  describeFailure,
  lacksPages,
  MISSING_PAGE_OFFSET,
  PAGE_BYTES,
  Status,
  touchesLowPage,
  type Work,
} from '../exegesis/protocol.ts';
import { hexToBytes } from '../exegesis/snippet.ts';

export interface Start {
  readonly registers: ReadonlyMap<string, bigint>;
  /** The 16 hex digits of each word of memory. */
  readonly word: string;
  /** In the order of their first use. One page of memory is behind them all. */
  readonly pages: readonly number[];
}

interface Failure {
  /** From 0 to 1. */
  readonly progress: number;
  readonly reason: string;
  /** The address that it touched, if that is too low to be mapped. */
  readonly lowAddress: number | undefined;
  readonly lacksPages: boolean;
  readonly isHopeless: boolean;
}

type Values = ReadonlyMap<string, bigint>;

/** Stands for memory among the names of registers. */
const MEMORY = 'memory';
const ADDRESS = 0x12345600;
/** Their values are no addresses, and stay 0. */
const FLAGS = ['EFLAGS', 'DF'];
const SEGMENTS = ['FS', 'GS'];
const MAX_ATTEMPTS = 800;
/**
 * The search gives up after so many attempts that got no further than an earlier one. A block that has lasted many repetitions
 * usually overwrites its own pointers, which few values survive, so it gets more.
 */
const PATIENCE = { usual: 100, lasting: 450 };
const MANY_REPETITIONS = 30;
/** It also gives up if so many fresh guesses get as far as the best, and all touch one low address there: the block itself sets that. */
const SAME_FAULTS = 8;
const ATTEMPTS_BEFORE_RESTART = 3;
const FEW_PAGES = 32;
/** How many pages a search may map in all, beside its limit for one run. */
const PAGE_BUDGET = 4000;

const SMALL = [0, 0, 0, 1, 1, 2, 4, 8, 16, 64, 0x100, 0x1000, -1];
/** Low ones survive scaling, and high ones survive a store of 32 bits or fewer. The last two survive the loss of either half. */
const OTHER_ADDRESSES = [0x20000, 0x1000000, 0x40000000, 0x100000000, 0x1000000000, 0x100020000, 0x123412345000];

/** Each stays an address when its bytes move up or down, and the narrow ones when they move up by as many as three. */
const SHIFTABLE = {
  wide: [0x200000100, 0x20000000100, 0x20000000100, 0x101010100, 0x10101010100, ADDRESS],
  narrow: [0x20000, 0x20200, 0x1010100],
};
const HALVES = { high: 1, low: 0x20000 };

export function defaultValue(name: string): bigint {
  return FLAGS.includes(name) ? 0n : BigInt(ADDRESS);
}

/** `layouts` are the ways in which the block may be run, all of which must work. Throws why the first values failed, if all do. */
export function* findStart(block: Block, layouts: readonly Code[], pageLimit: number): Work<Start> {
  const guesses = new Guesses(block);
  const fewPages = Math.min(FEW_PAGES, pageLimit);
  const spent = { pages: 0 };
  let values: Values = new Map([...block.reads, MEMORY].map((name) => [name, defaultValue(name)]));
  let [best, bestProgress, lastAttempt, sameFaults] = [values, -1, PATIENCE.usual, 0];
  let first: Failure | undefined;
  let record: Failure | undefined;
  for (let attempt = 0; attempt < Math.min(lastAttempt, MAX_ATTEMPTS) && spent.pages < PAGE_BUDGET + pageLimit; attempt++) {
    let result = yield* tryValues(values, layouts, fewPages, spent);
    // The second guess has small strides, so the first is not worth many pages.
    const affordable = attempt === 0 ? 4 * fewPages : 1.5 * pageLimit;
    if ('progress' in result && result.lacksPages && fewPages < pageLimit && fewPages / result.progress < affordable)
      result = yield* tryValues(values, layouts, pageLimit, spent);
    if (!('progress' in result)) return result;
    if (result.isHopeless) throw new CompileError(result.reason);
    first ??= result;
    if (!record || result.progress > record.progress) {
      const hasLasted = result.progress * DEFAULT_INSTRUCTIONS > MANY_REPETITIONS * block.instructionCount;
      [record, sameFaults, lastAttempt] = [result, 0, attempt + (hasLasted ? PATIENCE.lasting : PATIENCE.usual)];
    } else if (bestProgress < 0 && isSameFault(result, record) && ++sameFaults === SAME_FAULTS) break;
    if (result.progress >= bestProgress) [best, bestProgress] = [values, result.progress];
    const restarts = attempt % ATTEMPTS_BEFORE_RESTART === 0;
    values = attempt === 0 ? guesses.plain(best) : restarts ? guesses.anew(best) : guesses.near(best);
    if (restarts && attempt > 0) bestProgress = -1;
  }
  throw new CompileError(!first || first.lacksPages ? `touches more than ${pageLimit} pages` : first.reason);
}

function isSameFault(a: Failure, b: Failure): boolean {
  return a.progress === b.progress && a.lowAddress !== undefined && a.lowAddress === b.lowAddress;
}

function* tryValues(values: Values, layouts: readonly Code[], pageLimit: number, spent: { pages: number }): Work<Start | Failure> {
  const registers = new Map([...values].map(([name, value]) => [name, BigInt.asUintN(64, value)]));
  const word = (registers.get(MEMORY) ?? 0n).toString(16).padStart(16, '0');
  registers.delete(MEMORY);
  const memory = [{ offset: MISSING_PAGE_OFFSET, bytes: PAGE_BYTES, pattern: hexToBytes(word).reverse() }];
  const pages = new Set<number>();
  for (const code of layouts) {
    const outcome = yield { code, registers, memory, pageLimit, rounds: 0 };
    const { status, offset, address } = outcome;
    for (const page of outcome.pages) pages.add(page);
    spent.pages += outcome.pages.length;
    if (status === Status.Done && pages.size <= pageLimit) continue;
    return {
      // In a loop, the offset does not tell how often the code has been round.
      progress: code.loop && lacksPages(outcome) ? 1 : Math.min((offset - code.entry + 1) / (code.exit - code.entry), 1),
      lowAddress: touchesLowPage(outcome) ? address : undefined,
      reason: describeFailure(outcome, pageLimit),
      lacksPages: status === Status.Done || lacksPages(outcome),
      isHopeless: ![Status.Segmentation, Status.BusError, Status.Arithmetic, Status.Done].includes(status),
    };
  }
  return { registers, word, pages: [...pages] };
}

class Guesses {
  private readonly names: readonly string[];
  /** Those that addresses start from. */
  private readonly pointers: readonly string[];
  private state = 0x9e3779b9 | 0;

  constructor(block: Block) {
    this.names = [...block.reads.filter((name) => !FLAGS.includes(name)), MEMORY];
    this.pointers = this.names.filter((name) => block.bases.has(name) || ['RSP', ...SEGMENTS, MEMORY].includes(name));
  }

  /** Small numbers in what may be added to an address, and values that divide without a fault. */
  plain(values: Values): Values {
    return new Map([...values].map(([name, value]) => [name, this.isNumber(name) ? (name === 'RDX' ? 0n : 1n) : value]));
  }

  /** Half of these have one address nearly everywhere, so that it does not matter which the block stores over which. */
  anew(values: Values): Values {
    if (this.pointers.includes('RSP') && this.below(2) === 0) return this.withShiftedStack(values);
    const guess = new Map(values);
    const common = this.below(2) === 0 ? this.address() : undefined;
    for (const name of this.names) {
      const isSmall = this.isNumber(name) && this.below(common ? 5 : 2) === 0;
      guess.set(name, BigInt(isSmall ? this.small(name) : common && this.below(5) > 0 ? common : this.address()));
    }
    if (this.pointers.includes('RSP') && this.below(4) === 0) {
      // With the stack half a word off, an aligned store takes only half of each pointer that is popped.
      guess.set('RSP', BigInt(ADDRESS + 4)).set(MEMORY, BigInt(HALVES.low * 2 ** 32 + HALVES.high));
      for (const name of this.pointers) if (name !== 'RSP' && name !== MEMORY) guess.set(name, BigInt(HALVES.low));
    }
    return guess;
  }

  near(values: Values): Values {
    const guess = new Map(values);
    for (let changes = 1 + this.below(2); changes > 0; changes--) {
      const name = this.pick(this.below(2) === 0 ? this.pointers : this.names);
      if (this.below(4) === 0) guess.set(name, (guess.get(name) ?? 0n) + BigInt(this.pick([1, 8]) * this.below(16)));
      else guess.set(name, BigInt(this.below(this.isNumber(name) ? 2 : 8) === 0 ? this.small(name) : this.address()));
    }
    return guess;
  }

  /**
   * A stack that grows or shrinks passes over every word of the page, pointers included. If it is off by some bytes, what is loaded
   * has parts of two stored words, and can be an address even where one of them is a small number.
   */
  private withShiftedStack(values: Values): Values {
    const guess = new Map(values);
    const shift = this.below(8);
    const common = this.pick(shift < 4 && this.below(2) === 0 ? SHIFTABLE.narrow : SHIFTABLE.wide);
    const [spread, hasZeros] = [this.pick([1, 8, PAGE_BYTES / 8]), this.below(3) === 0];
    for (const name of this.names)
      guess.set(name, BigInt(hasZeros && this.isNumber(name) && this.below(4) > 0 ? 0 : common + 8 * this.below(spread)));
    return guess.set('RSP', BigInt(ADDRESS + 8 * this.below(32) + shift));
  }

  /** Linux refuses a negative base for a segment. */
  private small(name: string): number {
    return Math.max(this.pick(SMALL), SEGMENTS.includes(name) ? 0 : -1);
  }

  private isNumber(name: string): boolean {
    return !this.pointers.includes(name) && !FLAGS.includes(name);
  }

  /**
   * All pages are one, so only its place in the page keeps a pointer safe from the block's stores.
   * Some are misaligned: for an operand that must be aligned at an odd displacement, or to reach the other half of a word.
   */
  private address(): number {
    const start = this.below(2) === 0 ? this.pick(OTHER_ADDRESSES) : ADDRESS;
    const misalignment = this.below(4) > 0 ? 0 : this.below(2) > 0 ? 4 : this.below(16);
    return start + (this.below(4) === 0 ? 0 : 8 * this.below(PAGE_BYTES / 8)) + misalignment;
  }

  /** Marsaglia's xorshift. */
  private below(limit: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 8) % limit;
  }

  private pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }
}
