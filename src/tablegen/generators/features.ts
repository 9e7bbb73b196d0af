/** Generates a target's `FeatureTables` and the enum of its features. */
import type { FeatureTables } from '../../mc/features.ts';
import type { RecordKeeper, TableRecord } from '../language/index.ts';
import { constEnum, importType, literal, sourceFile } from './source.ts';

export function generateFeatures(records: RecordKeeper): string {
  const features = records.derivedFrom('SubtargetFeature');
  const numbers = (some: readonly TableRecord[]): number[] => [...new Set(some)].map((feature) => features.indexOf(feature));
  const implied = (feature: TableRecord): TableRecord[] => feature.records('Implies').flatMap((next) => [next, ...implied(next)]);

  const processors = new Map<string, { names: string; features: number[] }>();
  for (const processor of records.derivedFrom('ProcessorModel')) {
    const own = numbers(processor.records('Features'));
    const twin = processors.get(`${own}`);
    if (twin) twin.names += ` ${processor.string('Name')}`;
    else processors.set(`${own}`, { names: processor.string('Name'), features: own });
  }

  const tables: FeatureTables = {
    names: features.map((feature) => feature.string('Name')),
    implied: features.map((feature) => numbers(implied(feature))),
    processors: [...processors.values()],
  };
  const members = features.map((feature) => feature.name);
  return sourceFile(
    importType('FeatureTables', 'mc/features.ts'),
    constEnum('Feature', members),
    `export const FEATURE_TABLES: FeatureTables = ${literal(tables)};`,
  );
}
