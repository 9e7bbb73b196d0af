/** Register allocation: from SSA form with virtual registers to physical registers, copies, spills and reloads. */

import type { Reg } from '../../mir/operands.ts';
import type { Context, Pass } from '../context.ts';
import { AllocationChecker } from './checker.ts';
import { FastAllocator } from './fast.ts';
import { GreedyAllocator } from './greedy.ts';
import { HiddenValues } from './hidden-values.ts';
import { Homes } from './homes.ts';
import { OrderCache } from './orders.ts';
import { isHardToPlace, makeRoomAround, Need } from './stand-ins.ts';
import { prepareValues } from './values.ts';

export class Allocator implements Pass {
  private readonly orders = new OrderCache();
  private readonly homes: Homes;
  private greedy: GreedyAllocator | undefined = undefined;
  private fast: FastAllocator | undefined = undefined;

  private hidden: HiddenValues | undefined = undefined;
  private linearizer: Pass | undefined = undefined;

  constructor(private readonly context: Context) {
    this.homes = new Homes(context.fn);
  }

  run(): void {
    const { context } = this;
    const { frames, allocation } = context.subtarget;
    const { waves } = allocation;
    if (!waves) {
      this.allocate(frames.reservedRegisters(context), context.optimize);
      return;
    }
    this.hidden ??= new HiddenValues(context.fn);
    this.linearizer ??= waves.createLinearizer(context);
    this.hidden.hide(waves);
    this.allocate(frames.reservedRegisters(context), true);
    this.hidden.restore();
    this.linearizer.run();
    this.allocate(waves.reserved, true);
  }

  private allocate(reserved: readonly Reg[], isGreedy: boolean): void {
    const { context, homes } = this;
    const { fn, subtarget } = context;
    const orders = this.orders.get(subtarget.registers, reserved);
    const checker = context.verify ? new AllocationChecker(fn, orders) : undefined;
    homes.reset(subtarget.calls.stackAlignment);
    const crowded = prepareValues(fn);
    if (isGreedy || crowded.some((inst) => isHardToPlace(fn, inst))) {
      this.greedy ??= new GreedyAllocator(context, homes);
      this.greedy.allocate(orders);
    } else {
      for (const inst of crowded) makeRoomAround(context, inst, Need.IfNarrow);
      this.fast ??= new FastAllocator(context, homes);
      this.fast.allocate(orders);
    }
    checker?.check();
  }
}
