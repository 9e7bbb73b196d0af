/**
 * The generic instructions, under GlobalISel's names where it has them. Each comment gives the operands, results first.
 * `#x` is an immediate operand; all others are virtual registers unless said otherwise.
 *
 * Arithmetic works lane by lane on vectors, and its operands have the type of its result, shift amounts included.
 * A boolean is `s1`, or a vector of them. Once legal, it is the target's boolean type holding 0 or 1, or a vector of
 * integer lanes as wide as those compared or selected, each holding 0 or -1.
 */
import { Predicate } from '../ir/opcodes.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../mc/instructions.ts';

export { AtomicOperation, Predicate } from '../ir/opcodes.ts';

export enum Op {
  // These outlive selection.
  /** `d, s`: either may be physical. Between different widths it moves the low part, and any high bits are undefined. */
  COPY = 1,
  /** `d, s...`: a source for each incoming edge of the block, in the order of those edges. Phis come first in a block. */
  PHI,
  /** `d`: any bits at all. */
  IMPLICIT_DEF,
  /** `d, s`: a copy to a wider class, where the instruction that defines `s` has already cleared the high bits. */
  SUBREG_TO_REG,
  /** `d, part...`: a tuple of registers from its parts, lowest first. Each fills as many units as its class has. */
  REG_SEQUENCE,
  /** `part..., s`: the reverse. */
  REG_SPLIT,
  /** `d..., #asm, s...`: `asm` indexes the function's `inlineAsms`, which gives the operands' shape. */
  INLINE_ASM,
  /** `block`: every block that can run past its end closes with this. Layout removes it or makes it a jump. */
  G_BR,
  /** Control never gets here. */
  G_UNREACHABLE,
  /** `#Cfi, #DWARF register, #offset` */
  CFI,
  /** `s, frame object, #register class`: from allocation until the frame is laid out. */
  SPILL,
  /** `d, frame object, #register class` */
  RELOAD,

  // Leaves. They float outside all blocks, and the selector copies them to the places that need a register.
  /** `d, #value`: sign-extended from the type's width, so that true is -1. */
  G_CONSTANT,
  /** `d, #bits`: unsigned. */
  G_FCONSTANT,
  /** `d, #lane...`: each as in `G_CONSTANT` or `G_FCONSTANT`. */
  G_CONSTANT_VECTOR,
  /** `d` */
  G_IMPLICIT_DEF,
  /** `d, frame object` */
  G_FRAME_INDEX,
  /** `d, address` of a symbol that is not thread-local, plus an offset. A block whose address is taken has a symbol. */
  G_GLOBAL_VALUE,

  // `d, a, b`
  G_ADD,
  G_SUB,
  G_MUL,
  G_SDIV,
  G_UDIV,
  G_SREM,
  G_UREM,
  G_AND,
  G_OR,
  G_XOR,
  G_SHL,
  G_LSHR,
  G_ASHR,
  /** The high half of the product. */
  G_UMULH,
  G_SMULH,
  /** Half of the unsigned sum, rounded up. The sum does not wrap. */
  G_UAVGCEIL,
  G_SMIN,
  G_SMAX,
  G_UMIN,
  G_UMAX,
  G_UADDSAT,
  G_SADDSAT,
  G_USUBSAT,
  G_SSUBSAT,
  G_USHLSAT,
  G_SSHLSAT,
  /** The amount is taken modulo the width. */
  G_ROTL,
  G_ROTR,
  /** `d, high, low, amount` */
  G_FSHL,
  G_FSHR,
  /** `d, a, b`: -1, 0 or 1, in a type of its own. */
  G_SCMP,
  G_UCMP,
  // `d, a`
  G_ABS,
  G_CTPOP,
  G_CTLZ,
  G_CTTZ,
  G_CTLZ_ZERO_UNDEF,
  G_CTTZ_ZERO_UNDEF,
  G_BSWAP,
  G_BITREVERSE,
  /** Every use of `d` sees the same bits, even if `a` is undefined. */
  G_FREEZE,
  // `d, overflow, a, b`
  G_UADDO,
  G_SADDO,
  G_USUBO,
  G_SSUBO,
  G_UMULO,
  G_SMULO,
  // `d, carry out, a, b, carry in`
  G_UADDE,
  G_USUBE,

