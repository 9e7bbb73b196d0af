// Where each encoding keeps its fields, in each generation.

// `width` bits at `position` hold a field's bits from `shift` up. A register's bit 8 says that it is a vector register, and bit 9 an
// accumulation register. If an instruction lacks the field, the bits are `idle`.
class At<int position, int width = 1, int shift = 0, int idle = 0, string given = "", string unless = "", bit signed = false,
         bit inverted = false> {
  int Position = position;
  int Width = width;
  int Shift = shift;
  int Idle = idle;
  // The place is used only by instructions with the one field, and without the other.
  string Given = given;
  string Unless = unless;
  bit IsSigned = signed;
  bit IsInverted = inverted;
}

// An instruction's first word starts with `prefix`.
class Layout<string encoding, list<int> generations, int bytes, string prefix, dag fields> {
  string Encoding = encoding;
  list<int> Generations = generations;
  int Bytes = bytes;
  string Prefix = prefix;
  dag Fields = fields;
}

defvar Every = [9, 10, 11];

def : Layout<"Sop2", Every, 4, "10", (ops At<23, 7>:$op, At<16, 7>:$sdst, At<8, 8>:$src1, At<0, 8>:$src0)>;
def : Layout<"Sopk", Every, 4, "1011", (ops At<23, 5>:$op, At<16, 7>:$sdst, At<16, 7>:$src0, At<0, 16>:$simm16)>;
def : Layout<"Sop1", Every, 4, "101111101", (ops At<16, 7>:$sdst, At<8, 8>:$op, At<0, 8>:$src0, At<0, 8>:$simm16)>;
def : Layout<"Sopc", Every, 4, "101111110", (ops At<16, 7>:$op, At<8, 8>:$src1, At<8, 8>:$simm16, At<0, 8>:$src0)>;
def : Layout<"Sopp", Every, 4, "101111111", (ops At<16, 7>:$op, At<0, 16>:$simm16)>;

defvar SmemFields = (ops At<18, 8>:$op, At<6, 7>:$sdata, At<6, 7>:$simm16, At<0, 6, 1>:$sbase, At<32, 21, signed = true>:$offset);
def : Layout<"Smem", [9], 8, "110000", !con(SmemFields, (ops At<17>:$hasOffset, At<16>:$glc, At<14>:$hasBoth,
    At<32, 7, unless = "offset">:$soffset, At<57, 7, given = "offset">:$soffset))>;
def : Layout<"Smem", [10], 8, "111101", !con(SmemFields, (ops At<16>:$glc, At<14>:$dlc, At<57, 7, idle = 125, given = "sbase">:$soffset))>;
def : Layout<"Smem", [11], 8, "111101", !con(SmemFields, (ops At<14>:$glc, At<13>:$dlc, At<57, 7, idle = 124, given = "sbase">:$soffset))>;

// In v_fmamk, the constant is the second source and the register the third.
def : Layout<"Vop2", Every, 4, "0", (ops At<25, 6>:$op, At<17, 8>:$vdst, At<9, 8>:$src1, At<9, 8>:$src2, At<0, 9>:$src0)>;
def : Layout<"Vop1", Every, 4, "0111111", (ops At<17, 8>:$vdst, At<17, 8>:$sdst, At<9, 8>:$op, At<0, 9>:$src0)>;
def : Layout<"Vopc", Every, 4, "0111110", (ops At<17, 8>:$op, At<9, 8>:$src1, At<0, 9>:$src0)>;

defvar Sources = (ops At<32, 9>:$src0, At<41, 9>:$src1, At<50, 9>:$src2);
defvar Vop3Fields = !con(Sources, (ops At<16, 10>:$op, At<15>:$clamp, At<11, 4>:$opSel, At<8, 3>:$abs, At<0, 8>:$vdst, At<61, 3>:$neg,
    At<61, 3>:$sext, At<59, 2>:$omod, At<8, 7, given = "vdst">:$sdst, At<32, 6, 2>:$attribute, At<38, 2>:$attribute, At<40>:$high,
    At<41, 9>:$simm16));
def : Layout<"Vop3", [9], 8, "110100", !con(Vop3Fields, (ops At<0, 8, unless = "vdst">:$sdst))>;
def : Layout<"Vop3", [10, 11], 8, "110101", !con(Vop3Fields, (ops At<0, 8, idle = 126, given = "src0", unless = "vdst">:$sdst))>;

defvar PackedFields = !con(Sources, (ops At<16, 7>:$op, At<15>:$clamp, At<11, 3>:$opSel, At<8, 3>:$negHi, At<8, 3>:$abs, At<0, 8>:$vdst,
    At<59, 2, idle = 3>:$opSelHi, At<14, 1, 2, idle = 1>:$opSelHi, At<61, 3>:$neg));
