// Arithmetic on packed values and on matrices.

class VOP3P<list<int> opcodes, Profile profile, string modifiers = "op_sel op_sel_hi neg_lo neg_hi clamp">
    : Valu<NAME, "Vop3p", opcodes, profile.Results, !con(profile.Sources, (ins Mods:$mods)), modifiers> {
  let Units = "Valu Packed";
}

foreach n = 0...18 in {
  defvar name = ["MAD_I16", "MUL_LO_U16", "ADD_I16", "SUB_I16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16", "MAX_I16", "MIN_I16",
      "MAD_U16",
                 "ADD_U16", "SUB_U16", "MAX_U16", "MIN_U16", "FMA_F16", "ADD_F16", "MUL_F16", "MIN_F16", "MAX_F16"][n];
  def V_PK_ # name : VOP3P<[n, n, n], Same<!if(!lt(n, 14), "v2i16", "v2f16"), !if(!or(!eq(n, 0), !eq(n, 9), !eq(n, 14)), 3, 2)>>;
}

def V_PK_FMA_F32 : VOP3P<[48, NA, NA], Same<"v2f32", 3>>, Needs<[GFX90A]>;
def V_PK_MUL_F32 : VOP3P<[49, NA, NA], Same<"v2f32", 2>>, Needs<[GFX90A]>;
def V_PK_ADD_F32 : VOP3P<[50, NA, NA], Same<"v2f32", 2>>, Needs<[GFX90A]>;
def V_PK_MOV_B32 : VOP3P<[51, NA, NA], Same<"v2i32", 2>>, Needs<[GFX90A]>;

// op_sel_hi says which sources have half precision, and op_sel which half.
class Mixed<list<int> opcodes, string result>
    : VOP3P<opcodes, Profile<result, ["f16", "f16", "f16"]>, "op_sel op_sel_hi clamp">, Obeys<"Mixed">;

foreach n = 0...2 in {
  defvar name = ["MIX_F32", "MIXLO_F16", "MIXHI_F16"][n];
  def V_MAD_ # name : Mixed<Next<[32, NA, NA], n>.Opcodes, !if(n, "f16", "f32")>, Needs<[MadMix]>;
  def V_FMA_ # name : Mixed<Next<[32, 32, 32], n>.Opcodes, !if(n, "f16", "f32")>, Needs<[FmaMix]>;
}

class DotProduct<list<int> opcodes, string factor, string sum = "b32">
    : VOP3P<opcodes, Profile<sum, [factor, factor, sum]>>, Needs<[Dot]> {
  let FormatRules = "DotProduct";
}

def V_DOT2_F32_F16 : DotProduct<[35, 19, 19], "v2f16", "f32">;
def V_DOT2_F32_BF16 : DotProduct<[NA, NA, 26], "v2bf16", "f32">, Obeys<"NoExtensions">;
def V_DOT2_I32_I16 : DotProduct<[38, 20, NA], "v2i16">;
def V_DOT2_U32_U16 : DotProduct<[39, 21, NA], "v2i16">;
def V_DOT4_I32_I8 : DotProduct<[40, 22, NA], "b32">;
def V_DOT4_U32_U8 : DotProduct<[41, 23, 23], "b32">;
def V_DOT8_I32_I4 : DotProduct<[42, 24, NA], "b32">;
def V_DOT8_U32_U4 : DotProduct<[43, 25, 25], "b32">;
// neg_lo says which factors are signed.
def V_DOT4_I32_IU8 : VOP3P<[NA, NA, 22], B32x3>;
def V_DOT8_I32_IU4 : VOP3P<[NA, NA, 24], B32x3>;

//===--- Matrices on CDNA ---===//

def V_ACCVGPR_READ_B32 : Valu<"v_accvgpr_read_b32", "Vop3p", [88, NA, NA], (outs Vgpr_b32:$vdst), (ins Agpr:$src0)>,
                         Needs<[Matrix]>, Also<"v_accvgpr_read">;
def V_ACCVGPR_WRITE_B32 : Valu<"v_accvgpr_write_b32", "Vop3p", [89, NA, NA], (outs Agpr:$vdst), (ins VCSrc:$src0)>,
                          Needs<[Matrix]>, Also<"v_accvgpr_write">;

