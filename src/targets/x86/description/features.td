// The instruction set's extensions, and the processors that -mcpu names.

def Mode64 : SubtargetFeature<"64bit-mode", "Runs in 64-bit mode">;
def X87 : SubtargetFeature<"x87", "The x87 floating-point stack">;
def CX8 : SubtargetFeature<"cx8", "cmpxchg8b">;
def CX16 : SubtargetFeature<"cx16", "cmpxchg16b", [CX8]>;
def CMOV : SubtargetFeature<"cmov", "Conditional moves">;
def SAHF : SubtargetFeature<"sahf", "lahf and sahf in 64-bit mode">;
def MMX : SubtargetFeature<"mmx", "MMX">;
def FXSR : SubtargetFeature<"fxsr", "fxsave and fxrstor">;
def XSAVE : SubtargetFeature<"xsave", "xsave, xrstor and xgetbv">;
def SSE1 : SubtargetFeature<"sse", "SSE">;
def SSE2 : SubtargetFeature<"sse2", "SSE2", [SSE1]>;
def SSE3 : SubtargetFeature<"sse3", "SSE3", [SSE2]>;
def SSSE3 : SubtargetFeature<"ssse3", "Supplemental SSE3", [SSE3]>;
def SSE41 : SubtargetFeature<"sse4.1", "SSE4.1", [SSSE3]>;
def SSE42 : SubtargetFeature<"sse4.2", "SSE4.2", [SSE41]>;
def SSE4A : SubtargetFeature<"sse4a", "AMD's SSE4a", [SSE3]>;
def CRC32 : SubtargetFeature<"crc32", "The CRC-32C instruction">;
def POPCNT : SubtargetFeature<"popcnt", "Counting set bits">;
def LZCNT : SubtargetFeature<"lzcnt", "Counting leading zeros">;
def BMI : SubtargetFeature<"bmi", "Bit manipulation">;
def BMI2 : SubtargetFeature<"bmi2", "More bit manipulation">;
def MOVBE : SubtargetFeature<"movbe", "Big-endian loads and stores">;
def ADX : SubtargetFeature<"adx", "Additions with two carry chains">;
def PRFCHW : SubtargetFeature<"prfchw", "Prefetching for a write">;
def AES : SubtargetFeature<"aes", "AES rounds", [SSE2]>;
def PCLMUL : SubtargetFeature<"pclmul", "Carry-less multiplication", [SSE2]>;
def SHA : SubtargetFeature<"sha", "SHA-1 and SHA-256 rounds", [SSE2]>;
def AVX : SubtargetFeature<"avx", "AVX", [SSE42]>;
def AVX2 : SubtargetFeature<"avx2", "AVX2", [AVX]>;
def FMA : SubtargetFeature<"fma", "Fused multiply-add", [AVX]>;
def FMA4 : SubtargetFeature<"fma4", "AMD's fused multiply-add", [AVX, SSE4A]>;
def F16C : SubtargetFeature<"f16c", "Half-precision conversions", [AVX]>;
def AVX512F : SubtargetFeature<"avx512f", "The foundation of AVX-512", [AVX2, FMA, F16C]>;
def SoftFloat : SubtargetFeature<"soft-float", "Floating point is done by library calls">;

def In64BitMode : FeaturePredicate<[Mode64]>;
def Not64BitMode : FeaturePredicate<[], [Mode64]>;
foreach feature = [X87, CX8, CX16, CMOV, SSE1, SSE2, SSE3, SSSE3, SSE41, SSE42, CRC32, POPCNT, LZCNT, BMI, BMI2, MOVBE, PRFCHW, AVX,
                   AVX2, MMX, FXSR, XSAVE, SSE4A, ADX, AES, PCLMUL, SHA, FMA, FMA4, F16C] in {
  def Has # feature : FeaturePredicate<[feature]>;
  def No # feature : FeaturePredicate<[], [feature]>;
}

multiclass Processors<list<string> names, list<SubtargetFeature> features> {
  foreach name = names in def : ProcessorModel<name, features>;
}

defvar pentium2 = [X87, CX8, CMOV, MMX, FXSR];
defvar level1 = pentium2 # [SSE2];
defvar core2 = level1 # [SSSE3, CX16, SAHF];
defvar level2 = core2 # [SSE42, CRC32, POPCNT];
defvar sandyBridge = level2 # [AVX, PCLMUL, XSAVE];
defvar level3 = level2 # [AVX2, BMI, BMI2, F16C, FMA, LZCNT, MOVBE, XSAVE];
defvar broadwell = level3 # [PCLMUL, ADX, PRFCHW];
defvar skylake = broadwell # [AES];
defvar barcelona = level1 # [SSE4A, CX16, SAHF, LZCNT, POPCNT, PRFCHW];
defvar bulldozer = barcelona # sandyBridge # [AES, FMA4];
defvar zen = skylake # [SSE4A, SHA];

