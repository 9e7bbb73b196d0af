// Advanced SIMD. An instruction is named for its mnemonic and an arrangement: where lanes change size, the wider one.

// How a register is cut into lanes.
class Arrangement<ValueType type, ValueType integers = type> {
  ValueType VT = type;
  ValueType IntVT = integers;
  string Name = !cast<string>(type);
  int LaneBits = type.ElementType.Size;
  bits<2> Size = !logtwo(!div(LaneBits, 8));
  bit Q = !eq(type.Size, 128);
  DAGOperand V = !if(Q, V128, V64);
  string Letter = ["b", "h", "s", "d"][!logtwo(!div(LaneBits, 8))];
  string Text = "." # type.nElem # Letter;
  // The arrangements of half the lane width, in the low half of a register and in all of it.
  string NarrowLetter = ["", "b", "h", "s"][!logtwo(!div(LaneBits, 8))];
  string NarrowText = "." # type.nElem # NarrowLetter;
  string NarrowWholeText = "." # !mul(type.nElem, 2) # NarrowLetter;
  bits<2> NarrowSize = !and(!sub(!logtwo(!div(LaneBits, 8)), 1), 3);
  RegisterClass Scalar = [FPR8, FPR16, FPR32, FPR64][!logtwo(!div(LaneBits, 8))];
  RegisterClass General = !if(!eq(LaneBits, 64), GPR64, GPR32);
}

foreach type = [v8i8, v16i8, v4i16, v8i16, v2i32, v4i32, v2i64] in def A # type : Arrangement<type>;
def Av2f32 : Arrangement<v2f32, v2i32>;
def Av4f32 : Arrangement<v4f32, v4i32>;
def Av2f64 : Arrangement<v2f64, v2i64>;

// In these orders, which the selector counts on.
defvar byteLanes = [Av8i8, Av16i8];
defvar lanesBH = byteLanes # [Av4i16, Av8i16];
defvar lanesHS = [Av4i16, Av8i16, Av2i32, Av4i32];
defvar lanesBHS = byteLanes # lanesHS;
defvar allLanes = lanesBHS # [Av2i64];
defvar wideLanes = [Av8i16, Av4i32, Av2i64];
defvar wholeLanes = [Av16i8] # wideLanes;
defvar floatLanes = [Av2f32, Av4f32, Av2f64];

class VectorI<bit q, bit u, bits<2> size, dag results, dag sources, string text> : I<results, sources, text> {
  bit IsScalar = false;
  let Inst{31...22} = {0, q, u, IsScalar, 0b1110, size};
  let Inst{9...0} = {Rn, Rd};
}

class MayAccumulate<bit accumulates> { string Constraints = !if(accumulates, "$old = $Rd", ""); }
class Old<DAGOperand v, bit accumulates> { dag Ins = !if(accumulates, (ins v:$old), (ins)); }

class ThreeRegisters<Arrangement a, string mnemonic, bit u, bits<2> size, bits<6> opcode, bit accumulates = false, bit bit21 = true>
    : VectorI<a.Q, u, size, (outs a.V:$Rd), !con(Old<a.V, accumulates>.Ins, (ins a.V:$Rn, a.V:$Rm)),
              mnemonic # "\t$Rd" # a.Text # ", $Rn" # a.Text # ", $Rm" # a.Text>, MayAccumulate<accumulates> {
  let Inst{21...10} = {bit21, Rm, opcode};
}

class TwoRegisters<bit q, bit u, bits<2> size, bits<5> opcode, DAGOperand result, dag sources, string text, bit acrossLanes = false>
    : VectorI<q, u, size, (outs result:$Rd), sources, text> {
  let Inst{21...10} = {1, acrossLanes, 0b000, opcode, 0b10};
}

//===--- Lanes of one size ---===//

multiclass Same<string mnemonic, bit u, bits<5> opcode, list<Arrangement> arrangements, bit accumulates = false> {
  foreach a = arrangements in def !toupper(mnemonic) # a.Name : ThreeRegisters<a, mnemonic, u, a.Size, {opcode, 1}, accumulates>;
}

