/** `tinsel objdump`: llvm-objdump's flags for disassembly and relocations. */
import { type Command, InvalidArgumentError } from 'commander';
import { readSource, writeStandardError, writeStandardOutput } from '../node/files.ts';
import { CompileError, formatDiagnostic } from '../support/diagnostics.ts';
import { type ObjdumpOptions, objdump } from '../tools/objdump/objdump.ts';
import { choice, collect, commaSeparated, newCommand, parseArguments } from './command.ts';

interface Flags {
  readonly disassemble?: boolean;
  readonly disassembleAll?: boolean;
  readonly disassembleSymbols?: readonly string[];
  readonly disassembleZeroes?: boolean;
  readonly disassemblerOptions?: string;
  readonly x86AsmSyntax: string;
  readonly reloc?: boolean;
  readonly section?: readonly string[];
  readonly startAddress?: number;
  readonly stopAddress?: number;
  readonly showRawInsn: boolean;
  readonly leadingAddr: boolean;
  readonly triple?: string;
  readonly mcpu?: string;
  readonly mattr?: readonly string[];
}

function address(text: string): number {
  if (!/^(\d{1,19}|0x[\da-f]{1,16})$/i.test(text)) throw new InvalidArgumentError('An address is a number such as 4096 or 0x1000.');
  return Number(BigInt.asIntN(64, BigInt(text)));
}

function describeCommand(): Command {
  // To other objdumps, -h means the sections' headers.
  return newCommand('objdump')
    .helpOption('--help', 'print this help')
    .argument('[inputs...]', "ELF files, or archives of them; '-' is standard input", ['a.out'])
    .option('-d, --disassemble', 'disassemble the sections that hold code')
    .option('-D, --disassemble-all', 'disassemble all sections')
    .option('--disassemble-symbols <names>', 'disassemble only these, separated by commas', collect)
    .option('-z, --disassemble-zeroes', 'do not skip runs of zeros')
    .option('-r, --reloc', 'show relocations')
    .option('-j, --section <name>', 'show only this section', collect)
    .option('--start-address <address>', 'disassemble from here', address)
    .option('--stop-address <address>', 'disassemble up to here', address)
    .option('--no-show-raw-insn', "leave out the instructions' bytes")
    .option('--no-leading-addr', 'leave out the addresses')
    .addOption(choice('-M, --disassembler-options <syntax>', 'the syntax on x86', ['att', 'intel'], 'att'))
    .addOption(choice('--x86-asm-syntax <syntax>', 'the same', ['att', 'intel'], 'att'))
    .option('--print-imm-hex', 'print numbers in hexadecimal, as is done anyway')
    .option('--triple <triple>', "the target, instead of the file's")
    .option('--mcpu <name>', "the processor, instead of the file's")
    .option('--mattr <features>', 'features to add or remove, such as +lse', collect);
}

export function main(args: string[]): void {
  const command = describeCommand();
  // Letters may be joined, as in -dr.
  const separate = args.flatMap((arg) => (/^-[dDrz]{2,}$/.test(arg) ? [...arg.slice(1)].map((letter) => `-${letter}`) : arg));
  if (!parseArguments(command, separate)) return;
  const flags = command.opts<Flags>();
  const options: ObjdumpOptions = {
    disassemble: flags.disassembleAll ? 'all' : flags.disassemble || flags.disassembleSymbols ? 'code' : 'none',
    relocations: flags.reloc,
    sections: flags.section,
    symbols: commaSeparated(flags.disassembleSymbols ?? []),
    startAddress: flags.startAddress,
    stopAddress: flags.stopAddress,
    showZeros: flags.disassembleZeroes,
    hideBytes: !flags.showRawInsn,
    hideAddresses: !flags.leadingAddr,
    intelSyntax: flags.disassemblerOptions === 'intel' || flags.x86AsmSyntax === 'intel',
    triple: flags.triple,
    cpu: flags.mcpu,
    features: flags.mattr?.join(),
  };
  if (options.disassemble === 'none' && !options.relocations)
    throw new CompileError('say what to show: -d for code, or -r for relocations');
  for (const input of command.processedArgs[0] as string[]) {
    for (const warning of objdump(readSource(input), options, writeStandardOutput))
      writeStandardError(formatDiagnostic('warning', warning));
  }
}
