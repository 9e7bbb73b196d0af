// Each description in language/ must give the records beside it, which llvm-tblgen 22 printed. TINSEL_UPDATE=1 has it print them again.
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFileIfPresent } from '../../src/node/files.ts';
import { CompileError } from '../../src/support/diagnostics.ts';
import { BitValue, dumpJson, parseTableGen, printRecords, UNSET, VarBitValue } from '../../src/tablegen/language/index.ts';
import { mustRun, ROOT, requireTool, run, scratchFile, scratchFolder, TINSEL } from '../support/tools.ts';

const FOLDER = join(ROOT, 'tests/tablegen/language');
const DESCRIPTIONS = readdirSync(FOLDER).filter((name) => name.endsWith('.td'));

function parse(text, options = {}) {
  const source = { name: 'input.td', bytes: Buffer.from(text) };
  return parseTableGen({ source, includeDirectories: [FOLDER], defines: ['FROM_COMMAND_LINE'], readFile: readFileIfPresent, ...options });
}

const printed = (text) => [...printRecords(parse(text))].join('');

function failure(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof CompileError) return error.format();
    throw error;
  }
  throw new Error('there was no error');
}

function llvmTblgen(context) {
  const tool = requireTool(context, 'llvm-tblgen');
  if (!/version 22\./.test(mustRun([tool, '--version']))) context.skip('llvm-tblgen is not version 22');
  return [tool, '-I', FOLDER, '-DFROM_COMMAND_LINE', '-no-warn-on-unused-template-args'];
}

describe.each(DESCRIPTIONS)('%s', (name) => {
  const path = join(FOLDER, name);
  const text = readFileSync(path, 'utf8');
  const expectation = path.replace(/td$/, 'records');

  test('agrees with llvm-tblgen', (context) => {
    const theirs = mustRun([...llvmTblgen(context), path]);
    if (process.env.TINSEL_UPDATE) writeFileSync(expectation, theirs);
    expect(printed(text)).toBe(theirs);
    const json = mustRun([...llvmTblgen(context), '-dump-json', path]);
    const records = parse(text, { source: { name, bytes: Buffer.from(text) } });
    expect(JSON.parse([...dumpJson(records)].join(''))).toEqual(JSON.parse(json));
  });

  test('gives the expected records', () => expect(printed(text)).toBe(readFileSync(expectation, 'utf8')));

  test.each(['\r\n', '\r'])('reads the same with %j and a byte order mark', (lineEnd) =>
    expect(printed(`\ufeff${text.replaceAll('\n', lineEnd)}`)).toBe(printed(text)),
  );

  test('gives records or a located error when a piece is cut out', () => {
    const check = (start, length) => {
      try {
        parse(text.slice(0, start) + text.slice(start + length));
      } catch (error) {
        expect(error).toBeInstanceOf(CompileError);
        expect(error.location).toBeDefined();
      }
    };
    fc.assert(fc.property(fc.nat(text.length), fc.integer({ min: 1, max: 12 }), check), { seed: 1, numRuns: 100 });
  });
});

