// Operands, and what all instructions share.

class Field<int width, string printMethod = "immediate", bit isSigned = false, int shift = 0> : FieldOperand<i32, width, isSigned, shift> {
  let PrintMethod = printMethod;
}

// An operand whose bits are not its value.
class Coded<string encoderMethod, string printMethod = "immediate"> : Operand<i32> {
  let EncoderMethod = encoderMethod;
  let PrintMethod = printMethod;
}

foreach width = [4, 5, 6, 7, 16] in def uimm # width : Field<width>;
// Disassemblers show these in decimal even where they show others in hexadecimal.
foreach width = [5, 6] in def position # width : Field<width, "decimal">, ReadBy<"immediate">;
def simm9 : Field<9, "immediate", true>;

// Twelve bits, perhaps shifted up by twelve; or a part of a symbol's address.
def arithmetic_imm : Coded<"arithmeticImmediate", "arithmeticImmediate">;
// The fields N, immr and imms, which describe a repeating run of ones.
def logical_imm32 : Field<12, "logicalImmediate32">, DecodedBy<"logicalImmediate">;
def logical_imm64 : Field<13, "logicalImmediate64">, DecodedBy<"logicalImmediate">;
// The kind of shift times 64, plus its amount.
def shift_op : Field<8, "shift">;
// The same without rotations.
def sum_shift : Field<8, "shift"> { let Max = 191; }
// The kind of extension times 8, plus the amount of a left shift.
def extend_op : Field<6, "extend">, DecodedBy<"extend">;
def extend_op64 : Field<6, "extend">, DecodedBy<"wholeExtend">;
// Which half-word of a register, as a shift.
def half_word32 : Field<1, "shift", false, 4>;
def half_word64 : Field<2, "shift", false, 4>;

// From 1 to as many bits as its field can count.
def right_shift : Coded<"negated">, DecodedBy<"rightShift">;

def ccode : Field<4, "condition">;
def inverse_ccode : Coded<"inverseCondition", "condition">;
// A sign, three bits of exponent and four of fraction.
def float_imm : Field<8, "floatImmediate">;

class Target<int width, string method, int shift = 2> : Field<width, "target", true, shift> { let ReferenceMethod = method; }
def target14 : Target<14, "branch14">;
def target19 : Target<19, "branch19">;
def literal_target : Target<19, "literal19">, ReadBy<"literal">;
def target26 : Target<26, "branch26">;
def call_target : Target<26, "call26">;
def adr_target : Target<21, "address21", 0>;
// As a number, it counts pages.
def page_target : Target<21, "page21", 0> { let PrintMethod = "page"; }

// An instruction's encoding is `Inst`. A field without a value, such as `Rd`, stands for the operand of that name.
class I<dag results, dag sources, string text> : Instruction, Form {
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = text;
  bits<32> Inst;
  bits<5> Rd;
  bits<5> Rn;
  bits<5> Rm;
}

class SetsFlags { list<Register> Defs = [NZCV]; }
class ReadsFlags { list<Register> Uses = [NZCV]; }
class SideEffects { bit hasSideEffects = true; }
// `$old` is the result's value before the instruction.
class Accumulates { string Constraints = "$old = $Rd"; }

class Width<string name, ValueType type, RegisterClass regClass, RegisterClass withStackPointer> {
  string Name = name;
  ValueType VT = type;
  int Bits = type.Size;
  bit SF = !eq(Bits, 64);
  RegisterClass RC = regClass;
  RegisterClass RCsp = withStackPointer;
  Operand Logical = !if(SF, logical_imm64, logical_imm32);
  Operand HalfWord = !if(SF, half_word64, half_word32);
  Operand Bit = !if(SF, uimm6, uimm5);
  Operand Position = !if(SF, position6, position5);
}

def Width32 : Width<"W", i32, GPR32, GPR32sp>;
def Width64 : Width<"X", i64, GPR64, GPR64sp>;
defvar widths = [Width32, Width64];
defvar booleans = [false, true];
