/**
 * Inline assembly. Its constraints become the `Shape` of one `INLINE_ASM`, so the allocator treats it as any instruction.
 * An operand in a fixed register is copied there just before, or from there just after. One in memory is passed as its address.
 */
import type { InlineAsm } from '../../ir/constants.ts';
import type { Instruction, Value } from '../../ir/values.ts';
import { NO_CLASS } from '../../mc/registers.ts';
import { Op } from '../../mir/opcodes.ts';
import { NO_REG, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { intType, sizeInBits, sizeInBytes, Type } from '../../mir/types.ts';
import { Extension } from '../calls/assignment.ts';
import { narrow, widen } from '../calls/parts.ts';
import { naturalAlignment } from '../calls/signature.ts';
import { temporary, wholeAccess } from '../calls/transfer.ts';
import type { Context } from '../context.ts';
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
}

interface Input {
  readonly operand: Operand;
  /** Undefined for a constant. */
  readonly register: AsmRegister | undefined;
}

const MAX_OUTPUTS = 31;

function parseConstraint(text: string): Constraint {
  const [, role, modifiers, rest] = /^([=~!]?)([*&%]*)([^|]*)/.exec(text) as RegExpExecArray;
  const codes = rest.match(/\{[^}]*\}|\d+|\^..|./g) ?? [];
  return { text, role, indirect: modifiers.includes('*'), earlyClobber: modifiers.includes('&'), codes };
}

export function translateInlineAsm(context: Context, values: Values, call: Instruction, asm: InlineAsm): void {
  if (asm.template.trim() !== '') throw context.fn.error('inline assembly is supported only with an empty template');
  new AsmCall(context, values, call).translate(asm);
}

class AsmCall {
  private readonly outputs = new Map<number, Output>();
  private readonly inputs: Input[] = [];
  private readonly clobbers: Reg[] = [];
  private readonly resultTypes: Type[];
  private argumentsTaken = 0;

  constructor(
    private readonly context: Context,
    private readonly values: Values,
    private readonly call: Instruction,
  ) {
    this.resultTypes = values.types.leaves(values.body.type(call)).map((leaf) => leaf.type);
  }

  translate(asm: InlineAsm): void {
    const constraints = asm.constraints === '' ? [] : asm.constraints.split(',').map(parseConstraint);
    for (const [index, constraint] of constraints.entries()) {
      if (constraint.role === '~') this.addClobber(constraint);
      else if (constraint.role === '') this.addInput(constraint);
      else if (constraint.role === '=') {
        const isTied = constraints.some((other) => other.codes[0] === String(index));
        this.addOutput(constraint, index, isTied);
      }
    }
    if (this.resultTypes.length > 0 || this.argumentsTaken < this.values.body.argumentCount(this.call)) throw this.mismatch();
    if (this.outputs.size > MAX_OUTPUTS) throw this.context.fn.error(`inline assembly may have at most ${MAX_OUTPUTS} outputs`);
    this.emit(asm.template);
  }

  private mismatch(): Error {
    return this.context.fn.error('the constraints of this inline assembly do not match its type');
  }

  private unmet({ text }: Constraint): Error {
    return this.context.fn.error(`the inline assembly constraint '${text}' cannot be met`);
  }

  private takeArgument(): Value {
    const { body } = this.values;
    if (this.argumentsTaken === body.argumentCount(this.call)) throw this.mismatch();
    const value = body.operand(this.call, this.argumentsTaken++);
    if (this.values.typeOf(value) === Type.None) throw this.mismatch();
    return value;
  }

  /** What the argument that was last taken points to. */
  private pointeeType(): Type {
    const { body, types, module } = this.values;
    const { type } = body.argumentAttributes(this.call, this.argumentsTaken - 1);
    if (type < 0) throw this.context.fn.error("an indirect operand of inline assembly needs 'elementtype'");
    return types.lower(type) || intType(module.layout.storeSize(type) * 8 || 8);
  }

  private findRegister({ codes }: Constraint, type: Type): AsmRegister | undefined {
    for (const code of codes) {
      const register = this.context.subtarget.translation.asmRegister(code === 'g' || code === 'X' ? 'r' : code, type);
      if (register) return register;
    }
    return undefined;
  }

