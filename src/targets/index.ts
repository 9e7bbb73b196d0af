/** Finds the target that a triple names. */

import type { Target } from '../codegen/target.ts';
import { buildVersionOf } from '../object/macho/platforms.ts';
import { CompileError } from '../support/diagnostics.ts';
import { createA64Target } from './aarch64/target.ts';
import { createAmdgpuTarget } from './amdgpu/target.ts';
import { createArmTarget } from './arm/target.ts';
import { createX86Assembly } from './x86/assembly.ts';
import { createX86Target } from './x86/target.ts';

export const DEFAULT_TRIPLE = 'x86_64-unknown-linux-gnu';

/** By the name that `-march` takes: the first part of its triples. */
const ARCHITECTURES: Readonly<Record<string, string>> = {
  'x86-64': 'x86_64',
  x86: 'i686',
  aarch64: 'aarch64',
  arm64: 'arm64',
  arm: 'armv7a',
  amdgcn: 'amdgcn',
};

/** `triple` with the architecture that `-march` names. */
export function withArchitecture(triple: string, march: string): string {
  if (!Object.hasOwn(ARCHITECTURES, march)) {
    throw new CompileError(`unknown architecture '${march}'; the choices are ${Object.keys(ARCHITECTURES).join(', ')}`);
  }
  return triple.replace(/^[^-]*/, ARCHITECTURES[march]);
}

export function findTarget(triple: string): Target {
  if (/^(x86_64|amd64|i[3-6]86(?=.*-linux))(-(unknown|pc|none|linux|gnu|musl|elf|alpine|redhat|suse|freebsd[\d.]*)?)*$/.test(triple))
    return findX86Target(triple, !triple.startsWith('i'));
  if (/^(aarch64|arm64)(-(unknown|pc|none|linux|gnu|musl|elf|alpine|redhat|suse|freebsd[\d.]*)?)*$/.test(triple))
    return createA64Target(triple);
  if (/^armv7[al]?(-(unknown|none|linux|alpine|suse))*-(gnu|musl)?eabi(hf)?$/.test(triple)) return createArmTarget(triple);
  if (/^amdgcn-(amd|unknown)?-amdhsa(-(opencl|unknown)?)?$/.test(triple)) return createAmdgpuTarget(triple);
  const apple = buildVersionOf(/^(?:aarch64|arm64)-apple-(.*?)(?:-elf|-macho)?$/.exec(triple)?.[1] ?? '');
  if (apple) return createA64Target(triple, apple);
  throw new CompileError(
    `unsupported target triple '${triple}'; Tinsel compiles for x86_64-linux-gnu, i686-linux-gnu, aarch64-linux-gnu, ` +
      'arm64-apple-macosx, armv7a-linux-gnueabihf and amdgcn-amd-amdhsa',
  );
}

function findX86Target(triple: string, is64Bit: boolean): Target {
  return { ...createX86Target(triple, is64Bit), createAssembly: (host) => createX86Assembly(host, is64Bit) };
}
