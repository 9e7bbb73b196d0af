/**
 * The unwind tables of Arm's exception-handling ABI. Each function has two words in `.ARM.exidx`: its address, and either a short
 * program that undoes its prologue or the address of a longer one in `.ARM.extab`, which its exception table then follows.
 * A program holds only at calls, so it is made from the state that the prologue's CFI leaves.
 */

import type { ObjectFormat } from '../../../mc/format.ts';
import { PLAIN } from '../../../mc/inst.ts';
import type { McSymbol } from '../../../mc/symbols.ts';
import type { OwnUnwinding, UnwindOutput, UnwoundFunction } from '../../../mc/unwinding.ts';
import { SectionFlag, SectionType } from '../../../object/elf/constants.ts';
import { Cfi, type CfiInstruction } from '../../../object/frames.ts';
import { type OwnSection, type Section, SectionKind } from '../../../object/sections.ts';
import { ByteWriter } from '../../../support/byte-writer.ts';
import { bitCount, isPowerOfTwo, log2 } from '../../../support/math.ts';
import { coreList, floatList, VARIANT_SUFFIXES } from './printer.ts';
import { ArmFixup, ArmVariant } from './relocations.ts';

const SHT_ARM_EXIDX = 0x70000001;
export const CANNOT_UNWIND = 1;
const FRAME_POINTER = 11;
const LINK_BIT = 1 << 14;
/** The DWARF number of D0. */
const FIRST_DOUBLE = 256;

export const enum Unwind {
  Shrink = 0x00,
  Grow = 0x40,
  PopMask = 0x80,
  FromRegister = 0x90,
  /** R4 and those after it, and perhaps LR. */
  PopRun = 0xa0,
  PopRunAndLink = 0xa8,
  Finish = 0xb0,
  PopArguments = 0xb1,
  ShrinkFar = 0xb2,
  /** Any run of doubles, from D16 on or from D0 on. */
  PopHighDoubles = 0xc8,
  PopLowDoubles = 0xc9,
  /** D8 and those after it. */
  PopDoubles = 0xd0,
}

/** A frame from the top: unused bytes, core registers, D8 and those after it, and locals. */
interface FrameShape {
  readonly above: number;
  readonly mask: number;
  readonly doubles: number;
  /** Meaningless if there is a frame pointer. */
  readonly below: number;
  /** From the lowest core register up to where the frame pointer points, if there is one. */
  readonly framePointer: number | undefined;
}

function shapeOf(changes: readonly CfiInstruction[]): FrameShape {
  let depth = 0;
  let hasFramePointer = false;
  let mask = 0;
  let doubles = 0;
  let top: number | undefined;
  for (const { operation, register, offset } of changes) {
    if (operation !== Cfi.Offset) {
      depth = offset;
      hasFramePointer = operation === Cfi.DefCfa;
    } else if (register >= FIRST_DOUBLE) doubles++;
    else {
      mask |= 1 << register;
      top = Math.min(top ?? Number.POSITIVE_INFINITY, -offset - 4);
    }
  }
  const above = top ?? 0;
  const pushed = above + 4 * bitCount(mask);
  return { above, mask, doubles, below: depth - pushed - 8 * doubles, framePointer: hasFramePointer ? pushed - depth : undefined };
}

function program({ above, mask, doubles, below, framePointer }: FrameShape): number[] {
  const out = new ByteWriter(16);
  if (framePointer === undefined) moveStack(out, below);
  else {
    out.u8(Unwind.FromRegister | FRAME_POINTER);
    moveStack(out, -framePointer - 8 * doubles);
  }
  if (doubles > 0) out.u8(Unwind.PopDoubles | (doubles - 1));
  popCore(out, mask);
  moveStack(out, above);
  return [...out.view()];
}

/** The lowest registers are at the lowest addresses, and so come first. */
export function popCore(out: ByteWriter, mask: number): void {
  if (mask & 15) out.u16(Unwind.PopArguments | ((mask & 15) << 8));
  const run = (mask & ~LINK_BIT) >> 4;
  if (run <= 0xff && run > 0 && isPowerOfTwo(run + 1)) out.u8((mask & LINK_BIT ? Unwind.PopRunAndLink : Unwind.PopRun) | log2(run));
  else if (mask >> 4) out.u16(Unwind.PopMask | (mask >> 12) | (((mask >> 4) & 0xff) << 8));
}

