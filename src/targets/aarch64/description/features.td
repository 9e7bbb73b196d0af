// The instruction set's extensions, and the processors that -mcpu names.

def FP : SubtargetFeature<"fp-armv8", "Floating point">;
def NEON : SubtargetFeature<"neon", "Advanced SIMD", [FP]>;
def CRC : SubtargetFeature<"crc", "CRC-32 checksums">;
def LSE : SubtargetFeature<"lse", "Atomic operations in one instruction">;
def ReserveX18 : SubtargetFeature<"reserve-x18", "X18 belongs to the platform">;
// Only intrinsics and assembly use these.
def AES : SubtargetFeature<"aes", "AES and long polynomial products", [NEON]>;
def SHA2 : SubtargetFeature<"sha2", "SHA-1 and SHA-256", [NEON]>;
def Crypto : SubtargetFeature<"crypto", "AES and SHA", [AES, SHA2]>;
def RDM : SubtargetFeature<"rdm", "Rounding doubling products that accumulate", [NEON]>;
def DotProd : SubtargetFeature<"dotprod", "Dot products", [NEON]>;
def LOR : SubtargetFeature<"lor", "Limited ordering">;
def RCPC : SubtargetFeature<"rcpc", "Weaker acquiring loads">;
def PAuth : SubtargetFeature<"pauth", "Signed return addresses">;
def BTI : SubtargetFeature<"bti", "Marked branch targets">;

def V8_1A : SubtargetFeature<"v8.1a", "Armv8.1-A", [CRC, LSE, RDM, LOR]>;
foreach n = 2...9 in
  def V8_ # n # A : SubtargetFeature<"v8." # n # "a", "Armv8." # n # "-A", [!cast<SubtargetFeature>("V8_" # !sub(n, 1) # "A")] #
                                     !cond(!eq(n, 3): [RCPC, PAuth], !eq(n, 4): [DotProd], !eq(n, 5): [BTI], true: []<SubtargetFeature>)>;
def V9A : SubtargetFeature<"v9a", "Armv9-A", [V8_5A]>;
foreach n = 1...6 in def V9_ # n # A : SubtargetFeature<"v9." # n # "a", "Armv9." # n # "-A", [V9A]>;

foreach feature = [CRC, LSE, AES, SHA2, RDM, DotProd, LOR, RCPC, PAuth, BTI] in def "Has" # feature : FeaturePredicate<[feature]>;

foreach name = ["generic", "cyclone", "apple-a7", "apple-a8", "apple-a9"] in def : ProcessorModel<name, [NEON]>;
foreach name = ["cortex-a34", "cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73", "apple-a10", "falkor", "kryo",
                "thunderx", "thunderxt81", "thunderxt83", "thunderxt88", "exynos-m3"] in
  def : ProcessorModel<name, [Crypto, CRC]>;
foreach name = !foreach(n, [55, 65, 75, 76, 77, 78, 320, 510, 520, 710, 715, 720, 725], "cortex-a" # n) #
               !foreach(n, [1, 2, 3, 4, 925], "cortex-x" # n) # !foreach(n, ["e1", "n1", "n2", "n3", "v1", "v2", "v3"], "neoverse-" # n) #
               !foreach(n, !range(11, 20), "apple-a" # n) # !foreach(n, !range(1, 6), "apple-m" # n) #
               !foreach(n, !range(4, 11), "apple-s" # n) # !foreach(n, ["nano", "pro", "premium", "ultra"], "c1-" # n) #
               !foreach(n, ["a65ae", "a76ae", "a78ae", "a78c", "a520ae", "a720ae", "r82", "r82ae", "x1c"], "cortex-" # n) #
               ["a64fx", "ampere1", "ampere1a", "ampere1b", "ampere1c", "carmel", "cobalt-100", "exynos-m4", "exynos-m5", "fujitsu-monaka",
                "gb10", "grace", "neoverse-512tvb", "neoverse-v3ae", "olympus", "oryon-1", "saphira", "thunderx2t99", "thunderx3t110",
                "tsv110"] in
  def : ProcessorModel<name, [Crypto, V8_1A, RCPC, DotProd]>;
