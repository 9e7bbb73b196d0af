// Operands, and what all instructions share. mc/operands.ts encodes and prints each kind of operand.

class Immediate<int width> : FieldOperand<i32, width> { let PrintMethod = "immediate"; }

// An operand with an encoder and a printer of this name.
class Coded<string method, dag parts = (ops)> : Operand<i32> {
  let EncoderMethod = method;
  let PrintMethod = method;
  let MIOperandInfo = parts;
}

def any_imm : Operand<i32> { let PrintMethod = "immediate"; }

// When the instruction runs. Patterns leave it out, which means always.
def condition : FieldOperand<i32, 4>, OperandWithDefaultOps<(ops 14)> { let PrintMethod = "condition"; }

// Eight bits, rotated by an even amount.
def modified_imm : Coded<"modified">;
// The number is the amount times four, plus 0 to 3 for lsl, lsr, asr or ror.
def shifted_by_imm : Coded<"shifted", (ops GPR, any_imm)>;
def shifted_by_reg : Coded<"shiftedByRegister", (ops GPR, GPR, any_imm)>;

// Half of a number or of an address.
def half_imm : Immediate<16> { let ReferenceMethod = "half"; }
// A bit for each core register.
def core_list : FieldOperand<i32, 16> { let PrintMethod = "coreList"; }

// An instruction whose last operand is its condition. `suffix` follows that in the mnemonic.
class Conditional<dag results, dag sources, string mnemonic, string operands, string suffix = ""> : Instruction {
  let OutOperandList = results;
  let InOperandList = !con(sources, (ins condition:$p));
  let AsmString = mnemonic # "${p}" # suffix # !if(!empty(operands), "", "\t" # operands);
  bits<4> p;
  bits<28> Body;
  bits<32> Inst = {p, Body};
}

class Unconditional<dag results, dag sources, string text> : Instruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = text;
  bits<32> Inst;
}

class Named<string name> { Instruction I = !cast<Instruction>(name); }
