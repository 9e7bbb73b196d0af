// Selection patterns, and the instructions that stand for several until emission. Hooks select memory accesses and all that uses flags.

def : SelectionSetup {
  let Hooks = "ArmHooks";
  let Imports = [{
import { Feature } from './features.ts';
import { isModifiedImmediate } from '../mc/immediates.ts';
import type { ArmHooks } from '../select/hooks.ts';
  }];
}

let isReMaterializable = true in {
  def CONSTANT : PseudoInstruction<(outs GPR:$Rd), (ins any_imm:$value)>;
  // The operand's variant says what is wanted of the symbol.
  def SYMBOL_VALUE : PseudoInstruction<(outs GPR:$Rd), (ins any_imm:$symbol)>;
  def FRAME_ADDRESS : PseudoInstruction<(outs GPR:$Rd), (ins GPR:$object, any_imm:$offset)>;
  foreach t = precisions in def LITERAL # t.Name : PseudoInstruction<(outs t.RC:$Fd), (ins any_imm:$value)>;
}

let hasSideEffects = true, mayLoad = true, mayStore = true, Defs = [CPSR] in {
  // Moves the stack pointer down to `$limit` or just past it, touching the stack at each step so as not to skip a guard page.
  let Constraints = "@earlyclobber $scratch" in def PROBE_STACK : PseudoInstruction<(outs GPR:$scratch), (ins GPR:$limit, any_imm:$step)>;

  // Loops of exclusive loads and stores, between which no spill may come. The memory operand gives their size.
  // An exchange sets the flags as a comparison of the old value with the expected one does.
  let Constraints = "@earlyclobber $old, @earlyclobber $new, @earlyclobber $status" in
    def ATOMIC_UPDATE : PseudoInstruction<(outs GPR:$old, GPR:$new, GPR:$status), (ins GPR:$address, GPR:$value, any_imm:$operation)>;
  let Constraints = "@earlyclobber $old, @earlyclobber $status" in
    def ATOMIC_EXCHANGE : PseudoInstruction<(outs GPR:$old, GPR:$status), (ins GPR:$address, GPR:$expected, GPR:$value)>;
  // The old value arrives in R0 and R1, and the new one waits in R2 and R3.
  let Constraints = "@earlyclobber $status", Defs = [R0, R1, CPSR], Uses = [R2, R3] in
    def ATOMIC_EXCHANGE_PAIR : PseudoInstruction<(outs UnpairedGPR:$status), (ins UnpairedGPR:$address, UnpairedGPR:$low, UnpairedGPR:$high)>;
  let Defs = [R0, R1] in def ATOMIC_LOAD_PAIR : PseudoInstruction<(outs), (ins GPR:$address)>;
}

//===--- Integers ---===//

def modified : ImmLeaf<i32, [{ return isModifiedImmediate(Imm); }]>;
def negated : ImmLeaf<i32, [{ return isModifiedImmediate(-Imm); }], SDNodeXForm<imm, [{ return -Imm | 0; }]>>;
def inverted : ImmLeaf<i32, [{ return isModifiedImmediate(~Imm); }], SDNodeXForm<imm, [{ return ~Imm; }]>>;
def halfword : ImmLeaf<i32, [{ return Imm >>> 16 === 0; }]>;
def shift_amount : ImmLeaf<i32, [{ return Imm > 0 && Imm < 32; }]>;
def shifted : ComplexPattern<i32, 2, "sources.renderShifted", [], [], 3>;
def shifted_by_register : ComplexPattern<i32, 3, "sources.renderShiftedByRegister", [], [], 2>;

let AddedComplexity = 3 in def : Pat<(i32 modified:$k), (MOVri imm:$k)>;
let AddedComplexity = 2 in def : Pat<(i32 inverted:$k), (MVNri inverted:$k)>;
def : Pat<(i32 halfword:$k), (MOVW imm:$k)>;
def : Pat<(i32 imm:$k), (CONSTANT imm:$k)>;

