/** The generated files that every target has. */
import type { RecordKeeper } from '../language/index.ts';
import { generateFeatures } from './features.ts';
import { type InstructionModel, instructionModels, isCompiled } from './instruction-model.ts';
import { generateInstructions, instructionTablesSource } from './instructions.ts';
import { RegisterModel } from './register-model.ts';
import { generateRegisters, registerTablesSource } from './registers.ts';
import { generateSelection } from './selection/index.ts';
import { generateIntrinsics } from './selection/intrinsics.ts';
import { sourceFile } from './source.ts';
import { generateSyntax } from './syntax.ts';

export class TargetModel {
  readonly registers: RegisterModel;
  readonly instructions: readonly InstructionModel[];
  /** The first of them, which the compiler may emit. */
  readonly compiled: readonly InstructionModel[];

  /** `name` starts the names of the generated enums. */
  constructor(
    readonly name: string,
    readonly records: RecordKeeper,
  ) {
    this.registers = new RegisterModel(records);
    this.instructions = instructionModels(records);
    this.compiled = this.instructions.filter(({ record }) => isCompiled(record));
  }
}

/**
 * Gives each file's name and text. The enums cover everything, but the compiler's tables leave out what `isAsmOnly` marks, and all
 * dialects but the first. Each all-*.ts has the same exports with nothing left out, and the compiler must not import it.
 */
export function generateTarget(target: TargetModel, dialects: readonly string[]): Map<string, string> {
  const { name, records, registers, instructions } = target;
  return new Map([
    ['registers.ts', generateRegisters(name, registers)],
    ['instructions.ts', generateInstructions(name, instructions, registers)],
    ['features.ts', generateFeatures(records)],
    ['selection.ts', generateSelection(target)],
    ['intrinsics.ts', generateIntrinsics(records)],
    ['syntax.ts', generateSyntax(target.compiled, registers.registers.filter(isCompiled), dialects.slice(0, 1))],
    ['all-registers.ts', sourceFile(registerTablesSource(registers, () => true))],
    ['all-instructions.ts', sourceFile(instructionTablesSource(instructions, registers, () => true))],
    ['all-syntax.ts', generateSyntax(instructions, registers.registers, dialects)],
  ]);
}
