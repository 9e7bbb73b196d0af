// AArch64 and ARM, whose instructions are one word.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { a64WordSet } from '../../src/targets/aarch64/mc/disassembly.ts';
import { armWordSet } from '../../src/targets/arm/mc/disassembly.ts';
import { findAssembler, findDisassembler } from '../../src/targets/assemblers.ts';
import { buildProgram, mustRun, ROOT, requireTool, run, scratchFolder, TINSEL } from '../support/tools.ts';

const TARGETS = [
  { name: 'aarch64', triple: 'aarch64-linux-gnu', features: '+v8.5a,+crypto', set: a64WordSet(), perForm: 2 },
  {
    name: 'arm',
    triple: 'armv7a-linux-gnueabihf',
    features: '+vfp4,+hwdiv-arm,+mp,+trustzone,+virtualization',
    set: armWordSet(),
    perForm: 5,
  },
];
/** What the disassembler shows though the architecture leaves its effect open. */
const UNPREDICTABLE = /cannot|write-back|even register|different registers/;

const randomWords = (count) => fc.sample(fc.integer(), { seed: 1, numRuns: count, unbiased: true });
const bytesOf = (word) => new Uint8Array(Int32Array.of(word).buffer);
const inputPath = (name) => join(ROOT, `tests/mc/inputs/${name}.s`);

function assemble(triple, features, text, fileType = 'asm') {
  const request = { target: findAssembler(triple, '', features), fileType, showEncoding: true, definitions: [], findFile: () => undefined };
  return assembleFile({ name: 'in', bytes: Buffer.from(text) }, request);
}

/** The text and the bytes of each instruction in a listing, by the number of the label before it. */
function listed(listing) {
  const lines = `${listing}`.matchAll(/^l(\d+):\n\t(.*?) *(?:\/\/|@) encoding: (.*)/gm);
  return new Map(Array.from(lines, ([, index, text, bytes]) => [Number(index), { text, bytes }]));
}

