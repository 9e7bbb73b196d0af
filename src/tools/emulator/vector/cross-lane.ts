/** Instructions and modifiers that move values between lanes. */
import { hex } from '../../../support/hex.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { unsupported } from '../fault.ts';
import { ScalarSource } from '../scalar/source.ts';
import { type Action, LANES, LaneSet, type Wave } from '../wave.ts';

const NO_LANE = -1;
const ROW = 16;

function quadSource(lane: number, selectors: number): number {
  return (lane & ~3) | ((selectors >> (2 * (lane & 3))) & 3);
}

/** The lane that `lane` reads under a DPP control. */
function dppSource(lane: number, control: number): number {
  if (control < 0x100) return quadSource(lane, control);
  const [row, column, amount] = [lane & -ROW, lane % ROW, control % ROW];
  const kind = control - amount;
  if (kind === 0x100) return column + amount < ROW ? lane + amount : NO_LANE;
  if (kind === 0x110) return column >= amount ? lane - amount : NO_LANE;
  if (kind === 0x120) return row + ((column - amount) & 15);
  if (kind === 0x150) return row + amount;
  const others: Record<number, number> = {
    304: lane + 1 < LANES ? lane + 1 : NO_LANE,
    308: (lane + 1) % LANES,
    312: lane - 1,
    316: (lane + LANES - 1) % LANES,
    320: lane ^ 15,
    321: lane ^ 7,
    322: row - 1,
    323: lane >= 32 ? 31 : NO_LANE,
  };
  return others[control] ?? unsupported(`the DPP control ${hex(control)}`);
}

/** The data-parallel modifier: which lane each lane's first source comes from, and which lanes take part. */
export class Dpp {
  private readonly from: Int8Array;
  private readonly enabled: boolean[];
  private readonly readsZero: boolean;
  private readonly lanes = new LaneSet();

  constructor({ fields }: GpuInst) {
    this.from = Int8Array.from({ length: LANES }, (_, lane) => dppSource(lane, fields[Field.DppCtrl]));
    const enables = (lane: number): number => (fields[Field.RowMask] >> (lane >> 4)) & (fields[Field.BankMask] >> ((lane >> 2) & 3)) & 1;
    this.enabled = Array.from({ length: LANES }, (_, lane) => enables(lane) !== 0);
    this.readsZero = fields[Field.BoundCtrl] !== 0;
  }

  /** A lane whose source is missing or inactive reads zero, or else keeps its old result. */
  activeLanes(wave: Wave): LaneSet {
    const mask = [0, 0];
    for (let lane = 0; lane < LANES; lane++) {
      if (wave.isActive(lane) && this.enabled[lane] && (this.readsZero || this.hasSource(wave, lane))) mask[lane >> 5] |= 1 << lane;
    }
    return this.lanes.assign(mask[0], mask[1]);
  }

  gather(wave: Wave, register: Int32Array, into: Int32Array): Int32Array {
    for (let lane = 0; lane < LANES; lane++) into[lane] = this.hasSource(wave, lane) ? register[this.from[lane]] : 0;
    return into;
  }

  private hasSource(wave: Wave, lane: number): boolean {
    return this.from[lane] !== NO_LANE && wave.isActive(this.from[lane]);
  }
}

function swizzleSource(lane: number, pattern: number): number {
  if (pattern < 0x8000) return (lane & 32) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
  if (pattern < 0xc000) return quadSource(lane, pattern);
  if (pattern >= 0xe000) unsupported('the FFT mode of ds_swizzle_b32');
  const rotation = ((pattern >> 5) & 31) * (pattern & 0x400 ? -1 : 1);
  const fixed = (pattern & 31) | 32;
  return (lane & fixed) | ((lane + rotation) & ~fixed & 31);
}

/** `ds_permute_b32`, `ds_bpermute_b32` and `ds_swizzle_b32`, which touch no memory. An inactive lane gives zero. */
export function permuteLanes({ form: { name }, fields }: GpuInst): Action {
  const [result, vaddr, offset] = [fields[Field.Vdst], fields[Field.Vaddr], fields[Field.Offset]];
  const swizzle = name === 'ds_swizzle_b32' ? Int8Array.from({ length: LANES }, (_, lane) => swizzleSource(lane, offset)) : undefined;
  const data = swizzle ? vaddr : fields[Field.Vdata];
  const pushes = name === 'ds_permute_b32';
  const moved = new Int32Array(LANES);
  return (wave) => {
    const { list, count } = wave.lanes();
    const [addresses, values] = [wave.vector(vaddr), wave.vector(data)];
    moved.fill(0);
    for (let k = 0; k < count; k++) {
      const lane = list[k];
      const other = swizzle ? swizzle[lane] : ((addresses[lane] + offset) >> 2) & (LANES - 1);
      if (pushes) moved[other] = values[lane];
      else if (wave.isActive(other)) moved[lane] = values[other];
    }
    for (let k = 0; k < count; k++) wave.vector(result)[list[k]] = moved[list[k]];
  };
}

/** The instructions that name one lane or swap two registers. Undefined for any other. */
export function laneAction(inst: GpuInst): Action | undefined {
  const { name, operands } = inst.form;
  const result = operands.length === 0 ? 0 : inst.fields[operands[0].field];
  const source = inst.fields[Field.Src0];
  switch (name) {
    case 'v_nop':
    case 'v_clrexcp':
      return () => {};
    case 'v_readfirstlane_b32':
      return (wave) => {
        const { list, count } = wave.lanes();
        wave.scalars[result] = wave.vector(source)[count === 0 ? 0 : list[0]];
      };
    case 'v_readlane_b32': {
      const lane = ScalarSource.of(inst, Field.Src1);
      return (wave) => {
        wave.scalars[result] = wave.vector(source)[lane.low(wave) & (LANES - 1)];
      };
    }
    case 'v_writelane_b32': {
      const [value, lane] = [ScalarSource.of(inst, Field.Src0), ScalarSource.of(inst, Field.Src1)];
      return (wave) => {
        wave.vector(result)[lane.low(wave) & (LANES - 1)] = value.low(wave);
      };
    }
    case 'v_swap_b32':
      return (wave) => {
        const { list, count } = wave.lanes();
        const [a, b] = [wave.vector(result), wave.vector(source)];
        for (const lane of list.subarray(0, count)) [a[lane], b[lane]] = [b[lane], a[lane]];
      };
    default:
      return undefined;
  }
}
