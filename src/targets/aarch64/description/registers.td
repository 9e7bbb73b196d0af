// The registers. Each width is in the order of encodings, and all views of a register share a unit.
// Qn has a second unit, since calls preserve only the low half of V8 to V15.

def sub_32 : SubRegIndex<32>;
def bsub : SubRegIndex<8>;
def hsub : SubRegIndex<16>;
def ssub : SubRegIndex<32>;
def dsub : SubRegIndex<64>;

class A64Register<string name, int encoding, int dwarf> : Register<name> {
  let HWEncoding = encoding;
  let DwarfNumbers = [dwarf];
}

class Widens<string low, SubRegIndex index> {
  list<Register> SubRegs = [!cast<Register>(low)];
  list<SubRegIndex> SubRegIndices = [index];
}

foreach n = 0...30 in def W # n : A64Register<"w" # n, n, n>;
def WZR : A64Register<"wzr", 31, -1>;
def WSP : A64Register<"wsp", 31, 31>;
foreach n = 0...30 in def X # n : A64Register<"x" # n, n, n>, Widens<"W" # n, sub_32>;
def XZR : A64Register<"xzr", 31, -1>, Widens<"WZR", sub_32>;
def SP : A64Register<"sp", 31, 31>, Widens<"WSP", sub_32>;
def NZCV : A64Register<"nzcv", 0, -1>;

foreach n = 0...31 in def B # n : A64Register<"b" # n, n, !add(n, 64)>;
foreach n = 0...31 in def H # n : A64Register<"h" # n, n, !add(n, 64)>, Widens<"B" # n, bsub>;
foreach n = 0...31 in def S # n : A64Register<"s" # n, n, !add(n, 64)>, Widens<"H" # n, hsub>;
foreach n = 0...31 in def D # n : A64Register<"d" # n, n, !add(n, 64)>, Widens<"S" # n, ssub>;
foreach n = 0...31 in def Q # n : A64Register<"q" # n, n, !add(n, 64)>, Widens<"D" # n, dsub> { let HasOwnUnit = true; }

def GPRBank : RegisterBank<"gpr">;
def FPRBank : RegisterBank<"fpr">;
def FlagsBank : RegisterBank<"flags">;

class GeneralClass<ValueType type, dag members> : RegisterClass<GPRBank, [type], type.Size, members>;

// Registers that a call destroys come first, since using them costs no save.
def GPR32common : GeneralClass<i32, (regs (sequence "W%u", 8, 18), (sequence "W%u", 0, 7), (sequence "W%u", 19, 30))>;
def GPR64common : GeneralClass<i64, (regs (sequence "X%u", 8, 18), (sequence "X%u", 0, 7), (sequence "X%u", 19, 30))>;
// Number 31 is zero in some operands, and the stack pointer in others.
def GPR32 : GeneralClass<i32, (regs GPR32common, WZR)>;
def GPR64 : GeneralClass<i64, (regs GPR64common, XZR)>;
def GPR32sp : GeneralClass<i32, (regs GPR32common, WSP)>;
def GPR64sp : GeneralClass<i64, (regs GPR64common, SP)>;
// What no convention's epilogue restores, and so can hold the target of a tail call.
def GPR64tail : GeneralClass<i64, (regs X16, (sequence "X%u", 0, 8))>;

class FloatClass<string letter, list<ValueType> types>
    : RegisterClass<FPRBank, types, !head(types).Size,
                    (regs (sequence letter # "%u", 0, 7), (sequence letter # "%u", 16, 31), (sequence letter # "%u", 8, 15))>;

def FPR8 : FloatClass<"B", [i8]>;
def FPR16 : FloatClass<"H", [f16, bf16]>;
def FPR32 : FloatClass<"S", [f32]>;
def FPR64 : FloatClass<"D", [f64, v8i8, v4i16, v2i32, v2f32]>;
def FPR128 : FloatClass<"Q", [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64, f128]>;
def FPR128_lo : RegisterClass<FPRBank, FPR128.RegTypes, 128, (sequence "Q%u", 0, 15)>;
def CCR : RegisterClass<FlagsBank, [i32], 32, (regs NZCV)>;

// Printed as `vn`, for an arrangement or a lane to follow.
def V64 : RegisterOperand<FPR64, "vector">;
def V128 : RegisterOperand<FPR128, "vector">;
