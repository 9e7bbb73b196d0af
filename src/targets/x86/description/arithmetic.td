// Integer arithmetic, logic, shifts and bit manipulation.

class ImmediateGroup<Width w, int digit, dag results, dag sources, string mnemonic>
    : PairedI<w, 0x80, M<digit>, results, sources, mnemonic> {
  let ByteImmediateOpcode = !if(w.Odd, 0x83, 0);
  let AccumulatorOpcode = !add(!mul(digit, 8), 4, w.Odd);
}

multiclass UpdatesMemory<Width w, int digit, string mnemonic> {
  def mr : PairedI<w, !mul(digit, 8), MR, (outs), (ins w.Mem:$update, w.RC:$src), mnemonic>;
  def m # w.I : ImmediateGroup<w, digit, (outs), (ins w.Mem:$update, w.Imm:$imm), mnemonic>;
}

multiclass Arithmetic<int digit, string mnemonic, bit commutable> {
  foreach w = allWidths in {
    defvar n = !cast<string>(w.Bits);
    let isCommutable = commutable, ReversedOpcode = !add(!mul(digit, 8), 2, w.Odd) in
    def n # rr : PairedI<w, !mul(digit, 8), MR, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src), mnemonic>;
    def n # rm : PairedI<w, !add(!mul(digit, 8), 2), RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$load), mnemonic>;
    def n # r # w.I : ImmediateGroup<w, digit, (outs w.RC:$dst), (ins w.RC:$old, w.Imm:$imm), mnemonic>;
    defm n : UpdatesMemory<w, digit, mnemonic>;
    defm LOCK_ # NAME # n : UpdatesMemory<w, digit, mnemonic>, LOCK;
  }
}

multiclass Unary<int opcode, int digit, string mnemonic> {
  foreach w = allWidths in {
    defvar n = !cast<string>(w.Bits);
    def n # r : PairedI<w, opcode, M<digit>, (outs w.RC:$dst), (ins w.RC:$old), mnemonic> {
      // In 32-bit mode, inc and dec have one-byte forms.
      let ByOneOpcode = !if(!and(w.Odd, !eq(opcode, 0xFE)), !add(0x40, !mul(digit, 8)), 0);
    }
    def n # m : PairedI<w, opcode, M<digit>, (outs), (ins w.Mem:$update), mnemonic>;
    def LOCK_ # NAME # n # m : PairedI<w, opcode, M<digit>, (outs), (ins w.Mem:$update), mnemonic>, LOCK;
  }
}

multiclass Shift<int digit, string mnemonic, list<Register> uses = []> {
  foreach w = allWidths in {
    defvar n = !cast<string>(w.Bits);
    let ByOneOpcode = !add(0xD0, w.Odd), Uses = uses in {
      def n # ri : PairedI<w, 0xC0, M<digit>, (outs w.RC:$dst), (ins w.RC:$old, u8imm:$imm), mnemonic>;
      def n # mi : PairedI<w, 0xC0, M<digit>, (outs), (ins w.Mem:$update, u8imm:$imm), mnemonic>;
    }
    let Uses = uses, isAsmOnly = true in {
      def n # r1 : PairedI<w, 0xD0, M<digit>, (outs w.RC:$dst), (ins w.RC:$old), mnemonic>;
      def n # m1 : PairedI<w, 0xD0, M<digit>, (outs), (ins w.Mem:$update), mnemonic>;
    }
    let Uses = [CL] # uses in {
      def n # rCL : PairedI<w, 0xD2, M<digit>, (outs w.RC:$dst), (ins w.RC:$old), mnemonic>, Prints<["$dst", "%cl"]>;
      def n # mCL : PairedI<w, 0xD2, M<digit>, (outs), (ins w.Mem:$update), mnemonic>, Prints<["$update", "%cl"]>;
    }
  }
}

