// General-purpose instructions that only assembly asks for. Where the compiler has one with the same text, the assembler takes that.
// RSP, RCX and the like stand for their low halves in 32-bit mode.

class MovesStack { list<Register> Defs = [RSP]; list<Register> Uses = [RSP]; }
class Push<int opcode, Format format, dag sources, string mnemonic = "push">
    : I<opcode, format, (outs), sources, mnemonic>, MovesStack, Stores, SideEffects;
class Pop<int opcode, Format format, dag results, dag sources = (ins), string mnemonic = "pop">
    : I<opcode, format, results, sources, mnemonic>, MovesStack, Loads, SideEffects;

// For an instruction whose operands are as wide as the mode's unless a prefix makes them words.
class StackSized<Width w> {
  bit OpSize16 = !eq(w.Bits, 16);
  string Suffix = w.Suffix;
  list<Predicate> Predicates = !cond(!eq(w.Bits, 64): [In64BitMode], !eq(w.Bits, 32): [Not64BitMode], true: []<FeaturePredicate>);
}

class Jumps { bit isTerminator = true; bit isBranch = true; }
class JumpsAway : Jumps { bit isBarrier = true; }
class Calls : MovesStack, SideEffects, Loads, Stores { bit isCall = true; }
class Returns : MovesStack, SideEffects, Loads { bit isReturn = true; bit isTerminator = true; bit isBarrier = true; }

// `defs` and `uses` leave out the direction flag.
class StringI<Width w, int opcode, string roles, dag operands, string stem, list<string> printed, list<Register> defs, list<Register> uses = []>
    : PairedI<w, opcode, Format<roles>, (outs), operands, stem # "{|" # !if(!eq(w.Bits, 32), "d", w.Suffix) # "}">, Prints<printed>,
      Effects<defs, uses # [DF]>;

