/** Times a BHive block, with values and pages that are found for the very loop that is timed. */
import { CompileError } from '../../support/diagnostics.ts';
import { loopCounter } from '../exegesis/benchmark.ts';
import { inLoop, type Loop } from '../exegesis/code.ts';
import { FIRST_MEMORY_OFFSET, MISSING_PAGE_OFFSET, PAGE_BYTES, type Region, type Work } from '../exegesis/protocol.ts';
import { hexToBytes } from '../exegesis/snippet.ts';
import type { Measurement, Stopwatch } from '../exegesis/timing.ts';
import { CODE_ADDRESS } from './convert.ts';
import { readBlock } from './rows.ts';
import { findStart } from './search.ts';

/** So many pages get memory of their own, and still fit the smallest first-level cache. Further pages share it. */
const OWN_PAGES = 8;
const FEWEST_INSTRUCTIONS = 2000;
const PAGE_LIMIT = 2048;

/** Throws the reason to skip the block, if there is one. */
export function* measureBlock(hex: string, instructions: number, stopwatch: Stopwatch): Work<Measurement> {
  const block = readBlock(hex);
  if (block.usesCpuid) throw new CompileError('uses cpuid, which leaves a virtual machine');
  const loopOf = (count: number): Loop => inLoop(block, loopCounter(block), count, block.isRipRelative ? CODE_ADDRESS : undefined);
  let code = loopOf(instructions);
  let start = yield* findStart(block, [code], PAGE_LIMIT);
  if (start.pages.length > OWN_PAGES && instructions > FEWEST_INSTRUCTIONS) {
    // A block that walks through memory gets a shorter walk.
    code = loopOf(Math.max(FEWEST_INSTRUCTIONS, (instructions * (OWN_PAGES - 2)) / start.pages.length));
    start = yield* findStart(block, [code], PAGE_LIMIT);
  }
  const { registers, word, pages } = start;
  const pattern = hexToBytes(word).reverse();
  const memory = pages.map(
    (address, index): Region => ({
      address,
      offset: FIRST_MEMORY_OFFSET + (index % OWN_PAGES) * PAGE_BYTES,
      bytes: PAGE_BYTES,
      pattern: index < OWN_PAGES ? pattern : pattern.subarray(0, 0),
    }),
  );
  // The search had one page behind every address. With several, a load can give another value, and lead to another page.
  memory.push({ offset: MISSING_PAGE_OFFSET, bytes: PAGE_BYTES, pattern });
  return yield* stopwatch.measure({ code, registers, memory, pageLimit: PAGE_LIMIT, isAliased: pages.length > OWN_PAGES });
}