multiclass DoubleShift<int opcode, string mnemonic> {
  foreach w = wordWidths in let Map = 1 in {
    defvar n = !cast<string>(w.Bits);
    def n # rri8 : SizedI<w, opcode, MR, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src, u8imm:$imm), mnemonic>;
    def n # mri8 : SizedI<w, opcode, MR, (outs), (ins w.Mem:$update, w.RC:$src, u8imm:$imm), mnemonic>;
    let Uses = [CL] in {
      def n # rrCL : SizedI<w, !add(opcode, 1), MR, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src), mnemonic>,
                     Prints<["$dst", "$src", "%cl"]>;
      def n # mrCL : SizedI<w, !add(opcode, 1), MR, (outs), (ins w.Mem:$update, w.RC:$src), mnemonic>,
                     Prints<["$update", "$src", "%cl"]>;
    }
  }
}

// The other operand and the results are in the accumulator and its extension.
multiclass Widening<int digit, string mnemonic, bit divides> {
  foreach w = allWidths in {
    defvar pair = !if(w.Odd, [w.A, w.D], [AX]);
    let Defs = pair # [EFLAGS], Uses = !if(divides, pair, [w.A]) in {
      def "" # w.Bits # r : PairedI<w, 0xF6, M<digit>, (outs), (ins w.RC:$src), mnemonic>;
      def "" # w.Bits # m : PairedI<w, 0xF6, M<digit>, (outs), (ins w.Mem:$load), mnemonic>;
    }
  }
}

multiclass CountBits<int opcode, string mnemonic> {
  foreach w = wordWidths in {
    def "" # w.Bits # rr : SizedI<w, opcode, RM, (outs w.RC:$dst), (ins w.RC:$src), mnemonic>, TB;
    def "" # w.Bits # rm : SizedI<w, opcode, RM, (outs w.RC:$dst), (ins w.Mem:$load), mnemonic>, TB;
  }
}

// With memory, a bit number in a register reaches beyond the operand, so those forms differ from the register forms.
multiclass ChangeBit<int digit, string mnemonic> {
  foreach w = wordWidths in let Map = 1 in {
    defvar n = !cast<string>(w.Bits);
    defvar opcode = !add(0x83, !mul(digit, 8));
    def n # rr : SizedI<w, opcode, MR, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src), mnemonic>, NoFold;
    def n # mr : SizedI<w, opcode, MR, (outs), (ins w.Mem:$update, w.RC:$src), mnemonic>;
    def n # ri8 : SizedI<w, 0xBA, M<digit>, (outs w.RC:$dst), (ins w.RC:$old, u8imm:$imm), mnemonic>;
    def n # mi8 : SizedI<w, 0xBA, M<digit>, (outs), (ins w.Mem:$update, u8imm:$imm), mnemonic>;
    def LOCK_ # NAME # n # mi8 : SizedI<w, 0xBA, M<digit>, (outs), (ins w.Mem:$update, u8imm:$imm), mnemonic>, LOCK;
  }
}

defm NOT : Unary<0xF6, 2, "not">;
defm MUL : Widening<4, "mul", false>;
defm IMUL : Widening<5, "imul", false>;
defm DIV : Widening<6, "div", true>;
defm IDIV : Widening<7, "idiv", true>;

