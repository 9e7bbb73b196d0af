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
import { addressOf, outside, PRIVATE_APERTURE, type Region, SHARED_APERTURE } from './address-space.ts';

/** Takes the writes that the hardware drops, and gives the zeros that it reads in their place. */
const NOWHERE = new DataView(new ArrayBuffer(16));

export const enum Access {
  Read,
  Write,
  Atomic,
}

/** By lane: a memory, and an offset in it. */
export class Places {
  readonly views = new Array<DataView>(LANES).fill(NOWHERE);
  readonly offsets = new Uint32Array(LANES);
  private recent: Region | undefined = undefined;

  constructor(
    private readonly bytes: number,
    private readonly access: Access,
  ) {}

  global(wave: Wave, lane: number, address: number): void {
    let region = this.recent;
    if (region === undefined || address < region.base + region.firstWritable || address + this.bytes > region.base + region.size) {
      region = wave.group.memory.find(address, this.bytes, this.access !== Access.Read, lane);
      this.recent = region;
    }
    this.place(lane, region.view, address - region.base);
  }

  local(wave: Wave, lane: number, address: number): void {
    const { group } = wave;
    if (address >= 0 && address + this.bytes <= group.localBytes) {
      this.place(lane, group.local, address);
      if (this.access === Access.Read) group.races?.read(wave, lane, address, this.bytes);
      else group.races?.write(wave, address, this.bytes);
    } else if (group.checks) throw outside(this.access !== Access.Read, this.bytes, address, 'local memory', group.localBytes, lane);
    else this.nowhere(lane);
  }

  private(wave: Wave, lane: number, address: number): void {
    const size = wave.group.scratchBytes;
    if (address < 0 || address + this.bytes > size) {
      throw outside(this.access !== Access.Read, this.bytes, address, "the lane's private memory", size, lane);
    }
    this.place(lane, wave.scratch, lane * size + address);
  }

  nowhere(lane: number): void {
    for (let at = 0; at < NOWHERE.byteLength; at += 4) NOWHERE.setInt32(at, 0);
    this.place(lane, NOWHERE, 0);
  }

  private place(lane: number, view: DataView, offset: number): void {
    if (this.access === Access.Atomic && offset % this.bytes !== 0) {
      throw new Fault(`the address of an atomic operation is not a multiple of ${this.bytes}`, lane);
    }
    if (this.views[lane] !== view) this.views[lane] = view;
    this.offsets[lane] = offset;
  }
}

export type Locate = (wave: Wave, places: Places) => void;

export function locateLocal(vaddr: number, offset: number): Locate {
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const addresses = wave.vector(vaddr);
    for (let k = 0; k < count; k++) places.local(wave, list[k], (addresses[list[k]] + offset) | 0);
  };
}

export function locateGlobal({ fields }: GpuInst): Locate {
  const [vaddr, saddr, offset] = [fields[Field.Vaddr], fields[Field.Saddr], fields[Field.Offset]];
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const low = wave.vector(vaddr);
    if (saddr === Code.Off) {
      const high = wave.vector(vaddr + 1);
      for (let k = 0; k < count; k++) places.global(wave, list[k], addressOf(low[list[k]], high[list[k]]) + offset);
    } else {
      const base = addressOf(wave.scalars[saddr], wave.scalars[saddr + 1]) + offset;
      for (let k = 0; k < count; k++) places.global(wave, list[k], base + (low[list[k]] >>> 0));
    }
  };
}

/** The register alone chooses the memory; the offset is added after that. */
export function locateFlat({ fields }: GpuInst): Locate {
  const [vaddr, offset] = [fields[Field.Vaddr], fields[Field.Offset]];
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const low = wave.vector(vaddr);
    const high = wave.vector(vaddr + 1);
    for (let k = 0; k < count; k++) {
      const lane = list[k];
      if (high[lane] === SHARED_APERTURE) places.local(wave, lane, (low[lane] + offset) | 0);
      else if (high[lane] === PRIVATE_APERTURE) places.private(wave, lane, (low[lane] + offset) | 0);
      else places.global(wave, lane, addressOf(low[lane], high[lane]) + offset);
    }
  };
}

export function locateScratch({ fields }: GpuInst): Locate {
  const [vaddr, saddr, offset] = [fields[Field.Vaddr], fields[Field.Saddr], fields[Field.Offset]];
  return (wave, places) => {
    const { list, count } = wave.lanes();
    const base = offset + (saddr === Code.Off ? 0 : wave.scalars[saddr]);
    const addresses = vaddr === Code.Off ? undefined : wave.vector(vaddr);
    for (let k = 0; k < count; k++) places.private(wave, list[k], (base + (addresses ? addresses[list[k]] : 0)) | 0);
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
      if (stride === 0 ? start + offset + bytes > records : index >= records) places.nowhere(lane);
      else places.global(wave, lane, base + start + index * stride + offset);
    }
  };
}
