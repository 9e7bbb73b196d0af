/** A block as a snippet for llvm-exegesis, and as Gematria's JSON. */
import { X86Class } from '../../targets/x86/generated/registers.ts';
import { loopCounter } from '../exegesis/benchmark.ts';
import { type Block, decodeBlock, inDefinitionOrder } from '../exegesis/block.ts';
import { DEFAULT_INSTRUCTIONS, inLine } from '../exegesis/code.ts';
import { assembleCode, textSource } from '../exegesis/harness.ts';
import { type Code, PAGE_BYTES, type Work } from '../exegesis/protocol.ts';
import { GENERAL_REGISTERS, membersOf, registerName } from '../exegesis/registers.ts';
import { type Annotations, printSnippet } from '../exegesis/snippet.ts';
import { readBlock } from './rows.ts';
import { defaultValue, findStart } from './search.ts';

export interface ConversionOptions {
  /** Without it nothing runs, and no memory is mapped. */
  readonly findsPages: boolean;
  readonly pageLimit: number;
  readonly definesAllRegisters: boolean;
  readonly needsLoopRegister: boolean;
}

export interface Conversion {
  readonly hex: string;
  readonly annotations: Annotations;
  readonly snippet: string;
}

/** Where a block with RIP-relative operands asks to be. Gematria uses the same address. */
export const CODE_ADDRESS = 0x2b0000000000;
const MEMORY_NAME = 'MEM';
/** Bounds on the code that llvm-exegesis puts before the block, to set the registers and to map each page. */
const SETUP_BYTES = { least: 128, most: 3072, forEachPage: 80 };
/** Bounds the length of that code, and so the range that a RIP-relative operand may reach. */
const MAX_RELATIVE_PAGES = 128;
const LARGEST_ALIGNMENT = 16;
const ALL_REGISTERS = [...GENERAL_REGISTERS, ...membersOf(X86Class.VR128)].map(registerName);

/** Throws the reason to skip the block, if there is one. */
export function* convert(hex: string, options: ConversionOptions): Work<Conversion> {
  const block = readBlock(hex);
  const counter = options.needsLoopRegister ? loopCounter(block) : block.freeRegisters.at(0);
  const pageLimit = Math.min(options.pageLimit, block.isRipRelative ? MAX_RELATIVE_PAGES : Infinity);
  const start = options.findsPages ? yield* findStart(block, layoutsOf(block, pageLimit), pageLimit) : undefined;
  const names = options.definesAllRegisters ? inDefinitionOrder(new Set([...ALL_REGISTERS, ...block.reads])) : block.reads;
  const pages = [...(start?.pages ?? [])].sort((a, b) => a - b);
  const annotations: Annotations = {
    registers: new Map(names.map((name) => [name, start?.registers.get(name) ?? defaultValue(name)])),
    definitions: start && pages.length > 0 ? [{ name: MEMORY_NAME, bytes: PAGE_BYTES, value: start.word }] : [],
    mappings: pages.map((address) => ({ name: MEMORY_NAME, address })),
    loopRegister: counter && registerName(counter),
    address: block.isRipRelative && pages.length > 0 ? CODE_ADDRESS : undefined,
  };
  return { hex, annotations, snippet: printSnippet(annotations, block.lines) };
}

/**
 * What a RIP-relative operand reaches depends on the length of llvm-exegesis's own code, which differs between its versions, and on
 * how it encodes the block. So the block is assembled again, and must work at every alignment and over the whole range of lengths.
 */
function layoutsOf(block: Block, pageLimit: number): Code[] {
  // Such a block touches no memory, or it would have been refused. Once is enough to see that the processor takes it.
  if (block.usesCpuid) return [inLine({ bytes: block.bytes, instructionCount: DEFAULT_INSTRUCTIONS })];
  if (!block.isRipRelative) return [inLine(block)];
  const encoded = decodeBlock(assembleCode(textSource('the block', block.lines.join('\n'))));
  const entries = Array.from({ length: LARGEST_ALIGNMENT }, (_, shift) => SETUP_BYTES.least + shift);
  const last = SETUP_BYTES.most + SETUP_BYTES.forEachPage * pageLimit;
  for (let entry = last; entry > SETUP_BYTES.least; entry -= PAGE_BYTES * 2) entries.push(entry);
  return entries.map((entry) => inLine(encoded, CODE_ADDRESS, entry));
}

export function printJson({ hex, annotations }: Conversion): string {
  const { registers, definitions, mappings, loopRegister, address } = annotations;
  // As signed numbers, the search's values are all exact in a double.
  const signed = (bits: bigint): number => Number(BigInt.asIntN(64, bits));
  return JSON.stringify({
    Hex: hex,
    LoopRegister: loopRegister,
    MemoryDefinitions: definitions.map(({ name, bytes, value }) => ({ Name: name, Size: bytes, Value: signed(BigInt(`0x${value}`)) })),
    MemoryMappings: mappings.map((mapping) => ({ Address: mapping.address, Value: mapping.name })),
    RegisterDefinitions: [...registers].map(([name, value]) => ({ Register: name, Value: signed(value) })),
    SnippetAddress: address,
  });
}
