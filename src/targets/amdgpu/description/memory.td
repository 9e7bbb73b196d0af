// Scalar, flat and buffer memory instructions.

// The name of an instruction on GFX11 and its opcodes, which it has in several encodings.
class Access<string name, string renamed, list<int> opcodes, int dwords = 1> {
  string Name = name;
  string Name11 = renamed;
  list<int> Opcodes = opcodes;
  int Dwords = dwords;
  bit IsLoad = !eq(!substr(name, 0, 4), "LOAD");
  // Loads half a register, and keeps the other half.
  bit IsPartial = !and(IsLoad, !ne(!find(name, "D16"), -1));
}

defvar Accesses = [
  Access<"LOAD_UBYTE", "load_u8", [16, 8, 16]>,
  Access<"LOAD_SBYTE", "load_i8", [17, 9, 17]>,
  Access<"LOAD_USHORT", "load_u16", [18, 10, 18]>,
  Access<"LOAD_SSHORT", "load_i16", [19, 11, 19]>,
  Access<"LOAD_DWORD", "load_b32", [20, 12, 20]>,
  Access<"LOAD_DWORDX2", "load_b64", [21, 13, 21], 2>,
  Access<"LOAD_DWORDX3", "load_b96", [22, 15, 22], 3>,
  Access<"LOAD_DWORDX4", "load_b128", [23, 14, 23], 4>,
  Access<"STORE_BYTE", "store_b8", [24, 24, 24]>,
  Access<"STORE_BYTE_D16_HI", "store_d16_hi_b8", [25, 25, 36]>,
  Access<"STORE_SHORT", "store_b16", [26, 26, 25]>,
  Access<"STORE_SHORT_D16_HI", "store_d16_hi_b16", [27, 27, 37]>,
  Access<"STORE_DWORD", "store_b32", [28, 28, 26]>,
  Access<"STORE_DWORDX2", "store_b64", [29, 29, 27], 2>,
  Access<"STORE_DWORDX3", "store_b96", [30, 31, 28], 3>,
  Access<"STORE_DWORDX4", "store_b128", [31, 30, 29], 4>,
  Access<"LOAD_UBYTE_D16", "load_d16_u8", [32, 32, 30]>,
  Access<"LOAD_UBYTE_D16_HI", "load_d16_hi_u8", [33, 33, 33]>,
  Access<"LOAD_SBYTE_D16", "load_d16_i8", [34, 34, 31]>,
  Access<"LOAD_SBYTE_D16_HI", "load_d16_hi_i8", [35, 35, 34]>,
  Access<"LOAD_SHORT_D16", "load_d16_b16", [36, 36, 32]>,
  Access<"LOAD_SHORT_D16_HI", "load_d16_hi_b16", [37, 37, 35]>,
];
// These loads can also write to the local data share.
defvar LdsLoads = Accesses[0...4];

class Atomic<string name, string renamed, list<int> opcodes, int dwords = 1>
    : Access<"ATOMIC_" # name, !if(!empty(renamed), "", "atomic_" # renamed), opcodes, dwords> {
  // A comparison's operand has the new value and the expected one.
  int DataDwords = !if(!eq(!find(name, "CMPSWAP"), -1), dwords, !mul(dwords, 2));
}

defvar AtomicNames = ["SWAP", "CMPSWAP", "ADD", "SUB", "SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR", "INC", "DEC"];
defvar AtomicNames11 = ["swap_b", "cmpswap_b", "add_u", "sub_u", "min_i", "min_u", "max_i", "max_u", "and_b", "or_b", "xor_b", "inc_u",
    "dec_u"];
