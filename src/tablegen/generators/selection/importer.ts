/** Gathers a description's patterns, those inside instructions too, and makes rules of them in the order in which they are tried. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import type { RecordKeeper, TableRecord } from '../../language/index.ts';
import { operandList, ResultImporter, suggestTypes } from './result.ts';
import { type Rule, stepKey } from './rule.ts';
import { hasResult, SourceImporter, type SourceOptions } from './source.ts';
import { commutedForms, complexity, expandFragments, isRegisterOperand, type Node, parseNode, Unsupported } from './tree.ts';
import { Typing } from './typing.ts';

export interface SkippedPattern {
  readonly pattern: TableRecord;
  readonly reason: string;
}

export interface ImportedRules {
  readonly rules: Rule[];
  readonly skipped: SkippedPattern[];
}

export function importRules(records: RecordKeeper, checksBanks: boolean): ImportedRules {
  const equivalences = new Map(records.derivedFrom('GINodeEquiv').map((record) => [record.optionalRecord('Node') ?? record, record]));
  const rules: Rule[] = [];
  const skipped: SkippedPattern[] = [];
  for (const pattern of records.defs.values()) {
    const isInstruction = pattern.isSubclassOf('Instruction') && (pattern.optionalList('Pattern')?.length ?? 0) > 0;
    if (!isInstruction && !pattern.isSubclassOf('Pattern')) continue;
    try {
      const [source, result] = isInstruction ? instructionTrees(pattern) : patternTrees(pattern);
      rules.push(...importPattern(pattern, source, result, { equivalences, checksBanks }));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      skipped.push({ pattern, reason: error.message });
    }
  }
  const cost = (rule: Rule): number => rule.actions.filter(({ op }) => op === MatchOp.BuildMI).length;
  const isConditional = (rule: Rule): number => Number(rule.checks.some(({ op }) => op === MatchOp.CheckFeatures));
  rules.sort((a, b) => b.complexity - a.complexity || isConditional(b) - isConditional(a) || cost(a) - cost(b));
  return { rules, skipped };
}

function patternTrees(pattern: TableRecord): [Node, Node] {
  const results = pattern.dags('ResultInstrs');
  if (results.length !== 1) throw new Unsupported('a pattern has one result');
  return [parseNode(pattern.dag('PatternToMatch')), parseNode(results[0])];
}

/** The result of an instruction's own pattern is the instruction, with the operands of the same names. */
function instructionTrees(instruction: TableRecord): [Node, Node] {
  const trees = instruction.dags('Pattern');
  if (trees.length !== 1) throw new Unsupported('an instruction has one pattern');
  let source = parseNode(trees[0]);
  if (source.record?.name === 'set') {
    if (source.children.length !== 2) throw new Unsupported("'set' takes one result and one value");
    const [{ record, casts }, value] = source.children;
    source = { ...value, casts: [...value.casts, ...casts, ...(record ? [record] : [])] };
  }
  const leaves = new Map<string, Node>();
  const collect = (node: Node): void => {
    for (const name of node.names) leaves.set(name, { ...node, names: [name], children: [] });
    node.children.forEach(collect);
  };
  collect(source);
  const inputs = operandList(instruction, 'InOperandList').filter(({ record }) => !record.isSubclassOf('OperandWithDefaultOps'));
  const children = inputs.map(({ name, record }) => {
    const leaf = leaves.get(name ?? '');
    if (!leaf) throw new Unsupported(`the pattern has no $${name}`);
    return isRegisterOperand(record) ? { ...leaf, record } : leaf;
  });
  return [source, { ...parseNode(instruction.reference), children }];
}

function importPattern(pattern: TableRecord, source: Node, result: Node, options: SourceOptions): Rule[] {
  const rules = new Map<string, Rule>();
  const predicates = pattern.has('Predicates') ? pattern.records('Predicates') : [];
  for (const tree of expandFragments(source).flatMap(commutedForms).map(unshared)) {
    const typing = new Typing(tree);
    suggestTypes(typing, result, hasResult(tree) ? tree : undefined);
    const matcher = new SourceImporter(typing, options);
    const { opcodes, types } = matcher.importRoot(tree);
    const builder = new ResultImporter(matcher);
    builder.importRoot(result, hasResult(tree));
    const checks = matcher.checks(predicates);
    const size = complexity(tree) + (pattern.optionalInt('AddedComplexity') ?? 0);
    for (const opcode of opcodes) {
      // Two orders of like operands make the same checks, and the first is enough.
      const key = [opcode, types, ...checks.map(stepKey)].join();
      if (!rules.has(key)) rules.set(key, { pattern, opcode, types, checks, actions: builder.actions, complexity: size });
    }
  }
  return [...rules.values()];
}

/** A fragment that uses an operand twice puts one node in two places. */
function unshared(node: Node): Node {
  return { ...node, children: node.children.map(unshared) };
}
