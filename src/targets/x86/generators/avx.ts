/** Generates the tables of a subtarget with AVX. They start as the compiler's own do, and go on to the last of AVX's instructions. */
import { type InstructionModel, isCompiled } from '../../../tablegen/generators/instruction-model.ts';
import { instructionTablesSource } from '../../../tablegen/generators/instructions.ts';
import { literal, sourceFile } from '../../../tablegen/generators/source.ts';
import { generateSyntax } from '../../../tablegen/generators/syntax.ts';
import type { TargetModel } from '../../../tablegen/generators/target.ts';
import { encodingsSource, isMemory } from './encodings.ts';
import { generateFolds } from './folds.ts';

export function generateAvx({ instructions: all, registers }: TargetModel): Map<string, string> {
  const instructions = all.slice(0, all.map(isAvx).lastIndexOf(true) + 1);
  const records = new Set(instructions.map(({ record }) => record));
  return new Map([
    ['avx-instructions.ts', sourceFile(instructionTablesSource(all, registers, (record) => isCompiled(record) || records.has(record)))],
    ['avx-encodings.ts', sourceFile(encodingsSource(instructions))],
    ['avx-syntax.ts', generateSyntax(instructions, [], ['ATT'])],
    [
      'avx-folds.ts',
      generateFolds(
        instructions,
        instructions.filter((model) => isCompiled(model.record) || isAvx(model)),
      ),
    ],
    ['avx-twins.ts', generateTwins(instructions)],
  ]);
}

function isAvx({ record }: InstructionModel): boolean {
  return record.records('Predicates').some(({ name }) => /^Has(AVX2?|FMA)$/.test(name));
}

/** For each instruction, the opcodes of the same operation in VEX's two lengths, or 0. */
function generateTwins(instructions: readonly InstructionModel[]): string {
  const twins = (isLong: boolean): string => {
    const forms = instructions.filter((form) => isAvx(form) && form.record.bit('L') === isLong);
    const opcodes = new Map(forms.reverse().map((form) => [operation(form), form.opcode]));
    return literal(instructions.map((model) => (model.record.bit('isPseudo') ? 0 : (opcodes.get(operation(model)) ?? 0))));
  };
  return sourceFile(
    `export const SHORT_TWINS = new Uint16Array(${twins(false)});`,
    `export const LONG_TWINS = new Uint16Array(${twins(true)});`,
  );
}

/** What twins have in common. */
function operation({ record, operands }: InstructionModel): string {
  const fields = ['Opcode', 'Map', 'Prefix', 'W', 'isReMaterializable'].map((field) => record.value(field));
  const mnemonic = record.string('Mnemonic');
  return [record.bit('IsVEX') ? mnemonic : `v${mnemonic}`, operands.some(isMemory), ...fields].join(' ');
}
