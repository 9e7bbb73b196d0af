/** Gathers a description's patterns, those inside instructions too, and makes rules of them in the order in which they are tried. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import type { RecordKeeper, TableRecord } from '../../language/index.ts';
import { findHidden } from './hiding.ts';
import { isSet } from './predicates.ts';
import { operandList, ResultImporter, requireEffects, suggestTypes } from './result.ts';
import { type Rule, stepKey } from './rule.ts';
import { hasResult, SourceImporter } from './source.ts';
import {
  commutedForms,
  complexity,
  expandFragments,
  isIntrinsic,
  isRegisterOperand,
  type Node,
  parseNode,
  treeText,
  Unsupported,
} from './tree.ts';
import { Typing } from './typing.ts';
import { Vocabulary } from './vocabulary.ts';

export interface SkippedPattern {
  readonly pattern: TableRecord;
  readonly reason: string;
  /** The pattern that hides it, if that is the reason. */
  readonly hiddenBy?: TableRecord;
}

export interface ImportedRules {
  readonly rules: Rule[];
  readonly skipped: SkippedPattern[];
}

export function skipError({ pattern, reason, hiddenBy }: SkippedPattern, heading: string): CompileError {
  const { message, location, notes } = pattern.error(`${heading}: ${reason}`);
  const hider = hiddenBy ? [{ message: 'this one comes first', location: hiddenBy.location }, ...hiddenBy.instantiationNotes()] : [];
  return new CompileError(message, location, [...notes, ...hider]);
}

export function importRules(records: RecordKeeper): ImportedRules {
  const vocabulary = new Vocabulary(records);
  const rules: Rule[] = [];
  const skipped: SkippedPattern[] = [];
  for (const pattern of records.defs.values()) {
    const isInstruction = pattern.isSubclassOf('Instruction') && (pattern.optionalList('Pattern')?.length ?? 0) > 0;
    if ((!isInstruction && !pattern.isSubclassOf('Pattern')) || pattern.optionalBit('GISelShouldIgnore')) continue;
    const reasons = new Set<string>();
    const attempt = (action: () => void): void => {
      try {
        action();
      } catch (error) {
        if (!(error instanceof Unsupported)) throw error;
        reasons.add(error.message);
      }
    };
    attempt(() => {
      const [source, result] = isInstruction ? instructionTrees(pattern) : patternTrees(pattern);
      // Each alternative of a `PatFrags` stands or falls alone.
      for (const tree of expandFragments(source)) attempt(() => rules.push(...importTree(pattern, tree, result, vocabulary)));
    });
    for (const reason of reasons) skipped.push({ pattern, reason });
  }
  const cost = (rule: Rule): number => rule.actions.filter(({ op }) => op === MatchOp.BuildMI).length;
  const isConditional = (rule: Rule): number => Number(rule.checks.some(({ op }) => op === MatchOp.CheckFeatures));
  rules.sort((a, b) => b.complexity - a.complexity || isConditional(b) - isConditional(a) || cost(a) - cost(b));
  const hidden = findHidden(rules);
  for (const [{ pattern, text }, hider] of hidden) {
    if (hider.pattern !== pattern) skipped.push({ pattern, reason: `${text} can never match`, hiddenBy: hider.pattern });
  }
  return { rules: rules.filter((rule) => !hidden.has(rule)), skipped };
}

function patternTrees(pattern: TableRecord): [Node, Node] {
  const results = pattern.dags('ResultInstrs');
  if (results.length !== 1) throw new Unsupported('a pattern has one result');
  return [parseNode(pattern.dag('PatternToMatch')), parseNode(results[0])];
}

/** The result of an instruction's own pattern is the instruction, with the operands of the same names. */
function instructionTrees(instruction: TableRecord): [Node, Node] {
  // `(implicit FLAGS)` only repeats the instruction's `Defs`.
  const trees = instruction.dags('Pattern').filter((tree) => tree.operatorRecord(instruction).name !== 'implicit');
  if (trees.length !== 1) throw new Unsupported('an instruction has one pattern');
  let source = parseNode(trees[0]);
  if (expandFragments(source).length === 0) return [source, source];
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

function importTree(pattern: TableRecord, source: Node, result: Node, vocabulary: Vocabulary): Rule[] {
  const rules = new Map<string, Rule>();
  const predicates = isSet(pattern, 'Predicates') ? pattern.records('Predicates').filter((each) => isSet(each, 'CondString')) : [];
  if (isIntrinsic(source.record)) requireEffects(source.record, result);
  for (const tree of commutedForms(source).map(unshared)) {
    const typing = new Typing(tree);
    suggestTypes(typing, result, hasResult(tree) ? tree : undefined);
    typing.settle(vocabulary.legalTypes);
    const matcher = new SourceImporter(typing, vocabulary);
    const { opcodes, types } = matcher.importRoot(tree);
    const builder = new ResultImporter(matcher);
    builder.importRoot(result, hasResult(tree));
    const checks = matcher.checks(predicates);
    const size = complexity(tree) + (pattern.optionalInt('AddedComplexity') ?? 0);
    const text = `${treeText(tree)} => ${treeText(result)}`;
    for (const opcode of opcodes) {
      // Two orders of like operands make the same checks, and the first is enough.
      const key = [opcode, types, ...checks.map(stepKey)].join();
      if (!rules.has(key)) rules.set(key, { pattern, text, opcode, types, checks, actions: builder.actions, complexity: size });
    }
  }
  return [...rules.values()];
}

/** A fragment that uses an operand twice puts one node in two places. */
function unshared(node: Node): Node {
  return { ...node, children: node.children.map(unshared) };
}
