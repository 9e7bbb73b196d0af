/** What the hardware and the runtime must know to launch one kernel: its descriptor, and its entry in the metadata. */

import type { Body } from '../../../ir/body.ts';
import type { IrFunction } from '../../../ir/globals.ts';
import type { Module } from '../../../ir/module.ts';
import { TypeKind } from '../../../ir/types.ts';
import type { Constant } from '../../../ir/values.ts';
import { fromByteString } from '../../../support/byte-strings.ts';
import { alignTo } from '../../../support/math.ts';
import { type GpuFunction, Input } from '../function-info.ts';
import { KernelDescriptor, type KernelSetting } from '../mc/descriptor.ts';
import type { Gpu } from '../mc/gpu.ts';
import type { Metadata, MetadataMap } from '../mc/metadata.ts';
import { describeArguments } from './arguments.ts';
import { laneRegisterBudget, MAX_STACK_BYTES, maxGroupSize } from './occupancy.ts';
import type { Resources } from './resources.ts';

export interface Launch {
  readonly descriptor: KernelDescriptor;
  readonly metadata: MetadataMap;
}

const SWITCHES: readonly (readonly [Input, KernelSetting])[] = [
  [Input.DispatchPointer, 'user_sgpr_dispatch_ptr'],
  [Input.QueuePointer, 'user_sgpr_queue_ptr'],
  [Input.ArgumentPointer, 'user_sgpr_kernarg_segment_ptr'],
  [Input.DispatchId, 'user_sgpr_dispatch_id'],
  [Input.GroupX, 'system_sgpr_workgroup_id_x'],
  [Input.GroupY, 'system_sgpr_workgroup_id_y'],
  [Input.GroupZ, 'system_sgpr_workgroup_id_z'],
];
const GROUP_IDS = [Input.GroupX, Input.GroupY, Input.GroupZ];
const KEEP_DENORMALS = 3;
const ACCUMULATOR_GRANULE = 4;
/** What a function from elsewhere may use, if it was compiled for groups of any size. */
const UNKNOWN_CALLEE = { sgprs: 102, vgprs: 128, agprs: 64 };
const INTEGER_NAMES: Readonly<Record<number, string>> = { 8: 'char', 16: 'short', 32: 'int', 64: 'long' };

