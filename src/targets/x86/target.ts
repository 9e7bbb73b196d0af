import type { Target } from '../../codegen/target.ts';

export function createX86Target(triple: string): Target {
  throw new Error(triple);
}
