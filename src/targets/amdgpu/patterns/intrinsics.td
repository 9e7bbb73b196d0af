// The intrinsics that are one instruction with the same operands. translate/intrinsics.ts has the others.

def tuimm2 : TImmLeaf<i16, [{ return Imm >= 0 && Imm < 4; }]>;
def tuimm4 : TImmLeaf<i16, [{ return Imm >= 0 && Imm < 16; }]>;
def tlevel : TImmLeaf<i32, [{ return Imm >= 0 && Imm < 16; }]>;
def tuimm7 : TImmLeaf<i32, [{ return Imm >= 0 && Imm < 128; }]>;
def tuimm16 : TImmLeaf<i32, [{ return Imm >= 0 && Imm < 65536; }]>;

class Amdgcn<string name, list<LLVMType> results, list<LLVMType> parameters, list<IntrinsicProperty> properties = [IntrNoMem]>
    : Intrinsic<results, parameters, properties, "llvm.amdgcn." # name>;
defvar First = [ImmArg<ArgIndex<0>>];

def int_s_barrier : Amdgcn<"s.barrier", [], [], [IntrConvergent]>;
def int_s_sleep : Amdgcn<"s.sleep", [], [llvm_i32_ty], First>;
def int_s_setprio : Amdgcn<"s.setprio", [], [llvm_i16_ty], First>;
def int_s_nop : Amdgcn<"s.nop", [], [llvm_i16_ty], First>;
def int_s_waitcnt : Amdgcn<"s.waitcnt", [], [llvm_i32_ty], First>;
def int_s_sethalt : Amdgcn<"s.sethalt", [], [llvm_i32_ty], First>;
def int_s_getreg : Amdgcn<"s.getreg", [llvm_i32_ty], [llvm_i32_ty], First>;
def int_s_setreg : Amdgcn<"s.setreg", [], [llvm_i32_ty, llvm_i32_ty], First>;
def int_s_memtime : Amdgcn<"s.memtime", [llvm_i64_ty], [], []>;
def int_s_memrealtime : Amdgcn<"s.memrealtime", [llvm_i64_ty], [], []>;
def int_s_getpc : Amdgcn<"s.getpc", [llvm_i64_ty], [], []>;
foreach name = ["incperflevel", "decperflevel"] in def int_s_ # name : Amdgcn<"s." # name, [], [llvm_i32_ty], First>;

def : Pat<(int_s_barrier), (S_BARRIER)>;
def : Pat<(int_s_sleep tuimm7:$time), (S_SLEEP $time)>;
def : Pat<(int_s_setprio tuimm2:$priority), (S_SETPRIO $priority)>;
def : Pat<(int_s_nop tuimm4:$count), (S_NOP $count)>;
def : Pat<(int_s_waitcnt tuimm16:$counters), (S_WAITCNT $counters)>;
def : Pat<(int_s_sethalt tuimm16:$halts), (S_SETHALT $halts)>;
def : Pat<(int_s_getreg tuimm16:$field), (S_GETREG_B32 $field)>;
def : Pat<(int_s_setreg tuimm16:$field, i32:$value), (S_SETREG_B32 $field, $value)>;
def : Pat<(int_s_memtime), (S_MEMTIME)>;
def : Pat<(int_s_memrealtime), (S_MEMREALTIME)>;
def : Pat<(int_s_getpc), (S_GETPC_B64)>;
def : Pat<(int_s_incperflevel tlevel:$level), (S_INCPERFLEVEL $level)>;
def : Pat<(int_s_decperflevel tlevel:$level), (S_DECPERFLEVEL $level)>;

