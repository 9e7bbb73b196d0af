/** A function of machine IR, as the reports see it. */
import type { Uniformity } from '../../analysis/uniformity/uniformity.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { type Inst, NO_BLOCK, NO_EDGE, NO_INST, NO_REG } from '../../mir/operands.ts';
import { printInst, printOperand } from '../../mir/printer.ts';
import type { MachineUniformity } from '../../mir/uniformity.ts';
import type { Line, ListedBlock, Subject } from './subject.ts';

export class MachineSubject implements Subject {
  readonly argumentCount = 0;
  readonly name: string;
  readonly values: Uniformity;

  constructor(
    private readonly fn: MachineFunction,
    private readonly uniformity: MachineUniformity,
  ) {
    this.name = fn.symbol.name;
    this.values = uniformity.values;
  }

  valueName(value: number): string {
    const reg = this.uniformity.regOf(value);
    return reg === NO_REG || this.uniformity.instOf(value) === NO_INST ? '' : printOperand(this.fn, reg);
  }

  text(value: number): string {
    return printInst(this.fn, this.uniformity.instOf(value));
  }

  sourceLine(): undefined {
    return undefined;
  }

  blocks(): ListedBlock[] {
    const { fn, uniformity } = this;
    const { graph } = fn;
    const valuesOf = new Map<Inst, number[]>();
    for (let value = 0; value < this.values.valueCount; value++) {
      const inst = uniformity.instOf(value);
      if (inst !== NO_INST) valuesOf.set(inst, [...(valuesOf.get(inst) ?? []), value]);
    }
    const blocks: ListedBlock[] = [];
    for (let id = graph.firstBlock(); id !== NO_BLOCK; id = graph.blockAfter(id)) {
      const successors: number[] = [];
      for (let edge = graph.firstOut(id); edge !== NO_EDGE; edge = graph.nextOut(edge)) successors.push(graph.to(edge));
      const lines: Line[] = [];
      for (let inst = fn.firstInst(id); inst !== NO_INST; inst = fn.instAfter(inst)) {
        lines.push({ text: printInst(fn, inst), values: valuesOf.get(inst) ?? [] });
      }
      blocks.push({ id, name: `bb.${id}`, successors, lines });
    }
    return blocks;
  }
}
