/** Prints a match table, by decoding the very words that the selector runs. A label is a word's offset. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import { SIMPLE_TYPES, Type, typeName } from '../../../mir/types.ts';
import { lineAndColumn } from '../../../support/diagnostics.ts';
import type { TableRecord } from '../../language/index.ts';
import type { SkippedPattern } from './importer.ts';
import type { Argument } from './rule.ts';
import type { MatchTable } from './table.ts';

const ORDERINGS = ['NotAtomic', 'Unordered', 'Monotonic', 'Acquire', 'Release', 'AcquireRelease', 'SequentiallyConsistent'];

/** Each operation's name and arguments. A word in braces prints the next argument, by `FORMATS`. */
const SYNTAX: Readonly<Record<MatchOp, string>> = {
  [MatchOp.Reject]: 'GIM_Reject',
  [MatchOp.SwitchOpcode]: 'GIM_SwitchOpcode MI{}.{}, record MI{}, {cases}',
  [MatchOp.CheckType]: 'GIM_CheckType MI{}.{}, {type}',
  [MatchOp.CheckNumOperands]: 'GIM_CheckNumOperands MI{}, {}',
  [MatchOp.CheckRegBankForClass]: 'GIM_CheckRegBankForClass MI{}.{}, {}',
  [MatchOp.CheckFeatures]: 'GIM_CheckFeatures {}',
  [MatchOp.CheckIsSafeToFold]: 'GIM_CheckIsSafeToFold MI{}',
  [MatchOp.CheckHasOneUse]: 'GIM_CheckHasOneUse MI{}',
  [MatchOp.CheckHasNoUse]: 'GIM_CheckHasNoUse MI{}',
  [MatchOp.CheckIsSameOperand]: 'GIM_CheckIsSameOperand MI{}.{}, MI{}.{}',
  [MatchOp.CheckIsImm]: 'GIM_CheckIsImm MI{}.{}',
  [MatchOp.CheckLiteralInt]: 'GIM_CheckLiteralInt MI{}.{}, {}',
  [MatchOp.CheckCmpPredicate]: 'GIM_CheckCmpPredicate MI{}.{}, {comparison}',
  [MatchOp.CheckIntrinsicID]: 'GIM_CheckIntrinsicID MI{}.{}, {}',
  [MatchOp.CheckI64ImmPredicate]: 'GIM_CheckI64ImmPredicate MI{}, {}',
  [MatchOp.CheckAPIntImmPredicate]: 'GIM_CheckAPIntImmPredicate MI{}, {}',
  [MatchOp.CheckAPFloatImmPredicate]: 'GIM_CheckAPFloatImmPredicate MI{}, {}',
  [MatchOp.CheckImmOperandPredicate]: 'GIM_CheckImmOperandPredicate MI{}.{}, {}',
  [MatchOp.CheckIsBuildVectorAllZeros]: 'GIM_CheckIsBuildVectorAllZeros MI{}',
  [MatchOp.CheckIsBuildVectorAllOnes]: 'GIM_CheckIsBuildVectorAllOnes MI{}',
  [MatchOp.CheckCxxInsnPredicate]: 'GIM_CheckCxxInsnPredicate MI{}, {}',
  [MatchOp.CheckAtomicOrdering]: 'GIM_CheckAtomicOrdering MI{}, {orderings}',
  [MatchOp.CheckMemorySizeEqualTo]: 'GIM_CheckMemorySizeEqualTo MI{}, {}',
  [MatchOp.CheckMemoryAlignment]: 'GIM_CheckMemoryAlignment MI{}, {}',
  [MatchOp.CheckMemorySizeLessThanLLT]: 'GIM_CheckMemorySizeLessThanLLT MI{}',
  [MatchOp.CheckMemoryAddressSpace]: 'GIM_CheckMemoryAddressSpace MI{}, {spaces}',
  [MatchOp.CheckComplexPattern]: 'GIM_CheckComplexPattern MI{}.{}, {}, R{}',
  [MatchOp.Copy]: 'GIR_Copy MI{}.{}',
  [MatchOp.AddImm]: 'GIR_AddImm {}',
  [MatchOp.AddRegister]: 'GIR_AddRegister {register}',
  [MatchOp.ComplexRenderer]: 'GIR_ComplexRenderer R{}, count {}',
  [MatchOp.CustomOperandRenderer]: 'GIR_CustomOperandRenderer MI{}.{}, {}',
  [MatchOp.MakeTempReg]: 'GIR_MakeTempReg R{}, {type}, {}',
  [MatchOp.BuildMI]: 'GIR_BuildMI {opcode}, results {}{memory}',
  [MatchOp.BuildRootMI]: 'GIR_BuildRootMI {opcode}, results {}{memory}',
  [MatchOp.ReplaceReg]: 'GIR_ReplaceReg',
  [MatchOp.Coverage]: 'GIR_Coverage {}',
};

