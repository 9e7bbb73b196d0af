/** Fills a kernel's argument segment: the caller's arguments, where the metadata puts them, and then the hidden ones. */
import { CompileError } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import type { Kernel, Parameter } from './code-object.ts';
import { plural } from './fault.ts';
import { type AddressSpace, PRIVATE_APERTURE, SHARED_APERTURE } from './memory/address-space.ts';

/** A buffer that the kernel works on in place, bytes passed by value, or the size of a piece of local memory. */
export type KernelArgument = ArrayBufferView | { readonly value: ArrayBufferView } | { readonly local: number };

export interface Geometry {
  /** Work-items in all, and in a group, along x, y and z. */
  readonly grid: readonly number[];
  readonly block: readonly number[];
  /** How many of those the caller gave. */
  readonly dimensions: number;
}

const LOCAL_POINTER = 'dynamic_shared_pointer';
const BUFFER = 'global_buffer';
const BY_VALUE = 'by_value';
const DESCRIPTIONS: Record<string, string> = { [LOCAL_POINTER]: 'local memory', [BUFFER]: 'a buffer' };
/** Scalar loads may run on past the last argument, as far as the hardware's allocation does. */
const SEGMENT_GRANULE = 64;
const WIDEST_ALIGNMENT = 16;

function shapeOf(argument: KernelArgument): Pick<Parameter, 'kind' | 'size'> {
  if (ArrayBuffer.isView(argument)) return { kind: BUFFER, size: 8 };
  return 'local' in argument ? { kind: LOCAL_POINTER, size: 4 } : { kind: BY_VALUE, size: argument.value.byteLength };
}

function describe({ kind, size }: Pick<Parameter, 'kind' | 'size'>): string {
  return DESCRIPTIONS[kind] ?? (kind === BY_VALUE ? `a value of ${plural(size, 'byte')}` : `of the kind '${kind}'`);
}

/** For assembly without metadata: each argument at its natural alignment. */
function naturalLayout(args: readonly KernelArgument[]): Parameter[] {
  let end = 0;
  return args.map(shapeOf).map(({ kind, size }) => {
    const offset = alignTo(end, Math.min(size & -size, WIDEST_ALIGNMENT) || 1);
    end = offset + size;
    return { kind, size, offset, alignment: WIDEST_ALIGNMENT };
  });
}

/** The services of a runtime, such as `printf` and the heap, get a null pointer. */
function hiddenValue(kind: string, { grid, block, dimensions }: Geometry, dynamicBytes: number, queue: number): number {
  const axis = 'xyz'.indexOf(kind[kind.length - 1]);
  if (kind.startsWith('hidden_block_count_')) return Math.floor(grid[axis] / block[axis]);
  if (kind.startsWith('hidden_group_size_')) return block[axis];
  if (kind.startsWith('hidden_remainder_')) return grid[axis] % block[axis];
  const others: Record<string, number> = {
    hidden_grid_dims: dimensions,
    hidden_dynamic_lds_size: dynamicBytes,
    hidden_private_base: PRIVATE_APERTURE,
    hidden_shared_base: SHARED_APERTURE,
    hidden_queue_ptr: queue,
  };
  return others[kind] ?? 0;
}

export function storeInteger(bytes: Uint8Array, offset: number, size: number, value: number): void {
  for (let i = 0; i < size; i++) bytes[offset + i] = Math.floor(value / 256 ** i) % 256;
}

export interface ArgumentSegment {
  readonly bytes: Uint8Array;
  /** The group's local memory: the kernel's own, the dynamic part, and the arguments'. */
  readonly localBytes: number;
}

export function buildArguments(
  kernel: Kernel,
  args: readonly KernelArgument[],
  geometry: Geometry,
  memory: AddressSpace,
  { dynamicBytes, queue }: { dynamicBytes: number; queue: number },
): ArgumentSegment {
  const parameters = kernel.parameters ?? naturalLayout(args);
  const explicit = parameters.filter(({ kind }) => !kind.startsWith('hidden_'));
  if (explicit.length !== args.length) {
    throw new CompileError(`the kernel '${kernel.name}' takes ${plural(explicit.length, 'argument')}, not ${args.length}`);
  }
  const end = Math.max(kernel.descriptor.get('kernarg_size'), 1, ...parameters.map(({ offset, size }) => offset + size));
  const bytes = new Uint8Array(alignTo(end, SEGMENT_GRANULE));
  const fixedBytes = kernel.descriptor.get('group_segment_fixed_size');
  let localBytes = fixedBytes + dynamicBytes;

  args.forEach((argument, index) => {
    const parameter = explicit[index];
    const { offset, size } = parameter;
    const given = shapeOf(argument);
    // A number may stand for a pointer, such as a null one.
    if (given.size !== size || (given.kind !== parameter.kind && !(given.kind === BY_VALUE && parameter.kind === BUFFER))) {
      throw new CompileError(`argument ${index + 1} of '${kernel.name}' is ${describe(parameter)}, not ${describe(given)}`);
    }
    if (ArrayBuffer.isView(argument)) storeInteger(bytes, offset, size, memory.addBuffer(`argument ${index + 1}`, argument).base);
    else if ('value' in argument) bytes.set(new Uint8Array(argument.value.buffer, argument.value.byteOffset, size), offset);
    else {
      const start = alignTo(localBytes, parameter.alignment);
      storeInteger(bytes, offset, size, start);
      localBytes = start + argument.local;
    }
  });
  for (const { kind, offset, size } of parameters) {
    if (kind.startsWith('hidden_')) storeInteger(bytes, offset, size, hiddenValue(kind, geometry, localBytes - fixedBytes, queue));
  }
  return { bytes, localBytes };
}
