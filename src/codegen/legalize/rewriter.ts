import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';

export interface Rewriter {
  readonly fn: MachineFunction;
  readonly builder: Builder;
}