// The later generations leave a gap after the subtraction.
defvar IntegerAtomics =
  !foreach(n, !range(13), Atomic<AtomicNames[n], AtomicNames11[n] # "32", [!add(64, n), !add(48, n, !gt(n, 3)), !add(51, n, !gt(n, 3))]>) #
  !foreach(n, !range(13), Atomic<AtomicNames[n] # "_X2", AtomicNames11[n] # "64", [!add(96, n), !add(80, n, !gt(n, 3)), !add(65, n)], 2>);
defvar Atomics = IntegerAtomics # [
  Atomic<"FCMPSWAP", "cmpswap_f32", [NA, 62, 80]>,
  Atomic<"FMIN", "min_f32", [NA, 63, 81]>,
  Atomic<"FMAX", "max_f32", [NA, 64, 82]>,
  Atomic<"FCMPSWAP_X2", "", [NA, 94, NA], 2>,
  Atomic<"FMIN_X2", "", [NA, 95, NA], 2>,
  Atomic<"FMAX_X2", "", [NA, 96, NA], 2>,
];
defvar DoubleAtomics = [Atomic<"ADD_F64", "", [79, NA, NA], 2>, Atomic<"MIN_F64", "", [80, NA, NA], 2>,
    Atomic<"MAX_F64", "", [81, NA, NA], 2>];
def AddF32 : Atomic<"ADD_F32", "", [77, NA, 86]>;
def AddV2F16 : Atomic<"PK_ADD_F16", "", [78, NA, NA]>;
def AddV2BF16 : Atomic<"PK_ADD_BF16", "", [82, NA, NA]>;
def ClampedSubtract : Atomic<"CSUB", "csub_u32", [NA, 52, 55]>;

//===--- Scalar ---===//

// The offset is a number, a register, or both.
multiclass SMEM<list<int> opcodes, dag results, dag data, DAGOperand base, string cache = "cache"> {
  defvar sources = !con(data, (ins base:$sbase));
  let FormatRules = !if(!eq(base, Sgpr_b128), "UnsignedOffset", "") in {
    def _SGPR : GpuInstruction<NAME, "Smem", "Smem", opcodes, results, !con(sources, (ins Sgpr_b32:$soffset, Mods:$mods)), cache>;
    def _IMM
        : GpuInstruction<NAME, "Smem", "Smem", opcodes, results, !con(sources, (ins ScalarOffsetOperand:$offset, Mods:$mods)), cache> {
      let Fixed = (ops 1:$hasOffset);
    }
    def _SGPR_IMM : GpuInstruction<NAME, "Smem", "Smem", opcodes, results,
                                   !con(sources, (ins Sgpr_b32:$soffset, ModifierValue:$offset, Mods:$mods)), "scalar_offset " # cache> {
      let Fixed = (ops 1:$hasOffset, 1:$hasBoth);
    }
  }
}

foreach n = 0...4 in {
  defvar suffix = ["DWORD", "DWORDX2", "DWORDX4", "DWORDX8", "DWORDX16"][n];
  defvar data = Data<"SData", !shl(1, n)>.Operand;
  // A replay needs the base again.
  let Constraints = "@earlyclobber $sdata" in
    defm S_LOAD_ # suffix : SMEM<[n, n, n], (outs data:$sdata), (ins), Sgpr_b64>, Loads, Renamed<"s_load_b" # !shl(32, n)>;
  defm S_BUFFER_LOAD_ # suffix : SMEM<Next<[8, 8, 8], n>.Opcodes, (outs data:$sdata), (ins), Sgpr_b128>, Loads,
                                 Renamed<"s_buffer_load_b" # !shl(32, n)>;
  if !lt(n, 3) then {
    defm S_SCRATCH_LOAD_ # suffix : SMEM<[!add(5, n), NA, NA], (outs data:$sdata), (ins), Sgpr_b64>, Loads;
    defm S_STORE_ # suffix : SMEM<[!add(16, n), NA, NA], (outs), (ins data:$sdata), Sgpr_b64>, Stores;
    defm S_SCRATCH_STORE_ # suffix : SMEM<[!add(21, n), NA, NA], (outs), (ins data:$sdata), Sgpr_b64>, Stores;
    defm S_BUFFER_STORE_ # suffix : SMEM<[!add(24, n), NA, NA], (outs), (ins data:$sdata), Sgpr_b128>, Stores;
  }
}

let isAsmOnly = true in {
  foreach atomic = IntegerAtomics in {
    defvar data = (ins Data<"SData", atomic.DataDwords>.Operand:$sdata);
    defm S_BUFFER_ # atomic.Name : SMEM<[atomic.Opcodes[0], NA, NA], (outs), data, Sgpr_b128>;
    defm S_ # atomic.Name : SMEM<[!add(atomic.Opcodes[0], 64), NA, NA], (outs), data, Sgpr_b64>;
  }
  defm S_ATC_PROBE : SMEM<[38, 38, 34], (outs), (ins ProbeOperand:$simm16), Sgpr_b64, "">;
  defm S_ATC_PROBE_BUFFER : SMEM<[39, 39, 35], (outs), (ins ProbeOperand:$simm16), Sgpr_b128, "">;
  defm S_DCACHE_DISCARD : SMEM<[40, NA, NA], (outs), (ins), Sgpr_b64, "">;
  defm S_DCACHE_DISCARD_X2 : SMEM<[41, NA, NA], (outs), (ins), Sgpr_b64, "">;
}

