// AVX's 256-bit moves.

let Predicates = [HasAVX], IsVEX = true in {
  let L = true in {
    defm VMOVAPSY : Move<0x28, 0x29, "vmovaps", i256mem, VR256>, TB;
    defm VMOVUPSY : Move<0x10, 0x11, "vmovups", u256mem, VR256>, TB;
    defm VMOVAPDY : Move<0x28, 0x29, "vmovapd", i256mem, VR256>, TB, PD;
    defm VMOVUPDY : Move<0x10, 0x11, "vmovupd", u256mem, VR256>, TB, PD;
    defm VMOVDQAY : Move<0x6F, 0x7F, "vmovdqa", i256mem, VR256>, TB, PD;
    defm VMOVDQUY : Move<0x6F, 0x7F, "vmovdqu", u256mem, VR256>, TB, XS;
    def VINSERTF128rri : I<0x18, RVM, (outs VR256:$dst), (ins VR256:$a, VR128:$b, u8imm:$imm), "vinsertf128">, TA, PD;
    def VINSERTF128rmi : I<0x18, RVM, (outs VR256:$dst), (ins VR256:$a, u128mem:$load, u8imm:$imm), "vinsertf128">, TA, PD;
    defm VEXTRACTF128 : Extract<0x19, "vextractf128", VR128, u128mem, VR256>, PD;
  }
  def VZEROUPPER : Bare<0x77, "vzeroupper">, TB;
}
