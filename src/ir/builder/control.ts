/** The first layer of `IRBuilder`: where instructions go, and those that join and end blocks. */

import { checkArray, checkOptions } from '../../support/options.ts';
import { verifyConstraints } from '../verify/calls.ts';
import { CONVENTION_KINDS, type ConventionOptions, conventionOf } from './attributes.ts';
import { demand, HERE, oneOf, rules, types } from './context.ts';
import { BasicBlock, Instruction, IRFunction, Phi, Role, Switch } from './function.ts';
import { quote } from './spelling.ts';
import { functionType, i1, i32, idOf, ptr, signatureId, sizedId, structType, type Type, voidType } from './types.ts';
import { Constant, checkConstant, type Value } from './values.ts';

/** A function of the module, or a pointer with the type and convention of the function that it points to. */
export type Callee = IRFunction | (ConventionOptions & { readonly address: Value; readonly signature: Type });

export interface CallOptions {
  readonly name?: string;
  /** `tail` allows the call to reuse the caller's frame, and `musttail` demands it. */
  readonly tail?: 'tail' | 'musttail';
}

export interface InlineAsmOptions {
  readonly name?: string;
  /** Keeps it in its place, even if nothing uses its result. */
  readonly sideEffects?: boolean;
  readonly intelDialect?: boolean;
}

export class ControlBuilder {
  private current: BasicBlock | undefined;
  private before: Instruction | undefined;

  constructor(place?: BasicBlock | Instruction) {
    if (place !== undefined) this.setInsertPoint(place);
  }

  /** New instructions go at the end of a block, or before an instruction. */
  setInsertPoint(place: BasicBlock | Instruction): void {
    demand(place instanceof BasicBlock || place instanceof Instruction, 'the insertion point is a block or an instruction');
    this.current = place instanceof BasicBlock ? place : place.block;
    this.before = place instanceof BasicBlock ? undefined : place;
  }

  /** The block that new instructions go in. */
  get block(): BasicBlock {
    demand(this.current, 'the builder has no insertion point; call setInsertPoint');
    return this.current;
  }

  get function(): IRFunction {
    return this.block.function;
  }

  createRet(value?: Value): Instruction {
    const { returnType } = this.function;
    demand(value !== undefined || returnType === voidType, `'${this.function.text}' must return a value of type '${returnType}'`);
    return this.end(value === undefined ? 'ret void' : `ret ${this.use(value, returnType)}`);
  }

  createBr(target: BasicBlock): Instruction {
    return this.end(`br ${this.function.successor(target)}`);
  }

  createCondBr(condition: Value, ifTrue: BasicBlock, ifFalse: BasicBlock): Instruction {
    return this.end(`br ${this.use(condition, i1)}, ${this.function.successor(ifTrue)}, ${this.function.successor(ifFalse)}`);
  }

  createSwitch(value: Value, otherwise: BasicBlock): Switch {
    demand(this.use(value).type.kind === 'integer', `switch needs an integer, not '${value.type}'`);
    const inst = this.insert(Switch, Role.Terminator, voidType, `switch ${value}, ${this.function.successor(otherwise)}`, undefined);
    inst.conditionType = value.type;
    return inst;
  }

  createUnreachable(): Instruction {
    return this.end('unreachable');
  }

  createPhi(type: Type, name?: string): Phi {
    rules.value(sizedId(type), HERE);
    demand(this.block !== this.function.blocks[0], 'the entry block cannot have a phi');
    return this.insert(Phi, Role.Phi, type, `phi ${type}`, name);
  }

  createCall(callee: Callee, args: readonly Value[] = [], options: CallOptions = {}): Instruction {
    const { name, tail } = checkOptions(options, { name: 'a string', tail: 'a string' });
    if (tail !== undefined) oneOf(['tail', 'musttail'], tail, 'a kind of tail call');
    const [result, text] = this.callText(callee, args, tail === 'musttail');
    return this.add(result, `${tail ? `${tail} ` : ''}call ${text}`, name);
  }

  /** Calls an intrinsic such as `llvm.sqrt.f64`, and declares it if need be. */
  createIntrinsic(intrinsic: string, result: Type, args: readonly Value[] = [], name?: string): Instruction {
    demand(String(intrinsic).startsWith('llvm.'), "the name of an intrinsic starts with 'llvm.'");
    return this.createCall(this.function.module.getOrInsertFunction(intrinsic, this.signatureFor(result, args)), args, { name });
  }

  createInlineAsm(
    template: string,
    constraints: string,
    result: Type,
    args: readonly Value[] = [],
    options: InlineAsmOptions = {},
  ): Instruction {
    checkOptions(options, { name: 'a string', sideEffects: 'a boolean', intelDialect: 'a boolean' });
    const texts = `${quote(template)}, ${quote(constraints)}`;
    verifyConstraints(types, rules, constraints, this.signatureFor(result, args).id, HERE);
    demand(!constraints.includes('*'), 'the builder has no indirect constraints; pass the address in a register');
    const list = constraints.split(',');
    demand(!constraints.includes('!'), 'the builder has no label constraints');
    for (const each of list) if (/^\d+$/.test(each)) demand(list[Number(each)]?.startsWith('='), `the constraint ${each} names no output`);
    const flags = (options.sideEffects ? 'sideeffect ' : '') + (options.intelDialect ? 'inteldialect ' : '');
    return this.add(result, `call ${result} asm ${flags}${texts}(${args.join(', ')})`, options.name);
  }

