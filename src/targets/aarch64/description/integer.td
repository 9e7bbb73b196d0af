// Integer data processing.
//
// The forms of an operation are neighbours, which the selector counts on: for W and then for X, `rr` with a register,
// `rs` with a shifted register, `ri` with an immediate, and for sums `rx` with an extended register.

// Leaves out the result, or the first source, where the zero register takes its place.
class Shape<bit hasResult, bit hasFirst> {
  bit HasResult = hasResult;
  bit HasFirst = hasFirst;
  string Text = !if(hasResult, "$Rd, ", "") # !if(hasFirst, "$Rn, ", "");
}
def Whole : Shape<true, true>;
def NoResult : Shape<false, true>;
def NoFirst : Shape<true, false>;

class Operation<Shape shape, string mnemonic, RegisterClass result, RegisterClass first, dag last, string lastText, bit setsFlags>
    : I<!if(shape.HasResult, (outs result:$Rd), (outs)), !con(!if(shape.HasFirst, (ins first:$Rn), (ins)), last),
        mnemonic # "\t" # shape.Text # lastText> {
  let Inst{4...0} = !if(shape.HasResult, Rd, 0b11111);
  let Inst{9...5} = !if(shape.HasFirst, Rn, 0b11111);
  let Defs = !if(setsFlags, [NZCV], []<Register>);
}

multiclass WithRegister<Width w, Shape shape, string mnemonic, bits<7> opcode, bit inverts, bit setsFlags> {
  def rr : Operation<shape, mnemonic, w.RC, w.RC, (ins w.RC:$Rm), "$Rm", setsFlags> {
    let Inst{31...10} = {w.SF, opcode, 0b00, inverts, Rm, 0b000000};
  }
  def rs : Operation<shape, mnemonic, w.RC, w.RC, (ins w.RC:$Rm, !if(opcode{0}, sum_shift, shift_op):$shift), "$Rm$shift", setsFlags> {
    bits<8> shift;
    let Inst{31...10} = {w.SF, opcode, shift{7...6}, inverts, Rm, !if(w.SF, shift{5}, 0b0), shift{4...0}};
  }
}

multiclass Sum<string mnemonic, bit subtracts, bit setsFlags, Shape shape = Whole> {
  foreach w = widths in {
    defvar result = !if(setsFlags, w.RC, w.RCsp);
    defm NAME # w.Name : WithRegister<w, shape, mnemonic, {subtracts, setsFlags, 0b01011}, false, setsFlags>;
    def NAME # w.Name # ri : Operation<shape, mnemonic, result, w.RCsp, (ins arithmetic_imm:$imm), "$imm", setsFlags> {
      bits<13> imm;
      let Inst{31...10} = {w.SF, subtracts, setsFlags, 0b100010, imm};
    }
    def NAME # w.Name # rx : Operation<shape, mnemonic, result, w.RCsp, (ins GPR32:$Rm, extend_op:$extend), "$Rm$extend", setsFlags> {
      bits<6> extend;
      let Inst{31...10} = {w.SF, subtracts, setsFlags, 0b01011001, Rm, extend};
    }
  }
  def Xrx64
      : Operation<shape, mnemonic, !if(setsFlags, GPR64, GPR64sp), GPR64sp, (ins GPR64:$Rm, extend_op64:$extend), "$Rm$extend", setsFlags> {
    bits<6> extend;
    let Inst{31...10} = {1, subtracts, setsFlags, 0b01011001, Rm, extend{5}, 0b11, extend{2...0}};
  }
}

defm ADD : Sum<"add", false, false>;
defm SUB : Sum<"sub", true, false>;
defm ADDS : Sum<"adds", false, true>;
defm SUBS : Sum<"subs", true, true>;
defm CMN : Sum<"cmn", false, true, NoResult>;
defm CMP : Sum<"cmp", true, true, NoResult>;

multiclass Logic<string mnemonic, bits<2> opcode, Shape shape = Whole> {
  defvar setsFlags = !eq(opcode, 0b11);
  foreach w = widths in {
    defm NAME # w.Name : WithRegister<w, shape, mnemonic, {opcode, 0b01010}, false, setsFlags>;
    def NAME # w.Name # ri : Operation<shape, mnemonic, !if(setsFlags, w.RC, w.RCsp), w.RC, (ins w.Logical:$imm), "$imm", setsFlags> {
      bits<13> imm;
      let Inst{31...10} = {w.SF, opcode, 0b100100, !if(w.SF, imm{12}, 0b0), imm{11...0}};
    }
  }
}

