/**
 * Puts words of code in the pieces of an assembly, with what goes among them: pools of literals, and the mapping symbols that tell
 * code from data. Whatever bytes a piece gains between two instructions are data.
 */
import { type Expression, referenceTo } from '../../../mc/assembler/expressions.ts';
import { Padding } from '../../../mc/assembler/gaps.ts';
import type { Place } from '../../../mc/assembler/lexer.ts';
import type { Piece } from '../../../mc/assembler/piece.ts';
import { AsmSymbol } from '../../../mc/assembler/symbols.ts';
import type { Unit } from '../../../mc/assembler/unit.ts';

export interface CodeRules {
  /** The mapping symbols, if the format has them. */
  readonly markers: { readonly code: string; readonly data: string } | undefined;
  /** A branch forwards, by so many bytes. */
  jump(distance: number): number;
}

interface Literal {
  readonly label: AsmSymbol;
  readonly size: number;
  readonly value: Expression;
}

interface Progress {
  readonly piece: Piece;
  readonly place: Place;
  /** Where the last instruction ended. */
  offset: number;
  gap: number;
  hasCode: boolean;
  /** Equal numbers share an entry. */
  readonly pool: Map<string | number, Literal>;
}

export class CodeWriter {
  private readonly all = new Map<Piece, Progress>();
  private last: Progress | undefined = undefined;

  constructor(
    private readonly unit: Unit,
    private readonly rules: CodeRules,
  ) {}

  write(word: number, place: Place): void {
    const out = this.unit.piece.contents(place);
    out.u32(word);
    this.noteCode(out.length - 4, place);
  }

  /** The current piece's bytes from `start` on are code. */
  noteCode(start: number, place: Place): void {
    const progress = this.progress(place);
    if (progress.offset !== start || !progress.hasCode) this.startCode(progress, start);
    progress.offset = progress.piece.offset;
    progress.gap = progress.piece.gaps.length;
  }

  /** The address of a copy of `value` in the current piece's next pool. */
  literal(size: number, value: Expression, place: Place): Expression {
    const { pool } = this.progress(place);
    const key = typeof value === 'bigint' ? `${size} ${value}` : pool.size;
    if (!pool.has(key)) pool.set(key, { label: new AsmSymbol('literal', place, undefined), size, value });
    return referenceTo((pool.get(key) as Literal).label);
  }

  /** For `.ltorg`. */
  writePool(place: Place): void {
    this.drain(this.progress(place));
  }

  /** Ends inline assembly, whose function goes on after it, or else all the pieces. */
  flush(): void {
    const { inline } = this.unit;
    for (const progress of inline ? [this.all.get(inline)] : this.all.values()) {
      if (!progress) continue;
      const { piece, pool, place } = progress;
      if (inline && pool.size > 0) this.write(this.rules.jump([...pool.values()].reduce((bytes, { size }) => bytes + size, 4)), place);
      this.drain(progress);
      if (inline) this.startCode(progress, piece.offset);
      else this.markData(progress, piece.offset);
      piece.labels.sort((a, b) => a.offset - b.offset || a.gap - b.gap);
      this.all.delete(piece);
    }
    this.last = undefined;
  }

  private progress(place: Place): Progress {
    const { piece, inline } = this.unit;
    if (this.last?.piece === piece) return this.last;
    this.last = this.all.get(piece) ?? { piece, place, offset: 0, gap: 0, hasCode: piece === inline, pool: new Map() };
    this.all.set(piece, this.last);
    if (piece !== inline) piece.alignment = Math.max(piece.alignment, 4);
    return this.last;
  }

  /** Inline assembly cannot know its own alignment beyond that of an instruction, which is all that a load needs. */
  private drain({ piece, pool }: Progress): void {
    for (const { label, size, value } of pool.values()) {
      if (piece !== this.unit.inline) {
        piece.alignment = Math.max(piece.alignment, size);
        piece.addGap(new Padding(label.place, size, size, 0));
      }
      this.unit.defineLabel(label, label.place, piece);
      this.unit.emitValue(size, value, label.place, piece);
    }
    pool.clear();
  }

  private startCode(progress: Progress, start: number): void {
    if (this.markData(progress, start) || !progress.hasCode)
      this.mark(this.rules.markers?.code, progress, start, progress.piece.gaps.length);
    progress.hasCode = true;
  }

  private markData(progress: Progress, end: number): boolean {
    if (progress.offset === end) return false;
    const { piece, offset } = progress;
    let { gap } = progress;
    // Padding after code is code.
    while (piece.gaps[gap] instanceof Padding && piece.gaps[gap].offset === offset) gap++;
    this.mark(this.rules.markers?.data, progress, offset, gap);
    return true;
  }

  private mark(name: string | undefined, { piece, place }: Progress, offset: number, gap: number): void {
    if (name === undefined) return;
    piece.labels.push(Object.assign(new AsmSymbol(name, place, this.unit.scope.table.marker(name)), { piece, offset, gap }));
  }
}