// Names an operation's signed and unsigned instructions, which differ in one bit.
multiclass SameSigned<string stem, bits<5> opcode, list<Arrangement> arrangements, bit accumulates = false> {
  defm "" : Same<"s" # stem, false, opcode, arrangements, accumulates>;
  defm "" : Same<"u" # stem, true, opcode, arrangements, accumulates>;
}

defm "" : SameSigned<"hadd", 0b00000, lanesBHS>;
defm "" : SameSigned<"qadd", 0b00001, allLanes>;
defm "" : SameSigned<"rhadd", 0b00010, lanesBHS>;
defm "" : SameSigned<"hsub", 0b00100, lanesBHS>;
defm "" : SameSigned<"qsub", 0b00101, allLanes>;
defm "" : SameSigned<"shl", 0b01000, allLanes>;
defm "" : SameSigned<"qshl", 0b01001, allLanes>;
defm "" : SameSigned<"rshl", 0b01010, allLanes>;
defm "" : SameSigned<"qrshl", 0b01011, allLanes>;
defm "" : SameSigned<"max", 0b01100, lanesBHS>;
defm "" : SameSigned<"min", 0b01101, lanesBHS>;
defm "" : SameSigned<"abd", 0b01110, lanesBHS>;
defm "" : SameSigned<"aba", 0b01111, lanesBHS, true>;
defm "" : SameSigned<"maxp", 0b10100, lanesBHS>;
defm "" : SameSigned<"minp", 0b10101, lanesBHS>;
defm "" : Same<"cmgt", false, 0b00110, allLanes>;
defm "" : Same<"cmhi", true, 0b00110, allLanes>;
defm "" : Same<"cmge", false, 0b00111, allLanes>;
defm "" : Same<"cmhs", true, 0b00111, allLanes>;
defm "" : Same<"add", false, 0b10000, allLanes>;
defm "" : Same<"sub", true, 0b10000, allLanes>;
defm "" : Same<"cmtst", false, 0b10001, allLanes>;
defm "" : Same<"cmeq", true, 0b10001, allLanes>;
defm "" : Same<"mla", false, 0b10010, lanesBHS, true>;
defm "" : Same<"mls", true, 0b10010, lanesBHS, true>;
defm "" : Same<"mul", false, 0b10011, lanesBHS>;
defm "" : Same<"pmul", true, 0b10011, byteLanes>;
defm "" : Same<"sqdmulh", false, 0b10110, lanesHS>;
defm "" : Same<"sqrdmulh", true, 0b10110, lanesHS>;
defm "" : Same<"addp", false, 0b10111, allLanes>;

defvar bitwise = ["and", "bic", "orr", "orn", "eor", "bsl", "bit", "bif"];
foreach n = !range(bitwise) in foreach a = byteLanes in
  def !toupper(bitwise[n]) # a.Name : ThreeRegisters<a, bitwise[n], !ge(n, 4), !and(n, 3), 0b000111, !gt(n, 4)>;

defvar permutations = ["", "uzp1", "trn1", "zip1", "", "uzp2", "trn2", "zip2"];
foreach n = [1, 2, 3, 5, 6, 7] in foreach a = allLanes in
  def !toupper(permutations[n]) # a.Name : ThreeRegisters<a, permutations[n], false, a.Size, {0, !cast<bits<3>>(n), 0b10}, false, false>;

// Floating-point instructions come in pairs, which the upper bit of the size tells apart.
multiclass FloatSame<string first, string second, bit u, bits<5> opcode, bit accumulates = false> {
  foreach n = !if(!empty(second), [0], [0, 1]) in foreach a = floatLanes in {
    defvar mnemonic = [first, second][n];
    def !toupper(mnemonic) # a.Name : ThreeRegisters<a, mnemonic, u, {!eq(n, 1), a.Size{0}}, {opcode, 1}, accumulates>;
  }
}

