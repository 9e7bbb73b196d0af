// Branches, calls, traps, fences and hints.

let isTerminator = true, isBranch = true in {
  // The opcodes are those of the short forms.
  let isBarrier = true in def JMP : I<0xEB, Raw, (outs), (ins brtarget:$target), "jmp">;
  let Uses = [EFLAGS] in def JCC : I<0x70, Raw, (outs), (ins brtarget:$target, ccode:$cc), "j${cc}">;
}

// Addresses are as wide as the mode's, and need no prefix.
foreach w = longWidths in {
  defvar n = w.Bits;
  defvar is64 = !eq(n, 64);
  defvar only64 = !if(is64, "64", "");
  let Predicates = [!if(is64, In64BitMode, Not64BitMode)], Suffix = w.Suffix in {
    let isTerminator = true, isBranch = true, isBarrier = true in {
      def JMP # n # r : I<0xFF, M<4>, (outs), (ins w.RC:$target), "jmp">, Prints<["*$target"]>;
      def JMP # n # m : I<0xFF, M<4>, (outs), (ins w.Mem:$load), "jmp">, Prints<["*$load"]>;
    }

    let isCall = true, hasSideEffects = true, mayLoad = true, mayStore = true in {
      let Defs = [EFLAGS] in {
        def CALL # only64 # pcrel32 : I<0xE8, Raw, (outs), (ins calltarget:$target, variable_ops:$rest), "call">;
        def CALL # n # r : I<0xFF, M<2>, (outs), (ins w.RC:$target, variable_ops:$rest), "call">, Prints<["*$target"]>;
        def CALL # n # m : I<0xFF, M<2>, (outs), (ins w.Mem:$load, variable_ops:$rest), "call">, Prints<["*$load"]>;
      }
      let isReturn = true, isTerminator = true, isBarrier = true, isCodeGenOnly = true, Foldable = false in {
        def TAILJMPd # only64 : I<0xEB, Raw, (outs), (ins brtarget:$target, variable_ops:$rest), "jmp"> { let AsmString = "jmp\t$target"; }
        def TAILJMPr # only64 : I<0xFF, M<4>, (outs), (ins !if(is64, GR64_TC, GR32_TC):$target, variable_ops:$rest), "jmp">,
                                Prints<["*$target"]>;
        def TAILJMPm # only64 : I<0xFF, M<4>, (outs), (ins w.Mem:$load, variable_ops:$rest), "jmp">, Prints<["*$load"]>;
      }
    }

    let isReturn = true, isTerminator = true, isBarrier = true in {
      def RET # n : I<0xC3, Raw, (outs), (ins variable_ops:$rest), "ret">;
      def RETI # n : I<0xC2, Raw, (outs), (ins u16imm:$imm, variable_ops:$rest), "ret">;
    }
  }
}

class Bare<int opcode, string mnemonic, Format format = Raw> : I<opcode, format, (outs), (ins), mnemonic>, SideEffects;

def NOOP : Bare<0x90, "nop">;
def PAUSE : Bare<0x90, "pause">, XS;
def TRAP : Bare<0x0B, "ud2">, TB;
def INT3 : Bare<0xCC, "int3">;
def HLT : Bare<0xF4, "hlt">;
def ENDBR64 : Bare<0x1E, "endbr64", Fixed<0xFA>>, TB, XS;
def ENDBR32 : Bare<0x1E, "endbr32", Fixed<0xFB>>, TB, XS;
def UD1Lm : SizedI<W32, 0xB9, RM, (outs), (ins GR32:$src, i32mem:$address), "ud1">, TB, SideEffects;

// Prefixes on their own, which pad the sequences that reach thread-local storage to the length that linkers expect.
def DATA16_PREFIX : Bare<0x66, "data16">;
def REX64_PREFIX : Bare<0x48, "rex64">, Requires<[In64BitMode]>;

let Defs = [EAX, EDX] in def RDTSC : Bare<0x31, "rdtsc">, TB;
let Defs = [EAX, ECX, EDX] in def RDTSCP : Bare<0x01, "rdtscp", Fixed<0xF9>>, TB;
let Defs = [EAX, EDX], Uses = [ECX] in def XGETBV : Bare<0x01, "xgetbv", Fixed<0xD0>>, TB;
let Defs = [EAX, EBX, ECX, EDX], Uses = [EAX, ECX] in def CPUID : Bare<0xA2, "cpuid">, TB;

let Map = 1, hasSideEffects = true in {
  let mayLoad = true, mayStore = true in {
    def LFENCE : Bare<0xAE, "lfence", Fixed<0xE8>>, Requires<[HasSSE2]>;
    def MFENCE : Bare<0xAE, "mfence", Fixed<0xF0>>, Requires<[HasSSE2]>;
    def SFENCE : Bare<0xAE, "sfence", Fixed<0xF8>>, Requires<[HasSSE1]>;
  }
  def CLFLUSH : I<0xAE, M<7>, (outs), (ins i8mem:$update), "clflush">, Requires<[HasSSE2]>;
  def PREFETCHW : I<0x0D, M<1>, (outs), (ins i8mem:$address), "prefetchw">, Requires<[HasPRFCHW]>;
  let Predicates = [HasSSE1] in {
    def LDMXCSR : I<0xAE, M<2>, (outs), (ins i32mem:$load), "ldmxcsr">, Effects<[MXCSR]>;
    def STMXCSR : I<0xAE, M<3>, (outs), (ins i32mem:$store), "stmxcsr">, Rounds;
    defvar levels = ["NTA", "T0", "T1", "T2"];
    foreach n = 0...3 in def PREFETCH # levels[n] : I<0x18, M<n>, (outs), (ins i8mem:$address), "prefetch" # !tolower(levels[n])>;
  }
}
