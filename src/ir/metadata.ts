/**
 * Metadata, read on demand: most of it serves optimisers and debuggers' variable views, and is never parsed. A reader turns one
 * node into a `MetadataNode`; this file says what the few nodes that a back end needs mean.
 */
import type { Id } from '../support/ids.ts';
import { ConstantKind, type ConstantPool } from './constants.ts';
import type { Constant } from './values.ts';

export type MetadataId = Id<'Metadata'>;
export const NO_METADATA = -1 as MetadataId;

/** A string, a constant, a reference to a node, or null. */
export type MetadataOperand = string | Constant | { readonly node: MetadataId } | undefined;

/** A tuple, or the fields we use of a debug node. */
export class MetadataNode {
  /** '' for a tuple, else 'DILocation', 'DISubprogram' and so on. */
  kind = '';
  operands: MetadataOperand[] = [];
  line = 0;
  column = 0;
  scopeLine = 0;
  /** A DWARF language code. */
  language = 0;
  /** 0 for NoDebug, 1 FullDebug, 2 LineTablesOnly, 3 DebugDirectivesOnly. */
  emissionKind = 0;
  /** A subprogram's or a file's. */
  name = '';
  linkageName = '';
  directory = '';
  producer = '';
  scope = NO_METADATA;
  inlinedAt = NO_METADATA;
  file = NO_METADATA;
  unit = NO_METADATA;
}

/** The codes of `DW_LANG_C89` and so on. */
export const DWARF_LANGUAGES = new Map(
  (
    'C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D ' +
    'Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 ' +
    'RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17 C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly'
  )
    .split(' ')
    .map((name, index) => [name, index + 1]),
);

export interface MetadataReader {
  /** An empty tuple if there is no such node. */
  readNode(id: MetadataId): MetadataNode;
}

/** Strings hold one character for each byte. Each file, unit and subprogram has one object. */
export interface DebugFile {
  readonly name: string;
  readonly directory: string;
}

export interface CompileUnit {
  readonly file: DebugFile;
  readonly producer: string;
  readonly language: number;
  /** False for `emissionKind: NoDebug`. */
  readonly emitsLines: boolean;
}

export interface Subprogram {
  readonly name: string;
  /** '' if it is the name. */
  readonly linkageName: string;
  readonly file: DebugFile;
  readonly line: number;
  /** The line of the opening brace. */
  readonly scopeLine: number;
  readonly unit: CompileUnit;
}

export interface DebugLocation {
  readonly line: number;
  readonly column: number;
  readonly file: DebugFile;
  /** For `subprogramOf`. */
  readonly scope: MetadataId;
  /** The location of the call that this code was inlined into, or `NO_METADATA`. */
  readonly inlinedAt: MetadataId;
}

function cached<T>(cache: Map<MetadataId, T>, id: MetadataId, make: () => T): T {
  const value = cache.get(id) ?? make();
  cache.set(id, value);
  return value;
}

export class Metadata {
  /** `!llvm.module.flags`, `!llvm.ident` and the like, by name without the `!`. */
  readonly named = new Map<string, MetadataId[]>();
  private readonly files = new Map<MetadataId, DebugFile>();
  private readonly scopeFiles = new Map<MetadataId, DebugFile>();
  private readonly units = new Map<MetadataId, CompileUnit>();
  private readonly subprograms = new Map<MetadataId, Subprogram>();
  private readonly integerLists = new Map<MetadataId, readonly number[]>();
  private readonly stringLists = new Map<MetadataId, readonly string[]>();
  private readonly weights = new Map<MetadataId, readonly number[]>();

  constructor(
    private readonly constants: ConstantPool,
    private readonly reader: MetadataReader,
  ) {}

  node(id: MetadataId): MetadataNode {
    return this.reader.readNode(id);
  }

  /** Reads the node each time, so ask only when the id changes. */
  location(id: MetadataId): DebugLocation {
    const { line, column, scope, inlinedAt } = this.node(id);
    return { line, column, scope, inlinedAt, file: this.scopeFiles.get(scope) ?? this.readScopeFile(scope) };
  }

  subprogram(id: MetadataId): Subprogram {
    return cached(this.subprograms, id, () => {
      const { name, linkageName, file, line, scopeLine, unit } = this.node(id);
      return { name, linkageName, file: this.file(file), line, scopeLine: scopeLine || line, unit: this.compileUnit(unit) };
    });
  }

  /** The function whose source holds `scope`. */
  subprogramOf(scope: MetadataId): Subprogram {
    const blocks = new Set<MetadataId>();
    let outer = scope;
    while (!this.subprograms.has(outer) && !blocks.has(outer)) {
      const node = this.node(outer);
      if (!node.kind.startsWith('DILexicalBlock')) break;
      blocks.add(outer);
      outer = node.scope;
    }
    const subprogram = this.subprogram(outer);
    for (const block of blocks) this.subprograms.set(block, subprogram);
    return subprogram;
  }

  compileUnit(id: MetadataId): CompileUnit {
    return cached(this.units, id, () => {
      const { file, producer, language, emissionKind } = this.node(id);
      return { file: this.file(file), producer, language, emitsLines: emissionKind !== 0 };
    });
  }

  /** The numbers in a `branch_weights` node; none for any other node. */
  branchWeights(id: MetadataId): readonly number[] {
    return cached(this.weights, id, () => {
      const { operands } = this.node(id);
      return operands[0] === 'branch_weights' ? operands.flatMap((operand) => this.integer(operand) ?? []) : [];
    });
  }

  /** The operands of a tuple that are integers; none if there is no tuple. */
  integers(id: MetadataId | undefined): readonly number[] {
    return id === undefined
      ? []
      : cached(this.integerLists, id, () => this.node(id).operands.flatMap((operand) => this.integer(operand) ?? []));
  }

  /** Likewise the strings. */
  strings(id: MetadataId | undefined): readonly string[] {
    return id === undefined
      ? []
      : cached(this.stringLists, id, () => this.node(id).operands.filter((operand) => typeof operand === 'string'));
  }

  /** The constant that stands for a metadata argument of an intrinsic. */
  argument(operand: MetadataOperand): Constant {
    const text = typeof operand === 'object' ? this.node(operand.node).operands[0] : operand;
    return this.constants.makeMetadata(typeof text === 'string' ? text : '');
  }

  /** The unsigned value of an operand that is an integer. */
  integer(operand: MetadataOperand): number | undefined {
    if (typeof operand !== 'number' || this.constants.kind(operand) !== ConstantKind.Int) return undefined;
    return Number(this.constants.bits(operand));
  }

  private readScopeFile(scope: MetadataId): DebugFile {
    return cached(this.scopeFiles, scope, () => this.file(this.node(scope).file));
  }

  private file(id: MetadataId): DebugFile {
    return cached(this.files, id, () => {
      const { name, directory } = this.node(id);
      return { name, directory };
    });
  }
}
