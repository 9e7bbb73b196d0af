// SSE's moves, and its floating-point instructions up to SSE4.1.
// A scalar form on FR32 or FR64 leaves the register's other lanes undefined; its `_Int` twin keeps them.

// `d = d op s`
multiclass Binary<int opcode, string mnemonic, bit commutable = false, RegisterClass rc = VR128, MemoryOperand memory = i128mem> {
  let isCommutable = commutable in
  def rr : I<opcode, RM, (outs rc:$dst), (ins rc:$old, rc:$src), mnemonic>;
  def rm : I<opcode, RM, (outs rc:$dst), (ins rc:$old, memory:$load), mnemonic>;
}

multiclass BinaryImm<int opcode, string mnemonic, RegisterClass rc = VR128, MemoryOperand memory = i128mem, RegisterClass from = rc> {
  def rri : I<opcode, RM, (outs rc:$dst), (ins rc:$old, from:$src, u8imm:$imm), mnemonic>;
  def rmi : I<opcode, RM, (outs rc:$dst), (ins rc:$old, memory:$load, u8imm:$imm), mnemonic>;
}

// `d = op s`
multiclass Convert<int opcode, string mnemonic, MemoryOperand memory = i128mem, RegisterClass to = VR128, RegisterClass from = to> {
  def rr : I<opcode, RM, (outs to:$dst), (ins from:$src), mnemonic>;
  def rm : I<opcode, RM, (outs to:$dst), (ins memory:$load), mnemonic>;
}

multiclass Function<int opcode, string mnemonic, RegisterClass rc = VR128, MemoryOperand memory = i128mem> {
  def r : I<opcode, RM, (outs rc:$dst), (ins rc:$src), mnemonic>;
  def m : I<opcode, RM, (outs rc:$dst), (ins memory:$load), mnemonic>;
}

multiclass FunctionImm<int opcode, string mnemonic, RegisterClass rc = VR128, MemoryOperand memory = i128mem> {
  def ri : I<opcode, RM, (outs rc:$dst), (ins rc:$src, u8imm:$imm), mnemonic>;
  def mi : I<opcode, RM, (outs rc:$dst), (ins memory:$load, u8imm:$imm), mnemonic>;
}

multiclass CompareToFlags<int opcode, string mnemonic, RegisterClass rc, MemoryOperand memory> {
  def rr : I<opcode, RM, (outs), (ins rc:$a, rc:$b), mnemonic>, SetsFlags;
  def rm : I<opcode, RM, (outs), (ins rc:$a, memory:$load), mnemonic>, SetsFlags;
}

multiclass Move<int load, int store, string mnemonic, MemoryOperand memory, RegisterClass rc = VR128> {
  def rr : I<load, RM, (outs rc:$dst), (ins rc:$src), mnemonic> { let ReversedOpcode = store; }
  def rm : I<load, RM, (outs rc:$dst), (ins memory:$load), mnemonic>;
  def mr : I<store, MR, (outs), (ins memory:$store, rc:$src), mnemonic>;
}

class KeepsLanes<int opcode, string mnemonic, RegisterClass from = VR128, dag more = (ins)>
    : I<opcode, RM, (outs VR128:$dst), !con((ins VR128:$old, from:$src), more), mnemonic>, CodeGenOnly {
  let Uses = !if(!match(mnemonic, "^r(cp|sqrt)"), []<Register>, [MXCSR]);
}

// One of the four ways to hold floating-point numbers in a register.
class Precision<string name, int prefix, Predicate predicate, RegisterClass rc, MemoryOperand memory> {
  string Name = name;
  string Lower = !tolower(name);
  int Prefix = prefix;
  Predicate Needs = predicate;
  RegisterClass RC = rc;
  MemoryOperand Mem = memory;
}

def PackedSingle : Precision<"PS", 0, HasSSE1, VR128, i128mem>;
def PackedDouble : Precision<"PD", 1, HasSSE2, VR128, i128mem>;
def ScalarSingle : Precision<"SS", 2, HasSSE1, FR32, i32mem>;
def ScalarDouble : Precision<"SD", 3, HasSSE2, FR64, i64mem>;

defvar floatOperations = ["ADD", "MUL", "SUB", "MIN", "DIV", "MAX"];
defvar floatOpcodes = [0x58, 0x59, 0x5C, 0x5D, 0x5E, 0x5F];

foreach p = [PackedSingle, PackedDouble, ScalarSingle, ScalarDouble] in let Map = 1, Prefix = p.Prefix, Predicates = [p.Needs] in {
  foreach n = 0...5 in
    defm !toupper(floatOperations[n]) # p.Name : Binary<floatOpcodes[n], !tolower(floatOperations[n]) # p.Lower, !lt(n, 2), p.RC, p.Mem>,
                                                 Rounds;
  defm SQRT # p.Name : Function<0x51, "sqrt" # p.Lower, p.RC, p.Mem>, Rounds;
  let IsComparison = true in defm CMP # p.Name : BinaryImm<0xC2, "cmp" # p.Lower, p.RC, p.Mem>, Rounds;
}

