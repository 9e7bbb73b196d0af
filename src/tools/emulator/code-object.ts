/** Loads a code object into the address space, and reads what its descriptor and metadata say about one kernel. */
import { ElfSymbolType, FileType, SegmentFlag, SegmentType } from '../../object/elf/constants.ts';
import { ElfFile, type ElfSegment, type ElfSymbol } from '../../object/elf/reader.ts';
import { link } from '../../object/link/linker.ts';
import { fromByteString } from '../../support/byte-strings.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { isPowerOfTwo } from '../../support/math.ts';
import { amdgpuLinkRules } from '../../targets/amdgpu/linking.ts';
import {
  DESCRIPTOR_BYTES,
  ENTRY_OFFSET,
  type KernelDescriptor,
  type KernelSetting,
  readDescriptor,
} from '../../targets/amdgpu/mc/descriptor.ts';
import { findGpu, type Gpu, processorOf, Setting } from '../../targets/amdgpu/mc/gpu.ts';
import { isMap, readMetadata } from '../../targets/amdgpu/mc/metadata.ts';
import type { AddressSpace, Region } from './memory/address-space.ts';
import { Mode } from './wave.ts';

export interface Parameter {
  /** The metadata's `.value_kind`. */
  readonly kind: string;
  readonly offset: number;
  readonly size: number;
  /** Of the local memory that it points to. */
  readonly alignment: number;
}

/** Addresses count from the start of the image. */
export interface Kernel {
  readonly name: string;
  readonly gpu: Gpu;
  readonly image: Region;
  readonly code: { readonly start: number; readonly end: number };
  /** In order of address. */
  readonly functions: readonly { readonly name: string; readonly address: number }[];
  readonly descriptor: KernelDescriptor;
  readonly descriptorAddress: number;
  readonly entry: number;
  /** The MODE register's first value. */
  readonly mode: number;
  readonly sgprs: number;
  readonly vgprs: number;
  readonly agprs: number;
  /** The code must be right with XNACK on, and with ECC on. */
  readonly replaysLoads: boolean;
  readonly correctsErrors: boolean;
  /** These come from the metadata, which assembly may lack. */
  readonly parameters: readonly Parameter[] | undefined;
  readonly maxGroupSize: number | undefined;
  readonly requiredBlock: readonly number[] | undefined;
}

const PROCESSORS = ['gfx940', 'gfx942'];
const DESCRIPTOR_SUFFIX = '.kd';
/** A kernel with preloaded arguments starts with code for firmware that does not preload them. */
const PRELOAD_HEADER_BYTES = 256;
const MAX_IMAGE_BYTES = 2 ** 30;
const MAX_ARGUMENT_BYTES = 2 ** 20;
const MODE_FIELDS = {
  float_round_mode_32: Mode.Round32,
  float_round_mode_16_64: Mode.Round16And64,
  float_denorm_mode_32: Mode.Denormal32,
  float_denorm_mode_16_64: Mode.Denormal16And64,
  dx10_clamp: Mode.Dx10Clamp,
  ieee_mode: Mode.Ieee,
  fp16_overflow: Mode.HalfOverflow,
};

function damaged({ source }: ElfFile, problem: string): CompileError {
  return new CompileError(`cannot load '${source.name}': ${problem}`);
}

function open(source: Source): ElfFile {
  const rules = amdgpuLinkRules();
  const file = new ElfFile(source);
  if (file.machine !== rules.machine || file.wordBytes !== 8) throw damaged(file, 'it is not for AMDGPU');
  if (file.type !== FileType.Relocatable) return file;
  return new ElfFile({ name: source.name, bytes: link(rules, [file], [], { shared: true, bindsLocally: true }) });
}

const endOf = ({ address, memorySize, bytes }: ElfSegment): number => address + Math.max(memorySize, bytes.length);

function loadImage(file: ElfFile, segments: readonly ElfSegment[], memory: AddressSpace): Region {
  const size = Math.max(...segments.map(endOf), 0);
  if (size > MAX_IMAGE_BYTES || segments.some(({ address }) => address < 0))
    throw damaged(file, `it spans more than ${MAX_IMAGE_BYTES} bytes`);
  const bytes = new Uint8Array(size);
  for (const segment of segments) bytes.set(segment.bytes, segment.address);
  const firstWritable = Math.min(size, ...segments.filter(({ flags }) => flags & SegmentFlag.Write).map(({ address }) => address));
  const image = memory.addConstant('the code object', bytes, firstWritable);
  const { loader } = amdgpuLinkRules();
  const symbols = file.dynamicSymbols();
  for (const { offset, type, symbol, addend } of file.relocationTables().flatMap((table) => file.relocations(table))) {
    if (type !== loader?.relative && type !== loader?.address) throw damaged(file, `it has a relocation of type ${type}`);
    if (offset < 0 || offset + 8 > size) throw damaged(file, 'a relocation lies outside it');
    const target: ElfSymbol | undefined = symbols[symbol];
    if (type === loader.address && !target?.section) throw damaged(file, `the symbol '${target?.name}' is undefined`);
    image.view.setBigInt64(offset, BigInt(image.base + (type === loader.address ? target.value : 0)) + BigInt(addend), true);
  }
  return image;
}

