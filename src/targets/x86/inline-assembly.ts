/** Inline assembly's operands as x86 text. This file and the assembler behind it load only for a module that has assembly. */
import { type AssemblyHost, ModuleAssembly, type OperandRequest } from '../../codegen/emit/inline-assembly.ts';
import { McOperandKind } from '../../mc/inst.ts';
import { withAddend } from '../../mc/printer.ts';
import { NO_REG } from '../../mc/registers.ts';
import type { SymbolId } from '../../mc/symbols.ts';
import { REGISTER_BITS } from './generated/encodings.ts';
import { X86Reg } from './generated/registers.ts';
import { RegisterBits } from './mc/encoding.ts';
import { X86AsmTarget } from './mc/parser.ts';
import { SIZE_NAMES } from './mc/parser-operands.ts';
import { REGISTER_NAMES } from './mc/registers.ts';
import { X86Variant } from './mc/relocations.ts';
// The bundler would otherwise cut what the two share out of the target, and every run would load more files.
import './target.ts';

export function createX86Assembly(host: AssemblyHost, is64Bit: boolean): ModuleAssembly {
  return new ModuleAssembly(host, {
    assembler: new X86AsmTarget(is64Bit),
    printOperand: (request) =>
      request.operand.kinds[0] === McOperandKind.Reg ? printRegister(request, is64Bit) : printConstant(request, is64Bit),
    restoreSyntax: (text) => (text.lastIndexOf('.intel_syntax') > text.lastIndexOf('.att_syntax') ? '\t.att_syntax\n' : ''),
  });
}

function printRegister(request: OperandRequest, is64Bit: boolean): string | undefined {
  const { operand, isMemory, isSecondDialect: isIntel, modifier } = request;
  const reg = operand.values[0];
  const number = REGISTER_BITS[reg] & RegisterBits.Number;
  const widest = is64Bit ? X86Reg.RAX : X86Reg.EAX;
  const spell = (view: number): string => (isIntel || modifier === 'V' ? '' : '%') + REGISTER_NAMES[view];
  const isGeneral = reg < X86Reg.XMM0;
  if (isMemory || (modifier === 'a' && isGeneral)) {
    if (!/^[abhwkqHP]?$/.test(modifier)) return undefined;
    return printAddress(reg === NO_REG ? (is64Bit ? spell(X86Reg.RIP) : '') : spell(widest + number), request);
  }
  if (modifier === '' || modifier === 'P') return spell(reg);
  if (modifier === 'A') return (isIntel ? '' : '*') + spell(reg);
  const firsts: Readonly<Record<string, X86Reg | undefined>> = isGeneral
    ? { b: X86Reg.AL, h: number < 4 ? X86Reg.AH : undefined, w: X86Reg.AX, k: X86Reg.EAX, q: widest, V: widest }
    : { x: X86Reg.XMM0, t: X86Reg.YMM0 };
  const first = firsts[modifier];
  return first === undefined ? undefined : spell(first + number);
}

/** `base` is '' for none. */
function printAddress(base: string, { displacement, modifier, isSecondDialect: isIntel }: OperandRequest): string {
  const { symbol, variant } = displacement;
  const offset = displacement.offset + (modifier === 'H' ? 8 : 0);
  const name = (isIntel ? inIntel(symbol) : symbol) + (variant === X86Variant.PLAIN ? '' : `@${X86Variant[variant]}`);
  if (!isIntel) return (name ? withAddend(name, offset) : `${offset || ''}`) + (base && `(${base})`);
  const sum = [base, name].filter(Boolean).join(' + ');
  return offset === 0 ? `[${sum}]` : `[${sum} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}]`;
}

/** Quotes a symbol's name that Intel's syntax would take for something else. */
function inIntel(name: string): string {
  const isReserved = REGISTER_NAMES.includes(name.toLowerCase()) || SIZE_NAMES.has(name.toLowerCase()) || /^(offset|st)$/i.test(name);
  return name !== '' && isReserved ? `"${name}"` : name;
}

function printConstant({ operand, isSecondDialect: isIntel, modifier, spell }: OperandRequest, is64Bit: boolean): string | undefined {
  const isNumber = operand.kinds[0] === McOperandKind.Imm;
  const value = (BigInt(operand.extras[0]) << 32n) | BigInt(operand.values[0] >>> 0);
  const name = isNumber ? '' : spell(operand.values[0] as SymbolId);
  const text = isNumber ? `${value}` : withAddend(isIntel ? inIntel(name) : name, operand.extras[0]);
  if (modifier === 'n') return isNumber ? `${BigInt.asIntN(64, -value)}` : undefined;
  if (modifier === 'a' && !isNumber && is64Bit) return isIntel ? `[rip + ${text}]` : `${text}(%rip)`;
  if (/^[acpPl]$/.test(modifier)) return text;
  if (!/^[bhwkq]?$/.test(modifier)) return undefined;
  return isIntel ? (isNumber ? text : `offset ${text}`) : `$${text}`;
}