  // Conversions, `d, a`.
  G_TRUNC,
  G_ZEXT,
  G_SEXT,
  G_ANYEXT,
  G_FPEXT,
  G_FPTRUNC,
  G_FPTOSI,
  G_FPTOUI,
  G_FPTOSI_SAT,
  G_FPTOUI_SAT,
  G_SITOFP,
  G_UITOFP,
  /** The same number of bits, with lane 0 lowest. Once legal, the bits of a 16-bit float may be the low half of an `s32`. */
  G_BITCAST,
  /** `d, a, #bits`: extends the low `bits` of `a` within its type. */
  G_SEXT_INREG,
  /** `d, a, #bits`: a copy that promises that `a` is already the extension of its low `bits`. */
  G_ASSERT_SEXT,
  G_ASSERT_ZEXT,

  // Floating point: `d` and one, two or three sources.
  G_FADD,
  G_FSUB,
  G_FMUL,
  G_FDIV,
  G_FREM,
  G_FNEG,
  G_FABS,
  G_FCOPYSIGN,
  G_FSQRT,
  G_FMA,
  /** Fused or not, whichever is faster. */
  G_FMULADD,
  G_FMINNUM,
  G_FMAXNUM,
  G_FMINIMUM,
  G_FMAXIMUM,
  G_FMINIMUMNUM,
  G_FMAXIMUMNUM,
  G_FFLOOR,
  G_FCEIL,
  G_INTRINSIC_TRUNC,
  G_INTRINSIC_ROUND,
  G_INTRINSIC_ROUNDEVEN,
  G_FRINT,
  G_FNEARBYINT,
  G_FCANONICALIZE,
  /** `d..., #function, a...`: lane by lane, the C library function at that index of `MATH_FUNCTIONS`. */
  G_FMATH,
  /** `d, a, #classes` */
  G_IS_FPCLASS,

  /** `d, #predicate, a, b` */
  G_ICMP,
  G_FCMP,
  /** `d, condition, a, b`: the condition is a scalar. */
  G_SELECT,
  /** `d, mask, a, b`: lane by lane. */
  G_VSELECT,

  /**
   * `d, part...`: one integer from equal integer parts, or one vector from equal vectors; lowest first.
   * Once legal, a float may be made of integers too.
   */
  G_MERGE_VALUES,
  /** `part..., a`: the reverse. */
  G_UNMERGE_VALUES,
  /** `d, lane...`: once legal, an integer source may be wider than its lane, and is truncated. */
  G_BUILD_VECTOR,
  /** `d, vector, index`: once legal, an integer result may be wider than its lane, and is zero-extended. */
  G_EXTRACT_VECTOR_ELT,
  /** `d, vector, lane, index`: the lane may be wider, as in `G_BUILD_VECTOR`. */
  G_INSERT_VECTOR_ELT,
  /** `d, a, b, #lane...`: lanes of `b` count on from those of `a`; -1 is undefined. */
  G_SHUFFLE_VECTOR,
  /** `d, #opcode, vector` and, to combine the lanes strictly in order, the value to start from. */
  G_VECREDUCE,

  // Between vector registers of one size whose lanes differ twofold in width. Only the legalizer makes these.
  /** `d, a`: extends the low or the high half of the lanes. */
  G_ZEXT_LOW,
  G_ZEXT_HIGH,
  G_SEXT_LOW,
  G_SEXT_HIGH,
  G_FPEXT_LOW,
  G_SITOFP_LOW,
  /** `d, a`: converts into the low half of the lanes, and leaves the rest undefined. */
  G_FPTRUNC_LOW,
  G_FPTOSI_LOW,
  /** `d, a, b`: the truncated lanes of `a`, then those of `b`. With `NoSignedWrap` they all fit, so it may saturate. */
  G_TRUNC_CONCAT,
  /** `d, a`: bit `i` of the `s32` result is the top bit of lane `i`, and its other bits are clear. */
  G_SIGN_MASK,

