/** Random functions made of the shapes that selectors fold, each with the means to compute its result without a compiler. */

type Values = Map<string, bigint>;
interface Value {
  readonly text: string;
  readonly bits: number;
}

export const MEMORY_BYTES = 96;
const WIDTHS = [8, 16, 32, 32, 64, 64];
const EDGES = [
  0,
  1,
  2,
  3,
  5,
  7,
  8,
  9,
  10,
  24,
  31,
  33,
  45,
  63,
  127,
  128,
  255,
  256,
  0x7fff,
  0x8000,
  0xffff,
  2 ** 31,
  2 ** 32 - 1,
  2 ** 32,
  2 ** 40,
];
const FLOATS = [0, -0, 1, -1.5, 2.5, Number.NaN, Number.POSITIVE_INFINITY, 1];

const signed = BigInt.asIntN;
const rotate = (bits, a, n) => (a << (n % BigInt(bits))) | (a >> (BigInt(bits) - (n % BigInt(bits))));
const ARITHMETIC = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};
const ORDERS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
};

export function randomSource(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

export function edgeValue(random: (limit: number) => number): bigint {
  if (random(5) === 0) return (BigInt(random(2 ** 32)) << 32n) | BigInt(random(2 ** 32));
  const value = BigInt(EDGES[random(EDGES.length)]);
  return BigInt.asUintN(64, random(4) === 0 ? -value : value);
}

export const PRELUDE = `@memory = dso_local global [${MEMORY_BYTES} x i8] zeroinitializer
@floats = dso_local constant [8 x double] [${FLOATS.map((value) => `double ${hexFloat(value)}`).join(', ')}]
${[8, 16, 32, 64]
  .flatMap((n) => [
    `declare i${n} @llvm.fshl.i${n}(i${n}, i${n}, i${n})`,
    ...['uadd', 'sadd', 'usub', 'ssub', 'umul', 'smul'].map(
      (name) => `declare {i${n}, i1} @llvm.${name}.with.overflow.i${n}(i${n}, i${n})`,
    ),
  ])
  .join('\n')}
`;

function hexFloat(value: number): string {
  return `0x${Buffer.from(Float64Array.of(value).buffer).reverse().toString('hex')}`;
}

/** `i64 (ptr %memory, i64 %a, i64 %b)`, where the pointer is `@memory`. Its blocks join again at once, so every value stays usable. */
export class RandomFunction {
  private readonly lines: string[] = [];
  private readonly steps: ((values: Values, memory: Buffer) => void)[] = [];
  private readonly pool: Value[] = [
    { text: '%a', bits: 64 },
    { text: '%b', bits: 64 },
  ];
  private readonly booleans: Value[] = [];
  private readonly addresses: Value[] = [];
  private readonly result: Value;
  private count = 0;
  private block = 'entry';

  constructor(
    readonly name: string,
    private readonly random: (limit: number) => number,
  ) {
    let digest = this.pool[0];
    for (let i = 3 + random(10); i > 0; i--) {
      const value = this.expression(this.pick(WIDTHS), 1 + random(3));
      if (random(3) === 0) this.update();
      digest = this.binary(random(2) ? 'add' : 'xor', this.binary('mul', digest, this.constant(64, 33n)), this.resize(value, 64));
    }
    this.result = digest;
  }

  get text(): string {
    return `define i64 @${this.name}(ptr %memory, i64 %a, i64 %b) {\nentry:\n${this.lines.join('\n')}\n  ret i64 ${this.result.text}\n}\n`;
  }

  run(memory: Buffer, a: bigint, b: bigint): bigint {
    const values: Values = new Map([
      ['%a', a],
      ['%b', b],
    ]);
    for (const step of this.steps) step(values, memory);
    return read(values, this.result);
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.random(choices.length)];
  }

  private define(bits: number, text: string, sources: Value[], compute: (sources: bigint[], memory: Buffer) => bigint | boolean): Value {
    const value = { text: `%v${this.count++}`, bits };
    this.lines.push(`  ${value.text} = ${text}`);
    this.steps.push((values, memory) => {
      const inputs = sources.map((source) => read(values, source));
      values.set(value.text, BigInt.asUintN(bits, BigInt(compute(inputs, memory))));
    });
    return value;
  }

  private constant(bits: number, value = edgeValue(this.random)): Value {
    return { text: `${signed(bits, value)}`, bits };
  }

  private binary(name: string, a: Value, b: Value, compute = ARITHMETIC[name]): Value {
    return this.define(a.bits, `${name} i${a.bits} ${a.text}, ${b.text}`, [a, b], ([x, y]) => compute(x, y));
  }

  private resize(a: Value, bits: number): Value {
    if (a.bits === bits) return a;
    const name = bits < a.bits ? 'trunc' : this.pick(['zext', 'sext']);
    return this.define(bits, `${name} i${a.bits} ${a.text} to i${bits}`, [a], ([x]) => (name === 'sext' ? signed(a.bits, x) : x));
  }

  private expression(bits: number, depth: number): Value {
    if (depth <= 0) return this.random(3) === 0 ? this.load(bits, this.address()) : this.resize(this.pick(this.pool), bits);
    const value = this.operation(bits, depth - 1);
    if (this.random(2) === 0) this.pool.push(value);
    return value;
  }

  private operand(bits: number, depth: number): Value {
    return this.random(2) === 0 ? this.constant(bits) : this.expression(bits, depth);
  }

  private operation(bits: number, depth: number): Value {
    const choice = this.random(15);
    if (choice === 0) return this.resize(this.expression(this.pick(WIDTHS), depth), bits);
    if (choice === 1) return this.resize(this.condition(depth), bits);
    if (choice === 2) return this.branch(this.operand(bits, depth), this.operand(bits, depth), this.condition(depth));
    if (choice === 3) return this.choose(this.operand(bits, depth), this.operand(bits, depth), this.condition(depth));
    if (choice === 14 && bits > 8) return this.assemble(bits);
    const a = this.expression(bits, depth);
    if (choice <= 5) return this.shift(a, depth);
    if (choice === 6) return this.divide(a, depth);
    if (choice === 7) return this.wide(a, depth);
    if (choice === 8) return this.binary('sub', this.constant(bits, this.pick([0n, 32n])), a);
    return this.binary(this.pick(['add', 'add', ...Object.keys(ARITHMETIC)]), a, this.operand(bits, depth));
  }

  private shiftAmount(bits: number, depth: number): Value {
    if (this.random(2) === 0) return this.constant(bits, BigInt(this.random(this.pick([4, bits]))));
    return this.binary('and', this.expression(bits, depth), this.constant(bits, BigInt(bits - 1)));
  }

  private shift(a: Value, depth: number): Value {
    const { bits } = a;
    const amount = this.shiftAmount(bits, depth);
    const name = this.pick(['shl', 'shl', 'lshr', 'ashr', 'rotate']);
    if (name !== 'rotate')
      return this.binary(name, a, amount, (x, n) => (name === 'shl' ? x << n : (name === 'ashr' ? signed(bits, x) : x) >> n));
    const call = `call i${bits} @llvm.fshl.i${bits}(i${bits} ${a.text}, i${bits} ${a.text}, i${bits} ${amount.text})`;
    return this.define(bits, call, [a, amount], ([x, n]) => rotate(bits, x, n));
  }

  private divide(a: Value, depth: number): Value {
    const { bits } = a;
    const small = () => this.binary('and', this.expression(bits, depth), this.constant(bits, 63n));
    const b =
      this.random(2) === 0 ? this.constant(bits, BigInt(1 + this.random(100))) : this.binary('add', small(), this.constant(bits, 1n));
    const kind = this.pick(['s', 'u']);
    const view = (x) => (kind === 's' ? signed(bits, x) : x);
    const parts = [
      () => this.binary(`${kind}div`, a, b, (x, y) => view(x) / y),
      () => this.binary(`${kind}rem`, a, b, (x, y) => view(x) % y),
    ];
    return this.random(2) === 0 ? this.pick(parts)() : this.binary('xor', this.pick(parts)(), this.pick(parts)());
  }

  /** An integer made of bytes, which are mostly adjacent and in one order or the other. */
  private assemble(bits: number): Value {
    const [start, count, reversed] = [this.address(), this.pick([2, 4, 8].filter((bytes) => bytes <= bits / 8)), this.random(2) === 0];
    const parts = Array.from({ length: count }, (_, index) => {
      const offset = this.random(20) === 0 ? this.random(8) : reversed ? count - 1 - index : index;
      const address = this.define(64, `getelementptr i8, ptr ${start.text}, i64 ${offset}`, [start], ([base]) => base + BigInt(offset));
      const byte = this.load(8, address);
      if (this.random(20) === 0) this.store(this.constant(8), address);
      const wide = this.define(bits, `zext i8 ${byte.text} to i${bits}`, [byte], ([x]) => x);
      return this.binary('shl', wide, this.constant(bits, BigInt(index * 8)), (x, n) => x << n);
    });
    return parts.reduce((whole, part) => this.binary('or', whole, part));
  }

  /** Counts in memory, and tests the new count. */
  private countDown(): Value {
    const [bits, address] = [this.pick(WIDTHS), this.address()];
    if (this.random(2) === 0) this.store(this.constant(bits, BigInt(this.random(3))), address);
    const count = this.binary('add', this.load(bits, address), this.constant(bits, this.pick([-1n, -2n, 1n])));
    this.store(count, this.random(8) === 0 ? this.address() : address);
    if (this.random(4) === 0) this.pool.push(this.load(bits, address));
    const order = this.pick(['eq', 'slt', 'sgt']);
    return this.define(1, `icmp ${order} i${bits} ${count.text}, 0`, [count], ([x]) => ORDERS[order.slice(-2)](signed(bits, x), 0n));
  }

  /** Carries between limbs, and the high halves of products. */
  private wide(a: Value, depth: number): Value {
    const bits = this.pick([128, 128, 192]);
    const sum = this.binary(this.pick(['add', 'sub', 'mul']), this.resize(a, bits), this.resize(this.expression(64, depth), bits));
    const high = this.binary('lshr', sum, this.constant(bits, BigInt(bits - 64)), (x, n) => x >> n);
    return this.binary('xor', this.resize(high, a.bits), this.resize(sum, a.bits));
  }

  private choose(a: Value, b: Value, condition: Value): Value {
    const text = `select i1 ${condition.text}, i${a.bits} ${a.text}, i${a.bits} ${b.text}`;
    return this.define(a.bits, text, [condition, a, b], ([c, x, y]) => (c ? x : y));
  }

  private branch(a: Value, b: Value, condition: Value): Value {
    const [from, side, join] = [this.block, `side${this.count}`, `join${this.count}`];
    this.lines.push(`  br i1 ${condition.text}, label %${side}, label %${join}`, `${side}:`, `  br label %${join}`, `${join}:`);
    this.block = join;
    return this.define(a.bits, `phi i${a.bits} [${a.text}, %${side}], [${b.text}, %${from}]`, [condition, a, b], ([c, x, y]) =>
      c ? x : y,
    );
  }

  private condition(depth: number): Value {
    const choice = this.random(13);
    if (choice === 0 && this.booleans.length > 0) return this.pick(this.booleans);
    if (choice === 1) return this.binary('xor', this.condition(depth), this.constant(1, 1n));
    if (choice === 2 && depth > 0) return this.binary(this.pick(['and', 'or']), this.condition(depth - 1), this.condition(depth - 1));
    if (choice === 12) return this.countDown();
    if (choice === 3) return this.resize(this.expression(8, depth), 1);
    const condition = choice === 4 ? this.overflow(depth) : choice === 5 ? this.compareFloats() : this.compare(depth);
    this.booleans.push(condition);
    return condition;
  }

  private compare(depth: number): Value {
    const bits = this.pick(WIDTHS);
    let a = this.expression(bits, depth);
    const form = this.random(8);
    const one = this.constant(bits, 1n);
    if (form <= 1) a = this.binary('and', a, this.operand(bits, 0));
    if (form === 2)
      a = this.binary(
        'and',
        a,
        this.binary('shl', one, this.shiftAmount(bits, 0), (x, n) => x << n),
      );
    if (form === 3)
      a = this.binary(
        'and',
        this.binary('lshr', a, this.shiftAmount(bits, 0), (x, n) => x >> n),
        one,
      );
    const b = form <= 4 ? this.constant(bits, this.pick([0n, 0n, 0n, 1n, -1n])) : this.operand(bits, depth);
    const order = this.pick(['eq', 'ne', ...Object.keys(ORDERS)]);
    const sign = order === 'eq' || order === 'ne' ? '' : this.pick(['s', 'u']);
    const view = (x) => (sign === 's' ? signed(bits, x) : x);
    return this.define(1, `icmp ${sign}${order} i${bits} ${a.text}, ${b.text}`, [a, b], ([x, y]) => ORDERS[order](view(x), view(y)));
  }

  private overflow(depth: number): Value {
    const bits = this.pick(WIDTHS);
    const [a, b] = [this.expression(bits, depth), this.operand(bits, depth)];
    const [sign, name, type] = [this.pick(['s', 'u']), this.pick(['add', 'sub', 'mul']), `i${bits}`];
    const view = (x) => (sign === 's' ? signed(bits, x) : BigInt.asUintN(bits, x));
    const call = `call {${type}, i1} @llvm.${sign}${name}.with.overflow.${type}(${type} ${a.text}, ${type} ${b.text})`;
    const pair = this.define(bits, call, [a, b], ([x, y]) => ARITHMETIC[name](x, y));
    this.pool.push(this.define(bits, `extractvalue {${type}, i1} ${pair.text}, 0`, [pair], ([x]) => x));
    const overflows = ([x, y, wrapped]) => ARITHMETIC[name](view(x), view(y)) !== view(wrapped);
    return this.define(1, `extractvalue {${type}, i1} ${pair.text}, 1`, [a, b, pair], overflows);
  }

  /** A float is followed as its index in `FLOATS`. */
  private float(): Value {
    const index = this.binary('and', this.expression(64, 0), this.constant(64, 7n));
    const address = this.define(64, `getelementptr double, ptr @floats, i64 ${index.text}`, [index], ([x]) => x);
    return this.define(64, `load double, ptr ${address.text}`, [address], ([x]) => x);
  }

  private compareFloats(a = this.float(), b = this.float()): Value {
    const [order, unordered] = [this.pick(Object.keys(ORDERS)), this.random(2) === 0];
    const holds = ([x, y]) => (Number.isNaN(FLOATS[x]) || Number.isNaN(FLOATS[y]) ? unordered : ORDERS[order](FLOATS[x], FLOATS[y]));
    const condition = this.define(1, `fcmp ${unordered ? 'u' : 'o'}${order} double ${a.text}, ${b.text}`, [a, b], holds);
    if (this.random(2) === 0) return condition;
    const [x, y] = this.pick([
      [a, b],
      [b, a],
      [a, this.float()],
    ]);
    const by = this.random(3) === 0 ? this.condition(0) : condition;
    const chosen = this.define(64, `select i1 ${by.text}, double ${x.text}, double ${y.text}`, [by, x, y], ([c, p, q]) => (c ? p : q));
    this.pool.push(this.define(64, `bitcast double ${chosen.text} to i64`, [chosen], ([index]) => BigInt(hexFloat(FLOATS[Number(index)]))));
    return this.compareFloats(chosen, b);
  }

  /** An address is followed as its offset in the memory. */
  private address(): Value {
    if (this.addresses.length > 0 && this.random(3) === 0) return this.pick(this.addresses);
    let address: Value = this.define(64, `getelementptr i8, ptr ${this.pick(['%memory', '@memory'])}, i64 0`, [], () => 0n);
    const advance = (bits: number, index: Value) => {
      const text = `getelementptr i${bits}, ptr ${address.text}, i64 ${index.text}`;
      address = this.define(64, text, [address, index], ([base, x]) => base + x * BigInt(bits / 8));
    };
    if (this.random(2) === 0) advance(8, this.constant(64, BigInt(this.random(16))));
    if (this.random(2) === 0) {
      const index = this.binary('and', this.resize(this.pick(this.pool), 64), this.constant(64, 3n));
      advance(this.pick(WIDTHS), this.random(2) === 0 ? index : this.binary('add', index, this.constant(64, 2n)));
    }
    if (this.random(2) === 0) advance(8, this.constant(64, BigInt(this.random(16))));
    this.addresses.push(address);
    return address;
  }

  private load(bits: number, address: Value): Value {
    const text = `load i${bits}, ptr ${address.text}, align 1`;
    return this.define(bits, text, [address], ([offset], memory) => memory.readBigUInt64LE(Number(offset)));
  }

  private update(): void {
    const [bits, address, form] = [this.pick(WIDTHS), this.address(), this.random(4)];
    const modified = (old: Value) =>
      form === 1 ? this.shift(old, 0) : this.binary(this.pick(Object.keys(ARITHMETIC)), old, this.operand(bits, 1));
    this.store(form === 0 ? this.operand(bits, 1) : modified(this.load(bits, address)), address);
  }

  private store(value: Value, address: Value): void {
    const { bits } = value;
    this.lines.push(`  store i${bits} ${value.text}, ptr ${address.text}, align 1`);
    this.steps.push((values, memory) => {
      const bytes = Buffer.from(BigUint64Array.of(read(values, value)).buffer, 0, bits / 8);
      bytes.copy(memory, Number(read(values, address)));
    });
  }
}

function read(values: Values, { text, bits }: Value): bigint {
  return values.get(text) ?? BigInt.asUintN(bits, BigInt(text));
}
