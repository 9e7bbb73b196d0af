/** `tinsel llc` with many inputs: start-up and V8's warm-up are paid once for each thread, and not once for each file. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { explainingFailure, STANDARD_STREAM } from '../node/files.ts';
import { type Jobs, runJobs } from '../node/threads.ts';
import { tuneForShortRun } from '../node/tuning.ts';
import { CompileError } from '../support/diagnostics.ts';

/** While a thread warms up, V8's optimiser keeps a second core busy. It repays two cores with this much IR, and one with this much. */
const BYTES_PER_PAIR = 2 << 20;
const BYTES_PER_CORE = 16 << 20;

/** `threads` is by default as many as the cores and the size of the inputs can keep busy. */
export function compileBatch(jobs: Jobs, inputs: readonly string[], outputs: readonly (string | undefined)[], threads?: number): void {
  if (inputs.includes(STANDARD_STREAM)) throw new CompileError('standard input cannot be one of several inputs');
  const stat = (path: string) => explainingFailure(`cannot open '${path}'`, () => statSync(path, { bigint: true, throwIfNoEntry: false }));
  const identity = (path: string, found = stat(path)): string => (found ? `${found.dev} ${found.ino}` : resolve(path));
  const found = inputs.map(stat);
  const owners = new Map(inputs.map((input, index) => [identity(input, found[index]), `the input '${input}'`]));
  outputs.forEach((output, index) => {
    if (output === undefined) return;
    const [key, own] = [identity(output), `the output of '${inputs[index]}'`];
    if (owners.has(key)) throw new CompileError(`'${output}' would be both ${owners.get(key)} and ${own}`);
    owners.set(key, own);
  });
  const sizes = found.map((file) => Number(file?.size ?? 0));
  const os: typeof import('node:os') = require('node:os');
  const [cores, total] = [os.availableParallelism(), sizes.reduce((a, b) => a + b)];
  const useful = Math.floor(Math.max(1, Math.min(cores / 2, total / BYTES_PER_PAIR), Math.min(cores, total / BYTES_PER_CORE)));
  const count = Math.min(threads ?? useful, inputs.length);
  // It would lower the priority of threads that had started.
  if (count > 1 || total > BYTES_PER_PAIR) tuneForShortRun();
  // The largest come first, so that no thread is left alone with one at the end.
  const order = inputs.map((_, index) => index).sort((a, b) => sizes[b] - sizes[a]);
  runJobs(jobs, order, count);
}
