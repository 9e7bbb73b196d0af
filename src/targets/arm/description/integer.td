// Arithmetic on core registers.

// The last source of a data-processing instruction.
class SourceForm<string name, DAGOperand operand, bit isImmediate = false> {
  string Name = name;
  DAGOperand Type = operand;
  bit IsImmediate = isImmediate;
}
defvar sourceForms = [SourceForm<"ri", modified_imm, true>, SourceForm<"rr", GPR>, SourceForm<"rsi", shifted_by_imm>,
                      SourceForm<"rsr", shifted_by_reg>];

// For assembly only: an immediate with a rotation other than the least, and those that another instruction takes once they are changed.
def Rotated : SourceForm<"", NamedField<12, "rotated">, true>;
class Changed<string reader> : Coded<"modified">, ReadBy<reader>;
def Negated : SourceForm<"", Changed<"negated">, true>;
def Inverted : SourceForm<"", Changed<"inverted">, true>;

class DataProcessing<bits<4> opcode, bit s, SourceForm form, dag results, dag first, string mnemonic, string operands>
    : Conditional<results, !con(first, (ins form.Type:$source)), mnemonic, operands # ", $source"> {
  bits<4> Rd;
  bits<4> Rn;
  bits<12> source;
  let Body = {0b00, form.IsImmediate, opcode, s, Rn, Rd,
              !cond(form.IsImmediate: source, !eq(form.Name, "rr"): {0b00000000, source{3...0}},
                    !eq(form.Name, "rsi"): {source{11...5}, 0, source{3...0}}, true: {source{11...8}, 0, source{6...5}, 1, source{3...0}})};
  let Defs = !if(s, [CPSR], []<Register>);
  // Old code shifts the program counter by a register in the other operations, so assemblers take that.
  let Restriction = NeverPC<!if(!and(!eq(form.Name, "rsr"), !srl(0x8F60, opcode), 1), 0xFF000, 0)>.Restriction;
}

// The first source may be left out if it is the result.
multiclass BinarySpellings<bits<4> opcode, string mnemonic, SourceForm form, bit hasFullForm> {
  foreach s = [0, 1] in {
    if !not(hasFullForm) then
      def : DataProcessing<opcode, s, form, (outs GPR:$Rd), (ins GPR:$Rn), mnemonic # !if(s, "s", ""), "$Rd, $Rn">, AsmOnly {
      let isAsmParserOnly = !ne(form, Rotated);
    }
    def : DataProcessing<opcode, s, form, (outs GPR:$Rd), (ins), mnemonic # !if(s, "s", ""), "$Rd">, ParserOnly { let Rn = Rd; }
  }
}

// An operation's forms are numbered as in `sourceForms`, and those that set the flags follow in the same order.
multiclass Binary<bits<4> opcode, string mnemonic> {
  foreach s = [0, 1] in foreach form = sourceForms in
    def !if(s, "S", "") # form.Name
        : DataProcessing<opcode, s, form, (outs GPR:$Rd), (ins GPR:$Rn), mnemonic # !if(s, "s", ""), "$Rd, $Rn">;
  foreach form = sourceForms # [Rotated] in defm : BinarySpellings<opcode, mnemonic, form, !ne(form, Rotated)>;
}

class Move<bits<4> opcode, bit s, SourceForm form, string mnemonic>
    : DataProcessing<opcode, s, form, (outs GPR:$Rd), (ins), mnemonic # !if(s, "s", ""), "$Rd"> {
  let Rn = 0;
  let isReMaterializable = !and(form.IsImmediate, !not(s));
  let IgnoredBits = !if(!and(!not(form.IsImmediate), !eq(opcode, 15)), 0xF0000, 0);
}
multiclass Unary<bits<4> opcode, string mnemonic, string opposite> {
  foreach s = [0, 1] in {
    foreach form = sourceForms in def !if(s, "S", "") # form.Name : Move<opcode, s, form, mnemonic>;
    def : Move<opcode, s, Rotated, mnemonic>, AsmOnly;
    def : Move<opcode, s, Inverted, opposite>, ParserOnly;
  }
}

