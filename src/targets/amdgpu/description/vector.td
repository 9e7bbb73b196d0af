// Vector arithmetic.

//===--- One source ---===//

defm V_NOP : Nothing<[0, 0, 0]>;
defm V_CLREXCP : Nothing<[53, 65, NA]>, Obeys<"NoExtensions">;
defm V_PIPEFLUSH : Nothing<[NA, 27, 27]>, Obeys<"NoExtensions">;
defm V_MOV_B32 : VOP1<[1, 1, 1], B32x1>;
defm V_MOV_B64 : VOP1<[56, NA, NA], B64x1>, Needs<[GFX940]>;
def V_ILLEGAL : Short<"v_illegal", "Vop2", [NA, 0, 0], (outs), (ins)>, Obeys<"NoExtensions">;
let isCodeGenOnly = true in
  def V_MOV_B32_dpp : Short<"v_mov_b32", "Vop1", [1, NA, NA], (outs Vgpr_b32:$vdst), (ins Vgpr_b32:$src0, Vgpr_b32:$old,
      ModifierValue:$dppCtrl, ModifierValue:$rowMask, ModifierValue:$bankMask, ModifierValue:$boundCtrl)>, Accumulates {
    let Units = "Valu Dpp";
  }

defm V_CVT_I32_F64 : VOP1<[3, 3, 3], Profile<"b32", ["f64"], "clamp omod">>;
defm V_CVT_U32_F64 : VOP1<[21, 21, 21], Profile<"b32", ["f64"], "clamp omod">>;
defm V_CVT_F64_I32 : VOP1<[4, 4, 4], Profile<"f64", ["b32"]>>;
defm V_CVT_F64_U32 : VOP1<[22, 22, 22], Profile<"f64", ["b32"]>>;
defm V_CVT_F32_I32 : VOP1<[5, 5, 5], Profile<"f32", ["b32"]>>;
defm V_CVT_F32_U32 : VOP1<[6, 6, 6], Profile<"f32", ["b32"]>>;
defm V_CVT_OFF_F32_I4 : VOP1<[14, 14, 14], Profile<"f32", ["b32"]>>;
defm V_CVT_F32_UBYTE0 : VOP1<[17, 17, 17], Profile<"f32", ["b32"]>>;
defm V_CVT_F32_UBYTE1 : VOP1<[18, 18, 18], Profile<"f32", ["b32"]>>;
defm V_CVT_F32_UBYTE2 : VOP1<[19, 19, 19], Profile<"f32", ["b32"]>>;
defm V_CVT_F32_UBYTE3 : VOP1<[20, 20, 20], Profile<"f32", ["b32"]>>;
defm V_CVT_U32_F32 : VOP1<[7, 7, 7], Profile<"b32", ["f32"], "clamp omod">>;
defm V_CVT_I32_F32 : VOP1<[8, 8, 8], Profile<"b32", ["f32"], "clamp omod">>;
defm V_CVT_RPI_I32_F32 : VOP1<[12, 12, 12], Profile<"b32", ["f32"]>>, Renamed<"v_cvt_nearest_i32_f32">;
defm V_CVT_FLR_I32_F32 : VOP1<[13, 13, 13], Profile<"b32", ["f32"]>>, Renamed<"v_cvt_floor_i32_f32">;
defm V_FREXP_EXP_I32_F32 : VOP1<[51, 63, 63], Profile<"b32", ["f32"]>>;
defm V_CVT_F16_F32 : VOP1<[10, 10, 10], Profile<"f16", ["f32"]>>;
defm V_CVT_F32_F16 : VOP1<[11, 11, 11], Profile<"f32", ["f16"]>>;
defm V_CVT_F32_F64 : VOP1<[15, 15, 15], Profile<"f32", ["f64"]>>;
defm V_CVT_F64_F32 : VOP1<[16, 16, 16], Profile<"f64", ["f32"]>>;
defm V_CVT_F16_U16 : VOP1<[57, 80, 80], Profile<"f16", ["i16"]>>;
defm V_CVT_F16_I16 : VOP1<[58, 81, 81], Profile<"f16", ["i16"]>>;
defm V_CVT_U16_F16 : VOP1<[59, 82, 82], Profile<"i16", ["f16"], "clamp omod">>;
defm V_CVT_I16_F16 : VOP1<[60, 83, 83], Profile<"i16", ["f16"], "clamp omod">>;
defm V_FREXP_EXP_I16_F16 : VOP1<[67, 90, 90], Profile<"i16", ["f16"], "clamp omod">>;
defm V_CVT_NORM_I16_F16 : VOP1<[77, 99, 99], Profile<"i16", ["f16"], "clamp omod">>;
defm V_CVT_NORM_U16_F16 : VOP1<[78, 100, 100], Profile<"i16", ["f16"], "clamp omod">>;
defm V_CVT_I32_I16 : VOP1<[NA, NA, 106], Profile<"b32", ["i16"]>>;
defm V_CVT_U32_U16 : VOP1<[NA, NA, 107], Profile<"b32", ["i16"]>>;
defm V_CVT_F32_FP8 : VOP1<[84, NA, NA], Profile<"f32", ["b32"]>>, Needs<[GFX940]>, Obeys<"SelectsSourceOnly">;
defm V_CVT_F32_BF8 : VOP1<[85, NA, NA], Profile<"f32", ["b32"]>>, Needs<[GFX940]>, Obeys<"SelectsSourceOnly">;
defm V_CVT_PK_F32_FP8 : VOP1<[86, NA, NA], Profile<"v2f32", ["b32"]>>, Needs<[GFX940]>, Obeys<"SelectsSourceOnly">;
defm V_CVT_PK_F32_BF8 : VOP1<[87, NA, NA], Profile<"v2f32", ["b32"]>>, Needs<[GFX940]>, Obeys<"SelectsSourceOnly">;
defm V_FREXP_EXP_I32_F64 : VOP1<[48, 60, 60], Profile<"b32", ["f64"], "clamp omod">>;
defm V_SAT_PK_U8_I16 : VOP1<[79, 98, 98], Profile<"i16", ["b32"]>>;
defm V_TRUNC_F64 : VOP1<[23, 23, 23], F64x1>;
defm V_CEIL_F64 : VOP1<[24, 24, 24], F64x1>;
defm V_RNDNE_F64 : VOP1<[25, 25, 25], F64x1>;
defm V_FLOOR_F64 : VOP1<[26, 26, 26], F64x1>;
defm V_FRACT_F64 : VOP1<[50, 62, 62], F64x1>;
defm V_FREXP_MANT_F64 : VOP1<[49, 61, 61], F64x1>;
defm V_TRUNC_F32 : VOP1<[28, 33, 33], F32x1>;
defm V_CEIL_F32 : VOP1<[29, 34, 34], F32x1>;
defm V_RNDNE_F32 : VOP1<[30, 35, 35], F32x1>;
defm V_FLOOR_F32 : VOP1<[31, 36, 36], F32x1>;
defm V_FRACT_F32 : VOP1<[27, 32, 32], F32x1>;
defm V_FREXP_MANT_F32 : VOP1<[52, 64, 64], F32x1>;
defm V_TRUNC_F16 : VOP1<[70, 93, 93], F16x1>;
defm V_CEIL_F16 : VOP1<[69, 92, 92], F16x1>;
defm V_RNDNE_F16 : VOP1<[71, 94, 94], F16x1>;
defm V_FLOOR_F16 : VOP1<[68, 91, 91], F16x1>;
defm V_FRACT_F16 : VOP1<[72, 95, 95], F16x1>;
defm V_FREXP_MANT_F16 : VOP1<[66, 89, 89], F16x1>;
defm V_RCP_F64 : VOP1<[37, 47, 47], F64x1>, Transcendental;
defm V_RSQ_F64 : VOP1<[38, 49, 49], F64x1>, Transcendental;
defm V_SQRT_F64 : VOP1<[40, 52, 52], F64x1>, Transcendental;
defm V_RCP_F32 : VOP1<[34, 42, 42], F32x1>, Transcendental;
defm V_RCP_IFLAG_F32 : VOP1<[35, 43, 43], F32x1>, Transcendental;
defm V_RSQ_F32 : VOP1<[36, 46, 46], F32x1>, Transcendental;
defm V_SQRT_F32 : VOP1<[39, 51, 51], F32x1>, Transcendental;
defm V_EXP_F32 : VOP1<[32, 37, 37], F32x1>, Transcendental;
defm V_LOG_F32 : VOP1<[33, 39, 39], F32x1>, Transcendental;
defm V_SIN_F32 : VOP1<[41, 53, 53], F32x1>, Transcendental;
defm V_COS_F32 : VOP1<[42, 54, 54], F32x1>, Transcendental;
defm V_EXP_LEGACY_F32 : VOP1<[75, NA, NA], F32x1>, Transcendental;
defm V_LOG_LEGACY_F32 : VOP1<[76, NA, NA], F32x1>, Transcendental;
defm V_RCP_F16 : VOP1<[61, 84, 84], F16x1>, Transcendental;
defm V_RSQ_F16 : VOP1<[63, 86, 86], F16x1>, Transcendental;
defm V_SQRT_F16 : VOP1<[62, 85, 85], F16x1>, Transcendental;
defm V_EXP_F16 : VOP1<[65, 88, 88], F16x1>, Transcendental;
defm V_LOG_F16 : VOP1<[64, 87, 87], F16x1>, Transcendental;
defm V_SIN_F16 : VOP1<[73, 96, 96], F16x1>, Transcendental;
defm V_COS_F16 : VOP1<[74, 97, 97], F16x1>, Transcendental;
defm V_NOT_B32 : VOP1<[43, 55, 55], B32x1>;
defm V_BFREV_B32 : VOP1<[44, 56, 56], B32x1>;
defm V_FFBH_U32 : VOP1<[45, 57, 57], B32x1>, Renamed<"v_clz_i32_u32">;
defm V_FFBL_B32 : VOP1<[46, 58, 58], B32x1>, Renamed<"v_ctz_i32_b32">;
defm V_FFBH_I32 : VOP1<[47, 59, 59], B32x1>, Renamed<"v_cls_i32">;
defm V_SCREEN_PARTITION_4SE_B32 : VOP1<[55, NA, NA], B32x1>;
defm V_NOT_B16 : VOP1<[NA, NA, 105], I16x1>;
defm V_MOVRELD_B32 : VOP1<[NA, 66, 66], B32x1>, Effects<[], [M0, EXEC]>;
defm V_MOVRELS_B32 : VOP1<[NA, 67, 67], B32x1>, Effects<[], [M0, EXEC]>, Obeys<"VectorSource">;
defm V_MOVRELSD_B32 : VOP1<[NA, 68, 68], B32x1>, Effects<[], [M0, EXEC]>, Obeys<"VectorSource">;
defm V_MOVRELSD_2_B32 : VOP1<[NA, 72, 72], B32x1>, Effects<[], [M0, EXEC]>, Obeys<"VectorSource">;

