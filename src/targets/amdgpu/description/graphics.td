// Images, interpolation and exports.

// The parts of a mnemonic say what its address holds: see mc/images.ts.
class Image<list<int> opcodes, dag sampler, bit hasD16>
    : GpuInstruction<NAME, "Mimg", "Vmem", opcodes, (outs), !con((ins ImageData:$vdata, ImageAddress:$vaddr, Sgpr_b256:$srsrc), sampler),
                     "dmask dim unorm cache r128 a16 tfe lwe da" # !if(hasD16, " d16", "")> {
  let Required = [Images];
}

class ImageAccess<list<int> opcodes, bit hasD16 = true> : Image<opcodes, (ins), hasD16>;
class ImageAtomic<list<int> opcodes> : Image<opcodes, (ins), false>, Obeys<"ImageAtomic">;
class Sample<list<int> opcodes, bit hasD16 = true> : Image<opcodes, (ins Sgpr_b128:$ssamp), hasD16> { let Required = [Graphics]; }
class Gather<list<int> opcodes> : Sample<opcodes>, Obeys<"Gather">;

class IntersectRay<list<int> opcodes>
    : GpuInstruction<NAME, "Mimg", "Vmem", opcodes, (outs), (ins Vgpr_b128:$vdata, ImageAddress:$vaddr, Sgpr_b128:$srsrc), "a16">,
      Obeys<"IntersectsRay"> {
  let Fixed = (ops 15:$dmask, 1:$unorm, 1:$r128);
}

