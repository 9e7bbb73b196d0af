/** Runs all of <arm_neon.h> as Tinsel builds clang's IR for it, beside clang's own build. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, requireTool, run, runProgram, scratchFile, scratchFolder, TINSEL } from '../support/tools.ts';
import { neonProgram } from './neon-program.ts';

const target = 'aarch64';

test("NEON's intrinsics give what clang's build gives", { timeout: 120_000 }, (context) => {
  const clang = [requireTool(context, 'clang'), '--target=aarch64-linux-gnu', '-march=armv8.1-a+crypto+dotprod', '-w'];
  const header = join(mustRun([...clang, '-print-resource-dir']).trim(), 'include/arm_neon.h');
  const { source, count } = neonProgram(readFileSync(header, 'utf8'));
  const [ir, object] = ['neon.ll', 'neon.o'].map((name) => join(scratchFolder(), name));
  mustRun([...clang, '-O1', '-fno-strict-aliasing', '-S', '-emit-llvm', scratchFile('neon.c', source), '-o', ir]);
  mustRun([...clang, '-O1', '-c', ir, '-o', object]);
  const expected = runProgram(context, [object], { target }).split('\n');
  expect(count).toBeGreaterThan(3000);
  expect(expected.length).toBe(count + 1);
  for (const flags of [['-O0'], ['-O2'], ['-O2', '-filetype=asm']]) {
    const lines = runProgram(context, [ir], { target, flags }).split('\n');
    expect(expected.filter((line, index) => line !== lines[index])).toEqual([]);
  }
});

test.for([
  ['a shift beyond the lane', '<8 x i8> @llvm.aarch64.neon.sqshrn.v8i8(<8 x i16> %h, i32 9)', 'is not supported'],
  ['a shift that is no constant', '<8 x i16> @llvm.aarch64.neon.vsri.v8i16(<8 x i16> %h, <8 x i16> %h, i32 %n)', 'is not supported'],
  [
    'a lane beyond the vector',
    '<8 x i16> @llvm.aarch64.neon.sqdmulh.laneq.v8i16.v8i16(<8 x i16> %h, <8 x i16> %h, i32 8)',
    'is not supported',
  ],
  ['a result wider than its source', 'i64 @llvm.aarch64.neon.vcvtfp2fxs.i64.f32(float 1.0, i32 3)', 'is not supported'],
  ['a vector result wider than its source', '<2 x i64> @llvm.aarch64.neon.fcvtzs.v2i64.v2f32(<2 x float> poison)', 'is not supported'],
  ['an extension that is off', '<16 x i8> @llvm.aarch64.crypto.aesmc(<16 x i8> %b)', "needs the feature '+aes'"],
])('%s is refused', ([, call, message]) => {
  const input = `define void @f(<16 x i8> %b, <8 x i16> %h, i32 %n) {\n  %r = call ${call}\n  ret void\n}`;
  const { status, stderr } = run([...TINSEL, 'llc', '-mtriple=aarch64', '-o', '-'], { input });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/:2:\d+: error/)]);
  expect(stderr).toContain(message);
});
