/**
 * Shares a command's jobs among threads. Each further thread runs the same command line with THREAD_FLAG in front, so it has the same
 * list of jobs, and all of them take the next job from one counter. Messages are printed in the jobs' order, whoever did them.
 */
import { captureFailure, type Outcome, reportFailure } from './failure.ts';
import { writeStandardError } from './files.ts';

export const THREAD_FLAG = '--as-thread';

export interface Jobs {
  /** The subcommand, and its arguments. */
  readonly command: string;
  readonly args: readonly string[];
  run(index: number): void;
}

interface Queue {
  readonly order: readonly number[];
  readonly taken: Int32Array;
}

/** Loading it takes milliseconds that a command with one job should not pay. */
const workerThreads = (): typeof import('node:worker_threads') => require('node:worker_threads');

function drain(jobs: Jobs, { order, taken }: Queue, finish: (index: number, outcome: Outcome) => void): void {
  for (let next = Atomics.add(taken, 0, 1); next < order.length; next = Atomics.add(taken, 0, 1)) {
    finish(
      order[next],
      captureFailure(`tinsel ${jobs.command}`, () => jobs.run(order[next])),
    );
  }
}

/** Starts the jobs in `order`. With one thread, all is done when it returns. A job that fails does not stop the others. */
export function runJobs(jobs: Jobs, order: readonly number[], threadCount: number): void {
  const queue = { order, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const outcomes: (Outcome | undefined)[] = [];
  let printed = 0;
  function finish(index: number, outcome: Outcome): void {
    outcomes[index] = outcome;
    if (outcome.exitCode > Number(process.exitCode ?? 0)) process.exitCode = outcome.exitCode;
    for (let next = outcomes[printed]; next; next = outcomes[++printed]) writeStandardError(next.output);
    // A thread that is still starting has nothing left to do.
    if (printed === order.length) for (const thread of threads) thread.unref();
  }
  const threads = Array.from({ length: threadCount - 1 }, () => {
    const argv = [jobs.command, THREAD_FLAG, ...jobs.args];
    const thread = new (workerThreads().Worker)(process.argv[1], { argv, workerData: queue });
    thread.on('message', ([index, outcome]: [number, Outcome]) => finish(index, outcome));
    return thread.on('error', (error) => {
      for (const outcome of outcomes.slice(printed)) writeStandardError(outcome?.output ?? '');
      reportFailure(`tinsel ${jobs.command}`, () => {
        throw error;
      });
    });
  });
  drain(jobs, queue, finish);
}

/** What a further thread does. */
export function helpWithJobs(jobs: Jobs): void {
  const { parentPort, workerData } = workerThreads();
  drain(jobs, workerData, (index, outcome) => parentPort?.postMessage([index, outcome]));
}
