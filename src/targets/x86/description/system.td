// Segments, far branches and system instructions. Only assembly asks for them, and all have side effects.

// Opcodes that follow one another. An empty name leaves one out.
multiclass Bares<int first, list<string> names> {
  foreach n = !range(names) in if !not(!empty(names[n])) then def !toupper(names[n]) : Bare<!add(first, n), names[n]>;
}

// The group 0F 01, by ModRM byte.
class Control<int byte, list<Register> defs = [], list<Register> uses = []> : Bare<0x01, !tolower(NAME), Fixed<byte>>, TB, Effects<defs, uses>;

multiclass Controls<int first, list<string> names, list<Register> uses = []> {
  foreach n = !range(names) in def !toupper(names[n]) : Control<!add(first, n), [], uses>;
}

class Reads<int opcode, int digit, MemoryOperand memory, string mnemonic = !tolower(NAME)>
    : I<opcode, M<digit>, (outs), (ins memory:$load), mnemonic>, TB;
class Writes<int opcode, int digit, MemoryOperand memory, string mnemonic = !tolower(NAME)>
    : I<opcode, M<digit>, (outs), (ins memory:$store), mnemonic>, TB;
class Touches<int opcode, int digit> : I<opcode, M<digit>, (outs), (ins i8mem:$address), !tolower(NAME)>, TB;

multiclass LoadsWord<int opcode, int digit> {
  def r : I<opcode, M<digit>, (outs), (ins GR16:$src), !tolower(NAME)>, TB;
  def m : Reads<opcode, digit, i16mem, !tolower(NAME)>;
}

multiclass StoresWord<int opcode, int digit> {
  foreach w = wordWidths in def "" # w.Bits # r : SizedI<w, opcode, M<digit>, (outs w.RC:$dst), (ins), !tolower(NAME)>, TB;
  def m : Writes<opcode, digit, i16mem, !tolower(NAME)>, Suffixed<"w">;
}

