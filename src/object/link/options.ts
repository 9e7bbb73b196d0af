/** Where programs that are not position-independent usually start. */
export const USUAL_ADDRESS = 0x400000;

/** With none of these, the output is a position-independent executable. */
export interface LinkOptions {
  readonly shared?: boolean;
  /** An executable that needs no loader and no libraries. It needs an `address`. */
  readonly isStatic?: boolean;
  /** Where the executable is loaded. */
  readonly address?: number;
  /** The path of an executable's dynamic loader. */
  readonly interpreter?: string;
  /** The function that the linker's own `_start` calls, if no object defines one. */
  readonly startsWith?: string;
  /** A library's name for the loader. */
  readonly libraryName?: string;
  /** Folders in which the loader looks for libraries. */
  readonly runPath?: readonly string[];
  /** A library's references to its own symbols cannot be taken over by other modules. */
  readonly bindsLocally?: boolean;
  /** A library leaves undefined symbols to the loader. */
  readonly allowsUndefined?: boolean;
  /** An executable exports all its visible symbols, and not only those that its libraries mention. */
  readonly exportsAll?: boolean;
}
