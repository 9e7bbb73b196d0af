/** Reads the records of variables, functions, aliases, ifuncs and comdats. */
import { byteString } from '../../support/byte-strings.ts';
import {
  COMDAT_SELECTIONS,
  type Comdat,
  type Global,
  GlobalAlias,
  GlobalIFunc,
  GlobalVariable,
  IrFunction,
  Linkage,
  UnnamedAddress,
} from '../globals.ts';
import { intrinsicOf } from '../intrinsics.ts';
import { TypeKind } from '../types.ts';
import type { Constant } from '../values.ts';
import { Position } from './attributes.ts';
import { decodeAlignment } from './codes.ts';
import type { Stream } from './stream.ts';
import type { Tables } from './tables.ts';

const LINKAGES = new Map([
  [0, Linkage.External],
  [2, Linkage.Appending],
  [3, Linkage.Internal],
  [7, Linkage.ExternWeak],
  [8, Linkage.Common],
  [9, Linkage.Private],
  [12, Linkage.AvailableExternally],
  [16, Linkage.Weak],
  [17, Linkage.WeakOdr],
  [18, Linkage.LinkOnce],
  [19, Linkage.LinkOnceOdr],
]);
const UNNAMED_ADDRESSES = [UnnamedAddress.None, UnnamedAddress.Global, UnnamedAddress.Local];
const CODE_MODELS = ['', 'tiny', 'small', 'kernel', 'medium', 'large'];
/** How many values `Visibility`, `DllStorage` and `TlsModel` have. */
const [VISIBILITIES, DLL_STORAGES, TLS_MODELS] = [3, 3, 5];
const MEMORY_TAGGING = 4;

/** Where a function's record has its address space, which the function's address needs first. */
const FUNCTION_ADDRESS_SPACE = 18;

export class GlobalReader {
  /** The first is for a global without one. */
  readonly sections = [''];
  /** The functions that have bodies, in the order in which those come. */
  readonly definitions: IrFunction[] = [];
  private readonly comdats: (Comdat | undefined)[] = [undefined];
  /** Initialisers and the like come after the globals. */
  private readonly completions: (() => void)[] = [];
  private readonly stream: Stream;
  private unnamedCount = 0;

  constructor(
    private readonly tables: Tables,
    private readonly strings: Uint8Array,
  ) {
    this.stream = tables.stream;
  }

  /** After the module's constants. */
  finish(): void {
    for (const complete of this.completions) complete();
  }

  readComdat(): void {
    const comdat: Comdat = { name: this.readString(), selection: this.stream.pick(['any', ...COMDAT_SELECTIONS] as const) };
    this.comdats.push(comdat);
    this.tables.module.comdats.set(comdat.name, comdat);
  }

  readVariable(): void {
    const { stream, tables } = this;
    const [name, type, bits] = [this.readName(), stream.pick(tables.types), stream.next()];
    const variable = new GlobalVariable(name, type, this.makeAddress(bits >>> 2), stream.offset);
    variable.isConstant = (bits & 1) !== 0;
    this.later(variable, stream.next() - 1, 'initializer');
    variable.linkage = this.readLinkage();
    variable.alignment = decodeAlignment(stream, stream.next());
    variable.section = stream.pick(this.sections);
    this.add(variable);
    if (stream.remaining === 0) return;
    variable.visibility = stream.below(VISIBILITIES);
    variable.tlsModel = stream.below(TLS_MODELS);
    variable.unnamedAddress = stream.pick(UNNAMED_ADDRESSES);
    variable.externallyInitialized = stream.next() !== 0;
    variable.dllStorage = stream.below(DLL_STORAGES);
    variable.comdat = stream.pick(this.comdats);
    variable.attributes = stream.pick(tables.attributes.lists).get(Position.Function);
    variable.dsoLocal = stream.next() !== 0;
    this.refusePartition();
    if ((stream.optional() & MEMORY_TAGGING) !== 0) throw stream.error('memory tagging is not supported');
    if (stream.remaining > 0) variable.codeModel = stream.pick(CODE_MODELS);
  }

