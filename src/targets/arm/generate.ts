/** What the build generates from arm.td. */
import { generateEncoder } from '../../tablegen/generators/encoder.ts';
import { literal, sourceFile } from '../../tablegen/generators/source.ts';
import { generateTarget, TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('Arm', records);
  const conditional = target.instructions.map(({ record }) => Number(record.isSubclassOf('Conditional')));
  return generateTarget(target, ['UNIFIED'])
    .set('encodings.ts', generateEncoder(target.instructions))
    .set('conditions.ts', sourceFile(`export const HAS_CONDITION: readonly number[] = ${literal(conditional)};`));
}