export function moveStack(out: ByteWriter, bytes: number): void {
  if (bytes > 0x200) {
    out.u8(Unwind.ShrinkFar);
    out.uleb128((bytes - 0x204) / 4);
    return;
  }
  for (let left = Math.abs(bytes); left > 0; left -= 0x100)
    out.u8((bytes > 0 ? Unwind.Shrink : Unwind.Grow) | (Math.min(left, 0x100) / 4 - 1));
}

/** A program is read from the top of each word. */
export function writeWords(out: ByteWriter, bytes: readonly number[]): void {
  for (let at = 0; at < bytes.length; at += 4) for (let i = 3; i >= 0; i--) out.u8(bytes[at + i] ?? Unwind.Finish);
}

/** The index or the table for the functions of `code`. */
export function unwindSection(format: ObjectFormat, code: Section, isIndex: boolean): Section {
  const own: OwnSection = isIndex
    ? { type: SHT_ARM_EXIDX, flags: SectionFlag.Alloc | SectionFlag.LinkOrder, link: code }
    : { type: SectionType.ProgramBits, flags: SectionFlag.Alloc, link: undefined };
  const name = (isIndex ? '.ARM.exidx' : '.ARM.extab') + (code.name === '.text' ? '' : code.name);
  return format.section({ kind: SectionKind.ReadOnly, name, group: code.group, own });
}

function write(
  { format, fixups, symbols, startOf }: UnwindOutput,
  { section, offset, changes, personality }: UnwoundFunction,
): Section | undefined {
  const refer = (from: Section, kind: ArmFixup, symbol: McSymbol, addend: number): void => {
    fixups.add(from.id, from.size, kind as number, PLAIN, symbol.id, addend);
    if (kind === ArmFixup.Relative31) from.contents.u32(0);
  };
  const index = unwindSection(format, section, true);
  index.alignment = 4;
  const steps = changes && program(shapeOf(changes));
  const isShort = steps !== undefined && !personality && steps.length <= 3;
  if (steps && !personality) refer(index, ArmFixup.Dependency, symbols.named(`__aeabi_unwind_cpp_pr${isShort ? 0 : 1}`), 0);
  refer(index, ArmFixup.Relative31, startOf(section), offset);
  if (!steps) index.contents.u32(CANNOT_UNWIND);
  else if (isShort) writeWords(index.contents, [0x80, ...steps]);
  if (!steps || isShort) return undefined;

  const table = unwindSection(format, section, false);
  table.alignment = 4;
  table.contents.align(4);
  refer(index, ArmFixup.Relative31, startOf(table), table.size);
  // A program starts with the number of its further words. The standard routine's is followed by an empty list of handlers.
  if (personality) {
    refer(table, ArmFixup.Relative31, personality, 0);
    writeWords(table.contents, [steps.length >> 2, ...steps]);
  } else {
    writeWords(table.contents, [0x81, (steps.length + 1) >> 2, ...steps]);
    table.contents.u32(0);
  }
  return table;
}

function frameLines(changes: readonly CfiInstruction[] | undefined, personality: string | undefined): string[] {
  if (!changes) return ['.cantunwind'];
  const { above, mask, doubles, below, framePointer } = shapeOf(changes);
  const lines: string[] = [];
  if (above > 0) lines.push(`.pad\t#${above}`);
  if (mask !== 0) lines.push(`.save\t${coreList(mask)}`);
  if (framePointer !== undefined) lines.push(`.setfp\tr11, sp, #${framePointer}`);
  if (doubles > 0) lines.push(`.vsave\t${floatList('d', 8, doubles)}`);
  if (framePointer === undefined && below > 0) lines.push(`.pad\t#${below}`);
  return personality === undefined ? lines : [...lines, `.personality\t${personality}`, '.handlerdata'];
}

export const EHABI: OwnUnwinding = {
  firstLine: '.fnstart',
  lastLine: '.fnend',
  typeVariant: ArmVariant.ExceptionType,
  typeSuffix: VARIANT_SUFFIXES[ArmVariant.ExceptionType],
  frameLines,
  write,
};
