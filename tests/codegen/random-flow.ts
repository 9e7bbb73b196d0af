/**
 * Random functions with many live variables and any control flow, irreducible included, and what each must return.
 * Variables are allocas, so that -O2 makes webs of phis from them. Some are doubles, to press on a second register bank.
 */

const wrap = (value: bigint) => BigInt.asUintN(64, value);
const signed = (value: bigint) => BigInt.asIntN(64, value);

/** A step of the function: its IR, and the same on the variables' values. */
interface Step<T = void> {
  readonly ir: string[];
  run(values: bigint[]): T;
}

const OPERATIONS: [(a: string, b: string, emit: (text: string) => string) => string, (a: bigint, b: bigint) => bigint][] = [
  [(a, b) => `add i64 ${a}, ${b}`, (a, b) => a + b],
  [(a, b) => `sub i64 ${a}, ${b}`, (a, b) => a - b],
  [(a, b) => `xor i64 ${a}, ${b}`, (a, b) => a ^ b],
  [(a, b) => `mul i64 ${a}, ${b}`, (a, b) => a * b],
  [(a, b, emit) => `lshr i64 ${a}, ${emit(`and i64 ${b}, 15`)}`, (a, b) => a >> (b & 15n)],
  [(a, b, emit) => `urem i64 ${a}, ${emit(`or i64 ${b}, 1`)}`, (a, b) => a % (b | 1n)],
  [(a, b, emit) => `select i1 ${emit(`icmp slt i64 ${a}, ${b}`)}, i64 ${a}, i64 ${b}`, (a, b) => (signed(a) < signed(b) ? a : b)],
  [(a, b) => `call i64 @mix(i64 ${a}, i64 ${b})`, (a, b) => a * 3n + b],
  [
    (a, b, emit) => `zext i32 ${emit(`add i32 ${emit(`trunc i64 ${a} to i32`)}, ${emit(`trunc i64 ${b} to i32`)}`)} to i64`,
    (a, b) => BigInt.asUintN(32, a + b),
  ],
  [(a, _, emit) => `sext i8 ${emit(`trunc i64 ${a} to i8`)} to i64`, (a) => BigInt.asIntN(8, a)],
];

export const PRELUDE = `define internal i64 @mix(i64 %a, i64 %b) noinline {
  %triple = mul i64 %a, 3
  %sum = add i64 %triple, %b
  ret i64 %sum
}`;

export function randomFunction(name: string, seed: number): { ir: string; result: bigint } {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
  const types = times(2 + below(40), () => (below(3) ? 'i64' : 'double'));
  const blockCount = 1 + below(14);
  let serial = 0;
  let lines: string[] = [];
  const emit = (text: string) => {
    lines.push(`%t${serial} = ${text}`);
    return `%t${serial++}`;
  };
  const load = (variable: number) => {
    const value = emit(`load ${types[variable]}, ptr %v${variable}`);
    return types[variable] === 'i64' ? value : emit(`bitcast double ${value} to i64`);
  };
  const store = (variable: number, value: string) => {
    const stored = types[variable] === 'i64' ? value : emit(`bitcast i64 ${value} to double`);
    lines.push(`store ${types[variable]} ${stored}, ptr %v${variable}`);
  };
  const step = <T>(build: () => void, run: Step<T>['run']): Step<T> => {
    lines = [];
    build();
    return { ir: lines, run };
  };
  const assign = (variable: number, value: bigint) =>
    step(
      () => store(variable, String(signed(value))),
      (values) => values.splice(variable, 1, wrap(value)),
    );

  const statement = (): Step<unknown> => {
    const [target, a, b] = times(3, () => below(types.length));
    const kind = below(8);
    if (kind === 0) return assign(target, BigInt(below(3) * below(1000)) << BigInt(below(2) * 40));
    if (kind === 1) {
      return step(
        () => [load(a), load(b)].forEach((value, index) => void store(index ? a : b, value)),
        (values) => {
          [values[a], values[b]] = [values[b], values[a]];
        },
      );
    }
    const [spell, compute] = OPERATIONS[below(OPERATIONS.length)];
    return step(
      () => store(target, emit(spell(load(a), load(b), emit))),
      (values) => values.splice(target, 1, wrap(compute(values[a], values[b]))),
    );
  };

  // Every block but the last picks its successor from the fuel and a variable.
  const branch = (): Step<number> => {
    const variable = below(types.length);
    const targets = times([1, 2, 2, 2, 8][below(5)], () => below(blockCount));
    return step(
      () => {
        const choice = emit(`and i64 ${emit(`add i64 ${load(variable)}, ${emit('load i64, ptr %fuel')}`)}, ${targets.length - 1}`);
        const cases = targets.slice(1).map((target, index) => `i64 ${index + 1}, label %b${target}`);
        lines.push(`switch i64 ${choice}, label %b${targets[0]} [${cases.join(' ')}]`);
      },
      (values) => targets[Number((values[variable] + values[types.length]) & BigInt(targets.length - 1))],
    );
  };

  const initial = types.map((_, variable) => BigInt(variable + 1) * 0x9e3779b97f4a7c15n);
  const entry = step(
    () =>
      initial.forEach(
        (value, variable) => void store(variable, below(4) ? emit(`add i64 %zero, ${signed(value)}`) : String(signed(value))),
      ),
    () => {},
  );
  const blocks = times(blockCount, () => ({ body: times(below(9), statement), end: branch() }));
  const exit = step(
    () =>
      lines.push(`ret i64 ${types.reduce((sum, _, variable) => emit(`add i64 ${emit(`mul i64 ${sum}, 31`)}, ${load(variable)}`), '0')}`),
    (values) => types.reduce((sum, _, variable) => wrap(sum * 31n + values[variable]), 0n),
  );

  const FUEL = 60n;
  const values = [...initial.map(wrap), FUEL];
  for (let block = 0; ; block = blocks[block].end.run(values)) {
    for (const each of blocks[block].body) each.run(values);
    if (--values[types.length] === 0n) break;
  }
  const ir = [
    `define i64 @${name}(i64 %zero) {`,
    ...types.map((type, variable) => `%v${variable} = alloca ${type}`),
    `%fuel = alloca i64\nstore i64 ${FUEL}, ptr %fuel`,
    ...entry.ir,
    'br label %b0',
    ...blocks.flatMap(({ body, end }, index) => [
      `b${index}:`,
      ...body.flatMap((each) => each.ir),
      `%had${index} = load i64, ptr %fuel\n%left${index} = sub i64 %had${index}, 1\nstore i64 %left${index}, ptr %fuel`,
      `%dry${index} = icmp eq i64 %left${index}, 0\nbr i1 %dry${index}, label %exit, label %next${index}\nnext${index}:`,
      ...end.ir,
    ]),
    'exit:',
    ...exit.ir,
    '}',
  ];
  return { ir: ir.join('\n'), result: exit.run(values) };
}
