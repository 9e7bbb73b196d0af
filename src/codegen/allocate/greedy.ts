/** The allocator for optimised code. Its steps each have a file; this one runs them and writes the result into the code. */
import type { Shape } from '../../mc/instructions.ts';
import type { RegClass } from '../../mc/registers.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type FrameObject, type Inst, isVirtual, NO_INST, NO_REG, type Reg, wholeReg } from '../../mir/operands.ts';
import { Heap } from '../../support/heap.ts';
import type { Context } from '../context.ts';
import { Assigner, soleOperand } from './assign.ts';
import type { Homes } from './homes.ts';
import { Liveness } from './liveness.ts';
import { MoveSchedule, Step } from './move-schedule.ts';
import { Occupancy } from './occupancy.ts';
import type { AllocationOrders } from './orders.ts';
import { type Piece, Pieces } from './pieces.ts';
import { Positions } from './positions.ts';
import { makeRoomEverywhere, tooFewRegisters } from './stand-ins.ts';
import { Transfers } from './transfers.ts';
import { UseFlag } from './uses.ts';
import { isCommutable, isRematerializable, operandIn } from './values.ts';
import { Webs } from './webs.ts';

export class GreedyAllocator {
  private readonly fn: MachineFunction;
  private readonly positions = new Positions();
  private readonly occupancy = new Occupancy();
  private readonly liveness: Liveness;
  private readonly webs: Webs;
  private readonly pieces: Pieces;
  private readonly assigner: Assigner;
  private readonly schedule: MoveSchedule;
  private readonly transfers: Transfers;
  private readonly byStart = new Heap<Reg>();
  private readonly byEnd = new Heap<FrameObject>();

  constructor(
    private readonly context: Context,
    private readonly homes: Homes,
  ) {
    const { fn, flow, builder } = context;
    const { positions, occupancy } = this;
    this.fn = fn;
    this.liveness = new Liveness(fn, positions, occupancy);
    this.webs = new Webs(fn, positions, this.liveness);
    this.pieces = new Pieces(fn, this.liveness, this.webs);
    this.assigner = new Assigner(fn, positions, occupancy, this.webs, this.pieces);
    this.schedule = new MoveSchedule(builder, positions, occupancy, homes);
    this.transfers = new Transfers(fn, flow, positions, this.liveness, this.webs, this.pieces, this.schedule);
  }

  allocate(orders: AllocationOrders): void {
    const { fn, pieces, liveness } = this;
    const { subtarget } = this.context;
    const listsUnits = !subtarget.allocation.hasManyRegisters;
    if (this.assignRegisters(orders, listsUnits) !== NO_INST) {
      makeRoomEverywhere(this.context);
      const stuck = this.assignRegisters(orders, listsUnits);
      if (stuck !== NO_INST) throw tooFewRegisters(fn, stuck);
    }
    if (listsUnits) this.occupancy.listUsedUnits(fn.frame.usedUnits);

    if (!fn.frame.callsReturnsTwice) this.shareSlots();
    this.schedule.reset(orders, subtarget.allocation);
    this.transfers.run(this.assigner.splitWebs);
    for (let piece = 0 as Piece; piece < pieces.count; piece++) if (pieces.reg(piece) !== NO_REG) this.rewriteUses(piece);
    this.rewriteStackUses();
    for (let i = 0; i < liveness.tiedPositions.length; i++) this.satisfyTies(liveness.tiedPositions.get(i));
    for (let i = 0; i < liveness.phis.length; i++) fn.erase(liveness.phis.get(i));
    this.schedule.insertAll();
    this.eraseUnusedDefinitions();
  }

  /** Changes no instruction, so it can be tried again. Returns the one at which registers ran out, or `NO_INST`. */
  private assignRegisters(orders: AllocationOrders, listsUnits: boolean): Inst {
    const { flow, subtarget } = this.context;
    flow.update();
    this.positions.number(this.fn, flow);
    this.occupancy.reset(orders.registers, this.positions.count * 2);
    this.liveness.compute(orders, listsUnits);
    this.webs.build(flow);
    this.pieces.build();
    return this.assigner.run(orders, subtarget.allocation);
  }

