// Loads, stores and atomic operations. Offsets count bytes.

foreach log = 0...4 in {
  def scaled_offset # log : Field<12, "offset", false, log> { let ReferenceMethod = "offset" # log; }
  def pair_offset # log : Field<7, "offset", true, log>;
  def pair_step # log : Field<7, "immediate", true, log>;
  // 2 if the index is signed, plus 1 if it counts items and not bytes.
  def index_op # log : Field<2, "index" # log>;
}
def unscaled_offset : Field<9, "offset", true>;

// `data` is what a load defines or a store reads, and `updates` tells that the base is written back.
class Transfer<bit loads, dag data, dag address, string text, bit updates = false>
    : I<!con(!if(updates, (outs GPR64sp:$base), (outs)), !if(loads, !setdagop(data, outs), (outs))),
        !con(!if(loads, (ins), data), (ins GPR64sp:$Rn), address), text> {
  bits<5> Rt;
  let Inst{9...0} = {Rn, Rt};
  let mayLoad = loads;
  let mayStore = !not(loads);
  let Constraints = !if(updates, "$Rn = $base", "");
  let Restriction = !if(!or(updates, !gt(!size(data), 1)), "transfer", "");
}

class Unscaled<bit loads, dag data, string text, bits<6> high, bits<2> opc, bits<2> kind>
    : Transfer<loads, data, (ins unscaled_offset:$offset), text # "$offset]"> {
  bits<9> offset;
  let Inst{31...10} = {high, 0b00, opc, 0, offset, kind};
}

class Indexed<bit loads, dag data, string text, bits<6> high, bits<2> opc, Width w, int log>
    : Transfer<loads, data, (ins w.RC:$Rm, !cast<Operand>("index_op" # log):$index), text # ", $Rm$index]"> {
  bits<2> index;
  let Inst{31...10} = {high, 0b00, opc, 1, Rm, index{1}, 1, w.SF, index{0}, 0b10};
}

// The first form of each access. generate.ts tabulates these fields.
class FirstForm<int log, string pair> {
  int LogBytes = log;
  string PairForm = pair;
}

// The forms are in the order of `AddressForm` in accesses.ts.
multiclass Access<bit loads, string suffix, RegisterClass rc, int log, bits<2> opc, string pair = ""> {
  defvar start = !if(loads, "ld", "st");
  defvar text = "r" # suffix # "\t$Rt, [$Rn";
  defvar data = (ins rc:$Rt);
  defvar high = {!cast<bits<2>>(!and(log, 3)), 0b111, !eq(rc.Bank, FPRBank)};
  def ui : Transfer<loads, data, (ins !cast<Operand>("scaled_offset" # log):$offset), start # text # "$offset]">, FirstForm<log, pair> {
    bits<12> offset;
    let Inst{31...10} = {high, 0b01, opc, offset};
  }
  def ur : Unscaled<loads, data, start # "u" # text, high, opc, 0b00>;
  def : Unscaled<loads, data, start # text, high, opc, 0b00>, ParserOnly;
  if !eq(rc.Bank, GPRBank) then def : Unscaled<loads, data, start # "t" # text, high, opc, 0b10>, AsmOnly;
  foreach w = [Width64, Width32] in def ro # w.Name : Indexed<loads, data, start # text, high, opc, w, log>;
  foreach before = [true, false] in
    def NAME # !if(before, "pre", "post")
        : Transfer<loads, data, (ins simm9:$step), start # text # !if(before, ", $step]!", "], $step"), true> {
      bits<9> step;
      let Inst{31...10} = {high, 0b00, opc, 0, step, before, 1};
    }
}

multiclass Accesses<string suffix, RegisterClass rc, int log, bit pairs = false> {
  defm STR # NAME : Access<false, suffix, rc, log, {!eq(log, 4), 0}, !if(pairs, "STP" # NAME # "i", "")>;
  defm LDR # NAME : Access<true, suffix, rc, log, {!eq(log, 4), 1}, !if(pairs, "LDP" # NAME # "i", "")>;
}

defm BB : Accesses<"b", GPR32, 0>;
defm HH : Accesses<"h", GPR32, 1>;
defm W : Accesses<"", GPR32, 2, true>;
defm X : Accesses<"", GPR64, 3, true>;
defm B : Accesses<"", FPR8, 0>;
defm H : Accesses<"", FPR16, 1>;
defm S : Accesses<"", FPR32, 2, true>;
defm D : Accesses<"", FPR64, 3, true>;
defm Q : Accesses<"", FPR128, 4, true>;
defm LDRSBW : Access<true, "sb", GPR32, 0, 0b11>;
defm LDRSHW : Access<true, "sh", GPR32, 1, 0b11>;
defm LDRSBX : Access<true, "sb", GPR64, 0, 0b10>;
defm LDRSHX : Access<true, "sh", GPR64, 1, 0b10>;
defm LDRSW : Access<true, "sw", GPR64, 2, 0b10, "LDPSWi">;

class PairTransfer<bit loads, string mnemonic, RegisterClass rc, bits<2> opc, bits<2> mode, string type, string text>
    : Transfer<loads, (ins rc:$Rt, rc:$Rt2), (ins !cast<Operand>(type):$offset), mnemonic # "\t$Rt, $Rt2, " # text, mode{0}> {
  bits<5> Rt2;
  bits<7> offset;
  let Inst{31...10} = {opc, 0b101, !eq(rc.Bank, FPRBank), 0, mode, loads, offset, Rt2};
}

