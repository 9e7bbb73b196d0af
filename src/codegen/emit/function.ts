/** Writes a function that has been laid out. Each block's label is its number. */
import type { Body } from '../../ir/body.ts';
import { type MetadataId, NO_METADATA } from '../../ir/metadata.ts';
import type { Instruction } from '../../ir/values.ts';
import { type Label, McInst } from '../../mc/inst.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import type { CodeStreamer } from '../../mc/streamer.ts';
import type { SymbolId } from '../../mc/symbols.ts';
import { BlockFlag } from '../../mir/flow-graph.ts';
import type { Clauses, MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type Block,
  type Inst,
  NO_BLOCK,
  NO_INST,
  type Operand,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  smallImmValue,
} from '../../mir/operands.ts';
import { AddressKind } from '../../mir/pool.ts';
import { Cfi } from '../../object/frames.ts';
import { EpochMap } from '../../support/arrays.ts';
import type { Context } from '../context.ts';
import type { FunctionOutput } from './output.ts';
import type { Expansion } from './rules.ts';

const NO_SYMBOL = -1 as SymbolId;

export class FunctionEmitter implements Expansion {
  readonly fn: MachineFunction;
  readonly code: CodeStreamer;
  readonly mc = new McInst();
  private readonly constantSymbols = new EpochMap(NO_SYMBOL);
  private readonly tableSymbols = new EpochMap(NO_SYMBOL);
  /** An epilogue has changed the unwind state, which the code after it needs back. */
  private stateRemembered = false;

  constructor(
    private readonly context: Context,
    private readonly body: Body,
    private readonly output: FunctionOutput,
  ) {
    this.fn = context.fn;
    this.code = output.code;
  }