def IMAGE_LOAD : ImageAccess<[0, 0, 0]>;
def IMAGE_LOAD_MIP : ImageAccess<[1, 1, 1]>;
def IMAGE_LOAD_PCK : ImageAccess<[2, 2, 2], false>;
def IMAGE_LOAD_PCK_SGN : ImageAccess<[3, 3, 3], false>;
def IMAGE_LOAD_MIP_PCK : ImageAccess<[4, 4, 4], false>;
def IMAGE_LOAD_MIP_PCK_SGN : ImageAccess<[5, 5, 5], false>;
def IMAGE_STORE : ImageAccess<[8, 8, 6]>;
def IMAGE_STORE_MIP : ImageAccess<[9, 9, 7]>;
def IMAGE_STORE_PCK : ImageAccess<[10, 10, 8], false>;
def IMAGE_STORE_MIP_PCK : ImageAccess<[11, 11, 9], false>;
def IMAGE_GET_RESINFO : ImageAccess<[14, 14, 23], false>;
def IMAGE_MSAA_LOAD : ImageAccess<[NA, 128, 24]>, Obeys<"Multisampled">;
def IMAGE_ATOMIC_SWAP : ImageAtomic<[16, 15, 10]>;
def IMAGE_ATOMIC_CMPSWAP : ImageAtomic<[17, 16, 11]>;
def IMAGE_ATOMIC_ADD : ImageAtomic<[18, 17, 12]>;
def IMAGE_ATOMIC_SUB : ImageAtomic<[19, 18, 13]>;
def IMAGE_ATOMIC_SMIN : ImageAtomic<[20, 20, 14]>;
def IMAGE_ATOMIC_UMIN : ImageAtomic<[21, 21, 15]>;
def IMAGE_ATOMIC_SMAX : ImageAtomic<[22, 22, 16]>;
def IMAGE_ATOMIC_UMAX : ImageAtomic<[23, 23, 17]>;
def IMAGE_ATOMIC_AND : ImageAtomic<[24, 24, 18]>;
def IMAGE_ATOMIC_OR : ImageAtomic<[25, 25, 19]>;
def IMAGE_ATOMIC_XOR : ImageAtomic<[26, 26, 20]>;
def IMAGE_ATOMIC_INC : ImageAtomic<[27, 27, 21]>;
def IMAGE_ATOMIC_DEC : ImageAtomic<[28, 28, 22]>;
def IMAGE_ATOMIC_FCMPSWAP : ImageAtomic<[NA, 29, NA]>;
def IMAGE_ATOMIC_FMIN : ImageAtomic<[NA, 30, NA]>;
def IMAGE_ATOMIC_FMAX : ImageAtomic<[NA, 31, NA]>;
def IMAGE_SAMPLE : Sample<[32, 32, 27]>, Needs<[Images]>;
def IMAGE_SAMPLE_CL : Sample<[33, 33, 64]>;
def IMAGE_SAMPLE_D : Sample<[34, 34, 28]>;
def IMAGE_SAMPLE_D_CL : Sample<[35, 35, 65]>;
def IMAGE_SAMPLE_L : Sample<[36, 36, 29]>;
def IMAGE_SAMPLE_B : Sample<[37, 37, 30]>;
def IMAGE_SAMPLE_B_CL : Sample<[38, 38, 66]>;
def IMAGE_SAMPLE_LZ : Sample<[39, 39, 31]>;
def IMAGE_SAMPLE_C : Sample<[40, 40, 32]>;
def IMAGE_SAMPLE_C_CL : Sample<[41, 41, 67]>;
def IMAGE_SAMPLE_C_D : Sample<[42, 42, 33]>;
def IMAGE_SAMPLE_C_D_CL : Sample<[43, 43, 68]>;
def IMAGE_SAMPLE_C_L : Sample<[44, 44, 34]>;
def IMAGE_SAMPLE_C_B : Sample<[45, 45, 35]>;
def IMAGE_SAMPLE_C_B_CL : Sample<[46, 46, 69]>;
def IMAGE_SAMPLE_C_LZ : Sample<[47, 47, 36]>;
def IMAGE_SAMPLE_O : Sample<[48, 48, 37]>;
def IMAGE_SAMPLE_CL_O : Sample<[49, 49, 70]>;
def IMAGE_SAMPLE_D_O : Sample<[50, 50, 38]>;
def IMAGE_SAMPLE_D_CL_O : Sample<[51, 51, 71]>;
def IMAGE_SAMPLE_L_O : Sample<[52, 52, 39]>;
def IMAGE_SAMPLE_B_O : Sample<[53, 53, 40]>;
def IMAGE_SAMPLE_B_CL_O : Sample<[54, 54, 72]>;
def IMAGE_SAMPLE_LZ_O : Sample<[55, 55, 41]>;
def IMAGE_SAMPLE_C_O : Sample<[56, 56, 42]>;
def IMAGE_SAMPLE_C_CL_O : Sample<[57, 57, 73]>;
def IMAGE_SAMPLE_C_D_O : Sample<[58, 58, 43]>;
def IMAGE_SAMPLE_C_D_CL_O : Sample<[59, 59, 74]>;
def IMAGE_SAMPLE_C_L_O : Sample<[60, 60, 44]>;
def IMAGE_SAMPLE_C_B_O : Sample<[61, 61, 45]>;
def IMAGE_SAMPLE_C_B_CL_O : Sample<[62, 62, 75]>;
def IMAGE_SAMPLE_C_LZ_O : Sample<[63, 63, 46]>;
def IMAGE_GET_LOD : Sample<[96, 96, 56], false>;
def IMAGE_SAMPLE_CD : Sample<[104, 104, NA]>;
def IMAGE_SAMPLE_CD_CL : Sample<[105, 105, NA]>;
def IMAGE_SAMPLE_C_CD : Sample<[106, 106, NA]>;
def IMAGE_SAMPLE_C_CD_CL : Sample<[107, 107, NA]>;
def IMAGE_SAMPLE_CD_O : Sample<[108, 108, NA]>;
def IMAGE_SAMPLE_CD_CL_O : Sample<[109, 109, NA]>;
def IMAGE_SAMPLE_C_CD_O : Sample<[110, 110, NA]>;
def IMAGE_SAMPLE_C_CD_CL_O : Sample<[111, 111, NA]>;
def IMAGE_SAMPLE_D_G16 : Sample<[NA, 162, 57]>;
def IMAGE_SAMPLE_D_CL_G16 : Sample<[NA, 163, 95]>;
def IMAGE_SAMPLE_C_D_G16 : Sample<[NA, 170, 58]>;
def IMAGE_SAMPLE_C_D_CL_G16 : Sample<[NA, 171, 84]>;
def IMAGE_SAMPLE_D_O_G16 : Sample<[NA, 178, 59]>;
def IMAGE_SAMPLE_D_CL_O_G16 : Sample<[NA, 179, 85]>;
def IMAGE_SAMPLE_C_D_O_G16 : Sample<[NA, 186, 60]>;
def IMAGE_SAMPLE_C_D_CL_O_G16 : Sample<[NA, 187, 86]>;
def IMAGE_SAMPLE_CD_G16 : Sample<[NA, 232, NA]>;
def IMAGE_SAMPLE_CD_CL_G16 : Sample<[NA, 233, NA]>;
def IMAGE_SAMPLE_C_CD_G16 : Sample<[NA, 234, NA]>;
def IMAGE_SAMPLE_C_CD_CL_G16 : Sample<[NA, 235, NA]>;
def IMAGE_SAMPLE_CD_O_G16 : Sample<[NA, 236, NA]>;
def IMAGE_SAMPLE_CD_CL_O_G16 : Sample<[NA, 237, NA]>;
def IMAGE_SAMPLE_C_CD_O_G16 : Sample<[NA, 238, NA]>;
def IMAGE_SAMPLE_C_CD_CL_O_G16 : Sample<[NA, 239, NA]>;
def IMAGE_GATHER4 : Gather<[64, 64, 47]>;
def IMAGE_GATHER4_CL : Gather<[65, 65, 96]>;
def IMAGE_GATHER4H : Gather<[66, 97, 144]>;
def IMAGE_GATHER4_L : Gather<[68, 68, 48]>;
def IMAGE_GATHER4_B : Gather<[69, 69, 49]>;
def IMAGE_GATHER4_B_CL : Gather<[70, 70, 97]>;
def IMAGE_GATHER4_LZ : Gather<[71, 71, 50]>;
def IMAGE_GATHER4_C : Gather<[72, 72, 51]>;
def IMAGE_GATHER4_C_CL : Gather<[73, 73, 98]>;
def IMAGE_GATHER4_C_L : Gather<[76, 76, 99]>;
def IMAGE_GATHER4_C_B : Gather<[77, 77, 100]>;
def IMAGE_GATHER4_C_B_CL : Gather<[78, 78, 101]>;
def IMAGE_GATHER4_C_LZ : Gather<[79, 79, 52]>;
def IMAGE_GATHER4_O : Gather<[80, 80, 53]>;
def IMAGE_GATHER4_CL_O : Gather<[81, 81, NA]>;
def IMAGE_GATHER4_L_O : Gather<[84, 84, NA]>;
def IMAGE_GATHER4_B_O : Gather<[85, 85, NA]>;
def IMAGE_GATHER4_B_CL_O : Gather<[86, 86, NA]>;
def IMAGE_GATHER4_LZ_O : Gather<[87, 87, 54]>;
def IMAGE_GATHER4_C_O : Gather<[88, 88, NA]>;
def IMAGE_GATHER4_C_CL_O : Gather<[89, 89, NA]>;
def IMAGE_GATHER4_C_L_O : Gather<[92, 92, NA]>;
def IMAGE_GATHER4_C_B_O : Gather<[93, 93, NA]>;
def IMAGE_GATHER4_C_B_CL_O : Gather<[94, 94, NA]>;
def IMAGE_GATHER4_C_LZ_O : Gather<[95, 95, 55]>;
def IMAGE_BVH_INTERSECT_RAY : IntersectRay<[NA, 230, 25]>;
def IMAGE_BVH64_INTERSECT_RAY : IntersectRay<[NA, 231, 26]>;

