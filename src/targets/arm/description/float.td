// VFP. A register's number is split into four bits and one: the lowest of a single's, and the highest of a double's.

class Precision<string name, RegisterClass rc, ValueType type> {
  string Name = name;
  RegisterClass RC = rc;
  ValueType VT = type;
  bit IsDouble = !eq(type.Size, 64);
  string Suffix = ".f" # type.Size;
}
def Single : Precision<"S", SPR, f32>;
def Double : Precision<"D", DPR, f64>;
defvar precisions = [Single, Double];

// The fields of up to three registers, each with its four bits above its one.
class FloatRegisters<Precision result, Precision source = result> {
  bits<5> Fd;
  bits<5> Fn;
  bits<5> Fm;
  bits<5> d = !if(result.IsDouble, {Fd{3...0}, Fd{4}}, Fd);
  bits<5> n = !if(source.IsDouble, {Fn{3...0}, Fn{4}}, Fn);
  bits<5> m = !if(source.IsDouble, {Fm{3...0}, Fm{4}}, Fm);
}

class FloatOperation<bits<4> opcode, bit isDouble, dag results, dag sources, string mnemonic, string suffix, string operands,
                     Precision result, Precision source>
    : Conditional<results, sources, mnemonic, operands, suffix>, FloatRegisters<result, source> {
  let Body = {0b1110, opcode{3}, d{0}, opcode{2...1}, n{4...1}, d{4...1}, 0b101, isDouble, n{0}, opcode{0}, m{0}, 0b0, m{4...1}};
}

// The form for doubles follows the one for singles.
multiclass FloatBinary<bits<4> opcode, string mnemonic, bit accumulates = false> {
  foreach t = precisions in
    def t.Name
        : FloatOperation<opcode, t.IsDouble, (outs t.RC:$Fd), !con(!if(accumulates, (ins t.RC:$old), (ins)), (ins t.RC:$Fn, t.RC:$Fm)),
                                mnemonic, t.Suffix, "$Fd, $Fn, $Fm", t, t> {
      let Constraints = !if(accumulates, "$old = $Fd", "");
    }
  if !not(accumulates) then foreach t = precisions in
    def : FloatOperation<opcode, t.IsDouble, (outs t.RC:$Fd), (ins t.RC:$Fm), mnemonic, t.Suffix, "$Fd, $Fm", t, t>,
        ParserOnly { let n = d; }
}
defm VMLA : FloatBinary<0, "vmla", true>;
defm VMLS : FloatBinary<1, "vmls", true>;
defm VNMLS : FloatBinary<2, "vnmls", true>;
defm VNMLA : FloatBinary<3, "vnmla", true>;
defm VMUL : FloatBinary<4, "vmul">;
defm VNMUL : FloatBinary<5, "vnmul">;
defm VADD : FloatBinary<6, "vadd">;
defm VSUB : FloatBinary<7, "vsub">;
defm VDIV : FloatBinary<8, "vdiv">;
let Predicates = [HasVFP4] in {
  defm VFNMS : FloatBinary<10, "vfnms", true>;
  defm VFNMA : FloatBinary<11, "vfnma", true>;
  defm VFMA : FloatBinary<12, "vfma", true>;
  defm VFMS : FloatBinary<13, "vfms", true>;
}

// The field of the first source says which operation it is.
class FloatUnary<bits<5> kind, bit isDouble, string mnemonic, string suffix, Precision result, Precision source,
                 dag results = (outs result.RC:$Fd), dag sources = (ins source.RC:$Fm), string operands = "$Fd, $Fm">
    : FloatOperation<15, isDouble, results, sources, mnemonic, suffix, operands, result, source> {
  let n = kind;
}
multiclass SameFormat<bits<5> kind, string mnemonic> {
  foreach t = precisions in def t.Name : FloatUnary<kind, t.IsDouble, mnemonic, t.Suffix, t, t>;
}
defm VMOV : SameFormat<0, "vmov">;
defm VABS : SameFormat<1, "vabs">;
defm VNEG : SameFormat<2, "vneg">;
defm VSQRT : SameFormat<3, "vsqrt">;

let Constraints = "$old = $Fd", Uses = [CPSR], isCodeGenOnly = true, isCommutable = true in
  foreach t = precisions in
    def VMOVCC # t.Name : FloatUnary<0, t.IsDouble, "vmov", t.Suffix, t, t, (outs t.RC:$Fd), (ins t.RC:$old, t.RC:$Fm)>;

let Defs = [FPSCR] in {
  foreach t = precisions in def VCMP # t.Name : FloatUnary<8, t.IsDouble, "vcmp", t.Suffix, t, t, (outs), (ins t.RC:$Fd, t.RC:$Fm)>;
  foreach t = precisions in
    def VCMPZ # t.Name : FloatUnary<10, t.IsDouble, "vcmp", t.Suffix, t, t, (outs), (ins t.RC:$Fd), "$Fd, #0"> { let m = 0; }
}
let Defs = [CPSR], Uses = [FPSCR] in def FMSTAT : Conditional<(outs), (ins), "vmrs", "APSR_nzcv, fpscr"> { let Body = 0xEF1FA10; }