  private addClobber(constraint: Constraint): void {
    const name = constraint.codes.join('').slice(1, -1).toLowerCase();
    this.clobbers.push(...this.context.subtarget.translation.asmClobbers(name));
  }

  private addOutput(constraint: Constraint, index: number, isTied: boolean): void {
    const address = constraint.indirect ? this.values.use(this.takeArgument()) : NO_REG;
    if (constraint.indirect && !isTied && this.allowsMemory(constraint)) {
      this.addAddress(constraint, address);
      return;
    }
    const type = constraint.indirect ? this.pointeeType() : this.resultTypes.shift();
    if (type === undefined) throw this.mismatch();
    const register = this.findRegister(constraint, type);
    if (!register) throw this.unmet(constraint);
    this.outputs.set(index, { register, type, earlyClobber: constraint.earlyClobber, address, tiedInput: -1 });
  }

  private addInput(constraint: Constraint): void {
    const { builder, fn, subtarget } = this.context;
    let value = this.values.use(this.takeArgument());
    if (constraint.indirect ? this.allowsMemory(constraint) : constraint.codes.includes('p')) {
      this.addAddress(constraint, value);
      return;
    }
    if (constraint.indirect) value = builder.load(this.pointeeType(), value, wholeAccess(this.pointeeType(), 1));
    const type = fn.type(value);
    const leaf = fn.definition(value);
    const isConstant = fn.opcode(leaf) === Op.G_CONSTANT || fn.opcode(leaf) === Op.G_GLOBAL_VALUE;
    const tied = this.outputs.get(Number(constraint.codes[0]));
    const register = tied ? tied.register : this.findRegister(constraint, type);
    if (isConstant && constraint.codes.some((code) => `insgX${subtarget.translation.asmConstantLetters}`.includes(code))) {
      this.inputs.push({ operand: fn.operand(leaf, 1), register: undefined });
    } else if (register && sizeInBits(type) <= sizeInBits(register.type) && (tied?.tiedInput ?? -1) < 0) {
      if (tied) tied.tiedInput = this.inputs.length;
      this.inputs.push({ operand: widen(builder, value, register.type, Extension.Any), register });
    } else if (this.allowsMemory(constraint)) {
      const address = temporary(this.context, sizeInBytes(type), naturalAlignment(type));
      builder.store(value, address, wholeAccess(type, naturalAlignment(type)));
      this.addAddress(constraint, address);
    } else throw this.unmet(constraint);
  }

  private allowsMemory({ codes }: Constraint): boolean {
    const letters = `moVgX${this.context.subtarget.translation.asmMemoryLetters ?? ''}`;
    return codes.some((code) => code.length === 1 && letters.includes(code));
  }

  private addAddress(constraint: Constraint, address: Reg): void {
    const register = this.context.subtarget.translation.asmRegister('r', this.context.fn.type(address));
    if (!register) throw this.unmet(constraint);
    this.inputs.push({ operand: address, register });
  }

  private emit(template: string): void {
    const { builder, fn } = this.context;
    const { inputs } = this;
    const outputs = [...this.outputs.values()];
    const sources = inputs.map(({ operand, register }) => {
      if (register?.reg) builder.copy(register.reg, operand);
      return register?.reg || operand;
    });
    const defs = outputs.map(({ register }) => register.reg || fn.newReg(register.type));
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
    builder.start(Op.INLINE_ASM, defs.length);
    for (const operand of [...defs, smallImm(fn.inlineAsms.push({ template, shape }) - 1), ...sources]) builder.add(operand);
    const received = outputs.map(({ register }, i) => (register.reg ? builder.cast(Op.COPY, register.type, register.reg) : defs[i]));
    const results: Reg[] = [];
    for (const [i, { type, address }] of outputs.entries()) {
      const value = narrow(builder, received[i], type, Extension.Any);
      if (address === NO_REG) results.push(value);
      else builder.store(value, address, wholeAccess(type, 1));
    }
    this.values.defineAll(this.call, results);
  }
}