class ScalarCache<list<int> opcodes, dag results = (outs)> : GpuInstruction<NAME, "Smem", "Smem", opcodes, results, (ins)>, SideEffects;

def S_GL1_INV : ScalarCache<[NA, 31, 32]>;
def S_DCACHE_INV : ScalarCache<[32, 32, 33]>;
def S_DCACHE_WB : ScalarCache<[33, NA, NA]>;
def S_DCACHE_INV_VOL : ScalarCache<[34, NA, NA]>;
def S_DCACHE_WB_VOL : ScalarCache<[35, NA, NA]>;
def S_MEMTIME : ScalarCache<[36, 36, NA], (outs SData_b64:$sdata)>;
def S_MEMREALTIME : ScalarCache<[37, 37, NA], (outs SData_b64:$sdata)>;

//===--- Flat, global and scratch ---===//

// A way to give an address: the operands that are written before and after the data.
class Addressing<string suffix, dag vector, dag scalar, list<SubtargetFeature> needs = []> {
  string Suffix = suffix;
  dag Vector = vector;
  dag Scalar = scalar;
  list<SubtargetFeature> Required = needs;
}

class Segment<string encoding, string units, list<Addressing> modes> {
  string Encoding = encoding;
  string Prefix = !toupper(encoding) # "_";
  string Units = units;
  list<Addressing> Modes = modes;
}

def FlatSegment : Segment<"Flat", "Vmem Flat", [Addressing<"", (ins Vgpr_b64:$vaddr), (ins)>]>;
def GlobalSegment : Segment<"Global", "Vmem", [Addressing<"", (ins Vgpr_b64:$vaddr), (ins Off:$saddr)>,
                                               Addressing<"_SADDR", (ins Vgpr_b32:$vaddr), (ins Sgpr_b64:$saddr)>]>;
def ScratchSegment : Segment<"Scratch", "Vmem", [Addressing<"", (ins Vgpr_b32:$vaddr), (ins Off:$saddr)>,
                                                 Addressing<"_ST", (ins Off:$vaddr), (ins Off:$saddr), [ScratchNeither]>,
                                                 Addressing<"_SADDR", (ins Off:$vaddr), (ins Sgpr_b32:$saddr)>,
                                                 Addressing<"_SVS", (ins Vgpr_b32:$vaddr), (ins Sgpr_b32:$saddr), [ScratchBoth]>]>;
// The address comes from the lane's number.
def LaneSegment : Segment<"Global", "Vmem", [Addressing<"", (ins), (ins Off:$saddr)>, Addressing<"_SADDR", (ins), (ins Sgpr_b64:$saddr)>]>;

class Given<dag part> {
  dag Operands = !if(!empty(part), part, !if(!eq(!getdagarg<DAGOperand>(part, 0), Off), (ins), part));
}

class FLAT<Segment segment, Addressing mode, Access access, dag results, dag data, dag old = (ins), string modifiers = "offset cache",
           list<SubtargetFeature> needs = []>
    : GpuInstruction<segment.Prefix # access.Name, segment.Encoding, segment.Units, access.Opcodes, results,
                     !con(Given<mode.Vector>.Operands, data, Given<mode.Scalar>.Operands, old, (ins ModifierValue:$offset, Mods:$mods)),
                     modifiers> {
  let Syntax = !con(!setdagop(results, ins), mode.Vector, data, mode.Scalar);
  let Mnemonic11 = !if(!empty(access.Name11), "", !tolower(segment.Prefix) # access.Name11);
  let Required = mode.Required # needs;
  let Uses = [EXEC];
  let Constraints = !if(!empty(old), "", "$old = $vdst");
}

multiclass FlatAccess<Segment segment, Access access> {
  defvar data = Data<"Vector", access.Dwords>.Operand;
  foreach mode = segment.Modes in
    if access.IsLoad then
      def segment.Prefix # access.Name # mode.Suffix
          : FLAT<segment, mode, access, (outs data:$vdst), (ins), !if(access.IsPartial, (ins data:$old), (ins))>, Loads;
    else
      def segment.Prefix # access.Name # mode.Suffix : FLAT<segment, mode, access, (outs), (ins data:$vdata)>, Stores;
}

multiclass FlatAtomic<Segment segment, Atomic atomic, list<SubtargetFeature> needs = []> {
  defvar data = (ins Data<"Vector", atomic.DataDwords>.Operand:$vdata);
  foreach mode = segment.Modes in
    let Units = segment.Units # " Atomic", mayLoad = true, mayStore = true in {
      def segment.Prefix # atomic.Name # mode.Suffix : FLAT<segment, mode, atomic, (outs), data, needs = needs>, Obeys<"ReturnsNothing">;
      def segment.Prefix # atomic.Name # mode.Suffix # _RTN
          : FLAT<segment, mode, atomic, (outs Data<"Vector", atomic.Dwords>.Operand:$vdst), data, needs = needs>, Obeys<"Returns">;
    }
}

