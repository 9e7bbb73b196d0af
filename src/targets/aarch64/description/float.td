// Scalar floating point.

class Precision<string name, ValueType type, RegisterClass regClass, bits<2> number> {
  string Name = name;
  ValueType VT = type;
  RegisterClass RC = regClass;
  bits<2> Code = number;
}

def Half : Precision<"H", f16, FPR16, 0b11>;
def Single : Precision<"S", f32, FPR32, 0b00>;
def Double : Precision<"D", f64, FPR64, 0b01>;
defvar precisions = [Single, Double];

class FloatI<Precision p, dag results, dag sources, string text, bit sf = false> : I<results, sources, text> {
  let Inst{31...21} = {sf, 0b0011110, p.Code, 1};
}

class FloatUnary<Precision p, string mnemonic, bits<6> opcode, Precision result = p>
    : FloatI<p, (outs result.RC:$Rd), (ins p.RC:$Rn), mnemonic # "\t$Rd, $Rn"> {
  let Inst{20...0} = {opcode, 0b10000, Rn, Rd};
}

// Between a general and a floating-point register. `opcode` holds the rounding mode too.
class Crossing<Precision p, Width w, string mnemonic, bits<5> opcode, bit toGeneral>
    : FloatI<p, (outs !if(toGeneral, w.RC, p.RC):$Rd), (ins !if(toGeneral, p.RC, w.RC):$Rn), mnemonic # "\t$Rd, $Rn", w.SF> {
  let Inst{20...0} = {opcode, 0b000000, Rn, Rd};
}

// By opcode.
defvar floatUnaries = ["fmov", "fabs", "fneg", "fsqrt", "", "", "", "", "frintn", "frintp", "frintm", "frintz", "frinta", "", "frintx",
    "frinti"];
defvar floatBinaries = ["fmul", "fdiv", "fadd", "fsub", "fmax", "fmin", "fmaxnm", "fminnm", "fnmul"];
defvar floatFused = ["fmadd", "fmsub", "fnmadd", "fnmsub"];
defvar roundingLetters = ["n", "p", "m", "z"];

