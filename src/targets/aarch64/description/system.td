// The system instructions that only assembly uses.

class Fixed<string text, bits<32> word> : I<(outs), (ins), text>, AsmOnly { let Inst = word; }

def : Fixed<"eret", 0xD69F03E0>;
def : Fixed<"drps", 0xD6BF03E0>;
def : Fixed<"clrex", 0xD5033F5F>;
def : Fixed<"isb", 0xD5033FDF>;
def : Fixed<"isb\tsy", 0xD5033FDF>, ParserOnly;
def : Fixed<"ssbb", 0xD503309F>;
def : Fixed<"pssbb", 0xD503349F>;
def : Fixed<"retaa", 0xD65F0BFF>, Requires<[HasPAuth]>;
def : Fixed<"retab", 0xD65F0FFF>, Requires<[HasPAuth]>;

def : Exception<"hvc", 0b000, 0b10>, AsmOnly;
def : Exception<"smc", 0b000, 0b11>, AsmOnly;
foreach level = 1...3 in {
  def : Exception<"dcps" # level, 0b101, level>, AsmOnly;
  def : Fixed<"dcps" # level, !add(0xD4A00000, level)>;
}
def : I<(outs), (ins uimm16:$imm), "udf\t$imm">, AsmOnly {
  bits<16> imm;
  let Inst = {0b0000000000000000, imm};
}

// A processor without the extension does nothing for these, so the assembler always takes them.
class NamedHint<string text, int number, list<Predicate> extension = []> : Hint<(ins), text>, AsmOnly {
  let imm = number;
  let PrintedIf = extension;
}

def : NamedHint<"dgh", 6>;
def : NamedHint<"csdb", 20>;
def : NamedHint<"xpaclri", 7, [HasPAuth]>;
foreach n = 0...3 in {
  defvar stem = ["pacia", "pacib", "autia", "autib"][n];
  def : NamedHint<stem # "1716", !add(8, n, n), [HasPAuth]>;
  def : NamedHint<stem # "z", !add(24, n, n), [HasPAuth]>;
  def : NamedHint<stem # "sp", !add(25, n, n), [HasPAuth]>;
  def : NamedHint<"bti" # ["", "\tc", "\tj", "\tjc"][n], !add(32, n, n), [HasBTI]>;
}

foreach n = 0...2 in def : I<(outs), (ins uimm4:$imm), "msr\t" # ["SPSel", "DAIFSet", "DAIFClr"][n] # ", $imm">, AsmOnly {
  bits<4> imm;
  let Inst = {0b1101010100000, !cast<bits<3>>([0, 3, 3][n]), 0b0100, imm, !cast<bits<3>>(!add(n, 5)), 0b11111};
}

def uimm3 : Field<3>;
def control_register : Field<4, "control">;

class System<bit reads, dag register, string text>
    : I<(outs), !con((ins uimm3:$op1, control_register:$n, control_register:$m, uimm3:$op2), register), text>, AsmOnly {
  bits<3> op1;
  bits<4> n;
  bits<4> m;
  bits<3> op2;
  let Inst = {0b1101010100, reads, 0b01, op1, n, m, op2, Rd};
}

def : System<true, (ins GPR64:$Rd), "sysl\t$Rd, $op1, $n, $m, $op2">;
def : System<false, (ins GPR64:$Rd), "sys\t$op1, $n, $m, $op2, $Rd">;
let Rd = 31 in def : System<false, (ins), "sys\t$op1, $n, $m, $op2">;

// Names for `sys`, with consecutive values of op2 from `first` on. Those with "all" in them take no register.
multiclass Maintenance<string mnemonic, bits<3> op1, bits<4> n, bits<4> m, int first, list<string> names, string suffix = ""> {
  foreach at = !range(names) in if !not(!empty(names[at])) then {
    defvar hasRegister = !lt(!find(names[at], "all"), 0);
    def : I<(outs), !if(hasRegister, (ins GPR64:$Rd), (ins)), mnemonic # "\t" # names[at] # suffix # !if(hasRegister, ", $Rd", "")>,
        AsmOnly {
      let Inst = {0b1101010100001, op1, n, m, !cast<bits<3>>(!add(first, at)), !if(hasRegister, Rd, 0b11111)};
    }
  }
}

defm : Maintenance<"ic", 0, 7, 1, 0, ["ialluis"]>;
defm : Maintenance<"ic", 0, 7, 5, 0, ["iallu"]>;
defm : Maintenance<"ic", 3, 7, 5, 1, ["ivau"]>;
defm : Maintenance<"dc", 0, 7, 6, 1, ["ivac", "isw"]>;
defm : Maintenance<"dc", 0, 7, 10, 2, ["csw"]>;
defm : Maintenance<"dc", 0, 7, 14, 2, ["cisw"]>;
foreach n = 0...3 in defm : Maintenance<"dc", 3, 7, [4, 10, 11, 14][n], 1, [["zva", "cvac", "cvau", "civac"][n]]>;
defm : Maintenance<"at", 0, 7, 8, 0, ["s1e1r", "s1e1w", "s1e0r", "s1e0w"]>;
defm : Maintenance<"at", 4, 7, 8, 0, ["s1e2r", "s1e2w", "", "", "s12e1r", "s12e1w", "s12e0r", "s12e0w"]>;
defm : Maintenance<"at", 6, 7, 8, 0, ["s1e3r", "s1e3w"]>;
foreach isShared = booleans in {
  defvar m = !if(isShared, 3, 7);
  defvar suffix = !if(isShared, "is", "");
  defm : Maintenance<"tlbi", 0, 8, m, 0, ["vmalle1", "vae1", "aside1", "vaae1", "", "vale1", "", "vaale1"], suffix>;
  defm : Maintenance<"tlbi", 4, 8, !sub(m, 3), 1, ["ipas2e1", "", "", "", "ipas2le1"], suffix>;
  defm : Maintenance<"tlbi", 4, 8, m, 0, ["alle2", "vae2", "", "", "alle1", "vale2", "vmalls12e1"], suffix>;
  defm : Maintenance<"tlbi", 6, 8, m, 0, ["alle3", "vae3", "", "", "", "vale3"], suffix>;
}