defm AND : Logic<"and", 0b00>;
defm ORR : Logic<"orr", 0b01>;
defm EOR : Logic<"eor", 0b10>;
defm ANDS : Logic<"ands", 0b11>;
defm TST : Logic<"tst", 0b11, NoResult>;

multiclass RegistersOnly<string mnemonic, bits<7> opcode, bit inverts, bit setsFlags = false, Shape shape = Whole> {
  foreach w = widths in defm NAME # w.Name : WithRegister<w, shape, mnemonic, opcode, inverts, setsFlags>;
}

defm BIC : RegistersOnly<"bic", 0b0001010, true>;
defm ORN : RegistersOnly<"orn", 0b0101010, true>;
defm EON : RegistersOnly<"eon", 0b1001010, true>;
defm BICS : RegistersOnly<"bics", 0b1101010, true, true>;
defm MVN : RegistersOnly<"mvn", 0b0101010, true, false, NoFirst>;
defm NEG : RegistersOnly<"neg", 0b1001011, false, false, NoFirst>;
let isAsmOnly = true in defm NEGS : RegistersOnly<"negs", 0b1101011, false, true, NoFirst>;

class Binary<Width w, string mnemonic, bits<10> high, bits<6> low>
    : I<(outs w.RC:$Rd), (ins w.RC:$Rn, w.RC:$Rm), mnemonic # "\t$Rd, $Rn, $Rm"> {
  let Inst = {w.SF, high, Rm, low, Rn, Rd};
}

class Unary<Width w, string mnemonic, bits<6> opcode> : I<(outs w.RC:$Rd), (ins w.RC:$Rn), mnemonic # "\t$Rd, $Rn"> {
  let Inst = {w.SF, 0b101101011000000, opcode, Rn, Rd};
}

class MoveWide<Width w, string mnemonic, bits<2> opcode, dag old = (ins)>
    : I<(outs w.RC:$Rd), !con(old, (ins uimm16:$imm, w.HalfWord:$shift)), mnemonic # "\t$Rd, $imm$shift"> {
  bits<16> imm;
  bits<2> shift;
  let Inst = {w.SF, opcode, 0b100101, !if(w.SF, shift{1}, 0b0), shift{0}, imm, Rd};
}

// Multiplies and adds to `Ra`, or subtracts from it. The alias has zero in its place.
multiclass Product<string mnemonic, string alias, Width w, RegisterClass factor, bits<3> kind, bit subtracts> {
  def rrr : I<(outs w.RC:$Rd), (ins factor:$Rn, factor:$Rm, w.RC:$Ra), mnemonic # "\t$Rd, $Rn, $Rm, $Ra"> {
    bits<5> Ra;
    let Inst = {w.SF, 0b0011011, kind, Rm, subtracts, Ra, Rn, Rd};
  }
  def rr : I<(outs w.RC:$Rd), (ins factor:$Rn, factor:$Rm), alias # "\t$Rd, $Rn, $Rm"> {
    let Inst = {w.SF, 0b0011011, kind, Rm, subtracts, 0b11111, Rn, Rd};
  }
}

class Choice<Width w, bit inverts, bit increments, dag sources, string text> : I<(outs w.RC:$Rd), sources, text>, ReadsFlags {
  bits<4> cc;
  let Inst = {w.SF, inverts, 0b011010100, Rm, cc, 0, increments, Rn, Rd};
}

multiclass Select<string mnemonic, bit inverts, bit increments> {
  foreach w = widths in
    def NAME # w.Name # r : Choice<w, inverts, increments, (ins w.RC:$Rn, w.RC:$Rm, ccode:$cc), mnemonic # "\t$Rd, $Rn, $Rm, $cc">;
}

// Compares if the condition holds, and otherwise sets the flags to `nzcv`.
multiclass ConditionalCompare<string mnemonic, bit subtracts> {
  foreach w = widths in foreach isImmediate = booleans in
    def NAME # w.Name # !if(isImmediate, "i", "r")
        : I<(outs), !con((ins w.RC:$Rn), !if(isImmediate, (ins uimm5:$Rm), (ins w.RC:$Rm)), (ins uimm4:$nzcv, ccode:$cc)),
            mnemonic # "\t$Rn, $Rm, $nzcv, $cc">, SetsFlags, ReadsFlags {
      bits<4> nzcv;
      bits<4> cc;
      let Inst = {w.SF, subtracts, 0b111010010, Rm, cc, isImmediate, 0, Rn, 0, nzcv};
    }
}

