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
  let MatchPriority = 1 in
  foreach shift = ["ROL", "ROR", "RCL", "RCR", "SHL", "SHR", "SAR"] in
    foreach form = ["r1", "m1"] in def : Alias<!tolower(shift) # suffix, ["$x", "1"], shift # n # form, (ops $x)>;
  def : MnemonicAlias<"{sal" # w.Suffix # "|}", "shl" # w.Suffix>;
  foreach name = ["DIV", "IDIV"] in
    foreach form = ["r", "m"] in def : Alias<!tolower(name) # suffix, ["%" # w.A.AsmName, "$x"], name # n # form, (ops $x)>;
  def : AttAlias<"clr" # w.Suffix # "\t$r", "XOR" # n # "rr", (ops $r, $r)>;

  // The accumulator may go unsaid, and in Intel syntax the size may be the memory's alone.
  defvar letter = !if(!eq(n, 32), "{l|d}", w.Suffix);
  foreach stem = ["stos", "lods", "scas"] in def : Alias<stem # letter, ["$m"], !toupper(stem) # n, (ops $m)>;
  foreach stem = ["movs", "cmps", "stos", "lods", "scas"] # !if(!lt(n, 64), ["ins", "outs"], []<string>) in
    def : MnemonicAlias<"{|" # stem # "}", stem # letter>;
  if !lt(n, 64) then
    foreach port = ["%dx", "$p"] in {
      defvar args = !if(!eq(port, "$p"), (ops $p), (ops));
      def : AttAlias<"in" # w.Suffix # "\t" # port, "IN" # n # !if(!empty(args), "rr", "ri"), args>;
      def : AttAlias<"out" # w.Suffix # "\t" # port, "OUT" # n # !if(!empty(args), "rr", "ir"), args>;
    }
}
def : MnemonicAlias<"{|sal}", "shl">;

foreach w = wordWidths in {
  defvar n = w.Bits;
  defvar suffix = "{" # w.Suffix # "|}";
  let MatchPriority = 1 in def : Alias<"xchg" # suffix, ["$r", "%" # w.A.AsmName], "XCHG" # n # "ar", (ops $r)>;
  def : Alias<"imul" # suffix, ["$r", "$i"], "IMUL" # n # "rr" # w.I, (ops $r, $r, $i)>;
  foreach shift = ["SHLD", "SHRD"] in
    foreach form = ["rrCL", "mrCL"] in def : Alias<!tolower(shift) # suffix, ["$x", "$r"], shift # n # form, (ops $x, $r)>;
  foreach from = !if(!eq(n, 16), ["8"], ["8", "16"]) in
    foreach name = ["MOVZX", "MOVSX"] in def : AttAlias<!tolower(name) # "\t$s, $d", name # n # "rr" # from, (ops $d, $s)>;
}
def : AttAlias<"movsx\t$s, $d", "MOVSX64rr32", (ops $d, $s)>;
def : Alias<"mov{q|}", ["$r", "$i"], "MOV64ri", (ops $r, $i)>;
foreach start = ["", "V", "MMX_"] in
  foreach name = ["MOV64toPQIrr", "MOVPQIto64rr"] in def : Alias<!if(!eq(start, "V"), "vmovd", "movd"), ["$d", "$s"], start # name, (ops $d, $s)>;

let MatchPriority = 2 in {
  def : Alias<"int", ["3"], "INT3", (ops)>;
  def : Alias<"aam", ["10"], "AAM", (ops)>;
  def : Alias<"aad", ["10"], "AAD", (ops)>;
  def : Alias<"xchg{q|}", ["%rax", "%rax"], "NOOP", (ops)>;
  // The short form would leave the high half of RAX as it was.
  def : Alias<"xchg{l|}", ["%eax", "%eax"], "XCHG32rr", (ops EAX, EAX)>, Only64;
}
foreach w = [W16, W32] in def : AttAlias<"movabs" # w.Suffix # "\t$i, $r", "MOV" # w.Bits # "ri", (ops $r, $i)>;
foreach name = ["call", "jmp"] in def : AttAlias<name # "\t$s, $o", "FAR" # !toupper(name) # "32i", (ops $o, $s)>;

