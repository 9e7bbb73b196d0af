/** The tokens of IR text, and the keywords that function bodies use. The grammar's other words stay `Token.Word`, and are told by text. */
import { HINT_ATTRIBUTES, KEPT_ATTRIBUTES } from '../attribute-names.ts';
import { CALLING_CONVENTIONS } from '../calling-conventions.ts';
import { FLOAT_PREDICATE_NAMES, INTEGER_PREDICATE_NAMES, InstFlag, OPCODE_NAMES, Opcode, Predicate } from '../opcodes.ts';
import { I1, I8, I16, I32, I64, I128, PRIMITIVE_NAMES, PTR } from '../types.ts';

/**
 * The comments say what `Lexer.value` holds. A key stands for a name or a number: twice the number, or twice the interned name plus 1.
 */
export const enum Token {
  // These three can continue a type.
  Star,
  LeftParen,
  AddressSpace,

  End,
  Comma,
  Equals,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Less,
  Greater,
  Bar,
  /** `!` before a brace or a string. */
  Bang,
  /** `^`, which starts an entry of a ThinLTO summary. */
  Caret,
  /** A key, for `%x`, `@x`, `x:`, `$x`, `!0`. */
  Local,
  Global,
  Label,
  Comdat,
  MetadataNumber,
  /** `!dbg`, `!DILocation`: a key. */
  MetadataName,
  /** `#0`: the number. */
  AttributeGroup,
  /** Of up to nine digits: the number. */
  Integer,
  /** Any other number. */
  Number,
  String,
  /** `, align 8` in just this spelling: the number. Other spellings give three tokens. */
  CommaAlign,

  // The rest are words, and have a `Lexer.word`.
  Word,
  /** The type. */
  Type,
  /** `iN` of an unusual width: the width. */
  IntegerType,
  /** The opcode. */
  Opcode,
  /** The `InstFlag`. */
  Flag,
  /** The `InstFlag` of `tail`, `musttail` or `notail`. */
  Tail,
  /** The integer predicate, plus 256 times the floating-point one. The one that does not exist is 255. */
  Predicate,
  /** The number. */
  CallingConvention,
  /** -1 for `true`, 0 for `false`. */
  Boolean,
  Null,
  Undef,
  Poison,
  ZeroInitializer,
  To,
  Times,
  Atomic,
  // Attributes come last.
  /** An attribute that is left out. */
  Hint,
  /** An index into `KEPT_ATTRIBUTES`. */
  Attribute,
  Align,
  AlignStack,
  Memory,
}

export const enum Keyword {
  /** A keyword's entry is its token, and above these bits its value. */
  TokenBits = 6,
  TokenMask = 63,
}

const FLAGS: Readonly<Record<string, InstFlag>> = {
  nuw: InstFlag.NoUnsignedWrap,
  nsw: InstFlag.NoSignedWrap,
  nusw: InstFlag.NoSignedWrap,
  exact: InstFlag.Exact,
  disjoint: InstFlag.Disjoint,
  nneg: InstFlag.NonNegative,
  inbounds: InstFlag.InBounds,
  samesign: InstFlag.SameSign,
  nnan: InstFlag.NoNaNs,
  ninf: InstFlag.NoInfinities,
  nsz: InstFlag.NoSignedZeros,
  arcp: InstFlag.AllowReciprocal,
  contract: InstFlag.AllowContraction,
  afn: InstFlag.ApproximateFunctions,
  reassoc: InstFlag.AllowReassociation,
  fast: InstFlag.FastMath,
  volatile: InstFlag.Volatile,
};

let shared: ReadonlyMap<string, number> | undefined;

export function allKeywords(): ReadonlyMap<string, number> {
  shared ??= makeKeywords();
  return shared;
}

function makeKeywords(): Map<string, number> {
  const keywords = new Map<string, number>();
  const add = (word: string, token: Token, value = 0): void => void keywords.set(word, token | (value << Keyword.TokenBits));
  const addAll = (token: Token, values: Readonly<Record<string, number>>): void => {
    for (const word in values) add(word, token, values[word]);
  };
  PRIMITIVE_NAMES.forEach((word, type) => void add(word, Token.Type, type));
  addAll(Token.Type, { i1: I1, i8: I8, i16: I16, i32: I32, i64: I64, i128: I128, ptr: PTR });
  for (let opcode = OPCODE_NAMES.length - 1; opcode > Opcode.Argument; opcode--) add(OPCODE_NAMES[opcode], Token.Opcode, opcode);
  add('ptrtoaddr', Token.Opcode, Opcode.PtrToInt);
  addAll(Token.Flag, FLAGS);
  addAll(Token.Tail, { tail: InstFlag.Tail, musttail: InstFlag.MustTail, notail: InstFlag.NoTail });
  for (const word of [...INTEGER_PREDICATE_NAMES, ...FLOAT_PREDICATE_NAMES]) {
    const integer = INTEGER_PREDICATE_NAMES.indexOf(word);
    add(word, Token.Predicate, (integer < 0 ? 255 : Predicate.EQ + integer) | ((FLOAT_PREDICATE_NAMES.indexOf(word) & 255) << 8));
  }
  addAll(Token.CallingConvention, CALLING_CONVENTIONS);
  addAll(Token.Boolean, { true: -1, false: 0 });
  for (const word of HINT_ATTRIBUTES) add(word, Token.Hint);
  KEPT_ATTRIBUTES.forEach((word, index) => void add(word, Token.Attribute, index));
  add('addrspace', Token.AddressSpace);
  add('null', Token.Null);
  add('undef', Token.Undef);
  add('poison', Token.Poison);
  add('zeroinitializer', Token.ZeroInitializer);
  add('to', Token.To);
  add('x', Token.Times);
  add('atomic', Token.Atomic);
  add('align', Token.Align);
  add('alignstack', Token.AlignStack);
  add('memory', Token.Memory);
  return keywords;
}
