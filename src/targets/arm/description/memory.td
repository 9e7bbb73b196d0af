// Loads and stores of core registers. An address encodes as its base, whether the offset is added, and 12 bits of offset.

// An offset is a signed number of 12 or 8 bits, or an index with a shift as in `shifted_by_imm`, which for halves and signed loads must be
// none. Assembly can also subtract the index, or zero. `style` tells whether the base is written back, and if so when.
class Address<string method, string style = ""> : Coded<method, !if(!eq(method, "indexed"), (ops GPR, GPR, any_imm), (ops GPR, any_imm))> {
  let PrintMethod = !if(!eq(method, "indexed"), "indexed", "offset") # style;
  // Tells the reader the range.
  string ReferenceMethod = method;
}
def pooled : Address<"address12">, ReadBy<"pooled">;

class Indexing<string style, bit before, bit writes, string ending = ""> {
  string Style = style;
  bit P = before;
  bit W = writes;
  string Ending = ending;
}
def Plain : Indexing<"", 1, 0>;
def Unprivileged : Indexing<"After", 0, 1, "t">;
defvar updating = [Indexing<"Before", 1, 1>, Indexing<"After", 0, 0>];

class Access<bit isLoad, dag data, Coded mode, string mnemonic, string operands>
    : Conditional<!if(isLoad, !setdagop(data, outs), (outs)), !con(!if(isLoad, (ins), data), (ins mode:$address)), mnemonic,
                  operands # ", $address"> {
  bits<4> Rt;
  bits<17> address;
  let mayLoad = isLoad;
  let mayStore = !not(isLoad);
}

class WordForm<bit isLoad, bit isByte, string mnemonic, bit hasIndex, Indexing how,
               Coded mode = Address<!if(hasIndex, "indexed", "address12"), how.Style>>
    : Access<isLoad, (ins GPR:$Rt), mode, mnemonic # how.Ending, "$Rt"> {
  let Body = {0b01, hasIndex, how.P, address{12}, isByte, how.W, isLoad, address{16...13}, Rt, address{11...5},
              !if(hasIndex, 0b0, address{4}), address{3...0}};
  let Restriction = !cond(!eq(how.P, how.W): "writeBack", !and(isByte, how.P): NeverPC<0xF000>.Restriction, true: "");
}

class ExtraForm<bit isLoad, bit l, bits<2> kind, string mnemonic, dag data, string operands, bit hasIndex, Indexing how>
    : Access<isLoad, data, Address<!if(hasIndex, "indexed", "address8"), how.Style>, mnemonic # how.Ending, operands> {
  let Body = {0b000, how.P, address{12}, !not(hasIndex), how.W, l, address{16...13}, Rt, !if(hasIndex, 0b0000, address{7...4}), 0b1, kind,
              0b1, address{3...0}};
  let IgnoredBits = !if(!and(hasIndex, !or(isLoad, !ne(how, Unprivileged))), 0xF00, 0);
  let Restriction = !cond(!eq(!substr(mnemonic, 3), "d"): "pair", !eq(how.P, how.W): "writeBack",
                          !and(isLoad, hasIndex, how.W): NeverPC<0xF000>.Restriction, true: "");
}

