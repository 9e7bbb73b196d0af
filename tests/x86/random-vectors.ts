/** Random functions on vectors of many sizes. No step is poison, so that any two correct builds print the same. */
import { randomSource } from '../select/random-functions.ts';

interface Value {
  readonly text: string;
  readonly element: string;
  readonly lanes: number;
}

const BITS = { i1: 1, i8: 8, i16: 16, i32: 32, i64: 64, float: 32, double: 64 };
const INTEGERS = ['i8', 'i16', 'i32', 'i64'];
const FLOATS = ['float', 'double'];
const ELEMENTS = [...INTEGERS, ...FLOATS];
const INPUT_BYTES = 1024;
const OUTPUT_BYTES = 16384;

const range = (count: number) => [...Array(count).keys()];
const isFloat = ({ element }: Value) => FLOATS.includes(element);
const typeOf = ({ element, lanes }: Omit<Value, 'text'>) => (lanes === 1 ? element : `<${lanes} x ${element}>`);
const typed = (value: Value) => `${typeOf(value)} ${value.text}`;
const suffix = ({ element, lanes }: Value) => `${lanes === 1 ? '' : `v${lanes}`}${FLOATS.includes(element) ? 'f' : 'i'}${BITS[element]}`;

/** `void (ptr %in, ptr %out)`. The input is a run of integers, one of floats, and one of doubles. */
class RandomFunction {
  readonly lines: string[] = [];
  private readonly pool: Value[] = [];
  private count = 0;
  private stored = 0;
  private block = 'entry';

