/**
 * Finds missing waits. The emulator finishes each memory instruction at once, and here keeps account of what the hardware would
 * still have in flight: an instruction is known to be done only when `s_waitcnt`, or a full counter, leaves no other possibility.
 */
import { MAX_LGKMCNT, MAX_VMCNT, Queue } from '../../../targets/amdgpu/hazard-rules.ts';
import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Fault } from '../fault.ts';
import { type RegisterOperand, registerName } from './footprint.ts';

/** Numbers the instructions of one queue from 1. Those up to `done` have finished. */
class Tickets {
  issued = 0;
  done = 0;
  /** By register: the ticket of the latest instruction to load it. */
  readonly loads = new Float64Array(Code.Limit);

  leave(outstanding: number): void {
    this.done = Math.max(this.done, this.issued - outstanding);
  }
}

/** An instruction's part in the account. */
export class CounterUse {
  /** Registers that it reads, and then, from `firstResult`, those that it writes. */
  readonly registers: Int32Array;
  readonly firstResult: number;

  constructor(
    readonly queue: Queue,
    operands: readonly RegisterOperand[],
    implicitReads: readonly number[],
  ) {
    const covered = (results: boolean): number[] =>
      operands
        .filter(({ isResult }) => isResult === results)
        .flatMap(({ code, words }) => Array.from({ length: words }, (_, i) => code + i));
    const reads = [...covered(false), ...implicitReads];
    this.firstResult = reads.length;
    this.registers = Int32Array.from([...reads, ...covered(true)]);
  }
}

export class Counters {
  readonly local = new Tickets();
  private readonly vector = new Tickets();
  private readonly unordered = new Tickets();
  /** A flat access of local memory may leave `vmcnt` before older accesses do, so it proves nothing about them. */
  private readonly flat = new Tickets();
  /** By register: the address of the latest instruction to load it. */
  private readonly loaders = new Int32Array(Code.Limit);

  /** `immediate` is that of `s_waitcnt`. */
  wait(immediate: number): void {
    const lgkm = (immediate >> 8) & 15;
    const vm = (immediate & 15) | ((immediate >> 10) & 0x30);
    this.vector.leave(vm);
    if (vm === 0) this.flat.leave(0);
    this.local.leave(lgkm);
    if (lgkm === 0) this.unordered.leave(0);
  }

  issue({ queue, registers, firstResult }: CounterUse, address: number): void {
    const { vector, local, unordered, flat } = this;
    for (let i = 0; i < registers.length; i++) {
      const code = registers[i];
      const inOrder = i >= firstResult ? queue : Queue.None;
      if (
        (vector.loads[code] > vector.done && inOrder !== Queue.Vector) ||
        (local.loads[code] > local.done && inOrder !== Queue.Local) ||
        unordered.loads[code] > unordered.done ||
        flat.loads[code] > flat.done
      ) {
        throw this.missingWait(code, i >= firstResult);
      }
    }
    if (queue === Queue.None) return;
    for (let i = firstResult; i < registers.length; i++) this.loaders[registers[i]] = address;
    if (queue === Queue.Flat) enqueue(flat, registers, firstResult, Number.MAX_SAFE_INTEGER);
    if (queue === Queue.Vector) enqueue(vector, registers, firstResult, MAX_VMCNT);
    else if (queue === Queue.Local) enqueue(local, registers, firstResult, MAX_LGKMCNT);
    else enqueue(unordered, registers, firstResult, Number.MAX_SAFE_INTEGER);
  }

  private missingWait(code: number, writes: boolean): Fault {
    const { vector, local, unordered, flat } = this;
    const waits: string[] = [];
    if (flat.loads[code] > flat.done) waits.push('vmcnt(0)');
    else if (vector.loads[code] > vector.done) waits.push(`vmcnt(${vector.issued - vector.loads[code]})`);
    if (unordered.loads[code] > unordered.done) waits.push('lgkmcnt(0)');
    else if (local.loads[code] > local.done) waits.push(`lgkmcnt(${local.issued - local.loads[code]})`);
    const message = `${writes ? 'writes' : 'reads'} ${registerName(code)} while a load of it may be in flight`;
    return new Fault(`missing s_waitcnt ${waits.join(' ')}: ${message}`, undefined, this.loaders[code]);
  }
}

function enqueue(tickets: Tickets, registers: Int32Array, firstResult: number, limit: number): void {
  tickets.issued++;
  tickets.leave(limit);
  for (let i = firstResult; i < registers.length; i++) tickets.loads[registers[i]] = tickets.issued;
}