class Alone<list<int> opcodes, dag results, dag sources> : Short<NAME, "Vop1", opcodes, results, sources>, Obeys<"NoExtensions">;

def V_READFIRSTLANE_B32 : Alone<[2, 2, 2], (outs Sgpr_b32:$sdst), (ins VgprOrLds:$src0)>;
def V_SWAP_B32 : Alone<[81, 101, 101], (outs Vgpr_b32:$vdst), (ins Vgpr_b32:$src0)>, SideEffects;
def V_MOV_B16 : Short<"v_mov_b16", "Vop1", [NA, NA, 28], I16x1.Results, I16x1.Sources>, Obeys<"Halves Paired">;
def V_SWAPREL_B32 : Alone<[NA, 104, 104], (outs Vgpr_b32:$vdst), (ins Vgpr_b32:$src0)>;
def V_PERMLANE64_B32 : Alone<[NA, NA, 103], (outs Vgpr_b32:$vdst), (ins Vgpr_b32:$src0)>;
def V_ACCVGPR_MOV_B32 : Alone<[82, NA, NA], (outs Agpr:$vdst), (ins Agpr:$src0)>, Needs<[GFX90A]>;

//===--- Two sources ---===//

let FormatRules = "FloatModifiers" in {
  def V_CNDMASK_B32_e32 : Short<"v_cndmask_b32", "Vop2", [0, 1, 1], B32x2.Results, B32x2.ShortSources>, Effects<[], [VCC, EXEC]> {
    let Syntax = (ins Vgpr_b32:$vdst, VSrc_b32:$src0, Vgpr_b32:$src1, Vcc:$src2);
  }
  def V_CNDMASK_B32_e64 : Long<"v_cndmask_b32", [0, 1, 1], Vop2Bases, B32x2.Results, !con(B32x2.Sources, (ins MaskSource:$src2)), "">;
  def V_CNDMASK_B16_e64 : Long<"v_cndmask_b16", [NA, NA, 605], NoBases, I16x2.Results, !con(I16x2.Sources, (ins MaskSource:$src2)), "">;
}

