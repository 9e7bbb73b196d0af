/** A command is over in about a second, and V8's optimising compiler would spend longer than that on it. */
import { existsSync, readdirSync } from 'node:fs';

/** Below this, nothing gets hot enough to repay the milliseconds that loading `node:v8` takes. */
const MIN_INPUT_BYTES = 32 * 1024;
/** Linux lists a process's threads here, and gives each a priority of its own. */
const THREADS = '/proc/self/task';
/** V8's four threads together then weigh a seventh of the main one: they seldom take its core, and do not starve on a busy machine. */
const HELPER_NICENESS = 15;

/** Without these, V8's optimiser finishes in time to matter. */
const SKIPPED_PHASES =
  'loop-peeling loop-variable loop-rotation escape load-elimination store-elimination cf-optimization splitting move-optimization allocation-folding';

/** Each with the last version of V8 that is known to have them, since it complains of a flag that it lacks. */
const SHORT_RUN_FLAGS: readonly (readonly [flags: string, lastVersion: number])[] = [
  // The build has already inlined the accessors.
  ['--no-turbo-inlining', Number.POSITIVE_INFINITY],
  [SKIPPED_PHASES.replace(/\S+/g, '--no-turbo-$&'), 13],
  // Less time in the interpreter.
  ['--interrupt-budget-factor-for-feedback-allocation=1 --deopt-to-baseline', 11],
];

export type Tuning = (inputBytes: number) => void;

let isTuned = false;

/** Like `find`, but tunes afterwards: under other flags, V8 would refuse the target's bytecode that the build saved. */
export function tunedOnceFound<T>(find: (triple: string) => T, tune: Tuning, inputBytes: number): (triple: string) => T {
  return (triple) => {
    const target = find(triple);
    tune(inputBytes);
    return target;
  };
}

/** Leaves the collector alone, so that memory stays flat however many inputs follow. */
export function tuneForShortRun(inputBytes = MIN_INPUT_BYTES): void {
  setFlags(inputBytes, shortRunFlags());
}

/** A module's tables count as heap, touched or not, and would set off collections that free nothing. */
export function tuneForOneModule(inputBytes: number): void {
  setFlags(inputBytes, `${shortRunFlags()} --heap-growing-percent=1000`);
}

/** An assembler's work is in small functions, so it needs some inlining, and it keeps what it allocates to the end. */
export function tuneForAssembly(inputBytes: number): void {
  setFlags(inputBytes, '--max-inlined-bytecode-size-cumulative=200 --no-turbo-loop-peeling --heap-growing-percent=400');
}

function shortRunFlags(): string {
  const version = Number.parseInt(process.versions.v8, 10);
  return SHORT_RUN_FLAGS.flatMap(([flags, lastVersion]) => (version <= lastVersion ? flags : [])).join(' ');
}

function setFlags(inputBytes: number, flags: string): void {
  if (inputBytes < MIN_INPUT_BYTES || isTuned) return;
  isTuned = true;
  const v8: typeof import('node:v8') = require('node:v8');
  v8.setFlagsFromString(flags);
  if (existsSync(THREADS)) favourMainThread();
  // Left to itself, Node would take the heap apart first.
  process.once('beforeExit', () => process.exit());
}

/** For work that keeps much of what it allocates: a larger young generation, or rarer collections, would only add to the peak. */
export function keepYoungGenerationSmall(): void {
  const v8: typeof import('node:v8') = require('node:v8');
  v8.setFlagsFromString('--semi-space-growth-factor=1 --no-parallel-scavenge --heap-growing-percent=70');
}

/** Where cores are few, V8's compiler threads would otherwise take turns with the thread that does the work. */
function favourMainThread(): void {
  const os: typeof import('node:os') = require('node:os');
  const niceness = Math.min(os.getPriority() + HELPER_NICENESS, os.constants.priority.PRIORITY_LOW);
  try {
    for (const thread of readdirSync(THREADS).map(Number)) if (thread !== process.pid) os.setPriority(thread, niceness);
  } catch {
    // A sandbox may refuse, which only costs time.
  }
}