// A name may also be written without the underscores before its factors' types.
class RunTogether<string name> {
  defvar shape = !find(name, "X");
  string Name = !tolower(!substr(name, 0, shape) # !subst("_", "", !substr(name, shape)));
}

// `sum` and `factor` count registers.
class MatrixProduct<int opcode, int sum, int factor, bit isDouble = !ne(!find(NAME, "F64"), -1)>
    : Valu<NAME, "Mai", [opcode, NA, NA], (outs Data<"Vector", sum>.Operand:$vdst),
           (ins Data<"Vector", factor>.Operand:$src0, Data<"Vector", factor>.Operand:$src1,
                Of<"VectorOrConstant", !cond(!not(isDouble): "b" # !mul(sum, 32), !eq(sum, 2): "f64",
                                             true: "v4f64")>.Operand:$src2, Mods:$mods),
                                                 !if(isDouble, "cbsz abid blgp_or_neg", "cbsz abid blgp")> {
  let Units = "Valu Matrix";
  let Aliases = RunTogether<NAME>.Name;
}

// gfx940 still reads the name that gfx90a has for it.
multiclass MatrixSince90a<int opcode, int sum, int factor, string older, int olderOpcode = opcode> {
  def "" : MatrixProduct<opcode, sum, factor>, Needs<[GFX940]>,
           Also<older # !if(!eq(older, !subst("_1k", "", older)), "", " " # !subst("_1k", "", older))>;
  let Mnemonic = older, Aliases = "" in def _gfx90a : MatrixProduct<olderOpcode, sum, factor>, Needs<[GFX90A], [GFX940]>;
}

class SparseMatrix<int opcode, int sum>
    : Valu<NAME, "Mai", [opcode, NA, NA], (outs Data<"Vector", sum>.Operand:$vdst),
           (ins Vector_b64:$src0, Vector_b128:$src1, Vgpr_b32:$src2, Data<"Vector", sum>.Operand:$old, Mods:$mods), "cbsz abid">,
      Accumulates, Needs<[GFX940]> {
  let Aliases = RunTogether<NAME>.Name;
  let Units = "Valu Matrix";
}

defm V_MFMA_F32_32X32X1_2B_F32 : MatrixSince90a<64, 32, 1, "v_mfma_f32_32x32x1f32">;
defm V_MFMA_F32_16X16X1_4B_F32 : MatrixSince90a<65, 16, 1, "v_mfma_f32_16x16x1f32">;
defm V_MFMA_F32_4X4X1_16B_F32 : MatrixSince90a<66, 4, 1, "v_mfma_f32_4x4x1f32">;
defm V_MFMA_F32_32X32X2_F32 : MatrixSince90a<68, 16, 1, "v_mfma_f32_32x32x2f32">;
defm V_MFMA_F32_16X16X4_F32 : MatrixSince90a<69, 4, 1, "v_mfma_f32_16x16x4f32">;
defm V_MFMA_F32_32X32X4_2B_F16 : MatrixSince90a<72, 32, 2, "v_mfma_f32_32x32x4f16">;
defm V_MFMA_F32_16X16X4_4B_F16 : MatrixSince90a<73, 16, 2, "v_mfma_f32_16x16x4f16">;
defm V_MFMA_F32_4X4X4_16B_F16 : MatrixSince90a<74, 4, 2, "v_mfma_f32_4x4x4f16">;
defm V_MFMA_F32_32X32X8_F16 : MatrixSince90a<76, 16, 2, "v_mfma_f32_32x32x8f16">;
defm V_MFMA_F32_16X16X16_F16 : MatrixSince90a<77, 4, 2, "v_mfma_f32_16x16x16f16">;
defm V_MFMA_I32_32X32X4_2B_I8 : MatrixSince90a<80, 32, 1, "v_mfma_i32_32x32x4i8">;
defm V_MFMA_I32_16X16X4_4B_I8 : MatrixSince90a<81, 16, 1, "v_mfma_i32_16x16x4i8">;
defm V_MFMA_I32_4X4X4_16B_I8 : MatrixSince90a<82, 4, 1, "v_mfma_i32_4x4x4i8">;
defm V_MFMA_F32_32X32X4_2B_BF16 : MatrixSince90a<93, 32, 2, "v_mfma_f32_32x32x4bf16_1k", 99>;
defm V_MFMA_F32_16X16X4_4B_BF16 : MatrixSince90a<94, 16, 2, "v_mfma_f32_16x16x4bf16_1k", 100>;
defm V_MFMA_F32_4X4X4_16B_BF16 : MatrixSince90a<95, 4, 2, "v_mfma_f32_4x4x4bf16_1k", 101>;
defm V_MFMA_F32_32X32X8_BF16 : MatrixSince90a<96, 16, 2, "v_mfma_f32_32x32x8bf16_1k", 102>;
defm V_MFMA_F32_16X16X16_BF16 : MatrixSince90a<97, 4, 2, "v_mfma_f32_16x16x16bf16_1k", 103>;
defm V_MFMA_F64_16X16X4_F64 : MatrixSince90a<110, 8, 2, "v_mfma_f64_16x16x4f64">;
defm V_MFMA_F64_4X4X4_4B_F64 : MatrixSince90a<111, 2, 2, "v_mfma_f64_4x4x4f64">;
def V_MFMA_F32_16X16X8_XF32 : MatrixProduct<62, 4, 2>, Needs<[GFX940]>;
def V_MFMA_F32_32X32X4_XF32 : MatrixProduct<63, 16, 2>, Needs<[GFX940]>;
def V_MFMA_I32_32X32X16_I8 : MatrixProduct<86, 16, 2>, Needs<[GFX940]>;
def V_MFMA_I32_16X16X32_I8 : MatrixProduct<87, 4, 2>, Needs<[GFX940]>;
def V_MFMA_F32_16X16X32_BF8_BF8 : MatrixProduct<112, 4, 2>, Needs<[GFX940]>;
def V_MFMA_F32_16X16X32_BF8_FP8 : MatrixProduct<113, 4, 2>, Needs<[GFX940]>;
def V_MFMA_F32_16X16X32_FP8_BF8 : MatrixProduct<114, 4, 2>, Needs<[GFX940]>;
def V_MFMA_F32_16X16X32_FP8_FP8 : MatrixProduct<115, 4, 2>, Needs<[GFX940]>;
def V_MFMA_F32_32X32X16_BF8_BF8 : MatrixProduct<116, 16, 2>, Needs<[GFX940]>;
def V_MFMA_F32_32X32X16_BF8_FP8 : MatrixProduct<117, 16, 2>, Needs<[GFX940]>;
def V_MFMA_F32_32X32X16_FP8_BF8 : MatrixProduct<118, 16, 2>, Needs<[GFX940]>;
def V_MFMA_F32_32X32X16_FP8_FP8 : MatrixProduct<119, 16, 2>, Needs<[GFX940]>;
def V_MFMA_I32_32X32X8I8 : MatrixProduct<84, 16, 1>, Needs<[GFX90A], [GFX940]>;
def V_MFMA_I32_16X16X16I8 : MatrixProduct<85, 4, 1>, Needs<[GFX90A], [GFX940]>;
def V_MFMA_F32_32X32X2BF16 : MatrixProduct<104, 32, 1>, Needs<[GFX90A], [GFX940]>;
def V_MFMA_F32_16X16X2BF16 : MatrixProduct<105, 16, 1>, Needs<[GFX90A], [GFX940]>;
def V_MFMA_F32_4X4X2BF16 : MatrixProduct<107, 4, 1>, Needs<[GFX90A], [GFX940]>;
def V_MFMA_F32_32X32X4BF16 : MatrixProduct<108, 16, 1>, Needs<[GFX90A], [GFX940]>;
def V_MFMA_F32_16X16X8BF16 : MatrixProduct<109, 4, 1>, Needs<[GFX90A], [GFX940]>;
def V_SMFMAC_F32_16X16X32_F16 : SparseMatrix<98, 4>;
def V_SMFMAC_F32_32X32X16_F16 : SparseMatrix<100, 16>;
def V_SMFMAC_F32_16X16X32_BF16 : SparseMatrix<102, 4>;
def V_SMFMAC_F32_32X32X16_BF16 : SparseMatrix<104, 16>;
def V_SMFMAC_I32_16X16X64_I8 : SparseMatrix<106, 4>;
def V_SMFMAC_I32_32X32X32_I8 : SparseMatrix<108, 16>;
def V_SMFMAC_F32_16X16X64_BF8_BF8 : SparseMatrix<120, 4>;
def V_SMFMAC_F32_16X16X64_BF8_FP8 : SparseMatrix<121, 4>;
def V_SMFMAC_F32_16X16X64_FP8_BF8 : SparseMatrix<122, 4>;
def V_SMFMAC_F32_16X16X64_FP8_FP8 : SparseMatrix<123, 4>;
def V_SMFMAC_F32_32X32X32_BF8_BF8 : SparseMatrix<124, 16>;
def V_SMFMAC_F32_32X32X32_BF8_FP8 : SparseMatrix<125, 16>;
def V_SMFMAC_F32_32X32X32_FP8_BF8 : SparseMatrix<126, 16>;
def V_SMFMAC_F32_32X32X32_FP8_FP8 : SparseMatrix<127, 16>;

//===--- Matrices on RDNA ---===//

// `sum` is its type in waves of 32 lanes. In waves of 64, it has half as many registers.
class WaveMatrix<int opcode, string factor, string sum, string modifiers>
    : Valu<NAME, "Vop3p", [NA, NA, opcode], (outs Of<"Vgpr", sum>.Operand:$vdst),
           (ins Of<"Vgpr", factor>.Operand:$src0, Of<"Vgpr", factor>.Operand:$src1, Of<"VectorOrConstant", sum>.Operand:$src2), modifiers>,
      Obeys<"WaveMatrix NoExtensions">;

def V_WMMA_F32_16X16X16_F16 : WaveMatrix<64, "b256", "b256", "neg_lo neg_hi">;
def V_WMMA_F32_16X16X16_BF16 : WaveMatrix<65, "b256", "b256", "neg_lo neg_hi">;
def V_WMMA_F16_16X16X16_F16 : WaveMatrix<66, "b256", "v16f16", "op_sel op_sel_hi neg_lo neg_hi">;
def V_WMMA_BF16_16X16X16_BF16 : WaveMatrix<67, "b256", "v16i16", "op_sel op_sel_hi neg_lo neg_hi">;
def V_WMMA_I32_16X16X16_IU8 : WaveMatrix<68, "b128", "b256", "neg_lo neg_hi clamp">;
def V_WMMA_I32_16X16X16_IU4 : WaveMatrix<69, "b64", "b256", "neg_lo neg_hi clamp">;
