/** Calls of ordinary functions, the function's own entry and its returns. A call may become a jump if nothing is left to do after it. */
import { Attr } from '../../ir/attributes.ts';
import { CallingConvention } from '../../ir/calling-conventions.ts';
import type { IrFunction } from '../../ir/globals.ts';
import { InstFlag as IrFlag, Opcode } from '../../ir/opcodes.ts';
import type { Argument, BasicBlock, Constant, Instruction, Value } from '../../ir/values.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { NO_REG, type Operand, smallImm } from '../../mir/operands.ts';
import { Mode, type Part } from '../calls/assignment.ts';
import { Callee } from '../calls/callee.ts';
import { Caller } from '../calls/caller.ts';
import type { CallPlan } from '../calls/plan.ts';
import { AbiFlag } from '../calls/signature.ts';
import type { Context } from '../context.ts';
import type { Blocks } from './blocks.ts';
import { makesNoCode } from './intrinsics.ts';
import { RARE_PROBABILITY } from './probabilities.ts';
import { Signatures } from './signatures.ts';
import type { StackProtector } from './stack-protector.ts';
import type { Values } from './values.ts';

/** Each predecessor searches the phi of a shared exit block, which would take quadratic time in a huge one. */
const MAX_SEARCHED_PHI = 1024;

export class Calls {
  readonly callee: Callee;
  private readonly caller: Caller;
  private readonly signatures: Signatures;
  private hasConvention = true;

  constructor(
    private readonly context: Context,
    private readonly values: Values,
    private readonly blocks: Blocks,
    private readonly protector: StackProtector,
  ) {
    this.callee = new Callee(context);
    this.caller = new Caller(context);
    this.signatures = new Signatures(context, values.module, values.types);
  }

  enter(fn: IrFunction): void {
    const { values, callee } = this;
    this.hasConvention = !values.hooks?.enter(fn);
    if (!this.hasConvention) return;
    callee.enter(this.signatures.ofFunction(fn));
    for (let i = 0, next = 0; i < values.body.parameterCount; i++) next = values.defineLeaves(i as Argument, callee.arguments, next);
  }

  leave(ret: Instruction): void {
    const { values, callee } = this;
    this.protector.check();
    if (values.body.operandCount(ret) > 0) values.useLeaves(values.body.operand(ret, 0), callee.results);
    if (this.hasConvention) callee.leave();
    else this.context.builder.start(Op.G_RET, 0).add(smallImm(0));
  }

  /** Returns whether the call ended the block, as a tail call. */
  call(call: Instruction): boolean {
    const { values, caller, context } = this;
    const { body } = values;
    const plan = this.signatures.ofCall(body, call);
    const target = this.prepare(call);
    if (body.hasFlag(call, IrFlag.Tail | IrFlag.MustTail) && this.tryTailCall(call, plan, target)) return true;
    const attributes = body.callAttributes(call);
    if (attributes.has(Attr.ReturnsTwice)) context.fn.frame.callsReturnsTwice = true;
    // The callee's own tail calls may move the return address, and then only a frame pointer lets the unwinder find this frame.
    if (plan.convention.guaranteesTailCalls && !attributes.has(Attr.NoUnwind)) context.fn.frame.needsFramePointer = true;
    caller.call(plan, target, attributes.has(Attr.NoUnwind) ? InstFlag.NoUnwind : InstFlag.None);
    caller.receiveResults(plan);
    values.defineLeaves(call, caller.results);
    return false;
  }

  invoke(call: Instruction): void {
    const { values, caller, blocks } = this;
    const { builder, fn, subtarget } = this.context;
    const { body } = values;
    const plan = this.signatures.ofCall(body, call);
    if (body.callAttributes(call).has(Attr.ReturnsTwice)) fn.frame.callsReturnsTwice = true;
    // The unwinder restores only what C preserves, however much more the convention promises.
    const clobbers = subtarget.calls.convention(CallingConvention.C)?.ownClobbers ?? plan.clobbers;
    caller.call(clobbers === plan.clobbers ? plan : { ...plan, clobbers }, this.prepare(call), InstFlag.None);
    const normal = body.successor(blocks.current, 0);
    const isDirect =
      plan.signature.results.length === 0 && body.predecessorCount(normal) === 1 && body.opcode(body.firstInst(normal)) !== Opcode.Phi;
    const next = isDirect ? blocks.of(normal) : blocks.create();
    builder.branch(next);
    fn.graph.setProbability(fn.graph.firstOut(builder.block), 1 - RARE_PROBABILITY);
    fn.graph.addEdge(builder.block, blocks.successor(1), RARE_PROBABILITY);
    if (!isDirect) blocks.begin(next);
    caller.receiveResults(plan);
    values.defineLeaves(call, caller.results);
    if (!isDirect) builder.branch(blocks.of(normal));
  }

  /** Hands the arguments to the caller, and returns the operand for the callee. */
  private prepare(call: Instruction): Operand {
    const { values } = this;
    const { body } = values;
    const { fn } = this.context;
    const objection = body.callAttributes(call).string('dontcall-error');
    if (objection !== undefined) throw fn.error(`this call is forbidden by the callee's 'error' attribute: ${objection}`);
    const count = body.argumentCount(call);
    for (let i = 0; i < count; i++) values.useLeaves(body.operand(call, i), this.caller.arguments);
    values.hooks?.prepareCall(this.caller, body.calledFunction(call));
    const target = values.operand(call, count);
    const leaf = fn.definition(target);
    return fn.opcode(leaf) === Op.G_GLOBAL_VALUE && fn.pool.addressOffset(fn.operand(leaf, 1)) === 0 ? fn.operand(leaf, 1) : target;
  }