foreach p = [PackedSingle, PackedDouble] in let Map = 1, Prefix = p.Prefix, Predicates = [p.Needs] in {
  defm MOVA # p.Name : Move<0x28, 0x29, "mova" # p.Lower, i128mem>;
  defm MOVU # p.Name : Move<0x10, 0x11, "movu" # p.Lower, u128mem>;
  def MOVL # p.Name # rm : I<0x12, RM, (outs VR128:$dst), (ins VR128:$old, i64mem:$load), "movl" # p.Lower>;
  def MOVL # p.Name # mr : I<0x13, MR, (outs), (ins i64mem:$store, VR128:$src), "movl" # p.Lower>;
  def MOVH # p.Name # rm : I<0x16, RM, (outs VR128:$dst), (ins VR128:$old, i64mem:$load), "movh" # p.Lower>;
  def MOVH # p.Name # mr : I<0x17, MR, (outs), (ins i64mem:$store, VR128:$src), "movh" # p.Lower>;
  def MOVNT # p.Name # mr : I<0x2B, MR, (outs), (ins i128mem:$store, VR128:$src), "movnt" # p.Lower>;
  def MOVMSK # p.Name # rr : I<0x50, RM, (outs GR32:$dst), (ins VR128:$src), "movmsk" # p.Lower>;
  defm AND # p.Name : Binary<0x54, "and" # p.Lower, true>;
  defm ANDN # p.Name : Binary<0x55, "andn" # p.Lower>;
  defm OR # p.Name : Binary<0x56, "or" # p.Lower, true>;
  defm XOR # p.Name : Binary<0x57, "xor" # p.Lower, true>;
  defm UNPCKL # p.Name : Binary<0x14, "unpckl" # p.Lower>;
  defm UNPCKH # p.Name : Binary<0x15, "unpckh" # p.Lower>;
  defm SHUF # p.Name : BinaryImm<0xC6, "shuf" # p.Lower>;
}

foreach p = [ScalarSingle, ScalarDouble] in let Map = 1, Predicates = [p.Needs] in {
  let Prefix = p.Prefix in {
    let ReversedOpcode = 0x11 in
    def MOV # p.Name # rr : I<0x10, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src), "mov" # p.Lower>, NoFold;
    // Clears the other lanes.
    def MOV # p.Name # rm : I<0x10, RM, (outs p.RC:$dst), (ins p.Mem:$load), "mov" # p.Lower>;
    def MOV # p.Name # mr : I<0x11, MR, (outs), (ins p.Mem:$store, p.RC:$src), "mov" # p.Lower>;

    foreach n = 0...5 in
      def !toupper(floatOperations[n]) # p.Name # rr_Int : KeepsLanes<floatOpcodes[n], !tolower(floatOperations[n]) # p.Lower>;
    def SQRT # p.Name # r_Int : KeepsLanes<0x51, "sqrt" # p.Lower>;
    let IsComparison = true in def CMP # p.Name # rri_Int : KeepsLanes<0xC2, "cmp" # p.Lower, VR128, (ins u8imm:$imm)>;

    foreach w = longWidths in let W = !eq(w.Bits, 64), Uses = [MXCSR] in {
      defvar si = !if(!eq(w.Bits, 64), "SI64", "SI");
      def CVT # si # "2" # p.Name # rr : I<0x2A, RM, (outs p.RC:$dst), (ins w.RC:$src), "cvtsi2" # p.Lower>;
      def CVT # si # "2" # p.Name # rm : I<0x2A, RM, (outs p.RC:$dst), (ins w.Mem:$load), "cvtsi2" # p.Lower>, Suffixed<w.Suffix>;
      def CVT # si # "2" # p.Name # rr_Int : KeepsLanes<0x2A, "cvtsi2" # p.Lower, w.RC>;
      defm CVTT # p.Name # "2" # si : Convert<0x2C, "cvtt" # p.Lower # "2si", p.Mem, w.RC, p.RC>;
      defm CVT # p.Name # "2" # si : Convert<0x2D, "cvt" # p.Lower # "2si", p.Mem, w.RC, p.RC>;
    }
  }
  let Prefix = !sub(p.Prefix, 2), Uses = [MXCSR] in {
    defm UCOMI # p.Name : CompareToFlags<0x2E, "ucomi" # p.Lower, p.RC, p.Mem>;
    defm COMI # p.Name : CompareToFlags<0x2F, "comi" # p.Lower, p.RC, p.Mem>;
  }
}

// All zeros and all ones, whatever the register held.
let Map = 1, Printed = ["$dst", "$dst"], isCodeGenOnly = true, isReMaterializable = true, Foldable = false in {
  def V_SET0 : I<0x57, SameReg, (outs VR128:$dst), (ins), "xorps">, Requires<[HasSSE1]>;
  def FsFLD0SS : I<0x57, SameReg, (outs FR32:$dst), (ins), "xorps">, Requires<[HasSSE1]>;
  def FsFLD0SD : I<0x57, SameReg, (outs FR64:$dst), (ins), "xorps">, Requires<[HasSSE2]>;
  def V_SETALLONES : I<0x76, SameReg, (outs VR128:$dst), (ins), "pcmpeqd">, PD, Requires<[HasSSE2]>;
}

