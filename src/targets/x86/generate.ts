/** What the build generates from x86.td. */
import { generateTarget, TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';
import { generateEncodings } from './generators/encodings.ts';
import { generateFolds } from './generators/folds.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('X86', records);
  return generateTarget(target, ['ATT']).set('encodings.ts', generateEncodings(target)).set('folds.ts', generateFolds(target));
}
