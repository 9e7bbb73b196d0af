// Further instructions on XMM registers: cryptography, and for assembly alone, AMD's SSE4a and second encodings.

let Map = 2, Prefix = 1, Predicates = [HasAES] in {
  defm AESIMC : Convert<0xDB, "aesimc">;
  defm AES : Packed<0xDC, ["ENC", "ENCLAST", "DEC", "DECLAST"]>;
}
defm AESKEYGENASSIST : FunctionImm<0xDF, "aeskeygenassist">, TA, PD, Requires<[HasAES]>;
defm PCLMULQDQ : BinaryImm<0x44, "pclmulqdq">, TA, PD, Requires<[HasPCLMUL]>;

let Predicates = [HasSHA] in {
  defm SHA1 : Packed<0xC8, ["NEXTE", "MSG1", "MSG2"]>, T8;
  defm SHA256 : Packed<0xCC, ["MSG1", "MSG2"]>, T8;
  defm SHA256RNDS2 : BlendByMask<0xCB, "sha256rnds2">;
  defm SHA1RNDS4 : BinaryImm<0xCC, "sha1rnds4">, TA;
}

let isAsmOnly = true in {
  let Map = 1, Predicates = [HasSSE4A] in {
    let IgnoresDigit = true in
    def EXTRQI : I<0x78, M<0>, (outs VR128:$dst), (ins VR128:$old, u8imm:$length, u8imm:$start), "extrq">, PD;
    def EXTRQ : I<0x79, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src), "extrq">, PD;
    def INSERTQI : I<0x78, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src, u8imm:$length, u8imm:$start), "insertq">, XD;
    def INSERTQ : I<0x79, RM, (outs VR128:$dst), (ins VR128:$old, VR128:$src), "insertq">, XD;
    def MOVNTSS : I<0x2B, MR, (outs), (ins i32mem:$store, VR128:$src), "movntss">, XS;
    def MOVNTSD : I<0x2B, MR, (outs), (ins i64mem:$store, VR128:$src), "movntsd">, XD;
  }

  // Assemblers read the text of these as other encodings, so nothing may fold into them.
  let Map = 1, Prefix = 1, Predicates = [HasSSE2], MatchPriority = -1, Foldable = false in {
    def MOVPQI2QIrr : I<0xD6, MR, (outs VR128:$dst), (ins VR128:$src), "movq">;
    def MOV64toPQIrm : I<0x6E, RM, (outs VR128:$dst), (ins i64mem:$load), "movq">, REX_W;
    def MOVPQIto64mr : I<0x7E, MR, (outs), (ins i64mem:$store, VR128:$src), "movq">, REX_W;
  }
  let MatchPriority = -1 in
  def PEXTRWrri_REV : I<0x15, MR, (outs GR32:$dst), (ins VR128:$src, u8imm:$imm), "pextrw">, TA, PD, Requires<[HasSSE41]>;
}
