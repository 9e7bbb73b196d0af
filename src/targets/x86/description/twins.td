// Most of MMX and AVX repeats SSE with other operands. Each such twin is made from the SSE instruction, which gives its opcode and effects.

class Twin<I sse, Format format, dag results, dag sources, string mnemonic> : I<sse.Opcode, format, results, sources, mnemonic>, AsmOnly {
  let Map = sse.Map;
  let Prefix = sse.Prefix;
  let W = sse.W;
  let Suffix = sse.Suffix;
  let MatchPriority = sse.MatchPriority;
  let Defs = sse.Defs;
  let Uses = sse.Uses;
  let mayLoad = sse.mayLoad;
  let mayStore = sse.mayStore;
  let hasSideEffects = sse.hasSideEffects;
  let isCommutable = sse.isCommutable;
  let IsComparison = sse.IsComparison;
  let ReversedOpcode = sse.ReversedOpcode;
  let Foldable = sse.Foldable;
}

// The operands, with each type of `from` replaced by the one at its place in `to`.
class Retyped<dag operands, list<DAGOperand> from, list<DAGOperand> to> {
  list<DAGOperand> Types = !foreach(index, !range(!size(operands)), !getdagarg<DAGOperand>(operands, index));
  dag Operands = !dag(!getdagop(operands),
                      !foreach(type, Types, !foldl(type, !range(from), found, n, !if(!eq(type, from[n]), to[n], found))),
                      OperandNames<operands>.Names);
}

