import { join } from 'node:path';
import { test } from 'vitest';
import { type CallConvention, randomCalls, verifyCalls } from '../support/random-calls.ts';
import { buildProgram, mustRun, requireTool, run, scratchFile, scratchFolder, type TargetName, TINSEL } from '../support/tools.ts';

const SIGNATURES = 30;
/** Each takes seconds for each triple. */
const SEEDS = Array.from({ length: Number(process.env.TINSEL_CALL_SEEDS ?? 1) }, (_, i) => i + 1);
const AARCH64 = { word: 64, stackAlign: 16, extras: ['i128', 'fp128'], threeLanesOnlyFirst: true };
// llc loses the end of a byval block that stops inside a register.
const ARM = { word: 32, stackAlign: 8, extras: [], listReaders: ['va_arg', 'C'], oddSizes: [17, 18, 23] };
/** By triple and flags: where its code runs, and what its signatures may hold. */
const TRIPLES: Record<string, [TargetName, CallConvention]> = {
  'x86_64-linux-gnu': ['x86_64', { word: 64, stackAlign: 16, extras: ['i128', 'fp128', 'x86_fp80'], listReaders: ['va_arg', 'C'] }],
  'i686-linux-gnu': ['i386', { word: 32, stackAlign: 16, extras: ['fp128', 'x86_fp80'], listReaders: ['va_arg', 'C'], inreg: true }],
  'aarch64-linux-gnu': ['aarch64', { ...AARCH64, listReaders: ['C'] }],
  'arm64-apple-macosx-elf': ['aarch64', { ...AARCH64, listReaders: ['va_arg'] }],
  'armv7a-linux-gnueabihf': ['arm', ARM],
  'armv7a-linux-gnueabihf -mattr=+neon': ['arm', ARM],
  // The driver is hard-float code, so no float may pass between it and this.
  'armv7a-linux-gnueabi -mattr=+neon': ['arm', { ...ARM, listReaders: ['va_arg'] }],
};

const cases = Object.keys(TRIPLES).flatMap((triple) =>
  SEEDS.flatMap((seed) => ['callers', 'callees'].map((side, i) => [triple, side, (seed + i) % 2 ? '-O2' : '-O0', seed] as const)),
);

test.for(cases)("%s: our %s at %s agree with llc's code, seed %i", ([triple, side, level, seed], context) => {
  const llc = requireTool(context, 'llc');
  const [target, convention] = TRIPLES[triple];
  const calls = randomCalls(seed, SIGNATURES, convention);
  const folder = scratchFolder();
  const [ours, theirs] = [join(folder, 'ours.o'), join(folder, 'theirs.o')];
  const flags = [
    ...`-mtriple=${triple}`.split(' '),
    '-relocation-model=pic',
    '-filetype=obj',
    ...(target === 'i386' ? ['-mcpu=pentium4'] : []),
    '-',
  ];
  mustRun([...TINSEL, 'llc', level, '-verify-machineinstrs', ...flags, '-o', ours], { input: calls[side] });
  // Only optimised code relies on all that the convention promises.
  mustRun([llc, '-O2', ...flags, '-o', theirs], { input: side === 'callers' ? calls.callees : calls.callers });
  const linkFlags = triple.includes('gnueabi ') ? ['-Wl,--no-warn-mismatch'] : [];
  verifyCalls(calls.signatures, run(buildProgram(context, [scratchFile('driver.c', calls.driver), ours, theirs], { target, linkFlags })));
});
