/**
 * Expands the pseudo-instructions that must stay whole until emission. Data lies right beside the instruction that loads it,
 * with a branch around it, so that no function is too large to reach its literals.
 */
import type { Expansion } from '../../codegen/emit/rules.ts';
import type { Label, McInst } from '../../mc/inst.ts';
import type { Reg } from '../../mc/registers.ts';
import { acquires, memoryBytes, releases } from '../../mir/memory.ts';
import { AtomicOperation } from '../../mir/opcodes.ts';
import { type Inst, type Operand, smallImmValue } from '../../mir/operands.ts';
import { log2 } from '../../support/math.ts';
import { Condition } from '../common/arm/conditions.ts';
import { Arm } from './generated/instructions.ts';
import { lowestChunk } from './mc/immediates.ts';
import { PC_AHEAD } from './mc/operands.ts';
import { ArmVariant } from './mc/relocations.ts';
import { core, PC, SP } from './registers.ts';

const MAX_PROBE_STEP = 4096;

const UPDATES: Partial<Record<AtomicOperation, Arm>> = {
  [AtomicOperation.Add]: Arm.ADDrr,
  [AtomicOperation.Sub]: Arm.SUBrr,
  [AtomicOperation.And]: Arm.ANDrr,
  [AtomicOperation.Or]: Arm.ORRrr,
  [AtomicOperation.Xor]: Arm.EORrr,
};

export function expandPseudo(out: Expansion, inst: Inst): void {
  const { fn, mc } = out;
  const opcode = fn.opcode(inst);
  const result = fn.reg(inst, 0);
  switch (opcode) {
    case Arm.CONSTANT: {
      const value = fn.pool.lowWord(fn.operand(inst, 1));
      put(out, mc.startWith(Arm.MOVW, result).imm(value & 0xffff));
      put(out, mc.startWith(Arm.MOVT, result, result).imm(value >>> 16));
      break;
    }
    case Arm.SYMBOL_VALUE:
      expandSymbol(out, result, fn.operand(inst, 1));
      break;
    case Arm.FRAME_ADDRESS:
      expandSum(out, result, fn.reg(inst, 1), fn.pool.immValue(fn.operand(inst, 2)));
      break;
    case Arm.LITERALS:
    case Arm.LITERALD: {
      put(out, mc.startWith(opcode === Arm.LITERALS ? Arm.VLDRS : Arm.VLDRD, result, PC).imm(0));
      const end = skip(out);
      out.code.instruction(mc.start(Arm.WORD).imm(fn.pool.lowWord(fn.operand(inst, 1))));
      if (opcode === Arm.LITERALD) out.code.instruction(mc.start(Arm.WORD).imm(fn.pool.highWord(fn.operand(inst, 1))));
      out.code.bind(end);
      break;
    }
    case Arm.PROBE_STACK:
      expandProbes(out, inst);
      break;
    default:
      expandAtomic(out, inst);
  }
}

/** Writes an instruction that lacks only its condition. */
function put({ code }: Expansion, mc: McInst, condition = Condition.Always): void {
  code.instruction(mc.imm(condition));
}

/** Jumps to a label that the caller then binds. */
function skip({ code, mc }: Expansion): Label {
  const end = code.newLabels(1);
  code.instruction(mc.start(Arm.B).label(end));
  return end;
}

function expandSum(out: Expansion, result: Reg, base: Reg, offset: number): void {
  if (offset === 0) put(out, out.mc.startWith(Arm.MOVrr, result, base));
  for (let rest = Math.abs(offset) | 0, source = base; rest !== 0; source = result) {
    const chunk = lowestChunk(rest);
    put(out, out.mc.startWith(offset < 0 ? Arm.SUBri : Arm.ADDri, result, source).imm(chunk));
    rest ^= chunk;
  }
}