def : Layout<"Vop3p", [9], 8, "110100111", PackedFields>;
def : Layout<"Vop3p", [10, 11], 8, "110011000", PackedFields>;
def : Layout<"Mai", [9], 8, "110100111", !con(Sources, (ops At<16, 7>:$op, At<15, 1, 9>:$vdst, At<11, 4>:$abid, At<8, 3>:$cbsz,
    At<0, 8>:$vdst, At<59, 1, 9>:$src0, At<60, 1, 9>:$src1, At<15, 1, 9>:$src2, At<61, 3>:$blgp))>;

def : Layout<"Vopd", [11], 8, "110010", (ops At<17, 9>:$op, At<9, 8>:$src1, At<9, 8>:$src2, At<0, 9>:$src0, At<56, 8>:$vdst,
    At<32, 9>:$src0Y, At<41, 8>:$src1Y, At<41, 8>:$src2Y, At<49, 7, 1>:$vdstY)>;

defvar VintrpFields = (ops At<18, 8>:$vdst, At<16, 2>:$op, At<8, 8>:$attribute, At<0, 8>:$src1, At<0, 8>:$simm16);
def : Layout<"Vintrp", [9], 4, "110101", VintrpFields>;
def : Layout<"Vintrp", [10], 4, "110010", VintrpFields>;
def : Layout<"Vinterp", [11], 8, "110011010", !con(Sources, (ops At<16, 7>:$op, At<15>:$clamp, At<11, 4>:$opSel, At<8, 3>:$wait,
    At<0, 8>:$vdst, At<61, 3>:$neg))>;
def : Layout<"Ldsdir", [11], 4, "11001110", (ops At<20, 2>:$op, At<16, 4>:$wait, At<8, 8>:$attribute, At<0, 8>:$vdst)>;

defvar ExportFields = (ops At<0, 4>:$dmask, At<4, 6>:$simm16, At<10>:$compr, At<11>:$done, At<12>:$vm, At<13>:$rowEn,
    At<32, 8>:$src0, At<40, 8>:$src1, At<48, 8>:$src2, At<56, 8>:$vdata);
def : Layout<"Exp", [9], 8, "110001", ExportFields>;
def : Layout<"Exp", [10, 11], 8, "111110", ExportFields>;

defvar DsFields = (ops At<0, 16>:$offset, At<0, 8>:$offset0, At<8, 8>:$offset1, At<32, 8>:$vaddr, At<32, 8>:$src0,
    At<40, 8>:$vdata, At<48, 8>:$vdata1, At<56, 8>:$vdst);
def : Layout<"Ds", [9], 8, "110110", !con(DsFields, (ops At<17, 8>:$op, At<16>:$gds, At<25, 1, 9>:$vdst, At<25, 1, 9>:$vdata,
    At<25, 1, 9>:$vdata1, At<25, 1, 9>:$src0))>;
def : Layout<"Ds", [10, 11], 8, "110110", !con(DsFields, (ops At<18, 8>:$op, At<17>:$gds))>;

defvar FlatFields = (ops At<18, 7>:$op, At<32, 8>:$vaddr, At<40, 8>:$vdata, At<56, 8>:$vdst);
foreach segment = 0...2 in {
  defvar encoding = ["Flat", "Scratch", "Global"][segment];
  defvar signed = !ne(segment, 0);
  def : Layout<encoding, [9], 8, "110111", !con(FlatFields, (ops At<25>:$scc, At<17>:$slc, At<16>:$glc, At<14, 2, idle = segment>:$none,
      At<13>:$lds, At<13>:$scratchVector, At<0, !add(12, signed), signed = signed>:$offset, At<48, 7, idle = !if(signed, 127, 0)>:$saddr,
      At<55, 1, 9>:$vdst, At<55, 1, 9>:$vdata))>;
  def : Layout<encoding, [10], 8, "110111", !con(FlatFields, (ops At<17>:$slc, At<16>:$glc, At<14, 2, idle = segment>:$none, At<13>:$lds,
      At<12>:$dlc, At<0, !add(11, signed), signed = signed>:$offset, At<48, 7, idle = 125, given = "vaddr">:$saddr,
      At<48, 7, idle = !if(!eq(segment, 1), 127, 125), unless = "vaddr">:$saddr))>;
  def : Layout<encoding, [11], 8, "110111", !con(FlatFields, (ops At<16, 2, idle = segment>:$none, At<15>:$slc, At<14>:$glc, At<13>:$dlc,
      At<0, !add(12, signed), signed = signed>:$offset, At<48, 7, idle = 124>:$saddr,
      At<55>:$scratchVector))>;
}