defm "" : FloatSame<"fmaxnm", "fminnm", false, 0b11000>;
defm "" : FloatSame<"fmaxnmp", "fminnmp", true, 0b11000>;
defm "" : FloatSame<"fmla", "fmls", false, 0b11001, true>;
defm "" : FloatSame<"fadd", "fsub", false, 0b11010>;
defm "" : FloatSame<"faddp", "fabd", true, 0b11010>;
defm "" : FloatSame<"fmulx", "", false, 0b11011>;
defm "" : FloatSame<"fmul", "", true, 0b11011>;
defm "" : FloatSame<"fcmeq", "", false, 0b11100>;
defm "" : FloatSame<"fcmge", "fcmgt", true, 0b11100>;
defm "" : FloatSame<"facge", "facgt", true, 0b11101>;
defm "" : FloatSame<"fmax", "fmin", false, 0b11110>;
defm "" : FloatSame<"fmaxp", "fminp", true, 0b11110>;
defm "" : FloatSame<"frecps", "frsqrts", false, 0b11111>;
defm "" : FloatSame<"fdiv", "", true, 0b11111>;

class VectorUnary<Arrangement a, string mnemonic, bit u, bits<2> size, bits<5> opcode, string rest = "">
    : TwoRegisters<a.Q, u, size, opcode, a.V, (ins a.V:$Rn), mnemonic # "\t$Rd" # a.Text # ", $Rn" # a.Text # rest>;

// With `zero`, it compares with that.
multiclass Lanewise<string mnemonic, bit u, bits<5> opcode, list<Arrangement> arrangements, string zero = ""> {
  foreach a = arrangements in
    def !toupper(mnemonic) # a.Name # !if(!empty(zero), "", "z") : VectorUnary<a, mnemonic, u, a.Size, opcode, zero>;
}

defm "" : Lanewise<"rev64", false, 0b00000, lanesBHS>;
defm "" : Lanewise<"rev32", true, 0b00000, lanesBH>;
defm "" : Lanewise<"rev16", false, 0b00001, byteLanes>;
defm "" : Lanewise<"cls", false, 0b00100, lanesBHS>;
defm "" : Lanewise<"clz", true, 0b00100, lanesBHS>;
defm "" : Lanewise<"cnt", false, 0b00101, byteLanes>;
defm "" : Lanewise<"mvn", true, 0b00101, byteLanes>;
defm "" : Lanewise<"sqabs", false, 0b00111, allLanes>;
defm "" : Lanewise<"sqneg", true, 0b00111, allLanes>;
defm "" : Lanewise<"cmgt", false, 0b01000, allLanes, ", #0">;
defm "" : Lanewise<"cmge", true, 0b01000, allLanes, ", #0">;
defm "" : Lanewise<"cmeq", false, 0b01001, allLanes, ", #0">;
defm "" : Lanewise<"cmle", true, 0b01001, allLanes, ", #0">;
defm "" : Lanewise<"cmlt", false, 0b01010, allLanes, ", #0">;
defm "" : Lanewise<"abs", false, 0b01011, allLanes>;
defm "" : Lanewise<"neg", true, 0b01011, allLanes>;
defm "" : Lanewise<"fcmgt", false, 0b01100, floatLanes, ", #0.0">;
defm "" : Lanewise<"fcmge", true, 0b01100, floatLanes, ", #0.0">;
defm "" : Lanewise<"fcmeq", false, 0b01101, floatLanes, ", #0.0">;
defm "" : Lanewise<"fcmle", true, 0b01101, floatLanes, ", #0.0">;
defm "" : Lanewise<"fcmlt", false, 0b01110, floatLanes, ", #0.0">;
defm "" : Lanewise<"fabs", false, 0b01111, floatLanes>;
defm "" : Lanewise<"fneg", true, 0b01111, floatLanes>;
defm "" : Lanewise<"fsqrt", true, 0b11111, floatLanes>;
foreach a = byteLanes in def RBIT # a.Name : VectorUnary<a, "rbit", true, 0b01, 0b00101>;

