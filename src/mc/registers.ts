/**
 * A target's registers and register classes.
 *
 * Two registers overlap when they share a unit. Registers whose first unit is the same are views of one another:
 * each is the low part of the wider ones. A value may be used through any view of its register, so that truncating
 * it, or widening it with undefined high bits, needs no instruction.
 */
import type { Id } from '../support/ids.ts';

/** A physical register. Machine IR numbers its virtual registers above them. */
export type Reg = Id<'Reg'>;
export const NO_REG = 0 as Reg;

export type RegClass = Id<'RegClass'>;
export const NO_CLASS = -1 as RegClass;

export interface RegisterClassTable {
  readonly name: string;
  /** In allocation order. */
  readonly members: readonly number[];
  readonly spillBytes: number;
  readonly spillAlignment: number;
  /** An index into `bankNames`. */
  readonly bank: number;
}

/** What the build generates from a target's description. Lists by register start with an entry for `NO_REG`. */
export interface RegisterTables {
  readonly names: readonly string[];
  /** Lowest part first. */
  readonly units: readonly (readonly number[])[];
  readonly encodings: readonly number[];
  /** By flavour, then by register; -1 where there is none. */
  readonly dwarfNumbers: readonly (readonly number[])[];
  /** Starts with an entry for the whole register. */
  readonly subRegisterIndexNames: readonly string[];
  /** By register: pairs of a sub-register index and the register that it names. */
  readonly subRegisters: readonly (readonly number[])[];
  readonly bankNames: readonly string[];
  readonly classes: readonly RegisterClassTable[];
}

/** Bounds the classes that `constrain` derives, so that a pair of classes indexes a flat cache. */
const MAX_CLASSES = 256;

export class RegisterInfo {
  readonly count: number;
  readonly unitCount: number;
  /** The units of `reg` are `unitList[unitStart[reg]]` up to `unitList[unitStart[reg + 1]]`. */
  readonly unitStart: Int32Array;
  readonly unitList: Int32Array;
  /** By class: its bank. */
  readonly classBanks = new Uint8Array(MAX_CLASSES);
  private readonly classes: RegisterClassTable[] = [];
  private readonly viewsByClass: (Int32Array | undefined)[] = new Array(MAX_CLASSES).fill(undefined);
  private readonly membersByUnit: Int32Array[] = [];
  /** Holds each answer plus two, so that zero means unknown. */
  private readonly constrained = new Int16Array(MAX_CLASSES * MAX_CLASSES);

  constructor(readonly tables: RegisterTables) {
    this.count = tables.names.length;
    this.unitList = Int32Array.from(tables.units.flat());
    this.unitStart = new Int32Array(this.count + 1);
    for (let reg = 0; reg < this.count; reg++) this.unitStart[reg + 1] = this.unitStart[reg] + tables.units[reg].length;
    this.unitCount = this.unitList.reduce((highest, unit) => Math.max(highest, unit), -1) + 1;
    for (const table of tables.classes) this.addClass(table);
  }

  name(reg: Reg): string {
    return this.tables.names[reg];
  }

  firstUnit(reg: Reg): number {
    return this.unitList[this.unitStart[reg]];
  }

  overlaps(a: Reg, b: Reg): boolean {
    for (let i = this.unitStart[a]; i < this.unitStart[a + 1]; i++) {
      for (let j = this.unitStart[b]; j < this.unitStart[b + 1]; j++) if (this.unitList[i] === this.unitList[j]) return true;
    }
    return false;
  }

  subRegister(reg: Reg, index: number): Reg {
    const pairs = this.tables.subRegisters[reg];
    for (let i = 0; i < pairs.length; i += 2) if (pairs[i] === index) return pairs[i + 1] as Reg;
    return NO_REG;
  }

  classTable(regClass: RegClass): RegisterClassTable {
    return this.classes[regClass];
  }

  /** The member of `regClass` that is a view of `reg`, or `NO_REG`. */
  view(reg: Reg, regClass: RegClass): Reg {
    return (this.viewsByClass[regClass] ?? this.buildViews(regClass))[reg] as Reg;
  }

  /** How many units each member of the class has. */
  unitsIn(regClass: RegClass): number {
    const member = this.classes[regClass].members[0];
    return this.unitStart[member + 1] - this.unitStart[member];
  }

  /** The member of `regClass` whose first unit is `unit`, or `NO_REG`. */
  startingAt(unit: number, regClass: RegClass): Reg {
    if (this.viewsByClass[regClass] === undefined) this.buildViews(regClass);
    return (unit >= 0 && unit < this.unitCount ? this.membersByUnit[regClass][unit] : NO_REG) as Reg;
  }

  contains(regClass: RegClass, reg: Reg): boolean {
    return reg !== NO_REG && this.view(reg, regClass) === reg;
  }

  /** The class of those members of `regClass` that have a view in `other`, or `NO_CLASS` if none has. */
  constrain(regClass: RegClass, other: RegClass): RegClass {
    const key = regClass * MAX_CLASSES + other;
    if (this.constrained[key] === 0) this.constrained[key] = this.deriveClass(regClass, other) + 2;
    return (this.constrained[key] - 2) as RegClass;
  }

  /** The class of the same width with the most members, among them all of this one's. Some may be the assembler's alone. */
  largestAround(regClass: RegClass): RegClass {
    const { members, spillBytes } = this.classes[regClass];
    let largest = regClass;
    for (const [index, other] of this.classes.entries()) {
      const isLarger = other.spillBytes === spillBytes && other.members.length > this.classes[largest].members.length;
      if (isLarger && members.every((member) => other.members.includes(member))) largest = index as RegClass;
    }
    return largest;
  }

  private buildViews(regClass: RegClass): Int32Array {
    const byUnit = new Int32Array(this.unitCount);
    const { members } = this.classes[regClass];
    for (const member of members) byUnit[this.firstUnit(member as Reg)] ||= member;
    const views = new Int32Array(this.count);
    for (let reg = 1; reg < this.count; reg++) views[reg] = byUnit[this.firstUnit(reg as Reg)];
    for (const member of members) views[member] = member;
    this.viewsByClass[regClass] = views;
    this.membersByUnit[regClass] = byUnit;
    return views;
  }

  private deriveClass(regClass: RegClass, other: RegClass): RegClass {
    const base = this.classes[regClass];
    const members = base.members.filter((member) => this.view(member as Reg, other) !== NO_REG);
    if (members.length === base.members.length) return regClass;
    if (members.length === 0) return NO_CLASS;
    const known = this.classes.findIndex(
      (table) =>
        table.spillBytes === base.spillBytes &&
        table.members.length === members.length &&
        members.every((member) => table.members.includes(member)),
    );
    if (known >= 0) return known as RegClass;
    if (this.classes.length === MAX_CLASSES) throw new Error('too many register classes');
    return this.addClass({ ...base, name: `${base.name}_in_${this.classes[other].name}`, members });
  }

  private addClass(table: RegisterClassTable): RegClass {
    this.classBanks[this.classes.length] = table.bank;
    return (this.classes.push(table) - 1) as RegClass;
  }
}
