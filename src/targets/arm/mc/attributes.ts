/** The directives that say what a file's code needs. They choose the instructions that it may use, and fill `.ARM.attributes`. */
import { type Directives, named } from '../../../mc/assembler/directives/directive.ts';
import { errorAt, type Place, Token } from '../../../mc/assembler/lexer.ts';
import type { TargetContext } from '../../../mc/assembler/target.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import { SectionKind } from '../../../object/sections.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { attributeSection } from './backend.ts';

const enum Tag {
  ProcessorName = 5,
  Architecture = 6,
  Profile = 7,
  UsesArm = 8,
  UsesThumb = 9,
  FloatUnit = 10,
  Simd = 12,
  Compatibility = 32,
  Conformance = 67,
}

/** From tag 4 on. */
const TAG_NAMES =
  'CPU_raw_name CPU_name CPU_arch CPU_arch_profile ARM_ISA_use THUMB_ISA_use FP_arch WMMX_arch Advanced_SIMD_arch PCS_config ' +
  'ABI_PCS_R9_use ABI_PCS_RW_data ABI_PCS_RO_data ABI_PCS_GOT_use ABI_PCS_wchar_t ABI_FP_rounding ABI_FP_denormal ABI_FP_exceptions ' +
  'ABI_FP_user_exceptions ABI_FP_number_model ABI_align_needed ABI_align_preserved ABI_enum_size ABI_HardFP_use ABI_VFP_args ' +
  'ABI_WMMX_args ABI_optimization_goals ABI_FP_optimization_goals compatibility - CPU_unaligned_access';
const FIRST_TAG = 4;

/** Patterns of names, with the values of their tags and the features that they bring. */
const ARCHITECTURES: readonly (readonly [RegExp, number, string])[] = [
  [/^armv4t?$/, 2, ''],
  [/^armv5te?j?$/, 4, ''],
  [/^armv6(kz?|t2)?$/, 6, ''],
  [/^armv7(-?a)?$/, 10, ''],
  [/^armv7ve$/, 10, 'armv7ve'],
  [/^armv8(\.\d)?-?a$/, 14, 'armv8-a'],
];
const FLOAT_UNITS: readonly (readonly [RegExp, number, string])[] = [
  [/^(none|softvfp)$/, 0, ''],
  [/^vfp(v2)?$/, 2, ''],
  [/^(vfpv3|neon|neon-vfpv3)(-fp16)?$/, 3, ''],
  [/^vfpv3-d16(-fp16)?$/, 4, ''],
  [/^(neon-)?vfpv4$/, 5, 'vfp4'],
  [/^vfpv4-d16$/, 6, 'vfp4'],
  [/^((crypto-)?neon-)?fp-armv8$/, 7, 'vfp4'],
];

export class Attributes {
  /** What `.eabi_attribute` says counts for more than what other directives imply. */
  private readonly stated = new Map<number, readonly (number | string)[]>();
  private readonly implied = new Map<number, readonly (number | string)[]>();

  constructor(
    private readonly context: TargetContext,
    private readonly features: FeatureSet,
  ) {}

  directives(): Directives {
    const { parser } = this.context;
    const { features, implied } = this;
    const rest = (): string => parser.lexer.takeUntil().toLowerCase();
    const choose = (choices: typeof ARCHITECTURES, name: string, place: Place): number => {
      const [, value, brought] = choices.find(([pattern]) => pattern.test(name)) ?? [];
      if (value === undefined) throw errorAt(place, `'${name}' is not supported`);
      features.apply(`${brought},${name.endsWith('fp16') ? 'fp16' : ''}`);
      return value;
    };
    return {
      '.eabi_attribute': () => this.state(),
      '.cpu': (place) => {
        const name = rest();
        if (!features.addProcessor(name)) throw errorAt(place, `unknown processor '${name}'`);
        implied.set(Tag.ProcessorName, [name]);
      },
      ...named('.arch .object_arch', (place) => {
        const version = choose(ARCHITECTURES, rest().replace(/\+.*/, ''), place);
        implied.set(Tag.Architecture, [version]).set(Tag.UsesArm, [1]);
        if (version >= 10) implied.set(Tag.Profile, ['A'.charCodeAt(0)]).set(Tag.UsesThumb, [2]);
      }),
      '.fpu': (place) => {
        const name = rest();
        const version = choose(FLOAT_UNITS, name, place);
        implied.set(Tag.FloatUnit, [version]);
        if (name.includes('neon')) implied.set(Tag.Simd, [(version - 1) / 2]);
      },
      // Any other extension brings no instruction that is kept out.
      '.arch_extension': () => void features.apply(/^(idiv|virt)$/.test(rest()) ? 'hwdiv-arm' : ''),
    };
  }

  write(): void {
    const all = new Map([...this.implied, ...this.stated]);
    if (all.size === 0) return;
    const out = new ByteWriter();
    const rank = (tag: number): number => (tag === Tag.Conformance ? 0 : tag);
    for (const [tag, values] of [...all].sort(([a], [b]) => rank(a) - rank(b))) {
      for (const value of [tag, ...values]) {
        if (typeof value === 'string') out.latin1(`${value}\0`);
        else out.uleb128(value);
      }
    }
    const { name, type, bytes } = attributeSection(out.view());
    const { unit, format } = this.context;
    unit.pieceOf(format.section({ kind: SectionKind.ReadOnly, name, own: { type, flags: 0, link: undefined } })).bytes.bytes(bytes);
  }

  private state(): void {
    const { parser } = this.context;
    const { lexer } = parser;
    const known = lexer.is(Token.Name) ? TAG_NAMES.split(' ').findIndex((name) => `Tag_${name}` === lexer.text) : -1;
    if (known >= 0) lexer.next();
    const tag = known >= 0 ? FIRST_TAG + known : parser.integer(FIRST_TAG, 2 ** 31);
    const isText = tag <= Tag.ProcessorName || (tag > Tag.Compatibility && tag % 2 === 1);
    lexer.expect(',');
    const values = [isText ? parser.string() : parser.integer(0, 2 ** 32 - 1)];
    if (tag === Tag.Compatibility) {
      lexer.expect(',');
      values.push(parser.string());
    }
    this.stated.set(tag, values);
  }
}
