// What all of x86's patterns share, and the instructions that exist only for the selector.

def : SelectionSetup {
  let Hooks = "X86Hooks";
  let Imports = [{
import type { X86Hooks } from '../select/hooks.ts';
import { Feature } from './features.ts';
}];
}

// The address of a load or store.
def addr : ComplexPattern<iPTR, 5, "addresses.renderAccess">;
// A floating-point or vector constant other than zero, as the address of its copy in the constant pool.
class Pooled<ValueType type> : ComplexPattern<type, 5, "addresses.renderPooled", [], [], 4>;

// Moves `$src` to `$dst` if the condition holds, by a branch around the move. It moves the whole register, whatever the class.
def CMOV_XMM : PseudoInstruction<(outs FR32:$dst), (ins FR32:$old, FR32:$src, ccode:$cc)> {
  let Constraints = "$old = $dst";
  let Uses = [EFLAGS];
}

// Calls __tls_get_addr with the very bytes that linkers recognise. The operand's variant says which model.
def TLS_CALL64 : PseudoInstruction<(outs), (ins i32imm:$symbol, variable_ops:$rest)> {
  let Defs = [EFLAGS];
  let isCall = true;
  let hasSideEffects = true;
}

// Moves the stack pointer down to `$limit` or just past it, touching the stack at each step so as not to skip a guard page.
foreach w = longWidths in
  def PROBE_STACK # w.Bits : PseudoInstruction<(outs), (ins w.RC:$limit, i32imm:$step)>, SideEffects, SetsFlags;

def UBSAN_TRAP : PseudoInstruction<(outs), (ins i32imm:$kind)>, SideEffects;

// These instructions keep their result's other lanes, and so wait for whatever last wrote it. The tie says what that was.
class InPlace<int opcode, string mnemonic, RegisterClass to, RegisterClass from = to, dag more = (ins)>
    : I<opcode, SameReg, (outs to:$dst), !con((ins from:$old), more), mnemonic>, CodeGenOnly, NoFold {
  let Printed = ["$dst", "$dst"] # !if(!empty(more), []<string>, ["$imm"]);
}

foreach p = [ScalarSingle, ScalarDouble] in let Map = 1, Prefix = p.Prefix in {
  def SQRT # p.Name # _InPlace : InPlace<0x51, "sqrt" # p.Lower, p.RC>;
  foreach w = longWidths in let W = !eq(w.Bits, 64) in
    def CVTSI # w.Bits # "2" # p.Name # _Over : I<0x2A, RM, (outs p.RC:$dst), (ins p.RC:$old, w.RC:$src), "cvtsi2" # p.Lower>,
                                                CodeGenOnly, NoFold;
}
def CVTSS2SD_InPlace : InPlace<0x5A, "cvtss2sd", FR64, FR32>, TB, XS;
def CVTSD2SS_InPlace : InPlace<0x5A, "cvtsd2ss", FR32, FR64>, TB, XD;
def ROUNDSS_InPlace : InPlace<0x0A, "roundss", FR32, FR32, (ins u8imm:$imm)>, TA, PD;
def ROUNDSD_InPlace : InPlace<0x0B, "roundsd", FR64, FR64, (ins u8imm:$imm)>, TA, PD;
