/** The IR builder's public names. */
export type { ConventionOptions, FunctionAttribute, SymbolOptions, ValueAttributes } from './attributes.ts';
export { type FastMathFlag, type FloatPredicate, type IntegerPredicate, IRBuilder, type WrapFlag } from './builder.ts';
export type { Callee, CallOptions, InlineAsmOptions } from './control.ts';
export type { BasicBlock, FunctionOptions, Instruction, IRFunction, Phi, Switch } from './function.ts';
export type { AccessOptions, AllocaOptions, AtomicOperation, Ordering } from './memory.ts';
export { type GlobalVariable, Module, type ModuleOptions, type VariableOptions } from './module.ts';
export {
  arrayType,
  bfloat,
  double,
  float,
  fp128,
  functionType,
  half,
  i1,
  i8,
  i16,
  i32,
  i64,
  i128,
  intType,
  pointerType,
  ptr,
  structType,
  type Type,
  vectorType,
  voidType,
  x86Fp80,
} from './types.ts';
export { type Constant, constAggregate, constFloat, constInt, constNull, constString, poison, type Value } from './values.ts';
