/** The names that stand for numbers in operands. Each has one row, which says on which processors it has that number. */

import { times } from '../../../support/arrays.ts';
import { Feature } from '../generated/features.ts';
import type { Gpu } from './gpu.ts';

export interface Symbolic {
  readonly name: string;
  readonly id: number;
  readonly holds: (gpu: Gpu) => boolean;
}

/** `names` are separated by spaces, and numbered from `id`. */
function rows(prefix: string, names: string, id: number, holds: (gpu: Gpu) => boolean): Symbolic[] {
  return names.split(' ').map((name, index) => ({ name: prefix + name, id: id + index, holds }));
}

const generations =
  (first: number, last = 12) =>
  ({ generation }: Gpu): boolean =>
    generation >= first && generation <= last;
const always = generations(6);
const isGfx1030 = (gpu: Gpu): boolean => gpu.features.has(Feature.GFX1030);

/** Where two names have one number, the first is printed. */
export function hardwareRegisters(): Symbolic[] {
  const register = (names: string, id: number, holds: (gpu: Gpu) => boolean): Symbolic[] => rows('HW_REG_', names, id, holds);
  const snapshots = 'SQ_PERF_SNAPSHOT_DATA SQ_PERF_SNAPSHOT_DATA1 SQ_PERF_SNAPSHOT_PC_LO SQ_PERF_SNAPSHOT_PC_HI';
  return [
    register('MODE STATUS', 1, always),
    register('TRAPSTS', 3, generations(6, 11)),
    register('HW_ID', 4, generations(6, 9)),
    register('STATE_PRIV', 4, generations(12)),
    register('GPR_ALLOC LDS_ALLOC IB_STS', 5, always),
    register('PERF_SNAPSHOT_DATA PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI', 10, generations(12)),
    register('SH_MEM_BASES', 15, generations(9, 11)),
    register('PERF_SNAPSHOT_DATA1 PERF_SNAPSHOT_DATA2 EXCP_FLAG_PRIV EXCP_FLAG_USER TRAP_CTRL', 15, generations(12)),
    register('TBA_LO TBA_HI TMA_LO TMA_HI', 16, generations(9, 10)),
    register('PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI', 18, generations(11, 11)),
    register(`XCC_ID ${snapshots}`, 20, (gpu) => gpu.features.has(Feature.GFX940)),
    register('FLAT_SCR_LO FLAT_SCR_HI', 20, generations(10, 11)),
    register('SCRATCH_BASE_LO SCRATCH_BASE_HI', 20, generations(12)),
    register('XNACK_MASK', 22, (gpu) => gpu.generation === 10 && !isGfx1030(gpu)),
    register('HW_ID1 HW_ID2', 23, generations(10)),
    register('HW_ID', 23, generations(10, 10)),
    register('POPS_PACKER', 25, generations(10, 10)),
    register('PERF_SNAPSHOT_DATA', 27, generations(11, 11)),
    register('SHADER_CYCLES', 29, (gpu) => gpu.generation <= 11 && isGfx1030(gpu)),
    register('SHADER_CYCLES_LO SHADER_CYCLES_HI DVGPR_ALLOC_LO DVGPR_ALLOC_HI', 29, generations(12)),
  ].flat();
}

export function messages(): Symbolic[] {
  return [
    rows('MSG_', 'INTERRUPT', 1, always),
    rows('MSG_', 'GS GS_DONE SAVEWAVE', 2, generations(6, 10)),
    rows('MSG_', 'HS_TESSFACTOR DEALLOC_VGPRS', 2, generations(11)),
    rows('MSG_', 'STALL_WAVE_GEN HALT_WAVES', 5, generations(9)),
    rows('MSG_', 'ORDERED_PS_DONE EARLY_PRIM_DEALLOC', 7, generations(9, 10)),
    rows('MSG_', 'GS_ALLOC_REQ', 9, generations(9)),
    rows('MSG_', 'GET_DOORBELL', 10, generations(9, 10)),
    rows('MSG_', 'GET_DDID', 11, generations(10, 10)),
    rows('MSG_', 'SYSMSG', 15, always),
    rows('MSG_RTN_', 'GET_DOORBELL GET_DDID GET_TMA GET_REALTIME SAVE_WAVE GET_TBA GET_TBA_TO_PC', 128, generations(11)),
  ].flat();
}

export const enum Message {
  Geometry = 2,
  GeometryDone = 3,
  System = 15,
}

/** Empty for a message that takes no operation. */
export function messageOperations(message: number, { generation }: Gpu): Symbolic[] {
  if (message === Message.System)
    return [
      ...rows('SYSMSG_OP_', 'ECC_ERR_INTERRUPT REG_RD', 1, always),
      ...rows('SYSMSG_OP_', 'HOST_TRAP_ACK', 3, generations(6, 8)),
      ...rows('SYSMSG_OP_', 'TTRACE_PC', 4, always),
    ];
  if (generation >= 11 || (message !== Message.Geometry && message !== Message.GeometryDone)) return [];
  return rows('GS_OP_', 'NOP CUT EMIT EMIT_CUT', 0, always).slice(message === Message.Geometry ? 1 : 0);
}

