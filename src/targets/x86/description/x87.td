// The x87 floating-point unit. The state of its stack is not modelled, so every instruction counts as having side effects.

class UsesUnit { list<Register> Defs = [FPSW]; list<Register> Uses = [FPCW]; }
class StackI<int opcode, int digit, string mnemonic, list<string> printed = ["$src"]>
    : I<opcode, M<digit>, (outs), (ins RST:$src), mnemonic>, Prints<printed>, UsesUnit;
class StackLoad<int opcode, int digit, string mnemonic, string suffix, MemoryOperand memory>
    : I<opcode, M<digit>, (outs), (ins memory:$load), mnemonic>, Suffixed<suffix>, UsesUnit;
class StackStore<int opcode, int digit, string mnemonic, string suffix, MemoryOperand memory>
    : I<opcode, M<digit>, (outs), (ins memory:$store), mnemonic>, Suffixed<suffix>, UsesUnit;

multiclass WithMemory<int digit, string stem> {
  def _F32m : StackLoad<0xD8, digit, "f" # stem, "s", i32mem>;
  def _F64m : StackLoad<0xDC, digit, "f" # stem, "l", i64mem>;
  def _FI16m : StackLoad<0xDE, digit, "fi" # stem, "s", i16mem>;
  def _FI32m : StackLoad<0xDA, digit, "fi" # stem, "l", i32mem>;
}

// Where ST(i) takes the result, an operation and its reverse exchange their digits, and AT&T syntax exchanges their names too.
multiclass StackArithmetic<int digit, string stem, string reverse = stem> {
  defvar turned = !if(!eq(stem, reverse), digit, !xor(digit, 1));
  defvar mnemonic = "f{" # reverse # "|" # stem # "}";
  defm "" : WithMemory<digit, stem>;
  let MatchPriority = 1 in def _FST0r : StackI<0xD8, digit, "f" # stem, ["%st", "$src"]>;
  def _FrST0 : StackI<0xDC, turned, mnemonic, ["$src", "%st"]>;
  def _FPrST0 : StackI<0xDE, turned, mnemonic # "p", ["$src", "%st"]>;
}

multiclass StackFunctions<int firstByte, list<string> names> {
  foreach n = !range(names) in def names[n] : Bare<0xD9, !tolower(names[n]), Fixed<!add(firstByte, n)>>, UsesUnit;
}

