/** The callee's side of a call: taking the arguments at entry, and handing back the results. */
import { FrameKind } from '../../mir/frame.ts';
import { MemoryFlag, memory, memoryAlignment, memoryBytes } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg, smallImm } from '../../mir/operands.ts';
import { sizeInBytes } from '../../mir/types.ts';
import { IntList } from '../../support/arrays.ts';
import { alignTo } from '../../support/math.ts';
import type { Context } from '../context.ts';
import { Extension, Mode, type Part, type Passing } from './assignment.ts';
import { fromParts, toParts } from './parts.ts';
import type { CallPlan } from './plan.ts';
import { naturalAlignment } from './signature.ts';
import {
  copyBytes,
  copyFromRegisters,
  RegisterCopies,
  resultAccess,
  slotAlignment,
  stackSlot,
  temporary,
  wholeAccess,
} from './transfer.ts';

export class Callee {
  plan!: CallPlan;
  /** The leaves of the arguments, after `enter`. */
  readonly arguments = new IntList<Reg>();
  /** The leaves of the result, to be filled before `leave`. */
  readonly results = new IntList<Reg>();
  /** The `StructRet` argument, or `NO_REG`. */
  resultAddress = NO_REG;
  /** What each of the plan's `variadicRegisters` held at entry. */
  variadicValues: readonly Reg[] = [];
  /** What `va_start` does, in a variadic function. */
  startList: ((list: Reg) => void) | undefined = undefined;
  private readonly carried = new IntList<Reg>();
  private readonly stackLoads = new IntList<Inst>();
  private readonly copies = new RegisterCopies();

  constructor(private readonly context: Context) {}

  enter(plan: CallPlan): void {
    const { builder, fn, subtarget } = this.context;
    const { passings, variadicRegisters } = plan.arguments;
    this.plan = plan;
    this.resultAddress = NO_REG;
    this.startList = undefined;
    this.arguments.clear();
    this.stackLoads.clear();
    fn.ownClobbers = plan.convention.ownClobbers;
    copyFromRegisters(builder, plan.arguments, this.carried);
    if (plan.signature.variadic) {
      this.variadicValues = variadicRegisters.map(({ reg, type }) => builder.cast(Op.COPY, type, reg));
      this.startList = subtarget.calls.variadic.enter(builder, plan.arguments, this.variadicValues);
    }
    for (let i = 0, start = 0; i < passings.length; start += passings[i++].parts.length) {
      const value = passings[i].mode === Mode.Block ? this.receiveBlock(passings[i], start) : this.receive(passings[i], start);
      if (i === plan.structReturn) this.resultAddress = value;
      if (i > 0 || !plan.resultsInMemory) this.arguments.push(value);
    }
  }

  /** Ends the block with a `G_RET`. */
  leave(): void {
    const { builder } = this.context;
    const { plan, results, carried, copies } = this;
    const { passings } = plan.results;
    if (plan.resultsInMemory) this.storeResults();
    for (let i = 0; i < passings.length; i++) {
      carried.clear();
      toParts(builder, passings[i], results.get(i), carried);
      for (let j = 0; j < carried.length; j++) copies.add(passings[i].parts[j].reg, carried.get(j));
    }
    const { structReturnRegister } = plan.convention;
    if (this.resultAddress !== NO_REG && structReturnRegister !== NO_REG && passings.length === 0) {
      copies.add(structReturnRegister, this.resultAddress);
    }
    copies.emit(builder);
    builder.start(Op.G_RET, 0).add(smallImm(plan.arguments.poppedBytes));
    copies.finish(builder);
    results.clear();
  }

  /** A tail call is about to write over the stack arguments, so they can no longer be read again at will. */
  surrenderStackArguments(): void {
    const { fn } = this.context;
    while (this.stackLoads.length > 0) {
      const load = this.stackLoads.pop();
      fn.setMemory(load, memory(memoryBytes(fn.memory(load)), memoryAlignment(fn.memory(load))));
    }
  }

  private storeResults(): void {
    const { builder } = this.context;
    const { signature } = this.plan;
    signature.results.forEach((result, i) => {
      builder.store(this.results.get(i), builder.offset(this.resultAddress, result.offset), resultAccess(signature, result));
    });
  }

  private receive(passing: Passing, start: number): Reg {
    const { builder } = this.context;
    const { parts, value } = passing;
    for (let i = 0; i < parts.length; i++) if (parts[i].reg === NO_REG) this.carried.set(start + i, this.load(parts[i]));
    if (passing.mode === Mode.Direct) return fromParts(builder, passing, this.carried, start);
    return builder.load(value.type, this.carried.get(start), wholeAccess(value.type, naturalAlignment(value.type)));
  }

  private load({ type, extension, offset, bytes }: Part): Reg {
    const { context } = this;
    const extending = extension === Extension.Sign ? Op.G_SEXTLOAD : extension === Extension.Zero ? Op.G_ZEXTLOAD : Op.G_LOAD;
    const access = memory(bytes, slotAlignment(context, offset), MemoryFlag.Invariant);
    const address = stackSlot(context, FrameKind.Incoming, offset, bytes);
    const value = context.builder.load(type, address, access, bytes < sizeInBytes(type) ? extending : Op.G_LOAD);
    this.stackLoads.push(context.builder.last);
    return value;
  }

  /** A block that lies wholly on the stack is used in place. One that starts in registers is put together in the frame. */
  private receiveBlock({ value, parts }: Passing, start: number): Reg {
    const { context } = this;
    const { builder } = context;
    if (parts[0].reg === NO_REG) return stackSlot(context, FrameKind.Incoming, parts[0].offset, parts[0].bytes);
    const word = sizeInBytes(parts[0].type);
    const block = temporary(context, alignTo(value.blockBytes, word), Math.max(value.alignment, word));
    parts.forEach(({ reg, offset, bytes }, i) => {
      const address = builder.offset(block, i * word);
      if (reg !== NO_REG) builder.store(this.carried.get(start + i), address, memory(word, word));
      else copyBytes(builder, address, stackSlot(context, FrameKind.Incoming, offset, bytes), bytes, word);
    });
    return block;
  }
}
