/**
 * Turns a statement into a word, by reading the printer's templates backwards: each form of the mnemonic is tried in turn, with a
 * reader for each kind of operand. A form fits only if its word decodes to the operands that were read, so no bit is ever dropped.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import type { CompileError } from '../../support/diagnostics.ts';
import type { FixupSink } from '../backend.ts';
import type { TableDecoder } from '../decoder.ts';
import { NO_METHOD, type TableEncoder } from '../encoder.ts';
import type { FeatureSet } from '../features.ts';
import type { Form, FormOperand, Forms, OperandType } from '../forms.ts';
import { McInst } from '../inst.ts';
import { FIRST_DIGIT, OPERAND_MARK } from '../printer.ts';
import type { Scanner } from './scanner.ts';

/** Appends the operand's parts. Those before it in the text are in place. One that waits for an address is 0, and sets `field`. */
export type OperandReader = (scanner: Scanner, inst: McInst, operand: FormOperand) => boolean;
/** Why the assembler must refuse a word, if it must. */
export type Restriction = (word: number) => string | undefined;

export interface MatcherRules {
  readonly forms: Forms;
  readonly syntax: string;
  readonly encoder: TableEncoder;
  readonly decoder: TableDecoder;
  readonly readers: readonly OperandReader[];
  readonly restrictions: readonly Restriction[];
  /** The ways to write the operand that a mnemonic may hold, with their values. */
  readonly infixes: ReadonlyMap<string, number>;
  /** Gives the mnemonic as the description has it. */
  respell(mnemonic: string): string;
}

/** Text, and then an operand, or a fixed number, or neither. */
interface Step {
  readonly text: string;
  readonly operand: FormOperand | undefined;
  readonly number: number | undefined;
}

interface Template {
  readonly form: Form;
  readonly steps: readonly Step[];
  /** The index of the operand within the mnemonic, or -1. */
  readonly infixIndex: number;
  /** Shared by all forms that start with the same type of operand, so that a statement tries it once. */
  readonly firstType: { refusedAt: number } | undefined;
}

interface Candidate {
  readonly template: Template;
  readonly infix: number;
}

const SLOT_LENGTH = 3;
const STEP = new RegExp(`(.*?)(?:${OPERAND_MARK}.(.)|#([\\d.]+)|$)`, 'g');
const FRACTION = /#?(\d+\.\d*(?:e[-+]?\d+)?)/iy;
const MAX_MNEMONIC_LENGTH = 32;

function noFixups(): never {
  throw new Error('a reader gave the encoder a symbol');
}

/** For operands that are all registers and numbers. */
export const NO_FIXUPS: FixupSink = { fixup: noFixups, branch: noFixups, dataInCode: noFixups };

export class FormMatcher {
  /** These describe the last match. `openBits` are those that wait for the scanner's `field`. */
  word = 0;
  openBits = 0;
  private readonly lines: string[];
  /** An operand within a mnemonic is `OPERAND_MARK` here. */
  private readonly rowsByMnemonic = new Map<string, number[]>();
  private readonly candidates = new Map<string, readonly Candidate[]>();
  private readonly templates = new Map<number, Template>();
  private readonly firstTypes = new Map<OperandType, { refusedAt: number }>();
  private statementCount = 0;
  private readonly inst = new McInst();
  private readonly decoded = new McInst();
  private readonly out = new ByteWriter(8);
  /** Where each operand's text starts, by its index. */
  private readonly starts = new Int32Array(32);
  /** How far the closest form came, where its fault lies, and what it is if more is known than that. */
  private reach = 0;
  private faultOffset = 0;
  private fault: string | FormOperand | undefined = undefined;

  constructor(
    private readonly rules: MatcherRules,
    private readonly scanner: Scanner,
  ) {
    this.lines = rules.syntax.split('\n');
    for (const row of rules.forms.tables.matchOrder) {
      const [written] = this.lines[row].split('\t', 1);
      const slot = written.indexOf(OPERAND_MARK);
      const mnemonic = slot < 0 ? written : written.slice(0, slot + 1) + written.slice(slot + SLOT_LENGTH);
      if (!this.rowsByMnemonic.get(mnemonic)?.push(row)) this.rowsByMnemonic.set(mnemonic, [row]);
    }
  }

  /** The scanner is just after the mnemonic, which is at `offset`. Without `features`, every extension is there. */
  match(mnemonic: string, offset: number, features: FeatureSet | undefined): boolean {
    const { scanner } = this;
    const candidates = this.candidates.get(mnemonic) ?? this.findCandidates(mnemonic);
    scanner.peek();
    const start = scanner.at;
    this.reach = -1;
    this.statementCount++;
    for (let i = 0; i < candidates.length; i++) {
      const { firstType } = candidates[i].template;
      if (firstType?.refusedAt === this.statementCount) continue;
      scanner.at = start;
      if (!this.read(candidates[i])) continue;
      const { shape } = candidates[i].template.form;
      const fault =
        features && !features.hasAll(shape.features)
          ? `this instruction needs the feature '${features.firstMissing(shape.features)}'`
          : shape.restriction === NO_METHOD
            ? undefined
            : this.rules.restrictions[shape.restriction](this.word);
      if (fault === undefined) return true;
      this.note(Number.MAX_SAFE_INTEGER, offset, fault);
    }
    return false;
  }