test('random expressions fold as in llvm-tblgen, at each stage of substitution', (context) => {
  const call = (names, ...operands) =>
    fc.tuple(fc.constantFrom(...names.split(' ')), ...operands).map(([name, ...values]) => `!${name}(${values.join(', ')})`);
  // Nested operators may not bind the same name.
  let binders = 0;
  const fresh = (template) => template.replaceAll('@', String(binders++));
  const { int, string, list } = fc.letrec((tie) => {
    const [int, string, list] = ['int', 'string', 'list'].map((name) => tie(name));
    const oneOf = (leaves, ...calls) => fc.oneof({ maxDepth: 4, depthIdentifier: 'all' }, fc.constantFrom(...leaves), ...calls);
    const small = fc.constantFrom('0', '1', '31', '53', '63');
    return {
      int: oneOf(
        ['a', 'b', 'Field', '0', '1', '-1', '0x7fffffffffffffff', '4294967296', '-9007199254740991'],
        call('add sub mul and or xor', int, int),
        call('shl sra srl', int, small),
        call('size empty', fc.oneof(string, list)),
        call('if', fc.oneof(call('eq ne lt ge', int, int), call('eq le gt', string, string)), int, int),
        fc.tuple(int, int, int).map(([test, yes, no]) => `!cond(${test}: ${yes}, true: ${no})`),
        fc.tuple(list, int).map(([items, step]) => fresh(`!foldl(0, ${items}, sum@, x@, !add(sum@, x@, ${step}))`)),
        int.map((value) => `Box<${value}>.Content`),
      ),
      string: oneOf(
        ['s', '""', '"Ab"', '[{c}]'],
        call('strconcat', string, string),
        call('tolower toupper', string),
        call('cast<string> repr', int),
        call('interleave', list, string),
        call('if', int, string, string),
      ),
      list: oneOf(
        ['l', '[]<int>', '[a, 2]'],
        call('listconcat listremove', list, list),
        call('listsplat', int, fc.constant('2')),
        fc.tuple(list, int).map(([items, other]) => fresh(`!foreach(x@, ${items}, !xor(x@, ${other}))`)),
        fc.tuple(list, int).map(([items, other]) => fresh(`!filter(x@, ${items}, !lt(x@, ${other}))`)),
      ),
    };
  });
  const cases = fc.sample(fc.tuple(int, string, list), { seed: Number(process.env.SEED ?? 1), numRuns: 150 }).map(
    ([i, s, l], n) => `
      class A${n}<int a, int b, string s, list<int> l> { int Field = b; int I = ${i}; string S = ${s}; list<int> L = ${l}; }
      class B${n}<int b, list<int> l> : A${n}<${n % 3}, b, "x", l>;
      def D${n} : B${n}<-5, [3, -1, 2]>;`,
  );
  const text = `class Box<int n> { int Content = n; }${cases.join('')}`;
  expect(printed(text)).toBe(mustRun(llvmTblgen(context), { input: text }));
});

