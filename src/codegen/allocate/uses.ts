/** The places where instructions read or write virtual registers: one record for each instruction and register. */

import { NO_REG, type Reg } from '../../mir/operands.ts';
import { grown } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';

export const enum UseFlag {
  Reads = 1,
  Writes = 2,
  /** Is written before the sources are read. */
  Early = 4,
  /** Is still read once a result has been written. */
  Late = 8,
  /** Without this the value may stay on the stack, since the instruction only copies it. */
  NeedsRegister = 16,
  /** A phi's source, read at the end of a block. */
  OnEdge = 32,
}

export class Uses {
  count = 0;
  private positions = newTable(Int32Array, 2);
  private flagWords = newTable(Uint8Array, 2);
  private partners = newTable(Int32Array, 2);

  clear(): void {
    this.count = 0;
  }

  add(position: number, flags: UseFlag, partner: Reg): number {
    if (this.count === this.positions.length) {
      this.positions = grown(this.positions, 0);
      this.flagWords = grown(this.flagWords, 0);
      this.partners = grown(this.partners, 0);
    }
    this.positions[this.count] = position;
    this.flagWords[this.count] = flags;
    this.partners[this.count] = partner;
    return this.count++;
  }

  addCopyOf(other: Uses, use: number): void {
    this.add(other.positions[use], other.flagWords[use], other.partner(use));
  }

  /** Records another operand of the same instruction. */
  merge(use: number, flags: UseFlag, partner: Reg): void {
    this.flagWords[use] |= flags;
    if (this.partners[use] === NO_REG) this.partners[use] = partner;
  }

  position(use: number): number {
    return this.positions[use];
  }

  flags(use: number): UseFlag {
    return this.flagWords[use];
  }

  /** The register, physical or virtual, with which sharing a place would save a copy; or `NO_REG`. */
  partner(use: number): Reg {
    return this.partners[use] as Reg;
  }

  /** The slots in which the instruction needs the register. */
  start(use: number): number {
    return this.positions[use] * 2 + (this.flagWords[use] & (UseFlag.Reads | UseFlag.Early) ? 0 : 1);
  }

  end(use: number): number {
    return this.positions[use] * 2 + (this.flagWords[use] & (UseFlag.Writes | UseFlag.Late | UseFlag.OnEdge) ? 2 : 1);
  }
}
