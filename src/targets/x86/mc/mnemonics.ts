/** What a mnemonic says beyond the name under which the matcher knows it. */
import { RELATIONS } from './assembly-printer.ts';
import { Flag } from './encoding.ts';

export const enum Quirk {
  None,
  /** An instruction may follow. The value is the `Flag` that it then gets, or 0. */
  Prefix,
  /** Waits for the x87 before it does what its twin with an `n` does. */
  Waits,
  /** Spells its immediate, which is the value. */
  Immediate,
  /** Takes a 64-bit register in the place of a 32-bit one. */
  Narrows,
  /** Its operands may be left out. */
  String,
}

export interface Mnemonic {
  readonly name: string;
  readonly quirk: Quirk;
  readonly value: number;
}

// biome-ignore format: a table
const PREFIXES: ReadonlyMap<string, number> = new Map(Object.entries({
  lock: Flag.Lock, notrack: Flag.NoTrack, rep: Flag.Repeat, repe: Flag.Repeat, repz: Flag.Repeat,
  repne: Flag.RepeatWhileUnequal, repnz: Flag.RepeatWhileUnequal,
  data16: 0, rex64: 0, addr16: 0, addr32: 0, xacquire: 0, xrelease: 0, cs: 0, ds: 0, es: 0, fs: 0, gs: 0, ss: 0,
}));

/** Names that spell out whether the relation is ordered and whether it signals, though that is what the short name means. */
const LONG_RELATIONS = 'eq_oq lt_os le_os unord_q neq_uq nlt_us nle_us ord_q eq_uq nge_us ngt_us false_oq neq_oq ge_os gt_os true_uq'.split(
  ' ',
);

export function readMnemonic(name: string): Mnemonic {
  const flag = PREFIXES.get(name);
  if (flag !== undefined) return { name, quirk: Quirk.Prefix, value: flag };
  if (/^f(stsww?|stcww?|stenv|save|init|clex)$/.test(name)) return { name: `fn${name.slice(1)}`, quirk: Quirk.Waits, value: 0 };

  const [, vex, relation, type] = /^(v?)cmp(\w+)([ps][sd])$/.exec(name) ?? [];
  const number = Math.max(RELATIONS.indexOf(relation), LONG_RELATIONS.indexOf(relation));
  if (number >= 0 && (vex || number < 8)) return { name: `${vex}cmp${type}`, quirk: Quirk.Immediate, value: number };
  const [, stem, first, second] = /^(v?pclmul)([lh])q([lh])qdq$/.exec(name) ?? [];
  if (stem) return { name: `${stem}qdq`, quirk: Quirk.Immediate, value: (first === 'h' ? 1 : 0) + (second === 'h' ? 16 : 0) };

  if (/^v?(movmskp[sd]|pmovmskb|p(extr|insr)[bw]|extractps)$/.test(name)) return { name, quirk: Quirk.Narrows, value: 0 };
  return { name, quirk: /^(movs|cmps|stos|lods|scas|ins|outs)[bwldq]$/.test(name) ? Quirk.String : Quirk.None, value: 0 };
}
