/** A kernel's code. Each instruction is decoded and specialised when it is first reached, and never again. */
import { hex } from '../../support/hex.ts';
import { HazardRules } from '../../targets/amdgpu/hazard-rules.ts';
import { Code } from '../../targets/amdgpu/mc/codes.ts';
import { Decoder } from '../../targets/amdgpu/mc/decoder.ts';
import { type Form, Unit } from '../../targets/amdgpu/mc/forms.ts';
import { Field, GpuInst } from '../../targets/amdgpu/mc/inst.ts';
import { CounterUse } from './checks/counters.ts';
import { checkRegisters, registerOperands } from './checks/footprint.ts';
import { HazardUse } from './checks/wait-states.ts';
import type { Kernel } from './code-object.ts';
import { Fault } from './fault.ts';
import { localMemoryAction, vectorMemoryAction } from './memory/instructions.ts';
import { arithmeticAction } from './scalar/arithmetic.ts';
import { controlAction } from './scalar/control.ts';
import { vectorAction } from './vector/instructions.ts';
import type { Action } from './wave.ts';

export interface Step {
  readonly size: number;
  readonly units: Unit;
  readonly action: Action;
  /** The immediate of `s_waitcnt`, or -1. */
  readonly wait: number;
  readonly counters: CounterUse;
  readonly hazards: HazardUse;
}

/** By processor. Setting one up takes longer than a small launch does. */
const DECODERS = new Map<string, Decoder>();
/** In the order of their bits in M0. */
const INDEXED_FIELDS = [Field.Src0, Field.Src1, Field.Src2, Field.Vdst];

function actionOf(inst: GpuInst): Action {
  const { units } = inst.form;
  if (units & Unit.Valu) return vectorAction(inst);
  if (units & Unit.Vmem) return vectorMemoryAction(inst);
  return units & Unit.Lds ? localMemoryAction(inst) : (arithmeticAction(inst) ?? controlAction(inst));
}

export class Program {
  private readonly decoder: Decoder;
  private readonly inst = new GpuInst();
  private readonly rules = new Map<Form, HazardRules>();
  /** By word from `firstAddress`. */
  private readonly steps: (Step | undefined)[];
  private readonly firstAddress: number;
  private readonly indexedSteps = new Map<number, Step>();

  constructor(
    private readonly kernel: Kernel,
    private readonly checks: boolean,
  ) {
    this.decoder = DECODERS.get(kernel.gpu.name) ?? new Decoder(kernel.gpu);
    DECODERS.set(kernel.gpu.name, this.decoder);
    this.firstAddress = kernel.code.start;
    this.steps = new Array(Math.ceil((kernel.code.end - kernel.code.start) / 4)).fill(undefined);
  }

  at(address: number): Step {
    const index = (address - this.firstAddress) >> 2;
    if (this.steps[index] === undefined) this.steps[index] = this.specialise(address, 0);
    return this.steps[index];
  }

  /** While `s_set_gpr_idx_on` holds, M0 moves some of a vector instruction's registers. */
  indexed(address: number, m0: number): Step {
    const key = address * 0x10000 + (m0 & 0xffff);
    const step = this.indexedSteps.get(key) ?? this.specialise(address, m0);
    this.indexedSteps.set(key, step);
    return step;
  }

  /** Such as `axpy+0x1c: v_mov_b32_e32 v1, 0`. */
  describe(address: number): string {
    const owner = this.kernel.functions.filter((symbol) => symbol.address <= address).at(-1);
    const place = owner ? `${owner.name}+${hex(address - owner.address)}` : hex(address);
    return this.decode(address) === 0 ? place : `${place}: ${this.decoder.printer.print(this.inst).trim()}`;
  }

  private decode(address: number): number {
    const { image, code } = this.kernel;
    return address < code.start ? 0 : this.decoder.decode(new Uint8Array(image.view.buffer), address, code.end, this.inst);
  }

  private specialise(address: number, m0: number): Step {
    const { inst, kernel } = this;
    if (address < kernel.code.start || address + 4 > kernel.code.end) throw new Fault('the wave has left the code');
    const size = this.decode(address);
    if (size === 0) {
      const word = hex(kernel.image.view.getUint32(address, true));
      throw new Fault(this.decoder.problem || `${word} is no instruction of ${kernel.gpu.name}`);
    }
    const { form, fields } = inst;
    INDEXED_FIELDS.forEach((field, bit) => {
      if ((m0 >> (12 + bit)) & 1 && fields[field] >= Code.Vgpr) fields[field] += m0 & 0xff;
    });
    const operands = registerOperands(inst);
    if (this.checks) checkRegisters(operands, kernel);
    else if (operands.some(({ code, words }) => code + words > Code.Limit)) throw new Fault('M0 selects a register that does not exist');
    const rules = this.rules.get(form) ?? new HazardRules(form.name, form.units);
    this.rules.set(form, rules);
    const readsVcc = /^(v_div_fmas|s_cbranch_vcc)/.test(form.name);
    return {
      size,
      units: form.units,
      action: actionOf(inst),
      wait: form.name === 's_waitcnt' ? fields[Field.Simm16] & 0xffff : -1,
      counters: new CounterUse(rules.queue, operands, readsVcc ? [Code.Vcc, Code.Vcc + 1] : []),
      hazards: new HazardUse(address, inst, rules, operands),
    };
  }
}
