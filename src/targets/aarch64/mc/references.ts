/** Reads the operands of AArch64 that may name a symbol, with ELF's specifiers such as `:lo12:` or Mach-O's such as `@PAGEOFF`. */
import { splitReference } from '../../../mc/assembler/encoding.ts';
import type { Expression } from '../../../mc/assembler/expressions.ts';
import type { OperandReader } from '../../../mc/assembler/form-matcher.ts';
import { errorAt } from '../../../mc/assembler/lexer.ts';
import { Char, type Scanner } from '../../../mc/assembler/scanner.ts';
import { PLAIN, type Variant } from '../../../mc/inst.ts';
import type { CodeWriter } from '../../common/arm/code-writer.ts';
import { readingNumber } from '../../common/arm/readers.ts';
import { withVariant } from '../../common/arm/word-target.ts';
import type { ReaderMethod } from '../generated/all-forms.ts';
import { isArithmeticImmediate, SHIFTED_ZERO } from './operands.ts';
import { A64Fixup, A64Variant } from './relocations.ts';

/** What a specifier means in each kind of field where it may stand. Numbers are ELF's relocation types. */
interface Specifier {
  readonly page?: Variant;
  readonly literal?: Variant;
  readonly add?: Variant;
  /** By the logarithm of the access's size. */
  readonly offsets?: Readonly<Record<number, Variant>>;
  readonly move?: Variant;
}

const LOW_12 = { add: PLAIN, offsets: [PLAIN, PLAIN, PLAIN, PLAIN, PLAIN] };
const GOT_LOW_12 = { offsets: { 3: A64Variant.Got } };
const DESCRIPTOR_LOW_12 = { add: A64Variant.Descriptor, offsets: { 3: A64Variant.Descriptor } };

/** Each stands for the variant of its place plus `FIRST_SUFFIX` until an operand takes it. */
export const SUFFIXES = ['PAGE', 'PAGEOFF', 'GOTPAGE', 'GOTPAGEOFF', 'TLVPPAGE', 'TLVPPAGEOFF'];
export const FIRST_SUFFIX = 128;
const SUFFIX_MEANINGS: readonly Specifier[] = [
  { page: PLAIN },
  LOW_12,
  { page: A64Variant.Got },
  GOT_LOW_12,
  { page: A64Variant.Descriptor },
  DESCRIPTOR_LOW_12,
];

const BARE: Specifier = { page: PLAIN, literal: PLAIN };
const SPECIFIER = /#?\s*:\s*(\w+)\s*:/y;
const LEFT_SHIFT = /,\s*lsl\s*#?\s*(0|12)\b/iy;
const REFUSED = Number.NaN;

function elfSpecifiers(): Map<string, Specifier> {
  const moves = (stem: string, first: number, groups: string): [string, Specifier][] =>
    groups.split(' ').map((group, index) => [`${stem}_${group}`, { move: first + index }]);
  const low = (add: Variant, byte: number, quad: number): Specifier => ({ add, offsets: [byte, byte + 2, byte + 4, byte + 6, quad] });
  return new Map([
    ['lo12', LOW_12],
    ['pg_hi21', { page: PLAIN }],
    ['pg_hi21_nc', { page: 276 }],
    ['got', { page: A64Variant.Got, literal: A64Variant.Got }],
    ['got_lo12', GOT_LOW_12],
    ['gotpage_lo15', { offsets: { 3: 313 } }],
    ['gottprel', { page: A64Variant.GotThreadOffset, literal: A64Variant.GotThreadOffset }],
    ['gottprel_lo12', { offsets: { 3: A64Variant.GotThreadOffset } }],
    ['tlsdesc', { page: A64Variant.Descriptor }],
    ['tlsdesc_lo12', DESCRIPTOR_LOW_12],
    ['tlsgd', { page: 513 }],
    ['tlsgd_lo12', { add: 514 }],
    ['dtprel_hi12', { add: 528 }],
    ['dtprel_lo12', low(529, 531, 572)],
    ['dtprel_lo12_nc', low(530, 532, 573)],
    ['tprel_hi12', { add: A64Variant.ThreadOffsetHigh }],
    ['tprel_lo12', low(550, 552, 570)],
    ['tprel_lo12_nc', low(A64Variant.ThreadOffsetLow, 553, 571)],
    ...moves('abs', 263, 'g0 g0_nc g1 g1_nc g2 g2_nc g3 g0_s g1_s g2_s'),
    ...moves('prel', 287, 'g0 g0_nc g1 g1_nc g2 g2_nc g3'),
    ...moves('dtprel', 523, 'g2 g1 g1_nc g0 g0_nc'),
    ...moves('gottprel', 539, 'g1 g0_nc'),
    ...moves('tprel', 544, 'g2 g1 g1_nc g0 g0_nc'),
  ]);
}

type ReferenceReader = Extract<
  ReaderMethod,
  'arithmeticImmediate' | 'negatedImmediate' | 'offset' | 'target' | 'literal' | 'page' | 'halfOfSymbol' | 'pooled32' | 'pooled64'
>;

/** Holds what it last read: the specifier, and its name if it was ELF's. */
class References {
  specifier = BARE;
  name = '';
  private readonly specifiers = elfSpecifiers();

