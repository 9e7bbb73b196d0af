/**
 * Translates a function from IR to generic machine IR, in one walk over its reachable blocks, dominators first.
 * This file dispatches on opcodes; its neighbours each know one kind of instruction. Origins are IR instruction ids.
 */
import type { Body } from '../../ir/body.ts';
import { ConstantKind } from '../../ir/constants.ts';
import type { IrFunction } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import { Opcode } from '../../ir/opcodes.ts';
import type { BasicBlock, Constant, Instruction } from '../../ir/values.ts';
import { BlockFlag } from '../../mir/flow-graph.ts';
import { Op } from '../../mir/opcodes.ts';
import { NO_BLOCK, type Reg } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { IntList, times } from '../../support/arrays.ts';
import { HelperCalls } from '../calls/helpers.ts';
import type { Context } from '../context.ts';
import type { GlobalSymbols } from '../emit/symbols.ts';
import { requirePlainPointer } from './addresses.ts';
import { Blocks } from './blocks.ts';
import { Branches } from './branches.ts';
import { Calls } from './calls.ts';
import { Exceptions } from './exceptions.ts';
import { mergeIndirectBranches } from './indirect-branches.ts';
import { translateInlineAsm } from './inline-asm.ts';
import { IntrinsicCall } from './intrinsic-call.ts';
import { Intrinsics } from './intrinsics.ts';
import { MemoryAccesses } from './memory.ts';
import { expandMemoryComparison } from './memory-comparisons.ts';
import { Operations } from './operations.ts';
import { Probabilities } from './probabilities.ts';
import { StackProtector } from './stack-protector.ts';
import { translateSwitch } from './switches.ts';
import { Values } from './values.ts';

export class Translator {
  private readonly values: Values;
  private readonly operations: Operations;
  private readonly accesses: MemoryAccesses;
  private readonly blocks: Blocks;
  private readonly probabilities: Probabilities;
  private readonly branches: Branches;
  private readonly protector: StackProtector;
  private readonly calls: Calls;
  private readonly exceptions: Exceptions;
  private readonly intrinsics: Intrinsics;
  private readonly leaves = new IntList<Reg>();
  private indirectBranches = 0;

  constructor(
    private readonly context: Context,
    module: Module,
    symbols: GlobalSymbols,
  ) {
    const evaluate = (expression: Constant): Reg => this.operations.compute(expression, module.constants.expression(expression).opcode);
    const values = new Values(module, symbols, context.builder, evaluate);
    const helpers = new HelperCalls(context);
    values.hooks = context.subtarget.translation.createHooks?.(context, values);
    this.values = values;
    this.operations = new Operations(context, values);
    this.accesses = new MemoryAccesses(context, values, this.operations);
    this.blocks = new Blocks(values);
    this.probabilities = new Probabilities(values);
    this.branches = new Branches(context, values, this.blocks, this.probabilities);
    this.protector = new StackProtector(context, this.blocks, helpers);
    this.calls = new Calls(context, values, this.blocks, this.protector);
    this.exceptions = new Exceptions(context, values, helpers);
    this.intrinsics = new Intrinsics(
      new IntrinsicCall(context, values, this.operations, this.accesses, this.exceptions, this.calls.callee, helpers, this.blocks),
    );
  }

  /** Fills the context's function, which is empty, from the loaded body of `source`. */
  translate(source: IrFunction, body: Body): void {
    const { context, blocks } = this;
    const { fn } = context;
    this.values.reset(body);
    this.operations.reset();
    this.probabilities.reset(body, context.optimize);
    this.indirectBranches = 0;
    blocks.reset(body);
    blocks.begin(blocks.of(0 as BasicBlock));
    this.calls.enter(source);
    this.protector.enter(body);

    const { order } = body.dominators;
    if (!context.optimize && dominatorsComeFirst(body)) {
      for (let block = 0; block < body.blockCount; block++) if (order.isReachable(block)) this.translateBlock(body, block as BasicBlock);
    } else for (let i = 0; i < order.length; i++) this.translateBlock(body, order.at(i) as BasicBlock);

    this.protector.finish();
    if (source.addressedBlocks.length > 0) this.nameAddressedBlocks(source, body);
    blocks.finish();
    this.values.hooks?.finish();
    if (this.indirectBranches > 1) mergeIndirectBranches(context, blocks.order);
    if (fn.exceptions?.pads.size === 0) fn.exceptions = undefined;
    fn.currentOrigin = -1;
  }