  run(): void {
    const { fn, code } = this;
    const { graph } = fn;
    const { loopAlignment, maxLoopPadding } = this.context.subtarget.branches;
    this.constantSymbols.clear();
    this.tableSymbols.clear();
    this.output.beginFunction(this.body.function, graph.blockCount);
    const blockSymbols = fn.blockSymbols.length > 0 ? this.symbolsByBlock() : undefined;
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      if (graph.hasFlag(block, BlockFlag.Aligned)) code.align(loopAlignment, maxLoopPadding);
      code.bind(labelOf(block));
      if (blockSymbols) for (const symbol of blockSymbols.get(block) ?? []) code.define(symbol);
      this.emitBlock(block);
    }
    this.context.subtarget.emission.endFunction?.(this);
    this.output.endFunction(fn.exceptions);
  }

  addOperand(operand: Operand): void {
    switch (operandKind(operand)) {
      case OperandKind.Reg:
        this.mc.reg(operand as Reg);
        break;
      case OperandKind.Imm:
        this.mc.imm(smallImmValue(operand));
        break;
      case OperandKind.Block:
        this.mc.label(payloadOf(operand) as Label);
        break;
      case OperandKind.Address:
        this.mc.symbol(this.symbolOf(operand), this.fn.pool.addressOffset(operand), this.fn.pool.addressVariant(operand));
        break;
      case OperandKind.WideImm:
        this.mc.imm(this.fn.pool.lowWord(operand), this.fn.pool.highWord(operand));
        break;
      default:
        throw new Error('an operand has no encoding');
    }
  }

  private emitBlock(block: Block): void {
    const { fn, mc } = this;
    const { instructions, emission } = this.context.subtarget;
    const { hasLines } = this.output;
    if (hasLines && block !== fn.graph.firstBlock()) this.locateBlock(block);
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      const opcode = fn.opcode(inst);
      if (opcode < FIRST_TARGET_OPCODE) {
        this.emitGeneric(inst);
        continue;
      }
      if (hasLines) this.output.locate(this.locationOf(inst));
      const traits = fn.traits(inst);
      if (traits & Trait.Call && fn.exceptions) this.noteCallSite(block, inst);
      if (traits & Trait.Pseudo) emission.expandPseudo(this, inst);
      else {
        mc.start(opcode);
        const count = instructions.shape(opcode).classes.length;
        for (let i = 0; i < count; i++) this.addOperand(fn.operand(inst, i));
        this.code.instruction(mc);
      }
    }
    if (this.stateRemembered) this.code.cfi(Cfi.RestoreState, 0, 0);
    this.stateRemembered = false;
  }

  /** Code without a location of its own must not seem to belong to whichever block lies before it. */
  private locateBlock(block: Block): void {
    let inst = this.fn.firstInst(block);
    while (inst !== NO_INST && (this.fn.opcode(inst) < FIRST_TARGET_OPCODE || this.locationOf(inst) === NO_METADATA))
      inst = this.fn.instAfter(inst);
    if (inst !== NO_INST) this.output.locate(this.locationOf(inst));
  }

  private locationOf(inst: Inst): MetadataId {
    const origin = this.fn.origin(inst);
    return origin < 0 ? NO_METADATA : this.body.debugLocation(origin as Instruction);
  }

  private emitGeneric(inst: Inst): void {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    if (opcode === Op.CFI) {
      const operation: Cfi = smallImmValue(fn.operand(inst, 0));
      if (operation === Cfi.RememberState) {
        if (fn.blockOf(inst) === fn.graph.lastBlock()) return;
        this.stateRemembered = true;
      }
      this.code.cfi(operation, smallImmValue(fn.operand(inst, 1)), fn.pool.immValue(fn.operand(inst, 2)));
    } else if (opcode === Op.INLINE_ASM) this.emitAssembly(inst);
    else if (opcode !== Op.G_UNREACHABLE && opcode !== Op.IMPLICIT_DEF) {
      throw new Error(`${Op[opcode]} has no encoding`);
    }
  }

  private emitAssembly(inst: Inst): void {
    const { fn, mc, output } = this;
    const { template, shape } = fn.inlineAsms[smallImmValue(fn.operand(inst, fn.defCount(inst)))];
    if (template === '') return;
    if (output.hasLines) output.locate(this.locationOf(inst));
    const operand = (index: number): McInst => {
      const regClass = shape.classes[index] as RegClass;
      mc.start(Op.INLINE_ASM);
      this.addOperand(regClass < 0 ? fn.operand(inst, index) : this.context.subtarget.registers.view(fn.reg(inst, index), regClass));
      return mc;
    };
    output.inlineAssembly({ template, operand, location: fn.origins.location(fn.origin(inst)) });
  }

  private noteCallSite(block: Block, call: Inst): void {
    const { fn } = this;
    const pad = fn.unwindingCall(block) === call ? fn.landingPadOf(block) : NO_BLOCK;
    if (pad === NO_BLOCK) this.output.unwindToCaller();
    else this.output.unwindTo(labelOf(pad), fn.exceptions?.pads.get(pad) as Clauses);
  }

  private symbolOf(address: Operand): SymbolId {
    const { pool, graph } = this.fn;
    const kind = pool.addressKind(address);
    const index = pool.addressTarget(address);
    if (kind === AddressKind.Symbol) return index as SymbolId;
    const known = kind === AddressKind.Constant ? this.constantSymbols : this.tableSymbols;
    if (known.get(index) !== NO_SYMBOL) return known.get(index);
    if (kind === AddressKind.Constant) known.set(index, this.output.constant(pool.constants[index].bytes, pool.constants[index].alignment));
    else {
      const targets = pool.jumpTables[index].map((edge) => labelOf(graph.to(edge)));
      known.set(index, this.output.jumpTable(targets, this.context.subtarget.emission.jumpTableKind));
    }
    return known.get(index);
  }

  private symbolsByBlock(): Map<Block, SymbolId[]> {
    const symbols = new Map<Block, SymbolId[]>();
    for (const { block, symbol } of this.fn.blockSymbols) symbols.set(block, [...(symbols.get(block) ?? []), symbol]);
    return symbols;
  }
}

function labelOf(block: Block): Label {
  return block as number as Label;
}
