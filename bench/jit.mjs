// The JIT's time for each module, its cost for each call, and its memory over many rounds, as Markdown. docs/jit.md gives the method.
import { parseArgs } from 'node:util';
import { constFloat, constInt, double, functionType, IRBuilder, i32, Module } from '../dist/library/index.js';
import { jit } from '../dist/library/node.js';

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '20000' } } });
const ROUNDS = Number(values.rounds);
const CALLS = 2_000_000;
const RUNS = 7;

/** A different module in each round, so that nothing can be remembered. */
function polynomial(constant) {
  const module = new Module('round');
  const fn = module.addFunction('polynomial', functionType(double, [double, i32]));
  const [x, terms] = fn.parameters;
  const [entry, loop, done] = ['entry', 'loop', 'done'].map((name) => fn.addBlock(name));
  const builder = new IRBuilder(entry);
  builder.createBr(loop);
  builder.setInsertPoint(loop);
  const [i, sum] = [builder.createPhi(i32), builder.createPhi(double)];
  const more = builder.createFAdd(builder.createFMul(sum, x), constFloat(double, constant));
  const next = builder.createAdd(i, constInt(i32, 1));
  builder.createCondBr(builder.createICmp('slt', next, terms), loop, done);
  i.addIncoming(constInt(i32, 0), entry).addIncoming(next, loop);
  sum.addIncoming(constFloat(double, 0), entry).addIncoming(more, loop);
  builder.setInsertPoint(done);
  builder.createRet(more);
  return module;
}

function measureRounds() {
  const times = new Float64Array(ROUNDS);
  const memory = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const module = jit(polynomial(round));
    const result = module.functions.polynomial(2, 3);
    times[round] = performance.now() - start;
    if (result !== 7 * round) throw new Error(`round ${round} gave ${result}`);
    module.dispose();
    if ((round + 1) % Math.ceil(ROUNDS / 5) === 0) memory.push((process.memoryUsage.rss() / 1e6).toFixed(0));
  }
  const first = times[0];
  const warm = times.subarray(ROUNDS / 2).sort();
  const at = (fraction) => warm[Math.floor(warm.length * fraction)].toFixed(2);
  console.log('| First module (ms) | Warm, median (ms) | Warm, 90th percentile (ms) | Memory after each fifth (MB) |');
  console.log(`| ---: | ---: | ---: | ---: |\n| ${first.toFixed(0)} | ${at(0.5)} | ${at(0.9)} | ${memory.join(', ')} |\n`);
}

/** Each loop is a function of its own, as it would be in a program. */
function nanoseconds(callee, call) {
  const loop = new Function('f', 'array', `let last; for (let i = 0; i < ${CALLS}; i++) last = ${call}; return last; // ${Math.random()}`);
  let best = Infinity;
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    loop(callee, new Float64Array(64));
    best = Math.min(best, performance.now() - start);
  }
  return (best * 1e6) / CALLS;
}

function measureCalls() {
  const { functions } = jit(`
    define i32 @integers(i32 %a, i32 %b) { %r = add i32 %a, %b  ret i32 %r }
    define double @doubles(double %a, double %b) { %r = fadd double %a, %b  ret double %r }
    define i64 @bigints(i64 %a, i64 %b) { %r = add i64 %a, %b  ret i64 %r }
    define double @array(ptr %a, i32 %i) { %at = getelementptr double, ptr %a, i32 %i  %r = load double, ptr %at  ret double %r }`);
  console.log('| Arguments | Native call (ns) | JavaScript call (ns) | Difference (ns) |\n| --- | ---: | ---: | ---: |');
  for (const [title, native, script, call] of [
    ['Two `i32`', functions.integers, (a, b) => (a + b) | 0, 'f(i, 3)'],
    ['Two `double`', functions.doubles, (a, b) => a + b, 'f(i, 0.5)'],
    ['Two `i64`', functions.bigints, (a, b) => a + b, 'f(5n, 3n)'],
    ['A typed array and an `i32`', functions.array, (array, i) => array[i], 'f(array, i & 63)'],
  ]) {
    const [ours, theirs] = [nanoseconds(native, call), nanoseconds(script, call)];
    console.log(`| ${title} | ${[ours, theirs, ours - theirs].map((time) => time.toFixed(0)).join(' | ')} |`);
  }
}

measureRounds();
measureCalls();
