/** A made-up convention asks generic code for all that x86-64's own never does. Its callers and callees must still agree. */
import { expect, test } from 'vitest';
import { Extension, extensionOf, inRegister, Mode, unsplit } from '../../src/codegen/calls/assignment.ts';
import { AbiFlag } from '../../src/codegen/calls/signature.ts';
import { compileModule, compileUntil } from '../../src/codegen/compile.ts';
import { verifyMachineCode } from '../../src/codegen/verify.ts';
import { readModule } from '../../src/ir/read.ts';
import { printFunction } from '../../src/mir/printer.ts';
import { isVector, sizeInBytes, Type } from '../../src/mir/types.ts';
import { DEFAULT_TRIPLE, findTarget } from '../../src/targets/index.ts';
import { X86Reg } from '../../src/targets/x86/generated/registers.ts';
import { runProgram, scratchFile } from '../support/tools.ts';

function assignArgument(value, args) {
  const whole = unsplit(value.type);
  if (value.flags & AbiFlag.ByVal) {
    const registers = args.takeBlock([X86Reg.RDI, X86Reg.RSI, X86Reg.RDX, X86Reg.RCX], 2, 2);
    const parts = registers.map((reg) => inRegister(reg, Type.S64));
    if (value.blockBytes > 16) parts.push(args.onStack(Type.S64, Extension.Any, 16, 8, value.blockBytes - 16));
    args.pass(value, whole, parts, Mode.Block);
  } else if (value.type === Type.S128) args.pass(value, whole, [inRegister(args.take([X86Reg.R8]), Type.S64)], Mode.Indirect);
  else if (value.type === Type.F32) args.pass(value, whole, [inRegister(args.take([X86Reg.XMM3]), Type.F64, Extension.Float)]);
  else if (value.type === Type.F64) {
    const parts = [inRegister(args.take([X86Reg.R9D]), Type.S32), args.onStack(Type.S32, Extension.Any, 4, 4)];
    args.pass(value, { whole: Type.S64, piece: Type.S32, count: 2 }, parts);
  } else if (isVector(value.type)) args.pass(value, whole, [inRegister(args.take([X86Reg.XMM0]), Type.V2F64)]);
  else args.pass(value, whole, [args.onStack(Type.S32, extensionOf(value), sizeInBytes(value.type), sizeInBytes(value.type))]);
}

const MADE_UP = {
  guaranteesTailCalls: false,
  structReturnRegister: 0,
  ownClobbers: 0,
  callClobbers: () => 0,
  assignResults: () => false,
  assignArguments(signature, args) {
    for (const value of signature.arguments) {
      if (value.flags & AbiFlag.Hidden) args.pass(value, unsplit(value.type), [inRegister(args.take([X86Reg.RAX]), Type.S64)]);
      else assignArgument(value, args);
    }
    args.stackBytes = args.poppedBytes = 32;
  },
};

const SOURCE = `
@long = global [21 x i8] c"split between places\\00"
@short = global [11 x i8] c"registers!\\00"
@format = constant [39 x i8] c"%d %d %d %s, %s %lld %.2f %.2f %d %d.\\0A\\00"
declare i32 @printf(ptr, ...)

define cc 200 i16 @callee(i8 signext %a, i1 zeroext %b, i16 %c, ptr byval([21 x i8]) %d, ptr byval([11 x i8]) %e,
                          i128 %f, float %g, double %h, <4 x i32> %i) {
  %a1 = sext i8 %a to i32
  %b1 = zext i1 %b to i32
  %c1 = zext i16 %c to i32
  %f1 = lshr i128 %f, 60
  %f2 = trunc i128 %f1 to i64
  %g1 = fpext float %g to double
  %i1 = extractelement <4 x i32> %i, i32 1
  %i3 = extractelement <4 x i32> %i, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a1, i32 %b1, i32 %c1, ptr %d, ptr %e, i64 %f2, double %g1, double %h, i32 %i1, i32 %i3)
  ret i16 77
}

define i32 @main() {
  %r = call cc 200 i16 @callee(i8 signext -3, i1 zeroext true, i16 65000, ptr byval([21 x i8]) @long, ptr byval([11 x i8]) @short,
                               i128 1180591620717411303424, float 1.5, double -2.25, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %wrong = icmp ne i16 %r, 77
  %status = zext i1 %wrong to i32
  ret i32 %status
}`;

const module = () =>
  readModule({ name: 'made-up.ll', bytes: new TextEncoder().encode(SOURCE) }, () => findTarget(DEFAULT_TRIPLE).dataLayout);

function request(optLevel) {
  const x86 = findTarget(DEFAULT_TRIPLE);
  const createSubtarget = (...choices) => {
    const subtarget = x86.createSubtarget(...choices);
    const { convention } = subtarget.calls;
    subtarget.calls.convention = (id) => (id === 200 ? MADE_UP : convention(id));
    return subtarget;
  };
  const options = { optLevel, relocationModel: 'pic', framePointer: 'none', functionSections: false, dataSections: false };
  return { target: { ...x86, createSubtarget }, options, cpu: '', features: '', verify: verifyMachineCode };
}

test.for([0, 2])('every kind of part arrives at -O%d', (level, context) => {
  const object = scratchFile('made-up.o', compileModule(module(), request(level), 'obj'));
  expect(runProgram(context, [object])).toBe('-3 1 65000 split between places, registers! 1024 1.50 -2.25 2 4.\n');
});

test('the callee converts, asserts and loads with extension', () => {
  const texts = [];
  compileUntil(module(), request(2), 'irtranslator', ({ fn }) => texts.push(printFunction(fn)));
  for (const opcode of ['G_SEXTLOAD', 'G_ASSERT_SEXT', 'G_ZEXTLOAD', 'G_ASSERT_ZEXT', 'G_FPTRUNC', 'G_MERGE_VALUES', 'G_BITCAST']) {
    expect(texts[0]).toContain(opcode);
  }
  expect(texts[1]).toContain('G_FPEXT');
});