class Test<bits<4> opcode, SourceForm form, string mnemonic> : DataProcessing<opcode, 1, form, (outs), (ins GPR:$Rn), mnemonic, "$Rn"> {
  let Rd = 0;
  let IgnoredBits = 0xF000;
}
multiclass Comparison<bits<4> opcode, string mnemonic> {
  foreach form = sourceForms in def form.Name : Test<opcode, form, mnemonic>;
  def : Test<opcode, Rotated, mnemonic>, AsmOnly;
}

defm AND : Binary<0, "and">;
defm EOR : Binary<1, "eor">;
defm SUB : Binary<2, "sub">;
defm RSB : Binary<3, "rsb">;
defm ADD : Binary<4, "add">;
defm ORR : Binary<12, "orr">;
defm BIC : Binary<14, "bic">;
defm MOV : Unary<13, "mov", "mvn">;
defm MVN : Unary<15, "mvn", "mov">;
let Uses = [CPSR] in {
  defm ADC : Binary<5, "adc">;
  defm SBC : Binary<6, "sbc">;
  defm RSC : Binary<7, "rsc">;
}
defm TST : Comparison<8, "tst">;
defm TEQ : Comparison<9, "teq">;
defm CMP : Comparison<10, "cmp">;
defm CMN : Comparison<11, "cmn">;

defm : BinarySpellings<2, "add", Negated, false>;
defm : BinarySpellings<4, "sub", Negated, false>;
defm : BinarySpellings<14, "and", Inverted, false>;
defm : BinarySpellings<0, "bic", Inverted, false>;
defm : BinarySpellings<6, "adc", Inverted, false>;
defm : BinarySpellings<5, "sbc", Inverted, false>;
def : Test<11, Negated, "cmp">, ParserOnly;
def : Test<10, Negated, "cmn">, ParserOnly;
foreach s = [0, 1] in def : Word<(ins GPR:$Rd, GPR:$Rn), "neg" # !if(s, "s", ""), "$Rd, $Rn">, ParserOnly {
  let Body = {0b0010011, !eq(s, 1), Rn, Rd, 0b000000000000};
}

// An address near the program counter.
class Near<bits<4> opcode, string reader>
    : DataProcessing<opcode, 0, SourceForm<"", Changed<reader>, true>, (outs GPR:$Rd), (ins), "adr", "$Rd"> {
  let Rn = 15;
}
def : Near<4, "near">, AsmOnly { let isListingOnly = true; }
def : Near<2, "negated">, ParserOnly;
def : Near<4, "rotatedValue">, ParserOnly {
  let AsmString = "add${p}\t$Rd, pc, $source";
  let MatchPriority = 1;
}

// The usual spellings of a move with a shift.
class ShiftBy<bits<2> kind, bit s, string mnemonic, DAGOperand type, dag source = (ins GPR:$Rm)>
    : Conditional<(outs GPR:$Rd), !con(source, (ins type:$amount)), mnemonic # !if(s, "s", ""),
                  !if(!empty(source), "$Rd, $amount", "$Rd, $Rm, $amount")> {
  bits<4> Rd;
  bits<4> Rm;
  bits<5> amount;
  let Body = {0b0001101, s, 0b0000, Rd, !if(!eq(type, GPR), {amount{3...0}, 0}, amount), kind, !eq(type, GPR), !if(!empty(source), Rd, Rm)};
}
def rotation : Amount { let Min = 1; }
multiclass Shift<bits<2> kind, string mnemonic, Operand amount> {
  def i : ShiftBy<kind, 0, mnemonic, amount>;
  def r : ShiftBy<kind, 0, mnemonic, GPR>;
  foreach type = [amount, GPR] in {
    def : ShiftBy<kind, 1, mnemonic, type>, AsmOnly;
    foreach s = [0, 1] in def : ShiftBy<kind, s, mnemonic, type, (ins)>, ParserOnly;
  }
}
defm LSL : Shift<0, "lsl", Amount<>>;
defm LSR : Shift<1, "lsr", right_shift>;
defm ASR : Shift<2, "asr", right_shift>;
defm ROR : Shift<3, "ror", rotation>;
foreach s = [0, 1] in def : Word<(ins GPR:$Rd, GPR:$Rm), "rrx" # !if(s, "s", ""), "$Rd, $Rm"> {
  let Body = {0b0001101, !eq(s, 1), 0b0000, Rd, 0b00000110, Rm};
}

