/** Generates the layouts of the encodings, and the list of processors. */
import { literal, sourceFile } from '../../../tablegen/generators/source.ts';
import type { RecordKeeper, TableRecord } from '../../../tablegen/language/index.ts';
import { entries, fieldSource } from './forms.ts';

function placesSource(layout: TableRecord): string {
  const places = entries(layout.dag('Fields')).map(({ name, record }) => {
    const numbers = ['Position', 'Width', 'Shift', 'Idle'].map((field) => record.int(field));
    const conditions = ['Given', 'Unless'].map((field) => fieldSource(record.string(field) || 'none'));
    return `[${[fieldSource(name), ...numbers, ...conditions, Number(record.bit('IsSigned')), Number(record.bit('IsInverted'))]}]`;
  });
  return `places([${places}])`;
}

export function generateLayouts(records: RecordKeeper): string {
  const layouts = records.derivedFrom('Layout').map((layout) => {
    const where = `encoding: Encoding.${layout.string('Encoding')}, generations: ${literal(layout.ints('Generations'))}`;
    return `{ ${where}, bytes: ${layout.int('Bytes')}, prefix: '${layout.string('Prefix')}', places: ${placesSource(layout)} }`;
  });
  const extensions = records
    .derivedFrom('Extension')
    .map((layout) => `{ marker: ${layout.int('Marker')}, places: ${placesSource(layout)} }`);
  return sourceFile(
    "import { Encoding, type ExtensionLayout, type Layout, type Place } from '../mc/forms.ts';",
    "import { Field } from '../mc/inst.ts';",
    'const places = (rows: number[][]): Place[] => rows.map((row) => ({',
    '  field: row[0], position: row[1], width: row[2], shift: row[3], idle: row[4], given: row[5], unless: row[6],',
    '  isSigned: row[7] !== 0, isInverted: row[8] !== 0,',
    '}));',
    `export const LAYOUTS: readonly Layout[] = [${layouts}];`,
    '/** By `Extension`, from the first after `None`. */',
    `export const EXTENSIONS: readonly ExtensionLayout[] = [${extensions}];`,
  );
}

export function generateProcessors(records: RecordKeeper): string {
  const processors = records
    .derivedFrom('Processor')
    .map((record) => ({ name: record.string('Name'), machine: record.int('Machine'), isComplete: record.bit('IsComplete') }));
  return sourceFile(`export const PROCESSORS = ${literal(processors)};`);
}