let hasSideEffects = true, Foldable = false, Predicates = [HasX87] in {
  defm ADD : StackArithmetic<0, "add">;
  defm MUL : StackArithmetic<1, "mul">;
  defm SUB : StackArithmetic<4, "sub", "subr">;
  defm SUBR : StackArithmetic<5, "subr", "sub">;
  defm DIV : StackArithmetic<6, "div", "divr">;
  defm DIVR : StackArithmetic<7, "divr", "div">;
  defm COM : WithMemory<2, "com">;
  defm COMP : WithMemory<3, "comp">;

  def LD_F32m : StackLoad<0xD9, 0, "fld", "s", i32mem>;
  def LD_F64m : StackLoad<0xDD, 0, "fld", "l", i64mem>;
  def LD_F80m : StackLoad<0xDB, 5, "fld", "t", f80mem>;
  def ILD_F16m : StackLoad<0xDF, 0, "fild", "s", i16mem>;
  def ILD_F32m : StackLoad<0xDB, 0, "fild", "l", i32mem>;
  def ILD_F64m : StackLoad<0xDF, 5, "fild", "ll", i64mem>;
  def ST_F32m : StackStore<0xD9, 2, "fst", "s", i32mem>;
  def ST_F64m : StackStore<0xDD, 2, "fst", "l", i64mem>;
  def ST_FP32m : StackStore<0xD9, 3, "fstp", "s", i32mem>;
  def ST_FP64m : StackStore<0xDD, 3, "fstp", "l", i64mem>;
  def ST_FP80m : StackStore<0xDB, 7, "fstp", "t", f80mem>;
  def IST_F16m : StackStore<0xDF, 2, "fist", "s", i16mem>;
  def IST_F32m : StackStore<0xDB, 2, "fist", "l", i32mem>;
  def IST_FP16m : StackStore<0xDF, 3, "fistp", "s", i16mem>;
  def IST_FP32m : StackStore<0xDB, 3, "fistp", "l", i32mem>;
  def IST_FP64m : StackStore<0xDF, 7, "fistp", "ll", i64mem>;
  def FLDCW16m : StackLoad<0xD9, 5, "fldcw", "", i16mem>, Effects<[FPSW, FPCW]>;
  def FNSTCW16m : StackStore<0xD9, 7, "fnstcw", "", i16mem>;
  def FNSTSWm : StackStore<0xDD, 7, "fnstsw", "", i16mem>, Effects<[], [FPSW]>;

  def LD_Frr : StackI<0xD9, 0, "fld">;
  def XCH_F : StackI<0xD9, 1, "fxch">;
  def FFREE : StackI<0xDD, 0, "ffree">;
  def ST_Frr : StackI<0xDD, 2, "fst">;
  def ST_FPrr : StackI<0xDD, 3, "fstp">;
  def COM_FST0r : StackI<0xD8, 2, "fcom">;
  def COMP_FST0r : StackI<0xD8, 3, "fcomp">;
  def UCOM_Fr : StackI<0xDD, 4, "fucom">;
  def UCOM_FPr : StackI<0xDD, 5, "fucomp">;
  def UCOM_FPPr : Bare<0xDA, "fucompp", Fixed<0xE9>>, UsesUnit;
  def FCOMPP : Bare<0xDE, "fcompp", Fixed<0xD9>>, UsesUnit;
  let Defs = [EFLAGS, FPSW] in {
    def UCOM_FIr : StackI<0xDB, 5, "fucomi", ["%st", "$src"]>;
    def UCOM_FIPr : StackI<0xDF, 5, "fucompi", ["%st", "$src"]>;
    def COM_FIr : StackI<0xDB, 6, "fcomi", ["%st", "$src"]>;
    def COM_FIPr : StackI<0xDF, 6, "fcompi", ["%st", "$src"]>;
  }
  defvar conditions = ["B", "E", "BE", "U", "NB", "NE", "NBE", "NU"];
  foreach n = 0...7 in let Uses = [EFLAGS] in
    def CMOV # conditions[n] # _F : StackI<!add(0xDA, !srl(n, 2)), !and(n, 3), "fcmov" # !tolower(conditions[n]), ["%st", "$src"]>;

  let Defs = [AX], Uses = [FPSW] in def FNSTSW16r : Bare<0xDF, "fnstsw", Fixed<0xE0>>, Prints<["%ax"]>;
  def FNCLEX : Bare<0xDB, "fnclex", Fixed<0xE2>>, Effects<[FPSW]>;
  def FNINIT : Bare<0xDB, "fninit", Fixed<0xE3>>, Effects<[FPSW, FPCW]>;
  def WAIT : Bare<0x9B, "wait">;
  defm "" : StackFunctions<0xE0, ["FCHS", "FABS"]>;
  defm "" : StackFunctions<0xE4, ["FTST", "FXAM"]>;
  defm "" : StackFunctions<0xE8, ["FLD1", "FLDL2T", "FLDL2E", "FLDPI", "FLDLG2", "FLDLN2", "FLDZ"]>;
  defm "" : StackFunctions<0xF0, ["F2XM1", "FYL2X", "FPTAN", "FPATAN", "FXTRACT", "FPREM1", "FDECSTP", "FINCSTP", "FPREM", "FYL2XP1",
                                  "FSQRT", "FSINCOS", "FRNDINT", "FSCALE", "FSIN", "FCOS"]>;
}

let hasSideEffects = true, Predicates = [HasSSE3] in {
  def ISTT_FP16m : StackStore<0xDF, 1, "fisttp", "s", i16mem>;
  def ISTT_FP32m : StackStore<0xDB, 1, "fisttp", "l", i32mem>;
  def ISTT_FP64m : StackStore<0xDD, 1, "fisttp", "ll", i64mem>;
}

let hasSideEffects = true, Predicates = [HasX87], isAsmOnly = true in {
  def FNOP : Bare<0xD9, "fnop", Fixed<0xD0>>;
  def FFREEP : StackI<0xDF, 0, "ffreep">;
  def FBLDm : StackLoad<0xDF, 4, "fbld", "", f80mem>;
  def FBSTPm : StackStore<0xDF, 6, "fbstp", "", f80mem>;
  let Defs = [FPSW, FPCW] in {
    def FLDENVm : StackLoad<0xD9, 4, "fldenv", "", anymem>;
    def FRSTORm : StackLoad<0xDD, 4, "frstor", "", anymem>;
    let Uses = [FPSW, FPCW] in {
      def FSTENVm : StackStore<0xD9, 6, "fnstenv", "", anymem>;
      def FSAVEm : StackStore<0xDD, 6, "fnsave", "", anymem>;
    }
  }
}
