// Branches, calls, traps, barriers and system registers.

class Jump<string mnemonic, bit links, dag sources> : I<(outs), sources, mnemonic # "\t$target"> {
  bits<26> target;
  let Inst = {links, 0b00101, target};
}

class JumpToRegister<string text, bits<2> kind, dag sources> : I<(outs), sources, text> {
  let Inst = {0b110101100, kind, 0b11111000000, Rn, 0b00000};
}

let isTerminator = true, isBranch = true in {
  let isBarrier = true in {
    def B : Jump<"b", false, (ins target26:$target)>;
    def BR : JumpToRegister<"br\t$Rn", 0b00, (ins GPR64:$Rn)>;
  }
  def Bcc : I<(outs), (ins ccode:$cc, target19:$target), "b.$cc\t$target">, ReadsFlags {
    bits<4> cc;
    bits<19> target;
    let Inst = {0b01010100, target, 0, cc};
  }
  // Each is next to its opposite.
  foreach w = widths in foreach ifSet = booleans in
    def !if(ifSet, "CBNZ", "CBZ") # w.Name : I<(outs), (ins w.RC:$Rn, target19:$target), !if(ifSet, "cbnz", "cbz") # "\t$Rn, $target"> {
      bits<19> target;
      let Inst = {w.SF, 0b011010, ifSet, target, Rn};
    }
  foreach w = widths in foreach ifSet = booleans in
    def !if(ifSet, "TBNZ", "TBZ") # w.Name
        : I<(outs), (ins w.RC:$Rn, w.Bit:$index, target14:$target), !if(ifSet, "tbnz", "tbz") # "\t$Rn, $index, $target"> {
      bits<6> index;
      bits<14> target;
      let Inst = {!if(w.SF, index{5}, 0b0), 0b011011, ifSet, index{4...0}, target, Rn};
    }
}

let isCall = true, hasSideEffects = true, mayLoad = true, mayStore = true in {
  let Defs = [X30, NZCV] in {
    def BL : Jump<"bl", true, (ins call_target:$target, variable_ops)>;
    def BLR : JumpToRegister<"blr\t$Rn", 0b01, (ins GPR64:$Rn, variable_ops)>;
  }
  let isReturn = true, isTerminator = true, isBarrier = true, isCodeGenOnly = true in {
    def TAILB : Jump<"b", false, (ins target26:$target, variable_ops)>;
    def TAILBR : JumpToRegister<"br\t$Rn", 0b00, (ins GPR64tail:$Rn, variable_ops)>;
  }
}

let isReturn = true, isTerminator = true, isBarrier = true in {
  def RETr : JumpToRegister<"ret\t$Rn", 0b10, (ins GPR64:$Rn)>;
  let Rn = 30 in def RET : JumpToRegister<"ret", 0b10, (ins variable_ops)>;
}

def exception_code : Field<16, "hexadecimal">, ReadBy<"immediate">;
class Exception<string mnemonic, bits<3> kind, bits<2> level> : I<(outs), (ins exception_code:$imm), mnemonic # "\t$imm">, SideEffects {
  bits<16> imm;
  let Inst = {0b11010100, kind, imm, 0b000, level};
}

def SVC : Exception<"svc", 0b000, 0b01>;
def BRK : Exception<"brk", 0b001, 0b00>;
def HLT : Exception<"hlt", 0b010, 0b00>;

class Hint<dag sources, string text> : I<(outs), sources, text>, SideEffects {
  bits<7> imm;
  let Inst = {0b11010101000000110010, imm, 0b11111};
}

def HINT : Hint<(ins uimm7:$imm), "hint\t$imm">;
defvar hints = ["nop", "yield", "wfe", "wfi", "sev", "sevl"];
foreach n = !range(hints) in let imm = n in def !toupper(hints[n]) : Hint<(ins), hints[n]>;

def barrier_op : Field<4, "barrier">;
class Barrier<string mnemonic, bits<3> kind, Operand type> : I<(outs), (ins type:$option), mnemonic # "\t$option">, SideEffects {
  bits<4> option;
  let Inst = {0b11010101000000110011, option, kind, 0b11111};
  let mayLoad = true;
  let mayStore = true;
}

def CLREX : Barrier<"clrex", 0b010, uimm4>;
def DSB : Barrier<"dsb", 0b100, barrier_op>;
def DMB : Barrier<"dmb", 0b101, barrier_op>;
def ISB : Barrier<"isb", 0b110, uimm4>;

// The fields op0, op1, CRn, CRm and op2.
def read_register : Field<16, "readRegister">;
def written_register : Field<16, "writtenRegister">;
def MRS : I<(outs GPR64:$Rd), (ins read_register:$register), "mrs\t$Rd, $register">, SideEffects {
  bits<16> register;
  let Inst = {0b11010101001, register, Rd};
}
def MSR : I<(outs), (ins written_register:$register, GPR64:$Rn), "msr\t$register, $Rn">, SideEffects {
  bits<16> register;
  let Inst = {0b11010101000, register, Rn};
}

// The call through a thread-local variable's descriptor, marked so that the linker can remove it. The mark has no bits.
def descriptor : Coded<"descriptorCall", "target">;
def TLSDESC_BLR : I<(outs), (ins GPR64:$Rn, descriptor:$symbol), ".tlsdesccall $symbol; blr\t$Rn">, SideEffects {
  bit symbol;
  let Inst = {0b1101011000111111000000, Rn, 0b0000, symbol};
  let isCodeGenOnly = true;
}
