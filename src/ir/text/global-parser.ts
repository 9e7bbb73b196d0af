/** Parses variables, aliases, ifuncs, comdats and the headers of functions. */
import type { AttributeSet } from '../attributes.ts';
import {
  COMDAT_SELECTIONS,
  type Comdat,
  DllStorage,
  type Global,
  GlobalAlias,
  GlobalIFunc,
  GlobalKind,
  GlobalVariable,
  IrFunction,
  Linkage,
  TlsModel,
  UnnamedAddress,
  Visibility,
} from '../globals.ts';
import { intrinsicOf } from '../intrinsics.ts';
import type { Module } from '../module.ts';
import type { Type } from '../types.ts';
import type { Lexer } from './lexer.ts';
import { NO_KEY } from './locals.ts';
import type { Parsers } from './parsers.ts';
import { BodySkipper } from './skip.ts';
import { Token } from './tokens.ts';

/** In the order of `Linkage`. */
const LINKAGES = 'external private internal available_externally linkonce linkonce_odr weak weak_odr common appending extern_weak'.split(
  ' ',
);
const PREEMPTIONS = ['dso_preemptable', 'dso_local'];
const VISIBILITIES = ['default', 'hidden', 'protected'];
const DLL_STORAGES = ['', 'dllimport', 'dllexport'];
const UNNAMED_ADDRESSES = ['', 'local_unnamed_addr', 'unnamed_addr'];
const TLS_MODELS = ['', '', 'localdynamic', 'initialexec', 'localexec'];
/** Marks for instrumentation that is already done. */
const SANITIZER_MARKS = ['no_sanitize_address', 'no_sanitize_hwaddress', 'sanitize_address_dyninit'];

/** What is written before a global's type. */
interface Prefix {
  /** -1 if none is written. */
  readonly linkage: number;
  readonly dsoLocal: boolean;
  readonly visibility: Visibility;
  readonly dllStorage: DllStorage;
}

export class GlobalParser {
  /** The keys of each defined function's parameters. */
  readonly parameterKeys = new Map<IrFunction, number[]>();
  private readonly lexer: Lexer;
  private readonly module: Module;
  private readonly skipper: BodySkipper;
  /** Attribute groups come last in a file. */
  private readonly groupUses: { global: IrFunction | GlobalVariable; number: number; offset: number }[] = [];
  /** The first use of each comdat that is not yet defined. */
  private readonly pendingComdats = new Map<Comdat, number>();
  private unnamedCount = 0;

  constructor(private readonly parsers: Parsers) {
    this.lexer = parsers.lexer;
    this.module = parsers.module;
    this.skipper = new BodySkipper(this.module.source);
  }

  /** After the last definition. */
  finish(): void {
    for (const [{ name }, offset] of this.pendingComdats) throw this.lexer.error(`use of undefined comdat '$${name}'`, offset);
    const table = this.module.attributes;
    for (const { global, number, offset } of this.groupUses) {
      global.attributes = table.union(global.attributes ?? table.empty, this.parsers.attributes.group(number, offset));
    }
    for (const fn of this.module.functions) fn.alignment ||= fn.attributes.alignment;
  }

  /** `$name = comdat any` */
  parseComdat(): void {
    const lexer = this.lexer;
    const name = lexer.keyText(lexer.value);
    const known = this.module.comdats.get(name);
    if (known && !this.pendingComdats.delete(known)) throw lexer.error(`redefinition of the comdat '$${name}'`);
    lexer.nextPastEquals();
    lexer.expectWord('comdat');
    const selection = COMDAT_SELECTIONS[lexer.acceptOneOf(COMDAT_SELECTIONS)];
    if (!selection) throw lexer.error('expected how the linker selects this comdat');
    this.module.comdats.set(name, Object.assign(known ?? { name }, { selection }));
  }

