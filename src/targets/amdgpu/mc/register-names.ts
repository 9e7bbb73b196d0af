/** Which registers and tuples a processor has, and how they are written. */
import { Feature } from '../generated/features.ts';
import { Code, isInline } from './codes.ts';
import { Accept } from './forms.ts';
import { type Gpu, Setting } from './gpu.ts';

export interface NamedRegister {
  readonly name: string;
  readonly code: number;
  /** 0 if it serves as one register or as two. */
  readonly dwords: number;
}

const TUPLE_WIDTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32];
const TTMP_COUNT = 16;

/** The first name of a code is the one that is printed. */
export function namedRegisters(gpu: Gpu): NamedRegister[] {
  const { generation } = gpu;
  const pair = (name: string, code: number): NamedRegister[] => [
    { name, code, dwords: 2 },
    { name: `${name}_lo`, code, dwords: 1 },
    { name: `${name}_hi`, code: code + 1, dwords: 1 },
  ];
  const source = (name: string, code: number, dwords = 0): NamedRegister[] => [
    { name: `src_${name}`, code, dwords },
    { name, code, dwords },
  ];
  const apertures = ['shared_base', 'shared_limit', 'private_base', 'private_limit'];
  return [
    ...pair('vcc', Code.Vcc),
    ...pair('exec', Code.Exec),
    { name: 'm0', code: Code.M0, dwords: 1 },
    ...(generation >= 10 ? [{ name: 'null', code: Code.Null, dwords: 0 }] : pair('flat_scratch', Code.FlatScratch)),
    ...(generation < 10 && gpu.xnack !== Setting.Unsupported ? pair('xnack_mask', Code.XnackMask) : []),
    ...apertures.flatMap((name, index) => source(name, Code.SharedBase + index)),
    ...(generation < 11
      ? [...source('pops_exiting_wave_id', Code.ExitingWave), ...source('vccz', Code.Vccz), ...source('execz', Code.Vccz + 1)]
      : []),
    ...source('scc', Code.Scc),
    ...(generation < 11 && !gpu.features.has(Feature.GFX90A) ? source('lds_direct', Code.LdsDirect, 1) : []),
  ];
}

export function sgprCount(gpu: Gpu): number {
  return gpu.generation >= 10 ? Code.Vcc : Code.FlatScratch;
}

/** What an operand must accept for this code to stand there. */
export function classOf(code: number): Accept {
  if (code >= Code.Vgpr) return code < Code.Agpr ? Accept.Vgpr : Accept.Agpr;
  if (code < Code.M0) return code < 0 ? Accept.Off : Accept.Sgpr;
  if (code < Code.Zero) return code === Code.M0 ? Accept.M0 : code === Code.Null ? Accept.Sgpr : Accept.Exec;
  if (code === Code.Literal) return Accept.Literal;
  return isInline(code) ? Accept.Inline : code === Code.LdsDirect ? Accept.LdsDirect : Accept.Status;
}

export class RegisterNames {
  /** By width, then by code. */
  private readonly names: (string[] | undefined)[] = new Array(33).fill(undefined);

  constructor(private readonly gpu: Gpu) {}

  /** '' if there is no such register, or the tuple is not aligned. */
  name(code: number, dwords: number): string {
    return (this.names[dwords] ?? this.spell(dwords))[code];
  }

  private spell(dwords: number): string[] {
    const { gpu } = this;
    const names: string[] = new Array(Code.Limit).fill('');
    const file = (letter: string, base: number, count: number, alignment: number): void => {
      for (let first = 0; first + dwords <= count; first += alignment)
        names[base + first] = dwords === 1 ? letter + first : `${letter}[${first}:${first + dwords - 1}]`;
    };
    if (TUPLE_WIDTHS.includes(dwords)) {
      const scalarAlignment = dwords > 2 ? 4 : dwords;
      const vectorAlignment = dwords > 1 && gpu.features.has(Feature.GFX90A) ? 2 : 1;
      file('s', 0, sgprCount(gpu), scalarAlignment);
      file('ttmp', Code.Ttmp, TTMP_COUNT, scalarAlignment);
      file('v', Code.Vgpr, 256, vectorAlignment);
      if (gpu.features.has(Feature.Matrix)) file('a', Code.Agpr, 256, vectorAlignment);
      for (const named of namedRegisters(gpu))
        if (named.dwords === dwords || (named.dwords === 0 && dwords <= 2)) names[named.code] ||= named.name;
    }
    this.names[dwords] = names;
    return names;
  }
}