defvar BufferFields = (ops At<0, 12>:$offset, At<14>:$glc, At<32, 8>:$vaddr, At<40, 8>:$vdata, At<48, 5, 2>:$srsrc, At<56, 8>:$soffset);
defvar Buffer9 = !con(BufferFields, (ops At<12>:$offen, At<13>:$idxen, At<55>:$tfe, At<55, 1, 9>:$vdata));
defvar Buffer10 = !con(BufferFields, (ops At<12>:$offen, At<13>:$idxen, At<15>:$dlc, At<54>:$slc, At<55>:$tfe));
defvar Buffer11 = !con(BufferFields, (ops At<12>:$slc, At<13>:$dlc, At<53>:$tfe, At<54>:$offen, At<55>:$idxen));
def : Layout<"Mubuf", [9], 8, "111000", !con(Buffer9, (ops At<18, 7>:$op, At<17>:$slc, At<16>:$lds, At<15>:$scc))>;
def : Layout<"Mubuf", [10], 8, "111000", !con(Buffer10, (ops At<18, 8>:$op, At<16>:$lds))>;
def : Layout<"Mubuf", [11], 8, "111000", !con(Buffer11, (ops At<18, 8>:$op))>;
def : Layout<"Mtbuf", [9], 8, "111010", !con(Buffer9, (ops At<19, 7>:$format, At<15, 4>:$op, At<53>:$scc, At<54>:$slc))>;
def : Layout<"Mtbuf", [10], 8, "111010", !con(Buffer10, (ops At<19, 7>:$format, At<16, 3>:$op, At<53, 1, 3>:$op))>;
def : Layout<"Mtbuf", [11], 8, "111010", !con(Buffer11, (ops At<19, 7>:$format, At<15, 4>:$op))>;

defvar ImageFields = (ops At<8, 4>:$dmask, At<32, 8>:$vaddr, At<40, 8>:$vdata, At<48, 5, 2>:$srsrc);
defvar OlderImage = !con(ImageFields, (ops At<25>:$slc, At<18, 7>:$op, At<17>:$lwe, At<16>:$tfe, At<13>:$glc, At<12>:$unorm,
    At<53, 5, 2>:$ssamp, At<63>:$d16));
def : Layout<"Mimg", [9], 8, "111100", !con(OlderImage, (ops At<16, 1, 9>:$vdata, At<15>:$a16, At<14>:$da, At<7>:$scc))>;
def : Layout<"Mimg", [10], 8, "111100", !con(OlderImage, (ops At<15>:$r128, At<7>:$dlc, At<3, 3>:$dim, At<1, 2>:$nsa, At<0, 1, 7>:$op,
    At<62>:$a16))>;
def : Layout<"Mimg", [11], 8, "111100", !con(ImageFields, (ops At<18, 8>:$op, At<17>:$d16, At<16>:$a16, At<15>:$r128, At<14>:$glc,
    At<13>:$dlc, At<12>:$slc, At<7>:$unorm, At<2, 3>:$dim, At<0>:$nsa, At<53>:$tfe, At<54>:$lwe, At<58, 5, 2>:$ssamp))>;

// A further word, which the code `marker` announces in the place of the first source. Positions count from the start of that word.
class Extension<string name, int marker, dag fields> {
  string Name = name;
  int Marker = marker;
  dag Fields = fields;
}

def : Extension<"Sdwa", 0xF9, (ops At<0, 8>:$src0, At<23, 1, 8, inverted = true>:$src0, At<31, 1, 8, inverted = true>:$src1,
    At<8, 3>:$dstSel, At<11, 2>:$dstUnused, At<13>:$clamp, At<14, 2>:$omod, At<8, 7>:$sdst, At<15, idle = 1, given = "sdst">:$none,
    At<16, 3>:$src0Sel, At<19>:$sext, At<20>:$neg, At<21>:$abs, At<24, 3>:$src1Sel, At<27, 1, 1>:$sext, At<28, 1, 1>:$neg,
    At<29, 1, 1>:$abs)>;
def : Extension<"Dpp", 0xFA, (ops At<0, 8>:$src0, At<8, 9>:$dppCtrl, At<18>:$fi, At<19>:$boundCtrl, At<20>:$neg, At<21>:$abs,
    At<22, 1, 1>:$neg, At<22, 1, 1>:$sext, At<23, 1, 1>:$abs, At<24, 4>:$bankMask, At<28, 4>:$rowMask)>;
def : Extension<"Dpp8", 0xE9, (ops At<0, 8>:$src0, At<8, 24>:$dppCtrl)>;
