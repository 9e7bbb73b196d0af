/**
 * Finds rules that can never fire. An earlier rule hides a later one if the later one's checks imply each of its own.
 * Slots are compared by their paths from the root, since two rules number them differently. Code is compared by its text.
 */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import type { TableRecord } from '../../language/index.ts';
import type { Argument, Rule } from './rule.ts';

/** A check's operation and what it examines, and the value that it asks for. */
interface Condition {
  readonly op: MatchOp;
  readonly subject: string;
  readonly values: readonly Argument[];
}

const CODE_FIELDS = ['ImmediateCode', 'GISelPredicateCode', 'SelectFunc', 'MatcherFn', 'CondString'];

function identity(argument: Argument): string {
  if (typeof argument === 'number') return `${argument}`;
  const record = argument as TableRecord;
  return CODE_FIELDS.map((field) => record.optionalString(field)?.trim() ?? '').join('') || record.name;
}

function conditionsOf(rule: Rule): Condition[] {
  const paths = [''];
  return rule.checks.flatMap(({ op, args }): Condition[] => {
    const on = (subject: string, values: readonly Argument[] = []): Condition => ({ op, subject: `${op} ${subject}`, values });
    if (op === MatchOp.CheckFeatures) return args.flat().map((predicate) => on(identity(predicate)));
    const [slot, ...rest] = args;
    const path = paths[slot as number];
    switch (op) {
      case MatchOp.SwitchOpcode:
        paths[rest[1] as number] = `${path}.${rest[0]}`;
        return [on(`${path} ${rest[0]} ${rest[2]}`)];
      case MatchOp.CheckIsSameOperand:
        return [on(`${path} ${rest[0]} ${paths[rest[1] as number]} ${rest[2]}`)];
      case MatchOp.CheckComplexPattern:
        return [on(`${path} ${rest[0]} ${identity(rest[1])}`)];
      case MatchOp.CheckAtomicOrdering:
      case MatchOp.CheckMemoryAlignment:
        return [on(path, rest)];
      case MatchOp.CheckMemoryAddressSpace:
        return [on(path, rest.slice(1))];
      default:
        return [on(`${path} ${rest.map(identity).join(' ')}`)];
    }
  });
}

function implies(known: Condition, wanted: Condition): boolean {
  if (known.subject !== wanted.subject) return false;
  const [have, need] = [known.values[0] as number, wanted.values[0] as number];
  if (known.op === MatchOp.CheckAtomicOrdering) return (have & ~need) === 0;
  if (known.op === MatchOp.CheckMemoryAlignment) return have >= need;
  return known.values.every((value) => wanted.values.includes(value));
}

/** Gives each hidden rule a rule that hides it. `rules` are in the order in which they are tried. */
export function findHidden(rules: readonly Rule[]): Map<Rule, Rule> {
  const hidden = new Map<Rule, Rule>();
  const entries = new Map<string, { rule: Rule; conditions: Condition[] }[]>();
  for (const rule of rules) {
    const conditions = conditionsOf(rule);
    const hiders = rule.types.map((type) => {
      const earlier = entries.get(`${rule.opcode} ${type}`) ?? [];
      entries.set(`${rule.opcode} ${type}`, earlier);
      const hider = earlier.find((other) => other.conditions.every((wanted) => conditions.some((known) => implies(known, wanted))));
      if (!hider) earlier.push({ rule, conditions });
      return hider?.rule;
    });
    if (hiders[0] && !hiders.includes(undefined)) hidden.set(rule, hiders[0]);
  }
  return hidden;
}
