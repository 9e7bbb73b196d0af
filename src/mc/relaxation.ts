/**
 * Lays out a stretch of code whose branches and padding have no size until the rest is placed.
 *
 * The code is first written with every branch short and no padding; each such place is a gap that may open. Rounds of
 * measuring lengthen the branches that do not reach, and never shorten one. A chain of branches can push one another over,
 * one in each round, so after a few rounds every branch is judged as if all gaps were fully open. That settles it, which
 * keeps the time linear.
 */

import { grown, IntList } from '../support/arrays.ts';
import type { ByteWriter } from '../support/byte-writer.ts';
import { newTable } from '../support/tables.ts';
import type { McBackend } from './backend.ts';
import type { Label } from './inst.ts';

const enum Gap {
  /** Before any gap opens. */
  Offset,
  /** A branch's form, or `PADDING`. */
  Form,
  /** A branch's label, or the alignment. */
  Target,
  /** The most that it can open. */
  Limit,
  Size,
  /** The total size of the gaps before it. */
  Shift,
  Count,
}

const PADDING = -1;
const UNBOUND = -1;
const MAX_ROUNDS = 12;

export class Relaxer {
  /** One entry more than `end` covers, for the total shift. */
  private gaps = newTable(Int32Array, Gap.Count);
  private end = 0;
  /** By label: its offset before any gap opens, and the first gap after it. */
  private readonly labelOffsets = new IntList();
  private readonly labelGaps = new IntList();

  constructor(private readonly backend: McBackend) {}

  clear(): void {
    this.end = 0;
    this.labelOffsets.clear();
    this.labelGaps.clear();
  }

  newLabels(count: number): Label {
    const first = this.labelOffsets.length as Label;
    for (let i = 0; i < count; i++) {
      this.labelOffsets.push(0);
      this.labelGaps.push(UNBOUND);
    }
    return first;
  }

  bind(label: Label, offset: number): void {
    this.labelOffsets.set(label, offset);
    this.labelGaps.set(label, this.end);
  }

  /** A new label, bound at `offset`. */
  mark(offset: number): Label {
    this.labelOffsets.push(offset);
    this.labelGaps.push(this.end);
    return (this.labelGaps.length - 1) as Label;
  }

  addBranch(offset: number, form: number, target: Label): void {
    this.addGap(offset, form, target, this.backend.branchForms[form].growth);
  }

  addPadding(offset: number, alignment: number, maxPadding: number): void {
    this.addGap(offset, PADDING, alignment, Math.min(maxPadding, alignment - 1));
  }

  /** Opens the gaps in `code`, which ends with the stretch, and completes the branches. */
  relax(code: ByteWriter): void {
    let round = 0;
    do this.measure(++round === MAX_ROUNDS);
    while (this.lengthenBranches() || round === MAX_ROUNDS);
    this.open(code);
  }

  /** Where a label is, after `relax`. */
  offsetOf(label: Label): number {
    const gap = this.labelGaps.get(label);
    if (gap === UNBOUND) throw new Error(`label ${label} is used but not bound`);
    return this.labelOffsets.get(label) + this.gaps[gap + Gap.Shift];
  }

  /** How far `relax` moved the byte at `offset`, which is not part of a branch. */
  shiftAt(offset: number): number {
    const { gaps } = this;
    let low = 0;
    for (let high = this.end / Gap.Count; low < high; ) {
      const middle = (low + high) >> 1;
      if (gaps[middle * Gap.Count + Gap.Offset] <= offset) low = middle + 1;
      else high = middle;
    }
    return gaps[low * Gap.Count + Gap.Shift];
  }

  private addGap(offset: number, form: number, target: number, limit: number): void {
    const at = this.end;
    this.end += Gap.Count;
    if (this.end === this.gaps.length) this.gaps = grown(this.gaps, 0);
    const { gaps } = this;
    gaps[at + Gap.Offset] = offset;
    gaps[at + Gap.Form] = form;
    gaps[at + Gap.Target] = target;
    gaps[at + Gap.Limit] = limit;
    gaps[at + Gap.Size] = 0;
  }

  private measure(fullyOpen: boolean): void {
    const { gaps, end } = this;
    let shift = 0;
    for (let at = 0; at < end; at += Gap.Count) {
      gaps[at + Gap.Shift] = shift;
      if (gaps[at + Gap.Form] === PADDING) {
        const padding = -(gaps[at + Gap.Offset] + shift) & (gaps[at + Gap.Target] - 1);
        gaps[at + Gap.Size] = padding <= gaps[at + Gap.Limit] ? padding : 0;
      }
      shift += gaps[at + (fullyOpen ? Gap.Limit : Gap.Size)];
    }
    gaps[end + Gap.Shift] = shift;
  }

  private lengthenBranches(): boolean {
    const { gaps, end } = this;
    const forms = this.backend.branchForms;
    let changed = false;
    for (let at = 0; at < end; at += Gap.Count) {
      if (gaps[at + Gap.Size] !== 0 || gaps[at + Gap.Form] === PADDING) continue;
      const form = forms[gaps[at + Gap.Form]];
      const distance = this.offsetOf(gaps[at + Gap.Target] as Label) - gaps[at + Gap.Offset] - gaps[at + Gap.Shift];
      if (distance < form.minDistance || distance > form.maxDistance) {
        gaps[at + Gap.Size] = form.growth;
        changed = true;
      }
    }
    return changed;
  }

  /** Works backwards, so that each piece moves once, into room that is already free. */
  private open(code: ByteWriter): void {
    const { gaps, backend } = this;
    const growth = gaps[this.end + Gap.Shift];
    code.reserve(growth);
    const bytes = code.buffer;
    let unmoved = code.length;
    code.length += growth;
    for (let at = this.end - Gap.Count; at >= 0; at -= Gap.Count) {
      const size = gaps[at + Gap.Size];
      const offset = gaps[at + Gap.Offset];
      const form = gaps[at + Gap.Form];
      const start = offset + gaps[at + Gap.Shift];
      const distance = form === PADDING ? 0 : this.offsetOf(gaps[at + Gap.Target] as Label) - start;
      if (size === 0) {
        // It moves later, with the piece around it.
        if (form !== PADDING) backend.finishBranch(form, false, bytes, offset, distance);
        continue;
      }
      bytes.copyWithin(start + size, offset, unmoved);
      unmoved = offset;
      if (form === PADDING) backend.writeNops(bytes, start, size);
      else {
        const shortSize = backend.branchForms[form].size;
        for (let i = 0; i < shortSize; i++) bytes[start + i] = bytes[start + size + i];
        backend.finishBranch(form, true, bytes, start, distance);
      }
    }
  }
}
