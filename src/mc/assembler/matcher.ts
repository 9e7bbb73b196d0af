/**
 * Finds the instruction that a mnemonic and its operands spell, in the table that the build makes of a target's `AsmString`s and aliases.
 * The table has a line for each mnemonic, which is parsed when the mnemonic is first met. The first row that fits wins.
 */
import type { FeatureSet } from '../features.ts';
import type { Reg } from '../registers.ts';
import type { ParsedInstruction, Part } from './target.ts';

/** Where an operand of the instruction comes from: an index into the pattern, or a fixed register or number. */
export type RowSource = number | { readonly reg: number } | { readonly imm: number };

/** The pattern has the text of each literal and the index of each class. A feature that must be absent is complemented. */
export type MatchRow = readonly [
  opcode: number,
  pattern: readonly (string | number)[],
  sources: readonly RowSource[],
  ...features: number[],
];

/** The parts that an operand gives, or undefined if it is not of the class. */
export type OperandClass<Operand> = (operand: Operand) => readonly Part[] | undefined;

export const enum Miss {
  UnknownMnemonic,
  TooFewOperands,
  BadOperand,
  MissingFeature,
}

/** Why nothing matched, by the row that came closest. */
export class Mismatch {
  reason = Miss.UnknownMnemonic;
  operand = -1;

  note(reason: Miss, operand: number): void {
    if (operand < this.operand || (operand === this.operand && reason < this.reason)) return;
    this.reason = reason;
    this.operand = operand;
  }
}

const NO_ROWS: readonly MatchRow[] = [];
const NO_PARTS: readonly Part[] = [];

export class Matcher<Operand> {
  /** The parts of each operand, for the row that is being tried. */
  private readonly given: (readonly Part[])[] = [];
  /** Gathers a result, which is then copied at its exact size, since a branch keeps it until the layout. */
  private readonly parts: Part[] = [];
  private readonly lines = new Map<string, string>();
  /** Those of the mnemonics met so far, under the caller's own strings, which compare at once. */
  private readonly rows = new Map<string, readonly MatchRow[]>();

  constructor(
    table: string,
    private readonly features: FeatureSet,
    private readonly classes: readonly OperandClass<Operand>[],
    private readonly isLiteral: (operand: Operand, text: string) => boolean,
  ) {
    for (const line of table.split('\n')) this.lines.set(line.slice(0, line.indexOf('\t')), line);
  }

  match(mnemonic: string, operands: readonly Operand[], mismatch: Mismatch): ParsedInstruction | undefined {
    const rows = this.rowsOf(mnemonic);
    for (let index = 0; index < rows.length; index++) {
      const found = this.matchRow(rows[index], operands, mismatch);
      if (found) return found;
    }
    return undefined;
  }

  private rowsOf(mnemonic: string): readonly MatchRow[] {
    const known = this.rows.get(mnemonic);
    if (known) return known;
    const line = this.lines.get(mnemonic);
    if (line === undefined) return NO_ROWS;
    const rows: MatchRow[] = JSON.parse(line.slice(mnemonic.length));
    this.rows.set(mnemonic, rows);
    return rows;
  }

  private matchRow(row: MatchRow, operands: readonly Operand[], mismatch: Mismatch): ParsedInstruction | undefined {
    const pattern = row[1];
    const { given } = this;
    let count = 0;
    for (; count < operands.length && count < pattern.length; count++) {
      const wanted = pattern[count];
      const parts =
        typeof wanted === 'number' ? this.classes[wanted](operands[count]) : this.isLiteral(operands[count], wanted) ? NO_PARTS : undefined;
      if (!parts) break;
      given[count] = parts;
    }
    if (count < operands.length || count < pattern.length) {
      mismatch.note(count < operands.length ? Miss.BadOperand : Miss.TooFewOperands, count);
      return undefined;
    }
    for (let i = 3; i < row.length; i++) {
      const feature = row[i] as number;
      if (feature < 0 ? !this.features.has(~feature) : this.features.has(feature)) continue;
      mismatch.note(Miss.MissingFeature, operands.length);
      return undefined;
    }
    const { parts } = this;
    const sources = row[2];
    let length = 0;
    for (let at = 0; at < sources.length; at++) {
      const source = sources[at];
      if (typeof source !== 'number') parts[length++] = 'reg' in source ? (source.reg as Reg) : BigInt(source.imm);
      else for (let i = 0; i < given[source].length; i++) parts[length++] = given[source][i];
    }
    return { opcode: row[0], parts: parts.slice(0, length) };
  }
}
