/** The rows of a BHive file: a block as hex digits, and then anything or nothing. */
import { CompileError } from '../../support/diagnostics.ts';
import { type Block, decodeBlock } from '../exegesis/block.ts';
import { hexToBytes } from '../exegesis/snippet.ts';

/** The first column, in lower case, without the quotes and spaces that a spreadsheet may add. */
export function firstColumn(line: string): string {
  const column = /^[\s"]*(?:0x)?([^,;\t"]*)/i.exec(line)?.[1].trimEnd().toLowerCase() ?? '';
  // A space may part bytes. Any other starts a second column, whose digits are no code.
  return column.split(/ +/).every((part) => part.length === 2) ? column.replaceAll(' ', '') : column.replace(/ .*/, '');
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