// The forms are in the order of `PairForm` in accesses.ts.
multiclass Pair<bit loads, string mnemonic, RegisterClass rc, int log, bits<2> opc> {
  def i : PairTransfer<loads, mnemonic, rc, opc, 0b10, "pair_offset" # log, "[$Rn$offset]">;
  def pre : PairTransfer<loads, mnemonic, rc, opc, 0b11, "pair_step" # log, "[$Rn, $offset]!">;
  def post : PairTransfer<loads, mnemonic, rc, opc, 0b01, "pair_step" # log, "[$Rn], $offset">;
  if !ne(mnemonic, "ldpsw") then
    def : PairTransfer<loads, !if(loads, "ldnp", "stnp"), rc, opc, 0b00, "pair_offset" # log, "[$Rn$offset]">, AsmOnly;
}

multiclass Pairs<RegisterClass rc, int log, bits<2> opc> {
  defm STP # NAME : Pair<false, "stp", rc, log, opc>;
  defm LDP # NAME : Pair<true, "ldp", rc, log, opc>;
}

defm W : Pairs<GPR32, 2, 0b00>;
defm X : Pairs<GPR64, 3, 0b10>;
defm S : Pairs<FPR32, 2, 0b00>;
defm D : Pairs<FPR64, 3, 0b01>;
defm Q : Pairs<FPR128, 4, 0b10>;
defm LDPSW : Pair<true, "ldpsw", GPR64, 2, 0b01>;

def prefetch_op : Field<5, "prefetch">;
def PRFMui : I<(outs), (ins prefetch_op:$Rd, GPR64sp:$Rn, scaled_offset3:$offset), "prfm\t$Rd, [$Rn$offset]">, SideEffects {
  bits<12> offset;
  let Inst = {0b1111100110, offset, Rn, Rd};
}

class Literal<DAGOperand data, string mnemonic, bits<2> opc, bit isFloat, Operand type = literal_target>
    : I<(outs), (ins data:$Rd, type:$target), mnemonic # "\t$Rd, $target">, AsmOnly {
  bits<19> target;
  let Inst = {opc, 0b011, isFloat, 0b00, target, Rd};
}

