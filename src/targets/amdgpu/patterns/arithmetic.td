// Operations that are one instruction, or two. The result's bank picks the unit. select/operands.ts then fits the sources.

class OnBoth<SDPatternOperator node, Instruction scalar, Instruction vector> {
  SDPatternOperator Node = node;
  Instruction Scalar = scalar;
  Instruction Vector = vector;
}

foreach op = [OnBoth<add, S_ADD_I32, V_ADD_U32_e64>, OnBoth<sub, S_SUB_I32, V_SUB_U32_e64>, OnBoth<mul, S_MUL_I32, V_MUL_LO_U32_e64>,
              OnBoth<mulhu, S_MUL_HI_U32, V_MUL_HI_U32_e64>, OnBoth<mulhs, S_MUL_HI_I32, V_MUL_HI_I32_e64>,
              OnBoth<and, S_AND_B32, V_AND_B32_e64>, OnBoth<or, S_OR_B32, V_OR_B32_e64>, OnBoth<xor, S_XOR_B32, V_XOR_B32_e64>,
              OnBoth<smin, S_MIN_I32, V_MIN_I32_e64>, OnBoth<smax, S_MAX_I32, V_MAX_I32_e64>,
              OnBoth<umin, S_MIN_U32, V_MIN_U32_e64>, OnBoth<umax, S_MAX_U32, V_MAX_U32_e64>] in {
  def : Pat<(SGPR_32 (op.Node i32:$a, i32:$b)), (op.Scalar $a, $b)>;
  def : Pat<(VGPR_32 (op.Node i32:$a, i32:$b)), (op.Vector $a, $b)>;
}

foreach op = [OnBoth<shl, S_LSHL_B32, V_LSHLREV_B32_e64>, OnBoth<srl, S_LSHR_B32, V_LSHRREV_B32_e64>,
              OnBoth<sra, S_ASHR_I32, V_ASHRREV_I32_e64>] in {
  def : Pat<(SGPR_32 (op.Node i32:$a, i32:$b)), (op.Scalar $a, $b)>;
  def : Pat<(VGPR_32 (op.Node i32:$a, i32:$b)), (op.Vector $b, $a)>;
  def : Pat<(SGPR_32 (op.Node i32:$a, (and i32:$b, 31))), (op.Scalar $a, $b)>;
  def : Pat<(VGPR_32 (op.Node i32:$a, (and i32:$b, 31))), (op.Vector $b, $a)>;
}

foreach op = [OnBoth<bitreverse, S_BREV_B32, V_BFREV_B32_e64>, OnBoth<ctlz_zero_undef, S_FLBIT_I32_B32, V_FFBH_U32_e64>,
              OnBoth<cttz_zero_undef, S_FF1_I32_B32, V_FFBL_B32_e64>] in {
  def : Pat<(SGPR_32 (op.Node i32:$a)), (op.Scalar $a)>;
  def : Pat<(VGPR_32 (op.Node i32:$a)), (op.Vector $a)>;
}

// Of zero, the instructions give -1.
foreach op = [OnBoth<ctlz, S_FLBIT_I32_B32, V_FFBH_U32_e64>, OnBoth<cttz, S_FF1_I32_B32, V_FFBL_B32_e64>] in {
  def : Pat<(SGPR_32 (op.Node i32:$a)), (S_MIN_U32 (i32 (op.Scalar $a)), 32)>;
  def : Pat<(VGPR_32 (op.Node i32:$a)), (V_MIN_U32_e64 32, (i32 (op.Vector $a)))>;
}

// It runs four times as fast.
def narrow_mul : PatFrag<(ops node:$a, node:$b), (mul node:$a, node:$b), [{ return (fn.flags(inst) & InstFlag.Narrow) !== 0; }]>;
def : Pat<(VGPR_32 (narrow_mul i32:$a, i32:$b)), (V_MUL_U32_U24_e64 $a, $b)> { let AddedComplexity = 1; }

