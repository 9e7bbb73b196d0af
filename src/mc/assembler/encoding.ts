/**
 * Runs parsed instructions through the target's encoder. An operand that is not yet a number goes in as a label whose
 * number is its own index, which leads from a fixup back to the expression. A branch with a short form becomes a gap.
 */
import { ByteWriter } from '../../support/byte-writer.ts';
import type { FixupKind, FixupSink, McBackend } from '../backend.ts';
import { type Label, McInst, PLAIN } from '../inst.ts';
import { Binding, type SymbolId, SymbolKind } from '../symbols.ts';
import { type Expression, evaluate, type Reference } from './expressions.ts';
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
    for (const part of parts) {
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
    out.length = start;
    piece.addGap(new Branch(place, this, piece, instruction, this.branchForm, instruction.parts[this.branchOperand] as Expression));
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

class Branch extends Gap {
  private isLong = false;
  private isFar = false;
  /** The target, once it is known to be simply a label of this piece. */
  private label: Position | undefined = undefined;

  constructor(
    place: Place,
    private readonly encoder: InstructionEncoder,
    private readonly piece: Piece,
    private readonly instruction: ParsedInstruction,
    private readonly form: number,
    private readonly target: Expression,
  ) {
    super(place);
    this.size = encoder.backend.branchForms[form].size;
  }

  override resize(address: number, hurry: boolean): void {
    if (this.isLong || this.isFar) return;
    const destination = this.destination();
    if (destination === undefined) {
      const out = new ByteWriter(32);
      this.encoder.encode(this.instruction, this.place, out, true);
      this.isFar = true;
      this.size = out.length;
      return;
    }
    const { minDistance, maxDistance, growth } = this.encoder.backend.branchForms[this.form];
    this.isLong = hurry || destination - address < minDistance || destination - address > maxDistance;
    if (this.isLong) this.size += growth;
  }

  write(out: ByteWriter): void {
    const { encoder, place, target: expression } = this;
    const start = out.length;
    encoder.encode(this.instruction, place, out, this.isFar);
    if (this.isFar) {
      for (const { offset, kind, bias } of encoder.fields) this.piece.fields.push({ offset, gap: 0, kind, expression, bias, place });
      return;
    }
    out.reserve(this.size);
    out.length = start + this.size;
    encoder.backend.finishBranch(this.form, this.isLong, out.buffer, start, (this.destination() as number) - start);
  }

  /** Undefined unless the target is in this piece, where no linker can change it. */
  private destination(): number | undefined {
    const { target, piece } = this;
    if (this.label) return piece.address(this.label);
    const isPlain = typeof target !== 'bigint' && 'symbol' in target && target.symbol.value === undefined;
    const value = isPlain ? { added: [target], subtracted: [], constant: 0n } : evaluate(target, this.place);
    if (value?.added.length !== 1 || value.subtracted.length > 0 || Math.abs(Number(value.constant)) > MAX_CONTENTS) return undefined;
    const { symbol, variant } = value.added[0];
    const isOwn = !symbol.mc || (symbol.mc.binding === Binding.Local && symbol.mc.kind !== SymbolKind.IndirectFunction);
    if (symbol.piece !== piece || !isOwn || variant !== PLAIN) return undefined;
    if (isPlain) this.label = symbol;
    return piece.address(symbol) + Number(value.constant);
  }
}