defm V_ADD_F32 : VOP2<[1, 3, 3], F32x2>, Commutes;
defm V_MUL_F32 : VOP2<[5, 8, 8], F32x2>, Commutes;
defm V_MIN_F32 : VOP2<[10, 15, 15], F32x2>, Commutes;
defm V_MAX_F32 : VOP2<[11, 16, 16], F32x2>, Commutes;
defm V_SUB_F32 : VOP2<[2, 4, 4], F32x2>;
defm V_SUBREV_F32 : VOP2<[3, 5, 5], F32x2>;
defm V_ADD_F16 : VOP2<[31, 50, 50], F16x2>, Commutes;
defm V_MUL_F16 : VOP2<[34, 53, 53], F16x2>, Commutes;
defm V_MIN_F16 : VOP2<[46, 58, 58], F16x2>, Commutes;
defm V_MAX_F16 : VOP2<[45, 57, 57], F16x2>, Commutes;
defm V_SUB_F16 : VOP2<[32, 51, 51], F16x2>;
defm V_SUBREV_F16 : VOP2<[33, 52, 52], F16x2>;
defm V_LDEXP_F16 : VOP2<[51, 59, 59], Profile<"f16", ["f16", "i16"]>>, Obeys<"HalfExponent">;
defm V_MUL_I32_I24 : VOP2<[6, 9, 9], SaturatingB32x2>, Commutes;
defm V_MUL_U32_U24 : VOP2<[8, 11, 11], SaturatingB32x2>, Commutes;
defm V_MUL_HI_I32_I24 : VOP2<[7, 10, 10], B32x2>, Commutes;
defm V_MUL_HI_U32_U24 : VOP2<[9, 12, 12], B32x2>, Commutes;
defm V_MIN_I32 : VOP2<[12, 17, 17], B32x2>, Commutes;
defm V_MAX_I32 : VOP2<[13, 18, 18], B32x2>, Commutes;
defm V_MIN_U32 : VOP2<[14, 19, 19], B32x2>, Commutes;
defm V_MAX_U32 : VOP2<[15, 20, 20], B32x2>, Commutes;
defm V_AND_B32 : VOP2<[19, 27, 27], B32x2>, Commutes;
defm V_OR_B32 : VOP2<[20, 28, 28], B32x2>, Commutes;
defm V_XOR_B32 : VOP2<[21, 29, 29], B32x2>, Commutes;
defm V_XNOR_B32 : VOP2<[61, 30, 30], B32x2>, Commutes, Needs<[DeepLearning]>;
defm V_LSHRREV_B32 : VOP2<[16, 22, 25], B32x2>;
defm V_ASHRREV_I32 : VOP2<[17, 24, 26], B32x2>;
defm V_LSHLREV_B32 : VOP2<[18, 26, 24], B32x2>;
defm V_ADD_U32 : VOP2<[52, NA, NA], SaturatingB32x2>, Commutes;
defm V_SUB_U32 : VOP2<[53, NA, NA], SaturatingB32x2>;
defm V_SUBREV_U32 : VOP2<[54, NA, NA], SaturatingB32x2>;
defm V_ADD_NC_U32 : VOP2<[NA, 37, 37], SaturatingB32x2>, Also<"v_add_u32@11">;
defm V_SUB_NC_U32 : VOP2<[NA, 38, 38], SaturatingB32x2>, Also<"v_sub_u32@11">;
defm V_SUBREV_NC_U32 : VOP2<[NA, 39, 39], SaturatingB32x2>, Also<"v_subrev_u32@11">;
defm V_ADD_U16 : VOP2<[38, NA, NA], SaturatingI16x2>, Commutes;
defm V_SUB_U16 : VOP2<[39, NA, NA], SaturatingI16x2>;
defm V_SUBREV_U16 : VOP2<[40, NA, NA], SaturatingI16x2>;
defm V_MUL_LO_U16 : VOP2<[41, 773, 773], I16x2>, Commutes;
defm V_MAX_U16 : VOP2<[47, 777, 777], I16x2>, Commutes;
defm V_MAX_I16 : VOP2<[48, 778, 778], I16x2>, Commutes;
defm V_MIN_U16 : VOP2<[49, 779, 779], I16x2>, Commutes;
defm V_MIN_I16 : VOP2<[50, 780, 780], I16x2>, Commutes;
defm V_LSHLREV_B16 : VOP2<[42, 788, 824], I16x2>;
defm V_LSHRREV_B16 : VOP2<[43, 775, 825], I16x2>;
defm V_ASHRREV_I16 : VOP2<[44, 776, 826], I16x2>;
defm V_CVT_PKRTZ_F16_F32 : VOP2<[662, 47, 47], Profile<"v2f16", ["f32", "f32"]>>, Renamed<"v_cvt_pk_rtz_f16_f32">;
defm V_MUL_LEGACY_F32 : VOP2<[673, NA, NA], F32x2>, Needs<[GFX90A]>;
let Mnemonic = "v_mul_legacy_f32" in defm V_MUL_DX9_ZERO_F32 : VOP2<[4, 7, 7], F32x2>, Needs<[], [GFX90A]>, Renamed<"v_mul_dx9_zero_f32">;

