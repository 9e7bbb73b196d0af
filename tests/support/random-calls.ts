/** Calls with random signatures. Each side records what it receives, and callers record the values that they keep alive across the call. */

export interface CallConvention {
  readonly word: number;
  readonly stackAlign: number;
  /** The scalar types beyond those that every target passes. */
  readonly extras: readonly string[];
  /** Who may read variadic arguments: the instruction, or a function that GCC compiles. */
  readonly listReaders: readonly ('va_arg' | 'C')[];
  /** llc gets vectors of three lanes wrong on AArch64's stack. */
  readonly threeLanesOnlyFirst?: boolean;
  readonly inreg?: boolean;
  /** The sizes of `byval` arrays of bytes. */
  readonly oddSizes?: readonly number[];
}

const SLOT_BYTES = 32;
const FLOAT_BITS = { half: 16, float: 32, double: 64, x86_fp80: 80, fp128: 128 };
const INTEGERS = ['i1', 'i8', 'i16', 'i32', 'i32', 'i64', 'i64', 'ptr'];
const FLOATS = ['half', 'float', 'float', 'double', 'double'];
const VECTORS = [
  [8, 'i8'],
  [4, 'i16'],
  [2, 'i32'],
  [1, 'i64'],
  [2, 'float'],
  [16, 'i8'],
  [8, 'i16'],
  [4, 'i32'],
  [2, 'i64'],
  [4, 'float'],
  [2, 'double'],
  [3, 'float'],
  [3, 'i32'],
  [4, 'i8'],
  [2, 'i16'],
  [3, 'i8'],
  [8, 'float'],
];
const C_TYPES = { i32: 'int', i64: 'long long', double: 'double', ptr: 'void *' };

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const bit = (n) => 1n << BigInt(n);
const hex = (bits, digits) => bits.toString(16).padStart(digits, '0');

function literal(ir, width, bits) {
  if (ir === 'i1') return String(bits === 1n);
  if (ir === 'ptr') return `inttoptr (i${width} ${BigInt.asIntN(width, bits)} to ptr)`;
  if (ir === 'half') return `0xH${hex(bits, 4)}`;
  if (ir === 'float')
    return `0x${hex(new BigUint64Array(Float64Array.from(new Float32Array(Uint32Array.of(Number(bits)).buffer)).buffer)[0], 16)}`;
  if (ir === 'double') return `0x${hex(bits, 16)}`;
  if (ir === 'x86_fp80') return `0xK${hex(bits, 20)}`;
  if (ir === 'fp128') return `0xL${hex(BigInt.asUintN(64, bits), 16)}${hex(bits >> 64n, 16)}`;
  return String(BigInt.asIntN(width, bits));
}

