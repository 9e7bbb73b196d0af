// Other spellings, which the compiler has no use for.

// The fields of a wide move, or of a logical immediate, that are written as the value they make.
class Moved<string name, int width, string reader = name> : Field<width, name>, DecodedBy<name>, ReadBy<reader>;

class WideAlias<Width w, string text, bits<2> opcode, Operand type> : I<(outs w.RC:$Rd), (ins type:$imm), text>, AsmOnly {
  bits<18> imm;
  let Inst = {w.SF, opcode, 0b100101, !if(w.SF, imm{17}, 0b0), imm{16...0}, Rd};
  let DecodePriority = 1;
}

// A half-word of an address, such as `:abs_g1:name`.
def half_of_symbol : Field<18>, ReadBy<"halfOfSymbol">;
def negated_imm : Coded<"arithmeticImmediate", "arithmeticImmediate">, ReadBy<"negatedImmediate">;

foreach w = widths in {
  defvar wide = Moved<"wide" # w.Bits, 18>;
  def : WideAlias<w, "mov\t$Rd, $imm", 0b10, wide>;
  def : WideAlias<w, "mov\t$Rd, $imm", 0b00, Moved<"inverseWide" # w.Bits, 18>>;
  def : WideAlias<w, "ldr\t$Rd, =$imm", 0b10, wide>, ParserOnly { let MatchPriority = 1; }
  foreach opcode = [0, 2, 3] in
    def : WideAlias<w, ["movn", "", "movz", "movk"][opcode] # "\t$Rd, $imm", opcode, half_of_symbol>, ParserOnly;
  def : WideAlias<w, "mov\t$Rd, $imm", 0b10, half_of_symbol>, ParserOnly;

  def : Operation<NoFirst, "mov", w.RCsp, w.RC, (ins Moved<"movedLogical" # w.Bits, 13>:$imm), "$imm", false>, AsmOnly {
    bits<13> imm;
    let Inst{31...10} = {w.SF, 0b01100100, !if(w.SF, imm{12}, 0b0), imm{11...0}};
  }

  defvar sp = !if(w.SF, "sp", "wsp");
  def : I<(outs w.RCsp:$Rd), (ins), "mov\t$Rd, " # sp>, AsmOnly { let Inst = {w.SF, 0b001000100000000000000, 0b11111, Rd}; }
  def : I<(outs), (ins w.RCsp:$Rn), "mov\t" # sp # ", $Rn">, AsmOnly { let Inst = {w.SF, 0b001000100000000000000, Rn, 0b11111}; }

  // A negative immediate gives the opposite instruction, and an inverted one gives the instruction that does not invert.
  foreach n = 0...5 in {
    defvar setsFlags = !ge(n, 2);
    def : Operation<!if(!ge(n, 4), NoResult, Whole), ["sub", "add", "subs", "adds", "cmp", "cmn"][n], !if(setsFlags, w.RC, w.RCsp), w.RCsp,
                    (ins negated_imm:$imm), "$imm", setsFlags>, ParserOnly {
      bits<13> imm;
      let Inst{31...10} = {w.SF, !eq(!and(n, 1), 1), setsFlags, 0b100010, imm};
    }
  }
  def inverted_imm # w.Bits : Field<13>, ReadBy<"invertedLogical" # w.Bits>;
  foreach opcode = 0...3 in
    def : Operation<Whole, ["bic", "orn", "eon", "bics"][opcode], !if(!eq(opcode, 3), w.RC, w.RCsp), w.RC,
                    (ins !cast<Operand>("inverted_imm" # w.Bits):$imm), "$imm", false>, ParserOnly {
      bits<13> imm;
      let Inst{31...10} = {w.SF, !cast<bits<2>>(opcode), 0b100100, !if(w.SF, imm{12}, 0b0), imm{11...0}};
    }

  foreach setsFlags = booleans in
    def : Operation<NoFirst, !if(setsFlags, "ngcs", "ngc"), w.RC, w.RC, (ins w.RC:$Rm), "$Rm", setsFlags>, AsmOnly {
    let Inst{31...10} = {w.SF, 1, setsFlags, 0b11010000, Rm, 0b000000};
  }
  foreach n = 0...3 in def : Binary<w, ["lslv", "lsrv", "asrv", "rorv"][n], 0b0011010110, !add(n, 8)>, ParserOnly;

  // Both sources are the same.
  foreach n = 0...2 in
    def : Choice<w, !ne(n, 0), !ne(n, 1), (ins w.RC:$Rn, inverse_ccode:$cc), ["cinc", "cinv", "cneg"][n] # "\t$Rd, $Rn, $cc">, AsmOnly {
      let Rm = Rn;
      let DecodePriority = 1;
    }
  def : I<(outs w.RC:$Rd), (ins w.RC:$Rn, w.Bit:$lsb), "ror\t$Rd, $Rn, $lsb">, AsmOnly {
    bits<6> lsb;
    let Inst = {w.SF, 0b00100111, w.SF, 0, Rn, !if(w.SF, lsb{5}, 0b0), lsb{4...0}, Rn, Rd};
    let DecodePriority = 1;
  }

  def : I<(outs !if(w.SF, FPR64, FPR32):$Rd), (ins), "fmov\t$Rd, #0.0">, ParserOnly {
    let Inst = {w.SF, 0b00111100, w.SF, 0b100111000000, 0b11111, Rd};
  }
}

let isAsmOnly = true, isAsmParserOnly = true in {
  def : Unary<Width64, "rev64", 3>;
  foreach n = 0...2 in def : Extension<Width64, ["uxtb", "uxth", "uxtw"][n], 0b10, !shl(8, n)>;
  foreach ifSet = booleans in
    def : I<(outs), (ins GPR64:$Rn, uimm5:$index, target14:$target), !if(ifSet, "tbnz", "tbz") # "\t$Rn, $index, $target"> {
    bits<5> index;
    bits<14> target;
    let Inst = {0b0011011, ifSet, index, target, Rn};
  }
  def : I<(outs), (ins ccode:$cc, target19:$target), "b$cc\t$target"> {
    bits<4> cc;
    bits<19> target;
    let Inst = {0b01010100, target, 0, cc};
  }

  foreach a = wholeLanes in {
    def : FromLane<a, true, 0b0000, a.Scalar, "dup\t$Rd", true>;
    if !ge(a.LaneBits, 32) then def : FromLane<a, !eq(a.LaneBits, 64), 0b0111, a.General, "umov\t$Rd">;
    def : InsertGeneral<a, "ins">;
    def : InsertLane<a, "ins">;
  }
}

foreach size = 0...3 in foreach layout = vectors in foreach l = [Lanes<size, layout>] in def : Simd<l, false, 2, "mov", l.Same, l.Same> {
  let Inst{21...10} = {1, Rn, 0b000111};
  let DecodePriority = 1;
  let isAsmParserOnly = !ne(size, 0);
}
