/** Tinsel's own assembler and linker turn the harness, and snippets, into machine code. */
import { assembleFile } from '../../mc/assembler/file.ts';
import { ElfFile } from '../../object/elf/reader.ts';
import { link } from '../../object/link/linker.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { x86LinkRules } from '../../targets/x86/linking.ts';
import { X86AsmTarget } from '../../targets/x86/mc/parser.ts';
import HARNESS_TEXT from './harness.s' with { type: 'text' };
import { HARNESS_SYMBOLS } from './protocol.ts';

export function textSource(name: string, text: string): Source {
  return { name, bytes: new TextEncoder().encode(text) };
}

function assemble(source: Source, definitions: readonly string[]): Source {
  const request = { target: new X86AsmTarget(true), showEncoding: false, definitions, findFile: () => undefined };
  const { output, errors } = assembleFile(source, { ...request, fileType: 'obj' });
  if (!output) throw errors[0];
  return { name: source.name, bytes: output, binary: true };
}

export function assembleCode(source: Source): Uint8Array {
  const object = new ElfFile(assemble(source, []));
  const [relocation] = object.relocationTables().flatMap((table) => object.relocations(table));
  if (relocation) {
    const { name, section } = object.symbols()[relocation.symbol];
    throw new CompileError(`${source.name} refers to '${name || section?.name}', but a snippet can name only its own labels`);
  }
  const bytes = object.section('.text')?.bytes;
  if (!bytes?.length) throw new CompileError(`${source.name} holds no instruction`);
  return bytes;
}

/** A static executable at a random address, so that no block can know where the harness is, or meet it but by a rare chance. */
export function buildHarness(): Uint8Array {
  const address = 2 ** 46 + 2 ** 16 * Math.floor(Math.random() * 2 ** 28);
  const object = new ElfFile(assemble(textSource('harness.s', HARNESS_TEXT), HARNESS_SYMBOLS));
  return link(x86LinkRules(), [object], [], { isStatic: true, address });
}
