/**
 * Writes each function's exception table, in the layout that GCC's personality routines and Rust's read.
 *
 * Its call sites are ranges that cover the whole function, each starting at a call that unwinds differently from the one before.
 * A site names a landing pad and a chain of actions, one for each clause; actions name types, or lists of them for filters.
 */
import type { ObjectFormat } from '../../mc/format.ts';
import type { Label } from '../../mc/inst.ts';
import type { Handlers, Streamer } from '../../mc/streamer.ts';
import { Binding, type McSymbol, type SymbolId, SymbolKind, type SymbolTable, Visibility } from '../../mc/symbols.ts';
import type { Clauses, ExceptionInfo } from '../../mir/function.ts';
import { PointerEncoding } from '../../object/frames.ts';
import { type Section, SectionKind } from '../../object/sections.ts';
import { ByteWriter } from '../../support/byte-writer.ts';

interface CallSite {
  readonly start: Label;
  readonly pad: Label | undefined;
  readonly clauses: Clauses;
}

export class ExceptionTables {
  private sites: CallSite[] = [];
  /** Words that hold addresses, so that the tables themselves need no relocation at load time. By the symbol whose address it is. */
  private readonly localPointers = new Map<McSymbol, McSymbol>();
  private readonly sharedPointers = new Map<McSymbol, McSymbol>();

  constructor(
    private readonly symbols: SymbolTable,
    private readonly streamer: Streamer,
    private readonly pointerBytes: number,
    /** Such a target places the tables and refers to types directly. */
    private readonly hasOwnUnwinding: boolean,
  ) {}

  /** Whether any call of the current function has a landing pad. */
  get isNeeded(): boolean {
    return this.sites.length > 1;
  }

  beginFunction(): void {
    this.sites = [];
    this.addSite(undefined, []);
  }

  unwindTo(pad: Label | undefined, clauses: Clauses): void {
    if (pad !== this.sites.at(-1)?.pad) this.addSite(pad, clauses);
  }

  /** Ends the streamer's function, and writes its table. `section` gives the usual place for that. */
  endFunction(info: ExceptionInfo, section: () => Section): void {
    const { streamer, sites, hasOwnUnwinding } = this;
    const handlers: Handlers = { personality: this.personalityPointer(info.personality), table: this.symbols.privateObject() };
    this.addSite(undefined, []);
    streamer.endFunction(handlers);
    if (!hasOwnUnwinding) streamer.switchSection(section());
    streamer.define(handlers.table.id);

    const actions = new Actions(info, hasOwnUnwinding);
    const hasTypes = info.typeInfos.length + info.filters.length > 0;
    streamer.integer(1, PointerEncoding.Omitted);
    streamer.integer(1, !hasTypes ? PointerEncoding.Omitted : hasOwnUnwinding ? PointerEncoding.Absolute : PointerEncoding.Indirect);
    if (hasTypes) streamer.beginSized();
    streamer.integer(1, PointerEncoding.Uleb128);
    streamer.beginSized();
    for (let i = 0; i + 1 < sites.length; i++) {
      const { start, pad, clauses } = sites[i];
      streamer.labelDistance(sites[0].start, start);
      streamer.labelDistance(start, sites[i + 1].start);
      if (pad === undefined) streamer.uleb128(0);
      else streamer.labelDistance(sites[0].start, pad);
      streamer.uleb128(actions.chain(clauses));
    }
    streamer.endSized();
    streamer.bytes(actions.records.view(), 1);
    if (!hasTypes) return;
    for (const typeInfo of [...info.typeInfos].reverse()) this.writeType(typeInfo);
    streamer.endSized();
    if (!hasOwnUnwinding) streamer.bytes(actions.filters.view(), 1);
    else for (const typeIds of info.filters) for (const typeId of [...typeIds, 0]) this.writeType(info.typeInfos[typeId - 1]);
  }

  finish(format: ObjectFormat): void {
    for (const [target, pointer] of this.localPointers) this.writePointer(pointer, target, format.section({ kind: SectionKind.Relocated }));
    for (const [target, pointer] of this.sharedPointers) {
      const group = { signature: pointer.name, deduplicate: true };
      this.writePointer(pointer, target, format.section({ kind: SectionKind.Data, owner: pointer.name, group }));
    }
  }

  private writeType(typeInfo: SymbolId | undefined): void {
    if (typeInfo === undefined) this.streamer.integer(4, 0);
    else if (this.hasOwnUnwinding) this.streamer.typeReference(this.symbols.at(typeInfo));
    else this.streamer.relativeReference(4, this.localPointer(this.symbols.at(typeInfo)));
  }

  private addSite(pad: Label | undefined, clauses: Clauses): void {
    const start = this.streamer.newLabels(1);
    this.streamer.bind(start);
    this.sites.push({ start, pad, clauses });
  }

  /** Files share the pointer to a global routine, so that the linker can merge their common unwind records. */
  private personalityPointer(id: SymbolId): McSymbol {
    const routine = this.symbols.at(id);
    if (this.symbols.isMachO || this.hasOwnUnwinding) return routine;
    if (routine.binding === Binding.Local) return this.localPointer(routine);
    let pointer = this.sharedPointers.get(routine);
    if (!pointer) {
      pointer = this.symbols.named(`DW.ref.${routine.name}`);
      pointer.binding = Binding.Weak;
      pointer.visibility = Visibility.Hidden;
      pointer.kind = SymbolKind.Object;
      pointer.isDefinition = true;
      this.sharedPointers.set(routine, pointer);
    }
    return pointer;
  }

  private localPointer(target: McSymbol): McSymbol {
    const pointer = this.localPointers.get(target) ?? this.symbols.privateObject();
    this.localPointers.set(target, pointer);
    return pointer;
  }

  private writePointer(pointer: McSymbol, target: McSymbol, section: Section): void {
    const { streamer, pointerBytes } = this;
    streamer.switchSection(section);
    streamer.align(pointerBytes, pointerBytes);
    streamer.define(pointer.id);
    streamer.reference(pointerBytes, target, 0n, undefined);
    streamer.setSize(pointer, pointerBytes);
  }
}

/** One function's action records and filters. Chains that end alike share their ends. */
class Actions {
  readonly records = new ByteWriter(16);
  readonly filters = new ByteWriter(0);
  /** What stands for each filter in a record: -1 less its offset, in bytes or in entries. */
  private readonly filterCodes: number[];
  private readonly known = new Map<string, number>();

  constructor({ filters }: ExceptionInfo, countsEntries: boolean) {
    let entries = 0;
    this.filterCodes = filters.map((typeIds) => {
      const code = -1 - (countsEntries ? entries : this.filters.length);
      entries += typeIds.length + 1;
      for (const typeId of [...typeIds, 0]) this.filters.uleb128(typeId);
      return code;
    });
  }

  /** One more than the offset of the first record, or 0 if there is only cleaning up to do. */
  chain(clauses: Clauses): number {
    if (clauses.every((clause) => clause === 0)) return 0;
    return clauses.reduceRight((next, clause) => this.record(clause < 0 ? this.filterCodes[-clause - 1] : clause, next), 0);
  }

  private record(code: number, next: number): number {
    const { records } = this;
    const key = `${code},${next}`;
    let record = this.known.get(key);
    if (record === undefined) {
      record = records.length + 1;
      records.sleb128(code);
      records.sleb128(next === 0 ? 0 : next - 1 - records.length);
      this.known.set(key, record);
    }
    return record;
  }
}
