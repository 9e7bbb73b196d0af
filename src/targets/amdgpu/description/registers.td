// The registers that compiled code uses. `HWEncoding` is the operand code of mc/codes.ts, and a tuple has that of its first part.

foreach n = 0...31 in def sub # n : SubRegIndex<32, !mul(n, 32)>;
foreach dwords = [2, 4, 8, 16] in
  foreach n = !range(0, 32, dwords) in def sub # n # _sub # !add(n, dwords, -1) : SubRegIndex<!mul(dwords, 32), !mul(n, 32)>;

class GpuRegister<string name, int encoding> : Register<name> {
  let HWEncoding = encoding;
}

class Pair<string name, Register low, Register high> : GpuRegister<name, low.HWEncoding> {
  let SubRegs = [low, high];
  let SubRegIndices = [sub0, sub1];
}

def VCC_LO : GpuRegister<"vcc_lo", 106>;
def VCC_HI : GpuRegister<"vcc_hi", 107>;
def VCC : Pair<"vcc", VCC_LO, VCC_HI>;
def EXEC_LO : GpuRegister<"exec_lo", 126>;
def EXEC_HI : GpuRegister<"exec_hi", 127>;
def EXEC : Pair<"exec", EXEC_LO, EXEC_HI>;
def M0 : GpuRegister<"m0", 124>;
def SCC : GpuRegister<"src_scc", 253>;
def MODE : GpuRegister<"mode", 0>;
// The apertures of flat addresses. Read as 64 bits, each has its value in the high half.
def SRC_SHARED_BASE : GpuRegister<"src_shared_base", 235>;
def SRC_PRIVATE_BASE : GpuRegister<"src_private_base", 237>;

// A tuple is named after its first and last parts. Its sub-registers are its words, and its aligned runs of 2, 4, 8 and 16 words.
class Tuple<string file, string letter, int base, int first, int dwords>
    : GpuRegister<letter # "[" # first # ":" # !add(first, dwords, -1) # "]", !add(base, first)> {
  defvar runs = !filter(size, [2, 4, 8, 16], !lt(size, dwords));
  let SubRegs = !foreach(at, !range(dwords), !cast<Register>(file # !add(first, at))) #
                !foldl([]<Register>, runs, found, size, found # !foreach(at, !range(0, !add(!sub(dwords, size), 1), size),
                       !cast<Register>(file # !add(first, at) # "_" # file # !add(first, at, size, -1))));
  let SubRegIndices = !foreach(at, !range(dwords), !cast<SubRegIndex>("sub" # at)) #
                      !foldl([]<SubRegIndex>, runs, found, size, found # !foreach(at, !range(0, !add(!sub(dwords, size), 1), size),
                             !cast<SubRegIndex>("sub" # at # "_sub" # !add(at, size, -1))));
}

// The hardware lets a vector tuple start at any even register. Wide ones are listed more sparsely, which keeps the tables small.
class Tuples<string file, int count, int dwords> {
  int Step = !cond(!ge(dwords, 8): dwords, !eq(dwords, 2): 2, !eq(file, "SGPR"): 4, true: 2);
  list<int> Firsts = !range(0, !add(!sub(count, dwords), 1), Step);
}

multiclass RegisterFile<string letter, int base, int count, list<int> widths> {
  foreach n = !range(count) in def NAME # n : GpuRegister<letter # n, !add(base, n)>;
  foreach dwords = widths in
    foreach n = Tuples<NAME, count, dwords>.Firsts in
      def NAME # n # _ # NAME # !add(n, dwords, -1) : Tuple<NAME, letter, base, n, dwords>;
}

defm SGPR : RegisterFile<"s", 0, 102, [2, 3, 4, 8, 16]>;
defm VGPR : RegisterFile<"v", 256, 256, [2, 3, 4, 8, 16, 32]>;
defm AGPR : RegisterFile<"a", 512, 256, [2, 3, 4, 8, 16, 32]>;

def ScalarBank : RegisterBank<"sgpr">;
def VectorBank : RegisterBank<"vgpr">;
def AccumulatorBank : RegisterBank<"agpr">;
// Booleans with a bit for each lane, in pairs of scalar registers.
def MaskBank : RegisterBank<"vcc">;

foreach element = [i32, f32] in foreach count = [3, 16, 32] in def v # count # element : VTVec<count, element>;

class TypesOf<int dwords> {
  list<ValueType> Types = !cond(!eq(dwords, 1): [i32, f32, i16, f16, bf16, v2i16, v2f16, v2bf16],
                                !eq(dwords, 2): [i64, f64, v2i32, v2f32, v4i16, v4f16, v4bf16],
                                !eq(dwords, 4): [v4i32, v4f32, v2i64, v2f64, v8i16, v8f16, v8bf16],
                                !eq(dwords, 8): [v8i32, v8f32, v4i64, v4f64],
                                true: [!cast<ValueType>("v" # dwords # "i32"), !cast<ValueType>("v" # dwords # "f32")]);
}

class GpuClass<RegisterBank bank, int dwords, dag members> : RegisterClass<bank, TypesOf<dwords>.Types, 32, members>;

class TupleClass<RegisterBank bank, string file, int count, int dwords>
    : GpuClass<bank, dwords, !dag(regs, !foreach(n, Tuples<file, count, dwords>.Firsts,
                                                 !cast<Register>(file # n # "_" # file # !add(n, dwords, -1))), ?)>;

def SGPR_32 : GpuClass<ScalarBank, 1, (sequence "SGPR%u", 0, 101)>;
foreach dwords = [2, 3, 4, 8, 16] in def SGPR_ # !mul(dwords, 32) : TupleClass<ScalarBank, "SGPR", 102, dwords>;
def SReg_32 : GpuClass<ScalarBank, 1, (regs SGPR_32, VCC_LO, VCC_HI, M0, EXEC_LO, EXEC_HI)>;
def SReg_64 : GpuClass<ScalarBank, 2, (regs SGPR_64, VCC, EXEC, SRC_SHARED_BASE, SRC_PRIVATE_BASE)>;
def LaneMask : RegisterClass<MaskBank, [i64, i1], 32, (regs VCC, SGPR_64, EXEC)>;

def VGPR_32 : GpuClass<VectorBank, 1, (sequence "VGPR%u", 0, 255)>;
def AGPR_32 : GpuClass<AccumulatorBank, 1, (sequence "AGPR%u", 0, 255)>;
foreach dwords = [2, 3, 4, 8, 16, 32] in {
  def VReg_ # !mul(dwords, 32) : TupleClass<VectorBank, "VGPR", 256, dwords>;
  def AReg_ # !mul(dwords, 32) : TupleClass<AccumulatorBank, "AGPR", 256, dwords>;
}

// What operands take. No value is given one of these classes.
def VS_32 : GpuClass<VectorBank, 1, (regs VGPR_32, SReg_32)>;
def VS_64 : GpuClass<VectorBank, 2, (regs VReg_64, SReg_64)>;
def AV_32 : GpuClass<VectorBank, 1, (regs VGPR_32, AGPR_32)>;
foreach dwords = [2, 3, 4, 8, 16, 32] in {
  defvar size = !mul(dwords, 32);
  def AV_ # size : GpuClass<VectorBank, dwords, (regs !cast<RegisterClass>("VReg_" # size), !cast<RegisterClass>("AReg_" # size))>;
}
