/** What code generation finds out about each function, for the frame and for the descriptors of kernels. */
import type { McSymbol } from '../../mc/symbols.ts';
import type { MachineFunction } from '../../mir/function.ts';

/** What the hardware hands to a kernel, and a caller to its callee. The scalar ones are in the order of a kernel's registers. */
export const enum Input {
  DispatchPointer = 1 << 0,
  QueuePointer = 1 << 1,
  ArgumentPointer = 1 << 2,
  DispatchId = 1 << 3,
  GroupX = 1 << 4,
  GroupY = 1 << 5,
  GroupZ = 1 << 6,
  ItemX = 1 << 7,
  ItemY = 1 << 8,
  ItemZ = 1 << 9,
  /** The address of the arguments that follow a kernel's own. */
  HiddenArguments = 1 << 10,
}

export class GpuFunction {
  isKernel = false;
  /** A set of `Input`. */
  inputs = 0;
  /** For a kernel: the local memory that it and its callees name. */
  localBytes = 0;
  /** Its own frame, for each lane. */
  stackBytes = 0;
  hasDynamicStack = false;
  readonly callees = new Set<McSymbol>();
  callsIndirectly = false;
}

const records = new WeakMap<McSymbol, GpuFunction>();

export function gpuFunction({ symbol }: Pick<MachineFunction, 'symbol'>): GpuFunction {
  let record = records.get(symbol);
  if (!record) {
    record = new GpuFunction();
    records.set(symbol, record);
  }
  return record;
}