// biome-ignore format: a table
const ERRORS = [
  ['def X { int a = b; }', "1:17: error: 'b' is not defined"],
  ['// Lines end with CR.\r\rdef X : A;\r', "3:9: error: no class is named 'A'\ndef X : A;\n"],
  [Buffer.from('// \xe9\ndef X { string a = "\xe9"; }', 'latin1'), '2:20: error: this text is not UTF-8'],
  [Buffer.from('def X { code a = [{ \xe9 }]; }', 'latin1'), '1:18: error: this text is not UTF-8'],
  ['def X { string a = !substr("é", 1); }', '1:20: error: !substr cuts a character of "é" in two'],
  ['def X; def X;', "1:12: error: 'X' is already defined"],
  ['def X : A;', "1:9: error: no class is named 'A'"],
  ['class A : A;', "1:11: error: 'A' cannot derive from itself"],
  ['class A; class B : A; def X : B, A;', "1:34: error: 'X' already derives from 'A'"],
  ['class A<int n>; def X : A;', "1:25: error: template argument 'A:n' needs a value"],
  ['class A<int n>; def X : A<1, 2>;', '1:30: error: too many template arguments'],
  ['class A<int n>; def X : A<1, n = 2>;', "1:30: error: the template argument 'n' is given twice"],
  ['class A<int n>; def X : A<"s">;', `1:27: error: template argument 'A:n' of type int cannot hold "s"`],
  ['def X { int a = "s"; }', `1:13: error: field 'a' of type int cannot hold "s"`],
  ['def X { bits<2> a = 4; }', "1:5: error: field 'a' of 'X' cannot be resolved: !cast<bits<2>>(4)\n"],
  ['def X { bits<2> a; let a{2} = 1; }', "1:24: error: field 'a' has no bit 2"],
  ['def X { int a = 1; int b = a; let a = b; }', "1:5: error: field 'a' of 'X' cannot be resolved"],
  ['def X { bits<70> a = 1; let a{65} = 1; int b = a; }', '1:5: error: bits with the value 0x20000000000000001 do not fit the 64 bits'],
  [`defvar a = !add(0b1${'0'.repeat(64)}, 1);`, '1:12: error: bits with the value 0x10000000000000000 do not fit'],
  [`defvar a = "" # 0b1${'0'.repeat(64)};`, '1:12: error: bits with the value 0x10000000000000000 do not fit'],
  ['let a = 1 in def X;', "1:5: error: 'X' has no field 'a'"],
  ['class A; def X { A a = !cast<A>("Y"); }', "1:14: error: no record is named 'Y'"],
  ['def X { int a = !div(1, 0); }', '1:17: error: division by zero'],
  ['def X { int a = !shl(1, 64); }', '1:17: error: a shift by 64 is outside 0 to 63'],
  ['def X { int a = !add(1, "s"); }', '1:25: error: !add needs int here, not string'],
  ['def X { int a = !cond(0: 1); }', '1:17: error: no condition is true'],
  ['def X { int a = !sum(1); }', "1:17: error: unknown operator '!sum'"],
  ['def X { string a = !subst("", "x", "y"); }', '1:20: error: !subst cannot replace the empty string'],
  ['def X { bit a = !match("a", "("); }', '1:17: error: "(" is not a valid regular expression'],
  ['def X { int a = 99999999999999999999; }', '1:17: error: this number does not fit in 64 bits'],
  ['def X { string a = "open; }', '1:20: error: this string is not closed'],
  ['def X { code a = [{ open; }', '1:18: error: this code fragment has no closing'],
  ['def X; /* open', '1:8: error: this comment has no closing'],
  ['foreach i = [1] in { def X;', "1:20: error: this '{' has no matching '}'"],
  ['foreach i = [1] in class A;', "1:20: error: 'class' is not allowed inside"],
  ['#ifdef A\ndef X;', '1:1: error: this conditional has no #endif'],
  ['include "absent.td"', "1:9: error: cannot find the included file 'absent.td'"],
  ['class A; defset list<A> S = { def X; }', "1:35: error: 'X' is not of type A"],
  ['assert !eq(1, 2), "one is " # 1;', '1:8: error: assertion failed: one is 1'],
  ['class A<int n> { int v = A<!add(n, 1)>.v; } def X : A<0>;', "1:26: error: 'A' is instantiated recursively"],
  ['defvar l = !range(0x7fffffffffff);', '1:12: error: a list or dag of 140737488355327 elements is longer than the limit'],
  ['defvar l = !range(0x400000); defvar m = !listflatten([l, [1]]);', '1:41: error: a list or dag of 4194305 elements'],
  ['def op; defvar d = !foldl((op 1), !range(40), all, i, !con(all, all));', '1:20: error: a list or dag of 8388608 elements'],
  [`defvar l = ${'['.repeat(5000)}`, 'error: this value is nested more than'],
  ['if 1 then '.repeat(50000), '1:1: error: this statement nests too deeply'],
];