function expandSymbol(out: Expansion, result: Reg, address: Operand): void {
  const { fn, code, mc } = out;
  const { pool } = fn;
  const variant: ArmVariant = pool.addressVariant(address);
  if (variant <= ArmVariant.Relative) {
    const isRelative = variant === ArmVariant.Relative;
    // Each half counts from its own instruction, and the sum from the program counter as the third one reads it.
    const offset = pool.addressOffset(address) - (isRelative ? 8 + PC_AHEAD : 0);
    mc.startWith(Arm.MOVW, result);
    out.addOperand(pool.readdress(address, offset, isRelative ? ArmVariant.RelativeLower : ArmVariant.Lower));
    put(out, mc);
    mc.startWith(Arm.MOVT, result, result);
    out.addOperand(pool.readdress(address, isRelative ? offset + 4 : offset, isRelative ? ArmVariant.RelativeUpper : ArmVariant.Upper));
    put(out, mc);
    if (isRelative) put(out, mc.startWith(Arm.ADDrr, result, PC, result));
    return;
  }
  // A distance counts from its own word, which is just where the program counter points for the second instruction.
  put(out, mc.startWith(Arm.LDRi, result, PC).imm(variant === ArmVariant.ThreadOffset ? 0 : 4));
  if (variant === ArmVariant.TlsRequest) put(out, mc.startWith(Arm.ADDrr, result, PC, result));
  else if (variant !== ArmVariant.ThreadOffset) put(out, mc.startWith(Arm.LDRr, result, PC, result).imm(0));
  const end = skip(out);
  mc.start(Arm.WORD);
  out.addOperand(address);
  code.instruction(mc);
  code.bind(end);
}

function expandProbes(out: Expansion, inst: Inst): void {
  const { fn, code, mc } = out;
  const step = 1 << Math.max(3, log2(Math.min(fn.pool.immValue(fn.operand(inst, 2)), MAX_PROBE_STEP)));
  const loop = code.newLabels(1);
  code.bind(loop);
  put(out, mc.startWith(Arm.LDRi, fn.reg(inst, 0), SP).imm(0));
  put(out, mc.startWith(Arm.SUBri, SP, SP).imm(step));
  put(out, mc.startWith(Arm.CMPrr, SP, fn.reg(inst, 1)));
  put(out, mc.start(Arm.BCC).label(loop), Condition.HI);
}

/** The barriers are part of the expansion. An exchange that fails skips its store, and leaves the loop with the flags unequal. */
function expandAtomic(out: Expansion, inst: Inst): void {
  const { fn, code, mc } = out;
  const opcode = fn.opcode(inst);
  const access = fn.memory(inst);
  const size = log2(memoryBytes(access));
  const isPair = size === 3;
  const address = fn.reg(inst, fn.defCount(inst));
  const old = isPair ? core(0) : fn.reg(inst, 0);
  const withData = (first: Reg): McInst => (isPair ? mc.reg(first).reg((first + 1) as Reg) : mc.reg(first));
  const retry = code.newLabels(2);
  const done = (retry + 1) as Label;
  const stores = opcode !== Arm.ATOMIC_LOAD_PAIR;

  if (stores && releases(access)) code.instruction(mc.start(Arm.DMB_ISH));
  code.bind(retry);
  mc.start(Arm.LDREXB + size);
  put(out, withData(old).reg(address));
  if (stores) {
    const status = fn.reg(inst, fn.defCount(inst) - 1);
    let value = isPair ? core(2) : fn.reg(inst, 4);
    if (opcode === Arm.ATOMIC_UPDATE) {
      const update = UPDATES[smallImmValue(fn.operand(inst, 5)) as AtomicOperation];
      if (update !== undefined) {
        put(out, mc.startWith(update, fn.reg(inst, 1), old, value));
        value = fn.reg(inst, 1);
      }
    } else {
      put(out, mc.startWith(Arm.CMPrr, old, fn.reg(inst, isPair ? 2 : 3)));
      if (isPair) put(out, mc.startWith(Arm.CMPrr, core(1), fn.reg(inst, 3)), Condition.EQ);
      put(out, mc.start(Arm.BCC).label(done), Condition.NE);
    }
    mc.startWith(Arm.STREXB + size, status);
    put(out, withData(value).reg(address));
    put(out, mc.startWith(Arm.CMPri, status).imm(0));
    put(out, mc.start(Arm.BCC).label(retry), Condition.NE);
  }
  code.bind(done);
  if (opcode !== Arm.ATOMIC_UPDATE) code.instruction(mc.start(Arm.CLREX));
  if (acquires(access)) code.instruction(mc.start(Arm.DMB_ISH));
}
