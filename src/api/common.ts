/** The names that every entry point of the library has, whatever its targets. */
export type { PartReport, SignatureReport, ValueReport } from '../codegen/abi-report.ts';
export { PASS_NAMES } from '../codegen/pipeline.ts';
export * from '../ir/builder/index.ts';
export { CompileError, type Location, type Note, type Source } from '../support/diagnostics.ts';
export type { AssembleOptions, DisassembledInstruction, DisassembleOptions } from './assemble.ts';
export type { AbiReport, CompileOptions } from './compile.ts';
export type { Input, IRInput } from './input.ts';
export type { Files, LinkOptions } from './link.ts';
export type { MachineOptions } from './machine.ts';
