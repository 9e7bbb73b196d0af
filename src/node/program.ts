/** Runs an executable as if it had replaced this process: it has the standard streams and the signals, and its end is ours. */
import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { CompileError } from '../support/diagnostics.ts';
import { reportFailure } from './failure.ts';
import { writeStandardError } from './files.ts';
import { NOT_EXECUTABLE_ADVICE, writeTemporaryCode } from './temporary-code.ts';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;
/** A terminal sends these to the program as well. */
const FROM_KEYBOARD = ['SIGINT', 'SIGQUIT'];
/** Shells report a signal as this plus its number. */
const SIGNAL_STATUS = 128;

export function runInPlaceOfSelf(executable: Uint8Array, name: string, args: readonly string[]): void {
  const forward = (signal: NodeJS.Signals): void => {
    if (!FROM_KEYBOARD.includes(signal) || ![0, 1, 2].some(isatty)) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  const path = writeTemporaryCode(executable);
  process.on('exit', () => rmSync(path, { force: true }));
  const child = spawn(path, args, { argv0: name, stdio: 'inherit' });
  child.on('error', ({ code }: NodeJS.ErrnoException) =>
    reportFailure('tinsel run', () => {
      throw new CompileError(`cannot start the program (${code})${code === 'EACCES' ? `; ${NOT_EXECUTABLE_ADVICE}` : ''}`);
    }),
  );
  child.on('exit', (status, signal) => {
    process.exitCode = signal ? SIGNAL_STATUS + constants.signals[signal] : (status ?? 0);
    if (signal && signal !== 'SIGINT' && signal !== 'SIGPIPE') writeStandardError(`tinsel run: the program was ended by ${signal}\n`);
  });
}