multiclass FloatSingle<string first, string second, bit u, bits<5> opcode> {
  foreach n = !if(!empty(second), [0], [0, 1]) in foreach a = floatLanes in
    def !toupper([first, second][n]) # a.Name : VectorUnary<a, [first, second][n], u, {!eq(n, 1), a.Size{0}}, opcode>;
}

defm "" : FloatSingle<"frintn", "frintp", false, 0b11000>;
defm "" : FloatSingle<"frinta", "", true, 0b11000>;
defm "" : FloatSingle<"frintm", "frintz", false, 0b11001>;
defm "" : FloatSingle<"frintx", "frinti", true, 0b11001>;
defm "" : FloatSingle<"fcvtns", "fcvtps", false, 0b11010>;
defm "" : FloatSingle<"fcvtnu", "fcvtpu", true, 0b11010>;
defm "" : FloatSingle<"fcvtms", "fcvtzs", false, 0b11011>;
defm "" : FloatSingle<"fcvtmu", "fcvtzu", true, 0b11011>;
defm "" : FloatSingle<"fcvtas", "", false, 0b11100>;
defm "" : FloatSingle<"fcvtau", "", true, 0b11100>;
defm "" : FloatSingle<"scvtf", "frecpe", false, 0b11101>;
defm "" : FloatSingle<"ucvtf", "frsqrte", true, 0b11101>;

multiclass Across<string mnemonic, bit u, bits<5> opcode> {
  foreach a = !listremove(lanesBHS, [Av2i32]) in
    def !toupper(mnemonic) # a.Name
        : TwoRegisters<a.Q, u, a.Size, opcode, a.Scalar, (ins a.V:$Rn), mnemonic # "\t$Rd, $Rn" # a.Text, true>;
}

defm "" : Across<"addv", false, 0b11011>;
defm "" : Across<"smaxv", false, 0b01010>;
defm "" : Across<"umaxv", true, 0b01010>;
defm "" : Across<"sminv", false, 0b11010>;
defm "" : Across<"uminv", true, 0b11010>;

//===--- Lanes of two sizes ---===//

// The narrow operands of an instruction are in the low halves of registers, or with "2" after the mnemonic in the high halves.
class Halves<Arrangement wide, string mnemonic, bit high> {
  string Mnemonic = mnemonic # !if(high, "2", "");
  string Name = !toupper(Mnemonic) # wide.Name;
  RegisterOperand V = !if(high, V128, V64);
  string Text = !if(high, wide.NarrowWholeText, wide.NarrowText);
}

multiclass Widening<string stem, bits<4> opcode, bit firstIsWide = false, bit accumulates = false> {
  foreach u = booleans in foreach high = booleans in foreach a = wideLanes in {
    defvar h = Halves<a, !if(u, "u", "s") # stem, high>;
    def h.Name : VectorI<high, u, a.NarrowSize, (outs V128:$Rd),
        !con(Old<V128, accumulates>.Ins, (ins !if(firstIsWide, V128, h.V):$Rn, h.V:$Rm)),
                         h.Mnemonic # "\t$Rd" # a.Text # ", $Rn" # !if(firstIsWide, a.Text, h.Text) # ", $Rm" # h.Text>,
                 MayAccumulate<accumulates> {
      let Inst{21...10} = {1, Rm, opcode, 0b00};
    }
  }
}

defm "" : Widening<"addl", 0b0000>;
defm "" : Widening<"addw", 0b0001, true>;
defm "" : Widening<"subl", 0b0010>;
defm "" : Widening<"subw", 0b0011, true>;
defm "" : Widening<"abal", 0b0101, false, true>;
defm "" : Widening<"abdl", 0b0111>;
defm "" : Widening<"mlal", 0b1000, false, true>;
defm "" : Widening<"mlsl", 0b1010, false, true>;
defm "" : Widening<"mull", 0b1100>;

