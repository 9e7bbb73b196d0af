import type { Subtarget } from '../../codegen/target.ts';
import type { Gpu } from './mc/gpu.ts';

export interface GpuSubtarget extends Subtarget {
  readonly gpu: Gpu;
  /** Why no instructions can be selected for this processor, or ''. Its calls can be lowered all the same. */
  readonly refusal: string;
}