  /** With `isLabel`, a symbol may be named like a register. */
  read(scanner: Scanner, isLabel: boolean): boolean {
    const char = scanner.peek();
    const place = scanner.at;
    const hasColon = char === Char.Colon || (char === Char.Hash && scanner.charAt(place + 1) === Char.Colon);
    this.name = (hasColon && scanner.match(SPECIFIER)?.[1].toLowerCase()) || '';
    const specifier = this.name === '' ? BARE : this.specifiers.get(this.name);
    if (!specifier) throw scanner.parser.lexer.error(`unknown kind of relocation ':${this.name}:'`, place);
    if (!(this.name !== '' || (isLabel && char !== Char.Hash) ? scanner.expression() : scanner.operand())) return false;
    const suffix = scanner.unknown ? (splitReference(scanner.unknown)?.[0].variant ?? PLAIN) : PLAIN;
    this.specifier = suffix === PLAIN ? specifier : SUFFIX_MEANINGS[suffix - FIRST_SUFFIX];
    return true;
  }

  /** Makes the last expression a field. Returns the operand's value. */
  open(scanner: Scanner, kind: A64Fixup, variant: Variant | undefined): number {
    if (variant === undefined) return REFUSED;
    const written = scanner.result();
    const isPlain = variant === PLAIN && (this.name !== '' || this.specifier === BARE);
    const expression = isPlain ? written : withVariant(written, variant);
    if (expression === undefined) return REFUSED;
    scanner.field = { kind: kind as number, expression, bias: 0 };
    return 0;
  }

  isNumber(scanner: Scanner): boolean {
    return scanner.unknown === undefined && this.specifier === BARE;
  }
}

function word(value: number): number {
  return value === (value | 0) ? value : REFUSED;
}

/** The number has been read. A shift may follow it. */
function arithmetic(scanner: Scanner, value: number): number {
  const shift = scanner.peek() === Char.Comma ? scanner.match(LEFT_SHIFT)?.[1] : undefined;
  if (shift === '12') return value >= 0 && value < 1 << 12 ? value << 12 || SHIFTED_ZERO : REFUSED;
  return isArithmeticImmediate(value) ? value : REFUSED;
}

export function referenceReaders(literal: CodeWriter['literal']): Record<ReferenceReader, OperandReader> {
  const references = new References();
  const targets: Readonly<Record<string, A64Fixup>> = {
    branch14: A64Fixup.Branch14,
    branch19: A64Fixup.Branch19,
    branch26: A64Fixup.Branch26,
    call26: A64Fixup.Call26,
    address21: A64Fixup.Address21,
  };
  const pooled = (size: number): OperandReader =>
    readingNumber((scanner) => {
      const place = scanner.place();
      if (!scanner.literal('=') || !scanner.operand()) return REFUSED;
      if (size === 4 && !scanner.unknown && !scanner.fitsWord()) throw errorAt(place, 'this number does not fit in 32 bits');
      const expression: Expression = literal(size, scanner.result(), place);
      scanner.field = { kind: A64Fixup.Literal19 as number, expression, bias: 0 };
      return 0;
    });

  return {
    arithmeticImmediate: readingNumber((scanner) => {
      if (!references.read(scanner, false)) return REFUSED;
      if (references.isNumber(scanner)) return arithmetic(scanner, scanner.value);
      const { specifier, name } = references;
      if (specifier === BARE) return arithmetic(scanner, references.open(scanner, A64Fixup.Number12, PLAIN));
      const value = arithmetic(scanner, references.open(scanner, A64Fixup.Add12, specifier.add));
      return name.endsWith('hi12') ? value + (value === 0 ? SHIFTED_ZERO : 0) : value === 0 ? 0 : REFUSED;
    }),
    negatedImmediate: readingNumber((scanner) => (scanner.number() && scanner.value < 0 ? arithmetic(scanner, -scanner.value) : REFUSED)),
    offset: readingNumber((scanner, _, { type }) => {
      if (!scanner.accept(Char.Comma)) return 0;
      if (!references.read(scanner, false)) return REFUSED;
      if (references.isNumber(scanner)) return word(scanner.value);
      if (type.reference === '') return REFUSED;
      const { specifier } = references;
      if (specifier === BARE) return references.open(scanner, A64Fixup.Number12 + type.shift, PLAIN);
      return references.open(scanner, A64Fixup.Offset12 + type.shift, specifier.offsets?.[type.shift]);
    }),
    target: readingNumber((scanner, _, { type }) => {
      if (!references.read(scanner, true) || references.specifier !== BARE) return REFUSED;
      return scanner.unknown ? references.open(scanner, targets[type.reference], PLAIN) : word(scanner.value);
    }),
    literal: readingNumber((scanner) => {
      if (!references.read(scanner, false)) return REFUSED;
      return references.isNumber(scanner)
        ? word(scanner.value)
        : references.open(scanner, A64Fixup.Literal19, references.specifier.literal);
    }),
    page: readingNumber((scanner) => {
      if (!references.read(scanner, true)) return REFUSED;
      return references.isNumber(scanner)
        ? word(scanner.value / 4096)
        : references.open(scanner, A64Fixup.Page21, references.specifier.page);
    }),
    halfOfSymbol: readingNumber((scanner) => {
      if (!references.read(scanner, false) || references.isNumber(scanner)) return REFUSED;
      const { specifier, name } = references;
      const half = Number(/_g(\d)/.exec(name)?.[1] ?? 0);
      if (!scanner.unknown && /^abs_g\d(_nc)?$/.test(name)) {
        const rest = BigInt.asUintN(64, scanner.result() as bigint) >> BigInt(16 * half);
        return rest > 0xffffn && !name.endsWith('_nc') ? REFUSED : (half << 16) | Number(rest & 0xffffn);
      }
      return (half << 16) + references.open(scanner, A64Fixup.Move16, specifier === BARE ? PLAIN : specifier.move);
    }),
    pooled32: pooled(4),
    pooled64: pooled(8),
  };
}
