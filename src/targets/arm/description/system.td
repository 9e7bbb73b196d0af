// The system and coprocessor instructions, which only assembly uses.

class Fixed<string mnemonic, string operands, bits<28> body, bit hasCondition = true> : Word<(ins), mnemonic, operands, hasCondition> {
  let Body = body;
}

// The low `width` bits are a number.
class Numbered<string mnemonic, bits<28> body, int width, bit hasCondition = true, Operand type = Immediate<width>, string before = "">
    : Word<(ins type:$number), mnemonic, before # "$number", hasCondition> {
  bits<24> number;
  let Body = !cond(!eq(width, 4): {body{27...4}, number{3...0}}, !eq(width, 5): {body{27...5}, number{4...0}},
                   !eq(width, 8): {body{27...8}, number{7...0}}, true: {body{27...24}, number});
}

def : Numbered<"svc", 0xF000000, 24>;
def : Numbered<"smc", 0x1600070, 4>;
def : Exception<0xE14, 7, "hvc">, AsmOnly;
def : Fixed<"eret", "", 0x160006E>;
def : Unconditional<(outs), (ins), "trap">, AsmOnly { let Inst = 0xE7FFDEFE; }
def : Unconditional<(outs), (ins), "bkpt">, ParserOnly { let Inst = 0xE1200070; }

def : Numbered<"hint", 0x320F000, 8>;
def : Numbered<"dbg", 0x320F0F0, 4>;
foreach n = 0...4 in def : Fixed<["nop", "yield", "wfe", "wfi", "sev"][n], "", !add(0x320F000, n)>;
def : Fixed<"csdb", "", 0x320F014>;

foreach n = 0...2 in {
  defvar mnemonic = ["dsb", "dmb", "isb"][n];
  def : Numbered<mnemonic, !add(0x57FF040, !shl(n, 4)), 4, false, NamedField<4, !if(!eq(n, 2), "instructionBarrier", "barrier")>>;
  def : Fixed<mnemonic, "", !add(0x57FF04F, !shl(n, 4)), false>, ParserOnly;
}
def : Fixed<"ssbb", "", 0x57FF040, false>;
def : Fixed<"pssbb", "", 0x57FF044, false>;
def : Fixed<"setend", "le", 0x1010000, false>;
def : Fixed<"setend", "be", 0x1010200, false>;

def : Numbered<"cps", 0x1020000, 5, false>;
foreach disables = [false, true] in foreach hasMode = [false, true] in
  def : Word<!con((ins NamedField<3, "interrupts">:$flags), !if(hasMode, (ins Immediate<5>:$mode), (ins))), !if(disables, "cpsid", "cpsie"),
             !if(hasMode, "$flags, $mode", "$flags"), false> {
    bits<3> flags;
    bits<5> mode;
    let Body = {0b000100001, disables, hasMode, 0b00000000, flags, 0, !if(hasMode, mode, 0b00000)};
  }

foreach mode = 0...3 in foreach writes = [false, true] in {
  defvar order = ["da", "ia", "db", "ib"][mode];
  defvar mark = !if(writes, "!", "");
  def : Numbered<"srs" # order, !add(0x84D0500, !shl(mode, 23), !if(writes, 0x200000, 0)), 5, false, before = "sp" # mark # ", ">;
  def : Word<(ins GPR:$Rn), "rfe" # order, "$Rn" # mark, false> {
    let Body = {0b100, !cast<bits<2>>(mode), 0, writes, 1, Rn, 0b0000101000000000};
  }
}

//===--- Status registers ---===//

foreach n = 0...2 in def : Word<(ins GPR:$Rd), "mrs", "$Rd, " # ["apsr", "cpsr", "spsr"][n]>, NeverPC<0xF000> {
  let Body = {0b00010, !eq(n, 2), 0b001111, Rd, 0b000000000000};
  let IgnoredBits = 0xF0D0F;
  let isAsmParserOnly = !eq(n, 1);
}

