/**
 * Decodes the instructions of any target whose encodings are one 32-bit word of fixed fields: the reverse of `TableEncoder`.
 * The top bits of a word choose a short list of forms, made when first needed. The first whose fixed bits fit, and whose operands
 * all accept their bits, wins.
 */
import { NO_METHOD } from './encoder.ts';
import type { FeatureSet } from './features.ts';
import type { Form, FormOperand, Forms } from './forms.ts';
import type { McInst } from './inst.ts';
import { NO_REG } from './registers.ts';

/** Appends the parts of the operand that `bits` encode. Those before it are in place. False if the bits mean nothing here. */
export type OperandDecoder = (bits: number, inst: McInst, operand: FormOperand) => boolean;

const KEY_SHIFT = 20;

export class TableDecoder {
  /** By the top bits of a word: a mask, a constant and a row for each form that may fit. */
  private readonly candidates = new Array<Int32Array | undefined>(2 ** (32 - KEY_SHIFT)).fill(undefined);

  constructor(
    private readonly forms: Forms,
    private readonly methods: readonly OperandDecoder[],
  ) {}

  /** Fills `inst`, but for the operands that its text leaves out. Without `features`, every extension is there. */
  decode(word: number, inst: McInst, features: FeatureSet | undefined, isListing = false): Form | undefined {
    const candidates = this.candidates[word >>> KEY_SHIFT] ?? this.findCandidates(word);
    for (let at = 0; at < candidates.length; at += 3) {
      if ((word & candidates[at]) !== candidates[at + 1]) continue;
      const form = this.forms.at(candidates[at + 2]);
      if (form.shape.isListingOnly && !isListing) continue;
      const isThere = !features || (features.hasAll(form.shape.features) && features.hasAll(form.shape.printFeatures));
      if (isThere && this.decodeAs(form, word, inst)) return form;
    }
    return undefined;
  }

  /** Does not look at the fixed bits. */
  decodeAs({ opcode, operands }: Form, word: number, inst: McInst): boolean {
    inst.start(opcode);
    for (let i = 0; i < operands.length; i++) {
      const operand = operands[i];
      const { runs } = operand;
      let bits = 0;
      for (let at = 0; at < runs.length; at += 3) bits |= ((word >> runs[at]) & runs[at + 1]) << runs[at + 2];
      if (operand.isRepeated && !copiesAgree(runs, word, bits)) return false;
      inst.count = operand.index;
      const { decoder } = operand.type;
      if (!(decoder === NO_METHOD ? decodePlain(bits, inst, operand) : this.methods[decoder](bits, inst, operand))) return false;
    }
    return true;
  }

  private findCandidates(word: number): Int32Array {
    const { masks, decodeOrder } = this.forms.tables;
    const { constants } = this.forms.encodings;
    const found: number[] = [];
    for (let i = 0; i < decodeOrder.length; i++) {
      const row = decodeOrder[i];
      if (((word ^ constants[row]) & masks[row]) >>> KEY_SHIFT === 0) found.push(masks[row], constants[row] & masks[row], row);
    }
    const candidates = Int32Array.from(found);
    this.candidates[word >>> KEY_SHIFT] = candidates;
    return candidates;
  }
}

function copiesAgree(runs: readonly number[], word: number, bits: number): boolean {
  for (let at = 0; at < runs.length; at += 3) if (((word >> runs[at]) ^ (bits >> runs[at + 2])) & runs[at + 1]) return false;
  return true;
}

function decodePlain(bits: number, inst: McInst, { type, registers, valueMask }: FormOperand): boolean {
  if (type.regClass >= 0) {
    inst.reg(registers[bits]);
    return registers[bits] !== NO_REG;
  }
  const spare = type.min < 0 ? Math.clz32(valueMask) : 0;
  const value = valueMask === 0 ? type.min : ((bits << spare) >> spare) << type.shift;
  inst.imm(value);
  return value >= type.min && value <= type.max;
}

/** The decoder of an operand with one part. `decode` gives NaN to refuse. */
export function decodingNumber(decode: (bits: number, inst: McInst, operand: FormOperand) => number): OperandDecoder {
  return (bits, inst, operand) => {
    const value = decode(bits, inst, operand);
    inst.imm(value | 0);
    return !Number.isNaN(value);
  };
}

/** The decoder of a number that is its own encoding, if it passes a test. */
export function decodingIf(accepts: (bits: number) => boolean): OperandDecoder {
  return (bits, inst) => {
    inst.imm(bits);
    return accepts(bits);
  };
}
