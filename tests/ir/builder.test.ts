import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as ir from '../../src/ir/builder/index.ts';
import { ConstantKind } from '../../src/ir/constants.ts';
import { readModule } from '../../src/ir/read.ts';
import { requireTool, run } from '../support/tools.ts';

const { constInt, constFloat, double, float, functionType, i1, i8, i32, i64, IRBuilder, Module, ptr, voidType } = ir;

/** A builder in the entry block of `i32 @f(i32, double, ptr)`. */
function start() {
  const module = new Module('test');
  const fn = module.addFunction('f', functionType(i32, [i32, double, ptr]));
  const [int, real, address] = fn.parameters;
  return { module, fn, b: new IRBuilder(fn.addBlock('entry')), int, real, address };
}

function everyInstruction() {
  const { module, fn, b, int, real, address } = start();
  const pair = ir.structType([i8, ir.arrayType(i32, 20)], { packed: true });
  const lanes = ir.vectorType(i32, 4);
  const self = module.addGlobal('self', ir.structType([ptr, i1]), { linkage: 'internal', section: '.data.x', align: 16 });
  self.setInitializer(ir.constAggregate(self.valueType, [self, constInt(i1, true)]));
  module.addGlobal('elsewhere', ir.structType(new Array(40).fill(i8)), { threadLocal: true, visibility: 'hidden' });
  const printf = module.addFunction('printf', functionType(i32, [ptr], { variadic: true }), { attributes: ['nounwind'] });
  const small = module.addFunction('small', functionType(i8, [i8, ptr]), {
    callingConvention: 'fastcc',
    resultAttributes: { extend: 'signext' },
    parameterAttributes: [{ extend: 'zeroext' }, { byval: pair, align: 4 }],
    stringAttributes: { 'target-features': '+sse4.1' },
  });

  for (const name of ['Add', 'Sub', 'Mul', 'Shl']) b[`create${name}`](int, int, 'x', ['nsw', 'nuw']);
  for (const name of ['UDiv', 'SDiv', 'LShr', 'AShr']) b[`create${name}`](int, int, 'x', ['exact']);
  for (const name of ['URem', 'SRem', 'And', 'Or', 'Xor']) b[`create${name}`](int, constInt(i32, 0xffffffff));
  for (const name of ['FAdd', 'FSub', 'FMul', 'FDiv', 'FRem']) b[`create${name}`](real, constFloat(double, 1e21), 'x', ['fast']);
  const byte = b.createTrunc(b.createFreeze(int), i8);
  b.createSelect(b.createFCmp('uno', b.createFNeg(real), real), b.createZExt(byte, i64), b.createSExt(byte, i64));
  b.createUIToFP(b.createFPToSI(b.createFPExt(b.createFPTrunc(real, float), double), i32), float);
  b.createSIToFP(b.createFPToUI(b.createBitCast(int, float), i32), double);
  b.createAddrSpaceCast(b.createIntToPtr(b.createPtrToInt(address, i64), ptr), ir.pointerType(1));
  const vector = b.createInsertElement(constInt(lanes, 7), int, constInt(i32, 1));
  b.createExtractElement(b.createShuffleVector(vector, ir.poison(lanes), [3, -1]), int);
  const slot = b.createAlloca(pair, { align: 8 });
  b.createAlloca(i8, { count: int });
  b.createStore(b.createInsertValue(ir.constNull(pair), int, [1, 19]), slot, { volatile: true });
  b.createExtractValue(b.createLoad(pair, slot), [1, 2]);
  b.createGEP(pair, slot, [int, constInt(i32, 1), int]);
  b.createLoad(i32, b.createStructGEP(pair, slot, 1), { ordering: 'acquire', align: 4, scope: 'singlethread' });
  b.createAtomicRMW('umax', address, int);
  b.createCmpXchg(address, int, int, { ordering: 'acq_rel' });
  b.createFence('release');
  b.createCall(printf, [module.addString('%d\n'), int]);
  b.createCall(small, [byte, slot], { tail: 'tail' });
  b.createCall({ address, signature: functionType(voidType, []) });
  b.createIntrinsic('llvm.ctlz.i32', i32, [int, constInt(i1, false)]);
  b.createInlineAsm('mov $1, $0', '=r,r,~{memory}', i32, [int], { sideEffects: true });

  const [left, right, join, never] = ['x', 'x', 'join', 'never'].map((name) => fn.addBlock(name));
  b.createSwitch(int, left).addCase(constInt(i32, 1), right).addCase(constInt(i32, -1), never);
  b.setInsertPoint(left);
  b.createCondBr(b.createICmp('eq', address, ir.constNull(ptr)), join, never);
  b.setInsertPoint(right);
  b.createBr(join);
  b.setInsertPoint(never);
  b.createUnreachable();
  b.setInsertPoint(join);
  b.createRet(b.createPhi(i32).addIncoming(int, left).addIncoming(constInt(i32, 2), right));

  const personality = module.addFunction('__gxx_personality_v0', functionType(i32, [], { variadic: true }));
  const guarded = module.addFunction('guarded', functionType(voidType, []), {
    personality,
    align: 32,
    section: '.text.x',
    linkage: 'weak',
  });
  const [entry, normal, pad] = ['entry', 'normal', 'pad'].map((name) => guarded.addBlock(name));
  b.setInsertPoint(entry);
  b.createInvoke(guarded, [], normal, pad);
  b.setInsertPoint(normal);
  b.createRet();
  b.setInsertPoint(pad);
  b.createResume(b.createLandingPad([ir.constNull(ptr)], { cleanup: true }));
  return module;
}

