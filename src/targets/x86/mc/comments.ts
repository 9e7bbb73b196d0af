/** Says where each lane of a shuffle comes from, and what a fused multiplication computes, in the words of llvm-mc's comments. */
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { InstructionInfo } from '../../../mc/instructions.ts';
import { INSTRUCTION_TABLES } from '../generated/all-instructions.ts';
import { X86Class } from '../generated/registers.ts';
import { AddressPart } from './encoding.ts';
import { REGISTER_NAMES } from './registers.ts';

export type Commenter = (inst: McInst) => string;

const ZERO = -1;

/** One lane of the result, in an instruction of `count` lanes, with `group` of them in each 128 bits. */
interface Lane {
  readonly at: number;
  readonly count: number;
  readonly group: number;
  /** The first lane of its group, and its place in that. */
  readonly base: number;
  readonly offset: number;
  readonly imm: number;
  readonly fromMemory: boolean;
}

/** Gives a lane of the first source, or `count` more for one of the second, or `ZERO`. */
type Chooser = (lane: Lane) => number;

const SIZES: Readonly<Record<string, number>> = { b: 1, w: 2, d: 4, q: 8, ps: 4, pd: 8, ss: 4, sd: 8 };
const pair = (imm: number, at: number): number => (imm >> (2 * at)) & 3;

const unpack =
  (isHigh: boolean): Chooser =>
  ({ count, group, base, offset }) =>
    base + (isHigh ? group / 2 : 0) + (offset >> 1) + (offset & 1) * count;
const blend: Chooser = ({ at, count, imm }) => at + ((imm >> (at & 7)) & 1) * count;
const permute: Chooser = ({ at, group, base, offset, imm }) => base + (group === 2 ? (imm >> at) & 1 : pair(imm, offset));

/** Each has a pattern for the mnemonic without its `v`, the bytes of a lane unless the pattern captures them, and the rule. */
// biome-ignore format: a table
const SHUFFLES: readonly (readonly [RegExp, number, Chooser])[] = [
  [/^p?unpckl(p[sd]|[bwdq])/, 0, unpack(false)],
  [/^p?unpckh(p[sd]|[bwdq])/, 0, unpack(true)],
  [/^p?blend(p[sd]|[wd])$/, 0, blend],
  [/^(?:pshuf|permil)(p[sd]|[wd])$/, 0, permute],
  [/^shuf(p[sd])$/, 0, (lane) => permute(lane) + (lane.offset < lane.group / 2 ? 0 : lane.count)],
  [/^pshuflw$/, 2, ({ at, base, offset, imm }) => (offset < 4 ? base + pair(imm, offset) : at)],
  [/^pshufhw$/, 2, ({ at, base, offset, imm }) => (offset < 4 ? at : base + 4 + pair(imm, offset - 4))],
  [/^perm(q|pd)$/, 0, ({ at, imm }) => pair(imm, at)],
  [/^perm2[fi]128$/, 8, ({ at, imm }) => ((imm >> (2 * (at & 2))) & 8 ? ZERO : 2 * pair(imm, at & 2) + (at & 1))],
  [/^broadcast[fi]128$/, 8, ({ offset }) => offset],
  [/^movsldup$/, 4, ({ at }) => at & ~1],
  [/^movshdup$/, 4, ({ at }) => at | 1],
  [/^movddup$/, 8, ({ base }) => base],
  [/^movlhps$/, 8, ({ at }) => 2 * at],
  [/^movhlps$/, 8, ({ at }) => 3 - 2 * at],
  [/^movh(p[sd])$/, 0, ({ at, count }) => (at < count / 2 ? at : at + count / 2)],
  [/^movl(p[sd])$/, 0, ({ at, count }) => (at < count / 2 ? at + count : at)],
  [/^mov(s[sd])$/, 0, ({ at, count }) => at || count],
  [/^movq$/, 8, ({ at }) => (at === 0 ? 0 : ZERO)],
  [/^pslldq$/, 1, ({ at, offset, imm }) => (offset < imm ? ZERO : at - imm)],
  [/^psrldq$/, 1, ({ at, offset, imm }) => (offset + imm < 16 ? at + imm : ZERO)],
  [/^palignr$/, 1, ({ at, count, offset, imm }) => (offset + imm < 16 ? at + imm + count : offset + imm < 32 ? at + imm - 16 : ZERO)],
  [/^insertps$/, 4, ({ at, imm, fromMemory }) => ((imm >> at) & 1 ? ZERO : at !== pair(imm, 2) ? at : 4 + (fromMemory ? 0 : imm >> 6))],
];

