/** Generates a target's `InstructionTables` and the enum of its opcodes. Equal shapes, and equal lists in them, are written once. */
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import { type InstructionModel, isCompiled, type Keeps, registerClassOf } from './instruction-model.ts';
import type { RegisterModel } from './register-model.ts';
import { constEnum, Interner, importType, literal, sourceFile } from './source.ts';

const TRAIT_FIELDS: readonly (readonly [string, Trait])[] = [
  ['mayLoad', Trait.MayLoad],
  ['mayStore', Trait.MayStore],
  ['hasSideEffects', Trait.SideEffects],
  ['isTerminator', Trait.Terminator],
  ['isBranch', Trait.Branch],
  ['isBarrier', Trait.Barrier],
  ['isCall', Trait.Call],
  ['isReturn', Trait.Return],
  ['isCommutable', Trait.Commutable],
  ['isReMaterializable', Trait.Rematerializable],
  ['isPseudo', Trait.Pseudo],
];

export function generateInstructions(target: string, instructions: readonly InstructionModel[], registers: RegisterModel): string {
  const names = instructions.map((instruction) => instruction.name);
  return sourceFile(constEnum(target, names, FIRST_TARGET_OPCODE), instructionTablesSource(instructions, registers, isCompiled));
}

export function instructionTablesSource(all: readonly InstructionModel[], registers: RegisterModel, keeps: Keeps): string {
  const instructions = all.filter(({ record }) => keeps(record));
  const names = instructions.map((instruction) => instruction.name);
  const lists = new Interner();
  const shapes = new Interner();
  const shapeIndexes = instructions.map((instruction) => shapes.index(shapeSource(instruction, registers, keeps, lists)));
  return [
    importType('InstructionTables', 'mc/instructions.ts'),
    `const lists: readonly (readonly number[])[] = [${lists.values}];`,
    'export const INSTRUCTION_TABLES: InstructionTables = {',
    `  names: ${literal(names.join(' '))},`,
    `  traits: new Int32Array(${literal(instructions.map(traitsOf))}),`,
    `  shapeIndexes: new Uint16Array(${literal(shapeIndexes)}),`,
    `  shapes: [${shapes.values}].map((row) => ({`,
    '    defCount: row[0],',
    '    classes: lists[row[1]],',
    '    tiedUses: lists[row[2]],',
    '    earlyClobbers: row[3],',
    '    implicitDefs: lists[row[4]],',
    '    implicitUses: lists[row[5]],',
    '  })),',
    '};',
  ].join('\n');
}

function traitsOf({ record, isVariadic }: InstructionModel): Trait {
  const start = isVariadic ? Trait.Variadic : Trait.None;
  return TRAIT_FIELDS.reduce((traits, [field, trait]) => (record.bit(field) ? traits | trait : traits), start);
}

/** The fields of a `Shape` in order, with each list as an index into `lists`. */
function shapeSource({ record, operands }: InstructionModel, registers: RegisterModel, keeps: Keeps, lists: Interner): string {
  const list = (numbers: readonly number[]): number => lists.index(literal(numbers));
  const implicit = (field: string): number =>
    list(
      record
        .records(field)
        .filter(keeps)
        .map((register) => registers.number(register)),
    );
  const defs = operands.filter((operand) => operand.isDef);
  const classes = operands.flatMap((operand) => operand.parts.map(registerClassOf));
  return literal([
    defs.length,
    list(classes.map((regClass) => (regClass ? registers.number(regClass) : -1))),
    list(defs.map((def) => operands.find((operand) => operand.tiedTo === def)?.index ?? -1)),
    defs.reduce((mask, def) => (def.isEarlyClobber ? mask | (1 << def.index) : mask), 0),
    implicit('Defs'),
    implicit('Uses'),
  ]);
}
