/** The `.cfi_` directives. Each is encoded as it is read; the records are put together once the code has its layout. */
import { Cfi, FrameEncoder, PointerEncoding } from '../../../object/frames.ts';
import { SectionKind } from '../../../object/sections.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { referenceTo } from '../expressions.ts';
import { errorAt, type Place, Token } from '../lexer.ts';
import type { Piece } from '../piece.ts';
import type { AsmSymbol } from '../symbols.ts';
import { type Directive, type DirectiveContext, type Directives, named } from './directive.ts';

interface Pointer {
  readonly encoding: number;
  readonly symbol: AsmSymbol;
}

interface Frame {
  readonly start: AsmSymbol;
  /** Has none of the target's initial rules. */
  readonly isSimple: boolean;
  /** Three numbers for each: the offset and the gap at which it takes effect, and where it starts in the shared program. */
  readonly steps: number[];
  programEnd: number;
  end?: AsmSymbol;
  personality?: Pointer;
  table?: Pointer;
  isSignal?: boolean;
  /** The return address is signed with the second key. */
  hasOtherKey?: boolean;
  returnRegister: number;
}

const enum CfaOpcode {
  Undefined = 0x07,
  SameValue = 0x08,
  Register = 0x09,
  ValueOffset = 0x15,
  /** On some processors: the return address is now signed, or no longer. */
  WindowSave = 0x2d,
  ArgumentsSize = 0x2e,
}

const PC_RELATIVE = 0x10;
const MAX_OFFSET = 2 ** 40;

export class Frames {
  private readonly all: Frame[] = [];
  private readonly sections = new Set(['.eh_frame']);
  private open: Frame | undefined = undefined;
  private readonly program = new ByteWriter();
  private readonly encoder: FrameEncoder;
  /** The offset in the rule for the frame's address, and those that were remembered. */
  private frameOffset = 0;
  private readonly remembered: number[] = [];

  constructor(private readonly context: DirectiveContext) {
    this.encoder = new FrameEncoder(this.program, context.target.backend.frames, 4);
  }

