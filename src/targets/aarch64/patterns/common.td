// What all patterns share, and the instructions that stand for several until emission. Those may use X17, which is never allocated.

def : SelectionSetup {
  let Hooks = "A64Hooks";
  let Imports = [{
import type { A64Hooks } from '../select/hooks.ts';
import { Feature } from './features.ts';
}];
}

class Named<string name> { Instruction I = !cast<Instruction>(name); }
def any_imm : Operand<i64>;

let isReMaterializable = true in {
  foreach w = widths in def CONSTANT # w.Name
      : PseudoInstruction<(outs !cast<RegisterClass>("GPR" # w.Bits # "common"):$Rd), (ins any_imm:$value)>;
  // The operand's variant says whether the address is computed or loaded from a table.
  def SYMBOL_ADDRESS : PseudoInstruction<(outs GPR64common:$Rd), (ins any_imm:$symbol)>;
  def FRAME_ADDRESS : PseudoInstruction<(outs GPR64common:$Rd), (ins GPR64sp:$object, any_imm:$offset)>;
  foreach rc = [FPR16, FPR32, FPR64, FPR128] in def LOAD_POOLED # rc.Size : PseudoInstruction<(outs rc:$Rd), (ins any_imm:$constant)>;
}

// Leaves in X0 the distance from the thread pointer to the variable.
def TLS_DESCRIPTOR : PseudoInstruction<(outs), (ins any_imm:$symbol)>, SideEffects { let Defs = [X0, X30, NZCV]; }
// Mach-O's form, which leaves the variable's address in X0.
def TLV_CALL : PseudoInstruction<(outs), (ins any_imm:$symbol)>, SideEffects { let Defs = [X0, X16, X30, NZCV]; }

// No code. It keeps the accesses on its two sides from becoming a pair.
def COMPILER_FENCE : PseudoInstruction<(outs), (ins)>, SideEffects;

// Moves the stack pointer down to `$limit`, touching the stack at each step so as not to skip a guard page.
def PROBE_STACK : PseudoInstruction<(outs), (ins GPR64:$limit, any_imm:$step)>, SideEffects, SetsFlags;

// Loops of exclusive loads and stores, between which no spill may come. The memory operand gives their size and ordering.
// An exchange sets the flags as a comparison of the old value with the expected one does.
let mayLoad = true, mayStore = true, hasSideEffects = true, Defs = [NZCV] in {
  let Constraints = "@earlyclobber $old, @earlyclobber $new" in
    def ATOMIC_UPDATE
        : PseudoInstruction<(outs GPR64common:$old, GPR64common:$new), (ins GPR64common:$address, GPR64common:$value, any_imm:$op)>;
  let Constraints = "@earlyclobber $old" in
    def ATOMIC_EXCHANGE
        : PseudoInstruction<(outs GPR64common:$old), (ins GPR64common:$address, GPR64common:$expected, GPR64common:$value)>;
  let Constraints = "@earlyclobber $low, @earlyclobber $high" in
    def ATOMIC_EXCHANGE_PAIR : PseudoInstruction<(outs GPR64common:$low, GPR64common:$high),
                                                 (ins GPR64common:$address, GPR64common:$expectedLow, GPR64common:$expectedHigh,
                                                      GPR64common:$valueLow, GPR64common:$valueHigh)>;
}

class IntUnaryNode<string opcode> : GenericNode<opcode, SDTIntToIntOp>;
def zext_low : IntUnaryNode<"G_ZEXT_LOW">;
def zext_high : IntUnaryNode<"G_ZEXT_HIGH">;
def sext_low : IntUnaryNode<"G_SEXT_LOW">;
def sext_high : IntUnaryNode<"G_SEXT_HIGH">;
def fpextend_low : GenericNode<"G_FPEXT_LOW", SDTFPToFPOp>;
def fpround_low : GenericNode<"G_FPTRUNC_LOW", SDTFPToFPOp>;
def fp_to_sint_sat : GenericNode<"G_FPTOSI_SAT", SDTFPToIntOp>;
def fp_to_uint_sat : GenericNode<"G_FPTOUI_SAT", SDTFPToIntOp>;
def fminimum : FPCommutative<"G_FMINIMUM">;
def fmaximum : FPCommutative<"G_FMAXIMUM">;

// A node, and how the names of its instructions start.
class Selects<SDPatternOperator node, string stem> {
  SDPatternOperator Node = node;
  string Stem = stem;
}

defvar floatUnaryNodes = [Selects<fneg, "FNEG">, Selects<fabs, "FABS">, Selects<fsqrt, "FSQRT">, Selects<ffloor, "FRINTM">,
                          Selects<fceil, "FRINTP">, Selects<ftrunc, "FRINTZ">, Selects<fround, "FRINTA">, Selects<froundeven, "FRINTN">,
                          Selects<frint, "FRINTX">, Selects<fnearbyint, "FRINTI">];
defvar floatBinaryNodes = [Selects<fadd, "FADD">, Selects<fsub, "FSUB">, Selects<fmul, "FMUL">, Selects<fdiv, "FDIV">,
                           Selects<fminnum, "FMINNM">, Selects<fmaxnum, "FMAXNM">, Selects<fminimum, "FMIN">, Selects<fmaximum, "FMAX">];
defvar toIntegerNodes = [Selects<fp_to_sint, "FCVTZS">, Selects<fp_to_sint_sat, "FCVTZS">, Selects<fp_to_uint, "FCVTZU">,
                         Selects<fp_to_uint_sat, "FCVTZU">];
defvar fromIntegerNodes = [Selects<sint_to_fp, "SCVTF">, Selects<uint_to_fp, "UCVTF">];
