// Moves between general registers and memory, exchanges, the stack and string instructions.

foreach w = allWidths in {
  defvar n = w.Bits;
  let ReversedOpcode = !add(0x8A, w.Odd) in
  def MOV # n # rr : PairedI<w, 0x88, MR, (outs w.RC:$dst), (ins w.RC:$src), "mov">;
  let AccumulatorOpcode = !add(0xA0, w.Odd) in
  def MOV # n # rm : PairedI<w, 0x8A, RM, (outs w.RC:$dst), (ins w.Mem:$load), "mov">;
  let AccumulatorOpcode = !add(0xA2, w.Odd) in
  def MOV # n # mr : PairedI<w, 0x88, MR, (outs), (ins w.Mem:$store, w.RC:$src), "mov">;
  def MOV # n # m # w.I : PairedI<w, 0xC6, M<0>, (outs), (ins w.Mem:$store, w.Imm:$imm), "mov">;

  def XCHG # n # rr : PairedI<w, 0x86, RM, (outs w.RC:$dst, w.RC:$dst2), (ins w.RC:$old, w.RC:$old2), "xchg">, NoFold;
  def XCHG # n # rm : PairedI<w, 0x86, RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$update), "xchg">, Prints<["$update", "$dst"]>,
                      SideEffects;
  def LXADD # n : PairedI<w, 0xC0, RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$update), "xadd">, Prints<["$update", "$dst"]>,
                  TB, LOCK, SetsFlags;
  let Defs = [w.A, EFLAGS], Uses = [w.A] in
  def LCMPXCHG # n : PairedI<w, 0xB0, MR, (outs), (ins w.Mem:$update, w.RC:$src), "cmpxchg">, TB, LOCK;
}

let Defs = [EAX, EDX, EFLAGS], Uses = [EAX, EBX, ECX, EDX] in
def LCMPXCHG8B : I<0xC7, M<1>, (outs), (ins i64mem:$update), "cmpxchg8b">, TB, LOCK, Requires<[HasCX8]>;
let Defs = [RAX, RDX, EFLAGS], Uses = [RAX, RBX, RCX, RDX] in
def LCMPXCHG16B : I<0xC7, M<1>, (outs), (ins i128mem:$update), "cmpxchg16b">, TB, REX_W, LOCK, Requires<[HasCX16]>;

let isReMaterializable = true in {
  def MOV8ri : SizedI<W8, 0xB0, AddReg, (outs GR8:$dst), (ins i8imm:$imm), "mov">;
  def MOV16ri : SizedI<W16, 0xB8, AddReg, (outs GR16:$dst), (ins i16imm:$imm), "mov">;
  def MOV32ri : SizedI<W32, 0xB8, AddReg, (outs GR32:$dst), (ins i32imm:$imm), "mov">;
  def MOV64ri : SizedI<W64, 0xB8, AddReg, (outs GR64:$dst), (ins i64imm:$imm), "movabs">;
  def MOV64ri32 : SizedI<W64, 0xC7, M<0>, (outs GR64:$dst), (ins i64i32imm:$imm), "mov">;

  def LEA16r : SizedI<W16, 0x8D, RM, (outs GR16:$dst), (ins anymem:$address), "lea">;
  def LEA32r : SizedI<W32, 0x8D, RM, (outs GR32:$dst), (ins anymem:$address), "lea">, Requires<[Not64BitMode]>;
  def LEA64_32r : SizedI<W32, 0x8D, RM, (outs GR32:$dst), (ins anymem:$address), "lea">, Requires<[In64BitMode]>;
  def LEA64r : SizedI<W64, 0x8D, RM, (outs GR64:$dst), (ins anymem:$address), "lea">;
}

// Zero, and minus the carry flag, whatever the register held.
let Printed = ["$dst", "$dst"], isCodeGenOnly = true, Foldable = false, Defs = [EFLAGS] in {
  def MOV32r0 : SizedI<W32, 0x31, SameReg, (outs GR32:$dst), (ins), "xor">;
  let Uses = [EFLAGS] in
  foreach w = longWidths in def SETB_C # w.Bits # r : SizedI<w, 0x19, SameReg, (outs w.RC:$dst), (ins), "sbb">;
}

multiclass Extend<int opcode, Width to, Width from, string att, string intel> {
  defvar mnemonic = "{" # att # from.Suffix # "|" # intel # "}";
  def rr # from.Bits : SizedI<to, opcode, RM, (outs to.RC:$dst), (ins from.RC:$src), mnemonic>;
  def rm # from.Bits : SizedI<to, opcode, RM, (outs to.RC:$dst), (ins from.Mem:$load), mnemonic>;
}

foreach to = wordWidths in
  foreach from = !if(!eq(to.Bits, 16), [W8], [W8, W16]) in {
    defm MOVZX # to.Bits : Extend<!add(0xB6, from.Odd), to, from, "movz", "movzx">, TB;
    defm MOVSX # to.Bits : Extend<!add(0xBE, from.Odd), to, from, "movs", "movsx">, TB;
  }
defm MOVSX64 : Extend<0x63, W64, W32, "movs", "movsxd">;

let isCodeGenOnly = true, Foldable = false in {
  def MOVZX32rr8_NOREX : SizedI<W32, 0xB6, RM, (outs GR32_NOREX:$dst), (ins GR8_ABCD_H:$src), "{movzb|movzx}">, TB;
  def MOVSX32rr8_NOREX : SizedI<W32, 0xBE, RM, (outs GR32_NOREX:$dst), (ins GR8_ABCD_H:$src), "{movsb|movsx}">, TB;
}

