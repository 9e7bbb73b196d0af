// Scalar floating point in SSE registers.

// `two` is the bit pattern of 2.0.
class FloatType<Precision p, ValueType type, string two> {
  string Name = p.Name;
  ValueType VT = type;
  SDPatternOperator Two = FPImmLeaf<type, "return BigImm === " # two # "n;">;
}

def Float32 : FloatType<ScalarSingle, f32, "0x40000000">;
def Float64 : FloatType<ScalarDouble, f64, "0x4000000000000000">;

multiclass FloatBinaryPatterns<FloatType t, SDNode op, string name> {
  def : Pat<(op t.VT:$a, t.VT:$b), (Named<name # t.Name # "rr">.I $a, $b)>;
  def : Pat<(op t.VT:$a, (load addr:$p)), (Named<name # t.Name # "rm">.I $a, addr:$p)>;
  def : Pat<(op t.VT:$a, Pooled<t.VT>:$k), (Named<name # t.Name # "rm">.I $a, $k)>;
}

// The low two bits of the immediate give the direction, 4 takes the current one instead, and 8 keeps quiet about inexactness.
defvar roundings = [froundeven, ffloor, fceil, ftrunc, fnearbyint, frint];
defvar roundingModes = [8, 9, 10, 11, 12, 4];

foreach t = [Float32, Float64] in {
  def : Pat<(t.VT (load addr:$p)), (Named<"MOV" # t.Name # "rm">.I addr:$p)>;
  def : Pat<(store t.VT:$value, addr:$p), (Named<"MOV" # t.Name # "mr">.I addr:$p, $value)>;

  defm : FloatBinaryPatterns<t, fadd, "ADD">;
  defm : FloatBinaryPatterns<t, fsub, "SUB">;
  defm : FloatBinaryPatterns<t, fmul, "MUL">;
  defm : FloatBinaryPatterns<t, fdiv, "DIV">;
  def : Pat<(fmul t.VT:$a, (t.Two)), (Named<"ADD" # t.Name # "rr">.I $a, $a)>;
  def : Pat<(fsqrt t.VT:$a), (Named<"SQRT" # t.Name # "r">.I $a)>;
  foreach n = 0...5 in
    def : Pat<(roundings[n] t.VT:$a), (Named<"ROUND" # t.Name # "ri">.I $a, roundingModes[n])>, Requires<[HasSSE41]>;

  foreach w = words in {
    defvar si = !if(!eq(w.N, "64"), "SI64", "SI");
    def : Pat<(t.VT (sint_to_fp w.VT:$a)), (Named<"CVT" # si # "2" # t.Name # "rr">.I $a)>;
    def : Pat<(t.VT (sint_to_fp (w.VT (load addr:$p)))), (Named<"CVT" # si # "2" # t.Name # "rm">.I addr:$p)>;
    def : Pat<(w.VT (fp_to_sint t.VT:$a)), (Named<"CVTT" # t.Name # "2" # si # "rr">.I $a)>;
  }
}

def : Pat<(f64 (fpextend f32:$a)), (CVTSS2SDrr $a)>;
def : Pat<(f32 (fpround f64:$a)), (CVTSD2SSrr $a)>;

def asSigned32 : SDNodeXForm<fpimm, [{ return Imm | 0; }]>;
def zeroF64 : FPImmLeaf<f64, [{ return Imm === 0; }]>;
def : Pat<(store (f32 fpimm:$k), addr:$p), (MOV32mi addr:$p, (asSigned32 $k))>;
def : Pat<(store zeroF64, addr:$p), (MOV64mi32 addr:$p, 0)>, Requires<[In64BitMode]>;

// Half-precision values are only carried, in the low bits of an XMM register.
foreach type = [f16, bf16, f32] in {
  def : Pat<(type (bitconvert i32:$a)), (MOVDI2SSrr $a)>;
  def : Pat<(i32 (bitconvert type:$a)), (MOVSS2DIrr $a)>;
}
def : Pat<(f64 (bitconvert i64:$a)), (MOV64toSDrr $a)>;
def : Pat<(i64 (bitconvert f64:$a)), (MOVSDto64rr $a)>;
foreach type = [f16, bf16] in {
  def : Pat<(type (load addr:$p)), (MOVDI2SSrr (MOVZX32rm16 addr:$p))>;
  def : Pat<(store type:$value, addr:$p), (MOV16mr addr:$p, (MOVSS2DIrr $value))>;
}

def : Pat<(f128 (load addr:$p)), (MOVUPSrm addr:$p)>;
def : Pat<(store f128:$value, addr:$p), (MOVUPSmr addr:$p, $value)>;
