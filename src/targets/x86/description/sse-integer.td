// SSE's integer instructions, from SSE2 to SSE4.2.

// A family whose opcodes follow one another, one for each ending of the name.
multiclass Packed<int opcode, list<string> endings, bit commutable = false> {
  foreach n = !range(endings) in defm endings[n] : Binary<!add(opcode, n), !tolower(NAME # endings[n]), commutable>;
}

multiclass PackedShift<int opcode, int digit, list<string> endings> {
  defm "" : Packed<opcode, endings>;
  foreach n = !range(endings) in
    def endings[n] # ri : I<!add(0x71, n), M<digit>, (outs VR128:$dst), (ins VR128:$old, u8imm:$imm), !tolower(NAME # endings[n])>;
}

let Map = 1, Predicates = [HasSSE2] in {
  defm MOVDQU : Move<0x6F, 0x7F, "movdqu", u128mem>, XS;
  defm PSHUFHW : FunctionImm<0x70, "pshufhw">, XS;
  defm PSHUFLW : FunctionImm<0x70, "pshuflw">, XD;
  // These clear the high half.
  def MOVZPQILo2PQIrr : I<0x7E, RM, (outs VR128:$dst), (ins VR128:$src), "movq">, XS;
  def MOVQI2PQIrm : I<0x7E, RM, (outs VR128:$dst), (ins i64mem:$load), "movq">, XS;
}

let Map = 1, Prefix = 1, Predicates = [HasSSE2] in {
  defm MOVDQA : Move<0x6F, 0x7F, "movdqa", i128mem>;
  def MOVNTDQmr : I<0xE7, MR, (outs), (ins i128mem:$store, VR128:$src), "movntdq">;
  let Uses = [RDI], mayLoad = true, mayStore = true, hasSideEffects = true in
  def MASKMOVDQU : I<0xF7, RM, (outs), (ins VR128:$src, VR128:$mask), "maskmovdqu">;

  defm MOVDI2PDI : Convert<0x6E, "movd", i32mem, VR128, GR32>;
  def MOV64toPQIrr : I<0x6E, RM, (outs VR128:$dst), (ins GR64:$src), "movq">, REX_W;
  def MOVPDI2DIrr : I<0x7E, MR, (outs GR32:$dst), (ins VR128:$src), "movd">;
  def MOVPDI2DImr : I<0x7E, MR, (outs), (ins i32mem:$store, VR128:$src), "movd">;
  def MOVPQIto64rr : I<0x7E, MR, (outs GR64:$dst), (ins VR128:$src), "movq">, REX_W;
  def MOVPQI2QImr : I<0xD6, MR, (outs), (ins i64mem:$store, VR128:$src), "movq">;
  let isCodeGenOnly = true in {
    def MOVDI2SSrr : I<0x6E, RM, (outs FR32:$dst), (ins GR32:$src), "movd">;
    def MOV64toSDrr : I<0x6E, RM, (outs FR64:$dst), (ins GR64:$src), "movq">, REX_W;
    def MOVSS2DIrr : I<0x7E, MR, (outs GR32:$dst), (ins FR32:$src), "movd">;
    def MOVSDto64rr : I<0x7E, MR, (outs GR64:$dst), (ins FR64:$src), "movq">, REX_W;
  }

  def PMOVMSKBrr : I<0xD7, RM, (outs GR32:$dst), (ins VR128:$src), "pmovmskb">;
  def PEXTRWrri : I<0xC5, RM, (outs GR32:$dst), (ins VR128:$src, u8imm:$imm), "pextrw">, NoFold;
  defm PINSRW : BinaryImm<0xC4, "pinsrw", VR128, i16mem, GR32>;
  defm PSHUFD : FunctionImm<0x70, "pshufd">;

  defm PUNPCKL : Packed<0x60, ["BW", "WD", "DQ"]>;
  defm PUNPCKH : Packed<0x68, ["BW", "WD", "DQ"]>;
  defm PUNPCK : Packed<0x6C, ["LQDQ", "HQDQ"]>;
  defm PACKSSWB : Binary<0x63, "packsswb">;
  defm PACKUSWB : Binary<0x67, "packuswb">;
  defm PACKSSDW : Binary<0x6B, "packssdw">;

  defm PADD : Packed<0xFC, ["B", "W", "D"], true>;
  defm PADDQ : Binary<0xD4, "paddq", true>;
  defm PADDS : Packed<0xEC, ["B", "W"], true>;
  defm PADDUS : Packed<0xDC, ["B", "W"], true>;
  defm PSUB : Packed<0xF8, ["B", "W", "D", "Q"]>;
  defm PSUBS : Packed<0xE8, ["B", "W"]>;
  defm PSUBUS : Packed<0xD8, ["B", "W"]>;
  defm PMULLW : Binary<0xD5, "pmullw", true>;
  defm PMULH : Packed<0xE4, ["UW", "W"], true>;
  defm P : Packed<0xF4, ["MULUDQ", "MADDWD", "SADBW"], true>;
  defm PAVGB : Binary<0xE0, "pavgb", true>;
  defm PAVGW : Binary<0xE3, "pavgw", true>;
  defm P : Packed<0xDA, ["MINUB", "AND"], true>;
  defm P : Packed<0xEA, ["MINSW", "OR"], true>;
  defm P : Packed<0xEE, ["MAXSW", "XOR"], true>;
  defm PMAXUB : Binary<0xDE, "pmaxub", true>;
  defm PANDN : Binary<0xDF, "pandn">;
  defm PCMPEQ : Packed<0x74, ["B", "W", "D"], true>;
  defm PCMPGT : Packed<0x64, ["B", "W", "D"]>;

  defm PSRL : PackedShift<0xD1, 2, ["W", "D", "Q"]>;
  defm PSRA : PackedShift<0xE1, 4, ["W", "D"]>;
  defm PSLL : PackedShift<0xF1, 6, ["W", "D", "Q"]>;
  def PSRLDQri : I<0x73, M<3>, (outs VR128:$dst), (ins VR128:$old, u8imm:$imm), "psrldq">;
  def PSLLDQri : I<0x73, M<7>, (outs VR128:$dst), (ins VR128:$old, u8imm:$imm), "pslldq">;
}

def LDDQUrm : I<0xF0, RM, (outs VR128:$dst), (ins u128mem:$load), "lddqu">, TB, XD, Requires<[HasSSE3]>;

let Prefix = 1, Predicates = [HasSSSE3] in {
  defm P : Packed<0x00, ["SHUFB", "HADDW", "HADDD", "HADDSW", "MADDUBSW", "HSUBW", "HSUBD", "HSUBSW", "SIGNB", "SIGNW", "SIGND"]>, T8;
  defm PMULHRSW : Binary<0x0B, "pmulhrsw", true>, T8;
  defm PABSB : Convert<0x1C, "pabsb">, T8;
  defm PABSW : Convert<0x1D, "pabsw">, T8;
  defm PABSD : Convert<0x1E, "pabsd">, T8;
  defm PALIGNR : BinaryImm<0x0F, "palignr">, TA;
}

let Prefix = 1, Predicates = [HasSSE41] in {
  defvar extensions = ["BW", "BD", "BQ", "WD", "WQ", "DQ"];
  defvar sources = [i64mem, i32mem, i16mem, i64mem, i32mem, i64mem];
  foreach n = 0...5 in {
    defm PMOVSX # extensions[n] : Convert<!add(0x20, n), "pmovsx" # !tolower(extensions[n]), sources[n]>, T8;
    defm PMOVZX # extensions[n] : Convert<!add(0x30, n), "pmovzx" # !tolower(extensions[n]), sources[n]>, T8;
  }
  defm P : Packed<0x28, ["MULDQ", "CMPEQQ"], true>, T8;
  defm P : Packed<0x38, ["MINSB", "MINSD", "MINUW", "MINUD", "MAXSB", "MAXSD", "MAXUW", "MAXUD", "MULLD"], true>, T8;
  defm PACKUSDW : Binary<0x2B, "packusdw">, T8;
  defm PHMINPOSUW : Convert<0x41, "phminposuw">, T8;
  defm PTEST : CompareToFlags<0x17, "ptest", VR128, i128mem>, T8;
  defm PBLENDVB : BlendByMask<0x10, "pblendvb">;
  def MOVNTDQArm : I<0x2A, RM, (outs VR128:$dst), (ins i128mem:$load), "movntdqa">, T8;
  defm PBLENDW : BinaryImm<0x0E, "pblendw">, TA;
  defm MPSADBW : BinaryImm<0x42, "mpsadbw">, TA;
  defm PINSRB : BinaryImm<0x20, "pinsrb", VR128, i8mem, GR32>, TA;
  defm PINSRD : BinaryImm<0x22, "pinsrd", VR128, i32mem, GR32>, TA;
  defm PINSRQ : BinaryImm<0x22, "pinsrq", VR128, i64mem, GR64>, TA, REX_W;
  // The register form also clears the bits above the byte.
  defm PEXTRB : Extract<0x14, "pextrb", GR32, i8mem>, NoFold;
  def PEXTRWmri : I<0x15, MR, (outs), (ins i16mem:$store, VR128:$src, u8imm:$imm), "pextrw">, TA;
  defm PEXTRD : Extract<0x16, "pextrd", GR32, i32mem>;
  defm PEXTRQ : Extract<0x16, "pextrq", GR64, i64mem>, REX_W;
}

multiclass CompareStrings<int opcode, Register result, list<Register> lengths> {
  let Defs = [result, EFLAGS], Uses = lengths in {
    def rri : I<opcode, RM, (outs), (ins VR128:$a, VR128:$b, u8imm:$imm), !tolower(NAME)>, TA;
    def rmi : I<opcode, RM, (outs), (ins VR128:$a, u128mem:$load, u8imm:$imm), !tolower(NAME)>, TA;
  }
}

let Prefix = 1, Predicates = [HasSSE42] in {
  defm PCMPGTQ : Binary<0x37, "pcmpgtq">, T8;
  defm PCMPESTRM : CompareStrings<0x60, XMM0, [EAX, EDX]>;
  defm PCMPESTRI : CompareStrings<0x61, ECX, [EAX, EDX]>;
  defm PCMPISTRM : CompareStrings<0x62, XMM0, []>;
  defm PCMPISTRI : CompareStrings<0x63, ECX, []>;
}
