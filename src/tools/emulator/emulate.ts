/** Runs a kernel of an AMD code object, as the runtime and the command processor would launch it. */
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import { Code } from '../../targets/amdgpu/mc/codes.ts';
import { buildArguments, type Geometry, type KernelArgument, storeInteger } from './arguments.ts';
import { type Kernel, loadKernel } from './code-object.ts';
import { Group } from './group.ts';
import { AddressSpace, PRIVATE_APERTURE, type Region, SHARED_APERTURE } from './memory/address-space.ts';
import { LANES, type Wave } from './wave.ts';

export type { KernelArgument } from './arguments.ts';

export interface Launch {
  /** May be left out if the code object has only one. */
  readonly kernel?: string;
  /** Work-items in all, along one to three axes. The last group of an axis may be partial. */
  readonly grid: readonly number[];
  /** Work-items in a group. */
  readonly block: readonly number[];
  readonly args: readonly KernelArgument[];
  /** Local memory after the kernel's own, for HIP's `extern __shared__`. */
  readonly dynamicLocalBytes?: number;
  /** Each lane's extra private memory, for a kernel with recursion, indirect calls or `alloca`. */
  readonly stackBytes?: number;
  /** False lets pass what hardware would. An address outside all buffers still stops the run. */
  readonly checks?: boolean;
  /** The instructions that the waves of one group may run between them. */
  readonly maxSteps?: number;
}

export interface Statistics {
  readonly waveInstructions: number;
  /** A vector instruction counts once for each active lane, and a scalar one once. */
  readonly laneInstructions: number;
}

export const DEFAULT_MAX_STEPS = 20_000_000;
export const DEFAULT_STACK_BYTES = 16384;
const AXES = ['x', 'y', 'z'] as const;
const MAX_GROUP_SIZE = 1024;
const MAX_LOCAL_BYTES = 65536;
const MAX_SCRATCH_BYTES = 131072;

/** Buffers among the arguments change in place. Bad input, and any fault of the kernel, throws a `CompileError`. */
export function emulate(codeObject: Source, launch: Launch): Statistics {
  const { checks = true, maxSteps = DEFAULT_MAX_STEPS, dynamicLocalBytes = 0, stackBytes = DEFAULT_STACK_BYTES } = launch;
  const sizes = [dynamicLocalBytes, stackBytes, ...launch.args.map((argument) => ('local' in argument ? argument.local : 0))];
  if (![maxSteps, ...sizes].every((size) => Number.isSafeInteger(size) && size >= 0)) {
    throw new CompileError('sizes of memory and the step limit must be whole numbers');
  }
  const memory = new AddressSpace();
  const kernel = loadKernel(codeObject, launch.kernel, memory);
  const { descriptor } = kernel;
  const geometry = geometryOf(launch, kernel);
  const queue = memory.addConstant('the queue', queueBytes()).base;
  const { bytes, localBytes } = buildArguments(kernel, launch.args, geometry, memory, { dynamicBytes: dynamicLocalBytes, queue });
  const scratchBytes = alignTo(descriptor.get('private_segment_fixed_size') + (descriptor.get('uses_dynamic_stack') ? stackBytes : 0), 4);
  if (localBytes > MAX_LOCAL_BYTES) throw new CompileError(`a group needs ${localBytes} bytes of local memory, but has ${MAX_LOCAL_BYTES}`);
  if (scratchBytes > MAX_SCRATCH_BYTES) {
    throw new CompileError(`a lane needs ${scratchBytes} bytes of private memory, but has ${MAX_SCRATCH_BYTES}`);
  }
  const segment = memory.addConstant('the kernel arguments', bytes);
  const packet = memory.addConstant('the dispatch packet', packetBytes(kernel, geometry, segment.base, localBytes, scratchBytes));
  const userSgprs = userRegisters(kernel, packet.base, queue, segment, scratchBytes);

  const usable = descriptor.get('enable_private_segment') ? scratchBytes : 0;
  const group = new Group({ kernel, memory, image: kernel.image, localBytes, scratchBytes: usable, checks, maxSteps });
  const { grid, block } = geometry;
  for (let z = 0; z * block[2] < grid[2]; z++) {
    for (let y = 0; y * block[1] < grid[1]; y++) {
      for (let x = 0; x * block[0] < grid[0]; x++) {
        const id = [x, y, z];
        const size = id.map((index, axis) => Math.min(block[axis], grid[axis] - index * block[axis]));
        group.run(id, Math.ceil(product(size) / LANES), (wave) => prepareWave(wave, userSgprs, id, size));
      }
    }
  }
  return { waveInstructions: group.waveInstructions, laneInstructions: group.laneInstructions };
}

function product(sizes: readonly number[]): number {
  return sizes.reduce((a, b) => a * b);
}

