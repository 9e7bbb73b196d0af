// The registers. All views of a general register share one unit, AH included, and so do XMMn and YMMn.

def sub_8bit : SubRegIndex<8>;
def sub_8bit_hi : SubRegIndex<8, 8>;
def sub_16bit : SubRegIndex<16>;
def sub_32bit : SubRegIndex<32>;
def sub_xmm : SubRegIndex<128>;

// `dwarf` holds the numbers for x86-64 and for i386.
class X86Register<string name, int encoding, list<int> dwarf = [-1, -1]> : Register<name> {
  let HWEncoding = encoding;
  let DwarfNumbers = dwarf;
  // Its width, if it is a general register.
  int GeneralBits = 0;
}

class GeneralRegister<string name, int width, int encoding, list<int> dwarf, list<string> parts = [], list<SubRegIndex> indices = []>
    : X86Register<!tolower(name), encoding, dwarf> {
  let GeneralBits = width;
  let SubRegs = !foreach(part, parts, !cast<Register>(part));
  let SubRegIndices = indices;
}

defvar legacy = ["AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI"];
defvar lowBytes = ["AL", "CL", "DL", "BL", "SPL", "BPL", "SIL", "DIL"];
defvar highBytes = ["AH", "CH", "DH", "BH"];
defvar legacyDwarf = [0, 2, 1, 3, 7, 6, 4, 5];

