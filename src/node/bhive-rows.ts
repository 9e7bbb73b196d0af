/** Streams the rows of a BHive file through the sandbox. A bounded number are under way at once, and they finish in the file's order. */
import { createReadStream, openSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { CompileError } from '../support/diagnostics.ts';
import { firstColumn, isHex, namesLaterColumn } from '../tools/bhive/rows.ts';
import { MAX_BLOCK_BYTES } from '../tools/exegesis/block.ts';
import type { Work } from '../tools/exegesis/protocol.ts';
import { explainingFailure, STANDARD_STREAM } from './files.ts';
import { Progress } from './progress.ts';
import { Sandbox, SandboxError } from './sandbox.ts';

export interface Row<Result> {
  /** The line of the file, from 1. */
  readonly number: number;
  readonly hex: string;
  /** Or why the row is skipped. */
  readonly result: Result | string;
}

export interface RowJob<Result> {
  /** Such as 'converted'. */
  readonly verb: string;
  /** Stop after so many results. */
  readonly limit?: number | undefined;
  /** Print progress after every so many results, and not by the clock. */
  readonly progressEvery?: number | undefined;
  readonly processes?: number | undefined;
  work(hex: string): Work<Result>;
  take(row: Row<Result>): void;
}

/** Enough that a block with many attempts does not leave the cores idle. */
const ROWS_UNDER_WAY = 1024;
const MAX_LINE_BYTES = 16 * MAX_BLOCK_BYTES;
const INTERRUPTED = 130;

export class RowReader {
  readonly name: string;
  private readonly descriptor: number;

  /** Opens the file at once, so that a missing one is noticed before any output is made. */
  constructor(path: string) {
    this.name = path === STANDARD_STREAM ? '<stdin>' : path;
    this.descriptor = path === STANDARD_STREAM ? 0 : explainingFailure(`cannot read '${path}'`, () => openSync(path, 'r'));
    if (path !== STANDARD_STREAM && statSync(path).isDirectory()) throw new CompileError(`cannot read '${path}': it is a folder`);
  }

  /** After Ctrl-C it returns early, so that the caller can close its files with all that is done. */
  async process<Result>(job: RowJob<Result>): Promise<void> {
    const sandbox = new Sandbox(job.processes);
    const progress = new Progress(job.verb, job.progressEvery);
    const underWay: Promise<Row<Result> | Error>[] = [];
    const stop = new AbortController();
    const interrupt = (): void => {
      process.exitCode = INTERRUPTED;
      stop.abort();
    };
    const takeFirst = async (): Promise<void> => {
      const row = await (underWay.shift() as Promise<Row<Result> | Error>);
      if (row instanceof Error) throw row;
      job.take(row);
      progress.add(typeof row.result !== 'string');
      if (progress.kept === job.limit) stop.abort();
    };
    process.once('SIGINT', interrupt);
    try {
      if (job.limit === 0) stop.abort();
      for await (const [number, hex] of this.rows(stop.signal)) {
        const failed = (error: Error): Row<Result> | Error =>
          error instanceof CompileError && !(error instanceof SandboxError) ? { number, hex, result: error.message } : error;
        underWay.push(sandbox.run(job.work(hex)).then((result) => ({ number, hex, result }), failed));
        while (!stop.signal.aborted && underWay.length >= Math.min(ROWS_UNDER_WAY, (job.limit ?? Infinity) - progress.kept))
          await takeFirst();
        if (stop.signal.aborted) break;
      }
      while (!stop.signal.aborted && underWay.length > 0) await takeFirst();
    } finally {
      process.off('SIGINT', interrupt);
      sandbox.close();
      progress.clear();
    }
    progress.finish(process.exitCode === INTERRUPTED);
  }

  /** Leaves out blank lines, and a first line that is no block. */
  private async *rows(signal: AbortSignal): AsyncGenerator<[number: number, hex: string]> {
    // A file stream could not give up a read of a pipe that stays open.
    const input: Readable = this.descriptor === 0 ? process.stdin : createReadStream('', { fd: this.descriptor });
    let unbroken = 0;
    input.on('data', (chunk: Buffer) => {
      unbroken = chunk.includes('\n') || chunk.includes('\r') ? 0 : unbroken + chunk.length;
      if (unbroken > MAX_LINE_BYTES) input.destroy(new CompileError(`'${this.name}' has a line of over ${MAX_LINE_BYTES >> 20} MiB`));
    });
    let [number, mayBeHeader] = [0, true];
    try {
      for await (const line of createInterface({ input, crlfDelay: Infinity, signal })) {
        if (++number === 1 && line.includes('\0')) throw new CompileError(`'${this.name}' is binary or UTF-16; it must be CSV in UTF-8`);
        if (/^[\s,;"]*$/.test(line)) continue;
        const hex = firstColumn(line);
        if (!mayBeHeader || isHex(hex) || /^(\d|$)/.test(hex)) yield [number, hex];
        else if (namesLaterColumn(line))
          throw new CompileError(`the header of '${this.name}' puts the blocks in a later column; they must be first`);
        mayBeHeader = false;
      }
    } finally {
      input.destroy();
    }
  }
}
