/**
 * Gives every gap its size. Each round places all pieces, and then lets the gaps that depend on labels change.
 * Branches can push one another over, one in each round, so after some rounds all take their longest form.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import { errorAt } from './lexer.ts';
import type { Gap, Piece } from './piece.ts';

const PATIENT_ROUNDS = 32;
const MAX_ROUNDS = 64;

/** `attempt` runs a step, and reports its error if it has one. */
export function layOut(pieces: readonly Piece[], attempt: (step: () => void) => boolean): void {
  const failed = new Set<Gap>();
  for (let round = 0; ; round++) {
    for (const piece of pieces) place(piece);
    let changed: Gap | undefined;
    for (const gap of pieces.flatMap((piece) => piece.gaps)) {
      const { size } = gap;
      if (!failed.has(gap) && !attempt(() => gap.resize(gap.offset + gap.shift - size, round >= PATIENT_ROUNDS))) failed.add(gap);
      if (gap.size !== size) changed = gap;
    }
    if (!changed) return;
    if (round === MAX_ROUNDS) throw errorAt(changed.place, 'the size of this depends on itself');
  }
}

function place(piece: Piece): void {
  let shift = 0;
  for (const gap of piece.gaps) {
    gap.moveTo(gap.offset + shift);
    shift += gap.size;
    gap.shift = shift;
    piece.checkSize(piece.offset + shift, gap.place);
  }
  piece.isMeasured = true;
}

/** The fixed bytes with the gaps filled in. */
export function finalContents(piece: Piece): Uint8Array {
  const fixed = piece.bytes.view();
  if (piece.gaps.length === 0) return fixed;
  const out = new ByteWriter(piece.size + 32);
  let done = 0;
  for (const gap of piece.gaps) {
    out.bytes(fixed.subarray(done, gap.offset));
    done = gap.offset;
    gap.write(out);
  }
  out.bytes(fixed.subarray(done));
  return out.view();
}