  constructor(
    private readonly random: (limit: number) => number,
    private readonly declarations: Set<string>,
    onlyShuffles: boolean,
  ) {
    if (onlyShuffles) {
      const element = this.pick(ELEMENTS);
      this.store(this.shuffle(element, 256 / BITS[element], 0));
      return;
    }
    const lanes = this.pick([4, 4, 8, 8, 8, 16, 16, 32, 32, 2, 1, 3, 6, 12, 20, 64]);
    // Many values that are live at once are spilled.
    const results = range(this.random(8) === 0 && lanes <= 16 ? 14 : 1 + this.random(2)).map(() =>
      this.expression(this.pick(ELEMENTS), lanes, 1 + this.random(3)),
    );
    for (const result of results) this.store(result);
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.random(choices.length)];
  }

  private define(element: string, lanes: number, text: string): Value {
    this.lines.push(`%v${this.count} = ${text}`);
    return { text: `%v${this.count++}`, element, lanes };
  }

  private binary(name: string, a: Value, b: Value): Value {
    return this.define(a.element, a.lanes, `${name} ${typed(a)}, ${b.text}`);
  }

  private cast(name: string, a: Value, element: string, lanes = a.lanes): Value {
    return this.define(element, lanes, `${name} ${typed(a)} to ${typeOf({ element, lanes })}`);
  }

  private call(name: string, args: Value[], result: Omit<Value, 'text'> = args[0]): Value {
    const callee = `${typeOf(result)} @llvm.${name}.${suffix(args[0])}`;
    this.declarations.add(`declare ${callee}(${args.map(typeOf)})`);
    return this.define(result.element, result.lanes, `call ${callee}(${args.map(typed)})`);
  }

  private choose(condition: Value, a: Value, b: Value): Value {
    return this.define(a.element, a.lanes, `select ${typed(condition)}, ${typed(a)}, ${typed(b)}`);
  }

  private compare(predicate: string, a: Value, b: Value): Value {
    return this.define('i1', a.lanes, `${isFloat(a) ? 'fcmp' : 'icmp'} ${predicate} ${typed(a)}, ${b.text}`);
  }

  private constant({ element, lanes }: Omit<Value, 'text'>, lane: (index: number) => number): Value {
    const text = (index: number) => (FLOATS.includes(element) ? lane(index).toFixed(2) : BigInt.asIntN(BITS[element], BigInt(lane(index))));
    return { element, lanes, text: lanes === 1 ? `${text(0)}` : `<${range(lanes).map((index) => `${element} ${text(index)}`)}>` };
  }

  private anyConstant(element: string, lanes: number): Value {
    const numbers = FLOATS.includes(element)
      ? [0, 0, 1, -1, 2, 0.25, -7.5]
      : [0, 0, -1, -1, 1, 3, 8, 100, 255, -128, 32767, 2 ** 31, 2 ** 40];
    const splat = this.pick(numbers);
    const isSplat = this.random(3) > 0;
    return this.constant({ element, lanes }, () => (isSplat ? splat : this.pick(numbers)));
  }

  private load(element: string, lanes: number): Value {
    const alignment = this.pick([BITS[element] / 8, 16, 32]);
    const offset = (FLOATS.indexOf(element) + 1) * INPUT_BYTES + this.random(16) * alignment;
    const address = this.define('ptr', 1, `getelementptr i8, ptr %in, i32 ${offset}`);
    const type = typeOf({ element, lanes });
    if (lanes === 1 || lanes > 16 || this.random(20) > 0)
      return this.define(element, lanes, `load ${type}, ptr ${address.text}, align ${alignment}`);
    const [mask, others] = [this.condition(lanes, 0), this.operand(element, lanes, 0)];
    const callee = `${type} @llvm.masked.load.${suffix(others)}.p0`;
    this.declarations.add(`declare ${callee}(ptr, i32, ${typeOf(mask)}, ${type})`);
    return this.define(element, lanes, `call ${callee}(ptr ${address.text}, i32 1, ${typed(mask)}, ${typed(others)})`);
  }

  private store(value: Value): void {
    const address = this.define('ptr', 1, `getelementptr i8, ptr %out, i32 ${this.stored}`);
    this.stored += (value.lanes * BITS[value.element]) / 8 + 8;
    const stored = typed(this.withoutNans(value));
    if (value.lanes === 1 || value.lanes > 16 || this.random(10) > 0) {
      this.lines.push(`store ${stored}, ptr ${address.text}, align 1`);
      return;
    }
    const mask = this.condition(value.lanes, 0);
    const callee = `void @llvm.masked.store.${suffix(value)}.p0`;
    this.declarations.add(`declare ${callee}(${typeOf(value)}, ptr, i32, ${typeOf(mask)})`);
    this.lines.push(`call ${callee}(${stored}, ptr ${address.text}, i32 1, ${typed(mask)})`);
  }

  /** A NaN's sign and payload may differ between builds. */
  private withoutNans(value: Value): Value {
    return isFloat(value)
      ? this.choose(
          this.compare('uno', value, value),
          this.constant(value, () => 42),
          value,
        )
      : value;
  }

  private expression(element: string, lanes: number, depth: number): Value {
    const known = this.pool.filter((value) => value.element === element && value.lanes === lanes);
    if (known.length > 0 && this.random(depth > 0 ? 8 : 2) === 0) return this.pick(known);
    const value = depth <= 0 ? this.load(element, lanes) : this.operation(element, lanes, depth - 1);
    this.pool.push(value);
    return value;
  }

  private operand(element: string, lanes: number, depth: number): Value {
    return this.random(4) === 0 ? this.anyConstant(element, lanes) : this.expression(element, lanes, depth - this.random(2));
  }

  private operation(element: string, lanes: number, depth: number): Value {
    const choice = this.random(20);
    if (choice < 4) return lanes === 1 ? this.fromVector(element, depth) : this.shuffle(element, lanes, depth);
    if (choice < 7) return this.conversion(element, lanes, depth);
    if (choice < 9)
      return this.choose(this.condition(lanes, depth), this.operand(element, lanes, depth), this.operand(element, lanes, depth));
    if (choice === 9 && lanes > 1) return this.fromScalars(element, lanes, depth);
    const a = this.expression(element, lanes, depth);
    if (choice === 10) return this.control(a, depth);
    if (choice === 11) {
      const b = this.operand(element, lanes, depth);
      return this.choose(
        this.relation(a, b),
        ...this.pick<[Value, Value]>([
          [a, b],
          [b, a],
        ]),
      );
    }
    return isFloat(a) ? this.floatOperation(a, depth) : this.integerOperation(a, depth);
  }

  private integerOperation(a: Value, depth: number): Value {
    const bits = BITS[a.element];
    const other = () => this.operand(a.element, a.lanes, depth);
    const all = (number: number) => this.constant(a, () => number);
    switch (this.random(9)) {
      case 0:
        return this.call(this.pick(['smin', 'smax', 'umin', 'umax', 'sadd.sat', 'uadd.sat', 'ssub.sat', 'usub.sat']), [a, other()]);
      case 1: {
        const name = this.pick(['abs', 'abs', 'ctpop', 'ctlz', 'bitreverse', 'fshl', 'fshr']);
        if (name.startsWith('f')) return this.call(name, [a, this.random(2) ? a : other(), other()]);
        return this.call(name, name === 'abs' || name === 'ctlz' ? [a, { text: 'false', element: 'i1', lanes: 1 }] : [a]);
      }
      case 2:
      case 3: {
        const limited = (value: Value) =>
          this.binary(
            'and',
            value,
            this.constant(value, () => bits - 1),
          );
        const amount = this.pick([
          () => all(this.random(bits)),
          () => all(this.pick([1, bits / 2, bits - 1])),
          () => this.constant(a, () => this.random(bits)),
          () => limited(other()),
          () => this.splat(limited(this.load(a.element, 1)), a.lanes),
        ])();
        return this.binary(this.pick(['shl', 'lshr', 'ashr']), a, amount);
      }
      case 4:
        return this.binary(this.pick(['udiv', 'sdiv', 'urem', 'srem']), a, all(this.pick([3, 7, 8, 100])));
      case 5:
        return this.binary('and', this.binary('xor', a, all(-1)), other());
      case 6:
        return this.binary(
          'mul',
          this.extension(a.element, a.lanes, depth),
          this.random(2) ? other() : this.extension(a.element, a.lanes, 0),
        );
      default:
        return this.binary(this.pick(['add', 'sub', 'mul', 'and', 'or', 'xor']), a, other());
    }
  }

  private floatOperation(a: Value, depth: number): Value {
    const other = () => this.operand(a.element, a.lanes, depth);
    const maybeNegated = (value: Value) => (this.random(3) ? value : this.define(a.element, a.lanes, `fneg ${typed(value)}`));
    const choice = this.random(6);
    if (choice === 0) return this.call(this.pick(['sqrt', 'fabs', 'floor', 'ceil', 'trunc', 'rint', 'nearbyint']), [a]);
    if (choice === 1) return this.call('fma', [a, other(), other()].map(maybeNegated));
    if (choice === 2) return this.call(this.pick(['minimum', 'maximum']), [maybeNegated(a), other()]);
    return this.binary(this.pick(['fadd', 'fsub', 'fmul', 'fdiv']), a, other());
  }

  private extension(element: string, lanes: number, depth: number): Value {
    const from = this.pick(['i1', ...INTEGERS.filter((narrow) => BITS[narrow] < BITS[element]).flatMap((narrow) => [narrow, narrow])]);
    return this.cast(
      this.pick(['zext', 'sext']),
      from === 'i1' ? this.condition(lanes, depth) : this.expression(from, lanes, depth),
      element,
    );
  }

  private conversion(element: string, lanes: number, depth: number): Value {
    const from = this.pick(ELEMENTS);
    const toFloat = FLOATS.includes(element);
    if (from === element || this.random(8) === 0) {
      const source = this.pick(INTEGERS.concat(toFloat ? [] : FLOATS));
      const count = (lanes * BITS[element]) / BITS[source];
      if (!Number.isInteger(count) || count > 64) return this.load(element, lanes);
      return this.cast('bitcast', this.withoutNans(this.expression(source, count, depth)), element, lanes);
    }
    if (!toFloat && !FLOATS.includes(from) && BITS[from] < BITS[element]) return this.extension(element, lanes, depth);
    let a = this.expression(from, lanes, depth);
    if (toFloat) return this.cast(!isFloat(a) ? this.pick(['sitofp', 'uitofp']) : element === 'double' ? 'fpext' : 'fptrunc', a, element);
    const limit = 2 ** (Math.min(BITS[element], 32) - 1);
    if (isFloat(a)) {
      const isSigned = this.random(2) === 0;
      a = this.binary(
        'fmul',
        a,
        this.constant(a, () => (limit > 32768 ? 4000 : 1)),
      );
      const size = this.call('fabs', [a]);
      const fits = this.compare(
        'olt',
        size,
        this.constant(a, () => (isSigned ? limit : 2 * limit)),
      );
      return this.cast(
        isSigned ? 'fptosi' : 'fptoui',
        this.choose(
          fits,
          isSigned ? a : size,
          this.constant(a, () => 1),
        ),
        element,
      );
    }
    if (this.random(3) === 0) {
      const least = this.pick([0, -limit]);
      a = this.call('smin', [this.call('smax', [a, this.constant(a, () => least)]), this.constant(a, () => least + 2 * limit - 1)]);
    }
    return this.cast('trunc', a, element);
  }

  private relation(a: Value, b: Value): Value {
    const predicates = isFloat(a) ? 'oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une' : 'eq ne ugt uge ult ule sgt sge slt sle';
    return this.compare(this.pick(predicates.split(' ')), a, b);
  }

  private condition(lanes: number, depth: number): Value {
    if (this.random(6) === 0)
      return this.binary(this.pick(['and', 'or', 'xor']), this.condition(lanes, depth - 1), this.condition(lanes, 0));
    const element = this.pick(ELEMENTS);
    return this.relation(this.expression(element, lanes, depth - 1), this.operand(element, lanes, 0));
  }

  private shuffled(a: Value, b: Value, mask: number[]): Value {
    const lanes = mask.map((lane) => `i32 ${lane < 0 ? 'poison' : lane}`);
    return this.define(a.element, mask.length, `shufflevector ${typed(a)}, ${typed(b)}, <${mask.length} x i32> <${lanes}>`);
  }

  private shuffle(element: string, lanes: number, depth: number): Value {
    const from = Math.min(64, Math.max(2, Math.floor(lanes * this.pick([1, 1, 1, 1, 0.5, 2, 3]))));
    const [a, b] = [this.expression(element, from, depth), this.operand(element, from, depth)];
    const limit = from * this.pick([1, 2]);
    const perHalf = 128 / BITS[element];
    const [start, stride, run] = [this.random(2) * this.random(limit), this.pick([0, 0.5, 1, 2, 3, 4, -1]), this.pick([2, 4, perHalf])];
    const picks = range(lanes).map(() => this.random(limit));
    const inHalf = (at: number, pick: number) => at - (at % perHalf) + (pick % perHalf) + (pick >= from ? from : 0);
    const lane = this.pick<(at: number) => number>([
      (at) => picks[at],
      (at) => start + Math.floor(at * stride) + 64 * limit,
      (at) => start + (at >> 1) + (at & 1) * from,
      (at) => picks[Math.floor(at / run)] * run + (at % run),
      (at) => at + (picks[at] & 1) * from,
      (at) => inHalf(at, picks[at]),
      (at) => inHalf(at, picks[at % perHalf]),
    ]);
    const mask = range(lanes).map((at) => lane(at) % limit);
    if (this.random(4) > 0) return this.shuffled(a, b, mask);
    // A second shuffle fills the lanes that the first leaves undefined.
    const gaps = this.pick([
      picks.map(() => this.random(3) === 0),
      picks.map((_, at) => at >= lanes / 2),
      picks.map((_, at) => at < lanes / 2),
    ]);
    const partial = this.shuffled(
      a,
      b,
      mask.map((pick, at) => (gaps[at] ? -1 : pick)),
    );
    return this.shuffled(
      partial,
      this.operand(element, lanes, 0),
      gaps.map((isGap, at) => (isGap ? lanes + at : at)),
    );
  }

  private insert(vector: Value, scalar: Value, index: number | string): Value {
    return this.define(vector.element, vector.lanes, `insertelement ${typed(vector)}, ${typed(scalar)}, i32 ${index}`);
  }

  private splat(scalar: Value, lanes: number): Value {
    if (lanes === 1) return scalar;
    const empty = { text: 'poison', element: scalar.element, lanes };
    return this.shuffled(this.insert(empty, scalar, 0), empty, new Array(lanes).fill(0));
  }

  private index(lanes: number): number | string {
    return this.random(6)
      ? this.random(lanes)
      : this.binary(
          'urem',
          this.load('i32', 1),
          this.constant({ element: 'i32', lanes: 1 }, () => lanes),
        ).text;
  }

  private fromScalars(element: string, lanes: number, depth: number): Value {
    const choice = this.random(3);
    if (choice === 0) return this.splat(this.expression(element, 1, depth), lanes);
    if (choice === 1) return this.insert(this.operand(element, lanes, depth), this.operand(element, 1, depth), this.index(lanes));
    return range(lanes).reduce((vector, at) => this.insert(vector, this.operand(element, 1, 0), at), { text: 'poison', element, lanes });
  }

  private fromVector(element: string, depth: number): Value {
    const lanes = this.pick([4, 8, 16, 32]);
    const choice = FLOATS.includes(element) ? 0 : this.random(3);
    if (choice === 1) return this.cast('bitcast', this.condition(BITS[element], depth), element, 1);
    const vector = this.expression(element, lanes, depth);
    if (choice === 2) return this.call(`vector.reduce.${this.pick(['add', 'xor', 'umax', 'smin'])}`, [vector], { element, lanes: 1 });
    return this.define(element, 1, `extractelement ${typed(vector)}, i32 ${this.index(lanes)}`);
  }

  /** Takes a value through a call, a branch or a loop. */
  private control(a: Value, depth: number): Value {
    const choice = this.random(5);
    if (choice === 0) return this.define(a.element, a.lanes, `freeze ${typed(a)}`);
    const b = this.operand(a.element, a.lanes, depth);
    if (choice === 1) return this.choose(this.condition(1, depth), a, b);
    if (choice === 2) {
      const callee = `${this.pick(['fastcc', 'ccc'])} ${typeOf(a)} @second`;
      const named = `${callee}.${callee.split(' ')[0]}.${suffix(a)}`;
      this.declarations.add(`define internal ${named}(${typeOf(a)} %a, ${typeOf(a)} %b) {\ncall void @clobber()\nret ${typeOf(a)} %b\n}`);
      return this.define(a.element, a.lanes, `call ${named}(${typed(b)}, ${typed(a)})`);
    }
    const condition = this.condition(1, 0);
    const [from, side, join] = [this.block, `side${this.count}`, `join${this.count}`];
    this.block = join;
    if (choice === 3) {
      this.lines.push(
        `br ${typed(condition)}, label %${side}, label %${join}`,
        `${side}:`,
        'call void @clobber()',
        `br label %${join}`,
        `${join}:`,
      );
      return this.define(a.element, a.lanes, `phi ${typeOf(a)} [${a.text}, %${side}], [${b.text}, %${from}]`);
    }
    // The two values change places in each round.
    this.lines.push(
      `br label %${side}\n${side}:`,
      `%${side}.a = phi ${typeOf(a)} [${a.text}, %${from}], [%${side}.b, %${side}]`,
      `%${side}.b = phi ${typeOf(a)} [${b.text}, %${from}], [%${side}.sum, %${side}]`,
      `%${side}.n = phi i32 [3, %${from}], [%${side}.next, %${side}]`,
      `%${side}.sum = ${isFloat(a) ? 'fsub' : 'sub'} ${typeOf(a)} %${side}.a, %${side}.b`,
      `%${side}.next = add i32 %${side}.n, -1\n%${side}.done = icmp eq i32 %${side}.next, 0`,
      `br i1 %${side}.done, label %${join}, label %${side}\n${join}:`,
    );
    return { ...a, text: `%${side}.sum` };
  }
}

