/** Where a kernel's arguments lie in the segment that the runtime fills, and how the metadata describes them. */

import { Attr, type AttributeSet } from '../../../ir/attributes.ts';
import type { Body } from '../../../ir/body.ts';
import type { IrFunction } from '../../../ir/globals.ts';
import type { Module } from '../../../ir/module.ts';
import type { Type } from '../../../ir/types.ts';
import type { Argument } from '../../../ir/values.ts';
import { fromByteString } from '../../../support/byte-strings.ts';
import { alignTo } from '../../../support/math.ts';
import { Input } from '../function-info.ts';

export interface ArgumentLayout {
  /** By parameter. One marked `byref` points to its place in the segment. */
  readonly offsets: readonly number[];
  readonly end: number;
  readonly hiddenOffset: number;
  readonly alignment: number;
}

export interface ArgumentSegment {
  readonly size: number;
  readonly alignment: number;
  readonly entries: readonly Entry[];
}

type Entry = Record<string, string | number | boolean>;

const HIDDEN_ALIGNMENT = 8;
const HIDDEN_BYTES = 256;
const SPACE_NAMES = ['generic', 'global', 'region', 'local', 'constant', 'private'];
const COLUMNS = ['name', 'type', 'base_type', 'access_qual', 'type_qual'].map((name) => `kernel_arg_${name}`);
const ACCESSES = ['read_only', 'write_only', 'read_write'];
const QUALIFIERS = ['const', 'restrict', 'volatile', 'pipe'];
const OPAQUE_TYPES = /^(image(?=[123]d)|sampler(?=_t$)|queue(?=_t$))\w*_t$/;

function storedType(module: Module, fn: IrFunction, index: number): Type {
  const attributes = fn.parameterAttributes[index];
  return attributes.has(Attr.ByRef) ? attributes.type : module.types.parameters(fn.valueType)[index];
}

export function layOutArguments(module: Module, fn: IrFunction): ArgumentLayout {
  let end = 0;
  let alignment = 4;
  const offsets = fn.parameterAttributes.map((attributes, index) => {
    const type = storedType(module, fn, index);
    const own = (attributes.has(Attr.ByRef) && attributes.alignment) || module.layout.alignment(type);
    const offset = alignTo(end, own);
    end = offset + module.layout.allocSize(type);
    alignment = Math.max(alignment, own);
    return offset;
  });
  return { offsets, end, hiddenOffset: alignTo(end, HIDDEN_ALIGNMENT), alignment };
}

/** `inputs` is the set that the kernel's code uses. */
export function describeArguments(body: Body, inputs: number): ArgumentSegment {
  const { module, function: fn } = body;
  const { offsets, end, hiddenOffset, alignment } = layOutArguments(module, fn);
  const column = (name: string): readonly string[] => module.metadata.strings(fn.attachments?.get(name));
  const [names, types, baseTypes, accesses, qualifiers] = COLUMNS.map(column);
  const entries = offsets.map((offset, index) => {
    const entry: Entry = { '.offset': offset };
    const name = names[index] ?? body.names.valueName(index as Argument);
    if (!/^\d*$/.test(name)) entry['.name'] = fromByteString(name);
    if (types[index]) entry['.type_name'] = fromByteString(types[index]);
    if (ACCESSES.includes(accesses[index])) entry['.access'] = accesses[index];
    if (qualifiers[index]) for (const word of qualifiers[index].split(' ')) if (QUALIFIERS.includes(word)) entry[`.is_${word}`] = true;
    const opaque = OPAQUE_TYPES.exec(baseTypes[index] ?? '')?.[1];
    describeValue(module, fn, index, entry['.is_pipe'] ? 'pipe' : opaque, entry);
    return entry;
  });
  if (fn.attributes.string('amdgpu-no-implicitarg-ptr') !== undefined && !(inputs & Input.HiddenArguments)) {
    return { size: alignTo(end, 4), alignment, entries };
  }
  const implicit = hiddenArguments(module, fn.attributes, inputs, entries).map(({ kind, offset, size }) => ({
    '.offset': hiddenOffset + offset,
    '.size': size,
    '.value_kind': kind,
  }));
  return { size: hiddenOffset + HIDDEN_BYTES, alignment: Math.max(alignment, HIDDEN_ALIGNMENT), entries: entries.concat(implicit) };
}

function describeValue(module: Module, fn: IrFunction, index: number, opaqueKind: string | undefined, entry: Entry): void {
  const { types, layout } = module;
  const type = storedType(module, fn, index);
  entry['.size'] = layout.allocSize(type);
  entry['.value_kind'] = opaqueKind ?? 'by_value';
  if (opaqueKind || !types.isPointer(type)) return;
  const attributes = fn.parameterAttributes[index];
  const space = SPACE_NAMES[types.addressSpace(type)];
  entry['.value_kind'] = space === 'local' ? 'dynamic_shared_pointer' : 'global_buffer';
  if (space) entry['.address_space'] = space;
  if (space === 'local') entry['.pointee_align'] = attributes.alignment || 1;
  const access = attributes.has(Attr.NoWrite) ? 'read_only' : attributes.has(Attr.NoRead) && 'write_only';
  if (access && attributes.has(Attr.NoAlias)) entry['.actual_access'] = access;
}

interface Hidden {
  readonly kind: string;
  readonly offset: number;
  readonly size: number;
}

const hidden = (name: string, offset: number, size: number): Hidden => ({ kind: `hidden_${name}`, offset, size });
const triple = (name: string, offset: number, size: number): Hidden[] =>
  [...'xyz'].map((axis, index) => hidden(`${name}_${axis}`, offset + index * size, size));
const ALWAYS_HIDDEN = [
  ...triple('block_count', 0, 4),
  ...triple('group_size', 12, 2),
  ...triple('remainder', 18, 2),
  ...triple('global_offset', 40, 8),
  hidden('grid_dims', 64, 2),
];

/** Their places are fixed. The runtime fills only those that are listed, and some of them are costly to provide. */
function hiddenArguments(module: Module, attributes: AttributeSet, inputs: number, own: readonly Entry[]): Hidden[] {
  const lacks = (name: string): boolean => attributes.string(name) === undefined;
  const all = ALWAYS_HIDDEN.slice();
  if (module.metadata.named.has('llvm.printf.fmts')) all.push(hidden('printf_buffer', 72, 8));
  if (lacks('amdgpu-no-hostcall-ptr')) all.push(hidden('hostcall_buffer', 80, 8));
  if (lacks('amdgpu-no-multigrid-sync-arg')) all.push(hidden('multigrid_sync_arg', 88, 8));
  if (lacks('amdgpu-no-heap-ptr')) all.push(hidden('heap_v1', 96, 8));
  if (lacks('amdgpu-no-default-queue')) all.push(hidden('default_queue', 104, 8));
  if (lacks('amdgpu-no-completion-action')) all.push(hidden('completion_action', 112, 8));
  if (own.some((entry) => entry['.address_space'] === 'local')) all.push(hidden('dynamic_lds_size', 120, 4));
  if (lacks('amdgpu-no-queue-ptr') || inputs & Input.QueuePointer) all.push(hidden('queue_ptr', 200, 8));
  return all;
}
