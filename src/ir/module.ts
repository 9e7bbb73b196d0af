/** A module: its types, constants and globals, which are all read at once, and its function bodies, which load on demand. */
import { fromByteString } from '../support/byte-strings.ts';
import { CompileError, type Location, type Source } from '../support/diagnostics.ts';
import { AttributeTable } from './attributes.ts';
import type { Body } from './body.ts';
import { ConstantPool } from './constants.ts';
import { DataLayout } from './data-layout.ts';
import {
  type Comdat,
  type Global,
  type GlobalAlias,
  type GlobalIFunc,
  GlobalKind,
  type GlobalVariable,
  type IrFunction,
} from './globals.ts';
import { Limit } from './limits.ts';
import { Metadata, type MetadataReader } from './metadata.ts';
import type { SyncScope } from './opcodes.ts';
import { TypeTable } from './types.ts';

/** Hears the module's triple, or '', as early as the format allows. Gives the data layout for a module that states none. */
export type DefaultLayout = (triple: string) => string;

/** What text and bitcode each provide. */
export interface ModuleReader extends MetadataReader {
  /** Fills `body`, which has been reset for `fn`, and verifies it. */
  readBody(fn: IrFunction, body: Body): void;
}

export class Module {
  readonly types = new TypeTable();
  readonly constants = new ConstantPool(this.types);
  readonly attributes = new AttributeTable();
  readonly metadata: Metadata;
  /** If its `text` is empty, the driver sets the target's before it loads a body. */
  layout = new DataLayout(this.types, '');
  /** Each '' if absent. */
  triple = '';
  sourceFileName = '';
  /** The lines of `module asm`, each ending in a newline, and where the first is. */
  asm = '';
  asmOffset = 0;

  /** In source order. Loading a body appends the intrinsics that it calls without a declaration. */
  readonly globals: Global[] = [];
  readonly variables: GlobalVariable[] = [];
  readonly functions: IrFunction[] = [];
  readonly aliases: GlobalAlias[] = [];
  readonly ifuncs: GlobalIFunc[] = [];
  readonly comdats = new Map<string, Comdat>();
  /** The module flags whose values are integers or strings, such as 'PIC Level' and 'Dwarf Version'. */
  readonly flags = new Map<string, number | string>();
  /** Names by `SyncScope`. */
  readonly syncScopes = ['', 'singlethread'];
  private readonly byName = new Map<string, Global>();

  constructor(
    readonly source: Source,
    private readonly reader: ModuleReader,
  ) {
    this.metadata = new Metadata(this.constants, reader);
  }

  /** Reads and verifies the body of `fn`, a definition, in place of whatever `body` held. */
  loadBody(fn: IrFunction, body: Body): void {
    body.reset(fn);
    this.reader.readBody(fn, body);
  }

  global(name: string): Global | undefined {
    return this.byName.get(name);
  }

  location(offset: number): Location {
    return { source: this.source, offset };
  }

  /** An error to throw, at a global's `offset` or an instruction's `sourceOffset`. */
  error(offset: number, message: string): CompileError {
    return new CompileError(fromByteString(message), this.location(offset));
  }

  setLayout(text: string, offset: number): void {
    try {
      this.layout = new DataLayout(this.types, text);
    } catch (error) {
      throw error instanceof CompileError ? this.error(offset, error.message) : error;
    }
  }

  /** The `SyncScope` of this name. */
  syncScope(name: string, offset: number): SyncScope {
    const known = this.syncScopes.indexOf(name);
    if (known < 0 && this.syncScopes.length === Limit.SyncScopes) throw this.error(offset, 'too many synchronisation scopes');
    return known >= 0 ? known : this.syncScopes.push(name) - 1;
  }

  add(global: Global): void {
    if (this.byName.has(global.name)) throw this.error(global.offset, `redefinition of '@${global.name}'`);
    this.byName.set(global.name, global);
    global.index = this.globals.push(global) - 1;
    this.constants.bindGlobal(global.address, global);
    if (global.kind === GlobalKind.Function) this.functions.push(global);
    else if (global.kind === GlobalKind.Variable) this.variables.push(global);
    else if (global.kind === GlobalKind.Alias) this.aliases.push(global);
    else this.ifuncs.push(global);
  }
}
