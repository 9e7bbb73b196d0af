// Operands, and what all instructions share. mc/operands.ts encodes and prints each kind of operand.

class NamedField<int width, string method> : FieldOperand<i32, width> { let PrintMethod = method; }
class Immediate<int width> : NamedField<width, "immediate">;

// An operand with an encoder and a printer of this name.
class Coded<string method, dag parts = (ops)> : Operand<i32> {
  let EncoderMethod = method;
  let PrintMethod = method;
  let MIOperandInfo = parts;
}

def any_imm : Operand<i32> { let PrintMethod = "immediate"; }

// When the instruction runs. Patterns leave it out, which means always.
def condition : FieldOperand<i32, 4>, OperandWithDefaultOps<(ops 14)> {
  let PrintMethod = "condition";
  let Max = 14;
}

// Eight bits, rotated by an even amount.
def modified_imm : Coded<"modified">;
// The number is the amount times four, plus 0 to 3 for lsl, lsr, asr or ror. An amount of 0 means 32 for lsr and asr, and rrx for ror.
def shifted_by_imm : Coded<"shifted", (ops GPR, any_imm)>;
def shifted_by_reg : Coded<"shiftedByRegister", (ops GPR, GPR, any_imm)>;

// Half of a number or of an address.
def half_imm : Immediate<16> {
  let ReferenceMethod = "half";
  let ParserClass = "half";
}
// A bit for each core register.
class CoreList : FieldOperand<i32, 16> {
  let PrintMethod = "coreList";
  let Min = 1;
}
def core_list : CoreList;
def long_core_list : CoreList, DecodedBy<"longCoreList">;

// These have no bits: the register after that of the operand before, and the same one again.
def NextGPR : RegisterOperand<GPR>, DecodedBy<"nextRegister">;
class Again<RegisterClass rc> : RegisterOperand<rc>, DecodedBy<"sameRegister">;

class Amount : NamedField<5, "amount">, ReadBy<"immediate">;
// A number from 1 to 32, of which 32 is encoded as 0.
def right_shift : Amount, DecodedBy<"rightShift"> {
  let Min = 1;
  let Max = 32;
}

// Makes the assembler refuse the program counter in the fields that `nibbles` covers.
class NeverPC<int nibbles> { string Restriction = !if(nibbles, "neverPc" # nibbles, ""); }

// An instruction whose last operand is its condition. `suffix` follows that in the mnemonic.
class Conditional<dag results, dag sources, string mnemonic, string operands, string suffix = ""> : Instruction, Form {
  let OutOperandList = results;
  let InOperandList = !con(sources, (ins condition:$p));
  let AsmString = mnemonic # "${p}" # suffix # !if(!empty(operands), "", "\t" # operands);
  bits<4> p;
  bits<28> Body;
  bits<32> Inst = {p, Body};
}

class Unconditional<dag results, dag sources, string text> : Instruction, Form {
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = text;
  bits<32> Inst;
}

// An instruction that only assembly uses, so that it need not tell results from sources.
class Word<dag operands, string mnemonic, string text, bit hasCondition = true, string suffix = ""> : Instruction, Form, AsmOnly {
  let InOperandList = !if(hasCondition, !con(operands, (ins condition:$p)), operands);
  let AsmString = mnemonic # !if(hasCondition, "${p}", "") # suffix # !if(!empty(text), "", "\t" # text);
  bits<4> p;
  bits<4> Rd;
  bits<4> Rn;
  bits<4> Rm;
  bits<4> Ra;
  bits<28> Body;
  bits<32> Inst = {!if(hasCondition, p, 0b1111), Body};
}

class Named<string name> { Instruction I = !cast<Instruction>(name); }
