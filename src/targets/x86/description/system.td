// Instructions that only assembly asks for: prefixes, strings, system instructions and cryptography.

class Written<int opcode, Format format, dag operands, string mnemonic> : I<opcode, format, (outs), operands, mnemonic>, SideEffects, NoFold;
class SizedWritten<Width w, int opcode, Format format, dag operands, string mnemonic>
    : SizedI<w, opcode, format, (outs), operands, mnemonic>, SideEffects, NoFold;

// Opcodes that follow one another. An empty name leaves one out.
multiclass Bares<int first, list<string> names> {
  foreach n = !range(names) in if !not(!empty(names[n])) then def !toupper(names[n]) : Bare<!add(first, n), names[n]>;
}

multiclass FixedBytes<int opcode, int first, list<string> names> {
  foreach n = !range(names) in if !not(!empty(names[n])) then def !toupper(names[n]) : Bare<opcode, names[n], Fixed<!add(first, n)>>, TB;
}

// Digits that follow one another.
multiclass MemoryGroup<int opcode, int first, list<string> names, string ending = ""> {
  foreach n = !range(names) in if !not(!empty(names[n])) then
    def !toupper(names[n]) # ending # m : Written<opcode, M<!add(first, n)>, (ins anymem:$address), names[n] # ending>;
}

def LOCK_PREFIX : Bare<0xF0, "lock">;
def REPNE_PREFIX : Bare<0xF2, "repne">;
def REP_PREFIX : Bare<0xF3, "rep">;
foreach n = 0...5 in let Predicates = !if(!or(!eq(n, 0), !eq(n, 2)), [Not64BitMode], []<FeaturePredicate>) in
  def !toupper(segments[n]) # _PREFIX : Bare<[0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65][n], !tolower(segments[n])>;

foreach w = allWidths in {
  defvar n = w.Bits;
  defvar intelSuffix = !if(!eq(n, 32), "d", w.Suffix);
  defvar strings = ["movs", "cmps", "", "stos", "lods", "scas"];
  foreach i = [0, 1, 3, 4, 5] in
    def !toupper(strings[i]) # n : SizedWritten<w, !add(0xA4, i, i, w.Odd), Raw, (ins), strings[i] # "{|" # intelSuffix # "}">;
  def XADD # n # rr : SizedWritten<w, !add(0xC0, w.Odd), MR, (ins w.RC:$a, w.RC:$b), "xadd">, TB;
  def XADD # n # rm : SizedWritten<w, !add(0xC0, w.Odd), MR, (ins w.Mem:$update, w.RC:$b), "xadd">, TB;
  def CMPXCHG # n # rr : SizedWritten<w, !add(0xB0, w.Odd), MR, (ins w.RC:$a, w.RC:$b), "cmpxchg">, TB;
  def CMPXCHG # n # rm : SizedWritten<w, !add(0xB0, w.Odd), MR, (ins w.Mem:$update, w.RC:$b), "cmpxchg">, TB;
  if !lt(n, 64) then {
    defvar a = "%" # w.A.AsmName;
    def IN # n # ri : SizedWritten<w, !add(0xE4, w.Odd), Raw, (ins u8imm:$imm), "in">, Prints<[a, "$imm"]>;
    def OUT # n # ir : SizedWritten<w, !add(0xE6, w.Odd), Raw, (ins u8imm:$imm), "out">, Prints<["$imm", a]>;
    def IN # n # rr : SizedWritten<w, !add(0xEC, w.Odd), Raw, (ins), "in">, Prints<[a, "%dx"]>;
    def OUT # n # rr : SizedWritten<w, !add(0xEE, w.Odd), Raw, (ins), "out">, Prints<["%dx", a]>;
  }
}
def CMPXCHG8B : Written<0xC7, M<1>, (ins i64mem:$update), "cmpxchg8b">, TB;
def CMPXCHG16B : Written<0xC7, M<1>, (ins i128mem:$update), "cmpxchg16b">, TB, REX_W;

foreach w = wordWidths in {
  defvar n = w.Bits;
  def NOOP # n # m : SizedWritten<w, 0x1F, M<0>, (ins w.Mem:$address), "nop">, TB;
  def NOOP # n # r : SizedWritten<w, 0x1F, M<0>, (ins w.RC:$a), "nop">, TB;
  def RDRAND # n # r : SizedWritten<w, 0xC7, M<6>, (ins w.RC:$a), "rdrand">, TB, Suffixed<"">;
  def RDSEED # n # r : SizedWritten<w, 0xC7, M<7>, (ins w.RC:$a), "rdseed">, TB, Suffixed<"">;
  def MOV # n # rs : SizedWritten<w, 0x8C, MR, (ins w.RC:$a, SEGMENT_REG:$b), "mov">;
  def MOV # n # sr : SizedWritten<w, 0x8E, RM, (ins SEGMENT_REG:$a, w.RC:$b), "mov"> { let OpSize16 = false; }
}
def MOV16ms : Written<0x8C, MR, (ins i16mem:$store, SEGMENT_REG:$b), "mov">, Suffixed<"w">;
def MOV16sm : Written<0x8E, RM, (ins SEGMENT_REG:$a, i16mem:$load), "mov">, Suffixed<"w">;
def PUSH16r : SizedWritten<W16, 0x50, AddReg, (ins GR16:$a), "push">;
def POP16r : SizedWritten<W16, 0x58, AddReg, (ins GR16:$a), "pop">;

