/** What the worker answers to a `State`. */
import type { SignatureTable } from '../tools/abi-tables.ts';
import type { FlowGraph } from '../tools/uniformity/formats.ts';

export type Output =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'graphs'; readonly graphs: readonly FlowGraph[]; readonly showsDivergence: boolean }
  | { readonly kind: 'tables'; readonly tables: readonly SignatureTable[] };

export interface Failure {
  readonly kind: 'failure';
  readonly message: string;
  /** Where in the IR, counted as a string's indexes are. */
  readonly position?: number;
}

export interface Answer {
  readonly result: Output | Failure;
  readonly milliseconds: number;
  readonly passes: readonly string[];
}
