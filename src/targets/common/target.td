// The classes with which every target describes its registers, instructions and processors.

//===--- Value types ---===//

class ValueType<int size, bit isFloat = false> {
  int Size = size;
  bit isFP = isFloat;
  bit isVector = false;
  int nElem = 1;
  ValueType ElementType = ?;
}

class VTVec<int count, ValueType element> : ValueType<!mul(count, element.Size), element.isFP> {
  let isVector = true;
  let nElem = count;
  let ElementType = element;
}

foreach size = [1, 8, 16, 32, 64, 128] in def i # size : ValueType<size>;
foreach size = [16, 32, 64, 80, 128] in def f # size : ValueType<size, true>;
def bf16 : ValueType<16, true>;
// An integer as wide as a pointer.
def iPTR : ValueType<0>;
// Any scalar integer. Only a pattern's result, or the value that it stores, can keep it.
def iAny : ValueType<0>;
def OtherVT : ValueType<0>;
def untyped : ValueType<0>;

foreach element = [i8, i16, i32, i64, f16, bf16, f32, f64] in
  foreach size = [32, 64, 128, 256] in
    if !ge(size, element.Size) then
      def v # !div(size, element.Size) # element : VTVec<!div(size, element.Size), element>;

//===--- Features and processors ---===//

// `name` is its spelling in -mattr, and the record's name is its member of the generated enum.
class SubtargetFeature<string name, string description, list<SubtargetFeature> implies = []> {
  string Name = name;
  string Desc = description;
  list<SubtargetFeature> Implies = implies;
}

class ProcessorModel<string name, list<SubtargetFeature> features> {
  string Name = name;
  list<SubtargetFeature> Features = features;
}

// The condition is a TypeScript expression.
class Predicate<string condition> {
  string CondString = condition;
}

// Holds if the subtarget has all of `required` and none of `forbidden`.
class FeaturePredicate<list<SubtargetFeature> required, list<SubtargetFeature> forbidden = []>
    : Predicate<!interleave(!foreach(feature, required, "subtarget.features.has(Feature." # !cast<string>(feature) # ")") #
                            !foreach(feature, forbidden, "!subtarget.features.has(Feature." # !cast<string>(feature) # ")"), " && ")> {
  list<SubtargetFeature> Required = required;
  list<SubtargetFeature> Forbidden = forbidden;
}

class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

//===--- Registers ---===//

// Names `size` bits at `offset`. A sub-register of a sub-register takes the index with the resulting size and offset.
class SubRegIndex<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
}

// A register has the units of its sub-registers, lowest first, or else those of its aliases, or else one of its own.
class Register<string name> {
  string AsmName = name;
  int HWEncoding = 0;
  // One for each flavour; -1 where there is none.
  list<int> DwarfNumbers = [];
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  list<Register> Aliases = [];
  // Adds a unit for the bits outside its sub-registers, which something can then preserve or destroy apart from them.
  bit HasOwnUnit = false;
  // As for an instruction.
  bit isAsmOnly = false;
}

class RegisterBank<string name> {
  string Name = name;
}

class DAGOperand {
  // The target's printer for this operand.
  string PrintMethod = "operand";
  // The target's encoder for this operand, if its bits are not simply a register's or a `FieldOperand`'s.
  string EncoderMethod = "";
  // The target's parser for this operand, if that is not named after the operand or its register class.
  string ParserClass = "";
  // For an operand within a mnemonic: the ways to write each value, separated by spaces.
  list<string> Spellings = [];
}

// Operators for a class's members. `(sequence "R%u", 0, 7)` counts inclusively, and `(decimate set, n)` takes every nth.
def regs;
def without;
def sequence;
def decimate;

// `members` is in allocation order, and `alignment` is in bits.
class RegisterClass<RegisterBank bank, list<ValueType> types, int alignment, dag members> : DAGOperand {
  RegisterBank Bank = bank;
  list<ValueType> RegTypes = types;
  // The bits that a spill saves.
  int Size = !head(types).Size;
  int Alignment = alignment;
  dag MemberList = members;
  // As for an instruction.
  bit isAsmOnly = false;
  let PrintMethod = "register";
}

//===--- Instructions ---===//

def ops;
def outs;
def ins;
// Ends the `ins` of an instruction that takes further operands.
def variable_ops;

class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  // The parts of a compound operand, such as an address.
  dag MIOperandInfo = (ops);
}

// An immediate that is encoded in `width` bits, without its `shift` low bits, which are clear.
class FieldOperand<ValueType type, int width, bit isSigned = false, int shift = 0> : Operand<type> {
  int Min = !if(isSigned, !mul(-1, !shl(1, !add(width, shift, -1))), 0);
  int Max = !add(Min, !shl(!sub(!shl(1, width), 1), shift));
  int Shift = shift;
  // The target's encoder for a symbol or a label in its place.
  string ReferenceMethod = "";
}

class RegisterOperand<RegisterClass regClass, string printMethod = "register"> : DAGOperand {
  RegisterClass RegClass = regClass;
  // A pattern may put a literal in the register's place.
  bit TakesImmediate = false;
  let PrintMethod = printMethod;
}

class Instruction {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  // `$name` or `${name}` is an operand, `{a|b}` has one text for each dialect, and `\` escapes a character.
  string AsmString = "";
  // Where text fits several instructions, the assembler takes the highest, and then the first.
  int MatchPriority = 0;
  // Separated by commas: `$source = $result` or `@earlyclobber $result`.
  string Constraints = "";
  list<Register> Defs = [];
  list<Register> Uses = [];
  list<dag> Pattern = [];
  int AddedComplexity = 0;
  list<Predicate> Predicates = [];

  bit mayLoad = false;
  bit mayStore = false;
  bit hasSideEffects = false;
  bit isTerminator = false;
  bit isBranch = false;
  bit isBarrier = false;
  bit isCall = false;
  bit isReturn = false;
  bit isCommutable = false;
  bit isReMaterializable = false;
  // Has no encoding: the target expands it before emission.
  bit isPseudo = false;
  // Has the text and bytes of another instruction, and only other operands or effects.
  bit isCodeGenOnly = false;
  // The compiler never emits it. It is numbered after the others, and only the tables named all-*.ts hold it.
  bit isAsmOnly = false;
}

// Another way to write an instruction, which the assembler tries after instructions of its priority. `result` leaves out tied sources,
// and gives each other operand as `$name`, a register or a number. Text that is empty in a dialect adds nothing to it.
class InstAlias<string asmString, dag result> {
  string AsmString = asmString;
  dag ResultInst = result;
  int MatchPriority = 0;
  list<Predicate> Predicates = [];
}

class MnemonicAlias<string from, string to> {
  string FromMnemonic = from;
  string ToMnemonic = to;
}

class PseudoInstruction<dag results, dag sources> : Instruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let isPseudo = true;
}

// For an operand that patterns leave out, and that then has these values.
class OperandWithDefaultOps<dag values> {
  dag DefaultOps = values;
}
