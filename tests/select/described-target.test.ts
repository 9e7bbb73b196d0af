/** Runs the selector on the example of docs/target-descriptions.md, and on patterns added to it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MatchOp } from '../../src/codegen/select/match-table.ts';
import { importRules } from '../../src/tablegen/generators/selection/importer.ts';
import { generateSelection } from '../../src/tablegen/generators/selection/index.ts';
import { reportSelection } from '../../src/tablegen/generators/selection/report.ts';
import { TargetModel } from '../../src/tablegen/generators/target.ts';
import { ROOT } from '../support/tools.ts';
import { randomSource } from './random-functions.ts';
import { parseDescription, toySelector } from './toy.ts';

const PAGE = readFileSync(join(ROOT, 'docs/target-descriptions.md'), 'utf8').split('## Instructions and patterns')[1];
const block = (language: string): string => PAGE.split(`\`\`\`${language}\n`)[1].split('```')[0];
const [EXAMPLE, NAP] = [block('tablegen'), block('llvm')];

function errorOf(action: () => unknown): string {
  try {
    return `no error: ${action()}`;
  } catch (error) {
    return error.format();
  }
}

describe.for([true, false])('with optimize = %s', (optimize) => {
  test('511 selects the instruction', async () => {
    const select = await toySelector(EXAMPLE, { optimize });
    expect(select(NAP)).toContain(block('mir'));
  });

  test('512 is an error that names the intrinsic, the operand and the predicate', async () => {
    const select = await toySelector(EXAMPLE, { optimize });
    expect(errorOf(() => select(NAP.replace('511', '512')))).toContain(block('text'));
    expect(() => select(NAP.replace('511', '-1'))).toThrow("argument 2 is -1, which fails the predicate 'tuimm9'");
  });
});

test("the page shows the example's table, whose labels are offsets in the one that the selector runs", () => {
  const records = parseDescription(EXAMPLE);
  const listing = reportSelection(records, { optimize: true, warnOnSkipped: false });
  expect(listing).toContain(block('listing'));
  const words = JSON.parse(/program = .*'(.*)'/.exec(generateSelection(new TargetModel('Toy', records)))[1]);
  const at = Number(/L(\d+):\n {2}GIM_CheckI64ImmPredicate/.exec(listing)[1]);
  expect(listing).toContain(`Words: ${words.length}.`);
  expect(words.slice(at, at + 2)).toEqual([MatchOp.CheckI64ImmPredicate, 1]);
});

test('a call must have the signature that the description gives', async () => {
  const select = await toySelector(EXAMPLE);
  expect(() => select(NAP.replace(' immarg', '').replace('511', '%now'))).toThrow("'llvm.toy.wait' needs a constant as argument 2");
  expect(() => select(NAP.replace(/i32 (511|0|immarg)/g, 'i64 $1'))).toThrow("'llvm.toy.wait' is declared with the wrong type");
});

const MORE = `${EXAMPLE}
def HasLongWaits : Predicate<"subtarget.features.includes('long')">;
def even : TImmLeaf<i32, [{ return Imm % 2 === 0; }]>;
def int_toy_pair : Intrinsic<[], [llvm_i32_ty, llvm_i32_ty], [ImmArg<ArgIndex<0>>, ImmArg<ArgIndex<1>>]>;
def int_toy_mix : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>, llvm_i32_ty], [IntrNoMem, ImmArg<ArgIndex<1>>]>;
let hasSideEffects = true in foreach name = ["SAME", "ZERO", "LONG"] in def name : Toy<(outs), (ins i32imm:$k), "">;
def MIX : Toy<(outs GPR:$d), (ins GPR:$a, i32imm:$k), "">;
def MIXADD : Toy<(outs GPR:$d), (ins GPR:$a, GPR:$b), "">;
def : Pat<(int_toy_pair timm:$k, tuimm9:$k), (SAME $k)>;
def : Pat<(int_toy_pair 0, even:$k), (ZERO $k)>;
def : Pat<(int_toy_pair 1, timm:$k), (LONG $k)>, Requires<[HasLongWaits]>;
def : Pat<(int_toy_mix GPR:$a, timm:$k), (MIX $a, $k)>;
def : Pat<(add (int_toy_mix GPR:$a, 3), GPR:$b), (MIXADD $a, $b)>;
`;

const program = (body: string): string => `${NAP.slice(NAP.indexOf('declare'))}
declare void @llvm.toy.pair(i32, i32)
declare i32 @llvm.toy.mix.i32(i32, i32)
define void @f() {\n${body}\nunreachable\n}`;
const pair = (a: number, b: number): string => program(`call void @llvm.toy.pair(i32 ${a}, i32 ${b})`);

test('each predicate of each immediate holds', async () => {
  const select = await toySelector(MORE);
  expect(select(pair(7, 7))).toContain('SAME 7');
  expect(select(pair(0, 2 ** 30))).toContain(`ZERO ${2 ** 30}`);
  expect(() => select(pair(7, 8))).toThrow("this target has no instruction for the intrinsic 'llvm.toy.pair'");
  expect(() => select(pair(512, 512))).toThrow("argument 2 is 512, which fails the predicate 'tuimm9'");
  expect(() => select(pair(0, 513))).toThrow(/fails the predicate 'even'.*'tuimm9'/);
});

test('a missing feature is named, rather than a predicate of another rule', async () => {
  const [without, withFeature] = [await toySelector(MORE), await toySelector(MORE, { features: ['long'] })];
  expect(() => without(pair(1, 999))).toThrow("the intrinsic 'llvm.toy.pair' needs HasLongWaits");
  expect(withFeature(pair(1, 999))).toContain('LONG 999');
});

test('an overloaded intrinsic without effects folds into its user, in either order', async () => {
  const select = await toySelector(MORE);
  const mixed = (k: number, operands: string): string =>
    program(`%t = call i32 @llvm.toy.clock()
      %m = call i32 @llvm.toy.mix.i32(i32 %t, i32 ${k})
      %s = add i32 ${operands}
      call void @llvm.toy.wait(i32 %s, i32 0)`);
  for (const operands of ['%m, %t', '%t, %m']) {
    expect(select(mixed(3, operands))).toMatch(/CLOCK\n.* MIXADD .*\n {2}WAIT/);
    expect(select(mixed(4, operands))).toMatch(/CLOCK\n.* MIX %0, 4\n.* ADD .*\n {2}WAIT/);
  }
});

test('an observer sees the rules that fire, and the report lists the others', async () => {
  const select = await toySelector(`${EXAMPLE} def : RuleObserver<[{}], [{ globalThis.firedRules.push(rule); }]>;`);
  globalThis.firedRules = [];
  select(NAP.replace('5000', '50'));
  const records = parseDescription(EXAMPLE);
  const warnings: string[] = [];
  records.report = (text) => warnings.push(text);
  const coverage = { name: 'fired', bytes: Buffer.from(globalThis.firedRules.join('\r\n')) };
  expect(reportSelection(records, { optimize: true, warnOnSkipped: false, coverage })).not.toContain('GIR_Coverage');
  expect(warnings).toEqual([
    expect.stringMatching(/^toy.td:\d+:\d+: warning: Pattern is not covered by a test: .*\(MOVI /),
    expect.stringMatching(/^toy.td:\d+:\d+: warning: Pattern is not covered by a test: .*\(ADD /),
    'note: the tests fire 3 of 5 rules\n',
  ]);
});

const LOADS = `${EXAMPLE}
def LOAD : Toy<(outs GPR:$d), (ins GPR:$p), ""> { let mayLoad = true; }
class Aligned<int bytes> : PatFrag<(ops node:$p), (load node:$p)> { let MinAlignment = bytes; }
class In<list<int> spaces> : PatFrag<(ops node:$p), (load node:$p)> { let AddressSpaces = spaces; }
def A : Predicate<"a">;
def B : Predicate<"b">;
def small : ImmLeaf<i32, [{ return Imm >= -2048 && Imm < 2048; }]>;
`;

test.for([
  ['(i32 (Aligned<4> GPR:$p))', [], '(i32 (Aligned<16> GPR:$p))', []],
  ['(i32 (In<[1, 3]> GPR:$p))', [], '(i32 (In<[3]> GPR:$p))', []],
  ['(i32 (load GPR:$p))', ['B'], '(i32 (load GPR:$p))', ['A', 'B']],
  ['(mul GPR:$p, imm)', [], '(mul GPR:$p, simm12)', []],
  ['(sub GPR:$p, simm12)', [], '(sub (abs GPR:$p), small)', []],
])('%s %s hides %s %s, and not the reverse', ([wide, wideNeeds, narrow, narrowNeeds]) => {
  const pattern = (tree, needs, bonus) => `def : Pat<${tree}, (LOAD $p)>, Requires<[${needs}]> { let AddedComplexity = ${bonus}; }`;
  const reasons = (wideBonus, narrowBonus) => {
    const records = parseDescription(LOADS + pattern(wide, wideNeeds, wideBonus) + pattern(narrow, narrowNeeds, narrowBonus));
    return importRules(records).skipped.map(({ reason }) => reason);
  };
  expect(reasons(50, 0)).toEqual([expect.stringContaining('can never match')]);
  expect(reasons(0, 50)).toEqual([]);
});

test.for([
  ['(int_toy_wait GPR:$a, imm:$k), (WAIT $a, $k)', 'use timm'],
  ['(int_toy_wait timm:$a, timm:$k), (WAIT $a, $k)', 'never put in a register'],
  ['(add GPR:$a, tuimm9:$k), (SUBI $a, $k)', 'never put in a register'],
  ['(int_toy_wait GPR:$a), (WAIT $a, 0)', 'takes 2 operands'],
  ['(sub GPR:$a, (int_toy_clock)), (SUBI $a, 0)', "can only be a pattern's root"],
  ['(int_toy_clock), (MOVI 0)', 'the result declares none'],
])('the build refuses %s', async ([pattern, reason]) => {
  await expect(toySelector(`${EXAMPLE} def : Pat<${pattern}>;`)).rejects.toThrow(reason);
});

test.for([1, 2])('sharing checks never changes which rule fires: seed %i', async (seed) => {
  const random = randomSource(seed);
  const pick = (choices) => choices[random(choices.length)];
  const operators = ['sub', 'mul'];
  let names = 0;
  const operand = (depth: number): string =>
    depth > 0 && random(2)
      ? tree(depth - 1)
      : random(2)
        ? `GPR:$v${names++}`
        : pick(['GPR:$same', 'GPR:$same', 'simm12', 'odd', 'imm', '3']);
  const tree = (depth: number): string => `(${pick(operators)} ${operand(depth)}, ${operand(depth)})`;
  const start = `${EXAMPLE}def odd : ImmLeaf<i32, [{ return Imm % 2 !== 0; }]>;
    ${operators.map((name) => `def : Pat<(${name} GPR:$a, GPR:$b), (ADD $a, $b)> { let AddedComplexity = -9; }`).join('\n')}\n`;
  // Rules of one operator would leave little for the others.
  const trees = Array.from({ length: 60 }, () => tree(2)).filter((text) => text.includes('(', 1));
  const patterns = trees.map((text, n) => `def rule${n} : Pat<${text}, (MOVI ${9000 + n})> { let AddedComplexity = ${random(4)}; }`);
  const hidden = importRules(parseDescription(start + patterns.join('\n'))).skipped.map(({ pattern }) => pattern.name);
  const description = start + patterns.filter((_, n) => !hidden.includes(`rule${n}`)).join('\n');

  const lines = ['%a = call i32 @llvm.toy.clock()', '%b = call i32 @llvm.toy.clock()'];
  const value = (depth: number): string => {
    const left = depth > 0 && random(2) ? value(depth - 1) : pick(['%a', '%b']);
    const right = depth > 0 && random(2) ? value(depth - 1) : pick(['%a', '%b', '3', '6', '7', '5001']);
    return `%v${lines.push(`%v${lines.length} = ${pick(operators)} i32 ${left}, ${right}`) - 1}`;
  };
  for (let i = 0; i < 400; i++) lines.push(`call void @llvm.toy.wait(i32 ${value(2)}, i32 0)`);
  const ir = program(lines.join('\n')).replace('@f()', '@f() noinline optnone');
  const [shared, separate] = [await toySelector(description), await toySelector(description, { optimize: false })];
  const selected = shared(ir);
  expect(new Set(selected.match(/MOVI 90\d\d/g)).size).toBeGreaterThan(8);
  expect(selected).toBe(separate(ir));
});
