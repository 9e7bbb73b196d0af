/** The rest of the scalar unit: branches, calls, barriers, hardware registers, indexed registers and scalar loads. */

import { hex } from '../../../support/hex.ts';
import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { Fault, unsupported } from '../fault.ts';
import { lowBits } from '../integers.ts';
import { bufferResource } from '../memory/places.ts';
import { type Action, Mode, Status, type Wave } from '../wave.ts';
import { ScalarSource } from './source.ts';

const CONDITIONS: Record<string, (wave: Wave) => boolean> = {
  s_branch: () => true,
  s_cbranch_scc0: (wave) => wave.scc === 0,
  s_cbranch_scc1: (wave) => wave.scc !== 0,
  s_cbranch_vccz: (wave) => wave.isZero(Code.Vcc),
  s_cbranch_vccnz: (wave) => !wave.isZero(Code.Vcc),
  s_cbranch_execz: (wave) => wave.isZero(Code.Exec),
  s_cbranch_execnz: (wave) => !wave.isZero(Code.Exec),
};

/** These change only timing or caches. The checks take note of the first two. */
const IDLE = /^s_(nop|waitcnt|sleep|setprio|wakeup|icache_inv|dcache_(inv|wb)(_vol)?|(inc|dec)perflevel|ttracedata)$/;

const enum HardwareRegister {
  Mode = 1,
  HardwareId = 4,
  XccId = 20,
}

/** `llvm.debugtrap` does nothing without a debugger. */
const DEBUG_TRAP = 3;

function jump(wave: Wave, address: number): void {
  const { base, size } = wave.group.image;
  if (address < base || address >= base + size || address % 4 !== 0) throw new Fault(`jumps to ${hex(address)}, which is not code`);
  wave.pc = address - base;
}

function hardwareRegisterAction(inst: GpuInst): Action {
  const { fields } = inst;
  const selector = fields[Field.Simm16];
  const id: HardwareRegister = selector & 63;
  const offset = (selector >> 6) & 31;
  const mask = (-1 >>> (31 - ((selector >> 11) & 31))) << offset;
  if (inst.form.name === 's_getreg_b32') {
    // All waves run on one compute unit.
    if (![HardwareRegister.Mode, HardwareRegister.HardwareId, HardwareRegister.XccId].includes(id)) unsupported(`hardware register ${id}`);
    const result = fields[Field.Sdst];
    return (wave) => {
      const value = id === HardwareRegister.Mode ? wave.mode : id === HardwareRegister.HardwareId ? wave.index : 0;
      wave.scalars[result] = (value & mask) >>> offset;
    };
  }
  if (id !== HardwareRegister.Mode) unsupported(`writes to hardware register ${id}`);
  const value = ScalarSource.of(inst, Field.Src0);
  return (wave) => {
    wave.mode = (wave.mode & ~mask) | ((value.low(wave) << offset) & mask);
  };
}

function relativeMoveAction(inst: GpuInst): Action {
  const { name } = inst.form;
  const [result, source] = [inst.fields[Field.Sdst], inst.fields[Field.Src0]];
  const value = ScalarSource.of(inst, Field.Src0);
  const words = name.endsWith('64') ? 2 : 1;
  const reads = name.startsWith('s_movrels');
  return (wave) => {
    const indexed = (reads ? source : result) + (wave.scalars[Code.M0] >>> 0);
    const { sgprs } = wave.group.kernel;
    if (indexed + words > sgprs) throw new Fault(`M0 selects s${indexed}, but the kernel's descriptor allocates ${sgprs} SGPRs`);
    const from = reads ? ScalarSource.register(indexed) : value;
    if (words === 2) wave.setPair(reads ? result : indexed, from.low(wave), from.high(wave));
    else wave.scalars[reads ? result : indexed] = from.low(wave);
  };
}

