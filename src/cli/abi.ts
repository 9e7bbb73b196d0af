/** `tinsel abi`: where each part of each argument and result travels, as tables or as JSON. */
import { describeAbi } from '../api/compile.ts';
import { readSource, STANDARD_STREAM, writeStandardOutput } from '../node/files.ts';
import { CompileError } from '../support/diagnostics.ts';
import { ABI_HEADINGS, type SignatureTable, signatureTable } from '../tools/abi-tables.ts';
import { choice, collectFunction, newCommand, parseArguments } from './command.ts';
import { processorOptions, type TargetFlags, targetFinder, withTargetFlags } from './target-flags.ts';

interface Flags extends TargetFlags {
  readonly format: 'table' | 'json';
  readonly function?: readonly string[];
}

export function main(args: string[]): void {
  const command = withTargetFlags(newCommand('abi'))
    .argument('[input]', "LLVM IR; '-' is standard input", STANDARD_STREAM)
    .addOption(choice('--format <format>', 'what to print', ['table', 'json'], 'table'))
    .option('--function <name>', 'print only this function, and the variadic calls to it; may be repeated', collectFunction);
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const { triple, signatures: all } = describeAbi(targetFinder(flags), readSource(command.processedArgs[0]), processorOptions(flags));
  const wanted = flags.function;
  const missing = wanted?.find((name) => !all.some((report) => report.name === name));
  if (missing !== undefined) throw new CompileError(`the module has no function '${missing}'`);
  const signatures = all.filter(({ name }) => !wanted || (name !== undefined && wanted.includes(name)));
  const isJson = flags.format === 'json';
  writeStandardOutput(
    isJson ? `${JSON.stringify({ triple, signatures }, undefined, 2)}\n` : signatures.map(signatureTable).map(printTable).join('\n'),
  );
}

function printTable({ title, signature, rows, remarks }: SignatureTable): string {
  const lines = [...(rows.length > 0 ? aligned([ABI_HEADINGS, ...rows]) : []), ...remarks];
  return `${title}: ${signature}\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function aligned(rows: readonly string[][]): string[] {
  const widths = ABI_HEADINGS.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}