let Defs = [EFLAGS] in {
  defm ADD : Arithmetic<0, "add", true>;
  defm OR : Arithmetic<1, "or", true>;
  defm AND : Arithmetic<4, "and", true>;
  defm SUB : Arithmetic<5, "sub", false>;
  defm XOR : Arithmetic<6, "xor", true>;
  let Uses = [EFLAGS] in {
    defm ADC : Arithmetic<2, "adc", true>;
    defm SBB : Arithmetic<3, "sbb", false>;
  }

  defm INC : Unary<0xFE, 0, "inc">;
  defm DEC : Unary<0xFE, 1, "dec">;
  defm NEG : Unary<0xF6, 3, "neg">;

  defm ROL : Shift<0, "rol">;
  defm ROR : Shift<1, "ror">;
  defm RCL : Shift<2, "rcl", [EFLAGS]>;
  defm RCR : Shift<3, "rcr", [EFLAGS]>;
  defm SHL : Shift<4, "shl">;
  defm SHR : Shift<5, "shr">;
  defm SAR : Shift<7, "sar">;
  defm SHLD : DoubleShift<0xA4, "shld">;
  defm SHRD : DoubleShift<0xAC, "shrd">;

  foreach w = allWidths in {
    defvar n = w.Bits;
    let ReversedOpcode = !add(0x3A, w.Odd) in
    def CMP # n # rr : PairedI<w, 0x38, MR, (outs), (ins w.RC:$a, w.RC:$b), "cmp">;
    def CMP # n # mr : PairedI<w, 0x38, MR, (outs), (ins w.Mem:$load, w.RC:$b), "cmp">;
    def CMP # n # rm : PairedI<w, 0x3A, RM, (outs), (ins w.RC:$a, w.Mem:$load), "cmp">;
    def CMP # n # r # w.I : ImmediateGroup<w, 7, (outs), (ins w.RC:$a, w.Imm:$imm), "cmp">;
    def CMP # n # m # w.I : ImmediateGroup<w, 7, (outs), (ins w.Mem:$load, w.Imm:$imm), "cmp">;

    def TEST # n # rr : PairedI<w, 0x84, MR, (outs), (ins w.RC:$a, w.RC:$b), "test">, Commutable;
    def TEST # n # mr : PairedI<w, 0x84, MR, (outs), (ins w.Mem:$load, w.RC:$b), "test">;
    let AccumulatorOpcode = !add(0xA8, w.Odd) in
    def TEST # n # r # w.I : PairedI<w, 0xF6, M<0>, (outs), (ins w.RC:$a, w.Imm:$imm), "test">;
    def TEST # n # m # w.I : PairedI<w, 0xF6, M<0>, (outs), (ins w.Mem:$load, w.Imm:$imm), "test">;
  }

  foreach w = wordWidths in {
    defvar n = w.Bits;
    def IMUL # n # rr : SizedI<w, 0xAF, RM, (outs w.RC:$dst), (ins w.RC:$old, w.RC:$src), "imul">, TB, Commutable;
    def IMUL # n # rm : SizedI<w, 0xAF, RM, (outs w.RC:$dst), (ins w.RC:$old, w.Mem:$load), "imul">, TB;
    let ByteImmediateOpcode = 0x6B in {
      def IMUL # n # rr # w.I : SizedI<w, 0x69, RM, (outs w.RC:$dst), (ins w.RC:$src, w.Imm:$imm), "imul">;
      def IMUL # n # rm # w.I : SizedI<w, 0x69, RM, (outs w.RC:$dst), (ins w.Mem:$load, w.Imm:$imm), "imul">;
    }

    def BT # n # rr : SizedI<w, 0xA3, MR, (outs), (ins w.RC:$a, w.RC:$b), "bt">, TB, NoFold;
    def BT # n # mr : SizedI<w, 0xA3, MR, (outs), (ins w.Mem:$load, w.RC:$b), "bt">, TB;
    def BT # n # ri8 : SizedI<w, 0xBA, M<4>, (outs), (ins w.RC:$a, u8imm:$imm), "bt">, TB;
    def BT # n # mi8 : SizedI<w, 0xBA, M<4>, (outs), (ins w.Mem:$load, u8imm:$imm), "bt">, TB;
  }

  defm BTS : ChangeBit<5, "bts">;
  defm BTR : ChangeBit<6, "btr">;
  defm BTC : ChangeBit<7, "btc">;
  defm BSF : CountBits<0xBC, "bsf">;
  defm BSR : CountBits<0xBD, "bsr">;
  defm TZCNT : CountBits<0xBC, "tzcnt">, XS, Requires<[HasBMI]>;
  defm LZCNT : CountBits<0xBD, "lzcnt">, XS, Requires<[HasLZCNT]>;
  defm POPCNT : CountBits<0xB8, "popcnt">, XS, Requires<[HasPOPCNT]>;
}