def VCVTDS : FloatUnary<15, 0, "vcvt", ".f64.f32", Double, Single>;
def VCVTSD : FloatUnary<15, 1, "vcvt", ".f32.f64", Single, Double>;
let Predicates = [HasFP16] in {
  def VCVTBSH : FloatUnary<4, 0, "vcvtb", ".f32.f16", Single, Single>;
  def VCVTBHS : FloatUnary<6, 0, "vcvtb", ".f16.f32", Single, Single>;
}
// An integer is in a single-precision register. Conversions to one round towards zero.
foreach t = precisions in {
  def VUITO # t.Name : FloatUnary<16, t.IsDouble, "vcvt", t.Suffix # ".u32", t, Single>;
  def VSITO # t.Name : FloatUnary<17, t.IsDouble, "vcvt", t.Suffix # ".s32", t, Single>;
  def VTOUI # t.Name : FloatUnary<25, t.IsDouble, "vcvt", ".u32" # t.Suffix, Single, t>;
  def VTOSI # t.Name : FloatUnary<27, t.IsDouble, "vcvt", ".s32" # t.Suffix, Single, t>;
}

// A sign, three bits of exponent and four of fraction.
def float_imm : FieldOperand<i32, 8> { let PrintMethod = "float"; }
foreach t = precisions in
  def VCONST # t.Name : FloatOperation<14, t.IsDouble, (outs t.RC:$Fd), (ins float_imm:$value), "vmov", t.Suffix, "$Fd, $value", t, t> {
    bits<8> value;
    let n = {value{7...4}, 0b0};
    let m = {value{3...0}, 0b0};
    let isReMaterializable = true;
  }

//===--- Transfers ---===//

class SingleTransfer<bit toCore, dag results, dag sources, string operands, string suffix = "">
    : Conditional<results, sources, "vmov", operands, suffix>, FloatRegisters<Single> {
  bits<4> Rt;
  let Body = {0b1110000, toCore, n{4...1}, Rt, 0b1010, n{0}, 0b0010000};
}
def VMOVSR : SingleTransfer<0, (outs SPR:$Fn), (ins GPR:$Rt), "$Fn, $Rt">;
def VMOVRS : SingleTransfer<1, (outs GPR:$Rt), (ins SPR:$Fn), "$Rt, $Fn">;

class DoubleTransfer<bit toCore, dag results, dag sources, string operands>
    : Conditional<results, sources, "vmov", operands>, FloatRegisters<Double> {
  bits<4> Rt;
  bits<4> Rt2;
  let Body = {0b1100010, toCore, Rt2, Rt, 0b101100, m{0}, 0b1, m{4...1}};
}
def VMOVDRR : DoubleTransfer<0, (outs DPR:$Fm), (ins GPR:$Rt, GPR:$Rt2), "$Fm, $Rt, $Rt2">;
def VMOVRRD : DoubleTransfer<1, (outs GPR:$Rt, GPR:$Rt2), (ins DPR:$Fm), "$Rt, $Rt2, $Fm">;

// A base and a signed number of words, of 8 bits. The address must be a multiple of four.
def float_address : Address<"floatAddress">;
multiclass FloatAccess<bit isLoad, string mnemonic> {
  foreach t = precisions in
    def t.Name : Access<isLoad, (ins t.RC:$Fd), float_address, mnemonic, "$Fd">, FloatRegisters<t> {
      let Body = {0b1101, address{12}, d{0}, 0b0, isLoad, address{16...13}, d{4...1}, 0b101, t.IsDouble, address{7...0}};
    }
}
defm VLDR : FloatAccess<1, "vldr">;
defm VSTR : FloatAccess<0, "vstr">;

// The first register, and how many there are.
def double_list : Coded<"doubleList", (ops DPR, any_imm)>;
def single_list : Coded<"singleList", (ops SPR, any_imm)>;
class FloatStackList<bits<5> opcode, bit isLoad, string mnemonic>
    : Conditional<(outs), (ins double_list:$registers), mnemonic, "$registers"> {
  bits<13> registers;
  let Body = {opcode, registers{12}, 0b1, isLoad, 0b1101, registers{11...8}, 0b1011, registers{7...1}, 0};
  let hasSideEffects = true;
}
def VPUSH : FloatStackList<0b11010, 0, "vpush">;
def VPOP : FloatStackList<0b11001, 1, "vpop">;

//===--- For assembly only ---===//

