/** Functions, their blocks and their instructions. An instruction is checked and spelled when it is made. */
import { checkOptions, type OptionKinds } from '../../support/options.ts';
import { intrinsicOf } from '../intrinsics.ts';
import { constantArgumentsOf } from '../verify/calls.ts';
import {
  CONVENTION_KINDS,
  type Convention,
  type ConventionOptions,
  conventionOf,
  type FunctionAttribute,
  functionAttributesText,
  linkageText,
  placementParts,
  SYMBOL_KINDS,
  type SymbolOptions,
} from './attributes.ts';
import { demand, HERE, rules, types } from './context.ts';
import type { Module } from './module.ts';
import { LocalNames, spellName } from './spelling.ts';
import { ptr, signatureId, type Type, voidType } from './types.ts';
import { Constant, checkConstant, checkValue, Value } from './values.ts';

export interface FunctionOptions extends SymbolOptions, ConventionOptions {
  readonly parameterNames?: readonly string[];
  readonly attributes?: readonly FunctionAttribute[];
  /** Such as `{ 'target-features': '+avx2' }`. */
  readonly stringAttributes?: Readonly<Record<string, string>>;
  /** For a function with landing pads. */
  readonly personality?: IRFunction;
}

const FUNCTION_KINDS: OptionKinds<FunctionOptions> = {
  ...SYMBOL_KINDS,
  ...CONVENTION_KINDS,
  parameterNames: 'an array',
  attributes: 'an array',
  stringAttributes: 'a plain object',
  personality: 'an object',
};

/** A declaration until it gets a block. As a value, it is the function's address. */
export class IRFunction extends Constant {
  readonly parameters: readonly Value[];
  readonly returnType: Type;
  /** @internal */
  readonly convention: Convention;
  /** @internal A bit for each argument that must be a constant. */
  readonly constantArguments: number;
  /** @internal The clause that names it, or ''. Only a definition prints it. */
  readonly personality: string;
  /** @internal */
  readonly names = new LocalNames();
  private readonly body: BasicBlock[] = [];
  private readonly linkage: string;
  private readonly trailer: string;

  /** @internal */
  constructor(
    readonly module: Module,
    readonly name: string,
    readonly signature: Type,
    options: FunctionOptions,
  ) {
    super(ptr, `@${spellName(name)}`, module);
    const intrinsic = intrinsicOf(name);
    const { personality } = checkOptions(options, FUNCTION_KINDS);
    signatureId(signature);
    this.constantArguments = intrinsic === '' ? 0 : constantArgumentsOf(types, intrinsic, signature.id);
    demand(this.constantArguments >= 0, `'${this.text}' cannot have the type '${signature}'`);
    this.returnType = signature.element as Type;
    this.parameters = signature.members.map(
      (type, index) => new Value(type, `%${this.names.claim(options.parameterNames?.[index] ?? `a${index}`)}`, this),
    );
    this.convention = conventionOf(signature, options);
    this.linkage = linkageText(options);
    const placement = placementParts(options).map((part) => part.slice(1));
    this.trailer = functionAttributesText(options.attributes, options.stringAttributes) + placement.join('');
    this.personality = personality ? ` personality ${this.use(personality, ptr)}` : '';
  }

  get blocks(): readonly BasicBlock[] {
    return this.body;
  }

  /** The first block is the entry. */
  addBlock(name = 'block'): BasicBlock {
    demand(intrinsicOf(this.name) === '', 'an intrinsic cannot be defined');
    demand(!this.linkage.startsWith('extern_weak'), 'a definition cannot be extern_weak');
    const block = new BasicBlock(this, this.names.claim(name));
    this.body.push(block);
    return block;
  }

  /** The function as IR. */
  print(): string {
    const { head, parameters: attributes } = this.convention;
    const parameters = this.parameters.map(({ type, text }, index) => `${type} ${attributes[index]}${text}`);
    if (types.isVariadic(this.signature.id)) parameters.push('...');
    const header = `${this.linkage}${head}${this.returnType} ${this.text}(${parameters.join(', ')})${this.trailer}`;
    return this.body.length === 0
      ? `declare ${header}\n`
      : `define ${header}${this.personality} {\n${this.body.map((block) => block.print()).join('\n')}}\n`;
  }

  /** @internal Checks that this function may use `value`, and that it has `type` if one is given. */
  use(value: Value, type?: Type): Value {
    checkValue(value);
    const { owner } = value;
    if (owner !== undefined && owner !== this && owner !== this.module) {
      demand(false, `${value.text} belongs to another ${owner instanceof IRFunction ? 'function' : 'module'}`);
    }
    if (type) rules.expect(value.type.id, type.id, HERE);
    return value;
  }

  /** @internal Checks that `block` is one of this function's. */
  label(block: BasicBlock): string {
    demand(block instanceof BasicBlock, 'expected a block');
    demand(block.function === this, `the block %${block.label} belongs to another function`);
    return `%${block.label}`;
  }

  /** @internal `block` as the target of a branch. */
  successor(block: BasicBlock): string {
    const label = this.label(block);
    demand(block !== this.body[0], 'nothing may branch to the entry block');
    return `label ${label}`;
  }
}

export class BasicBlock {
  readonly function: IRFunction;
  /** @internal */
  readonly list: Instruction[] = [];

  /** @internal */
  constructor(
    fn: IRFunction,
    /** @internal */ readonly label: string,
  ) {
    this.function = fn;
  }

  get instructions(): readonly Instruction[] {
    return this.list;
  }

  /** The branch or return that ends the block, once it has one. */
  get terminator(): Instruction | undefined {
    const last = this.list.at(-1);
    return last?.role === Role.Terminator ? last : undefined;
  }

  print(): string {
    return `${this.label}:\n${this.list.map((inst) => `  ${inst.print()}\n`).join('')}`;
  }
}

/** @internal Where in its block an instruction may stand, in order. */
export const enum Role {
  Phi,
  LandingPad,
  Plain,
  Terminator,
}

/** As a value, its result. */
export class Instruction extends Value {
  /** @internal */
  constructor(
    readonly block: BasicBlock,
    /** @internal */ readonly role: Role,
    type: Type,
    /** @internal */ protected operation: string,
    name: string | undefined,
  ) {
    super(type, type === voidType ? '' : `%${block.function.names.claim(name || 't')}`, block.function);
  }

  print(): string {
    return this.text === '' ? this.operation : `${this.text} = ${this.operation}`;
  }
}

export class Phi extends Instruction {
  private readonly incoming = new Map<BasicBlock, Value>();

  /** Once for each edge that leads to the phi's block. */
  addIncoming(value: Value, from: BasicBlock): this {
    const fn = this.block.function;
    const entry = `[ ${fn.use(value, this.type).text}, ${fn.label(from)} ]`;
    demand((this.incoming.get(from) ?? value).text === value.text, `this phi has two values for %${from.label}`);
    this.operation += this.incoming.size === 0 ? ` ${entry}` : `, ${entry}`;
    this.incoming.set(from, value);
    return this;
  }
}

export class Switch extends Instruction {
  /** @internal */
  conditionType = voidType;
  private readonly cases = new Map<string, string>();

  addCase(value: Constant, target: BasicBlock): this {
    checkConstant(value, this.conditionType);
    demand(value.text !== 'poison', 'a case is a constant integer');
    demand(!this.cases.has(value.text), `the case ${value.text} appears twice`);
    this.cases.set(value.text, `\n    ${value}, ${this.block.function.successor(target)}`);
    return this;
  }

  override print(): string {
    return `${this.operation} [${[...this.cases.values()].join('')}\n  ]`;
  }
}
