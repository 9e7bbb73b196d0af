import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_CODECS, Run } from '../../src/mc/encoder.ts';
import { McInst } from '../../src/mc/inst.ts';
import { FIRST_TARGET_OPCODE, InstructionInfo, Trait } from '../../src/mc/instructions.ts';
import { FIRST_DIGIT, OPERAND_MARK } from '../../src/mc/printer.ts';
import { ByteWriter } from '../../src/support/byte-writer.ts';
import { ENCODER_METHODS, ENCODING_TABLES } from '../../src/targets/aarch64/generated/encodings.ts';
import { A64, INSTRUCTION_TABLES } from '../../src/targets/aarch64/generated/instructions.ts';
import { REGISTER_TABLES } from '../../src/targets/aarch64/generated/registers.ts';
import { A64_SYNTAX, PRINT_METHODS } from '../../src/targets/aarch64/generated/syntax.ts';
import {
  decodeLogicalImmediate,
  encodeFloatImmediate,
  encodeLogicalImmediate,
  NO_ENCODING,
} from '../../src/targets/aarch64/mc/operands.ts';
import { createA64Target } from '../../src/targets/aarch64/target.ts';
import { decodeFloat } from '../../src/targets/common/arm/operands.ts';
import { mustRun, requireTool, run, scratchFolder } from '../support/tools.ts';

const instructions = new InstructionInfo(INSTRUCTION_TABLES);
const syntax = A64_SYNTAX.split('\n');
const SAMPLES = 4;

/** The fields of every logical immediate. */
const LOGICAL = [2, 4, 8, 16, 32, 64].flatMap((size) =>
  Array.from({ length: size * (size - 1) }, (_, n) => ((size & 64) << 6) | ((n % size) << 6) | ((-2 * size) & 63) | Math.floor(n / size)),
);

function describeOperand(opcode, index) {
  const { layouts, layoutStarts, codecs } = ENCODING_TABLES;
  const start = layoutStarts[opcode - FIRST_TARGET_OPCODE];
  const runs = layouts.subarray(start + 2, start + 2 + layouts[start + 1]);
  const codec = codecs[(runs.find((run) => (run & 31) === index) >> Run.Codec) & (MAX_CODECS - 1)];
  const slots = syntax[opcode - FIRST_TARGET_OPCODE].split(OPERAND_MARK).slice(1);
  const slot = slots.find((text) => text.charCodeAt(1) - FIRST_DIGIT === index);
  return { ...codec, kind: ENCODER_METHODS[codec.method] ?? PRINT_METHODS[slot.charCodeAt(0) - FIRST_DIGIT] };
}

/** A valid value for the next operand of `inst`. */
function sampleImmediate(inst, below) {
  const name = instructions.name(inst.opcode);
  const { kind, min, max, shift } = describeOperand(inst.opcode, inst.count);
  const bits = /X(r[six]|rx64)$/.test(name) ? 64 : 32;
  const previous = inst.values[inst.count - 1];
  const laneBits = Number(/v\d+i(\d+)i$/.exec(name)?.[1]) / (name.startsWith('SHRN') ? 2 : 1);
  if (kind === 'shift' && name.endsWith('rs')) return 64 * below(/^(ADD|SUB|CM|NEG)/.test(name) ? 3 : 4) + below(bits);
  if (kind === 'extend') return 32 * below(2) + 8 * (name.endsWith('64') ? 3 : below(3)) + below(5);
  if (kind === 'arithmeticImmediate') return below(4096) << (12 * below(2));
  if (kind.startsWith('logicalImmediate')) return LOGICAL[below(bits === 64 ? LOGICAL.length : LOGICAL.length - 64 * 63)];
  if (kind === 'inverseCondition') return below(14);
  if (kind === 'negated' && laneBits) return 1 + below(laneBits);
  if (kind === 'negated' || kind === 'leftShift') return below(bits);
  if (kind === 'fieldEnd' || kind === 'lessOne') return 1 + below(bits - previous);
  if (kind === 'systemRegister') return 0xc000 + below(0x4000);
  return min + (below(((max - min) >> shift) + 1) << shift);
}

