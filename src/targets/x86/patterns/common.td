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
foreach w = longWidths in
  def TLS_CALL # w.Bits : PseudoInstruction<(outs), (ins i32imm:$symbol, variable_ops:$rest)>, SideEffects, SetsFlags {
    let isCall = true;
  }

// The address of the GOT in 32-bit mode, where only a call can tell where the code is.
def GOT_BASE32 : PseudoInstruction<(outs GR32:$dst), (ins)>, SetsFlags { let Uses = [ESP]; }

// Moves the stack pointer down to `$limit` or just past it, touching the stack at each step so as not to skip a guard page.
foreach w = longWidths in
  def PROBE_STACK # w.Bits : PseudoInstruction<(outs), (ins w.RC:$limit, i32imm:$step)>, SideEffects, SetsFlags;

def UBSAN_TRAP : PseudoInstruction<(outs), (ins i32imm:$kind)>, SideEffects;

// `__builtin_setjmp` and `__builtin_longjmp`. The buffer holds the frame pointer, the address to resume at, and the stack pointer.
let Uses = [RDI] in {
  def SET_JUMP : PseudoInstruction<(outs), (ins)>, SideEffects {
    let Defs = [RAX, RCX, RDX, RBX, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, EFLAGS] #
               !foreach(n, !range(16), !cast<Register>("XMM" # n));
  }
  def LONG_JUMP : PseudoInstruction<(outs), (ins)>, SideEffects;
}
