// The vocabulary of selection patterns. Include it after target.td.
//
// A pattern names a tree of generic instructions, and the instructions that replace its root. An inner node matches only
// if it has one use and is in the root's block, and a load only if it can move down to the root. Every type must follow
// from the pattern's classes and casts. Larger patterns are tried first.
//
// Code fragments are TypeScript. In all of them `s` is the target's selection hooks, and `fn` the function.

// Each target defines one.
class SelectionSetup {
  // The type of `s`.
  string Hooks;
  // Import declarations for that type and for whatever the fragments use, relative to the generated file.
  code Imports = [{}];
  // A type decides its register bank, so patterns need not check banks.
  bit BanksFollowTypes = true;
  // Pointers come in several widths, so patterns check an address's type as they check any other.
  bit ChecksPointerTypes = false;
}

// If there is one, its code runs whenever a rule fires, and reads the rule's number from `rule`.
class RuleObserver<code declarations, code body> {
  code Declarations = declarations;
  code Body = body;
}

//===----------------------------------------------------------------------===//
// Nodes

class SDTypeConstraint<int operand> { int OperandNum = operand; }
class SDTCisVT<int operand, ValueType type> : SDTypeConstraint<operand> { ValueType VT = type; }
class SDTCisPtrTy<int operand> : SDTypeConstraint<operand>;
class SDTCisInt<int operand> : SDTypeConstraint<operand>;
class SDTCisFP<int operand> : SDTypeConstraint<operand>;
class SDTCisVec<int operand> : SDTypeConstraint<operand>;
class SDTCisSameAs<int operand, int other> : SDTypeConstraint<operand> { int OtherOperandNum = other; }

// Constraints count the results first.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

def SDTNone : SDTypeProfile<0, 0, []>;
def SDTLeaf : SDTypeProfile<1, 0, []>;
def SDTIntLeaf : SDTypeProfile<1, 0, [SDTCisInt<0>]>;
def SDTFPLeaf : SDTypeProfile<1, 0, [SDTCisFP<0>]>;
def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisInt<0>]>;
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<0>]>;
def SDTIntTernaryOp : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisInt<0>]>;
def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisFP<0>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisFP<0>]>;
def SDTFPTernaryOp : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisFP<0>]>;
def SDTUnaryOp : SDTypeProfile<1, 1, []>;
def SDTIntToIntOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>]>;
def SDTFPToFPOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisFP<1>]>;
def SDTIntToFPOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>]>;
def SDTFPToIntOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>]>;
def SDTExtInreg : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisInt<0>]>;
def SDTSetCC : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<1, 2>]>;
def SDTSelect : SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
def SDTVecExtract : SDTypeProfile<1, 2, [SDTCisVec<1>, SDTCisPtrTy<2>]>;
def SDTVecInsert : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisVec<0>, SDTCisPtrTy<3>]>;
def SDTBrcond : SDTypeProfile<0, 2, [SDTCisInt<0>]>;
def SDTBrind : SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>;

class SDNodeProperty;
// The first two operands may change places. The importer makes a rule for each order.
def SDNPCommutative : SDNodeProperty;

class SDPatternOperator;

class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
}

// Says which generic instruction a node stands for.
class GINodeEquiv<string opcode, SDNode node> {
  string I = opcode;
  SDNode Node = node;
  // The opcodes that take its place for floating-point operands, and under the fragments for extending loads.
  string IfFloatingPoint = ?;
  string IfSignExtend = ?;
  string IfZeroExtend = ?;
  bit CheckMMOIsNonAtomic = false;
  bit CheckMMOIsAtomic = false;
}

// A node that is its own equivalence.
class GenericNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDNode<opcode, profile, properties>, GINodeEquiv<opcode, ?>;

// `(set GR32:$dst, ...)` names the result in an instruction's own pattern, and `node:$x` is an operand of any kind.
def set;
def node;
// A pattern that contains it is left out, which lets a multiclass go without one.
def null_frag : SDPatternOperator;

// `imm` is a value that a G_CONSTANT defines. `timm` is an immediate operand of the instruction itself.
def imm : GenericNode<"G_CONSTANT", SDTIntLeaf>;
def fpimm : GenericNode<"G_FCONSTANT", SDTFPLeaf>;
def timm : SDNode<"timm", SDTIntLeaf>;
def bb : SDNode<"bb", SDTLeaf>;
def undef : GenericNode<"G_IMPLICIT_DEF", SDTLeaf>;
// Vector constants whose bits are all clear, or all set.
def immAllZerosV : SDPatternOperator;
def immAllOnesV : SDPatternOperator;

