/** Trees, in the notation of expressions.ts, that between them fire every selection rule that gives a value. */
import { FLOAT_PREDICATE_NAMES, INTEGER_PREDICATE_NAMES } from '../../src/ir/opcodes.ts';

const WORDS = 'i32 i64';
const INTEGERS = `i8 i16 ${WORDS}`;
const FLOATS = 'float double';
const HALF_VECTORS = '8xi8 4xi16 2xi32';
const WHOLE_VECTORS = '16xi8 8xi16 4xi32';
const INTEGER_VECTORS = `${HALF_VECTORS} ${WHOLE_VECTORS} 2xi64`;
const FLOAT_VECTORS = '2xfloat 4xfloat 2xdouble';

const BINARY = '{add sub and or xor}';
const SHIFT = '{shl lshr ashr}';
const MIN_MAX = '{smin smax umin umax}';
const ICMP = `{${INTEGER_PREDICATE_NAMES.join(' ')}}`;
const FCMP = `{${FLOAT_PREDICATE_NAMES.slice(1, -1).join(' ')}}`;
const [NARROW_A, NARROW_B] = ['(trunc a:i64)', '(trunc b:i64)'];

const bothOrders = (operator, left, right) => [`(${operator} ${left} ${right})`, `(${operator} ${right} ${left})`];