// `mode` is 2 to go up from the base, 3 to write it back too, and 5 to go down and write it back.
class FloatMultiple<bits<3> mode, bit isLoad, Precision t, string mnemonic, bit hasBase = true, bit isOdd = false>
    : Word<!con(!if(hasBase, (ins GPR:$Rn), (ins)), (ins !if(t.IsDouble, double_list, single_list):$registers)), mnemonic,
           !if(hasBase, "$Rn" # !if(mode{0}, "!", "") # ", ", "") # "$registers"> {
  bits<13> registers;
  let Body = {0b110, mode{2...1}, !if(isOdd, 0b0, registers{12}), mode{0}, isLoad, !if(hasBase, Rn, 0b1101), registers{11...8}, 0b101,
              t.IsDouble, registers{7...1}, !if(t.IsDouble, isOdd, registers{0})};
}
foreach isLoad = [false, true] in {
  foreach mode = [2, 3, 5] in {
    defvar stem = !if(isLoad, "ldm", "stm") # !if(!eq(mode, 5), "db", "ia");
    foreach t = precisions in def : FloatMultiple<mode, isLoad, t, "v" # stem>;
    def : FloatMultiple<mode, isLoad, Double, "f" # stem # "x", isOdd = true>;
  }
  def : FloatMultiple<!if(isLoad, 3, 5), isLoad, Single, !if(isLoad, "vpop", "vpush"), false>;
}

// How many of an integer's bits are a fraction.
foreach size = [16, 32] in def fraction # size : Coded<"fraction" # size> { let PrintMethod = "immediate"; }
def double_lane : NamedField<1, "lane">;
def NextSPR : RegisterOperand<SPR>, DecodedBy<"nextRegister">;
defvar floatSystem = ["fpsid", "fpscr", "", "", "", "mvfr2", "mvfr1", "mvfr0", "fpexc", "fpinst", "fpinst2"];

let isAsmOnly = true in {
  foreach t = precisions in {
    def : FloatUnary<9, t.IsDouble, "vcmpe", t.Suffix, t, t, (outs), (ins t.RC:$Fd, t.RC:$Fm)>;
    def : FloatUnary<11, t.IsDouble, "vcmpe", t.Suffix, t, t, (outs), (ins t.RC:$Fd), "$Fd, #0"> { let m = 0; }
    def : FloatUnary<24, t.IsDouble, "vcvtr", ".u32" # t.Suffix, Single, t>;
    def : FloatUnary<26, t.IsDouble, "vcvtr", ".s32" # t.Suffix, Single, t>;
    foreach toInteger = [false, true] in foreach isUnsigned = [false, true] in foreach size = [16, 32] in {
      defvar integer = !if(isUnsigned, ".u", ".s") # size;
      def : FloatUnary<{1, toInteger, 1, isUnsigned, !eq(size, 32)}, t.IsDouble, "vcvt",
                       !if(toInteger, integer # t.Suffix, t.Suffix # integer), t, t,
                       (outs t.RC:$Fd), (ins Again<t.RC>:$again, !cast<Operand>("fraction" # size):$fraction), "$Fd, $again, $fraction"> {
        bits<5> fraction;
        let m = fraction;
      }
    }
  }
  let Predicates = [HasFP16] in {
    def : FloatUnary<5, 0, "vcvtt", ".f32.f16", Single, Single>;
    def : FloatUnary<7, 0, "vcvtt", ".f16.f32", Single, Single>;
  }
  def : FloatUnary<0, 0, "vmov", "", Single, Single>, ParserOnly;

  foreach toCore = [false, true] in {
    def : Word<(ins SPR:$Fm, NextSPR:$Fm2, GPR:$Rd, GPR:$Rn), "vmov", !if(toCore, "$Rd, $Rn, $Fm, $Fm2", "$Fm, $Fm2, $Rd, $Rn")>,
          FloatRegisters<Single> {
      let Body = {0b1100010, toCore, Rn, Rd, 0b101000, m{0}, 0b1, m{4...1}};
    }
    foreach suffix = [".32", ""] in
      def : Word<(ins DPR:$Fn, double_lane:$lane, GPR:$Rd), "vmov", !if(toCore, "$Rd, $Fn$lane", "$Fn$lane, $Rd"), suffix = suffix>,
            FloatRegisters<Double> {
        bit lane;
        let Body = {0b111000, lane, toCore, n{4...1}, Rd, 0b1011, n{0}, 0b0010000};
        let isAsmParserOnly = !empty(suffix);
      }
    foreach n = !range(floatSystem) in foreach name = [floatSystem[n]] in
      if !and(!ne(name, ""), !or(toCore, !ne(!substr(name, 0, 1), "m"))) then
      def : Word<(ins GPR:$Rd), !if(toCore, "vmrs", "vmsr"), !if(toCore, "$Rd, " # name, name # ", $Rd")>, NeverPC<0xF000> {
        let Body = {0b1110111, toCore, !cast<bits<4>>(n), Rd, 0b101000010000};
        let IgnoredBits = 0xEF;
      }
  }
  let isAsmParserOnly = true in {
    def : SingleTransfer<0, (outs SPR:$Fn), (ins GPR:$Rt), "$Fn, $Rt", ".f32">;
    def : SingleTransfer<1, (outs GPR:$Rt), (ins SPR:$Fn), "$Rt, $Fn", ".f32">;
    def : Word<(ins), "fmstat", ""> { let Body = 0xEF1FA10; }
  }
}
