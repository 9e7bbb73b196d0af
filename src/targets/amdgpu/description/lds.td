// The local and global data shares.

class DS<list<int> opcodes, dag results, dag sources, dag offsets = (ins ModifierValue:$offset), string modifiers = "offset gds">
    : GpuInstruction<NAME, "Ds", "Lds", opcodes, results, !con(sources, offsets), modifiers> {
  let Uses = [EXEC];
}

class Result<int dwords> {
  dag Operands = !if(dwords, (outs Data<"Vector", !if(dwords, dwords, 1)>.Operand:$vdst), (outs));
}

// An address, and `count` values.
class Values<int count, int dwords> {
  defvar data = Data<"Vector", dwords>.Operand;
  dag Operands = !con((ins Vgpr_b32:$vaddr), !cond(!eq(count, 0): (ins), !eq(count, 1): (ins data:$vdata),
      true: (ins data:$vdata, data:$vdata1)));
}

class OneAddress<list<int> opcodes, int result, int count, int dwords>
    : DS<opcodes, Result<result>.Operands, Values<count, dwords>.Operands>;
class TwoAddresses<list<int> opcodes, int result, int count, int dwords>
    : DS<opcodes, Result<result>.Operands, Values<count, dwords>.Operands, (ins ModifierValue:$offset0, ModifierValue:$offset1),
         "offset0 offset1 gds">;
class LdsAtomic : Loads, Stores { string Units = "Lds Atomic"; }

class Read<list<int> opcodes, string renamed, int dwords = 1> : OneAddress<opcodes, dwords, 0, 1>, Loads, Renamed<"ds_load_" # renamed>;
class Write<list<int> opcodes, string renamed, int dwords = 1> : OneAddress<opcodes, 0, 1, dwords>, Stores, Renamed<"ds_store_" # renamed>;
class ReadHalf<list<int> opcodes, string renamed>
    : DS<opcodes, Result<1>.Operands, (ins Vgpr_b32:$vaddr, Vector_b32:$old)>, Loads, Accumulates, Renamed<"ds_load_" # renamed>;

