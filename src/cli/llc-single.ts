/** `tinsel llc` for one input. It has a bundle of its own, which is quicker because it can compile only once (scripts/singles.mjs). */
import { WORKER_FLAG } from '../node/bazel.ts';
import { reportFailure } from '../node/failure.ts';
import { THREAD_FLAG } from '../node/threads.ts';
import { tuneForOneModule } from '../node/tuning.ts';
import { compileFile, parseRequest } from './llc-request.ts';

/** False, with nothing read or printed, if the arguments may ask for more than one compile. */
export function compileIfSingle(args: string[]): boolean {
  if (args.some((arg) => arg === THREAD_FLAG || arg === WORKER_FLAG || arg.startsWith('@'))) return false;
  let isSingle = true;
  reportFailure('tinsel llc', () => {
    const request = parseRequest(args);
    if (request?.inputs.length === 1) compileFile(request, 0, tuneForOneModule);
    else if (request) isSingle = false;
  });
  return isSingle;
}