// With no suffix, these have the mode's width.
foreach w = longWidths in {
  foreach name = ["call", "jmp", "ret", "push", "pop", "pushf", "popf", "sgdt", "sidt", "lgdt", "lidt"] in
    def : MnemonicAlias<"{" # name # "|}", name # w.Suffix>;
  foreach name = ["pushf", "popf"] in def : InstAlias<"{|" # name # "}", (!cast<I>(!toupper(name) # w.Bits))>;
  def : MnemonicAlias<"{leave" # w.Suffix # "|}", "leave">;
}
foreach name = ["lcall", "ljmp", "lret", "iret", "sysret", "sysexit"] in def : MnemonicAlias<"{" # name # "|}", name # "l">;
foreach name = ["sgdt", "sidt", "lgdt", "lidt"] in def : MnemonicAlias<"{|" # name # "}", name # "d">;
foreach name = ["pusha", "popa"] in foreach spelling = [name, "{|" # name # "d}"] in def : MnemonicAlias<spelling, name # "l">;

foreach pair = [["repe", "rep"], ["repz", "rep"], ["repnz", "repne"], ["notrack", "ds"], ["fwait", "wait"], ["ud2a", "ud2"],
                ["fcomip", "fcompi"], ["fucomip", "fucompi"], ["{cbw|}", "cbtw"], ["{cwde|}", "cwtl"], ["{cdqe|}", "cltq"],
                ["{cwd|}", "cwtd"], ["{cdq|}", "cltd"], ["{cqo|}", "cqto"], ["{movsxd|}", "movslq"], ["{jmpq|}", "jmp"],
                ["{fildq|}", "fildll"], ["{fistpq|}", "fistpll"], ["{fisttpq|}", "fisttpll"], ["ud2b", "{ud1l|ud1}"], ["xlat", "xlatb"],
                ["loopz", "loope"], ["loopnz", "loopne"], ["{movsd|}", "movsl"], ["{cmpsd|}", "cmpsl"], ["{fldcww|}", "fldcw"],
                ["{fnstcww|}", "fnstcw"], ["{fnstsww|}", "fnstsw"], ["{|retn}", "ret"]] in
  def : MnemonicAlias<pair[0], pair[1]>;

// The parser itself reads the relations in comparisons' mnemonics, and the halves in those of carry-less multiplications.
foreach form = !instances<I>("^V?CVT(SI(64)?2S[SD]rr|T?S[SD]2SI(64)?r[rm])$") in {
  defvar hasThree = !eq(!size(form.InOperandList), 2);
  def : AttAlias<form.Mnemonic # !if(form.W, "q", "l") # !if(hasThree, "\t$s, $a, $d", "\t$s, $d"), !cast<string>(form),
                 !if(hasThree, (ops $d, $a, $s), (ops $d, $s))>;
}
foreach name = ["cvtsi2ss", "cvtsi2sd", "vcvtsi2ss", "vcvtsi2sd"] in def : MnemonicAlias<"{" # name # "|}", name # "l">;
foreach form = !instances<I>("^VCVTT?PD2(PS|DQ)Y?rr$") in
  def : AttAlias<form.Mnemonic # !if(form.L, "y", "x") # "\t$s, $d", !cast<string>(form), (ops $d, $s)>;
foreach name = ["BLENDVPS", "BLENDVPD", "PBLENDVB", "SHA256RNDS2"] in
  foreach form = ["rr0", "rm0"] in def : Alias<!tolower(name), ["$d", "$s"], name # form, (ops $d, $s)>;

// The x87's operands default to ST(0) and ST(1).
foreach row = [["ADD", "add"], ["MUL", "mul"], ["SUB", "subr"], ["SUBR", "sub"], ["DIV", "divr"], ["DIVR", "div"]] in {
  defvar popping = "f{" # row[1] # "|" # !tolower(row[0]) # "}p";
  def : Alias<"f" # !tolower(row[0]), ["$r"], row[0] # "_FST0r", (ops $r)>;
  def : Alias<popping, ["$r"], row[0] # "_FPrST0", (ops $r)>;
  def : Alias<popping, [], row[0] # "_FPrST0", (ops ST1)>;
  def : Alias<popping, ["%st", "$r"], row[0] # "_FPrST0", (ops $r)>;
  def : Alias<"f{" # row[1] # "|" # !tolower(row[0]) # "}", [], row[0] # "_FPrST0", (ops ST1)>;
}
foreach row = [["fxch", "XCH_F"], ["fcom", "COM_FST0r"], ["fcomp", "COMP_FST0r"], ["fucom", "UCOM_Fr"], ["fucomp", "UCOM_FPr"]] in
  def : Alias<row[0], [], row[1], (ops ST1)>;
foreach row = [["fcomi", "COM_FIr"], ["fcompi", "COM_FIPr"], ["fucomi", "UCOM_FIr"], ["fucompi", "UCOM_FIPr"]] in {
  def : Alias<row[0], ["$r"], row[1], (ops $r)>;
  def : Alias<row[0], [], row[1], (ops ST1)>;
}
def : Alias<"fnstsw", [], "FNSTSW16r", (ops)>;
