/** Reads the operands that have a syntax of their own. Most can also be a plain number. */
import { type Lexer, Token } from '../../../../mc/assembler/lexer.ts';
import type { Parser } from '../../../../mc/assembler/parser.ts';
import { CompileError } from '../../../../support/diagnostics.ts';
import { ALL_LANES, maskSwizzle, QUAD_SWIZZLE } from '../controls.ts';
import { OperandKind } from '../forms.ts';
import { allGpus, type Gpu } from '../gpu.ts';
import * as symbolic from '../symbolic.ts';
import { deposit, extract, type Part, type Symbolic } from '../symbolic.ts';
import { maskOf } from '../symbolic-text.ts';
import { opens, readBounded, readInteger } from './written.ts';

const HWREG_PARTS = {
  id: [0, 63, 'invalid hardware register: only 6-bit values are legal'],
  offset: [0, 31, 'invalid bit offset: only 5-bit values are legal'],
  size: [1, 32, 'invalid bitfield width: only values from 1 to 32 are legal'],
} as const;
type HwregPart = keyof typeof HWREG_PARTS;

export function hasOwnSyntax(kind: OperandKind): boolean {
  return kind >= OperandKind.Hwreg && kind !== OperandKind.ScalarOffset && kind !== OperandKind.Probe;
}

export class SymbolicReader {
  private readonly hardwareRegisters = symbolic.hardwareRegisters();
  private readonly counters: readonly Part[];
  private readonly delays = symbolic.delays();

  constructor(private readonly gpu: Gpu) {
    this.counters = symbolic.counters(gpu);
  }

  read(parser: Parser, kind: OperandKind): number {
    const { lexer } = parser;
    const isCall = lexer.is(Token.Name) && lexer.peek() === '(';
    if (kind === OperandKind.Hwreg && (opens(lexer, 'hwreg') || lexer.text === '{')) return this.hwreg(parser);
    if (kind === OperandKind.Message && opens(lexer, 'sendmsg')) return this.message(parser);
    if (kind === OperandKind.Counters && isCall) return this.parts(parser, this.counters, maskOf(this.counters), true);
    if (kind === OperandKind.Dependencies && isCall)
      return this.parts(parser, symbolic.dependencies(), maskOf(symbolic.dependencies()), false);
    if (kind === OperandKind.Delay && isCall) return this.parts(parser, this.delays, 0, false);
    if (kind === OperandKind.IndexMode) return opens(lexer, 'gpr_idx') ? indexMode(lexer) : readBounded(parser, 0, 15);
    if (kind === OperandKind.Attribute) return attribute(lexer);
    if (kind === OperandKind.Parameter) return readWord(lexer, symbolic.PARAMETERS);
    if (kind === OperandKind.ExportTarget) return this.required(lexer, symbolic.exportTargets(), 'export target');
    const isUnsigned = kind === OperandKind.Hwreg || kind === OperandKind.Message;
    return readBounded(parser, isUnsigned ? 0 : -0x8000, 0xffff, 'invalid immediate: only 16-bit values are legal');
  }

  /** Takes a name of the table. Undefined if the token is none, on any processor. */
  lookUp(lexer: Lexer, table: readonly Symbolic[], what: string): number | undefined {
    const rows = table.filter(({ name }) => name === lexer.text);
    if (rows.length === 0) return undefined;
    const row = rows.find(({ holds }) => holds(this.gpu));
    if (row) {
      lexer.next();
      return row.id;
    }
    const others = allGpus().filter((gpu) => rows.some(({ holds }) => holds(gpu)));
    const { message, location, notes } = lexer.error(`invalid ${what}: not supported on this GPU`);
    throw new CompileError(message, location, [
      { message: `${lexer.text} exists on ${others.map(({ name }) => name).join(', ')}` },
      ...notes,
    ]);
  }

  required(lexer: Lexer, table: readonly Symbolic[], what: string): number {
    const id = this.lookUp(lexer, table, what);
    if (id === undefined) throw lexer.error(`invalid ${what}`);
    return id;
  }