/** The initializer of the first variable, as Tinsel's reader sees it. */
function readBack(module) {
  const read = readModule({ name: 'test', bytes: Buffer.from(module.toString()) });
  return { read, constant: read.variables[0].initializer };
}

function bitsOf(type, value) {
  const module = new Module();
  module.addGlobal('x', type, { initializer: constFloat(type, value) });
  const { read, constant } = readBack(module);
  return read.constants.bits(constant);
}

test('llvm-as accepts every kind of instruction', (context) => {
  const module = everyInstruction();
  module.verify();
  const { status, stderr } = run([requireTool(context, 'llvm-as'), '-o', '/dev/null'], { input: module.toString() });
  expect(stderr).toBe('');
  expect(status).toBe(0);
});

test('a function prints as it was built', () => {
  const { fn, b, int } = start();
  const sum = b.createAdd(int, constInt(i32, 1), 'x');
  const ret = b.createRet(sum);
  b.setInsertPoint(ret);
  b.createStore(sum, b.createAlloca(i32, { name: 'x' }));
  expect(fn.print()).toBe(
    'define i32 @f(i32 %a0, double %a1, ptr %a2) {\nentry:\n  %x.1 = alloca i32\n  %x = add i32 %a0, 1\n  store i32 %x, ptr %x.1\n  ret i32 %x\n}\n',
  );
});

