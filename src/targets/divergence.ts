/** Finds the rules of divergence for a triple, without loading its code generator. */
import type { IrDivergenceRules } from '../ir/uniformity.ts';
import { CompileError } from '../support/diagnostics.ts';
import { IR_DIVERGENCE } from './amdgpu/ir-divergence.ts';

export const DEFAULT_GPU_TRIPLE = 'amdgcn-amd-amdhsa';

export function findDivergenceRules(triple: string): IrDivergenceRules {
  if (/^amdgcn(-|$)/.test(triple)) return IR_DIVERGENCE;
  throw new CompileError(`'${triple}' is not a GPU that Tinsel knows; uniformity is analysed for ${DEFAULT_GPU_TRIPLE}`);
}