class General<int n> {
  string Byte = !if(!lt(n, 8), lowBytes[!and(n, 7)], "R" # n # "B");
  string Word = !if(!lt(n, 8), legacy[!and(n, 7)], "R" # n # "W");
  string Long = !if(!lt(n, 8), !strconcat("E", legacy[!and(n, 7)]), "R" # n # "D");
  string Quad = !if(!lt(n, 8), !strconcat("R", legacy[!and(n, 7)]), "R" # n);
  list<int> Dwarf = !cond(!lt(n, 8): [legacyDwarf[!and(n, 7)], n], !lt(n, 16): [n, -1], true: [!add(n, 114), -1]);
}

// Each width is in the order of encodings, so that AL + n, AX + n, EAX + n and RAX + n are one register.
foreach n = 0...31 in {
  defvar r = General<n>;
  def r.Byte : GeneralRegister<r.Byte, 8, n, r.Dwarf>;
}
foreach n = 0...3 in
  def !toupper(highBytes[n]) : GeneralRegister<highBytes[n], 8, !add(n, 4), [-1, -1]> {
    let Aliases = [!cast<Register>(lowBytes[n])];
  }
foreach n = 0...31 in {
  defvar r = General<n>;
  def r.Word : GeneralRegister<r.Word, 16, n, r.Dwarf, !if(!lt(n, 4), [r.Byte, highBytes[!and(n, 3)]], [r.Byte]),
                               !if(!lt(n, 4), [sub_8bit, sub_8bit_hi], [sub_8bit])>;
}
foreach n = 0...31 in {
  defvar r = General<n>;
  def r.Long : GeneralRegister<r.Long, 32, n, r.Dwarf, [r.Word], [sub_16bit]>;
}
foreach n = 0...31 in {
  defvar r = General<n>;
  def r.Quad : GeneralRegister<r.Quad, 64, n, r.Dwarf, [r.Long], [sub_32bit]>;
}

foreach n = 0...15 in def XMM # n : X86Register<"xmm" # n, n, [!add(n, 17), !if(!lt(n, 8), !add(n, 21), -1)]>;
foreach n = 0...15 in
  def YMM # n : X86Register<"ymm" # n, n, !cast<Register>("XMM" # n).DwarfNumbers> {
    let SubRegs = [!cast<Register>("XMM" # n)];
    let SubRegIndices = [sub_xmm];
  }
foreach n = 0...7 in def ST # n : X86Register<"st(" # n # ")", n, [!add(n, 33), !add(n, 11)]>;

defvar segments = ["ES", "CS", "SS", "DS", "FS", "GS"];
foreach n = 0...5 in def !toupper(segments[n]) : X86Register<!tolower(segments[n]), n, [!add(n, 50), !add(n, 40)]>;
def RIP : X86Register<"rip", 0, [16, 8]>;
def EFLAGS : X86Register<"flags", 0, [49, 9]>;

let isAsmOnly = true in {
  foreach n = 0...7 in def MM # n : X86Register<"mm" # n, n, [!add(n, 41), !add(n, 29)]>;
  foreach n = 0...15 in def CR # n : X86Register<"cr" # n, n>;
  foreach n = 0...15 in def DR # n : X86Register<"dr" # n, n>;
  def EIP : GeneralRegister<"eip", 32, 0, [16, 8]> { let Aliases = [RIP]; }
  // As an index, these are zero.
  def EIZ : GeneralRegister<"eiz", 32, 4, [-1, -1]>;
  def RIZ : GeneralRegister<"riz", 64, 4, [-1, -1]>;
  // State that no operand names: the direction flag, and the control and status of floating point.
  def DF : X86Register<"dirflag", 0>;
  def MXCSR : X86Register<"mxcsr", 0, [64, 39]>;
  def FPCW : X86Register<"fpcr", 0, [65, 37]>;
  def FPSW : X86Register<"fpsr", 0, [66, 38]>;
}

def GPRBank : RegisterBank<"gpr">;
def VectorBank : RegisterBank<"vector">;
def SpecialBank : RegisterBank<"special">;

class GeneralClass<ValueType type, dag members> : RegisterClass<GPRBank, [type], type.Size, members>;

// Registers that a call destroys come first, since using them costs no save.
def GR8 : GeneralClass<i8, (regs AL, CL, DL, SIL, DIL, R8B, R9B, R10B, R11B, BL, R14B, R15B, R12B, R13B, BPL, SPL)>;
def GR16 : GeneralClass<i16, (regs AX, CX, DX, SI, DI, R8W, R9W, R10W, R11W, BX, R14W, R15W, R12W, R13W, BP, SP)>;
def GR32 : GeneralClass<i32, (regs EAX, ECX, EDX, ESI, EDI, R8D, R9D, R10D, R11D, EBX, R14D, R15D, R12D, R13D, EBP, ESP)>;
def GR64 : GeneralClass<i64, (regs RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R14, R15, R12, R13, RBP, RSP)>;

// The stack pointer cannot be an index.
def GR32_NOSP : GeneralClass<i32, (without GR32, ESP)>;
def GR64_NOSP : GeneralClass<i64, (without GR64, RSP)>;
def GR64_BASE : GeneralClass<i64, (regs GR64, RIP)>;

def GR8_ABCD_L : GeneralClass<i8, (regs AL, CL, DL, BL)>;
def GR8_ABCD_H : GeneralClass<i8, (regs AH, CH, DH, BH)>;
def GR16_ABCD : GeneralClass<i16, (regs AX, CX, DX, BX)>;
def GR32_ABCD : GeneralClass<i32, (regs EAX, ECX, EDX, EBX)>;
def GR64_ABCD : GeneralClass<i64, (regs RAX, RCX, RDX, RBX)>;
// What can stand beside AH in one instruction.
def GR32_NOREX : GeneralClass<i32, (regs EAX, ECX, EDX, ESI, EDI, EBX, EBP, ESP)>;

// Where a stub of the PLT finds the GOT.
def GR32_GOT : GeneralClass<i32, (regs EBX)>;

// What the epilogue leaves alone, and so can hold the target of a tail call.
def GR32_TC : GeneralClass<i32, (regs EAX, ECX, EDX)>;
def GR64_TC : GeneralClass<i64, (regs RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11)>;

def FR32 : RegisterClass<VectorBank, [f32, f16, bf16], 32, (sequence "XMM%u", 0, 15)>;
def FR64 : RegisterClass<VectorBank, [f64], 64, (regs FR32)>;
def VR128 : RegisterClass<VectorBank, [v4f32, v2f64, v16i8, v8i16, v4i32, v2i64, v8f16, v8bf16, f128, f80], 128, (regs FR32)>;
def VR256 : RegisterClass<VectorBank, [v8f32, v4f64, v32i8, v16i16, v8i32, v4i64, v16f16, v16bf16], 256, (sequence "YMM%u", 0, 15)>;

def RST : RegisterClass<SpecialBank, [f80], 128, (sequence "ST%u", 0, 7)> { let Size = 128; }
def SEGMENT_REG : RegisterClass<SpecialBank, [i16], 16, (regs ES, CS, SS, DS, FS, GS)>;
def CCR : RegisterClass<SpecialBank, [i32], 32, (regs EFLAGS)>;

// A NOREX class needs no prefix, the plain class at most REX, and only REX2 reaches all of a REX2 class. None holds RIP.
let isAsmOnly = true in {
  def GR8_NOREX : GeneralClass<i8, (regs GR8_ABCD_L, GR8_ABCD_H)>;
  def GR16_NOREX : GeneralClass<i16, (regs AX, CX, DX, SI, DI, BX, BP, SP)>;
  def GR64_NOREX : GeneralClass<i64, (regs RAX, RCX, RDX, RSI, RDI, RBX, RBP, RSP)>;
  def GR8_REX2 : GeneralClass<i8, (regs GR8, (sequence "R%uB", 16, 31))>;
  def GR16_REX2 : GeneralClass<i16, (regs GR16, (sequence "R%uW", 16, 31))>;
  def GR32_REX2 : GeneralClass<i32, (regs GR32, (sequence "R%uD", 16, 31))>;
  def GR64_REX2 : GeneralClass<i64, (regs GR64, (sequence "R%u", 16, 31))>;

  def VR64 : RegisterClass<SpecialBank, [i64], 64, (sequence "MM%u", 0, 7)>;
  def CONTROL_REG : RegisterClass<SpecialBank, [i64], 64, (sequence "CR%u", 0, 15)>;
  def DEBUG_REG : RegisterClass<SpecialBank, [i64], 64, (sequence "DR%u", 0, 15)>;
  // The bases of string instructions' addresses, in each size of address.
  def STRING_SOURCE : GeneralClass<i64, (regs SI, ESI, RSI)>;
  def STRING_TARGET : GeneralClass<i64, (regs DI, EDI, RDI)>;
}
