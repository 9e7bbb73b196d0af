/** Generates the templates that `TablePrinter` reads, and the names of the operand printers that a target must supply. */
import { FIRST_DIGIT, OPERAND_MARK } from '../../mc/printer.ts';
import type { TableRecord } from '../language/index.ts';
import type { InstructionModel } from './instruction-model.ts';
import { Interner, literal, sourceFile } from './source.ts';

/** `dialects` names the alternatives of `{a|b}` in order. Each becomes a constant of its own, so that a bundle drops unused ones. */
export function generateSyntax(
  instructions: readonly InstructionModel[],
  registers: readonly TableRecord[],
  dialects: readonly string[],
): string {
  const methods = new Interner();
  const tables = dialects.map((name, dialect) => {
    const lines = instructions.map((instruction) => template(instruction, dialect, methods));
    return `export const ${name}_SYNTAX = ${literal(lines.join('\n'))};`;
  });
  const names = ['', ...registers.map((register) => register.string('AsmName'))];
  return sourceFile(
    ...tables,
    `export const PRINT_METHODS = ${literal(methods.values)} as const;`,
    'export type PrintMethod = (typeof PRINT_METHODS)[number];',
    '/** By register, separated by spaces. */',
    `export const REGISTER_SPELLINGS = ${literal(names.join(' '))};`,
  );
}

function template(instruction: InstructionModel, dialect: number, methods: Interner): string {
  const parts = syntaxPieces(instruction.record, 'AsmString', dialect).map((piece) => {
    if (typeof piece === 'string') return piece;
    const { type, index } = instruction.operand(piece.name);
    return OPERAND_MARK + String.fromCharCode(FIRST_DIGIT + methods.index(type.string('PrintMethod')), FIRST_DIGIT + index);
  });
  return parts.join('');
}

/** A character, or an operand. */
export type SyntaxPiece = string | { readonly name: string };

export function syntaxPieces(record: TableRecord, field: string, dialect: number): SyntaxPiece[] {
  // For each open brace, the alternative that the text is in.
  const alternatives: number[] = [];
  const pieces: SyntaxPiece[] = [];
  for (const [token, escaped, braced, plain] of record.string(field).matchAll(/\\(.)|\$\{(\w+)\}|\$(\w+)|./gs)) {
    const name = braced ?? plain;
    if (token === OPERAND_MARK || token === '\n') throw record.error(`${field} cannot hold a backquote or a newline`);
    if (token === '{') alternatives.push(0);
    else if (token === '}' && alternatives.length > 0) alternatives.pop();
    else if (token === '|' && alternatives.length > 0) alternatives[alternatives.length - 1]++;
    else if (alternatives.every((alternative) => alternative === dialect)) pieces.push(name === undefined ? (escaped ?? token) : { name });
  }
  if (alternatives.length > 0) throw record.error(`${field} has a '{' without a '}'`);
  return pieces;
}
