/** Generates the encoder's tables, in the layout that mc/encoding.ts gives. */
import { type InstructionModel, type OperandModel, registerClassOf } from '../../../tablegen/generators/instruction-model.ts';
import { literal, sourceFile } from '../../../tablegen/generators/source.ts';
import type { TargetModel } from '../../../tablegen/generators/target.ts';
import type { TableRecord } from '../../../tablegen/language/index.ts';
import { AddressPart, AssemblyBits, Immediate, ModRm, OpcodeBits, OperandBits, RegisterBits, ShortBits } from '../mc/encoding.ts';

const IMMEDIATES: Readonly<Record<string, Immediate>> = {
  Byte: Immediate.Byte,
  Word: Immediate.Word,
  Long: Immediate.Long,
  SignedLong: Immediate.SignedLong,
  Quad: Immediate.Quad,
  SignedWord: Immediate.SignedWord,
  Relative8: Immediate.Relative8,
  Relative16: Immediate.Relative16,
  Relative32: Immediate.Relative32,
  Branch: Immediate.Branch,
};

/** By the bits of the address. */
const OFFSETS: Readonly<Record<number, Immediate | undefined>> = { 16: Immediate.Word, 32: Immediate.Long, 64: Immediate.Quad };

const FLAG_FIELDS: readonly (readonly [string, OpcodeBits])[] = [
  ['OpSize16', OpcodeBits.OpSize16],
  ['Lock', OpcodeBits.Lock],
  ['IsVEX', OpcodeBits.Vex],
  ['L', OpcodeBits.L],
  ['W', OpcodeBits.W],
];

/** The instructions that the psABI lets a linker rewrite. */
const RELAXABLE = /^((MOV|ADC|ADD|AND|CMP|OR|SBB|SUB|XOR)(32|64)rm|TEST(32|64)mr|(CALL|JMP)(32|64)m|TAILJMPm(64)?)$/;

export function isMemory(operand: OperandModel): boolean {
  return operand.type.isSubclassOf('MemoryOperand');
}

export function generateEncodings({ compiled, registers }: TargetModel): string {
  return sourceFile(
    `export const ENCODINGS = new Int32Array(${literal(compiled.flatMap(row))});`,
    `export const REGISTER_BITS = new Int32Array(${literal([0, ...registers.registers.map(registerBits)])});`,
  );
}

export function encodingsSource(instructions: readonly InstructionModel[]): string {
  return `export const ENCODINGS = new Int32Array(JSON.parse('${literal(instructions.flatMap(row))}'));`;
}

export function generateAllEncodings({ instructions }: TargetModel): string {
  const names = new Set(instructions.map(({ name }) => name));
  return sourceFile(
    encodingsSource(instructions),
    `export const ASSEMBLY_BITS = new Int32Array(JSON.parse('${literal(instructions.map((model) => assemblyBits(model, names)))}'));`,
  );
}

function registerBits(register: TableRecord): number {
  const number = register.int('HWEncoding') | (/^[ER]IP$/.test(register.name) ? RegisterBits.IsCounter : 0);
  const width = register.int('GeneralBits');
  if (width === 32) return number | RegisterBits.Is32Bit;
  if (width === 16) return number | RegisterBits.Is16Bit;
  if (width !== 8 || number < 4) return number;
  return number | (register.records('Aliases').length > 0 ? RegisterBits.ForbidsRex : RegisterBits.NeedsRex);
}

function immediatesOf(operands: readonly OperandModel[]): { index: number; kind: Immediate }[] {
  return operands
    .filter(({ type }) => type.isSubclassOf('ImmediateOperand'))
    .map(({ type, index }) => ({ index, kind: IMMEDIATES[type.string('Kind')] }));
}

