/** Prints any instruction as llvm-mc does, in AT&T or Intel syntax. Unlike the compiler's printer, it shows numbers as they were given. */
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../../../mc/instructions.ts';
import { hexAddress, type OperandPrinter, TablePrinter } from '../../../mc/printer.ts';
import { ASSEMBLY_BITS } from '../generated/all-encodings.ts';
import { ATT_SYNTAX, INTEL_SYNTAX, PRINT_METHODS, type PrintMethod } from '../generated/all-syntax.ts';
import { assemblyBits, opcodeBits } from './assembly-encoder.ts';
import { type Commenter, commenterFor } from './comments.ts';
import { AddressPart, AssemblyBits, OpcodeBits } from './encoding.ts';
import { attAddress, condition, joinHalves, type NumberFormat, value } from './printer.ts';
import { REGISTER_NAMES } from './registers.ts';

/** What the immediate of a comparison asks for. SSE has the first eight. */
export const RELATIONS = (
  'eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true ' +
  'eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us'
).split(' ');
/** By the bit of each `Flag`, but for the last, which depends on the mode. */
export const FLAG_WORDS = ['lock', 'notrack', 'repne', 'rep', '{vex}', '{vex2}', '{vex3}', '{disp8}', '{disp32}'];
const SIZE_WORDS: Readonly<Record<string, string>> = {
  1: 'byte',
  2: 'word',
  4: 'dword',
  6: 'fword',
  8: 'qword',
  10: 'tbyte',
  16: 'xmmword',
  32: 'ymmword',
};

const decimal: NumberFormat = (low, high) => `${high === low >> 31 ? low : high === 0 ? low >>> 0 : joinHalves(low, high)}`;

const hexadecimal: NumberFormat = (low, high) => {
  if (high === 0) return `0x${hexAddress(low >>> 0)}`;
  if (high === -1 && low < 0) return `-0x${hexAddress(-low)}`;
  const whole = joinHalves(low, high);
  return whole < 0n ? `-0x${(-whole).toString(16)}` : `0x${whole.toString(16)}`;
};

function intelAddress(format: NumberFormat): OperandPrinter {
  const displacement = value('', '', format);
  return (inst, first, names) => {
    const { values } = inst;
    const base = values[first + AddressPart.Base];
    const scale = values[first + AddressPart.Scale];
    const index = values[first + AddressPart.Index];
    const segment = values[first + AddressPart.Segment];
    const at = first + AddressPart.Displacement;
    const isNumber = inst.kinds[at] === McOperandKind.Imm;
    let sum = REGISTER_NAMES[base];
    if (index !== 0) sum += (sum && ' + ') + (scale === 1 && base !== 0 ? '' : `${scale}*`) + REGISTER_NAMES[index];
    if (sum === '') sum = displacement(inst, at, names);
    else if (isNumber && inst.extras[at] < 0) sum += ` - ${displacement(inst, at, names).slice(1)}`;
    else if (!isNumber || values[at] !== 0) sum += ` + ${displacement(inst, at, names)}`;
    return segment === 0 ? `[${sum}]` : `${REGISTER_NAMES[segment]}:[${sum}]`;
  };
}

export class AssemblyPrinter implements InstructionPrinter {
  /** With `isListing`: what a branch's distance counts from, and the address that the last instruction branches to. */
  origin = 0;
  target: number | undefined = undefined;
  comment = '';
  /** By opcode; null where it is known that there is none. */
  private readonly commenters = new Array<Commenter | null | undefined>(FIRST_TARGET_OPCODE + ASSEMBLY_BITS.length).fill(undefined);
  private readonly table: TablePrinter;
  private readonly flagWords: readonly string[];

  /** With `isListing`, the text is llvm-objdump's. */
  constructor(
    is64Bit: boolean,
    private readonly isIntel: boolean,
    isListing: boolean,
  ) {
    const registers = isIntel ? REGISTER_NAMES : REGISTER_NAMES.map((name) => `%${name}`);
    const format = isListing ? hexadecimal : decimal;
    const address = isIntel ? intelAddress(format) : attAddress(registers, format);
    const [numberMark, referenceMark] = isIntel ? ['', 'offset '] : ['$', '$'];
    const printerOf = (method: PrintMethod): OperandPrinter => {
      if (method === 'register') return (inst, at) => registers[inst.values[at]];
      if (method === 'condition') return condition;
      if (method === 'target') return value('', '', isListing ? (distance) => this.reach(distance, is64Bit) : decimal);
      if (method === 'unsigned8') return value(numberMark, referenceMark, (low) => format(low & 0xff, 0));
      const [, kind, bytes] = /^(memory|stringTarget)(\d+)$/.exec(method) ?? [];
      if (!kind) return value(numberMark, referenceMark, (low, high) => this.immediate(low, high, format));
      const start = (isIntel && bytes !== '0' ? `${SIZE_WORDS[bytes]} ptr ` : '') + (kind === 'memory' ? '' : isIntel ? 'es:' : '%es:');
      return start === '' ? address : (inst, at, names) => start + address(inst, at, names);
    };
    this.table = new TablePrinter(isIntel ? INTEL_SYNTAX : ATT_SYNTAX, PRINT_METHODS.map(printerOf));
    this.flagWords = [...FLAG_WORDS, is64Bit ? 'addr32' : 'addr16'].map((word) => (word.startsWith('{') ? `${word}\t` : `${word}\t\t`));
  }

  print(inst: McInst, names: Names): string {
    return this.pieces(inst, names).join('');
  }

  pieces(inst: McInst, names: Names): string[] {
    this.comment = '';
    this.target = undefined;
    let pieces = this.table.pieces(inst, names);
    let commenter = this.commenters[inst.opcode];
    if (commenter === undefined) {
      commenter = commenterFor(inst.opcode, pieces.join('').split('\t', 1)[0]) ?? null;
      this.commenters[inst.opcode] = commenter;
    }
    if (commenter) this.comment = commenter(inst);
    if (assemblyBits(inst.opcode) & AssemblyBits.Comparison) pieces = [this.withRelation(pieces.join(''), inst)];
    return inst.flags === 0 ? pieces : this.flagsOf(inst).concat(pieces);
  }

  private flagsOf({ flags }: McInst): string[] {
    return this.flagWords.filter((_, bit) => flags & (1 << bit));
  }

  private reach(distance: number, is64Bit: boolean): string {
    this.target = is64Bit ? this.origin + distance : (this.origin + distance) >>> 0;
    return `0x${hexAddress(this.target)}`;
  }

  private immediate(low: number, high: number, format: NumberFormat): string {
    const isNarrow = high === low >> 31;
    if (!this.isIntel && !(isNarrow && low >= -256 && low <= 255)) {
      const bits =
        !isNarrow && high !== 0
          ? BigInt.asUintN(64, joinHalves(low, high))
          : isNarrow && low === (low << 16) >> 16
            ? low & 0xffff
            : low >>> 0;
      this.comment += `${this.comment && '\n'}imm = 0x${(typeof bits === 'bigint' ? bits.toString(16) : hexAddress(bits)).toUpperCase()}`;
    }
    return format(low, high);
  }

  private withRelation(text: string, inst: McInst): string {
    const at = inst.count - 1;
    const relation = inst.kinds[at] === McOperandKind.Imm ? inst.values[at] & 0xff : RELATIONS.length;
    if (relation >= (opcodeBits(inst.opcode) & OpcodeBits.Vex ? RELATIONS.length : 8)) return text;
    return text.replace('cmp', `cmp${RELATIONS[relation]}`).replace(this.isIntel ? /, \w+$/ : /\$\w+, /, '');
  }
}
