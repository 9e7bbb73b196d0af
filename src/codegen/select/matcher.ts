/** Runs a match table on one instruction, and rewrites the instruction by the first rule that matches. */
import type { RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { addressSpace, memoryAlignment, memoryBytes, memoryOrdering, NO_MEMORY } from '../../mir/memory.ts';
import { type Inst, isImm, isVirtual, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { SIMPLE_TYPES, sizeInBytes, Type } from '../../mir/types.ts';
import { everyLaneIs, sameValue } from './constants.ts';
import { MatchOp, type PatternSet } from './match-table.ts';
import type { Selector } from './selector.ts';

/** The most instructions that a rule matches, and the most operands that it renders or gives one instruction. */
export const MAX_SLOTS = 16;
export const MAX_RENDERED = 32;

/** Why no rule takes an instruction, as far as the user can change that. */
export interface Obstacles {
  /** Each would let a rule match. */
  readonly features: readonly string[];
  /** The tests that the instruction's own immediates fail. */
  readonly immediates: readonly { readonly operand: number; readonly predicate: string }[];
}

export class Matcher {
  private readonly fn: MachineFunction;
  private readonly program: Int32Array;
  private readonly entries: Int32Array;
  private readonly features: Uint8Array;
  private readonly slots = new Int32Array(MAX_SLOTS);
  private readonly collected = new Int32Array(MAX_RENDERED);
  /** While looking for obstacles: the offset of each failed test of an immediate operand. */
  private failedTests: Set<number> | undefined = undefined;

  constructor(
    private readonly selector: Selector,
    private readonly patterns: PatternSet,
    optimizeForSize: boolean,
  ) {
    this.fn = selector.fn;
    this.program = patterns.program;
    this.entries = patterns.entries;
    this.features = Uint8Array.from({ length: patterns.featureCount }, (_, index) => Number(patterns.hasFeatures(index, optimizeForSize)));
  }

  /** Returns whether a rule matched. */
  select(root: Inst, opcode: number): boolean {
    const actions = this.match(root, opcode);
    if (actions === 0) return false;
    this.rewrite(root, actions);
    return true;
  }

  /** Runs the table again on an instruction that it refused, with all features present and then with each missing one. */
  obstacles(root: Inst, opcode: number): Obstacles {
    const { features, patterns, program } = this;
    const actual = features.slice();
    const failed = new Set<number>();
    features.fill(1);
    this.failedTests = failed;
    this.match(root, opcode);
    this.failedTests = undefined;
    const helpful = patterns.featureNames.split(';').filter((_, index) => {
      features.set(actual);
      features.fill(1, index, index + 1);
      return this.match(root, opcode) !== 0;
    });
    features.set(actual);
    const names = patterns.immediateNames.split(';');
    const own = [...failed].filter((at) => program[at + 1] === 0);
    return { features: helpful, immediates: own.map((at) => ({ operand: program[at + 2], predicate: names[program[at + 3]] })) };
  }

  /** Returns where the actions of the matching rule start, or 0. */
  private match(root: Inst, rootOpcode: number): number {
    const { fn, program, slots } = this;
    const first = fn.operand(root, 0);
    const type = isVirtual(first) && fn.operandCount(root) > 0 ? fn.type(first as Reg) : Type.None;
    if (type >= SIMPLE_TYPES) return 0;
    slots[0] = root;
    let at = this.entries[rootOpcode * SIMPLE_TYPES + type];
    for (;;) {
      const op: MatchOp = program[at];
      if (op === MatchOp.Reject || op >= MatchOp.Copy) return at;
      const inst = slots[program[at + 1]] as Inst;
      const argument = program[at + 2];
      if (op === MatchOp.SwitchOpcode) {
        const definition = fn.definition(fn.reg(inst, argument));
        const opcode = fn.opcode(definition);
        slots[program[at + 3]] = definition;
        const end = at + 5 + 2 * program[at + 4];
        for (at += 5; at < end && program[at] !== opcode; ) at += 2;
        at = program[at < end ? at + 1 : end];
      } else if (op === MatchOp.CheckType) at = this.next(at + 4, fn.type(fn.reg(inst, argument)) === program[at + 3]);
      else at = this.check(op, inst, at);
    }
  }

  /** Returns where to go on. The checks are split by how often they run, so that V8 optimises few of them, and once. */
  private check(op: MatchOp, inst: Inst, at: number): number {
    const { fn, program } = this;
    const argument = program[at + 2];
    switch (op) {
      case MatchOp.CheckFeatures:
        return this.next(at + 2, this.features[program[at + 1]] !== 0);
      case MatchOp.CheckIsSafeToFold:
        return this.next(at + 2, this.selector.canFold(inst));
      case MatchOp.CheckLiteralInt:
      case MatchOp.CheckCmpPredicate:
      case MatchOp.CheckIntrinsicID:
        return this.next(at + 4, fn.operand(inst, argument) === smallImm(program[at + 3]));
      case MatchOp.CheckI64ImmPredicate:
      case MatchOp.CheckAPIntImmPredicate:
      case MatchOp.CheckAPFloatImmPredicate:
        return this.next(at + 3, this.patterns.testImmediate(argument, fn, fn.operand(inst, 1)));
      case MatchOp.CheckAtomicOrdering:
        return this.next(at + 3, ((argument >> memoryOrdering(fn.memory(inst))) & 1) !== 0);
      case MatchOp.CheckMemorySizeEqualTo:
        return this.next(at + 3, memoryBytes(fn.memory(inst)) === argument);
      case MatchOp.CheckComplexPattern:
        this.selector.owner = inst;
        return this.next(at + 5, this.patterns.matchComplex(program[at + 3], fn.reg(inst, argument), program[at + 4]));
      default:
        return this.rareCheck(op, inst, at);
    }
  }

  private rareCheck(op: MatchOp, inst: Inst, at: number): number {
    const { fn, program } = this;
    const argument = program[at + 2];
    switch (op) {
      case MatchOp.CheckNumOperands:
        return this.next(at + 3, fn.operandCount(inst) === argument);
      case MatchOp.CheckImmOperandPredicate: {
        const passes = this.patterns.testImmediate(program[at + 3], fn, fn.operand(inst, argument));
        if (!passes) this.failedTests?.add(at);
        return this.next(at + 4, passes);
      }
      case MatchOp.CheckRegBankForClass:
        return this.next(at + 4, this.selector.sameBank(fn.regClass(fn.reg(inst, argument)), program[at + 3] as RegClass));
      case MatchOp.CheckHasOneUse:
        return this.next(at + 2, fn.useCount(fn.reg(inst, 0)) === 1);
      case MatchOp.CheckHasNoUse:
        return this.next(at + 2, fn.useCount(fn.reg(inst, 0)) === 0);
      case MatchOp.CheckIsSameOperand:
        return this.next(
          at + 5,
          sameValue(fn, fn.operand(inst, argument), fn.operand(this.slots[program[at + 3]] as Inst, program[at + 4])),
        );
      case MatchOp.CheckIsImm:
        return this.next(at + 3, isImm(fn.operand(inst, argument)));
      case MatchOp.CheckIsBuildVectorAllZeros:
        return this.next(at + 2, everyLaneIs(fn, inst, 0));
      case MatchOp.CheckIsBuildVectorAllOnes:
        return this.next(at + 2, everyLaneIs(fn, inst, -1));
      case MatchOp.CheckCxxInsnPredicate:
        return this.next(at + 3, this.patterns.testInstruction(argument, fn, inst));
      case MatchOp.CheckMemorySizeLessThanLLT:
        return this.next(at + 2, memoryBytes(fn.memory(inst)) < sizeInBytes(fn.type(fn.reg(inst, 0))));
      case MatchOp.CheckMemoryAlignment:
        return this.next(at + 3, memoryAlignment(fn.memory(inst)) >= argument);
      case MatchOp.CheckMemoryAddressSpace: {
        const end = at + 3 + argument;
        let space = at + 3;
        while (space < end && program[space] !== addressSpace(fn.memory(inst))) space++;
        return this.next(end, space < end);
      }
      default:
        throw new Error(`the match table has an unknown operation at ${at}`);
    }
  }

  /** Works out both answers, since optimised code is thrown away when it meets an operation that had never run. */
  private next(last: number, passes: boolean): number {
    const following = last + 1;
    const otherwise = this.program[last];
    return passes ? following : otherwise;
  }

  private rewrite(root: Inst, start: number): void {
    const { fn, program, slots, collected } = this;
    const { rendered } = this.selector;
    let count = 0;
    for (let at = start; ; ) {
      const op: MatchOp = program[at];
      const argument = program[at + 1];
      switch (op) {
        case MatchOp.Copy:
          collected[count++] = fn.operand(slots[argument] as Inst, program[at + 2]);
          at += 3;
          break;
        case MatchOp.ComplexRenderer:
          for (let i = 0; i < program[at + 2]; i++) collected[count++] = rendered[argument + i];
          at += 3;
          break;
        case MatchOp.BuildRootMI:
          fn.setMemory(root, program[at + 3] < 0 ? NO_MEMORY : fn.memory(slots[program[at + 3]] as Inst));
          fn.addUsesOf(root, -1);
          fn.recreate(root, argument, program[at + 2]);
          this.addCollected(root, count);
          return;
        case MatchOp.BuildMI: {
          fn.currentOrigin = fn.origin(root);
          const inst = fn.create(argument, program[at + 2]);
          if (program[at + 3] >= 0) fn.setMemory(inst, fn.memory(slots[program[at + 3]] as Inst));
          fn.insertBefore(root, inst);
          this.addCollected(inst, count);
          count = 0;
          at += 4;
          break;
        }
        case MatchOp.MakeTempReg:
          rendered[argument] = fn.newReg(program[at + 2], program[at + 3] as RegClass);
          at += 4;
          break;
        case MatchOp.CustomOperandRenderer: {
          const value = this.patterns.transform(program[at + 3], fn, fn.operand(slots[argument] as Inst, program[at + 2]));
          collected[count++] = typeof value === 'bigint' ? fn.pool.bigImm(value) : fn.pool.imm(value);
          at += 4;
          break;
        }
        case MatchOp.ReplaceReg:
          this.selector.replaceAndErase(root, collected[0] as Reg);
          return;
        case MatchOp.AddImm:
        case MatchOp.AddRegister:
          collected[count++] = op === MatchOp.AddImm ? fn.pool.imm(argument) : argument;
          at += 2;
          break;
        default:
          this.patterns.cover?.(argument);
          at += 2;
      }
    }
  }

  private addCollected(inst: Inst, count: number): void {
    const { fn, collected } = this;
    for (let i = 0; i < count; i++) fn.addOperand(inst, collected[i] as Operand);
    fn.addUsesOf(inst, 1);
  }
}
