/**
 * What a description's nodes and hooks stand for. It may be written against our selection.td or against LLVM's Target.td,
 * whose generic instructions differ a little from ours, and whose hooks for this selector are records of their own.
 */

import { ATOMIC_OPERATION_NAMES } from '../../../ir/opcodes.ts';
import { type AtomicOperation, Op } from '../../../mir/opcodes.ts';
import type { Type } from '../../../mir/types.ts';
import { type RecordKeeper, StringValue, type TableRecord } from '../../language/index.ts';
import { Unsupported } from './tree.ts';
import { typesOf } from './typing.ts';

const ATOMIC_PREFIX = 'G_ATOMICRMW_';
const RENAMED: Readonly<Record<string, Op>> = { G_CONCAT_VECTORS: Op.G_MERGE_VALUES };

/** By the class of a hook for SelectionDAG: the class that ties LLVM's hook for GlobalISel to it. */
const HOOK_EQUIVALENCES = [
  ['ComplexPattern', 'GIComplexPatternEquiv'],
  ['SDNodeXForm', 'GISDNodeXFormEquiv'],
] as const;

export class Vocabulary {
  /** Undefined for a description written against LLVM's classes. */
  readonly setup: TableRecord | undefined;
  readonly checksBanks: boolean;
  readonly checksPointerTypes: boolean;
  /** Those that some register class holds. */
  readonly legalTypes = new Set<Type>();
  private readonly equivalences: ReadonlyMap<TableRecord, TableRecord>;
  private readonly hooks: ReadonlyMap<TableRecord, TableRecord>;

  constructor(records: RecordKeeper) {
    const all = (className: string): TableRecord[] => (records.classes.has(className) ? records.derivedFrom(className) : []);
    [this.setup] = all('SelectionSetup');
    this.checksBanks = !this.setup?.bit('BanksFollowTypes');
    this.checksPointerTypes = this.setup?.bit('ChecksPointerTypes') ?? true;
    this.equivalences = new Map(records.derivedFrom('GINodeEquiv').map((record) => [record.optionalRecord('Node') ?? record, record]));
    const hooks = HOOK_EQUIVALENCES.flatMap(([, className]) => all(className));
    this.hooks = new Map(hooks.map((hook) => [hook.record('SelDAGEquivalent'), hook]));
    for (const valueType of all('RegisterClass').flatMap((regClass) => regClass.records('RegTypes'))) {
      if (!valueType.isSubclassOf('HwModeSelect')) for (const type of typesOf(valueType)) this.legalTypes.add(type);
    }
  }

  /** The `GINodeEquiv` of a node. */
  equivalence(operator: TableRecord): TableRecord {
    const equivalence = this.equivalences.get(operator);
    if (!equivalence) throw new Unsupported(`no generic instruction is equivalent to '${operator.name}'`);
    return equivalence;
  }

  /** `field` is one of the equivalence's. */
  opcode(operator: TableRecord, field = 'I'): Op {
    const name = this.instructionName(operator, field);
    if (name.startsWith(ATOMIC_PREFIX)) return Op.G_ATOMICRMW;
    if (name === 'G_SELECT' && operator.name === 'vselect') return Op.G_VSELECT;
    const opcode = name.startsWith('G_') ? (RENAMED[name] ?? Op[name as keyof typeof Op]) : undefined;
    if (opcode === undefined) throw new Unsupported(`'${operator.name}' needs ${name}, which is none of our generic instructions`);
    return opcode;
  }

  /** For a node that stands for one of LLVM's `G_ATOMICRMW_` instructions: our last operand. */
  atomicOperation(operator: TableRecord): AtomicOperation | undefined {
    const name = this.instructionName(operator, 'I');
    if (!name.startsWith(ATOMIC_PREFIX)) return undefined;
    const operation = ATOMIC_OPERATION_NAMES.indexOf(name.slice(ATOMIC_PREFIX.length).toLowerCase());
    if (operation < 0) throw new Unsupported(`'${operator.name}' needs ${name}, which is none of our atomic operations`);
    return operation;
  }

  /** The record that holds the selector's code for a `ComplexPattern` or an `SDNodeXForm`. */
  hookFor(record: TableRecord): TableRecord {
    const hook = this.setup ? record : this.hooks.get(record);
    if (hook) return hook;
    const [, className] = HOOK_EQUIVALENCES[record.isSubclassOf('ComplexPattern') ? 0 : 1];
    throw new Unsupported(`'${record.name}' has no ${className}`);
  }

  private instructionName(operator: TableRecord, field: string): string {
    const equivalence = this.equivalence(operator);
    if (equivalence.isUnset(field)) throw new Unsupported(`the GINodeEquiv of '${operator.name}' has no ${field}`);
    const value = equivalence.value(field);
    return value instanceof StringValue ? value.value : value.toString();
  }
}
