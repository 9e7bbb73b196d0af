/** Generates a target's `RegisterTables`, with enums for its registers, classes, banks and sub-register indexes. */
import type { RegisterTables } from '../../mc/registers.ts';
import type { TableRecord } from '../language/index.ts';
import { isCompiled, type Keeps } from './instruction-model.ts';
import type { RegisterModel } from './register-model.ts';
import { constEnum, importType, literal, sourceFile } from './source.ts';

export function generateRegisters(target: string, model: RegisterModel): string {
  const names = (records: readonly TableRecord[]): string[] => records.map((record) => record.name);
  return sourceFile(
    constEnum(`${target}Reg`, names(model.registers), 1),
    constEnum(`${target}Class`, names(model.classes)),
    constEnum(`${target}Bank`, names(model.banks)),
    constEnum(`${target}SubReg`, names(model.subRegisterIndexes), 1),
    registerTablesSource(model, isCompiled),
  );
}

export function registerTablesSource(model: RegisterModel, keeps: Keeps): string {
  const tables = registerTables(model, model.registers.filter(keeps), model.classes.filter(keeps));
  return `${importType('RegisterTables', 'mc/registers.ts')}\nexport const REGISTER_TABLES: RegisterTables = ${literal(tables)};`;
}

function registerTables(model: RegisterModel, registers: readonly TableRecord[], classes: readonly TableRecord[]): RegisterTables {
  const dwarf = registers.map((register) => register.ints('DwarfNumbers'));
  const flavours = Math.max(...dwarf.map((numbers) => numbers.length));
  const pairs = (register: TableRecord): number[] =>
    model.subRegisters(register).flatMap((part) => [model.number(part.index), model.number(part.register)]);
  return {
    names: ['noreg', ...registers.map((register) => register.name.toLowerCase())],
    units: [[], ...registers.map((register) => model.units(register))],
    encodings: [0, ...registers.map((register) => register.int('HWEncoding'))],
    dwarfNumbers: Array.from({ length: flavours }, (_, flavour) => [-1, ...dwarf.map((numbers) => numbers[flavour] ?? -1)]),
    subRegisterIndexNames: ['', ...model.subRegisterIndexes.map((index) => index.name)],
    subRegisters: [[], ...registers.map(pairs)],
    bankNames: model.banks.map((bank) => bank.string('Name')),
    classes: classes.map((regClass) => ({
      name: regClass.name,
      members: model.members(regClass).map((member) => model.number(member)),
      spillBytes: Math.ceil(regClass.int('Size') / 8),
      spillAlignment: Math.ceil(regClass.int('Alignment') / 8),
      bank: model.number(regClass.record('Bank')),
    })),
  };
}