def : Pat<(SGPR_32 (ctpop i32:$a)), (S_BCNT1_I32_B32 $a)>;
def : Pat<(VGPR_32 (ctpop i32:$a)), (V_BCNT_U32_B32_e64 $a, 0)>;
def : Pat<(SGPR_32 (abs i32:$a)), (S_ABS_I32 $a)>;
def : Pat<(VGPR_32 (abs i32:$a)), (V_MAX_I32_e64 $a, (i32 (V_SUB_U32_e64 0, $a)))>;
def : Pat<(SGPR_32 (and i32:$a, (not i32:$b))), (S_ANDN2_B32 $a, $b)>;
def : Pat<(fshr i32:$a, i32:$b, i32:$amount), (V_ALIGNBIT_B32_e64 $a, $b, $amount)>;
def : Pat<(rotr i32:$a, i32:$amount), (V_ALIGNBIT_B32_e64 $a, $a, $amount)>;
foreach n = 1...4 in def : Pat<(SGPR_32 (add (shl i32:$a, n), i32:$b)), (Named<"S_LSHL" # n # "_ADD_U32">.I $a, $b)>;

// Masks.
def : Pat<(and i1:$a, i1:$b), (S_AND_B64 $a, $b)>;
def : Pat<(or i1:$a, i1:$b), (S_OR_B64 $a, $b)>;
def : Pat<(xor i1:$a, i1:$b), (S_XOR_B64 $a, $b)>;
def : Pat<(and i1:$a, (not i1:$b)), (S_ANDN2_B64 $a, $b)>;
def : Pat<(or i1:$a, (not i1:$b)), (S_ORN2_B64 $a, $b)>;

class Test<CondCode condition, string name> {
  CondCode Condition = condition;
  string Name = name;
}

foreach type = [i32, i64] in
  foreach test = [Test<SETEQ, "EQ_U">, Test<SETNE, "NE_U">, Test<SETUGT, "GT_U">, Test<SETUGE, "GE_U">, Test<SETULT, "LT_U">,
                  Test<SETULE, "LE_U">, Test<SETGT, "GT_I">, Test<SETGE, "GE_I">, Test<SETLT, "LT_I">, Test<SETLE, "LE_I">] in
    def : Pat<(i1 (setcc type:$a, type:$b, test.Condition)), (Named<"V_CMP_" # test.Name # type.Size # "_e64">.I $a, $b)>;

class Operation<SDPatternOperator node, string name> {
  SDPatternOperator Node = node;
  string Name = name;
}

class OnFloat<string name, ValueType type> : Named<"V_" # name # "_F" # type.Size # "_e64">;

foreach type = [f16, f32, f64] in {
  foreach test = [Test<SETOEQ, "EQ">, Test<SETOGT, "GT">, Test<SETOGE, "GE">, Test<SETOLT, "LT">, Test<SETOLE, "LE">, Test<SETONE, "LG">,
                  Test<SETO, "O">, Test<SETUO, "U">, Test<SETUEQ, "NLG">, Test<SETUGT, "NLE">, Test<SETUGE, "NLT">, Test<SETULT, "NGE">,
                  Test<SETULE, "NGT">, Test<SETUNE, "NEQ">] in
    def : Pat<(i1 (setcc type:$a, type:$b, test.Condition)), (OnFloat<"CMP_" # test.Name, type>.I $a, $b)>;
  foreach op = [Operation<fadd, "ADD">, Operation<fmul, "MUL">, Operation<fminnum, "MIN">, Operation<fmaxnum, "MAX">] in
    def : Pat<(op.Node type:$a, type:$b), (OnFloat<op.Name, type>.I $a, $b)>;
  foreach op = [Operation<ffloor, "FLOOR">, Operation<fceil, "CEIL">, Operation<ftrunc, "TRUNC">, Operation<frint, "RNDNE">,
                Operation<fnearbyint, "RNDNE">, Operation<froundeven, "RNDNE">] in
    def : Pat<(op.Node type:$a), (OnFloat<op.Name, type>.I $a)>;
  def : Pat<(fma type:$a, type:$b, type:$c), (OnFloat<"FMA", type>.I $a, $b, $c)>;
}

foreach type = [f16, f32] in def : Pat<(fsub type:$a, type:$b), (OnFloat<"SUB", type>.I $a, $b)>;

foreach type = [v2f16, v2f32] in {
  defvar suffix = "_F" # type.ElementType.Size;
  def : Pat<(fadd type:$a, type:$b), (Named<"V_PK_ADD" # suffix>.I $a, $b)>;
  def : Pat<(fmul type:$a, type:$b), (Named<"V_PK_MUL" # suffix>.I $a, $b)>;
  def : Pat<(fma type:$a, type:$b, type:$c), (Named<"V_PK_FMA" # suffix>.I $a, $b, $c)>;
}
def : Pat<(fminnum v2f16:$a, v2f16:$b), (V_PK_MIN_F16 $a, $b)>;
def : Pat<(fmaxnum v2f16:$a, v2f16:$b), (V_PK_MAX_F16 $a, $b)>;

foreach pair = [[f16, f32], [f32, f64]] in {
  defvar narrow = pair[0];
  defvar wide = pair[1];
  def : Pat<(wide (fpextend narrow:$a)), (OnFloat<"CVT_F" # wide.Size, narrow>.I $a)>;
  def : Pat<(narrow (fpround wide:$a)), (OnFloat<"CVT_F" # narrow.Size, wide>.I $a)>;
}

// The conversions to integers saturate.
def fp_to_sint_sat : GenericNode<"G_FPTOSI_SAT", SDTFPToIntOp>;
def fp_to_uint_sat : GenericNode<"G_FPTOUI_SAT", SDTFPToIntOp>;
foreach type = [f32, f64] in {
  foreach op = [Operation<fp_to_sint, "I32">, Operation<fp_to_sint_sat, "I32">, Operation<fp_to_uint, "U32">, Operation<fp_to_uint_sat, "U32">] in
    def : Pat<(i32 (op.Node type:$a)), (OnFloat<"CVT_" # op.Name, type>.I $a)>;
  def : Pat<(type (sint_to_fp i32:$a)), (Named<"V_CVT_F" # type.Size # "_I32_e64">.I $a)>;
  def : Pat<(type (uint_to_fp i32:$a)), (Named<"V_CVT_F" # type.Size # "_U32_e64">.I $a)>;
}
