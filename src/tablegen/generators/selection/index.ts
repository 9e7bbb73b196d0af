/** Writes a target's match table as a TypeScript module, with its code fragments as methods. A skipped pattern fails the build. */
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { SIMPLE_TYPES } from '../../../mir/types.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import type { TableRecord } from '../../language/index.ts';
import { sourceFile } from '../source.ts';
import type { TargetModel } from '../target.ts';
import { importRules } from './importer.ts';
import { MatchTable } from './table.ts';

/** The path from a target's generated folder to `src`. */
const SOURCE_ROOT = '../../..';

const FRAGMENT_VARIABLES = {
  s: 'this.hooks',
  subtarget: 'this.hooks.subtarget',
  Imm: 'fn.pool.immValue(operand)',
  BigImm: 'fn.pool.bigImmValue(operand)',
};

export function generateSelection(target: TargetModel): string {
  const { records } = target;
  const [setup] = records.derivedFrom('SelectionSetup');
  if (!setup) throw new CompileError("the description has no 'SelectionSetup'");
  const { rules, skipped } = importRules(records, !setup.bit('BanksFollowTypes'));
  if (skipped.length > 0) throw skipped[0].pattern.error(`cannot import this pattern: ${skipped[0].reason}`);
  const table = new MatchTable(rules, target);
  const code = (list: readonly TableRecord[], field: string): string[] => list.map((record) => record.string(field));
  const conditions = table.features.items.map((list) => `return (${code(list, 'CondString').join(') && (')});`);
  const matchers = code(table.complexPatterns.items, 'SelectFunc').map((name) => `return s.${name}(value, at);`);
  const instructionTests = code(table.instructionPredicates.items, 'GISelPredicateCode');
  const immediate = { fn: 'MachineFunction', operand: 'Operand' };
  return sourceFile(`import { entryTable, type PatternSet } from '${SOURCE_ROOT}/codegen/select/match-table.ts';
import type { MachineFunction } from '${SOURCE_ROOT}/mir/function.ts';
import type { Inst, Operand, Reg } from '${SOURCE_ROOT}/mir/operands.ts';
${setup.string('Imports')}

export class Patterns implements PatternSet {
  readonly program = new Int32Array(JSON.parse('[${table.program}]'));
  readonly entries = entryTable(${FIRST_TARGET_OPCODE * SIMPLE_TYPES}, JSON.parse('[${table.entries}]'));
  readonly featureCount = ${conditions.length};

  constructor(readonly hooks: ${setup.string('Hooks')}) {}
${method('hasFeatures', { optimizeForSize: 'boolean' }, 'boolean', conditions)}
${method('testImmediate', immediate, 'boolean', code(table.immediatePredicates.items, 'ImmediateCode'))}
${method('testInstruction', { fn: 'MachineFunction', inst: 'Inst' }, 'boolean', instructionTests)}
${method('matchComplex', { value: 'Reg', at: 'number' }, 'boolean', matchers)}
${method('transform', immediate, 'number | bigint', code(table.transforms.items, 'XFormFunction'))}
}`);
}

/** One switch over all fragments of a kind, which keeps the matcher's calls monomorphic. */
function method(name: string, parameters: Record<string, string>, result: string, fragments: readonly string[]): string {
  const cases = fragments.map((fragment, index) => {
    const variables = Object.entries(FRAGMENT_VARIABLES).filter(([variable]) => mentions(fragment, variable));
    const declarations = variables.map(([variable, value]) => `const ${variable} = ${value}; `);
    return `      case ${index}: { ${declarations.join('')}${fragment.trim()} }\n`;
  });
  const body = cases.join('');
  const list = Object.entries(parameters).map(([parameter, type]) => `${mentions(body, parameter) ? '' : '_'}${parameter}: ${type}`);
  return `
  ${name}(index: number, ${list.join(', ')}): ${result} {
    switch (index) {
${body}    }
    throw new Error(\`${name} has no fragment \${index}\`);
  }`;
}

function mentions(code: string, variable: string): boolean {
  return new RegExp(`(?<![.\\w])${variable}\\b`).test(code);
}
