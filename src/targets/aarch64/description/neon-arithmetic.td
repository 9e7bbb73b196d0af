// The rest of Advanced SIMD's arithmetic: scalars, products by one lane, saturation and cryptography.
// Intrinsics use the instructions that have names. Only assembly uses the others.

class OneLane<ValueType type> : Arrangement<type> {
  let Q = true;
  let V = Scalar;
  let Text = "";
  let Name = "i" # LaneBits;
}

// By the logarithm of a lane's size in bytes, then by layout: half a register, a whole one, or a scalar.
defvar layouts = [[Av8i8, Av16i8, OneLane<v8i8>], [Av4i16, Av8i16, OneLane<v4i16>], [Av2i32, Av4i32, OneLane<v2i32>],
                  [Arrangement<v1i64>, Av2i64, OneLane<v1i64>]];
defvar vectors = [0, 1];
defvar scalars = [2];
defvar everyLayout = [0, 1, 2];

// What a size and a layout come to. Where lanes change size, the size is that of the narrow ones.
class Lanes<int size, int layout> {
  bits<2> Size = size;
  bit Q = !ne(layout, 0);
  bit IsScalar = !eq(layout, 2);
  bit Exists = !or(!ne(size, 3), Q);
  Arrangement Same = layouts[size][layout];
  Arrangement Wide = layouts[!and(!add(size, 1), 3)][!if(!eq(layout, 2), 2, 1)];
  string Two = !if(!eq(layout, 1), "2", "");
}

class Simd<Lanes l, bit u, bits<2> size, string mnemonic, Arrangement d, Arrangement n, dag more = (ins), string moreText = "",
           bit accumulates = false>
    : VectorI<l.Q, u, size, (outs d.V:$Rd), !con(Old<d.V, accumulates>.Ins, (ins n.V:$Rn), more),
              mnemonic # "\t$Rd" # d.Text # ", $Rn" # n.Text # moreText>, MayAccumulate<accumulates> {
  bit isAsmOnly = !match(NAME, "anonymous");
  let IsScalar = l.IsScalar;
}

class Simd2<Lanes l, bit u, bits<2> size, bits<5> opcode, string mnemonic, Arrangement d = l.Same, Arrangement n = l.Same,
            string rest = "", bits<5> group = 0b10000, bit accumulates = false>
    : Simd<l, u, size, mnemonic, d, n, (ins), rest, accumulates> {
  let Inst{21...10} = {group, opcode, 0b10};
}

class Simd3<Lanes l, bit u, bits<2> size, bits<6> opcode, string mnemonic, Arrangement d = l.Same, Arrangement n = l.Same,
            Arrangement m = l.Same, bit bit21 = true, bit accumulates = false>
    : Simd<l, u, size, mnemonic, d, n, (ins m.V:$Rm), ", $Rm" # m.Text, accumulates> {
  let Inst{21...10} = {bit21, Rm, opcode};
}

// Instructions that differ only in the bit U. A mnemonic may be empty.
class Twins<bits<5> opcode, string clear, string set = ""> {
  bits<5> Opcode = opcode;
  list<string> Names = [clear, set];
  list<int> Us = !filter(u, [0, 1], !not(!empty([clear, set][u])));
}
class Signed<bits<5> opcode, string stem> : Twins<opcode, "s" # stem, "u" # stem>;

//===--- Three registers ---===//

multiclass ScalarSame<list<int> sizes, list<Twins> all> {
  foreach t = all in foreach u = t.Us in foreach size = sizes in def : Simd3<Lanes<size, 2>, u, size, {t.Opcode, 1}, t.Names[u]>;
}

defm : ScalarSame<[0, 1, 2, 3], [Signed<1, "qadd">, Signed<5, "qsub">, Signed<9, "qshl">, Signed<11, "qrshl">]>;
defm : ScalarSame<[1, 2], [Twins<22, "sqdmulh", "sqrdmulh">]>;
defm : ScalarSame<[3], [Twins<6, "cmgt", "cmhi">, Twins<7, "cmge", "cmhs">, Signed<8, "shl">, Signed<10, "rshl">, Twins<16, "add", "sub">,
                        Twins<17, "cmtst", "cmeq">]>;

// Floating-point instructions have lanes of 4 or 8 bytes, and use the upper bit of the size as part of the opcode.
foreach upper = [0, 1] in
  foreach t = [[Twins<27, "fmulx">, Twins<28, "fcmeq", "fcmge">, Twins<29, "", "facge">, Twins<31, "frecps">],
               [Twins<26, "", "fabd">, Twins<28, "", "fcmgt">, Twins<29, "", "facgt">, Twins<31, "frsqrts">]][upper] in
    foreach u = t.Us in foreach size = [2, 3] in
      def : Simd3<Lanes<size, 2>, u, !add(!mul(upper, 2), size, -2), {t.Opcode, 1}, t.Names[u]>;

