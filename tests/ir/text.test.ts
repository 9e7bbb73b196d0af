import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Attr } from '../../src/ir/attributes.ts';
import { Body } from '../../src/ir/body.ts';
import { intrinsicOf } from '../../src/ir/intrinsics.ts';
import { dump, read } from './dump.ts';

const SAMPLE = readFileSync(new URL('sample.ll', import.meta.url), 'utf8');
const wrap = (body: string) => `define i32 @f(i32 %x, ptr %p) {\n${body}\n}\n`;

test.for([
  ['i8 255', 0xffn],
  ['i64 -9007199254740993', 2n ** 64n - 9007199254740993n],
  ['i40 1099511627777', 1n],
  ['i16 u0xBEEF', 0xbeefn],
  ['float -1.5', 0xbfc00000n],
  ['float 0x36A0000000000000', 1n],
  ['float 0x7FF4000000000000', 0x7fa00000n],
  ['half 65504.0', 0x7bffn],
  ['bfloat 1.0e+00', 0x3f80n],
  ['x86_fp80 0xK3FFF8000000000000001', 0x3fff8000000000000001n],
  ['fp128 0xL00000000000000013FFF000000000000', 0x3fff0000000000000000000000000001n],
])('reads the bits of %s', ([text, bits]) => {
  const module = read(`@g = global ${text}`);
  expect(module.constants.bits(module.variables[0].initializer)).toBe(bits);
});

test.for([
  ['e', '{ i8, i64 }', 12, 4],
  ['e-i64:64', '{ i8, i64 }', 16, 8],
  ['e-i64:64', 'i200', 32, 8],
  ['e', '<{ i8, i32 }>', 5, 1],
  ['e-f80:32', '[2 x x86_fp80]', 24, 4],
  ['e', '<3 x i32>', 16, 16],
  ['e', '<9 x i1>', 2, 2],
  ['e-p3:32:32', 'ptr addrspace(3)', 4, 4],
])('under %s measures %s', ([layout, type, size, alignment]) => {
  const module = read(`target datalayout = "${layout}"\n@g = external global ${type}`);
  const { valueType } = module.variables[0];
  expect([module.layout.allocSize(valueType), module.layout.alignment(valueType)]).toEqual([size, alignment]);
});