/** Makers of random constants: { ir, text } with either { width, bits } or, for aggregates, { fields }. */
function constants({ below, pick }, { word, extras, oddSizes = [1, 3, 7, 13, 17] }) {
  const scalar = (ir) => {
    const width = ir === 'ptr' ? word : (FLOAT_BITS[ir] ?? Number(ir.slice(1)));
    let bits = BigInt.asUintN(
      width,
      times(8, () => BigInt(below(65536))).reduce((a, b) => (a << 16n) | b),
    );
    // Floats are normal numbers, which every register file carries unchanged.
    if (ir in FLOAT_BITS) bits = (bits & ~bit(width - 2)) | bit(width - 3) | (ir === 'x86_fp80' ? bit(63) : 0n);
    return { ir, width, bits, text: literal(ir, width, bits) };
  };
  const joined = (values) => values.map(({ ir, text }) => `${ir} ${text}`).join(', ');
  const vector = ([count, element] = pick(VECTORS)) => {
    const lanes = times(count, () => scalar(element));
    const bits = lanes.reduceRight((all, lane) => (all << BigInt(lane.width)) | lane.bits, 0n);
    return { ir: `<${count} x ${element}>`, width: count * lanes[0].width, bits, text: `<${joined(lanes)}>` };
  };
  const array = (count, make) => {
    const fields = times(count, make);
    return { ir: `[${count} x ${fields[0].ir}]`, fields, text: `[${joined(fields)}]` };
  };
  const arrayOf = (count, element) => array(count, () => scalar(element));
  const struct = (fields) => ({ ir: `{ ${fields.map(({ ir }) => ir).join(', ')} }`, fields, text: `{ ${joined(fields)} }` });
  const integer = () => scalar(pick([...INTEGERS, ...extras.filter((ir) => !(ir in FLOAT_BITS))]));
  const float = () => scalar(pick([...FLOATS, ...extras.filter((ir) => ir in FLOAT_BITS)]));
  const field = () => pick([integer, integer, integer, float, float, vector, () => arrayOf(2, pick(['i16', 'float']))])();
  const aggregate = () =>
    pick([
      () => arrayOf(1 + below(5), pick(['float', 'double'])),
      () => arrayOf(2, 'i64'),
      () => arrayOf(1 + below(5), pick(['i8', 'i32', 'i64'])),
      () => array(1 + below(4), () => vector([4, 'float'])),
      () => struct(times(1 + below(4), field)),
      () => struct(times(1 + below(4), field)),
    ])();
  const large = () => (below(2) ? struct(times(5 + below(6), field)) : arrayOf(9 + below(4), pick(['i32', 'i64', 'double'])));
  const block = () =>
    pick([
      () => arrayOf(pick(oddSizes), 'i8'),
      () => arrayOf(pick([1, 2, 3, 5, 18, 40]), 'i32'),
      () => struct([scalar('i32'), ...times(below(4), field)]),
    ])();
  return { scalar, vector, integer, float, aggregate, large, block };
}

/** A signature with the values to pass, to return and to keep alive. */
function signature(rng, convention, name) {
  const { below, pick } = rng,
    { scalar, vector, integer, float, aggregate, large, block } = constants(rng, convention);
  const extended = (value) => ({ ...value, attribute: /^i(1|8|16)$/.test(value.ir) ? pick(['', 'signext', 'zeroext']) : '' });
  const byval = () => {
    const value = block(),
      align = pick([1, 4, 4, 8, 8, 16, 32]);
    return { ...value, align, attribute: `byval(${value.ir}) align ${align}` };
  };
  const variadic = !below(5),
    inreg = convention.inreg && !variadic && !below(3);
  const plain = () => {
    const value = extended(integer());
    return inreg && below(2) ? { ...value, attribute: `inreg ${value.attribute}`.trim() } : value;
  };
  // Leaning towards one kind of parameter uses up its registers.
  const favourite = pick([plain, plain, float, vector, aggregate]);
  const parameter = (index) => {
    const value = pick([favourite, favourite, favourite, plain, plain, float, vector, aggregate, byval])();
    return convention.threeLanesOnlyFirst && index > 0 && value.ir.includes('<3 x') ? parameter(index) : value;
  };
  const parameters = times(variadic ? 1 + below(9) : below(21), parameter);
  const rest = times(variadic ? below(21 - parameters.length) : 0, () => scalar(pick(['double', ...Object.keys(C_TYPES)])));
  const small = () => extended(scalar(pick(['i1', 'i8', 'i16'])));
  const result = pick([() => undefined, small, small, integer, float, float, vector, aggregate, aggregate, large])();
  const sret = !result && below(3) ? block() : undefined;
  if (sret) Object.assign(sret, { align: 16, attribute: `sret(${sret.ir}) align 16` });
  const pressure = () => [
    ...times(pick([0, 3, 14]), () => scalar(`i${convention.word}`)),
    ...times(pick([0, 3, 18]), () => (below(5) ? scalar('double') : vector([4, 'float']))),
  ];
  const declared = (value) => `${value.align ? 'ptr' : value.ir} ${value.attribute ?? ''}`.trim();
  const fixed = sret ? [sret, ...parameters] : parameters;
  const returns = result ? `${result.attribute ?? ''} ${result.ir}`.trim() : 'void';
  const list = (names) => [...fixed.map((value, i) => `${declared(value)} ${names[i] ?? ''}`.trim()), ...(variadic ? ['...'] : [])];
  const head = (names = []) => `${returns} @${name}(${list(names).join(', ')})`;
  return { name, fixed, rest, variadic, result, sret, returns, declared, head, kept: pressure(), clobbers: pressure(), slots: [] };
}

