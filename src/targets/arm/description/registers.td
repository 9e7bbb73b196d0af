// The registers. Each of D0 to D15 is a pair of single-precision registers.

def ssub_0 : SubRegIndex<32>;
def ssub_1 : SubRegIndex<32, 32>;

class ArmRegister<string name, int encoding, int dwarf> : Register<name> {
  let HWEncoding = encoding;
  let DwarfNumbers = [dwarf];
}

// Each kind is in the order of its encodings.
foreach n = 0...12 in def R # n : ArmRegister<"r" # n, n, n>;
def SP : ArmRegister<"sp", 13, 13>;
def LR : ArmRegister<"lr", 14, 14>;
def PC : ArmRegister<"pc", 15, 15>;
foreach n = 0...31 in def S # n : ArmRegister<"s" # n, n, !add(n, 64)>;
foreach n = 0...15 in def D # n : ArmRegister<"d" # n, n, !add(n, 256)> {
  let SubRegs = [!cast<Register>("S" # !mul(n, 2)), !cast<Register>("S" # !add(!mul(n, 2), 1))];
  let SubRegIndices = [ssub_0, ssub_1];
}
foreach n = 16...31 in def D # n : ArmRegister<"d" # n, n, !add(n, 256)>;
def CPSR : ArmRegister<"cpsr", 0, -1>;
def FPSCR : ArmRegister<"fpscr", 1, -1>;

def CoreBank : RegisterBank<"core">;
def FloatBank : RegisterBank<"float">;
def StatusBank : RegisterBank<"status">;

// Registers that a call destroys come first, since using them costs no save.
def GPR : RegisterClass<CoreBank, [i32], 32, (regs R0, R1, R2, R3, R12, LR, (sequence "R%u", 4, 11), SP, PC)>;
// What the epilogue leaves alone, and so can hold the target of a tail call.
def TailGPR : RegisterClass<CoreBank, [i32], 32, (regs R0, R1, R2, R3, R12)>;
// What can stand beside the pairs of a 64-bit exclusive access.
def UnpairedGPR : RegisterClass<CoreBank, [i32], 32, (without GPR, R0, R1, R2, R3)>;

def SPR : RegisterClass<FloatBank, [f32], 32, (sequence "S%u", 0, 31)>;
def DPR : RegisterClass<FloatBank, [f64], 64, (regs (sequence "D%u", 16, 31), (sequence "D%u", 0, 15))>;
// What the constraints of inline assembly ask for.
def LowSPR : RegisterClass<FloatBank, [f32], 32, (sequence "S%u", 0, 15)>;
def PairedDPR : RegisterClass<FloatBank, [f64], 64, (sequence "D%u", 0, 15)>;
def LowDPR : RegisterClass<FloatBank, [f64], 64, (sequence "D%u", 0, 7)>;

def Status : RegisterClass<StatusBank, [i32], 32, (regs CPSR, FPSCR)>;
