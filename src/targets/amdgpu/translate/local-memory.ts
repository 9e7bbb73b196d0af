/**
 * Gives variables in local memory their addresses, which are constants. Those that ordinary functions name come first, at the
 * same place in every kernel that makes calls. That is why kernels are compiled last.
 */
import type { GlobalVariable } from '../../../ir/globals.ts';
import type { Module } from '../../../ir/module.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import { NO_REG, type Reg } from '../../../mir/operands.ts';
import { Type } from '../../../mir/types.ts';
import { EpochMap, IntList } from '../../../support/arrays.ts';
import { alignTo } from '../../../support/math.ts';
import { gpuFunction } from '../function-info.ts';

const MAX_LOCAL_BYTES = 65536;
/** The widest access. Nothing else sees a variable, so it may be aligned further than it asks. */
const BEST_ALIGNMENT = 16;

export class LocalMemory {
  private readonly shared = new Map<GlobalVariable, number>();
  private sharedBytes = 0;
  /** The current function's variables, with the constants that will be their addresses. */
  private readonly named = new Map<GlobalVariable, Reg>();
  /** Triples of a further constant, the one that it is an offset from, and the offset. */
  private readonly moves = new IntList();
  /** By constant: 1 until it is placed. */
  private readonly awaited = new EpochMap<number>(0);

  constructor(
    private readonly builder: Builder,
    private readonly module: Module,
  ) {}

  /** The value is set by `place`, so until then nothing may fold it. */
  addressOf(variable: GlobalVariable): Reg {
    const { builder, named, module } = this;
    if (!variable.isDeclaration && !module.constants.isUndefined(variable.initializer)) {
      throw builder.fn.error(`'${variable.name}' is in local memory, and so cannot have an initial value`);
    }
    if (!named.has(variable)) named.set(variable, this.newAddress());
    return named.get(variable) as Reg;
  }

  /** `NO_REG` unless `address` is one of ours. Unrolled loops name thousands of places in a variable. */
  moved(address: Reg, bytes: number): Reg {
    if (this.awaited.get(address) === 0 || !(Math.abs(bytes) <= MAX_LOCAL_BYTES)) return NO_REG;
    const { moves } = this;
    const moved = this.newAddress();
    moves.push(moved);
    moves.push(address);
    moves.push(bytes);
    return moved;
  }

  /** Comes at the end of each function. */
  place(): void {
    const { fn } = this.builder;
    const { shared, named } = this;
    const info = gpuFunction(fn);
    const seesShared = !info.isKernel || info.callsIndirectly || info.callees.size > 0;
    let end = seesShared ? this.sharedBytes : 0;
    // A variable without a size starts where the launch adds its memory, after all others.
    const variables = [...named.keys()].sort((a, b) => Number(this.size(a) === 0) - Number(this.size(b) === 0));
    const sizeless = Math.max(1, ...variables.filter((variable) => this.size(variable) === 0).map((variable) => this.alignment(variable)));
    for (const variable of variables) {
      let offset = seesShared ? shared.get(variable) : undefined;
      if (offset === undefined) {
        const size = this.size(variable);
        if (size === 0 && !info.isKernel) throw fn.error(`only a kernel can name '${variable.name}', whose size is set at launch`);
        offset = alignTo(end, size === 0 ? sizeless : this.alignment(variable));
        end = offset + size;
        if (!info.isKernel) shared.set(variable, offset);
      }
      if (end > MAX_LOCAL_BYTES)
        throw fn.error(`local memory holds at most ${MAX_LOCAL_BYTES} bytes, and '${variable.name}' ends at ${end}`);
      this.define(named.get(variable) as Reg, offset);
    }
    const { moves } = this;
    for (let at = 0; at < moves.length; at += 3)
      this.define(moves.get(at) as Reg, fn.constantValue(moves.get(at + 1) as Reg) + moves.get(at + 2));
    if (info.isKernel) info.localBytes = end;
    else this.sharedBytes = end;
    named.clear();
    moves.clear();
    this.awaited.clear();
  }

  private newAddress(): Reg {
    const address = this.builder.fn.newReg(Type.S32);
    this.awaited.set(address, 1);
    return address;
  }

  private define(address: Reg, value: number): void {
    const { fn } = this.builder;
    const leaf = fn.create(Op.G_CONSTANT, 1);
    fn.addOperand(leaf, address);
    fn.addOperand(leaf, fn.pool.imm(value | 0));
  }

  private size(variable: GlobalVariable): number {
    return this.module.layout.allocSize(variable.valueType);
  }

  private alignment(variable: GlobalVariable): number {
    const own = variable.alignment || this.module.layout.alignment(variable.valueType);
    return this.size(variable) >= BEST_ALIGNMENT ? Math.max(own, BEST_ALIGNMENT) : own;
  }
}
