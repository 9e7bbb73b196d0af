/** Turns a snippet into something to time, with the registers and memory that llvm-exegesis would give it. */
import type { Reg } from '../../mc/registers.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { alignTo } from '../../support/math.ts';
import { type Block, decodeBlock } from './block.ts';
import { inLoop } from './code.ts';
import { assembleCode } from './harness.ts';
import { FIRST_MEMORY_OFFSET, PAGE_BYTES, type Region } from './protocol.ts';
import { registerName } from './registers.ts';
import { type Annotations, patternOf, readAnnotations } from './snippet.ts';
import type { Subject } from './timing.ts';

export interface Benchmark {
  readonly block: Block;
  readonly annotations: Annotations;
}

/** RDI points to its start if the snippet asks, and the stack starts in its middle unless the snippet sets RSP. */
const SCRATCH_ADDRESS = 0x3a0000000000;
const SCRATCH_BYTES = 2 << 20;
const NO_PATTERN = new Uint8Array(0);

export function readBenchmark(source: Source): Benchmark {
  const annotations = readAnnotations(source);
  const bytes = assembleCode(source);
  try {
    return { annotations, block: decodeBlock(bytes) };
  } catch (error) {
    throw error instanceof CompileError ? new CompileError(`${source.name} ${error.message}`) : error;
  }
}

export function loopCounter(block: Block, name?: string): Reg {
  const counter = block.freeRegisters.find((reg) => name === undefined || registerName(reg) === name);
  if (counter !== undefined) return counter;
  throw new CompileError(name === undefined ? 'leaves no general register free to count a loop' : `uses ${name}, which counts its loop`);
}

export function subjectOf({ block, annotations }: Benchmark, instructions: number): Subject {
  const { definitions, mappings, liveIns = [] } = annotations;
  const registers = new Map<string, bigint>();
  if (liveIns.includes('RDI')) registers.set('RDI', BigInt(SCRATCH_ADDRESS));
  if (block.reads.includes('RSP') && !annotations.registers.has('RSP')) registers.set('RSP', BigInt(SCRATCH_ADDRESS + SCRATCH_BYTES / 2));
  const memory: Region[] = [];
  let offset = FIRST_MEMORY_OFFSET;
  if (registers.size > 0) {
    memory.push({ offset, bytes: SCRATCH_BYTES, pattern: Uint8Array.of(0) });
    memory.push({ address: SCRATCH_ADDRESS, offset, bytes: SCRATCH_BYTES, pattern: NO_PATTERN });
    offset += SCRATCH_BYTES;
  }
  for (const definition of definitions) {
    const bytes = alignTo(definition.bytes, PAGE_BYTES);
    const own = mappings.filter(({ name }) => name === definition.name);
    for (const { address } of own)
      memory.push({ address, offset, bytes, pattern: address === own[0].address ? patternOf(definition) : NO_PATTERN });
    offset += bytes;
  }
  return {
    code: inLoop(block, loopCounter(block, annotations.loopRegister), instructions, annotations.address),
    registers: new Map([...registers, ...annotations.registers]),
    memory,
    pageLimit: 0,
    isAliased: new Set(mappings.map(({ name }) => name)).size < mappings.length,
  };
}