test('any names and strings stay data', () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme', minLength: 1 }), fc.constantFrom('1', 'x', 'x.1', '"\n}', '\\22', '$', 'entry'));
  const name = text.filter((each) => !each.includes('\0') && each !== 'f');
  fc.assert(
    fc.property(name, fc.array(name), text, (global, locals, content) => {
      const { module, fn, b, int } = start();
      const initializer = ir.constString(content);
      module.addGlobal(global, initializer.type, { initializer });
      for (const local of locals) {
        const block = fn.addBlock(local);
        b.createBr(block);
        b.setInsertPoint(block);
        b.createAdd(int, int, local);
      }
      b.createRet(int);
      module.verify();
      const { read, constant } = readBack(module);
      expect(Buffer.from(read.variables[0].name, 'latin1').toString()).toBe(global);
      if (read.constants.kind(constant) === ConstantKind.Data)
        expect(Buffer.from(read.constants.data(constant)).toString()).toBe(`${content}\0`);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('floating-point constants keep their value, or round to nearest', () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true }), (value) => {
      expect(bitsOf(double, value)).toBe(new BigUint64Array(Float64Array.of(value).buffer)[0]);
      expect(bitsOf(float, value)).toBe(BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]));
    }),
    { seed: 2, numRuns: 100 },
  );
  const halves = [0.1, 65519, 65520, 2 ** -25, -1.5 * 2 ** -24, 2049, 2051, Number.NaN].map((value) => bitsOf(ir.half, value));
  expect(halves).toEqual([0x2e66n, 0x7bffn, 0x7c00n, 0n, 0x8002n, 0x6800n, 0x6802n, 0x7e00n]);
  expect(bitsOf(ir.bfloat, Math.PI)).toBe(0x4049n);
  expect(bitsOf(ir.x86Fp80, -1.5)).toBe(0xbfff_c000_0000_0000_0000n);
  expect(bitsOf(ir.fp128, 1 + 2 ** -52)).toBe((0x3fffn << 112n) | (1n << 60n));
  expect(bitsOf(ir.fp128, 2 ** -1074)).toBe(BigInt(16383 - 1074) << 112n);
});