class IntUnary<string opcode> : GenericNode<opcode, SDTIntUnaryOp>;
class IntBinary<string opcode> : GenericNode<opcode, SDTIntBinOp>;
class IntCommutative<string opcode> : GenericNode<opcode, SDTIntBinOp, [SDNPCommutative]>;
class FPUnary<string opcode> : GenericNode<opcode, SDTFPUnaryOp>;
class FPBinary<string opcode> : GenericNode<opcode, SDTFPBinOp>;
class FPCommutative<string opcode> : GenericNode<opcode, SDTFPBinOp, [SDNPCommutative]>;

def add : IntCommutative<"G_ADD">;
def sub : IntBinary<"G_SUB">;
def mul : IntCommutative<"G_MUL">;
def mulhs : IntCommutative<"G_SMULH">;
def mulhu : IntCommutative<"G_UMULH">;
def sdiv : IntBinary<"G_SDIV">;
def udiv : IntBinary<"G_UDIV">;
def srem : IntBinary<"G_SREM">;
def urem : IntBinary<"G_UREM">;
def and : IntCommutative<"G_AND">;
def or : IntCommutative<"G_OR">;
def xor : IntCommutative<"G_XOR">;
// An amount has the type of the value that it shifts.
def shl : IntBinary<"G_SHL">;
def srl : IntBinary<"G_LSHR">;
def sra : IntBinary<"G_ASHR">;
def rotl : IntBinary<"G_ROTL">;
def rotr : IntBinary<"G_ROTR">;
def fshl : GenericNode<"G_FSHL", SDTIntTernaryOp>;
def fshr : GenericNode<"G_FSHR", SDTIntTernaryOp>;
def smin : IntCommutative<"G_SMIN">;
def smax : IntCommutative<"G_SMAX">;
def umin : IntCommutative<"G_UMIN">;
def umax : IntCommutative<"G_UMAX">;
def saddsat : IntCommutative<"G_SADDSAT">;
def avgceilu : IntCommutative<"G_UAVGCEIL">;
def uaddsat : IntCommutative<"G_UADDSAT">;
def ssubsat : IntBinary<"G_SSUBSAT">;
def usubsat : IntBinary<"G_USUBSAT">;
def abs : IntUnary<"G_ABS">;
def ctpop : IntUnary<"G_CTPOP">;
def ctlz : IntUnary<"G_CTLZ">;
def cttz : IntUnary<"G_CTTZ">;
def ctlz_zero_undef : IntUnary<"G_CTLZ_ZERO_UNDEF">;
def cttz_zero_undef : IntUnary<"G_CTTZ_ZERO_UNDEF">;
def bswap : IntUnary<"G_BSWAP">;
def bitreverse : IntUnary<"G_BITREVERSE">;

def trunc : GenericNode<"G_TRUNC", SDTIntToIntOp>;
def zext : GenericNode<"G_ZEXT", SDTIntToIntOp>;
def sext : GenericNode<"G_SEXT", SDTIntToIntOp>;
def anyext : GenericNode<"G_ANYEXT", SDTIntToIntOp>;
// `(sext_inreg GR32:$a, i8)`
def sext_inreg : GenericNode<"G_SEXT_INREG", SDTExtInreg>;
def fpextend : GenericNode<"G_FPEXT", SDTFPToFPOp>;
def fpround : GenericNode<"G_FPTRUNC", SDTFPToFPOp>;
def fp_to_sint : GenericNode<"G_FPTOSI", SDTFPToIntOp>;
def fp_to_uint : GenericNode<"G_FPTOUI", SDTFPToIntOp>;
def sint_to_fp : GenericNode<"G_SITOFP", SDTIntToFPOp>;
def uint_to_fp : GenericNode<"G_UITOFP", SDTIntToFPOp>;
def bitconvert : GenericNode<"G_BITCAST", SDTUnaryOp>;

def fadd : FPCommutative<"G_FADD">;
def fsub : FPBinary<"G_FSUB">;
def fmul : FPCommutative<"G_FMUL">;
def fdiv : FPBinary<"G_FDIV">;
def fcopysign : FPBinary<"G_FCOPYSIGN">;
def fminnum : FPCommutative<"G_FMINNUM">;
def fmaxnum : FPCommutative<"G_FMAXNUM">;
def fma : GenericNode<"G_FMA", SDTFPTernaryOp, [SDNPCommutative]>;
def fmuladd : GenericNode<"G_FMULADD", SDTFPTernaryOp, [SDNPCommutative]>;
def fneg : FPUnary<"G_FNEG">;
def fabs : FPUnary<"G_FABS">;
def fsqrt : FPUnary<"G_FSQRT">;
def ffloor : FPUnary<"G_FFLOOR">;
def fceil : FPUnary<"G_FCEIL">;
def ftrunc : FPUnary<"G_INTRINSIC_TRUNC">;
def fround : FPUnary<"G_INTRINSIC_ROUND">;
def froundeven : FPUnary<"G_INTRINSIC_ROUNDEVEN">;
def frint : FPUnary<"G_FRINT">;
def fnearbyint : FPUnary<"G_FNEARBYINT">;

