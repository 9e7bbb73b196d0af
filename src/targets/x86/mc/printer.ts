/** Prints the compiler's instructions in AT&T syntax. */
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { type McInst, McOperandKind } from '../../../mc/inst.ts';
import { type OperandPrinter, referenceName, TablePrinter, withAddend } from '../../../mc/printer.ts';
import { X86Reg } from '../generated/registers.ts';
import { ATT_SYNTAX, PRINT_METHODS, type PrintMethod, REGISTER_SPELLINGS } from '../generated/syntax.ts';
import { AddressPart } from './encoding.ts';
import { X86Variant } from './relocations.ts';

/** By hardware number. */
const CONDITIONS = ['o', 'no', 'b', 'ae', 'e', 'ne', 'be', 'a', 's', 'ns', 'p', 'np', 'l', 'ge', 'le', 'g'];

/** Takes the halves of a 64-bit number. */
export type NumberFormat = (low: number, high: number) => string;

export interface Syntax {
  readonly templates: string;
  readonly methods: readonly string[];
}

export function createAttPrinter(is64Bit: boolean, syntax: Syntax = { templates: ATT_SYNTAX, methods: PRINT_METHODS }): InstructionPrinter {
  const registers = REGISTER_SPELLINGS.split(' ').map((name) => `%${name}`);
  const inAddress = registers.map((name, reg) =>
    !is64Bit && reg >= X86Reg.RAX && reg <= X86Reg.R31 ? registers[reg - X86Reg.RAX + X86Reg.EAX] : name,
  );
  const decimal: NumberFormat = (low) => `${low}`;
  const memory = attAddress(inAddress, decimal);
  const printers: Record<Exclude<PrintMethod, `memory${number}`>, OperandPrinter> = {
    register: (inst, at) => registers[inst.values[at]],
    condition,
    target: value('', '', decimal),
    signed8: value('$', '$', (low) => `${(low << 24) >> 24}`),
    unsigned8: value('$', '$', (low) => `${low & 0xff}`),
    signed16: value('$', '$', (low) => `${(low << 16) >> 16}`),
    unsigned16: value('$', '$', (low) => `${low & 0xffff}`),
    signed32: value('$', '$', decimal),
    signed64: value('$', '$', (low, high) => `${joinHalves(low, high)}`),
  };
  return new TablePrinter(
    syntax.templates,
    syntax.methods.map((method) => printers[method as keyof typeof printers] ?? memory),
  );
}

export function joinHalves(low: number, high: number): bigint {
  return (BigInt(high) << 32n) | BigInt(low >>> 0);
}

export function condition(inst: McInst, at: number): string {
  return CONDITIONS[inst.values[at]];
}

/** Prints a number or a reference, each after its own mark. */
export function value(numberMark: string, referenceMark: string, format: NumberFormat): OperandPrinter {
  return (inst, at, names) =>
    inst.kinds[at] === McOperandKind.Imm
      ? numberMark + format(inst.values[at], inst.extras[at])
      : referenceMark + reference(inst, at, names);
}

export function attAddress(registers: readonly string[], format: NumberFormat): OperandPrinter {
  const displacement = value('', '', format);
  return (inst, first, names) => {
    const { values } = inst;
    const base = values[first + AddressPart.Base];
    const scale = values[first + AddressPart.Scale];
    const index = values[first + AddressPart.Index];
    const segment = values[first + AddressPart.Segment];
    const at = first + AddressPart.Displacement;
    let text = segment === 0 ? '' : `${registers[segment]}:`;
    if (base === 0 && index === 0) return text + displacement(inst, at, names);
    if (values[at] !== 0 || inst.kinds[at] !== McOperandKind.Imm) text += displacement(inst, at, names);
    if (index === 0) return `${text}(${registers[base]})`;
    return `${text}(${base === 0 ? '' : registers[base]},${registers[index]}${scale === 1 ? ')' : `,${scale})`}`;
  };
}

function reference(inst: McInst, at: number, names: Names): string {
  const name = referenceName(inst, at, names);
  const variant = inst.variants[at];
  // A leading dollar would make the name an immediate.
  let text = name.startsWith('$') ? `(${name})` : name;
  if (variant !== X86Variant.PLAIN && variant !== X86Variant.GOTPC) text += `@${X86Variant[variant]}`;
  return withAddend(text, inst.extras[at]);
}