  /** A call that goes on in `normal` if it returns, and in `unwind`, which starts with a landing pad, if it throws. */
  createInvoke(callee: Callee, args: readonly Value[], normal: BasicBlock, unwind: BasicBlock, name?: string): Instruction {
    const fn = this.handler();
    demand(!(callee instanceof IRFunction && callee.name.startsWith('llvm.')), 'an intrinsic cannot be invoked');
    const [result, text] = this.callText(callee, args);
    return this.insert(
      Instruction,
      Role.Terminator,
      result,
      `invoke ${text} to ${fn.successor(normal)} unwind ${fn.successor(unwind)}`,
      name,
    );
  }

  /** Gives `{ ptr, i32 }`: the exception, and which of `catches` it matched. A null pointer catches all. */
  createLandingPad(catches: readonly Constant[], options: { readonly cleanup?: boolean; readonly name?: string } = {}): Instruction {
    demand(this.block !== this.handler().blocks[0], 'the entry block cannot have a landing pad');
    checkOptions(options, { cleanup: 'a boolean', name: 'a string' });
    demand(checkArray(catches, 'the catches').length > 0 || options.cleanup, 'landingpad needs a clause or cleanup');
    for (const each of catches) checkConstant(this.use(each) as Constant, ptr);
    const type = structType([ptr, i32]);
    const clauses = (options.cleanup ? ' cleanup' : '') + catches.map((each) => ` catch ${each}`).join('');
    return this.insert(Instruction, Role.LandingPad, type, `landingpad ${type}${clauses}`, options.name);
  }

  createResume(exception: Value): Instruction {
    return this.end(`resume ${this.handler().use(exception, structType([ptr, i32]))}`);
  }

  /** @internal */
  protected use(value: Value, type?: Type): Value {
    return this.function.use(value, type);
  }

  /** @internal */
  protected add(type: Type, operation: string, name: string | undefined): Instruction {
    if (type !== voidType) rules.value(type.id, HERE);
    return this.insert(Instruction, Role.Plain, type, operation, name);
  }

  private end(operation: string): Instruction {
    return this.insert(Instruction, Role.Terminator, voidType, operation, undefined);
  }

  private insert<T extends Instruction>(
    kind: new (block: BasicBlock, role: Role, type: Type, operation: string, name: string | undefined) => T,
    role: Role,
    type: Type,
    operation: string,
    name: string | undefined,
  ): T {
    const { block, before } = this;
    const index = before ? block.list.lastIndexOf(before) : block.list.length;
    const previous = index > 0 ? block.list[index - 1].role : Role.Phi;
    if (previous === Role.Terminator) demand(false, `the block %${block.label} has already ended`);
    demand(role !== Role.Terminator || !before, 'a terminator must come last in its block');
    const isInOrder = previous <= (role === Role.LandingPad ? Role.Phi : role) && (!before || role <= before.role);
    demand(isInOrder, 'phis must come first in their block, and then any landing pad');
    const inst = new kind(block, role, type, operation, name);
    block.list.splice(index, 0, inst);
    return inst;
  }

  private handler(): IRFunction {
    demand(this.function.personality, 'a function that handles exceptions needs a personality');
    return this.function;
  }

  private signatureFor(result: Type, args: readonly Value[]): Type {
    const parameters = checkArray(args, 'the arguments').map((argument) => this.use(argument).type);
    return functionType(result, parameters);
  }

  /** The result's type, and all that follows the word `call`. */
  private callText(callee: Callee, args: readonly Value[], mustBeTail = false): [Type, string] {
    const isDirect = callee instanceof IRFunction;
    demand(isDirect || callee?.address, 'a callee is a function, or { address, signature }');
    const { signature } = callee;
    if (isDirect) demand(callee.module === this.function.module, `${callee.text} belongs to another module`);
    else checkOptions(callee, { address: 'an object', signature: 'an object', ...CONVENTION_KINDS });
    const address = isDirect ? callee : this.use(callee.address);
    rules.pointer(idOf(address.type), HERE);
    rules.argumentCount(signatureId(signature), checkArray(args, 'the arguments').length, HERE);
    const result = signature.element as Type;
    const fixed = signature.members;
    const { name, isKernel, head, parameters } = isDirect ? callee.convention : conventionOf(signature, callee);
    demand(!isKernel, 'a kernel cannot be called');
    const isLikeCaller = name === this.function.convention.name && (signature === this.function.signature || name.endsWith('tailcc'));
    demand(!mustBeTail || isLikeCaller, "a musttail call must have its caller's calling convention and signature");
    const texts = args.map((argument, index) => {
      this.use(argument, fixed[index]);
      if (isDirect && index < 30 && (callee.constantArguments >> index) & 1) {
        demand(argument instanceof Constant, `argument ${index + 1} of '${callee.text}' must be a constant number`);
      }
      return `${argument.type} ${parameters[index] ?? ''}${argument.text}`;
    });
    return [result, `${head}${types.isVariadic(signature.id) ? signature : result} ${address.text}(${texts.join(', ')})`];
  }
}