foreach segment = [FlatSegment, GlobalSegment, ScratchSegment] in foreach access = Accesses in defm "" : FlatAccess<segment, access>;
foreach segment = [FlatSegment, GlobalSegment] in {
  foreach atomic = Atomics in defm "" : FlatAtomic<segment, atomic>;
  foreach atomic = DoubleAtomics in defm "" : FlatAtomic<segment, atomic, [GFX90A]>;
  defm "" : FlatAtomic<segment, AddV2BF16, [GFX940]>;
}
defm "" : FlatAtomic<FlatSegment, AddF32, [FlatFloatAdd]>;
defm "" : FlatAtomic<FlatSegment, AddV2F16, [GFX940]>;
defm "" : FlatAtomic<GlobalSegment, AddF32, [FloatAdd]>;
defm "" : FlatAtomic<GlobalSegment, AddV2F16, [GFX90A]>;
defm "" : FlatAtomic<GlobalSegment, ClampedSubtract>;
defm "" : FlatAccess<LaneSegment, Access<"LOAD_DWORD_ADDTID", "load_addtid_b32", [NA, 22, 40]>>;
defm "" : FlatAccess<LaneSegment, Access<"STORE_DWORD_ADDTID", "store_addtid_b32", [NA, 23, 41]>>;

foreach segment = [GlobalSegment, ScratchSegment] in
  foreach n = 0...4 in
    foreach mode = segment.Modes in {
      defvar access = LdsLoads[n];
      defvar direct = Access<!subst("LOAD", "LOAD_LDS", access.Name), "", [!add(38, n), NA, NA]>;
      def segment.Prefix # direct.Name # mode.Suffix : FLAT<segment, mode, direct, (outs), (ins), needs = [GFX940]>, Loads, Stores,
                                                       Effects<[], [M0, EXEC]>;
      let Forbidden = [GFX940, GFX11] in
        def segment.Prefix # access.Name # _LDS # mode.Suffix : FLAT<segment, mode, access, (outs), (ins), (ins), "offset cache lds">,
                                                                Obeys<"ToLds">;
    }

//===--- Buffers ---===//

class Buffer<string name, string encoding, list<int> opcodes, dag data, string modifiers>
    : GpuInstruction<name, encoding, "Vmem", opcodes, (outs), !con(data, (ins BufferAddress:$vaddr, Sgpr_b128:$srsrc, SCSrc_b32:$soffset)),
                     modifiers> {
  let isAsmOnly = true;
}