def : Unscaled<false, (ins prefetch_op:$Rt), "prfum\t$Rt, [$Rn", 0b111110, 0b10, 0b00>, AsmOnly;
def : Unscaled<false, (ins prefetch_op:$Rt), "prfm\t$Rt, [$Rn", 0b111110, 0b10, 0b00>, ParserOnly;
foreach w = widths in def : Indexed<false, (ins prefetch_op:$Rt), "prfm\t$Rt, [$Rn", 0b111110, 0b10, w, 3>, AsmOnly;
def : Literal<prefetch_op, "prfm", 0b11, false>;
def : Literal<GPR64, "ldrsw", 0b10, false>;
foreach opc = 0...2 in def : Literal<[FPR32, FPR64, FPR128][opc], "ldr", opc, true>;
foreach w = widths in {
  def : Literal<w.RC, "ldr", {0, w.SF}, false>;
  // `=value` puts the value in a pool.
  def pooled # w.Bits : Target<19, "literal19">, ReadBy<"pooled" # w.Bits>;
  def : Literal<w.RC, "ldr", {0, w.SF}, false, !cast<Operand>("pooled" # w.Bits)> { let isAsmParserOnly = true; }
}

//===--- Atomics ---===//

// Each operation comes in these four sizes, in order. Its orderings are in order too: none, acquire, release, both.
class AtomicSize<string name, string suffix, bits<2> log, RegisterClass rc> {
  string Name = name;
  string Suffix = suffix;
  bits<2> Log = log;
  RegisterClass RC = rc;
}
defvar atomicSizes = [AtomicSize<"B", "b", 0, GPR32>, AtomicSize<"H", "h", 1, GPR32>, AtomicSize<"W", "", 2, GPR32>,
    AtomicSize<"X", "", 3, GPR64>];

class Atomic<dag results, dag sources, string text, bit loads = true, bit stores = true>
    : I<results, !con(sources, (ins GPR64sp:$Rn)), text # ", [$Rn]">, SideEffects {
  bits<5> Rs;
  bits<5> Rt;
  bits<5> Rt2;
  let mayLoad = loads;
  let mayStore = stores;
}

multiclass OrderedLoad<string mnemonic, bit isExclusive, bit acquires> {
  foreach s = atomicSizes in def NAME # s.Name : Atomic<(outs s.RC:$Rt), (ins), mnemonic # s.Suffix # "\t$Rt", true, false> {
    let Inst = {s.Log, 0b001000, !not(isExclusive), 0b1011111, acquires, 0b11111, Rn, Rt};
    let IgnoredBits = 0x1F7C00;
  }
}

multiclass ExclusiveStore<string mnemonic, bit releases> {
  foreach s = atomicSizes in def NAME # s.Name : Atomic<(outs GPR32:$Rs), (ins s.RC:$Rt), mnemonic # s.Suffix # "\t$Rs, $Rt", false> {
    let Inst = {s.Log, 0b001000000, Rs, releases, 0b11111, Rn, Rt};
    let IgnoredBits = 0x7C00;
    let Constraints = "@earlyclobber $Rs";
    let Restriction = "status";
  }
}

defm LDXR : OrderedLoad<"ldxr", true, false>;
defm LDAXR : OrderedLoad<"ldaxr", true, true>;
defm LDAR : OrderedLoad<"ldar", false, true>;
defm STXR : ExclusiveStore<"stxr", false>;
defm STLXR : ExclusiveStore<"stlxr", true>;

multiclass OrderedStore<string mnemonic, bit releases> {
  foreach s = atomicSizes in def NAME # s.Name : Atomic<(outs), (ins s.RC:$Rt), mnemonic # s.Suffix # "\t$Rt", false> {
    let Inst = {s.Log, 0b00100010011111, releases, 0b11111, Rn, Rt};
    let IgnoredBits = 0x1F7C00;
  }
}

