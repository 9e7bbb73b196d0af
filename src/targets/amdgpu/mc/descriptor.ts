/** A kernel descriptor: the 64 bytes that tell the hardware how to start a kernel. Its settings are named as in .amdhsa_ lines. */
import { CompileError } from '../../../support/diagnostics.ts';
import { Feature } from '../generated/features.ts';
import { type Gpu, Setting } from './gpu.ts';
import { sgprCount } from './register-names.ts';

export const DESCRIPTOR_BYTES = 64;
/** Where the distance from the descriptor to the kernel's code is, in 64 bits. */
export const ENTRY_OFFSET = 16;

/** Bit positions. */
const RSRC3 = 44 * 8;
const RSRC1 = 48 * 8;
const RSRC2 = 52 * 8;
const PROPERTIES = 56 * 8;
const PRELOAD = 58 * 8;
/** The setting has no bits of its own. */
const NOWHERE = -1;

interface Row {
  readonly position: number;
  readonly width: number;
  readonly initial?: (gpu: Gpu) => number;
  readonly holds?: (gpu: Gpu) => boolean;
  /** How many scalar registers it fills at the start. */
  readonly userSgprs?: number;
}

const isCompute = (gpu: Gpu): boolean => gpu.features.has(Feature.GFX90A);
const isRdna = (gpu: Gpu): boolean => gpu.generation >= 10;
/** The hardware sets up scratch memory by itself. */
const hasOwnScratch = (gpu: Gpu): boolean => gpu.features.has(Feature.GFX940) || gpu.generation >= 11;
const lacksOwnScratch = (gpu: Gpu): boolean => !hasOwnScratch(gpu);
const one = (): number => 1;
const bit = (position: number, more: Partial<Row> = {}): Row => ({ position, width: 1, ...more });

/** In the order in which LLVM writes them. */
const ROWS = {
  group_segment_fixed_size: { position: 0, width: 32 },
  private_segment_fixed_size: { position: 32, width: 32 },
  kernarg_size: { position: 64, width: 32 },
  user_sgpr_count: { position: RSRC2 + 1, width: 5 },
  user_sgpr_private_segment_buffer: bit(PROPERTIES, { userSgprs: 4, holds: lacksOwnScratch }),
  user_sgpr_dispatch_ptr: bit(PROPERTIES + 1, { userSgprs: 2 }),
  user_sgpr_queue_ptr: bit(PROPERTIES + 2, { userSgprs: 2 }),
  user_sgpr_kernarg_segment_ptr: bit(PROPERTIES + 3, { userSgprs: 2 }),
  user_sgpr_dispatch_id: bit(PROPERTIES + 4, { userSgprs: 2 }),
  user_sgpr_flat_scratch_init: bit(PROPERTIES + 5, { userSgprs: 2, holds: lacksOwnScratch }),
  user_sgpr_kernarg_preload_length: { position: PRELOAD, width: 7, userSgprs: 1, holds: isCompute },
  user_sgpr_kernarg_preload_offset: { position: PRELOAD + 7, width: 9, holds: isCompute },
  user_sgpr_private_segment_size: bit(PROPERTIES + 6, { userSgprs: 1 }),
  wavefront_size32: bit(PROPERTIES + 10, { holds: isRdna, initial: (gpu) => Number(gpu.isWave32) }),
  uses_dynamic_stack: bit(PROPERTIES + 11),
  enable_private_segment: bit(RSRC2, { holds: hasOwnScratch }),
  system_sgpr_private_segment_wavefront_offset: bit(RSRC2, { holds: lacksOwnScratch }),
  system_sgpr_workgroup_id_x: bit(RSRC2 + 7, { initial: one }),
  system_sgpr_workgroup_id_y: bit(RSRC2 + 8),
  system_sgpr_workgroup_id_z: bit(RSRC2 + 9),
  system_sgpr_workgroup_info: bit(RSRC2 + 10),
  system_vgpr_workitem_id: { position: RSRC2 + 11, width: 2 },
  next_free_vgpr: { position: RSRC1, width: 6 },
  next_free_sgpr: { position: RSRC1 + 6, width: 4 },
  accum_offset: { position: RSRC3, width: 6, holds: isCompute, initial: () => 4 },
  reserve_vcc: bit(NOWHERE, { initial: one }),
  reserve_flat_scratch: bit(NOWHERE, { initial: one, holds: lacksOwnScratch }),
  reserve_xnack_mask: bit(NOWHERE, { initial: (gpu) => Number(gpu.xnack === Setting.Any || gpu.xnack === Setting.On) }),
  float_round_mode_32: { position: RSRC1 + 12, width: 2 },
  float_round_mode_16_64: { position: RSRC1 + 14, width: 2 },
  float_denorm_mode_32: { position: RSRC1 + 16, width: 2 },
  float_denorm_mode_16_64: { position: RSRC1 + 18, width: 2, initial: () => 3 },
  dx10_clamp: bit(RSRC1 + 21, { initial: one }),
  ieee_mode: bit(RSRC1 + 23, { initial: one }),
  fp16_overflow: bit(RSRC1 + 26),
  tg_split: bit(RSRC3 + 16, { holds: isCompute, initial: (gpu) => Number(gpu.features.has(Feature.TgSplit)) }),
  workgroup_processor_mode: bit(RSRC1 + 29, { holds: isRdna, initial: (gpu) => Number(!gpu.features.has(Feature.CuMode)) }),
  memory_ordered: bit(RSRC1 + 30, { holds: isRdna, initial: one }),
  forward_progress: bit(RSRC1 + 31, { holds: isRdna }),
  shared_vgpr_count: { position: RSRC3, width: 4, holds: isRdna },
  exception_fp_ieee_invalid_op: bit(RSRC2 + 24),
  exception_fp_denorm_src: bit(RSRC2 + 25),
  exception_fp_ieee_div_zero: bit(RSRC2 + 26),
  exception_fp_ieee_overflow: bit(RSRC2 + 27),
  exception_fp_ieee_underflow: bit(RSRC2 + 28),
  exception_fp_ieee_inexact: bit(RSRC2 + 29),
  exception_int_div_zero: bit(RSRC2 + 30),
} satisfies Record<string, Row>;