defm V_ADD_CO_U32 : WithCarry<[25, 783, 768], false>, Commutes;
defm V_SUB_CO_U32 : WithCarry<[26, 784, 769], false>;
defm V_SUBREV_CO_U32 : WithCarry<[27, 793, 770], false>;
defm V_ADDC_CO_U32 : WithCarry<[28, NA, NA], true>, Commutes;
defm V_SUBB_CO_U32 : WithCarry<[29, NA, NA], true>;
defm V_SUBBREV_CO_U32 : WithCarry<[30, NA, NA], true>;
defm V_ADD_CO_CI_U32 : WithCarry<[NA, 40, 32], true>;
defm V_SUB_CO_CI_U32 : WithCarry<[NA, 41, 33], true>;
defm V_SUBREV_CO_CI_U32 : WithCarry<[NA, 42, 34], true>;

defm V_MAC_F32 : MultiplyAccumulate<[22, NA, NA], F32x2>, Needs<[MadMacF32]>;
defm V_MAC_F16 : MultiplyAccumulate<[35, NA, NA], F16x2>;
defm V_FMAC_F16 : MultiplyAccumulate<[NA, 54, 54], F16x2>;
defm V_FMAC_F32 : MultiplyAccumulate<[59, 43, 43], F32x2>, Needs<[DeepLearning]>;
defm V_FMAC_F64 : MultiplyAccumulate<[4, NA, NA], F64x2>, Needs<[GFX90A]>;
defm V_FMAC_LEGACY_F32 : MultiplyAccumulate<[NA, 6, 6], F32x2>, Obeys<"NoExtensions">, Renamed<"v_fmac_dx9_zero_f32">;
defm V_DOT2C_F32_F16 : MultiplyAccumulate<[55, NA, NA], Profile<"f32", ["v2f16", "v2f16"]>>, Needs<[DotAccumulate]>;
defm V_DOT2C_I32_I16 : MultiplyAccumulate<[56, NA, NA], Profile<"b32", ["v2i16", "v2i16"], "clamp">>, Needs<[DotAccumulate]>;
defm V_DOT4C_I32_I8 : MultiplyAccumulate<[57, NA, NA], SaturatingB32x2>, Needs<[DotAccumulate]>;
defm V_DOT8C_I32_I4 : MultiplyAccumulate<[58, NA, NA], SaturatingB32x2>, Needs<[DotAccumulate]>;

// These have no 64-bit form.
class ShortAccumulate<string name, list<int> opcodes, Profile profile>
    : Short<name, "Vop2", opcodes, profile.Results, !con(profile.ShortSources, (ins profile.Result:$old))>, Accumulates;

def V_PK_FMAC_F16 : ShortAccumulate<"v_pk_fmac_f16", [60, NA, NA], Same<"v2f16", 2>>, Needs<[DotAccumulate]>, Obeys<"NoExtensions Paired">;
def V_PK_FMAC_F16_gfx10 : ShortAccumulate<"v_pk_fmac_f16", [NA, 60, NA], Same<"v2f16", 2>>, Obeys<"NoExtensions">;
def V_PK_FMAC_F16_gfx11 : ShortAccumulate<"v_pk_fmac_f16", [NA, NA, 60], Same<"v2f16", 2>>;
def V_DOT2ACC_F32_F16 : ShortAccumulate<"v_dot2c_f32_f16", [NA, 2, 2], Profile<"f32", ["v2f16", "v2f16"]>>, Renamed<"v_dot2acc_f32_f16">;
def V_DOT4C_I32_I8_gfx10 : ShortAccumulate<"v_dot4c_i32_i8", [NA, 13, NA], B32x2>;

