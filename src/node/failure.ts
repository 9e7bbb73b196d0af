import { inspect } from 'node:util';
import { CompileError } from '../support/diagnostics.ts';
import { captureOutput, writeStandardError } from './files.ts';

const BAD_INPUT = 1;
/** EX_SOFTWARE in sysexits.h. */
const INTERNAL_ERROR = 70;

/** Runs a command. If it throws or rejects, prints why and sets the exit code. */
export function reportFailure(command: string, action: () => void | Promise<void>): void {
  const report = (error: unknown): void => {
    process.exitCode = error instanceof CompileError ? BAD_INPUT : INTERNAL_ERROR;
    writeStandardError(describe(command, error));
    if (process.env.TINSEL_DEBUG) writeStandardError(`${inspect(error)}\n`);
  };
  try {
    action()?.catch(report);
  } catch (error) {
    report(error);
  }
}

export interface Outcome {
  readonly exitCode: number;
  /** What it would have printed. */
  readonly output: string;
}

/** Like `reportFailure`, for one of several commands in a process. */
export function captureFailure(command: string, action: () => void): Outcome {
  const earlier = process.exitCode;
  process.exitCode = 0;
  const output = captureOutput(() => reportFailure(command, action));
  const exitCode = Number(process.exitCode);
  process.exitCode = earlier;
  return { exitCode, output };
}

function describe(command: string, error: unknown): string {
  if (error instanceof CompileError) return error.location ? error.format() : `${command}: ${error.format()}`;
  const message = error instanceof Error ? error.message : String(error);
  return `${command}: internal error: ${message}\nThis is a bug in Tinsel. Set TINSEL_DEBUG=1 for a stack trace to report with the input.\n`;
}
