/** Inline assembly's operands as Arm text. This file and the assembler behind it load only for a module that has assembly. */
import { type AssemblyHost, constantText, ModuleAssembly, type OperandRequest } from '../../codegen/emit/inline-assembly.ts';
import { McOperandKind } from '../../mc/inst.ts';
import { ArmReg, REGISTER_TABLES } from './generated/registers.ts';
import { ArmAsmTarget } from './mc/parser.ts';
import { armFeatures } from './subtarget.ts';
// The bundler would otherwise cut what the two share out of the target, and every run would load more files.
import './target.ts';

export function createArmAssembly(host: AssemblyHost): ModuleAssembly {
  return new ModuleAssembly(host, {
    assembler: new ArmAsmTarget(armFeatures('', '')),
    printOperand: (request) => (request.operand.kinds[0] === McOperandKind.Reg ? printRegister(request) : printConstant(request)),
  });
}

function printRegister({ operand, isMemory, modifier }: OperandRequest): string | undefined {
  const reg = operand.values[0];
  const name = REGISTER_TABLES.names[reg];
  if (modifier === (isMemory ? '' : 'a')) return `[${name}]`;
  if (isMemory) return modifier === 'm' ? name : undefined;
  if (modifier === 'y') return reg >= ArmReg.S0 && reg < ArmReg.D0 ? `d${(reg - ArmReg.S0) >> 1}[${(reg - ArmReg.S0) & 1}]` : undefined;
  return modifier === '' || modifier === 'P' ? name : undefined;
}

function printConstant(request: OperandRequest): string | undefined {
  const { operand, modifier } = request;
  const isNumber = operand.kinds[0] === McOperandKind.Imm;
  if (modifier === 'B' || modifier === 'L')
    return isNumber ? `${modifier === 'B' ? ~operand.values[0] : operand.values[0] & 0xffff}` : undefined;
  if (!/^[acnl]?$/.test(modifier)) return undefined;
  return modifier === '' && isNumber ? `#${constantText(request)}` : constantText(request);
}
