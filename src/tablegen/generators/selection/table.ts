/**
 * Compiles rules into a match table. The rules for one opcode and type form a decision tree: a check is shared by every
 * following rule that starts with it, past any rules that the check excludes, so the order of matching never changes.
 */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { SIMPLE_TYPES } from '../../../mir/types.ts';
import { type Argument, type Rule, type Step, step, stepKey } from './rule.ts';

export interface TableOptions {
  /** If false, each rule makes all of its own checks. */
  readonly optimize: boolean;
  /** Starts each rule's actions with `Coverage`. */
  readonly countsRules: boolean;
}

export class MatchTable {
  /** The words that the selector runs, with records still in place of their numbers. */
  readonly program: Argument[] = [MatchOp.Reject];
  /** For each word that is no number yet, by offset: its operation. */
  readonly operations = new Map<number, MatchOp>();
  /** From an index of the selector's table of entries to an offset. */
  readonly entries = new Map<number, number>();
  /** By the offset of a first action: the numbers of the rules that have these actions. */
  readonly rulesAt = new Map<number, Set<number>>();
  private readonly numbers: ReadonlyMap<Rule, number>;
  /** Where the actions are, for the list of rules being emitted. */
  private readonly actionOffsets = new Map<Rule, number>();

  constructor(
    readonly rules: readonly Rule[],
    private readonly options: TableOptions,
  ) {
    this.numbers = new Map(rules.map((rule, number) => [rule, number]));
    const byEntry = new Map<number, Rule[]>();
    for (const rule of rules) {
      for (const type of rule.types) {
        const entry = rule.opcode * SIMPLE_TYPES + type;
        byEntry.set(entry, [...(byEntry.get(entry) ?? []), rule]);
      }
    }
    // Types often have the very same rules, which then share their code.
    const emitted = new Map<string, { start: number; actions: (number | undefined)[] }>();
    for (const [entry, list] of byEntry) {
      const key = list.map((rule) => [...rule.checks, ...this.actionsOf(rule)].map(stepKey).join()).join(';');
      let code = emitted.get(key);
      if (!code) {
        const start = this.program.length;
        this.actionOffsets.clear();
        this.emitRules(list, 0);
        code = { start, actions: list.map((rule) => this.actionOffsets.get(rule)) };
        emitted.set(key, code);
      }
      this.entries.set(entry, code.start);
      for (const [index, at] of code.actions.entries()) {
        if (at !== undefined) this.rulesAt.set(at, (this.rulesAt.get(at) ?? new Set<number>()).add(this.numberOf(list[index])));
      }
    }
  }

  private numberOf(rule: Rule): number {
    return this.numbers.get(rule) as number;
  }

  private actionsOf(rule: Rule): readonly Step[] {
    return this.options.countsRules ? [step(MatchOp.Coverage, this.numberOf(rule)), ...rule.actions] : rule.actions;
  }

  /** Emits rules whose first `depth` checks have passed. Returns the places that must say where to go if none matches. */
  private emitRules(rules: readonly Rule[], depth: number): number[] {
    const { program } = this;
    let failures: number[] = [];
    for (let rest = rules; rest.length > 0; ) {
      for (const place of failures) program[place] = program.length;
      const [rule] = rest;
      const check = rule.checks.at(depth);
      if (!check) {
        this.actionOffsets.set(rule, program.length);
        for (const action of this.actionsOf(rule)) this.emitStep(action);
        return [];
      }
      const sharing = this.options.optimize ? rulesSharing(check, rest, depth) : [rule];
      rest = rest.filter((other) => !sharing.includes(other));
      if (check.op === MatchOp.SwitchOpcode) failures = this.emitSwitch(check, sharing, depth);
      else {
        this.emitStep(check);
        failures = [program.push(MatchOp.Reject) - 1, ...this.emitRules(sharing, depth + 1)];
      }
    }
    return failures;
  }

  private emitSwitch(check: Step, rules: readonly Rule[], depth: number): number[] {
    const { program } = this;
    const opcodeOf = (rule: Rule): number => rule.checks[depth].args[3] as number;
    const opcodes = [...new Set(rules.map(opcodeOf))];
    program.push(MatchOp.SwitchOpcode, ...check.args.slice(0, 3), opcodes.length);
    const targets = opcodes.map((opcode) => program.push(opcode, MatchOp.Reject) - 1);
    const failures = [program.push(MatchOp.Reject) - 1];
    for (const [index, opcode] of opcodes.entries()) {
      program[targets[index]] = program.length;
      const cases = rules.filter((rule) => opcodeOf(rule) === opcode);
      failures.push(...this.emitRules(cases, depth + 1));
    }
    return failures;
  }

  private emitStep({ op, args }: Step): void {
    this.program.push(op);
    for (const argument of args) {
      if (typeof argument !== 'number') this.operations.set(this.program.length, op);
      this.program.push(argument);
    }
  }
}

const EXCLUSIVE = new Set([
  MatchOp.SwitchOpcode,
  MatchOp.CheckType,
  MatchOp.CheckNumOperands,
  MatchOp.CheckLiteralInt,
  MatchOp.CheckCmpPredicate,
  MatchOp.CheckIntrinsicID,
  MatchOp.CheckMemorySizeEqualTo,
]);

/** What a check examines, if two checks of that with different last arguments cannot both pass. */
function subjectOf({ op, args }: Step): string | undefined {
  return EXCLUSIVE.has(op) ? stepKey({ op, args: args.slice(0, -1) }) : undefined;
}

function rulesSharing(check: Step, rules: readonly Rule[], depth: number): Rule[] {
  const subject = subjectOf(check);
  const sharing: Rule[] = [];
  for (const rule of rules) {
    const other = rule.checks.at(depth);
    if (!other) break;
    const sameSubject = subject !== undefined && subjectOf(other) === subject;
    if (stepKey(other) === stepKey(check) || (sameSubject && check.op === MatchOp.SwitchOpcode)) sharing.push(rule);
    else if (!sameSubject) break;
  }
  return sharing;
}