/** Types, and the trees to try on each. */
export const ROWS: string[][] = [
  // Memory.
  [`${INTEGERS} ${FLOATS} half bfloat`, '[b]', '(atomic {b (atomic [b])})'],
  ['fp128', '[b]'],
  [INTEGERS, '{5 -5}', '(atomic {5 -5})'],
  [FLOATS, '{0 -0 1.5}'],
  ['i16 i32 i64', '({zext sext} {b:i8 [b]:i8 (atomic [b]:i8)})'],
  [WORDS, '({zext sext} {b:i16 [b]:i16 (atomic [b]:i16)})'],
  ['i64', '({zext sext} {b:i32 [b]:i32 (atomic [b]:i32)})', '{0xfedcba98 0x123456789a}'],

  // Scalar integers.
  [
    INTEGERS,
    `(${BINARY} {a [a]} {b 100 -100})`,
    ...bothOrders(BINARY, 'a', '[b]'),
    `(${BINARY} {b (late 100)} [a])`,
    `(${SHIFT} {a [a]} {1 5})`,
    '({fshl fshr} a a 3)',
    '({fshl fshr} [a] [a] 3)',
    '(xor a -1)',
    '(sub {0 100} a)',
    ...bothOrders('add', 'a', '(sub 0 b)'),
  ],
  // Masks of the low bits.
  [WORDS, ...bothOrders('and', 'a', '{(add (shl 1 (and b top)) -1) (xor (shl -1 (and b top)) -1)}')],
  ['i32', ...bothOrders('and', 'a', '(lshr -1 (sub 32 (add (and b top) 1)))')],
  ['i64', ...bothOrders('and', 'a', '(lshr -1 (sub 64 (add (and b top) 1)))')],
  // Each side of the limits of immediates.
  [WORDS, '({add and} a {-17 65 128 -129 257 4096 0xffff 0x10000 0x7fffffff 0x80000000 -2147483649 0x100000000})'],
  // The bits above a narrow value are not zero here, as they are after a load.
  [
    'i8 i16',
    `({zext sext}:i64 (${SHIFT} ${NARROW_A} {1 3}))`,
    `(${MIN_MAX} ${NARROW_A} ${NARROW_B})`,
    `({abs ctpop ctlz} ${NARROW_A})`,
    `(zext ({eq ult slt} ${NARROW_A} {${NARROW_B} 5}))`,
  ],
  [
    WORDS,
    '(mul {a [a]} {b 1000})',
    '(mul a [b])',
    ...bothOrders('{add sub}', 'a', '(mul b c)'),
    '({sdiv udiv} a {7 (add (lshr b 2) 1)})',
    '(zext ({smul umul}.with.overflow a b))',
    `(${MIN_MAX} a b)`,
    '({abs bswap bitreverse ctpop ctlz cttz ctlz_zero_undef cttz_zero_undef} a)',
    '(and a {0xff 0xffff 0xffffffff 0xfedcba98})',
    ...bothOrders('and', 'a', '{(xor b -1) (add a -1) (sub 0 a)}'),
    ...bothOrders('xor', 'a', '(add a -1)'),
    '({fshl fshr} a {a b} c)',
    `(${SHIFT} a {(and b top) (lshr b 27)})`,
    `(select (${ICMP} a b) b c)`,
  ],
  [
    'i32',
    '(ashr (shl a 16) 16)',
    '(ashr (shl a 24) 24)',
    ...bothOrders('add', 'a', '{(shl b {1 2 3 4}) (and b {0xff 0xffff}) (sext (trunc:{i8 i16} b))}'),
    ...bothOrders(BINARY, 'a', '{(ashr b 7) (ashr b (and c top))}'),
    '(xor (lshr a {7 (and b top)}) -1)',
    ...bothOrders('and', 'a', '(xor (shl b 7) -1)'),
    ...bothOrders('{and or}', '(ult a b)', '(xor (freeze (slt b c)) 1:i1)').map((mask) => `(select ${mask} a c)`),
    '(select ({and or xor} (ult a b) (slt b c)) a c)',
    '(mul (and a 0xffffff) (and b 0xffffff))',
  ],
  [
    'i64',
    ...[32, 48, 56].map((by) => `(ashr (shl a ${by}) ${by})`),
    ...['sext', 'zext'].flatMap((extend) => bothOrders('{add sub}', 'a', `(mul (${extend} b:i32) (${extend} c:i32))`)),
  ],

  // Floating point.
  [
    `half ${FLOATS} 2xhalf ${FLOAT_VECTORS}`,
    '({fadd fsub fmul fdiv minimum maximum} a b)',
    // Adding zero hides which of two zeros was chosen.
    '(fadd ({minnum maxnum} a b) 0)',
    '({fneg fabs sqrt floor ceil ftrunc round roundeven rint nearbyint} a)',
    '(fma {a (fneg a)} b c)',
    '(fma a (fneg b) c)',
    '(fma a b (fneg c))',
    `(select (${FCMP} a b) b c)`,
  ],
  [
    FLOATS,
    ...bothOrders('{fadd fsub fmul fdiv}', 'a', '{[b] (late 1.5)}'),
    '(fmul a 2)',
    '(fneg (fmul a b))',
    ...bothOrders('{fadd fsub}', 'a', '(fmul b c)'),
    '({sitofp uitofp} {a [a]}:{i32 i64})',
    '({fptosi fptoui fptosi.sat fptoui.sat}:{i32 i64} a)',
  ],
  [`half bfloat ${FLOATS}`, '(bitcast a:int)', '(bitcast:int a)'],
  [FLOATS, '(fpext a:half)', '(fptrunc:half a)'],
  ['double 2xdouble 4xdouble', '(fpext a:float)', '(fptrunc:float a)', '(sitofp a:i32)', '(fptosi:i32 a)'],

  // Vectors.
  [
    INTEGER_VECTORS,
    `(${BINARY} a b)`,
    `({mul sadd.sat uadd.sat ssub.sat usub.sat} a b)`,
    `(${MIN_MAX} a b)`,
    '({abs ctpop bitreverse ctlz ctlz_zero_undef} a)',
    '({sdiv udiv} a 7)',
    '(xor a -1)',
    '(sub 0 a)',
    ...bothOrders('{and or}', 'a', '(xor b -1)'),
    `(${SHIFT} a {3 (and b top)})`,
    ...bothOrders('add', 'a', '({lshr ashr} b 3)'),
    ...bothOrders('{add sub}', 'a', '(mul b c)'),
    '(sext ({eq sgt sge ugt uge} a {b 0}))',
    '(sext ({eq sgt sge} (late 0) a))',
    '(select ({eq ne} a b) b c)',
    '(select (eq a b) c 0)',
    '(select (eq a b) {0 -1} c)',
  ],
  ['4xi16 8xi16 2xi32 4xi32 2xi64 16xi16 8xi32 4xi64', '({bswap ctpop} a)', '({fshl fshr} a a {3 8 16 24 40})'],
  [`${HALF_VECTORS} 2xfloat`, '(bitcast a:1xi64)', '(bitcast:1xi64 a)'],
  ...`${WHOLE_VECTORS} 2xi64`.split(' ').map((type) => [type, `(zext:1xi32 (bitcast:1xi${Number.parseInt(type, 10)} (slt a b)))`]),
  [
    '4xi16 2xi32 8xi16 4xi32 2xi64 16xi16 8xi32 4xi64',
    '(trunc:narrow {a (lshr a 3)})',
    ...['zext', 'sext'].flatMap((extend) => [
      `(${extend} a:narrow)`,
      ...bothOrders('{add sub}', 'a', `(${extend} b:narrow)`),
      `({add sub mul} (${extend} a:narrow) (${extend} b:narrow))`,
    ]),
  ],
  ['4xi32 2xi64 4xi64', '({zext sext} {a:i8 a:i16})'],
  // Computed wide and then truncated: averages, high products and clamps, and what only looks like them.
  [
    '8xi16 16xi16 32xi16 4xi32 8xi32 16xi32',
    '(trunc:narrow (lshr (add (add (zext a:narrow) {1 2}) ({zext sext} b:narrow)) 1))',
    '(trunc:narrow (ashr (add (add (zext a:narrow) {(zext b:narrow) 255 256}) 1) 1))',
  ],
  ['4xi64 8xi64', '(trunc:narrow (lshr (mul ({zext sext} a:narrow) {(zext b:narrow) (sext b:narrow) -5 0x80000000}) 32))'],
  ['4xi32 8xi32 16xi32', '(trunc:narrow (lshr (mul ({zext sext} a:narrow) {(zext b:narrow) (sext b:narrow) -5 32768 65536}) 16))'],
  [
    '4xi32 8xi32',
    '(trunc:{i8 i16} ({smin umin} (smax a {0 -128 -32768}) {127 255 32767 65535}))',
    '(trunc:{i8 i16} (smax (smin a {127 255 32767}) {0 -128 -32768}))',
    '(mul (ashr a {15 16}) {(ashr b 16) (and b {0x7fff 0xffff}) -32768 32768})',
  ],
  [
    FLOAT_VECTORS,
    '({fptosi fptoui fptosi.sat fptoui.sat}:{i8 i16} a)',
    '(round a)',
    '({sitofp uitofp} a:int)',
    '({fptosi fptoui fptosi.sat fptoui.sat}:int a)',
    ...bothOrders('{oeq ogt oge}', 'a', '(late 0)').map((mask) => `(sext:int ${mask})`),
    '(select ({olt ogt} a b) a b)',
    '(select (oeq a b) c 0)',
    '(select (oeq a b) 0 c)',
  ],
];

