/** Numbers, strings, space and alignment. */
import type { McBackend } from '../../backend.ts';
import { combine, type Expression, referenceTo } from '../expressions.ts';
import { Leb128, lebSize, Padding, Space, writeLeb } from '../gaps.ts';
import type { Input } from '../input.ts';
import { errorAt, type Place, Token } from '../lexer.ts';
import { integerValue } from '../parser.ts';
import { MAX_CONTENTS, MAX_ZERO_FILL } from '../piece.ts';
import { type Directive, type DirectiveContext, type Directives, MAX_ALIGNMENT_POWER, named, parseAlignment } from './directive.ts';

export function dataDirectives(context: DirectiveContext, input: Input): Directives {
  const { parser, unit, target } = context;
  const each =
    (item: Directive): Directive =>
    () =>
      parser.list(() => item(parser.lexer.place()));
  const integers = (size: number): Directive => each((place) => unit.emitValue(size, parser.expression(), place));
  const strings = (end: string): Directive =>
    each((place) => {
      let text = parser.string();
      while (end === '' && parser.lexer.is(Token.String)) text += parser.string();
      unit.piece.contents(place).latin1(text + end);
    });
  const lebs = (isSigned: boolean): Directive =>
    each((place) => {
      const value = parser.expression();
      const out = unit.piece.contents(place);
      if (typeof value === 'bigint') writeLeb(out, value, isSigned, lebSize(value, isSigned));
      else unit.piece.addGap(new Leb128(place, value, isSigned));
    });
  const powerOfTwo = (): number => 1 << parser.integer(0, MAX_ALIGNMENT_POWER);
  const byPowers: Directive = (place) => align(context, powerOfTwo(), 1, place);
  const byBytes: Directive = (place) => align(context, parseAlignment(parser), 1, place);

  return {
    ...named('.byte .dc.b', integers(1)),
    '.dc.a': integers(target.backend.pointerBytes),
    ...named('.short .hword .2byte .value .dc.w', integers(2)),
    ...named('.long .int .4byte .dc.l', integers(4)),
    ...named('.quad .8byte', integers(8)),
    '.word': integers(target.wordBytes),
    '.octa': each((place) => octa(context, place)),
    '.uleb128': lebs(false),
    '.sleb128': lebs(true),
    '.ascii': strings(''),
    ...named('.asciz .string', strings('\0')),
    ...named(
      '.float .single',
      each((place) => real(context, 4, place)),
    ),
    '.double': each((place) => real(context, 8, place)),
    ...named('.zero .skip .space', (place) => space(context, parser.expression(), place)),
    '.nops': (place) => nops(context, place),
    '.org': (place) => origin(context, place),
    '.fill': (place) => fill(context, place),
    '.p2align': byPowers,
    '.p2alignw': (place) => align(context, powerOfTwo(), 2, place),
    '.p2alignl': (place) => align(context, powerOfTwo(), 4, place),
    '.balign': byBytes,
    '.balignw': (place) => align(context, parseAlignment(parser), 2, place),
    '.balignl': (place) => align(context, parseAlignment(parser), 4, place),
    '.align': !target.alignsByPowers ? byBytes : (place) => (parser.lexer.atEnd ? align(context, 4, 1, place) : byPowers(place)),
    '.even': (place) => align(context, 2, 1, place),
    '.incbin': (place) => {
      const { bytes } = input.readFile();
      const start = parser.lexer.accept(',') && parser.lexer.text !== ',' ? parser.integer(0, bytes.length) : 0;
      const count = parser.lexer.accept(',') ? parser.integer(0, bytes.length - start) : bytes.length - start;
      unit.piece.contents(place).bytes(bytes.subarray(start, start + count));
    },
  };
}

function octa({ parser, unit }: DirectiveContext, place: Place): void {
  const value = parser.lexer.is(Token.Number) ? integerValue(parser.lexer.next()) : undefined;
  if (value === undefined || value >> 128n) throw errorAt(place, 'expected a number of up to 128 bits');
  for (const half of [value, value >> 64n]) unit.emitValue(8, BigInt.asIntN(64, half), place);
}