  private tryTailCall(call: Instruction, plan: CallPlan, target: Operand): boolean {
    const { values, caller, callee, context } = this;
    const { body } = values;
    if (!this.hasConvention) return false;
    const own = callee.plan;
    const required = body.hasFlag(call, IrFlag.MustTail);
    const guaranteed = plan.convention.guaranteesTailCalls && plan.convention === own.convention;
    if (!required && !guaranteed) {
      if (!context.optimize || this.protector.isActive || body.function.attributes.string('disable-tail-calls') === 'true') return false;
    }
    const reaches = context.subtarget.calls.canJumpTo?.(context.fn, plan.arguments, target, required || guaranteed) ?? true;
    if (!reaches || !this.returnsAfter(call, plan) || !this.canReuseFrame(plan, required, guaranteed)) {
      if (required) throw context.fn.error("this 'musttail' call cannot be made a tail call");
      return false;
    }
    this.protector.check();
    if (required && own.signature.variadic) {
      own.arguments.variadicRegisters.forEach((register, i) => void caller.forward(register, callee.variadicValues[i]));
    }
    if (plan.arguments.stackBytes > 0) callee.surrenderStackArguments();
    caller.tailCall(plan, target, guaranteed ? own.arguments.poppedBytes - plan.arguments.poppedBytes : 0, callee.resultAddress);
    if (body.successorCount(this.blocks.current) > 0) this.blocks.droppedEdge = true;
    return true;
  }

  /** Whether the function does nothing after `call` but return what that leaves behind, perhaps by way of a shared exit block. */
  private returnsAfter(call: Instruction, plan: CallPlan): boolean {
    const { body, module } = this.values;
    const from = body.block(call);
    let end = this.skipIdle(call + 1);
    const shared = body.opcode(end) === Opcode.Br;
    if (shared) end = this.skipIdle(body.firstInst(body.successor(from, 0)));
    if (body.opcode(end) !== Opcode.Ret) return false;
    let value = body.operandCount(end) === 0 ? undefined : this.withoutCasts(body.operand(end, 0));
    if (shared && value !== undefined) value = this.withoutCasts(this.arriving(value, from, body.block(end)));
    if (value === call) return this.returnsAlike(plan);
    const isUnspecified = value === undefined || (value < 0 && module.constants.isUndefined(value as Constant));
    return isUnspecified && !plan.resultsInMemory && !plan.results.mustBeRead && !this.callee.plan.results.mustBeRead;
  }

  /** The first instruction from `start` on that does any work. */
  private skipIdle(start: number): Instruction {
    const { body } = this.values;
    for (let inst = start as Instruction; ; inst++) {
      const opcode = body.opcode(inst);
      const isIdle = opcode === Opcode.Call ? makesNoCode(body.calledFunction(inst)) : opcode === Opcode.Phi || opcode === Opcode.BitCast;
      if (!isIdle) return inst;
    }
  }

  private withoutCasts(value: Value): Value {
    const { body } = this.values;
    let source = value as Instruction;
    while (source >= 0 && body.opcode(source) === Opcode.BitCast && body.type(source) === body.type(body.operand(source, 0))) {
      source = body.operand(source, 0) as Instruction;
    }
    return source;
  }

  /** What `value` is in block `to` when control comes from `from`. */
  private arriving(value: Value, from: BasicBlock, to: BasicBlock): Value {
    const { body } = this.values;
    const phi = value as Instruction;
    if (phi < 0 || body.opcode(phi) !== Opcode.Phi || body.block(phi) !== to || body.operandCount(phi) > MAX_SEARCHED_PHI) return value;
    let index = 0;
    while (body.incomingBlock(phi, index) !== from) index++;
    return body.operand(phi, index);
  }

  /** Whether the callee leaves its results just as this function must. */
  private returnsAlike(plan: CallPlan): boolean {
    const own = this.callee.plan;
    if (own.resultsInMemory || plan.resultsInMemory) return own.resultsInMemory === plan.resultsInMemory;
    return own.results.passings.every(({ value, parts }, i) => {
      const other = plan.results.passings[i];
      const promised = value.flags & (AbiFlag.SignExt | AbiFlag.ZeroExt);
      return (other.value.flags & promised) === promised && parts.every((part, j) => part.reg === other.parts[j].reg);
    });
  }

  private canReuseFrame(plan: CallPlan, required: boolean, guaranteed: boolean): boolean {
    const { plan: own, resultAddress } = this.callee;
    if (plan.clobbers !== own.clobbers || plan.convention.ownClobbers !== own.convention.ownClobbers) return false;
    if (resultAddress !== NO_REG && own.convention.structReturnRegister !== NO_REG && !required) {
      const passed = plan.structReturn >= 0 && !plan.resultsInMemory && this.caller.arguments.get(plan.structReturn) === resultAddress;
      if (!passed && !(own.resultsInMemory && plan.resultsInMemory)) return false;
    }
    for (const { mode } of plan.arguments.passings)
      if (mode === Mode.Indirect || (mode === Mode.Block && !required && !guaranteed)) return false;
    // The function's own arguments may be less aligned than these must be.
    const { stackAlignment } = this.context.subtarget.calls;
    const isOverAligned = (part: Part): boolean => part.reg === NO_REG && part.alignment > stackAlignment;
    if (!required && !guaranteed && plan.arguments.stackBytes > 0 && plan.arguments.passings.some(({ parts }) => parts.some(isOverAligned)))
      return false;
    return (
      guaranteed || (plan.arguments.stackBytes <= own.arguments.stackBytes && plan.arguments.poppedBytes === own.arguments.poppedBytes)
    );
  }
}
