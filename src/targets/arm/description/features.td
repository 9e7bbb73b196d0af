// Features and processors. Each version of VFP comes with or without double precision, and with 16 or 32 registers.

def FP64 : SubtargetFeature<"fp64", "Double precision">;
def D32 : SubtargetFeature<"d32", "32 double-precision registers">;
def FP16 : SubtargetFeature<"fp16", "Conversions of half precision">;
def VFP2SP : SubtargetFeature<"vfp2sp", "VFPv2, single precision">;
def VFP2 : SubtargetFeature<"vfp2", "VFPv2", [VFP2SP, FP64]>;
def VFP3D16SP : SubtargetFeature<"vfp3d16sp", "VFPv3, single precision, 16 registers", [VFP2SP]>;
def VFP3D16 : SubtargetFeature<"vfp3d16", "VFPv3, 16 registers", [VFP3D16SP, VFP2]>;
def VFP3SP : SubtargetFeature<"vfp3sp", "VFPv3, single precision", [VFP3D16SP, D32]>;
def VFP3 : SubtargetFeature<"vfp3", "VFPv3", [VFP3D16, VFP3SP]>;
def VFP4D16SP : SubtargetFeature<"vfp4d16sp", "VFPv4, single precision, 16 registers", [VFP3D16SP, FP16]>;
def VFP4D16 : SubtargetFeature<"vfp4d16", "VFPv4, 16 registers", [VFP4D16SP, VFP3D16]>;
def VFP4SP : SubtargetFeature<"vfp4sp", "VFPv4, single precision", [VFP4D16SP, VFP3SP]>;
def VFP4 : SubtargetFeature<"vfp4", "VFPv4", [VFP4D16, VFP4SP, VFP3]>;
def NEON : SubtargetFeature<"neon", "Advanced SIMD, which decides how vectors are passed", [VFP3]>;
foreach name = ["aes", "bf16", "crypto", "dotprod", "i8mm", "sha2"] in
  def !toupper(name) : SubtargetFeature<name, "An extension of Advanced SIMD", [NEON]>;
def Divide : SubtargetFeature<"hwdiv-arm", "Integer division">;
def ReserveR9 : SubtargetFeature<"reserve-r9", "Leave R9 alone">;
def V7A : SubtargetFeature<"armv7-a", "ARMv7-A", [VFP3]>;
def V7VE : SubtargetFeature<"armv7ve", "ARMv7-A with virtualization", [NEON, Divide]>;
def V8A : SubtargetFeature<"armv8-a", "ARMv8-A", [NEON, VFP4, Divide]>;

// These can be switched off, but not on.
def Thumb : SubtargetFeature<"thumb-mode", "The T32 instruction set">;
def SoftFloat : SubtargetFeature<"soft-float", "No floating-point instructions">;
def StrictAlign : SubtargetFeature<"strict-align", "No unaligned accesses">;
def LongCalls : SubtargetFeature<"long-calls", "Calls through registers">;
def ExecuteOnly : SubtargetFeature<"execute-only", "No data among the code">;
def FullFP16 : SubtargetFeature<"fullfp16", "Half-precision arithmetic, which changes how vectors of it are passed">;

def HasDivide : FeaturePredicate<[Divide]>;
def HasVFP4 : FeaturePredicate<[VFP4D16]>;
def HasFP16 : FeaturePredicate<[FP16]>;

// As in llc, ARMv7 processors have NEON only if it is asked for.
foreach name = ["generic", "cortex-a8"] in def : ProcessorModel<name, [V7A]>;
def : ProcessorModel<"cortex-a9", [V7A, FP16]>;
def : ProcessorModel<"cortex-a5", [V7A, VFP4]>;
foreach name = ["cortex-a7", "cortex-a12", "cortex-a15", "cortex-a17", "krait", "swift"] in
  def : ProcessorModel<name, [V7A, VFP4, Divide]>;
foreach name = !foreach(n, [32, 35, 53, 55, 57, 72, 73, 75], "cortex-a" # n) # ["cyclone", "exynos-m3", "kryo", "neoverse-n1"] in
  def : ProcessorModel<name, [V8A]>;
