/** The plans for IR functions and calls. Planning is slow next to translating, so each distinct signature is planned once. */
import { Attr, type AttributeSet } from '../../ir/attributes.ts';
import type { Body } from '../../ir/body.ts';
import type { CallingConvention } from '../../ir/calling-conventions.ts';
import type { IrFunction } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import { type Type as IrType, NO_TYPE, TypeKind, VOID } from '../../ir/types.ts';
import type { Instruction } from '../../ir/values.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { type CallPlan, planCall } from '../calls/plan.ts';
import { AbiFlag, type AbiValue, type Signature } from '../calls/signature.ts';
import type { Context } from '../context.ts';
import type { Subtarget } from '../target.ts';
import { requirePlainPointer } from './addresses.ts';
import type { TypeLowering } from './types.ts';

/** A trie over the numbers that tell signatures apart. */
class PlanNode {
  plan: CallPlan | undefined = undefined;
  private children: Map<number, PlanNode> | undefined = undefined;

  child(key: number): PlanNode {
    this.children ??= new Map();
    let child = this.children.get(key);
    if (!child) {
      child = new PlanNode();
      this.children.set(key, child);
    }
    return child;
  }
}

const FLAGS: readonly (readonly [Attr, AbiFlag])[] = [
  [Attr.SignExt, AbiFlag.SignExt],
  [Attr.ZeroExt, AbiFlag.ZeroExt],
  [Attr.InReg, AbiFlag.InReg],
  [Attr.ByVal, AbiFlag.ByVal],
  [Attr.StructRet, AbiFlag.StructRet],
  [Attr.Nest, AbiFlag.Nest],
];

const UNSUPPORTED: readonly (readonly [Attr, string])[] = [
  [Attr.InAlloca, 'inalloca'],
  [Attr.Preallocated, 'preallocated'],
  [Attr.SwiftSelf, 'swiftself'],
  [Attr.SwiftAsync, 'swiftasync'],
  [Attr.SwiftError, 'swifterror'],
];

/** The byte counts of calls and returns are small immediates. */
const MAX_STACK_BYTES = 2 ** 26 - 64;

interface Parameter {
  readonly type: IrType;
  readonly attributes: AttributeSet;
}

export class Signatures {
  private readonly roots = new Map<Subtarget, PlanNode>();
  /** The subtarget of the last function that was entered, to which the next two belong. */
  private subtarget: Subtarget | undefined = undefined;
  private root = new PlanNode();
  private readonly byFunction = new Map<IrFunction, CallPlan>();
  private readonly flagsBySet = new Map<AttributeSet, AbiFlag>();

  constructor(
    private readonly context: Context,
    private readonly module: Module,
    private readonly types: TypeLowering,
  ) {}

  ofFunction(fn: IrFunction): CallPlan {
    if (this.subtarget !== this.context.subtarget) this.changeSubtarget();
    let plan = this.byFunction.get(fn);
    if (plan === undefined) {
      plan = this.findFunction(fn);
      this.byFunction.set(fn, plan);
    }
    return plan;
  }

  ofCall(body: Body, call: Instruction): CallPlan {
    const callee = body.calledFunction(call);
    return callee !== undefined && body.callsAsDeclared(call, callee) ? this.ofFunction(callee) : this.findCall(body, call);
  }

  private changeSubtarget(): void {
    this.subtarget = this.context.subtarget;
    this.root = this.roots.get(this.subtarget) ?? new PlanNode();
    this.roots.set(this.subtarget, this.root);
    this.byFunction.clear();
  }

  private findFunction(fn: IrFunction): CallPlan {
    const { valueType, callingConvention, returnAttributes, parameterAttributes } = fn;
    let node = this.start(valueType, callingConvention, returnAttributes);
    for (let i = 0; i < parameterAttributes.length; i++) node = this.step(node, i, parameterAttributes[i]);
    if (node.plan) return node.plan;
    const parameters = this.module.types.parameters(valueType).map((type, i) => ({ type, attributes: parameterAttributes[i] }));
    node.plan = this.plan(valueType, callingConvention, returnAttributes, parameters);
    return node.plan;
  }

  private findCall(body: Body, call: Instruction): CallPlan {
    const signature = body.signature(call);
    const named = this.module.types.count(signature);
    const count = body.argumentCount(call);
    let node = this.start(signature, body.callingConvention(call), body.returnAttributes(call));
    for (let i = 0; i < count; i++) {
      if (i >= named) node = node.child(body.type(body.operand(call, i)));
      node = this.step(node, i, body.argumentAttributes(call, i));
    }
    node.plan ??= this.planCallSite(body, call);
    return node.plan;
  }

