/**
 * The names of one function's values and blocks. Uses of blocks, and of values that come later, are noted and patched at the end.
 * A table by key holds what each name stands for, plus a base that grows from function to function, so it never needs clearing.
 */

import { grown, IntList } from '../../support/arrays.ts';
import { newTable } from '../../support/tables.ts';
import type { Body, LocalNames } from '../body.ts';
import type { Type } from '../types.ts';
import type { Argument, BasicBlock, Instruction, Value } from '../values.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import type { Lexer } from './lexer.ts';

/** For what is written without a name, and so takes the next number. */
export const NO_KEY = -1;

export class Locals implements LocalNames {
  /** By key: `base` plus twice the value, or plus twice the block and 1. */
  private bindings = newTable(Int32Array);
  private base = 0;
  private limit = 1;
  private nextNumber = 0;
  /** The inverse of `bindings`. */
  private keys = newTable(Int32Array);
  /** Operand position, key, type and source offset. */
  private readonly valueUses = new IntList();
  /** Edge (or the complement of an immediate's position), key and source offset. */
  private readonly blockUses = new IntList();

  constructor(
    private readonly lexer: Lexer,
    private readonly rules: TypeRules,
  ) {}

  reset(): void {
    if (this.limit > 1 << 29) {
      this.bindings.fill(0);
      this.limit = 1;
    }
    this.base = this.limit;
    this.nextNumber = 0;
    this.valueUses.clear();
    this.blockUses.clear();
  }

  defineValue(key: number, value: Value, offset: number): void {
    this.define(key, value * 2, offset);
  }

  defineBlock(key: number, block: number, offset: number): void {
    this.define(key, block * 2 + 1, offset);
  }

  /** The value with this key, for the next operand of `body`. It is 0 for now if it is defined later. */
  use(body: Body, type: Type, key: number, offset: number): Value {
    const binding = this.binding(key);
    if (binding >= 0 && (binding & 1) === 0 && body.type((binding >> 1) as Value) === type) return (binding >> 1) as Value;
    const uses = this.valueUses;
    uses.push(body.operandTotal);
    uses.push(key);
    uses.push(type);
    uses.push(offset);
    return 0 as Value;
  }

  /** Notes that the block with this key goes in an edge, or, for a negative `place`, in the immediate `~place`. */
  useBlock(place: number, key: number, offset: number): void {
    const uses = this.blockUses;
    uses.push(place);
    uses.push(key);
    uses.push(offset);
  }

  resolve(body: Body): void {
    const { valueUses, blockUses } = this;
    for (let i = 0; i < valueUses.length; i += 4) {
      const offset = valueUses.get(i + 3);
      const value = this.lookUp(valueUses.get(i + 1), 0, offset) as Value;
      this.rules.expect(body.type(value), valueUses.get(i + 2) as Type, offset);
      body.patchOperand(valueUses.get(i), value);
    }
    for (let i = 0; i < blockUses.length; i += 3) {
      const place = blockUses.get(i);
      const block = this.lookUp(blockUses.get(i + 1), 1, blockUses.get(i + 2));
      if (place >= 0) body.cfg.setTarget(place, block);
      else body.patchImmediate(~place, block);
    }
    for (const label of body.function.addressedBlocks) {
      body.addressedBlocks.push(this.lookUp(Number(label), 1, body.function.offset) as BasicBlock);
    }
  }

  valueName(value: Argument | Instruction): string {
    return this.nameOf(value * 2);
  }

  blockName(block: BasicBlock): string {
    return this.nameOf(block * 2 + 1);
  }

  /** Negative if there is none. */
  private binding(key: number): number {
    return key < this.bindings.length ? this.bindings[key] - this.base : -1;
  }

  private lookUp(key: number, isBlock: number, offset: number): number {
    const binding = this.binding(key);
    if (binding >= 0 && (binding & 1) === isBlock) return binding >> 1;
    const name = `'%${this.lexer.keyText(key)}'`;
    const kind = isBlock ? 'label' : 'value';
    throw this.lexer.error(binding < 0 ? `use of undefined ${kind} ${name}` : `${name} is not a ${kind}`, offset);
  }

  private define(written: number, binding: number, offset: number): void {
    const key = written === NO_KEY ? this.nextNumber * 2 : written;
    if (key >= this.bindings.length) this.bindings = grown(this.bindings, key + 1);
    if (this.bindings[key] >= this.base) throw this.lexer.error(`redefinition of '%${this.lexer.keyText(key)}'`, offset);
    if ((key & 1) === 0) {
      if (key >> 1 < this.nextNumber) throw this.lexer.error(`expected a number of at least ${this.nextNumber}`, offset);
      this.nextNumber = (key >> 1) + 1;
    }
    const entry = this.base + binding;
    this.bindings[key] = entry;
    if (binding >= this.keys.length) this.keys = grown(this.keys, binding + 1);
    this.keys[binding] = key;
    if (entry >= this.limit) this.limit = entry + 1;
  }

  private nameOf(binding: number): string {
    return this.lexer.keyText(this.keys[binding]);
  }
}
