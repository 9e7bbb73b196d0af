// The instructions of AVX, AVX2, F16C, FMA and FMA4 that are no twins of SSE's.
// `isAsmOnly` keeps them out of the compiler's first tables; generators/avx.ts makes those of a subtarget with AVX.

let isAsmOnly = true, Predicates = [HasAVX], IsVEX = true in {
  let L = true in {
    defm VMOVAPSY : Move<0x28, 0x29, "vmovaps", i256mem, VR256>, TB;
    defm VMOVUPSY : Move<0x10, 0x11, "vmovups", u256mem, VR256>, TB;
    defm VMOVAPDY : Move<0x28, 0x29, "vmovapd", i256mem, VR256>, TB, PD;
    defm VMOVUPDY : Move<0x10, 0x11, "vmovupd", u256mem, VR256>, TB, PD;
    defm VMOVDQAY : Move<0x6F, 0x7F, "vmovdqa", i256mem, VR256>, TB, PD;
    defm VMOVDQUY : Move<0x6F, 0x7F, "vmovdqu", u256mem, VR256>, TB, XS;
  }
  def VZEROUPPER : Bare<0x77, "vzeroupper">, TB;
  // One that the program asks for may stand where 256-bit values are live.
  def VZEROUPPER_Int : Bare<0x77, "vzeroupper">, TB, CodeGenOnly, Effects<!instances<Register>("^YMM")>;
  def VZEROALL : Bare<0x77, "vzeroall">, TB, VEX_L, Effects<!instances<Register>("^YMM")>;

  let Map = 1, Printed = ["$dst", "$dst", "$dst"], isCodeGenOnly = true, isReMaterializable = true, Foldable = false in {
    // Like all that VEX encodes, it clears the register's high half too.
    def AVX_SET0 : I<0x57, SameVexReg, (outs VR128:$dst), (ins), "vxorps">;
    def AVX_SETALLONES : I<0x76, SameVexReg, (outs VR128:$dst), (ins), "vpcmpeqd">, PD;
    let Predicates = [HasAVX2] in def AVX2_SETALLONES : I<0x76, SameVexReg, (outs VR256:$dst), (ins), "vpcmpeqd">, PD, VEX_L;
  }
}

multiclass Halves<string letter, int insert> {
  let Map = 3, Prefix = 1, IsVEX = true, L = true, RefusesW = true in {
    defvar name = !tolower(letter) # "128";
    def VINSERT # letter # "128rri" : I<insert, RVM, (outs VR256:$dst), (ins VR256:$a, VR128:$b, u8imm:$imm), "vinsert" # name>;
    def VINSERT # letter # "128rmi" : I<insert, RVM, (outs VR256:$dst), (ins VR256:$a, u128mem:$load, u8imm:$imm), "vinsert" # name>;
    defm VEXTRACT # letter # "128" : Extract<!add(insert, 1), "vextract" # name, VR128, u128mem, VR256>;
  }
}

defm "" : Halves<"F", 0x18>, Requires<[HasAVX]>, AsmOnly;
defm "" : Halves<"I", 0x38>, Requires<[HasAVX2]>, AsmOnly;

class Length<string letter, RegisterClass rc, MemoryOperand memory, MemoryOperand half> {
  string Y = letter;
  bit L = !not(!empty(letter));
  RegisterClass RC = rc;
  MemoryOperand Mem = memory;
  MemoryOperand Half = half;
}

def Short : Length<"", VR128, u128mem, i64mem>;
def Long : Length<"Y", VR256, u256mem, u128mem>;

multiclass ThreeOperands<int opcode, list<Length> lengths = [Short, Long], dag more = (ins)> {
  foreach v = lengths in let L = v.L in {
    def v.Y # rr : I<opcode, RVM, (outs v.RC:$dst), !con((ins v.RC:$a, v.RC:$b), more), !tolower(NAME)>;
    def v.Y # rm : I<opcode, RVM, (outs v.RC:$dst), !con((ins v.RC:$a, v.Mem:$load), more), !tolower(NAME)>;
  }
}

multiclass Permute<int opcode, list<Length> lengths = [Short, Long]> {
  foreach v = lengths in let L = v.L in defm v.Y : FunctionImm<opcode, !tolower(NAME), v.RC, v.Mem>;
}

multiclass Broadcast<int opcode, MemoryOperand memory, list<Length> lengths = [Short, Long]> {
  foreach v = lengths in let L = v.L in defm v.Y : Convert<opcode, !tolower(NAME), memory, v.RC, VR128>;
}

