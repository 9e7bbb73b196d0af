import { expect, test } from 'vitest';
import { McInst } from '../../src/mc/inst.ts';
import { FIRST_TARGET_OPCODE, InstructionInfo, Trait } from '../../src/mc/instructions.ts';
import { FIRST_DIGIT, OPERAND_MARK } from '../../src/mc/printer.ts';
import { ByteWriter } from '../../src/support/byte-writer.ts';
import { Arm, INSTRUCTION_TABLES } from '../../src/targets/arm/generated/instructions.ts';
import { ArmReg, REGISTER_TABLES } from '../../src/targets/arm/generated/registers.ts';
import { PRINT_METHODS, UNIFIED_SYNTAX } from '../../src/targets/arm/generated/syntax.ts';
import { encodeFloat } from '../../src/targets/arm/mc/immediates.ts';
import { createArmTarget } from '../../src/targets/arm/target.ts';
import { decodeFloat } from '../../src/targets/common/arm/operands.ts';
import { mustRun, requireTool } from '../support/tools.ts';

const instructions = new InstructionInfo(INSTRUCTION_TABLES);
const syntax = UNIFIED_SYNTAX.split('\n');
const SAMPLES = 12;

/** The printer of the operand that the next part of `inst` belongs to, and which of its parts that is. */
function nextPart(inst) {
  const slots = syntax[inst.opcode - FIRST_TARGET_OPCODE].split(OPERAND_MARK).slice(1);
  const starts = slots.map((text) => [text.charCodeAt(1) - FIRST_DIGIT, PRINT_METHODS[text.charCodeAt(0) - FIRST_DIGIT]] as const);
  const [start, kind] = starts.filter(([index]) => index <= inst.count).sort((a, b) => b[0] - a[0])[0];
  return { kind, part: inst.count - start };
}

function sampleImmediate(inst, below) {
  const { kind, part } = nextPart(inst);
  const previous = inst.values[inst.count - 1];
  const shift = () => 4 + below(124);
  const modified = (bits, rotation) => (bits >>> rotation) | (bits << -rotation);
  const field = () => (part === 0 ? below(32) : 1 + below(32 - previous));
  return {
    condition: () => below(15),
    amount: () => 1 + below(31),
    immediate: () => below(0x10000),
    modified: () => modified(below(256), 2 * below(16)),
    float: () => below(256),
    shifted: shift,
    shiftedByRegister: () => below(4),
    extractedField: field,
    insertedField: field,
    offset: () => (inst.opcode >= Arm.VLDRS ? 4 : 1) * (inst.opcode < Arm.LDRHi ? below(8191) - 4095 : below(511) - 255),
    indexed: () => (inst.opcode < Arm.LDRHi ? shift() : 0),
    coreList: () => below(0x2000) | 0x4010,
    doubleList: () => 1 + below(Math.min(16, ArmReg.D31 + 1 - previous)),
  }[kind]();
}

/** No register comes twice, and neither SP nor PC at all, since that makes many instructions unpredictable. */
function sample(opcode, below) {
  const { classes, tiedUses } = instructions.shape(opcode);
  const inst = new McInst().start(opcode);
  const pair = /^(LDR|STR)(EX)?D/.test(instructions.name(opcode)) ? Number(opcode === Arm.STREXD) : Number.NaN;
  const even = ArmReg.R0 + 2 * below(6);
  const taken = new Set([ArmReg.SP, ArmReg.PC, ...(pair >= 0 ? [even, even + 1] : [])]);
  while (inst.count < classes.length) {
    if (tiedUses.includes(inst.count)) inst.reg(inst.values[tiedUses.indexOf(inst.count)]);
    else if (inst.count === pair) inst.reg(even).reg(even + 1);
    else if (classes[inst.count] < 0) inst.imm(sampleImmediate(inst, below));
    else {
      const free = REGISTER_TABLES.classes[classes[inst.count]].members.filter((reg) => !taken.has(reg));
      inst.reg(free[below(free.length)]);
      taken.add(inst.values[inst.count - 1]);
    }
  }
  return inst;
}

test('every instruction has the bytes that llvm-mc gives its text', (context) => {
  const llvmMc = requireTool(context, 'llvm-mc');
  const { backend } = createArmTarget('armv7a-linux-gnueabihf');
  const printer = backend.createPrinter();
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % limit;
  };
  // The programs that run cover what takes only a symbol or a label.
  const leftOut = [Arm.B, Arm.BCC, Arm.BL, Arm.TAIL_B, Arm.WORD, Arm.RET];
  const cases = [];
  for (let opcode = FIRST_TARGET_OPCODE; opcode < instructions.opcodeLimit; opcode++) {
    if (instructions.traits(opcode) & Trait.Pseudo || leftOut.includes(opcode)) continue;
    for (let count = 0; count < SAMPLES; count++) {
      const inst = sample(opcode, below);
      const out = new ByteWriter();
      backend.encode(inst, out, undefined);
      cases.push({ name: instructions.name(opcode), text: printer.print(inst, undefined), bytes: [...out.view()] });
    }
  }
  const input = cases.map(({ text }) => `${text}\n`).join('');
  const output = mustRun([llvmMc, '-triple=armv7a', '-mattr=+vfp4,+hwdiv-arm', '-show-encoding'], { input });
  const expected = [...output.matchAll(/encoding: \[(.*)\]/g)].map(([, list]) => list.split(',').map(Number));
  expect(expected.length).toBe(cases.length);
  const wrong = cases.flatMap((found, at) => (`${found.bytes}` === `${expected[at]}` ? [] : [{ ...found, expected: expected[at] }]));
  expect(wrong.slice(0, 20).map((found) => JSON.stringify(found))).toEqual([]);
});

test('floating-point immediates encode to themselves, and their neighbours not at all', () => {
  for (let fields = 0; fields < 256; fields++) {
    const double = new Int32Array(Float64Array.of(decodeFloat(fields)).buffer)[1];
    const single = new Int32Array(Float32Array.of(decodeFloat(fields)).buffer)[0];
    expect([encodeFloat(double, true), encodeFloat(single, false)]).toEqual([fields, fields]);
    expect([encodeFloat(double + 1, true), encodeFloat(single ^ (1 << 27), false)]).toEqual([-1, -1]);
  }
});
