/** Lays a block out for the harness: repeated in a line, as llvm-exegesis runs it, or in a loop, to be timed. */
import type { Reg } from '../../mc/registers.ts';
import { ByteWriter } from '../../support/byte-writer.ts';
import { type Code, PAGE_BYTES, type Region } from './protocol.ts';
import { hardwareNumber } from './registers.ts';

/** llvm-exegesis repeats a snippet until it has this many instructions. */
export const DEFAULT_INSTRUCTIONS = 10_000;
/** Small enough for a cache of decoded instructions, and large enough to hide the loop's own two. */
const LOOP_BYTES = 512;
/** The long run of a loop is this many times the short one. */
const LONG_TO_SHORT = 6;
const UD2 = Uint8Array.of(0x0f, 0x0b);
const INT3 = Uint8Array.of(0xcc);
/** What the harness may write at the exit. */
const EXIT_BYTES = 16;

export interface Repeatable {
  readonly bytes: Uint8Array;
  /** As llvm-exegesis counts them. */
  readonly instructionCount: number;
}

export interface Loop extends Code {
  /** How many more times the long run repeats the block than the short run. */
  readonly extraIterations: number;
}

export function inLine(block: Repeatable, address?: number, entry = 0): Code {
  return layOut(block, Math.ceil(DEFAULT_INSTRUCTIONS / block.instructionCount), new Uint8Array(0), address, entry);
}

/** The long run repeats the block no more often than llvm-exegesis would, so it needs no more memory; but it loops twice at least. */
export function inLoop(block: Repeatable, counter: Reg, instructions: number, address?: number): Loop {
  const iterations = Math.ceil(instructions / block.instructionCount);
  const copies = Math.max(1, Math.floor(Math.min(LOOP_BYTES / block.bytes.length, iterations / LONG_TO_SHORT)));
  const long = Math.max(2, Math.floor(iterations / copies));
  const short = Math.ceil(long / LONG_TO_SHORT);
  const number = hardwareNumber(counter);
  // `dec` and `jnz`, which leave the carry flag alone.
  const ending = new ByteWriter(16);
  ending.bytes(Uint8Array.of(0x48 | (number >> 3), 0xff, 0xc8 | (number & 7), 0x0f, 0x85));
  ending.u32(-(copies * block.bytes.length + ending.length + 4));
  return { ...layOut(block, copies, ending.view(), address, 0), loop: { counter, short, long }, extraIterations: (long - short) * copies };
}

function layOut({ bytes: body }: Repeatable, copies: number, ending: Uint8Array, address: number | undefined, entry: number): Code {
  const end = entry + copies * body.length;
  const exit = end + ending.length;
  const bytes = Math.ceil((exit + EXIT_BYTES) / PAGE_BYTES) * PAGE_BYTES;
  // Code that knows its address can read around itself, and must not find an earlier job there.
  const regions: Region[] = address === undefined ? [] : [{ offset: 0, bytes, pattern: INT3 }];
  regions.push(
    { offset: entry, bytes: end - entry, pattern: body },
    { offset: end, bytes: ending.length, pattern: ending },
    { offset: exit, bytes: UD2.length, pattern: UD2 },
  );
  return { address, regions, entry, exit, bytes };
}
