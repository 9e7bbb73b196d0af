/** Finds the rules for linking a processor's objects. */
import type { ElfFile } from '../object/elf/reader.ts';
import type { LinkRules } from '../object/link/rules.ts';
import { CompileError } from '../support/diagnostics.ts';
import { a64LinkRules } from './aarch64/linking.ts';
import { amdgpuLinkRules } from './amdgpu/linking.ts';
import { x86LinkRules } from './x86/linking.ts';

export function findLinkRules({ machine, wordBytes, source }: ElfFile): LinkRules {
  const all = [x86LinkRules(), a64LinkRules(), amdgpuLinkRules()];
  const rules = all.find((other) => other.machine === machine && wordBytes === 8);
  if (!rules) throw new CompileError(`cannot link '${source.name}': Tinsel links only for ${all.map(({ name }) => name).join(', ')}`);
  return rules;
}
