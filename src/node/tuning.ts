/** Below this, nothing gets hot enough to repay the milliseconds that loading `node:v8` takes. */
const MIN_INPUT_BYTES = 32 * 1024;

/**
 * A command is over in about a second, and V8's optimising compiler would spend longer than that on it. Without these
 * phases it finishes in time to matter. The build has already inlined the accessors, which is what V8's inlining would gain.
 */
export function tuneForShortRun(inputBytes = MIN_INPUT_BYTES): void {
  if (inputBytes < MIN_INPUT_BYTES) return;
  const v8: typeof import('node:v8') = require('node:v8');
  v8.setFlagsFromString('--no-turbo-inlining --no-turbo-loop-peeling --no-turbo-loop-variable --no-turbo-escape');
}