defm CSEL : Select<"csel", false, false>;
defm CSINC : Select<"csinc", false, true>;
defm CSINV : Select<"csinv", true, false>;
defm CSNEG : Select<"csneg", true, true>;
defm CCMN : ConditionalCompare<"ccmn", false>;
defm CCMP : ConditionalCompare<"ccmp", true>;

// A bit-field move rotates right by `immr`, and takes bits up to `imms`. Its aliases give a position and a width instead.
class BitField<Width w, string mnemonic, bits<2> opcode, dag sources, string text>
    : I<(outs w.RC:$Rd), !con(!if(!eq(opcode, 0b01), (ins w.RC:$old), (ins)), sources), mnemonic # "\t$Rd, $Rn" # text> {
  bits<6> immr;
  bits<6> imms;
  let Constraints = !if(!eq(opcode, 0b01), "$old = $Rd", "");
  let Inst = {w.SF, opcode, 0b100110, w.SF, !if(w.SF, immr{5}, 0b0), immr{4...0}, !if(w.SF, imms{5}, 0b0), imms{4...0}, Rn, Rd};
}

let PrintMethod = "decimal", ParserClass = "immediate" in {
  def field_end : Coded<"fieldEnd">;
  def field_position : Coded<"negated">;
  def field_width : Coded<"lessOne">;
  def left_shift : Coded<"leftShift">;
}

multiclass BitFields<string mnemonic, string extract, string insert, bits<2> opcode> {
  foreach w = widths in {
    let isAsmParserOnly = true in
      def !toupper(mnemonic) # w.Name # ri : BitField<w, mnemonic, opcode, (ins w.RC:$Rn, w.Bit:$immr, w.Bit:$imms), ", $immr, $imms">;
    def !toupper(extract) # w.Name # ri
        : BitField<w, extract, opcode, (ins w.RC:$Rn, w.Position:$immr, field_end:$imms), ", $immr, $imms">;
    def !toupper(insert) # w.Name # ri
        : BitField<w, insert, opcode, (ins w.RC:$Rn, field_position:$immr, field_width:$imms), ", $immr, $imms">;
  }
}

defm "" : BitFields<"sbfm", "sbfx", "sbfiz", 0b00>;
defm "" : BitFields<"bfm", "bfxil", "bfi", 0b01>;
defm "" : BitFields<"ubfm", "ubfx", "ubfiz", 0b10>;

class RightShift<Width w, string mnemonic, bits<2> opcode> : BitField<w, mnemonic, opcode, (ins w.RC:$Rn, w.Position:$immr), ", $immr"> {
  let imms = 63;
  let DecodePriority = 1;
}

class Extension<Width w, string mnemonic, bits<2> opcode, int size> : BitField<w, mnemonic, opcode, (ins GPR32:$Rn), ""> {
  let immr = 0;
  let imms = !sub(size, 1);
}