multiclass MaskedMove<int load> {
  foreach v = [Short, Long] in let L = v.L in {
    def v.Y # rm : I<load, RVM, (outs v.RC:$dst), (ins v.RC:$mask, v.Mem:$load), !tolower(NAME)>;
    def v.Y # mr : I<!add(load, 2), MVR, (outs), (ins v.Mem:$store, v.RC:$mask, v.RC:$src), !tolower(NAME)>;
  }
}

multiclass FourOperands<int opcode, string mnemonic, RegisterClass rc, MemoryOperand memory> {
  def rrr : I<opcode, RVMI, (outs rc:$dst), (ins rc:$a, rc:$b, rc:$c), mnemonic>;
  def rmr : I<opcode, RVMI, (outs rc:$dst), (ins rc:$a, memory:$load, rc:$c), mnemonic>;
}

class Gather<int opcode, string mnemonic, RegisterClass rc, MemoryOperand memory>
    : I<opcode, RVM, (outs rc:$dst, rc:$dst2), (ins rc:$old, memory:$load, rc:$old2), mnemonic>, Prints<["$dst", "$load", "$dst2"]>;

// The names give the width of the indexes, and then that of the elements.
multiclass Gathers<int opcode, string narrow, string wide> {
  defvar stem = !tolower(NAME);
  def D # narrow # rm : Gather<opcode, stem # "d" # !tolower(narrow), VR128, xmmIndexed16>;
  def D # narrow # Yrm : Gather<opcode, stem # "d" # !tolower(narrow), VR256, ymmIndexed32>, VEX_L;
  def Q # narrow # rm : Gather<!add(opcode, 1), stem # "q" # !tolower(narrow), VR128, xmmIndexed8>;
  def Q # narrow # Yrm : Gather<!add(opcode, 1), stem # "q" # !tolower(narrow), VR128, ymmIndexed16>, VEX_L;
  def D # wide # rm : Gather<opcode, stem # "d" # !tolower(wide), VR128, xmmIndexed16>, VEX_W;
  def D # wide # Yrm : Gather<opcode, stem # "d" # !tolower(wide), VR256, xmmIndexed32>, VEX_L, VEX_W;
  def Q # wide # rm : Gather<!add(opcode, 1), stem # "q" # !tolower(wide), VR128, xmmIndexed16>, VEX_W;
  def Q # wide # Yrm : Gather<!add(opcode, 1), stem # "q" # !tolower(wide), VR256, ymmIndexed32>, VEX_L, VEX_W;
}

multiclass Fused3<int opcode, string mnemonic, RegisterClass rc, MemoryOperand memory> {
  def r : I<opcode, RVM, (outs rc:$dst), (ins rc:$old, rc:$a, rc:$b), mnemonic>;
  def m : I<opcode, RVM, (outs rc:$dst), (ins rc:$old, rc:$a, memory:$load), mnemonic>;
}

// W says which of the last two sources is in r/m.
multiclass Fused4<int opcode, string mnemonic, RegisterClass rc, MemoryOperand memory> {
  def rr : I<opcode, RVIM, (outs rc:$dst), (ins rc:$a, rc:$b, rc:$c), mnemonic>, VEX_W;
  def rm : I<opcode, RVIM, (outs rc:$dst), (ins rc:$a, rc:$b, memory:$load), mnemonic>, VEX_W;
  defm "" : FourOperands<opcode, mnemonic, rc, memory>;
}

// `three` is FMA's opcode for packed numbers in the order 132, and `four` is FMA4's for packed singles.
multiclass Fused<int three, int four, bit hasScalars = true> {
  foreach isDouble = [0, 1] in {
    defvar letter = !if(isDouble, "D", "S");
    defvar scalar = !if(isDouble, i64mem, i32mem);
    foreach order = 0...2 in let Map = 2, W = isDouble, WSelects = true, Predicates = [HasFMA] in {
      defvar digits = ["132", "213", "231"][order];
      defvar opcode = !add(three, !mul(order, 16));
      foreach v = [Short, Long] in let L = v.L in
        defm digits # P # letter # v.Y : Fused3<opcode, !tolower(NAME # digits # "p" # letter), v.RC, v.Mem>;
      if hasScalars then
        defm digits # S # letter : Fused3<!add(opcode, 1), !tolower(NAME # digits # "s" # letter), !if(isDouble, FR64, FR32), scalar>, LIG;
    }
    let Map = 3, Predicates = [HasFMA4] in {
      foreach v = [Short, Long] in let L = v.L in
        defm P # letter # "4" # v.Y : Fused4<!add(four, isDouble), !tolower(NAME # "p" # letter), v.RC, v.Mem>;
      if hasScalars then defm S # letter # "4" : Fused4<!add(four, 2, isDouble), !tolower(NAME # "s" # letter), VR128, scalar>, LIG;
    }
  }
}

