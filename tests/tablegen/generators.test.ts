import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FeatureSet } from '../../src/mc/features.ts';
import { generateFeatures } from '../../src/tablegen/generators/features.ts';
import { generateSyntax } from '../../src/tablegen/generators/syntax.ts';
import { TargetModel } from '../../src/tablegen/generators/target.ts';
import { parseTableGen } from '../../src/tablegen/language/index.ts';
import { ROOT } from '../support/tools.ts';

const TOY = `
def low : SubRegIndex<32>;
def high : SubRegIndex<32, 32>;
def third : SubRegIndex<32, 64>;
def lowPair : SubRegIndex<64>;
def highPair : SubRegIndex<64, 64>;
foreach n = 0...3 in def S#n : Register<"s"#n>;
let SubRegIndices = [low, high] in {
  def D0 : Register<"d0"> { let SubRegs = [S0, S1]; }
  def D1 : Register<"d1"> { let SubRegs = [S2, S3]; }
}
def Q0 : Register<"q0"> { let SubRegs = [D0, D1]; let SubRegIndices = [lowPair, highPair]; }
def V0 : Register<"v0"> { let SubRegs = [D0]; let SubRegIndices = [lowPair]; let HasOwnUnit = true; }
def Bank : RegisterBank<"all">;
def Singles : RegisterClass<Bank, [f32], 32, (sequence "S%u", 0, 3)>;
def Odd : RegisterClass<Bank, [f32], 32, (without Singles, (decimate Singles, 2))>;
def Base : SubtargetFeature<"base", "">;
def More : SubtargetFeature<"more", "", [Base]>;
def Most : SubtargetFeature<"most", "", [More]>;
def : ProcessorModel<"big", [Most]>;
`;

function model(text = '') {
  const bytes = Buffer.from(readFileSync(join(ROOT, 'src/targets/common/target.td'), 'utf8') + TOY + text);
  return new TargetModel('Toy', parseTableGen({ source: { name: 'toy.td', bytes } }));
}

function exported(source, name) {
  return JSON.parse(new RegExp(`${name}.*? = (.*);`).exec(source)[1]);
}

const instruction = (fields) => `def I : Instruction { let OutOperandList = (outs Odd:$d); let InOperandList = (ins Odd:$s); ${fields} }`;

test('a register has the units of its parts, and their sub-registers by offset', () => {
  const { registers, records } = model();
  expect(registers.units(records.def('Q0'))).toEqual([0, 1, 2, 3]);
  expect(registers.units(records.def('V0'))).toEqual([0, 1, 4]);
  const parts = registers.subRegisters(records.def('Q0')).map(({ index, register }) => `${index.name}=${register.name}`);
  expect(parts).toEqual(['lowPair=D0', 'highPair=D1', 'low=S0', 'high=S1', 'third=S2']);
  expect(registers.members(records.def('Odd')).map(({ name }) => name)).toEqual(['S1', 'S3']);
});

test('each dialect takes its own alternative', () => {
  const { instructions, registers } = model(instruction('let AsmString = [{mov{w|} {$s, $d|$d, $s} \\{ }];'));
  const source = generateSyntax(instructions, registers.registers, ['FIRST', 'SECOND']);
  expect(exported(source, 'FIRST_SYNTAX')).toBe('movw `ab, `aa { ');
  expect(exported(source, 'SECOND_SYNTAX')).toBe('mov `aa, `ab { ');
});

test('a mistake in an instruction is reported', () => {
  expect(() => model(instruction('let Constraints = "$d = $x";'))).toThrow("'I' has no operand $x");
  expect(() => model(instruction('let Constraints = "$d == $s";'))).toThrow('neither a tie nor an early clobber');
});

test('a feature brings what it implies, and takes with it what implies it', () => {
  const features = new FeatureSet(exported(generateFeatures(model().records), 'FEATURE_TABLES'));
  const enabled = () => [0, 1, 2].map((feature) => features.has(feature));
  expect([features.addProcessor('bi'), features.addProcessor('big')]).toEqual([false, true]);
  expect(enabled()).toEqual([true, true, true]);
  expect(features.apply('-more,+other')).toEqual(['other']);
  expect(enabled()).toEqual([true, false, false]);
});
