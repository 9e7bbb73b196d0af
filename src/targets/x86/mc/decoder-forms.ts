/** Indexes the encoder's rows by their opcode bytes. A row gives a form for each way in which the processor accepts it. */
import { FIRST_TARGET_OPCODE, InstructionInfo } from '../../../mc/instructions.ts';
import { ASSEMBLY_BITS, ENCODINGS } from '../generated/all-encodings.ts';
import { INSTRUCTION_TABLES } from '../generated/all-instructions.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { X86Class } from '../generated/registers.ts';
import { assemblyBits, withImmediate } from './assembly-encoder.ts';
import { AddressPart, AssemblyBits, Immediate, OpcodeBits, OperandBits, RegisterBits, Row, ShortBits } from './encoding.ts';
import { writableMembers } from './registers.ts';

/** Where an operand's value comes from. */
export const enum Origin {
  Reg,
  Rm,
  Vvvv,
  /** The high half of the immediate byte. */
  Byte,
  Tied,
  Address,
  StringSource,
  StringTarget,
  Offset,
  Condition,
  Immediate,
}

export interface Step {
  readonly origin: Origin;
  /** The operand's place in the instruction. */
  readonly index: number;
  /** The operand that it is tied to, or the class of its register or index. */
  readonly detail: number;
  /** By number; 0 where there is none. */
  readonly registers: Int16Array;
}

/** Where a prefix puts the opcode. EVEX would be a third. */
export const enum Space {
  Legacy,
  Vex,
}

export const MAPS = 4;
const INSTRUCTIONS = new InstructionInfo(INSTRUCTION_TABLES);
const NO_REGISTERS = new Int16Array(0);
const registerTables = new Map<number, Int16Array>();

/** Classes with fewer registers ignore the high bits of a number. */
function registersByNumber(regClass: X86Class): Int16Array {
  let table = registerTables.get(regClass);
  if (table) return table;
  table = new Int16Array(32);
  const members = writableMembers(regClass);
  const period = members.length <= 8 ? 8 : members.length <= 16 ? 16 : 32;
  for (const member of members) for (let at = REGISTER_BITS[member] & RegisterBits.Number; at < 32; at += period) table[at] = member;
  registerTables.set(regClass, table);
  return table;
}

export class Form {
  readonly extra: AssemblyBits;
  private known: readonly Step[] | undefined = undefined;

  /** `bits` and `layout` are as the `Opcode` and `Operands` words of a row. */
  constructor(
    readonly opcode: number,
    readonly bits: number,
    readonly layout: number,
  ) {
    this.extra = assemblyBits(opcode);
  }

  get immediate(): Immediate {
    return this.layout >> OperandBits.ImmediateKind;
  }

  operand(role: OperandBits): number {
    return (this.layout >> role) & OperandBits.Absent;
  }

  /** In the order of the operands, except that the immediate byte's register comes last, as its bytes do. */
  get steps(): readonly Step[] {
    this.known ??= this.plan();
    return this.known;
  }

  private plan(): Step[] {
    const { classes, tiedUses } = INSTRUCTIONS.shape(this.opcode);
    const steps: Step[] = [];
    for (let index = 0; index < classes.length; index++) {
      const origin = tiedUses.includes(index) ? Origin.Tied : this.originOf(index, classes[index]);
      const isAddress = origin >= Origin.Address && origin <= Origin.Offset;
      const detail = origin === Origin.Tied ? tiedUses.indexOf(index) : classes[isAddress ? index + AddressPart.Index : index];
      steps.push({ origin, index, detail, registers: origin <= Origin.Byte ? registersByNumber(detail) : NO_REGISTERS });
      if (isAddress) index += AddressPart.Count - 1;
    }
    const isLate = ({ origin }: Step): number => Number(origin === Origin.Byte || origin === Origin.Immediate);
    return steps.sort((a, b) => isLate(a) - isLate(b));
  }

  private originOf(index: number, regClass: X86Class): Origin {
    if (regClass === X86Class.STRING_SOURCE) return Origin.StringSource;
    if (regClass === X86Class.STRING_TARGET) return Origin.StringTarget;
    if (regClass === X86Class.GR64_BASE) return this.bits & OpcodeBits.HasModRm ? Origin.Address : Origin.Offset;
    if (regClass < 0) return index === this.operand(OperandBits.Condition) ? Origin.Condition : Origin.Immediate;
    if (index === this.operand(OperandBits.Reg)) return Origin.Reg;
    if (index === this.operand(OperandBits.Rm)) return Origin.Rm;
    return index === this.operand(OperandBits.Vvvv) ? Origin.Vvvv : Origin.Byte;
  }
}

export function formKey(space: Space, map: number, byte: number): number {
  return ((space * MAPS + map) << 8) | byte;
}

/** By `formKey`. */
export function indexForms(is64Bit: boolean): (Form[] | undefined)[] {
  const index = new Array<Form[] | undefined>(formKey(Space.Vex + 1, 0, 0)).fill(undefined);
  const add = (opcode: number, bits: number, layout: number): void => {
    const form = new Form(opcode, bits, layout);
    const first = formKey(bits & OpcodeBits.Vex ? Space.Vex : Space.Legacy, (bits & OpcodeBits.Map) >> OpcodeBits.MapShift, bits & 0xff);
    const count = bits & OpcodeBits.AddsCondition ? 16 : bits & OpcodeBits.AddsRegister ? 8 : 1;
    for (let key = first; key < first + count; key++) {
      index[key] ??= [];
      index[key]?.push(form);
    }
  };
  for (let row = 0; row < ASSEMBLY_BITS.length; row++) {
    const extra = ASSEMBLY_BITS[row];
    if (!(extra & AssemblyBits.Decodes) || extra & (is64Bit ? AssemblyBits.Only32 : AssemblyBits.Only64)) continue;
    const opcode = row + FIRST_TARGET_OPCODE;
    const bits = ENCODINGS[row * Row.Length + Row.Opcode];
    const layout = ENCODINGS[row * Row.Length + Row.Operands];
    const shortForms = ENCODINGS[row * Row.Length + Row.ShortForms];
    const immediate: Immediate = layout >> OperandBits.ImmediateKind;
    const rest = bits & ~0xff;
    const byteForm = (shortForms >> ShortBits.ByteImmediate) & 0xff;
    const accumulatorForm = (shortForms >> ShortBits.Accumulator) & 0xff;
    const byOneForm = (shortForms >> ShortBits.ByOne) & 0xff;

    const own = immediate === Immediate.Branch ? Immediate.Relative8 : immediate;
    add(opcode, bits, withImmediate(layout, own));
    if (byteForm) add(opcode, rest | byteForm, withImmediate(layout, Immediate.Byte));
    // The other short forms are described on their own.
    if (accumulatorForm && immediate !== Immediate.None) add(opcode, (rest ^ OpcodeBits.HasModRm) | accumulatorForm, layout);
    if (byOneForm && immediate === Immediate.None && !is64Bit)
      add(opcode, (rest ^ OpcodeBits.HasModRm) | OpcodeBits.AddsRegister | byOneForm, layout);
    if (extra & 0xff)
      add(opcode, rest | (extra & 0xff), (layout & ~0xff) | ((layout & 15) << OperandBits.Rm) | ((layout >> OperandBits.Rm) & 15));
  }
  return index;
}
