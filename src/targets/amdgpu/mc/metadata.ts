/** A code object's metadata, which tells a runtime about its kernels. It is MessagePack in an ELF note, and YAML in assembly. */
import { decode, encode } from '@msgpack/msgpack';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { CompileError } from '../../../support/diagnostics.ts';

export type Metadata = string | number | boolean | readonly Metadata[] | MetadataMap;
export interface MetadataMap {
  readonly [key: string]: Metadata;
}

const OWNER = 'AMDGPU\0';
const NT_AMDGPU_METADATA = 32;
const NOTE_HEADER_BYTES = 12;
export const NOTE_ALIGNMENT = 4;

export function isMap(value: unknown): value is MetadataMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The whole note, for an allocated section `.note`. */
export function metadataNote(metadata: MetadataMap): Uint8Array {
  const packed = encode(metadata, { sortKeys: true });
  const out = new ByteWriter();
  for (const word of [OWNER.length, packed.length, NT_AMDGPU_METADATA]) out.u32(word);
  out.latin1(OWNER);
  out.align(NOTE_ALIGNMENT);
  out.bytes(packed);
  out.align(NOTE_ALIGNMENT);
  return out.view();
}

/** Undefined if the notes hold no metadata. Nothing about its contents is checked. */
export function readMetadata(notes: Uint8Array): MetadataMap | undefined {
  const view = new DataView(notes.buffer, notes.byteOffset, notes.byteLength);
  const padded = (size: number): number => Math.ceil(size / NOTE_ALIGNMENT) * NOTE_ALIGNMENT;
  for (let at = 0; at + NOTE_HEADER_BYTES <= notes.length; ) {
    const [nameSize, size, type] = [0, 4, 8].map((offset) => view.getUint32(at + offset, true));
    const name = at + NOTE_HEADER_BYTES;
    const start = name + padded(nameSize);
    const isOurs = nameSize === OWNER.length && String.fromCharCode(...notes.subarray(name, name + nameSize)) === OWNER;
    if (isOurs && type === NT_AMDGPU_METADATA) return unpack(notes.subarray(start, start + size));
    at = start + padded(size);
  }
  return undefined;
}

function unpack(bytes: Uint8Array): MetadataMap {
  let metadata: unknown;
  try {
    metadata = decode(bytes);
  } catch (error) {
    throw new CompileError(`the code object's metadata is damaged: ${(error as Error).message}`);
  }
  if (!isMap(metadata)) throw new CompileError("the code object's metadata is not a map");
  return metadata;
}

/** The lines between .amdgpu_metadata and .end_amdgpu_metadata. Every string is quoted, so that none reads as a number or as syntax. */
export function metadataText(metadata: MetadataMap): string {
  const isBlock = (value: Metadata): boolean => typeof value === 'object' && Object.keys(value).length > 0;
  const lines = (value: Metadata): string[] => {
    if (typeof value !== 'object' || !isBlock(value)) return [JSON.stringify(value)];
    if (!isMap(value)) return value.flatMap((item) => lines(item).map((line, index) => (index === 0 ? '- ' : '  ') + line));
    return Object.keys(value)
      .sort()
      .flatMap((key) =>
        isBlock(value[key]) ? [`${key}:`, ...lines(value[key]).map((line) => `  ${line}`)] : [`${key}: ${lines(value[key])}`],
      );
  };
  return ['---', ...lines(metadata), '...'].join('\n');
}
