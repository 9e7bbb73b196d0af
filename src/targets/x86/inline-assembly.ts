/** Inline assembly's operands as x86 text. This file and the assembler behind it load only for a module that has assembly. */
import { type AssemblyHost, ModuleAssembly, type OperandRequest } from '../../codegen/emit/inline-assembly.ts';
import { McOperandKind } from '../../mc/inst.ts';
import { withAddend } from '../../mc/printer.ts';
import type { SymbolId } from '../../mc/symbols.ts';
import { REGISTER_BITS } from './generated/encodings.ts';
import { X86Reg } from './generated/registers.ts';
import { RegisterBits } from './mc/encoding.ts';
import { X86AsmTarget } from './mc/parser.ts';
import { SIZE_NAMES } from './mc/parser-operands.ts';
import { REGISTER_NAMES } from './mc/registers.ts';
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
    const base = spell(widest + number);
    const offset = request.displacement + (modifier === 'H' ? 8 : 0);
    if (!isIntel) return `${offset || ''}(${base})`;
    return offset === 0 ? `[${base}]` : `[${base} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}]`;
  }
  if (modifier === '' || modifier === 'P') return spell(reg);
  if (modifier === 'A') return (isIntel ? '' : '*') + spell(reg);
  const firsts: Readonly<Record<string, X86Reg | undefined>> = isGeneral
    ? { b: X86Reg.AL, h: number < 4 ? X86Reg.AH : undefined, w: X86Reg.AX, k: X86Reg.EAX, q: widest, V: widest }
    : { x: X86Reg.XMM0, t: X86Reg.YMM0 };
  const first = firsts[modifier];
  return first === undefined ? undefined : spell(first + number);
}

function printConstant({ operand, isSecondDialect: isIntel, modifier, spell }: OperandRequest, is64Bit: boolean): string | undefined {
  const isNumber = operand.kinds[0] === McOperandKind.Imm;
  const value = (BigInt(operand.extras[0]) << 32n) | BigInt(operand.values[0] >>> 0);
  let name = isNumber ? '' : spell(operand.values[0] as SymbolId);
  if (isIntel && (REGISTER_NAMES.includes(name.toLowerCase()) || SIZE_NAMES.has(name.toLowerCase()) || /^(offset|st)$/i.test(name)))
    name = `"${name}"`;
  const text = isNumber ? `${value}` : withAddend(name, operand.extras[0]);
  if (modifier === 'n') return isNumber ? `${BigInt.asIntN(64, -value)}` : undefined;
  if (modifier === 'a' && !isNumber && is64Bit) return isIntel ? `[rip + ${text}]` : `${text}(%rip)`;
  if (/^[acpPl]$/.test(modifier)) return text;
  if (!/^[bhwkq]?$/.test(modifier)) return undefined;
  return isIntel ? (isNumber ? text : `offset ${text}`) : `$${text}`;
}