/** No register comes twice, since that makes many loads and stores unpredictable. */
function sample(opcode, below) {
  const { classes, tiedUses } = instructions.shape(opcode);
  const inst = new McInst().start(opcode);
  const taken = new Set();
  while (inst.count < classes.length) {
    if (tiedUses.includes(inst.count)) inst.reg(inst.values[tiedUses.indexOf(inst.count)]);
    else if (classes[inst.count] < 0) inst.imm(sampleImmediate(inst, below));
    else {
      const free = REGISTER_TABLES.classes[classes[inst.count]].members.filter((reg) => !taken.has(REGISTER_TABLES.encodings[reg]));
      const reg = free[below(free.length)];
      taken.add(REGISTER_TABLES.encodings[reg]);
      inst.reg(reg);
    }
  }
  return inst;
}

function allCases() {
  const { backend } = createA64Target('aarch64-linux-gnu');
  const printer = backend.createPrinter();
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % limit;
  };
  const cases = [];
  for (let opcode = FIRST_TARGET_OPCODE; opcode < instructions.opcodeLimit; opcode++) {
    if (instructions.traits(opcode) & Trait.Pseudo || opcode === A64.TLSDESC_BLR) continue;
    for (let count = 0; count < SAMPLES; count++) {
      const inst = sample(opcode, below);
      const out = new ByteWriter();
      backend.encode(inst, out, undefined);
      cases.push({ name: instructions.name(opcode), text: printer.print(inst, undefined), bytes: [...out.view()] });
    }
  }
  return cases;
}

test('every instruction has the bytes that llvm-mc gives its text', (context) => {
  const llvmMc = requireTool(context, 'llvm-mc');
  const cases = allCases();
  const input = cases.map(({ text }) => `${text}\n`).join('');
  const output = mustRun([llvmMc, '-triple=aarch64', '-mattr=+lse,+crc,+crypto,+rdm,+dotprod', '-show-encoding'], { input });
  const expected = [...output.matchAll(/encoding: \[(.*)\]/g)].map(([, list]) => list.split(',').map(Number));
  expect(expected.length).toBe(cases.length);
  const wrong = cases.flatMap((found, at) => (`${found.bytes}` === `${expected[at]}` ? [] : [{ ...found, expected: expected[at] }]));
  expect(wrong.slice(0, 20).map((found) => JSON.stringify(found))).toEqual([]);
});

test('GNU as accepts the text of every instruction', (context) => {
  const assembler = requireTool(context, 'aarch64-linux-gnu-as');
  // It takes a number for an address, not a distance.
  const lines = allCases().flatMap(({ name, text }) => (/^(B|BL|Bcc|TAILB|[CT]BN?Z.|ADRP?)$/.test(name) ? [] : [`${text}\n`]));
  const { status, stderr } = run([assembler, '-march=armv8.2-a+crypto+dotprod', '-o', join(scratchFolder(), 'all.o')], {
    input: lines.join(''),
  });
  expect(stderr.split('\n').filter((line) => line.includes('Error'))).toEqual([]);
  expect(status).toBe(0);
});

test('a value has a logical immediate exactly if some fields decode to it', () => {
  const fieldsOf = new Map(LOGICAL.map((fields) => [decodeLogicalImmediate(fields, 64), fields]));
  const encode = (value) => encodeLogicalImmediate(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
  expect([...fieldsOf].filter(([value, fields]) => encode(value) !== fields)).toEqual([]);
  expect([encode(0n), encode(-1n)]).toEqual([NO_ENCODING, NO_ENCODING]);
  const flipped = fc.tuple(fc.constantFrom(...fieldsOf.keys()), fc.nat(63), fc.constantFrom(1n, 0x100000001n, 0x0001000100010001n));
  const agrees = ([start, bit, pattern]) => {
    const value = BigInt.asUintN(64, start ^ (pattern << BigInt(bit)));
    return encode(value) === (fieldsOf.get(value) ?? NO_ENCODING);
  };
  fc.assert(fc.property(flipped, agrees), { seed: 1, numRuns: 3000 });
});

test('floating-point immediates encode to themselves, and their neighbours not at all', () => {
  for (let fields = 0; fields < 256; fields++) {
    const value = decodeFloat(fields);
    const double = new BigUint64Array(Float64Array.of(value).buffer)[0];
    const single = BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
    expect([encodeFloatImmediate(double, 64), encodeFloatImmediate(single, 32)]).toEqual([fields, fields]);
    expect([encodeFloatImmediate(double + 1n, 64), encodeFloatImmediate(single ^ (1n << 27n), 32)]).toEqual([NO_ENCODING, NO_ENCODING]);
  }
});
