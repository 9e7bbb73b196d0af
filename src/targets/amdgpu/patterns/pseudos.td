// Instructions that only the compiler has.

def : SelectionSetup {
  let Hooks = "GpuHooks";
  let Imports = [{
import { InstFlag } from '../../../mir/opcodes.ts';
import type { GpuHooks } from '../select/hooks.ts';
}];
  let BanksFollowTypes = false;
}

class Named<string name> { Instruction I = !cast<Instruction>(name); }
def any_imm : Operand<i64>;

let isReMaterializable = true in {
  def SCALAR_CONSTANT32 : PseudoInstruction<(outs SGPR_32:$result), (ins any_imm:$bits)>;
  def SCALAR_CONSTANT64 : PseudoInstruction<(outs SReg_64:$result), (ins any_imm:$bits)>;
  def VECTOR_CONSTANT32 : PseudoInstruction<(outs VGPR_32:$result), (ins any_imm:$bits)>;
  def VECTOR_CONSTANT64 : PseudoInstruction<(outs VReg_64:$result), (ins any_imm:$bits)>;
}

let Defs = [SCC] in {
  def FRAME_ADDRESS : PseudoInstruction<(outs SGPR_32:$result), (ins any_imm:$object)>;
  // Relative to the program counter. The symbol has the variant of the low half.
  def SYMBOL_ADDRESS : PseudoInstruction<(outs SGPR_64:$result), (ins any_imm:$symbol)>;
}

// Until banks are chosen: a copy that brings a uniform value from the vector unit to the scalar one.
def SCALAR_IF_UNIFORM : PseudoInstruction<(outs VS_32:$result), (ins VS_32:$value)>;

// Until the wave's path is made: the lanes in the mask branch, and the others go on.
let isTerminator = true, isBranch = true in def BRANCH_LANES : PseudoInstruction<(outs), (ins LaneMask:$lanes, any_imm:$target)>;

let isCall = true, hasSideEffects = true in def CALL : PseudoInstruction<(outs), (ins SGPR_64:$callee, variable_ops)>;
let isReturn = true, isTerminator = true, isBarrier = true in def RETURN : PseudoInstruction<(outs), (ins variable_ops)>;

let hasSideEffects = true, mayLoad = true, mayStore = true in {
  // Waits only for those of its counters that have something outstanding.
  def S_WAITCNT_soft : PseudoInstruction<(outs), (ins any_imm:$counters)>;
  // No access moves across it.
  def ORDERING_POINT : PseudoInstruction<(outs), (ins)>;
}

// A matrix product's result may overlap no source but the sum, and that only exactly.
foreach name = ["F32_32X32X1_2B_F32", "F32_16X16X1_4B_F32", "F32_4X4X1_16B_F32", "F32_32X32X2_F32", "F32_16X16X4_F32",
                "F32_32X32X4_2B_F16", "F32_16X16X4_4B_F16", "F32_4X4X4_16B_F16", "F32_32X32X8_F16", "F32_16X16X16_F16",
                "F32_32X32X4_2B_BF16", "F32_16X16X4_4B_BF16", "F32_4X4X4_16B_BF16", "F32_32X32X8_BF16", "F32_16X16X16_BF16",
                "I32_32X32X4_2B_I8", "I32_16X16X4_4B_I8", "I32_4X4X4_16B_I8", "I32_32X32X16_I8", "I32_16X16X32_I8",
                "F64_16X16X4_F64", "F64_4X4X4_4B_F64", "F32_16X16X8_XF32", "F32_32X32X4_XF32"] #
               !listflatten(!foreach(pair, ["BF8_BF8", "BF8_FP8", "FP8_BF8", "FP8_FP8"], ["F32_16X16X32_" # pair, "F32_32X32X16_" # pair])) in {
  defvar real = Named<"V_MFMA_" # name>.I;
  def V_MFMA_ # name # _tied : PseudoInstruction<real.OutOperandList, real.InOperandList> { let Constraints = "$src2 = $vdst"; }
}