//===--- BMI and BMI2 ---===//

multiclass LowestBit<int digit, string mnemonic> {
  foreach w = longWidths in {
    def "" # w.Bits # rr : SizedI<w, 0xF3, VM<digit>, (outs w.RC:$dst), (ins w.RC:$src), mnemonic>;
    def "" # w.Bits # rm : SizedI<w, 0xF3, VM<digit>, (outs w.RC:$dst), (ins w.Mem:$load), mnemonic>;
  }
}

// Memory may stand for the second source.
multiclass MemorySecond<int opcode, string mnemonic> {
  foreach w = longWidths in {
    def "" # w.Bits # rr : SizedI<w, opcode, RVM, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b), mnemonic>;
    def "" # w.Bits # rm : SizedI<w, opcode, RVM, (outs w.RC:$dst), (ins w.RC:$a, w.Mem:$load), mnemonic>;
  }
}

multiclass MemoryFirst<int opcode, string mnemonic> {
  foreach w = longWidths in {
    def "" # w.Bits # rr : SizedI<w, opcode, RMV, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b), mnemonic>;
    def "" # w.Bits # rm : SizedI<w, opcode, RMV, (outs w.RC:$dst), (ins w.Mem:$load, w.RC:$b), mnemonic>;
  }
}

let IsVEX = true, Map = 2, Predicates = [HasBMI], Defs = [EFLAGS] in {
  defm ANDN : MemorySecond<0xF2, "andn">;
  defm BEXTR : MemoryFirst<0xF7, "bextr">;
  defm BLSR : LowestBit<1, "blsr">;
  defm BLSMSK : LowestBit<2, "blsmsk">;
  defm BLSI : LowestBit<3, "blsi">;
}

let IsVEX = true, Predicates = [HasBMI2] in {
  defm BZHI : MemoryFirst<0xF5, "bzhi">, T8, SetsFlags;
  defm SHLX : MemoryFirst<0xF7, "shlx">, T8, PD;
  defm SARX : MemoryFirst<0xF7, "sarx">, T8, XS;
  defm SHRX : MemoryFirst<0xF7, "shrx">, T8, XD;
  defm PEXT : MemorySecond<0xF5, "pext">, T8, XS;
  defm PDEP : MemorySecond<0xF5, "pdep">, T8, XD;
  foreach w = longWidths in {
    def RORX # w.Bits # ri : SizedI<w, 0xF0, RM, (outs w.RC:$dst), (ins w.RC:$src, u8imm:$imm), "rorx">, TA, XD;
    def RORX # w.Bits # mi : SizedI<w, 0xF0, RM, (outs w.RC:$dst), (ins w.Mem:$load, u8imm:$imm), "rorx">, TA, XD;
    let Uses = [w.D] in {
      def MULX # w.Bits # rr : SizedI<w, 0xF6, RVM, (outs w.RC:$high, w.RC:$low), (ins w.RC:$src), "mulx">, T8, XD;
      def MULX # w.Bits # rm : SizedI<w, 0xF6, RVM, (outs w.RC:$high, w.RC:$low), (ins w.Mem:$load), "mulx">, T8, XD;
    }
  }
}

foreach w = allWidths in let Predicates = [HasCRC32] in {
  defvar sum = !if(!eq(w.Bits, 64), W64, W32);
  def CRC32r # sum.Bits # r # w.Bits : PairedI<w, 0xF0, RM, (outs sum.RC:$dst), (ins sum.RC:$old, w.RC:$src), "crc32">, T8, XD;
  def CRC32r # sum.Bits # m # w.Bits : PairedI<w, 0xF0, RM, (outs sum.RC:$dst), (ins sum.RC:$old, w.Mem:$load), "crc32">, T8, XD;
}