  /** Why the last match failed. */
  explain(mnemonic: string, offset: number): CompileError {
    const { scanner, fault, faultOffset } = this;
    const { lexer } = scanner.parser;
    lexer.seek(offset);
    if (this.reach < 0) return lexer.error(`unknown instruction '${mnemonic}'`, offset);
    if (typeof fault === 'string') return lexer.error(fault, faultOffset);
    lexer.seek(faultOffset);
    if (lexer.atEnd) return lexer.error(`too few operands for '${mnemonic}'`, offset);
    lexer.accept(',');
    scanner.at = lexer.start;
    const type = fault?.type;
    const isOutOfRange = type && type.decoder === NO_METHOD && type.regClass < 0 && scanner.match(/#?-?\d/y);
    if (!isOutOfRange) return lexer.error(`invalid operand for '${mnemonic}'`);
    return lexer.error(`expected ${type.shift === 0 ? 'a number' : `a multiple of ${1 << type.shift}`} from ${type.min} to ${type.max}`);
  }

  private note(reach: number, offset: number, fault: string | FormOperand | undefined): false {
    if (reach > this.reach) {
      this.reach = reach;
      this.faultOffset = offset;
      this.fault = fault;
    }
    return false;
  }

  private read({ template: { form, steps, infixIndex, firstType }, infix }: Candidate): boolean {
    const { scanner, inst } = this;
    scanner.field = undefined;
    this.openBits = 0;
    for (let i = 0; i < steps.length; i++) {
      const { text, operand, number } = steps[i];
      let start = scanner.at;
      if (!scanner.literal(text)) return this.note(start, start, undefined);
      start = scanner.at;
      if (operand) {
        inst.count = operand.index;
        this.starts[operand.index] = start;
        if (!this.rules.readers[operand.type.reader](scanner, inst, operand)) {
          if (i === 0 && firstType) firstType.refusedAt = this.statementCount;
          return this.note(start, start, undefined);
        }
        const { min, max, shift } = operand.type;
        const value = inst.values[operand.index];
        if (value < min || value > max || (value & ((1 << shift) - 1)) !== 0) return this.note(start + 1, start, operand);
        if (scanner.field && this.openBits === 0) this.openBits = operand.wordMask;
      } else if (number !== undefined && !this.readNumber(number)) return this.note(start, start, undefined);
    }
    if (!scanner.atEnd()) return this.note(scanner.at, scanner.at, undefined);
    if (infixIndex >= 0) {
      inst.count = infixIndex;
      inst.imm(infix);
    }
    return this.encode(form);
  }

  private readNumber(wanted: number): boolean {
    const { scanner } = this;
    const fraction = scanner.match(FRACTION);
    return (fraction ? Number(fraction[1]) : scanner.integer(wanted, wanted)) === wanted;
  }

  private encode(form: Form): boolean {
    const { inst, decoded, out } = this;
    inst.opcode = form.opcode;
    out.length = 0;
    this.rules.encoder.encode(inst, out, NO_FIXUPS);
    this.word = wordAt(out.buffer, 0);
    const isDecoded = this.rules.decoder.decodeAs(form, this.word, decoded);
    const { operands } = form;
    for (let i = 0; i < operands.length; i++) {
      const { index, partCount } = operands[i];
      let agrees = isDecoded || index + partCount < decoded.count;
      for (let part = index; part < index + partCount; part++) agrees &&= decoded.values[part] === inst.values[part];
      if (!agrees) return this.note(this.scanner.at + 1, this.starts[index], undefined);
    }
    return isDecoded;
  }

  private findCandidates(written: string): readonly Candidate[] {
    if (written.length > MAX_MNEMONIC_LENGTH) return [];
    const mnemonic = this.rules.respell(written.toLowerCase());
    const found: Candidate[] = [];
    const add = (key: string, infix: number): void => {
      for (const row of this.rowsByMnemonic.get(key) ?? []) found.push({ template: this.template(row), infix });
    };
    add(mnemonic, 0);
    for (const [text, value] of this.rules.infixes) {
      for (let at = 1; at <= mnemonic.length; at++) {
        if (mnemonic.startsWith(text, at)) add(mnemonic.slice(0, at) + OPERAND_MARK + mnemonic.slice(at + text.length), value);
      }
    }
    this.candidates.set(written, found);
    return found;
  }

  private template(row: number): Template {
    const known = this.templates.get(row);
    if (known) return known;
    const form = this.rules.forms.at(row);
    const [mnemonic, rest = ''] = this.lines[row].split('\t');
    const steps = [...rest.matchAll(STEP)]
      .filter(([all]) => all !== '')
      .map(([, text, slot, number]) => ({
        text: text.replaceAll(' ', '').toLowerCase(),
        operand: slot === undefined ? undefined : form.operands.find(({ index }) => index === slot.charCodeAt(0) - FIRST_DIGIT),
        number: number === undefined ? undefined : Number(number),
      }));
    const slot = mnemonic.indexOf(OPERAND_MARK);
    const type = steps[0]?.text === '' ? steps[0].operand?.type : undefined;
    if (type && !this.firstTypes.has(type)) this.firstTypes.set(type, { refusedAt: 0 });
    const infixIndex = slot < 0 ? -1 : mnemonic.charCodeAt(slot + 2) - FIRST_DIGIT;
    const template = { form, steps, infixIndex, firstType: type && this.firstTypes.get(type) };
    this.templates.set(row, template);
    return template;
  }
}

export function wordAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}