// The name with `Y` before the lower-case letters that end it.
class LongName<string name> {
  int R = !find(name # "r", "r");
  int M = !find(name # "m", "m");
  int At = !if(!lt(R, M), R, M);
  string Name = "V" # !substr(name, 0, At) # "Y" # !substr(name, At);
}

//===--- MMX ---===//

class MmxTwin<I sse, MemoryOperand memory = i64mem>
    : Twin<sse, sse.Form, Retyped<sse.OutOperandList, [VR128], [VR64]>.Operands,
           Retyped<sse.InOperandList, [VR128, i128mem], [VR64, memory]>.Operands, sse.Mnemonic> {
  let Prefix = 0;
  let Predicates = [HasMMX];
}

foreach sse = !instances<I>("^P(UNPCKH(BW|WD|DQ)|ACK(SS..|USWB)|H?(ADD|SUB)U?S?[BWDQ]|MUL(LW|HU?W|UDQ|HRSW)|MADD[A-Z]*|SADBW|AVG.|" #
                            "(MIN|MAX)(UB|SW)|ANDN?|X?OR|CMP(EQ|GT)[BWD]|S(RL|RA|LL)[WDQ]|SHUFB|SIGN.|ABS.|ALIGNR|INSRW|MOVMSKB)r[rmi]+$") #
              [PEXTRWrri, MOVDI2PDIrr, MOVDI2PDIrm, MOV64toPQIrr, MOVPDI2DIrr, MOVPDI2DImr, MOVPQIto64rr] in
  def MMX_ # sse : MmxTwin<sse>;
foreach sse = !instances<I>("^PUNPCKL(BW|WD|DQ)r") in def MMX_ # sse : MmxTwin<sse, i32mem>;

let isAsmOnly = true, Map = 1, Predicates = [HasMMX] in {
  defm MMX_MOVQ64 : Move<0x6F, 0x7F, "movq", i64mem, VR64>;
  defm MMX_PSHUFW : FunctionImm<0x70, "pshufw", VR64, i64mem>;
  def MMX_MOVNTQmr : I<0xE7, MR, (outs), (ins i64mem:$store, VR64:$src), "movntq">;
  def MMX_MASKMOVQ : I<0xF7, RM, (outs), (ins VR64:$src, VR64:$mask), "maskmovq">, Effects<[], [RDI]>, Loads, Stores;
  def MMX_MOVQ2DQrr : I<0xD6, RM, (outs VR128:$dst), (ins VR64:$src), "movq2dq">, XS;
  def MMX_MOVDQ2Qrr : I<0xD6, RM, (outs VR64:$dst), (ins VR128:$src), "movdq2q">, XD;
  def MMX_EMMS : Bare<0x77, "emms">;
  def MMX_FEMMS : Bare<0x0E, "femms">;
  let Uses = [MXCSR] in {
    def MMX_CVTPI2PSrr : I<0x2A, RM, (outs VR128:$dst), (ins VR128:$old, VR64:$src), "cvtpi2ps">;
    def MMX_CVTPI2PSrm : I<0x2A, RM, (outs VR128:$dst), (ins VR128:$old, i64mem:$load), "cvtpi2ps">;
    defm MMX_CVTPI2PD : Convert<0x2A, "cvtpi2pd", i64mem, VR128, VR64>, PD;
    defm MMX_CVTTPS2PI : Convert<0x2C, "cvttps2pi", i64mem, VR64, VR128>;
    defm MMX_CVTPS2PI : Convert<0x2D, "cvtps2pi", i64mem, VR64, VR128>;
    defm MMX_CVTTPD2PI : Convert<0x2C, "cvttpd2pi", i128mem, VR64, VR128>, PD;
    defm MMX_CVTPD2PI : Convert<0x2D, "cvtpd2pi", i128mem, VR64, VR128>, PD;
  }
}
foreach sse = [MOV64toPQIrm, MOVPQIto64mr] in def MMX_ # sse : MmxTwin<sse>;

//===--- AVX ---===//

// What SSE ties to the result is a source of its own, in vvvv.
class VexTwin<I sse, dag results, dag sources, bit isTied = !not(!empty(!filter(name, OperandNames<sources>.Names, !eq(name, "old"))))>
    : Twin<sse, !if(isTied, !if(!eq(sse.Form, RM), RVM, VM<sse.Form.Digit>), sse.Form), results,
           !if(isTied, !setdagname(sources, 0, "first"), sources), "v" # sse.Mnemonic>, VEX {
  let Predicates = [HasAVX] # !filter(predicate, sse.Predicates, !or(!eq(predicate, HasAES), !eq(predicate, HasPCLMUL)));
}

// Only the moves that say so still need alignment.
class Alignment<I sse> {
  bit IsNeeded = !match(sse.Mnemonic, "^mov(ap|dqa|nt)");
  MemoryOperand Short = !if(IsNeeded, i128mem, u128mem);
  MemoryOperand Long = !if(IsNeeded, i256mem, u256mem);
}

class ShortTwin<I sse> : VexTwin<sse, sse.OutOperandList, Retyped<sse.InOperandList, [i128mem], [Alignment<sse>.Short]>.Operands>;

class LongTwin<I sse, dag sources, dag results = Retyped<sse.OutOperandList, [VR128], [VR256]>.Operands>
    : VexTwin<sse, results, sources>, VEX_L {
  let Predicates = [!if(!match(sse.Mnemonic, "^(p[^t]|mpsad|movntdqa|aes)"), HasAVX2, HasAVX)];
}

class Doubled<I sse> : Retyped<sse.InOperandList, [VR128, i128mem, u128mem], [VR256, Alignment<sse>.Long, u256mem]>;

defvar shiftsByVector = !instances<I>("^PS(RL|RA|LL)[WDQ]r[rm]$");
defvar widening = !instances<I>("^(PMOV[SZ]X..|CVT(PS|DQ)2PD)r[rm]$");
defvar narrowing = !instances<I>("^CVTT?PD2(PS|DQ)r[rm]$");
defvar plainMoves = !instances<I>("^MOV([AU]P[SD]|DQ[AU])[rm]+$");
defvar lanewise = !instances<I>("^((ADD|SUB|MUL|DIV|MIN|MAX|SQRT|RSQRT|RCP|CMP|ANDN?|X?OR|UNPCK[LH]|SHUF|H(ADD|SUB)|ADDSUB|ROUND|BLEND|" #
                                "MOVMSK|MOVNT)P[SD]|DPPS|MOVS[LH]DUP|CVTDQ2PS|CVTT?PS2DQ|MOVNTDQA?|LDDQU|MPSADBW|AES(ENC|DEC)(LAST)?|" #
                                "P(UNPCK|ACK|H?ADD|H?SUB|MUL|MADD|SAD|AVG|MIN|MAX|AND|X?OR|CMP(EQ|GT)|SHUF|SIGN|ABS|ALIGNR|MOVMSK|TEST|" #
                                "BLENDW|CLMUL)[A-Z]*)[rmi]+$|^PS(RL|RA|LL)[WDQ]+ri$");
defvar shortOnly = !instances<I>("^(MOV[LH]P[SD]|MOVHLPS|MOVLHPS|DPPD|INSERTPS|EXTRACTPS|P(INSR|EXTR)[BWDQ]|PCMP[EI]STR[IM]|PHMINPOSUW|" #
                                 "AESIMC|AESKEYGENASSIST|MOVDDUP|MOVZPQILo2PQI|MOVQI2PQI|MOVDI2PDI|MOV64toPQI|MOVPDI2DI|MOVPQIto64|" #
                                 "MOVPQI2QI)[rmi]+(_REV)?$|^(MASKMOVDQU|LDMXCSR|STMXCSR)$");

foreach sse = lanewise # plainMoves # shiftsByVector # widening # shortOnly in def V # sse : ShortTwin<sse>;
foreach sse = lanewise in def LongName<!cast<string>(sse)>.Name : LongTwin<sse, Doubled<sse>.Operands>;
foreach sse = shiftsByVector in
  def LongName<!cast<string>(sse)>.Name
      : LongTwin<sse, !setdagarg(Retyped<sse.InOperandList, [i128mem], [u128mem]>.Operands, 0, VR256)>;
foreach sse = widening in
  def LongName<!cast<string>(sse)>.Name : LongTwin<sse, Retyped<sse.InOperandList, [i16mem, i32mem, i64mem], [i32mem, i64mem, u128mem]>.Operands>;
def VMOVDDUPYrr : LongTwin<MOVDDUPrr, (ins VR256:$src)>;
def VMOVDDUPYrm : LongTwin<MOVDDUPrm, (ins u256mem:$load)>;

// The result is as wide in both forms, so memory needs a suffix.
foreach sse = narrowing in {
  def V # sse : ShortTwin<sse>, Suffixed<!if(sse.mayLoad, "x", "")>;
  def LongName<!cast<string>(sse)>.Name : LongTwin<sse, Doubled<sse>.Operands, sse.OutOperandList>, Suffixed<!if(sse.mayLoad, "y", "")>;
}

let isCommutable = false in
foreach sse = !instances<I>("^((ADD|SUB|MUL|DIV|MIN|MAX|CMP|MOV|U?COMI)S[SD]|CVTT?S[SD]2SI(64)?)[rmi]+$") in def V # sse : ShortTwin<sse>, LIG;

// These keep the result's other lanes, or with AVX take them from one more source. The decoder gives the `_Int` forms, which say so.
foreach sse = !instances<I>("^((R?SQRT|RCP|ROUND)S[SD]|CVT(S[SD]|SI|SI64)2S[SD])[rmi]+$") in {
  defvar sources = !con((ins VR128:$old), sse.InOperandList);
  def V # sse : VexTwin<sse, sse.OutOperandList, sources>, LIG;
  if !not(!match(!cast<string>(sse), "^(.*SQRTS.r|RCPSSr|ROUND..ri|CVTS[ID].*rr)$")) then
    def sse # _Int : Twin<sse, RM, (outs VR128:$dst), sources, sse.Mnemonic>, CodeGenOnly, Requires<sse.Predicates>;
}
