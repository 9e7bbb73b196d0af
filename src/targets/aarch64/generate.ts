/** What the build generates from aarch64.td. */
import { generateForms } from '../../tablegen/generators/forms.ts';
import { literal, sourceFile } from '../../tablegen/generators/source.ts';
import { generateTarget, TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('A64', records);
  return new Map([...generateTarget(target, ['A64']), ...generateForms(target), ['accesses.ts', generateAccesses(target)]]);
}

function generateAccesses({ instructions }: TargetModel): string {
  const accesses = instructions.map(({ record }) => record).filter((record) => record.isSubclassOf('FirstForm'));
  const pairs = accesses.map((access) => instructions.find(({ name }) => name === access.string('PairForm'))?.opcode ?? 0);
  return sourceFile(
    `export const ACCESS_LOG_BYTES: readonly number[] = ${literal(accesses.map((access) => access.int('LogBytes')))};`,
    `export const PAIR_OPCODES: readonly number[] = ${literal(pairs)};`,
  );
}
