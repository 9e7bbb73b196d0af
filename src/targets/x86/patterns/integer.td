// Scalar integer patterns. Narrow values live in 32-bit registers whose other bits are undefined, and are computed there when
// that gives the same low bits: writing part of a register would wait for its old value.

class Named<string name> { Instruction I = !cast<Instruction>(name); }

def simm32 : ImmLeaf<i64, [{ return Imm === (Imm | 0); }]>;
def uimm32 : ImmLeaf<i64, [{ return Imm === Imm >>> 0; }], SDNodeXForm<imm, [{ return Imm | 0; }]>>;

class IntegerType<Width w, ValueType type, SDPatternOperator immediate, Width computed = w> {
  string N = !cast<string>(w.Bits);
  string I = w.I;
  ValueType VT = type;
  // The constants that an instruction of this width can hold.
  SDPatternOperator Imm = immediate;
  // The width of its register-to-register arithmetic.
  string Wide = !cast<string>(computed.Bits);
}

def Int8 : IntegerType<W8, i8, imm, W32>;
def Int16 : IntegerType<W16, i16, imm, W32>;
def Int32 : IntegerType<W32, i32, imm>;
def Int64 : IntegerType<W64, i64, simm32>;
defvar integers = [Int8, Int16, Int32, Int64];
defvar words = [Int32, Int64];

//===--- Constants ---===//

foreach t = [Int8, Int16, Int32] in def : Pat<(t.VT imm:$k), (MOV32ri imm:$k)>;
let AddedComplexity = 1 in def : Pat<(i64 uimm32:$k), (MOV32ri uimm32:$k)>;
def : Pat<(i64 simm32:$k), (MOV64ri32 imm:$k)>;
def : Pat<(i64 imm:$k), (MOV64ri imm:$k)>;

//===--- Loads, stores and extensions ---===//

// An ordinary move is atomic, and ordered enough for all but a sequentially consistent store.
def anyload : PatFrags<(ops node:$address), [(ld node:$address), (atomic_load node:$address)]>;
def weak_atomic_store : PatFrag<(ops node:$value, node:$address), (atomic_store node:$value, node:$address)> {
  let IsAtomicOrderingSequentiallyConsistent = false;
}

class LoadOf<ValueType memory> : PatFrag<(ops node:$address), (anyload node:$address)> { let MemoryVT = memory; }
class ZeroExtendingLoadOf<ValueType memory> : LoadOf<memory> { let IsZeroExtLoad = true; }
class SignExtendingLoadOf<ValueType memory> : LoadOf<memory> { let IsSignExtLoad = true; }
class StoreOf<ValueType memory> : PatFrags<(ops node:$value, node:$address),
                                           [(st node:$value, node:$address), (weak_atomic_store node:$value, node:$address)]> {
  let MemoryVT = memory;
}

