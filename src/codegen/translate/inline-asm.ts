/**
 * Inline assembly. Its constraints become the `Shape` of one `INLINE_ASM`, so the allocator treats it as any instruction.
 * An operand in a fixed register is copied there just before, or from there just after. One in memory is passed as its address,
 * or where the target's syntax allows, as a base and then a displacement. The base may be a frame object, and so take no register.
 */
import type { InlineAsm } from '../../ir/constants.ts';
import { Opcode } from '../../ir/opcodes.ts';
import { type Instruction, NO_CONSTANT, type Value } from '../../ir/values.ts';
import { NO_CLASS } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { NO_REG, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { intType, sizeInBits, sizeInBytes, Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { Extension } from '../calls/assignment.ts';
import { narrow, widen } from '../calls/parts.ts';
import { naturalAlignment } from '../calls/signature.ts';
import { copyBytes, temporary, wholeAccess } from '../calls/transfer.ts';
import type { Context } from '../context.ts';
import { requirePlainPointer } from './addresses.ts';
import { exitStubs, operandText, rewriteTemplate, type Slot } from './asm-template.ts';
import type { Blocks } from './blocks.ts';
import type { AsmRegister } from './rules.ts';
import type { Values } from './values.ts';

interface Constraint {
  readonly text: string;
  /** '=' for an output, '~' for a clobber, '!' for a label and '' for an input. */
  readonly role: string;
  /** The argument is the operand's address. */
  readonly indirect: boolean;
  readonly earlyClobber: boolean;
  /** The choices: letters, `{register}`, or the number of the output to match. */
  readonly codes: readonly string[];
}

interface Output {
  readonly register: AsmRegister;
  readonly type: Type;
  readonly earlyClobber: boolean;
  /** Where the value is stored, or `NO_REG` if the call returns it. */
  readonly address: Reg;
  /** The input that shares its register, or -1. */
  tiedInput: number;
  /** The condition of the flags that it stands for, if any. */
  readonly condition?: string;
  readonly half?: Half;
}

interface Input {
  readonly operand: Operand;
  /** Undefined for a constant. */
  readonly register: AsmRegister | undefined;
  readonly isMemory?: boolean;
  readonly half?: Half;
}

/** A value in a pair of registers is two operands, in this order, each in a fixed register. */
const enum Half {
  Low = 1,
  High,
}

const MAX_OUTPUTS = 31;
/** The stack, frame and base pointers. */
const FRAME_REGISTERS = 3;
/** Leaves room for what a template adds. */
const MAX_DISPLACEMENT = 1 << 24;
/** More than a round through memory for each operand. */
const UNMET_COST = 1 << 16;
const EXIT_PROBABILITY = 1 / 8;
/** In place of a constraint's index, for the output that tells which label was taken. */
const EXIT_OUTPUT = -1;

function highHalfOf(index: number): number {
  return EXIT_OUTPUT - 1 - index;
}

/** Bars separate alternatives. A constraint that lacks the one asked for gives its first. */
function parseConstraint(text: string, alternative: number): Constraint {
  const [, role, modifiers, rest] = /^([=~!]?)([*&%]*)(.*)/s.exec(text) as RegExpExecArray;
  const alternatives = rest.split('|');
  const codes: string[] = (alternatives[alternative] ?? alternatives[0]).match(/\{[^}]*\}|\d+|\^..|./g) ?? [];
  return { text, role, indirect: modifiers.includes('*'), earlyClobber: modifiers.includes('&') || codes.includes('&'), codes };
}

/** The input that shares the place of the output at `index`. */
function inputTiedTo(constraints: readonly Constraint[], index: number): Constraint | undefined {
  return constraints.find(({ codes }) => codes[0] === String(index));
}

function joinHalves(builder: Builder, low: Reg, high: Reg): Reg {
  const upper = builder.binary(Op.G_SHL, builder.cast(Op.G_ZEXT, Type.S64, high), builder.constant(Type.S64, 32));
  return builder.binary(Op.G_OR, builder.cast(Op.G_ZEXT, Type.S64, low), upper);
}

/** For an `invoke` or a `callbr`, also ends the block. */
export function translateInlineAsm(context: Context, values: Values, blocks: Blocks, call: Instruction, asm: InlineAsm): void {
  const { fn, builder } = context;
  const { body } = values;
  const isEmpty = asm.template.trim() === '';
  if (!isEmpty && asm.canUnwind && body.function.personality !== NO_CONSTANT)
    throw fn.error('inline assembly that unwinds is not supported in a function with a personality');
  const opcode = body.opcode(call);
  const exitCount = opcode === Opcode.CallBr && !isEmpty ? body.successorCount(blocks.current) - 1 : 0;
  const which = new AsmCall(context, values, call).translate(asm, exitCount);
  if (opcode === Opcode.Call) return;
  for (let exit = 1; exit <= exitCount; exit++) {
    const next = blocks.create();
    blocks.branchIf(builder.compare(Predicate.EQ, which, builder.constant(Type.S32, exit)), blocks.successor(exit), next, EXIT_PROBABILITY);
    blocks.begin(next);
  }
  builder.branch(blocks.successor(0));
  blocks.droppedEdge = true;
}

class AsmCall {
  private readonly outputs = new Map<number, Output>();
  /** The tied outputs that no register can hold, by their constraint's index. */
  private readonly memoryOutputs = new Map<number, { constraint: Constraint; pointer: Value; bytes: number }>();
  private readonly inputs: Input[] = [];
  private readonly clobbers: Reg[] = [];
  private readonly resultTypes: Type[];
  /** By first unit: the fixed registers that outputs have taken, and the value that each fixed input holds. */
  private readonly fixedOutputs = new Set<number>();
  private readonly fixedInputs = new Map<number, Reg>();
  private argumentsTaken = 0;
  /** The first registers of the pairs that no constraint names and no operand has taken. */
  private freePairs: Reg[] = [];
  /** Whether an input that has the choice must take memory, to leave the registers to those that have none. */
  private isCrowded = false;

  constructor(
    private readonly context: Context,
    private readonly values: Values,
    private readonly call: Instruction,
  ) {
    this.resultTypes = values.types.leaves(values.body.type(call)).map((leaf) => leaf.type);
  }

  /** Returns the number of the exit that was taken, if there are any. */
  translate(asm: InlineAsm, exitCount: number): Reg {
    const constraints = asm.constraints === '' ? [] : this.bestAlternative(asm.constraints.split(','));
    const { translation } = this.context.subtarget;
    this.freePairs = this.unnamedPairs(constraints);
    this.isCrowded = this.mayLackRegisters(constraints);
    const firstInputs: number[] = [];
    for (const [index, constraint] of constraints.entries()) {
      firstInputs.push(this.inputs.length);
      if (constraint.role === '~') this.addClobber(constraint);
      else if (constraint.role === '') this.addInput(constraint);
      else if (constraint.role === '=') this.addOutput(constraint, index, inputTiedTo(constraints, index) !== undefined);
    }
    if (this.resultTypes.length > 0 || this.argumentsTaken < this.values.body.argumentCount(this.call)) throw this.mismatch();
    if (exitCount > 0) {
      const register = translation.asmRegister('r', Type.S32) as AsmRegister;
      this.outputs.set(EXIT_OUTPUT, { register, type: Type.S32, earlyClobber: false, address: NO_REG, tiedInput: -1 });
    }
    if (this.outputs.size > MAX_OUTPUTS) throw this.context.fn.error(`inline assembly may have at most ${MAX_OUTPUTS} outputs`);
    return this.emit(this.template(asm, constraints, firstInputs, exitCount), exitCount > 0);
  }

  private unnamedPairs(constraints: readonly Constraint[]): Reg[] {
    const { translation, registers } = this.context.subtarget;
    const { pairs, namedPair } = translation.asmSyntax;
    const namedBy = (code: string): readonly Reg[] =>
      code[0] === '{' ? translation.asmClobbers(code.slice(1, -1)) : code === namedPair?.code ? namedPair.halves : [];
    const units = constraints.flatMap(({ codes }) => codes.flatMap(namedBy)).map((reg) => registers.firstUnit(reg));
    return pairs?.firsts.filter((first) => [first, (first + 1) as Reg].every((reg) => !units.includes(registers.firstUnit(reg)))) ?? [];
  }

  /** Without displacements, memory would save no register. */
  private mayLackRegisters(constraints: readonly Constraint[]): boolean {
    const { translation, registers, pointerType } = this.context.subtarget;
    if (!translation.asmSyntax.hasDisplacements) return false;
    const { members } = registers.classTable((translation.asmRegister('r', pointerType) as AsmRegister).regClass);
    const isGeneral = (reg: Reg): boolean => members.some((member) => registers.overlaps(member as Reg, reg));
    const takers = constraints.filter(({ role, codes }) =>
      role === '~' ? translation.asmClobbers(codes.join('').slice(1, -1)).some(isGeneral) : !/^\d/.test(codes[0]),
    );
    return takers.length > members.length - FRAME_REGISTERS;
  }

  /** All operands must take the same alternative. Of the cheapest, gives the first. */
  private bestAlternative(texts: readonly string[]): Constraint[] {
    const count = texts.reduce((most, text) => Math.max(most, text.split('|').length), 1);
    const choices = times(count, (alternative) => texts.map((text) => parseConstraint(text, alternative)));
    if (count === 1) return choices[0];
    const costs = choices.map((constraints) => this.cost(constraints));
    return choices[costs.indexOf(Math.min(...costs))];
  }

  /** The number of values that must go through memory, or far more if a constraint cannot be met. */
  private cost(constraints: readonly Constraint[]): number {
    let [cost, results] = [0, 0];
    for (const [index, constraint] of constraints.entries()) {
      const { role, indirect, codes } = constraint;
      if (role === '~' || role === '!') continue;
      const argument = role === '' || indirect ? this.takeArgument(constraint) : undefined;
      if (this.isAddress(constraint, inputTiedTo(constraints, index) !== undefined) || /^\d/.test(codes[0])) continue;
      const value = argument === undefined || indirect ? NO_REG : this.values.use(argument);
      const type = indirect ? this.pointeeType() : value ? this.context.fn.type(value) : this.resultTypes[results++];
      if (type === undefined) throw this.mismatch();
      if (this.findRegister(constraint, type) || this.allowsPair(constraint, type)) continue;
      if (value && this.constantOperand(constraint, value, false) !== undefined) continue;
      cost += argument !== undefined && this.allowsMemory(constraint) ? 1 : UNMET_COST;
    }
    this.argumentsTaken = 0;
    return cost;
  }

  /** Whether the operand is just the address that its argument holds. */
  private isAddress(constraint: Constraint, isTied: boolean): boolean {
    return constraint.indirect ? !isTied && this.allowsMemory(constraint) : constraint.role === '' && constraint.codes.includes('p');
  }

  /** `inputIndexes` has the input that each constraint made, if it made one. */
  private template(asm: InlineAsm, constraints: readonly Constraint[], inputIndexes: readonly number[], exitCount: number): string {
    const { fn, subtarget } = this.context;
    const { asmSyntax } = subtarget.translation;
    const outputs = [...this.outputs.keys()];
    let labelCount = 0;
    const slots = constraints.map(({ role, codes }, index): Slot | undefined => {
      if (role === '!') return { label: ++labelCount };
      if (role === '~') return undefined;
      const output = outputs.indexOf(role === '=' ? index : Number(codes[0]));
      if (output >= 0) return { index: output, isMemory: false, isPair: this.outputs.get(outputs[output])?.half !== undefined };
      const { isMemory = false, half } = this.inputs[inputIndexes[index]];
      return { index: outputs.length + 1 + inputIndexes[index], isMemory, isPair: half !== undefined };
    });
    const isEmpty = asm.template.trim() === '';
    if (!isEmpty && labelCount !== exitCount)
      throw fn.error("inline assembly needs one '!i' constraint for each indirect label of a 'callbr'");
    let text = isEmpty ? '' : rewriteTemplate(asm, slots, asmSyntax, (message) => fn.error(message));
    for (const [index, { condition }] of [...this.outputs.values()].entries()) {
      if (condition === undefined) continue;
      if (exitCount > 0) throw fn.error("a 'callbr' cannot have a flag as an output");
      text += `\n\t${asmSyntax.testFlags(condition, operandText(index, '', ''))}`;
    }
    return exitCount > 0 ? text + exitStubs(exitCount, operandText(outputs.length - 1, '', ''), asmSyntax) : text;
  }

  private mismatch(): Error {
    return this.context.fn.error('the constraints of this inline assembly do not match its type');
  }

  private unmet({ text }: Constraint): Error {
    return this.context.fn.error(`the inline assembly constraint '${text}' cannot be met`);
  }

  private takeArgument({ indirect }: Constraint): Value {
    const { body } = this.values;
    if (this.argumentsTaken === body.argumentCount(this.call)) throw this.mismatch();
    const value = body.operand(this.call, this.argumentsTaken++);
    if (this.values.typeOf(value) === Type.None) throw this.mismatch();
    if (indirect) requirePlainPointer(this.context, body.module, body.type(value), 'an operand of inline assembly');
    return value;
  }

  /** What the argument that was last taken points to. */
  private pointeeType(): Type {
    const { body, types, module } = this.values;
    const { type } = body.argumentAttributes(this.call, this.argumentsTaken - 1);
    if (type < 0) throw this.context.fn.error("an indirect operand of inline assembly needs 'elementtype'");
    return types.lower(type) || intType(module.layout.storeSize(type) * 8 || 8);
  }

  private findRegister({ codes }: Pick<Constraint, 'codes'>, type: Type): AsmRegister | undefined {
    for (const code of codes) {
      const register = this.context.subtarget.translation.asmRegister(code === 'g' || code === 'X' ? 'r' : code, type);
      if (register) return register;
    }
    return undefined;
  }

  private allowsPair({ codes }: Constraint, type: Type): boolean {
    const { pairs, namedPair } = this.context.subtarget.translation.asmSyntax;
    return sizeInBits(type) <= 64 && codes.some((code) => (pairs !== undefined && code === 'r') || code === namedPair?.code);
  }

  private takePair(constraint: Constraint, type: Type): AsmRegister[] | undefined {
    if (!this.allowsPair(constraint, type)) return undefined;
    const { codes } = constraint;
    const first = codes.includes('r') ? this.freePairs.shift() : undefined;
    const word = this.findRegister({ codes: ['r'] }, Type.S32) as AsmRegister;
    const { namedPair } = this.context.subtarget.translation.asmSyntax;
    const halves =
      first !== undefined ? [first, (first + 1) as Reg] : namedPair && codes.includes(namedPair.code) ? namedPair.halves : undefined;
    return halves?.map((reg) => ({ ...word, reg }));
  }

  private addClobber(constraint: Constraint): void {
    const name = constraint.codes.join('').slice(1, -1).toLowerCase();
    this.clobbers.push(...this.context.subtarget.translation.asmClobbers(name));
  }

  private addOutput(constraint: Constraint, index: number, isTied: boolean): void {
    const pointer = constraint.indirect ? this.takeArgument(constraint) : undefined;
    const address = pointer === undefined ? NO_REG : this.values.use(pointer);
    if (this.isAddress(constraint, isTied)) {
      this.addAddress(constraint, address);
      return;
    }
    const type = constraint.indirect ? this.pointeeType() : this.resultTypes.shift();
    if (type === undefined) throw this.mismatch();
    const { translation } = this.context.subtarget;
    const flag = /^\{@(\w+)\}$/.exec(constraint.codes.join(''))?.[1];
    const condition = flag !== undefined && !isTied && translation.asmSyntax.testFlags(flag, '') ? flag : undefined;
    const register = condition ? this.findRegister({ codes: ['q', 'r'] }, Type.S8) : this.findRegister(constraint, type);
    const pair = register ? undefined : this.takePair(constraint, type);
    if (pair) {
      for (const { reg } of pair) this.fixOutput(constraint, reg);
      const half = { type, earlyClobber: constraint.earlyClobber, address, tiedInput: -1 };
      this.outputs.set(index, { ...half, register: pair[0], half: Half.Low });
      this.outputs.set(highHalfOf(index), { ...half, register: pair[1], half: Half.High });
      return;
    }
    if (!register) {
      if (pointer === undefined || !this.allowsMemory(constraint)) throw this.unmet(constraint);
      this.memoryOutputs.set(index, { constraint, pointer, bytes: sizeInBytes(type) });
      this.addAddress(constraint, address);
      return;
    }
    if (register.reg) this.fixOutput(constraint, register.reg);
    this.outputs.set(index, { register, type, earlyClobber: constraint.earlyClobber, address, tiedInput: -1, condition });
  }

  private addInput(constraint: Constraint): void {
    const { builder, fn } = this.context;
    const argument = this.takeArgument(constraint);
    let value = this.values.use(argument);
    if (this.isAddress(constraint, false)) {
      this.addAddress(constraint, value);
      return;
    }
    const shared = this.memoryOutputs.get(Number(constraint.codes[0]));
    if (shared) {
      const address = this.values.use(shared.pointer);
      const bytes = sizeInBytes(constraint.indirect ? this.pointeeType() : fn.type(value));
      if (bytes > shared.bytes) throw this.unmet(constraint);
      if (!constraint.indirect) builder.store(value, address, wholeAccess(fn.type(value), 1));
      else if (argument !== shared.pointer) copyBytes(builder, address, value, bytes, 1);
      this.addAddress(shared.constraint, address);
      return;
    }
    if (constraint.indirect) value = builder.load(this.pointeeType(), value, wholeAccess(this.pointeeType(), 1));
    const type = fn.type(value);
    const tied = this.outputs.get(Number(constraint.codes[0]));
    const register = tied
      ? tied.register
      : this.isCrowded && this.allowsMemory(constraint)
        ? undefined
        : this.findRegister(constraint, type);
    const constant = this.constantOperand(constraint, value, tied !== undefined || this.findRegister(constraint, type) !== undefined);
    const tiedHigh = tied?.half && this.outputs.get(highHalfOf(Number(constraint.codes[0])));
    const pair = tiedHigh
      ? [tied.register, tiedHigh.register]
      : register || constant !== undefined || this.allowsMemory(constraint)
        ? undefined
        : this.takePair(constraint, type);
    if (pair && sizeInBits(type) <= 64) {
      const whole = widen(builder, value, Type.S64, Extension.Any);
      const high = builder.binary(Op.G_LSHR, whole, builder.constant(Type.S64, 32));
      for (const [i, half] of [Half.Low, Half.High].entries()) {
        const operand = builder.cast(Op.G_TRUNC, Type.S32, i === 0 ? whole : high);
        this.fixInput(constraint, pair[i].reg, operand);
        const output = i === 0 ? tied : tiedHigh;
        if (output) output.tiedInput = this.inputs.length;
        this.inputs.push({ operand, register: pair[i], half });
      }
    } else if (constant !== undefined) {
      this.inputs.push({ operand: constant, register: undefined });
    } else if (register && sizeInBits(type) <= sizeInBits(register.type) && (tied?.tiedInput ?? -1) < 0) {
      if (register.reg) this.fixInput(constraint, register.reg, value);
      if (tied) tied.tiedInput = this.inputs.length;
      if (register.tuple && sizeInBits(type) !== sizeInBits(register.type)) throw this.unmet(constraint);
      this.inputs.push({ operand: register.tuple?.join(builder, value) ?? widen(builder, value, register.type, Extension.Any), register });
    } else if (this.allowsMemory(constraint)) {
      const address = temporary(this.context, sizeInBytes(type), naturalAlignment(type));
      builder.store(value, address, wholeAccess(type, naturalAlignment(type)));
      this.addAddress(constraint, address);
    } else throw this.unmet(constraint);
  }

  private fixOutput(constraint: Constraint, reg: Reg): void {
    const unit = this.context.subtarget.registers.firstUnit(reg);
    if (this.fixedOutputs.has(unit)) throw this.unmet(constraint);
    this.fixedOutputs.add(unit);
  }

  private fixInput(constraint: Constraint, reg: Reg, value: Reg): void {
    const unit = this.context.subtarget.registers.firstUnit(reg);
    if ((this.fixedInputs.get(unit) ?? value) !== value) throw this.unmet(constraint);
    this.fixedInputs.set(unit, value);
  }

  private allowsMemory({ codes }: Constraint): boolean {
    return codes.some((code) => /^[moVgX]$/.test(code) || this.context.subtarget.translation.asmMemoryCodes?.includes(code));
  }

  /** Where there is a choice, an address or a wide number goes in a register, since few instructions could hold it. */
  private constantOperand({ codes }: Constraint, value: Reg, hasRegister: boolean): Operand | undefined {
    const { fn, subtarget } = this.context;
    const { asmConstantLetters, asmSyntax } = subtarget.translation;
    const leaf = fn.definition(value);
    if (fn.opcode(leaf) === Op.G_GLOBAL_VALUE)
      return codes.some(
        (code) => code === 'X' || (!hasRegister && /^[is]$/.test(code)) || (code === 'S' && asmConstantLetters.includes(code)),
      )
        ? fn.operand(leaf, 1)
        : undefined;
    if (fn.opcode(leaf) !== Op.G_CONSTANT || sizeInBits(fn.type(value)) > 64) return undefined;
    const bits = sizeInBits(fn.type(value));
    const unsigned = BigInt.asUintN(bits, fn.pool.bigImmValue(fn.operand(leaf, 1)));
    const signed = bits === 1 ? unsigned : BigInt.asIntN(bits, unsigned);
    for (const code of codes) {
      const isGeneral = /^[ingX]$/.test(code) && (!hasRegister || BigInt.asIntN(32, signed) === signed);
      if (!isGeneral && !asmConstantLetters.includes(code)) continue;
      const number = isGeneral ? signed : asmSyntax.constant(code, signed, unsigned);
      if (number !== undefined) return fn.pool.bigImm(number);
    }
    return undefined;
  }

  private addAddress(constraint: Constraint, address: Reg): void {
    const { fn, subtarget } = this.context;
    const register = subtarget.translation.asmRegister('r', fn.type(address));
    if (!register) throw this.unmet(constraint);
    const isMemory = this.allowsMemory(constraint);
    if (!isMemory || !subtarget.translation.asmSyntax.hasDisplacements) {
      this.inputs.push({ operand: address, register, isMemory });
      return;
    }
    let [base, displacement] = [address, 0];
    while (fn.definingOpcode(base) === Op.G_ADD) {
      const total = displacement + fn.constantValue(fn.reg(fn.definition(base), 2));
      if (!(Math.abs(total) < MAX_DISPLACEMENT)) break;
      [base, displacement] = [fn.reg(fn.definition(base), 1), total];
    }
    const isInFrame = fn.definingOpcode(base) === Op.G_FRAME_INDEX;
    this.inputs.push(
      { operand: isInFrame ? fn.operand(fn.definition(base), 1) : base, register, isMemory },
      { operand: fn.pool.imm(displacement), register: undefined },
    );
  }

  private emit(template: string, hasExits: boolean): Reg {
    const { builder, fn } = this.context;
    const { inputs } = this;
    const outputs = [...this.outputs.values()];
    const sources = inputs.map(({ operand, register }) => {
      if (register?.reg) builder.copy(register.reg, operand);
      return register?.reg || operand;
    });
    const newReg = ({ tuple, type, regClass }: AsmRegister): Reg => (tuple ? fn.newReg(Type.None, regClass) : fn.newReg(type));
    const defs = outputs.map(({ register }) => register.reg || newReg(register));
    const shape = {
      defCount: outputs.length,
      classes: [
        ...outputs.map(({ register }) => register.regClass),
        NO_CLASS,
        ...inputs.map(({ register }) => register?.regClass ?? NO_CLASS),
      ],
      tiedUses: outputs.map(({ register, tiedInput }) => (tiedInput < 0 || register.reg ? -1 : outputs.length + 1 + tiedInput)),
      earlyClobbers: outputs.reduce((bits, output, i) => (output.earlyClobber && output.tiedInput < 0 ? bits | (1 << i) : bits), 0),
      implicitDefs: this.clobbers,
      implicitUses: [],
    };
    const { hasDisplacements } = this.context.subtarget.translation.asmSyntax;
    const bases = inputs.flatMap(({ isMemory }, i) => (isMemory && hasDisplacements ? [outputs.length + 1 + i] : []));
    builder.start(Op.INLINE_ASM, defs.length);
    for (const operand of [...defs, smallImm(fn.inlineAsms.push({ template, shape, bases }) - 1), ...sources]) builder.add(operand);
    const received = outputs.map(({ register }, i) => (register.reg ? newReg(register) : defs[i]));
    for (const [i, { register }] of outputs.entries()) if (register.reg) builder.copy(received[i], register.reg);
    const results: Reg[] = [];
    for (const [i, { register, type, address, condition, half }] of outputs.entries()) {
      if (half === Half.Low) continue;
      const isWidened = condition !== undefined && sizeInBits(type) > sizeInBits(register.type);
      const whole = half
        ? joinHalves(builder, received[i - 1], received[i])
        : (register.tuple?.split(builder, received[i], type) ?? received[i]);
      const value = isWidened ? builder.cast(Op.G_ZEXT, type, whole) : narrow(builder, whole, type, Extension.Any);
      if (address === NO_REG) results.push(value);
      else builder.store(value, address, wholeAccess(type, 1));
    }
    const which = hasExits ? (results.pop() as Reg) : NO_REG;
    this.values.defineAll(this.call, results);
    return which;
  }
}
