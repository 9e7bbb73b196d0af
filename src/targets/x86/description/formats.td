// Operands, and how an instruction's operands become its bytes and its text.

//===--- Operands ---===//

// `kind` is a member of `Immediate` in encoding.ts.
class ImmediateOperand<ValueType type, string kind, string printMethod> : Operand<type> {
  string Kind = kind;
  let PrintMethod = printMethod;
}

def i8imm : ImmediateOperand<i8, "Byte", "signed8">;
def u8imm : ImmediateOperand<i8, "Byte", "unsigned8">;
def i16imm : ImmediateOperand<i16, "Word", "signed16">;
def u16imm : ImmediateOperand<i16, "SignedWord", "unsigned16">;
def i32imm : ImmediateOperand<i32, "Long", "signed32">;
def i64i32imm : ImmediateOperand<i64, "SignedLong", "signed32">;
def i64imm : ImmediateOperand<i64, "Quad", "signed64">;
// Takes one byte where that reaches, and else four.
def brtarget : ImmediateOperand<OtherVT, "Branch", "target">;
def calltarget : ImmediateOperand<iPTR, "Relative32", "target">;
def brtarget8 : ImmediateOperand<OtherVT, "Relative8", "target">;
def brtarget16 : ImmediateOperand<OtherVT, "Relative16", "target">;
def brtarget32 : ImmediateOperand<OtherVT, "Relative32", "target">;

// A condition's hardware number, which is added to the opcode.
def ccode : Operand<i8> {
  let PrintMethod = "condition";
  let Spellings = ["o", "no", "b c nae", "ae nb nc", "e z", "ne nz", "be na", "a nbe", "s", "ns", "p pe", "np po", "l nge", "ge nl",
                   "le ng", "g nle"];
}

// Base, scale, index, displacement and segment. In 32-bit mode a 64-bit register stands for its low half.
class MemoryOperand<int bytes, int alignment = 1, RegisterClass base = GR64_BASE, RegisterClass index = GR64_NOSP> : Operand<iPTR> {
  int Bytes = bytes;
  int Alignment = alignment;
  let MIOperandInfo = (ops base, i8imm, index, i32imm, SEGMENT_REG);
  let PrintMethod = "memory" # bytes;
  let ParserClass = "memory" # bytes;
}

def anymem : MemoryOperand<0>;
def i8mem : MemoryOperand<1>;
def i16mem : MemoryOperand<2>;
def i32mem : MemoryOperand<4>;
def farmem : MemoryOperand<6>;
def i64mem : MemoryOperand<8>;
def f80mem : MemoryOperand<10>;
def i128mem : MemoryOperand<16, 16>;
def u128mem : MemoryOperand<16>;
def i256mem : MemoryOperand<32, 32>;
def u256mem : MemoryOperand<32>;

foreach bytes = [1, 2, 4, 8] in {
  let ParserClass = "source" # bytes in def source # bytes : MemoryOperand<bytes, 1, STRING_SOURCE>;
  // Its segment is always ES, and is not among the parts.
  let ParserClass = "target" # bytes, PrintMethod = "stringTarget" # bytes in def target # bytes : MemoryOperand<bytes, 1, STRING_TARGET>;
  // Only a displacement, which is as wide as an address.
  let ParserClass = "offset" # bytes in def offset # bytes : MemoryOperand<bytes>;
}

// A gather's index is a vector.
foreach bytes = [8, 16, 32] in {
  let ParserClass = "xmmIndexed" # bytes in def xmmIndexed # bytes : MemoryOperand<bytes, 1, GR64_BASE, VR128>;
  let ParserClass = "ymmIndexed" # bytes in def ymmIndexed # bytes : MemoryOperand<bytes, 1, GR64_BASE, VR256>;
}

//===--- Formats ---===//

// Where each register or memory operand goes, in order and leaving out tied sources:
// R is ModRM's reg, M is its r/m, V is VEX's vvvv, O is added to the opcode, B is both R and M, and T is R, M and V.
// I is the high half of an immediate byte. A is an address that shows only in prefixes and in a displacement after the opcode,
// and X is one that does not show at all.
class Format<string roles, int digit = 0, int fixedByte = -1> {
  string Roles = roles;
  // Fills ModRM's reg if no operand does.
  int Digit = digit;
  // A whole ModRM byte, for instructions that have no operand in it.
  int FixedByte = fixedByte;
}

def Raw : Format<"">;
def AddReg : Format<"O">;
def RM : Format<"RM">;
def MR : Format<"MR">;
def RVM : Format<"RVM">;
def RMV : Format<"RMV">;
def MVR : Format<"MVR">;
def RVMI : Format<"RVMI">;
def RVIM : Format<"RVIM">;
def Addressed : Format<"A">;
def SameReg : Format<"B">;
def SameVexReg : Format<"T">;
class M<int digit> : Format<"M", digit>;
class VM<int digit> : Format<"VM", digit>;
class Fixed<int byte> : Format<"", 0, byte>;

class OperandNames<dag operands> {
  list<string> Names = !foreach(index, !range(!size(operands)), !getdagname(operands, index));
}

