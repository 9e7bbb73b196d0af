/** What the allocation checker knows at one point: the values that each register unit or slot surely holds. */

export type Name = number | string;
/** How many low bytes of each value are there. Never changed once made, so states share them. */
export type Contents = ReadonlyMap<Name, number>;
export const EMPTY: Contents = new Map();

/** A phi, on one edge. `from` is undefined if any bits will do. */
export interface Rename {
  readonly to: Name;
  readonly from: Name | undefined;
  readonly bytes: number;
}

/** Counts for more than all the bytes of all the cells that one value could be in. */
const UNDEFINED_SIZE = 2 ** 30;
const MAX_BYTES = 256;

export class SymbolicState {
  constructor(
    private readonly cells = new Map<number, Contents>(),
    /** Values that are undefined on every path to here, and so are in every cell. */
    private undefinedNames: ReadonlySet<Name> = new Set(),
  ) {}

  copy(): SymbolicState {
    return new SymbolicState(new Map(this.cells), this.undefinedNames);
  }

  get(cell: number): Contents {
    return this.cells.get(cell) ?? EMPTY;
  }

  set(cell: number, contents: Contents): void {
    if (contents.size > 0) this.cells.set(cell, contents);
    else this.cells.delete(cell);
  }

  isUndefined(name: Name): boolean {
    return this.undefinedNames.has(name);
  }

  /** Falls whenever the state comes to know less. */
  size(): number {
    let size = this.undefinedNames.size * UNDEFINED_SIZE;
    for (const contents of this.cells.values()) for (const bytes of contents.values()) size += Math.min(bytes, MAX_BYTES);
    return size;
  }

  /** Applies a block's phis all at once. */
  rename(renames: readonly Rename[]): void {
    if (renames.length === 0) return;
    const results = new Set(renames.map(({ to }) => to));
    const bySource = new Map<Name | undefined, Rename[]>();
    for (const rename of renames) bySource.set(rename.from, [...(bySource.get(rename.from) ?? []), rename]);
    for (const [cell, before] of this.cells) {
      if (![...before.keys()].some((name) => results.has(name) || bySource.has(name))) continue;
      const after = new Map([...before].filter(([name]) => !results.has(name)));
      for (const [name, held] of before) {
        for (const { to, bytes } of bySource.get(name) ?? []) if (held >= bytes) after.set(to, Number.POSITIVE_INFINITY);
      }
      this.set(cell, after);
    }
    const nowUndefined = renames.filter(({ from }) => from === undefined || this.isUndefined(from)).map(({ to }) => to);
    this.undefinedNames = new Set([...[...this.undefinedNames].filter((name) => !results.has(name)), ...nowUndefined]);
  }

  /** What holds whichever of two paths was taken. */
  meet(other: SymbolicState): SymbolicState {
    const met = new SymbolicState(new Map(), new Set([...this.undefinedNames].filter((name) => other.isUndefined(name))));
    for (const cell of new Set([...this.cells.keys(), ...other.cells.keys()])) {
      const [ours, theirs] = [this.get(cell), other.get(cell)];
      if (ours === theirs) {
        met.set(cell, ours);
        continue;
      }
      const common = new Map<Name, number>();
      for (const name of [...ours.keys(), ...theirs.keys()]) {
        const bytes = Math.min(this.bytesOf(ours, name), other.bytesOf(theirs, name));
        if (bytes > 0) common.set(name, bytes);
      }
      met.set(cell, common);
    }
    return met;
  }

  private bytesOf(contents: Contents, name: Name): number {
    return this.isUndefined(name) ? Number.POSITIVE_INFINITY : (contents.get(name) ?? 0);
  }
}
