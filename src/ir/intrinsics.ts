/**
 * The signatures of the target-independent intrinsics, as patterns: the result, then the parameters.
 *
 *   I F V T   the overloaded type, the same throughout: integers, floats (either may be a vector), a vector, anything
 *   B J G P   that type's shape, of i1, of any integer, of any float, of pointers
 *   E         that type's element
 *   n p f t   any scalar integer, any pointer, any scalar float, anything;  w  any vector
 *   {I,B}     a struct;  #  the argument must be a constant;  |  separates the forms of different LLVM versions
 */
import { I1, type Type, TypeKind, type TypeTable } from './types.ts';

const FAMILIES: Readonly<Record<string, string>> = {
  'I I': 'ctpop bswap bitreverse',
  'I I #i1': 'abs ctlz cttz',
  'I I I': 'smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat expect clmul',
  'I I I I': 'fshl fshr',
  'I I I #double': 'expect.with.probability',
  'I I I #i32': 'smul.fix umul.fix smul.fix.sat umul.fix.sat sdiv.fix udiv.fix sdiv.fix.sat udiv.fix.sat',
  'J I I': 'scmp ucmp',
  '{I,B} I I': 'sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow',
  'F F':
    'sqrt fabs floor ceil trunc rint nearbyint round roundeven canonicalize sin cos tan asin acos atan sinh cosh tanh ' +
    'exp exp2 exp10 log log2 log10 arithmetic.fence',
  'F F F': 'pow atan2 copysign minnum maxnum minimum maximum minimumnum maximumnum',
  'F F F F': 'fma fmuladd',
  'F F n': 'powi',
  'F F J': 'ldexp',
  '{F,J} F': 'frexp',
  '{F,F} F': 'modf sincos sincospi',
  'J F': 'lround llround lrint llrint fptosi.sat fptoui.sat',
  'B F #i32': 'is.fpclass',
  'G F metadata': 'fptrunc.round',
  'i16 f': 'convert.to.fp16',
  'f i16': 'convert.from.fp16',
  'E VI':
    'vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor ' +
    'vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax',
  'E VF': 'vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum',
  'E E VF': 'vector.reduce.fadd vector.reduce.fmul',
  'V V': 'vector.reverse experimental.vector.reverse',
  'V V V #i32': 'vector.splice',
  'V V w #i64': 'vector.insert',
  'w V #i64': 'vector.extract',
  'V V V i32': 'vector.splice.left vector.splice.right',
  'n VI #i1': 'experimental.cttz.elts',
  'E V B E': 'experimental.vector.extract.last.active',
  'VI VI w': 'vector.partial.reduce.add experimental.vector.partial.reduce.add',
  'V V B V': 'experimental.vector.compress',
  'V p #i32 B V|V p B V': 'masked.load',
  'void V p #i32 B|void V p B': 'masked.store',
  'V P #i32 B V|V P B V': 'masked.gather',
  'void V P #i32 B|void V P B': 'masked.scatter',
  'V p B V': 'masked.expandload',
  'void V p B': 'masked.compressstore',
  'void p p n #i1': 'memcpy memmove memcpy.inline',
  'void p i8 n #i1': 'memset memset.inline',
  'void p t n #i1': 'experimental.memset.pattern',
  'void p p n #i32': 'memcpy.element.unordered.atomic memmove.element.unordered.atomic',
  'void p i8 n #i32': 'memset.element.unordered.atomic',
  'void #i64 p|void p': 'lifetime.start lifetime.end',
  'p #i64 p': 'invariant.start',
  'void p #i64 p': 'invariant.end',
  'p p': 'launder.invariant.group strip.invariant.group threadlocal.address',
  'T T J': 'ptrmask',
  'T T': 'ssa.copy',
  'i1 t': 'is.constant',
  'n p #i1 #i1 #i1': 'objectsize',
  'p p n': 'load.relative',
  'void p': 'va_start va_end stackrestore eh.sjlj.longjmp',
  'void p p': 'va_copy stackprotector clear_cache',
  p: 'stacksave stackguard thread.pointer addressofreturnaddress sponentry',
  'p #i32': 'returnaddress frameaddress',
  'void p #i32 #i32 #i32': 'prefetch',
  void: 'trap debugtrap donothing sideeffect eh.unwind.init',
  'void #i8': 'ubsantrap',
  'void i1': 'assume',
  'i32 p': 'eh.typeid.for eh.sjlj.setjmp',
  'p i32': 'eh.dwarf.cfa',
  i32: 'get.rounding flt.rounds',
  'void i32': 'set.rounding',
  i64: 'readcyclecounter readsteadycounter',
  n: 'get.dynamic.area.offset',
  'n metadata': 'read_register read_volatile_register',
  'void metadata n': 'write_register',
  'n n p p i32': 'annotation',
  'p p p p i32 p': 'ptr.annotation',
  'i1 metadata': 'allow.runtime.check',
  'i1 #i8': 'allow.ubsan.check',
  VI: 'stepvector experimental.stepvector',
  'w n n': 'get.active.lane.mask',
  'w V V': 'vector.interleave2',
  '{w,w} V': 'vector.deinterleave2',
  // The metadata gives the rounding mode, where that matters, and how exceptions are treated.
  'F F metadata|F F metadata metadata': constrained(
    'sqrt floor ceil trunc rint nearbyint round roundeven sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10',
  ),
  'F F F metadata|F F F metadata metadata': constrained('fadd fsub fmul fdiv frem pow atan2 minnum maxnum minimum maximum'),
  'F F F F metadata metadata': constrained('fma fmuladd'),
  'F F n metadata metadata': constrained('powi ldexp'),
  'J F metadata|J F metadata metadata': constrained('fptosi fptoui lround llround lrint llrint'),
  'G F metadata metadata|G F metadata': constrained('fptrunc fpext'),
  'G I metadata metadata': constrained('sitofp uitofp'),
  'B F F metadata metadata': constrained('fcmp fcmps'),
};

