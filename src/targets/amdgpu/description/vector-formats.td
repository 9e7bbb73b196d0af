// The forms of vector arithmetic. The SDWA and DPP forms follow from these by rule, in mc/shapes.ts.

class IsFloat<string type> {
  bit Holds = !ne(!find(type, "f"), -1);
}

// The types of the result and of the sources, and the modifiers of the 64-bit form.
class Profile<string result, list<string> sources,
              string modifiers = !cond(IsFloat<result>.Holds: "clamp omod", IsFloat<sources[0]>.Holds: "clamp", true: "")> {
  string Modifiers = modifiers;
  DAGOperand Result = Of<"Vgpr", result>.Operand;
  dag Results = (outs Result:$vdst);
  dag Sources = !dag(ins, !foreach(type, sources, Of<"VSrc", type>.Operand), !foreach(n, !range(sources), "src" # n));
  // In the 32-bit form, the second source is a vector register.
  dag ShortSources = !if(!eq(!size(sources), 2), !setdagarg(Sources, 1, Of<"Vgpr", sources[!sub(!size(sources), 1)]>.Operand), Sources);
}

class Same<string type, int count, string modifiers = !if(IsFloat<type>.Holds, "clamp omod", "")>
    : Profile<type, !listsplat(type, count), modifiers>;

foreach type = ["b32", "b64", "i16", "f16", "f32", "f64"] in foreach count = 1...3 in def !toupper(type) # x # count : Same<type, count>;
foreach type = ["b32", "i16"] in foreach count = 2...3 in def Saturating # !toupper(type) # x # count : Same<type, count, "clamp">;
def HalvesF16x3 : Same<"f16", 3, "op_sel clamp omod">;
foreach count = 2...3 in def HalvesI16x # count : Same<"i16", count, "op_sel clamp">;

class Valu<string name, string encoding, list<int> opcodes, dag results, dag sources, string modifiers = "">
    : GpuInstruction<name, encoding, "Valu", opcodes, results, sources, modifiers> {
  let Uses = [EXEC];
}

class Transcendental { string Units = "Valu Transcendental"; }
class Accumulates { string Constraints = "$old = $vdst"; }
class EarlyResult { string Constraints = "@earlyclobber $vdst"; }

// An opcode from 256 up says that the generation has only the 64-bit form.
class Short<string name, string encoding, list<int> opcodes, dag results, dag sources>
    : Valu<name, encoding, !foreach(opcode, opcodes, !if(!lt(opcode, 256), opcode, NA)), results, sources>;

class Long<string name, list<int> opcodes, list<int> bases, dag results, dag sources, string modifiers>
    : Valu<name, "Vop3", !foreach(n, [0, 1, 2], !if(!and(!ne(opcodes[n], NA), !lt(opcodes[n], 256)), !add(opcodes[n], bases[n]),
        opcodes[n])),
           results, !con(sources, (ins Mods:$mods)), modifiers>;

defvar Vop1Bases = [320, 384, 384];
defvar Vop2Bases = [256, 256, 256];
defvar NoBases = [0, 0, 0];

multiclass VOP1<list<int> opcodes, Profile profile> {
  def _e32 : Short<NAME, "Vop1", opcodes, profile.Results, profile.Sources>;
  def _e64 : Long<NAME, opcodes, Vop1Bases, profile.Results, profile.Sources, profile.Modifiers>;
}

multiclass Nothing<list<int> opcodes> {
  def _e32 : Short<NAME, "Vop1", opcodes, (outs), (ins)>, SideEffects;
  def _e64 : Long<NAME, opcodes, Vop1Bases, (outs), (ins), "">, SideEffects;
}

multiclass VOP2<list<int> opcodes, Profile profile> {
  def _e32 : Short<NAME, "Vop2", opcodes, profile.Results, profile.ShortSources>;
  def _e64 : Long<NAME, opcodes, Vop2Bases, profile.Results, profile.Sources, profile.Modifiers>;
}

multiclass MultiplyAccumulate<list<int> opcodes, Profile profile> {
  defvar old = (ins profile.Result:$old);
  def _e32 : Short<NAME, "Vop2", opcodes, profile.Results, !con(profile.ShortSources, old)>, Accumulates, Commutes;
  def _e64 : Long<NAME, opcodes, Vop2Bases, profile.Results, !con(profile.Sources, old), profile.Modifiers>, Accumulates;
}

// Multiplies by a constant, or adds one.
class TimesConstant<list<int> opcodes, string type> : Short<NAME, "Vop2", opcodes, (outs Of<"Vgpr", type>.Operand:$vdst),
    (ins Of<"VSrc", type>.Operand:$src0, Of<"K", type>.Operand:$src1, Of<"Vgpr", type>.Operand:$src2)>, Obeys<"NoExtensions">;
class PlusConstant<list<int> opcodes, string type> : Short<NAME, "Vop2", opcodes, (outs Of<"Vgpr", type>.Operand:$vdst),
    (ins Of<"VSrc", type>.Operand:$src0, Of<"Vgpr", type>.Operand:$src1, Of<"K", type>.Operand:$src2)>, Obeys<"NoExtensions">;

multiclass WithCarry<list<int> opcodes, bit carriesIn> {
  def _e32 : Short<NAME, "Vop2", opcodes, B32x2.Results, B32x2.ShortSources>, Effects<[VCC], !if(carriesIn, [VCC, EXEC], [EXEC])> {
    let Syntax = !con((ins Vgpr_b32:$vdst, Vcc:$sdst), B32x2.ShortSources, !if(carriesIn, (ins Vcc:$src2), (ins)));
  }
  def _e64 : Long<NAME, opcodes, Vop2Bases, (outs Vgpr_b32:$vdst, Mask:$sdst),
                  !con(B32x2.Sources, !if(carriesIn, (ins MaskSource:$src2), (ins))), "clamp">;
}

multiclass VOP3<list<int> opcodes, Profile profile> {
  def _e64 : Long<NAME, opcodes, NoBases, profile.Results, profile.Sources, profile.Modifiers>;
}

// Has a lane mask as a second result.
multiclass VOP3B<list<int> opcodes, Profile profile> {
  def _e64 : Long<NAME, opcodes, NoBases, !con(profile.Results, (outs Mask:$sdst)), profile.Sources, profile.Modifiers>;
}

// The forms that write EXEC have no other result from GFX10 on.
multiclass Compare<string name, list<int> opcodes, Profile profile, string renamed = ""> {
  defvar steps = [!if(!lt(opcodes[0], 32), 1, 16), 16, 128];
  defvar writesExec = !foreach(n, [0, 1, 2], !if(!eq(opcodes[n], NA), NA, !add(opcodes[n], steps[n])));
  defvar written = !con((ins Vcc:$sdst), profile.ShortSources);
  let Mnemonic11 = !if(!empty(renamed), "", "v_cmp_" # renamed) in {
    def V_CMP_ # name # _e32 : Short<"v_cmp_" # name, "Vopc", opcodes, (outs), profile.ShortSources>, Effects<[VCC], [EXEC]> {
      let Syntax = written;
    }
    def V_CMP_ # name # _e64 : Long<"v_cmp_" # name, opcodes, NoBases, (outs Mask:$sdst), profile.Sources, profile.Modifiers>;
  }
  let Mnemonic11 = !if(!empty(renamed), "", "v_cmpx_" # renamed), hasSideEffects = true in {
    def V_CMPX_ # name # _e32 : Short<"v_cmpx_" # name, "Vopc", writesExec, (outs), profile.ShortSources>,
                                Effects<[VCC, EXEC], [EXEC]>, Obeys<"WritesExec"> {
      let Syntax = written;
    }
    def V_CMPX_ # name # _e64 : Long<"v_cmpx_" # name, writesExec, NoBases, (outs Mask:$sdst),
                                     profile.Sources, profile.Modifiers>, Effects<[EXEC], [EXEC]>, Obeys<"WritesExec">;
  }
}