defm STLR : OrderedStore<"stlr", true>;
let isAsmOnly = true, Predicates = [HasLOR] in {
  defm LDLAR : OrderedLoad<"ldlar", false, false>;
  defm STLLR : OrderedStore<"stllr", false>;
}
foreach s = atomicSizes in def : Atomic<(outs s.RC:$Rt), (ins), "ldapr" # s.Suffix # "\t$Rt">, AsmOnly, Requires<[HasRCPC]> {
  let Inst = {s.Log, 0b11100010111111110000, Rn, Rt};
}

foreach w = widths in foreach orders = booleans in {
  def !if(orders, "LDAXP", "LDXP") # w.Name
      : Atomic<(outs w.RC:$Rt, w.RC:$Rt2), (ins), !if(orders, "ldaxp", "ldxp") # "\t$Rt, $Rt2", true, false> {
    let Inst = {1, w.SF, 0b00100001111111, orders, Rt2, Rn, Rt};
    let IgnoredBits = 0x1F0000;
  }
  def !if(orders, "STLXP", "STXP") # w.Name
      : Atomic<(outs GPR32:$Rs), (ins w.RC:$Rt, w.RC:$Rt2), !if(orders, "stlxp", "stxp") # "\t$Rs, $Rt, $Rt2", false> {
    let Inst = {1, w.SF, 0b001000001, Rs, orders, Rt2, Rn, Rt};
    let Restriction = "status";
    let Constraints = "@earlyclobber $Rs";
  }
}

class Ordered<string suffix, bit acquires, bit releases> {
  string Suffix = suffix;
  bit Acquires = acquires;
  bit Releases = releases;
}
defvar orderings = [Ordered<"", 0, 0>, Ordered<"a", 1, 0>, Ordered<"l", 0, 1>, Ordered<"al", 1, 1>];
defvar updates = ["ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp"];

// The register after that of the operand before.
foreach w = widths in def Next # w.Name : RegisterOperand<w.RC>, DecodedBy<"nextRegister">;

let Predicates = [HasLSE] in {
  foreach opcode = !range(updates) in foreach o = orderings in foreach s = atomicSizes in
    def !toupper(updates[opcode] # o.Suffix) # s.Name
        : Atomic<(outs s.RC:$Rt), (ins s.RC:$Rs), updates[opcode] # o.Suffix # s.Suffix # "\t$Rs, $Rt"> {
      let Inst = {s.Log, 0b111000, o.Acquires, o.Releases, 1, Rs, !cast<bits<4>>(opcode), 0b00, Rn, Rt};
    }
  foreach opcode = 0...7 in foreach o = orderings[0, 2] in foreach s = atomicSizes in
    def : Atomic<(outs), (ins s.RC:$Rs), "st" # !substr(updates[opcode], 2) # o.Suffix # s.Suffix # "\t$Rs">, AsmOnly {
      let Inst = {s.Log, 0b1110000, o.Releases, 1, Rs, !cast<bits<4>>(opcode), 0b00, Rn, 0b11111};
    }
  foreach o = orderings in foreach w = widths in {
    defvar second = !cast<DAGOperand>("Next" # w.Name);
    def : Atomic<(outs), (ins w.RC:$Rs, second:$Rs2, w.RC:$Rt, second:$Rt2), "casp" # o.Suffix # "\t$Rs, $Rs2, $Rt, $Rt2">, AsmOnly {
      let Inst = {0, w.SF, 0b0010000, o.Acquires, 1, Rs{4...1}, 0, o.Releases, 0b11111, Rn, Rt{4...1}, 0};
    }
  }
  foreach o = orderings in foreach s = atomicSizes in
    def CAS # !toupper(o.Suffix) # s.Name
        : Atomic<(outs s.RC:$Rs), (ins s.RC:$expected, s.RC:$Rt), "cas" # o.Suffix # s.Suffix # "\t$Rs, $Rt"> {
      let Inst = {s.Log, 0b0010001, o.Acquires, 1, Rs, o.Releases, 0b11111, Rn, Rt};
      let Constraints = "$expected = $Rs";
    }
}
