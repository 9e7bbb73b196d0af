/** Inline assembly's operands as AArch64 text. This file and the assembler behind it load only for a module that has assembly. */
import { type AssemblyHost, constantText, ModuleAssembly, type OperandRequest } from '../../codegen/emit/inline-assembly.ts';
import { McOperandKind } from '../../mc/inst.ts';
import { REGISTER_TABLES } from './generated/registers.ts';
import { A64AsmTarget } from './mc/parser.ts';
import { isGeneral } from './registers.ts';
import { a64Features } from './subtarget.ts';
// The bundler would otherwise cut what the two share out of the target, and every run would load more files.
import './target.ts';

export function createA64Assembly(host: AssemblyHost): ModuleAssembly {
  return new ModuleAssembly(host, { assembler: new A64AsmTarget(a64Features('', ''), host.backend.machO), printOperand });
}

/** Without a modifier, a register is written whole. */
function printOperand(request: OperandRequest): string | undefined {
  const { operand, isMemory, modifier } = request;
  if (operand.kinds[0] !== McOperandKind.Reg) {
    const text = constantText(request);
    if (text === '0' && /^[wx]$/.test(modifier)) return `${modifier}zr`;
    return /^[acnlwx]?$/.test(modifier) ? text : undefined;
  }
  const reg = operand.values[0];
  const number = REGISTER_TABLES.encodings[reg];
  if (!isGeneral(reg)) return /^[bhsdq]?$/.test(modifier) ? `${modifier || 'v'}${number}` : undefined;
  if (isMemory || modifier === 'a') return /^a?$/.test(modifier) ? `[x${number}]` : undefined;
  return /^[wx]?$/.test(modifier) ? `${modifier || 'x'}${number}` : undefined;
}
