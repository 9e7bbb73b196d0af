/** Reads the modifiers that follow an instruction's operands. */
import type { Parser } from '../../../../mc/assembler/parser.ts';
import { DPP_CONTROLS, NO_VALUE } from '../controls.ts';
import type { Gpu } from '../gpu.ts';
import { Field } from '../inst.ts';
import { DIMENSION_PREFIX, type Modifier, Style } from '../modifiers.ts';
import { readWord, type SymbolicReader } from './symbolic-operands.ts';
import { readBounded, readInteger } from './written.ts';

/** Reused from one statement to the next. */
export class WrittenModifier {
  modifier!: Modifier;
  value = 0;
  start = 0;
}

export function unknownModifier(word: string, gpu: Gpu): string {
  return `this instruction has no modifier '${word}' on ${gpu.name}`;
}

/** The words that can start the modifier. */
export function spellingsOf({ name, style }: Modifier, gpu: Gpu): string[] {
  if (style === Style.Flag || style === Style.CacheFlag) return [name, `no${name}`];
  if (name === 'offset' && style === Style.Decimal) return [name, 'inst_offset'];
  if (style === Style.Omod) return ['mul', 'div'];
  if (style === Style.Format) return gpu.generation < 10 ? [name, 'dfmt', 'nfmt'] : [name];
  if (style !== Style.DppControl) return [name];
  return ['quad_perm', ...DPP_CONTROLS.filter(({ holds }) => holds(gpu)).map((control) => control.name)];
}

export function readModifier(parser: Parser, modifier: Modifier, symbolic: SymbolicReader, gpu: Gpu): number {
  const { lexer } = parser;
  const { style, max } = modifier;
  const word = lexer.next();
  if (style === Style.Flag || style === Style.CacheFlag) return Number(word === modifier.name);
  if (style === Style.DppControl) return dppControl(parser, word);
  lexer.expect(':');
  // biome-ignore format: a table
  switch (style) {
    case Style.Bits: return lanes(parser, 1, 4, 1);
    case Style.Dpp8: return lanes(parser, 8, 8, 3);
    case Style.Word: return modifier.field === Field.Dim ? dimension(parser, modifier) : readWord(lexer, modifier.words);
    case Style.Omod: return outputModifier(parser, word);
    // Before GFX11, both values set the bit.
    case Style.BoundControl: return readBounded(parser, 0, 1) | Number(gpu.generation < 11);
    case Style.Swizzle: return symbolic.swizzle(parser);
    case Style.Format: return word === 'format' ? symbolic.format(parser) : splitFormat(parser, word);
    default: return max < 0 ? readInteger(parser) : readBounded(parser, 0, max);
  }
}

/** A list in brackets, packed with its first entry lowest. */
function lanes(parser: Parser, fewest: number, most: number, width: number): number {
  const { lexer } = parser;
  let packed = 0;
  let count = 0;
  lexer.expect('[');
  do packed |= readBounded(parser, 0, (1 << width) - 1) << (width * count++);
  while (count < most && lexer.accept(','));
  if (count < fewest) throw lexer.expected("','");
  lexer.expect(']');
  return packed;
}

function dppControl(parser: Parser, word: string): number {
  const { lexer } = parser;
  const controls = DPP_CONTROLS.filter(({ name }) => name === word);
  if (controls[0]?.min === NO_VALUE) return controls[0].first;
  lexer.expect(':');
  if (controls.length === 0) return lanes(parser, 4, 4, 2);
  const { start } = lexer;
  const value = readInteger(parser);
  const control = controls.find(({ min, max }) => value >= min && value <= max);
  if (!control) throw lexer.error(`${word} cannot be ${value}`, start);
  return control.first + value - control.min;
}

function dimension({ lexer }: Parser, { words }: Modifier): number {
  const index = words.indexOf(DIMENSION_PREFIX + lexer.text);
  if (index < 0) return readWord(lexer, words);
  lexer.next();
  return index;
}

function outputModifier(parser: Parser, word: string): number {
  const { start } = parser.lexer;
  const code = (word === 'mul' ? [1, 2, 4, Number.NaN] : [1, Number.NaN, Number.NaN, 2]).indexOf(readInteger(parser));
  if (code < 0) throw parser.lexer.error('a result can be scaled by mul:2, mul:4 or div:2', start);
  return code;
}

/** dfmt:N and nfmt:N, in either order, or one of them. */
function splitFormat(parser: Parser, first: string): number {
  const { lexer } = parser;
  const values: Record<string, number> = { dfmt: 1, nfmt: 0 };
  const read = (name: string): void => {
    values[name] = readBounded(parser, 0, name === 'dfmt' ? 15 : 7);
  };
  const second = first === 'dfmt' ? 'nfmt' : 'dfmt';
  read(first);
  lexer.accept(',');
  if (lexer.accept(second)) {
    lexer.expect(':');
    read(second);
  }
  return values.dfmt | (values.nfmt << 4);
}