def V_MADMK_F32 : TimesConstant<[23, NA, NA], "f32">, Needs<[MadMacF32]>;
def V_MADAK_F32 : PlusConstant<[24, NA, NA], "f32">, Needs<[MadMacF32]>;
def V_MADMK_F16 : TimesConstant<[36, NA, NA], "f16">;
def V_MADAK_F16 : PlusConstant<[37, NA, NA], "f16">;
def V_FMAMK_F32 : TimesConstant<[23, 44, 44], "f32">, Needs<[FmaConstant]>;
def V_FMAAK_F32 : PlusConstant<[24, 45, 45], "f32">, Needs<[FmaConstant]>;
def V_FMAMK_F16 : TimesConstant<[NA, 55, 55], "f16">;
def V_FMAAK_F16 : PlusConstant<[NA, 56, 56], "f16">;

//===--- Only in the 64-bit form ---===//

defm V_MAD_LEGACY_F32 : VOP3<[448, NA, NA], F32x3>, Needs<[MadMacF32]>;
defm V_MAD_F32 : VOP3<[449, NA, NA], F32x3>, Needs<[MadMacF32]>;
defm V_FMA_F32 : VOP3<[459, 331, 531], F32x3>;
defm V_FMA_LEGACY_F32 : VOP3<[NA, 320, 521], F32x3>, Renamed<"v_fma_dx9_zero_f32">, Obeys<"NoExtensions">;
defm V_CUBEID_F32 : VOP3<[452, 324, 524], F32x3>;
defm V_CUBESC_F32 : VOP3<[453, 325, 525], F32x3>;
defm V_CUBETC_F32 : VOP3<[454, 326, 526], F32x3>;
defm V_CUBEMA_F32 : VOP3<[455, 327, 527], F32x3>;
defm V_MIN3_F32 : VOP3<[464, 337, 537], F32x3>;
defm V_MAX3_F32 : VOP3<[467, 340, 540], F32x3>;
defm V_MED3_F32 : VOP3<[470, 343, 543], F32x3>;
defm V_MAXMIN_F32 : VOP3<[NA, NA, 606], F32x3>;
defm V_MINMAX_F32 : VOP3<[NA, NA, 607], F32x3>;
defm V_MULLIT_F32 : VOP3<[NA, 336, 536], F32x3>;
defm V_DIV_FIXUP_F32 : VOP3<[478, 351, 551], F32x3>, Obeys<"NoExtensions">;
defm V_FMA_F64 : VOP3<[460, 332, 532], F64x3>;
defm V_DIV_FIXUP_F64 : VOP3<[479, 352, 552], F64x3>;
defm V_DIV_FMAS_F32 : VOP3<[482, 367, 567], F32x3>, Effects<[], [VCC, EXEC]>, Obeys<"NoExtensions">;
defm V_DIV_FMAS_F64 : VOP3<[483, 368, 568], F64x3>, Effects<[], [VCC, EXEC]>;
defm V_ADD_F64 : VOP3<[640, 356, 807], F64x2>;
defm V_MUL_F64 : VOP3<[641, 357, 808], F64x2>;
defm V_MIN_F64 : VOP3<[642, 358, 809], F64x2>;
defm V_MAX_F64 : VOP3<[643, 359, 810], F64x2>;
defm V_LDEXP_F32 : VOP3<[648, 866, 796], Profile<"f32", ["f32", "b32"]>>;
defm V_LDEXP_F64 : VOP3<[644, 360, 811], Profile<"f64", ["f64", "b32"]>>;
defm V_TRIG_PREOP_F64 : VOP3<[658, 372, 815], Profile<"f64", ["f64", "b32"]>>;
defm V_MAD_LEGACY_F16 : VOP3<[490, NA, NA], F16x3>;
defm V_FMA_LEGACY_F16 : VOP3<[494, NA, NA], F16x3>;
defm V_DIV_FIXUP_LEGACY_F16 : VOP3<[495, NA, NA], F16x3>;
defm V_MAXMIN_F16 : VOP3<[NA, NA, 608], F16x3>;
defm V_MINMAX_F16 : VOP3<[NA, NA, 609], F16x3>;
defm V_MAD_F16 : VOP3<[515, NA, NA], HalvesF16x3>;
defm V_FMA_F16 : VOP3<[518, 843, 584], HalvesF16x3>;
defm V_DIV_FIXUP_F16 : VOP3<[519, 863, 596], HalvesF16x3>;
defm V_MIN3_F16 : VOP3<[500, 849, 585], HalvesF16x3>;
defm V_MAX3_F16 : VOP3<[503, 852, 588], HalvesF16x3>;
defm V_MED3_F16 : VOP3<[506, 855, 591], HalvesF16x3>;
defm V_MAD_I32_I24 : VOP3<[450, 322, 522], SaturatingB32x3>;
defm V_MAD_U32_U24 : VOP3<[451, 323, 523], SaturatingB32x3>;
defm V_SAD_U8 : VOP3<[473, 346, 546], SaturatingB32x3>;
defm V_SAD_HI_U8 : VOP3<[474, 347, 547], SaturatingB32x3>;
defm V_SAD_U16 : VOP3<[475, 348, 548], SaturatingB32x3>;
defm V_SAD_U32 : VOP3<[476, 349, 549], SaturatingB32x3>;
defm V_MSAD_U8 : VOP3<[484, 369, 569], SaturatingB32x3>;
defm V_BFE_U32 : VOP3<[456, 328, 528], B32x3>;
defm V_BFE_I32 : VOP3<[457, 329, 529], B32x3>;
defm V_BFI_B32 : VOP3<[458, 330, 530], B32x3>;
defm V_LERP_U8 : VOP3<[461, 333, 533], B32x3>;
defm V_ALIGNBIT_B32 : VOP3<[462, 334, 534], B32x3>;
defm V_ALIGNBYTE_B32 : VOP3<[463, 335, 535], B32x3>;
defm V_PERM_B32 : VOP3<[493, 836, 580], B32x3>;
defm V_MIN3_I32 : VOP3<[465, 338, 538], B32x3>;
defm V_MIN3_U32 : VOP3<[466, 339, 539], B32x3>;
defm V_MAX3_I32 : VOP3<[468, 341, 541], B32x3>;
defm V_MAX3_U32 : VOP3<[469, 342, 542], B32x3>;
defm V_MED3_I32 : VOP3<[471, 344, 544], B32x3>;
defm V_MED3_U32 : VOP3<[472, 345, 545], B32x3>;
defm V_MAXMIN_U32 : VOP3<[NA, NA, 610], B32x3>;
defm V_MINMAX_U32 : VOP3<[NA, NA, 611], B32x3>;
defm V_MAXMIN_I32 : VOP3<[NA, NA, 612], B32x3>;
defm V_MINMAX_I32 : VOP3<[NA, NA, 613], B32x3>;
defm V_XAD_U32 : VOP3<[499, 837, 581], B32x3>;
defm V_LSHL_ADD_U32 : VOP3<[509, 838, 582], B32x3>;
defm V_ADD_LSHL_U32 : VOP3<[510, 839, 583], B32x3>;
defm V_ADD3_U32 : VOP3<[511, 877, 597], B32x3>;
defm V_LSHL_OR_B32 : VOP3<[512, 879, 598], B32x3>;
defm V_AND_OR_B32 : VOP3<[513, 881, 599], B32x3>;
defm V_OR3_B32 : VOP3<[514, 882, 600], B32x3>;
defm V_XOR3_B32 : VOP3<[NA, 376, 576], B32x3>;
defm V_MUL_LO_U32 : VOP3<[645, 361, 812], B32x2>, Obeys<"NoExtensions">;
// The same instruction, which keeps this name when it is printed.
let isAsmOnly = true in defm V_MUL_LO_I32 : VOP3<[645, NA, NA], B32x2>;
defm V_MUL_HI_U32 : VOP3<[646, 362, 813], B32x2>, Obeys<"NoExtensions">;
defm V_MUL_HI_I32 : VOP3<[647, 364, 814], B32x2>, Obeys<"NoExtensions">;
defm V_BCNT_U32_B32 : VOP3<[651, 868, 798], B32x2>;
defm V_MBCNT_LO_U32_B32 : VOP3<[652, 869, 799], B32x2>;
defm V_MBCNT_HI_U32_B32 : VOP3<[653, 870, 800], B32x2>;
defm V_BFM_B32 : VOP3<[659, 867, 797], B32x2>;
defm V_ADD_I32 : VOP3<[668, NA, NA], SaturatingB32x2>;
defm V_SUB_I32 : VOP3<[669, NA, NA], SaturatingB32x2>;
defm V_ADD_NC_I32 : VOP3<[NA, 895, 806], SaturatingB32x2>, Also<"v_add_i32@11">;
defm V_SUB_NC_I32 : VOP3<[NA, 886, 805], SaturatingB32x2>, Also<"v_sub_i32@11">;
defm V_LSHLREV_B64 : VOP3<[655, 767, 828], Profile<"b64", ["b32", "b64"]>>, Obeys<"OneScalar">;
defm V_LSHRREV_B64 : VOP3<[656, 768, 829], Profile<"b64", ["b32", "b64"]>>, Obeys<"OneScalar">;
defm V_ASHRREV_I64 : VOP3<[657, 769, 830], Profile<"b64", ["b32", "b64"]>>, Obeys<"OneScalar">;
defm V_LSHL_ADD_U64 : VOP3<[520, NA, NA], Profile<"b64", ["b64", "b32", "b64"]>>, Needs<[GFX940]>;
defm V_QSAD_PK_U16_U8 : VOP3<[485, 370, 570], Profile<"b64", ["b64", "b32", "b64"], "clamp">>, EarlyResult;
defm V_MQSAD_PK_U16_U8 : VOP3<[486, 371, 571], Profile<"b64", ["b64", "b32", "b64"], "clamp">>, EarlyResult;
defm V_MQSAD_U32_U8 : VOP3<[487, 373, 573], Profile<"b128", ["b64", "b32", "b128"], "clamp">>, EarlyResult;
defm V_MAD_LEGACY_U16 : VOP3<[491, NA, NA], SaturatingI16x3>;
defm V_MAD_LEGACY_I16 : VOP3<[492, NA, NA], SaturatingI16x3>;
defm V_MAD_U16 : VOP3<[516, 832, 577], HalvesI16x3>;
defm V_MAD_I16 : VOP3<[517, 862, 595], HalvesI16x3>;
defm V_MIN3_I16 : VOP3<[501, 850, 586], HalvesI16x3>;
defm V_MIN3_U16 : VOP3<[502, 851, 587], HalvesI16x3>;
defm V_MAX3_I16 : VOP3<[504, 853, 589], HalvesI16x3>;
defm V_MAX3_U16 : VOP3<[505, 854, 590], HalvesI16x3>;
defm V_MED3_I16 : VOP3<[507, 856, 592], HalvesI16x3>;
defm V_MED3_U16 : VOP3<[508, 857, 593], HalvesI16x3>;
defm V_ADD_I16 : VOP3<[670, NA, NA], HalvesI16x2>;
defm V_SUB_I16 : VOP3<[671, NA, NA], HalvesI16x2>;
defm V_ADD_NC_I16 : VOP3<[NA, 781, 781], HalvesI16x2>, Also<"v_add_i16@11">;
defm V_SUB_NC_I16 : VOP3<[NA, 782, 782], HalvesI16x2>, Also<"v_sub_i16@11">;
defm V_ADD_NC_U16 : VOP3<[NA, 771, 771], HalvesI16x2>;
defm V_SUB_NC_U16 : VOP3<[NA, 772, 772], HalvesI16x2>;
defm V_AND_B16 : VOP3<[NA, NA, 866], I16x2>;
defm V_OR_B16 : VOP3<[NA, NA, 867], I16x2>;
defm V_XOR_B16 : VOP3<[NA, NA, 868], I16x2>;
defm V_MAD_U32_U16 : VOP3<[497, 883, 601], Profile<"b32", ["i16", "i16", "b32"], "op_sel clamp">>;
defm V_MAD_I32_I16 : VOP3<[498, 885, 602], Profile<"b32", ["i16", "i16", "b32"], "op_sel clamp">>;
defm V_PACK_B32_F16 : VOP3<[672, 785, 785], Profile<"b32", ["f16", "f16"], "op_sel clamp">>;
defm V_DOT2_F16_F16 : VOP3<[NA, NA, 614], Profile<"f16", ["v2f16", "v2f16", "f16"], "op_sel">>, Obeys<"WholeFactors">;
defm V_DOT2_BF16_BF16 : VOP3<[NA, NA, 615], Profile<"bf16", ["v2bf16", "v2bf16", "bf16"], "op_sel">>, Obeys<"WholeFactors">;
defm V_CVT_PK_U8_F32 : VOP3<[477, 350, 550], Profile<"b32", ["f32", "b32", "b32"]>>;
defm V_CVT_PKACCUM_U8_F32 : VOP3<[496, NA, NA], Profile<"b32", ["f32", "b32"]>>;
defm V_CVT_PK_U16_U32 : VOP3<[663, 874, 803], B32x2>;
defm V_CVT_PK_I16_I32 : VOP3<[664, 875, 804], B32x2>;
defm V_CVT_PK_I16_F32 : VOP3<[NA, NA, 774], Profile<"b32", ["f32", "f32"]>>;
defm V_CVT_PK_U16_F32 : VOP3<[NA, NA, 775], Profile<"b32", ["f32", "f32"]>>;
defm V_CVT_PKNORM_I16_F32 : VOP3<[660, 872, 801], Profile<"b32", ["f32", "f32"]>>, Renamed<"v_cvt_pk_norm_i16_f32">;
defm V_CVT_PKNORM_U16_F32 : VOP3<[661, 873, 802], Profile<"b32", ["f32", "f32"]>>, Renamed<"v_cvt_pk_norm_u16_f32">;
defm V_CVT_PKNORM_I16_F16 : VOP3<[665, 786, 786], Profile<"b32", ["f16", "f16"], "op_sel clamp">>, Renamed<"v_cvt_pk_norm_i16_f16">;
defm V_CVT_PKNORM_U16_F16 : VOP3<[666, 787, 787], Profile<"b32", ["f16", "f16"], "op_sel clamp">>, Renamed<"v_cvt_pk_norm_u16_f16">;
defm V_CVT_PK_FP8_F32 : VOP3<[674, NA, NA], Profile<"b32", ["f32", "f32"], "op_sel">>, Needs<[GFX940]>;
defm V_CVT_PK_BF8_F32 : VOP3<[675, NA, NA], Profile<"b32", ["f32", "f32"], "op_sel">>, Needs<[GFX940]>;
defm V_CVT_SR_FP8_F32 : VOP3<[676, NA, NA], Profile<"b32", ["f32", "b32"], "op_sel">>, Needs<[GFX940]>, Obeys<"SelectsByte">;
defm V_CVT_SR_BF8_F32 : VOP3<[677, NA, NA], Profile<"b32", ["f32", "b32"], "op_sel">>, Needs<[GFX940]>, Obeys<"SelectsByte">;
defm V_DIV_SCALE_F32 : VOP3B<[480, 365, 764], F32x3>, Obeys<"NoExtensions">;
defm V_DIV_SCALE_F64 : VOP3B<[481, 366, 765], F64x3>;
defm V_MAD_U64_U32 : VOP3B<[488, 374, 766], Profile<"b64", ["b32", "b32", "b64"], "clamp">>;
defm V_MAD_I64_I32 : VOP3B<[489, 375, 767], Profile<"b64", ["b32", "b32", "b64"], "clamp">>;