  directives(): Directives {
    const { parser, target } = this.context;
    const { encoder, program } = this;
    const offset = (): number => parser.integer(-MAX_OFFSET, MAX_OFFSET);
    const register = (): number => (parser.lexer.is(Token.Number) ? parser.integer(0, 0xffff) : target.parseDwarfRegister(parser));
    const then = (read: () => number): number => {
      parser.lexer.expect(',');
      return read();
    };
    const step =
      (write: Directive): Directive =>
      (place) => {
        const { piece } = this.context.unit;
        this.current(place).steps.push(piece.offset, piece.gaps.length, program.length);
        write(place);
      };
    const raw = (opcode: CfaOpcode, ...operands: number[]): void => {
      for (const value of [opcode, ...operands]) program.uleb128(value);
    };
    const factored = (value: number, place: Place): number => {
      const { dataAlignment } = target.backend.frames;
      if (value % dataAlignment !== 0) throw errorAt(place, `this offset must be a multiple of ${Math.abs(dataAlignment)}`);
      return value;
    };
    const define = (operation: Cfi, base: number, value: number, place: Place): void => {
      this.frameOffset = value;
      encoder.instruction(operation, base, value < 0 ? factored(value, place) : value);
    };

    return {
      '.cfi_sections': () => {
        this.sections.clear();
        parser.list(() => {
          if (!/^\.(eh|debug)_frame$/.test(parser.lexer.text)) throw parser.lexer.expected("'.eh_frame' or '.debug_frame'");
          this.sections.add(parser.lexer.next());
        });
      },
      '.cfi_startproc': (place) => this.begin(place),
      '.cfi_endproc': (place) => {
        Object.assign(this.current(place), { end: this.context.unit.here(place), programEnd: program.length });
        this.open = undefined;
      },
      '.cfi_personality': (place) => void Object.assign(this.current(place), { personality: this.parsePointer() }),
      '.cfi_lsda': (place) => void Object.assign(this.current(place), { table: this.parsePointer() }),
      '.cfi_signal_frame': (place) => void Object.assign(this.current(place), { isSignal: true }),
      '.cfi_b_key_frame': (place) => void Object.assign(this.current(place), { hasOtherKey: true }),
      '.cfi_return_column': (place) => void Object.assign(this.current(place), { returnRegister: register() }),
      '.cfi_def_cfa': step((place) => define(Cfi.DefCfa, register(), then(offset), place)),
      '.cfi_def_cfa_offset': step((place) => define(Cfi.DefCfaOffset, 0, offset(), place)),
      '.cfi_adjust_cfa_offset': step((place) => define(Cfi.DefCfaOffset, 0, this.frameOffset + offset(), place)),
      '.cfi_def_cfa_register': step(() => encoder.instruction(Cfi.DefCfaRegister, register(), 0)),
      '.cfi_offset': step((place) => encoder.instruction(Cfi.Offset, register(), factored(then(offset), place))),
      '.cfi_rel_offset': step((place) => encoder.instruction(Cfi.Offset, register(), factored(then(offset) - this.frameOffset, place))),
      '.cfi_val_offset': step((place) => {
        raw(CfaOpcode.ValueOffset, register());
        program.sleb128(factored(then(offset), place) / target.backend.frames.dataAlignment);
      }),
      '.cfi_restore': step(() => parser.list(() => encoder.instruction(Cfi.Restore, register(), 0))),
      '.cfi_undefined': step(() => raw(CfaOpcode.Undefined, register())),
      '.cfi_same_value': step(() => raw(CfaOpcode.SameValue, register())),
      '.cfi_register': step(() => raw(CfaOpcode.Register, register(), then(register))),
      '.cfi_gnu_args_size': step(() => raw(CfaOpcode.ArgumentsSize, parser.integer(0, MAX_OFFSET))),
      ...named(
        '.cfi_window_save .cfi_negate_ra_state',
        step(() => raw(CfaOpcode.WindowSave)),
      ),
      '.cfi_escape': step(() => parser.list(() => program.u8(parser.integer(-128, 255)))),
      '.cfi_remember_state': step(() => {
        this.remembered.push(this.frameOffset);
        encoder.instruction(Cfi.RememberState, 0, 0);
      }),
      '.cfi_restore_state': step((place) => {
        if (this.remembered.length === 0) throw errorAt(place, 'no state was remembered');
        this.frameOffset = this.remembered.pop() as number;
        encoder.instruction(Cfi.RestoreState, 0, 0);
      }),
    };
  }

  checkClosed(): void {
    if (this.open) throw errorAt(this.open.start.place, "this has no '.cfi_endproc'");
  }

  write(): void {
    if (this.all.length === 0) return;
    if (this.sections.has('.eh_frame')) this.writeSection(false);
    if (this.sections.has('.debug_frame')) this.writeSection(true);
  }

  /** The records for debuggers have absolute addresses, and nothing about exceptions. */
  private writeSection(isDebug: boolean): void {
    const { unit, format, target } = this.context;
    const { pointerBytes } = target.backend;
    const piece = unit.pieceOf(
      format.section(isDebug ? { kind: SectionKind.Debug, name: 'debug_frame' } : { kind: SectionKind.UnwindTable }),
    );
    const out = piece.bytes;
    const alignment = isDebug ? pointerBytes : 4;
    piece.alignment = Math.max(piece.alignment, alignment);
    const commons = new Map<string, AsmSymbol>();
    for (const frame of this.all) {
      const { start, steps, personality, table } = frame;
      const code = start.piece as Piece;
      const key = [
        personality?.symbol.name,
        personality?.encoding,
        table?.encoding,
        frame.isSignal,
        frame.hasOtherKey,
        frame.isSimple,
        frame.returnRegister,
      ].join();
      const common = commons.get(key) ?? this.writeCommon(piece, frame, isDebug, alignment);
      commons.set(key, common);
      const record = out.length;
      out.u32(0);
      const size = code.address(frame.end as AsmSymbol) - code.address(start);
      if (isDebug) {
        unit.emitValue(4, referenceTo(common), start.place, piece);
        unit.emitValue(pointerBytes, referenceTo(start), start.place, piece);
        out.integer(pointerBytes, size);
      } else {
        out.u32(out.length - common.offset);
        this.writePointer(piece, { encoding: PointerEncoding.Relative, symbol: start });
        out.u32(size);
        out.u8(table ? this.pointerSize(table.encoding) : 0);
        if (table) this.writePointer(piece, table);
      }
      const encoder = new FrameEncoder(out, target.backend.frames, 4);
      const program = this.program.buffer;
      for (let at = 0; at < steps.length; at += 3) {
        encoder.advanceTo(code.address({ offset: steps[at], gap: steps[at + 1] }) - code.address(start));
        const end = at + 3 < steps.length ? steps[at + 5] : frame.programEnd;
        for (let next = steps[at + 2]; next < end; next++) out.u8(program[next]);
      }
      endRecord(out, record, alignment);
    }
  }

