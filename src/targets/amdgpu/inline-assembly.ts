/** Inline assembly's operands as AMDGPU text. This file and the assembler behind it load only for a module that has assembly. */
import { type AssemblyHost, constantText, ModuleAssembly, type OperandRequest } from '../../codegen/emit/inline-assembly.ts';
import { McOperandKind } from '../../mc/inst.ts';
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
  });
}

function printOperand(request: OperandRequest, names: RegisterNames): string | undefined {
  const { operand, modifier } = request;
  if (operand.kinds[0] !== McOperandKind.Reg) return /^[rcn]?$/.test(modifier) ? constantText(request) : undefined;
  const reg = operand.values[0];
  return /^r?$/.test(modifier) ? names.name(REGISTER_TABLES.encodings[reg], REGISTER_TABLES.units[reg].length) : undefined;
}
