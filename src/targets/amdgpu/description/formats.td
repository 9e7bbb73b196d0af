// What every instruction has. One record serves all generations: it has an opcode for each of GFX9, GFX10 and GFX11, or `NA`.

defvar NA = -1;

class Needs<list<SubtargetFeature> required, list<SubtargetFeature> forbidden = []> {
  list<SubtargetFeature> Required = required;
  list<SubtargetFeature> Forbidden = forbidden;
}

// The mnemonic from GFX11 on. The older one is still read.
class Renamed<string name> {
  string Mnemonic11 = name;
}

// Separated by spaces: further mnemonics that are read.
class Also<string names> {
  string Aliases = names;
}

// Separated by spaces: members of `Rule` in mc/forms.ts.
class Obeys<string rules> {
  string Rules = rules;
}

class Effects<list<Register> defs, list<Register> uses = []> {
  list<Register> Defs = defs;
  list<Register> Uses = uses;
}

class Commutes { bit isCommutable = true; }
class SideEffects { bit hasSideEffects = true; }
class Loads { bit mayLoad = true; }
class Stores { bit mayStore = true; }

defvar Gfx942 = Compute # [GFX940] # GFX940.Implies # GFX90A.Implies;

// `units` are members of `Unit` in mc/forms.ts, and `modifiers` are keys of the table in mc/modifiers.ts, in the order of writing.
class GpuInstruction<string name, string encoding, string units, list<int> opcodes, dag results, dag sources, string modifiers = "">
    : Instruction {
  string Mnemonic = !tolower(name);
  string Mnemonic11 = "";
  string Aliases = "";
  string Rules = "";
  list<SubtargetFeature> Required = [];
  list<SubtargetFeature> Forbidden = [];
  string Encoding = encoding;
  string Units = units;
  list<int> Opcodes = opcodes;
  string Modifiers = modifiers;
  // Rules that come with the format.
  string FormatRules = "";
  // The operands as they are written, if that is not the results and then the sources.
  dag Syntax = (ins);
  // Fields that no operand or modifier sets.
  dag Fixed = (ops);
  let OutOperandList = results;
  let InOperandList = sources;
  let isAsmOnly = !or(!eq(opcodes[0], NA), !not(!empty(!listremove(Required, Gfx942))),
                      !ne(!size(!listremove(Forbidden, Gfx942)), !size(Forbidden)));
}
