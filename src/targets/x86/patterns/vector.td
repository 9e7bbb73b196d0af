// Selection of the vector operations that need no search. Loads and constants are folded in afterwards, by vector/select.ts.

def sext_low : GenericNode<"G_SEXT_LOW", SDTUnaryOp>;
def fpext_low : GenericNode<"G_FPEXT_LOW", SDTUnaryOp>;
def fptrunc_low : GenericNode<"G_FPTRUNC_LOW", SDTUnaryOp>;
def sitofp_low : GenericNode<"G_SITOFP_LOW", SDTUnaryOp>;
def fptosi_low : GenericNode<"G_FPTOSI_LOW", SDTUnaryOp>;
def sign_mask : GenericNode<"G_SIGN_MASK", SDTUnaryOp>;

class VectorBinary<ValueType type, SDPatternOperator operation, string name>
    : Pat<(type (operation VR128:$a, VR128:$b)), (!cast<Instruction>(name # "rr") VR128:$a, VR128:$b)>;
class VectorUnary<ValueType to, SDPatternOperator operation, ValueType from, Instruction instruction>
    : Pat<(to (operation (from VR128:$a))), (instruction VR128:$a)>;
class VectorCompare<ValueType type, CondCode condition, string name>
    : Pat<(type (setcc (type VR128:$a), VR128:$b, condition)), (!cast<Instruction>(name # "rr") VR128:$a, VR128:$b)>;

class Lanes<ValueType type, string letters, ValueType mask = type> {
  ValueType VT = type;
  // How the names of its instructions end.
  string Letters = letters;
  ValueType Mask = mask;
}

def ByteLanes : Lanes<v16i8, "B">;
def WordLanes : Lanes<v8i16, "W">;
def DwordLanes : Lanes<v4i32, "D">;
def QwordLanes : Lanes<v2i64, "Q">;
def SingleLanes : Lanes<v4f32, "PS", v4i32>;
def DoubleLanes : Lanes<v2f64, "PD", v2i64>;

foreach l = [ByteLanes, WordLanes, DwordLanes, QwordLanes] in {
  def : VectorBinary<l.VT, add, "PADD" # l.Letters>;
  def : VectorBinary<l.VT, sub, "PSUB" # l.Letters>;
  def : VectorBinary<l.VT, and, "PAND">;
  def : VectorBinary<l.VT, or, "POR">;
  def : VectorBinary<l.VT, xor, "PXOR">;
  def : Pat<(l.VT (and (vnot VR128:$a), VR128:$b)), (PANDNrr VR128:$a, VR128:$b)>;
}

foreach l = [ByteLanes, WordLanes, DwordLanes] in {
  def : VectorCompare<l.VT, SETEQ, "PCMPEQ" # l.Letters>;
  def : VectorCompare<l.VT, SETGT, "PCMPGT" # l.Letters>;
  let Predicates = [HasSSSE3], AddedComplexity = 1 in def : VectorUnary<l.VT, abs, l.VT, !cast<Instruction>("PABS" # l.Letters # "rr")>;
  let Predicates = [HasSSE41], AddedComplexity = 1 in {
    def : VectorBinary<l.VT, smin, "PMINS" # l.Letters>;
    def : VectorBinary<l.VT, smax, "PMAXS" # l.Letters>;
    def : VectorBinary<l.VT, umin, "PMINU" # l.Letters>;
    def : VectorBinary<l.VT, umax, "PMAXU" # l.Letters>;
  }
}

foreach l = [ByteLanes, WordLanes] in {
  def : VectorBinary<l.VT, avgceilu, "PAVG" # l.Letters>;
  def : VectorBinary<l.VT, saddsat, "PADDS" # l.Letters>;
  def : VectorBinary<l.VT, uaddsat, "PADDUS" # l.Letters>;
  def : VectorBinary<l.VT, ssubsat, "PSUBS" # l.Letters>;
  def : VectorBinary<l.VT, usubsat, "PSUBUS" # l.Letters>;
}

def : VectorBinary<v8i16, mulhs, "PMULHW">;
def : VectorBinary<v8i16, mulhu, "PMULHUW">;
def : VectorBinary<v16i8, umin, "PMINUB">;
def : VectorBinary<v16i8, umax, "PMAXUB">;
def : VectorBinary<v8i16, smin, "PMINSW">;
def : VectorBinary<v8i16, smax, "PMAXSW">;
def : Pat<(v8i16 (umin VR128:$a, VR128:$b)), (PSUBWrr VR128:$a, (PSUBUSWrr VR128:$a, VR128:$b))>;
def : Pat<(v8i16 (umax VR128:$a, VR128:$b)), (PADDWrr (PSUBUSWrr VR128:$a, VR128:$b), VR128:$b)>;
def : Pat<(v16i8 (abs VR128:$a)), (PMINUBrr (PSUBBrr (V_SET0), VR128:$a), VR128:$a)>;
def : Pat<(v8i16 (abs VR128:$a)), (PMAXSWrr (PSUBWrr (V_SET0), VR128:$a), VR128:$a)>;

foreach l = [ByteLanes, WordLanes, DwordLanes, QwordLanes, SingleLanes, DoubleLanes] in {
  def : Pat<(l.VT (vselect (l.Mask VR128:$mask), VR128:$a, VR128:$b)),
            (PORrr (PANDrr VR128:$a, VR128:$mask), (PANDNrr VR128:$mask, VR128:$b))>;
  def : Pat<(l.VT (vselect (l.Mask (vnot VR128:$mask)), VR128:$a, VR128:$b)),
            (PORrr (PANDrr VR128:$b, VR128:$mask), (PANDNrr VR128:$mask, VR128:$a))>;
  def : Pat<(l.VT (vselect (l.Mask VR128:$mask), VR128:$a, immAllZerosV)), (PANDrr VR128:$mask, VR128:$a)>;
  if !not(l.VT.isFP) then def : Pat<(l.VT (vselect (l.Mask VR128:$mask), immAllOnesV, VR128:$b)), (PORrr VR128:$mask, VR128:$b)>;
  def : Pat<(l.VT (vselect (l.Mask VR128:$mask), immAllZerosV, VR128:$b)), (PANDNrr VR128:$mask, VR128:$b)>;
}

foreach l = [SingleLanes, DoubleLanes] in {
  def : VectorBinary<l.VT, fadd, "ADD" # l.Letters>;
  def : VectorBinary<l.VT, fsub, "SUB" # l.Letters>;
  def : VectorBinary<l.VT, fmul, "MUL" # l.Letters>;
  def : VectorBinary<l.VT, fdiv, "DIV" # l.Letters>;
  def : VectorUnary<l.VT, fsqrt, l.VT, !cast<Instruction>("SQRT" # l.Letters # "r")>;

  // In the order of the hardware's numbers.
  defvar conditions = [SETOEQ, SETOLT, SETOLE, SETUO, SETUNE, SETUGE, SETUGT, SETO];
  foreach n = !range(conditions) in
    def : Pat<(l.Mask (setcc (l.VT VR128:$a), VR128:$b, conditions[n])),
              (!cast<Instruction>("CMP" # l.Letters # "rri") VR128:$a, VR128:$b, n)>;

  // Both give their second source unless the comparison holds, so they treat NaNs and zeros as the selection does.
  def : Pat<(l.VT (vselect (l.Mask (setcc (l.VT VR128:$a), VR128:$b, SETOLT)), VR128:$a, VR128:$b)),
            (!cast<Instruction>("MIN" # l.Letters # "rr") VR128:$a, VR128:$b)>;
  def : Pat<(l.VT (vselect (l.Mask (setcc (l.VT VR128:$b), VR128:$a, SETOLT)), VR128:$a, VR128:$b)),
            (!cast<Instruction>("MAX" # l.Letters # "rr") VR128:$a, VR128:$b)>;

  defvar roundings = [froundeven, ffloor, fceil, ftrunc, frint, fnearbyint];
  defvar modes = [8, 9, 10, 11, 4, 12];
  foreach n = !range(modes) in let Predicates = [HasSSE41] in
    def : Pat<(l.VT !dag(roundings[n], [VR128], ["a"])), (!cast<Instruction>("ROUND" # l.Letters # "ri") VR128:$a, modes[n])>;
}

def : VectorUnary<v4f32, sint_to_fp, v4i32, CVTDQ2PSrr>;
def : VectorUnary<v4i32, fp_to_sint, v4f32, CVTTPS2DQrr>;
def : VectorUnary<v2f64, sitofp_low, v4i32, CVTDQ2PDrr>;
def : VectorUnary<v4i32, fptosi_low, v2f64, CVTTPD2DQrr>;
def : VectorUnary<v2f64, fpext_low, v4f32, CVTPS2PDrr>;
def : VectorUnary<v4f32, fptrunc_low, v2f64, CVTPD2PSrr>;
let Predicates = [HasSSE41] in {
  def : VectorUnary<v8i16, sext_low, v16i8, PMOVSXBWrr>;
  def : VectorUnary<v4i32, sext_low, v8i16, PMOVSXWDrr>;
  def : VectorUnary<v2i64, sext_low, v4i32, PMOVSXDQrr>;
  def : Pat<(v4i32 (sext_low (v8i16 (sext_low v16i8:$a)))), (PMOVSXBDrr $a)>;
  def : Pat<(v2i64 (sext_low (v4i32 (sext_low v8i16:$a)))), (PMOVSXWQrr $a)>;
  def : Pat<(v2i64 (sext_low (v4i32 (sext_low (v8i16 (sext_low v16i8:$a)))))), (PMOVSXBQrr $a)>;
}

def : VectorUnary<i32, sign_mask, v16i8, PMOVMSKBrr>;
def : VectorUnary<i32, sign_mask, v4i32, MOVMSKPSrr>;
def : VectorUnary<i32, sign_mask, v2i64, MOVMSKPDrr>;
def : Pat<(i32 (sign_mask (v8i16 VR128:$a))), (PMOVMSKBrr (PACKSSWBrr VR128:$a, (V_SET0)))>;