  private nameOrNumber(parser: Parser, name: string, min: number, max: number, message: string): number {
    const { lexer } = parser;
    const { start } = lexer;
    const value = parser.expression();
    if (typeof value !== 'bigint') throw lexer.error(`expected ${name} or an absolute expression`, start);
    if (value < min || value > max) throw lexer.error(message, start);
    return Number(value);
  }

  /** hwreg(id), hwreg(id, offset, size), or {id: 1, offset: 2, size: 3}. */
  private hwreg(parser: Parser): number {
    const { lexer } = parser;
    const values: Partial<Record<HwregPart, number>> = {};
    const part = (name: HwregPart): void => {
      const [min, max, message] = HWREG_PARTS[name];
      if (name !== 'id') values[name] = readBounded(parser, min, max, message);
      else
        values.id =
          this.lookUp(lexer, this.hardwareRegisters, 'hardware register') ??
          this.nameOrNumber(parser, 'a register name', min, max, message);
    };
    if (lexer.accept('{')) {
      const names = Object.keys(HWREG_PARTS) as HwregPart[];
      do {
        part(
          names[
            readWord(
              lexer,
              names.map((name) => (name in values ? '' : name)),
              ':',
            )
          ],
        );
      } while (lexer.accept(','));
      lexer.expect('}');
    } else {
      part('id');
      if (lexer.accept(',')) {
        part('offset');
        lexer.expect(',');
        part('size');
      }
      lexer.expect(')');
    }
    return (values.id ?? 0) | ((values.offset ?? 0) << 6) | (((values.size ?? 32) - 1) << 11);
  }

  /** A message that is given by name must have the operation and stream that it takes. Numbers need only fit. */
  private message(parser: Parser): number {
    const { lexer } = parser;
    const { gpu } = this;
    const named = this.lookUp(lexer, symbolic.messages(), 'message');
    const id = named ?? this.nameOrNumber(parser, 'a message name', 0, gpu.generation >= 11 ? 255 : 15, 'invalid message id');
    const operations = symbolic.messageOperations(id, gpu);
    let operation = 0;
    let stream = 0;
    if (lexer.accept(',')) {
      const { start } = lexer;
      operation =
        this.lookUp(lexer, operations, 'operation') ?? this.nameOrNumber(parser, 'an operation name', 0, 7, 'invalid operation id');
      if (named !== undefined && symbolic.nameOf(operations, operation, gpu) === '')
        throw lexer.error('the message has no such operation', start);
      if (lexer.accept(',')) {
        if (named !== undefined && (id === symbolic.Message.System || operation === 0)) throw lexer.error('this operation has no streams');
        stream = readBounded(parser, 0, 3);
      }
    } else if (named !== undefined && operations.length > 0) throw lexer.error('this message needs an operation');
    lexer.expect(')');
    return id | (operation << 4) | (stream << 8);
  }

  /** name(value), any number of times. A counter may repeat, and with `_sat` after its name takes a value that is too large. */
  private parts(parser: Parser, parts: readonly Part[], initial: number, areCounters: boolean): number {
    const { lexer } = parser;
    let bits = initial;
    let seen = 0;
    for (;;) {
      const saturates = areCounters && lexer.text.endsWith('_sat');
      const wanted = saturates ? lexer.text.slice(0, -4) : lexer.text;
      const part = parts.find(({ name }) => name === wanted);
      if (!part) throw lexer.expected(parts.map(({ name }) => name).join(' or '));
      if (seen & part.mask && !areCounters) throw lexer.error(`${wanted} is given twice`);
      seen |= part.mask;
      lexer.next();
      lexer.expect('(');
      const max = extract(part.mask, part.mask);
      const value = part.values ? readWord(lexer, part.values) : saturates ? readInteger(parser) : readBounded(parser, 0, max);
      bits = deposit(bits, part.mask, value < 0 || value > max ? max : value);
      lexer.expect(')');
      if (lexer.atEnd) return bits;
      if (part.values) lexer.expect('|');
      else if (!lexer.accept('&')) lexer.accept(',');
    }
  }