  readFunction(): void {
    const { stream, tables } = this;
    const { module, attributes } = tables;
    stream.index = FUNCTION_ADDRESS_SPACE;
    const address = this.makeAddress(stream.wide());
    this.refusePartition();
    stream.index = 0;
    const fn = new IrFunction(this.readName(), stream.pick(tables.types), address, stream.offset, module.attributes.empty);
    if (module.types.kind(fn.valueType) !== TypeKind.Function) throw stream.damaged('a function has the wrong type');
    fn.intrinsic = intrinsicOf(fn.name);
    fn.callingConvention = stream.below(1024);
    if (stream.next() === 0) fn.bodyOffset = this.definitions.push(fn) - 1;
    fn.linkage = this.readLinkage();
    const list = stream.pick(attributes.lists);
    fn.attributes = attributes.at(list, Position.Function);
    fn.returnAttributes = attributes.at(list, Position.Result);
    fn.parameterAttributes = module.types.parameters(fn.valueType).map((_, index) => attributes.at(list, Position.FirstParameter + index));
    fn.alignment = decodeAlignment(stream, stream.next());
    fn.section = stream.pick(this.sections);
    fn.visibility = stream.below(VISIBILITIES);
    if (stream.next() !== 0) throw stream.error('garbage collection strategies are not supported');
    fn.unnamedAddress = stream.pick(UNNAMED_ADDRESSES);
    this.later(fn, stream.next() - 1, 'prologueData');
    fn.dllStorage = stream.below(DLL_STORAGES);
    fn.comdat = stream.pick(this.comdats);
    this.later(fn, stream.next() - 1, 'prefixData');
    this.later(fn, stream.next() - 1, 'personality');
    fn.dsoLocal = stream.next() !== 0;
    this.add(fn);
  }

  readAlias(): void {
    const stream = this.stream;
    const alias = new GlobalAlias(this.readName(), stream.pick(this.tables.types), this.makeAddress(stream.wide()), stream.offset);
    this.later(alias, stream.below(2 ** 31), 'aliasee');
    alias.linkage = this.readLinkage();
    alias.visibility = stream.below(VISIBILITIES);
    alias.dllStorage = stream.below(DLL_STORAGES);
    alias.tlsModel = stream.below(TLS_MODELS);
    alias.unnamedAddress = stream.pick(UNNAMED_ADDRESSES);
    alias.dsoLocal = stream.next() !== 0;
    this.refusePartition();
    this.add(alias);
  }

  readIFunc(): void {
    const stream = this.stream;
    const ifunc = new GlobalIFunc(this.readName(), stream.pick(this.tables.types), this.makeAddress(stream.wide()), stream.offset);
    this.later(ifunc, stream.below(2 ** 31), 'resolver');
    ifunc.linkage = this.readLinkage();
    ifunc.visibility = stream.below(VISIBILITIES);
    ifunc.dsoLocal = stream.optional() !== 0;
    this.refusePartition();
    this.add(ifunc);
  }

  /** Sets a field to the constant with this number, unless that is -1. */
  private later<Field extends string>(global: Global & Record<Field, Constant>, id: number, field: Field): void {
    if (id !== -1) this.completions.push(() => Object.assign(global, { [field]: this.tables.values.constant(id, global.offset) }));
  }

  private add(global: Global): void {
    const { module, values } = this.tables;
    global.addressSpace = module.types.addressSpace(module.constants.type(global.address));
    module.add(global);
    values.values.push(global.address);
  }

  private makeAddress(addressSpace: number): Constant {
    const { module, rules } = this.tables;
    return module.constants.makeGlobal(module.types.pointer(rules.addressSpace(addressSpace, this.stream.offset)));
  }

  private readString(): string {
    const start = this.stream.below(this.strings.length + 1);
    return byteString(this.strings.subarray(start, start + this.stream.below(this.strings.length - start + 1)));
  }

  private readName(): string {
    return this.readString() || `__unnamed_${++this.unnamedCount}`;
  }

  private readLinkage(): Linkage {
    const linkage = LINKAGES.get(this.stream.next());
    if (linkage === undefined) throw this.stream.damaged('a linkage is unknown');
    return linkage;
  }

  private refusePartition(): void {
    this.stream.optional();
    if (this.stream.optional() !== 0) throw this.stream.error('partitions are not supported');
  }
}