foreach w = widths in {
  defvar n = w.Name;
  def MOV # n # r : Operation<NoFirst, "mov", w.RC, w.RC, (ins w.RC:$Rm), "$Rm", false> {
    let Inst{31...10} = {w.SF, 0b0101010000, Rm, 0b000000};
  }
  def MOV # n # i : I<(outs w.RC:$Rd), (ins uimm16:$imm), "mov\t$Rd, $imm"> {
    bits<16> imm;
    let Inst = {w.SF, 0b1010010100, imm, Rd};
    let isReMaterializable = true;
    let isCodeGenOnly = true;
  }
  def MOVN # n # i : MoveWide<w, "movn", 0b00>;
  def MOVZ # n # i : MoveWide<w, "movz", 0b10>;
  def MOVK # n # i : MoveWide<w, "movk", 0b11, (ins w.RC:$old)>, Accumulates;

  def ADC # n # r : Binary<w, "adc", 0b0011010000, 0>, ReadsFlags;
  def ADCS # n # r : Binary<w, "adcs", 0b0111010000, 0>, ReadsFlags, SetsFlags;
  def SBC # n # r : Binary<w, "sbc", 0b1011010000, 0>, ReadsFlags;
  def SBCS # n # r : Binary<w, "sbcs", 0b1111010000, 0>, ReadsFlags, SetsFlags;
  def UDIV # n # r : Binary<w, "udiv", 0b0011010110, 0b000010>;
  def SDIV # n # r : Binary<w, "sdiv", 0b0011010110, 0b000011>;
  def LSLV # n # r : Binary<w, "lsl", 0b0011010110, 0b001000>;
  def LSRV # n # r : Binary<w, "lsr", 0b0011010110, 0b001001>;
  def ASRV # n # r : Binary<w, "asr", 0b0011010110, 0b001010>;
  def RORV # n # r : Binary<w, "ror", 0b0011010110, 0b001011>;

  def RBIT # n # r : Unary<w, "rbit", 0>;
  def REV16 # n # r : Unary<w, "rev16", 1>;
  def REV # n # r : Unary<w, "rev", !if(w.SF, 3, 2)>;
  def CLZ # n # r : Unary<w, "clz", 4>;
  def CLS # n # r : Unary<w, "cls", 5>;

  defm MADD # n : Product<"madd", "mul", w, w.RC, 0b000, false>;
  defm MSUB # n : Product<"msub", "mneg", w, w.RC, 0b000, true>;

  let Rn = 31, Rm = 31, DecodePriority = 1 in {
    def CSET # n : Choice<w, false, true, (ins inverse_ccode:$cc), "cset\t$Rd, $cc">;
    def CSETM # n : Choice<w, true, false, (ins inverse_ccode:$cc), "csetm\t$Rd, $cc">;
  }

  def LSL # n # ri : BitField<w, "lsl", 0b10, (ins w.RC:$Rn, left_shift:$amount), ", $amount"> {
    bits<12> amount;
    let immr = amount{11...6};
    let imms = amount{5...0};
    let DecodePriority = 1;
  }
  def LSR # n # ri : RightShift<w, "lsr", 0b10>;
  def ASR # n # ri : RightShift<w, "asr", 0b00>;
  def SXTB # n : Extension<w, "sxtb", 0b00, 8>;
  def SXTH # n : Extension<w, "sxth", 0b00, 16>;
  def EXTR # n # rri : I<(outs w.RC:$Rd), (ins w.RC:$Rn, w.RC:$Rm, w.Bit:$lsb), "extr\t$Rd, $Rn, $Rm, $lsb"> {
    bits<6> lsb;
    let Inst = {w.SF, 0b00100111, w.SF, 0, Rm, !if(w.SF, lsb{5}, 0b0), lsb{4...0}, Rn, Rd};
  }
}

def SXTWX : Extension<Width64, "sxtw", 0b00, 32>;
def UXTBW : Extension<Width32, "uxtb", 0b10, 8>;
def UXTHW : Extension<Width32, "uxth", 0b10, 16>;
def REV32Xr : Unary<Width64, "rev32", 2>;
let IgnoredBits = 0x7C00 in {
  def SMULHrr : Binary<Width64, "smulh", 0b0011011010, 0b011111>;
  def UMULHrr : Binary<Width64, "umulh", 0b0011011110, 0b011111>;
}
defm SMADDL : Product<"smaddl", "smull", Width64, GPR32, 0b001, false>;
defm SMSUBL : Product<"smsubl", "smnegl", Width64, GPR32, 0b001, true>;
defm UMADDL : Product<"umaddl", "umull", Width64, GPR32, 0b101, false>;
defm UMSUBL : Product<"umsubl", "umnegl", Width64, GPR32, 0b101, true>;

class Address<string mnemonic, bit isPage, Operand type> : I<(outs GPR64:$Rd), (ins type:$target), mnemonic # "\t$Rd, $target"> {
  bits<21> target;
  let Inst = {isPage, target{1...0}, 0b10000, target{20...2}, Rd};
  let isReMaterializable = true;
}

def ADR : Address<"adr", false, adr_target>;
def ADRP : Address<"adrp", true, page_target>;

defvar crcSizes = ["b", "h", "w", "x"];
foreach castagnoli = booleans in foreach size = 0...3 in {
  defvar mnemonic = !strconcat("crc32", !if(castagnoli, "c", ""), crcSizes[size]);
  def !toupper(mnemonic) : I<(outs GPR32:$Rd), (ins GPR32:$Rn, !if(!eq(size, 3), GPR64, GPR32):$Rm), mnemonic # "\t$Rd, $Rn, $Rm">,
                           Requires<[HasCRC]> {
    let Inst = {!eq(size, 3), 0b0011010110, Rm, 0b010, castagnoli, !cast<bits<2>>(size), Rn, Rd};
  }
}
