/**
 * Generates the links from register forms to memory forms. Two instructions are linked if they have the same mnemonic, effects
 * and operands, except that one has memory where the other has a register.
 */
import { type InstructionModel, type OperandModel, registerClassOf } from '../../../tablegen/generators/instruction-model.ts';
import { literal, sourceFile } from '../../../tablegen/generators/source.ts';
import { FoldAccess, FoldBits } from '../fold-layout.ts';
import { isMemory } from './encodings.ts';

const ACCESS_BY_NAME: Readonly<Record<string, FoldAccess>> = { load: FoldAccess.Load, store: FoldAccess.Store, update: FoldAccess.Update };

/** Has a row for each of `instructions`, and leads only to those of `usable`. */
export function generateFolds(instructions: readonly InstructionModel[], usable = instructions): string {
  const memoryForms = new Map<string, { opcode: number; memory: OperandModel }>();
  for (const instruction of usable.filter(isFoldable)) {
    const memory = instruction.operands.find(isMemory);
    const key = memory && signature(instruction, memory, ACCESS_BY_NAME[memory.name]);
    if (memory && key && !memoryForms.has(key)) memoryForms.set(key, { opcode: instruction.opcode, memory });
  }

  const folds: number[] = [];
  const starts = [0];
  for (const instruction of instructions) {
    for (const operand of isFoldable(instruction) ? instruction.operands : []) {
      if (operand.tiedTo || !registerClassOf(operand.type)) continue;
      const access = accessOf(instruction, operand);
      const form = memoryForms.get(signature(instruction, operand, access));
      if (!form) continue;
      const [bytes, alignment] = [form.memory.type.int('Bytes'), form.memory.type.int('Alignment')];
      folds.push(
        form.opcode |
          (operand.index << FoldBits.Operand) |
          (access << FoldBits.Access) |
          (Math.log2(bytes) << FoldBits.Bytes) |
          (Math.log2(alignment) << FoldBits.Alignment),
      );
    }
    starts.push(folds.length);
  }
  return sourceFile(`export const FOLDS = { starts: new Uint16Array(${literal(starts)}), links: new Int32Array(${literal(folds)}) };`);
}

function isFoldable({ record }: InstructionModel): boolean {
  return !record.bit('isPseudo') && record.bit('Foldable') && !record.bit('Lock');
}

function accessOf({ operands }: InstructionModel, operand: OperandModel): FoldAccess {
  if (!operand.isDef) return FoldAccess.Load;
  return operands.some((source) => source.tiedTo === operand) ? FoldAccess.Update : FoldAccess.Store;
}

/** Describes the instruction with `hole` left open. */
function signature(instruction: InstructionModel, hole: OperandModel, access: FoldAccess): string {
  const { record, operands } = instruction;
  const shown = operands.filter((operand) => !operand.tiedTo);
  const parts = shown.map((operand) => (operand === hole ? `[${access}]` : `${operand.type.name}:${accessOf(instruction, operand)}`));
  const effects = ['Defs', 'Uses', 'Predicates', 'OpSize16', 'W', 'L', 'isCall', 'isReturn'].map((field) => record.value(field));
  return [record.string('Mnemonic'), ...parts, ...effects].join(' ');
}