export function exportTargets(): Symbolic[] {
  const numbered = (name: string, count: number): string => times(count, (index) => name + index).join(' ');
  return [
    rows('', `${numbered('mrt', 8)} mrtz`, 0, always),
    rows('', 'null', 9, generations(6, 10)),
    rows('', numbered('pos', 4), 12, always),
    rows('', 'pos4', 16, generations(10)),
    rows('', 'prim', 20, generations(10)),
    rows('', numbered('dual_src_blend', 2), 21, generations(11)),
    rows('', numbered('param', 32), 32, generations(6, 10)),
  ].flat();
}

const NUMBER_FORMATS = ['UNORM', 'SNORM', 'USCALED', 'SSCALED', 'UINT', 'SINT', 'RESERVED_6', 'FLOAT'];
const DATA_FORMATS = '8 16 8_8 32 16_16 10_11_11 11_11_10 10_10_10_2 2_10_10_10 8_8_8_8 32_32 16_16_16_16 32_32_32 32_32_32_32';
/** By data format from 1 on: a bit for each number format that goes with it. */
const PAIRS_10 = [0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0xbf, 0xbf, 0x3f, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];
const PAIRS_11 = [0x3f, 0xbf, 0x3f, 0xb0, 0xbf, 0x80, 0x80, 0x33, 0x3f, 0x3f, 0xb0, 0xbf, 0xb0, 0xb0];

export function dataFormats(): Symbolic[] {
  return rows('BUF_DATA_FORMAT_', `INVALID ${DATA_FORMATS} RESERVED_15`, 0, always);
}

export function numberFormats(): Symbolic[] {
  return rows('BUF_NUM_FORMAT_', NUMBER_FORMATS.join(' '), 0, always);
}

/** From GFX10 on, one number stands for a pair of formats. */
export function unifiedFormats(): Symbolic[] {
  const names = (pairs: readonly number[]): string =>
    DATA_FORMATS.split(' ')
      .flatMap((data, index) => NUMBER_FORMATS.filter((_, bit) => (pairs[index] >> bit) & 1).map((number) => `${data}_${number}`))
      .join(' ');
  return [
    ...rows('BUF_FMT_', 'INVALID', 0, generations(10)),
    ...rows('BUF_FMT_', names(PAIRS_10), 1, generations(10, 10)),
    ...rows('BUF_FMT_', names(PAIRS_11), 1, generations(11)),
  ];
}

/** '' if the processor has no name for it. */
export function nameOf(table: readonly Symbolic[], id: number, gpu: Gpu): string {
  return table.find((row) => row.id === id && row.holds(gpu))?.name ?? '';
}

/** A named part of a 16-bit operand. `mask` need not be one run of bits. */
export interface Part {
  readonly name: string;
  readonly mask: number;
  /** The names of its values, if it has no numbers. */
  readonly values?: readonly string[];
}

export function counters({ generation }: Gpu): Part[] {
  const masks = generation >= 11 ? [0xfc00, 0x7, 0x3f0] : [0xc00f, 0x70, generation === 10 ? 0x3f00 : 0xf00];
  return ['vmcnt', 'expcnt', 'lgkmcnt'].map((name, index) => ({ name, mask: masks[index] }));
}

export function dependencies(): Part[] {
  const masks = { hold_cnt: 0x80, sa_sdst: 0x1, va_vdst: 0xf000, va_sdst: 0xe00, va_ssrc: 0x100, va_vcc: 0x2, vm_vsrc: 0x1c };
  return Object.entries(masks).map(([name, mask]) => ({ name: `depctr_${name}`, mask }));
}

export function delays(): Part[] {
  const numbered = (name: string, count: number): string[] => times(count, (index) => `${name}_${index + 1}`);
  const values = ['NO_DEP', ...numbered('VALU_DEP', 4), ...numbered('TRANS32_DEP', 3), 'FMA_ACCUM_CYCLE_1', ...numbered('SALU_CYCLE', 3)];
  return [
    { name: 'instid0', mask: 0xf, values },
    { name: 'instskip', mask: 0x70, values: ['SAME', 'NEXT', ...numbered('SKIP', 4)] },
    { name: 'instid1', mask: 0x780, values },
  ];
}

/** Gathers the bits of `word` under `mask`. */
export function extract(word: number, mask: number): number {
  let value = 0;
  for (let bit = 15; bit >= 0; bit--) if ((mask >> bit) & 1) value = (value << 1) | ((word >> bit) & 1);
  return value;
}

/** Spreads `value` over the bits of `word` under `mask`. */
export function deposit(word: number, mask: number, value: number): number {
  let result = word & ~mask;
  for (let bit = 0, rest = value; bit < 16; bit++) {
    if (((mask >> bit) & 1) === 0) continue;
    result |= (rest & 1) << bit;
    rest >>= 1;
  }
  return result;
}

/** The bits of s_version's operand. */
export const VERSION_NAMES: Readonly<Record<string, number>> = {
  UC_VERSION_GFX7: 0,
  UC_VERSION_GFX8: 1,
  UC_VERSION_GFX9: 2,
  UC_VERSION_GFX10: 4,
  UC_VERSION_GFX11: 6,
  UC_VERSION_GFX12: 9,
  UC_VERSION_W64_BIT: 0x2000,
  UC_VERSION_W32_BIT: 0x4000,
  UC_VERSION_MDP_BIT: 0x8000,
};
export const INDEX_MODES: readonly string[] = ['SRC0', 'SRC1', 'SRC2', 'DST'];
export const PARAMETERS: readonly string[] = ['p10', 'p20', 'p0'];