  private planCallSite(body: Body, call: Instruction): CallPlan {
    const parameters: Parameter[] = [];
    for (let i = 0; i < body.argumentCount(call); i++) {
      parameters.push({ type: body.type(body.operand(call, i)), attributes: body.argumentAttributes(call, i) });
    }
    return this.plan(body.signature(call), body.callingConvention(call), body.returnAttributes(call), parameters);
  }

  private start(signature: IrType, convention: CallingConvention, returnAttributes: AttributeSet): PlanNode {
    return this.step(this.root.child(signature * 1024 + convention), -1, returnAttributes);
  }

  /** Positions are negative keys, and so differ from the types of variadic arguments. */
  private step(node: PlanNode, position: number, attributes: AttributeSet): PlanNode {
    if (attributes.id === 0 || (this.flags(attributes) === AbiFlag.None && attributes.stackAlignment === 0)) return node;
    return node.child(-2 - position).child(attributes.id);
  }

  private flags(attributes: AttributeSet): AbiFlag {
    let flags = this.flagsBySet.get(attributes);
    if (flags === undefined) {
      const unsupported = UNSUPPORTED.find(([attribute]) => attributes.has(attribute));
      if (unsupported) throw this.context.fn.error(`the attribute '${unsupported[1]}' is not supported`);
      flags = FLAGS.reduce((all, [attribute, flag]) => (attributes.has(attribute) ? all | flag : all), AbiFlag.None);
      this.flagsBySet.set(attributes, flags);
    }
    return flags;
  }

  private plan(type: IrType, convention: CallingConvention, returnAttributes: AttributeSet, parameters: readonly Parameter[]): CallPlan {
    const { types, layout } = this.module;
    const result = types.returnType(type);
    const args: AbiValue[] = [];
    const results: AbiValue[] = [];
    for (let i = 0; i < parameters.length; i++)
      this.addLeaves(args, parameters[i], i, i < types.count(type) ? AbiFlag.None : AbiFlag.Variadic);
    this.addLeaves(results, { type: result, attributes: returnAttributes }, 0, AbiFlag.None);
    const signature: Signature = {
      convention,
      variadic: types.isVariadic(type),
      arguments: args,
      results,
      resultBytes: result === VOID ? 0 : layout.allocSize(result),
      // llc counts on the preferred alignment, with instructions that fault without it.
      resultAlignment: result === VOID ? 1 : layout.preferredAlignment(result),
    };
    try {
      const plan = planCall(this.context.subtarget, signature);
      if (plan.arguments.stackBytes > MAX_STACK_BYTES) throw new CompileError('the arguments of a call may take at most 64 MiB of stack');
      return plan;
    } catch (error) {
      throw error instanceof CompileError ? this.context.fn.error(error.message) : error;
    }
  }

  private addLeaves(out: AbiValue[], { type, attributes }: Parameter, argument: number, extra: AbiFlag): void {
    const { types, layout } = this.module;
    const kind = types.kind(type);
    let flags =
      this.flags(attributes) | extra | (kind === TypeKind.Array ? AbiFlag.InArray : kind === TypeKind.Struct ? AbiFlag.InStruct : 0);
    if (kind === TypeKind.Array && types.kind(types.element(type)) === TypeKind.Integer) flags |= AbiFlag.InIntegerArray;
    const block = flags & AbiFlag.ByVal ? attributes.type : undefined;
    if (block !== undefined) requirePlainPointer(this.context, this.module, type, "'byval'");
    if (block === NO_TYPE) throw this.context.fn.error("'byval' needs a type");
    if (block !== undefined && attributes.alignment === 0) flags |= AbiFlag.DefaultAlignment;
    for (const leaf of this.types.leaves(type)) {
      out.push({
        type: leaf.type,
        flags: types.lanes(leaf.irType) === 1 ? flags | AbiFlag.OneLane : flags,
        argument,
        offset: leaf.offset,
        alignment: block === undefined ? layout.alignment(type) : attributes.alignment || layout.alignment(block),
        stackAlignment: attributes.stackAlignment,
        blockBytes: block === undefined ? 0 : layout.allocSize(block),
      });
    }
  }
}