// `(setcc a, b, SETLT)`
def setcc : GenericNode<"G_ICMP", SDTSetCC> { let IfFloatingPoint = "G_FCMP"; }
def select : GenericNode<"G_SELECT", SDTSelect>;
def vselect : GenericNode<"G_VSELECT", SDTSelect>;
def extractelt : GenericNode<"G_EXTRACT_VECTOR_ELT", SDTVecExtract>;
def insertelt : GenericNode<"G_INSERT_VECTOR_ELT", SDTVecInsert>;

def brcond : GenericNode<"G_BRCOND", SDTBrcond>;
def brind : GenericNode<"G_BRINDIRECT", SDTBrind>;
def trap : GenericNode<"G_TRAP", SDTNone>;
def debugtrap : GenericNode<"G_DEBUGTRAP", SDTNone>;

let IfSignExtend = "G_SEXTLOAD", IfZeroExtend = "G_ZEXTLOAD" in {
  def ld : GenericNode<"G_LOAD", SDTLoad> { let CheckMMOIsNonAtomic = true; }
  def atomic_load : GenericNode<"G_LOAD", SDTLoad> { let CheckMMOIsAtomic = true; }
}
def st : GenericNode<"G_STORE", SDTStore> { let CheckMMOIsNonAtomic = true; }
def atomic_store : GenericNode<"G_STORE", SDTStore> { let CheckMMOIsAtomic = true; }

//===----------------------------------------------------------------------===//
// Intrinsics

class LLVMType<ValueType type> { ValueType VT = type; }
foreach type = [i1, i8, i16, i32, i64, v8i8, v4i16, v2i32, v16i8, v8i16, v4i32, v2i64, v2f32, v4f32, v2f64] in
  def llvm_#type#_ty : LLVMType<type>;
def llvm_half_ty : LLVMType<f16>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;
def llvm_ptr_ty : LLVMType<iPTR>;
// An overloaded type, which each pattern narrows. `LLVMMatchType<n>` repeats the nth of them, counting the results first.
class LLVMAnyType : LLVMType<OtherVT>;
def llvm_any_ty : LLVMAnyType;
class LLVMMatchType<int number> : LLVMType<OtherVT> { int Number = number; }

class IntrinsicProperty;
// With `IntrNoMem`, and neither of the next two, a call may be moved, merged or removed.
def IntrNoMem : IntrinsicProperty;
def IntrHasSideEffects : IntrinsicProperty;
def IntrConvergent : IntrinsicProperty;
def Commutative : IntrinsicProperty;
// Counted from 0. `Value` keeps 0 for the result.
class ArgIndex<int index> { int Value = !add(index, 1); }
// The argument is a constant, which patterns match with `timm`, a `TImmLeaf` or a literal.
class ImmArg<ArgIndex index> : IntrinsicProperty { int ArgNo = index.Value; }

// `def int_toy_wait` is `llvm.toy.wait`, unless `name` says otherwise.
class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [], list<IntrinsicProperty> properties = [], string name = "">
    : SDPatternOperator {
  string LLVMName = name;
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = properties;
}

//===----------------------------------------------------------------------===//
// Conditions

class CondCode<string float, string integer = ""> {
  string FCmpPredicate = float;
  string ICmpPredicate = integer;
}

