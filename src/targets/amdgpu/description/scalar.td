// Scalar arithmetic and control.

class SetsScc : Effects<[SCC]>;
class ReadsScc : Effects<[], [SCC]>;

//===--- Two sources ---===//

class SOP2<list<int> opcodes, string type = "b32", string first = type, string second = first>
    : GpuInstruction<NAME, "Sop2", "Salu", opcodes, (outs Of<"Sgpr", type>.Operand:$sdst),
                     (ins Of<"SSrc", first>.Operand:$src0, Of<"SSrc", second>.Operand:$src1)>;

// The opcodes of the 64-bit form follow those of the 32-bit one.
class Next<list<int> opcodes, int step = 1> {
  list<int> Opcodes = !foreach(opcode, opcodes, !if(!eq(opcode, NA), NA, !add(opcode, step)));
}

multiclass Logic<list<int> opcodes, string renamed = ""> {
  foreach wide = [0, 1] in {
    defvar type = !if(wide, "b64", "b32");
    def _ # !toupper(type) : SOP2<Next<opcodes, wide>.Opcodes, type>, SetsScc, Renamed<!if(!empty(renamed), "", renamed # "_" # type)>;
  }
}

def S_ADD_U32 : SOP2<[0, 0, 0]>, SetsScc, Commutes;
def S_SUB_U32 : SOP2<[1, 1, 1]>, SetsScc;
def S_ADD_I32 : SOP2<[2, 2, 2]>, SetsScc, Commutes;
def S_SUB_I32 : SOP2<[3, 3, 3]>, SetsScc;
def S_ADDC_U32 : SOP2<[4, 4, 4]>, Effects<[SCC], [SCC]>, Commutes;
def S_SUBB_U32 : SOP2<[5, 5, 5]>, Effects<[SCC], [SCC]>;
foreach n = 0...3 in def S_ # ["MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32"][n] : SOP2<Next<[6, 6, 18], n>.Opcodes>, SetsScc, Commutes;
def S_CSELECT_B32 : SOP2<[10, 10, 48]>, ReadsScc;
def S_CSELECT_B64 : SOP2<[11, 11, 49], "b64">, ReadsScc;
defm S_AND : Logic<[12, 14, 22]>, Commutes;
defm S_OR : Logic<[14, 16, 24]>, Commutes;
defm S_XOR : Logic<[16, 18, 26]>, Commutes;
defm S_ANDN2 : Logic<[18, 20, 34], "s_and_not1">;
defm S_ORN2 : Logic<[20, 22, 36], "s_or_not1">;
defm S_NAND : Logic<[22, 24, 28]>, Commutes;
defm S_NOR : Logic<[24, 26, 30]>, Commutes;
defm S_XNOR : Logic<[26, 28, 32]>, Commutes;
foreach n = 0...2 in {
  defvar name = ["LSHL_B", "LSHR_B", "ASHR_I"][n];
  def S_ # name # 32 : SOP2<Next<[28, 30, 8], !mul(n, 2)>.Opcodes>, SetsScc;
  def S_ # name # 64 : SOP2<Next<[29, 31, 9], !mul(n, 2)>.Opcodes, "b64", "b64", "b32">, SetsScc;
}
def S_BFM_B32 : SOP2<[34, 36, 42]>;
def S_BFM_B64 : SOP2<[35, 37, 43], "b64", "b32">;
def S_MUL_I32 : SOP2<[36, 38, 44]>, Commutes;
def S_BFE_U32 : SOP2<[37, 39, 38]>, SetsScc;
def S_BFE_I32 : SOP2<[38, 40, 39]>, SetsScc;
def S_BFE_U64 : SOP2<[39, 41, 40], "b64", "b64", "b32">, SetsScc;
def S_BFE_I64 : SOP2<[40, 42, 41], "b64", "b64", "b32">, SetsScc;
def S_ABSDIFF_I32 : SOP2<[42, 44, 6]>, SetsScc;
def S_MUL_HI_U32 : SOP2<[44, 53, 45]>, Commutes;
def S_MUL_HI_I32 : SOP2<[45, 54, 46]>, Commutes;
foreach n = 1...4 in def S_LSHL # n # _ADD_U32 : SOP2<Next<[45, 45, 13], n>.Opcodes>, SetsScc;
def S_PACK_LL_B32_B16 : SOP2<[50, 50, 50]>;
def S_PACK_LH_B32_B16 : SOP2<[51, 51, 51]>;
def S_PACK_HH_B32_B16 : SOP2<[52, 52, 52]>;
def S_PACK_HL_B32_B16 : SOP2<[NA, NA, 53]>;