class MUBUF<Access access, int dwords = access.Dwords, string last = " tfe">
    : Buffer<"BUFFER_" # access.Name, "Mubuf", access.Opcodes, (ins Data<"Vector", dwords>.Operand:$vdata),
        "idxen offen offset cache" # last>,
      Renamed<!if(!empty(access.Name11), "", "buffer_" # access.Name11)>;

class BufferAtomic<Atomic atomic> : MUBUF<atomic, atomic.DataDwords, ""> {
  let Units = "Vmem Atomic";
}

foreach access = Accesses in def BUFFER_ # access.Name : MUBUF<access>;
foreach atomic = Atomics in def BUFFER_ # atomic.Name : BufferAtomic<atomic>;
foreach atomic = DoubleAtomics # [AddV2F16] in def BUFFER_ # atomic.Name : BufferAtomic<atomic>, Needs<[GFX90A]>;
def BUFFER_ATOMIC_ADD_F32 : BufferAtomic<AddF32>, Needs<[FloatAdd]>;
def BUFFER_ATOMIC_CSUB : BufferAtomic<ClampedSubtract>;

class FormatAccess<int n, string verb = !if(!and(n, 4), "STORE", "LOAD"), int count = !add(!and(n, 3), 1), bit isHalf = !ge(n, 8)>
    : Access<verb # !if(isHalf, "_FORMAT_D16_", "_FORMAT_") # !substr("XYZW", 0, count),
             !if(isHalf, !tolower(verb # "_D16_FORMAT_" # !substr("XYZW", 0, count)), ""), [n, !if(isHalf, !add(n, 120), n), n],
             !if(isHalf, !div(!add(count, 1), 2), count)>;
defvar FormatAccesses = !foreach(n, !range(16), FormatAccess<n>);

foreach n = 0...15 in {
  defvar access = FormatAccesses[n];
  defvar isHalf = !ge(n, 8);
  def BUFFER_ # access.Name : MUBUF<access>;
  def TBUFFER_ # access.Name : Buffer<"TBUFFER_" # access.Name, "Mtbuf", [n, n, n], (ins Data<"Vector", access.Dwords>.Operand:$vdata),
                                      "format idxen offen offset cache">, Renamed<!if(isHalf, "tbuffer_" # access.Name11, "")>;
}
def BUFFER_LOAD_FORMAT_D16_HI_X : MUBUF<Access<"LOAD_FORMAT_D16_HI_X", "load_d16_hi_format_x", [38, 38, 38]>>;
def BUFFER_STORE_FORMAT_D16_HI_X : MUBUF<Access<"STORE_FORMAT_D16_HI_X", "store_d16_hi_format_x", [39, 39, 39]>>;

foreach n = 0...5 in {
  defvar access = !listconcat(LdsLoads, [Access<"LOAD_FORMAT_X", "load_format_x", [0, 0, 0]>])[n];
  def BUFFER_ # access.Name # _LDS : Buffer<"BUFFER_" # access.Name, "Mubuf", [access.Opcodes[0], access.Opcodes[1], NA], (ins),
                                            "idxen offen offset cache lds">, Obeys<"ToLds">;
  def BUFFER_ # access.Name # _LDS_gfx11
      : Buffer<"buffer_" # !subst("load", "load_lds", access.Name11), "Mubuf", [NA, NA, !add(45, n)], (ins),
                                                  "idxen offen offset cache">;
}
let isAsmOnly = true in
  def BUFFER_STORE_LDS_DWORD : GpuInstruction<"buffer_store_lds_dword", "Mubuf", "Vmem", [61, NA, NA], (outs),
                                              (ins Sgpr_b128:$srsrc, SCSrc_b32:$soffset), "offset lds cache">, Obeys<"ToLds">;

class VectorCache<string name, list<int> opcodes, dag sources = (ins), string modifiers = "">
    : GpuInstruction<name, "Mubuf", "Vmem", opcodes, (outs), sources, modifiers>, SideEffects, Loads, Stores;

def BUFFER_WBINVL1 : VectorCache<"buffer_wbinvl1", [62, NA, NA]>;
def BUFFER_WBINVL1_VOL : VectorCache<"buffer_wbinvl1_vol", [63, NA, NA]>;
def BUFFER_WBL2 : VectorCache<"buffer_wbl2", [40, NA, NA], (ins Mods:$mods), "cache">, Needs<[GFX940]>;
def BUFFER_INV : VectorCache<"buffer_inv", [41, NA, NA], (ins Mods:$mods), "cache">, Needs<[GFX940]>;
def BUFFER_WBL2_gfx90a : VectorCache<"buffer_wbl2", [40, NA, NA]>, Needs<[GFX90A], [GFX940]>;
def BUFFER_INVL2 : VectorCache<"buffer_invl2", [41, NA, NA]>, Needs<[GFX90A], [GFX940]>;
def BUFFER_GL0_INV : VectorCache<"buffer_gl0_inv", [NA, 113, 43]>;
def BUFFER_GL1_INV : VectorCache<"buffer_gl1_inv", [NA, 114, 44]>;