describe.for(TARGETS)('$name', ({ name, triple, features, set, perForm }) => {
  const disassembler = findDisassembler(triple, '', features);
  const { tables, encodings } = set.forms;
  const noise = randomWords(tables.decodeOrder.length * perForm);
  const texts = noise.flatMap((word, index) => {
    const row = tables.decodeOrder[Math.floor(index / perForm)];
    return disassembler.decode(bytesOf((word & ~tables.masks[row]) | (encodings.constants[row] & tables.masks[row])), 0)?.text ?? [];
  });
  const labelled = (lines) => lines.map((text, index) => `l${index}:\n${text}\n`).join('');
  const ours = (lines) => listed(Buffer.from(assemble(triple, features, labelled(lines)).output));

  test('no word crashes the disassembler', () => {
    const decoded = randomWords(20_000).flatMap((word) => [undefined, -8].flatMap((at) => disassembler.decode(bytesOf(word), 0, at) ?? []));
    expect(decoded.length).toBeGreaterThan(10_000);
    expect(decoded.filter(({ text }) => /undefined|NaN/.test(text))).toEqual([]);
    expect(disassembler.decode(Uint8Array.of(0, 0, 0), 0)).toBeUndefined();
  });

  test('what each form decodes to assembles to an instruction that prints the same', () => {
    expect(texts.length).toBeGreaterThan(0.9 * noise.length);
    const { output, errors } = assemble(triple, features, labelled(texts));
    // A field may be said to run past its register.
    expect(errors.map((error) => error.format()).filter((text) => !UNPREDICTABLE.test(text) && !/\n[su]bfx/.test(text))).toEqual([]);
    const again = [...listed(Buffer.from(output))].map(([index, { bytes }]) => [
      texts[index],
      disassembler.decode(Uint8Array.from(bytes.match(/0x../g), Number), 0).text,
    ]);
    // An address near the program counter always takes the least rotation.
    expect(again.filter(([first, second]) => first !== second && !/^add.*pc, #\d+, #/.test(first))).toEqual([]);
  });

  test('each form has the text and the bytes that llvm-mc gives it', (context) => {
    const command = [requireTool(context, 'llvm-mc'), `-triple=${triple}`, `-mattr=${features}`, '-show-encoding'];
    const theirs = listed(run(command, { input: labelled(texts) }).stdout);
    const both = [...ours(texts)].filter(([index]) => theirs.has(index));
    expect(both.length).toBeGreaterThan(0.9 * texts.length);
    expect(both.filter(([index, { bytes }]) => bytes !== theirs.get(index).bytes).map(([index]) => texts[index])).toEqual([]);
    expect(both.filter(([index, { text }]) => text === theirs.get(index).text).length).toBeGreaterThan(0.99 * both.length);
  });

  test('a damaged line is an error or an instruction, never a crash', () => {
    const lines = [...readFileSync(inputPath(name), 'utf8').split('\n'), ...texts.filter((_, index) => index % 16 === 0)];
    const pieces = ['', ' ', ',', '#', '-', '[', ']', '{', '}', '!', '=', ':', '.', '(', '99', '0x', 'sp', 'pc', 'name', '1<<40'];
    const edits = fc.sample(fc.tuple(fc.constantFrom(...lines), fc.nat(), fc.nat(3), fc.constantFrom(...pieces)), {
      seed: 1,
      numRuns: 4000,
      unbiased: true,
    });
    const damaged = edits.map(
      ([line, at, cut, piece]) => line.slice(0, at % (line.length + 1)) + piece + line.slice((at % (line.length + 1)) + cut),
    );
    const { errors } = assemble(triple, features, damaged.join('\n'));
    expect(errors.length).toBeGreaterThan(1000);
    expect(errors.filter(({ location }) => !location)).toEqual([]);
  });

  test("hand-written assembly gives llvm-mc's code, relocations and unwind programs", (context) => {
    const object = join(scratchFolder(), 'out.o');
    const describeObject = () =>
      mustRun([requireTool(context, 'llvm-objdump'), '-dr', object]) +
      mustRun([requireTool(context, 'llvm-readelf'), '-u', object]).match(/0x.. .*;.*|DW_CFA_(?!advance|nop).*/g);
    mustRun([requireTool(context, 'llvm-mc'), `-triple=${triple}`, '-filetype=obj', inputPath(name), '-o', object]);
    const expected = describeObject();
    writeFileSync(object, assemble(triple, '', readFileSync(inputPath(name), 'utf8').replaceAll('\n', '\r\n'), 'obj').output);
    expect(describeObject()).toBe(expected);
  });

  test('exceptions pass through assembled code', (context) => {
    const [source, text, object] = [
      join(ROOT, 'tests/object/inputs/exceptions.ll'),
      ...['e.s', 'e.o'].map((file) => join(scratchFolder(), file)),
    ];
    mustRun([...TINSEL, 'llc', `-mtriple=${triple}`, '-relocation-model=pic', source, '-o', text]);
    mustRun([...TINSEL, 'mc', `-triple=${triple}`, '-filetype=obj', text, '-o', object]);
    const output = (file) => mustRun(buildProgram(context, [file], { target: name, linkFlags: ['-lstdc++'] }));
    expect(output(object)).toBe(output(text));
  });
});

test.for([
  ['aarch64', 'ldr x0, [x1, #3]!x', "1:18: error: invalid operand for 'ldr'"],
  ['aarch64', 'ldp x0, x1, [sp, #12]', '1:18: error: expected a multiple of 8 from -512 to 504'],
  ['aarch64', 'add x0, x1', "1:1: error: too few operands for 'add'"],
  ['aarch64', 'add w0, w1, w2, lsl #32', "1:17: error: invalid operand for 'add'"],
  ['aarch64', 'mul v0.4h, v1.4h, v16.h[0]', "1:19: error: invalid operand for 'mul'"],
  ['aarch64', 'ubfx w0, w1, #30, #4', "1:19: error: invalid operand for 'ubfx'"],
  ['aarch64', 'swp x0, x1, [x2]', "1:1: error: this instruction needs the feature 'lse'"],
  ['aarch64', 'add x0, x0, :got:name', "1:13: error: invalid operand for 'add'"],
  ['aarch64', 'add x0, x0, name', '1:1: error: this target has no relocation for an address of this size and form'],
  ['aarch64', 'tbz x0, #0, 1f; .zero 32768; 1:', '1:1: error: a distance between two addresses does not fit in its field'],
  ['armv7a', 'add r0, r1, #257', "1:13: error: invalid operand for 'add'"],
  ['armv7a', 'ldr r0, =name; .zero 4100', '1:1: error: a distance between two addresses does not fit in its field'],
  ['armv7a', 'ldrd r1, r2, [r3]', '1:1: error: a pair starts with an even register below r14'],
  ['armv7a', 'vpush {d0, d2}', "1:7: error: invalid operand for 'vpush'"],
  ['armv7a', 'n .req r1;push {n};.unreq n;push {n};', "1:35: error: invalid operand for 'push'"],
  ['armv7a', '.thumb', '1:1: error: Thumb code is not supported'],
  ['armv7a', '.fnstart', "1:1: error: this has no '.fnend'"],
])('on %s, %s is refused', ([triple, text, message]) => {
  expect(assemble(triple, '', text, 'obj').errors.map((error) => error.format().split('\n')[0])).toEqual([`in:${message}`]);
});

test.for([
  ['aarch64', 'add x0, x0, #LATER; ldr x0, [x0, #LATER]; mov x0, #LATER', [0x91004000, 0xf9400800, 0xd2800200]],
  ['armv7a', 'mov r0, #LATER << 8', [0xe3a00a01]],
])('on %s, a number may be defined after its use', ([triple, text, words]) => {
  const { output } = assemble(triple, '', `${text}\nLATER = 16`, 'obj');
  expect(Buffer.from(output).includes(Buffer.from(Uint32Array.from(words).buffer))).toBe(true);
});
