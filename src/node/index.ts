/** What the library can do only in Node: load native code, and read this machine's libraries. */
export { hostTriple, localFiles } from './host.ts';
export { type JitModule, type JitOptions, jit, type NativeArgument, type NativeFunction, type NativeResult } from './jit/index.ts';
