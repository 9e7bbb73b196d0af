/** Inline assembly's operands as AMDGPU text. This file and the assembler behind it load only for a module that has assembly. */
import { type AssemblyHost, ModuleAssembly, type OperandRequest } from '../../codegen/emit/assembly.ts';
import { McOperandKind } from '../../mc/inst.ts';
import { withAddend } from '../../mc/printer.ts';
import type { SymbolId } from '../../mc/symbols.ts';
import { REGISTER_TABLES } from './generated/registers.ts';
import { AmdgpuAsmTarget } from './mc/assembler/target.ts';
import type { CodeObjectBackend } from './mc/code-object.ts';
import { RegisterNames } from './mc/register-names.ts';
// The bundler would otherwise cut what the two share out of the target, and every run would load more files.
import './target.ts';

export function createAmdgpuAssembly(host: AssemblyHost): ModuleAssembly {
  const { gpu } = host.backend as CodeObjectBackend;
  const names = new RegisterNames(gpu);
  return new ModuleAssembly(host, {
    assembler: new AmdgpuAsmTarget('amdgcn-amd-amdhsa', gpu),
    printOperand: (request) => printOperand(request, names),
    restoreSyntax: () => '',
  });
}

function printOperand({ operand, modifier, spell }: OperandRequest, names: RegisterNames): string | undefined {
  const [kind, low, high] = [operand.kinds[0], operand.values[0], operand.extras[0]];
  if (kind === McOperandKind.Reg) {
    return /^r?$/.test(modifier) ? names.name(REGISTER_TABLES.encodings[low], REGISTER_TABLES.units[low].length) : undefined;
  }
  if (kind !== McOperandKind.Imm) return /^[rc]?$/.test(modifier) ? withAddend(spell(low as SymbolId), high) : undefined;
  const value = (BigInt(high) << 32n) | BigInt(low >>> 0);
  return /^[rcn]?$/.test(modifier) ? `${modifier === 'n' ? -value : value}` : undefined;
}