  private translateBlock(body: Body, block: BasicBlock): void {
    const { values, blocks, accesses } = this;
    const { fn, builder } = this.context;
    blocks.current = block;
    if (block !== 0) blocks.begin(blocks.of(block));
    const end = body.terminator(block);
    for (let inst = body.firstInst(block); inst <= end; inst++) {
      const opcode = body.opcode(inst);
      fn.currentOrigin = inst;
      switch (opcode) {
        case Opcode.Load:
          accesses.load(inst);
          break;
        case Opcode.Store:
          accesses.store(inst);
          break;
        case Opcode.Br:
          builder.branch(blocks.successor(0));
          break;
        case Opcode.CondBr:
          this.branches.translate(inst);
          break;
        case Opcode.Call:
          if (!this.translateSpecialCall(body, inst) && this.calls.call(inst)) return;
          break;
        case Opcode.Phi:
          blocks.startPhi(inst);
          break;
        case Opcode.Alloca:
          accesses.alloca(inst);
          if (this.protector.isActive) this.protector.noteLocal(body, inst, values.use(inst));
          break;
        case Opcode.Ret:
          this.calls.leave(inst);
          break;
        default:
          if (computesOneRegister(opcode) && values.typeOf(inst) !== Type.None) values.define(inst, this.operations.compute(inst, opcode));
          else this.translateUncommon(body, inst, opcode);
      }
    }
  }

  /** Returns false for a call of an ordinary function. */
  private translateSpecialCall(body: Body, call: Instruction): boolean {
    const callee = body.callee(call) as Constant;
    if (callee >= 0) return false;
    const declaration = body.calledFunction(call);
    const { constants } = body.module;
    if (declaration === undefined) {
      if (constants.kind(callee) !== ConstantKind.InlineAsm) return false;
      translateInlineAsm(this.context, this.values, this.blocks, call, constants.inlineAsm(callee));
    } else if (declaration.intrinsic !== '') this.intrinsics.translate(call, declaration);
    else return this.context.optimize && expandMemoryComparison(this.context, this.values, call, declaration);
    return true;
  }

  private translateUncommon(body: Body, inst: Instruction, opcode: Opcode): void {
    const { context, blocks, accesses } = this;
    switch (opcode) {
      case Opcode.Switch:
        translateSwitch(context, this.values, blocks, inst, this.probabilities.ofSuccessors(inst));
        break;
      case Opcode.Unreachable:
        context.builder.start(Op.G_UNREACHABLE, 0);
        break;
      case Opcode.IndirectBr:
        this.branchIndirectly(inst);
        break;
      case Opcode.Invoke:
      case Opcode.CallBr:
        if (this.translateSpecialCall(body, inst)) {
          // Inline assembly has ended the block itself, and an intrinsic cannot unwind.
          if (body.calledFunction(inst) === undefined) break;
          context.builder.branch(blocks.successor(0));
          blocks.droppedEdge = true;
        } else if (opcode === Opcode.Invoke) {
          this.exceptions.beforeInvoke();
          this.calls.invoke(inst);
        } else throw context.fn.error("'callbr' must call inline assembly");
        break;
      case Opcode.LandingPad:
        this.exceptions.landingPad(inst);
        break;
      case Opcode.Resume:
        this.exceptions.resume(inst);
        break;
      case Opcode.Fence:
        accesses.fence(inst);
        break;
      case Opcode.CmpXchg:
        accesses.compareAndExchange(inst);
        break;
      case Opcode.AtomicRmw:
        accesses.readModifyWrite(inst);
        break;
      case Opcode.VaArg:
        this.readVariadicArgument(body, inst);
        break;
      case Opcode.ExtractValue:
      case Opcode.InsertValue:
        this.accessMember(body, inst, opcode);
        break;
      default:
        this.translateByLeaf(body, inst, opcode);
    }
  }

