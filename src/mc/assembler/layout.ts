/**
 * Gives every gap its size. Each round places all pieces, and then lets the gaps that depend on labels change.
 * Branches can push one another over, one in each round, so after some rounds all take their longest form.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import { errorAt } from './lexer.ts';
import { type Gap, MAX_CONTENTS, type Piece } from './piece.ts';

const PATIENT_ROUNDS = 32;
const MAX_ROUNDS = 64;

/** `attempt` runs a step, and reports its error if it has one. */
export function layOut(pieces: readonly Piece[], attempt: (step: () => void) => boolean): void {
  const failed = new Set<Gap>();
  for (let round = 0; ; round++) {
    for (const piece of pieces) place(piece);
    let changed = undefined as Gap | undefined;
    for (const { gaps } of pieces) {
      let next = 0;
      const resizeRest = (): void => {
        while (next < gaps.length) {
          const gap = gaps[next++];
          const { size } = gap;
          if (failed.size === 0 || !failed.has(gap)) gap.resize(gap.offset + gap.shift - size, round >= PATIENT_ROUNDS);
          if (gap.size !== size) changed = gap;
        }
      };
      while (!attempt(resizeRest)) failed.add(gaps[next - 1]);
    }
    if (!changed) return;
    if (round === MAX_ROUNDS) throw errorAt(changed.place, 'the size of this depends on itself');
  }
}

function place(piece: Piece): void {
  const { offset, gaps } = piece;
  piece.isMeasured = true;
  let shift = 0;
  for (let index = 0; index < gaps.length; index++) {
    const gap = gaps[index];
    gap.moveTo(gap.offset + shift);
    shift += gap.size;
    gap.shift = shift;
    if (offset + shift > MAX_CONTENTS) piece.checkSize(offset + shift, gap.place);
  }
}

/** The fixed bytes with the gaps filled in. */
export function finalContents(piece: Piece): Uint8Array {
  const fixed = piece.bytes.view();
  if (piece.gaps.length === 0) return fixed;
  const out = new ByteWriter(piece.size + 32);
  writeUpToLastGap(fixed, piece.gaps, out);
  out.bytes(fixed.subarray(piece.gaps[piece.gaps.length - 1].offset));
  return out.view();
}

function writeUpToLastGap(fixed: Uint8Array, gaps: readonly Gap[], out: ByteWriter): void {
  let done = 0;
  for (let index = 0; index < gaps.length; index++) {
    const gap = gaps[index];
    const { offset } = gap;
    // Most runs are too short to repay a view of their own.
    out.reserve(offset - done);
    const { buffer } = out;
    let at = out.length;
    while (done < offset) buffer[at++] = fixed[done++];
    out.length = at;
    gap.write(out);
  }
}