// These move values between lanes.
let FormatRules = "NoExtensions" in {
  def V_READLANE_B32 : Valu<"v_readlane_b32", "Vop3", [649, 864, 864], (outs Sgpr_b32:$sdst), (ins VgprOrLds:$src0, SCSrc_b32:$src1)>,
                       Effects<[]>;
  def V_WRITELANE_B32 : Valu<"v_writelane_b32", "Vop3", [650, 865, 865], (outs Vgpr_b32:$vdst),
                             (ins SSrc_b32:$src0, SCSrc_b32:$src1, Vgpr_b32:$old)>, Accumulates, Effects<[]>, Obeys<"LaneInM0">;
}
foreach n = 0...1 in {
  defvar name = ["V_PERMLANE16_B32", "V_PERMLANEX16_B32"][n];
  def name : Valu<name, "Vop3", Next<[NA, 887, 603], n>.Opcodes, (outs Vgpr_b32:$vdst),
                  (ins Vgpr_b32:$src0, SSrc_b32:$src1, SSrc_b32:$src2), "op_sel">, Obeys<"NoExtensions PermutesLanes">;
}

//===--- Comparisons ---===//

defvar FloatTests = ["F", "LT", "EQ", "LE", "GT", "LG", "GE", "O", "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT", "TRU"];
defvar IntegerTests = ["F", "LT", "EQ", "LE", "GT", "NE", "GE", "T"];

