/** What an `Intrinsic` record means, and the table of them that the translator reads. They are numbered in the order of definition. */
import type { DeclaredType, IntrinsicInfo } from '../../../codegen/select/rules.ts';
import type { RecordKeeper, TableRecord } from '../../language/index.ts';
import { constEnum, importType, literal, sourceFile } from '../source.ts';
import { typesOf } from './typing.ts';

function hasProperty(intrinsic: TableRecord, property: string): boolean {
  return intrinsic.records('IntrProperties').some(({ name }) => name === property);
}

export function isPure(intrinsic: TableRecord): boolean {
  return hasProperty(intrinsic, 'IntrNoMem') && !hasProperty(intrinsic, 'IntrHasSideEffects');
}

/** Whether a call stays where it is, as a `G_INTRINSIC_W_SIDE_EFFECTS`. */
export function isPinned(intrinsic: TableRecord): boolean {
  return !isPure(intrinsic) || hasProperty(intrinsic, 'IntrConvergent');
}

/** Counted from 0. */
export function immediateArguments(intrinsic: TableRecord): number[] {
  return intrinsic
    .records('IntrProperties')
    .filter((property) => property.isSubclassOf('ImmArg'))
    .map((property) => property.int('ArgNo') - 1);
}

function declaredType(type: TableRecord): DeclaredType {
  const valueType = type.record('VT');
  return valueType.name === 'iPTR' ? 'pointer' : (typesOf(valueType)[0] ?? 'any');
}

function infoOf(intrinsic: TableRecord): IntrinsicInfo {
  const [results, parameters] = [intrinsic.records('RetTypes'), intrinsic.records('ParamTypes')];
  return {
    name: intrinsic.string('LLVMName') || `llvm.${intrinsic.name.replace(/^int_/, '').replaceAll('_', '.')}`,
    isOverloaded: [...results, ...parameters].some((type) => type.isSubclassOf('LLVMAnyType')),
    hasSideEffects: isPinned(intrinsic),
    results: results.map(declaredType),
    parameters: parameters.map(declaredType),
    immediates: immediateArguments(intrinsic),
  };
}

export function generateIntrinsics(records: RecordKeeper): string {
  const intrinsics = records.derivedFrom('Intrinsic');
  const names = intrinsics.map(({ name }) => name);
  return sourceFile(
    importType('IntrinsicInfo', 'codegen/select/rules.ts'),
    constEnum('Intrinsic', names),
    `export const INTRINSICS: readonly IntrinsicInfo[] = ${literal(intrinsics.map(infoOf))};`,
  );
}