class Scalar<string encoding, list<int> opcodes, dag results, dag sources>
    : GpuInstruction<NAME, encoding, "Salu", opcodes, results, sources>;
class Control<string encoding, list<int> opcodes, dag sources = (ins)> : Scalar<encoding, opcodes, (outs), sources>, SideEffects;

def S_CBRANCH_G_FORK : Control<"Sop2", [41, NA, NA], (ins SCSrc_b64:$src0, SCSrc_b64:$src1)>;
def S_RFE_RESTORE_B64 : Control<"Sop2", [43, NA, NA], (ins SSrc_b64:$src0, SSrc_b32:$src1)>;

//===--- One source ---===//

class SOP1<list<int> opcodes, string type = "b32", string source = type>
    : Scalar<"Sop1", opcodes, (outs Of<"Sgpr", type>.Operand:$sdst), (ins Of<"SSrc", source>.Operand:$src0)>;

// Keeps part of its result, or all of it.
class Updates<dag sources, DAGOperand type> {
  dag InOperandList = !con(sources, (ins type:$old));
  string Constraints = "$old = $sdst";
}

multiclass Unary<list<int> opcodes> {
  def _B32 : SOP1<opcodes>;
  def _B64 : SOP1<Next<opcodes>.Opcodes, "b64">;
}

multiclass Count<list<int> opcodes, list<string> renamed = ["", ""]> {
  def _B32 : SOP1<opcodes>, Renamed<renamed[0]>;
  def _B64 : SOP1<Next<opcodes>.Opcodes, "b32", "b64">, Renamed<renamed[1]>;
}

multiclass SetBit<list<int> opcodes> {
  def _B32 : SOP1<opcodes>, Updates<(ins SSrc_b32:$src0), Sgpr_b32>;
  def _B64 : SOP1<Next<opcodes>.Opcodes, "b64">, Updates<(ins SSrc_b32:$src0), Sgpr_b64>;
}

