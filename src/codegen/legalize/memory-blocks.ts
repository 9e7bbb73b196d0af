/** `memcpy`, `memmove` and `memset`: a few loads and stores where the size is small and known, and otherwise a call. */
import { FrameKind } from '../../mir/frame.ts';
import { isPlainAccess, type Memory, memoryAlignment, memoryPart } from '../../mir/memory.ts';
import { InstFlag, Op } from '../../mir/opcodes.ts';
import { type FrameObject, type Inst, payloadOf, type Reg } from '../../mir/operands.ts';
import { elementBits, isVector, laneCount, sizeInBytes, Type } from '../../mir/types.ts';
import { vectorsOf } from './layout.ts';
import { lowMask } from './pieces.ts';
import { DONE, type Rewriter } from './rewriter.ts';
import type { LegalityRules } from './rules.ts';

const SCALARS = [Type.S8, Type.S16, Type.S32, Type.S64];
const transferTypes = new WeakMap<LegalityRules, readonly Type[]>();

interface Transfer {
  readonly type: Type;
  readonly offset: number;
}

export function lowerMemoryBlock(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder, rules } = rw;
  const opcode = fn.opcode(inst);
  const destination = fn.reg(inst, 0);
  const source = fn.reg(inst, 1);
  const size = fn.constantValue(fn.reg(inst, 2));
  const sets = opcode === Op.G_MEMSET;
  const mustInline = (fn.flags(inst) & InstFlag.AlwaysInline) !== 0 || isArgumentSlot(rw, destination);
  const limit = mustInline ? Number.POSITIVE_INFINITY : (rules.maxInlineStores * (sets ? 2 : 1)) / (rw.context.optimizeForSize ? 2 : 1);
  const transfers = size >= 0 ? planTransfers(rw, inst, size, limit) : undefined;
  if (!transfers) {
    const args = [destination, sets ? builder.cast(Op.G_ZEXT, Type.S32, source) : source];
    args.push(builder.resize(Op.G_ZEXT, rw.pointerType, fn.reg(inst, 2)));
    return rw.call(sets ? 'memset' : opcode === Op.G_MEMCPY ? 'memcpy' : 'memmove', Type.None, args);
  }
  const part = ({ type, offset }: Transfer): Memory => memoryPart(fn.memory(inst), offset, sizeInBytes(type));
  const fills: Reg[] = [];
  const read = (transfer: Transfer): Reg => {
    if (!sets) return builder.load(transfer.type, builder.offset(source, transfer.offset), part(transfer));
    fills[transfer.type] ??= repeatedByte(rw, transfer.type, source);
    return fills[transfer.type];
  };
  // Two at a time can become one load and one store, on a target that has pairs.
  const atOnce = opcode === Op.G_MEMMOVE ? transfers.length : 2;
  for (let first = 0; first < transfers.length; first += atOnce) {
    const group = transfers.slice(first, first + atOnce);
    const values = group.map(read);
    for (let i = 0; i < group.length; i++) builder.store(values[i], builder.offset(destination, group[i].offset), part(group[i]));
  }
  return DONE;
}

/** A call there would overwrite the arguments that are being put together. */
function isArgumentSlot(rw: Rewriter, address: Reg): boolean {
  const { fn } = rw;
  if (fn.definingOpcode(address) !== Op.G_FRAME_INDEX) return false;
  return fn.frame.kind(payloadOf(fn.operand(fn.definition(address), 1)) as FrameObject) >= FrameKind.Incoming;
}

/** Undefined if it takes more than `limit`. The last transfer overlaps the one before where that saves some. */
function planTransfers(rw: Rewriter, inst: Inst, size: number, limit: number): Transfer[] | undefined {
  const { rules } = rw;
  const access = rw.fn.memory(inst);
  const widest = rules.fastUnalignedAccess ? Number.POSITIVE_INFINITY : memoryAlignment(access);
  const types = transferTypes.get(rules) ?? listTransferTypes(rules);
  const mayOverlap = rules.fastUnalignedAccess && isPlainAccess(access);
  const transfers: Transfer[] = [];
  for (let offset = 0; offset < size; ) {
    if (transfers.length >= limit) return undefined;
    const left = size - offset;
    let type = Type.S8;
    for (const wider of types) {
      if (sizeInBytes(type) >= left || sizeInBytes(wider) > Math.min(widest, mayOverlap ? size : left)) break;
      type = wider;
    }
    transfers.push({ type, offset: Math.min(offset, size - sizeInBytes(type)) });
    offset += sizeInBytes(type);
  }
  return transfers;
}

/** From the narrowest to the widest. */
function listTransferTypes(rules: LegalityRules): readonly Type[] {
  const scalars = SCALARS.filter((type) => sizeInBytes(type) <= sizeInBytes(rules.wordType));
  const vectors = vectorsOf(rules, Type.S32).filter((type) => sizeInBytes(type) > sizeInBytes(rules.wordType));
  const types = [...scalars, ...vectors];
  transferTypes.set(rules, types);
  return types;
}

function repeatedByte(rw: Rewriter, type: Type, byte: Reg): Reg {
  const { builder } = rw;
  const ones = lowMask(elementBits(type)) / 255n;
  const known = rw.splatValue(byte);
  if (known !== undefined) return builder.bigConstant(type, BigInt.asUintN(8, known) * ones);
  if (!isVector(type)) return type === Type.S8 ? byte : rw.withBits(Op.G_MUL, builder.cast(Op.G_ZEXT, type, byte), ones);
  return rw.buildVector(type, new Array(laneCount(type)).fill(repeatedByte(rw, Type.S32, byte)));
}