// Whether the register is the saved one, and then a bit for each of its bytes.
def status_fields : NamedField<5, "statusFields">, DecodedBy<"statusFields">;
def unsigned_modified : Coded<"modified"> {
  let PrintMethod = "unsigned";
  let ParserClass = "knownModified";
}
foreach type = [GPR, unsigned_modified, Rotated.Type] in def : Word<(ins status_fields:$fields, type:$source), "msr", "$fields, $source"> {
  bits<5> fields;
  bits<12> source;
  let Body = {0b00, !ne(type, GPR), 0b10, fields{4}, 0b10, fields{3...0}, 0b1111, !if(!eq(type, GPR), {0b00000000, source{3...0}}, source)};
  let IgnoredBits = !if(!eq(type, GPR), 0xD00, 0);
}

//===--- Coprocessors ---===//

// VFP has taken numbers 10 and 11.
def coprocessor : NamedField<4, "coprocessor">, DecodedBy<"coprocessor">;
def control_register : NamedField<4, "control">;
// The program counter stands for the flags.
def GPROrFlags : RegisterOperand<GPR, "registerOrFlags">;

class Coprocessor<bit hasCondition, dag operands, string stem, string text, string ending = "">
    : Word<!con((ins coprocessor:$unit), operands), stem # !if(hasCondition, "", "2") # ending, "$unit, " # text, hasCondition> {
  bits<4> unit;
  bits<4> first;
  bits<3> second;
  let Body{11...8} = unit;
}

foreach hasCondition = [true, false] in {
  def : Coprocessor<hasCondition, (ins Immediate<4>:$first, control_register:$Rd, control_register:$Rn, control_register:$Rm,
                                   Immediate<3>:$second),
                    "cdp", "$first, $Rd, $Rn, $Rm, $second"> {
    let Body{27...12, 7...0} = {0b1110, first, Rn, Rd, second, 0, Rm};
  }

  foreach reads = [false, true] in {
    foreach isWhole = [true, false] in
      def : Coprocessor<hasCondition, !con((ins Immediate<3>:$first, !if(reads, GPROrFlags, GPR):$Rd, control_register:$Rn,
                                            control_register:$Rm),
                                           !if(isWhole, (ins Immediate<3>:$second), (ins))),
                        !if(reads, "mrc", "mcr"), "$first, $Rd, $Rn, $Rm" # !if(isWhole, ", $second", "")> {
        let Body{27...12, 7...0} = {0b1110, first{2...0}, reads, Rn, Rd, !if(isWhole, second, 0b000), 1, Rm};
        let isAsmParserOnly = !not(isWhole);
      }
    def : Coprocessor<hasCondition, (ins Immediate<4>:$first, GPR:$Rd, GPR:$Rn, control_register:$Rm), !if(reads, "mrrc", "mcrr"),
                      "$first, $Rd, $Rn, $Rm">, NeverPC<0xFF000> {
      let Body{27...12, 7...0} = {0b1100010, reads, Rn, Rd, first, Rm};
    }

    foreach isLong = [false, true] in {
      defvar stem = !if(reads, "ldc", "stc");
      defvar ending = !if(isLong, "l", "");
      foreach how = [Plain, Indexing<"Before", 1, 1>, Indexing<"After", 0, 1>] in
        def : Coprocessor<hasCondition, (ins control_register:$Rd, Address<"floatAddress", how.Style>:$address), stem, "$Rd, $address",
                          ending> {
          bits<17> address;
          let Body{27...12, 7...0} = {0b110, how.P, address{12}, isLong, how.W, reads, address{16...13}, Rd, address{7...0}};
        }
      def : Coprocessor<hasCondition, (ins control_register:$Rd, GPR:$Rn, NamedField<8, "option">:$option), stem, "$Rd, [$Rn], $option",
                        ending> {
        bits<8> option;
        let Body{27...12, 7...0} = {0b11001, isLong, 0, reads, Rn, Rd, option};
      }
    }
  }
}
