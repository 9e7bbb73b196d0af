/** The registers that an instruction reads and writes, and whether the kernel has them. */
import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Unit } from '../../../targets/amdgpu/mc/forms.ts';
import { dwordsOf, Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import type { Kernel } from '../code-object.ts';
import { Fault, plural } from '../fault.ts';
import { keepsOldBits } from '../vector/instructions.ts';

export interface RegisterOperand {
  readonly field: Field;
  readonly code: number;
  readonly words: number;
  readonly isResult: boolean;
}

const SPECIAL_NAMES: Record<number, string> = {
  [Code.Vcc]: 'vcc_lo',
  [Code.Vcc + 1]: 'vcc_hi',
  [Code.M0]: 'm0',
  [Code.Exec]: 'exec_lo',
  [Code.Exec + 1]: 'exec_hi',
};

export function registerName(code: number): string {
  if (code >= Code.Vgpr) return code >= Code.Agpr ? `a${code - Code.Agpr}` : `v${code - Code.Vgpr}`;
  return code < Code.FlatScratch ? `s${code}` : (SPECIAL_NAMES[code] ?? 'a hardware register');
}

/** A result that is also read, as a sum's is, appears again as `Src2`. */
export function registerOperands(inst: GpuInst): RegisterOperand[] {
  const { form, fields } = inst;
  const { name } = form;
  const operands: RegisterOperand[] = [];
  for (const operand of form.operands) {
    const { field } = operand;
    const code = fields[field];
    if (field > Field.Soffset || code === Code.Off || (code >= Code.Zero && code < Code.Vgpr)) continue;
    const words = dwordsOf(inst, operand);
    // A buffer instruction has one operand for the data in both directions.
    const isBufferData = field === Field.Vdata && name.startsWith('buffer_');
    const isResult = operand.isResult || (field === Field.Sdst && form.units === Unit.Valu) || (isBufferData && name.includes('_load_'));
    operands.push({ field, code, words, isResult });
    if (isBufferData && form.units & Unit.Atomic && fields[Field.Glc]) {
      operands.push({ field: Field.Vdst, code, words: name.includes('cmpswap') ? words / 2 : words, isResult: true });
    } else if (isResult && code >= Code.Vgpr && form.units & Unit.Valu && keepsOldBits(inst)) {
      operands.push({ field: Field.Src2, code, words, isResult: false });
    }
  }
  if (name.startsWith('v_cmpx')) operands.push({ field: Field.Sdst, code: Code.Exec, words: 2, isResult: true });
  return operands;
}

/** In place of a register past the allocation, the hardware silently uses another, or none. */
export function checkRegisters(operands: readonly RegisterOperand[], kernel: Kernel): void {
  for (const { code, words } of operands) {
    if (code >= Code.FlatScratch && code < Code.Vgpr) continue;
    const [first, count, noun] =
      code >= Code.Agpr
        ? [Code.Agpr, kernel.agprs, 'AGPR']
        : code >= Code.Vgpr
          ? [Code.Vgpr, kernel.vgprs, 'VGPR']
          : [0, kernel.sgprs, 'SGPR'];
    if (code + words <= first + count) continue;
    throw new Fault(`uses ${registerName(Math.max(code, first + count))}, but the kernel's descriptor allocates ${plural(count, noun)}`);
  }
}