// A move between the accumulator and an address that follows the opcode.
multiclass MoveAbsolute<Width w, int addressBits, string mnemonic> {
  defvar offset = !cast<MemoryOperand>("offset" # w.Bytes);
  defvar a = "%" # w.A.AsmName;
  let AddressBits = addressBits in {
    def ao # addressBits : PairedI<w, 0xA0, Addressed, (outs), (ins offset:$load), mnemonic>, Prints<[a, "$load"]>, Effects<[w.A]>;
    def o # addressBits # "a" : PairedI<w, 0xA2, Addressed, (outs), (ins offset:$store), mnemonic>, Prints<["$store", a]>, Effects<[], [w.A]>;
  }
}

let isAsmOnly = true in {
  def LOCK_PREFIX : Bare<0xF0, "lock">;
  def REPNE_PREFIX : Bare<0xF2, "repne">, Effects<[RCX], [RCX, DF]>;
  def REP_PREFIX : Bare<0xF3, "rep">, Effects<[RCX], [RCX, DF]>;
  def XACQUIRE_PREFIX : Bare<0xF2, "xacquire">;
  def XRELEASE_PREFIX : Bare<0xF3, "xrelease">;
  def ADDR32_PREFIX : Bare<0x67, "addr32">, Only64;
  def ADDR16_PREFIX : Bare<0x67, "addr16">, Only32;
  foreach n = 0...5 in def !toupper(segments[n]) # _PREFIX : Bare<[0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65][n], !tolower(segments[n])>;

  foreach w = allWidths in {
    defvar n = w.Bits;
    defvar a = "%" # w.A.AsmName;
    defvar from = !cast<MemoryOperand>("source" # w.Bytes);
    defvar to = !cast<MemoryOperand>("target" # w.Bytes);
    def MOVS # n : StringI<w, 0xA4, "XA", (ins to:$store, from:$load), "movs", ["$store", "$load"], [RDI, RSI]>;
    def CMPS # n : StringI<w, 0xA6, "XA", (ins to:$other, from:$load), "cmps", ["$load", "$other"], [RDI, RSI, EFLAGS]>;
    def STOS # n : StringI<w, 0xAA, "A", (ins to:$store), "stos", ["$store", a], [RDI], [w.A]>;
    def LODS # n : StringI<w, 0xAC, "A", (ins from:$load), "lods", [a, "$load"], [w.A, RSI]>;
    def SCAS # n : StringI<w, 0xAE, "A", (ins to:$load), "scas", [a, "$load"], [RDI, EFLAGS], [w.A]>;
    if !lt(n, 64) then let hasSideEffects = true in {
      def INS # n : StringI<w, 0x6C, "A", (ins to:$store), "ins", ["$store", "%dx"], [RDI], [DX]>;
      def OUTS # n : StringI<w, 0x6E, "A", (ins from:$load), "outs", ["%dx", "$load"], [RSI], [DX]>;
      def IN # n # ri : PairedI<w, 0xE4, Raw, (outs), (ins u8imm:$imm), "in">, Prints<[a, "$imm"]>, Effects<[w.A]>;
      def OUT # n # ir : PairedI<w, 0xE6, Raw, (outs), (ins u8imm:$imm), "out">, Prints<["$imm", a]>, Effects<[], [w.A]>;
      def IN # n # rr : PairedI<w, 0xEC, Raw, (outs), (ins), "in">, Prints<[a, "%dx"]>, Effects<[w.A], [DX]>;
      def OUT # n # rr : PairedI<w, 0xEE, Raw, (outs), (ins), "out">, Prints<["%dx", a]>, Effects<[], [w.A, DX]>;
    }

    defm MOV # n : MoveAbsolute<w, 64, "movabs">, Only64;
    defm MOV # n : MoveAbsolute<w, 32, "mov">, DecodeOnly;
    if !lt(n, 64) then {
      defm MOV # n : MoveAbsolute<w, 16, "mov">, Only32, DecodeOnly;
      def MOV # n # ri_alt : PairedI<w, 0xC6, M<0>, (outs w.RC:$dst), (ins w.Imm:$imm), "mov">;
    }

    let Map = 1 in {
      def XADD # n # rr : PairedI<w, 0xC0, MR, (outs w.RC:$dst, w.RC:$dst2), (ins w.RC:$old, w.RC:$old2), "xadd">, SetsFlags;
      def XADD # n # rm : PairedI<w, 0xC0, RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$update), "xadd">, Prints<["$update", "$dst"]>,
                          SetsFlags;
      let Defs = [w.A, EFLAGS], Uses = [w.A] in {
        def CMPXCHG # n # rr : PairedI<w, 0xB0, MR, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src), "cmpxchg">;
        def CMPXCHG # n # rm : PairedI<w, 0xB0, MR, (outs), (ins w.Mem:$update, w.RC:$src), "cmpxchg">;
      }
    }
  }
  foreach locked = [LCMPXCHG8B, LCMPXCHG16B] in
    def !substr(!cast<string>(locked), 1) : Twin<locked, M<1>, (outs), locked.InOperandList, locked.Mnemonic>, Requires<locked.Predicates> {
      let hasSideEffects = false;
    }
  foreach plain = !instances<I>("^(ADD|OR|ADC|SBB|AND|SUB|XOR|CMP)8[rm]i$") in
    def plain # "8" : Twin<plain, plain.Form, plain.OutOperandList, plain.InOperandList, plain.Mnemonic>, Only32 { let Opcode = 0x82; }

  foreach w = wordWidths in {
    defvar n = w.Bits;
    let MatchPriority = 1 in
    def XCHG # n # ar : SizedI<w, 0x90, AddReg, (outs w.RC:$dst), (ins w.RC:$old), "xchg">, Prints<["%" # w.A.AsmName, "$dst"]>,
                        Effects<[w.A], [w.A]>;
    let IgnoresDigit = true in {
      def NOOP # n # m : SizedI<w, 0x1F, M<0>, (outs), (ins w.Mem:$address), "nop">, TB;
      def NOOP # n # r : SizedI<w, 0x1F, M<0>, (outs), (ins w.RC:$ignored), "nop">, TB;
    }
    def UD1_ # n # r : SizedI<w, 0xB9, RM, (outs), (ins w.RC:$a, w.RC:$b), "ud1">, TB, SideEffects;
    if !ne(n, 32) then def UD1_ # n # m : SizedI<w, 0xB9, RM, (outs), (ins w.RC:$a, w.Mem:$address), "ud1">, TB, SideEffects;
    def RDRAND # n # r : SizedI<w, 0xC7, M<6>, (outs w.RC:$dst), (ins), "rdrand">, TB, SetsFlags, SideEffects;
    def RDSEED # n # r : SizedI<w, 0xC7, M<7>, (outs w.RC:$dst), (ins), "rdseed">, TB, SetsFlags, SideEffects;
    def PUSH # n # rmr : Push<0xFF, M<6>, (ins w.RC:$src)>, StackSized<w>;
    def POP # n # rmr : Pop<0x8F, M<0>, (outs w.RC:$dst)>, StackSized<w>;
  }
  let MatchPriority = 1, OpSize16 = true, Suffix = "w" in {
    def PUSH16r : Push<0x50, AddReg, (ins GR16:$src)>;
    def POP16r : Pop<0x58, AddReg, (outs GR16:$dst)>;
  }
  let OpSize16 = true, Suffix = "w" in {
    def PUSH16rmm : Push<0xFF, M<6>, (ins i16mem:$load)>;
    def POP16rmm : Pop<0x8F, M<0>, (outs), (ins i16mem:$store)>;
    def PUSH16i : Push<0x68, Raw, (ins i16imm:$imm)> { let ByteImmediateOpcode = 0x6A; }
    def PUSHF16 : Push<0x9C, Raw, (ins), "pushf{|w}">, Effects<[RSP], [RSP, EFLAGS, DF]>;
    def POPF16 : Pop<0x9D, Raw, (outs), (ins), "popf{|w}">, Effects<[RSP, EFLAGS, DF], [RSP]>;
    def BSWAP16r : I<0xC8, AddReg, (outs GR16:$dst), (ins GR16:$old), "bswap">, TB;
    def RET16 : I<0xC3, Raw, (outs), (ins), "ret">, Returns;
    def RETI16 : I<0xC2, Raw, (outs), (ins i16imm:$imm), "ret">, Returns;
    let Predicates = [Not64BitMode] in {
      def CALLpcrel16 : I<0xE8, Raw, (outs), (ins brtarget16:$target), "call">, Calls;
      def CALL16r : I<0xFF, M<2>, (outs), (ins GR16:$target), "call">, Prints<["*$target"]>, Calls;
      def CALL16m : I<0xFF, M<2>, (outs), (ins i16mem:$load), "call">, Prints<["*$load"]>, Calls;
      def JMP16r : I<0xFF, M<4>, (outs), (ins GR16:$target), "jmp">, Prints<["*$target"]>, JumpsAway;
      def JMP16m : I<0xFF, M<4>, (outs), (ins i16mem:$load), "jmp">, Prints<["*$load"]>, JumpsAway;
    }
  }
  let Map = 2, Prefix = 3, W = true, Predicates = [HasCRC32] in {
    def CRC32r64r8 : SizedI<W8, 0xF0, RM, (outs GR64:$dst), (ins GR64:$old, GR8:$src), "crc32">;
    def CRC32r64m8 : SizedI<W8, 0xF0, RM, (outs GR64:$dst), (ins GR64:$old, i8mem:$load), "crc32">;
  }
  defm MOVZX16 : Extend<0xB7, W16, W16, "movz", "movzx">, TB;
  defm MOVSX16 : Extend<0xBF, W16, W16, "movs", "movsx">, TB;
  foreach w = [W16, W32] in let Suffix = "q" in defm MOVSX # w.Bits : Extend<0x63, w, W32, "movs", "movsxd">, Only64;

  foreach w = longWidths in let Map = 2, Predicates = [HasADX], Defs = [EFLAGS], Uses = [EFLAGS] in
    foreach carry = [["ADCX", "adcx"], ["ADOX", "adox"]] in let Prefix = !if(!eq(carry[0], "ADCX"), 1, 2) in {
      def carry[0] # w.Bits # rr : SizedI<w, 0xF6, RM, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src), carry[1]>;
      def carry[0] # w.Bits # rm : SizedI<w, 0xF6, RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$load), carry[1]>;
    }

  foreach w = [W16, W32] in let OpSize16 = !eq(w.Bits, 16) in {
    defvar distance = !cast<ImmediateOperand>("brtarget" # w.Bits);
    def JMP_ # w.Bytes : I<0xE9, Raw, (outs), (ins distance:$target), "jmp">, JumpsAway;
    def JCC_ # w.Bytes : I<0x80, Raw, (outs), (ins distance:$target, ccode:$cc), "j${cc}">, TB, Jumps, Effects<[], [EFLAGS]>;
    let MatchPriority = !eq(w.Bits, 32) in
    def XBEGIN_ # w.Bytes : I<0xC7, Fixed<0xF8>, (outs), (ins distance:$target), "xbegin">, Jumps, SideEffects, Effects<[EAX]>;
  }
  foreach n = 0...2 in
    def !toupper(["LOOPNE", "LOOPE", "LOOP"][n]) : I<!add(0xE0, n), Raw, (outs), (ins brtarget8:$target), ["loopne", "loope", "loop"][n]>, Jumps,
                                         Effects<[RCX], !if(!eq(n, 2), [RCX], [RCX, EFLAGS])>;
  foreach count = [CX, ECX, RCX] in let AddressBits = count.GeneralBits, Uses = [count] in
    def J # count # Z : I<0xE3, Raw, (outs), (ins brtarget8:$target), "j" # count.AsmName # "z">, Jumps;
  def ENTER : Push<0xC8, Raw, (ins u16imm:$size, i8imm:$depth), "enter">, Effects<[RSP, RBP], [RSP, RBP]> {
    let AsmString = "enter\t$size, $depth";
  }
  def XLAT : I<0xD7, Raw, (outs), (ins), "xlatb">, Effects<[AL], [AL, RBX]>, Loads;

  def CMC : I<0xF5, Raw, (outs), (ins), "cmc">, Effects<[EFLAGS], [EFLAGS]>;
  def CLC : I<0xF8, Raw, (outs), (ins), "clc">, SetsFlags;
  def STC : I<0xF9, Raw, (outs), (ins), "stc">, SetsFlags;
  def CLD : I<0xFC, Raw, (outs), (ins), "cld">, Effects<[DF]>;
  def STD : I<0xFD, Raw, (outs), (ins), "std">, Effects<[DF]>;

  let Predicates = [Not64BitMode] in {
    defvar all = [EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI];
    foreach w = [W16, W32] in let OpSize16 = !eq(w.Bits, 16) in {
      def PUSHA # w.Bits : Push<0x60, Raw, (ins), "pusha" # w.Suffix>, Effects<[ESP], all>;
      def POPA # w.Bits : Pop<0x61, Raw, (outs), (ins), "popa" # w.Suffix>, Effects<all, [ESP]>;
      def BOUND # w.Bits : I<0x62, RM, (outs), (ins w.RC:$index, w.Mem:$load), "bound">, SideEffects {
        let AsmString = "bound\t$index, $load";
      }
    }
    foreach n = 0...3 in
      def !toupper(["DAA", "DAS", "AAA", "AAS"][n]) : I<!add(0x27, !mul(n, 8)), Raw, (outs), (ins), ["daa", "das", "aaa", "aas"][n]>,
                                            Effects<[!if(!lt(n, 2), AL, AX), EFLAGS], [!if(!lt(n, 2), AL, AX), EFLAGS]>;
    foreach n = 0...1 in let Defs = [AX, EFLAGS], Uses = [[AL, AX][n]] in {
      def !toupper(["AAM", "AAD"][n]) : I<!add(0xD4, n), Fixed<10>, (outs), (ins), ["aam", "aad"][n]>;
      def !toupper(["AAM", "AAD"][n]) # "8i8" : I<!add(0xD4, n), Raw, (outs), (ins i8imm:$base), ["aam", "aad"][n]>;
    }
    def SALC : I<0xD6, Raw, (outs), (ins), "salc">, Effects<[AL], [EFLAGS]>;
  }
}
