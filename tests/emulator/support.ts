/** Builds code objects for the emulator's tests, with LLVM's llc or with Tinsel. */
import { readFileSync } from 'node:fs';
import type { TestContext } from 'vitest';
import { ElfFile } from '../../src/object/elf/reader.ts';
import { link } from '../../src/object/link/linker.ts';
import { amdgpuLinkRules } from '../../src/targets/amdgpu/linking.ts';
import { mustRun, requireTool, scratchFile, TINSEL } from '../support/tools.ts';

/** The environment may choose other compilers, such as `llc-19`, another level, and other random numbers. */
export const COMPILERS = (process.env.COMPILERS ?? 'llc,tinsel').split(',');
export const LEVEL = process.env.LEVEL ?? '-O2';
export const SEED = Number(process.env.SEED ?? 1);

export function objectFile(context: TestContext, compiler: string, ir: string, flags: readonly string[] = []): string {
  const command = compiler === 'tinsel' ? [...TINSEL, 'llc', '-verify-machineinstrs'] : [requireTool(context, compiler)];
  const output = scratchFile('kernel.o', '');
  mustRun([...command, '-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx942', ...flags, '-filetype=obj', '-o', output], { input: ir });
  return output;
}

export function linked(paths: readonly string[]): Uint8Array {
  const objects = paths.map((name) => new ElfFile({ name, bytes: new Uint8Array(readFileSync(name)) }));
  return link(amdgpuLinkRules(), objects, [], { shared: true, bindsLocally: true });
}

export function codeObject(context: TestContext, compiler: string, ir: string, flags: readonly string[] = []) {
  return { name: 'kernel.o', bytes: linked([objectFile(context, compiler, ir, flags)]) };
}
