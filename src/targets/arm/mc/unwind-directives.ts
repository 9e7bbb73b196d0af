/** The directives from `.fnstart` to `.fnend`, which describe a prologue step by step. ehabi.ts tells what tables they make. */
import type { Directive, Directives } from '../../../mc/assembler/directives/directive.ts';
import { referenceTo } from '../../../mc/assembler/expressions.ts';
import { Padding } from '../../../mc/assembler/gaps.ts';
import { errorAt, type Place } from '../../../mc/assembler/lexer.ts';
import type { Piece } from '../../../mc/assembler/piece.ts';
import type { Scanner } from '../../../mc/assembler/scanner.ts';
import type { AsmSymbol } from '../../../mc/assembler/symbols.ts';
import type { TargetContext } from '../../../mc/assembler/target.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { bitCount, lowestBit } from '../../../support/math.ts';
import { ArmReg } from '../generated/registers.ts';
import { CANNOT_UNWIND, moveStack, popCore, Unwind, unwindSection, writeWords } from './ehabi.ts';
import { readList } from './readers.ts';
import { ArmFixup } from './relocations.ts';

const STACK_POINTER = 13;
const MAX_OFFSET = 2 ** 20;
const MAX_PROGRAM_BYTES = 1020;
/** Starts the program of a standard personality routine, with that routine's number. */
const COMPACT = 0x80;

class Frame {
  /** What undoes each step, in the prologue's order. */
  readonly steps: (readonly number[])[] = [];
  /** How far the stack pointer has come down, and how much of that no step undoes yet. */
  depth = 0;
  padding = 0;
  /** The register that `.setfp` or `.movsp` named, and how far down it points. */
  base = STACK_POINTER;
  baseDepth = 0;
  hasFramePointer = false;
  canUnwind = true;
  /** A symbol, or the number of a standard routine. */
  personality: AsmSymbol | number | undefined = undefined;
  /** Its entry in the table, once that is written. */
  entry: AsmSymbol | undefined = undefined;

  constructor(readonly start: AsmSymbol) {}

  add(write: (out: ByteWriter) => void): void {
    const out = new ByteWriter(8);
    write(out);
    this.steps.push([...out.view()]);
  }

  /** A step that does more than move the stack pointer by `bytes`. */
  save(bytes: number, write: (out: ByteWriter) => void): void {
    this.add((out) => moveStack(out, this.padding));
    this.padding = 0;
    this.depth += bytes;
    this.add(write);
  }

  program(): number[] {
    this.add((out) => {
      if (this.hasFramePointer) out.u8(Unwind.FromRegister | this.base);
      moveStack(out, this.hasFramePointer ? this.baseDepth - (this.depth - this.padding) : this.padding);
    });
    return this.steps.reverse().flat();
  }
}

function popDoubles(out: ByteWriter, mask: number): void {
  for (let rest = mask; rest !== 0; ) {
    const first = lowestBit(rest);
    const count = Math.min(lowestBit(~(rest >>> first) | (1 << 16)), 16 - (first & 15));
    out.u8(first < 16 ? Unwind.PopLowDoubles : Unwind.PopHighDoubles);
    out.u8(((first & 15) << 4) | (count - 1));
    rest &= ~(((1 << count) - 1) << first);
  }
}

export class UnwindDirectives {
  private frame: Frame | undefined = undefined;

  constructor(
    private readonly context: TargetContext,
    private readonly scanned: (read: (scanner: Scanner) => number) => number,
  ) {}

  directives(): Directives {
    const { parser, unit } = this.context;
    const step =
      (change: (frame: Frame, place: Place) => void): Directive =>
      (place) => {
        const frame = this.current(place);
        if (frame.entry) throw errorAt(place, "this must come before '.handlerdata'");
        change(frame, place);
      };
    const optionalOffset = (): number => (parser.lexer.accept(',') ? this.offset() : 0);
    return {
      '.fnstart': (place) => {
        this.checkClosed();
        this.frame = new Frame(unit.here(place));
      },
      '.fnend': (place) => this.end(this.current(place), place),
      '.cantunwind': step((frame) => Object.assign(frame, { canUnwind: false })),
      '.personality': step((frame) => Object.assign(frame, { personality: parser.symbol() })),
      '.personalityindex': step((frame) => Object.assign(frame, { personality: parser.integer(0, 2) })),
      '.handlerdata': step((frame, place) => unit.switchTo(this.writeEntry(frame, this.header(frame, false, place), place))),
      '.pad': step((frame) => {
        const bytes = this.offset();
        frame.depth += bytes;
        frame.padding += bytes;
      }),
      '.save': step((frame) => {
        const mask = this.list(ArmReg.R0, 16);
        frame.save(4 * bitCount(mask), (out) => popCore(out, mask));
      }),
      '.vsave': step((frame) => {
        const mask = this.list(ArmReg.D0, 32);
        frame.save(8 * bitCount(mask), (out) => popDoubles(out, mask));
      }),
      '.setfp': step((frame, place) => {
        const base = this.register();
        parser.lexer.expect(',');
        const source = this.register();
        if (source !== STACK_POINTER && source !== frame.base) throw errorAt(place, 'the source must be sp, or the latest frame pointer');
        frame.baseDepth = (source === STACK_POINTER ? frame.depth : frame.baseDepth) - optionalOffset();
        frame.base = base;
        frame.hasFramePointer = true;
      }),
      '.movsp': step((frame) => {
        frame.base = this.register();
        const offset = optionalOffset();
        frame.baseDepth = frame.depth - offset;
        frame.save(0, (out) => {
          out.u8(Unwind.FromRegister | frame.base);
          moveStack(out, -offset);
        });
      }),
      '.unwind_raw': step((frame) => {
        const bytes = this.offset();
        parser.lexer.expect(',');
        frame.save(bytes, (out) => parser.list(() => out.u8(parser.integer(0, 255))));
      }),
    };
  }

