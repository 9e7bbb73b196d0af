// Other ways to write instructions. The parser itself tries the suffixes that AT&T syntax lets one leave out.

// `operands` is in Intel's order.
class Alias<string mnemonic, list<string> operands, string name, dag args>
    : InstAlias<mnemonic # "\t{" # !interleave(!foldl([]<string>, operands, reversed, text, [text] # reversed), ", ") #
                "|" # !subst("%", "", !interleave(operands, ", ")) # "}", !setdagop(args, !cast<Instruction>(name))>;

// For one dialect only.
class AttAlias<string text, string name, dag args = (ops)> : InstAlias<"{" # text # "|}", !setdagop(args, !cast<Instruction>(name))>;

foreach w = allWidths in {
  defvar n = w.Bits;
  defvar suffix = "{" # w.Suffix # "|}";
  def : Alias<"test" # suffix, ["$r", "$m"], "TEST" # n # "mr", (ops $m, $r)>;
  def : Alias<"xchg" # suffix, ["$r", "$m"], "XCHG" # n # "rm", (ops $r, $m)>;
  foreach shift = ["ROL", "ROR", "RCL", "RCR", "SHL", "SHR", "SAR"] in
    foreach form = ["ri", "mi"] in def : Alias<!tolower(shift) # suffix, ["$x"], shift # n # form, (ops $x, 1)>;
  def : MnemonicAlias<"{sal" # w.Suffix # "|}", "shl" # w.Suffix>;

  // The string instructions, with the operands that they imply.
  defvar a = "%" # w.A.AsmName;
  foreach letter = ["r", "e"] in let Predicates = [!if(!eq(letter, "r"), In64BitMode, Not64BitMode)] in {
    defvar source = "(%" # letter # "si)";
    defvar target = "%es:(%" # letter # "di)";
    def : AttAlias<"movs" # w.Suffix # "\t" # source # ", " # target, "MOVS" # n>;
    def : AttAlias<"cmps" # w.Suffix # "\t" # target # ", " # source, "CMPS" # n>;
    def : AttAlias<"stos" # w.Suffix # "\t" # a # ", " # target, "STOS" # n>;
    def : AttAlias<"lods" # w.Suffix # "\t" # source # ", " # a, "LODS" # n>;
    def : AttAlias<"scas" # w.Suffix # "\t" # target # ", " # a, "SCAS" # n>;
  }
}
def : MnemonicAlias<"{|sal}", "shl">;

foreach w = wordWidths in {
  defvar n = w.Bits;
  defvar suffix = "{" # w.Suffix # "|}";
  foreach name = ["RDRAND", "RDSEED"] in def : AttAlias<!tolower(name) # w.Suffix # "\t$r", name # n # "r", (ops $r)>;
  def : Alias<"imul" # suffix, ["$r", "$i"], "IMUL" # n # "rr" # w.I, (ops $r, $r, $i)>;
  foreach shift = ["SHLD", "SHRD"] in
    foreach form = ["rrCL", "mrCL"] in def : Alias<!tolower(shift) # suffix, ["$x", "$r"], shift # n # form, (ops $x, $r)>;
  foreach from = !if(!eq(n, 16), ["8"], ["8", "16"]) in
    foreach name = ["MOVZX", "MOVSX"] in def : AttAlias<!tolower(name) # "\t$s, $d", name # n # "rr" # from, (ops $d, $s)>;
}
def : AttAlias<"movsx\t$s, $d", "MOVSX64rr32", (ops $d, $s)>;
def : Alias<"mov{q|}", ["$r", "$i"], "MOV64ri", (ops $r, $i)>;
def : Alias<"movd", ["$d", "$s"], "MOV64toPQIrr", (ops $d, $s)>;
def : Alias<"movd", ["$d", "$s"], "MOVPQIto64rr", (ops $d, $s)>;

foreach pair = [["repe", "rep"], ["repz", "rep"], ["repnz", "repne"], ["notrack", "ds"], ["fwait", "wait"], ["ud2a", "ud2"],
                ["fcomip", "fcompi"], ["fucomip", "fucompi"], ["{cbw|}", "cbtw"], ["{cwde|}", "cwtl"], ["{cdqe|}", "cltq"],
                ["{cwd|}", "cwtd"], ["{cdq|}", "cltd"], ["{cqo|}", "cqto"], ["{movsxd|}", "movslq"], ["{jmpq|}", "jmp"],
                ["{fildq|}", "fildll"], ["{fistpq|}", "fistpll"], ["{|pushfq}", "pushf"], ["{|popfq}", "popf"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

foreach p = [PackedSingle, PackedDouble, ScalarSingle, ScalarDouble] in {
  defvar relations = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];
  foreach n = 0...7 in
    foreach form = ["rri", "rmi"] in def : Alias<"cmp" # relations[n] # p.Lower, ["$d", "$s"], "CMP" # p.Name # form, (ops $d, $s, n)>;
}
foreach p = [ScalarSingle, ScalarDouble] in
  foreach w = longWidths in {
    defvar si = !if(!eq(w.Bits, 64), "SI64", "SI");
    def : AttAlias<"cvtsi2" # p.Lower # w.Suffix # "\t$s, $d", "CVT" # si # "2" # p.Name # "rr", (ops $d, $s)>;
    foreach stem = ["CVT", "CVTT"] in
      foreach form = ["rr", "rm"] in
        def : AttAlias<!tolower(stem) # p.Lower # "2si" # w.Suffix # "\t$s, $d", stem # p.Name # "2" # si # form, (ops $d, $s)>;
  }
foreach name = ["BLENDVPS", "BLENDVPD", "PBLENDVB", "SHA256RNDS2"] in
  foreach form = ["rr0", "rm0"] in def : Alias<!tolower(name), ["$d", "$s"], name # form, (ops $d, $s)>;

// The x87's operands default to ST(0) and ST(1).
foreach row = [["ADD", "add"], ["MUL", "mul"], ["SUB", "subr"], ["SUBR", "sub"], ["DIV", "divr"], ["DIVR", "div"]] in {
  defvar popping = "f{" # row[1] # "|" # !tolower(row[0]) # "}p";
  def : Alias<"f" # !tolower(row[0]), ["$r"], row[0] # "_FST0r", (ops $r)>;
  def : Alias<popping, ["$r"], row[0] # "_FPrST0", (ops $r)>;
  def : Alias<popping, [], row[0] # "_FPrST0", (ops ST1)>;
}
foreach row = [["fxch", "XCH_F"], ["fcom", "COM_FST0r"], ["fcomp", "COMP_FST0r"], ["fucom", "UCOM_Fr"], ["fucomp", "UCOM_FPr"]] in
  def : Alias<row[0], [], row[1], (ops ST1)>;
foreach row = [["fcomi", "COM_FIr"], ["fcompi", "COM_FIPr"], ["fucomi", "UCOM_FIr"], ["fucompi", "UCOM_FIPr"]] in {
  def : Alias<row[0], ["$r"], row[1], (ops $r)>;
  def : Alias<row[0], [], row[1], (ops ST1)>;
}
def : Alias<"fnstsw", [], "FNSTSW16r", (ops)>;