//===--- Interpolation ---===//

class LongInterpolation<string name, list<int> opcodes, dag sources, string modifiers>
    : Valu<name, "Vop3", opcodes, (outs Vgpr_f32:$vdst), sources, modifiers>, Needs<[Graphics]>, Effects<[], [M0, EXEC]>;

multiclass Interpolation<int opcode, dag short, dag long> {
  defvar attribute = (ins AttributeOperand:$attribute);
  def _e32 : Valu<NAME, "Vintrp", [opcode, opcode, NA], (outs Vgpr_f32:$vdst), !con(short, attribute)>, Needs<[Graphics]>;
  def _e64 : LongInterpolation<NAME, Next<[624, 512, NA], opcode>.Opcodes, !con(long, attribute), "clamp omod">;
}

defm V_INTERP_P1_F32 : Interpolation<0, (ins Vgpr_f32:$src1), (ins Vgpr_f32:$src1)>;
defm V_INTERP_P2_F32 : Interpolation<1, (ins Vgpr_f32:$src1), (ins Vgpr_f32:$src1)>;
defm V_INTERP_MOV_F32 : Interpolation<2, (ins ParameterOperand:$simm16), (ins ParameterOperand:$simm16)>;

class HalfInterpolation<list<int> opcodes, dag third, string modifiers>
    : LongInterpolation<NAME, opcodes, !con((ins Vgpr_f32:$src1, AttributeOperand:$attribute), third), modifiers>;

def V_INTERP_P1LL_F16 : HalfInterpolation<[628, 834, NA], (ins), "high clamp omod">;
def V_INTERP_P1LV_F16 : HalfInterpolation<[629, 835, NA], (ins Vgpr_f32:$src2), "high clamp omod">;
def V_INTERP_P2_LEGACY_F16 : HalfInterpolation<[630, NA, NA], (ins Vgpr_f32:$src2), "high clamp">;
def V_INTERP_P2_F16 : HalfInterpolation<[631, 858, NA], (ins Vgpr_f32:$src2), "high clamp">;

foreach n = 0...5 in {
  defvar name = "V_INTERP_" # ["P10_F32", "P2_F32", "P10_F16_F32", "P2_F16_F32", "P10_RTZ_F16_F32", "P2_RTZ_F16_F32"][n];
  def name # _gfx11 : Valu<name, "Vinterp", [NA, NA, n], (outs Vgpr_f32:$vdst), (ins Vgpr_f32:$src0, Vgpr_f32:$src1, Vgpr_f32:$src2),
                           !if(!lt(n, 2), "clamp wait_exp", "clamp op_sel wait_exp")>;
}

class LdsDirect<int opcode, dag sources>
    : GpuInstruction<NAME, "Ldsdir", "Lds", [NA, NA, opcode], (outs Vgpr_b32:$vdst), sources, "wait_vdst">;

def LDS_PARAM_LOAD : LdsDirect<0, (ins AttributeOperand:$attribute)>;
def LDS_DIRECT_LOAD : LdsDirect<1, (ins)>;

//===--- Exports ---===//

class Export<list<int> opcodes, string modifiers>
    : GpuInstruction<"exp", "Exp", "", opcodes, (outs),
                     (ins ExportTargetOperand:$simm16, ExportSource:$src0, ExportSource:$src1, ExportSource:$src2, ExportSource:$vdata),
                     modifiers>, Needs<[Graphics]>;

def EXP : Export<[0, 0, NA], "done compr vm">;
def EXP_gfx11 : Export<[NA, NA, 0], "done row_en">;