// The form that returns the old value is 32 opcodes on, and each form for 64 bits is 64 on.
multiclass Update<string letter, int opcode, int count = 1, string renamed = "", bit hasSrc2 = !eq(count, 1)> {
  foreach dwords = [1, 2] in {
    defvar type = letter # !mul(dwords, 32);
    defvar n = !add(opcode, !mul(!sub(dwords, 1), 64));
    def _ # type : OneAddress<[n, n, n], 0, count, dwords>, LdsAtomic, Renamed<!if(!empty(renamed), "", renamed # "_" # !tolower(type))>;
    def _RTN_ # type : OneAddress<Next<[n, n, n], 32>.Opcodes, dwords, count, dwords>, LdsAtomic,
                       Renamed<!if(!empty(renamed), "", renamed # "_rtn_" # !tolower(type))>;
    if hasSrc2 then def _SRC2_ # type : OneAddress<[!add(n, 128), NA, NA], 0, 0, 1>, Needs<[], [GFX90A]>;
  }
}

foreach n = 0...4 in defm DS_ # ["ADD", "SUB", "RSUB", "INC", "DEC"][n] : Update<"U", n>;
defm DS_MIN : Update<"I", 5>;
defm DS_MAX : Update<"I", 6>;
defm DS_MIN : Update<"U", 7>;
defm DS_MAX : Update<"U", 8>;
defm DS_AND : Update<"B", 9>;
defm DS_OR : Update<"B", 10>;
defm DS_XOR : Update<"B", 11>;
defm DS_MSKOR : Update<"B", 12, 2>;
// GFX11 takes the two values in the other order, so it does not read the older names.
defm DS_CMPST : Update<"B", 16, 2, "ds_cmpstore">, Obeys<"OnlyNewName">;
defm DS_CMPST : Update<"F", 17, 2, "ds_cmpstore">, Obeys<"OnlyNewName">;
defm DS_MIN : Update<"F", 18>;
defm DS_MAX : Update<"F", 19>;

foreach dwords = [1, 2] in {
  defvar type = "b" # !mul(dwords, 32);
  defvar upper = !toupper(type);
  defvar base = !mul(!sub(dwords, 1), 64);
  defvar both = !mul(dwords, 2);
  def DS_WRITE_ # upper : Write<Next<[13, 13, 13], base>.Opcodes, type, dwords>;
  def DS_WRITE_SRC2_ # upper : OneAddress<Next<[141, NA, NA], base>.Opcodes, 0, 0, 1>, Needs<[], [GFX90A]>;
  def DS_READ_ # upper : Read<Next<[54, 54, 54], base>.Opcodes, type, dwords>;
  def DS_WRXCHG_RTN_ # upper
      : OneAddress<Next<[45, 45, 45], base>.Opcodes, dwords, 1, dwords>, LdsAtomic, Renamed<"ds_storexchg_rtn_" # type>;
  foreach strided = [0, 1] in {
    defvar old = !if(strided, "2ST64_", "2_");
    defvar new = !if(strided, "_2addr_stride64_", "_2addr_");
    defvar step = !add(base, strided);
    def DS_WRITE # old # upper : TwoAddresses<Next<[14, 14, 14], step>.Opcodes, 0, 2, dwords>, Stores, Renamed<"ds_store" # new # type>;
    def DS_READ # old # upper : TwoAddresses<Next<[55, 55, 55], step>.Opcodes, both, 0, 1>, Loads, Renamed<"ds_load" # new # type>;
    def DS_WRXCHG # old # RTN_ # upper : TwoAddresses<Next<[46, 46, 46], step>.Opcodes, both, 2, dwords>, LdsAtomic,
                                         Renamed<"ds_storexchg" # new # "rtn_" # type>;
  }
}

def DS_WRITE_B8 : Write<[30, 30, 30], "b8">;
def DS_WRITE_B16 : Write<[31, 31, 31], "b16">;
def DS_WRITE_B8_D16_HI : Write<[84, 160, 160], "b8_d16_hi">;
def DS_WRITE_B16_D16_HI : Write<[85, 161, 161], "b16_d16_hi">;
def DS_WRITE_B96 : Write<[222, 222, 222], "b96", 3>;
def DS_WRITE_B128 : Write<[223, 223, 223], "b128", 4>;
def DS_READ_B96 : Read<[254, 254, 254], "b96", 3>;
def DS_READ_B128 : Read<[255, 255, 255], "b128", 4>;
foreach n = 0...3 in {
  defvar type = ["i8", "u8", "i16", "u16"][n];
  def DS_READ_ # !toupper(type) : Read<Next<[57, 57, 57], n>.Opcodes, type>;
}
foreach n = 0...5 in {
  defvar type = ["u8", "i8", "u16"][!div(n, 2)] # !if(!and(n, 1), "_d16_hi", "_d16");
  def DS_READ_ # !toupper(type) : ReadHalf<Next<[86, 162, 162], n>.Opcodes, type>;
}
def DS_WRITE_ADDTID_B32 : DS<[29, 176, 176], (outs), (ins Vector_b32:$vdata)>, Stores, Renamed<"ds_store_addtid_b32">;
def DS_READ_ADDTID_B32 : DS<[182, 177, 177], Result<1>.Operands, (ins)>, Loads, Renamed<"ds_load_addtid_b32">;

def DS_ADD_F32 : OneAddress<[21, 21, 21], 0, 1, 1>, LdsAtomic;
def DS_ADD_RTN_F32 : OneAddress<[53, 85, 121], 1, 1, 1>, LdsAtomic;
def DS_ADD_SRC2_F32 : OneAddress<[149, NA, NA], 0, 0, 1>, Needs<[], [GFX90A]>;
def DS_ADD_F64 : OneAddress<[92, NA, NA], 0, 1, 2>, LdsAtomic, Needs<[GFX90A]>;
def DS_ADD_RTN_F64 : OneAddress<[124, NA, NA], 2, 1, 2>, LdsAtomic, Needs<[GFX90A]>;
foreach n = 0...1 in {
  def DS_PK_ADD_ # ["F16", "BF16"][n] : OneAddress<[!add(23, n), NA, NA], 0, 1, 1>, LdsAtomic, Needs<[GFX940]>;
  def DS_PK_ADD_RTN_ # ["F16", "BF16"][n] : OneAddress<[!add(183, n), NA, NA], 1, 1, 1>, LdsAtomic, Needs<[GFX940]>;
}
def DS_WRAP_RTN_B32 : OneAddress<[52, 52, 52], 1, 2, 1>, LdsAtomic;
def DS_CONDXCHG32_RTN_B64 : OneAddress<[126, 126, 126], 2, 1, 2>, LdsAtomic;
def DS_CONSUME : DS<[189, 61, 61], Result<1>.Operands, (ins)>, LdsAtomic, Effects<[], [M0, EXEC]>;
def DS_APPEND : DS<[190, 62, 62], Result<1>.Operands, (ins)>, LdsAtomic, Effects<[], [M0, EXEC]>;
def DS_NOP : DS<[20, 20, 20], (outs), (ins), (ins), "">, SideEffects;

// These move values between lanes, and touch no memory.
def DS_SWIZZLE_B32 : DS<[61, 53, 53], Result<1>.Operands, (ins Vgpr_b32:$vaddr), modifiers = "swizzle gds">;
def DS_PERMUTE_B32 : DS<[62, 178, 178], Result<1>.Operands, Values<1, 1>.Operands, modifiers = "offset">;
def DS_BPERMUTE_B32 : DS<[63, 179, 179], Result<1>.Operands, Values<1, 1>.Operands, modifiers = "offset">;

let Rules = "GlobalShare", isAsmOnly = true in {
  foreach n = 0...5 in
    def DS_GWS_ # ["SEMA_RELEASE_ALL", "INIT", "SEMA_V", "SEMA_BR", "SEMA_P", "BARRIER"][n]
        : DS<Next<[152, 24, 24], n>.Opcodes, (outs), !if(!and(n, 1), (ins Vector_b32:$src0), (ins))>;
  def DS_ORDERED_COUNT : OneAddress<[191, 63, 63], 1, 0, 1>, Needs<[], [GFX90A]>;
  def DS_ADD_GS_REG_RTN : DS<[NA, NA, 122], Result<2>.Operands, (ins Vector_b32:$vdata)>;
  def DS_SUB_GS_REG_RTN : DS<[NA, NA, 123], Result<2>.Operands, (ins Vector_b32:$vdata)>;
}
def DS_BVH_STACK_RTN_B32 : DS<[NA, NA, 173], Result<1>.Operands, (ins Vgpr_b32:$vaddr, Vector_b32:$vdata, Vector_b128:$vdata1),
                              modifiers = "offset">;
