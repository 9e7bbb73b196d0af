/** A function of IR, as the reports see it. Instructions are quoted from text, and only sketched from bitcode. */
import type { Uniformity } from '../../analysis/uniformity/uniformity.ts';
import type { Body } from '../../ir/body.ts';
import { ConstantKind } from '../../ir/constants.ts';
import { NO_METADATA } from '../../ir/metadata.ts';
import { isTerminator, OPCODE_NAMES, Opcode } from '../../ir/opcodes.ts';
import { quoted } from '../../ir/spelling.ts';
import { VOID } from '../../ir/types.ts';
import { type BasicBlock, type Instruction, isConstant, type Value } from '../../ir/values.ts';
import { byteString } from '../../support/byte-strings.ts';
import type { ListedBlock, Subject } from './subject.ts';

const NEWLINE = 10;
const CLOSING_BRACKET = 93;

function spelled(name: string): string {
  return /^[-\w$.]+$/.test(name) ? name : quoted(name);
}

export class IrSubject implements Subject {
  constructor(
    private readonly body: Body,
    readonly values: Uniformity,
  ) {}

  get name(): string {
    return this.body.function.name;
  }

  get argumentCount(): number {
    return this.body.parameterCount;
  }

  valueName(value: number): string {
    const { body } = this;
    return body.type(value as Value) === VOID ? '' : `%${spelled(body.names.valueName(value as Instruction))}`;
  }

  text(value: number): string {
    const { body } = this;
    const inst = value as Instruction;
    if (value < body.parameterCount) return `${body.module.types.format(body.type(inst))} ${this.valueName(value)}`;
    const { bytes, binary } = body.module.source;
    if (binary) return this.sketch(inst);
    const start = body.sourceOffset(inst);
    const rest = bytes.subarray(start, inst + 1 < body.valueCount ? body.sourceOffset((inst + 1) as Instruction) : undefined);
    const end = rest.indexOf(NEWLINE, body.opcode(inst) === Opcode.Switch ? rest.indexOf(CLOSING_BRACKET) : 0);
    return byteString(end < 0 ? rest : rest.subarray(0, end))
      .replace(/[ \t]*\r?\n[ \t]*/g, ' ')
      .replace(/(, ![\w.]+ !\d+)*[ \t\r]*$/, '');
  }

  sourceLine(value: number): string | undefined {
    const id = this.body.debugLocation(value as Instruction);
    if (id === NO_METADATA) return undefined;
    const { file, line, column } = this.body.module.metadata.location(id);
    return line === 0 ? undefined : `${file.name}:${line}:${column}`;
  }

  blocks(): ListedBlock[] {
    const { body } = this;
    return Array.from({ length: body.blockCount }, (_, id) => {
      const block = id as BasicBlock;
      const first = body.firstInst(block);
      const insts = Array.from({ length: body.terminator(block) + 1 - first }, (_, index) => first + index);
      const lines = insts.map((inst) => ({ text: this.text(inst), values: [inst] }));
      return { id, name: this.blockName(block), successors: this.successors(block), lines };
    });
  }

  private successors(block: BasicBlock): BasicBlock[] {
    return Array.from({ length: this.body.successorCount(block) }, (_, index) => this.body.successor(block, index));
  }

  private blockName(block: BasicBlock): string {
    return spelled(this.body.names.blockName(block));
  }

  private sketch(inst: Instruction): string {
    const { body } = this;
    const opcode = body.opcode(inst);
    const operands = Array.from({ length: body.operandCount(inst) }, (_, index) => {
      const text = this.operand(body.operand(inst, index));
      return opcode === Opcode.Phi ? `[ ${text}, %${this.blockName(body.incomingBlock(inst, index))} ]` : text;
    });
    if (isTerminator(opcode)) for (const to of this.successors(body.block(inst))) operands.push(`label %${this.blockName(to)}`);
    const rest = opcode === Opcode.Call ? `${operands.pop()}(${operands.join(', ')})` : operands.join(', ');
    const name = this.valueName(inst);
    return `${name ? `${name} = ` : ''}${OPCODE_NAMES[opcode]} ${rest}`.trimEnd();
  }

  private operand(value: Value): string {
    if (!isConstant(value)) return this.valueName(value);
    const { constants, types } = this.body.module;
    if (constants.kind(value) === ConstantKind.Int) return String(constants.bigValue(value));
    if (constants.kind(value) === ConstantKind.Global) return `@${spelled(constants.global(value).name)}`;
    return `(constant ${types.format(constants.type(value))})`;
  }
}