function real({ parser: { lexer }, unit }: DirectiveContext, size: 4 | 8, place: Place): void {
  const text = lexer.takeUntil(() => lexer.text === ',').toLowerCase();
  if (!/^[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)$/.test(text)) throw errorAt(place, 'expected a decimal number');
  const bytes = new Uint8Array((size === 4 ? Float32Array : Float64Array).of(Number(text.replace(/inf.*/, 'Infinity'))).buffer);
  // As in other assemblers, every bit of the payload is set.
  if (text.endsWith('nan')) bytes.fill(0xff).fill(text[0] === '-' ? 0xff : 0x7f, -1);
  unit.piece.contents(place).bytes(bytes);
}

function space({ parser, unit: { piece } }: DirectiveContext, count: Expression, place: Place): void {
  const byte = parser.lexer.accept(',') ? parser.integer(-128, 255) : 0;
  if (byte !== 0) piece.contents(place);
  if (typeof count !== 'bigint') piece.addGap(new Space(place, count, byte));
  else if (count < 0n) throw errorAt(place, 'this would move backwards');
  else piece.fill(Number(count), byte, place);
}

function nops({ parser, unit: { piece }, target }: DirectiveContext, place: Place): void {
  const count = parser.integer(0, MAX_CONTENTS);
  const longest = (parser.lexer.accept(',') && parser.integer(0, MAX_CONTENTS)) || count;
  const out = piece.contents(place);
  const start = out.length;
  piece.fill(count, 0, place);
  for (let done = 0; done < count; done += longest) target.backend.writeNops(out.buffer, start + done, Math.min(longest, count - done));
}

/** A plain number counts from the start of the section. */
function origin(context: DirectiveContext, place: Place): void {
  const { parser, unit } = context;
  const destination = parser.expression();
  const absolute =
    typeof destination === 'bigint' ? combine('+', referenceTo(unit.startOfSection(place)), destination, place) : destination;
  space(context, combine('-', absolute, referenceTo(unit.here(place)), place), place);
}

function fill({ parser, unit }: DirectiveContext, place: Place): void {
  const { piece } = unit;
  const count = parser.expression();
  const size = parser.lexer.accept(',') ? parser.integer(0, 8) : 1;
  // Only four bytes of the value count.
  const value = parser.lexer.accept(',') ? parser.integer(-(2 ** 31), 2 ** 32 - 1) : 0;
  if (value !== 0) piece.contents(place);
  if (typeof count !== 'bigint') {
    if (size > 1 && value !== 0) throw errorAt(place, 'this count must be known here, since the value takes several bytes');
    piece.addGap(new Space(place, combine('*', count, BigInt(size), place), value));
    return;
  }
  if (count < 0n || count > MAX_ZERO_FILL) throw errorAt(place, 'this count is out of range');
  const start = piece.bytes.length;
  piece.fill(Number(count) * size, 0, place);
  const { buffer, length } = piece.bytes;
  if (value !== 0) for (let at = 0; at < length - start; at++) buffer[start + at] = at % size < 4 ? value >> ((at % size) * 8) : 0;
}

/** The value to pad with has `size` bytes. */
function align({ parser, unit: { piece }, target }: DirectiveContext, alignment: number, size: 1 | 2 | 4, place: Place): void {
  const { lexer } = parser;
  const half = size === 4 ? 2 ** 31 : 1 << (8 * size - 1);
  const value = lexer.accept(',') && lexer.text !== ',' ? parser.integer(-half, 2 * half - 1) : undefined;
  const maxPadding = (lexer.accept(',') && parser.integer(0, MAX_CONTENTS)) || alignment;
  if (value) piece.contents(place);
  // Asking for the one-byte instruction that does nothing allows longer ones.
  const isCode = piece.section.isCode && (value === undefined || (size === 1 && (value & 0xff) === target.nopByte));
  const filler = isCode ? target.backend : value && size > 1 ? repeating(value, size) : (value ?? 0) & 0xff;
  piece.alignment = Math.max(piece.alignment, alignment);
  if (alignment > 1) piece.addGap(new Padding(place, alignment, maxPadding, filler));
}

function repeating(value: number, size: number): Pick<McBackend, 'writeNops'> {
  return {
    writeNops(bytes, at, count) {
      for (let index = 0; index < count; index++) bytes[at + index] = value >> (((index - count) & (size - 1)) * 8);
    },
  };
}
