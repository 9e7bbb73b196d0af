/** Writes functions' frames as DWARF unwind records, for any object format. */
import { type FrameConventions, FrameEncoder } from '../../object/frames.ts';
import type { Section } from '../../object/sections.ts';
import { FixupKind } from '../backend.ts';
import { dataKind, type Fixups, relativeKind } from '../fixups.ts';
import type { Frame } from '../format.ts';
import { PLAIN, type Variant } from '../inst.ts';
import type { McSymbol } from '../symbols.ts';

export class EhFrame {
  private readonly encoder: FrameEncoder;
  /** The offset of the shared record for each personality. */
  private readonly commons = new Map<McSymbol | undefined, number>();

  constructor(
    private readonly section: Section,
    conventions: FrameConventions,
    /** The size of the distances to a function and to its exception table. */
    private readonly pointerBytes: 4 | 8,
    /** How to refer to `Handlers.personality` so as to reach a word that holds the routine's address. */
    private readonly personalityVariant: Variant,
  ) {
    // In ELF, more than the records' own alignment would let the linker put zeros between files, which end the table.
    section.alignment = pointerBytes;
    this.encoder = new FrameEncoder(section.contents, conventions, pointerBytes);
  }

  add({ base, offset, size, handlers, changes }: Frame, fixups: Fixups): void {
    const { section, encoder, commons } = this;
    let common = commons.get(handlers?.personality);
    if (common === undefined) {
      common = section.size;
      commons.set(handlers?.personality, common);
      const pointer = encoder.writeCommon(handlers !== undefined);
      if (handlers) fixups.add(section.id, pointer, FixupKind.Relative32, this.personalityVariant, handlers.personality.id, 0);
    }
    const kind = relativeKind(dataKind(this.pointerBytes));
    fixups.add(section.id, encoder.beginFunction(common, size, handlers !== undefined), kind, PLAIN, base, offset);
    if (handlers) fixups.add(section.id, section.size - this.pointerBytes, kind, PLAIN, handlers.table.id, 0);
    endFunction(encoder, changes, this.pointerBytes);
  }
}

/** The same records for debuggers alone, on a system that unwinds by other tables. */
export class DebugFrame {
  private readonly encoder: FrameEncoder;

  constructor(
    private readonly section: Section,
    private readonly start: McSymbol,
    conventions: FrameConventions,
    private readonly pointerBytes: 4 | 8,
  ) {
    section.alignment = pointerBytes;
    this.encoder = new FrameEncoder(section.contents, conventions, pointerBytes);
    this.encoder.writeDebugCommon();
  }

  add({ base, offset, size, changes }: Frame, fixups: Fixups): void {
    const { section, encoder, pointerBytes } = this;
    const link = encoder.beginDebugFunction(size);
    fixups.add(section.id, link, dataKind(4), PLAIN, this.start.id, 0);
    fixups.add(section.id, link + 4, dataKind(pointerBytes), PLAIN, base, offset);
    endFunction(encoder, changes, pointerBytes);
  }
}

function endFunction(encoder: FrameEncoder, changes: Frame['changes'], alignment: number): void {
  for (let i = 0; i < changes.length; i += 4) {
    encoder.advanceTo(changes.get(i));
    encoder.instruction(changes.get(i + 1), changes.get(i + 2), changes.get(i + 3));
  }
  encoder.endRecord(alignment);
}
