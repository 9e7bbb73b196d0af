/** AVX2's gathers go lane by lane, as `llvm.masked.gather` does: a lane that is off reads a scratch slot in the frame instead. */
import { lanesOf, vectorOf } from '../../../codegen/calls/parts.ts';
import type { Builder } from '../../../mir/builder.ts';
import { FrameKind } from '../../../mir/frame.ts';
import { memory } from '../../../mir/memory.ts';
import { Op, Predicate } from '../../../mir/opcodes.ts';
import type { Reg } from '../../../mir/operands.ts';
import { asInteger, elementType, isFloat, isVector, laneCount, sizeInBytes } from '../../../mir/types.ts';
import { times } from '../../../support/arrays.ts';
import { constantBytes } from '../vector/values.ts';

/** A lane is on if the top bit of its mask is set. Lanes beyond the last index become zero. */
export function gatherLanes(builder: Builder, args: readonly Reg[]): Reg[] | undefined {
  const { fn } = builder;
  if (args.length !== 5) return undefined;
  const [others, base, indexes, mask] = args;
  const [type, pointerType, scale] = [fn.type(others), fn.type(base), fn.constantValue(args[4])];
  if (!isVector(type) || fn.type(mask) !== type || isFloat(fn.type(indexes)) || ![1, 2, 4, 8].includes(scale)) return undefined;

  const laneType = elementType(asInteger(type));
  const bytes = sizeInBytes(laneType);
  const zero = builder.constant(laneType, 0);
  const load = (address: Reg): Reg => builder.load(laneType, address, memory(bytes, 1));
  let lanes = lanesOf(builder, indexes)
    .slice(0, laneCount(type))
    .map((index) => builder.binaryConstant(Op.G_SHL, builder.resize(Op.G_SEXT, pointerType, index), Math.log2(scale)))
    .map((offset) => builder.binary(Op.G_ADD, base, offset));
  if (constantBytes(fn, mask)?.every((byte, at) => at % bytes < bytes - 1 || byte >= 0x80)) lanes = lanes.map(load);
  else {
    const scratch = builder.frameIndex(pointerType, fn.frame.add(FrameKind.Local, bytes, bytes));
    const [signs, kept] = [mask, others].map((vector) => lanesOf(builder, builder.bitcast(asInteger(type), vector)));
    lanes = lanes.map((address, lane) => {
      const isOn = builder.compare(Predicate.SLT, signs[lane], zero);
      return builder.select(isOn, load(builder.select(isOn, address, scratch)), kept[lane]);
    });
  }
  const allLanes = times(laneCount(type), (lane) => lanes[lane] ?? zero);
  return [builder.bitcast(type, vectorOf(builder, allLanes))];
}