/** A module with the functions `f0` and on. Every second one is a single shuffle into 256 bits. */
export function randomModule(seed: number, count: number): string {
  const random = randomSource(seed);
  const declarations = new Set(['declare void @clobber()']);
  const functions = range(count).map((id) => {
    const { lines } = new RandomFunction(random, declarations, id % 2 === 1);
    return `define void @f${id}(ptr %in, ptr %out) {\nentry:\n${lines.join('\n')}\nret void\n}`;
  });
  return `${[...functions, ...declarations].join('\n')}\n`;
}

/** Prints a line for each function, with a digest of what it stored. */
export function harness(count: number): string {
  const names = range(count).map((id) => `f${id}`);
  return `
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef void Function(void *, void *);
Function ${names};
Function *const functions[] = {${names}};
void clobber(void) { __asm__ volatile("vzeroall"); }
static struct { _Alignas(32) unsigned char bytes[${INPUT_BYTES}]; float floats[${INPUT_BYTES / 4}]; double doubles[${INPUT_BYTES / 8}]; } in[8];
static unsigned out[${OUTPUT_BYTES / 4}];
int main(void) {
  static const unsigned char edges[] = {0, 0, 0, 255, 255, 128, 127, 1};
  static const double numbers[] = {0, -0.0, 1, -1.5, 2.5, 1e6, INFINITY, NAN};
  for (int round = 0; round < 8; round++)
    for (int at = 0; at < ${INPUT_BYTES}; at++) {
      in[round].bytes[at] = round % 2 ? edges[rand() % 8] : rand();
      in[round].floats[at / 4] = in[round].doubles[at / 8] = round % 2 ? numbers[rand() % 8] : (rand() % 20001 - 10000) / 97.0;
    }
  for (int id = 0; id < ${count}; id++) {
    unsigned long long digest = 0;
    for (int round = 0; round < 8; round++) {
      memset(out, 0x5a, sizeof out);
      functions[id](in + round, out);
      for (int at = 0; at < ${OUTPUT_BYTES / 4}; at++) digest = (digest ^ digest >> 29 ^ out[at]) * 0x100000001b3;
    }
    printf("f%d %llx\\n", id, digest);
  }
}`;
}
