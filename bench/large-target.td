// A description in the style of a GPU target: operand profiles, pseudo-instructions, an encoding for each generation, and patterns.
include "llvm/Target/Target.td"

foreach i = 0...255 in def V#i : Register<"v"#i> { let HWEncoding{7-0} = i; }
def VR : RegisterClass<"Big", [i32, f32], 32, (sequence "V%u", 0, 255)>;
def VR64 : RegisterClass<"Big", [i64, f64], 64, (sequence "V%u", 0, 255)>;
class Classify<ValueType vt> { RegisterClass ret = !if(!eq(vt.Size, 64), VR64, VR); }
class Ins<list<ValueType> vts, bit mods> {
  dag ret = !con(!dag(ins, !foreach(vt, vts, Classify<vt>.ret), !foreach(i, !range(vts), "src" # i)),
                 !if(mods, (ins i32imm:$mods), (ins)));
}
class Asm<int n, bit mods> { string ret = "$dst, " # !interleave(!foreach(i, !range(n), "$src" # i), ", ") # !if(mods, " $mods", ""); }
class Profile<list<ValueType> vts> {
  ValueType Dst = !head(vts); list<ValueType> Srcs = !tail(vts); int Count = !size(Srcs);
  dag Outs = (outs Classify<Dst>.ret:$dst); dag Ins32 = Ins<Srcs, 0>.ret; dag Ins64 = Ins<Srcs, 1>.ret;
  string Asm32 = Asm<Count, 0>.ret; string Asm64 = Asm<Count, 1>.ret; bit IsFP = Dst.isFP;
}
defvar types = [i32, f32, f64, i64];
foreach i = 0...3 in def P # i : Profile<!listsplat(types[i], 3)>;
class Base<dag o, dag i, string asm, list<dag> pat> : Instruction {
  let Namespace = "Big"; let OutOperandList = o; let InOperandList = i; let AsmString = asm; let Pattern = pat;

  field bit F0 = 0; let TSFlags{0} = F0; field bit F1 = 0; let TSFlags{1} = F1; field bit F2 = 0; let TSFlags{2} = F2;
  field bit F3 = 0; let TSFlags{3} = F3; field bit F4 = 0; let TSFlags{4} = F4; field bit F5 = 0; let TSFlags{5} = F5;
  field bit F6 = 0; let TSFlags{6} = F6; field bit F7 = 0; let TSFlags{7} = F7; field bit F8 = 0; let TSFlags{8} = F8;
  field bit F9 = 0; let TSFlags{9} = F9; field bit F10 = 0; let TSFlags{10} = F10; field bit F11 = 0; let TSFlags{11} = F11;
  field bit F12 = 0; let TSFlags{12} = F12; field bit F13 = 0; let TSFlags{13} = F13; field bit F14 = 0; let TSFlags{14} = F14;
  field bit F15 = 0; let TSFlags{15} = F15; field bit F16 = 0; let TSFlags{16} = F16; field bit F17 = 0; let TSFlags{17} = F17;
  field bit F18 = 0; let TSFlags{18} = F18; field bit F19 = 0; let TSFlags{19} = F19; field bit F20 = 0; let TSFlags{20} = F20;
  field bit F21 = 0; let TSFlags{21} = F21; field bit F22 = 0; let TSFlags{22} = F22; field bit F23 = 0; let TSFlags{23} = F23;
  field bit F24 = 0; let TSFlags{24} = F24; field bit F25 = 0; let TSFlags{25} = F25; field bit F26 = 0; let TSFlags{26} = F26;
  field bit F27 = 0; let TSFlags{27} = F27; field bit F28 = 0; let TSFlags{28} = F28; field bit F29 = 0; let TSFlags{29} = F29;
  field bit F30 = 0; let TSFlags{30} = F30; field bit F31 = 0; let TSFlags{31} = F31; field bit F32 = 0; let TSFlags{32} = F32;
  field bit F33 = 0; let TSFlags{33} = F33; field bit F34 = 0; let TSFlags{34} = F34; field bit F35 = 0; let TSFlags{35} = F35;
  field bit F36 = 0; let TSFlags{36} = F36; field bit F37 = 0; let TSFlags{37} = F37; field bit F38 = 0; let TSFlags{38} = F38;
  field bit F39 = 0; let TSFlags{39} = F39; field bit F40 = 0; let TSFlags{40} = F40; field bit F41 = 0; let TSFlags{41} = F41;
  field bit F42 = 0; let TSFlags{42} = F42; field bit F43 = 0; let TSFlags{43} = F43; field bit F44 = 0; let TSFlags{44} = F44;
  field bit F45 = 0; let TSFlags{45} = F45; field bit F46 = 0; let TSFlags{46} = F46; field bit F47 = 0; let TSFlags{47} = F47;
}
class Mapped<string name, int gen> { string PseudoName = name; int Generation = gen; }
class Pseudo<string name, Profile p, bit wide, list<dag> pat = []>
    : Base<p.Outs, !if(wide, p.Ins64, p.Ins32), "", pat>,
      Mapped<name # !if(wide, "_e64", "_e32"), -1> {
  let isPseudo = 1; let F1 = wide; let F2 = p.IsFP; let Size = !if(wide, 8, 4);
  string Mnemonic = name; string Operands = !if(wide, p.Asm64, p.Asm32);
  let mayRaiseFPException = p.IsFP; let Uses = !if(F2, [V0, V1], [V0]);
}
class Enc<bits<10> op, bit wide> { field bits<64> Inst; bits<8> dst; bits<9> src0; bits<9> src1; bits<4> mods;
  let Inst{7-0} = dst; let Inst{11-8} = !if(wide, mods, 0); let Inst{25-16} = op;
  let Inst{31-26} = 0x34; let Inst{40-32} = src0; let Inst{49-41} = src1; }
class Real<Pseudo ps, int gen>
    : Base<ps.OutOperandList, ps.InOperandList, ps.Mnemonic # " " # ps.Operands, []>, Mapped<ps.PseudoName, gen> {
  let TSFlags = ps.TSFlags; let Size = ps.Size; let Uses = ps.Uses; let DecoderNamespace = "Gen" # gen;
}
multiclass Pseudos<string name, Profile p, SDPatternOperator node> {
  def _e32 : Pseudo<name, p, 0, [(set p.Dst:$dst, (node p.Dst:$src0, p.Dst:$src1))]>;
  let isCommutable = 1 in def _e64 : Pseudo<name, p, 1>;
  def : Pat<(node p.Dst:$a, p.Dst:$b), (!cast<Instruction>(NAME # "_e64") $a, $b, 0)>;
  if p.IsFP then def : Pat<(fneg (node p.Dst:$a, p.Dst:$b)), (!cast<Instruction>(NAME # "_e64") $a, $b, 1)>;
}
multiclass RealsOf<bits<10> op, int gen> {
  foreach wide = [0, 1] in { defvar suffix = !if(wide, "_e64", "_e32");
    def suffix # _g # gen : Real<!cast<Pseudo>(NAME # suffix), gen>, Enc<op, wide>;
    def : MnemonicAlias<!tolower(NAME) # suffix # gen, NAME>; }
}
multiclass Reals<bits<10> op> { foreach gen = 6...11 in defm "" : RealsOf<op, gen>; }

defvar nodes = [add, fadd, fmul, xor];
foreach i = 0...3799 in
  defm OP # i : Pseudos<"op" # i, !cast<Profile>("P" # !and(i, 3)), nodes[!and(i, 3)]>;
foreach i = 0...3799 in
  defm OP # i : Reals<!and(i, 1023)>;