multiclass Narrowing<string mnemonic, bit u, bits<5> opcode, list<Arrangement> arrangements = wideLanes> {
  foreach high = booleans in foreach a = arrangements in {
    defvar h = Halves<a, mnemonic, high>;
    def h.Name
        : TwoRegisters<high, u, !if(a.VT.isFP, {0, a.Size{0}}, a.NarrowSize), opcode, h.V, !con(Old<V128, high>.Ins, (ins V128:$Rn)),
                              h.Mnemonic # "\t$Rd" # h.Text # ", $Rn" # a.Text>, MayAccumulate<high>;
  }
}

defm "" : Narrowing<"xtn", false, 0b10010>;
defm "" : Narrowing<"sqxtun", true, 0b10010>;
defm "" : Narrowing<"sqxtn", false, 0b10100>;
defm "" : Narrowing<"uqxtn", true, 0b10100>;
defm "" : Narrowing<"fcvtn", false, 0b10110, [Av4f32, Av2f64]>;

foreach high = booleans in foreach a = [Av4f32, Av2f64] in {
  defvar h = Halves<a, "fcvtl", high>;
  def h.Name : TwoRegisters<high, false, {0, a.Size{0}}, 0b10111, V128, (ins h.V:$Rn), h.Mnemonic # "\t$Rd" # a.Text # ", $Rn" # h.Text>;
}

// Sums each two neighbouring lanes into one.
foreach u = booleans in foreach a = lanesHS # [Av2i64] in {
  defvar mnemonic = !if(u, "uaddlp", "saddlp");
  def !toupper(mnemonic) # a.Name
      : TwoRegisters<a.Q, u, a.NarrowSize, 0b00010, a.V, (ins a.V:$Rn), mnemonic # "\t$Rd" # a.Text # ", $Rn" # a.NarrowWholeText>;
}

//===--- Immediates ---===//

foreach log = 3...6 in def lane_shift # log : Field<log>;

