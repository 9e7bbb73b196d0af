import type { Module } from '../../ir/module.ts';
import { PTR, type Type } from '../../ir/types.ts';
import type { Context } from '../context.ts';

/** Refuses a pointer of this type if `user`, which takes it for an ordinary one, would then reach other memory. */
export function requirePlainPointer({ fn, subtarget }: Context, { types, layout }: Module, type: Type, user: string): void {
  if (type === PTR || !types.isPointer(type) || subtarget.translation.createHooks) return;
  const space = types.addressSpace(type);
  if (subtarget.legality.segmentSpaces.includes(space) || layout.sizeInBits(type) !== layout.pointerBits()) {
    throw fn.error(`${user} cannot reach address space ${space}`);
  }
}