  // Memory. Each has a `Memory` word.
  /** `d, address`: if the memory is narrower than `d`, the high bits are undefined. */
  G_LOAD,
  G_SEXTLOAD,
  G_ZEXTLOAD,
  /** `value, address`: if the memory is narrower than the value, its low bits are stored. */
  G_STORE,
  /** `old, address, value, #AtomicOperation` */
  G_ATOMICRMW,
  /** `old, success, address, expected, value` */
  G_ATOMIC_CMPXCHG_WITH_SUCCESS,
  G_FENCE,
  /** `address, #write, #locality, #data` */
  G_PREFETCH,
  /** `destination, source or s8 value, size`: the alignment holds for both addresses. */
  G_MEMCPY,
  G_MEMMOVE,
  G_MEMSET,

  /** `d, address` of a thread-local symbol, for the running thread. */
  G_TLS_ADDRESS,
  /** `d, bytes, #alignment` */
  G_DYN_STACKALLOC,
  /** `d` */
  G_STACKSAVE,
  /** `saved` */
  G_STACKRESTORE,
  /** `d, #depth` */
  G_FRAME_ADDRESS,
  G_RETURN_ADDRESS,
  /** `d`: the stack protector's canary. */
  G_STACK_GUARD,
  G_TRAP,
  G_DEBUGTRAP,
  /** `#kind` */
  G_UBSANTRAP,
  /** `d..., #intrinsic, a...`: one of the target's own. Arguments marked `immarg` are immediate operands. */
  G_INTRINSIC,
  G_INTRINSIC_W_SIDE_EFFECTS,

  /**
   * `callee, clobbers, #bytes that the callee pops, physical argument registers...`: the callee is an address operand or
   * a register. Copies to the argument registers come right before it, and copies from the result registers right after.
   * A call that can unwind to a landing pad is followed only by its `G_BR`; the results are copied in the next block.
   * The selected instruction keeps the operands after the callee.
   */
  G_CALL,
  /** As `G_CALL`, but leaves the function. The immediate is how far the stack pointer moves from its value at entry. */
  G_TAIL_CALL,
  /** `#bytes to pop, physical result registers...` */
  G_RET,
  /** `condition, block` */
  G_BRCOND,
  /** `index, address` of a jump table: the index is as wide as a pointer, and in range. */
  G_BRJT,
  /** `address`: a function has at most one, so that the edges that leave it can be split. */
  G_BRINDIRECT,
}

/** Holds exactly when `predicate` does not. */
export function inversePredicate(predicate: Predicate): Predicate {
  if (predicate <= Predicate.TRUE) return predicate ^ Predicate.TRUE;
  if (predicate <= Predicate.NE) return predicate ^ 1;
  return Predicate.UGT + ((predicate - Predicate.UGT) ^ 3);
}

/** Gives the same answer once the operands have changed places. */
export function swappedPredicate(predicate: Predicate): Predicate {
  if (predicate <= Predicate.TRUE) return (predicate & 9) | ((predicate & 2) << 1) | ((predicate & 4) >> 1);
  return predicate <= Predicate.NE ? predicate : Predicate.UGT + ((predicate - Predicate.UGT) ^ 2);
}

export function isSignedPredicate(predicate: Predicate): boolean {
  return predicate >= Predicate.SGT;
}

/** Intrinsics that always become calls, by their names after `llvm.`. */
export const MATH_FUNCTIONS: readonly string[] = (
  'sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow powi ldexp frexp modf ' + 'lround llround lrint llrint'
).split(' ');

