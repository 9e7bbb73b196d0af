/**
 * Compiles rules into a match table. The rules for one opcode and type form a decision tree: a check is shared by every
 * following rule that starts with it, past any rules that the check excludes, so the order of matching never changes.
 */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { SIMPLE_TYPES } from '../../../mir/types.ts';
import { CompileError } from '../../../support/diagnostics.ts';
import type { TableRecord } from '../../language/index.ts';
import type { TargetModel } from '../target.ts';
import { type Argument, type Rule, type Step, stepKey } from './rule.ts';

/** Numbers things from 0, in the order in which they first come. */
class Numbering<T> {
  readonly items: T[] = [];
  private readonly numbers = new Map<string, number>();

  numberOf(key: string, item: T): number {
    if (!this.numbers.has(key)) this.numbers.set(key, this.items.push(item) - 1);
    return this.numbers.get(key) as number;
  }
}

export class MatchTable {
  readonly program: number[] = [MatchOp.Reject];
  /** Pairs of an index of the entry table, and an offset. */
  readonly entries: number[] = [];
  readonly features = new Numbering<readonly TableRecord[]>();
  readonly immediatePredicates = new Numbering<TableRecord>();
  readonly instructionPredicates = new Numbering<TableRecord>();
  readonly complexPatterns = new Numbering<TableRecord>();
  readonly transforms = new Numbering<TableRecord>();
  private readonly opcodes: ReadonlyMap<TableRecord, number>;

  constructor(
    rules: readonly Rule[],
    private readonly target: TargetModel,
  ) {
    this.opcodes = new Map(target.instructions.map(({ record, opcode }) => [record, opcode]));
    const byEntry = new Map<number, Rule[]>();
    for (const rule of rules) {
      for (const type of rule.types) {
        const entry = rule.opcode * SIMPLE_TYPES + type;
        byEntry.set(entry, [...(byEntry.get(entry) ?? []), rule]);
      }
    }
    // Types often have the very same rules, which then share their code.
    const offsets = new Map<string, number>();
    for (const [entry, list] of byEntry) {
      const key = list.map((rule) => [...rule.checks, ...rule.actions].map(stepKey).join()).join(';');
      if (!offsets.has(key)) {
        offsets.set(key, this.program.length);
        this.emitRules(list, 0);
      }
      this.entries.push(entry, offsets.get(key) as number);
    }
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
        refuseHidden(rule, rest);
        for (const action of rule.actions) this.emitStep(action);
        return [];
      }
      const sharing = rulesSharing(check, rest, depth);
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
    program.push(MatchOp.SwitchOpcode, ...(check.args.slice(0, 3) as number[]), opcodes.length);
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
    this.program.push(op, ...args.map((argument) => this.encode(op, argument)));
  }

  private encode(op: MatchOp, argument: Argument): number {
    if (typeof argument === 'number') return argument;
    if (!('name' in argument)) return this.features.numberOf(argument.map(({ name }) => name).join(), argument);
    switch (op) {
      case MatchOp.CheckImmOperandPredicate:
        return this.immediatePredicates.numberOf(argument.string('ImmediateCode'), argument);
      case MatchOp.CheckCxxInsnPredicate:
        return this.instructionPredicates.numberOf(argument.string('GISelPredicateCode'), argument);
      case MatchOp.CheckComplexPattern:
        return this.complexPatterns.numberOf(argument.string('SelectFunc'), argument);
      case MatchOp.CustomOperandRenderer:
        return this.transforms.numberOf(argument.name, argument);
      case MatchOp.BuildMI:
      case MatchOp.MutateOpcode:
        return this.opcodes.get(argument) as number;
      default:
        return this.target.registers.number(argument);
    }
  }
}

/** What a check examines, if two checks of that with different last arguments cannot both pass. */
function subjectOf({ op, args }: Step): string | undefined {
  if (op === MatchOp.CheckMemorySizeAndOrdering) return args[1] === 0 ? undefined : `${op} ${args[0]} ${args[2]}`;
  const exclusive = op === MatchOp.SwitchOpcode || op === MatchOp.CheckType || op === MatchOp.CheckLiteralInt;
  return exclusive ? stepKey({ op, args: args.slice(0, -1) }) : undefined;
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

function refuseHidden(rule: Rule, rules: readonly Rule[]): void {
  const hidden = rules.find((other) => other.pattern !== rule.pattern);
  if (!hidden) return;
  const error = hidden.pattern.error('this pattern can never match');
  throw new CompileError(error.message, error.location, [
    ...error.notes,
    { message: 'this one comes first', location: rule.pattern.location },
  ]);
}
