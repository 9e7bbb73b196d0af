/**
 * Finds a barrier that lacks its wait. `s_barrier` does not wait for memory, so a store to local memory that is in flight when its
 * wave arrives may still be so when another wave, past the barrier, loads from there.
 */
import { Fault } from '../fault.ts';
import type { Wave } from '../wave.ts';
import type { Counters } from './counters.ts';

export class LocalRaces {
  /** By word: the wave that stored it last, the ticket of that store, and the address of its instruction. */
  private readonly writers: Uint8Array;
  private readonly tickets: Float64Array;
  private readonly addresses: Int32Array;
  /** By wave: the tickets after the first and up to the second were in flight at the last barrier. */
  private readonly inFlight: [number, number][] = [];
  private anyInFlight = false;
  /** The instruction that is running, if it is one of the local queue. */
  ticket = 0;
  address = 0;

  constructor(bytes: number) {
    const words = Math.ceil(bytes / 4);
    this.writers = new Uint8Array(words);
    this.tickets = new Float64Array(words);
    this.addresses = new Int32Array(words);
  }

  /** `counters` is by wave. */
  passBarrier(counters: readonly Counters[]): void {
    counters.forEach(({ local }, wave) => {
      this.inFlight[wave] = [local.done, local.issued];
    });
    this.anyInFlight = counters.some(({ local }) => local.done < local.issued);
  }

  /** These two take the offsets of the active lanes from position `start` up to `end`. */
  write(wave: Wave, offsets: Uint32Array, start: number, end: number, bytes: number): void {
    const { writers, tickets, addresses, ticket, address } = this;
    for (let k = start; k < end; k++) {
      for (let word = offsets[k] >> 2; word << 2 < offsets[k] + bytes; word++) {
        writers[word] = wave.index;
        tickets[word] = ticket;
        addresses[word] = address;
      }
    }
  }

  read(wave: Wave, offsets: Uint32Array, start: number, end: number, bytes: number): void {
    for (let k = start; k < end && this.anyInFlight; k++) {
      for (let word = offsets[k] >> 2; word << 2 < offsets[k] + bytes; word++) {
        const writer = this.writers[word];
        const [done, issued] = this.inFlight[writer];
        if (writer === wave.index || this.tickets[word] <= done || this.tickets[word] > issued) continue;
        const message = `reads offset ${offsets[k]} of local memory, but wave ${writer} reached the barrier with its store there in flight`;
        throw new Fault(`missing s_waitcnt lgkmcnt(0) before s_barrier: ${message}`, wave.lanes().list[k], this.addresses[word]);
      }
    }
  }
}
