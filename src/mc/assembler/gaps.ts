/** The kinds of data whose size waits for the layout. Branches are in encoding.ts. */
import type { ByteWriter } from '../../support/byte-writer.ts';
import { alignTo } from '../../support/math.ts';
import type { McBackend } from '../backend.ts';
import { constantOf, type Expression } from './expressions.ts';
import { errorAt, type Place } from './lexer.ts';
import { Gap } from './piece.ts';

const MAX_LEB_BYTES = 10;

export class Padding extends Gap {
  constructor(
    place: Place,
    private readonly alignment: number,
    private readonly maxPadding: number,
    /** A byte, or what writes instructions that do nothing. */
    private readonly filler: number | Pick<McBackend, 'writeNops'>,
  ) {
    super(place);
  }

  override moveTo(address: number): void {
    // An integer, or V8 would come to box the size of every gap and the offset of every field.
    const padding = (alignTo(address, this.alignment) - address) | 0;
    this.size = padding > this.maxPadding ? 0 : padding;
  }

  write(out: ByteWriter): void {
    const { filler, size } = this;
    out.fill(size, typeof filler === 'number' ? filler : 0);
    if (typeof filler !== 'number') filler.writeNops(out.buffer, out.length - size, size);
  }
}

/** So many copies of a byte. */
export class Space extends Gap {
  constructor(
    place: Place,
    private readonly count: Expression,
    private readonly byte: number,
  ) {
    super(place);
  }

  override resize(): void {
    this.size = Math.max(Number(laidOutValue(this.count, this.place)), 0);
  }

  write(out: ByteWriter): void {
    if (laidOutValue(this.count, this.place) < 0n) throw errorAt(this.place, 'this would move backwards');
    out.fill(this.size, this.byte);
  }
}

/** Never shrinks, since padding after it could then make it grow again. */
export class Leb128 extends Gap {
  constructor(
    place: Place,
    private readonly value: Expression,
    private readonly isSigned: boolean,
  ) {
    super(place);
  }

  override resize(_address: number, hurry: boolean): void {
    this.size = Math.max(this.size, hurry ? MAX_LEB_BYTES : lebSize(laidOutValue(this.value, this.place), this.isSigned));
  }

  write(out: ByteWriter): void {
    writeLeb(out, laidOutValue(this.value, this.place), this.isSigned, this.size);
  }
}

export function laidOutValue(expression: Expression, place: Place): bigint {
  const value = constantOf(expression, place);
  if (value === undefined) throw errorAt(place, 'expected a number, or a distance within one section');
  return value;
}

export function lebSize(value: bigint, isSigned: boolean): number {
  let size = 1;
  while (size < MAX_LEB_BYTES && (isSigned ? BigInt.asIntN(7 * size, value) : BigInt.asUintN(7 * size, value)) !== value) size++;
  return size;
}

export function writeLeb(out: ByteWriter, value: bigint, isSigned: boolean, size: number): void {
  let rest = isSigned ? value : BigInt.asUintN(64, value);
  for (let left = size - 1; left >= 0; left--, rest >>= 7n) out.u8(Number(rest & 0x7fn) | (left > 0 ? 0x80 : 0));
}
