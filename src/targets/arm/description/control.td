// Branches, calls, traps, and data among the code.

// As a number, it counts from the program counter.
class Target<string method, int width = 24, int shift = 2> : FieldOperand<i32, width, true, shift> {
  let PrintMethod = "target";
  let ReferenceMethod = method;
}
def jump_target : Target<"jumpTarget">;
def call_target : Target<"callTarget">;

class Jump<dag rest = (ins)> : Unconditional<(outs), !con((ins jump_target:$target), rest), "b\t$target"> {
  bits<24> target;
  let Inst = {0b11101010, target};
}
class ThroughRegister<bit links, RegisterClass rc, dag rest = (ins)>
    : Unconditional<(outs), !con((ins rc:$Rm), rest), !if(links, "blx", "bx") # "\t$Rm"> {
  bits<4> Rm;
  let Inst = {0b11100001001011111111111100, links, 0b1, Rm};
}

let isTerminator = true, isBranch = true in {
  let isBarrier = true in {
    def B : Jump;
    def BX : ThroughRegister<0, GPR>;
  }
  def BCC : Conditional<(outs), (ins jump_target:$target), "b", "$target"> {
    bits<24> target;
    let Body = {0b1010, target};
    let Uses = [CPSR];
  }
}

// Where the callee is Thumb code, the linker makes a `blx` of a `bl`, and gives a `b` a veneer.
let isCall = true, hasSideEffects = true, mayLoad = true, mayStore = true in {
  let Defs = [LR, CPSR] in {
    def BL : Unconditional<(outs), (ins call_target:$target, variable_ops:$rest), "bl\t$target"> {
      bits<24> target;
      let Inst = {0b11101011, target};
    }
    def BLX : ThroughRegister<1, GPR, (ins variable_ops:$rest)>;
  }
  let isReturn = true, isTerminator = true, isBarrier = true, isCodeGenOnly = true in {
    def TAIL_B : Jump<(ins variable_ops:$rest)>;
    def TAIL_BX : ThroughRegister<0, TailGPR, (ins variable_ops:$rest)>;
  }
}

let isReturn = true, isTerminator = true, isBarrier = true, isCodeGenOnly = true in {
  // The operand is how many bytes of arguments the epilogue removes.
  def RET : Unconditional<(outs), (ins any_imm:$bytes, variable_ops:$rest), "bx\tlr"> { let Inst = 0xE12FFF1E; }
  def POP_RET : StackList<0x8BD, "pop">;
}

foreach links = [false, true] in def : Word<(ins GPR:$Rm), !if(links, "blx", "bx"), "$Rm"> {
  let Body = {0b00010010111111111111, 0b00, links, 0b1, Rm};
  let MatchPriority = 1;
}
def : Word<(ins GPR:$Rm), "bxj", "$Rm"> { let Body = {0b000100101111111111110010, Rm}; }
def : Word<(ins jump_target:$target), "bl", "$target"> {
  bits<24> target;
  let Body = {0b1011, target};
}
def : Word<(ins Target<"thumbTarget", 25, 1>:$target), "blx", "$target", false> {
  bits<25> target;
  let Body = {0b101, target{0}, target{24...1}};
}

class Exception<bits<12> opcode, bits<4> kind, string mnemonic>
    : Unconditional<(outs), (ins Immediate<16>:$number), mnemonic # "\t$number"> {
  bits<16> number;
  let Inst = {opcode, number{15...4}, kind, number{3...0}};
  let hasSideEffects = true;
}
def UDF : Exception<0xE7F, 15, "udf">;
def BKPT : Exception<0xE12, 7, "bkpt">;

def READ_THREAD_POINTER : Conditional<(outs GPR:$Rt), (ins), "mrc", "p15, #0, $Rt, c13, c0, #3"> {
  bits<4> Rt;
  let Body = {0b111000011101, Rt, 0b111101110000};
}

def data_word : Coded<"word">;
def WORD : Unconditional<(outs), (ins data_word:$value), ".long\t$value"> {
  bits<32> value;
  let Inst = value;
  let isCodeGenOnly = true;
}
