/**
 * Runs jobs in harness processes, up to one for each core. A process gets many jobs at once and answers them in order, so neither
 * side waits for the other. One that dies or hangs costs only the job that it was running: another process takes over the rest.
 */
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { ByteWriter } from '../support/byte-writer.ts';
import { CompileError } from '../support/diagnostics.ts';
import { buildHarness } from '../tools/exegesis/harness.ts';
import { type Job, LOST, MAX_REPLY_BYTES, type Outcome, readOutcome, replyBytes, type Work, writeJob } from '../tools/exegesis/protocol.ts';
import { explainingFailure } from './files.ts';

/** The harness limits a job's processor time itself. This is for code that gets round that, or sleeps. */
const SILENT_SECONDS = 20;
/** Jobs go out in batches of this size, so that the processes work while the next are prepared. */
const BATCH_BYTES = 1 << 15;

export function canRunBlocks(): boolean {
  return process.platform === 'linux' && process.arch === 'x64';
}

interface Request {
  readonly job: Job;
  /** Takes the outcome, or the reason why no job can run. */
  settle(outcome: Outcome | Error): void;
}

export class Sandbox {
  private readonly workers: Worker[] = [];

  constructor(private readonly maxWorkers = availableParallelism()) {}

  /** Rejects with what the work throws. If the sandbox itself fails, the error is a `SandboxError`. */
  run<Result>(work: Work<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: Outcome | Error): void => {
        try {
          const step = outcome instanceof Error ? work.throw(outcome) : work.next(outcome);
          if (step.done) resolve(step.value);
          else this.leastBusy().add({ job: step.value, settle });
        } catch (error) {
          reject(error);
        }
      };
      // A generator ignores what its first step is given.
      settle(LOST);
    });
  }

  close(): void {
    for (const worker of this.workers.splice(0)) worker.stop();
  }

  private leastBusy(): Worker {
    let best = this.workers[0];
    for (const worker of this.workers) if (worker.load < best.load) best = worker;
    if (best && (best.load === 0 || this.workers.length >= this.maxWorkers)) return best;
    return this.workers[this.workers.push(new Worker()) - 1];
  }
}

/** Not the fault of a block, so it ends the run. */
export class SandboxError extends CompileError {}

type Harness = ChildProcessByStdio<Writable, Readable, null>;

class Worker {
  private requests: Request[] = [];
  private readonly unsent = new ByteWriter(2 * BATCH_BYTES);
  private unread: Uint8Array = new Uint8Array(0);
  private harness: Harness | undefined = undefined;
  private isReady = false;
  private silentSeconds = 0;
  /** Counts its own ticks, so that time in which this process was stopped is not held against the harness. */
  private readonly watchdog = setInterval(() => {
    if (this.requests.length > 0 && ++this.silentSeconds > SILENT_SECONDS) this.harness?.kill('SIGKILL');
  }, 1000);

  constructor() {
    this.watchdog.unref();
  }

  get load(): number {
    return this.requests.length;
  }

  add(request: Request): void {
    this.harness ??= this.start();
    this.requests.push(request);
    if (this.unsent.length === 0) setImmediate(() => this.flush());
    writeJob(this.unsent, request.job);
    if (this.unsent.length >= BATCH_BYTES) this.flush();
  }

  stop(): void {
    clearInterval(this.watchdog);
    this.requests = [];
    this.harness?.kill('SIGKILL');
  }

  private flush(): void {
    if (this.unsent.length > 0) this.harness?.stdin.write(this.unsent.view().slice());
    this.unsent.length = 0;
  }

  private start(): Harness {
    const harness = spawnHarness();
    [this.isReady, this.unread, this.silentSeconds] = [false, new Uint8Array(0), 0];
    // Its end is handled below.
    harness.stdin.on('error', () => {});
    harness.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    once(harness, 'close').then(
      ([code, signal]) =>
        this.takeOver(`cannot set up the sandbox: ${getSystemErrorMap().get(-code)?.[1] ?? signal}; it needs Linux 4.17 with seccomp`),
      (error: Error) => this.takeOver(`cannot start the harness (${error.message}); TMPDIR must name a folder whose files may be run`),
    );
    return harness;
  }

  private receive(chunk: Buffer): void {
    if (this.harness?.killed) return;
    this.silentSeconds = 0;
    this.unread = this.unread.length === 0 ? chunk : Buffer.concat([this.unread, chunk]);
    for (let size = replyBytes(this.unread); size !== undefined; size = replyBytes(this.unread)) {
      if (size > this.unread.length && size <= MAX_REPLY_BYTES) return;
      if (this.isReady) {
        const outcome = this.requests.length > 0 ? readOutcome(this.unread.subarray(0, size), this.requests[0].job) : undefined;
        if (!outcome) return void this.harness?.kill('SIGKILL');
        this.requests.shift()?.settle(outcome);
      }
      this.isReady = true;
      this.unread = this.unread.subarray(size);
    }
  }

  /** `failure` is what it means if the harness ended before it was ready. */
  private takeOver(failure: string): void {
    const [requests, wasReady] = [this.requests, this.isReady];
    [this.requests, this.harness, this.unsent.length] = [[], undefined, 0];
    for (const [index, request] of requests.entries()) {
      try {
        if (!wasReady) throw new SandboxError(failure);
        if (index === 0) request.settle(LOST);
        else this.add(request);
      } catch (error) {
        request.settle(error as Error);
      }
    }
  }
}

let executable: Uint8Array | undefined;

/** The file lasts only until the process has started. In a session of its own, the process has no terminal and gets no Ctrl-C. */
function spawnHarness(): Harness {
  let folder: string | undefined;
  try {
    return explainingFailure(`cannot put the harness in '${tmpdir()}'`, () => {
      folder = mkdtempSync(join(tmpdir(), 'tinsel-'));
      const path = join(folder, 'tinsel-harness');
      executable ??= buildHarness();
      writeFileSync(path, executable, { mode: 0o700 });
      return spawn(path, { stdio: ['pipe', 'pipe', 'ignore'], env: {}, detached: true });
    });
  } catch (error) {
    throw new SandboxError((error as Error).message);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
