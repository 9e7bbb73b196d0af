/** Prints operands in AT&T syntax. */
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { type OperandPrinter, referenceName, TablePrinter, withAddend } from '../../../mc/printer.ts';
import { X86Reg } from '../generated/registers.ts';
import { ATT_SYNTAX, PRINT_METHODS, type PrintMethod, REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { AddressPart } from './encoding.ts';
import { X86Variant } from './relocations.ts';

/** By hardware number. */
const CONDITIONS = 'o no b ae e ne be a s ns p np l ge le g';

export function createAttPrinter(is64Bit: boolean): InstructionPrinter {
  const registers = REGISTER_SPELLINGS.split(' ').map((name) => `%${name}`);
  const conditions = CONDITIONS.split(' ');
  const inAddress = (reg: number): string =>
    registers[!is64Bit && reg >= X86Reg.RAX && reg <= X86Reg.R31 ? reg - X86Reg.RAX + X86Reg.EAX : reg];

  const memory: OperandPrinter = (inst, first, names) => {
    const { values } = inst;
    const base = values[first + AddressPart.Base];
    const scale = values[first + AddressPart.Scale];
    const index = values[first + AddressPart.Index];
    const segment = values[first + AddressPart.Segment];
    const at = first + AddressPart.Displacement;
    const prefix = segment === 0 ? '' : `${registers[segment]}:`;
    const displacement = inst.kinds[at] === McOperandKind.Imm ? `${values[at]}` : reference(inst, at, names);
    if (base === 0 && index === 0) return prefix + displacement;
    const scaled = index === 0 ? '' : `,${inAddress(index)}${scale === 1 ? '' : `,${scale}`}`;
    return `${prefix}${displacement === '0' ? '' : displacement}(${base === 0 ? '' : inAddress(base)}${scaled})`;
  };

  const printers: Record<PrintMethod, OperandPrinter> = {
    register: (inst, at) => registers[inst.values[at]],
    condition: (inst, at) => conditions[inst.values[at]],
    memory,
    target: (inst, at, names) => (inst.kinds[at] === McOperandKind.Imm ? `${inst.values[at]}` : reference(inst, at, names)),
    signed8: immediate((low) => (low << 24) >> 24),
    unsigned8: immediate((low) => low & 0xff),
    signed16: immediate((low) => (low << 16) >> 16),
    unsigned16: immediate((low) => low & 0xffff),
    signed32: immediate((low) => low),
    signed64: immediate((low, high) => (BigInt(high) << 32n) | BigInt(low >>> 0)),
  };
  return new TablePrinter(
    ATT_SYNTAX,
    PRINT_METHODS.map((method) => printers[method]),
  );
}

function immediate(read: (low: number, high: number) => number | bigint): OperandPrinter {
  return (inst, at, names) =>
    `$${inst.kinds[at] === McOperandKind.Imm ? read(inst.values[at], inst.extras[at]) : reference(inst, at, names)}`;
}

function reference(inst: McInst, at: number, names: Names): string {
  const name = referenceName(inst, at, names);
  const variant = inst.variants[at];
  // A leading dollar would make the name an immediate.
  let text = name.startsWith('$') ? `(${name})` : name;
  if (variant !== X86Variant.PLAIN && variant !== X86Variant.GOTPC) text += `@${X86Variant[variant]}`;
  return withAddend(text, inst.extras[at]);
}
