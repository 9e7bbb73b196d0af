/** Analyses every function of a file, and writes the report. */
import type { CompileRequest } from '../../codegen/compile.ts';
import type { MirFile } from '../../codegen/mir-file.ts';
import { Body } from '../../ir/body.ts';
import type { Module } from '../../ir/module.ts';
import { type IrDivergenceRules, IrUniformity } from '../../ir/uniformity.ts';
import { symbolName } from '../../mir/syntax.ts';
import { MachineUniformity } from '../../mir/uniformity.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { chainOf, divergentNames, dotGraph, listing, type Step } from './formats.ts';
import { IrSubject } from './ir-subject.ts';
import { MachineSubject } from './machine-subject.ts';
import type { Subject } from './subject.ts';

/** Names, and the report itself, have a character for each byte. */
export interface ReportOptions {
  readonly format: 'listing' | 'dot' | 'json';
  /** Only these functions. */
  readonly functions?: readonly string[];
  /** Explain this value, in each function that has one of its name. Not with `dot`. */
  readonly why?: string;
}

type Subjects = (take: (subject: Subject) => void) => void;

interface Explanation {
  readonly name: string;
  readonly value: string;
  readonly chain: readonly Step[];
}

export function reportOnModule(module: Module, rules: IrDivergenceRules, options: ReportOptions): string {
  return report(options, (take) => describeFunctions(module, rules, take, options.functions));
}

/** What `describe` makes of each function once it is analysed. With `names`, of only those. */
export function describeFunctions<T>(
  module: Module,
  rules: IrDivergenceRules,
  describe: (subject: Subject) => T,
  names?: readonly string[],
): T[] {
  const body = new Body(module);
  const uniformity = new IrUniformity(body, rules);
  const subject = new IrSubject(body, uniformity.values);
  const wanted = module.functions.filter((fn) => !fn.isDeclaration && isWanted(fn.name, names));
  return wanted.map((fn) => {
    module.loadBody(fn, body);
    uniformity.compute();
    return describe(subject);
  });
}

export function reportOnMachineIr(file: MirFile, request: CompileRequest, rules: IrDivergenceRules, options: ReportOptions): string {
  let uniformity: MachineUniformity | undefined;
  return report(options, (take) =>
    file.runPasses(request, [], ({ fn, subtarget }) => {
      if (!isWanted(fn.symbol.name, options.functions)) return;
      uniformity ??= new MachineUniformity(fn, rules, subtarget.selection.intrinsics ?? []);
      uniformity.compute();
      take(new MachineSubject(fn, uniformity));
    }),
  );
}

function isWanted(name: string, functions: readonly string[] | undefined): boolean {
  return !functions || functions.includes(name);
}

function report({ format, functions, why }: ReportOptions, subjects: Subjects): string {
  const collect = <T>(describe: (subject: Subject) => T): T[] => {
    const missing = new Set(functions);
    const results: T[] = [];
    subjects((subject) => {
      missing.delete(subject.name);
      results.push(describe(subject));
    });
    for (const name of missing) throw new CompileError(`the input defines no function ${symbolName(name)}`);
    return results;
  };
  if (why === undefined) {
    if (format === 'json') return json(collect((subject) => ({ name: subject.name, divergent: divergentNames(subject) })));
    return collect(format === 'dot' ? dotGraph : listing).join('\n');
  }
  const value = /^[%$]/.test(why) ? why : `%${why}`;
  const explanations = collect((subject) => explain(subject, value)).flat();
  if (explanations.length === 0) throw new CompileError(`no function defines '${value}'`);
  return format === 'json' ? json(explanations) : explanations.map(printExplanation).join('\n');
}

function json(functions: readonly object[]): string {
  return `{"functions": [${functions.map((each) => `\n  ${JSON.stringify(each)}`).join()}\n]}\n`;
}

/** A physical register can have several definitions. */
function explain(subject: Subject, value: string): Explanation[] {
  const found: Explanation[] = [];
  for (let each = 0; each < subject.values.valueCount; each++) {
    if (subject.valueName(each) === value) found.push({ name: subject.name, value, chain: chainOf(subject, each) });
  }
  return found;
}

function printExplanation({ name, value, chain }: Explanation): string {
  const steps = chain.map(({ text, reason, source }) => `  ${text}\n    ${source ? `${source}: ` : ''}${reason}\n`);
  return `${value} in ${symbolName(name)} is ${chain.length > 0 ? 'divergent' : 'uniform'}\n${steps.join('')}`;
}