  swizzle(parser: Parser): number {
    const { lexer } = parser;
    if (!opens(lexer, 'swizzle')) return readBounded(parser, 0, 0xffff);
    const next = (min: number, max: number): number => {
      lexer.expect(',');
      return readBounded(parser, min, max);
    };
    const groupSize = (min: number, max: number): number => {
      const { start } = lexer;
      const size = next(min, max);
      if (size & (size - 1)) throw lexer.error('the size of a group must be a power of two', start);
      return size;
    };
    const modes: Record<string, () => number> = {
      QUAD_PERM: () => [0, 2, 4, 6].reduce((pattern, shift) => pattern | (next(0, 3) << shift), QUAD_SWIZZLE),
      BITMASK_PERM: () => bitmaskSwizzle(parser),
      BROADCAST: () => {
        const size = groupSize(2, 32);
        return maskSwizzle(ALL_LANES + 1 - size, next(0, size - 1), 0);
      },
      SWAP: () => maskSwizzle(ALL_LANES, 0, groupSize(1, 16)),
      REVERSE: () => maskSwizzle(ALL_LANES, 0, groupSize(2, 32) - 1),
    };
    const pattern = Object.values(modes)[readWord(lexer, Object.keys(modes))]();
    lexer.expect(')');
    return pattern;
  }

  /** A number, [unified], or [data, number] with either left out or first. */
  format(parser: Parser): number {
    const { lexer } = parser;
    const { gpu } = this;
    if (!lexer.accept('[')) return readBounded(parser, 0, 127);
    const { start } = lexer;
    let format = this.lookUp(lexer, symbolic.unifiedFormats(), 'format');
    if (format === undefined) {
      let data = this.lookUp(lexer, symbolic.dataFormats(), 'format');
      const number = data === undefined || lexer.accept(',') ? this.required(lexer, symbolic.numberFormats(), 'format') : 0;
      data ??= lexer.accept(',') ? this.required(lexer, symbolic.dataFormats(), 'format') : 1;
      const pair = [symbolic.dataFormats()[data], symbolic.numberFormats()[number]].map(({ name }) => name.replace(/^.*_FORMAT/, ''));
      const unified = symbolic
        .unifiedFormats()
        .find(({ name, holds }) => name === `BUF_FMT${data === 0 && number === 0 ? pair[0] : pair.join('')}` && holds(gpu));
      format = gpu.generation < 10 ? data | (number << 4) : unified?.id;
    }
    if (format === undefined) throw lexer.error('this GPU has no such format', start);
    lexer.expect(']');
    return format;
  }
}

/** Takes one of `words`, and then `after` if that is given. Returns the word's index. */
export function readWord(lexer: Lexer, words: readonly string[], after = ''): number {
  const index = lexer.atEnd ? -1 : words.indexOf(lexer.text);
  if (index < 0) throw lexer.expected(`one of ${words.filter(Boolean).join(', ')}`);
  lexer.next();
  if (after !== '') lexer.expect(after);
  return index;
}

function indexMode(lexer: Lexer): number {
  let modes = 0;
  while (!lexer.accept(')')) {
    if (modes !== 0) lexer.expect(',');
    modes |=
      1 <<
      readWord(
        lexer,
        symbolic.INDEX_MODES.map((name, bit) => ((modes >> bit) & 1 ? '' : name)),
      );
  }
  return modes;
}

function attribute(lexer: Lexer): number {
  const match = /^attr(\d+)\.([xyzw])$/.exec(lexer.text);
  if (!match || Number(match[1]) > 32) throw lexer.expected('an attribute from attr0.x to attr32.w');
  lexer.next();
  return Number(match[1]) * 4 + 'xyzw'.indexOf(match[2]);
}

function bitmaskSwizzle(parser: Parser): number {
  const { lexer } = parser;
  lexer.expect(',');
  const { start } = lexer;
  const letters = parser.string();
  if (!/^[01pi]{5}$/.test(letters)) throw lexer.error('expected five of 0, 1, p and i', start);
  const mask = (set: string): number => [...letters].reduce((bits, letter) => bits * 2 + Number(set.includes(letter)), 0);
  return maskSwizzle(mask('pi'), mask('1'), mask('i'));
}
