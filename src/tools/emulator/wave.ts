/** The state of one wave. Registers are named by their operand codes, as the decoder gives them. */
import { bitCount } from '../../support/math.ts';
import { Code } from '../../targets/amdgpu/mc/codes.ts';
import type { Group } from './group.ts';

export const LANES = 64;

/** The positions of the MODE register's fields. */
export const enum Mode {
  Round32 = 0,
  Round16And64 = 2,
  Denormal32 = 4,
  Denormal16And64 = 6,
  Dx10Clamp = 8,
  Ieee = 9,
  HalfOverflow = 23,
  Indexing = 27,
}

export const enum Status {
  Running,
  AtBarrier,
  Ended,
}

/** Fills what a program has not yet written, so that a result that depends on it stands out. As a float it is a NaN. */
export const POISON = 0x7fdeadbe;

/** What an instruction does to a wave, whose `pc` is already past it. */
export type Action = (wave: Wave) => void;

/** The lanes of a mask, in order. */
export class LaneSet {
  readonly list = new Uint8Array(LANES);
  count = 0;
  private low = 0;
  private high = 0;

  assign(low: number, high: number): this {
    if (low === this.low && high === this.high) return this;
    this.low = low;
    this.high = high;
    this.count = bitCount(low) + bitCount(high);
    for (let lane = 0, k = 0; k < this.count; lane++) if (maskBit(low, high, lane)) this.list[k++] = lane;
    return this;
  }

  /** All but the first `skipped` lanes of `other`, which must leave one. */
  assignAfter(other: LaneSet, skipped: number): this {
    const first = other.list[skipped];
    return first < 32 ? this.assign(other.low & (-1 << first), other.high) : this.assign(0, other.high & (-1 << first));
  }
}

export function maskBit(low: number, high: number, lane: number): number {
  return ((lane < 32 ? low : high) >>> lane) & 1;
}

export class Wave {
  readonly scalars = new Int32Array(Code.Zero);
  /** By code less `Code.Vgpr`: the register's 64 lanes. Those that the kernel does not allocate share one spare row. */
  readonly vectors: Int32Array[];
  /** The same registers as floats. */
  readonly singles: Float32Array[];
  /** Each lane's private memory, one after another. */
  readonly scratch: DataView;
  scc = 0;
  mode = 0;
  /** An address in the code object. */
  pc = 0;
  status = Status.Ended;
  /** Instructions run since the wave began. */
  steps = 0;
  private readonly storage: Int32Array;
  private readonly active = new LaneSet();

  constructor(
    readonly group: Group,
    readonly index: number,
  ) {
    const { vgprs, agprs } = group.kernel;
    this.storage = new Int32Array((vgprs + agprs + 1 + group.scratchBytes / 4) * LANES);
    const { buffer } = this.storage;
    const spare = vgprs + agprs;
    const rowOf = (index: number): number => (index < vgprs ? index : index >= 256 && index - 256 < agprs ? vgprs + index - 256 : spare);
    const rows = Array.from({ length: spare + 1 }, (_, row) => new Int32Array(buffer, row * LANES * 4, LANES));
    const singleRows = rows.map((row) => new Float32Array(buffer, row.byteOffset, LANES));
    this.vectors = Array.from({ length: Code.Limit - Code.Vgpr }, (_, index) => rows[rowOf(index)]);
    this.singles = Array.from({ length: Code.Limit - Code.Vgpr }, (_, index) => singleRows[rowOf(index)]);
    this.scratch = new DataView(buffer, (spare + 1) * LANES * 4);
  }

  /** Forgets all that an earlier group left. */
  restart(pc: number, mode: number): void {
    this.storage.fill(POISON);
    this.scalars.fill(POISON);
    this.scc = 0;
    this.mode = mode;
    this.pc = pc;
    this.status = Status.Running;
    this.steps = 0;
  }

  vector(code: number): Int32Array {
    return this.vectors[code - Code.Vgpr];
  }

  /** The lanes that EXEC enables. */
  lanes(): LaneSet {
    return this.active.assign(this.scalars[Code.Exec], this.scalars[Code.Exec + 1]);
  }

  isActive(lane: number): boolean {
    return maskBit(this.scalars[Code.Exec], this.scalars[Code.Exec + 1], lane) !== 0;
  }

  isZero(pair: number): boolean {
    return (this.scalars[pair] | this.scalars[pair + 1]) === 0;
  }

  setPair(code: number, low: number, high: number): void {
    this.scalars[code] = low;
    this.scalars[code + 1] = high;
  }

  setAddress(code: number, address: number): void {
    this.setPair(code, address, Math.floor(address / 2 ** 32));
  }
}