class MoveHalf<bit top, dag old, string mnemonic> : Conditional<(outs GPR:$Rd), !con(old, (ins half_imm:$value)), mnemonic, "$Rd, $value"> {
  bits<4> Rd;
  bits<16> value;
  let Body = {0b00110, top, 0b00, value{15...12}, Rd, value{11...0}};
}
let isReMaterializable = true in def MOVW : MoveHalf<0, (ins), "movw">;
let Constraints = "$old = $Rd" in def MOVT : MoveHalf<1, (ins GPR:$old), "movt">, NeverPC<0xF000>;

// `ldr` of `=value` is a move where one will do.
def : MoveHalf<0, (ins), "mov">, ParserOnly { let InOperandList = (ins Immediate<16>:$value, condition:$p); }
let AsmString = "ldr${p}\t$Rd, =$source", MatchPriority = 2 in {
  def : Move<13, 0, SourceForm<"", Changed<"knownModified">, true>, "">, ParserOnly;
  def : Move<15, 0, Inverted, "">, ParserOnly;
}
def : MoveHalf<0, (ins), "">, ParserOnly {
  let InOperandList = (ins Immediate<16>:$value, condition:$p);
  let AsmString = "ldr${p}\t$Rd, =$value";
  let MatchPriority = 1;
}

// Moves whose result keeps its old value unless the condition holds.
let Constraints = "$old = $Rd", Uses = [CPSR], isCodeGenOnly = true in {
  let Rn = 0 in {
    foreach form = sourceForms in
      def MOVCC # form.Name : DataProcessing<13, 0, form, (outs GPR:$Rd), (ins GPR:$old), "mov", "$Rd"> {
        let isCommutable = !eq(form.Name, "rr");
      }
    def MVNCCri : DataProcessing<15, 0, sourceForms[0], (outs GPR:$Rd), (ins GPR:$old), "mvn", "$Rd">;
  }
  def MOVWCC : MoveHalf<0, (ins GPR:$old), "movw">;
}

//===--- Products and quotients ---===//

class Product<bits<8> opcode, bits<4> kind, dag results, dag addend, string mnemonic, string operands>
    : Conditional<results, !con((ins GPR:$Rn, GPR:$Rm), addend), mnemonic, operands> {
  bits<4> Rd;
  bits<4> Ra;
  bits<4> Rn;
  bits<4> Rm;
  let Body = {opcode, Rd, Ra, Rm, kind, Rn};
  let Restriction = NeverPC<!if(!le(opcode, 3), 0xFFF0F, 0)>.Restriction;
}
class TwoFactors<bits<8> opcode, bits<4> kind, bits<4> unused, string mnemonic>
    : Product<opcode, kind, (outs GPR:$Rd), (ins), mnemonic, "$Rd, $Rn, $Rm"> {
  let Ra = unused;
  let IgnoredBits = !if(!eq(unused, 0), 0xF000, 0);
}
class Accumulating<bits<8> opcode, bits<4> kind, string mnemonic>
    : Product<opcode, kind, (outs GPR:$Rd), (ins GPR:$Ra), mnemonic, "$Rd, $Rn, $Rm, $Ra">;
// The low half comes first.
class LongProduct<bits<8> opcode, string mnemonic, dag addend = (ins)>
    : Product<opcode, 9, (outs GPR:$Ra, GPR:$Rd), addend, mnemonic, "$Ra, $Rd, $Rn, $Rm"> { let Restriction = "twoResults"; }

def MUL : TwoFactors<0x00, 9, 0, "mul">;
def MLA : Accumulating<0x02, 9, "mla">;
def MLS : Accumulating<0x06, 9, "mls">;
def SMMUL : TwoFactors<0x75, 1, 15, "smmul">;
def SMMLA : Accumulating<0x75, 1, "smmla">;
def UMULL : LongProduct<0x08, "umull">;
def SMULL : LongProduct<0x0C, "smull">;
let Predicates = [HasDivide] in {
  def SDIV : TwoFactors<0x71, 1, 15, "sdiv">;
  def UDIV : TwoFactors<0x73, 1, 15, "udiv">;
}