let isAsmOnly = true, hasSideEffects = true in {
  //===--- Segments ---===//

  foreach w = wordWidths in {
    defvar n = w.Bits;
    def MOV # n # rs : SizedI<w, 0x8C, MR, (outs w.RC:$dst), (ins SEGMENT_REG:$src), "mov">;
    def MOV # n # sr : SizedI<w, 0x8E, RM, (outs SEGMENT_REG:$dst), (ins w.RC:$src), "mov">;
    foreach i = 0...5 in if !or(!lt(n, 64), !ge(i, 4)) then {
      defvar segment = !cast<Register>(segments[i]);
      defvar opcode = [0x06, 0x0E, 0x16, 0x1E, 0xA0, 0xA8][i];
      let Map = !ge(i, 4), Printed = ["%" # segment.AsmName], Predicates = !if(!lt(i, 4), [Not64BitMode], StackSized<w>.Predicates) in {
        def PUSH # segment # n : Push<opcode, Raw, (ins)>, StackSized<w>, Effects<[RSP], [RSP, segment]>;
        if !ne(i, 1) then def POP # segment # n : Pop<!add(opcode, 1), Raw, (outs)>, StackSized<w>, Effects<[RSP, segment], [RSP]>;
      }
    }
    foreach i = [0, 2, 3, 4, 5] in {
      defvar name = segments[i];
      defvar isOld = !or(!eq(i, 0), !eq(i, 3));
      if !or(!lt(n, 64), !not(isOld)) then let Map = !not(isOld), Predicates = !if(isOld, [Not64BitMode], []<FeaturePredicate>) in
        def L # name # n # rm : SizedI<w, [0xC4, 0, 0xB2, 0xC5, 0xB4, 0xB5][i], RM, (outs w.RC:$dst), (ins anymem:$load),
                                              "l" # !tolower(name)>, Effects<[!cast<Register>(name)]>;
    }
    foreach i = 0...1 in let Map = 1, Defs = [EFLAGS] in {
      defvar name = ["lar", "lsl"][i];
      def !toupper(name) # n # rr : SizedI<w, !add(2, i), RM, (outs w.RC:$dst), (ins GR16:$src), name>;
      def !toupper(name) # n # rm : SizedI<w, !add(2, i), RM, (outs w.RC:$dst), (ins i16mem:$load), name>;
    }

    defvar tableSuffix = "{|" # !cond(!eq(n, 16): "w", !eq(n, 32): "d", true: "") # "}";
    let MatchPriority = !ne(n, 16), Predicates = !if(!eq(n, 64), [In64BitMode], [Not64BitMode]) in {
      def SGDT # n # m : Writes<0x01, 0, anymem, "sgdt" # tableSuffix>, StackSized<w>;
      def SIDT # n # m : Writes<0x01, 1, anymem, "sidt" # tableSuffix>, StackSized<w>;
      def LGDT # n # m : Reads<0x01, 2, anymem, "lgdt" # tableSuffix>, StackSized<w>;
      def LIDT # n # m : Reads<0x01, 3, anymem, "lidt" # tableSuffix>, StackSized<w>;
    }

    // In Intel syntax only the size of its memory tells the usual far branch from a near one.
    defvar pointer = !if(!eq(n, 32), farmem, anymem);
    defvar far = !if(!eq(n, 32), "{l|}", "l");
    def FARCALL # n # m : SizedI<w, 0xFF, M<3>, (outs), (ins pointer:$load), far # "call">, Prints<["*$load"]>, Calls;
    def FARJMP # n # m : SizedI<w, 0xFF, M<5>, (outs), (ins pointer:$load), far # "jmp">, Prints<["*$load"]>, JumpsAway;
    let MatchPriority = !eq(n, 32) in {
      defvar word = !if(!eq(n, 16), i16imm, u16imm);
      if !lt(n, 64) then let Predicates = [Not64BitMode] in {
        def FARCALL # n # i : SizedI<w, 0x9A, Raw, (outs), (ins w.Imm:$offset, word:$segment), "lcall">, Calls {
          let AsmString = "lcall{" # w.Suffix # "|}\t$segment, $offset";
        }
        def FARJMP # n # i : SizedI<w, 0xEA, Raw, (outs), (ins w.Imm:$offset, word:$segment), "ljmp">, JumpsAway {
          let AsmString = "ljmp{" # w.Suffix # "|}\t$segment, $offset";
        }
      }
      defvar farReturn = !if(!eq(n, 64), "{lret|retfq}", "{lret|retf}");
      def LRET # n : SizedI<w, 0xCB, Raw, (outs), (ins), farReturn>, Returns;
      def LRETI # n : SizedI<w, 0xCA, Raw, (outs), (ins word:$imm), farReturn>, Returns;
    }
    def IRET # n : SizedI<w, 0xCF, Raw, (outs), (ins), "iret{|" # !cond(!eq(n, 16): "", !eq(n, 32): "d", true: "q") # "}">, Returns;
  }
  def MOV16ms : I<0x8C, MR, (outs), (ins i16mem:$store, SEGMENT_REG:$src), "mov">, Suffixed<"w">;
  def MOV16sm : I<0x8E, RM, (outs SEGMENT_REG:$dst), (ins i16mem:$load), "mov">, Suffixed<"w">;
  def ARPL16rr : I<0x63, MR, (outs GR16:$dst), (ins GR16:$old, GR16:$src), "arpl">, SetsFlags, Only32;
  def ARPL16mr : I<0x63, MR, (outs), (ins i16mem:$update, GR16:$src), "arpl">, SetsFlags, Only32;
  defm SLDT : StoresWord<0x00, 0>;
  defm STR : StoresWord<0x00, 1>;
  defm SMSW : StoresWord<0x01, 4>;
  defm LLDT : LoadsWord<0x00, 2>, Suffixed<"w">;
  defm LTR : LoadsWord<0x00, 3>, Suffixed<"w">;
  defm LMSW : LoadsWord<0x01, 6>, Suffixed<"w">;
  defm VERR : LoadsWord<0x00, 4>, SetsFlags;
  defm VERW : LoadsWord<0x00, 5>, SetsFlags;

  //===--- Control registers, state and virtual machines ---===//

  foreach w = longWidths in let Map = 1 in {
    defvar n = w.Bits;
    foreach i = 0...1 in {
      defvar letter = ["c", "d"][i];
      defvar special = [CONTROL_REG, DEBUG_REG][i];
      def MOV # n # r # letter : I<!add(0x20, i), MR, (outs w.RC:$dst), (ins special:$src), "mov">, StackSized<w>;
      def MOV # n # letter # r : I<!add(0x22, i), RM, (outs special:$dst), (ins w.RC:$src), "mov">, StackSized<w>;
    }
    def VMREAD # n # rr : I<0x78, MR, (outs w.RC:$dst), (ins w.RC:$field), "vmread">, StackSized<w>, SetsFlags;
    def VMREAD # n # mr : I<0x78, MR, (outs), (ins w.Mem:$store, w.RC:$field), "vmread">, StackSized<w>, SetsFlags;
    def VMWRITE # n # rr : I<0x79, RM, (outs), (ins w.RC:$field, w.RC:$src), "vmwrite">, StackSized<w>, SetsFlags;
    def VMWRITE # n # rm : I<0x79, RM, (outs), (ins w.RC:$field, w.Mem:$load), "vmwrite">, StackSized<w>, SetsFlags;
    def RDPID # n : I<0xC7, M<7>, (outs w.RC:$dst), (ins), "rdpid">, XS, Requires<StackSized<w>.Predicates>;
    foreach i = 0...1 in let Prefix = 2, Predicates = [In64BitMode] in {
      defvar base = ["fsbase", "gsbase"][i];
      def RD # !toupper(base) # n : SizedI<w, 0xAE, M<i>, (outs w.RC:$dst), (ins), "rd" # base>;
      def WR # !toupper(base) # n : SizedI<w, 0xAE, M<!add(i, 2)>, (outs), (ins w.RC:$src), "wr" # base>;
    }
    def PTWRITE # n # r : SizedI<w, 0xAE, M<4>, (outs), (ins w.RC:$src), "ptwrite">, XS;
    def PTWRITE # n # m : SizedI<w, 0xAE, M<4>, (outs), (ins w.Mem:$load), "ptwrite">, XS;
    def SYSRET # n : SizedI<w, 0x07, Raw, (outs), (ins), "sysret{|" # !if(!eq(n, 64), "q", "") # "}">;
    def SYSEXIT # n : SizedI<w, 0x35, Raw, (outs), (ins), "sysexit{|" # !if(!eq(n, 64), "q", "") # "}">;
  }

  foreach w = longWidths in {
    defvar names = ["invept", "invvpid", "invpcid"];
    foreach i = 0...2 in
      def !toupper(names[i]) # w.Bits : I<!add(0x80, i), RM, (outs), (ins w.RC:$kind, u128mem:$load), names[i]>, T8, PD,
                                        Requires<StackSized<w>.Predicates>;
    let W = !eq(w.Bits, 64) in {
      defvar letter = !if(!eq(w.Bits, 64), "q", "d");
      def INCSSP # w.Bits : I<0xAE, M<5>, (outs), (ins w.RC:$count), "incssp" # letter>, TB, XS;
      def RDSSP # w.Bits : I<0x1E, M<1>, (outs w.RC:$dst), (ins w.RC:$old), "rdssp" # letter>, TB, XS;
      def WRSS # w.Bits : I<0xF6, MR, (outs), (ins w.Mem:$store, w.RC:$src), "wrss" # letter>, T8;
      def WRUSS # w.Bits : I<0xF5, MR, (outs), (ins w.Mem:$store, w.RC:$src), "wruss" # letter>, T8, PD;
      def MOVDIRI # w.Bits : I<0xF9, MR, (outs), (ins w.Mem:$store, w.RC:$src), "movdiri">, T8;

      defvar ending = !if(!eq(w.Bits, 64), "64", "");
      def FXSAVE # ending : Writes<0xAE, 0, anymem>, Requires<[HasFXSR]>;
      def FXRSTOR # ending : Reads<0xAE, 1, anymem>, Requires<[HasFXSR]>;
      let Uses = [EAX, EDX], Predicates = [HasXSAVE] in {
        def XSAVE # w.Bits : Writes<0xAE, 4, anymem, "xsave" # ending>;
        def XRSTOR # ending : Reads<0xAE, 5, anymem>;
        def XSAVEOPT # ending : Writes<0xAE, 6, anymem>;
        def XRSTORS # ending : Reads<0xC7, 3, anymem>;
        def XSAVEC # ending : Writes<0xC7, 4, anymem>;
        def XSAVES # ending : Writes<0xC7, 5, anymem>;
      }
    }
  }

  def INT : I<0xCD, Raw, (outs), (ins u8imm:$imm), "int">;
  def INTO : Bare<0xCE, "into">, Effects<[], [EFLAGS]>, Only32;
  def XABORT : I<0xC6, Fixed<0xF8>, (outs), (ins i8imm:$imm), "xabort">;
  def SYSCALL : Bare<0x05, "syscall">, TB, Effects<[RCX, R11], [EFLAGS]>;
  def WRMSR : Bare<0x30, "wrmsr">, TB, Effects<[], [EAX, ECX, EDX]>;
  def WBNOINVD : Bare<0x09, "wbnoinvd">, TB, XS;
  defm "" : Bares<0xFA, ["cli", "sti"]>;
  defm "" : Bares<0x06, ["clts", "", "invd", "wbinvd"]>, TB;
  defm "" : Bares<0x32, ["rdmsr", "rdpmc"]>, TB, Effects<[EAX, EDX], [ECX]>;
  defm "" : Bares<0x34, ["sysenter", "", "", "getsec"]>, TB;
  def RSM : Bare<0xAA, "rsm">, TB;

  defm "" : Controls<0xC0, ["enclv", "vmcall", "vmlaunch", "vmresume", "vmxoff", "pconfig"]>;
  def MONITOR : Control<0xC8, [], [RAX, ECX, EDX]>;
  def MWAIT : Control<0xC9, [], [EAX, ECX]>;
  defm "" : Controls<0xCA, ["clac", "stac"]>;
  def ENCLS : Control<0xCF>;
  def XSETBV : Control<0xD1, [], [EAX, ECX, EDX]>;
  defm "" : Controls<0xD4, ["vmfunc", "xend"]>;
  def XTEST : Control<0xD6, [EFLAGS]>;
  def ENCLU : Control<0xD7>;
  defm "" : Controls<0xD8, ["vmrun", "vmmcall", "vmload", "vmsave", "stgi", "clgi", "skinit", "invlpga"]>;
  def SERIALIZE : Control<0xE8>;
  def SETSSBSY : Control<0xE8>, XS;
  def SAVEPREVSSP : Control<0xEA>, XS;
  def RDPKRU : Control<0xEE, [EAX, EDX], [ECX]>;
  def WRPKRU : Control<0xEF, [], [EAX, ECX, EDX]>;
  def SWAPGS : Control<0xF8>;
  def MONITORX : Control<0xFA, [], [RAX, ECX, EDX]>;
  def MWAITX : Control<0xFB, [], [EAX, EBX, ECX]>;
  def CLZERO : Control<0xFC, [], [RAX]>, Stores;
  def RDPRU : Control<0xFD, [EAX, EDX, EFLAGS], [ECX]>;

  def RSTORSSP : Reads<0x01, 5, i32mem>, XS, Stores;
  def CLRSSBSY : Reads<0xAE, 6, i32mem>, XS, Stores;
  def VMPTRLD : Reads<0xC7, 6, i64mem>;
  def VMCLEAR : Reads<0xC7, 6, i64mem>, PD;
  def VMXON : Reads<0xC7, 6, i64mem>, XS;
  def VMPTRST : Writes<0xC7, 7, i64mem>;
  def TPAUSE : I<0xAE, M<6>, (outs), (ins GR32:$state), "tpause">, TB, PD, Effects<[EFLAGS], [EAX, EDX]>;
  def UMWAIT : I<0xAE, M<6>, (outs), (ins GR32:$state), "umwait">, TB, XD, Effects<[EFLAGS], [EAX, EDX]>;

  def INVLPG : Touches<0x01, 7>;
  def PREFETCH : Touches<0x0D, 0>;
  def PREFETCHWT1 : Touches<0x0D, 2>;
  def PREFETCHIT1 : Touches<0x18, 6>;
  def PREFETCHIT0 : Touches<0x18, 7>;
  def CLDEMOTE : Touches<0x1C, 0>;
  def CLWB : Touches<0xAE, 6>, PD, Loads, Stores;
  def CLFLUSHOPT : Touches<0xAE, 7>, PD, Loads, Stores;
}