describe('errors', () => {
  test.each(ERRORS.map(([text, message]) => [message, text]))('%s', (message, text) =>
    expect(failure(() => parse(text))).toContain(message),
  );

  test('list the instantiations and the includes', () => {
    const readFile = () => Buffer.from('multiclass M<int n> {\n  def a { int v = !div(1, n); }\n}');
    const text = 'include "m.td"\nmulticlass N<int n> { defm b : M<n>; }\ndefm c : N<0>;';
    expect(failure(() => parse(text, { readFile })).match(/^\S+: .*/gm)).toEqual([
      'm.td:2:7: error: division by zero',
      'input.td:2:32: note: instantiated from here',
      'input.td:3:10: note: instantiated from here',
      'input.td:1:9: note: included from here',
    ]);
  });

  test.each([
    ['assert n, "zero";', ['2:8: error: assertion failed: zero']],
    ['assert !div(1, n), "";', ['2:8: error: division by zero']],
    ['foreach i = !range(0, 4, n) in def a # i;', ['2:1: error: the step of !range is 0']],
    ['if Inverse<n>.v then def a;', ['2:4: error: division by zero', '2:1: note: needed by this statement']],
    ['if !cast<Inverse>("" # n).v then def a;', ["2:1: error: no record is named '0'"]],
    ['foreach i = !range(!cast<Inverse>("" # n).v) in def a # i;', [expect.stringMatching(/^2:1: error: the list .* cannot be resolved/)]],
  ])('list the instantiations of %s', (statement, first) => {
    const start = 'class Inverse<int n> { int v = !div(1, n); } multiclass M<int n> {';
    const text = `${start}\n${statement} }\nmulticlass N<int n> { defm b : M<n>; }\ndefm c : N<0>;`;
    const chain = ['3:32: note: instantiated from here', '4:10: note: instantiated from here'];
    expect(failure(() => parse(text)).match(/(?<=^input.td:).*/gm)).toEqual([...first, ...chain]);
  });

  test.each(['let b = 1 in defm x : M;', 'defm x : M, A;', 'class B; defset list<B> S = { defm x : M; }'])('name the defm in %s', (text) =>
    expect(failure(() => parse(`class A; multiclass M { def a : A; }\n${text}`))).toContain(
      `2:${text.indexOf('M') + 1}: note: instantiated`,
    ),
  );

  test('name a record that is too deep to print', () => {
    const records = parse('class A<int n> { int v = !foldl(n, !range(50000), all, i, !add(all, i)); }');
    expect(failure(() => [...printRecords(records)])).toContain("1:7: error: a value of 'A' is too deep");
  });

  test('name the record that needed an anonymous one', () => {
    const text = 'class Inverse<int n> { int v = !div(1, n); }\nclass A<int n> { int v = Inverse<n>.v; }\ndef X : A<0>;';
    expect(failure(() => parse(text)).match(/^\S+: .*/gm)).toEqual([
      'input.td:2:26: error: division by zero',
      'input.td:3:5: note: needed by this record',
    ]);
  });

  test('name an include cycle', () => {
    const readFile = (path) => Buffer.from(`include "${path === 'a.td' ? 'b' : 'a'}.td"`);
    expect(failure(() => parse('include "a.td"', { readFile }))).toMatch(/^b.td:1:9: error: 'a.td' includes itself without end/);
  });
});

test('dumps and warnings are reported', () => {
  const lines = [];
  const text = 'class A<int n, int idle> { dump "n is " # n; } def X : A<1, 2>; multiclass M { def a; } foreach i = 0-1 in defm : M;';
  parse(text, { report: (message) => lines.push(message.split('\n')[0]), warnOnUnusedTemplateArguments: true });
  expect(lines).toEqual([
    'input.td:1:20: warning: unused template argument: A:idle',
    'input.td:1:28: note: n is 1',
    "input.td:1:84: warning: 'anonymous_0a' is already defined, so this record is dropped",
  ]);
});

// llvm-tblgen fails on these, or gives a wrong value.
test.each([
  ['def anonymous_0 { int Kept = 1; } class B; def X { B b = B<>; }', ['int Kept = 1;', 'B b = anonymous_1;']],
  ['def op; class A<string s> { dag d = !setdagname((op 1:$old), 0, s); } def X : A<"new">;', ['dag d = (op 1:$new);']],
  ['def X { list<int> l = !range(0, 0x4000000000000001, 0x4000000000000000); }', ['l = [0, 4611686018427387904];']],
])('%s', (text, lines) => {
  for (const line of lines) expect(printed(text)).toContain(line);
});

