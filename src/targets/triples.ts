/** Tells which target a triple is for by its first part, without loading any. The target then judges the rest. */
import { CompileError } from '../support/diagnostics.ts';

const FAMILIES = {
  x86: { architecture: /^(x86_64|amd64|i[3-6]86)$/, examples: ['x86_64-unknown-linux-gnu', 'i686-linux-gnu'] },
  aarch64: { architecture: /^(aarch64|arm64)$/, examples: ['aarch64-unknown-linux-gnu', 'arm64-apple-macosx'] },
  arm: { architecture: /^arm(v7[al]?)?$/, examples: ['armv7a-unknown-linux-gnueabihf'] },
  amdgpu: { architecture: /^amdgcn$/, examples: ['amdgcn-amd-amdhsa'] },
};

export type Family = keyof typeof FAMILIES;

/** By the name that `-march` takes: the first part of its triples. */
const ARCHITECTURES: Readonly<Record<string, string>> = {
  'x86-64': 'x86_64',
  x86: 'i686',
  aarch64: 'aarch64',
  arm64: 'arm64',
  arm: 'armv7a',
  amdgcn: 'amdgcn',
};

export function defaultTriple(family: Family): string {
  return FAMILIES[family].examples[0];
}

export function familyOf(triple: string): Family | undefined {
  return (Object.keys(FAMILIES) as Family[]).find((name) => FAMILIES[name].architecture.test(triple.split('-')[0]));
}

/** `triple` with the architecture that `-march` names. For '', the rest is that of the architecture's usual triple. */
export function withArchitecture(triple: string, march: string): string {
  if (!Object.hasOwn(ARCHITECTURES, march)) {
    throw new CompileError(`unknown architecture '${march}'; the choices are ${Object.keys(ARCHITECTURES).join(', ')}`);
  }
  const architecture = ARCHITECTURES[march];
  return (triple || defaultTriple(familyOf(architecture) as Family)).replace(/^[^-]*/, architecture);
}

/** Whether what follows the architecture names Linux, a system with the same ABI, or none. */
export function isElfSystem(triple: string): boolean {
  return /^[^-]*(-(unknown|pc|none|linux|gnu|musl|elf|alpine|redhat|suse|freebsd[\d.]*)?)*$/.test(triple);
}

/** One function that calls that of the triple's family. Each gives undefined for a triple that it does not support. */
export function byFamily<Rest extends unknown[], T>(
  finders: Partial<Record<Family, (triple: string, ...rest: Rest) => T | undefined>>,
): (triple: string, ...rest: Rest) => T {
  const families = Object.keys(finders) as Family[];
  return (triple, ...rest) => {
    const family = familyOf(triple);
    const found = family && finders[family]?.(triple, ...rest);
    if (found) return found;
    const choices = families.flatMap((name) => FAMILIES[name].examples).join(', ');
    throw new CompileError(`unsupported target triple '${triple}'; the choices are ${choices}, and their like`);
  };
}