let Map = 1, Predicates = [HasSSE1] in {
  def MOVHLPSrr : I<0x12, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src), "movhlps">;
  def MOVLHPSrr : I<0x16, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src), "movlhps">;
  defm RSQRTPS : Function<0x52, "rsqrtps">;
  defm RCPPS : Function<0x53, "rcpps">;
  defm RSQRTSS : Function<0x52, "rsqrtss", FR32, i32mem>, XS;
  defm RCPSS : Function<0x53, "rcpss", FR32, i32mem>, XS;
  def RSQRTSSr_Int : KeepsLanes<0x52, "rsqrtss">, XS;
  def RCPSSr_Int : KeepsLanes<0x53, "rcpss">, XS;
}

let Map = 1, Predicates = [HasSSE2], Uses = [MXCSR] in {
  defm CVTSS2SD : Convert<0x5A, "cvtss2sd", i32mem, FR64, FR32>, XS;
  defm CVTSD2SS : Convert<0x5A, "cvtsd2ss", i64mem, FR32, FR64>, XD;
  def CVTSD2SSrr_Int : KeepsLanes<0x5A, "cvtsd2ss">, XD;
  defm CVTPS2PD : Convert<0x5A, "cvtps2pd", i64mem>;
  defm CVTPD2PS : Convert<0x5A, "cvtpd2ps">, PD;
  defm CVTDQ2PS : Convert<0x5B, "cvtdq2ps">;
  defm CVTPS2DQ : Convert<0x5B, "cvtps2dq">, PD;
  defm CVTTPS2DQ : Convert<0x5B, "cvttps2dq">, XS;
  defm CVTTPD2DQ : Convert<0xE6, "cvttpd2dq">, PD;
  defm CVTDQ2PD : Convert<0xE6, "cvtdq2pd", i64mem>, XS;
  defm CVTPD2DQ : Convert<0xE6, "cvtpd2dq">, XD;
}

let Map = 1, Predicates = [HasSSE3] in {
  defm MOVSLDUP : Convert<0x12, "movsldup">, XS;
  defm MOVSHDUP : Convert<0x16, "movshdup">, XS;
  defm MOVDDUP : Convert<0x12, "movddup", i64mem>, XD;
  foreach p = [PackedSingle, PackedDouble] in let Prefix = !if(p.Prefix, 1, 3), Uses = [MXCSR] in {
    defm HADD # p.Name : Binary<0x7C, "hadd" # p.Lower>;
    defm HSUB # p.Name : Binary<0x7D, "hsub" # p.Lower>;
    defm ADDSUB # p.Name : Binary<0xD0, "addsub" # p.Lower>;
  }
}

// XMM0 holds the mask.
multiclass BlendByMask<int opcode, string mnemonic> {
  let Uses = [XMM0] in {
    def rr0 : I<opcode, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src), mnemonic>, T8, Prints<["$dst", "$src", "%xmm0"]>;
    def rm0 : I<opcode, RM, (outs VR128:$dst), (ins VR128:$old, i128mem:$load), mnemonic>, T8, Prints<["$dst", "$load", "%xmm0"]>;
  }
}

multiclass Extract<int opcode, string mnemonic, RegisterClass to, MemoryOperand memory, RegisterClass from = VR128> {
  def rri : I<opcode, MR, (outs to:$dst), (ins from:$src, u8imm:$imm), mnemonic>, TA;
  def mri : I<opcode, MR, (outs), (ins memory:$store, from:$src, u8imm:$imm), mnemonic>, TA;
}

let Prefix = 1, Predicates = [HasSSE41] in {
  defm ROUNDPS : FunctionImm<0x08, "roundps">, TA, Rounds;
  defm ROUNDPD : FunctionImm<0x09, "roundpd">, TA, Rounds;
  defm ROUNDSS : FunctionImm<0x0A, "roundss", FR32, i32mem>, TA, Rounds;
  defm ROUNDSD : FunctionImm<0x0B, "roundsd", FR64, i64mem>, TA, Rounds;
  def ROUNDSSri_Int : KeepsLanes<0x0A, "roundss", VR128, (ins u8imm:$imm)>, TA;
  def ROUNDSDri_Int : KeepsLanes<0x0B, "roundsd", VR128, (ins u8imm:$imm)>, TA;
  defm BLENDPS : BinaryImm<0x0C, "blendps">, TA;
  defm BLENDPD : BinaryImm<0x0D, "blendpd">, TA;
  defm DPPS : BinaryImm<0x40, "dpps">, TA, Rounds;
  defm DPPD : BinaryImm<0x41, "dppd">, TA, Rounds;
  // From memory, the immediate does not choose the source's lane.
  defm INSERTPS : BinaryImm<0x21, "insertps", VR128, i32mem>, TA, NoFold;
  defm EXTRACTPS : Extract<0x17, "extractps", GR32, i32mem>;
  defm BLENDVPS : BlendByMask<0x14, "blendvps">;
  defm BLENDVPD : BlendByMask<0x15, "blendvpd">;
}
