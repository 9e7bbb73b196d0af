// A small 64-bit target written against LLVM's Target.td. llvm-target.test.ts adds patterns to it.
include "llvm/Target/Target.td"

def WideInstrInfo : InstrInfo;
def Wide : Target { let InstructionSet = WideInstrInfo; }

let Namespace = "Wide" in {
  def low32 : SubRegIndex<32>;
  def high32 : SubRegIndex<32, 32>;
  def FLAGS : Register<"flags">;
  foreach n = 0...3 in {
    def W#n : Register<"w"#n>;
    def X#n : Register<"x"#n> { let SubRegs = [!cast<Register>("W"#n)]; let SubRegIndices = [low32]; }
    def D#n : Register<"d"#n>;
    def Q#n : Register<"q"#n>;
  }
}
def W : RegisterClass<"Wide", [i32], 32, (sequence "W%u", 0, 3)>;
def X : RegisterClass<"Wide", [i64], 64, (sequence "X%u", 0, 3)>;
def D : RegisterClass<"Wide", [f64], 64, (sequence "D%u", 0, 3)>;
def Q : RegisterClass<"Wide", [v4i32, v2i64, v2f64], 128, (sequence "Q%u", 0, 3)>;

def HasAtomics : Predicate<"Subtarget->hasAtomics()">;
def target : Operand<OtherVT>;
def always : PredicateOperand<OtherVT, (ops i32imm, W), (ops (i32 14), (i32 zero_reg))>;
def uimm5 : Operand<i32>, ImmLeaf<i32, [{ return isUInt<5>(Imm); }]>;
def tuimm9 : TImmLeaf<i32, [{ return isUInt<9>(Imm); }]>;

class Inst<dag results, dag sources, list<dag> pattern = []> : Instruction {
  let Namespace = "Wide";
  let OutOperandList = results;
  let InOperandList = sources;
  let Pattern = pattern;
}

def W_W : Inst<(outs W:$d), (ins W:$a)>;
def W_WW : Inst<(outs W:$d), (ins W:$a, W:$b)>;
def W_WI : Inst<(outs W:$d), (ins W:$a, i32imm:$k)>;
def W_X : Inst<(outs W:$d), (ins X:$a)>;
def W_XI : Inst<(outs W:$d), (ins X:$a, i64imm:$k)>;
def W_XW : Inst<(outs W:$d), (ins X:$a, W:$b)>;
def W_DD : Inst<(outs W:$d), (ins D:$a, D:$b)>;
def W_QI : Inst<(outs W:$d), (ins Q:$a, i64imm:$k)>;
def X_I : Inst<(outs X:$d), (ins i64imm:$k)>;
def X_X : Inst<(outs X:$d), (ins X:$a)>;
def D_ : Inst<(outs D:$d), (ins)>;
def D_X : Inst<(outs D:$d), (ins X:$a)>;
def D_DD : Inst<(outs D:$d), (ins D:$a, D:$b)>;
def Q_X : Inst<(outs Q:$d), (ins X:$a)>;
def Q_XX : Inst<(outs Q:$d), (ins X:$a, X:$b)>;
def Q_QQ : Inst<(outs Q:$d), (ins Q:$a, Q:$b)>;
def STORE : Inst<(outs), (ins W:$a, X:$p)>;
def BRANCH : Inst<(outs), (ins W:$a, W:$b, target:$to)>;

def addr : ComplexPattern<i64, 2, "selectAddress">;
def gi_addr : GIComplexOperandMatcher<s64, "selectAddress">, GIComplexPatternEquiv<addr>;
def dag_addr : ComplexPattern<i64, 2, "selectAddress">;
def negated : SDNodeXForm<imm, [{ return negate(N); }]>;
def gi_negated : GICustomOperandRenderer<"renderNegated">, GISDNodeXFormEquiv<negated>;
def dag_negated : SDNodeXForm<imm, [{ return negate(N); }]>;

let TargetPrefix = "wide" in {
  def int_wide_dot : DefaultAttrsIntrinsic<[llvm_anyvector_ty], [LLVMMatchType<0>, LLVMMatchType<0>], [IntrNoMem, Commutative]>;
  def int_wide_peek : Intrinsic<[llvm_i32_ty], [llvm_ptr_ty, llvm_i32_ty], [IntrReadMem, ImmArg<ArgIndex<1>>]>;
}