describe('a misuse throws at the call', () => {
  const trap = (s) => s.module.addFunction('llvm.trap', ir.functionType(voidType, []));
  const ended = (s) => s.b.createRet(s.int) && s;
  test.each([
    ["expected a value of type 'i32', not 'double'", (s) => s.b.createAdd(s.int, s.real)],
    ["fadd does not apply to 'i32'", (s) => s.b.createFAdd(s.int, s.int)],
    ['constInt and constFloat make constants', (s) => s.b.createAdd(s.int, 1)],
    ["'exact' is not a flag of this instruction", (s) => s.b.createAdd(s.int, s.int, 'x', ['exact'])],
    ["'lt' is not a predicate of icmp", (s) => s.b.createICmp('lt', s.int, s.int)],
    ["zext cannot turn 'i32' into 'i8'", (s) => s.b.createZExt(s.int, i8)],
    ["256 does not fit in 'i8'", () => constInt(i8, 256)],
    ['needs a safe integer', () => constInt(i64, 2 ** 60)],
    ['expected a type', (s) => s.b.createLoad('i32', s.address)],
    ["expected a pointer, not 'i32'", (s) => s.b.createLoad(i32, s.int)],
    ['needs an alignment', (s) => s.b.createLoad(i32, s.address, { ordering: 'acquire' })],
    ['cannot have this memory ordering', (s) => s.b.createStore(s.int, s.address, { ordering: 'acquire', align: 4 })],
    ['a power of two', (s) => s.b.createAlloca(i32, { align: 3 })],
    ['must be a constant i32', (s) => s.b.createGEP(ir.structType([i32]), s.address, [s.int, s.int])],
    ['has no member 1', (s) => s.b.createStructGEP(ir.structType([i32]), s.address, 1)],
    ['cannot have 1 arguments', (s) => s.b.createCall(s.fn, [s.int])],
    ['has no result', (s) => s.b.createFreeze(s.b.createStore(s.int, s.address))],
    ['cannot have the type', (s) => s.b.createIntrinsic('llvm.sqrt.f64', i32, [s.int])],
    ['must be a constant number', (s) => s.b.createIntrinsic('llvm.ctlz.i32', i32, [s.int, s.b.createTrunc(s.int, i1)])],
    ['do not match its results', (s) => s.b.createInlineAsm('', '=r', voidType)],
    ['must return a value', (s) => s.b.createRet()],
    ['has already ended', (s) => ended(s).b.createAdd(s.int, s.int)],
    ['a terminator must come last', (s) => new IRBuilder(s.b.createAdd(s.int, s.int)).createUnreachable()],
    ['nothing may branch to the entry block', (s) => s.b.createBr(s.fn.blocks[0])],
    ['phis must come first', (s) => new IRBuilder(new IRBuilder(s.fn.addBlock()).createFreeze(s.int).block).createPhi(i32)],
    [
      'appears twice',
      (s) => [0xffffffff, -1].reduce((to, n) => to.addCase(constInt(i32, n), s.fn.blocks[1]), s.b.createSwitch(s.int, s.fn.addBlock())),
    ],
    ['belongs to another function', (s) => s.b.createFreeze(start().int)],
    ['belongs to another function', (s) => s.b.createBr(start().fn.addBlock())],
    ['belongs to another module', (s) => s.b.createCall(start().fn, s.fn.parameters)],
    ["redefinition of '@f'", (s) => s.module.addGlobal('f', i32)],
    ['expected a constant', (s) => s.module.addGlobal('g', i32, { initializer: s.int })],
    ['needs a personality', (s) => s.b.createLandingPad([], { cleanup: true })],
    ['is not an attribute', (s) => s.module.addFunction('g', s.fn.signature, { attributes: ['{'] })],
    ['an intrinsic has no address', (s) => s.b.createStore(trap(s), s.address)],
    ['an intrinsic has no address', (s) => s.module.addGlobal('g', ir.ptr, { initializer: trap(s) })],
    ['is reserved', (s) => s.module.addGlobal('llvm.used', i32)],
    ['returns void', (s) => s.module.addFunction('g', ir.functionType(i32, [ir.ptr]), { parameterAttributes: [{ sret: i32 }] })],
    [
      'only one parameter can be sret',
      (s) =>
        s.module.addFunction('g', ir.functionType(voidType, [ir.ptr, ir.ptr]), { parameterAttributes: [{ sret: i32 }, { sret: i32 }] }),
    ],
    ['a kernel returns void', (s) => s.module.addFunction('g', s.fn.signature, { callingConvention: 'amdgpu_kernel' })],
    ['cannot be variadic', (s) => s.module.addFunction('g', ir.functionType(i32, [], { variadic: true }), { callingConvention: 'fastcc' })],
    ['a musttail call must have', (s) => s.b.createCall(s.module.addFunction('g', ir.functionType(i32, [])), [], { tail: 'musttail' })],
    ['names no output', (s) => s.b.createInlineAsm('', '=r,5', i32, [s.int])],
    ['no label constraints', (s) => s.b.createInlineAsm('', '!i', voidType)],
    ['half of a surrogate pair', (s) => s.module.addGlobal('\ud800', i32)],
    ["unknown option 'isVolatile'", (s) => s.b.createLoad(i32, s.address, { isVolatile: true })],
    ['expected an object of options', () => ir.functionType(i32, [], true)],
    ['the indices must be an array', (s) => s.b.createGEP(i32, s.address, s.int)],
    ['the arguments must be an array', (s) => s.b.createCall(s.fn, s.int)],
    ['no insertion point', () => new IRBuilder().createUnreachable()],
  ])('%s', (message, misuse) => {
    expect(() => misuse(start())).toThrow(message);
  });
});

test('a declaration prints no personality, and a local variable needs its value', () => {
  const { module, fn } = start();
  expect(module.addFunction('g', fn.signature, { personality: fn }).print()).not.toContain('personality');
  module.addGlobal('v', i32, { linkage: 'internal' });
  expect(() => module.verify()).toThrow("'@v' is internal and so needs an initializer");
});

test('verify finds what no single call could', () => {
  const { module, fn, b, int } = start();
  const [skipped, last] = [fn.addBlock(), fn.addBlock()];
  b.createBr(last);
  b.setInsertPoint(skipped);
  const value = b.createFreeze(int, 'unseen');
  expect(() => module.verify()).toThrow('a block must end with a terminator');
  b.createBr(last);
  b.setInsertPoint(last);
  b.createRet(value);
  expect(() => module.verify()).toThrow("the definition of '%unseen' does not dominate this use");
});