class ExtendAccumulator<Width w, int opcode, string mnemonic, Register result, Register source>
    : SizedI<w, opcode, Raw, (outs), (ins), mnemonic> {
  let Suffix = "";
  let Defs = [result];
  let Uses = [source];
}

def CBW : ExtendAccumulator<W16, 0x98, "{cbtw|cbw}", AX, AL>;
def CWDE : ExtendAccumulator<W32, 0x98, "{cwtl|cwde}", EAX, AX>;
def CDQE : ExtendAccumulator<W64, 0x98, "{cltq|cdqe}", RAX, EAX>;
def CWD : ExtendAccumulator<W16, 0x99, "{cwtd|cwd}", DX, AX>;
def CDQ : ExtendAccumulator<W32, 0x99, "{cltd|cdq}", EDX, EAX>;
def CQO : ExtendAccumulator<W64, 0x99, "{cqto|cqo}", RDX, RAX>;

let Uses = [EFLAGS] in {
  foreach w = wordWidths in let Predicates = [HasCMOV] in {
    // Exchanging the sources inverts the condition.
    let isCommutable = true in
    def CMOV # w.Bits # rr : SizedI<w, 0x40, RM, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src, ccode:$cc), "cmov${cc}">, TB;
    def CMOV # w.Bits # rm : SizedI<w, 0x40, RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$load, ccode:$cc), "cmov${cc}">, TB;
  }
  let IgnoresDigit = true in {
    def SETCCr : I<0x90, M<0>, (outs GR8:$dst), (ins ccode:$cc), "set${cc}">, TB;
    def SETCCm : I<0x90, M<0>, (outs), (ins i8mem:$store, ccode:$cc), "set${cc}">, TB;
  }
}

foreach w = longWidths in {
  def BSWAP # w.Bits # r : SizedI<w, 0xC8, AddReg, (outs w.RC:$dst), (ins w.RC:$old), "bswap">, TB;
  def MOVNTI # !if(!eq(w.Bits, 64), "_64", "") # mr : SizedI<w, 0xC3, MR, (outs), (ins w.Mem:$store, w.RC:$src), "movnti">, TB,
                                                      Requires<[HasSSE2]>;
}
foreach w = wordWidths in let Predicates = [HasMOVBE] in {
  def MOVBE # w.Bits # rm : SizedI<w, 0xF0, RM, (outs w.RC:$dst), (ins w.Mem:$load), "movbe">, T8;
  def MOVBE # w.Bits # mr : SizedI<w, 0xF1, MR, (outs), (ins w.Mem:$store, w.RC:$src), "movbe">, T8;
}

// The stack's width is the mode's, and needs no prefix.
foreach w = longWidths in {
  defvar n = w.Bits;
  defvar is64 = !eq(n, 64);
  defvar sp = !if(is64, RSP, ESP);
  defvar intelSuffix = !if(is64, "q", "d");
  defvar bp = !if(is64, RBP, EBP);
  let Predicates = [!if(is64, In64BitMode, Not64BitMode)], Suffix = w.Suffix, hasSideEffects = true, Foldable = false in {
    let Defs = [sp], Uses = [sp] in {
      let mayStore = true in {
        def PUSH # n # r : I<0x50, AddReg, (outs), (ins w.RC:$src), "push">;
        def PUSH # n # rmm : I<0xFF, M<6>, (outs), (ins w.Mem:$load), "push">;
        def PUSH # n # w.I : I<0x68, Raw, (outs), (ins w.Imm:$imm), "push"> { let ByteImmediateOpcode = 0x6A; }
      }
      let mayLoad = true in {
        def POP # n # r : I<0x58, AddReg, (outs w.RC:$dst), (ins), "pop">;
        def POP # n # rmm : I<0x8F, M<0>, (outs), (ins w.Mem:$store), "pop">;
      }
    }
    let Defs = [sp], Uses = [sp, EFLAGS, DF], mayStore = true in
    def PUSHF # n : I<0x9C, Raw, (outs), (ins), "pushf{|" # intelSuffix # "}">;
    let Defs = [sp, EFLAGS, DF], Uses = [sp], mayLoad = true in
    def POPF # n : I<0x9D, Raw, (outs), (ins), "popf{|" # intelSuffix # "}">;
  }
  def LEAVE # !if(is64, "64", "") : I<0xC9, Raw, (outs), (ins), "leave">, Effects<[sp, bp], [bp]>, Loads, SideEffects,
                                    Requires<[!if(is64, In64BitMode, Not64BitMode)]>;
}

foreach w = [W8, W32, W64] in let mayStore = true, isCodeGenOnly = true in {
  let Defs = [RCX, RDI, RSI], Uses = [RCX, RDI, RSI], mayLoad = true in
  def REP_MOVS # w.Bits : PairedI<w, 0xA4, Raw, (outs), (ins), "rep movs">, XS;
  let Defs = [RCX, RDI], Uses = [w.A, RCX, RDI] in
  def REP_STOS # w.Bits : PairedI<w, 0xAA, Raw, (outs), (ins), "rep stos">, XS;
}

let Defs = [AH], Uses = [EFLAGS] in def LAHF : I<0x9F, Raw, (outs), (ins), "lahf">;
let Defs = [EFLAGS], Uses = [AH] in def SAHF8 : I<0x9E, Raw, (outs), (ins), "sahf">;