  private begin(place: Place): void {
    const { parser, unit, target } = this.context;
    if (this.open) throw errorAt(place, "the frame before this has no '.cfi_endproc'");
    const { initialState, returnAddressRegister: returnRegister } = target.backend.frames;
    const isSimple = parser.lexer.accept('simple');
    this.frameOffset = isSimple ? 0 : (initialState.find(({ operation }) => operation === Cfi.DefCfa)?.offset ?? 0);
    this.remembered.length = 0;
    this.open = { start: unit.here(place), isSimple, steps: [], programEnd: 0, returnRegister };
    this.all.push(this.open);
  }

  private current(place: Place): Frame {
    const { open } = this;
    const { piece, inline } = this.context.unit;
    if (!open) throw errorAt(place, inline ? "inline assembly cannot change its function's unwind table" : "this needs a '.cfi_startproc'");
    if (open.start.piece !== piece) throw errorAt(place, "this is not in the section of its '.cfi_startproc'");
    return open;
  }

  private parsePointer(): Pointer | undefined {
    const { parser } = this.context;
    const place = parser.lexer.place();
    const encoding = parser.integer(0, 255);
    if (encoding === PointerEncoding.Omitted) return undefined;
    if (encoding & 0x60 || !this.pointerSize(encoding)) throw errorAt(place, 'this encoding of a pointer is not supported');
    parser.lexer.expect(',');
    return { encoding, symbol: parser.symbol() };
  }

  private pointerSize(encoding: number): number {
    return [this.context.target.backend.pointerBytes, 0, 2, 4, 8][encoding & 7] ?? 0;
  }

  private writePointer(piece: Piece, { encoding, symbol }: Pointer): void {
    const { unit } = this.context;
    const left = referenceTo(symbol);
    const value = encoding & PC_RELATIVE ? { operator: '-', left, right: referenceTo(unit.here(symbol.place, piece)) } : left;
    unit.emitValue(this.pointerSize(encoding), value, symbol.place, piece);
  }

  /** Returns where the record starts. */
  private writeCommon(piece: Piece, frame: Frame, isDebug: boolean, alignment: number): AsmSymbol {
    const { personality, table, isSignal, isSimple, returnRegister } = frame;
    const { unit, target } = this.context;
    const { frames, pointerBytes } = target.backend;
    const out = piece.bytes;
    const record = unit.here(frame.start.place, piece);
    out.u32(0);
    out.u32(isDebug ? -1 : 0);
    // The version and the augmentation. Version 4 adds the sizes of an address and of a segment.
    if (isDebug) out.bytes(Uint8Array.of(4, 0, pointerBytes, 0));
    else out.latin1(`\x01z${personality ? 'P' : ''}${table ? 'L' : ''}R${isSignal ? 'S' : ''}${frame.hasOtherKey ? 'B' : ''}\0`);
    out.uleb128(frames.codeAlignment);
    out.sleb128(frames.dataAlignment);
    if (isDebug) out.uleb128(returnRegister);
    else {
      out.u8(returnRegister);
      out.u8((personality ? 1 + this.pointerSize(personality.encoding) : 0) + (table ? 2 : 1));
      if (personality) {
        out.u8(personality.encoding);
        this.writePointer(piece, personality);
      }
      if (table) out.u8(table.encoding);
      out.u8(PointerEncoding.Relative);
    }
    const encoder = new FrameEncoder(out, frames, 4);
    if (!isSimple) for (const { operation, register, offset } of frames.initialState) encoder.instruction(operation, register, offset);
    endRecord(out, record.offset, alignment);
    return record;
  }
}

function endRecord(out: ByteWriter, start: number, alignment: number): void {
  out.align(alignment);
  out.patch32(start, out.length - start - 4);
}