export type KernelSetting = keyof typeof ROWS;

const SGPR_GRANULE = 8;
const ACCUM_GRANULE = 4;

export const KERNEL_SETTINGS = Object.keys(ROWS) as KernelSetting[];
const USER_SGPR_SETTINGS = KERNEL_SETTINGS.filter((name) => 'userSgprs' in ROWS[name]);

interface HeldRow {
  readonly name: KernelSetting;
  readonly position: number;
  readonly width: number;
  readonly initial: number;
  readonly max: number;
  readonly userSgprs: number;
}

const rowsByGpu = new WeakMap<Gpu, ReadonlyMap<KernelSetting, HeldRow>>();

/** The settings that the processor has, in order. */
function rowsOf(gpu: Gpu): ReadonlyMap<KernelSetting, HeldRow> {
  const known = rowsByGpu.get(gpu);
  if (known) return known;
  const counts: Partial<Record<KernelSetting, number>> = {
    next_free_vgpr: isCompute(gpu) ? 512 : 256,
    next_free_sgpr: sgprCount(gpu),
    accum_offset: 256,
  };
  const rows = new Map<KernelSetting, HeldRow>();
  for (const name of KERNEL_SETTINGS) {
    const { position, width, initial, holds, userSgprs = 0 }: Row = ROWS[name];
    if (holds?.(gpu) ?? true)
      rows.set(name, { name, position, width, initial: initial?.(gpu) ?? 0, max: counts[name] ?? 2 ** width - 1, userSgprs });
  }
  rowsByGpu.set(gpu, rows);
  return rows;
}

export class KernelDescriptor {
  private readonly values = new Map<KernelSetting, number>();
  private readonly rows: ReadonlyMap<KernelSetting, HeldRow>;

  constructor(private readonly gpu: Gpu) {
    this.rows = rowsOf(gpu);
  }

  has(name: KernelSetting): boolean {
    return this.rows.has(name);
  }

  isSet(name: KernelSetting): boolean {
    return this.values.has(name);
  }

  /** 0 for a setting that the processor lacks. Unless it is set, `user_sgpr_count` is what the other settings need. */
  get(name: KernelSetting): number {
    return this.values.get(name) ?? (name === 'user_sgpr_count' ? this.neededUserSgprs() : (this.rows.get(name)?.initial ?? 0));
  }

  /** Throws a `CompileError` without a location if the processor lacks the setting, or it cannot have the value. */
  set(name: KernelSetting, value: number): this {
    const max = this.rows.get(name)?.max;
    if (max === undefined) throw new CompileError(`${this.gpu.name} has no .amdhsa_${name}`);
    if (value < 0 || value > max) throw new CompileError(`.amdhsa_${name} must be from 0 to ${max}`);
    if (name === 'accum_offset' && (value === 0 || value % ACCUM_GRANULE !== 0))
      throw new CompileError('.amdhsa_accum_offset must be a multiple of 4, from 4 up');
    this.values.set(name, value);
    return this;
  }