/** An anonymous `Predicate` goes by its condition. */
export function nameOf(argument: Argument): string {
  if (typeof argument === 'number') return `${argument}`;
  if (!('name' in argument)) return argument.map(nameOf).join(' and ');
  return (argument.isAnonymous && argument.optionalString('CondString')?.trim().replace(/\s+/g, ' ')) || argument.name;
}

type Format = (word: Argument, next: () => number) => string;

const FORMATS: Readonly<Record<string, Format>> = {
  '': nameOf,
  type: (word) => (word === Type.None ? 'none' : typeName(word as Type)),
  comparison: (word) => Predicate[word as Predicate],
  opcode: (word) => (typeof word === 'number' ? Op[word] : nameOf(word)),
  register: (word) => (word === 0 ? 'zero_reg' : nameOf(word)),
  memory: (word) => (word === -1 ? '' : `, memory of MI${word}`),
  orderings: (word) => ORDERINGS.filter((_, ordering) => ((word as number) >> ordering) & 1).join(' or '),
  spaces: (count, next) => Array.from({ length: count as number }, next).join(' or '),
  cases: (count, next) => Array.from({ length: count as number }, () => `${Op[next()]} -> L${next()}`).join(', '),
};

function place({ location }: TableRecord): string {
  return `${location.source.name}:${lineAndColumn(location).line}`;
}

/** The first two switches, which the selector makes with one look-up in its table of entries. */
function entryLines({ entries }: MatchTable): string[] {
  const cases = new Map<Op, string[]>();
  for (const [entry, offset] of [...entries].sort(([a], [b]) => a - b)) {
    const opcode = Math.floor(entry / SIMPLE_TYPES);
    cases.set(opcode, [...(cases.get(opcode) ?? []), `${FORMATS.type(entry % SIMPLE_TYPES, () => 0)} -> L${offset}`]);
  }
  const lines = [...cases].flatMap(([opcode, types]) => [`${Op[opcode]}:`, `  GIM_SwitchType MI0.0, ${types.join(', ')}, else L0`]);
  return ['  GIM_SwitchOpcode MI0, else L0', ...lines];
}

export function printTable(table: MatchTable, skipped: readonly SkippedPattern[]): string {
  const { program, rules } = table;
  const decoded = new Map<number, string>();
  for (let at = 0; at < program.length; ) {
    const start = at;
    const next = (): number => program[at++] as number;
    const op: MatchOp = next();
    const text = SYNTAX[op].replace(/\{(\w*)\}/g, (_, format: string) => FORMATS[format](program[at++], next));
    decoded.set(start, `  ${text}${op !== MatchOp.Reject && op < MatchOp.Copy ? `, else L${next()}` : ''}`);
  }
  const lines = [
    `// Rules: ${rules.length}. Words: ${program.length}. Skipped patterns: ${skipped.length}.`,
    ...skipped.map(({ pattern, reason }) => `// Skipped ${place(pattern)}: ${reason}`),
    ...entryLines(table),
  ];
  const labels = new Set([...lines, ...decoded.values()].flatMap((line) => line.match(/(?<=(?:->|else) L)\d+/g) ?? []).map(Number));
  for (const [at, text] of decoded) {
    if (labels.has(at)) lines.push(`L${at}:`);
    for (const number of table.rulesAt.get(at) ?? [])
      lines.push(`  // Rule ${number}, ${place(rules[number].pattern)}: ${rules[number].text}`);
    lines.push(text);
  }
  return `${lines.join('\n')}\n`;
}