/** M0 holds the index in its low byte, and from bit 12 the operands that it applies to. */
function indexingAction(inst: GpuInst): Action {
  const { name } = inst.form;
  const setsIndex = /_(on|idx)$/.test(name);
  const index = setsIndex ? ScalarSource.of(inst, Field.Src0) : ScalarSource.constant(0);
  const targets = /_(on|mode)$/.test(name) ? (inst.fields[Field.Simm16] & 15) << 12 : undefined;
  const [on, off] = [name.endsWith('_on'), name.endsWith('_off')];
  return (wave) => {
    const { scalars } = wave;
    if (setsIndex) scalars[Code.M0] = (scalars[Code.M0] & ~0xff) | (index.low(wave) & 0xff);
    if (targets !== undefined) scalars[Code.M0] = (scalars[Code.M0] & ~0xf000) | targets;
    if (on) wave.mode |= 1 << Mode.Indexing;
    if (off) wave.mode &= ~(1 << Mode.Indexing);
  };
}

function loadAction(inst: GpuInst, words: number, fromBuffer: boolean): Action {
  const { fields } = inst;
  const [result, base, offset] = [fields[Field.Sdata], fields[Field.Sbase], fields[Field.Offset]];
  const register = fields[Field.Soffset] === Code.Off ? ScalarSource.constant(0) : ScalarSource.of(inst, Field.Soffset);
  const pointer = ScalarSource.register(base);
  return (wave) => {
    const start = offset + (register.low(wave) >>> 0);
    const buffer = fromBuffer ? bufferResource(wave, base) : undefined;
    const exact = (buffer ? buffer.base : pointer.address(wave)) + start;
    const address = exact - (exact % 4);
    const inRange = buffer ? Math.min(Math.floor((buffer.records * (buffer.stride || 1) - start) / 4), words) : words;
    wave.scalars.fill(0, result, result + words);
    if (inRange <= 0) return;
    // Compilers widen a short value to a word, and three aligned words to four, so that much may lie past the buffer's end.
    const slack = inRange === 4 && address % 16 === 0 ? 4 : 3;
    const { base: first, size, view } = wave.group.memory.find(address, 4 * inRange, false, undefined, slack);
    for (let word = 0, at = address - first; word < inRange; word++, at += 4) {
      if (at + 4 <= size) wave.scalars[result + word] = view.getInt32(at, true);
      else for (let byte = 0; at + byte < size; byte++) wave.scalars[result + word] |= view.getUint8(at + byte) << (8 * byte);
    }
  };
}

export function controlAction(inst: GpuInst): Action {
  const { fields } = inst;
  const { name } = inst.form;
  const result = fields[Field.Sdst];
  const distance = 4 * lowBits(fields[Field.Simm16], 16, true);
  const condition = CONDITIONS[name];
  if (condition) {
    return (wave) => {
      if (condition(wave)) wave.pc += distance;
    };
  }
  if (IDLE.test(name) || (name === 's_trap' && fields[Field.Simm16] === DEBUG_TRAP)) return () => {};
  if (/^s_[gs]etreg_/.test(name)) return hardwareRegisterAction(inst);
  if (name.startsWith('s_movrel')) return relativeMoveAction(inst);
  if (name.startsWith('s_set_gpr_idx_')) return indexingAction(inst);
  const load = /^s_(buffer_)?load_dword(?:x(\d+))?$/.exec(name);
  if (load) return loadAction(inst, Number(load[2] ?? 1), load[1] !== undefined);

  const link = (wave: Wave): void => wave.setAddress(result, wave.group.image.base + wave.pc);
  switch (name) {
    case 's_endpgm':
    case 's_barrier':
      return (wave) => {
        wave.status = name === 's_endpgm' ? Status.Ended : Status.AtBarrier;
      };
    case 's_trap':
      return () => {
        throw new Fault('the kernel trapped');
      };
    case 's_getpc_b64':
      return link;
    case 's_call_b64':
      return (wave) => {
        link(wave);
        wave.pc += distance;
      };
    case 's_setpc_b64':
    case 's_swappc_b64': {
      const target = ScalarSource.of(inst, Field.Src0);
      return (wave) => {
        const address = target.address(wave);
        if (name === 's_swappc_b64') link(wave);
        jump(wave, address);
      };
    }
    case 's_memtime':
    case 's_memrealtime': {
      const clock = fields[Field.Sdata];
      return (wave) => wave.setAddress(clock, wave.steps);
    }
    default:
      return unsupported(name);
  }
}