// Operands' names carry meaning. `$old` is tied to `$dst`, and `$old2` to `$dst2`. Memory is named for what happens to it:
// `$load`, `$store`, `$update` or, if nothing does, `$address`. `$cc` is printed in the mnemonic, and `$rest` not at all.
class I<int opcode, Format format, dag results, dag sources, string mnemonic> : Instruction {
  int Opcode = opcode;
  Format Form = format;
  // 0 for none, then 0F, 0F 38 and 0F 3A.
  int Map = 0;
  // The prefix that is part of the opcode: none, 66, F3 or F2.
  int Prefix = 0;
  bit OpSize16 = false;
  bit W = false;
  bit IsVEX = false;
  bit L = false;
  bit Lock = false;
  // W is part of the opcode, and not an operand size that only 64-bit mode has.
  bit WSelects = false;
  // The bytes are no instruction if W is set; they are the same one whatever L is, or ModRM's reg.
  bit RefusesW = false;
  bit IgnoresL = false;
  bit IgnoresDigit = false;
  // The bits of an address, for an instruction that has one size of address only.
  int AddressBits = 0;
  // The mnemonic spells the immediate, where that is a relation that has a name.
  bit IsComparison = false;

  bit Decodes = !not(isCodeGenOnly);

  // Other opcodes for the same instruction, which the encoder takes where they are shorter.
  int ByteImmediateOpcode = 0;
  int AccumulatorOpcode = 0;
  int ByOneOpcode = 0;
  // With reg and r/m exchanged.
  int ReversedOpcode = 0;

  // The memory form of the same mnemonic does the same as the register form.
  bit Foldable = true;

  string Mnemonic = mnemonic;
  // What AT&T syntax adds to the mnemonic.
  string Suffix = "";
  list<string> Names = OperandNames<results>.Names # OperandNames<sources>.Names;
  // In Intel's order. Only AT&T syntax prints `%` and `*`.
  list<string> Printed = !foreach(name, !listremove(Names, ["old", "old2", "cc", "rest"]), "$" # name);

  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = !if(Lock, "lock ", "") # mnemonic # "{" # Suffix # "|}" # !if(!empty(Printed), "", "\t") #
                  "{" # !interleave(!foldl([]<string>, Printed, reversed, text, [text] # reversed), ", ") #
                  "|" # !subst("*", "", !subst("%", "", !interleave(Printed, ", "))) # "}";
  let Constraints = !interleave(!foreach(name, !filter(name, Names, !or(!eq(name, "old"), !eq(name, "old2"))),
                                         "$" # name # " = $" # !subst("old", "dst", name)), ", ");
  let mayLoad = !not(!empty(!filter(name, Names, !or(!eq(name, "load"), !eq(name, "update")))));
  let mayStore = !not(!empty(!filter(name, Names, !or(!eq(name, "store"), !eq(name, "update")))));
}

class TB { int Map = 1; }
class T8 { int Map = 2; }
class TA { int Map = 3; }
class PD { int Prefix = 1; }
class XS { int Prefix = 2; }
class XD { int Prefix = 3; }
class REX_W { bit W = true; }
class VEX { bit IsVEX = true; }
class VEX_L : VEX { bit L = true; }
class VEX_W { bit W = true; bit WSelects = true; }
class W0 { bit RefusesW = true; }
class LIG { bit IgnoresL = true; }
class LOCK { bit Lock = true; bit hasSideEffects = true; bit isCodeGenOnly = true; }
class AsmOnly { bit isAsmOnly = true; }
class Effects<list<Register> defs, list<Register> uses = []> { list<Register> Defs = defs; list<Register> Uses = uses; }
class Rounds { list<Register> Uses = [MXCSR]; }
class Loads { bit mayLoad = true; }
class Stores { bit mayStore = true; }
class Only64 : Requires<[In64BitMode]>;
class Only32 : Requires<[Not64BitMode]>;
class Commutable { bit isCommutable = true; }
class SetsFlags { list<Register> Defs = [EFLAGS]; }
class SideEffects { bit hasSideEffects = true; }
class CodeGenOnly { bit isCodeGenOnly = true; }
// Has the text of another instruction, which the assembler takes instead.
class DecodeOnly { bit isCodeGenOnly = true; bit Decodes = true; }
class NoFold { bit Foldable = false; }
class Prints<list<string> operands> { list<string> Printed = operands; }
class Suffixed<string suffix> { string Suffix = suffix; }

//===--- The widths of integer instructions ---===//

class Width<int width, string suffix, RegisterClass regClass, MemoryOperand memory, ImmediateOperand immediate, Register a, Register d> {
  int Bits = width;
  string Suffix = suffix;
  RegisterClass RC = regClass;
  MemoryOperand Mem = memory;
  ImmediateOperand Imm = immediate;
  Register A = a;
  Register D = d;
  // Most opcodes come in pairs, of which the odd one is for more than a byte.
  int Odd = !ne(width, 8);
  int Bytes = !div(width, 8);
  // How the names of forms with an immediate end.
  string I = !if(!eq(width, 64), "i32", "i");
}

def W8 : Width<8, "b", GR8, i8mem, i8imm, AL, AH>;
def W16 : Width<16, "w", GR16, i16mem, i16imm, AX, DX>;
def W32 : Width<32, "l", GR32, i32mem, i32imm, EAX, EDX>;
def W64 : Width<64, "q", GR64, i64mem, i64i32imm, RAX, RDX>;

defvar allWidths = [W8, W16, W32, W64];
defvar wordWidths = [W16, W32, W64];
defvar longWidths = [W32, W64];

class SizedI<Width w, int opcode, Format format, dag results, dag sources, string mnemonic>
    : I<opcode, format, results, sources, mnemonic> {
  let OpSize16 = !eq(w.Bits, 16);
  let W = !eq(w.Bits, 64);
  let Suffix = w.Suffix;
}

// Takes the even opcode of a pair.
class PairedI<Width w, int opcode, Format format, dag results, dag sources, string mnemonic>
    : SizedI<w, !add(opcode, w.Odd), format, results, sources, mnemonic>;
