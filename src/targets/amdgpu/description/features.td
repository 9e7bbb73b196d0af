// Features and processors. An instruction has an opcode for each generation, and may need a feature besides.

// Each processor has one of these.
def GFX6 : SubtargetFeature<"southern-islands", "GCN 1">;
def GFX7 : SubtargetFeature<"sea-islands", "GCN 2">;
def GFX8 : SubtargetFeature<"volcanic-islands", "GCN 3">;
def GFX9 : SubtargetFeature<"gfx9", "Vega and CDNA">;
def GFX10 : SubtargetFeature<"gfx10", "RDNA 1 and 2">;
def GFX11 : SubtargetFeature<"gfx11", "RDNA 3">;
def GFX12 : SubtargetFeature<"gfx12", "RDNA 4">;

def Wave32 : SubtargetFeature<"wavefrontsize32", "32 lanes">;
def Wave64 : SubtargetFeature<"wavefrontsize64", "64 lanes">;
def Xnack : SubtargetFeature<"xnack", "Memory accesses may be replayed">;
def SramEcc : SubtargetFeature<"sramecc", "Error correction in registers and caches">;
def CuMode : SubtargetFeature<"cumode", "A work-group stays on one compute unit">;
def TgSplit : SubtargetFeature<"tgsplit", "A work-group may span compute units">;
def SupportsXnack : SubtargetFeature<"xnack-support", "XNACK can be switched on">;
def SupportsSramEcc : SubtargetFeature<"sramecc-support", "Error correction can be switched on">;

def Images : SubtargetFeature<"image-insts", "Image instructions">;
def Graphics : SubtargetFeature<"extended-image-insts", "Exports, interpolation and all ways to sample an image">;
def MadMacF32 : SubtargetFeature<"mad-mac-f32-insts", "Unfused multiply and add">;
def MadMix : SubtargetFeature<"mad-mix-insts", "Unfused multiply and add of mixed precision">;
def FmaMix : SubtargetFeature<"fma-mix-insts", "Fused multiply and add of mixed precision">;
def FmaConstant : SubtargetFeature<"fma-constant-insts", "v_fmamk_f32 and v_fmaak_f32">;
def DeepLearning : SubtargetFeature<"dl-insts", "v_fmac_f32 and v_xnor_b32">;
def Dot : SubtargetFeature<"dot7-insts", "Dot products with three sources">;
def DotAccumulate : SubtargetFeature<"dot5-insts", "Dot products that add to their result">;
def FloatAdd : SubtargetFeature<"atomic-fadd-rtn-insts", "Atomic addition of floats in global memory">;
def FlatFloatAdd : SubtargetFeature<"flat-atomic-fadd-f32-inst", "The same through flat addresses">;
def ScratchBoth : SubtargetFeature<"scratch-svs-mode", "Scratch addresses with a scalar and a vector part">;
def ScratchNeither : SubtargetFeature<"scratch-st-mode", "Scratch addresses that are only an offset">;
def Matrix : SubtargetFeature<"mai-insts", "Matrix instructions and accumulation registers">;
def GFX90A : SubtargetFeature<"gfx90a-insts", "CDNA 2", [Matrix, FloatAdd]>;
def GFX940 : SubtargetFeature<"gfx940-insts", "CDNA 3", [GFX90A, FmaConstant, FlatFloatAdd, ScratchBoth, ScratchNeither]>;
def WriteThrough : SubtargetFeature<"force-store-sc0-sc1", "Every store must have system scope">;
def GFX1030 : SubtargetFeature<"gfx10-3-insts", "RDNA 2", [ScratchNeither]>;

// `machine` is its number in an ELF header's flags. Of a processor that is not `complete`, only s_getreg and s_setreg are described.
class Processor<string name, int machine, list<SubtargetFeature> features, bit complete = true> : ProcessorModel<name, features> {
  int Machine = machine;
  bit IsComplete = complete;
}

defvar Vega = [GFX9, Wave64, SupportsXnack, MadMacF32, Images, Graphics];
defvar Compute = [GFX9, Wave64, SupportsXnack, SupportsSramEcc, FmaMix, DeepLearning, Dot, DotAccumulate];
defvar Navi = [Wave32, FmaConstant, Images, Graphics, FmaMix, DeepLearning, Dot, DotAccumulate];

def : Processor<"gfx600", 0x20, [GFX6, Wave64], false>;
def : Processor<"gfx601", 0x21, [GFX6, Wave64], false>;
def : Processor<"gfx602", 0x3A, [GFX6, Wave64], false>;
foreach n = 0...4 in def : Processor<"gfx70" # n, !add(0x22, n), [GFX7, Wave64], false>;
def : Processor<"gfx705", 0x3B, [GFX7, Wave64], false>;
def : Processor<"gfx801", 0x28, [GFX8, Wave64, SupportsXnack], false>;
def : Processor<"gfx802", 0x29, [GFX8, Wave64], false>;
def : Processor<"gfx803", 0x2A, [GFX8, Wave64], false>;
def : Processor<"gfx805", 0x3C, [GFX8, Wave64], false>;
def : Processor<"gfx810", 0x2B, [GFX8, Wave64, SupportsXnack], false>;
def : Processor<"gfx900", 0x2C, Vega # [MadMix]>;
def : Processor<"gfx902", 0x2D, Vega # [MadMix]>;
def : Processor<"gfx904", 0x2E, Vega # [FmaMix]>;
def : Processor<"gfx906", 0x2F, Vega # [FmaMix, DeepLearning, Dot, SupportsSramEcc]>;
def : Processor<"gfx908", 0x30, Vega # [SupportsSramEcc], false>;
def : Processor<"gfx909", 0x31, Vega # [MadMix]>;
def : Processor<"gfx90a", 0x3F, Compute # [GFX90A, MadMacF32, Images]>;
def : Processor<"gfx90c", 0x32, Vega # [MadMix]>;
def : Processor<"gfx940", 0x40, Compute # [GFX940, WriteThrough]>;
def : Processor<"gfx941", 0x4B, Compute # [GFX940, WriteThrough]>;
def : Processor<"gfx942", 0x4C, Compute # [GFX940]>;
foreach n = 0...2 in def : Processor<"gfx101" # n, !add(0x33, n), [GFX10, Wave32, SupportsXnack], false>;
def : Processor<"gfx1013", 0x42, [GFX10, Wave32, SupportsXnack], false>;
defvar Machines103 = [0x36, 0x37, 0x38, 0x39, 0x3E, 0x3D, 0x45];
defvar Machines110 = [0x41, 0x46, 0x47, 0x44];
defvar Machines115 = [0x43, 0x4A, 0x55];
foreach n = 0...6 in def : Processor<"gfx103" # n, Machines103[n], Navi # [GFX10, GFX1030]>;
foreach n = 0...3 in def : Processor<"gfx110" # n, Machines110[n], Navi # [GFX11, GFX1030, FloatAdd, FlatFloatAdd, ScratchBoth]>;
foreach n = 0...2 in def : Processor<"gfx115" # n, Machines115[n], [GFX11, GFX1030, Wave32], false>;
def : Processor<"gfx1200", 0x48, [GFX12, GFX1030, Wave32], false>;
def : Processor<"gfx1201", 0x4E, [GFX12, GFX1030, Wave32], false>;