/** The intrinsics that AMDGPU's patterns map to one instruction. */
export const AMDGPU_ROWS: string[][] = [
  [
    'i32',
    '(amdgcn.{mbcnt.lo mbcnt.hi mulhi.i24 mulhi.u24 mul.i24.i32 mul.u24.i32} a b)',
    '(amdgcn.{alignbyte perm lerp sad.u8 sad.hi.u8 sad.u16 msad.u8 ubfe.i32 sbfe.i32} a b c)',
    '(amdgcn.sffbh.i32 a)',
    '(amdgcn.cvt.pk.u8.f32:i32 a:float b c)',
    '(amdgcn.cvt.off.f32.i4:float a)',
    '(amdgcn.ds.{permute bpermute} (and a 124) b)',
    '(amdgcn.ds.swizzle a 0x041f)',
  ],
  ['i64', '(amdgcn.{qsad mqsad}.pk.u16.u8 a b:i32 c)'],
  ['float', '(amdgcn.cvt.pkrtz:2xhalf a b)', '(amdgcn.fmul.legacy a b)', '(amdgcn.cube{id ma sc tc} a b c)'],
  ['double', '(amdgcn.trig.preop.f64 a (and b:i32 3:i32))'],
  ...Object.entries({ half: 'f16', float: 'f32', double: 'f64' }).map(([type, suffix]) => [
    type,
    `(amdgcn.{rcp rsq sqrt fract frexp.mant}.${suffix} a)`,
    `(amdgcn.div.fixup.${suffix} a b c)`,
    `(zext:i32 (amdgcn.class.${suffix}:i1 a b:i32))`,
    ...(type === 'double' ? [] : [`(amdgcn.{log exp2 sin cos}.${suffix} a)`, `(amdgcn.fmed3.${suffix} a b c)`]),
  ]),
];