foreach name = ["OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "UEQ", "UNE"] in def SET#name : CondCode<"FCMP_"#name>;
foreach name = ["UGT", "UGE", "ULT", "ULE"] in def SET#name : CondCode<"FCMP_"#name, "ICMP_"#name>;
foreach name = ["GT", "GE", "LT", "LE"] in def SET#name : CondCode<"", "ICMP_S"#name>;
foreach name = ["EQ", "NE"] in def SET#name : CondCode<"", "ICMP_"#name>;
def SETO : CondCode<"FCMP_ORD">;
def SETUO : CondCode<"FCMP_UNO">;

//===----------------------------------------------------------------------===//
// Fragments

// Turns an immediate of the source into one of the result. The code reads `Imm`, a number that is rounded beyond 2^53,
// or `BigImm`, and returns a number or a bigint.
class SDNodeXForm<SDNode node, code function> {
  SDNode Opcode = node;
  code XFormFunction = function;
}

def NOOP_SDNodeXForm : SDNodeXForm<imm, [{}]>;

// A name for any of several trees. The predicate's code reads `inst`, the instruction at the top of the tree.
class PatFrags<dag operands, list<dag> trees, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = trees;
  code GISelPredicateCode = predicate;
  code ImmediateCode = [{}];
  SDNodeXForm OperandTransform = transform;
  bit HasOneUse = ?;
  bit HasNoUse = ?;

  // Conditions on the memory access at the top of the tree.
  bit IsNonExtLoad = ?;
  bit IsAnyExtLoad = ?;
  bit IsSignExtLoad = ?;
  bit IsZeroExtLoad = ?;
  bit IsTruncStore = ?;
  ValueType MemoryVT = ?;
  list<int> AddressSpaces = ?;
  int MinAlignment = ?;
  bit IsAtomicOrderingAcquireOrStronger = ?;
  bit IsAtomicOrderingReleaseOrStronger = ?;
  bit IsAtomicOrderingSequentiallyConsistent = ?;
}

class PatFrag<dag operands, dag tree, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<operands, [tree], predicate, transform>;
class PatLeaf<dag tree, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm> : PatFrag<(ops), tree, predicate, transform>;
// A name for part of a pattern's result.
class OutPatFrag<dag operands, dag tree> : PatFrag<operands, tree>;

// A constant that passes a test. The code reads `Imm` or `BigImm`: sign-extended for an integer, the bits for a float.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm, SDNode constant = imm>
    : PatFrag<(ops), (type constant), [{}], transform> {
  let ImmediateCode = predicate;
  bit IsAPInt = false;
}
class IntImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm> : ImmLeaf<type, predicate, transform> {
  let IsAPInt = true;
}
class TImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm> : ImmLeaf<type, predicate, transform, timm>;
class FPImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm> : ImmLeaf<type, predicate, transform, fpimm>;

def not : PatFrag<(ops node:$a), (xor node:$a, -1)>;
def vnot : PatFrag<(ops node:$a), (xor node:$a, immAllOnesV)>;
def ineg : PatFrag<(ops node:$a), (sub 0, node:$a)>;

def load : PatFrag<(ops node:$address), (ld node:$address)> { let IsNonExtLoad = true; }
def extload : PatFrag<(ops node:$address), (ld node:$address)> { let IsAnyExtLoad = true; }
def sextload : PatFrag<(ops node:$address), (ld node:$address)> { let IsSignExtLoad = true; }
def zextload : PatFrag<(ops node:$address), (ld node:$address)> { let IsZeroExtLoad = true; }
def store : PatFrag<(ops node:$value, node:$address), (st node:$value, node:$address)> { let IsTruncStore = false; }
def truncstore : PatFrag<(ops node:$value, node:$address), (st node:$value, node:$address)> { let IsTruncStore = true; }

// extloadi8, sextloadi16, zextloadi32, truncstorei8 and so on.
foreach type = [i8, i16, i32] in let MemoryVT = type in {
  def extload#type : PatFrag<(ops node:$address), (extload node:$address)>;
  def sextload#type : PatFrag<(ops node:$address), (sextload node:$address)>;
  def zextload#type : PatFrag<(ops node:$address), (zextload node:$address)>;
  def truncstore#type : PatFrag<(ops node:$value, node:$address), (truncstore node:$value, node:$address)>;
}

// A value that a hook takes apart: `s.<function>(value, at)` returns whether it matches, having put `count` operands in
// the selector's `rendered`, from index `at` on. It must change no code, since the rule may yet fail.
class ComplexPattern<ValueType type, int count, string function, list<SDNode> roots = [], list<SDNodeProperty> properties = [],
                     int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = count;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = properties;
  // -1 counts each operand as a node.
  int Complexity = complexity;
}

//===----------------------------------------------------------------------===//
// Patterns

// Results may use these besides the target's instructions. `(COPY_TO_REGCLASS value, class)` is the value itself, read
// through that class.
def COPY_TO_REGCLASS;
def IMPLICIT_DEF;
def SUBREG_TO_REG;

class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  // Each `CondString` is an expression in `subtarget` and `optimizeForSize`.
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

class Pat<dag source, dag result> : Pattern<source, [result]>;