// The form with an index follows the one with an offset.
multiclass WordAccess<bit isLoad, bit isByte, string mnemonic> {
  foreach hasIndex = [false, true] in {
    def !if(hasIndex, "r", "i") : WordForm<isLoad, isByte, mnemonic, hasIndex, Plain>;
    foreach how = updating # [Unprivileged] in def : WordForm<isLoad, isByte, mnemonic, hasIndex, how>, AsmOnly;
  }
}
multiclass ExtraAccess<bit isLoad, bit l, bits<2> kind, string mnemonic, bit isPair = false> {
  defvar data = !if(isPair, (ins GPR:$Rt, NextGPR:$Rt2), (ins GPR:$Rt));
  defvar operands = !if(isPair, "$Rt, $Rt2", "$Rt");
  foreach hasIndex = [false, true] in {
    def !if(hasIndex, "r", "i") : ExtraForm<isLoad, l, kind, mnemonic, data, operands, hasIndex, Plain>;
    foreach how = !if(isPair, updating, updating # [Unprivileged]) in
      def : ExtraForm<isLoad, l, kind, mnemonic, data, operands, hasIndex, how>, AsmOnly;
    if isPair then foreach how = [Plain] # updating in
      def : ExtraForm<isLoad, l, kind, mnemonic, (ins GPR:$Rt), "$Rt", hasIndex, how>, ParserOnly;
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
defm LDRD : ExtraAccess<1, 0, 2, "ldrd", true>;
defm STRD : ExtraAccess<0, 0, 3, "strd", true>;
def : WordForm<1, 0, "ldr", false, Plain, pooled>, ParserOnly;

class StackList<bits<12> opcode, string mnemonic> : Conditional<(outs), (ins long_core_list:$registers), mnemonic, "$registers"> {
  bits<16> registers;
  let Body = {opcode, registers};
  let hasSideEffects = true;
}
// These take at least two registers. An assembler encodes a list of one as the single accesses below.
def PUSH : StackList<0x92D, "push">;
def POP : StackList<0x8BD, "pop"> { let Restriction = "multiple"; }

class StackWord<bits<12> opcode, dag results, dag sources, string mnemonic> : Conditional<results, sources, mnemonic, "\\{$Rt\\}"> {
  bits<4> Rt;
  let Body = {opcode, Rt, 0b000000000100};
  let hasSideEffects = true;
  let isListingOnly = true;
}
def PUSH_ONE : StackWord<0x52D, (outs), (ins GPR:$Rt), "push">;
def POP_ONE : StackWord<0x49D, (outs GPR:$Rt), (ins), "pop">;

// With `^`, the registers are the user's, or the status is restored.
foreach isLoad = [false, true] in foreach mode = 0...3 in foreach writes = [false, true] in foreach isUser = [false, true] in
  def : Word<(ins GPR:$Rn, core_list:$registers), !if(isLoad, "ldm", "stm") # ["da", "", "db", "ib"][mode],
             "$Rn" # !if(writes, "!", "") # ", $registers" # !if(isUser, " ^", "")> {
    bits<16> registers;
    let Body = {0b100, !cast<bits<2>>(mode), isUser, writes, isLoad, Rn, registers};
    let Restriction = !if(writes, "multiple", "");
  }

foreach isByte = [false, true] in
  def : Word<(ins GPR:$Rd, GPR:$Rm, GPR:$Rn), !if(isByte, "swpb", "swp"), "$Rd, $Rm, [$Rn]">, NeverPC<0xF00F> {
  let Body = {0b00010, isByte, 0b00, Rn, Rd, 0b00001001, Rm};
  let IgnoredBits = 0xF00;
}

class LoadExclusive<bits<2> size, string suffix, dag data = (outs GPR:$Rt), string operands = "$Rt">
    : Conditional<data, (ins GPR:$Rn), "ldrex" # suffix, operands # ", [$Rn]"> {
  bits<4> Rt;
  bits<4> Rn;
  let Body = {0b00011, size, 0b1, Rn, Rt, 0b111110011111};
  let Restriction = !if(!eq(size, 1), "evenFirst", "");
}
class StoreExclusive<bits<2> size, string suffix, dag data = (ins GPR:$Rt), string operands = "$Rt">
    : Conditional<(outs GPR:$Rd), !con(data, (ins GPR:$Rn)), "strex" # suffix, "$Rd, " # operands # ", [$Rn]"> {
  bits<4> Rd;
  bits<4> Rt;
  bits<4> Rn;
  let Body = {0b00011, size, 0b0, Rn, Rd, 0b11111001, Rt};
  let Restriction = !if(!eq(size, 1), "evenLast", "");
}

let hasSideEffects = true, mayLoad = true, mayStore = true in {
  // In the order of their sizes.
  def LDREXB : LoadExclusive<2, "b">;
  def LDREXH : LoadExclusive<3, "h">;
  def LDREX : LoadExclusive<0, "">;
  def LDREXD : LoadExclusive<1, "d", (outs GPR:$Rt, NextGPR:$Rt2), "$Rt, $Rt2">;
  def STREXB : StoreExclusive<2, "b">;
  def STREXH : StoreExclusive<3, "h">;
  def STREX : StoreExclusive<0, "">;
  def STREXD : StoreExclusive<1, "d", (ins GPR:$Rt, NextGPR:$Rt2), "$Rt, $Rt2">;
  def : LoadExclusive<1, "d">, ParserOnly;
  def : StoreExclusive<1, "d">, ParserOnly;
  def CLREX : Unconditional<(outs), (ins), "clrex"> { let Inst = 0xF57FF01F; }
  def DMB_ISH : Unconditional<(outs), (ins), "dmb\tish"> { let Inst = 0xF57FF05B; }
}

class Preload<bit isData, bit reads, string mnemonic, bit hasIndex = false>
    : Unconditional<(outs), (ins Address<!if(hasIndex, "indexed", "address12")>:$address), mnemonic # "\t$address"> {
  bits<17> address;
  let Inst = {0b111101, hasIndex, isData, address{12}, reads, 0b01, address{16...13}, 0b1111, address{11...5},
              !if(hasIndex, 0b0, address{4}), address{3...0}};
  let hasSideEffects = true;
}
def PLD : Preload<1, 1, "pld">;
def PLI : Preload<0, 1, "pli">;
let isAsmOnly = true in {
  def : Preload<1, 1, "pld", true>;
  def : Preload<0, 1, "pli", true>;
  foreach hasIndex = [false, true] in def : Preload<1, 0, "pldw", hasIndex>;
}
