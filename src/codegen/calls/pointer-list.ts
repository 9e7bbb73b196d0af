/** The simplest `va_list`: a pointer to the next argument, for conventions that put every variadic one on the stack. */
import { FrameKind } from '../../mir/frame.ts';
import { memory } from '../../mir/memory.ts';
import { sizeInBytes, type Type } from '../../mir/types.ts';
import { alignTo } from '../../support/math.ts';
import type { VariadicRules } from './rules.ts';

/** Each argument takes whole words. `alignmentOf` gives that of its slot, or undefined for a type that `va_arg` cannot read. */
export function pointerList(pointerType: Type, alignmentOf: (type: Type) => number | undefined): VariadicRules {
  const word = sizeInBytes(pointerType);
  const access = memory(word, word);
  return {
    listBytes: word,

    enter(builder, named) {
      const first = builder.fn.frame.add(FrameKind.Incoming, 0, word, alignTo(named.stackBytes, word));
      return (list) => builder.store(builder.frameIndex(pointerType, first), list, access);
    },

    next(builder, list, type) {
      const alignment = alignmentOf(type);
      if (alignment === undefined) return undefined;
      let address = builder.load(pointerType, list, access);
      if (alignment > word) address = builder.alignUp(address, alignment);
      builder.store(builder.offset(address, alignTo(sizeInBytes(type), word)), list, access);
      return builder.load(type, address, memory(sizeInBytes(type), alignment));
    },
  };
}