foreach name = ["inv", "inv.vol", "wb", "wb.vol"] in {
  defvar suffix = !subst(".", "_", name);
  def int_s_dcache_ # suffix : Amdgcn<"s.dcache." # name, [], [], []>;
  def : Pat<(!cast<Intrinsic>("int_s_dcache_" # suffix)), (Named<"S_DCACHE_" # !toupper(suffix)>.I)>;
}

def int_ds_swizzle : Amdgcn<"ds.swizzle", [llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem, IntrConvergent, ImmArg<ArgIndex<1>>]>;
def : Pat<(int_ds_swizzle i32:$value, tuimm16:$pattern), (DS_SWIZZLE_B32 $value, $pattern)>;
foreach name = ["permute", "bpermute"] in {
  def int_ds_ # name : Amdgcn<"ds." # name, [llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem, IntrConvergent]>;
  def : Pat<(!cast<Intrinsic>("int_ds_" # name) i32:$lane, i32:$value), (Named<"DS_" # !toupper(name) # "_B32">.I $lane, $value, 0)>;
}

class Applied<SDPatternOperator operator, list<ValueType> types> {
  list<string> Names = !foreach(n, !range(types), "source" # n);
  dag Source = !dag(operator, types, Names);
}

class Maps<Intrinsic intrinsic, ValueType result, list<ValueType> types, string instruction>
    : Pat<(result Applied<intrinsic, types>.Source), !setdagop(!dag(ops, ?, Applied<intrinsic, types>.Names), Named<instruction # "_e64">.I)>;

class Plain<string name, string instruction, ValueType result, list<ValueType> types>
    : Amdgcn<name, [LLVMType<result>], !foreach(type, types, LLVMType<type>)> {
  string Selected = instruction;
}

// The result and the first `count` arguments have one of `types`, and `rest` follow.
class Overloaded<string name, string stem, list<ValueType> types, int count = 1, list<ValueType> rest = []>
    : Amdgcn<name, [llvm_any_ty], !listsplat(!cast<LLVMType>(LLVMMatchType<0>), count) # !foreach(type, rest, LLVMType<type>)> {
  string Stem = stem;
  list<ValueType> Types = types;
  int Count = count;
  list<ValueType> Rest = rest;
}

defvar Words = [i32, i32, i32];
foreach intrinsic = [
    Plain<"mbcnt.lo", "V_MBCNT_LO_U32_B32", i32, [i32, i32]>, Plain<"mbcnt.hi", "V_MBCNT_HI_U32_B32", i32, [i32, i32]>,
    Plain<"mulhi.i24", "V_MUL_HI_I32_I24", i32, [i32, i32]>, Plain<"mulhi.u24", "V_MUL_HI_U32_U24", i32, [i32, i32]>,
    Plain<"alignbyte", "V_ALIGNBYTE_B32", i32, Words>, Plain<"perm", "V_PERM_B32", i32, Words>, Plain<"lerp", "V_LERP_U8", i32, Words>,
    Plain<"sad.u8", "V_SAD_U8", i32, Words>, Plain<"sad.hi.u8", "V_SAD_HI_U8", i32, Words>,
    Plain<"sad.u16", "V_SAD_U16", i32, Words>, Plain<"msad.u8", "V_MSAD_U8", i32, Words>,
    Plain<"qsad.pk.u16.u8", "V_QSAD_PK_U16_U8", i64, [i64, i32, i64]>, Plain<"mqsad.pk.u16.u8", "V_MQSAD_PK_U16_U8", i64, [i64, i32, i64]>,
    Plain<"cvt.pk.u8.f32", "V_CVT_PK_U8_F32", i32, [f32, i32, i32]>, Plain<"cvt.pkrtz", "V_CVT_PKRTZ_F16_F32", v2f16, [f32, f32]>,
    Plain<"cvt.off.f32.i4", "V_CVT_OFF_F32_I4", f32, [i32]>, Plain<"fmul.legacy", "V_MUL_LEGACY_F32", f32, [f32, f32]>] #
    !foreach(name, ["id", "ma", "sc", "tc"], Plain<"cube" # name, "V_CUBE" # !toupper(name) # "_F32", f32, [f32, f32, f32]>) in
  def : Maps<intrinsic, !head(intrinsic.RetTypes).VT, !foreach(type, intrinsic.ParamTypes, type.VT), intrinsic.Selected>;

defvar Floats = [f16, f32, f64];
foreach intrinsic =
    !foreach(name, ["rcp", "rsq", "sqrt", "fract"], Overloaded<name, !toupper(name) # "_F", Floats>) #
    !foreach(name, ["log", "sin", "cos"], Overloaded<name, !toupper(name) # "_F", [f16, f32]>) #
    [Overloaded<"exp2", "EXP_F", [f16, f32]>, Overloaded<"frexp.mant", "FREXP_MANT_F", Floats>, Overloaded<"fmed3", "MED3_F", [f16, f32], 3>,
     Overloaded<"div.fixup", "DIV_FIXUP_F", Floats, 3>, Overloaded<"trig.preop", "TRIG_PREOP_F", [f64], 1, [i32]>,
     Overloaded<"ubfe", "BFE_U", [i32], 1, [i32, i32]>, Overloaded<"sbfe", "BFE_I", [i32], 1, [i32, i32]>, Overloaded<"sffbh", "FFBH_I", [i32]>] in
  foreach type = intrinsic.Types in
    def : Maps<intrinsic, type, !listsplat(type, intrinsic.Count) # intrinsic.Rest, "V_" # intrinsic.Stem # type.Size>;

def int_class : Amdgcn<"class", [llvm_i1_ty], [llvm_any_ty, llvm_i32_ty]>;
foreach type = Floats in def : Maps<int_class, i1, [type, i32], "V_CMP_CLASS_F" # type.Size>;
foreach sign = ["i", "u"] in {
  def int_mul_ # sign # _24 : Amdgcn<"mul." # sign # "24", [llvm_any_ty], [llvm_i32_ty, llvm_i32_ty]>;
  def : Maps<!cast<Intrinsic>("int_mul_" # sign # "_24"), i32, [i32, i32], "V_MUL_" # !toupper(sign) # "32_" # !toupper(sign) # "24">;
}
