/** A target's instructions as every generator sees them: numbered in the order of their definitions, with operands laid out. */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import { type DagValue, DefValue, type RecordKeeper, type TableRecord } from '../language/index.ts';

export interface OperandModel {
  readonly name: string;
  /** An `Operand`, a `RegisterOperand` or a `RegisterClass`. */
  readonly type: TableRecord;
  readonly isDef: boolean;
  /** Where its first part stands among the machine instruction's operands. */
  readonly index: number;
  /** The types of its parts. A simple operand is its own only part. */
  readonly parts: readonly TableRecord[];
  /** The result that this source shares a register with. */
  tiedTo: OperandModel | undefined;
  isEarlyClobber: boolean;
}

export class InstructionModel {
  readonly name: string;
  /** Results first. */
  readonly operands: OperandModel[] = [];
  isVariadic = false;

  constructor(
    readonly record: TableRecord,
    readonly opcode: number,
  ) {
    this.name = record.name;
    this.addOperands(record.dag('OutOperandList'), true);
    this.addOperands(record.dag('InOperandList'), false);
    for (const constraint of record.string('Constraints').split(',')) if (constraint.trim()) this.constrain(constraint.trim());
  }

  operand(name: string): OperandModel {
    const operand = this.operands.find((candidate) => candidate.name === name);
    if (!operand) throw this.record.error(`'${this.name}' has no operand $${name}`);
    return operand;
  }

  private addOperands(list: DagValue, isDef: boolean): void {
    for (const [at, type] of this.typesIn(list).entries()) {
      if (type.name === 'variable_ops') {
        this.isVariadic = true;
        continue;
      }
      const last = this.operands.at(-1);
      const index = last ? last.index + last.parts.length : 0;
      const listed = type.has('MIOperandInfo') ? this.typesIn(type.dag('MIOperandInfo')) : [];
      const parts = listed.length > 0 ? listed : [type];
      this.operands.push({ name: list.names[at] ?? '', type, isDef, index, parts, tiedTo: undefined, isEarlyClobber: false });
    }
  }

  private typesIn(list: DagValue): TableRecord[] {
    return list.args.map((type) => {
      if (type instanceof DefValue && (type.record.isSubclassOf('DAGOperand') || type.record.name === 'variable_ops')) return type.record;
      throw this.record.error(`${type} is not a type of operand`);
    });
  }

  private constrain(constraint: string): void {
    const early = /^@earlyclobber\s+\$(\w+)$/.exec(constraint);
    if (early) {
      this.operand(early[1]).isEarlyClobber = true;
      return;
    }
    const tie = /^\$(\w+)\s*=\s*\$(\w+)$/.exec(constraint);
    if (!tie) throw this.record.error(`the constraint '${constraint}' is neither a tie nor an early clobber`);
    const [result, source] = [this.operand(tie[1]), this.operand(tie[2])].sort((a, b) => a.index - b.index);
    if (!result.isDef || source.isDef) throw this.record.error(`'${constraint}' must tie a source to a result`);
    source.tiedTo = result;
  }
}

/** Which instructions, registers and classes a table holds. */
export type Keeps = (record: TableRecord) => boolean;

export function isCompiled(record: TableRecord): boolean {
  return !record.has('isAsmOnly') || !record.bit('isAsmOnly');
}

/** So that the compiler's tables can stop before what only assembly needs. */
export function compiledFirst(records: readonly TableRecord[]): TableRecord[] {
  return [...records.filter(isCompiled), ...records.filter((record) => !isCompiled(record))];
}

export function instructionModels(records: RecordKeeper): InstructionModel[] {
  return compiledFirst(records.derivedFrom('Instruction')).map(
    (record, index) => new InstructionModel(record, FIRST_TARGET_OPCODE + index),
  );
}

/** Undefined if operands of this type are no registers. */
export function registerClassOf(type: TableRecord): TableRecord | undefined {
  return type.isSubclassOf('RegisterClass') ? type : type.optionalRecord('RegClass');
}