const INSTRUCTIONS = new InstructionInfo(INSTRUCTION_TABLES);
const VECTOR_BYTES: Readonly<Record<number, number | undefined>> = {
  [X86Class.VR64]: 8,
  [X86Class.FR32]: 16,
  [X86Class.FR64]: 16,
  [X86Class.VR128]: 16,
  [X86Class.VR256]: 32,
};

/** Undefined if the instruction has no such comment. */
export function commenterFor(opcode: number, mnemonic: string): Commenter | undefined {
  const { classes } = INSTRUCTIONS.shape(opcode);
  const bytes = VECTOR_BYTES[classes[0]];
  if (!bytes) return undefined;
  const memoryAt = classes.indexOf(X86Class.GR64_BASE);
  const places = classes.flatMap((regClass, at) =>
    regClass < 0 || (memoryAt >= 0 && at > memoryAt && at < memoryAt + AddressPart.Count) ? [] : at,
  );
  if (places.some((at) => at !== memoryAt && !VECTOR_BYTES[classes[at]])) return undefined;
  const namesIn = (inst: McInst): string[] => places.map((at) => (at === memoryAt ? 'mem' : REGISTER_NAMES[inst.values[at]]));
  if (mnemonic.startsWith('vf')) return fused(mnemonic, namesIn);

  const stem = mnemonic.replace(/^v/, '');
  if (memoryAt >= 0 && /^(mov(s[sd]|q)$|pmovzx)/.test(stem)) return undefined;
  const [, from, to] = /^pmovzx(.)(.)$/.exec(stem) ?? [];
  const ratio = SIZES[to] / SIZES[from];
  const row = from
    ? ([/./, SIZES[from], ({ at }) => (at % ratio === 0 ? at / ratio : ZERO)] as (typeof SHUFFLES)[0])
    : SHUFFLES.find(([pattern]) => pattern.test(stem));
  const hasImmediate = classes[classes.length - 1] < 0;
  if (!row || (stem.startsWith('permil') && !hasImmediate) || (bytes === 8 && /^(mov|palignr)/.test(stem))) return undefined;
  const [pattern, fixedSize, choose] = row;
  const size = fixedSize || SIZES[pattern.exec(stem)?.[1] ?? ''];
  const count = bytes / size;
  const group = Math.min(count, 16 / size);
  return (inst) => {
    if (hasImmediate && inst.kinds[inst.count - 1] !== McOperandKind.Imm) return '';
    const imm = inst.values[inst.count - 1] & 0xff;
    const [result, ...sources] = namesIn(inst);
    let text = `${result} = `;
    let open = '';
    for (let at = 0; at < count; at++) {
      const lane = choose({ at, count, group, base: at - (at % group), offset: at % group, imm, fromMemory: memoryAt >= 0 });
      const source = lane === ZERO ? '' : sources[lane < count ? 0 : 1];
      if (source && source === open) text += `,${lane % count}`;
      else text += `${open && ']'}${at > 0 ? ',' : ''}${source ? `${source}[${lane % count}` : 'zero'}`;
      open = source;
    }
    return open ? `${text}]` : text;
  };
}

/** The digits of the mnemonic give the order of the two factors and the addend. */
function fused(mnemonic: string, namesIn: (inst: McInst) => string[]): Commenter {
  const [, negation, operation, digits] = /^vf(n?)m(addsub|subadd|add|sub)(\d*)/.exec(mnemonic) ?? [];
  const sign = { add: '+', sub: '-', addsub: '+/-', subadd: '-/+' }[operation];
  const [first, second, addend] = [...(digits || '123')].map(Number);
  return (inst) => {
    const names = namesIn(inst);
    return `${names[0]} = ${negation && '-'}(${names[first]} * ${names[second]}) ${sign} ${names[addend]}`;
  };
}
