/** Reads the operands of instructions. One is mostly written as its distance back from the next value, with its type if it lies ahead. */
import { IntList } from '../../support/arrays.ts';
import type { Body } from '../body.ts';
import { ConstantKind } from '../constants.ts';
import type { InstFlag, Opcode } from '../opcodes.ts';
import { NO_TYPE, type Type, VOID } from '../types.ts';
import type { BasicBlock, Constant, Instruction, Value } from '../values.ts';
import type { Stream } from './stream.ts';
import type { Tables } from './tables.ts';

/** In `OperandReader.instructions`, for a call that was left out. */
export const LEFT_OUT = -1 as Instruction;

export class OperandReader {
  body!: Body;
  /** As the function declares it. */
  blockCount = 0;
  /** The instructions as bitcode counts them. */
  readonly instructions = new IntList<Instruction>();
  /** The type of the operand that `read` gave last. */
  type = VOID;
  /** Operand position, value number, type and source offset. */
  private readonly forwardUses = new IntList();
  private readonly stream: Stream;
  private readonly values: IntList<Value>;

  constructor(private readonly tables: Tables) {
    this.stream = tables.stream;
    this.values = tables.values.values;
  }

  begin(body: Body): void {
    this.body = body;
    this.blockCount = 0;
    this.instructions.clear();
    this.forwardUses.clear();
    for (let i = 0; i < body.parameterCount; i++) this.values.push(i as Value);
  }

  /** The number of the value that the next operand names. */
  readNumber(): number {
    return (this.values.length - this.stream.next()) | 0;
  }

  /** The same for a phi, where the distance has its sign in the lowest bit. */
  readSignedNumber(): number {
    const rotated = this.stream.next();
    return this.values.length + (rotated & 1 ? rotated >> 1 : -(rotated >> 1));
  }

  /** A value's number; its type goes in `type`. */
  read(): number {
    const id = this.readNumber();
    this.type = id < this.values.length ? this.body.type(this.value(id)) : this.readType();
    return id;
  }

  readType(): Type {
    return this.stream.pick(this.tables.types);
  }

  readBlock(): BasicBlock {
    return this.stream.below(this.blockCount) as BasicBlock;
  }

  /** 0 if it is defined later. */
  value(id: number): Value {
    if (id < 0) throw this.stream.damaged('a value is not defined');
    return id < this.values.length ? this.values.get(id) : (0 as Value);
  }

  addCallee(id: number, type: Type): void {
    const { body, forwardUses, stream } = this;
    const value = this.value(id);
    if (id < this.values.length) this.tables.rules.expect(body.type(value), type, stream.offset);
    else {
      forwardUses.push(body.operandTotal);
      forwardUses.push(id);
      forwardUses.push(type);
      forwardUses.push(stream.offset);
    }
    body.addOperand(value);
  }

  add(id: number, type: Type): void {
    const value = this.value(id);
    if (value < 0 && this.tables.module.constants.kind(value as Constant) === ConstantKind.InlineAsm) {
      throw this.stream.error('inline assembly can only be called');
    }
    this.addCallee(id, type);
  }

  /** Reads and adds an operand, and gives its type. */
  addTyped(): Type {
    this.add(this.read(), this.type);
    return this.type;
  }

  /** Reads and adds an operand whose type follows from others. */
  addOfType(type: Type): void {
    this.add(this.readNumber(), type);
  }

  addSuccessor(): void {
    this.body.cfg.addEdge(this.readBlock());
  }

  finish(opcode: Opcode, type: Type, flags: InstFlag, detail = 0, secondType = NO_TYPE): void {
    const inst = this.body.add(opcode, type, flags, detail, secondType, this.stream.offset);
    this.instructions.push(inst);
    if (type !== VOID) this.values.push(inst);
  }

  resolve(): void {
    const { body, forwardUses } = this;
    for (let i = 0; i < forwardUses.length; i += 4) {
      const value = this.value(forwardUses.get(i + 1));
      const offset = forwardUses.get(i + 3);
      if (forwardUses.get(i + 1) >= this.values.length || value < 0) throw this.stream.damaged('a value is not defined', offset);
      this.tables.rules.expect(body.type(value), forwardUses.get(i + 2) as Type, offset);
      body.patchOperand(forwardUses.get(i), value);
    }
  }
}
