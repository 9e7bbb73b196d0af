/** `tinsel abi`: where each part of each argument and result travels, as tables or as JSON. */
import { describeAbi } from '../api/compile.ts';
import type { PartReport, SignatureReport, ValueReport } from '../codegen/abi-report.ts';
import { symbolName } from '../mir/syntax.ts';
import { readSource, STANDARD_STREAM, writeStandardOutput } from '../node/files.ts';
import { toByteString } from '../support/byte-strings.ts';
import { CompileError } from '../support/diagnostics.ts';
import { choice, collect, newCommand, parseArguments } from './command.ts';
import { processorOptions, type TargetFlags, targetFinder, withTargetFlags } from './target-flags.ts';

interface Flags extends TargetFlags {
  readonly format: 'table' | 'json';
  readonly function?: readonly string[];
}

const HEADINGS = ['Value', 'Type', 'Bits', 'Location', 'As'];
const EXTENSIONS = { any: 'other bits undefined', sign: 'sign-extended', zero: 'zero-extended', float: 'converted' };

export function main(args: string[]): void {
  const command = withTargetFlags(newCommand('abi'))
    .argument('[input]', "LLVM IR; '-' is standard input", STANDARD_STREAM)
    .addOption(choice('--format <format>', 'what to print', ['table', 'json'], 'table'))
    .option('--function <name>', 'print only this function, and the variadic calls to it; may be repeated', collect);
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const { triple, signatures: all } = describeAbi(targetFinder(flags), readSource(command.processedArgs[0]), processorOptions(flags));
  const wanted = flags.function;
  const missing = wanted?.find((name) => !all.some((report) => report.name === name));
  if (missing !== undefined) throw new CompileError(`the module has no function '${missing}'`);
  const signatures = all.filter(({ name }) => !wanted || (name !== undefined && wanted.includes(name)));
  const isJson = flags.format === 'json';
  writeStandardOutput(isJson ? `${JSON.stringify({ triple, signatures }, undefined, 2)}\n` : signatures.map(describeSignature).join('\n'));
}

function describeSignature(report: SignatureReport): string {
  const { name, caller, type, convention, stackBytes, poppedBytes, returnsAddressIn } = report;
  const callee = name === undefined ? 'a pointer' : symbolName(toByteString(name));
  const rows = [
    ...report.arguments.flatMap((value) =>
      valueRows(value.argument === undefined ? 'result address' : `argument ${value.argument}`, value),
    ),
    ...report.presets.map(({ register, value }) => ['constant', '', '', register, `${value}`]),
    ...report.results.flatMap((value) => valueRows('result', value)),
    ...(returnsAddressIn ? [['result', 'ptr', '', returnsAddressIn, 'the address of the result']] : []),
  ];
  const lines = rows.length === 0 ? ['No arguments or results.'] : aligned([HEADINGS, ...rows]);
  if (stackBytes > 0) lines.push(`${stackBytes} bytes of stack; the callee pops ${poppedBytes || 'none'}.`);
  const title = caller === undefined ? callee : `call of ${callee} in ${symbolName(toByteString(caller))}`;
  return `${title}: ${convention} ${type}\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function valueRows(label: string, { offset, type, widenedTo, mode, parts }: ValueReport): string[][] {
  const head = [
    offset === undefined ? label : `${label} +${offset}`,
    widenedTo ? `${type} in ${widenedTo}` : mode === 'byval' ? 'byval' : type,
  ];
  return parts.map((part, index) => [
    ...(index === 0 ? head : ['', '']),
    mode === 'indirect' || part.bits === 0 ? '' : `${part.firstBit}-${part.firstBit + part.bits - 1}`,
    part.register ?? `stack+${part.stackOffset}`,
    mode === 'indirect' ? 'the address of a copy' : describeCarrier(part),
  ]);
}

function describeCarrier({ type, bits, stackBytes, extension }: PartReport): string {
  const bytes = `${stackBytes} byte${stackBytes === 1 ? '' : 's'}`;
  if (type === undefined) return bytes;
  if (extension === undefined) return type;
  // A slot may hold less than the register that it is loaded into.
  return stackBytes !== undefined && stackBytes * 8 <= bits ? bytes : `${type}, ${EXTENSIONS[extension]}`;
}

function aligned(rows: readonly string[][]): string[] {
  const widths = HEADINGS.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}