class Classifies<string type> : Profile<"b32", [type, "b32"], ""> {
  let ShortSources = (ins Of<"VSrc", type>.Operand:$src0, !if(!eq(type, "f16"), Vgpr_i16, Vgpr_b32):$src1);
}

// On GFX10, the second eight tests of half precision stand apart from the first.
multiclass FloatCompares<string type, list<int> first, int second10, list<int> classify> {
  foreach n = 0...15 in
    defm "" : Compare<FloatTests[n] # "_" # !toupper(type),
                      [!add(first[0], n), !add(!if(!lt(n, 8), first[1], !sub(second10, 8)), n), !add(first[2], n)],
                      Profile<"b32", [type, type]>, !if(!eq(n, 15), "t_" # type, "")>;
  defm "" : Compare<"CLASS_" # !toupper(type), classify, Classifies<type>>;
}

// From GFX10 on, 16-bit integers lack the tests that are always false or true.
multiclass IntegerCompares<string name, Profile profile, list<int> first> {
  foreach n = 0...7 in
    defm "" : Compare<IntegerTests[n] # "_" # name,
                      Next<!if(!and(!eq(!substr(name, 1), "16"), !or(!eq(n, 0), !eq(n, 7))), [first[0], NA, NA], first), n>.Opcodes,
                          profile>;
}

defm "" : FloatCompares<"f16", [32, 200, 0], 232, [20, 143, 125]>;
defm "" : FloatCompares<"f32", [64, 0, 16], 8, [16, 136, 126]>;
defm "" : FloatCompares<"f64", [96, 32, 32], 40, [18, 168, 127]>;
defm "" : IntegerCompares<"I16", I16x2, [160, 136, 48]>;
defm "" : IntegerCompares<"U16", I16x2, [168, 168, 56]>;
defm "" : IntegerCompares<"I32", B32x2, [192, 128, 64]>;
defm "" : IntegerCompares<"U32", B32x2, [200, 192, 72]>;
defm "" : IntegerCompares<"I64", B64x2, [224, 160, 80]>;
defm "" : IntegerCompares<"U64", B64x2, [232, 224, 88]>;

//===--- Two at once ---===//

// Half of a dual instruction. Those from opcode 16 up can only be the second half.
class Dual<int opcode, dag sources = F32x2.ShortSources> : Valu<NAME, "Vopd", [NA, NA, opcode], F32x2.Results, sources>;

def V_DUAL_FMAC_F32 : Dual<0>, Obeys<"ReadsResult">;
def V_DUAL_FMAAK_F32 : Dual<1, (ins VSrc_f32:$src0, Vgpr_f32:$src1, K_f32:$src2)>;
def V_DUAL_FMAMK_F32 : Dual<2, (ins VSrc_f32:$src0, K_f32:$src1, Vgpr_f32:$src2)>;
def V_DUAL_MUL_F32 : Dual<3>;
def V_DUAL_ADD_F32 : Dual<4>;
def V_DUAL_SUB_F32 : Dual<5>;
def V_DUAL_SUBREV_F32 : Dual<6>;
def V_DUAL_MUL_DX9_ZERO_F32 : Dual<7>;
def V_DUAL_MOV_B32 : Dual<8, B32x1.Sources>;
def V_DUAL_CNDMASK_B32 : Dual<9>, Effects<[], [VCC, EXEC]>;
def V_DUAL_MAX_F32 : Dual<10>;
def V_DUAL_MIN_F32 : Dual<11>;
def V_DUAL_DOT2ACC_F32_F16 : Dual<12, (ins VSrc_v2f16:$src0, Vgpr_v2f16:$src1)>, Obeys<"ReadsResult">;
def V_DUAL_ADD_NC_U32 : Dual<16, B32x2.ShortSources>;
def V_DUAL_LSHLREV_B32 : Dual<17, B32x2.ShortSources>;
def V_DUAL_AND_B32 : Dual<18, B32x2.ShortSources>;