foreach m = integers in {
  def : Pat<(StoreOf<m.VT> iAny:$value, addr:$p), (Named<"MOV" # m.N # "mr">.I addr:$p, $value)>;
  def : Pat<(StoreOf<m.VT> (m.VT m.Imm:$k), addr:$p), (Named<"MOV" # m.N # "m" # m.I>.I addr:$p, imm:$k)>;
}

def : Pat<(i64 (LoadOf<i64> addr:$p)), (MOV64rm addr:$p)>;

foreach m = [Int8, Int16, Int32] in {
  defvar zeroExtending = Named<!if(!eq(m.N, "32"), "MOV32rm", "MOVZX32rm" # m.N)>.I;
  def : Pat<(iAny (LoadOf<m.VT> addr:$p)), (zeroExtending addr:$p)>;
  def : Pat<(i64 (SignExtendingLoadOf<m.VT> addr:$p)), (Named<"MOVSX64rm" # m.N>.I addr:$p)>;
  if !ne(m.N, "32") then {
    // For the types that the rule above leaves.
    def : Pat<(iAny (SignExtendingLoadOf<m.VT> addr:$p)), (Named<"MOVSX32rm" # m.N>.I addr:$p)>;
    // No pass makes a G_ZEXTLOAD of 32 bits, since a plain load clears the rest.
    def : Pat<(iAny (ZeroExtendingLoadOf<m.VT> addr:$p)), (zeroExtending addr:$p)>;
  }
  foreach t = integers in if !gt(t.VT.Size, m.VT.Size) then {
    defvar signExtend = "MOVSX" # t.Wide;
    def : Pat<(t.VT (zext (m.VT (load addr:$p)))), (zeroExtending addr:$p)>;
    def : Pat<(t.VT (sext (m.VT (load addr:$p)))), (Named<signExtend # "rm" # m.N>.I addr:$p)>;
    def : Pat<(t.VT (zext m.VT:$a)), (Named<!if(!eq(m.N, "32"), "MOV32rr", "MOVZX32rr" # m.N)>.I $a)>;
    def : Pat<(t.VT (sext m.VT:$a)), (Named<signExtend # "rr" # m.N>.I $a)>;
  }
}

//===--- Arithmetic ---===//

multiclass BinaryPatterns<SDNode op, string name> {
  foreach t = integers in {
    def : Pat<(op t.VT:$a, t.VT:$b), (Named<name # t.Wide # "rr">.I $a, $b)>;
    def : Pat<(op t.VT:$a, t.Imm:$k), (Named<name # t.Wide # "r" # t.I>.I $a, imm:$k)> {
      // Better a load and an immediate than a constant in a register and an operand in memory.
      let AddedComplexity = 20;
    }
    def : Pat<(op t.VT:$a, (load addr:$p)), (Named<name # t.N # "rm">.I $a, addr:$p)>;
    def : Pat<(store (op (load addr:$p), t.VT:$b), addr:$p), (Named<name # t.N # "mr">.I addr:$p, $b)>;
    def : Pat<(store (op (t.VT (load addr:$p)), t.Imm:$k), addr:$p), (Named<name # t.N # "m" # t.I>.I addr:$p, imm:$k)>;
  }
}

defm : BinaryPatterns<add, "ADD">;
defm : BinaryPatterns<sub, "SUB">;
defm : BinaryPatterns<and, "AND">;
defm : BinaryPatterns<or, "OR">;
defm : BinaryPatterns<xor, "XOR">;

let AddedComplexity = 30 in {
  foreach t = integers in {
    def : Pat<(not t.VT:$a), (Named<"NOT" # t.Wide # "r">.I $a)>;
    def : Pat<(ineg t.VT:$a), (Named<"NEG" # t.Wide # "r">.I $a)>;
    def : Pat<(add t.VT:$a, (ineg t.VT:$b)), (Named<"SUB" # t.Wide # "rr">.I $a, $b)>;
    def : Pat<(shl t.VT:$a, 1), (Named<"ADD" # t.Wide # "rr">.I $a, $a)>;
  }
  foreach t = words in {
    def : Pat<(and t.VT:$a, 0xff), (MOVZX32rr8 $a)>;
    def : Pat<(and t.VT:$a, 0xffff), (MOVZX32rr16 $a)>;
  }
  def : Pat<(and i64:$a, (ImmLeaf<i64, [{ return Imm === 0xffffffff; }]>)), (MOV32rr $a)>;
}
let AddedComplexity = 25 in def : Pat<(and i64:$a, uimm32:$k), (AND32ri $a, uimm32:$k)>;

multiclass ShiftPatterns<SDNode op, string name, bit keepsLowBits = false> {
  foreach t = integers in {
    defvar amount = ImmLeaf<t.VT, [{ return Imm >= 0 && Imm < 64; }]>;
    def : Pat<(op t.VT:$a, amount:$k), (Named<name # !if(keepsLowBits, t.Wide, t.N) # "ri">.I $a, imm:$k)>;
    def : Pat<(store (op (load addr:$p), amount:$k), addr:$p), (Named<name # t.N # "mi">.I addr:$p, imm:$k)>;
  }
}

defm : ShiftPatterns<shl, "SHL", true>;
defm : ShiftPatterns<srl, "SHR">;
defm : ShiftPatterns<sra, "SAR">;
defm : ShiftPatterns<rotl, "ROL">;
defm : ShiftPatterns<rotr, "ROR">;

foreach t = words in foreach m = [Int8, Int16, Int32] in if !gt(t.VT.Size, m.VT.Size) then {
  defvar unused = !sub(t.VT.Size, m.VT.Size);
  def : Pat<(sra (shl t.VT:$a, unused), unused), (Named<"MOVSX" # t.N # "rr" # m.N>.I $a)>;
}

foreach t = words in {
  defvar n = t.N;
  def : Pat<(mul t.VT:$a, t.VT:$b), (Named<"IMUL" # n # "rr">.I $a, $b)>;
  def : Pat<(mul t.VT:$a, (load addr:$p)), (Named<"IMUL" # n # "rm">.I $a, addr:$p)>;
  def : Pat<(mul t.VT:$a, t.Imm:$k), (Named<"IMUL" # n # "rr" # t.I>.I $a, imm:$k)>;
  def : Pat<(mul (t.VT (load addr:$p)), t.Imm:$k), (Named<"IMUL" # n # "rm" # t.I>.I addr:$p, imm:$k)>;

  def : Pat<(bswap t.VT:$a), (Named<"BSWAP" # n # "r">.I $a)>;
  def : Pat<(ctlz_zero_undef t.VT:$a), (XOR32ri (Named<"BSR" # n # "rr">.I $a), !sub(t.VT.Size, 1))>;
  // A processor without tzcnt runs it as bsf, which differs only for zero.
  def : Pat<(cttz_zero_undef t.VT:$a), (Named<"TZCNT" # n # "rr">.I $a)>;
  def : Pat<(ctpop t.VT:$a), (Named<"POPCNT" # n # "rr">.I $a)>, Requires<[HasPOPCNT]>;
  let Predicates = [HasLZCNT] in {
    def : Pat<(ctlz t.VT:$a), (Named<"LZCNT" # n # "rr">.I $a)>;
    def : Pat<(ctlz_zero_undef t.VT:$a), (Named<"LZCNT" # n # "rr">.I $a)>;
  }
  let Predicates = [HasBMI] in {
    def : Pat<(cttz t.VT:$a), (Named<"TZCNT" # n # "rr">.I $a)>;
    def : Pat<(and (not t.VT:$a), t.VT:$b), (Named<"ANDN" # n # "rr">.I $a, $b)>;
    def : Pat<(and t.VT:$a, (add t.VT:$a, -1)), (Named<"BLSR" # n # "rr">.I $a)>;
    def : Pat<(and t.VT:$a, (ineg t.VT:$a)), (Named<"BLSI" # n # "rr">.I $a)>;
    def : Pat<(xor t.VT:$a, (add t.VT:$a, -1)), (Named<"BLSMSK" # n # "rr">.I $a)>;
  }
  let Predicates = [HasBMI2] in {
    defvar lowBits = Named<"BZHI" # n # "rr">.I;
    def : Pat<(and t.VT:$a, (add (shl 1, t.VT:$count), -1)), (lowBits $a, $count)>;
    def : Pat<(and t.VT:$a, (not (shl -1, t.VT:$count))), (lowBits $a, $count)>;
    def : Pat<(and t.VT:$a, (srl -1, (sub t.VT.Size, t.VT:$count))), (lowBits $a, $count)>;
    defvar amount = ImmLeaf<t.VT, [{ return Imm >= 0 && Imm < 64; }]>;
    defvar reversed = SDNodeXForm<imm, "return -Imm & " # !sub(t.VT.Size, 1) # ";">;
    def : Pat<(rotr t.VT:$a, amount:$k), (Named<"RORX" # n # "ri">.I $a, imm:$k)>;
    def : Pat<(rotl t.VT:$a, amount:$k), (Named<"RORX" # n # "ri">.I $a, (reversed $k))>;
  }
  let Predicates = [HasMOVBE] in {
    def : Pat<(bswap (t.VT (load addr:$p))), (Named<"MOVBE" # n # "rm">.I addr:$p)>;
    def : Pat<(store (bswap t.VT:$a), addr:$p), (Named<"MOVBE" # n # "mr">.I addr:$p, $a)>;
  }
}

//===--- Control ---===//

def : Pat<(brind i64:$target), (JMP64r $target)>, Requires<[In64BitMode]>;
def : Pat<(brind i32:$target), (JMP32r $target)>, Requires<[Not64BitMode]>;
def : Pat<(trap), (TRAP)>;
def : Pat<(debugtrap), (INT3)>;
