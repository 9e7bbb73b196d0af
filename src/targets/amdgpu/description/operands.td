// What an operand may be. Its name in an instruction is the field (mc/inst.ts) that holds it.

// `kind` is a member of `OperandKind`, and `accepts` lists members of `Accept`. Both are in mc/forms.ts.
class GpuOperand<string kind, string accepts = "", string type = "b32", int dwords = 1> {
  string Kind = kind;
  string Accepts = accepts;
  string DataType = type;
  int Dwords = dwords;
}

class Registers<string regClass, string accepts, string type, int dwords, string kind = "Register">
    : RegisterOperand<!cast<RegisterClass>(regClass)>, GpuOperand<kind, accepts, type, dwords> {
  let TakesImmediate = !ne(!find(accepts, "Inline"), -1);
}

class Immediate<string kind, string type = "b32"> : Operand<i32>, GpuOperand<kind, "", type>;

multiclass OperandsOf<string type, int dwords> {
  defvar size = !mul(dwords, 32);
  defvar vector = !if(!eq(dwords, 1), "VGPR_32", "VReg_" # size);
  def Vgpr_ # type : Registers<vector, "Vgpr", type, dwords>;
  // Where there are accumulation registers, they will do too.
  def Vector_ # type : Registers<vector, "Vgpr Agpr", type, dwords>;
  def VectorOrConstant_ # type : Registers<vector, "Vgpr Agpr Inline", type, dwords>;
  if !le(dwords, 2) then {
    def VSrc_ # type : Registers<"VS_" # size, "Vgpr Scalar Inline Literal LdsDirect", type, dwords>;
    def SSrc_ # type : Registers<"SReg_" # size, "Scalar Inline Literal", type, dwords>;
    def SCSrc_ # type : Registers<"SReg_" # size, "Scalar Inline", type, dwords>;
  } else {
    def VSrc_ # type : Registers<vector, "Vgpr", type, dwords>;
  }
  if !le(dwords, 16) then {
    defvar scalar = !if(!le(dwords, 2), "SReg_", "SGPR_") # size;
    def Sgpr_ # type : Registers<scalar, "Scalar", type, dwords>;
    def SData_ # type : Registers<scalar, "Sgpr", type, dwords>;
  }
}

foreach type = ["b32", "f32", "i16", "f16", "bf16", "v2i16", "v2f16", "v2bf16"] in defm "" : OperandsOf<type, 1>;
foreach type = ["b64", "f64", "v2f32", "v2i32"] in defm "" : OperandsOf<type, 2>;
foreach dwords = [3, 4, 8, 16, 32] in defm "" : OperandsOf<"b" # !mul(dwords, 32), dwords>;
defm "" : OperandsOf<"v4f64", 8>;
defm "" : OperandsOf<"v16f16", 8>;
defm "" : OperandsOf<"v16i16", 8>;

class Of<string kind, string type> {
  DAGOperand Operand = !cast<DAGOperand>(kind # "_" # type);
}

class Data<string kind, int dwords> : Of<kind, "b" # !mul(dwords, 32)>;

def Agpr : Registers<"AGPR_32", "Agpr", "b32", 1>;
def VgprOrLds : Registers<"VGPR_32", "Vgpr LdsDirect", "b32", 1>;
def VCSrc : Registers<"VS_32", "Vgpr Scalar Inline", "b32", 1>;
// A bit for each lane: one register or two, by the size of a wave.
def Mask : Registers<"LaneMask", "Scalar", "mask", 2>;
def MaskSource : Registers<"LaneMask", "Sgpr M0", "mask", 2>;
// These are written, but take no bits.
def Vcc : Registers<"LaneMask", "", "mask", 2, "Vcc">;
def Off : Immediate<"Off">;
// Modifiers decide how many registers these cover.
def BufferAddress : Registers<"VGPR_32", "Vgpr Off", "b32", 0>;
def ImageData : Registers<"VGPR_32", "Vgpr Agpr", "b32", 0>;
def ImageAddress : Registers<"VGPR_32", "Vgpr", "b32", 0, "ImageAddress">;
def ExportSource : Registers<"VGPR_32", "Vgpr Off", "b32", 1>;

// A constant that always takes a word of its own.
foreach type = ["b32", "f32", "f16"] in def K_ # type : Immediate<"Constant", type>;
foreach kind = ["Label", "Hex16", "Unsigned16", "Number16", "Optional16", "Hwreg", "Message", "Counters", "Dependencies", "Delay",
                "IndexMode", "Version", "ScalarOffset", "Probe", "Attribute", "Parameter", "ExportTarget"] in
  def kind # Operand : Immediate<kind>;

// Operands of machine instructions that assembly writes as modifiers.
def ModifierValue : Operand<i32>;
def Mods : Operand<i32>, OperandWithDefaultOps<(ops 0)>;
