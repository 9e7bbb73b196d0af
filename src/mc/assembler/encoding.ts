/**
 * Runs parsed instructions through the target's encoder. An operand that is not yet a number goes in as a label whose
 * number is its own index, which leads from a fixup back to the expression. A branch with a short form becomes a gap.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import type { FixupKind, FixupSink, McBackend } from '../backend.ts';
import { type Label, McInst, PLAIN } from '../inst.ts';
import { Binding, type SymbolId, SymbolKind } from '../symbols.ts';
import { type Expression, evaluate, isPlainReference, type Reference } from './expressions.ts';
import type { Place } from './lexer.ts';
import { Gap, MAX_CONTENTS, type Piece, type Position } from './piece.ts';
import type { ParsedInstruction } from './target.ts';

export interface EncodedField {
  readonly offset: number;
  readonly kind: FixupKind;
  readonly index: number;
  readonly bias: number;
}

const NO_FORM = -1;

/** The reference and the addend, if the expression is no more than that. */
export function splitReference(expression: Expression): [Reference, number] | undefined {
  if (typeof expression === 'bigint') return undefined;
  if ('symbol' in expression) return [expression, 0];
  const { operator, left, right } = expression;
  if (typeof left === 'bigint' || !('symbol' in left) || typeof right !== 'bigint' || BigInt.asIntN(31, right) !== right) return undefined;
  return operator === '+' ? [left, Number(right)] : operator === '-' ? [left, -Number(right)] : undefined;
}

export class InstructionEncoder implements FixupSink {
  /** These describe the instruction that was last encoded. */
  readonly inst = new McInst();
  readonly fields: EncodedField[] = [];
  branchForm = NO_FORM;
  private branchOperand = 0;

  constructor(readonly backend: McBackend) {}

  get isBranch(): boolean {
    return this.branchForm !== NO_FORM;
  }

  /** With `isFar`, a branch takes the form that a linker can complete. */
  encode({ opcode, parts, flags }: ParsedInstruction, place: Place, out: ByteWriter, isFar: boolean): void {
    const inst = this.inst.start(opcode);
    inst.flags = flags ?? 0;
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      if (typeof part === 'number') inst.reg(part);
      else if (typeof part === 'bigint') {
        const rounded = Number(part);
        if (rounded === (rounded | 0)) inst.imm(rounded | 0);
        else inst.imm(Number(BigInt.asIntN(32, part)), Number(part >> 32n));
      } else {
        const simple = splitReference(part);
        const variant = (simple?.[0] ?? evaluate(part, place)?.added.find((term) => term.variant !== PLAIN))?.variant ?? PLAIN;
        if (isFar || variant !== PLAIN) inst.symbol(inst.count as SymbolId, simple?.[1], variant);
        else inst.label(inst.count as Label, simple?.[1]);
      }
    }
    if (this.fields.length > 0) this.fields.length = 0;
    this.branchForm = NO_FORM;
    this.backend.encode(inst, out, this);
  }

  append(instruction: ParsedInstruction, place: Place, piece: Piece): void {
    const out = piece.contents(place);
    const start = out.length;
    this.encode(instruction, place, out, false);
    for (const { offset, kind, index, bias } of this.fields)
      piece.addField(offset, kind, instruction.parts[index] as Expression, bias, place);
    if (!this.isBranch) return;
    const { branchForm: form, branchOperand: operand } = this;
    const shape = { encoder: this, instruction, operand, form, bytes: out.buffer.slice(start, out.length) };
    out.length = start;
    piece.addGap(new Branch(place, piece, shape, instruction.parts[operand] as Expression));
  }

  fixup(offset: number, kind: FixupKind, _inst: McInst, index: number, bias: number): void {
    this.fields.push({ offset, kind, index, bias });
  }

  /** Text says what is data by its directives, so no instruction from it is. */
  dataInCode(): void {
    throw new Error('an instruction from assembly text is data');
  }

  branch(_offset: number, form: number, target: Label): void {
    this.branchForm = form;
    this.branchOperand = target;
  }
}

/** What branches that differ only in their targets have in common. */
interface BranchShape {
  readonly encoder: InstructionEncoder;
  readonly instruction: ParsedInstruction;
  /** Which of its parts is the target. */
  readonly operand: number;
  readonly form: number;
  /** Those of the short form. */
  readonly bytes: Uint8Array;
}

export class Branch extends Gap {
  private isLong = false;
  private isFar = false;
  /** The target, once it is known to be simply a label of this piece. */
  private label: Position | undefined = undefined;

  constructor(
    place: Place,
    private readonly piece: Piece,
    readonly shape: BranchShape,
    readonly target: Expression,
  ) {
    super(place);
    this.size = shape.bytes.length;
  }

  override resize(address: number, hurry: boolean): void {
    if (this.isLong || this.isFar) return;
    const destination = this.destination();
    if (destination === undefined) {
      const out = new ByteWriter(32);
      this.encodeFar(out);
      this.isFar = true;
      this.size = out.length;
      return;
    }
    const { minDistance, maxDistance, growth } = this.shape.encoder.backend.branchForms[this.shape.form];
    this.isLong = hurry || destination - address < minDistance || destination - address > maxDistance;
    if (this.isLong) this.size += growth;
  }

  write(out: ByteWriter): void {
    const { encoder, form, bytes } = this.shape;
    if (this.isFar) {
      const { place, target: expression } = this;
      this.encodeFar(out);
      for (const { offset, kind, bias } of encoder.fields) this.piece.fields.push({ offset, gap: 0, kind, expression, bias, place });
      return;
    }
    out.reserve(this.size);
    const { buffer, length: start } = out;
    for (let i = 0; i < bytes.length; i++) buffer[start + i] = bytes[i];
    out.length += this.size;
    encoder.backend.finishBranch(form, this.isLong, buffer, start, (this.destination() as number) - start);
  }

  private encodeFar(out: ByteWriter): void {
    const { encoder, instruction, operand } = this.shape;
    const parts = instruction.parts.map((part, index) => (index === operand ? this.target : part));
    encoder.encode({ opcode: instruction.opcode, parts, flags: instruction.flags }, this.place, out, true);
  }

  /** Undefined unless the target is in this piece, where no linker can change it. */
  private destination(): number | undefined {
    const { target, piece } = this;
    if (this.label) return piece.address(this.label);
    if (isPlainReference(target)) {
      if (!this.isNear(target)) return undefined;
      this.label = target.symbol;
      return piece.address(target.symbol);
    }
    const value = evaluate(target, this.place);
    if (value?.added.length !== 1 || value.subtracted.length > 0 || Math.abs(Number(value.constant)) > MAX_CONTENTS) return undefined;
    return this.isNear(value.added[0]) ? piece.address(value.added[0].symbol) + Number(value.constant) : undefined;
  }

  private isNear({ symbol: { mc, piece }, variant }: Reference): boolean {
    return piece === this.piece && variant === PLAIN && (!mc || (mc.binding === Binding.Local && mc.kind !== SymbolKind.IndirectFunction));
  }
}