  /** The scalar registers that the hardware sets aside after the kernel's own. */
  extraSgprs(): number {
    if (isRdna(this.gpu)) return this.get('reserve_vcc') * 2;
    if (hasOwnScratch(this.gpu) || this.get('reserve_flat_scratch')) return 6;
    return this.get('reserve_xnack_mask') ? 4 : this.get('reserve_vcc') * 2;
  }

  /** The distance to the code is left zero. Throws a `CompileError` without a location if settings contradict one another. */
  bytes(): Uint8Array {
    this.check();
    const bytes = new Uint8Array(DESCRIPTOR_BYTES);
    for (const { name, position, width } of this.rows.values()) {
      const value = position === NOWHERE ? 0 : this.stored(name);
      for (let index = 0; index < width && value >>> index !== 0; index++)
        if ((value >>> index) & 1) bytes[(position + index) >> 3] |= 1 << ((position + index) & 7);
    }
    return bytes;
  }

  /** The lines between .amdhsa_kernel and .end_amdhsa_kernel. */
  directives(): string[] {
    return [...this.rows.keys()].map((name) => `.amdhsa_${name} ${this.get(name)}`);
  }

  /** The counts of registers become those that the hardware allocates, which are rounded up. */
  read(bytes: Uint8Array): this {
    for (const { name, position, width } of this.rows.values()) {
      let value = 0;
      for (let index = 0; position !== NOWHERE && index < width; index++)
        value += ((bytes[(position + index) >> 3] >> ((position + index) & 7)) & 1) * 2 ** index;
      if (position !== NOWHERE) this.values.set(name, value);
    }
    const blocks = (name: KernelSetting): number => this.get(name) + 1;
    const sgprs = isRdna(this.gpu)
      ? sgprCount(this.gpu)
      : Math.min(blocks('next_free_sgpr') * SGPR_GRANULE - this.extraSgprs(), sgprCount(this.gpu));
    this.values.set('next_free_sgpr', sgprs).set('next_free_vgpr', blocks('next_free_vgpr') * this.vgprGranule());
    if (isCompute(this.gpu)) this.values.set('accum_offset', blocks('accum_offset') * ACCUM_GRANULE);
    return this;
  }

  private neededUserSgprs(): number {
    return USER_SGPR_SETTINGS.reduce((count, name) => count + (this.rows.get(name)?.userSgprs ?? 0) * this.get(name), 0);
  }

  private vgprGranule(): number {
    return isCompute(this.gpu) || this.get('wavefront_size32') ? 8 : 4;
  }

  private stored(name: KernelSetting): number {
    const value = this.get(name);
    if (name === 'next_free_vgpr') return granulesAfterFirst(value, this.vgprGranule());
    if (name === 'next_free_sgpr') return isRdna(this.gpu) ? 0 : granulesAfterFirst(value + this.extraSgprs(), SGPR_GRANULE);
    return name === 'accum_offset' ? granulesAfterFirst(value, ACCUM_GRANULE) : value;
  }

  private check(): void {
    const refuse = (holds: boolean, message: string): void => {
      if (holds) throw new CompileError(message);
    };
    const needed = this.neededUserSgprs();
    const vgprs = Math.ceil(Math.max(this.get('next_free_vgpr'), 1) / ACCUM_GRANULE) * ACCUM_GRANULE;
    const preloaded = this.get('user_sgpr_kernarg_preload_length');
    const preloadEnd = (preloaded + this.get('user_sgpr_kernarg_preload_offset')) * 4;
    const shared = this.get('shared_vgpr_count');
    refuse(this.get('user_sgpr_count') < needed, `.amdhsa_user_sgpr_count is less than the ${needed} registers that are enabled`);
    refuse(needed >= 2 ** ROWS.user_sgpr_count.width, 'too many user registers are enabled');
    refuse(this.get('accum_offset') > vgprs, '.amdhsa_accum_offset is past .amdhsa_next_free_vgpr');
    refuse(
      this.get('reserve_xnack_mask') !== ROWS.reserve_xnack_mask.initial?.(this.gpu),
      ".amdhsa_reserve_xnack_mask must agree with the target's xnack",
    );
    refuse(
      preloaded > 0 && this.get('kernarg_size') > 0 && preloadEnd > this.get('kernarg_size'),
      'the preloaded arguments reach past .amdhsa_kernarg_size',
    );
    refuse(shared > 0 && this.get('wavefront_size32') === 1, 'only waves of 64 lanes can share vector registers');
    refuse(shared * 2 + this.stored('next_free_vgpr') > 63, 'there are too many shared and private vector registers');
  }
}

function granulesAfterFirst(count: number, granule: number): number {
  return Math.ceil(Math.max(count, 1) / granule) - 1;
}

export function readDescriptor(gpu: Gpu, bytes: Uint8Array): KernelDescriptor {
  return new KernelDescriptor(gpu).read(bytes);
}