function chooseKernel(file: ElfFile, symbols: readonly ElfSymbol[], wanted: string | undefined): [string, number] {
  const descriptors = symbols.filter(({ name }) => name.endsWith(DESCRIPTOR_SUFFIX));
  const kernels = new Map(descriptors.map((symbol) => [fromByteString(symbol.name).slice(0, -DESCRIPTOR_SUFFIX.length), symbol.value]));
  const names = [...kernels.keys()].sort();
  if (names.length === 0) throw damaged(file, 'it has no kernels');
  if (wanted === undefined && names.length > 1) throw new CompileError(`choose a kernel of '${file.source.name}': ${names.join(', ')}`);
  const name = wanted ?? names[0];
  const address = kernels.get(name);
  if (address === undefined) throw new CompileError(`'${file.source.name}' has no kernel '${name}'; it has ${names.join(', ')}`);
  return [name, address];
}

function property(map: unknown, key: string): unknown {
  return isMap(map) ? map[key] : undefined;
}

function describeInterface(file: ElfFile, name: string): Pick<Kernel, 'parameters' | 'maxGroupSize' | 'requiredBlock'> {
  const list = (value: unknown): unknown[] => {
    if (value === undefined || Array.isArray(value)) return value ?? [];
    throw damaged(file, 'its metadata has something else where a list belongs');
  };
  const size = (value: unknown): number => {
    if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_ARGUMENT_BYTES) return value;
    throw damaged(file, `the metadata of '${name}' has a bad size or offset`);
  };
  const notes = file.segments.filter(({ type }) => type === SegmentType.Note);
  const kernels = notes.flatMap(({ bytes }) => list(property(readMetadata(bytes), 'amdhsa.kernels')));
  const kernel = kernels.find((candidate) => property(candidate, '.symbol') === name + DESCRIPTOR_SUFFIX);
  if (!kernel) return { parameters: undefined, maxGroupSize: undefined, requiredBlock: undefined };
  const parameters = list(property(kernel, '.args')).map((argument) => {
    const alignment = size(property(argument, '.pointee_align') ?? 1);
    if (!isPowerOfTwo(alignment)) throw damaged(file, `the metadata of '${name}' has a bad alignment`);
    const [offset, bytes] = ['.offset', '.size'].map((key) => size(property(argument, key)));
    return { kind: `${property(argument, '.value_kind')}`, offset, size: bytes, alignment };
  });
  const [most, required] = [property(kernel, '.max_flat_workgroup_size'), list(property(kernel, '.reqd_workgroup_size')).map(size)];
  return { parameters, maxGroupSize: most === undefined ? most : size(most), requiredBlock: required.some(Boolean) ? required : undefined };
}

export function loadKernel(source: Source, wanted: string | undefined, memory: AddressSpace): Kernel {
  const file = open(source);
  const { cpu, features } = processorOf(file.flags);
  if (!PROCESSORS.includes(cpu)) throw new CompileError(`the emulator runs code for ${PROCESSORS.join(' and ')}, not ${cpu}`);
  const gpu = findGpu(cpu, features);
  const segments = file.segments.filter(({ type }) => type === SegmentType.Load);
  const image = loadImage(file, segments, memory);
  const symbols = [...file.dynamicSymbols(), ...file.symbols()].filter(({ section }) => section);
  const [name, descriptorAddress] = chooseKernel(file, symbols, wanted);
  if (descriptorAddress < 0 || descriptorAddress + DESCRIPTOR_BYTES > image.size)
    throw damaged(file, `the descriptor of '${name}' lies outside it`);
  const descriptor = readDescriptor(gpu, new Uint8Array(image.view.buffer, descriptorAddress, DESCRIPTOR_BYTES));
  if (descriptor.get('kernarg_size') > MAX_ARGUMENT_BYTES)
    throw damaged(file, `'${name}' has over ${MAX_ARGUMENT_BYTES} bytes of arguments`);
  const header = descriptor.get('user_sgpr_kernarg_preload_length') > 0 ? PRELOAD_HEADER_BYTES : 0;
  const entry = descriptorAddress + Number(image.view.getBigInt64(descriptorAddress + ENTRY_OFFSET, true)) + header;
  const code = segments.find((segment) => segment.flags & SegmentFlag.Execute && entry >= segment.address && entry < endOf(segment));
  if (!code || entry % 4 !== 0 || code.address % 4 !== 0) throw damaged(file, `the descriptor of '${name}' does not lead to code`);
  const registers = descriptor.get('next_free_vgpr');
  const vgprs = Math.min(descriptor.get('accum_offset'), registers);
  return {
    name,
    gpu,
    image,
    code: { start: code.address, end: endOf(code) },
    functions: symbols
      .filter(({ type }) => type === ElfSymbolType.Function)
      .map((symbol) => ({ name: fromByteString(symbol.name), address: symbol.value }))
      .sort((a, b) => a.address - b.address),
    descriptor,
    descriptorAddress,
    entry,
    mode: Object.entries(MODE_FIELDS).reduce((mode, [field, position]) => mode | (descriptor.get(field as KernelSetting) << position), 0),
    sgprs: descriptor.get('next_free_sgpr'),
    vgprs,
    agprs: Math.min(registers - vgprs, 256),
    replaysLoads: gpu.xnack !== Setting.Off,
    correctsErrors: gpu.sramEcc !== Setting.Off,
    ...describeInterface(file, name),
  };
}
