/** The modifiers that follow an instruction's operands, and their packing in a machine instruction's `$mods`. */
import { Feature } from '../generated/features.ts';
import { Encoding } from './forms.ts';
import type { Gpu } from './gpu.ts';
import { Field } from './inst.ts';

/** `$mods` of vector arithmetic. For packed operations the `Abs` bits are neg_hi. Matrices have cbsz | abid << 3 | blgp << 7. */
export const enum Mod {
  Neg0 = 1,
  Neg1 = 2,
  Neg2 = 4,
  Abs0 = 8,
  Abs1 = 16,
  Abs2 = 32,
  Clamp = 64,
  OmodShift = 7,
  OpSelShift = 9,
  /** These bits are the difference from the default. */
  OpSelHiShift = 13,
}

/** `$mods` of memory instructions. */
export const enum Cache {
  Sc0 = 1,
  Nt = 2,
  Sc1 = 16,
}

export const enum Style {
  /** The name alone, or with 'no' before it. */
  Flag,
  /** Flags that may come in any order among themselves. */
  CacheFlag,
  /** name:value, left out if the value is zero. */
  Decimal,
  Hex,
  /** Printed even if the value is zero. */
  AlwaysDecimal,
  AlwaysHex,
  /** name:[0,1,0] */
  Bits,
  /** name:WORD, printed always. */
  Word,
  Omod,
  DppControl,
  Dpp8,
  BoundControl,
  Swizzle,
  Format,
}

export interface Modifier {
  readonly name: string;
  readonly field: Field;
  readonly style: Style;
  /** The largest value. For an offset, the form's bits decide. */
  readonly max: number;
  readonly initial: number;
  readonly words: readonly string[];
}

const SELECTORS = ['BYTE_0', 'BYTE_1', 'BYTE_2', 'BYTE_3', 'WORD_0', 'WORD_1', 'DWORD'];
export const WHOLE_REGISTER = 6;
const DIMENSIONS = ['1D', '2D', '3D', 'CUBE', '1D_ARRAY', '2D_ARRAY', '2D_MSAA', '2D_MSAA_ARRAY'];
export const DIMENSION_PREFIX = 'SQ_RSRC_IMG_';

function modifier(name: string, field: Field, style = Style.Flag, max = 1, initial = 0, words: readonly string[] = []): Modifier {
  return { name, field, style, max, initial, words };
}

function word(name: string, field: Field, words: readonly string[], initial: number): Modifier {
  return modifier(name, field, Style.Word, words.length - 1, initial, words);
}