export const enum InstFlag {
  None = 0,
  NoSignedWrap = 1 << 0,
  NoUnsignedWrap = 1 << 1,
  Exact = 1 << 2,
  /** The operands of `G_OR` have no set bit in common. */
  Disjoint = 1 << 3,
  /** The source of `G_ZEXT` or `G_UITOFP` is not negative. */
  NonNegative = 1 << 4,
  NoNans = 1 << 5,
  NoSignedZeros = 1 << 6,
  /** A call that no exception leaves. */
  NoUnwind = 1 << 7,
  /** A `G_MEMCPY` or `G_MEMSET` that must not become a call. */
  AlwaysInline = 1 << 8,
  /** The allocator may repeat it anywhere in place of a spill. */
  Recomputable = 1 << 9,
  /** Both operands of a `G_MUL` are unsigned numbers of 24 bits. */
  Narrow = 1 << 10,
  /** An access through a flat address that is not of a lane's private memory. */
  NotPrivate = 1 << 11,
  /** A product and a sum that both have it may round once. */
  Contract = 1 << 12,
}

export function isLeaf(opcode: number): boolean {
  return opcode >= Op.G_CONSTANT && opcode <= Op.G_GLOBAL_VALUE;
}

/** Fills in the traits of the generic opcodes. */
export function genericTraits(): Int32Array {
  const traits = new Int32Array(FIRST_TARGET_OPCODE);
  const give = (trait: Trait, ...opcodes: Op[]): void => {
    for (const opcode of opcodes) traits[opcode] |= trait;
  };
  const atomics = [Op.G_ATOMICRMW, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS];
  const opaque = [Op.INLINE_ASM, Op.G_CALL, Op.G_TAIL_CALL, Op.G_FENCE, Op.G_INTRINSIC_W_SIDE_EFFECTS, Op.G_STACKRESTORE, ...atomics];
  give(Trait.MayLoad | Trait.MayStore | Trait.SideEffects, ...opaque);
  give(Trait.MayLoad, Op.RELOAD, Op.G_LOAD, Op.G_SEXTLOAD, Op.G_ZEXTLOAD, Op.G_MEMCPY, Op.G_MEMMOVE);
  give(Trait.MayStore, Op.SPILL, Op.G_STORE, Op.G_MEMCPY, Op.G_MEMMOVE, Op.G_MEMSET);
  give(Trait.SideEffects, Op.CFI, Op.G_PREFETCH, Op.G_DYN_STACKALLOC, Op.G_STACKSAVE, Op.G_STACK_GUARD);
  give(Trait.SideEffects, Op.G_TRAP, Op.G_DEBUGTRAP, Op.G_UBSANTRAP);
  give(Trait.Call, Op.G_CALL, Op.G_TAIL_CALL);
  give(Trait.Return, Op.G_RET, Op.G_TAIL_CALL);
  give(Trait.Terminator | Trait.Branch, Op.G_BR, Op.G_BRCOND, Op.G_BRJT, Op.G_BRINDIRECT);
  give(Trait.Terminator | Trait.Barrier, Op.G_BR, Op.G_BRJT, Op.G_BRINDIRECT, Op.G_RET, Op.G_TAIL_CALL, Op.G_UNREACHABLE);
  give(Trait.Variadic, Op.REG_SEQUENCE, Op.REG_SPLIT);
  give(Trait.Rematerializable, Op.IMPLICIT_DEF);
  give(Trait.Commutable, Op.G_ADD, Op.G_MUL, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_UMULH, Op.G_SMULH, Op.G_FADD, Op.G_FMUL);
  give(Trait.Commutable, Op.G_SMIN, Op.G_SMAX, Op.G_UMIN, Op.G_UMAX, Op.G_UADDSAT, Op.G_SADDSAT, Op.G_UAVGCEIL);
  give(Trait.Commutable, Op.G_UADDO, Op.G_SADDO, Op.G_UMULO, Op.G_SMULO);
  return traits;
}