multiclass BinaryPatterns<SDPatternOperator op, string name> {
  let AddedComplexity = 20 in def : Pat<(op i32:$a, modified:$k), (Named<name # "ri">.I $a, imm:$k)>;
  def : Pat<(op i32:$a, i32:$b), (Named<name # "rr">.I $a, $b)>;
  def : Pat<(op i32:$a, shifted:$b), (Named<name # "rsi">.I $a, $b)>;
  def : Pat<(op i32:$a, shifted_by_register:$b), (Named<name # "rsr">.I $a, $b)>;
}
defm : BinaryPatterns<add, "ADD">;
defm : BinaryPatterns<sub, "SUB">;
defm : BinaryPatterns<and, "AND">;
defm : BinaryPatterns<or, "ORR">;
defm : BinaryPatterns<xor, "EOR">;

let AddedComplexity = 19 in {
  def : Pat<(add i32:$a, negated:$k), (SUBri $a, negated:$k)>;
  def : Pat<(sub i32:$a, negated:$k), (ADDri $a, negated:$k)>;
  def : Pat<(and i32:$a, inverted:$k), (BICri $a, inverted:$k)>;
  def : Pat<(sub modified:$k, i32:$a), (RSBri $a, imm:$k)>;
  def : Pat<(not i32:$a), (MVNrr $a)>;
  def : Pat<(not shifted:$a), (MVNrsi $a)>;
  def : Pat<(not shifted_by_register:$a), (MVNrsr $a)>;
}
def : Pat<(sub shifted:$b, i32:$a), (RSBrsi $a, $b)>;
def : Pat<(add i32:$a, (ineg i32:$b)), (SUBrr $a, $b)>;
def : Pat<(and i32:$a, (not i32:$b)), (BICrr $a, $b)>;
def : Pat<(and i32:$a, (not shifted:$b)), (BICrsi $a, $b)>;

multiclass ShiftPatterns<SDNode op, string name> {
  def : Pat<(op i32:$a, shift_amount:$k), (Named<name # "i">.I $a, imm:$k)>;
  def : Pat<(op i32:$a, i32:$b), (Named<name # "r">.I $a, $b)>;
}
defm : ShiftPatterns<shl, "LSL">;
defm : ShiftPatterns<srl, "LSR">;
defm : ShiftPatterns<sra, "ASR">;
defm : ShiftPatterns<rotr, "ROR">;

def : Pat<(mul i32:$a, i32:$b), (MUL $a, $b)>;
def : Pat<(add (mul i32:$a, i32:$b), i32:$c), (MLA $a, $b, $c)>;
def : Pat<(sub i32:$c, (mul i32:$a, i32:$b)), (MLS $a, $b, $c)>;
def : Pat<(sdiv i32:$a, i32:$b), (SDIV $a, $b)>, Requires<[HasDivide]>;
def : Pat<(udiv i32:$a, i32:$b), (UDIV $a, $b)>, Requires<[HasDivide]>;

def : Pat<(ctlz i32:$a), (CLZ $a)>;
def : Pat<(bswap i32:$a), (REV $a)>;
def : Pat<(bitreverse i32:$a), (RBIT $a)>;

let AddedComplexity = 30 in {
  def : Pat<(and i32:$a, 0xff), (UXTB $a)>;
  def : Pat<(and i32:$a, 0xffff), (UXTH $a)>;
}
def : Pat<(sext_inreg i32:$a, i8), (SXTB $a)>;
def : Pat<(sext_inreg i32:$a, i16), (SXTH $a)>;
def : Pat<(add i32:$a, (and i32:$b, 0xff)), (UXTB_ADD $a, $b)>;
def : Pat<(add i32:$a, (and i32:$b, 0xffff)), (UXTH_ADD $a, $b)>;
def : Pat<(add i32:$a, (sext_inreg i32:$b, i8)), (SXTB_ADD $a, $b)>;
def : Pat<(add i32:$a, (sext_inreg i32:$b, i16)), (SXTH_ADD $a, $b)>;

def : Pat<(brind i32:$target), (BX $target)>;
def : Pat<(trap), (UDF 0xFDEE)>;
def : Pat<(debugtrap), (BKPT 0)>;

//===--- Floating point ---===//

foreach t = precisions in {
  def : Pat<(fadd t.VT:$a, t.VT:$b), (Named<"VADD" # t.Name>.I $a, $b)>;
  def : Pat<(fsub t.VT:$a, t.VT:$b), (Named<"VSUB" # t.Name>.I $a, $b)>;
  def : Pat<(fmul t.VT:$a, t.VT:$b), (Named<"VMUL" # t.Name>.I $a, $b)>;
  def : Pat<(fdiv t.VT:$a, t.VT:$b), (Named<"VDIV" # t.Name>.I $a, $b)>;
  def : Pat<(fneg t.VT:$a), (Named<"VNEG" # t.Name>.I $a)>;
  def : Pat<(fabs t.VT:$a), (Named<"VABS" # t.Name>.I $a)>;
  def : Pat<(fsqrt t.VT:$a), (Named<"VSQRT" # t.Name>.I $a)>;
  // These round the product too.
  def : Pat<(fneg (fmul t.VT:$a, t.VT:$b)), (Named<"VNMUL" # t.Name>.I $a, $b)>;
  def : Pat<(fadd t.VT:$c, (fmul t.VT:$a, t.VT:$b)), (Named<"VMLA" # t.Name>.I $c, $a, $b)>;
  def : Pat<(fsub t.VT:$c, (fmul t.VT:$a, t.VT:$b)), (Named<"VMLS" # t.Name>.I $c, $a, $b)>;
  def : Pat<(fma t.VT:$a, t.VT:$b, t.VT:$c), (Named<"VFMA" # t.Name>.I $c, $a, $b)>, Requires<[HasVFP4]>;

  def : Pat<(t.VT (sint_to_fp i32:$a)), (Named<"VSITO" # t.Name>.I (VMOVSR $a))>;
  def : Pat<(t.VT (uint_to_fp i32:$a)), (Named<"VUITO" # t.Name>.I (VMOVSR $a))>;
  def : Pat<(i32 (fp_to_sint t.VT:$a)), (VMOVRS (Named<"VTOSI" # t.Name>.I $a))>;
  def : Pat<(i32 (fp_to_uint t.VT:$a)), (VMOVRS (Named<"VTOUI" # t.Name>.I $a))>;
}
def : Pat<(f64 (fpextend f32:$a)), (VCVTDS $a)>;
def : Pat<(f32 (fpround f64:$a)), (VCVTSD $a)>;
def : Pat<(f32 (bitconvert i32:$a)), (VMOVSR $a)>;
def : Pat<(i32 (bitconvert f32:$a)), (VMOVRS $a)>;

// For the rounding mode. The assembler has its own forms of these.
let isCodeGenOnly = true, hasSideEffects = true in {
  def READ_FPSCR : Conditional<(outs GPR:$Rt), (ins), "vmrs", "$Rt, fpscr"> {
    bits<4> Rt;
    let Body = {0b111011110001, Rt, 0b101000010000};
  }
  let Defs = [FPSCR] in def WRITE_FPSCR : Conditional<(outs), (ins GPR:$Rt), "vmsr", "fpscr, $Rt"> {
    bits<4> Rt;
    let Body = {0b111011100001, Rt, 0b101000010000};
  }
}