// The amount has as many bits as a lane's width needs, and the bit above them is set. A right shift's amount is negated.
class ShiftI<bit q, bit u, int laneBits, bits<5> opcode, bit right, DAGOperand result, dag sources, string text>
    : I<(outs result:$Rd), !con(sources, (ins !if(right, right_shift, !cast<Operand>("lane_shift" # !logtwo(laneBits))):$amount)),
        text # ", $amount"> {
  bits<6> amount;
  bit IsScalar = false;
  let Inst{31...23} = {0, q, u, IsScalar, 0b11110};
  let Inst{22...16} = !cond(!eq(laneBits, 8): {0b0001, amount{2...0}}, !eq(laneBits, 16): {0b001, amount{3...0}},
                            !eq(laneBits, 32): {0b01, amount{4...0}}, true: {1, amount});
  let Inst{15...0} = {opcode, 1, Rn, Rd};
}

multiclass Shift<string mnemonic, bit u, bits<5> opcode, bit right, bit accumulates = false> {
  foreach a = allLanes in
    def !toupper(mnemonic) # a.Name # i : ShiftI<a.Q, u, a.LaneBits, opcode, right, a.V, !con(Old<a.V, accumulates>.Ins, (ins a.V:$Rn)),
                                                 mnemonic # "\t$Rd" # a.Text # ", $Rn" # a.Text>, MayAccumulate<accumulates>;
}

defm "" : Shift<"sshr", false, 0b00000, true>;
defm "" : Shift<"ushr", true, 0b00000, true>;
defm "" : Shift<"ssra", false, 0b00010, true, true>;
defm "" : Shift<"usra", true, 0b00010, true, true>;
defm "" : Shift<"srshr", false, 0b00100, true>;
defm "" : Shift<"urshr", true, 0b00100, true>;
defm "" : Shift<"sri", true, 0b01000, true, true>;
defm "" : Shift<"shl", false, 0b01010, false>;
defm "" : Shift<"sli", true, 0b01010, false, true>;

foreach high = booleans in foreach a = wideLanes in {
  foreach u = booleans in {
    defvar h = Halves<a, !if(u, "ushll", "sshll"), high>;
    def h.Name # i
        : ShiftI<high, u, !div(a.LaneBits, 2), 0b10100, false, V128, (ins h.V:$Rn), h.Mnemonic # "\t$Rd" # a.Text # ", $Rn" # h.Text>;
  }
  defvar n = Halves<a, "shrn", high>;
  def n.Name # i : ShiftI<high, false, !div(a.LaneBits, 2), 0b10000, true, n.V, !con(Old<V128, high>.Ins, (ins V128:$Rn)),
                          n.Mnemonic # "\t$Rd" # n.Text # ", $Rn" # a.Text>, MayAccumulate<high>;
}

def byte_imm : Field<8>;
// A bit for each byte of 64 bits.
def byte_mask : Field<8, "byteMask">;
def byte_shift16 : Field<1, "shift", false, 3>;
def byte_shift32 : Field<2, "shift", false, 3>;

class MoveImmediate<bit q, bit op, DAGOperand result, dag sources, string text> : I<(outs result:$Rd), sources, text> {
  bits<8> imm;
  bits<2> shift;
  bits<4> cmode;
  let Inst = {0, q, op, 0b0111100000, imm{7...5}, cmode, 0b01, imm{4...0}, Rd};
  let isReMaterializable = true;
}

let cmode = 0b1110 in {
  foreach a = byteLanes in def MOVI # a.Name : MoveImmediate<a.Q, false, a.V, (ins byte_imm:$imm), "movi\t$Rd" # a.Text # ", $imm">;
  def MOVID : MoveImmediate<false, true, FPR64, (ins byte_mask:$imm), "movi\t$Rd, $imm">;
  def MOVIv2i64 : MoveImmediate<true, true, V128, (ins byte_mask:$imm), "movi\t$Rd.2d, $imm">;
}
foreach inverts = booleans in foreach a = lanesHS in {
  defvar mnemonic = !if(inverts, "mvni", "movi");
  def !toupper(mnemonic) # a.Name : MoveImmediate<a.Q, inverts, a.V, (ins byte_imm:$imm, !cast<Operand>("byte_shift" # a.LaneBits):$shift),
                                                  mnemonic # "\t$Rd" # a.Text # ", $imm$shift"> {
    let cmode = !if(!eq(a.LaneBits, 16), {0b10, shift{0}, 0}, {0, shift, 0});
  }
}
let cmode = 0b1111 in foreach a = floatLanes in
  def FMOV # a.Name : MoveImmediate<a.Q, a.Size{0}, a.V, (ins float_imm:$imm), "fmov\t$Rd" # a.Text # ", $imm">;

//===--- Single lanes ---===//

foreach width = 1...4 in def lane # width : Field<width, "lane">;
class LaneOf<Arrangement a> { Operand Index = [lane4, lane3, lane2, lane1][!logtwo(!div(a.LaneBits, 8))]; }

// The lowest set bit of the five gives the size of a lane, and those above it the index.
class LaneI<Arrangement a, bit q, bit op, dag results, dag sources, string text, bit isScalar = false> : I<results, sources, text> {
  bits<4> index;
  bits<4> kind;
  let Inst{31...21} = {0, q, op, isScalar, 0b1110000};
  let Inst{20...16} = !cond(!eq(a.LaneBits, 8): {index, 1}, !eq(a.LaneBits, 16): {index{2...0}, 0b10},
                            !eq(a.LaneBits, 32): {index{1...0}, 0b100}, true: {index{0}, 0b1000});
  let Inst{15...0} = {0, kind, 1, Rn, Rd};
}

class FromLane<Arrangement a, bit q, bits<4> opcode, DAGOperand result, string start, bit isScalar = false>
    : LaneI<a, q, false, (outs result:$Rd), (ins V128:$Rn, LaneOf<a>.Index:$index), start # ", $Rn." # a.Letter # "$index", isScalar> {
  let kind = opcode;
}

foreach a = allLanes in def DUP # a.Name # lane : FromLane<a, a.Q, 0b0000, a.V, "dup\t$Rd" # a.Text>;
let index = 0, kind = 0b0001 in foreach a = allLanes in
  def DUP # a.Name # gpr : LaneI<a, a.Q, false, (outs a.V:$Rd), (ins a.General:$Rn), "dup\t$Rd" # a.Text # ", $Rn"> {
    let IgnoredBits = !sub(0x200000, !shl(a.LaneBits, 14));
  }
