/** Generates the templates that `TablePrinter` reads, and the names of the operand printers that a target must supply. */
import { FIRST_DIGIT, OPERAND_MARK } from '../../mc/printer.ts';
import type { InstructionModel } from './instruction-model.ts';
import type { RegisterModel } from './register-model.ts';
import { Interner, literal, sourceFile } from './source.ts';

/** `dialects` names the alternatives of `{a|b}` in order. Each becomes a constant of its own, so that a bundle drops unused ones. */
export function generateSyntax(instructions: readonly InstructionModel[], registers: RegisterModel, dialects: readonly string[]): string {
  const methods = new Interner();
  const tables = dialects.map((name, dialect) => {
    const lines = instructions.map((instruction) => template(instruction, dialect, methods));
    return `export const ${name}_SYNTAX = ${literal(lines.join('\n'))};`;
  });
  const names = ['', ...registers.registers.map((register) => register.string('AsmName'))];
  return sourceFile(
    ...tables,
    `export const PRINT_METHODS = ${literal(methods.values)} as const;`,
    'export type PrintMethod = (typeof PRINT_METHODS)[number];',
    '/** By register, separated by spaces. */',
    `export const REGISTER_SPELLINGS = ${literal(names.join(' '))};`,
  );
}

function template(instruction: InstructionModel, dialect: number, methods: Interner): string {
  // For each open brace, the alternative that the text is in.
  const alternatives: number[] = [];
  let text = '';
  for (const [token, escaped, braced, plain] of instruction.record.string('AsmString').matchAll(/\\(.)|\$\{(\w+)\}|\$(\w+)|./gs)) {
    const name = braced ?? plain;
    if (token === OPERAND_MARK || token === '\n') throw instruction.record.error('AsmString cannot hold a backquote or a newline');
    if (token === '{') alternatives.push(0);
    else if (token === '}' && alternatives.length > 0) alternatives.pop();
    else if (token === '|' && alternatives.length > 0) alternatives[alternatives.length - 1]++;
    else if (alternatives.some((alternative) => alternative !== dialect)) continue;
    else if (name === undefined) text += escaped ?? token;
    else {
      const { type, index } = instruction.operand(name);
      text += OPERAND_MARK + String.fromCharCode(FIRST_DIGIT + methods.index(type.string('PrintMethod')), FIRST_DIGIT + index);
    }
  }
  if (alternatives.length > 0) throw instruction.record.error("AsmString has a '{' without a '}'");
  return text;
}
