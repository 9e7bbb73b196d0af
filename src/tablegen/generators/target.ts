/** The generated files that every target has. */
import type { RecordKeeper } from '../language/index.ts';
import { generateFeatures } from './features.ts';
import { type InstructionModel, instructionModels } from './instruction-model.ts';
import { generateInstructions } from './instructions.ts';
import { RegisterModel } from './register-model.ts';
import { generateRegisters } from './registers.ts';
import { generateSelection } from './selection/index.ts';
import { generateIntrinsics } from './selection/intrinsics.ts';
import { generateSyntax } from './syntax.ts';

export class TargetModel {
  readonly registers: RegisterModel;
  readonly instructions: readonly InstructionModel[];

  /** `name` starts the names of the generated enums. */
  constructor(
    readonly name: string,
    readonly records: RecordKeeper,
  ) {
    this.registers = new RegisterModel(records);
    this.instructions = instructionModels(records);
  }
}

/** Gives each file's name and text. */
export function generateTarget(target: TargetModel, dialects: readonly string[]): Map<string, string> {
  const { name, records, registers, instructions } = target;
  return new Map([
    ['registers.ts', generateRegisters(name, registers)],
    ['instructions.ts', generateInstructions(name, instructions, registers)],
    ['features.ts', generateFeatures(records)],
    ['selection.ts', generateSelection(target)],
    ['intrinsics.ts', generateIntrinsics(records)],
    ['syntax.ts', generateSyntax(instructions, registers, dialects)],
  ]);
}