foreach w = longWidths in {
  defvar n = w.Bits;
  defvar bases = ["rdfsbase", "rdgsbase", "wrfsbase", "wrgsbase"];
  foreach i = 0...3 in
    def !toupper(bases[i]) # n : SizedWritten<w, 0xAE, M<i>, (ins w.RC:$a), bases[i]>, TB, XS, Suffixed<"">, Requires<[In64BitMode]>;
  defvar carries = ["adcx", "adox"];
  foreach i = 0...1 in let Map = 2, Prefix = !add(i, 1) in {
    def !toupper(carries[i]) # n # rr : SizedWritten<w, 0xF6, RM, (ins w.RC:$a, w.RC:$b), carries[i]>;
    def !toupper(carries[i]) # n # rm : SizedWritten<w, 0xF6, RM, (ins w.RC:$a, w.Mem:$load), carries[i]>;
  }
}

def INT : Written<0xCD, Raw, (ins u8imm:$imm), "int">;
def IRET32 : Bare<0xCF, "{iretl|iretd}">;
def IRET64 : Bare<0xCF, "iretq">, REX_W;
def SYSRET64 : Bare<0x07, "sysretq">, TB, REX_W;
def XTEST : Bare<0x01, "xtest", Fixed<0xD6>>, TB;
def EMMS : Bare<0x77, "emms">, TB;
def VZEROALL : Bare<0x77, "vzeroall">, TB, VEX_L;
def PUSHA32 : Bare<0x60, "{pushal|pushad}">, Requires<[Not64BitMode]>;
def POPA32 : Bare<0x61, "{popal|popad}">, Requires<[Not64BitMode]>;
defm "" : Bares<0xF5, ["cmc", "", "", "clc", "stc", "cli", "sti", "cld", "std"]>;
defm "" : Bares<0x05, ["syscall", "clts", "", "invd", "wbinvd"]>, TB;
defm "" : Bares<0x30, ["wrmsr", "", "rdmsr", "rdpmc", "sysenter"]>, TB;
defm "" : FixedBytes<0x01, 0xC8, ["monitor", "mwait", "clac", "stac"]>;
defm "" : FixedBytes<0x01, 0xD1, ["xsetbv", "", "", "", "xend"]>;
defm "" : FixedBytes<0x01, 0xE8, ["serialize", "", "", "", "", "", "rdpkru", "wrpkru"]>;
defm "" : FixedBytes<0x01, 0xF8, ["swapgs"]>;
defm "" : MemoryGroup<0x01, 7, ["invlpg"]>, TB;
defm "" : MemoryGroup<0xAE, 6, ["clwb", "clflushopt"]>, TB, PD;
foreach ending = ["", "64"] in let W = !not(!empty(ending)), Map = 1 in {
  defm "" : MemoryGroup<0xAE, 0, ["fxsave", "fxrstor", "", "", "xsave", "xrstor", "xsaveopt"], ending>;
  defm "" : MemoryGroup<0xC7, 3, ["xrstors", "xsavec", "xsaves"], ending>;
}
defm "" : MemoryGroup<0xD9, 4, ["fldenv", "", "fnstenv"]>;
defm "" : MemoryGroup<0xDD, 4, ["frstor", "", "fnsave"]>;
def FNOP : Bare<0xD9, "fnop", Fixed<0xD0>>;

let Foldable = false in {
  defm AES : Packed<0xDB, ["IMC", "ENC", "ENCLAST", "DEC", "DECLAST"]>, T8, PD;
  defm AESKEYGENASSIST : FunctionImm<0xDF, "aeskeygenassist">, TA, PD;
  defm PCLMULQDQ : BinaryImm<0x44, "pclmulqdq">, TA, PD;
  defm SHA1 : Packed<0xC8, ["NEXTE", "MSG1", "MSG2"]>, T8;
  defm SHA256 : Packed<0xCC, ["MSG1", "MSG2"]>, T8;
  defm SHA256RNDS2 : BlendByMask<0xCB, "sha256rnds2">;
  defm SHA1RNDS4 : BinaryImm<0xCC, "sha1rnds4">, TA;
}
