/** `-gen-global-isel`: a description's match table as text, with warnings of the patterns that it lacks or that no test reaches. */
import { CompileError, formatDiagnostic, type Source } from '../../../support/diagnostics.ts';
import type { RecordKeeper } from '../../language/index.ts';
import { importRules, skipError } from './importer.ts';
import { printTable } from './listing.ts';
import { MatchTable } from './table.ts';

export interface ReportOptions {
  readonly optimize: boolean;
  readonly warnOnSkipped: boolean;
  /** The numbers of the rules that have fired, with white space between them. */
  readonly coverage?: Source;
}

export function reportSelection(records: RecordKeeper, { optimize, warnOnSkipped, coverage }: ReportOptions): string {
  const { rules, skipped } = importRules(records);
  const warn = ({ message, location, notes }: CompileError): void => {
    const noteTexts = notes.map((note) => formatDiagnostic('note', note.message, note.location));
    records.report(formatDiagnostic('warning', message, location) + noteTexts.join(''));
  };
  if (warnOnSkipped) for (const each of skipped) warn(skipError(each, 'Skipped pattern'));
  if (coverage) {
    const fired = readCoverage(coverage, rules.length);
    for (const [number, { pattern, text }] of rules.entries()) {
      if (fired.has(number)) continue;
      warn(new CompileError(`Pattern is not covered by a test: ${text}`, pattern.location, pattern.instantiationNotes()));
    }
    records.report(formatDiagnostic('note', `the tests fire ${fired.size} of ${rules.length} rules`));
  }
  return printTable(new MatchTable(rules, { optimize, countsRules: false }), skipped);
}

function readCoverage(source: Source, ruleCount: number): Set<number> {
  const words = new TextDecoder().decode(source.bytes).split(/\s+/).filter(Boolean);
  const wrong = words.find((word) => !/^\d+$/.test(word) || Number(word) >= ruleCount);
  if (wrong !== undefined) throw new CompileError(`'${source.name}' is not a list of this description's rule numbers`);
  return new Set(words.map(Number));
}