foreach t = [Twins<4, "addhn", "raddhn">, Twins<6, "subhn", "rsubhn">] in foreach u = t.Us in foreach size = 0...2 in
  foreach layout = vectors in foreach l = [Lanes<size, layout>] in
    def : Simd3<l, u, size, {t.Opcode{3...0}, 0b00}, t.Names[u] # l.Two, l.Same, l.Wide, l.Wide>;

foreach t = [Twins<9, "sqdmlal">, Twins<11, "sqdmlsl">, Twins<13, "sqdmull">] in foreach size = [1, 2] in
  foreach layout = everyLayout in foreach l = [Lanes<size, layout>] in
    def : Simd3<l, false, size, {t.Opcode{3...0}, 0b00}, t.Names[0] # l.Two, l.Wide>;

def Av1i128 : Arrangement<v2i64> { let Text = ".1q"; }
foreach layout = vectors in {
  defvar two = Lanes<0, layout>.Two;
  def PMULL # two # "v8i16" : Simd3<Lanes<0, layout>, false, 0, 0b111000, "pmull" # two, Av8i16>;
  def PMULL # two # "v1i128" : Simd3<Lanes<3, layout>, false, 3, 0b111000, "pmull" # two, Av1i128>, Requires<[HasAES]>;
  foreach u = [0, 1] in foreach bytes = [layouts[0][layout]] in
    def !if(u, "UDOT", "SDOT") # Lanes<2, layout>.Same.Name
        : Simd3<Lanes<2, layout>, u, 2, 0b100101, ["sdot", "udot"][u], n = bytes, m = bytes, bit21 = false, accumulates = true>,
          Requires<[HasDotProd]>;
}

foreach n = [0, 1] in foreach size = [1, 2] in foreach layout = everyLayout in foreach l = [Lanes<size, layout>] in {
  defvar mnemonic = ["sqrdmlah", "sqrdmlsh"][n];
  def !toupper(mnemonic) # l.Same.Name
      : Simd3<l, true, size, {0b1000, !eq(n, 1), 1}, mnemonic, bit21 = false, accumulates = true>, Requires<[HasRDM]>;
}

//===--- Two registers ---===//

multiclass Unaries<list<int> sizes, list<int> where, list<Twins> all, string rest = ""> {
  foreach t = all in foreach u = t.Us in foreach size = sizes in foreach layout = where in foreach l = [Lanes<size, layout>] in
    if l.Exists then def : Simd2<l, u, size, t.Opcode, t.Names[u], rest = rest>;
}

foreach u = [0, 1] in foreach a = allLanes in foreach mnemonic = [["suqadd", "usqadd"][u]] in
  def !toupper(mnemonic) # a.Name : Simd2<Lanes<a.Size, a.Q>, u, a.Size, 3, mnemonic, accumulates = true>;
foreach u = [0, 1] in foreach a = [Av2i32, Av4i32] in foreach mnemonic = [["urecpe", "ursqrte"][u]] in
  def !toupper(mnemonic) # a.Name : Simd2<Lanes<2, a.Q>, u, 2, 28, mnemonic>;
foreach size = [2, 3] in def FRECPXf # !shl(8, size) : Simd2<Lanes<size, 2>, false, size, 31, "frecpx">;

defm : Unaries<[0, 1, 2, 3], scalars, [Twins<3, "suqadd", "usqadd">]>;
defm : Unaries<[0, 1, 2, 3], scalars, [Twins<7, "sqabs", "sqneg">]>;
defm : Unaries<[3], scalars, [Twins<11, "abs", "neg">]>;
defm : Unaries<[3], scalars, [Twins<8, "cmgt", "cmge">, Twins<9, "cmeq", "cmle">, Twins<10, "cmlt">], ", #0">;
defm : Unaries<[2, 3], scalars, [Twins<12, "fcmgt", "fcmge">, Twins<13, "fcmeq", "fcmle">, Twins<14, "fcmlt">], ", #0.0">;
defm : Unaries<[2, 3], scalars, [Twins<26, "fcvtps", "fcvtpu">, Twins<27, "fcvtzs", "fcvtzu">, Twins<29, "frecpe", "frsqrte">]>;
let isAsmParserOnly = true in defm : Unaries<[0], vectors, [Twins<5, "", "not">]>;

foreach t = [Twins<26, "fcvtns", "fcvtnu">, Twins<27, "fcvtms", "fcvtmu">, Twins<28, "fcvtas", "fcvtau">, Signed<29, "cvtf">] in
  foreach u = t.Us in foreach size = [2, 3] in def : Simd2<Lanes<size, 2>, u, !sub(size, 2), t.Opcode, t.Names[u]>;

