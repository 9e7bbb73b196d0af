/** The instructions of the IR, with the layout of each one's operands. `Body` has the accessors named here. */

export const enum Opcode {
  /** Not an instruction: what `Body.opcode` says of an argument. */
  Argument,

  // Terminators. Their targets are `body.successor(block, i)`, never operands.
  /** (value?) */
  Ret,
  /** No operands; one successor. */
  Br,
  /** (condition); successors: if true, if false. */
  CondBr,
  /** (value, case constants...); successor 0 is the default, and operand i leads to successor i. */
  Switch,
  /** (address); successors: the possible targets. */
  IndirectBr,
  /** (exception) */
  Resume,
  Unreachable,
  /** As `Call`; successors: normal, unwind. */
  Invoke,
  /** As `Call`, of inline assembly; successors: fall-through, then the indirect targets. */
  CallBr,

  /** (arguments..., callee). See `callee`, `argumentCount`, `signature`, `callingConvention` and the `...Attributes` accessors. */
  Call,

  // (left, right)
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  FAdd,
  FSub,
  FMul,
  FDiv,
  FRem,

  // (value)
  FNeg,
  Freeze,

  // Casts: (value). With typed pointers, `BitCast` may go from `ptr` to `ptr`.
  Trunc,
  ZExt,
  SExt,
  FPToUI,
  FPToSI,
  UIToFP,
  SIToFP,
  FPTrunc,
  FPExt,
  PtrToInt,
  IntToPtr,
  BitCast,
  AddrSpaceCast,

  /** (left, right), `predicate` */
  ICmp,
  FCmp,
  /** (condition, if true, if false) */
  Select,
  /** (values...); operand i comes from `incomingBlock(inst, i)`. One entry for each edge, so a block can appear twice. */
  Phi,

  /** (count), `elementType`, `alignment`. The count is the constant `i32 1` if none was written. */
  Alloca,
  /** (address), `alignment`, `ordering`, `syncScope` */
  Load,
  /** (value, address), `alignment`, `ordering`, `syncScope` */
  Store,
  /** (base, indices...), `elementType`. An index into a struct is a constant integer, or a splat of one. */
  GetElementPtr,
  /** `ordering`, `syncScope` */
  Fence,
  /** (address, expected, new), `alignment`, `ordering`, `failureOrdering`, `syncScope` */
  CmpXchg,
  /** (address, value), `atomicOperation`, `alignment`, `ordering`, `syncScope` */
  AtomicRmw,

  /** (vector, index) */
  ExtractElement,
  /** (vector, element, index) */
  InsertElement,
  /** (left, right); the `immediate`s are the mask, with -1 for an undefined lane. */
  ShuffleVector,
  /** (aggregate); the `immediate`s are the indices. */
  ExtractValue,
  /** (aggregate, value); the `immediate`s are the indices. */
  InsertValue,

  /** (address of the va_list) */
  VaArg,
  /** (clauses...), all constants: one of array type is a filter, any other a catch. `InstFlag.Cleanup`. */
  LandingPad,
}

/** By opcode. */
export const OPCODE_NAMES = (
  'argument ret br br switch indirectbr resume unreachable invoke callbr call add sub mul udiv sdiv urem srem shl lshr ashr and or xor ' +
  'fadd fsub fmul fdiv frem fneg freeze trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast ' +
  'addrspacecast icmp fcmp select phi alloca load store getelementptr fence cmpxchg atomicrmw extractelement insertelement ' +
  'shufflevector extractvalue insertvalue va_arg landingpad'
).split(' ');

export function isTerminator(opcode: Opcode): boolean {
  return opcode >= Opcode.Ret && opcode <= Opcode.CallBr;
}

export function isCall(opcode: Opcode): boolean {
  return opcode >= Opcode.Invoke && opcode <= Opcode.Call;
}

export function isBinary(opcode: Opcode): boolean {
  return opcode >= Opcode.Add && opcode <= Opcode.FRem;
}

export function isCast(opcode: Opcode): boolean {
  return opcode >= Opcode.Trunc && opcode <= Opcode.AddrSpaceCast;
}

export const enum InstFlag {
  None = 0,
  NoUnsignedWrap = 1 << 0,
  /** Also `nusw` on `getelementptr`. */
  NoSignedWrap = 1 << 1,
  Exact = 1 << 2,
  Disjoint = 1 << 3,
  NonNegative = 1 << 4,
  InBounds = 1 << 5,
  SameSign = 1 << 6,

  NoNaNs = 1 << 7,
  NoInfinities = 1 << 8,
  NoSignedZeros = 1 << 9,
  AllowReciprocal = 1 << 10,
  AllowContraction = 1 << 11,
  ApproximateFunctions = 1 << 12,
  AllowReassociation = 1 << 13,
  FastMath = 0x7f << 7,

  Volatile = 1 << 14,
  /** On `cmpxchg`. */
  Weak = 1 << 15,
  Tail = 1 << 16,
  MustTail = 1 << 17,
  NoTail = 1 << 18,
  /** On `landingpad`. */
  Cleanup = 1 << 19,
  /** On `alloca`. */
  SwiftError = 1 << 20,
  InAlloca = 1 << 21,
  /** From the metadata `!invariant.load`, `!nontemporal` and `!unpredictable`. */
  Invariant = 1 << 22,
  NonTemporal = 1 << 23,
  Unpredictable = 1 << 24,
}

/** LLVM's numbering. In a floating-point predicate the bits mean, from the lowest: equal, greater, less, unordered. */
export enum Predicate {
  FALSE,
  OEQ,
  OGT,
  OGE,
  OLT,
  OLE,
  ONE,
  ORD,
  UNO,
  FUEQ,
  FUGT,
  FUGE,
  FULT,
  FULE,
  UNE,
  TRUE,
  EQ = 32,
  NE,
  UGT,
  UGE,
  ULT,
  ULE,
  SGT,
  SGE,
  SLT,
  SLE,
}

export const FLOAT_PREDICATE_NAMES = 'false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true'.split(' ');
/** From `Predicate.EQ` on. */
export const INTEGER_PREDICATE_NAMES = 'eq ne ugt uge ult ule sgt sge slt sle'.split(' ');

export const enum Ordering {
  NotAtomic,
  Unordered,
  Monotonic,
  Acquire,
  Release,
  AcquireRelease,
  SequentiallyConsistent,
}

export const ORDERING_NAMES = ['', 'unordered', 'monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst'];

/** Indexes `module.syncScopes`, where a target's own scopes follow these. */
export const enum SyncScope {
  System,
  SingleThread,
}

export const enum AtomicOperation {
  Xchg,
  Add,
  Sub,
  And,
  Nand,
  Or,
  Xor,
  Max,
  Min,
  UMax,
  UMin,
  FAdd,
  FSub,
  FMax,
  FMin,
  UIncWrap,
  UDecWrap,
  USubCond,
  USubSat,
  FMaximum,
  FMinimum,
}

export const ATOMIC_OPERATION_NAMES =
  'xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap usub_cond usub_sat fmaximum fminimum'.split(' ');

/** The flags that metadata attachments of these names stand for. */
export const ATTACHED_FLAGS: ReadonlyMap<string, InstFlag> = new Map([
  ['invariant.load', InstFlag.Invariant],
  ['nontemporal', InstFlag.NonTemporal],
  ['unpredictable', InstFlag.Unpredictable],
]);