/** What each key of a description's `Modifiers` stands for on a processor. */
export function modifiersOf(key: string, gpu: Gpu, encoding: Encoding): Modifier[] {
  const { generation, features } = gpu;
  const only = (holds: boolean, some: Modifier): Modifier[] => (holds ? [some] : []);
  // biome-ignore format: a table
  switch (key) {
    case 'clamp': return [modifier(key, Field.Clamp)];
    case 'omod': return [modifier(key, Field.Omod, Style.Omod, 3)];
    case 'op_sel': return [modifier(key, Field.OpSel, Style.Bits, 15)];
    case 'op_sel_hi': return [modifier(key, Field.OpSelHi, Style.Bits, 7)];
    case 'neg_lo': return [modifier(key, Field.Neg, Style.Bits, 7)];
    case 'neg_hi': return [modifier(key, Field.NegHi, Style.Bits, 7)];
    case 'cbsz': return [modifier(key, Field.Cbsz, Style.Decimal, 7)];
    case 'abid': return [modifier(key, Field.Abid, Style.Decimal, 15)];
    case 'blgp': return [modifier(key, Field.Blgp, Style.Decimal, 7)];
    case 'blgp_or_neg': 
      return features.has(Feature.GFX940) ? [modifier('neg', Field.Blgp, Style.Bits, 7)] : modifiersOf('blgp', gpu, encoding);
    case 'dst_sel': return [word(key, Field.DstSel, SELECTORS, WHOLE_REGISTER)];
    case 'dst_unused': return [word(key, Field.DstUnused, ['UNUSED_PAD', 'UNUSED_SEXT', 'UNUSED_PRESERVE'], 2)];
    case 'src0_sel': return [word(key, Field.Src0Sel, SELECTORS, WHOLE_REGISTER)];
    case 'src1_sel': return [word(key, Field.Src1Sel, SELECTORS, WHOLE_REGISTER)];
    case 'dpp_ctrl': return [modifier(key, Field.DppCtrl, Style.DppControl, 0x1ff)];
    case 'dpp8': return [modifier(key, Field.DppCtrl, Style.Dpp8, 0xffffff)];
    case 'row_mask': return [modifier(key, Field.RowMask, Style.AlwaysHex, 15, 15)];
    case 'bank_mask': return [modifier(key, Field.BankMask, Style.AlwaysHex, 15, 15)];
    case 'bound_ctrl': return [modifier(key, Field.BoundCtrl, Style.BoundControl)];
    case 'fi': return only(generation >= 10, modifier(key, Field.Fi, Style.Decimal));
    case 'high': return [modifier(key, Field.High)];
    case 'wait_exp': return [modifier(key, Field.Wait, Style.AlwaysDecimal, 7)];
    case 'wait_vdst': return [modifier(key, Field.Wait, Style.AlwaysDecimal, 15)];
    case 'done': return [modifier(key, Field.Done)];
    case 'compr': return [modifier(key, Field.Compr)];
    case 'vm': return [modifier(key, Field.Vm)];
    case 'row_en': return [modifier(key, Field.RowEn)];
    case 'offset': return [modifier(key, Field.Offset, Style.Decimal, -1)];
    case 'scalar_offset': return [modifier('offset', Field.Offset, Style.AlwaysHex, -1)];
    case 'swizzle': return [modifier('offset', Field.Offset, Style.Swizzle, -1)];
    case 'offset0': return [modifier(key, Field.Offset0, Style.Decimal, 255)];
    case 'offset1': return [modifier(key, Field.Offset1, Style.Decimal, 255)];
    case 'gds': return [modifier(key, Field.Gds)];
    case 'lds': return [modifier(key, Field.Lds)];
    case 'idxen': return [modifier(key, Field.Idxen)];
    case 'offen': return [modifier(key, Field.Offen)];
    case 'format': return [modifier(key, Field.Format, Style.Format, 127, 1)];
    case 'tfe': return only(!features.has(Feature.GFX90A), modifier(key, Field.Tfe));
    case 'dmask': return [modifier(key, Field.Dmask, Style.Hex, 15)];
    case 'dim': return only(generation >= 10, word(key, Field.Dim, DIMENSIONS.map((name) => DIMENSION_PREFIX + name), 0));
    case 'unorm': return [modifier(key, Field.Unorm)];
    case 'r128': return only(generation >= 10, modifier(key, Field.R128));
    case 'a16': return [modifier(key, Field.A16)];
    case 'lwe': return [modifier(key, Field.Lwe)];
    case 'da': return only(generation < 10, modifier(key, Field.Da));
    case 'd16': return [modifier(key, Field.D16)];
    case 'cache': return cacheFlags(gpu, encoding === Encoding.Smem);
    default: throw new Error(`there is no modifier '${key}'`);
  }
}

function cacheFlags({ generation, features }: Gpu, isScalar: boolean): Modifier[] {
  const flag = (name: string, field: Field): Modifier => modifier(name, field, Style.CacheFlag);
  if (!isScalar && features.has(Feature.GFX940)) return [flag('sc0', Field.Glc), flag('nt', Field.Slc), flag('sc1', Field.Scc)];
  return [
    flag('glc', Field.Glc),
    ...(isScalar ? [] : [flag('slc', Field.Slc)]),
    ...(generation >= 10 ? [flag('dlc', Field.Dlc)] : []),
    ...(!isScalar && features.has(Feature.GFX90A) ? [flag('scc', Field.Scc)] : []),
  ];
}