foreach t = [Twins<18, "", "sqxtun">, Signed<20, "qxtn">] in foreach u = t.Us in foreach size = 0...2 in foreach l = [Lanes<size, 2>] in
  def : Simd2<l, u, size, t.Opcode, t.Names[u], l.Same, l.Wide>;
def FCVTXNv2f64 : Simd2<Lanes<2, 0>, true, 1, 22, "fcvtxn", Av2i32, Av2i64>;
foreach layout = [1, 2] in foreach l = [Lanes<2, layout>] in def : Simd2<l, true, 1, 22, "fcvtxn" # l.Two, l.Same, l.Wide>;

foreach size = 0...2 in foreach layout = vectors in foreach l = [Lanes<size, layout>] in {
  def : Simd2<l, true, size, 19, "shll" # l.Two, l.Wide, rest = ", #" # !shl(8, size)>;
  foreach u = [0, 1] in {
    defvar sign = ["s", "u"][u];
    defvar sums = layouts[!add(size, 1)];
    def : Simd2<l, u, size, 6, sign # "adalp", sums[layout]>;
    if !and(!eq(size, 2), !eq(layout, 0)) then def : Simd2<l, u, size, 2, sign # "addlp", sums[0]>;
    else def : Simd2<l, u, size, 3, sign # "addlv", sums[2], group = 0b11000>;
  }
}

def : Simd2<Lanes<3, 2>, false, 3, 27, "addp", n = Av2i64, group = 0b11000>;
foreach upper = [0, 1] in foreach t = [Twins<12, "fmaxnm", "fminnm">, Twins<15, "fmax", "fmin">] in {
  def : Simd2<Lanes<2, 1>, true, !mul(upper, 2), t.Opcode, t.Names[upper] # "v", layouts[2][2], group = 0b11000>;
  foreach d = [0, 1] in
    def : Simd2<Lanes<!add(d, 2), 2>, true, !add(!mul(upper, 2), d), t.Opcode, t.Names[upper] # "p", n = [Av2f32, Av2f64][d],
                group = 0b11000>;
}
foreach d = [0, 1] in def : Simd2<Lanes<!add(d, 2), 2>, true, d, 13, "faddp", n = [Av2f32, Av2f64][d], group = 0b11000>;

//===--- Shifts and other immediates ---===//

class SimdShift<Lanes l, bit u, bits<5> opcode, bit right, string mnemonic, Arrangement n = l.Same>
    : ShiftI<l.Q, u, l.Same.LaneBits, opcode, right, l.Same.V, (ins n.V:$Rn), mnemonic # "\t$Rd" # l.Same.Text # ", $Rn" # n.Text>,
        AsmOnly {
  let IsScalar = l.IsScalar;
}

multiclass Shifts<list<int> sizes, list<int> where, bit right, list<Twins> all> {
  foreach t = all in foreach u = t.Us in foreach size = sizes in foreach layout = where in foreach l = [Lanes<size, layout>] in
    if l.Exists then def : SimdShift<l, u, t.Opcode, right, t.Names[u]>;
}

defm : Shifts<[3], scalars, true, [Signed<0, "shr">, Signed<2, "sra">, Signed<4, "rshr">, Signed<6, "rsra">, Twins<8, "", "sri">]>;
defm : Shifts<[3], scalars, false, [Twins<10, "shl", "sli">]>;
defm : Shifts<[0, 1, 2, 3], vectors, true, [Signed<6, "rsra">]>;
defm : Shifts<[0, 1, 2, 3], everyLayout, false, [Twins<12, "", "sqshlu">, Signed<14, "qshl">]>;
defm : Shifts<[2, 3], everyLayout, true, [Signed<28, "cvtf">, Twins<31, "fcvtzs", "fcvtzu">]>;

foreach size = 0...2 in foreach layout = everyLayout in foreach l = [Lanes<size, layout>] in {
  foreach t = [Twins<16, "", "sqshrun">, Twins<17, !if(l.IsScalar, "", "rshrn"), "sqrshrun">, Signed<18, "qshrn">, Signed<19, "qrshrn">] in
    foreach u = t.Us in def : SimdShift<l, u, t.Opcode, true, t.Names[u] # l.Two, l.Wide>;
  if !not(l.IsScalar) then foreach u = [0, 1] in def : Simd<l, u, 0, ["sxtl", "uxtl"][u] # l.Two, l.Wide, l.Same>, ParserOnly {
    let Inst{24} = 1;
    let Inst{21...10} = {!cast<bits<3>>(!shl(1, size)), 0b000101001};
  }
}

