/** What the build generates from arm.td. */
import { generateForms } from '../../tablegen/generators/forms.ts';
import { literal, sourceFile } from '../../tablegen/generators/source.ts';
import { generateTarget, TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('Arm', records);
  const conditional = target.compiled.map(({ record }) => Number(record.isSubclassOf('Conditional')));
  const conditions = sourceFile(`export const HAS_CONDITION: readonly number[] = ${literal(conditional)};`);
  return new Map([...generateTarget(target, ['UNIFIED']), ...generateForms(target), ['conditions.ts', conditions]]);
}
