// The arithmetic that only assembly uses: further products, saturation, and operations on the halves and bytes of a register.

let isAsmOnly = true in {
  def : TwoFactors<0x01, 9, 0, "muls">;
  def : Accumulating<0x03, 9, "mlas">;
  foreach n = 0...5 in def : LongProduct<[4, 9, 10, 11, 13, 14][n], ["umaal", "umulls", "umlal", "umlals", "smulls", "smlal"][n]>;
  def : LongProduct<15, "smlals">;
  foreach s = [0, 1] in def : Word<(ins GPR:$Rd, GPR:$Rm), "mul" # !if(s, "s", ""), "$Rd, $Rm">, ParserOnly {
    let Body = {0b0000000, !eq(s, 1), Rd, 0b0000, Rm, 0b1001, Rd};
  }
}

// A product with an addend, with none, or with a pair of registers to add to.
class MediaProduct<bits<8> opcode, bits<4> kind, string mnemonic, string operands, dag addend = (ins GPR:$Ra)>
    : Word<!con((ins GPR:$Rd, GPR:$Rn, GPR:$Rm), addend), mnemonic, operands> {
  let Body = {opcode, Rd, Ra, Rm, kind, Rn};
  let Restriction = NeverPC<!cond(!eq(opcode, 0x70): 0xF0F0F, !eq(opcode, 0x10): 0xF0F0F, !eq(opcode, 0x12): !if(kind{1}, 0, 0xF0F0F),
                                  true: 0)>.Restriction;
}
class Plus<bits<8> opcode, bits<4> kind, string mnemonic> : MediaProduct<opcode, kind, mnemonic, "$Rd, $Rn, $Rm, $Ra">;
class Long<bits<8> opcode, bits<4> kind, string mnemonic>
    : MediaProduct<opcode, kind, mnemonic, "$Ra, $Rd, $Rn, $Rm"> { let Restriction = "halvesProduct"; }
class Alone<bits<8> opcode, bits<4> kind, string mnemonic, bits<4> unused> : MediaProduct<opcode, kind, mnemonic, "$Rd, $Rn, $Rm", (ins)> {
  let Ra = unused;
  let IgnoredBits = !if(!eq(unused, 0), 0xF000, 0);
}

foreach second = [false, true] in {
  defvar y = !if(second, "t", "b");
  foreach first = [false, true] in foreach halves = [!if(first, "t", "b") # y] in {
    def : Plus<0x10, {1, second, first, 0}, "smla" # halves>;
    def : Long<0x14, {1, second, first, 0}, "smlal" # halves>;
    def : Alone<0x16, {1, second, first, 0}, "smul" # halves, 0>;
  }
  def : Plus<0x12, {1, second, 0b00}, "smlaw" # y>;
  def : Alone<0x12, {1, second, 0b10}, "smulw" # y, 0>;

  foreach subtracts = [false, true] in foreach ending = [!if(subtracts, "s", "a")] in foreach x = [!if(second, "x", "")] in {
    def : Plus<0x70, {0, subtracts, second, 1}, "sml" # ending # "d" # x>;
    def : Alone<0x70, {0, subtracts, second, 1}, "smu" # ending # "d" # x, 15>;
    def : Long<0x74, {0, subtracts, second, 1}, "sml" # ending # "ld" # x>;
  }
  def : Plus<0x75, {0b11, second, 1}, "smmls" # !if(second, "r", "")>;
}
def : Plus<0x75, 3, "smmlar">;
def : Alone<0x75, 3, "smmulr", 15>;
def : Plus<0x78, 1, "usada8">;
def : Alone<0x78, 1, "usad8", 15>;

class Parallel<bits<8> opcode, bits<8> kind, string mnemonic, string operands = "$Rd, $Rn, $Rm">
    : Word<(ins GPR:$Rd, GPR:$Rn, GPR:$Rm), mnemonic, operands>, NeverPC<0xFF00F> {
  let Body = {opcode, Rn, Rd, kind, Rm};
  let IgnoredBits = 0xF00;
}

foreach kind = [1, 2, 3, 5, 6, 7] in foreach operation = [0, 1, 2, 3, 4, 7] in
  def : Parallel<!add(0x60, kind), !add(0xF1, !shl(operation, 1)),
                 ["", "s", "q", "sh", "", "u", "uq", "uh"][kind] # ["add16", "asx", "sax", "sub16", "add8", "", "", "sub8"][operation]>;
def : Parallel<0x68, 0xFB, "sel"> { let Restriction = ""; }
foreach n = 0...3 in def : Parallel<!add(0x10, n, n), 0x05, ["qadd", "qsub", "qdadd", "qdsub"][n], "$Rd, $Rm, $Rn">;

// A shift to the left, which may be left out, or one to the right.
def optional_left : NamedField<5, "leftShift">;
class WithShift<dag first, string mnemonic, string text, bit isRight>
    : Word<!con((ins GPR:$Rd), first, (ins GPR:$Rm, !if(isRight, right_shift, optional_left):$by)), mnemonic,
           "$Rd, " # text # !if(isRight, ", $Rm, asr $by", ", $Rm$by")> {
  bits<5> by;
  let Body{15...0} = {Rd, by, isRight, 0b01, Rm};
}

def from_one : Coded<"lessOne"> { let PrintMethod = "immediate"; }
foreach isRight = [false, true] in {
  def : WithShift<(ins GPR:$Rn), !if(isRight, "pkhtb", "pkhbt"), "$Rn", isRight>, NeverPC<0xFF00F> { let Body{27...16} = {0b01101000, Rn}; }
  foreach isUnsigned = [false, true] in
    def : WithShift<(ins !if(isUnsigned, Immediate<5>, from_one):$size), !if(isUnsigned, "usat", "ssat"), "$size", isRight>,
        NeverPC<0xF00F> {
      bits<5> size;
      let Body{27...16} = {0b01101, isUnsigned, 1, size};
    }
}
def : Word<(ins GPR:$Rd, GPR:$Rn, GPR:$Rm), "pkhtb", "$Rd, $Rm, $Rn">, ParserOnly { let Body = {0b01101000, Rn, Rd, 0b00000001, Rm}; }
foreach isUnsigned = [false, true] in
  def : Word<(ins GPR:$Rd, !if(isUnsigned, Immediate<4>, from_one):$size, GPR:$Rm), !if(isUnsigned, "usat16", "ssat16"), "$Rd, $size, $Rm">,
        NeverPC<0xF00F> {
    bits<4> size;
    let Body = {0b01101, isUnsigned, 0b10, size, Rd, 0b11110011, Rm};
  }
