import { CompileError } from '../support/diagnostics.ts';

/** @internal Puts the place, the line and a caret in the stack trace of an error, which is what shows if nobody catches it. */
export function located<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof CompileError && error.location) error.stack = error.stack?.replace(error.message, () => error.format().trimEnd());
    throw error;
  }
}
