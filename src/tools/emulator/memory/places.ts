/**
 * The first half of every vector memory instruction: finding, for each active lane, the bytes that its address names.
 * The second half, the transfer, then need not know which kind of memory it works on.
 */

import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import type { GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { Field } from '../../../targets/amdgpu/mc/inst.ts';
import { Fault } from '../fault.ts';
import { WORD } from '../integers.ts';
import { ScalarSource } from '../scalar/source.ts';
import { LANES, type Wave } from '../wave.ts';
import { addressOf, outside, PRIVATE_APERTURE, SHARED_APERTURE } from './address-space.ts';

/** Takes the writes that the hardware drops, and gives the zeros that it reads in their place. */
export const NOWHERE = new DataView(new ArrayBuffer(16));

export const enum Access {
  Read,
  Write,
  Atomic,
}

/** Where an instruction's active lanes go. Positions count those lanes, and consecutive ones in the same memory make a run. */
export class Places {
  /** By position: an address, which becomes an offset in the memory. */
  readonly addresses = new Float64Array(LANES);
  readonly offsets = new Uint32Array(LANES);
  /** By run: the memory, and the position after its last. */
  readonly views = new Array<DataView>(LANES).fill(NOWHERE);
  readonly ends = new Uint8Array(LANES);
  runCount = 0;
  bytes = 0;
  access = Access.Read;

  start(bytes: number, access: Access): this {
    this.runCount = 0;
    this.bytes = bytes;
    this.access = access;
    return this;
  }

  /** Each of these places the positions from `start` up to `end`. */
  global(wave: Wave, start: number, end: number): void {
    const { addresses, offsets, bytes } = this;
    const { list } = wave.lanes();
    const writes = this.access !== Access.Read;
    for (let k = start; k < end; ) {
      const { base, size, view, firstWritable } = wave.group.memory.find(addresses[k], bytes, writes, list[k]);
      const lowest = writes ? base + firstWritable : base;
      const highest = base + size - bytes;
      for (; k < end && addresses[k] >= lowest && addresses[k] <= highest; k++) offsets[k] = addresses[k] - base;
      this.endRun(wave, view, k);
    }
  }

  local(wave: Wave, start: number, end: number): void {
    const { addresses, offsets, bytes } = this;
    const { localBytes, local, races, checks } = wave.group;
    const writes = this.access !== Access.Read;
    for (let k = start; k < end; ) {
      const first = k;
      for (; k < end && addresses[k] >= 0 && addresses[k] + bytes <= localBytes; k++) offsets[k] = addresses[k];
      this.endRun(wave, local, k);
      if (writes) races?.write(wave, offsets, first, k, bytes);
      else races?.read(wave, offsets, first, k, bytes);
      if (k === end) return;
      if (checks) throw outside(writes, bytes, addresses[k], 'local memory', localBytes, wave.lanes().list[k]);
      this.nowhere(wave, k++);
    }
  }

  private(wave: Wave, start: number, end: number): void {
    const { addresses, offsets, bytes } = this;
    const { list } = wave.lanes();
    const size = wave.group.scratchBytes;
    for (let k = start; k < end; k++) {
      if (addresses[k] < 0 || addresses[k] + bytes > size) {
        throw outside(this.access !== Access.Read, bytes, addresses[k], "the lane's private memory", size, list[k]);
      }
      offsets[k] = list[k] * size + addresses[k];
    }
    this.endRun(wave, wave.scratch, end);
  }

  nowhere(wave: Wave, position: number): void {
    for (let at = 0; at < NOWHERE.byteLength; at += 4) NOWHERE.setInt32(at, 0);
    this.offsets[position] = 0;
    this.endRun(wave, NOWHERE, position + 1);
  }

  private endRun(wave: Wave, view: DataView, end: number): void {
    const start = this.runCount === 0 ? 0 : this.ends[this.runCount - 1];
    if (end === start) return;
    this.views[this.runCount] = view;
    this.ends[this.runCount++] = end;
    if (this.access !== Access.Atomic) return;
    for (let k = start; k < end; k++) {
      if (this.offsets[k] % this.bytes === 0) continue;
      throw new Fault(`the address of an atomic operation is not a multiple of ${this.bytes}`, wave.lanes().list[k]);
    }
  }
}

export type Locate = (wave: Wave, places: Places) => void;

/** For local and private memory, whose addresses wrap at 32 bits. Gives the number of active lanes. */
function narrowAddresses(wave: Wave, { addresses }: Places, vaddr: number, offset: number): number {
  const { list, count } = wave.lanes();
  if (vaddr === Code.Off) addresses.fill(offset | 0);
  else {
    const words = wave.vector(vaddr);
    for (let k = 0; k < count; k++) addresses[k] = (words[list[k]] + offset) | 0;
  }
  return count;
}

export function locateLocal(vaddr: number, offset: number): Locate {
  return (wave, places) => places.local(wave, 0, narrowAddresses(wave, places, vaddr, offset));
}

export function locateScratch({ fields }: GpuInst): Locate {
  const [vaddr, saddr, offset] = [fields[Field.Vaddr], fields[Field.Saddr], fields[Field.Offset]];
  return (wave, places) => {
    places.private(wave, 0, narrowAddresses(wave, places, vaddr, offset + (saddr === Code.Off ? 0 : wave.scalars[saddr])));
  };
}

export function locateGlobal({ fields }: GpuInst): Locate {
  const [vaddr, saddr, offset] = [fields[Field.Vaddr], fields[Field.Saddr], fields[Field.Offset]];
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const { addresses } = places;
    const low = wave.vector(vaddr);
    if (saddr === Code.Off) {
      const high = wave.vector(vaddr + 1);
      for (let k = 0; k < count; k++) addresses[k] = addressOf(low[list[k]], high[list[k]]) + offset;
    } else {
      const base = addressOf(wave.scalars[saddr], wave.scalars[saddr + 1]) + offset;
      for (let k = 0; k < count; k++) addresses[k] = base + (low[list[k]] >>> 0);
    }
    places.global(wave, 0, count);
  };
}