  /** `@name = ...` */
  parseVariableOrAlias(): void {
    const { lexer, parsers } = this;
    const { value: key, start } = lexer;
    lexer.nextPastEquals();
    const prefix = this.parsePrefix();
    const tlsModel = this.parseTlsModel();
    const unnamedAddress = Math.max(lexer.acceptOneOf(UNNAMED_ADDRESSES), UnnamedAddress.None);
    let addressSpace = parsers.types.parseAddressSpace(0);
    const externallyInitialized = lexer.acceptWord('externally_initialized');
    const word = lexer.word();
    if (lexer.acceptOneOf(['global', 'constant', 'alias', 'ifunc']) < 0)
      throw lexer.error("expected 'global', 'constant', 'alias' or 'ifunc'");
    const type = parsers.types.parse();
    let global: Global;
    if (word === 'global' || word === 'constant') {
      global = new GlobalVariable(this.nameOf(key, start), type, parsers.constants.define(key, addressSpace, start), start);
      global.isConstant = word === 'constant';
      global.externallyInitialized = externallyInitialized;
      if (prefix.linkage !== Linkage.External && prefix.linkage !== Linkage.ExternWeak)
        global.initializer = parsers.constants.parse(type, 0);
    } else {
      lexer.expect(Token.Comma);
      const target = lexer.token === Token.Opcode ? parsers.constants.parseExpression(0) : parsers.constants.parseTyped();
      const targetType = this.module.constants.type(target);
      if (!this.module.types.isPointer(targetType)) throw parsers.rules.error(start, 'expected a pointer, not %', targetType);
      addressSpace = this.module.types.addressSpace(targetType);
      global = new (word === 'alias' ? GlobalAlias : GlobalIFunc)(
        this.nameOf(key, start),
        type,
        parsers.constants.define(key, addressSpace, start),
        start,
      );
      if (global.kind === GlobalKind.Alias) global.aliasee = target;
      else global.resolver = target;
    }
    global.tlsModel = tlsModel;
    global.unnamedAddress = unnamedAddress;
    this.add(global, prefix, addressSpace);
    this.parseVariableSuffix(global);
  }

  /** From `define` or `declare`. */
  parseFunction(isDefinition: boolean): void {
    const { lexer, parsers, module } = this;
    lexer.next();
    while (lexer.accept(Token.MetadataName)) parsers.metadata.parseReference();
    const prefix = this.parsePrefix();
    const convention = parsers.attributes.parseCallingConvention();
    const returnAttributes = parsers.attributes.parse();
    const result = parsers.types.parse();
    const start = lexer.start;
    const key = lexer.expect(Token.Global);
    const attributes: AttributeSet[] = [];
    const keys: number[] = [];
    const signature = this.parseParameters(result, attributes, keys);
    const unnamedAddress = Math.max(lexer.acceptOneOf(UNNAMED_ADDRESSES), UnnamedAddress.None);
    const addressSpace = parsers.types.parseAddressSpace(module.layout.programAddressSpace);
    const fn = new IrFunction(
      this.nameOf(key, start),
      signature,
      parsers.constants.define(key, addressSpace, start),
      start,
      module.attributes.empty,
    );
    fn.callingConvention = convention;
    fn.returnAttributes = returnAttributes;
    fn.parameterAttributes = attributes;
    fn.unnamedAddress = unnamedAddress;
    fn.intrinsic = intrinsicOf(fn.name);
    this.add(fn, prefix, addressSpace);
    while (this.parseFunctionProperty(fn));
    if (!isDefinition) return;
    while (lexer.token === Token.MetadataName) {
      fn.attach(lexer.keyText(lexer.expect(Token.MetadataName)), parsers.metadata.parseReference());
    }
    if (lexer.token !== Token.LeftBrace)
      throw lexer.error(lexer.token === Token.Word ? `unknown attribute '${lexer.word()}'` : "expected '{'");
    fn.bodyOffset = lexer.start;
    this.parameterKeys.set(fn, keys);
    const end = this.skipper.skip(lexer.start);
    if (end < 0) throw lexer.error('this body is never closed: a brace or a quote is missing');
    lexer.seek(end);
  }

  private nameOf(key: number, offset: number): string {
    const name = (key & 1) === 0 ? `__unnamed_${++this.unnamedCount}` : this.lexer.keyText(key);
    if (name === '') throw this.lexer.error('a name cannot be empty', offset);
    return name;
  }

  private add(global: Global, prefix: Prefix, addressSpace: number): void {
    global.linkage = Math.max(prefix.linkage, Linkage.External);
    global.dsoLocal = prefix.dsoLocal;
    global.visibility = prefix.visibility;
    global.dllStorage = prefix.dllStorage;
    global.addressSpace = addressSpace;
    this.module.add(global);
  }

  private parsePrefix(): Prefix {
    const lexer = this.lexer;
    return {
      linkage: lexer.acceptOneOf(LINKAGES),
      dsoLocal: lexer.acceptOneOf(PREEMPTIONS) === 1,
      visibility: Math.max(lexer.acceptOneOf(VISIBILITIES), Visibility.Default),
      dllStorage: Math.max(lexer.acceptOneOf(DLL_STORAGES), DllStorage.Default),
    };
  }

