/** What the build generates from x86.td. */
import { generateMatcher } from '../../tablegen/generators/matcher.ts';
import { generateTarget, TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';
import { generateAvx } from './generators/avx.ts';
import { generateAllEncodings, generateEncodings } from './generators/encodings.ts';
import { generateFolds } from './generators/folds.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('X86', records);
  // As with other assemblers for x86, only the mode keeps an instruction out.
  const matches = generateMatcher(target, ['ATT', 'INTEL'], ({ name }) => name.endsWith('64BitMode'));
  return new Map([...generateTarget(target, ['ATT', 'INTEL']), ...generateAvx(target)])
    .set('matches.ts', matches)
    .set('encodings.ts', generateEncodings(target))
    .set('all-encodings.ts', generateAllEncodings(target))
    .set('folds.ts', generateFolds(target.compiled));
}