  private branchIndirectly(inst: Instruction): void {
    const { builder, fn } = this.context;
    const weights = this.probabilities.ofSuccessors(inst);
    if (weights.length === 0) {
      builder.start(Op.G_UNREACHABLE, 0);
      return;
    }
    const total = weights.reduce((sum, weight) => sum + weight);
    const address = this.values.operand(inst, 0);
    builder.start(Op.G_BRINDIRECT, 0).add(address);
    for (let i = 0; i < weights.length; i++) fn.graph.addEdge(builder.block, this.blocks.successor(i), weights[i] / total);
    fn.graph.setFlag(builder.block, BlockFlag.BranchesIndirectly);
    this.indirectBranches++;
  }

  /** Nothing jumps to an unreachable block, so any address will do for it. */
  private nameAddressedBlocks(source: IrFunction, body: Body): void {
    const { fn } = this.context;
    for (const [i, symbol] of this.values.symbols.addressedBlocks(source).entries()) {
      const block = this.blocks.of(body.addressedBlocks.get(i));
      fn.blockSymbols.push({ symbol: symbol.id, block: block === NO_BLOCK ? fn.graph.firstBlock() : block });
    }
  }

  private readVariadicArgument(body: Body, inst: Instruction): void {
    const { builder, fn, subtarget } = this.context;
    requirePlainPointer(this.context, body.module, body.type(body.operand(inst, 0)), "'va_arg'");
    const type = this.values.typeOf(inst);
    const value = type === Type.None ? undefined : subtarget.calls.variadic.next(builder, this.values.operand(inst, 0), type);
    if (value === undefined) throw fn.error(`'va_arg' cannot read a value of type '${body.module.types.format(body.type(inst))}'`);
    this.values.define(inst, value);
  }

  private accessMember(body: Body, inst: Instruction, opcode: Opcode): void {
    const { values, leaves } = this;
    const aggregate = body.operand(inst, 0);
    let type = body.type(aggregate);
    let first = 0;
    for (let i = 0; i < body.immediateCount(inst); i++) {
      first += values.types.leavesBefore(type, body.immediate(inst, i));
      type = body.module.types.member(type, body.immediate(inst, i));
    }
    if (opcode === Opcode.ExtractValue && aggregate >= 0) {
      values.defineMember(inst, aggregate as Instruction, first);
      return;
    }
    leaves.clear();
    values.useLeaves(aggregate, leaves);
    if (opcode === Opcode.InsertValue) {
      const count = leaves.length;
      values.useLeaves(body.operand(inst, 1), leaves);
      for (let i = count; i < leaves.length; i++) leaves.set(first + i - count, leaves.get(i));
    }
    values.defineLeaves(inst, leaves, opcode === Opcode.InsertValue ? 0 : first);
  }

  /** `select` and `freeze` of an aggregate. */
  private translateByLeaf(body: Body, inst: Instruction, opcode: Opcode): void {
    const { values, leaves } = this;
    const { builder } = this.context;
    const count = values.types.leaves(body.type(inst)).length;
    leaves.clear();
    for (let i = 0; i < body.operandCount(inst); i++) values.useLeaves(body.operand(inst, i), leaves);
    const results = times(count, (i) =>
      opcode === Opcode.Select
        ? builder.select(leaves.get(0), leaves.get(1 + i), leaves.get(1 + count + i))
        : builder.unary(Op.G_FREEZE, leaves.get(i)),
    );
    values.defineAll(inst, results);
  }
}

/** Whether `Operations` knows the opcode. */
function computesOneRegister(opcode: Opcode): boolean {
  if (opcode >= Opcode.Add && opcode <= Opcode.Select) return true;
  return opcode === Opcode.GetElementPtr || (opcode >= Opcode.ExtractElement && opcode <= Opcode.ShuffleVector);
}

function dominatorsComeFirst({ blockCount, dominators }: Body): boolean {
  for (let block = 1; block < blockCount; block++) {
    if (dominators.isReachable(block) && dominators.immediateDominator(block) > block) return false;
  }
  return true;
}
