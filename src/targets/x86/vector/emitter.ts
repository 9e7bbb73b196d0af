/**
 * Builds SSE instructions during selection. Each method gives a new register; those of vectors have no particular lane type.
 * An emitter for 256 bits builds the forms that do the same to both halves.
 */
import type { Selector } from '../../../codegen/select/selector.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import type { Builder } from '../../../mir/builder.ts';
import type { MachineFunction } from '../../../mir/function.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../../mir/operands.ts';
import { isFloat, laneCount, Type } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { inBytes, type Mask, VECTOR_BYTES } from './masks.ts';
import { ShufflePlanner } from './shuffle-plan.ts';
import { Source, type Step } from './steps.ts';

/** The same shuffles in the floating-point unit, to and from which some processors take a cycle to move a value. */
const FLOAT_TWINS: Partial<Record<X86, X86>> = {
  [X86.PUNPCKLDQrr]: X86.UNPCKLPSrr,
  [X86.PUNPCKHDQrr]: X86.UNPCKHPSrr,
  [X86.PUNPCKLQDQrr]: X86.MOVLHPSrr,
  [X86.PUNPCKHQDQrr]: X86.UNPCKHPDrr,
  [X86.PANDrr]: X86.ANDPSrr,
  [X86.PORrr]: X86.ORPSrr,
};

export class VectorEmitter {
  readonly fn: MachineFunction;
  readonly builder: Builder;
  readonly hasSsse3: boolean;
  readonly hasSse41: boolean;
  readonly type: Type;
  private readonly planner: ShufflePlanner;

  constructor(
    readonly selector: Selector,
    readonly features: FeatureSet,
    private readonly widened?: (opcode: X86) => X86,
  ) {
    this.type = widened ? Type.V32S8 : Type.V16S8;
    this.fn = selector.fn;
    this.builder = selector.builder;
    this.hasSsse3 = features.has(Feature.SSSE3);
    this.hasSse41 = features.has(Feature.SSE41);
    this.planner = new ShufflePlanner(this.hasSsse3, this.hasSse41);
  }

  emit(opcode: X86, sources: readonly Reg[], immediate?: number, type = this.type): Reg {
    const result = this.builder.define(this.widened ? this.widened(opcode) : opcode, type);
    for (const source of sources) this.builder.add(source);
    if (immediate !== undefined) this.builder.add(smallImm(immediate));
    return result;
  }

  /** The bytes repeat to fill the register. */
  constant(bytes: ArrayLike<number>): Reg {
    const result = this.builder.leaf(Op.G_CONSTANT_VECTOR, this.type, smallImm((bytes[0] << 24) >> 24));
    for (let at = 1; at < laneCount(this.type); at++)
      this.fn.addOperand(this.fn.definition(result), smallImm((bytes[at % bytes.length] << 24) >> 24));
    return result;
  }

  /** Keeps the lowest `used` bytes of each lane of `size` bytes. */
  keepLow(value: Reg, size: number, used: number): Reg {
    return this.emit(X86.PANDrr, [value, this.constant(times(VECTOR_BYTES, (at) => (at % size < used ? 0xff : 0)))]);
  }

  /** The lanes may be of any size. */
  shuffle(lanes: Mask, a: Reg, b: Reg = a): Reg {
    return this.follow(this.planner.plan(inBytes(lanes)), a, b);
  }

  follow(plan: Step, a: Reg, b: Reg): Reg {
    const movesFloats = isFloat(this.fn.type(this.fn.reg(this.selector.root, 0)));
    const built = new Map<Step, Reg>();
    const build = (step: Step): Reg => {
      const { opcode } = step;
      if (opcode === Source.First) return a;
      if (opcode === Source.Second) return b;
      if (opcode === Source.Constant) return this.constant(step.bytes as Mask);
      // As a leaf, zero is shared with its other uses.
      if (opcode === X86.V_SET0) return this.builder.constant(this.type, 0);
      const result =
        built.get(step) ??
        this.emit(
          (movesFloats && FLOAT_TWINS[opcode]) || opcode,
          step.sources.map(build),
          step.immediate,
          opcode === X86.PEXTRWrri ? Type.S32 : this.type,
        );
      built.set(step, result);
      return result;
    };
    return build(plan);
  }
}
