// Loads and stores of core registers. An address encodes as its base, whether the offset is added, and 12 bits of offset.

// A base and a signed number of 12 or 8 bits.
def address12 : Coded<"address12", (ops GPR, any_imm)>;
def address8 : Coded<"address8", (ops GPR, any_imm)>;
// A base, an index and a shift as in `shifted_by_imm`, which for halves and signed loads must be none.
def indexed : Coded<"indexed", (ops GPR, GPR, any_imm)>;

class Access<bit isLoad, dag data, Coded mode, string mnemonic, string operands>
    : Conditional<!if(isLoad, !setdagop(data, outs), (outs)), !con(!if(isLoad, (ins), data), (ins mode:$address)), mnemonic,
                  operands # ", $address"> {
  bits<4> Rt;
  bits<17> address;
  let mayLoad = isLoad;
  let mayStore = !not(isLoad);
}

// The form with an index follows the one with an offset.
multiclass WordAccess<bit isLoad, bit isByte, string mnemonic> {
  foreach hasIndex = [false, true] in
    def !if(hasIndex, "r", "i") : Access<isLoad, (ins GPR:$Rt), !if(hasIndex, indexed, address12), mnemonic, "$Rt"> {
      let Body = {0b01, hasIndex, 0b1, address{12}, isByte, 0b0, isLoad, address{16...13}, Rt, address{11...0}};
    }
}
multiclass ExtraAccess<bit isLoad, bit l, bits<2> kind, string mnemonic, dag data = (ins GPR:$Rt), string operands = "$Rt"> {
  foreach hasIndex = [false, true] in
    def !if(hasIndex, "r", "i") : Access<isLoad, data, !if(hasIndex, indexed, address8), mnemonic, operands> {
      let Body = {0b0001, address{12}, !if(hasIndex, 0b0, 0b1), 0b0, l, address{16...13}, Rt, address{7...4}, 0b1, kind, 0b1, address{3...0}};
    }
}

defm LDR : WordAccess<1, 0, "ldr">;
defm STR : WordAccess<0, 0, "str">;
defm LDRB : WordAccess<1, 1, "ldrb">;
defm STRB : WordAccess<0, 1, "strb">;
defm LDRH : ExtraAccess<1, 1, 1, "ldrh">;
defm STRH : ExtraAccess<0, 0, 1, "strh">;
defm LDRSB : ExtraAccess<1, 1, 2, "ldrsb">;
defm LDRSH : ExtraAccess<1, 1, 3, "ldrsh">;
// The first register is even, and the second is the next.
defm LDRD : ExtraAccess<1, 0, 2, "ldrd", (ins GPR:$Rt, GPR:$Rt2), "$Rt, $Rt2">;
defm STRD : ExtraAccess<0, 0, 3, "strd", (ins GPR:$Rt, GPR:$Rt2), "$Rt, $Rt2">;

class StackList<bits<12> opcode, string mnemonic> : Conditional<(outs), (ins core_list:$registers), mnemonic, "$registers"> {
  bits<16> registers;
  let Body = {opcode, registers};
  let hasSideEffects = true;
}
// These take at least two registers. An assembler encodes a list of one as the single accesses below.
def PUSH : StackList<0x92D, "push">;
def POP : StackList<0x8BD, "pop">;

class StackWord<bits<12> opcode, dag results, dag sources, string mnemonic> : Conditional<results, sources, mnemonic, "\\{$Rt\\}"> {
  bits<4> Rt;
  let Body = {opcode, Rt, 0b000000000100};
  let hasSideEffects = true;
}
def PUSH_ONE : StackWord<0x52D, (outs), (ins GPR:$Rt), "push">;
def POP_ONE : StackWord<0x49D, (outs GPR:$Rt), (ins), "pop">;

class LoadExclusive<bits<2> size, string suffix, dag data = (outs GPR:$Rt), string operands = "$Rt">
    : Conditional<data, (ins GPR:$Rn), "ldrex" # suffix, operands # ", [$Rn]"> {
  bits<4> Rt;
  bits<4> Rn;
  let Body = {0b00011, size, 0b1, Rn, Rt, 0b111110011111};
}
class StoreExclusive<bits<2> size, string suffix, dag data = (ins GPR:$Rt), string operands = "$Rt">
    : Conditional<(outs GPR:$Rd), !con(data, (ins GPR:$Rn)), "strex" # suffix, "$Rd, " # operands # ", [$Rn]"> {
  bits<4> Rd;
  bits<4> Rt;
  bits<4> Rn;
  let Body = {0b00011, size, 0b0, Rn, Rd, 0b11111001, Rt};
}

let hasSideEffects = true, mayLoad = true, mayStore = true in {
  // In the order of their sizes.
  def LDREXB : LoadExclusive<2, "b">;
  def LDREXH : LoadExclusive<3, "h">;
  def LDREX : LoadExclusive<0, "">;
  def LDREXD : LoadExclusive<1, "d", (outs GPR:$Rt, GPR:$Rt2), "$Rt, $Rt2">;
  def STREXB : StoreExclusive<2, "b">;
  def STREXH : StoreExclusive<3, "h">;
  def STREX : StoreExclusive<0, "">;
  def STREXD : StoreExclusive<1, "d", (ins GPR:$Rt, GPR:$Rt2), "$Rt, $Rt2">;
  def CLREX : Unconditional<(outs), (ins), "clrex"> { let Inst = 0xF57FF01F; }
  def DMB_ISH : Unconditional<(outs), (ins), "dmb\tish"> { let Inst = 0xF57FF05B; }
}

class Preload<bits<8> opcode, string mnemonic> : Unconditional<(outs), (ins address12:$address), mnemonic # "\t$address"> {
  bits<17> address;
  let Inst = {opcode, address{12}, 0b101, address{16...13}, 0b1111, address{11...0}};
  let hasSideEffects = true;
}
def PLD : Preload<0xF5, "pld">;
def PLI : Preload<0xF4, "pli">;
