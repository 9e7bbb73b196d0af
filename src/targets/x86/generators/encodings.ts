/** Generates the encoder's tables, in the layout that mc/encoding.ts gives. */
import { type InstructionModel, type OperandModel, registerClassOf } from '../../../tablegen/generators/instruction-model.ts';
import { literal, sourceFile } from '../../../tablegen/generators/source.ts';
import type { TargetModel } from '../../../tablegen/generators/target.ts';
import type { TableRecord } from '../../../tablegen/language/index.ts';
import { Immediate, OpcodeBits, OperandBits, RegisterBits, ShortBits } from '../mc/encoding.ts';

const IMMEDIATES: Readonly<Record<string, Immediate>> = {
  Byte: Immediate.Byte,
  Word: Immediate.Word,
  Long: Immediate.Long,
  SignedLong: Immediate.SignedLong,
  Quad: Immediate.Quad,
  Branch: Immediate.Branch,
  Call: Immediate.Call,
};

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

export function generateEncodings({ instructions, registers }: TargetModel): string {
  return sourceFile(
    `export const ENCODINGS = new Int32Array(${literal(instructions.flatMap(row))});`,
    `export const REGISTER_BITS = new Int32Array(${literal([0, ...registers.registers.map(registerBits)])});`,
  );
}

function registerBits(register: TableRecord): number {
  const number = register.int('HWEncoding');
  const width = register.int('GeneralBits');
  if (width === 32) return number | RegisterBits.Is32Bit;
  if (width !== 8 || number < 4) return number;
  return number | (register.records('Aliases').length > 0 ? RegisterBits.ForbidsRex : RegisterBits.NeedsRex);
}

function row({ record, name, operands }: InstructionModel): number[] {
  if (record.bit('isPseudo')) return [OpcodeBits.Pseudo, 0, 0];
  const format = record.record('Form');
  const roles = format.string('Roles');
  const placed = operands.filter((operand) => !operand.tiedTo && (isMemory(operand) || registerClassOf(operand.type)));
  if (placed.length !== roles.length) throw record.error(`'${name}' has ${placed.length} operands for the roles '${roles}'`);
  const inRole = (letters: RegExp): OperandModel | undefined => placed[roles.search(letters)];
  const rm = inRole(/[MOB]/);
  const immediate = operands.find((operand) => operand.type.isSubclassOf('ImmediateOperand'));
  const condition = operands.find((operand) => operand.type.name === 'ccode');
  const fixedByte = format.int('FixedByte');

  let opcode = record.int('Opcode') | (record.int('Map') << OpcodeBits.MapShift) | (record.int('Prefix') << OpcodeBits.PrefixShift);
  for (const [field, flag] of FLAG_FIELDS) if (record.bit(field)) opcode |= flag;
  if (/[MB]/.test(roles) || fixedByte >= 0) opcode |= OpcodeBits.HasModRm;
  if (rm && isMemory(rm)) opcode |= OpcodeBits.Memory;
  if (roles === 'O') opcode |= OpcodeBits.AddsRegister;
  if (condition) opcode |= OpcodeBits.AddsCondition;
  if (RELAXABLE.test(name)) opcode |= OpcodeBits.Relaxable;
  opcode |= (fixedByte >= 0 ? fixedByte : format.int('Digit') << 3) << OpcodeBits.ModRmShift;

  const field = (operand: OperandModel | undefined, shift: OperandBits): number => (operand?.index ?? OperandBits.Absent) << shift;
  const layout =
    field(inRole(/[RB]/), OperandBits.Reg) |
    field(rm, OperandBits.Rm) |
    field(inRole(/V/), OperandBits.Vvvv) |
    field(immediate, OperandBits.Immediate) |
    field(condition, OperandBits.Condition) |
    ((immediate ? IMMEDIATES[immediate.type.string('Kind')] : Immediate.None) << OperandBits.ImmediateKind);

  const shortForms =
    (record.int('ByteImmediateOpcode') << ShortBits.ByteImmediate) |
    (opcode & OpcodeBits.Memory ? 0 : record.int('AccumulatorOpcode') << ShortBits.Accumulator) |
    (record.int('ByOneOpcode') << ShortBits.ByOne) |
    (record.int('ReversedOpcode') << ShortBits.Reversed);
  return [opcode, layout, shortForms];
}