foreach a = wholeLanes in def DUPi # a.LaneBits : FromLane<a, true, 0b0000, a.Scalar, "mov\t$Rd", true>;
foreach a = wholeLanes in
  def UMOVi # a.LaneBits : FromLane<a, !eq(a.LaneBits, 64), 0b0111, a.General, !if(!ge(a.LaneBits, 32), "mov", "umov") # "\t$Rd">;
foreach w = widths in foreach a = !filter(a, wholeLanes, !lt(a.LaneBits, w.Bits)) in
  def SMOVi # a.LaneBits # w.Name : FromLane<a, w.SF, 0b0101, w.RC, "smov\t$Rd">;

class InsertGeneral<Arrangement a, string mnemonic>
    : LaneI<a, true, false, (outs V128:$Rd), (ins V128:$old, LaneOf<a>.Index:$index, a.General:$Rn),
            mnemonic # "\t$Rd." # a.Letter # "$index, $Rn">, Accumulates {
  let kind = 0b0011;
}

class InsertLane<Arrangement a, string mnemonic>
    : LaneI<a, true, true, (outs V128:$Rd), (ins V128:$old, LaneOf<a>.Index:$index, V128:$Rn, LaneOf<a>.Index:$from),
            mnemonic # "\t$Rd." # a.Letter # "$index, $Rn." # a.Letter # "$from">, Accumulates {
  bits<4> from;
  let kind = !cond(!eq(a.LaneBits, 8): from, !eq(a.LaneBits, 16): {from{2...0}, 0}, !eq(a.LaneBits, 32): {from{1...0}, 0b00},
                   true: {from{0}, 0b000});
  let IgnoredBits = !sub(!shl(a.LaneBits, 8), 0x800);
}

foreach a = wholeLanes in def INSi # a.LaneBits # gpr : InsertGeneral<a, "mov">;
foreach a = wholeLanes in def INSi # a.LaneBits # lane : InsertLane<a, "mov">;

foreach a = byteLanes in
  def EXT # a.Name : VectorI<a.Q, true, 0b00, (outs a.V:$Rd), (ins a.V:$Rn, a.V:$Rm, !if(a.Q, uimm4, lane_shift3):$start),
                             "ext\t$Rd" # a.Text # ", $Rn" # a.Text # ", $Rm" # a.Text # ", $start"> {
    bits<4> start;
    let Inst{21...10} = {0, Rm, 0, !if(a.Q, start{3}, 0b0), start{2...0}, 0};
  }

// Look up bytes in a table of one register. An index past its end gives zero, or with `tbx` leaves the byte as it was.
foreach keeps = booleans in foreach a = byteLanes in
  def !if(keeps, "TBX", "TBL") # a.Name
      : VectorI<a.Q, false, 0b00, (outs a.V:$Rd), !con(Old<a.V, keeps>.Ins, (ins V128:$Rn, a.V:$Rm)),
                !if(keeps, "tbx", "tbl") # "\t$Rd" # a.Text # ", \\{ $Rn.16b \\}, $Rm" # a.Text>, MayAccumulate<keeps> {
    let Inst{21...10} = {0, Rm, 0b000, keeps, 0b00};
  }
