// For targets whose instructions are one 32-bit word of fixed fields. Their assemblers and disassemblers work from `Inst` and
// `AsmString`, and an alias is an instruction like any other: one with more fixed bits, or with operands that refuse some values.

class Form {
  // Bits that should be as `Inst` has them, and that the disassembler does not look at.
  int IgnoredBits = 0;
  // Where a word fits several instructions, the disassembler takes the highest, then the one with most fixed bits, then the first.
  int DecodePriority = 0;
  // A spelling that is read and never printed.
  bit isAsmParserOnly = false;
  // A spelling that the assembler prints, and the disassembler does not.
  bit isListingOnly = false;
  // What the disassembler needs in order to choose this spelling, besides `Predicates`.
  list<Predicate> PrintedIf = [];
  // The target's test for words that the assembler must refuse.
  string Restriction = "";
}

// For an operand whose decoder is not named after its encoder, or that has a decoder only to refuse some bits.
class DecodedBy<string method> {
  string DecoderMethod = method;
}

// For an operand whose reader is not named after its printer.
class ReadBy<string method> {
  string ParserClass = method;
}

class AsmOnly {
  bit isAsmOnly = true;
}

class ParserOnly : AsmOnly {
  bit isAsmParserOnly = true;
}
