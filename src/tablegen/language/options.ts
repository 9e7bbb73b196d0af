import type { Source } from '../../support/diagnostics.ts';

export interface TableGenOptions {
  readonly source: Source;
  /** An `include` tries its path as written, and then under each of these. */
  readonly includeDirectories?: readonly string[];
  /** Macros for `#ifdef`. */
  readonly defines?: readonly string[];
  /** Gives undefined if there is no such file. */
  readonly readFile?: (path: string) => Uint8Array | undefined;
  /** Receives each warning, and each note from `dump`, formatted for printing. */
  readonly report?: (text: string) => void;
  readonly warnOnUnusedTemplateArguments?: boolean;
}