export function describeLaunch(gpu: Gpu, body: Body, name: string, info: GpuFunction, resources: Resources): Launch {
  const { module, function: fn } = body;
  const { inputs } = info;
  const segment = describeArguments(body, inputs);
  const descriptor = new KernelDescriptor(gpu);
  for (const [input, setting] of SWITCHES) descriptor.set(setting, Number((inputs & input) !== 0));
  const initialSgprs = descriptor.get('user_sgpr_count') + GROUP_IDS.filter((input) => inputs & input).length;

  const budget = laneRegisterBudget(fn.attributes);
  const unknown = resources.callsUnknown ? UNKNOWN_CALLEE : { sgprs: 0, vgprs: 0, agprs: 0 };
  const sgprs = Math.max(resources.sgprs, unknown.sgprs, initialSgprs);
  const vgprs = Math.max(resources.vgprs, Math.min(unknown.vgprs, budget - alignTo(resources.agprs, ACCUMULATOR_GRANULE)), 1);
  const firstAgpr = alignTo(vgprs, ACCUMULATOR_GRANULE);
  const agprs = Math.max(resources.agprs, Math.min(unknown.agprs, budget - firstAgpr));
  const laneRegisters = agprs > 0 ? firstAgpr + agprs : vgprs;
  if (laneRegisters > budget) {
    const limit = `a group of ${maxGroupSize(fn.attributes)} work-items has ${budget} for each`;
    throw module.error(fn.offset, `this kernel and what it calls need ${laneRegisters} vector registers, but ${limit}`);
  }
  const { stackBytes, hasDynamicStack } = resources;
  if (stackBytes > MAX_STACK_BYTES) {
    throw module.error(fn.offset, `this kernel and what it calls need ${stackBytes} bytes of stack, but the limit is ${MAX_STACK_BYTES}`);
  }

  descriptor
    .set('group_segment_fixed_size', info.localBytes)
    .set('private_segment_fixed_size', stackBytes)
    .set('kernarg_size', segment.size)
    .set('uses_dynamic_stack', Number(hasDynamicStack))
    .set('enable_private_segment', Number(hasDynamicStack || stackBytes > 0))
    .set('system_vgpr_workitem_id', inputs & Input.ItemZ ? 2 : inputs & Input.ItemY ? 1 : 0)
    .set('next_free_vgpr', laneRegisters)
    .set('next_free_sgpr', sgprs)
    .set('accum_offset', firstAgpr)
    .set('reserve_vcc', Number(resources.usesVcc || resources.callsUnknown))
    .set('float_denorm_mode_32', KEEP_DENORMALS);
  const metadata = forRuntime({
    '.name': name,
    '.symbol': `${name}.kd`,
    '.args': segment.entries,
    '.kernarg_segment_size': segment.size,
    '.kernarg_segment_align': segment.alignment,
    '.group_segment_fixed_size': info.localBytes,
    '.private_segment_fixed_size': stackBytes,
    '.uses_dynamic_stack': hasDynamicStack,
    '.wavefront_size': gpu.isWave32 ? 32 : 64,
    '.sgpr_count': sgprs + descriptor.extraSgprs(),
    '.vgpr_count': laneRegisters,
    '.agpr_count': agprs,
    '.max_flat_workgroup_size': maxGroupSize(fn.attributes),
    ...sourceAttributes(module, fn),
  });
  return { descriptor, metadata };
}

function forRuntime(fields: Readonly<Record<string, Metadata | undefined>>): MetadataMap {
  const map: Record<string, Metadata> = {};
  for (const key in fields) {
    const value = fields[key];
    if (value !== undefined) map[key] = typeof value === 'string' ? fromByteString(value) : value;
  }
  return map;
}

/** What the program said about the kernel, which the runtime reports or enforces. */
function sourceAttributes(module: Module, { attributes, attachments }: IrFunction): Record<string, Metadata | undefined> {
  const { metadata } = module;
  const sizes = (name: string): readonly number[] | undefined => {
    const numbers = metadata.integers(attachments?.get(name));
    return numbers.length === 3 ? numbers : undefined;
  };
  const version = metadata.integers(metadata.named.get('opencl.ocl.version')?.[0]).slice(0, 2);
  const hint = attachments?.get('vec_type_hint');
  const kind = ['init', 'fini'].find((each) => attributes.string(`device-${each}`) !== undefined);
  return {
    '.language': version.length === 2 ? 'OpenCL C' : undefined,
    '.language_version': version.length === 2 ? version : undefined,
    '.reqd_workgroup_size': sizes('reqd_work_group_size'),
    '.workgroup_size_hint': sizes('work_group_size_hint'),
    '.vec_type_hint':
      hint === undefined ? undefined : typeHint(module, metadata.node(hint).operands[0], metadata.integers(hint).at(-1) === 1),
    '.uniform_work_group_size': attributes.string('uniform-work-group-size') === 'true' ? 1 : undefined,
    '.device_enqueue_symbol': attributes.string('runtime-handle'),
    '.kind': kind,
  };
}

/** The type of `sample` as OpenCL spells it. */
function typeHint({ types, constants }: Module, sample: unknown, isSigned: boolean): string | undefined {
  if (typeof sample !== 'number') return undefined;
  const type = constants.type(sample as Constant);
  const scalar = types.scalar(type);
  const name = types.isInteger(scalar) ? `${isSigned ? '' : 'u'}${INTEGER_NAMES[types.bits(scalar)] ?? 'int'}` : types.format(scalar);
  return types.kind(type) === TypeKind.Vector ? `${name}${types.count(type)}` : name;
}
