/** A target's registers and classes, numbered in the order of their definitions, with units and sub-registers worked out. */
import { DagValue, DefValue, IntValue, type RecordKeeper, StringValue, type TableRecord, type Value } from '../language/index.ts';
import { compiledFirst } from './instruction-model.ts';

export interface SubRegister {
  readonly index: TableRecord;
  readonly register: TableRecord;
}

export class RegisterModel {
  /** A register's number is one more than its place here, and so is a sub-register index's. */
  readonly registers: readonly TableRecord[];
  readonly subRegisterIndexes: readonly TableRecord[];
  readonly classes: readonly TableRecord[];
  readonly banks: readonly TableRecord[];
  private readonly numbers = new Map<TableRecord, number>();
  private readonly unitsByRegister = new Map<TableRecord, readonly number[]>();
  private unitCount = 0;

  constructor(private readonly records: RecordKeeper) {
    this.registers = this.enumerate('Register', 1);
    this.subRegisterIndexes = this.enumerate('SubRegIndex', 1);
    this.classes = this.enumerate('RegisterClass', 0);
    this.banks = this.enumerate('RegisterBank', 0);
    for (const register of this.registers) this.units(register);
  }

  /** The number of a register, a sub-register index, a class or a bank. */
  number(record: TableRecord): number {
    const number = this.numbers.get(record);
    if (number === undefined) throw record.error(`'${record.name}' is no register, sub-register index, class or bank`);
    return number;
  }

  units(register: TableRecord): readonly number[] {
    const known = this.unitsByRegister.get(register);
    if (known) return known;
    const parts = register.records('SubRegs');
    const shared = (parts.length > 0 ? parts : register.records('Aliases')).flatMap((part) => this.units(part));
    const units = [...new Set(shared)];
    if (units.length === 0 || register.bit('HasOwnUnit')) units.push(this.unitCount++);
    this.unitsByRegister.set(register, units);
    return units;
  }

  /** Its sub-registers, and those of theirs that some index describes. */
  subRegisters(register: TableRecord): SubRegister[] {
    const parts = register.records('SubRegs');
    const indexes = register.records('SubRegIndices');
    if (parts.length !== indexes.length) throw register.error(`'${register.name}' needs one index for each of its sub-registers`);
    const direct = parts.map((part, at) => ({ index: indexes[at], register: part }));
    const nested = direct.flatMap((outer) =>
      this.subRegisters(outer.register).flatMap((inner) => {
        const index = this.compose(outer.index, inner.index);
        return index && !indexes.includes(index) ? [{ index, register: inner.register }] : [];
      }),
    );
    return [...direct, ...nested];
  }

  /** In allocation order. */
  members(regClass: TableRecord): TableRecord[] {
    return [...new Set(this.evaluate(regClass.dag('MemberList'), regClass))];
  }

  private enumerate(className: string, first: number): TableRecord[] {
    const found = compiledFirst(this.records.derivedFrom(className));
    for (const [index, record] of found.entries()) this.numbers.set(record, first + index);
    return found;
  }

  private compose(outer: TableRecord, inner: TableRecord): TableRecord | undefined {
    if (outer.int('Offset') === 0) return inner;
    const offset = outer.int('Offset') + inner.int('Offset');
    return this.subRegisterIndexes.find((index) => index.int('Offset') === offset && index.int('Size') === inner.int('Size'));
  }

  private evaluate(set: Value, owner: TableRecord): TableRecord[] {
    if (set instanceof DefValue && set.record.isSubclassOf('Register')) return [set.record];
    if (set instanceof DefValue && set.record.isSubclassOf('RegisterClass')) return this.members(set.record);
    if (set instanceof DagValue) {
      const operator = set.operatorRecord(owner).name;
      const [first, second, third] = set.args;
      const union = (sets: readonly Value[]): TableRecord[] => sets.flatMap((part) => this.evaluate(part, owner));
      if (operator === 'regs') return union(set.args);
      if (operator === 'without' && first) {
        const removed = union(set.args.slice(1));
        return union([first]).filter((register) => !removed.includes(register));
      }
      if (operator === 'decimate' && second instanceof IntValue) return union([first]).filter((_, at) => at % second.value === 0);
      if (operator === 'sequence' && first instanceof StringValue && second instanceof IntValue && third instanceof IntValue) {
        const named = (number: number): TableRecord => this.records.def(first.value.replace('%u', `${number}`));
        return Array.from({ length: third.value - second.value + 1 }, (_, step) => named(second.value + step));
      }
    }
    throw owner.error(`${set} is not a set of registers`);
  }
}