let isAsmOnly = true in foreach inverts = booleans in {
  foreach a = lanesHS in
    def : MoveImmediate<a.Q, inverts, a.V, (ins byte_imm:$imm, !cast<Operand>("byte_shift" # a.LaneBits):$shift),
                        !if(inverts, "bic", "orr") # "\t$Rd" # a.Text # ", $imm$shift"> {
      let cmode = !if(!eq(a.LaneBits, 16), {0b10, shift{0}, 1}, {0, shift, 1});
    }
  foreach a = [Av2i32, Av4i32] in foreach far = booleans in
    def : MoveImmediate<a.Q, inverts, a.V, (ins byte_imm:$imm),
                        !if(inverts, "mvni", "movi") # "\t$Rd" # a.Text # ", $imm, msl #" # !if(far, 16, 8)> {
      let cmode = {0b110, far};
    }
}
let cmode = 0b1110 in foreach a = byteLanes in
  def : MoveImmediate<a.Q, false, a.V, (ins byte_imm:$imm), "movi\t$Rd" # a.Text # ", $imm, lsl #0">, ParserOnly;

//===--- By one lane ---===//

// Lanes of 16 bits need a third bit of index, and take it from the register's number.
class ByLane<Lanes l, bit u, bits<4> opcode, string mnemonic, Arrangement d = l.Same, Arrangement n = l.Same, string lane = l.Same.Letter>
    : Simd<l, u, l.Size, mnemonic, d, n, (ins V128:$Rm, LaneOf<l.Same>.Index:$index), ", $Rm." # lane # "$index"> {
  bits<3> index;
  let Inst{24} = 1;
  let Inst{21...10} = !cond(!eq(l.Size, 1): {index{1...0}, Rm{3...0}, opcode, index{2}, 0},
                            !eq(l.Size, 2): {index{0}, Rm, opcode, index{1}, 0}, true: {0, Rm, opcode, index{0}, 0});
}

multiclass ByLanes<list<int> sizes, list<int> where, bit widens, list<Twins> all> {
  foreach t = all in foreach u = t.Us in foreach size = sizes in foreach layout = where in foreach l = [Lanes<size, layout>] in
    if l.Exists then def : ByLane<l, u, t.Opcode{3...0}, t.Names[u] # !if(widens, l.Two, ""), !if(widens, l.Wide, l.Same)>;
}

defm : ByLanes<[1, 2], vectors, false, [Twins<0, "", "mla">, Twins<4, "", "mls">, Twins<8, "mul">]>;
defm : ByLanes<[1, 2], vectors, true, [Signed<2, "mlal">, Signed<6, "mlsl">, Signed<10, "mull">]>;
defm : ByLanes<[1, 2], everyLayout, true, [Twins<3, "sqdmlal">, Twins<7, "sqdmlsl">, Twins<11, "sqdmull">]>;
defm : ByLanes<[1, 2], everyLayout, false, [Twins<12, "sqdmulh">, Twins<13, "sqrdmulh">]>;
defm : ByLanes<[2, 3], everyLayout, false, [Twins<1, "fmla">, Twins<5, "fmls">, Twins<9, "fmul", "fmulx">]>;
let Predicates = [HasRDM] in defm : ByLanes<[1, 2], everyLayout, false, [Twins<13, "", "sqrdmlah">, Twins<15, "", "sqrdmlsh">]>;
foreach u = [0, 1] in foreach layout = vectors in
  def : ByLane<Lanes<2, layout>, u, 14, ["sdot", "udot"][u], n = layouts[0][layout], lane = "4b">, Requires<[HasDotProd]>;

//===--- Cryptography ---===//

def Quad : Arrangement<v4i32> {
  let V = FPR128;
  let Text = "";
}

foreach n = 0...3 in foreach mnemonic = [["aese", "aesd", "aesmc", "aesimc"][n]] in
  def !toupper(mnemonic) : Simd2<Lanes<0, 1>, false, 0, !add(n, 4), mnemonic, group = 0b10100, accumulates = !lt(n, 2)>, Requires<[HasAES]>;

let Predicates = [HasSHA2] in {
  defvar word = layouts[2][2];
  foreach n = 0...2 in foreach a = [!if(n, Av4i32, word)] in foreach mnemonic = [["sha1h", "sha1su1", "sha256su0"][n]] in
    def !toupper(mnemonic) : Simd2<Lanes<2, 2>, false, 0, n, mnemonic, a, a, group = 0b10100, accumulates = !gt(n, 0)>;
  foreach n = 0...6 in foreach mnemonic = [["sha1c", "sha1p", "sha1m", "sha1su0", "sha256h", "sha256h2", "sha256su1"][n]] in
    def !toupper(mnemonic) : Simd3<Lanes<2, 2>, false, 0, !mul(n, 4), mnemonic, [Quad, Quad, Quad, Av4i32, Quad, Quad, Av4i32][n],
                                   [word, word, word, Av4i32, Quad, Quad, Av4i32][n], Av4i32, false, true>;
}
