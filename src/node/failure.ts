import { CompileError } from '../support/diagnostics.ts';
import { writeStandardError } from './files.ts';

const BAD_INPUT = 1;
/** EX_SOFTWARE in sysexits.h. */
const INTERNAL_ERROR = 70;

/** Runs a command. If it throws or rejects, prints why and sets the exit code. */
export function reportFailure(command: string, action: () => void | Promise<void>): void {
  const report = (error: unknown): void => {
    process.exitCode = error instanceof CompileError ? BAD_INPUT : INTERNAL_ERROR;
    writeStandardError(describe(command, error));
    if (process.env.TINSEL_DEBUG) console.error(error);
  };
  try {
    action()?.catch(report);
  } catch (error) {
    report(error);
  }
}

function describe(command: string, error: unknown): string {
  if (error instanceof CompileError) return error.location ? error.format() : `${command}: ${error.format()}`;
  const message = error instanceof Error ? error.message : String(error);
  return `${command}: internal error: ${message}\nThis is a bug in Tinsel. Set TINSEL_DEBUG=1 for a stack trace to report with the input.\n`;
}