  private parseTlsModel(): TlsModel {
    const lexer = this.lexer;
    if (!lexer.acceptWord('thread_local')) return TlsModel.None;
    if (!lexer.accept(Token.LeftParen)) return TlsModel.GeneralDynamic;
    const model = lexer.acceptOneOf(TLS_MODELS);
    if (model < 0) throw lexer.error('expected localdynamic, initialexec or localexec');
    lexer.expect(Token.RightParen);
    return model;
  }

  /** Gives the signature, and fills in each parameter's attributes and key. */
  private parseParameters(result: Type, attributes: AttributeSet[], keys: number[]): Type {
    const { lexer, parsers } = this;
    const at = lexer.start;
    const types: Type[] = [];
    let variadic = false;
    lexer.expect(Token.LeftParen);
    while (lexer.token !== Token.RightParen || types.length > 0) {
      variadic = lexer.token === Token.Word && lexer.acceptWord('...');
      if (variadic) break;
      types.push(parsers.types.parse());
      attributes.push(parsers.attributes.parse());
      keys.push(lexer.token === Token.Local ? lexer.expect(Token.Local) : NO_KEY);
      if (!lexer.accept(Token.Comma)) break;
    }
    lexer.expect(Token.RightParen);
    return parsers.rules.functionType(result, types, variadic, at);
  }

  private parseVariableSuffix(global: Global): void {
    const { lexer, parsers } = this;
    for (;;) {
      if (lexer.token === Token.CommaAlign) {
        global.alignment = parsers.rules.alignment(lexer.value, lexer.start);
        lexer.next();
      } else if (!lexer.accept(Token.Comma)) break;
      else if (lexer.accept(Token.MetadataName)) parsers.metadata.parseReference();
      else if (global.kind === GlobalKind.Variable && lexer.acceptWord('code_model')) global.codeModel = lexer.expectString();
      else if (!this.parsePlacement(global) && lexer.acceptOneOf(SANITIZER_MARKS) < 0)
        throw lexer.error('this property is unknown or not supported');
    }
    while (global.kind === GlobalKind.Variable && this.parseAttributes(global));
  }

  /** Whether there was one. */
  private parseFunctionProperty(fn: IrFunction): boolean {
    const { lexer, parsers } = this;
    if (this.parsePlacement(fn) || this.parseAttributes(fn)) return true;
    if (lexer.word() === 'gc') throw lexer.error('garbage collection strategies are not supported');
    if (lexer.acceptWord('personality')) fn.personality = parsers.constants.parseTyped();
    else if (lexer.acceptWord('prefix')) fn.prefixData = parsers.constants.parseTyped();
    else if (lexer.acceptWord('prologue')) fn.prologueData = parsers.constants.parseTyped();
    else return false;
    return true;
  }

  /** Whether there were any. */
  private parseAttributes(global: IrFunction | GlobalVariable): boolean {
    const lexer = this.lexer;
    const table = this.module.attributes;
    const offset = lexer.start;
    if (lexer.token === Token.AttributeGroup) this.groupUses.push({ global, number: lexer.expect(Token.AttributeGroup), offset });
    else if (lexer.token < Token.Hint && lexer.token !== Token.String) return false;
    else global.attributes = table.union(global.attributes ?? table.empty, this.parsers.attributes.parse());
    return true;
  }

  /** Whether there was a section, an alignment or a comdat. */
  private parsePlacement(global: Global): boolean {
    const lexer = this.lexer;
    const offset = lexer.start;
    if (lexer.accept(Token.Align)) global.alignment = this.parsers.attributes.parseAlignment();
    else if (lexer.token !== Token.Word) return false;
    else if (lexer.acceptWord('section')) global.section = lexer.expectString();
    else if (lexer.word() === 'partition') throw lexer.error('partitions are not supported');
    else if (lexer.acceptWord('comdat')) {
      let name = global.name;
      if (lexer.accept(Token.LeftParen)) {
        name = lexer.keyText(lexer.expect(Token.Comdat));
        lexer.expect(Token.RightParen);
      }
      global.comdat = this.module.comdats.get(name);
      if (!global.comdat) {
        global.comdat = { name, selection: 'any' };
        this.module.comdats.set(name, global.comdat);
        this.pendingComdats.set(global.comdat, offset);
      }
    } else return false;
    return true;
  }
}