/** Builds the body of one function; what it records is added to `slots`. */
function body({ below }, name, slots) {
  const code = [],
    globals = [];
  const emit = (instruction) => `%v${code.push(`%v${code.length + 1} = ${instruction}`)}`;
  const global = ({ ir, text }) => {
    globals.push(`@${name}.${globals.length} = internal global ${ir} ${text}, align 32`);
    return `@${name}.${globals.length - 1}`;
  };
  // Narrow integers are cut from words with noise on top, so that a missing extension shows.
  const load = (value) => {
    if (!/^i(1|8|16)$/.test(value.ir)) return emit(`load volatile ${value.ir}, ptr ${global(value)}`);
    const noisy = { ir: 'i32', text: literal('i32', 32, (BigInt(1 + below(32766)) << BigInt(value.width)) | value.bits) };
    return emit(`trunc i32 ${load(noisy)} to ${value.ir}`);
  };
  const record = (label, value, operand) => {
    const { ir, width, bits, fields } = value,
      [, extension] = value.attribute?.match(/(sign|zero)ext/) ?? [];
    if (fields) {
      for (const [i, field] of fields.entries()) record(`${label}, field ${i}`, field, emit(`extractvalue ${ir} ${operand}, ${i}`));
      return;
    }
    if (extension) {
      const wide = { ir: 'i32', width: 32, bits: BigInt.asUintN(32, extension === 'sign' ? BigInt.asIntN(width, bits) : bits) };
      record(label, wide, emit(`${extension[0]}ext ${ir} ${operand} to i32`));
      return;
    }
    code.push(`store volatile ${ir} ${operand}, ptr ${emit(`getelementptr i8, ptr @slots, i32 ${slots.length * SLOT_BYTES}`)}`);
    slots.push({ label, width, bits });
  };
  return {
    code,
    emit,
    global,
    load,
    record,
    produce: (value) => (below(4) ? load(value) : value.text),
    recordAt: (label, value, pointer) => record(label, value, emit(`load volatile ${value.ir}, ptr ${pointer}, align ${value.align}`)),
    finish: (head) => `${globals.join('\n')}\ndefine ${head} noinline nounwind {\n  ${code.join('\n  ')}\n}\n`,
  };
}

function callee(rng, { stackAlign, listReaders }, { name, fixed, rest, variadic, result, sret, head, clobbers, slots }) {
  const { code, emit, global, load, record, recordAt, produce, finish } = body(rng, name, slots);
  const names = fixed.map((_, i) => `%a${i}`);
  const local = (variadic || rng.below(2)) && emit(`alloca [32 x i8], align ${stackAlign}`);
  for (const [i, value] of fixed.entries()) {
    if (value === sret) code.push(`store ${value.ir} ${produce(value)}, ptr ${names[i]}, align ${value.align}`);
    else if (!value.align) record(`argument ${i}`, value, names[i]);
    else {
      recordAt(`argument ${i}`, value, names[i]);
      code.push(`store volatile ${value.ir} zeroinitializer, ptr ${names[i]}, align ${value.align}`);
    }
  }
  if (variadic) {
    const next = rng.pick(listReaders) === 'va_arg' ? (ir) => `va_arg ptr ${local}, ${ir}` : (ir) => `call ${ir} @next_${ir}(ptr ${local})`;
    code.push(`call void @llvm.va_start.p0(ptr ${local})`);
    for (const [i, value] of rest.entries()) record(`variadic argument ${i} (${value.ir})`, value, emit(next(value.ir)));
    code.push(`call void @llvm.va_end.p0(ptr ${local})`);
  }
  if (local) {
    const cell = global({ ir: 'ptr', text: 'null' });
    code.push(`store volatile ptr ${local}, ptr ${cell}`);
    record(
      'stack misalignment',
      { ir: 'i8', width: 8, bits: 0n },
      emit(`and i8 ${emit(`load volatile i8, ptr ${cell}`)}, ${stackAlign - 1}`),
    );
  }
  for (const [i, operand] of clobbers.map(load).entries()) record(`callee's own value ${i}`, clobbers[i], operand);
  code.push(result ? `ret ${result.ir} ${produce(result)}` : 'ret void');
  return finish(head(names));
}