function constrained(names: string): string {
  return names.replace(/\w+/g, 'experimental.constrained.$&');
}

let patterns: Map<string, string> | undefined;

/** The pattern for a value of `IrFunction.intrinsic`. There is none for a target's own intrinsics, which the target must check. */
export function intrinsicPattern(intrinsic: string): string | undefined {
  patterns ??= new Map(Object.entries(FAMILIES).flatMap(([pattern, names]) => names.split(' ').map((name) => [name, pattern] as const)));
  return patterns.get(intrinsic);
}

/** What `IrFunction.intrinsic` holds for a function of this name. */
export function intrinsicOf(name: string): string {
  if (!name.startsWith('llvm.')) return '';
  // The name of a struct, in a typed pointer's suffix, can hold anything.
  const parts = name
    .slice(5)
    .replace(/\.(v\d+)?(p\d+)+(a\d+)*sl?_.*$/s, '')
    .split('.');
  while (parts.length > 1 && /^(([vap]|nxv)\d+)*([if]\d+|bf16|ppcf128|p\d+|f_.*f)$/.test(parts[parts.length - 1])) parts.pop();
  return parts.join('.') || name;
}

/** Calls that only describe the program to debuggers and optimisers. Readers leave them out. */
export function isAnnotation(intrinsic: string): boolean {
  return intrinsic !== '' && (intrinsic.startsWith('dbg.') || intrinsic === 'experimental.noalias.scope.decl');
}

/** If `signature` fits `pattern`, a bit for each argument that must be a constant; else -1. */
export function matchIntrinsic(types: TypeTable, signature: Type, pattern: string): number {
  for (const form of pattern.split('|')) {
    const words = form.split(' ');
    const actual = [types.returnType(signature), ...types.parameters(signature)];
    if (words.length !== actual.length || types.isVariadic(signature)) continue;
    const overloaded = actual[words.findIndex((word) => /^[IFVT]/.test(word))];
    if (!words.every((word, index) => fits(types, actual[index], word.replace('#', ''), overloaded))) continue;
    return words.reduce((mask, word, index) => (word[0] === '#' ? mask | (1 << (index - 1)) : mask), 0);
  }
  return -1;
}

function fits(types: TypeTable, type: Type, word: string, overloaded: Type): boolean {
  if (word[0] === '{') {
    const words = word.slice(1, -1).split(',');
    if (types.kind(type) !== TypeKind.Struct || types.count(type) !== words.length) return false;
    return types.fields(type).every((field, index) => fits(types, field, words[index], overloaded));
  }
  const scalar = types.scalar(type);
  if (/^[BJGP]/.test(word) && types.lanes(type) !== types.lanes(overloaded)) return false;
  if (/^[IFVT]/.test(word) && (type !== overloaded || (word[0] === 'V' && !types.isVector(type)))) return false;
  switch (word) {
    case 'I':
    case 'VI':
    case 'J':
      return types.isInteger(scalar);
    case 'F':
    case 'VF':
    case 'G':
      return types.isFloat(scalar);
    case 'V':
    case 'T':
    case 't':
      return true;
    case 'B':
      return scalar === I1;
    case 'P':
      return types.isPointer(scalar);
    case 'E':
      return type === types.scalar(overloaded);
    case 'n':
      return types.isInteger(type);
    case 'p':
      return types.isPointer(type);
    case 'f':
      return types.isFloat(type);
    case 'w':
      return types.isVector(type) && scalar === types.scalar(overloaded);
    default:
      return types.format(type) === word;
  }
}
