/** A module that is being built. It prints as IR text, and the compiler reads that, so errors can quote a line. */
import { checkOptions, type OptionKinds } from '../../support/options.ts';
import { Body } from '../body.ts';
import { readModule } from '../read.ts';
import { linkageText, placementParts, SYMBOL_KINDS, type SymbolOptions } from './attributes.ts';
import { demand, HERE, rules } from './context.ts';
import { type FunctionOptions, IRFunction } from './function.ts';
import { quote, spellName, utf8 } from './spelling.ts';
import { idOf, pointerType, type Type } from './types.ts';
import { Constant, checkConstant, constString } from './values.ts';

export interface ModuleOptions {
  /** Without one, the compiler's options choose the target. */
  readonly triple?: string;
  /** Without one, the target's. */
  readonly dataLayout?: string;
}

export interface VariableOptions extends SymbolOptions {
  /** Without one, another module defines the variable. */
  readonly initializer?: Constant;
  readonly constant?: boolean;
  readonly threadLocal?: boolean;
  readonly addressSpace?: number;
}

const VARIABLE_KINDS: OptionKinds<VariableOptions> = {
  ...SYMBOL_KINDS,
  initializer: 'checked later',
  constant: 'a boolean',
  threadLocal: 'a boolean',
  addressSpace: 'a number',
};

/** As a value, it is the variable's address. */
export class GlobalVariable extends Constant {
  private initializer: Constant | undefined;
  private readonly linkage: string;
  private readonly storage: string;
  private readonly placement: string;

  /** @internal */
  constructor(
    readonly module: Module,
    readonly name: string,
    readonly valueType: Type,
    options: VariableOptions,
  ) {
    super(pointerType(checkOptions(options, VARIABLE_KINDS).addressSpace), `@${spellName(name)}`, module);
    demand(!name.startsWith('llvm.'), "a name that starts with 'llvm.' is reserved");
    const { threadLocal, addressSpace, constant, initializer } = options;
    rules.object(idOf(valueType), HERE);
    this.linkage = linkageText(options);
    this.storage = `${threadLocal ? 'thread_local ' : ''}${addressSpace ? `addrspace(${addressSpace}) ` : ''}${constant ? 'constant' : 'global'}`;
    this.placement = placementParts(options).join('');
    if (initializer !== undefined) this.setInitializer(initializer);
  }

  /** For a variable that holds its own address, or a later global's. */
  setInitializer(value: Constant): void {
    checkConstant(value, this.valueType);
    demand(value.owner === undefined || value.owner === this.module, `${value.text} belongs to another module`);
    demand(!this.linkage.startsWith('extern_weak'), 'a definition cannot be extern_weak');
    this.initializer = value;
  }

  /** The variable as IR. */
  print(): string {
    const isExternal = /^(hidden |protected )?$/.test(this.linkage);
    demand(
      this.initializer || isExternal || this.linkage.startsWith('extern_weak'),
      `'${this.text}' is ${this.linkage}and so needs an initializer`,
    );
    const external = !this.initializer && isExternal ? 'external ' : '';
    return `${this.text} = ${external}${this.linkage}${this.storage} ${this.initializer ?? this.valueType}${this.placement}\n`;
  }
}

export class Module {
  private readonly header: string;
  private readonly globals = new Map<string, IRFunction | GlobalVariable>();

  constructor(
    readonly name = 'module',
    options: ModuleOptions = {},
  ) {
    const { triple, dataLayout } = checkOptions(options, { triple: 'a string', dataLayout: 'a string' });
    this.header = `source_filename = ${quote(name)}\n`;
    if (dataLayout !== undefined) this.header += `target datalayout = ${quote(dataLayout)}\n`;
    if (triple !== undefined) this.header += `target triple = ${quote(triple)}\n`;
  }

  addFunction(name: string, signature: Type, options: FunctionOptions = {}): IRFunction {
    return this.add(new IRFunction(this, name, signature, options));
  }

  getFunction(name: string): IRFunction | undefined {
    const global = this.globals.get(name);
    return global instanceof IRFunction ? global : undefined;
  }

  /** Declares the function unless the module has it. */
  getOrInsertFunction(name: string, signature: Type, options: FunctionOptions = {}): IRFunction {
    const fn = this.getFunction(name) ?? this.addFunction(name, signature, options);
    demand(fn.signature === signature, `'${fn.text}' already has the type '${fn.signature}'`);
    return fn;
  }

  addGlobal(name: string, type: Type, options: VariableOptions = {}): GlobalVariable {
    return this.add(new GlobalVariable(this, name, type, options));
  }

  getGlobal(name: string): GlobalVariable | undefined {
    const global = this.globals.get(name);
    return global instanceof GlobalVariable ? global : undefined;
  }

  /** A private constant that holds what `constString` makes of `text`. */
  addString(text: string | Uint8Array): GlobalVariable {
    const initializer = constString(text);
    let number = this.globals.size;
    while (this.globals.has(`.str.${number}`)) number++;
    return this.addGlobal(`.str.${number}`, initializer.type, { initializer, constant: true, linkage: 'private', align: 1 });
  }

  /** Checks what no single call could: that blocks end, phis match their edges, and definitions dominate their uses. Compiling does too. */
  verify(): void {
    const module = readModule({ name: this.name, bytes: utf8(this.toString()) });
    const body = new Body(module);
    for (const fn of module.functions) if (!fn.isDeclaration) module.loadBody(fn, body);
  }

  /** The module as the text of an `.ll` file. */
  toString(): string {
    const globals = [...this.globals.values()];
    const variables = globals.filter((global) => global instanceof GlobalVariable).map((variable) => variable.print());
    const functions = globals.filter((global) => global instanceof IRFunction).map((fn) => fn.print());
    return [this.header, variables.join(''), ...functions].filter(Boolean).join('\n');
  }

  private add<T extends IRFunction | GlobalVariable>(global: T): T {
    demand(!this.globals.has(global.name), `redefinition of '${global.text}'`);
    this.globals.set(global.name, global);
    return global;
  }
}
