/** The rows of a BHive file: a block as hex digits, and then anything or nothing. */
import { CompileError } from '../../support/diagnostics.ts';
import { type Block, decodeBlock } from '../exegesis/block.ts';
import { hexToBytes } from '../exegesis/snippet.ts';

const DECIMAL = /^\d+(\.\d*(e[-+]?\d+)?)?$/;

/** The first column, in lower case, without the quotes and spaces that a spreadsheet may add. */
export function firstColumn(line: string): string {
  const [, text = '', delimiter] = /^[\s"]*(?:0x)?([^,;\t"]*)(.?)/i.exec(line) ?? [];
  const parts = text.trimEnd().toLowerCase().split(/ +/);
  // Spaces may part bytes or instructions. Where nothing else parts the columns, the numbers at the end are no code.
  const isNumber = (part: string): boolean => DECIMAL.test(part) && !(part.length === 2 && parts[0].length === 2);
  while (!delimiter && parts.length > 1 && isNumber(parts[parts.length - 1])) parts.pop();
  return parts.join('');
}

/** Whether a header says that the blocks are not in the first column, whose numbers could then pass for code. */
export function namesLaterColumn(header: string): boolean {
  const [first, ...others] = header.split(/[,;\t]/);
  return !/hex|block|code/i.test(first) && others.some((title) => /^\W*(hex|block|code)\W*$/i.test(title));
}

export function isHex(column: string): boolean {
  return /^[\da-f]+$/.test(column);
}

/** Throws the reason to skip the row, if there is one. */
export function readBlock(column: string): Block {
  if (column === '') throw new CompileError('is empty');
  if (!isHex(column)) throw new CompileError('is not hexadecimal');
  if (column.length % 2 !== 0) throw new CompileError('has an odd number of digits');
  const block = decodeBlock(hexToBytes(column));
  if (block.objection) throw new CompileError(block.objection);
  return block;
}

export function csvField(text: string): string {
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