/** The register alone chooses the memory; the offset is added after that. */
export function locateFlat({ fields }: GpuInst): Locate {
  const [vaddr, offset] = [fields[Field.Vaddr], fields[Field.Offset]];
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const { addresses } = places;
    const low = wave.vector(vaddr);
    const high = wave.vector(vaddr + 1);
    for (let k = 0; k < count; ) {
      const first = k;
      const aperture = high[list[k]];
      const isNarrow = aperture === SHARED_APERTURE || aperture === PRIVATE_APERTURE;
      for (; k < count && high[list[k]] === aperture; k++) {
        addresses[k] = isNarrow ? (low[list[k]] + offset) | 0 : addressOf(low[list[k]], aperture) + offset;
      }
      if (aperture === SHARED_APERTURE) places.local(wave, first, k);
      else if (aperture === PRIVATE_APERTURE) places.private(wave, first, k);
      else places.global(wave, first, k);
    }
  };
}

/** The four words that describe a buffer. */
export function bufferResource(wave: Wave, code: number): { base: number; stride: number; records: number } {
  const { scalars } = wave;
  if (scalars[code + 1] < 0 || scalars[code + 3] & (1 << 23)) throw new Fault('the emulator does not implement swizzled buffers');
  const base = addressOf(scalars[code], scalars[code + 1] & 0xffff);
  return { base, stride: (scalars[code + 1] >>> 16) & 0x3fff, records: scalars[code + 2] >>> 0 };
}

/** Programs count on the range check of a buffer, which takes each word of a wide access by itself. `skip` picks the word. */
export function locateBuffer(inst: GpuInst, skip: number, bytes: number): Locate {
  const { fields } = inst;
  const [vaddr, resource, hasIndex, hasOffset] = [fields[Field.Vaddr], fields[Field.Srsrc], fields[Field.Idxen], fields[Field.Offen]];
  const fixed = fields[Field.Offset] + skip;
  const scalarOffset = ScalarSource.of(inst, Field.Soffset);
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const { base, stride, records } = bufferResource(wave, resource);
    const start = scalarOffset.low(wave) >>> 0;
    for (let k = 0; k < count; k++) {
      const lane = list[k];
      const index = hasIndex ? wave.vector(vaddr)[lane] >>> 0 : 0;
      const offset = (fixed + (hasOffset ? wave.vector(vaddr + hasIndex)[lane] >>> 0 : 0)) % WORD;
      places.addresses[k] = base + start + index * stride + offset;
      if (stride === 0 ? start + offset + bytes > records : index >= records) places.nowhere(wave, k);
      else places.global(wave, k, k + 1);
    }
  };
}
