/**
 * The 64-bit address space. Each region has a slot of its own, far from the others, so that an address outside one is never inside
 * another. Addresses are doubles: the valid ones are all below 2^53.
 */
import { hex } from '../../../support/hex.ts';
import { Fault, plural } from '../fault.ts';
import { WORD } from '../integers.ts';

/** The high words of the flat addresses of local and private memory. */
export const SHARED_APERTURE = 0x10000;
export const PRIVATE_APERTURE = 0x20000;

const SLOT = 2 ** 36;
/** A buffer starts this far below a multiple of 2^32, so that code that drops a carry between an address's words goes astray. */
const BUFFER_LEAD = 256;

export interface Region {
  readonly name: string;
  readonly base: number;
  readonly size: number;
  readonly view: DataView;
  /** Bytes below this offset may only be read. */
  readonly firstWritable: number;
}

export function addressOf(low: number, high: number): number {
  return (high >>> 0) * WORD + (low >>> 0);
}

export class AddressSpace {
  private readonly regions: Region[] = [];

  /** The kernel works on `data` in place. */
  addBuffer(name: string, data: ArrayBufferView): Region {
    return this.add(name, data, -BUFFER_LEAD, 0);
  }

  addConstant(name: string, data: ArrayBufferView, firstWritable = data.byteLength): Region {
    return this.add(name, data, 0, firstWritable);
  }

  /** The region of an access, which must hold all of it but the last `slack` bytes. */
  find(address: number, bytes: number, writes: boolean, lane: number | undefined, slack = 0): Region {
    const region: Region | undefined = this.regions[Math.round(address / SLOT) - 1];
    if (!region) throw new Fault(`${describe(writes, bytes)} at address ${hex(address)}, which is in no buffer`, lane);
    const offset = address - region.base;
    if (offset < 0 || offset + bytes - slack > region.size) throw outside(writes, bytes, offset, region.name, region.size, lane);
    if (writes && offset < region.firstWritable)
      throw new Fault(`${describe(writes, bytes)} at offset ${offset} of ${region.name}, which is read-only`, lane);
    return region;
  }

  private add(name: string, data: ArrayBufferView, lead: number, firstWritable: number): Region {
    const view = new DataView(data.buffer, data.byteOffset, data.byteLength);
    const region = { name, base: (this.regions.length + 1) * SLOT + lead, size: data.byteLength, view, firstWritable };
    this.regions.push(region);
    return region;
  }
}

export function outside(writes: boolean, bytes: number, offset: number, name: string, size: number, lane: number | undefined): Fault {
  return new Fault(`${describe(writes, bytes)} at offset ${offset}, outside the ${plural(size, 'byte')} of ${name}`, lane);
}

function describe(writes: boolean, bytes: number): string {
  return `${writes ? 'writes' : 'reads'} ${plural(bytes, 'byte')}`;
}
