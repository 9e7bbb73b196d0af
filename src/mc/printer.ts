/** Prints any target's instructions from the templates that its description gives, with a printer for each kind of operand. */
import type { InstructionPrinter, Names } from './backend.ts';
import { type Label, type McInst, McOperandKind } from './inst.ts';
import { FIRST_TARGET_OPCODE } from './instructions.ts';
import type { SymbolId } from './symbols.ts';

/**
 * A dialect's syntax is one string with a line for each opcode. Where an operand goes, a line has this mark and two
 * characters that count from `FIRST_DIGIT`: the index of the operand's printer, and that of its first part in the instruction.
 */
export const OPERAND_MARK = '`';
export const FIRST_DIGIT = 0x61;

export type OperandPrinter = (inst: McInst, index: number, names: Names) => string;

interface Template {
  readonly start: string;
  readonly slots: readonly { readonly printer: OperandPrinter; readonly operand: number; readonly after: string }[];
}

export class TablePrinter implements InstructionPrinter {
  private readonly lines: string[];
  private readonly templates: (Template | undefined)[];

  constructor(
    syntax: string,
    private readonly printers: readonly OperandPrinter[],
  ) {
    this.lines = syntax.split('\n');
    this.templates = new Array(this.lines.length).fill(undefined);
  }

  print(inst: McInst, names: Names): string {
    const row = inst.opcode - FIRST_TARGET_OPCODE;
    const { start, slots } = this.templates[row] ?? this.parse(row);
    let text = start;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index];
      text += slot.printer(inst, slot.operand, names) + slot.after;
    }
    return text;
  }

  /** The same text, in the pieces that it is made of. Joining them costs more than writing each. */
  pieces(inst: McInst, names: Names): string[] {
    const row = inst.opcode - FIRST_TARGET_OPCODE;
    const { start, slots } = this.templates[row] ?? this.parse(row);
    const pieces = new Array<string>(2 * slots.length + 1);
    pieces[0] = start;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index];
      pieces[2 * index + 1] = slot.printer(inst, slot.operand, names);
      pieces[2 * index + 2] = slot.after;
    }
    return pieces;
  }

  private parse(row: number): Template {
    if (!this.lines[row]) throw new Error(`opcode ${row + FIRST_TARGET_OPCODE} has no syntax`);
    const [start, ...pieces] = this.lines[row].split(OPERAND_MARK);
    const slots = pieces.map((piece) => ({
      printer: this.printers[piece.charCodeAt(0) - FIRST_DIGIT],
      operand: piece.charCodeAt(1) - FIRST_DIGIT,
      after: piece.slice(2),
    }));
    this.templates[row] = { start, slots };
    return { start, slots };
  }
}

export function printingNumber(print: (value: number) => string): OperandPrinter {
  return (inst, index) => print(inst.values[index]);
}

/** The same, for a number that has few values. */
export function remembering(print: (value: number) => string): OperandPrinter {
  const texts = new Map<number, string>();
  return (inst, index) => {
    const value = inst.values[index];
    return texts.get(value) ?? (texts.set(value, print(value)).get(value) as string);
  };
}

/** The name of an operand that is a symbol or a label. */
export function referenceName(inst: McInst, index: number, names: Names): string {
  const target = inst.values[index];
  return inst.kinds[index] === McOperandKind.Label ? names.label(target as Label) : names.symbol(target as SymbolId);
}

const SHORT_HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16));
const HEX_PAIRS = SHORT_HEX.map((digits) => digits.padStart(2, '0'));

/** A signed address as 64 bits, without `0x`. */
export function hexAddress(address: number): string {
  if (address !== address >>> 0) return BigInt.asUintN(64, BigInt(address)).toString(16);
  // `toString` with a radix leaves optimised code for V8's runtime.
  let text = '';
  let rest = address;
  for (; rest > 0xff; rest >>>= 8) text = HEX_PAIRS[rest & 0xff] + text;
  return SHORT_HEX[rest] + text;
}

export function withAddend(text: string, addend: number): string {
  return addend === 0 ? text : `${text}${addend > 0 ? '+' : ''}${addend}`;
}