test.for([
  ['CRLF line ends', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark and no last newline', (text) => `\ufeff${text.trimEnd()}`],
  ['one line', (text) => text.replace(/^;.*/, '').replaceAll('\n', ' ')],
  ['comments with braces and quotes', (text) => text.replaceAll('\n', ' ; } "naïve {\n')],
  ['comments in the manner of C', (text) => text.replaceAll('\n  ', '\n/* } ; " */')],
  ['other spacing', (text) => text.replaceAll(', align ', ' ,align\t').replaceAll(' = ', '=')],
])('reads the same with %s', ([, change]) => {
  expect(dump(change(SAMPLE))).toEqual(dump(SAMPLE));
});

test('reads typed pointers as ptr', () => {
  const typed = '%s = type { %s*, i32 (i8*)* }\n@g = global i8* bitcast (%s** @h to i8*)\n@h = external global %s*';
  expect(dump(typed)).toEqual(dump('@g = global ptr @h\n@h = external global ptr'));
});

test('loads bodies in any order, with their graphs and names', () => {
  const module = read(SAMPLE);
  const body = new Body(module);
  for (const name of ['unwinds', 'branches']) module.loadBody(module.global(name), body);
  expect(body.names.blockName(body.dominators.immediateDominator(1))).toBe('the loop');
  expect(body.names.blockName(body.addressedBlocks.get(0))).toBe('far');
  expect(body.branchWeights(body.terminator(1))).toEqual([2 ** 32 - 1, 7]);
  expect(body.useCount(0)).toBe(2);
});

test("joins a call's attributes with its callee's", () => {
  const module = read(`declare void @g(i32 signext) noreturn\n${wrap('call void @g(i32 inreg %x)\nunreachable')}`);
  const body = new Body(module);
  module.loadBody(module.global('f'), body);
  const argument = body.argumentAttributes(2, 0);
  expect([Attr.SignExt, Attr.InReg, Attr.ZeroExt].map((attribute) => argument.has(attribute))).toEqual([true, true, false]);
  expect(body.callAttributes(2).has(Attr.NoReturn)).toBe(true);
});

test('declares an intrinsic at its first call, and leaves out debug records', () => {
  const plain = wrap('%y = call i32 @llvm.ctpop.i32(i32 %x)\nret i32 %y');
  const described = plain.replace('ret', '#dbg_value(i32 %y, !1, !DIExpression(), !2)\ncall void @llvm.dbg.value(metadata i32 %y)\nret');
  expect(dump(described)).toEqual(dump(plain));
  expect(dump(plain).at(-1)).toContain('intrinsic "ctpop"');
});

test.for([
  ['llvm.memcpy.p0i8.p0i8.i64', 'memcpy'],
  ['llvm.masked.gather.v2p0.v2p0', 'masked.gather'],
  ['llvm.lifetime.start.p0s_struct.as', 'lifetime.start'],
  ['llvm.convert.to.fp16.f32', 'convert.to.fp16'],
])('finds the family of %s', ([name, family]) => {
  expect(intrinsicOf(name)).toBe(family);
});

test.for([
  [wrap('ret i32 %y'), "2:9: error: use of undefined value '%y'"],
  [wrap('br label %x'), "2:10: error: '%x' is not a label"],
  [wrap('%y = add i64 %x, 1\nret i32 %x'), "2:14: error: expected a value of type 'i64', not 'i32'"],
  [wrap('%y = add i32 %x, 1'), '3:1: error: expected an instruction: a block must end with a terminator'],
  [wrap('%y = add i32 %y, 1\nret i32 %y'), "2:1: error: the definition of '%y' does not dominate this use"],
  [wrap('br label %0'), 'nothing may branch to the entry block'],
  [wrap('br label %a\na: %y = phi i32 [1, %a]\nret i32 %y'), "no edge from '%a' matches"],
  [wrap('switch i32 %x, label %a [i32 1, label %a i32 1, label %a]\na: ret i32 0'), 'the case 1 appears twice'],
  [wrap('%y = getelementptr {i8}, ptr %p, i32 0, i32 %x\nret i32 0'), 'must be a constant i32'],
  [wrap('%y = load atomic i32, ptr %p release, align 4\nret i32 0'), 'memory ordering'],
  [wrap('%y = load [70000 x i8], ptr %p\nret i32 0'), 'more than 65535 elements'],
  [wrap('%y = call i32 @llvm.ctpop.i32(i64 1)\nret i32 0'), 'cannot have the type'],
  [wrap('%c = icmp eq i32 %x, 0\n%y = call i32 @llvm.abs.i32(i32 1, i1 %c)\nret i32 0'), 'argument 2 of'],
  [wrap('call void %p() [ "deopt"() ]\nret i32 0'), 'the operand bundle "deopt" is not supported'],
  [wrap('%y = musttail call i32 @f(i32 1, ptr %p)\nret i32 0'), 'followed by a ret of its result'],
  [
    'define i32 @f() personality ptr @f {\n%y = invoke i32 @f() to label %a unwind label %b\nb: landingpad i8 cleanup\nbr label %a\na: ret i32 %y\n}',
    'does not dominate',
  ],
  ['@g\u00a0= global i8 0', '1:3: error: unexpected character U+00A0'],
  ['@g = global float 0.1', "expected a value of type 'float'"],
  ['%t = type { %t }\n@g = global %t zeroinitializer', 'contains itself'],
  ['@a = alias i8, ptr @b\n@b = alias i8, ptr @a', 'leads to itself'],
  ['declare void @f() #3', "undefined attribute group '#3'"],
  ['target datalayout = "i32:7"', "malformed data layout specification 'i32:7'"],
  [`@g = global ${'[1 x '.repeat(1e4)}`, 'types nest more than 256 deep'],
  [`@g = global i8 ${'add (i8 '.repeat(1e4)}`, 'constants nest more than 256 deep'],
])('refuses invalid text %#', ([text, message]) => {
  let formatted = '';
  try {
    dump(text);
  } catch (error) {
    formatted = error.format();
  }
  expect(formatted).toContain(message);
});
