/** What a listing needs to know about each kind of processor, beyond its instructions. */
import type { ElfFile, ElfSection } from '../../object/elf/reader.ts';
import { viewOf } from '../../support/arrays.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { PROCESSORS } from '../../targets/amdgpu/generated/processors.ts';

/** How a line shows an instruction's bytes. */
export const enum Columns {
  Bytes,
  Words,
  /** Words, in a comment after the text. */
  Comment,
}

/** The address of a stub, and of the entry in the global offset table that it jumps through. */
export type Stub = readonly [address: number, slot: number];

export interface Machine {
  /** Follows `elf32-` or `elf64-`. */
  readonly format: string;
  readonly triple: string;
  readonly columns: Columns;
  /** Symbols such as `$d` say where data lies among the code. */
  readonly hasMappingSymbols?: boolean;
  /** The lowest bit of a function's address says that it is Thumb code. */
  readonly hasThumb?: boolean;
  cpu?(file: ElfFile): string;
  stubs?(section: ElfSection, file: ElfFile): Stub[];
}

/** Each is an indirect jump, which may follow an `endbr` and a `bnd` prefix. */
function x86Stubs(section: ElfSection, file: ElfFile): Stub[] {
  const { bytes, address } = section;
  const view = viewOf(bytes);
  const table = (file.section('.got.plt') ?? file.section('.got'))?.address ?? 0;
  const stubs: Stub[] = [];
  for (let at = 0; at + 6 <= bytes.length; at++) {
    const isFromTable = bytes[at + 1] === 0xa3 && file.wordBytes === 4;
    if (bytes[at] !== 0xff || (bytes[at + 1] !== 0x25 && !isFromTable)) continue;
    const base = isFromTable ? table : file.wordBytes === 8 ? address + at + 6 : 0;
    stubs.push([address + at - (at % 8), base + view.getInt32(at + 2, true)]);
    at += 5;
  }
  return stubs;
}

/** Each is an `adrp` and an `ldr`, which may follow a `bti`. */
function aarch64Stubs(section: ElfSection): Stub[] {
  const view = viewOf(section.bytes);
  const stubs: Stub[] = [];
  for (let at = 0; at + 8 <= view.byteLength; at += 4) {
    const [adrp, load] = [view.getInt32(at, true), view.getUint32(at + 4, true)];
    if ((adrp & 0x9f000000) !== (0x90000000 | 0) || load >>> 22 !== 0x3e5) continue;
    const address = section.address + at;
    const pages = (((adrp << 8) >> 13) << 2) | ((adrp >> 29) & 3);
    const isMarked = at >= 4 && view.getUint32(at - 4, true) === 0xd503245f;
    stubs.push([isMarked ? address - 4 : address, (Math.floor(address / 4096) + pages) * 4096 + ((load >> 10) & 0xfff) * 8]);
  }
  return stubs;
}

function amdgpuCpu({ flags, source }: ElfFile): string {
  const cpu = PROCESSORS.find(({ machine }) => machine === (flags & 0xff))?.name;
  if (!cpu) throw new CompileError(`'${source.name}' is for an unknown GPU, number ${flags & 0xff}; name one with --mcpu`);
  return cpu;
}

/** By the number in an ELF header. */
const MACHINES: Readonly<Record<number, Machine | undefined>> = {
  3: { format: 'i386', triple: 'i386', columns: Columns.Bytes, stubs: x86Stubs },
  62: { format: 'x86-64', triple: 'x86_64', columns: Columns.Bytes, stubs: x86Stubs },
  40: {
    format: 'littlearm',
    triple: 'armv7a-linux-gnueabihf',
    columns: Columns.Words,
    hasMappingSymbols: true,
    hasThumb: true,
  },
  183: {
    format: 'littleaarch64',
    triple: 'aarch64',
    columns: Columns.Words,
    hasMappingSymbols: true,
    stubs: aarch64Stubs,
  },
  224: { format: 'amdgpu', triple: 'amdgcn-amd-amdhsa', columns: Columns.Comment, cpu: amdgpuCpu },
};

export function machineOf(file: ElfFile): Machine {
  const machine = MACHINES[file.machine];
  if (!machine)
    throw new CompileError(`'${file.source.name}' is for ELF machine ${file.machine}; Tinsel reads x86, AArch64, ARM and AMDGPU`);
  return machine;
}