  /** A slot serves one web after another, as far as their extents allow. */
  private shareSlots(): void {
    const { fn, pieces, byStart, byEnd, homes } = this;
    const { splitWebs } = this.assigner;
    if (splitWebs.length < 2) return;
    for (let i = 0; i < splitWebs.length; i++) {
      const web = splitWebs.get(i);
      if (!isRematerializable(fn, web)) byStart.push(web, -pieces.start(pieces.whole(web)));
    }
    const freeBySize: FrameObject[][] = [];
    while (byStart.length > 0) {
      const web = byStart.pop();
      while (byEnd.length > 0 && -byEnd.topPriority() < pieces.start(pieces.whole(web))) {
        const slot = byEnd.pop();
        freeBySize[fn.frame.size(slot)] ??= [];
        freeBySize[fn.frame.size(slot)].push(slot);
      }
      const free = freeBySize[fn.machine.registers.classTable(fn.regClass(web)).spillBytes]?.pop();
      if (free !== undefined) homes.share(web, free);
      byEnd.push(homes.slot(web), -pieces.end(pieces.whole(web)));
    }
    byEnd.length = 0;
  }

  private rewriteUses(piece: Piece): void {
    const { fn, pieces, webs } = this;
    const web = pieces.web(piece);
    const place = pieces.reg(piece);
    for (let use = pieces.firstUse(piece), limit = pieces.useLimit(piece); use < limit; use++) {
      const inst = this.positions.inst(pieces.uses.position(use));
      const shape = fn.shape(inst);
      for (let i = fn.operandCount(inst) - 1; i >= 0; i--) {
        const operand = fn.operand(inst, i);
        if (isVirtual(operand) && webs.of(wholeReg(operand)) === web) fn.setOperand(inst, i, operandIn(fn, inst, shape, i, place));
      }
    }
  }

  /** Leaves tied sources to `satisfyTies`. */
  private rewriteStackUses(): void {
    const { fn, homes } = this;
    const { uses } = this.pieces;
    const { stackUses } = this.assigner;
    for (let i = 0; i < stackUses.length; i += 2) {
      const web = stackUses.get(i) as Reg;
      const flags = uses.flags(stackUses.get(i + 1));
      const inst = this.positions.inst(uses.position(stackUses.get(i + 1)));
      if (flags & UseFlag.NeedsRegister)
        this.context.subtarget.allocation.foldSlot?.(fn, inst, soleOperand(fn, this.webs, inst, web), homes.slot(web));
      else if (fn.opcode(inst) !== Op.COPY) continue;
      else if (flags & UseFlag.Reads) homes.makeReload(inst, fn.reg(inst, 0), web, fn.regClass(web));
      else homes.makeSpill(inst, fn.reg(inst, 1), web);
    }
  }

  private satisfyTies(position: number): void {
    const { fn, schedule } = this;
    const inst = this.positions.inst(position);
    const shape = fn.shape(inst) as Shape;
    if (isCommutable(fn, inst, shape) && fn.operand(inst, 0) === fn.operand(inst, 2)) this.context.subtarget.allocation.commute?.(fn, inst);
    for (let result = 0; result < shape.defCount; result++) {
      const index = shape.tiedUses[result];
      if (index < 0 || fn.operand(inst, index) === fn.operand(inst, result)) continue;
      const source = fn.reg(inst, index);
      const from = isVirtual(source) ? this.webs.of(source) : source;
      // The source moves in its own class, which may be wider than the result's.
      fn.setOperand(inst, index, operandIn(fn, inst, shape, index, fn.reg(inst, result)));
      schedule.add(schedule.beforeInst(position, Step.Tie), from, fn.reg(inst, index), shape.classes[index] as RegClass);
    }
  }

  /** Removes the definitions of recomputed values that got no register there. */
  private eraseUnusedDefinitions(): void {
    const { fn } = this;
    const { stackUses } = this.assigner;
    for (let i = 0; i < stackUses.length; i += 2) {
      const web = stackUses.get(i) as Reg;
      const inst: Inst = this.positions.inst(this.pieces.uses.position(stackUses.get(i + 1)));
      if (inst === fn.definition(web) && isRematerializable(fn, web) && fn.operand(inst, 0) === web) fn.erase(inst);
    }
  }
}