defm : Processors<["i386", "i486"], [X87]>;
defm : Processors<["generic", "i586", "pentium"], [X87, CX8]>;
defm : Processors<["pentium-mmx", "k6", "k6-2", "k6-3", "geode", "c3", "winchip-c6", "winchip2", "pentium_mmx"], [X87, CX8, MMX]>;
defm : Processors<["i686", "pentiumpro", "pentium_pro"], [X87, CX8, CMOV]>;
defm : Processors<["pentium2", "athlon", "athlon-tbird", "pentium_ii"], pentium2>;
defm : Processors<["pentium3", "pentium3m", "athlon-xp", "athlon-4", "athlon-mp", "c3-2", "pentium_iii", "pentium_iii_no_xmm_regs"],
                   pentium2 # [SSE1]>;
defm : Processors<["x86-64", "pentium4", "pentium4m", "pentium-m", "k8", "opteron", "athlon64", "athlon-fx", "pentium_4", "pentium_m"],
                   level1>;
defm : Processors<["prescott", "yonah", "k8-sse3", "opteron-sse3", "athlon64-sse3", "pentium_4_sse3"], level1 # [SSE3]>;
defm : Processors<["nocona"], level1 # [SSE3, CX16]>;
defm : Processors<["core2", "core_2_duo_ssse3"], core2>;
defm : Processors<["atom", "bonnell"], core2 # [MOVBE]>;
defm : Processors<["penryn", "core_2_duo_sse4_1"], core2 # [SSE41]>;
defm : Processors<["x86-64-v2", "nehalem", "corei7", "core_i7_sse4_2"], level2>;
defm : Processors<["westmere", "core_aes_pclmulqdq"], level2 # [PCLMUL]>;
defm : Processors<["silvermont", "slm", "atom_sse4_2"], level2 # [PCLMUL, MOVBE, PRFCHW]>;
defm : Processors<["goldmont", "goldmont-plus", "tremont", "goldmont_plus", "atom_sse4_2_movbe"],
                   level2 # [PCLMUL, MOVBE, PRFCHW, AES, SHA, XSAVE]>;
defm : Processors<["sandybridge", "corei7-avx", "core_2nd_gen_avx"], sandyBridge>;
defm : Processors<["ivybridge", "core-avx-i", "core_3rd_gen_avx"], sandyBridge # [F16C]>;
defm : Processors<["x86-64-v3"], level3>;
defm : Processors<["haswell", "core-avx2", "core_4th_gen_avx", "core_4th_gen_avx_tsx"], level3 # [PCLMUL]>;
defm : Processors<["broadwell", "core_5th_gen_avx", "core_5th_gen_avx_tsx"], broadwell>;
defm : Processors<["skylake"], skylake>;
defm : Processors<["alderlake", "raptorlake", "meteorlake", "arrowlake", "lunarlake", "pantherlake", "gracemont", "sierraforest",
                   "arrowlake-s", "arrowlake_s", "wildcatlake", "grandridge", "clearwaterforest"], skylake # [SHA]>;
defm : Processors<["x86-64-v4"], level3 # [AVX512F]>;
defm : Processors<["skylake-avx512", "skx", "cascadelake", "cooperlake", "knl", "knm", "skylake_avx512", "mic_avx512"],
                   skylake # [AVX512F]>;
defm : Processors<["cannonlake", "icelake-client", "icelake-server", "tigerlake", "rocketlake", "sapphirerapids", "emeraldrapids",
                   "graniterapids", "graniterapids-d", "graniterapids_d", "diamondrapids", "novalake", "icelake_client", "icelake_server"],
                   skylake # [AVX512F, SHA]>;
defm : Processors<["amdfam10", "barcelona"], barcelona>;
defm : Processors<["btver1"], barcelona # [SSSE3]>;
defm : Processors<["btver2"], barcelona # sandyBridge # [AES, BMI, F16C, MOVBE]>;
defm : Processors<["bdver1"], bulldozer>;
defm : Processors<["bdver2", "bdver3"], bulldozer # [BMI, F16C, FMA]>;
defm : Processors<["bdver4"], bulldozer # level3>;
defm : Processors<["znver1", "znver2", "znver3"], zen>;
defm : Processors<["znver4", "znver5"], zen # [AVX512F]>;
