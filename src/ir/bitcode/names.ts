/** The names of a function's values and blocks, read when first asked for. Those without one are numbered as in text. */
import type { Body, LocalNames } from '../body.ts';
import { VOID } from '../types.ts';
import type { BasicBlock, Instruction, Value } from '../values.ts';
import type { BlockStart } from './stream.ts';
import type { Tables } from './tables.ts';

const VALUE_ENTRY = 1;
const BLOCK_ENTRY = 2;

export class BitcodeNames implements LocalNames {
  /** The function's symbol table, if it has one. */
  table: BlockStart | undefined = undefined;
  private readonly values: string[] = [];
  private readonly blocks: string[] = [];

  constructor(
    private readonly tables: Tables,
    private readonly body: Body,
  ) {}

  valueName(value: Value): string {
    if (this.blocks.length === 0) this.read();
    return this.values[value];
  }

  blockName(block: BasicBlock): string {
    if (this.blocks.length === 0) this.read();
    return this.blocks[block];
  }

  private read(): void {
    const { body, values, blocks } = this;
    if (this.table) this.readTable(this.table);
    let next = 0;
    for (let value = 0 as Instruction; value < body.valueCount; value++) {
      if (value >= body.parameterCount) blocks[body.block(value)] ||= String(next++);
      if (body.type(value) !== VOID) values[value] ||= String(next++);
    }
  }

  private readTable(table: BlockStart): void {
    const { stream, values } = this.tables;
    stream.enter(table);
    while (stream.nextRecord()) {
      if (stream.code === BLOCK_ENTRY) this.blocks[stream.below(this.body.blockCount)] = stream.string();
      else if (stream.code === VALUE_ENTRY) this.values[values.values.get(stream.below(values.values.length))] = stream.string();
    }
  }
}
