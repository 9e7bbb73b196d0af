/** `tinsel emulate`: runs a kernel of an AMD code object on files. */

import { emulate } from '../api/emulator.ts';
import { readSource, refuseToOverwrite, writeOutput, writeStandardError, writeStandardOutput } from '../node/files.ts';
import { CompileError } from '../support/diagnostics.ts';
import { DEFAULT_MAX_STEPS, DEFAULT_STACK_BYTES, type KernelArgument } from '../tools/emulator/emulate.ts';
import { formatNumbers, isNumberType, NUMBER_TYPES, parseNumbers } from '../tools/emulator/numbers.ts';
import { newCommand, parseArguments } from './command.ts';

interface Flags {
  readonly kernel?: string;
  readonly grid: string;
  readonly block: string;
  readonly dynamicLocal: string;
  readonly stack: string;
  readonly maxSteps: string;
  readonly checks: boolean;
  readonly stats?: boolean;
}

interface Argument {
  readonly passed: KernelArgument;
  /** Runs once the kernel has ended without a fault. */
  readonly finish?: () => void;
}

const MAX_BUFFER_BYTES = 2 ** 31 - 1;
const FORMS = 'in:FILE, out:FILE:BYTES, inout:FROM:TO, print:TYPE:COUNT, local:BYTES or TYPE:NUMBER[,NUMBER...]';

export function main(args: string[]): void {
  const command = newCommand('emulate')
    .argument('<code-object>', 'for gfx940 or gfx942, linked or not')
    .argument('[arguments...]', `each ${FORMS}; the types are ${NUMBER_TYPES.join(', ')}`)
    .option('--kernel <name>', 'the kernel to run, if there are several')
    .requiredOption('--grid <x[,y[,z]]>', 'work-items in all')
    .requiredOption('--block <x[,y[,z]]>', 'work-items in a group')
    .option('--dynamic-local <bytes>', "local memory for HIP's extern __shared__", '0')
    .option('--stack <bytes>', "each lane's stack, if the compiler could not bound it", `${DEFAULT_STACK_BYTES}`)
    .option('--max-steps <count>', 'the instructions that one group may run', `${DEFAULT_MAX_STEPS}`)
    .option('--no-checks', 'let pass what hardware would')
    .option('--stats', 'print how many instructions ran');
  if (!parseArguments(command, args)) return;
  const flags = command.opts<Flags>();
  const [path, texts]: [string, string[]] = [command.processedArgs[0], command.processedArgs[1]];
  const codeObject = readSource(path);
  const outputs = new Set<string>();
  const parsed = texts.map((text) => readArgument(text, path, outputs));
  const { waveInstructions, laneInstructions } = emulate(codeObject, {
    kernel: flags.kernel,
    grid: flags.grid.split(',').map((size) => count(size, '-grid')),
    block: flags.block.split(',').map((size) => count(size, '-block')),
    args: parsed.map(({ passed }) => passed),
    dynamicLocalBytes: count(flags.dynamicLocal, '-dynamic-local'),
    stackBytes: count(flags.stack, '-stack'),
    maxSteps: count(flags.maxSteps, '-max-steps'),
    checks: flags.checks,
  });
  for (const { finish } of parsed) finish?.();
  if (flags.stats) writeStandardError(`${waveInstructions} wave-instructions, ${laneInstructions} lane-instructions\n`);
}

function count(text: string, where: string): number {
  if (!/^(\d+|0x[\da-f]+)$/i.test(text)) throw new CompileError(`'${text}' in ${where} is not a whole number`);
  return Number(text);
}

function zeros(bytes: number, text: string): Uint8Array {
  if (bytes > MAX_BUFFER_BYTES) throw new CompileError(`'${text}' is larger than a buffer may be, ${MAX_BUFFER_BYTES} bytes`);
  return new Uint8Array(bytes);
}

function readArgument(text: string, codeObject: string, outputs: Set<string>): Argument {
  const [, kind = '', rest = ''] = /^([a-z0-9]+):(.+)$/s.exec(text) ?? [];
  // A Windows drive's colon does not separate.
  const [, first, second] = /^(.+?)(?<!^[a-z](?=:\\)):((?:[a-z]:\\)?[^:]+)$/is.exec(rest) ?? [];
  const saved = (bytes: Uint8Array, path: string): Argument => {
    refuseToOverwrite(codeObject, path);
    if (outputs.has(path) && !path.startsWith('/dev/')) throw new CompileError(`two arguments write to '${path}'`);
    outputs.add(path);
    return { passed: bytes, finish: () => writeOutput(path, bytes) };
  };
  if (kind === 'in') return { passed: readSource(rest).bytes };
  if (kind === 'local') return { passed: { local: count(rest, `'${text}'`) } };
  if (isNumberType(kind)) return { passed: { value: parseNumbers(kind, rest.split(',')) } };
  if (kind === 'out' && second) return saved(zeros(count(second, `'${text}'`), text), first);
  if (kind === 'inout' && second) return saved(readSource(first).bytes, second);
  if (kind === 'print' && second && isNumberType(first)) {
    const bytes = zeros((count(second, `'${text}'`) * Number(first.slice(1))) / 8, text);
    return { passed: bytes, finish: () => writeStandardOutput(`${formatNumbers(first, bytes).join(' ')}\n`) };
  }
  throw new CompileError(`the argument '${text}' is not ${FORMS}`);
}
