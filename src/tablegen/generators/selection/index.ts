/** Writes a target's match table as a TypeScript module, with its code fragments as methods. A skipped pattern fails the build. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { SIMPLE_TYPES } from '../../../mir/types.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import type { TableRecord } from '../../language/index.ts';
import { literal, sourceFile } from '../source.ts';
import type { TargetModel } from '../target.ts';
import { importRules, skipError } from './importer.ts';
import { nameOf } from './listing.ts';
import type { Argument } from './rule.ts';
import { MatchTable } from './table.ts';

/** The path from a target's generated folder to `src`. */
const SOURCE_ROOT = '../../..';

const FRAGMENT_VARIABLES = {
  s: 'this.hooks',
  subtarget: 'this.hooks.subtarget',
  Imm: 'fn.pool.immValue(operand)',
  BigImm: 'fn.pool.bigImmValue(operand)',
};

/** Numbers things from 0 by name, in the order in which they first come. */
class Numbering<T extends Argument> {
  readonly items: T[] = [];
  private readonly numbers = new Map<string, number>();

  numberOf(item: T): number {
    const name = nameOf(item);
    if (!this.numbers.has(name)) this.numbers.set(name, this.items.push(item) - 1);
    return this.numbers.get(name) as number;
  }

  /** As `PatternSet` holds them. */
  get names(): string {
    return literal(this.items.map((item) => nameOf(item).replaceAll(';', ',')).join(';'));
  }
}

/** Puts numbers in place of a table's records. */
class Encoding {
  readonly program: readonly number[];
  readonly features = new Numbering<readonly TableRecord[]>();
  readonly immediatePredicates = new Numbering<TableRecord>();
  readonly instructionPredicates = new Numbering<TableRecord>();
  readonly complexPatterns = new Numbering<TableRecord>();
  readonly transforms = new Numbering<TableRecord>();
  private readonly opcodes: ReadonlyMap<TableRecord, number>;
  private readonly intrinsics: readonly TableRecord[];

  constructor(
    table: MatchTable,
    private readonly target: TargetModel,
  ) {
    this.opcodes = new Map(target.compiled.map(({ record, opcode }) => [record, opcode]));
    this.intrinsics = target.records.derivedFrom('Intrinsic');
    this.program = table.program.map((word, at) => this.encode(word, table.operations.get(at)));
  }

  private encode(word: Argument, op: MatchOp | undefined): number {
    if (typeof word === 'number') return word;
    if (!('name' in word)) return this.features.numberOf(word);
    switch (op) {
      case MatchOp.CheckI64ImmPredicate:
      case MatchOp.CheckAPIntImmPredicate:
      case MatchOp.CheckAPFloatImmPredicate:
      case MatchOp.CheckImmOperandPredicate:
        return this.immediatePredicates.numberOf(word);
      case MatchOp.CheckCxxInsnPredicate:
        return this.instructionPredicates.numberOf(word);
      case MatchOp.CheckComplexPattern:
        return this.complexPatterns.numberOf(word);
      case MatchOp.CustomOperandRenderer:
        return this.transforms.numberOf(word);
      case MatchOp.CheckIntrinsicID:
        return this.intrinsics.indexOf(word);
      case MatchOp.BuildMI:
      case MatchOp.BuildRootMI:
        if (!this.opcodes.has(word)) throw word.error(`a pattern uses '${word.name}', which is marked isAsmOnly`);
        return this.opcodes.get(word) as number;
      default:
        return this.target.registers.number(word);
    }
  }
}

export function generateSelection(target: TargetModel, optimize = true): string {
  const { records } = target;
  const [setup] = records.derivedFrom('SelectionSetup');
  if (!setup) throw new CompileError("the description has no 'SelectionSetup'");
  const observer = records.derivedFrom('RuleObserver').at(0);
  const { rules, skipped } = importRules(records);
  if (skipped.length > 0) throw skipError(skipped[0], 'cannot import this pattern');
  const table = new MatchTable(rules, { optimize, countsRules: observer !== undefined });
  const encoding = new Encoding(table, target);
  const code = (list: readonly TableRecord[], field: string): string[] => list.map((record) => record.string(field));
  const conditions = encoding.features.items.map((list) => `return (${code(list, 'CondString').join(') && (')});`);
  const matchers = code(encoding.complexPatterns.items, 'SelectFunc').map((name) => `return s.${name}(value, at);`);
  const instructionTests = code(encoding.instructionPredicates.items, 'GISelPredicateCode');
  const immediate = { fn: 'MachineFunction', operand: 'Operand' };
  return sourceFile(`import { entryTable, type PatternSet } from '${SOURCE_ROOT}/codegen/select/match-table.ts';
import type { MachineFunction } from '${SOURCE_ROOT}/mir/function.ts';
import type { Inst, Operand, Reg } from '${SOURCE_ROOT}/mir/operands.ts';
${setup.string('Imports')}${observer?.string('Declarations') ?? ''}

/** Made at the first use, and shared by all modules. */
let program: PatternSet['program'] | undefined;
let entries: PatternSet['entries'] | undefined;

export class Patterns implements PatternSet {
  readonly program = (program ??= new Int32Array(JSON.parse('[${encoding.program}]')));
  readonly entries = (entries ??= entryTable(${FIRST_TARGET_OPCODE * SIMPLE_TYPES}, JSON.parse('[${[...table.entries]}]')));
  readonly featureCount = ${conditions.length};
  readonly featureNames = ${encoding.features.names};
  readonly immediateNames = ${encoding.immediatePredicates.names};

  constructor(readonly hooks: ${setup.string('Hooks')}) {}
${method('hasFeatures', { optimizeForSize: 'boolean' }, 'boolean', conditions)}
${method('testImmediate', immediate, 'boolean', code(encoding.immediatePredicates.items, 'ImmediateCode'))}
${method('testInstruction', { fn: 'MachineFunction', inst: 'Inst' }, 'boolean', instructionTests)}
${method('matchComplex', { value: 'Reg', at: 'number' }, 'boolean', matchers)}
${method('transform', immediate, 'number | bigint', code(encoding.transforms.items, 'XFormFunction'))}
${observer ? `\n  cover(rule: number): void {${observer.string('Body')}}\n` : ''}}`);
}

/** One switch over all fragments of a kind, which keeps the matcher's calls monomorphic. */
function method(name: string, parameters: Record<string, string>, result: string, fragments: readonly string[]): string {
  const cases = [...new Set(fragments)].map((fragment) => {
    const labels = fragments.flatMap((other, index) => (other === fragment ? [`case ${index}:`] : []));
    const variables = Object.entries(FRAGMENT_VARIABLES).filter(([variable]) => mentions(fragment, variable));
    const declarations = variables.map(([variable, value]) => `const ${variable} = ${value}; `);
    return `      ${labels.join(' ')} { ${declarations.join('')}${fragment.trim()} }\n`;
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