//===--- Bits and bytes ---===//

class OneSource<bits<8> opcode, bits<8> kind, string mnemonic, dag addend = (ins), string operands = "$Rd, $Rm">
    : Conditional<(outs GPR:$Rd), !con(addend, (ins GPR:$Rm)), mnemonic, operands> {
  bits<4> Rd;
  bits<4> Rn = !if(!empty(addend), 15, ?);
  bits<4> Rm;
  let Body = {opcode, Rn, Rd, kind, Rm};
}
def CLZ : OneSource<0x16, 0xF1, "clz">;
def REV : OneSource<0x6B, 0xF3, "rev">;
def REV16 : OneSource<0x6B, 0xFB, "rev16">;
def REVSH : OneSource<0x6F, 0xFB, "revsh">;
def RBIT : OneSource<0x6F, 0xF3, "rbit">;

// The source may first be rotated by whole bytes.
def byte_rotation : FieldOperand<i32, 2, false, 3> { let PrintMethod = "rotation"; }
multiclass RotatedExtension<bits<8> opcode, string sign, string size> {
  foreach adds = [false, true] in
    def : Word<!con((ins GPR:$Rd), !if(adds, (ins GPR:$Rn), (ins)), (ins GPR:$Rm, byte_rotation:$by)), sign # !if(adds, "xta", "xt") # size,
               !if(adds, "$Rd, $Rn, $Rm$by", "$Rd, $Rm$by")>, NeverPC<0xF00F> {
      bits<2> by;
      let Body = {opcode, !if(adds, Rn, 0b1111), Rd, by, 0b000111, Rm};
      let IgnoredBits = 0x300;
    }
}
multiclass Extension<bits<8> opcode, string sign, string size> {
  let isCodeGenOnly = true in {
    def "" : OneSource<opcode, 0x07, sign # "xt" # size>;
    def _ADD : OneSource<opcode, 0x07, sign # "xta" # size, (ins GPR:$Rn), "$Rd, $Rn, $Rm">;
  }
  defm : RotatedExtension<opcode, sign, size>;
}
defm : RotatedExtension<0x68, "s", "b16">;
defm : RotatedExtension<0x6C, "u", "b16">;
defm SXTB : Extension<0x6A, "s", "b">;
defm SXTH : Extension<0x6B, "s", "h">;
defm UXTB : Extension<0x6E, "u", "b">;
defm UXTH : Extension<0x6F, "u", "h">;

// The lowest bit and the width. An extraction encodes the width, and an insertion the highest bit.
def extracted_field : Coded<"extractedField", (ops any_imm, any_imm)>;
def inserted_field : Coded<"insertedField", (ops any_imm, any_imm)>;

class BitField<bits<7> opcode, bits<3> kind, dag sources, string mnemonic, string operands>
    : Conditional<(outs GPR:$Rd), sources, mnemonic, operands> {
  bits<4> Rd;
  bits<4> Rn;
  bits<10> range;
  let Body = {opcode, range{9...5}, Rd, range{4...0}, kind, Rn};
}
def SBFX : BitField<0b0111101, 5, (ins GPR:$Rn, extracted_field:$range), "sbfx", "$Rd, $Rn, $range">, NeverPC<0xF00F>;
def UBFX : BitField<0b0111111, 5, (ins GPR:$Rn, extracted_field:$range), "ubfx", "$Rd, $Rn, $range">, NeverPC<0xF00F>;
let Constraints = "$old = $Rd" in {
  def BFI : BitField<0b0111110, 1, (ins GPR:$old, GPR:$Rn, inserted_field:$range), "bfi", "$Rd, $Rn, $range">, NeverPC<0xF000>;
  def BFC : BitField<0b0111110, 1, (ins GPR:$old, inserted_field:$range), "bfc", "$Rd, $range"> { let Rn = 15; }
}
