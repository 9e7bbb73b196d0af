// Arithmetic on core registers.

// The last source of a data-processing instruction.
class SourceForm<string name, DAGOperand operand, bit isImmediate = false> {
  string Name = name;
  DAGOperand Type = operand;
  bit IsImmediate = isImmediate;
}
defvar sourceForms = [SourceForm<"ri", modified_imm, true>, SourceForm<"rr", GPR>, SourceForm<"rsi", shifted_by_imm>,
                      SourceForm<"rsr", shifted_by_reg>];

class DataProcessing<bits<4> opcode, bit s, SourceForm form, dag results, dag first, string mnemonic, string operands>
    : Conditional<results, !con(first, (ins form.Type:$source)), mnemonic, operands # ", $source"> {
  bits<4> Rd;
  bits<4> Rn;
  bits<12> source;
  let Body = {0b00, form.IsImmediate, opcode, s, Rn, Rd, source};
  let Defs = !if(s, [CPSR], []<Register>);
}

// An operation's forms are numbered as in `sourceForms`, and those that set the flags follow in the same order.
multiclass Binary<bits<4> opcode, string mnemonic> {
  foreach s = [0, 1] in foreach form = sourceForms in
    def !if(s, "S", "") # form.Name : DataProcessing<opcode, s, form, (outs GPR:$Rd), (ins GPR:$Rn), mnemonic # !if(s, "s", ""), "$Rd, $Rn">;
}
multiclass Unary<bits<4> opcode, string mnemonic> {
  foreach s = [0, 1] in foreach form = sourceForms in
    def !if(s, "S", "") # form.Name : DataProcessing<opcode, s, form, (outs GPR:$Rd), (ins), mnemonic # !if(s, "s", ""), "$Rd"> {
      let Rn = 0;
      let isReMaterializable = !and(form.IsImmediate, !not(s));
    }
}
multiclass Comparison<bits<4> opcode, string mnemonic> {
  foreach form = sourceForms in def form.Name : DataProcessing<opcode, 1, form, (outs), (ins GPR:$Rn), mnemonic, "$Rn"> { let Rd = 0; }
}

defm AND : Binary<0, "and">;
defm EOR : Binary<1, "eor">;
defm SUB : Binary<2, "sub">;
defm RSB : Binary<3, "rsb">;
defm ADD : Binary<4, "add">;
defm ORR : Binary<12, "orr">;
defm BIC : Binary<14, "bic">;
defm MOV : Unary<13, "mov">;
defm MVN : Unary<15, "mvn">;
let Uses = [CPSR] in {
  defm ADC : Binary<5, "adc">;
  defm SBC : Binary<6, "sbc">;
  defm RSC : Binary<7, "rsc">;
}
defm TST : Comparison<8, "tst">;
defm TEQ : Comparison<9, "teq">;
defm CMP : Comparison<10, "cmp">;
defm CMN : Comparison<11, "cmn">;

// The usual spellings of a move with a shift.
multiclass Shift<bits<2> kind, string mnemonic> {
  def i : Conditional<(outs GPR:$Rd), (ins GPR:$Rm, Immediate<5>:$amount), mnemonic, "$Rd, $Rm, $amount"> {
    bits<4> Rd;
    bits<4> Rm;
    bits<5> amount;
    let Body = {0b000110100000, Rd, amount, kind, 0b0, Rm};
  }
  def r : Conditional<(outs GPR:$Rd), (ins GPR:$Rm, GPR:$Rs), mnemonic, "$Rd, $Rm, $Rs"> {
    bits<4> Rd;
    bits<4> Rm;
    bits<4> Rs;
    let Body = {0b000110100000, Rd, Rs, 0b0, kind, 0b1, Rm};
  }
}
defm LSL : Shift<0, "lsl">;
defm LSR : Shift<1, "lsr">;
defm ASR : Shift<2, "asr">;
defm ROR : Shift<3, "ror">;

class MoveHalf<bit top, dag old, string mnemonic> : Conditional<(outs GPR:$Rd), !con(old, (ins half_imm:$value)), mnemonic, "$Rd, $value"> {
  bits<4> Rd;
  bits<16> value;
  let Body = {0b00110, top, 0b00, value{15...12}, Rd, value{11...0}};
}
let isReMaterializable = true in def MOVW : MoveHalf<0, (ins), "movw">;
let Constraints = "$old = $Rd" in def MOVT : MoveHalf<1, (ins GPR:$old), "movt">;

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
}
class TwoFactors<bits<8> opcode, bits<4> kind, bits<4> unused, string mnemonic>
    : Product<opcode, kind, (outs GPR:$Rd), (ins), mnemonic, "$Rd, $Rn, $Rm"> { let Ra = unused; }
class Accumulating<bits<8> opcode, bits<4> kind, string mnemonic>
    : Product<opcode, kind, (outs GPR:$Rd), (ins GPR:$Ra), mnemonic, "$Rd, $Rn, $Rm, $Ra">;
// The low half comes first.
class LongProduct<bits<8> opcode, string mnemonic, dag addend = (ins)>
    : Product<opcode, 9, (outs GPR:$Ra, GPR:$Rd), addend, mnemonic, "$Ra, $Rd, $Rn, $Rm">;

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

multiclass Extension<bits<8> opcode, string sign, string size> {
  def "" : OneSource<opcode, 0x07, sign # "xt" # size>;
  def _ADD : OneSource<opcode, 0x07, sign # "xta" # size, (ins GPR:$Rn), "$Rd, $Rn, $Rm">;
}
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
def SBFX : BitField<0b0111101, 5, (ins GPR:$Rn, extracted_field:$range), "sbfx", "$Rd, $Rn, $range">;
def UBFX : BitField<0b0111111, 5, (ins GPR:$Rn, extracted_field:$range), "ubfx", "$Rd, $Rn, $range">;
let Constraints = "$old = $Rd" in {
  def BFI : BitField<0b0111110, 1, (ins GPR:$old, GPR:$Rn, inserted_field:$range), "bfi", "$Rd, $Rn, $range">;
  def BFC : BitField<0b0111110, 1, (ins GPR:$old, inserted_field:$range), "bfc", "$Rd, $range"> { let Rn = 15; }
}
