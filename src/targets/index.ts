/** Finds the code generator that a triple names. The command line loads only that one. */
import { findA64Target } from './aarch64/target.ts';
import { findAmdgpuTarget } from './amdgpu/target.ts';
import { findArmTarget } from './arm/target.ts';
import { byFamily, defaultTriple } from './triples.ts';
import { findX86Target } from './x86/target.ts';

export const DEFAULT_TRIPLE = defaultTriple('x86');

export const findTarget = byFamily({ x86: findX86Target, aarch64: findA64Target, arm: findArmTarget, amdgpu: findAmdgpuTarget });
