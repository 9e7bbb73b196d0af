import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { TableEncoder } from '../../src/mc/encoder.ts';
import { McInst } from '../../src/mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../src/mc/instructions.ts';
import { ByteWriter } from '../../src/support/byte-writer.ts';
import { generateEncoder } from '../../src/tablegen/generators/encoder.ts';
import { instructionModels } from '../../src/tablegen/generators/instruction-model.ts';
import { parseTableGen } from '../../src/tablegen/language/index.ts';
import { ROOT } from '../support/tools.ts';

const TOY = `
def R : Register<"r">;
def Bank : RegisterBank<"all">;
def GPR : RegisterClass<Bank, [i32], 32, (regs R)>;
def offset : FieldOperand<i32, 8, true, 2> { let ReferenceMethod = "far"; }
def sum : Operand<i32> { let MIOperandInfo = (ops GPR, offset); let EncoderMethod = "sum"; }
def SHORT : Instruction {
  let InOperandList = (ins GPR:$r, offset:$at);
  bits<4> r; bits<8> at;
  bits<16> Inst = {at{3...0}, 0b1010, r, at{7...4}};
}
def LONG : Instruction {
  let InOperandList = (ins sum:$value, GPR:$r);
  bits<32> value; bit r;
  bits<64> Inst;
  let Inst{47...16} = value;
  let Inst{63} = r;
}
`;
const [SHORT, LONG] = [FIRST_TARGET_OPCODE, FIRST_TARGET_OPCODE + 1];

function generate(text) {
  const bytes = Buffer.from(readFileSync(join(ROOT, 'src/targets/common/target.td'), 'utf8') + text);
  const source = generateEncoder(instructionModels(parseTableGen({ source: { name: 'toy.td', bytes } })));
  const module = { exports: {} };
  new Function('module', transformSync(source, { loader: 'ts', format: 'cjs' }).code)(module);
  return module.exports;
}

const { ENCODING_TABLES, ENCODER_METHODS } = generate(TOY);
const methods = { far: (_inst, _index, at) => at, sum: (inst, index) => inst.values[index] + inst.values[index + 1] };

function encode(inst) {
  const out = new ByteWriter();
  out.u8(0);
  const encoders = ENCODER_METHODS.map((name) => methods[name]);
  new TableEncoder(ENCODING_TABLES, [0, 7], encoders).encode(inst, out, undefined);
  return Buffer.from(out.view().subarray(1)).reverse().toString('hex');
}

test('a scaled, signed field is scattered among constant bits', () => {
  expect(encode(new McInst().start(SHORT).reg(1).imm(-8))).toBe('ea7f');
});

test('a field may span two words', () => {
  expect(encode(new McInst().start(LONG).reg(1).imm(-0x76543211).reg(1))).toBe('800089abcdf00000');
});

test('a symbol goes to its method, with the offset of the instruction', () => {
  expect(encode(new McInst().start(SHORT).reg(1).symbol(0))).toBe('1a70');
});

test.each([512, -516, 2])('%i does not fit the field', (value) => {
  expect(() => encode(new McInst().start(SHORT).reg(1).imm(value))).toThrow('does not fit');
});

test('a field without an operand is an error', () => {
  expect(() => generate('def X : Instruction { bits<8> lost; bits<8> Inst = lost; }')).toThrow('no operand $lost');
});
