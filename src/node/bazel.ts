/** Bazel's persistent worker protocol, in its JSON form: requests on standard input, and a line in answer to each on standard output. */
import { ByteWriter } from '../support/byte-writer.ts';
import { CompileError } from '../support/diagnostics.ts';
import { captureFailure } from './failure.ts';
import { explainingFailure, readMoreInput, writeStandardOutput } from './files.ts';

export const WORKER_FLAG = '--persistent_worker';

interface WorkRequest {
  readonly arguments?: unknown;
  readonly requestId?: number;
  readonly cancel?: boolean;
  readonly sandboxDir?: string;
}

const [QUOTE, BACKSLASH, OPEN, CLOSE, SPACE] = [0x22, 0x5c, 0x7b, 0x7d, 0x20];

/** The protocol puts nothing between messages, so each ends where its braces balance. */
function* readRequests(): Generator<WorkRequest> {
  const input = new ByteWriter();
  let [at, depth, inString] = [0, 0, false];
  while (readMoreInput(input)) {
    for (; at < input.length; at++) {
      const byte = input.buffer[at];
      if (inString && byte === BACKSLASH) at++;
      else if (depth === 0 && byte > SPACE && byte !== OPEN) throw notJson();
      else if (byte === QUOTE) inString = !inString;
      else if (!inString && byte === OPEN) depth++;
      else if (!inString && byte === CLOSE && --depth === 0) {
        yield parse(input.buffer.subarray(0, at + 1));
        input.buffer.copyWithin(0, at + 1, input.length);
        input.length -= at + 1;
        at = -1;
      }
    }
  }
  if (depth > 0) throw new CompileError('the input ends in the middle of a work request');
}

function notJson(): CompileError {
  return new CompileError('a work request is not JSON; set "requires-worker-protocol": "json" in the action\'s execution requirements');
}

function parse(bytes: Uint8Array): WorkRequest {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw notJson();
  }
}

/** Returns when the input ends. Requests are done in turn, so one that is cancelled has had its answer already. */
export function serveBazel(command: string, run: (args: string[]) => void): void {
  const home = process.cwd();
  for (const { arguments: args = [], requestId = 0, cancel, sandboxDir } of readRequests()) {
    if (cancel) continue;
    const outcome = captureFailure(command, () => {
      if (!Array.isArray(args) || args.some((arg) => typeof arg !== 'string'))
        throw new CompileError('the arguments are not a list of strings');
      if (sandboxDir) explainingFailure(`cannot enter '${sandboxDir}'`, () => process.chdir(sandboxDir));
      run(args);
    });
    if (sandboxDir) process.chdir(home);
    writeStandardOutput(`${JSON.stringify({ ...outcome, requestId })}\n`);
  }
}