foreach p = precisions in {
  defvar n = p.Name;
  foreach opcode = !filter(opcode, !range(floatUnaries), !ne(floatUnaries[opcode], "")) in
    def !toupper(floatUnaries[opcode]) # n # r : FloatUnary<p, floatUnaries[opcode], opcode>;

  foreach opcode = !range(floatBinaries) in
    def !toupper(floatBinaries[opcode]) # n # rr
        : FloatI<p, (outs p.RC:$Rd), (ins p.RC:$Rn, p.RC:$Rm), floatBinaries[opcode] # "\t$Rd, $Rn, $Rm"> {
      let Inst{20...0} = {Rm, !cast<bits<4>>(opcode), 0b10, Rn, Rd};
    }

  foreach opcode = !range(floatFused) in
    def !toupper(floatFused[opcode]) # n # rrr
        : I<(outs p.RC:$Rd), (ins p.RC:$Rn, p.RC:$Rm, p.RC:$Ra), floatFused[opcode] # "\t$Rd, $Rn, $Rm, $Ra"> {
      bits<5> Ra;
      let Inst = {0b00011111, p.Code, !ge(opcode, 2), Rm, !eq(!and(opcode, 1), 1), Ra, Rn, Rd};
    }

  foreach signals = booleans in {
    defvar compare = !if(signals, "cmpe", "cmp");
    def F # !toupper(compare) # n # rr : FloatI<p, (outs), (ins p.RC:$Rn, p.RC:$Rm), "f" # compare # "\t$Rn, $Rm">, SetsFlags {
      let Inst{20...0} = {Rm, 0b001000, Rn, signals, 0b0000};
    }
    def F # !toupper(compare) # n # ri : FloatI<p, (outs), (ins p.RC:$Rn), "f" # compare # "\t$Rn, #0.0">, SetsFlags {
      let Inst{20...0} = {0b00000001000, Rn, signals, 0b1000};
      let IgnoredBits = 0x1F0000;
    }
    def FC # !toupper(compare) # n # rr
        : FloatI<p, (outs), (ins p.RC:$Rn, p.RC:$Rm, uimm4:$nzcv, ccode:$cc), "fc" # compare # "\t$Rn, $Rm, $nzcv, $cc">, SetsFlags,
            ReadsFlags {
      bits<4> nzcv;
      bits<4> cc;
      let Inst{20...0} = {Rm, cc, 0b01, Rn, signals, nzcv};
    }
  }

  def FCSEL # n # rrr : FloatI<p, (outs p.RC:$Rd), (ins p.RC:$Rn, p.RC:$Rm, ccode:$cc), "fcsel\t$Rd, $Rn, $Rm, $cc">, ReadsFlags {
    bits<4> cc;
    let Inst{20...0} = {Rm, cc, 0b11, Rn, Rd};
  }
  def FMOV # n # i : FloatI<p, (outs p.RC:$Rd), (ins float_imm:$imm), "fmov\t$Rd, $imm"> {
    bits<8> imm;
    let Inst{20...0} = {imm, 0b10000000, Rd};
    let isReMaterializable = true;
  }

  foreach w = widths in foreach isUnsigned = booleans in {
    defvar sign = !if(isUnsigned, "u", "s");
    def !toupper(sign) # CVTF # w.Name # n : Crossing<p, w, sign # "cvtf", {0b0001, isUnsigned}, false>;
    def FCVTA # !toupper(sign) # n # w.Name : Crossing<p, w, "fcvta" # sign, {0b0010, isUnsigned}, true>;
    foreach mode = !range(roundingLetters) in foreach letter = [roundingLetters[mode]] in
      def FCVT # !toupper(letter # sign) # n # w.Name
          : Crossing<p, w, "fcvt" # letter # sign, {!cast<bits<2>>(mode), 0b00, isUnsigned}, true>;
  }
}

// Conversions and moves are named for their source, then their result.
foreach from = [Half, Single, Double] in foreach to = [Half, Single, Double] in if !ne(from, to) then
  def FCVT # from.Name # to.Name : FloatUnary<from, "fcvt", {0b0001, to.Code}, to>;

def FMOVSW : Crossing<Single, Width32, "fmov", 0b00110, true>;
def FMOVWS : Crossing<Single, Width32, "fmov", 0b00111, false>;
def FMOVDX : Crossing<Double, Width64, "fmov", 0b00110, true>;
def FMOVXD : Crossing<Double, Width64, "fmov", 0b00111, false>;

let isAsmOnly = true in {
  // So many of the integer's bits are a fraction.
  foreach p = precisions in foreach w = widths in foreach u = booleans in foreach toGeneral = booleans in {
    defvar sign = !if(u, "u", "s");
    def : I<(outs !if(toGeneral, w.RC, p.RC):$Rd), (ins !if(toGeneral, p.RC, w.RC):$Rn, right_shift:$scale),
            !if(toGeneral, "fcvtz" # sign, sign # "cvtf") # "\t$Rd, $Rn, $scale"> {
      bits<6> scale;
      let Inst = {w.SF, 0b0011110, p.Code, 0, toGeneral, toGeneral, 0, !not(toGeneral), u, !if(w.SF, scale{5}, 0b1), scale{4...0}, Rn, Rd};
    }
  }
  def : I<(outs GPR64:$Rd), (ins V128:$Rn), "fmov\t$Rd, $Rn.d[1]"> { let Inst = {0b1001111010101110000000, Rn, Rd}; }
  def : I<(outs V128:$Rd), (ins GPR64:$Rn), "fmov\t$Rd.d[1], $Rn"> { let Inst = {0b1001111010101111000000, Rn, Rd}; }
}
