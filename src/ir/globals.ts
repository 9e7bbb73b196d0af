/** What a module defines and declares. Names and other strings hold one character for each byte. */
import type { AttributeSet } from './attributes.ts';
import { CallingConvention } from './calling-conventions.ts';
import { type MetadataId, NO_METADATA } from './metadata.ts';
import type { Type } from './types.ts';
import { type Constant, NO_CONSTANT } from './values.ts';

export const enum GlobalKind {
  Variable,
  Function,
  Alias,
  IFunc,
}

export const enum Linkage {
  External,
  Private,
  Internal,
  AvailableExternally,
  LinkOnce,
  LinkOnceOdr,
  Weak,
  WeakOdr,
  Common,
  Appending,
  ExternWeak,
}

export const enum Visibility {
  Default,
  Hidden,
  Protected,
}

export const enum DllStorage {
  Default,
  Import,
  Export,
}

export const enum UnnamedAddress {
  None,
  Local,
  Global,
}

export const enum TlsModel {
  None,
  GeneralDynamic,
  LocalDynamic,
  InitialExec,
  LocalExec,
}

export const COMDAT_SELECTIONS = ['any', 'exactmatch', 'largest', 'nodeduplicate', 'samesize'] as const;
export type ComdatSelection = (typeof COMDAT_SELECTIONS)[number];

export interface Comdat {
  readonly name: string;
  selection: ComdatSelection;
}

abstract class GlobalBase {
  /** The position in `module.globals`. */
  index = -1;
  linkage = Linkage.External;
  visibility = Visibility.Default;
  dllStorage = DllStorage.Default;
  /** Also set where local linkage or visibility implies it. */
  dsoLocal = false;
  unnamedAddress = UnnamedAddress.None;
  tlsModel = TlsModel.None;
  addressSpace = 0;
  /** '' if absent. */
  section = '';
  /** In bytes, 0 if absent. */
  alignment = 0;
  comdat: Comdat | undefined = undefined;

  constructor(
    /** A leading `\x01` forbids mangling. An unnamed global (`@0`) is called `__unnamed_1`, and so on. */
    public name: string,
    /** The type of the contents; for a function, its signature. */
    readonly valueType: Type,
    /** The constant that is this global's address. */
    readonly address: Constant,
    /** For `module.location`. */
    readonly offset: number,
  ) {}

  abstract get isDeclaration(): boolean;

  /** Private or internal. */
  get isLocal(): boolean {
    return this.linkage === Linkage.Private || this.linkage === Linkage.Internal;
  }
}

export class GlobalVariable extends GlobalBase {
  readonly kind = GlobalKind.Variable;
  isConstant = false;
  externallyInitialized = false;
  /** `NO_CONSTANT` for a declaration. */
  initializer = NO_CONSTANT;
  /** '' if absent. */
  codeModel = '';
  /** String attributes such as `"bss-section"`. */
  attributes: AttributeSet | undefined = undefined;

  get isDeclaration(): boolean {
    return this.initializer === NO_CONSTANT;
  }
}

export class IrFunction extends GlobalBase {
  readonly kind = GlobalKind.Function;
  callingConvention = CallingConvention.C;
  /** One set for each parameter. */
  parameterAttributes: AttributeSet[] = [];
  attributes: AttributeSet;
  returnAttributes: AttributeSet;
  /** Each `NO_CONSTANT` if absent. */
  personality = NO_CONSTANT;
  prefixData = NO_CONSTANT;
  prologueData = NO_CONSTANT;
  /** For `llvm.*`, the name without that prefix and without type suffixes ('memcpy', 'sadd.with.overflow'); else ''. */
  intrinsic = '';
  /** For `module.metadata.subprogram`. Known once the body has loaded. */
  subprogram: MetadataId = NO_METADATA;
  /** The other metadata of a definition, such as `reqd_work_group_size`. Known once the body has loaded. */
  attachments: Map<string, MetadataId> | undefined = undefined;
  /** The labels of the blocks whose address is taken, complete once this function's body has loaded. See `BlockAddress`. */
  readonly addressedBlocks: string[] = [];
  /** Where the reader finds the body, or -1. */
  bodyOffset = -1;

  constructor(name: string, signature: Type, address: Constant, offset: number, noAttributes: AttributeSet) {
    super(name, signature, address, offset);
    this.attributes = noAttributes;
    this.returnAttributes = noAttributes;
  }

  get isDeclaration(): boolean {
    return this.bodyOffset < 0;
  }

  attach(kind: string, node: MetadataId): void {
    if (kind === 'dbg') this.subprogram = node;
    else this.attachments = (this.attachments ?? new Map()).set(kind, node);
  }
}

export class GlobalAlias extends GlobalBase {
  readonly kind = GlobalKind.Alias;
  aliasee = NO_CONSTANT;

  get isDeclaration(): boolean {
    return false;
  }
}

export class GlobalIFunc extends GlobalBase {
  readonly kind = GlobalKind.IFunc;
  resolver = NO_CONSTANT;

  get isDeclaration(): boolean {
    return false;
  }
}

export type Global = GlobalVariable | IrFunction | GlobalAlias | GlobalIFunc;
