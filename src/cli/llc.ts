/** `tinsel llc`, for any number of inputs and as a worker. */
import { serveBazel, WORKER_FLAG } from '../node/bazel.ts';
import { helpWithJobs, THREAD_FLAG } from '../node/threads.ts';
import { tuneForShortRun } from '../node/tuning.ts';
import { withArgumentFiles } from './command.ts';
import { compileBatch } from './llc-batch.ts';
import { compileFile, parseRequest } from './llc-request.ts';

const enum Role {
  Command,
  /** One of the further threads of a command with many inputs. */
  Thread,
  Worker,
}

export function main(args: string[]): void {
  if (args[0] === THREAD_FLAG) run(args.slice(1), Role.Thread);
  else if (!args.includes(WORKER_FLAG)) run(withArgumentFiles(args), Role.Command);
  else {
    const shared = args.filter((arg) => arg !== WORKER_FLAG);
    serveBazel('tinsel llc', (own) => run(withArgumentFiles([...shared, ...own]), Role.Worker));
  }
}

function run(args: string[], role: Role): void {
  const request = parseRequest(args);
  if (!request) return;
  const { inputs, outputs, flags } = request;
  const tune = role === Role.Thread ? undefined : tuneForShortRun;
  const jobs = { command: 'llc', args, run: (index: number) => compileFile(request, index, tune) };
  if (inputs.length === 1) jobs.run(0);
  else if (role === Role.Thread) helpWithJobs(jobs);
  // Bazel decides how many cores its workers take.
  else compileBatch(jobs, inputs, outputs, role === Role.Worker ? 1 : flags.threads);
}
