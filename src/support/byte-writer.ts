import { grown } from './arrays.ts';

const utf8 = new TextEncoder();

/** A growable buffer of little-endian data. */
export class ByteWriter {
  length = 0;
  /** The storage, for hot loops that call `reserve` and then write in place. */
  buffer: Uint8Array;

  constructor(capacity = 256) {
    this.buffer = new Uint8Array(capacity);
  }

  /** Makes room for `count` more bytes. */
  reserve(count: number): void {
    if (this.length + count > this.buffer.length) this.buffer = grown(this.buffer, this.length + count);
  }

  u8(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  u16(value: number): void {
    this.u8(value);
    this.u8(value >> 8);
  }

  u32(value: number): void {
    this.reserve(4);
    this.patch32(this.length, value);
    this.length += 4;
  }

  /** Writes a safe integer, in two's complement if negative. */
  u64(value: number): void {
    this.u32(value | 0);
    this.u32(Math.floor(value / 2 ** 32));
  }

  uleb128(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.u8(rest | 0x80);
    this.u8(rest);
  }

  sleb128(value: number): void {
    let rest = value;
    for (; rest < -0x40 || rest >= 0x40; rest = Math.floor(rest / 0x80)) this.u8(rest | 0x80);
    this.u8(rest & 0x7f);
  }

  bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** Writes text as UTF-8. */
  text(text: string): void {
    this.reserve(text.length * 3);
    this.length += utf8.encodeInto(text, this.buffer.subarray(this.length)).written;
  }

  /** Writes text that has one character for each byte. */
  latin1(text: string): void {
    this.reserve(text.length);
    const { buffer, length } = this;
    for (let i = 0; i < text.length; i++) buffer[length + i] = text.charCodeAt(i);
    this.length += text.length;
  }

  /** Writes the low `size` bytes of a safe integer. */
  integer(size: number, value: number): void {
    if (size === 4) this.u32(value);
    else if (size === 8) this.u64(value);
    else if (size === 2) this.u16(value);
    else this.u8(value);
  }

  fill(count: number, byte = 0): void {
    this.reserve(count);
    this.buffer.fill(byte, this.length, this.length + count);
    this.length += count;
  }

  /** Pads with zeros to a multiple of `alignment`. */
  align(alignment: number): void {
    this.fill((alignment - (this.length % alignment)) % alignment);
  }

  patch32(at: number, value: number): void {
    const buffer = this.buffer;
    buffer[at] = value;
    buffer[at + 1] = value >> 8;
    buffer[at + 2] = value >> 16;
    buffer[at + 3] = value >> 24;
  }

  /** The bytes written so far, valid until the next write. */
  view(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }
}