describe('the library', () => {
  const records = parse(`
    class R { int Wide = 0x7fffffffffffffff; bits<2> rd; bits<3> Inst = {1, rd}; string Name = ?; list<int> Sizes = [8, 16]; }
    def r10 : R;
    def r2 : R { R Next = r10; dag Uses = (r10 $a); }`);
  const r2 = records.def('r2');

  test('orders records', () => {
    expect(records.derivedFrom('R').map(({ name }) => name)).toEqual(['r10', 'r2']);
    expect(records.derivedFrom('R', 'name').map(({ name }) => name)).toEqual(['r2', 'r10']);
  });

  test('gives typed fields', () => {
    expect([r2.bigint('Wide'), r2.ints('Sizes'), r2.optionalString('Name'), r2.record('Next').name]).toEqual([
      2n ** 63n - 1n,
      [8, 16],
      undefined,
      'r10',
    ]);
    const [low, , top] = r2.bits('Inst');
    expect(low instanceof VarBitValue && [low.variable, low.index]).toEqual(['rd', 0]);
    expect(top instanceof BitValue && top.value).toBe(true);
    expect([r2.dag('Uses').operatorRecord().name, r2.dag('Uses').names, r2.dag('Uses').args[0] === UNSET]).toEqual(['r10', ['a'], true]);
  });

  test('gives all of a field that is wider than an int', () => {
    const wide = parse(`def X { bits<100> a = 3; let a{99} = 1; bits<2> b = 0b10${'0'.repeat(64)}{65-64}; bit c = !eq(a, 3); }`).def('X');
    expect([wide.bigint('a'), wide.int('b'), wide.bit('c')]).toEqual([2n ** 99n + 3n, 2, false]);
    expect(failure(() => wide.int('a'))).toContain('at most 53 bits');
  });

  test('gives one value for a record, wherever it is named', () => {
    expect(r2.value('Next')).toBe(r2.dag('Uses').operator);
    expect(parse('defvar sizes = [1, 2];').globals.get('sizes').elements[1].value).toBe(2);
  });

  test('locates a mismatch', () => {
    expect(failure(() => r2.string('Name'))).toContain("input.td:4:9: error: field 'Name' of 'r2' holds ? where a string is needed");
    expect(failure(() => r2.int('Wide'))).toContain('at most 53 bits');
    expect(failure(() => r2.bit('Absent'))).toContain("'r2' has no field 'Absent'");
  });
});

describe('the command', () => {
  const tblgen = [...TINSEL, 'tblgen'];

  test('prints enums, with -D', () => {
    const input = 'class R;\ndef r10 : R;\n#ifdef MORE\ndef r2 : R;\n#endif';
    expect(mustRun([...tblgen, '-print-enums', '-class=R', '-DMORE'], { input })).toBe('r2, r10, \n');
  });

  test('writes dependencies, and leaves an unchanged output alone', () => {
    const [output, dependencies] = ['out', 'deps'].map((name) => join(scratchFolder(), name));
    const command = [...tblgen, '-I', FOLDER, '-o', output, '-d', dependencies, '-write-if-changed'];
    mustRun(command, { input: 'include "included.inc"' });
    expect(readFileSync(dependencies, 'utf8')).toBe(`${output}: ${FOLDER}/included.inc\n`);
    utimesSync(output, 1, 1);
    mustRun(command, { input: 'def Included;' });
    expect(statSync(output).mtimeMs).toBe(1000);
    mustRun(command, { input: 'def Other;' });
    expect(readFileSync(output, 'utf8')).toContain('def Other');
  });

  test.each([
    [['-DSIZE=1'], "'SIZE=1' cannot be defined"],
    [['-o', 'out', '-d', './out'], "'-d' and '-o' name the same file"],
  ])('refuses %j', (flags, message) => {
    const { status, stderr } = run([...tblgen, ...flags], { input: 'def X;', cwd: scratchFolder() });
    expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  });

  test('does not overwrite an included file', () => {
    const included = scratchFile('kept.td', 'def Kept;');
    expect(run([...tblgen, '-o', included], { input: `include "${included}"` }).status).toBe(1);
    expect(readFileSync(included, 'utf8')).toBe('def Kept;');
  });
});