// GFX11 has the 32-bit form just before the 64-bit one.
multiclass ChangeExec<list<int> opcodes, int narrow10, string renamed = ""> {
  let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = true in {
    def _B64 : SOP1<opcodes, "b64">, Renamed<!if(!empty(renamed), "", renamed # "_b64")>;
    def _B32 : SOP1<[NA, narrow10, !sub(opcodes[2], 1)]>, Renamed<!if(!empty(renamed), "", renamed # "_b32")>;
  }
}

defm S_MOV : Unary<[0, 3, 0]>;
def S_CMOV_B32 : SOP1<[2, 5, 2]>, ReadsScc, Updates<(ins SSrc_b32:$src0), Sgpr_b32>;
def S_CMOV_B64 : SOP1<[3, 6, 3], "b64">, ReadsScc, Updates<(ins SSrc_b64:$src0), Sgpr_b64>;
defm S_NOT : Unary<[4, 7, 30]>, SetsScc;
defm S_WQM : Unary<[6, 9, 28]>, SetsScc;
defm S_BREV : Unary<[8, 11, 4]>;
defm S_BCNT0_I32 : Count<[10, 13, 22]>, SetsScc;
defm S_BCNT1_I32 : Count<[12, 15, 24]>, SetsScc;
defm S_FF0_I32 : Count<[14, 17, NA]>;
defm S_FF1_I32 : Count<[16, 19, 8], ["s_ctz_i32_b32", "s_ctz_i32_b64"]>;
defm S_FLBIT_I32 : Count<[18, 21, 10], ["s_clz_i32_u32", "s_clz_i32_u64"]>;
def S_FLBIT_I32 : SOP1<[20, 23, 12]>, Renamed<"s_cls_i32">;
def S_FLBIT_I32_I64 : SOP1<[21, 24, 13], "b32", "b64">, Renamed<"s_cls_i32_i64">;
def S_SEXT_I32_I8 : SOP1<[22, 25, 14]>;
def S_SEXT_I32_I16 : SOP1<[23, 26, 15]>;
defm S_BITSET0 : SetBit<[24, 27, 16]>;
defm S_BITSET1 : SetBit<[26, 29, 18]>;
def S_GETPC_B64 : Scalar<"Sop1", [28, 31, 71], (outs Sgpr_b64:$sdst), (ins)>, SideEffects;
let isTerminator = true, isBranch = true, isBarrier = true in def S_SETPC_B64 : Control<"Sop1", [29, 32, 72], (ins Sgpr_b64:$src0)>;
let isCall = true in def S_SWAPPC_B64 : SOP1<[30, 33, 73], "b64">, SideEffects;
def S_RFE_B64 : Control<"Sop1", [31, 34, 74], (ins Sgpr_b64:$src0)>;
defm S_AND_SAVEEXEC : ChangeExec<[32, 36, 33], 60>;
defm S_OR_SAVEEXEC : ChangeExec<[33, 37, 35], 61>;
defm S_XOR_SAVEEXEC : ChangeExec<[34, 38, 37], 62>;
defm S_ANDN2_SAVEEXEC : ChangeExec<[35, 39, 49], 63, "s_and_not1_saveexec">;
defm S_ORN2_SAVEEXEC : ChangeExec<[36, 40, 51], 64, "s_or_not1_saveexec">;
defm S_NAND_SAVEEXEC : ChangeExec<[37, 41, 39], 65>;
defm S_NOR_SAVEEXEC : ChangeExec<[38, 42, 41], 66>;
defm S_XNOR_SAVEEXEC : ChangeExec<[39, 43, 43], 67>;
defm S_ANDN1_SAVEEXEC : ChangeExec<[51, 55, 45], 68, "s_and_not0_saveexec">;
defm S_ORN1_SAVEEXEC : ChangeExec<[52, 56, 47], 69, "s_or_not0_saveexec">;
defm S_ANDN1_WREXEC : ChangeExec<[53, 57, 53], 70, "s_and_not0_wrexec">;
defm S_ANDN2_WREXEC : ChangeExec<[54, 58, 55], 71, "s_and_not1_wrexec">;
defm S_QUADMASK : Unary<[40, 44, 26]>, SetsScc;
let Uses = [M0], hasSideEffects = true in {
  def S_MOVRELS_B32 : Scalar<"Sop1", [42, 46, 64], (outs Sgpr_b32:$sdst), (ins Sgpr_b32:$src0)>;
  def S_MOVRELS_B64 : Scalar<"Sop1", [43, 47, 65], (outs Sgpr_b64:$sdst), (ins Sgpr_b64:$src0)>;
  defm S_MOVRELD : Unary<[44, 48, 66]>;
  def S_MOVRELSD_2_B32 : SOP1<[NA, 73, 68]>;
}
def S_CBRANCH_JOIN : Control<"Sop1", [46, NA, NA], (ins Sgpr_b32:$src0)>;
def S_ABS_I32 : SOP1<[48, 52, 21]>, SetsScc;
def S_SET_GPR_IDX_IDX : Control<"Sop1", [50, NA, NA], (ins SSrc_b32:$src0)>, Effects<[M0], [M0]>;
def S_BITREPLICATE_B64_B32 : SOP1<[55, 59, 20], "b64", "b32">;
def S_SENDMSG_RTN_B32 : Scalar<"Sop1", [NA, NA, 76], (outs Sgpr_b32:$sdst), (ins MessageOperand:$simm16)>;
def S_SENDMSG_RTN_B64 : Scalar<"Sop1", [NA, NA, 77], (outs Sgpr_b64:$sdst), (ins MessageOperand:$simm16)>;

//===--- Comparisons ---===//

class SOPC<list<int> opcodes, string first = "b32", string second = first>
    : Scalar<"Sopc", opcodes, (outs), (ins Of<"SSrc", first>.Operand:$src0, Of<"SSrc", second>.Operand:$src1)>, SetsScc;

foreach n = 0...11 in {
  defvar name = ["EQ", "LG", "GT", "GE", "LT", "LE"][!if(!lt(n, 6), n, !sub(n, 6))] # !if(!lt(n, 6), "_I32", "_U32");
  def S_CMP_ # name : SOPC<[n, n, n]>;
  def S_CMPK_ # name : Scalar<"Sopk", Next<[2, 3, 3], n>.Opcodes, (outs),
                              (ins Sgpr_b32:$src0, !if(!lt(n, 6), Hex16Operand, Unsigned16Operand):$simm16)>, SetsScc;
}
foreach n = 0...1 in {
  def S_BITCMP # n # _B32 : SOPC<Next<[12, 12, 12], n>.Opcodes>;
  def S_BITCMP # n # _B64 : SOPC<Next<[14, 14, 14], n>.Opcodes, "b64", "b32">;
}
def S_SETVSKIP : SOPC<[16, NA, NA]>, SideEffects;
def S_SET_GPR_IDX_ON : Control<"Sopc", [17, NA, NA], (ins SSrc_b32:$src0, IndexModeOperand:$simm16)>, Effects<[M0, MODE], [M0]>;
def S_CMP_EQ_U64 : SOPC<[18, 18, 16], "b64">;
def S_CMP_LG_U64 : SOPC<[19, 19, 17], "b64">;

//===--- A 16-bit constant ---===//

class SOPK<list<int> opcodes, DAGOperand constant = Hex16Operand, DAGOperand result = Sgpr_b32>
    : Scalar<"Sopk", opcodes, (outs result:$sdst), (ins constant:$simm16)>;
class UpdatesByConstant : Updates<(ins Hex16Operand:$simm16), Sgpr_b32>;

let isReMaterializable = true in def S_MOVK_I32 : SOPK<[0, 0, 0]>;
def S_VERSION : Control<"Sopk", [NA, 1, 1], (ins VersionOperand:$simm16)>;
def S_CMOVK_I32 : SOPK<[1, 2, 2]>, UpdatesByConstant, ReadsScc;
def S_ADDK_I32 : SOPK<[14, 15, 15]>, UpdatesByConstant, SetsScc;
def S_MULK_I32 : SOPK<[15, 16, 16]>, UpdatesByConstant;
def S_CBRANCH_I_FORK : Control<"Sopk", [16, NA, NA], (ins Sgpr_b64:$src0, LabelOperand:$simm16)>;
def S_GETREG_B32 : SOPK<[17, 18, 17], HwregOperand>, SideEffects;
def S_SETREG_B32 : Control<"Sopk", [18, 19, 18], (ins HwregOperand:$simm16, Sgpr_b32:$src0)>, Effects<[MODE]>;
def S_SETREG_IMM32_B32 : Control<"Sopk", [20, 21, 19], (ins HwregOperand:$simm16, K_b32:$src0)>, Effects<[MODE]>;
let isCall = true in def S_CALL_B64 : SOPK<[21, 22, 20], LabelOperand, Sgpr_b64>, SideEffects;
foreach n = 0...3 in
  def S_WAITCNT_ # ["VSCNT", "VMCNT", "EXPCNT", "LGKMCNT"][n]
      : Control<"Sopk", Next<[NA, 23, 24], n>.Opcodes, (ins Sgpr_b32:$src0, Hex16Operand:$simm16)>, Obeys<"NullOnGfx11">;
def S_SUBVECTOR_LOOP_BEGIN : SOPK<[NA, 27, 22], LabelOperand>;
def S_SUBVECTOR_LOOP_END : SOPK<[NA, 28, 23], LabelOperand>;

//===--- Program control ---===//

class Bare<list<int> opcodes> : Control<"Sopp", opcodes>;
class SOPP<list<int> opcodes, DAGOperand constant = Number16Operand> : Control<"Sopp", opcodes, (ins constant:$simm16)>;

class Branch<list<int> opcodes, list<Register> condition = []> : Scalar<"Sopp", opcodes, (outs), (ins LabelOperand:$simm16)> {
  let isTerminator = true;
  let isBranch = true;
  let Uses = condition;
}

def S_NOP : SOPP<[0, 0, 0]>;
let isTerminator = true, isBarrier = true, isReturn = true, Syntax = (ins Optional16Operand:$simm16) in def S_ENDPGM : Bare<[1, 1, 48]>;
let isBarrier = true in def S_BRANCH : Branch<[2, 2, 32]>;
def S_WAKEUP : Bare<[3, 3, 52]>;
def S_CBRANCH_SCC0 : Branch<[4, 4, 33], [SCC]>;
def S_CBRANCH_SCC1 : Branch<[5, 5, 34], [SCC]>;
def S_CBRANCH_VCCZ : Branch<[6, 6, 35], [VCC]>;
def S_CBRANCH_VCCNZ : Branch<[7, 7, 36], [VCC]>;
def S_CBRANCH_EXECZ : Branch<[8, 8, 37], [EXEC]>;
def S_CBRANCH_EXECNZ : Branch<[9, 9, 38], [EXEC]>;
def S_BARRIER : Bare<[10, 10, 61]>, Loads, Stores;
def S_SETKILL : SOPP<[11, 11, 1]>;
def S_WAITCNT : SOPP<[12, 12, 9], CountersOperand>;
def S_SETHALT : SOPP<[13, 13, 2]>;
def S_SLEEP : SOPP<[14, 14, 3]>;
def S_SETPRIO : SOPP<[15, 15, 53]>;
def S_SENDMSG : SOPP<[16, 16, 54], MessageOperand>, Effects<[], [M0]>;
def S_SENDMSGHALT : SOPP<[17, 17, 55], MessageOperand>, Effects<[], [M0]>;
def S_TRAP : SOPP<[18, 18, 16]>;
def S_ICACHE_INV : Bare<[19, 19, 60]>;
def S_INCPERFLEVEL : SOPP<[20, 20, 56]>;
def S_DECPERFLEVEL : SOPP<[21, 21, 57]>;
def S_TTRACEDATA : Bare<[22, 22, 58]>;
foreach n = 0...3 in def S_CBRANCH_CDBG # ["SYS", "USER", "SYS_OR_USER", "SYS_AND_USER"][n] : Branch<Next<[23, 23, 39], n>.Opcodes>;
def S_ENDPGM_SAVED : Bare<[27, 27, 49]>;
def S_SET_GPR_IDX_OFF : Bare<[28, NA, NA]>, Effects<[MODE]>;
def S_SET_GPR_IDX_MODE : SOPP<[29, NA, NA], IndexModeOperand>, Effects<[M0, MODE], [M0]>;
def S_ENDPGM_ORDERED_PS_DONE : Bare<[30, 30, NA]>;
def S_CODE_END : Bare<[NA, 31, 31]>;
def S_INST_PREFETCH : SOPP<[NA, 32, 4], Hex16Operand>, Renamed<"s_set_inst_prefetch_distance">;
def S_CLAUSE : SOPP<[NA, 33, 5], Hex16Operand>;
def S_WAIT_IDLE : Bare<[NA, 34, 10]>;
def S_WAITCNT_DEPCTR : SOPP<[NA, 35, 8], DependenciesOperand>;
def S_ROUND_MODE : SOPP<[NA, 36, 17], Hex16Operand>;
def S_DENORM_MODE : SOPP<[NA, 37, 18]>;
def S_TTRACEDATA_IMM : SOPP<[NA, 40, 59], Hex16Operand>;
def S_DELAY_ALU : SOPP<[NA, NA, 7], DelayOperand>;
def S_WAIT_EVENT : SOPP<[NA, NA, 11], Hex16Operand>;
