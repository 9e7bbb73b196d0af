// Scalar operations that need no flags and no address. Sums, logic and shifts have hooks, for their many kinds of operand.

// A 64-bit value that is the extension of a 32-bit one, which the operand then is.
def from_signed32 : ComplexPattern<i64, 1, "narrowSigned", [], [], 3>;
def from_unsigned32 : ComplexPattern<i64, 1, "narrowUnsigned", [], [], 3>;

multiclass Products<ValueType type, dag product, string adding, string subtracting> {
  def : Pat<(type product), (Named<adding # "rr">.I $a, $b)>;
  def : Pat<(add product, type:$c), (Named<adding # "rrr">.I $a, $b, $c)>;
  def : Pat<(sub type:$c, product), (Named<subtracting # "rrr">.I $a, $b, $c)>;
}

defm : Products<i64, (mul from_signed32:$a, from_signed32:$b), "SMADDL", "SMSUBL">;
defm : Products<i64, (mul from_unsigned32:$a, from_unsigned32:$b), "UMADDL", "UMSUBL">;
def : Pat<(mulhs i64:$a, i64:$b), (SMULHrr $a, $b)>;
def : Pat<(mulhu i64:$a, i64:$b), (UMULHrr $a, $b)>;
def : Pat<(mulhs i32:$a, i32:$b), (LSRXri (SMADDLrr $a, $b), 32)>;
def : Pat<(mulhu i32:$a, i32:$b), (LSRXri (UMADDLrr $a, $b), 32)>;

foreach w = widths in {
  defvar t = w.VT;
  defvar n = w.Name;
  defm : Products<t, (mul t:$a, t:$b), "MADD" # n, "MSUB" # n>;
  def : Pat<(sdiv t:$a, t:$b), (Named<"SDIV" # n # "r">.I $a, $b)>;
  def : Pat<(udiv t:$a, t:$b), (Named<"UDIV" # n # "r">.I $a, $b)>;
  def : Pat<(bswap t:$a), (Named<"REV" # n # "r">.I $a)>;
  def : Pat<(bitreverse t:$a), (Named<"RBIT" # n # "r">.I $a)>;
  foreach node = [ctlz, ctlz_zero_undef] in def : Pat<(node t:$a), (Named<"CLZ" # n # "r">.I $a)>;
  foreach node = [cttz, cttz_zero_undef] in def : Pat<(node t:$a), (Named<"CLZ" # n # "r">.I (Named<"RBIT" # n # "r">.I $a))>;
}

// A write to the low part of a vector register clears the rest.
def : Pat<(ctpop i32:$a), (FMOVSW (f32 (ADDVv8i8 (v8i8 (CNTv8i8 (f64 (FMOVXD (i64 (UBFXXri $a, 0, 32)))))))))>;
def : Pat<(ctpop i64:$a), (FMOVDX (f64 (ADDVv8i8 (v8i8 (CNTv8i8 (f64 (FMOVXD $a)))))))>;

foreach p = precisions in {
  defvar t = p.VT;
  defvar n = p.Name;
  foreach s = floatUnaryNodes in def : Pat<(s.Node t:$a), (Named<s.Stem # n # "r">.I $a)>;
  foreach s = floatBinaryNodes in def : Pat<(s.Node t:$a, t:$b), (Named<s.Stem # n # "rr">.I $a, $b)>;
  def : Pat<(fneg (fmul t:$a, t:$b)), (Named<"FNMUL" # n # "rr">.I $a, $b)>;
  def : Pat<(fma t:$a, t:$b, t:$c), (Named<"FMADD" # n # "rrr">.I $a, $b, $c)>;
  def : Pat<(fma (fneg t:$a), t:$b, t:$c), (Named<"FMSUB" # n # "rrr">.I $a, $b, $c)>;
  def : Pat<(fma t:$a, t:$b, (fneg t:$c)), (Named<"FNMSUB" # n # "rrr">.I $a, $b, $c)>;
  foreach w = widths in {
    foreach s = toIntegerNodes in def : Pat<(w.VT (s.Node t:$a)), (Named<s.Stem # n # w.Name>.I $a)>;
    foreach s = fromIntegerNodes in def : Pat<(t (s.Node w.VT:$a)), (Named<s.Stem # w.Name # n>.I $a)>;
  }
}

foreach pair = [[Half, Single], [Half, Double], [Single, Double]] in {
  defvar narrow = pair[0];
  defvar wide = pair[1];
  def : Pat<(wide.VT (fpextend narrow.VT:$a)), (Named<"FCVT" # narrow.Name # wide.Name>.I $a)>;
  def : Pat<(narrow.VT (fpround wide.VT:$a)), (Named<"FCVT" # wide.Name # narrow.Name>.I $a)>;
}

foreach type = [f16, bf16, f32] in {
  def : Pat<(type (bitconvert i32:$a)), (FMOVWS $a)>;
  def : Pat<(i32 (bitconvert type:$a)), (FMOVSW $a)>;
}
foreach type = FPR64.RegTypes in {
  def : Pat<(type (bitconvert i64:$a)), (FMOVXD $a)>;
  def : Pat<(i64 (bitconvert type:$a)), (FMOVDX $a)>;
}

def : Pat<(brind i64:$a), (BR $a)>;
def : Pat<(trap), (BRK 1)>;
def : Pat<(debugtrap), (BRK 0xf000)>;