let isAsmOnly = true, IsVEX = true, Prefix = 1 in {
  let Predicates = [HasAVX], RefusesW = true in {
    defm VPERMILPS : ThreeOperands<0x0C>, T8;
    defm VPERMILPD : ThreeOperands<0x0D>, T8;
    defm VPERMILPS : Permute<0x04>, TA;
    defm VPERMILPD : Permute<0x05>, TA;
    defm VPERM2F128 : ThreeOperands<0x06, [Long], (ins u8imm:$imm)>, TA;
    defm VBROADCASTSS : Broadcast<0x18, i32mem>, T8;
    defm VBROADCASTSD : Broadcast<0x19, i64mem, [Long]>, T8;
    def VBROADCASTF128rm : I<0x1A, RM, (outs VR256:$dst), (ins u128mem:$load), "vbroadcastf128">, T8, VEX_L;
    defm VMASKMOVPS : MaskedMove<0x2C>, T8;
    defm VMASKMOVPD : MaskedMove<0x2D>, T8;
    foreach v = [Short, Long] in let L = v.L in {
      defm VTESTPS # v.Y : CompareToFlags<0x0E, "vtestps", v.RC, v.Mem>, T8;
      defm VTESTPD # v.Y : CompareToFlags<0x0F, "vtestpd", v.RC, v.Mem>, T8;
      defm VBLENDVPS # v.Y : FourOperands<0x4A, "vblendvps", v.RC, v.Mem>, TA;
      defm VBLENDVPD # v.Y : FourOperands<0x4B, "vblendvpd", v.RC, v.Mem>, TA;
    }
  }

  let RefusesW = true in
  foreach v = [Short, Long] in let L = v.L in {
    defm VPBLENDVB # v.Y : FourOperands<0x4C, "vpblendvb", v.RC, v.Mem>, TA, Requires<[!if(v.L, HasAVX2, HasAVX)]>;
    defm VCVTPH2PS # v.Y : Convert<0x13, "vcvtph2ps", v.Half, v.RC, VR128>, T8, Rounds, Requires<[HasF16C]>;
    defm VCVTPS2PH # v.Y : Extract<0x1D, "vcvtps2ph", VR128, v.Half, v.RC>, Rounds, Requires<[HasF16C]>;
  }

  let Predicates = [HasAVX2], RefusesW = true in {
    defm VPERMQ : Permute<0x00, [Long]>, TA, VEX_W;
    defm VPERMPD : Permute<0x01, [Long]>, TA, VEX_W;
    defm VPBLENDD : ThreeOperands<0x02, [Short, Long], (ins u8imm:$imm)>, TA;
    defm VPERM2I128 : ThreeOperands<0x46, [Long], (ins u8imm:$imm)>, TA;
    let Map = 2 in {
      defm VPERMPS : ThreeOperands<0x16, [Long]>;
      defm VPERMD : ThreeOperands<0x36, [Long]>;
      defm VPSRLVD : ThreeOperands<0x45>;
      defm VPSRLVQ : ThreeOperands<0x45>, VEX_W;
      defm VPSRAVD : ThreeOperands<0x46>;
      defm VPSLLVD : ThreeOperands<0x47>;
      defm VPSLLVQ : ThreeOperands<0x47>, VEX_W;
      defm VPBROADCASTB : Broadcast<0x78, i8mem>;
      defm VPBROADCASTW : Broadcast<0x79, i16mem>;
      defm VPBROADCASTD : Broadcast<0x58, i32mem>;
      defm VPBROADCASTQ : Broadcast<0x59, i64mem>;
      def VBROADCASTI128rm : I<0x5A, RM, (outs VR256:$dst), (ins u128mem:$load), "vbroadcasti128">, VEX_L;
      defm VPMASKMOVD : MaskedMove<0x8C>;
      defm VPMASKMOVQ : MaskedMove<0x8C>, VEX_W;
      defm VPGATHER : Gathers<0x90, "D", "Q">;
      defm VGATHER : Gathers<0x92, "PS", "PD">;
    }
  }

  let Uses = [MXCSR] in {
    defm VFMADDSUB : Fused<0x96, 0x5C, false>;
    defm VFMSUBADD : Fused<0x97, 0x5E, false>;
    defm VFMADD : Fused<0x98, 0x68>;
    defm VFMSUB : Fused<0x9A, 0x6C>;
    defm VFNMADD : Fused<0x9C, 0x78>;
    defm VFNMSUB : Fused<0x9E, 0x7C>;
  }
}