function geometryOf(launch: Launch, { name, maxGroupSize = MAX_GROUP_SIZE, requiredBlock }: Kernel): Geometry {
  const [grid, block] = (['grid', 'block'] as const).map((what) => {
    const sizes = launch[what];
    if (sizes.length < 1 || sizes.length > 3 || !sizes.every((size) => Number.isInteger(size) && size >= 1 && size < 2 ** 32)) {
      throw new CompileError(`the ${what} must be one to three sizes, each from 1 to ${2 ** 32 - 1}`);
    }
    return [...sizes, 1, 1].slice(0, 3);
  });
  const limit = Math.min(maxGroupSize, MAX_GROUP_SIZE);
  if (requiredBlock?.some((size, axis) => size !== block[axis])) {
    throw new CompileError(`the kernel '${name}' requires a block of ${requiredBlock.join(',')}, not ${block.join(',')}`);
  }
  if (product(block) > limit) throw new CompileError(`the kernel '${name}' allows ${limit} work-items in a group, not ${product(block)}`);
  return { grid, block, dimensions: Math.max(launch.grid.length, launch.block.length) };
}

/** Of the runtime's queue, code reads only the apertures. */
function queueBytes(): Uint8Array {
  const bytes = new Uint8Array(256);
  storeInteger(bytes, 0x40, 4, SHARED_APERTURE);
  storeInteger(bytes, 0x44, 4, PRIVATE_APERTURE);
  return bytes;
}

/** HSA's kernel dispatch packet. */
function packetBytes(kernel: Kernel, geometry: Geometry, segment: number, localBytes: number, scratchBytes: number): Uint8Array {
  const bytes = new Uint8Array(64);
  const dispatchType = 2;
  storeInteger(bytes, 0, 2, dispatchType);
  storeInteger(bytes, 2, 2, geometry.dimensions);
  for (let axis = 0; axis < 3; axis++) {
    storeInteger(bytes, 4 + 2 * axis, 2, geometry.block[axis]);
    storeInteger(bytes, 12 + 4 * axis, 4, geometry.grid[axis]);
  }
  storeInteger(bytes, 24, 4, scratchBytes);
  storeInteger(bytes, 28, 4, localBytes);
  storeInteger(bytes, 32, 8, kernel.image.base + kernel.descriptorAddress);
  storeInteger(bytes, 40, 8, segment);
  return bytes;
}

/** The first scalar registers, which are the same in every wave. */
function userRegisters({ descriptor }: Kernel, packet: number, queue: number, segment: Region, scratchBytes: number): number[] {
  const pair = (address: number): number[] => [address | 0, Math.floor(address / 2 ** 32)];
  const choices = [
    ['dispatch_ptr', pair(packet)],
    ['queue_ptr', pair(queue)],
    ['kernarg_segment_ptr', pair(segment.base)],
    ['dispatch_id', pair(0)],
    ['private_segment_size', [scratchBytes]],
  ] as const;
  const words = choices.flatMap(([name, values]) => (descriptor.get(`user_sgpr_${name}`) ? values : []));
  const first = descriptor.get('user_sgpr_kernarg_preload_offset');
  for (let word = first; word < first + descriptor.get('user_sgpr_kernarg_preload_length'); word++) {
    words.push(4 * word < segment.size ? segment.view.getInt32(4 * word, true) : 0);
  }
  return words.slice(0, descriptor.get('user_sgpr_count'));
}

function prepareWave(wave: Wave, userSgprs: readonly number[], id: readonly number[], size: readonly number[]): void {
  const { descriptor } = wave.group.kernel;
  const items = product(size);
  wave.scalars.set(userSgprs);
  let next = descriptor.get('user_sgpr_count');
  for (let axis = 0; axis < 3; axis++) if (descriptor.get(`system_sgpr_workgroup_id_${AXES[axis]}`)) wave.scalars[next++] = id[axis];
  if (descriptor.get('system_sgpr_workgroup_info')) wave.scalars[next] = (wave.index === 0 ? 1 << 31 : 0) | Math.ceil(items / LANES);

  const count = Math.min(items - wave.index * LANES, LANES);
  const axes = descriptor.get('system_vgpr_workitem_id') + 1;
  const ids = wave.vector(Code.Vgpr);
  wave.setPair(Code.Exec, 2 ** Math.min(count, 32) - 1, 2 ** Math.max(count - 32, 0) - 1);
  for (let lane = 0, item = wave.index * LANES; lane < count; lane++, item++) {
    const row = Math.floor(item / size[0]);
    ids[lane] = ((item % size[0]) | ((row % size[1]) << 10) | (Math.floor(row / size[1]) << 20)) & ~(-1 << (10 * Math.min(axes, 3)));
  }
}