function caller(rng, { name, fixed, rest, variadic, result, sret, returns, declared, head, kept, slots }) {
  const { code, emit, global, load, record, recordAt, produce, finish } = body(rng, `call_${name}`, slots);
  const space = sret && emit(`alloca ${sret.ir}, align ${sret.align}`);
  const alive = kept.map(load),
    values = [...fixed, ...rest];
  const operands = values.map((value) => (value === sret ? space : value.align ? global(value) : produce(value)));
  const target = rng.below(4) ? `@${name}` : load({ ir: 'ptr', text: `@${name}` });
  const prototype = variadic ? ` (${fixed.map((value) => (value.align ? 'ptr' : value.ir)).join(', ')}, ...)` : '';
  const call = `call ${returns}${prototype} ${target}(${values.map((value, i) => `${declared(value)} ${operands[i]}`).join(', ')})`;
  if (result) record('result', result, emit(call));
  else code.push(call);
  for (const [i, value] of values.entries()) {
    if (value.align) recordAt(value === sret ? 'result' : `caller's original of argument ${i}`, value, operands[i]);
  }
  for (const [i, value] of kept.entries()) record(`value ${i} kept across the call`, value, alive[i]);
  code.push('ret void');
  return `declare ${head()}\n${finish(`void @call_${name}()`)}`;
}

const PRELUDE = `@slots = external global [0 x i8], align ${SLOT_BYTES}
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
${Object.keys(C_TYPES)
  .map((ir) => `declare ${ir} @next_${ir}(ptr)\n`)
  .join('')}`;

const driverText = (signatures) => `#include <stdarg.h>
#include <stdio.h>
#include <string.h>
_Alignas(${SLOT_BYTES}) unsigned char slots[${Math.max(...signatures.map(({ slots }) => slots.length))}][${SLOT_BYTES}];
${Object.entries(C_TYPES)
  .map(([ir, c]) => `${c} next_${ir}(va_list *list) { return va_arg(*list, ${c}); }`)
  .join('\n')}
static void show(void (*call)(void), int count) {
  memset(slots, 0xa5, sizeof slots);
  call();
  for (int slot = 0; slot < count; slot++, putchar(' '))
    for (int i = ${SLOT_BYTES}; i--;) printf("%02x", slots[slot][i]);
  puts("returned");
  fflush(stdout);
}
${signatures.map(({ name }) => `void call_${name}(void);`).join('\n')}
int main(void) {\n${signatures.map(({ name, slots }) => `  show(call_${name}, ${slots.length});\n`).join('')}}\n`;

/** Throws at the first signature whose slots, one line of the driver's output, are not as they should be. */
export function verifyCalls(signatures, { status, stdout }) {
  const lines = stdout.split('\n');
  signatures.forEach(({ head, slots }, line) => {
    if (!lines[line]?.endsWith('returned')) throw new Error(`${head()}: the program ended with ${status}`);
    const seen = lines[line].split(' ');
    slots.forEach(({ label, width, bits }, i) => {
      const got = BigInt.asUintN(width, BigInt(`0x${seen[i]}`));
      if (got !== bits) throw new Error(`${head()}: ${label}: got 0x${hex(got)}, want 0x${hex(bits)}`);
    });
  });
  if (status !== 0) throw new Error(`the program ended with ${status}`);
}

function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Two modules of IR, and a C program that makes the calls and prints what `verifyCalls` reads. */
export function randomCalls(seed: number, count: number, convention: CallConvention) {
  const rng = seeded(seed);
  const signatures = times(count, (i) => signature(rng, convention, `f${i}`));
  const callees = [PRELUDE, ...signatures.map((each) => callee(rng, convention, each))].join('\n');
  const callers = [PRELUDE, ...signatures.map((each) => caller(rng, each))].join('\n');
  return { signatures, callees, callers, driver: driverText(signatures) };
}
