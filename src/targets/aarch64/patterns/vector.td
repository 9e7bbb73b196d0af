// Vector operations that work lane by lane. What moves lanes has hooks.

// A constant vector that has one amount in every lane, above zero and below the lane's width.
class LaneShift<ValueType type> : ComplexPattern<type, 1, "laneShift", [], [], 3>;

multiclass Comparison<Arrangement a, CondCode condition, string stem, string withZero = "", string zeroFirst = ""> {
  def : Pat<(a.IntVT (setcc a.VT:$x, a.VT:$y, condition)), (Named<stem # a.Name>.I $x, $y)>;
  if !not(!empty(withZero)) then {
    def : Pat<(a.IntVT (setcc a.VT:$x, (a.VT immAllZerosV), condition)), (Named<withZero # a.Name # "z">.I $x)>;
    def : Pat<(a.IntVT (setcc (a.VT immAllZerosV), a.VT:$x, condition)), (Named<zeroFirst # a.Name # "z">.I $x)>;
  }
}

class Bytes<string stem, Arrangement a> : Named<stem # !if(a.Q, "v16i8", "v8i8")>;

foreach a = allLanes # floatLanes in
  def : Pat<(vselect a.IntVT:$mask, a.VT:$x, a.VT:$y), (Bytes<"BSL", a>.I $mask, $x, $y)>;

foreach a = allLanes in {
  defvar t = a.VT;
  defvar n = a.Name;
  foreach s = [Selects<add, "ADD">, Selects<sub, "SUB">, Selects<saddsat, "SQADD">, Selects<uaddsat, "UQADD">, Selects<ssubsat, "SQSUB">,
               Selects<usubsat, "UQSUB">, Selects<shl, "USHL">] in
    def : Pat<(s.Node t:$x, t:$y), (Named<s.Stem # n>.I $x, $y)>;
  foreach s = [Selects<and, "AND">, Selects<or, "ORR">, Selects<xor, "EOR">] in def
      : Pat<(s.Node t:$x, t:$y), (Bytes<s.Stem, a>.I $x, $y)>;
  def : Pat<(vnot t:$x), (Bytes<"MVN", a>.I $x)>;
  def : Pat<(and t:$x, (vnot t:$y)), (Bytes<"BIC", a>.I $x, $y)>;
  def : Pat<(or t:$x, (vnot t:$y)), (Bytes<"ORN", a>.I $x, $y)>;
  def : Pat<(sub (t immAllZerosV), t:$x), (Named<"NEG" # n>.I $x)>;
  def : Pat<(abs t:$x), (Named<"ABS" # n>.I $x)>;

  def : Pat<(shl t:$x, LaneShift<t>:$k), (Named<"SHL" # n # "i">.I $x, $k)>;
  foreach s = [Selects<srl, "U">, Selects<sra, "S">] in {
    def : Pat<(s.Node t:$x, t:$y), (Named<s.Stem # "SHL" # n>.I $x, (t (Named<"NEG" # n>.I $y)))>;
    def : Pat<(s.Node t:$x, LaneShift<t>:$k), (Named<s.Stem # "SHR" # n # "i">.I $x, $k)>;
    def : Pat<(add t:$y, (s.Node t:$x, LaneShift<t>:$k)), (Named<s.Stem # "SRA" # n # "i">.I $y, $x, $k)>;
  }

  defm : Comparison<a, SETEQ, "CMEQ", "CMEQ", "CMEQ">;
  defm : Comparison<a, SETGT, "CMGT", "CMGT", "CMLT">;
  defm : Comparison<a, SETGE, "CMGE", "CMGE", "CMLE">;
  defm : Comparison<a, SETUGT, "CMHI">;
  defm : Comparison<a, SETUGE, "CMHS">;
  if !gt(a.LaneBits, 8) then def : Pat<(bswap t:$x), (Bytes<"REV" # a.LaneBits, a>.I $x)>;
}

foreach a = lanesBHS in {
  defvar t = a.VT;
  foreach s = [Selects<mul, "MUL">, Selects<smin, "SMIN">, Selects<smax, "SMAX">, Selects<umin, "UMIN">, Selects<umax, "UMAX">] in
    def : Pat<(s.Node t:$x, t:$y), (Named<s.Stem # a.Name>.I $x, $y)>;
  def : Pat<(add t:$z, (mul t:$x, t:$y)), (Named<"MLA" # a.Name>.I $z, $x, $y)>;
  def : Pat<(sub t:$z, (mul t:$x, t:$y)), (Named<"MLS" # a.Name>.I $z, $x, $y)>;
  foreach node = [ctlz, ctlz_zero_undef] in def : Pat<(node t:$x), (Named<"CLZ" # a.Name>.I $x)>;
}

foreach a = lanesBHS in if !lt(a.LaneBits, 32) then def : Pat<(avgceilu a.VT:$x, a.VT:$y), (Named<"URHADD" # a.Name>.I $x, $y)>;

foreach a = byteLanes in {
  def : Pat<(ctpop a.VT:$x), (Named<"CNT" # a.Name>.I $x)>;
  def : Pat<(bitreverse a.VT:$x), (Named<"RBIT" # a.Name>.I $x)>;
}

// `half` and `whole` have lanes of half the width of those in `wide`, and `low` is the low half of that.
multiclass Widths<ValueType wide, ValueType low, ValueType half, ValueType whole> {
  defvar n = !cast<string>(wide);
  def : Pat<(half (trunc wide:$x)), (Named<"XTN" # n>.I $x)>;
  def : Pat<(half (trunc (srl wide:$x, ComplexPattern<wide, 1, "narrowingShift", [], [], 3>:$k))), (Named<"SHRN" # n # "i">.I $x, $k)>;
  foreach u = booleans in {
    defvar sign = !if(u, "U", "S");
    defvar extendLow = !if(u, zext_low, sext_low);
    if !ne(low, i64) then def : Pat<(low (extendLow half:$x)), (Named<sign # "SHLL" # n # "i">.I $x, 0)>;
    def : Pat<(!if(u, mulhu, mulhs) whole:$x, whole:$y),
              (Named<"UZP2" # !cast<string>(whole)>.I (wide (Named<sign # "MULL" # n>.I $x, $y)),
                  (wide (Named<sign # "MULL2" # n>.I $x, $y)))>;
    foreach s = [Selects<!if(u, zext, sext), "">, Selects<extendLow, "">, Selects<!if(u, zext_high, sext_high), "2">] in {
      defvar t = !if(!eq(s.Node, !if(u, zext, sext)), half, whole);
      defvar rest = s.Stem # n;
      def : Pat<(wide (s.Node t:$x)), (Named<sign # "SHLL" # rest # "i">.I $x, 0)>;
      def : Pat<(add wide:$x, (s.Node t:$y)), (Named<sign # "ADDW" # rest>.I $x, $y)>;
      def : Pat<(sub wide:$x, (s.Node t:$y)), (Named<sign # "SUBW" # rest>.I $x, $y)>;
      def : Pat<(wide (add (s.Node t:$x), (s.Node t:$y))), (Named<sign # "ADDL" # rest>.I $x, $y)>;
      def : Pat<(wide (sub (s.Node t:$x), (s.Node t:$y))), (Named<sign # "SUBL" # rest>.I $x, $y)>;
      if !ne(wide, v2i64) then def : Pat<(wide (mul (s.Node t:$x), (s.Node t:$y))), (Named<sign # "MULL" # rest>.I $x, $y)>;
    }
  }
}

defm : Widths<v8i16, v4i16, v8i8, v16i8>;
defm : Widths<v4i32, v2i32, v4i16, v8i16>;
defm : Widths<v2i64, i64, v2i32, v4i32>;

foreach a = floatLanes in {
  defvar t = a.VT;
  foreach s = floatUnaryNodes in def : Pat<(s.Node t:$x), (Named<s.Stem # a.Name>.I $x)>;
  foreach s = floatBinaryNodes in def : Pat<(s.Node t:$x, t:$y), (Named<s.Stem # a.Name>.I $x, $y)>;
  foreach s = toIntegerNodes in def : Pat<(a.IntVT (s.Node t:$x)), (Named<s.Stem # a.Name>.I $x)>;
  foreach s = fromIntegerNodes in def : Pat<(t (s.Node a.IntVT:$x)), (Named<s.Stem # a.Name>.I $x)>;
  def : Pat<(fma t:$x, t:$y, t:$z), (Named<"FMLA" # a.Name>.I $z, $x, $y)>;
  def : Pat<(fma (fneg t:$x), t:$y, t:$z), (Named<"FMLS" # a.Name>.I $z, $x, $y)>;
  defm : Comparison<a, SETOEQ, "FCMEQ", "FCMEQ", "FCMEQ">;
  defm : Comparison<a, SETOGT, "FCMGT", "FCMGT", "FCMLT">;
  defm : Comparison<a, SETOGE, "FCMGE", "FCMGE", "FCMLE">;
}

def : Pat<(v2f64 (fpextend v2f32:$x)), (FCVTLv2f64 $x)>;
def : Pat<(v2f32 (fpround v2f64:$x)), (FCVTNv2f64 $x)>;
def : Pat<(v2f64 (fpextend_low v4f32:$x)), (FCVTLv2f64 $x)>;
def : Pat<(v4f32 (fpround_low v2f64:$x)), (FCVTNv2f64 $x)>;