function assemblyBits({ record, name, operands }: InstructionModel, names: ReadonlySet<string>): number {
  if (record.bit('isPseudo')) return 0;
  const predicates = record.records('Predicates').map((predicate) => predicate.name);
  const addressBits = record.int('AddressBits');
  // A scalar comparison takes its other lanes from the first source.
  const isCommutable = record.bit('isCommutable') || (record.bit('IsComparison') && !record.bit('IgnoresL'));
  const facts: [boolean, AssemblyBits][] = [
    [predicates.includes('In64BitMode') || (record.bit('W') && !record.bit('WSelects')) || addressBits === 64, AssemblyBits.Only64],
    [predicates.includes('Not64BitMode') || addressBits === 16, AssemblyBits.Only32],
    // An `_Int` form says what becomes of the result's other lanes.
    [name.endsWith('_Int') || (record.bit('Decodes') && !names.has(`${name}_Int`)), AssemblyBits.Decodes],
    [record.bit('RefusesW'), AssemblyBits.RefusesW],
    [record.bit('IgnoresL'), AssemblyBits.IgnoresL],
    [record.bit('IgnoresDigit'), AssemblyBits.IgnoresDigit],
    [record.bit('IsComparison'), AssemblyBits.Comparison],
    [isCommutable && record.record('Form').name === 'RVM' && !operands.some(isMemory), AssemblyBits.Commutes],
  ];
  return (
    facts.reduce((bits, [holds, bit]) => (holds ? bits | bit : bits), record.int('ReversedOpcode')) |
    ((addressBits / 8) << AssemblyBits.AddressBytesShift) |
    ((immediatesOf(operands)[1]?.kind ?? Immediate.None) << AssemblyBits.SecondImmediateShift)
  );
}

function row({ record, name, operands }: InstructionModel): number[] {
  if (record.bit('isPseudo')) return [OpcodeBits.Pseudo, 0, 0];
  const format = record.record('Form');
  const roles = format.string('Roles');
  const placed = operands.filter((operand) => !operand.tiedTo && (isMemory(operand) || registerClassOf(operand.type)));
  if (placed.length !== roles.length) throw record.error(`'${name}' has ${placed.length} operands for the roles '${roles}'`);
  const inRole = (letters: RegExp): OperandModel | undefined => placed[roles.search(letters)];
  const rm = inRole(/[MOBTA]/);
  let immediate = immediatesOf(operands).at(0);
  const inByte = inRole(/I/);
  if (inByte) immediate = { index: inByte.index, kind: Immediate.Register };
  const offsetKind = OFFSETS[record.int('AddressBits')];
  if (rm && offsetKind) immediate = { index: rm.index + AddressPart.Displacement, kind: offsetKind };
  const condition = operands.find((operand) => operand.type.name === 'ccode');
  const fixedByte = format.int('FixedByte');

  let opcode = record.int('Opcode') | (record.int('Map') << OpcodeBits.MapShift) | (record.int('Prefix') << OpcodeBits.PrefixShift);
  for (const [field, flag] of FLAG_FIELDS) if (record.bit(field)) opcode |= flag;
  if (/[MBT]/.test(roles) || fixedByte >= 0) opcode |= OpcodeBits.HasModRm;
  if (rm && isMemory(rm)) opcode |= OpcodeBits.Memory;
  if (roles === 'O') opcode |= OpcodeBits.AddsRegister;
  if (condition) opcode |= OpcodeBits.AddsCondition;
  if (RELAXABLE.test(name)) opcode |= OpcodeBits.Relaxable;
  const mode = opcode & OpcodeBits.Memory ? 0 : ModRm.Register;
  opcode |= (fixedByte >= 0 ? fixedByte : mode | (format.int('Digit') << 3)) << OpcodeBits.ModRmShift;

  const field = (operand: { index: number } | undefined, shift: OperandBits): number => (operand?.index ?? OperandBits.Absent) << shift;
  const layout =
    field(inRole(/[RBT]/), OperandBits.Reg) |
    field(rm, OperandBits.Rm) |
    field(inRole(/[VT]/), OperandBits.Vvvv) |
    field(immediate, OperandBits.Immediate) |
    field(condition, OperandBits.Condition) |
    ((immediate?.kind ?? Immediate.None) << OperandBits.ImmediateKind);

  const shortForms =
    (record.int('ByteImmediateOpcode') << ShortBits.ByteImmediate) |
    (opcode & OpcodeBits.Memory && immediate ? 0 : record.int('AccumulatorOpcode') << ShortBits.Accumulator) |
    (record.int('ByOneOpcode') << ShortBits.ByOne) |
    (opcode & OpcodeBits.Vex ? record.int('ReversedOpcode') << ShortBits.Reversed : 0);
  return [opcode, layout, shortForms];
}