  checkClosed(): void {
    const { frame } = this;
    this.frame = undefined;
    if (frame) throw errorAt(frame.start.place, "this has no '.fnend'");
  }

  private current(place: Place): Frame {
    if (this.frame) return this.frame;
    throw errorAt(
      place,
      this.context.unit.inline ? "inline assembly cannot change its function's unwind table" : "this needs a '.fnstart'",
    );
  }

  /** Reads with `read`, which refuses with NaN. */
  private expect(what: string, read: (scanner: Scanner) => number): number {
    const place = this.context.parser.lexer.place();
    const value = this.scanned(read);
    if (Number.isNaN(value)) throw errorAt(place, `expected ${what}`);
    return value;
  }

  private offset(): number {
    return this.expect('a multiple of 4', (scanner) => {
      const offset = scanner.integer(-MAX_OFFSET, 2 ** 31);
      return offset % 4 === 0 ? offset : Number.NaN;
    });
  }

  private register(): number {
    return this.expect('a core register', (scanner) => {
      const number = scanner.register() - ArmReg.R0;
      return number >= 0 && number < 16 ? number : Number.NaN;
    });
  }

  private list(first: ArmReg, count: number): number {
    return this.expect('a list of registers', (scanner) => readList(scanner, first, count) || Number.NaN);
  }

  /** The program, with what comes before it in its words. Settles the personality routine. */
  private header(frame: Frame, mayBeShort: boolean, place: Place): number[] {
    const program = frame.program();
    if (!frame.canUnwind) throw errorAt(place, "a function with '.cantunwind' can have no handlers");
    frame.personality ??= mayBeShort && program.length <= 3 ? 0 : 1;
    const { personality } = frame;
    if (program.length > (personality === 0 ? 3 : MAX_PROGRAM_BYTES)) throw errorAt(place, 'this function has too many unwind steps');
    if (typeof personality !== 'number') return [program.length >> 2, ...program];
    return personality === 0 ? [COMPACT, ...program] : [COMPACT | personality, (program.length + 1) >> 2, ...program];
  }

  private piece({ start }: Frame, isIndex: boolean, place: Place): Piece {
    const piece = this.context.unit.pieceOf(unwindSection(this.context.format, (start.piece as Piece).section, isIndex));
    piece.alignment = Math.max(piece.alignment, 4);
    if (!isIndex) piece.addGap(new Padding(place, 4, 4, 0));
    return piece;
  }

  private refer(piece: Piece, kind: ArmFixup, symbol: AsmSymbol, place: Place): void {
    piece.addField(piece.offset, kind as number, referenceTo(symbol), 0, place);
    if (kind === ArmFixup.Relative31) piece.bytes.u32(0);
  }

  private writeEntry(frame: Frame, header: readonly number[], place: Place): Piece {
    const table = this.piece(frame, false, place);
    frame.entry = this.context.unit.here(place, table);
    if (typeof frame.personality === 'object') this.refer(table, ArmFixup.Relative31, frame.personality, place);
    writeWords(table.bytes, header);
    return table;
  }

  private end(frame: Frame, place: Place): void {
    const { unit } = this.context;
    this.frame = undefined;
    const needsProgram = !frame.entry && (frame.canUnwind || frame.personality !== undefined);
    const header = needsProgram ? this.header(frame, true, place) : [];
    // An empty list of handlers ends the entry of a standard routine.
    if (needsProgram && frame.personality !== 0)
      this.writeEntry(frame, header, place).bytes.fill(typeof frame.personality === 'number' ? 4 : 0);
    const index = this.piece(frame, true, place);
    if (typeof frame.personality === 'number') {
      this.refer(index, ArmFixup.Dependency, unit.scope.named(`__aeabi_unwind_cpp_pr${frame.personality}`, place), place);
    }
    this.refer(index, ArmFixup.Relative31, frame.start, place);
    if (frame.entry) this.refer(index, ArmFixup.Relative31, frame.entry, place);
    else if (frame.canUnwind) writeWords(index.bytes, header);
    else index.bytes.u32(CANNOT_UNWIND);
    if (unit.piece !== frame.start.piece) unit.switchTo(frame.start.piece as Piece);
  }
}
