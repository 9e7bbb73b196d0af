/** Expands the pseudo-instructions, which stay whole until emission so that the allocator can repeat them or keep out of them. */
import type { Expansion } from '../../codegen/emit/rules.ts';
import type { Label } from '../../mc/inst.ts';
import { acquires, memoryBytes, releases } from '../../mir/memory.ts';
import { AtomicOperation } from '../../mir/opcodes.ts';
import { type Inst, type Operand, type Reg, smallImmValue } from '../../mir/operands.ts';
import { log2 } from '../../support/math.ts';
import { Condition } from '../common/arm/conditions.ts';
import { FLOAT_LOADS } from './accesses.ts';
import { A64 } from './generated/instructions.ts';
import { A64Reg } from './generated/registers.ts';
import { Extend, encodeLogicalImmediate, NO_ENCODING } from './mc/operands.ts';
import { A64Variant } from './mc/relocations.ts';
import { generalView, SCRATCH, SP, WZR, XZR } from './registers.ts';

export const MAX_PSEUDO_BYTES = 32;
const PAGE_BYTES = 4096;
const STATUS = A64Reg.W17 as number as Reg;

/** An upper bound. */
export function pseudoBytes(opcode: number): number {
  return opcode >= A64.TLS_DESCRIPTOR ? MAX_PSEUDO_BYTES : opcode === A64.CONSTANTX ? 16 : 8;
}

export function expandPseudo(out: Expansion, inst: Inst): void {
  const { fn } = out;
  const opcode = fn.opcode(inst);
  const result = fn.reg(inst, 0);
  const source = fn.operand(inst, 1);
  if (opcode === A64.SYMBOL_ADDRESS) {
    withSymbol(out, fn.pool.addressVariant(source) === A64Variant.Plain ? A64.ADDXri : A64.LDRXui, result, result, source);
  } else if (opcode <= A64.CONSTANTX)
    expandConstant(out, result, fn.pool.lowWord(source), opcode === A64.CONSTANTX ? fn.pool.highWord(source) : 0);
  else if (opcode >= A64.LOAD_POOLED16 && opcode <= A64.LOAD_POOLED128) {
    withSymbol(out, FLOAT_LOADS[opcode - A64.LOAD_POOLED16 + 1], result, SCRATCH, source);
  } else if (opcode === A64.TLS_DESCRIPTOR) expandDescriptorCall(out, fn.operand(inst, 0));
  else if (opcode === A64.TLV_CALL) expandThreadVariableCall(out, fn.operand(inst, 0));
  else if (opcode === A64.PROBE_STACK) expandProbes(out, result, fn.pool.immValue(source));
  else if (opcode === A64.ATOMIC_UPDATE) expandUpdate(out, inst);
  else if (opcode === A64.ATOMIC_EXCHANGE) expandExchange(out, inst);
  else if (opcode === A64.ATOMIC_EXCHANGE_PAIR) expandPairExchange(out, inst);
  else if (opcode !== A64.COMPILER_FENCE) throw new Error(`${fn.machine.instructions.name(opcode)} has no expansion`);
}

function endWith(out: Expansion, operand: Operand): void {
  out.addOperand(operand);
  out.code.instruction(out.mc);
}

/** Puts the page of `symbol` in `page`, and then does `opcode` with that and the offset. */
function withSymbol(out: Expansion, opcode: A64, result: Reg, page: Reg, symbol: Operand): void {
  out.mc.startWith(A64.ADRP, page);
  endWith(out, symbol);
  out.mc.startWith(opcode, result, page);
  endWith(out, symbol);
}

/** Starts from all zeros or all ones, whichever leaves fewer half-words to set. */
function expandConstant({ code, mc }: Expansion, result: Reg, low: number, high: number): void {
  const is64 = high !== 0;
  const reg = generalView(result, is64);
  const bits = is64 ? 64 : 32;
  let zeros = 0;
  let ones = 0;
  for (let shift = 0; shift < bits; shift += 16) {
    zeros += Number(halfWord(low, high, shift) === 0);
    ones += Number(halfWord(low, high, shift) === 0xffff);
  }
  const logical = Math.max(zeros, ones) + 1 < bits / 16 ? encodeLogicalImmediate(low, is64 ? high : low) : NO_ENCODING;
  if (logical !== NO_ENCODING) {
    code.instruction(mc.startWith(is64 ? A64.ORRXri : A64.ORRWri, reg, is64 ? XZR : WZR).imm(logical));
    return;
  }
  const background = ones > zeros ? 0xffff : 0;
  let first = 0;
  while (first < bits && halfWord(low, high, first) === background) first += 16;
  first %= bits;
  mc.startWith(background === 0 ? (is64 ? A64.MOVZXi : A64.MOVZWi) : is64 ? A64.MOVNXi : A64.MOVNWi, reg);
  code.instruction(mc.imm(halfWord(low, high, first) ^ background).imm(first));
  for (let shift = first + 16; shift < bits; shift += 16) {
    if (halfWord(low, high, shift) === background) continue;
    mc.startWith(is64 ? A64.MOVKXi : A64.MOVKWi, reg, reg);
    code.instruction(mc.imm(halfWord(low, high, shift)).imm(shift));
  }
}

function halfWord(low: number, high: number, shift: number): number {
  return ((shift < 32 ? low : high) >> shift) & 0xffff;
}

/** Linkers recognise these four instructions, and replace them with cheaper ones. */
function expandDescriptorCall(out: Expansion, symbol: Operand): void {
  const x0 = A64Reg.X0 as number as Reg;
  withSymbol(out, A64.LDRXui, SCRATCH, x0, symbol);
  out.mc.startWith(A64.ADDXri, x0, x0);
  endWith(out, symbol);
  out.mc.startWith(A64.TLSDESC_BLR, SCRATCH);
  endWith(out, symbol);
}

/** The descriptor starts with a function, which takes the descriptor's address. */
function expandThreadVariableCall(out: Expansion, symbol: Operand): void {
  const x0 = A64Reg.X0 as number as Reg;
  withSymbol(out, A64.LDRXui, x0, x0, symbol);
  out.code.instruction(out.mc.startWith(A64.LDRXui, SCRATCH, x0).imm(0));
  out.code.instruction(out.mc.startWith(A64.BLR, SCRATCH));
}

function startLoop({ code }: Expansion): Label {
  const loop = code.newLabels(1);
  code.bind(loop);
  return loop;
}

function expandProbes(out: Expansion, limit: Reg, interval: number): void {
  const { code, mc } = out;
  const step = Math.max(16, Math.min(interval, PAGE_BYTES) & -16);
  const loop = startLoop(out);
  code.instruction(mc.startWith(A64.LDRXui, XZR, SP).imm(0));
  code.instruction(mc.startWith(A64.SUBXri, SP, SP).imm(step));
  code.instruction(mc.startWith(A64.CMPXrx64, SP, limit).imm(Extend.Double));
  code.instruction(mc.start(A64.Bcc).imm(Condition.HI).label(loop));
  code.instruction(mc.startWith(A64.ADDXri, SP, limit).imm(0));
  code.instruction(mc.startWith(A64.LDRXui, XZR, SP).imm(0));
}

/** Starts a loop with the exclusive load of `inst`. */
function loadExclusive(out: Expansion, inst: Inst, old: Reg, address: Reg): Label {
  const access = out.fn.memory(inst);
  const loop = startLoop(out);
  out.mc.start((acquires(access) ? A64.LDAXRB : A64.LDXRB) + log2(memoryBytes(access)));
  out.code.instruction(out.mc.reg(old).reg(address));
  return loop;
}

function storeExclusive({ fn, code, mc }: Expansion, inst: Inst, value: Reg, address: Reg, loop: Label): void {
  const access = fn.memory(inst);
  mc.start((releases(access) ? A64.STLXRB : A64.STXRB) + log2(memoryBytes(access)));
  code.instruction(mc.reg(STATUS).reg(value).reg(address));
  code.instruction(mc.startWith(A64.CBNZW, STATUS).label(loop));
}

/** By operation, from `Add`: the instructions for 32 and 64 bits. */
const UPDATES = [
  [A64.ADDWrr, A64.ADDXrr],
  [A64.SUBWrr, A64.SUBXrr],
  [A64.ANDWrr, A64.ANDXrr],
  [A64.ANDWrr, A64.ANDXrr],
  [A64.ORRWrr, A64.ORRXrr],
  [A64.EORWrr, A64.EORXrr],
];
/** By operation, from `Max`: when the operand wins over the old value. */
const WINNERS = [Condition.GT, Condition.LT, Condition.HI, Condition.LO];

function expandUpdate(out: Expansion, inst: Inst): void {
  const { fn, code, mc } = out;
  const bytes = memoryBytes(fn.memory(inst));
  const is64 = bytes === 8;
  const [old, updated, , value] = [0, 1, 2, 3].map((index) => generalView(fn.reg(inst, index), is64));
  const operation: AtomicOperation = smallImmValue(fn.operand(inst, 4));
  const loop = loadExclusive(out, inst, old, fn.reg(inst, 2));
  if (operation >= AtomicOperation.Max) {
    // The operand is already extended, and a narrow load extends with zeros.
    if (bytes < 4 && operation <= AtomicOperation.Min) {
      mc.startWith(A64.CMPWrx, value, old);
      mc.imm(Extend.Signed | (bytes === 1 ? Extend.Byte : Extend.Half));
    } else mc.startWith(is64 ? A64.CMPXrr : A64.CMPWrr, value, old);
    code.instruction(mc);
    code.instruction(mc.startWith(is64 ? A64.CSELXr : A64.CSELWr, updated, value, old).imm(WINNERS[operation - AtomicOperation.Max]));
  } else if (operation !== AtomicOperation.Xchg) {
    mc.start(UPDATES[operation - AtomicOperation.Add][Number(is64)]);
    code.instruction(mc.reg(updated).reg(old).reg(value));
    if (operation === AtomicOperation.Nand) code.instruction(mc.startWith(is64 ? A64.MVNXrr : A64.MVNWrr, updated, updated));
  }
  storeExclusive(out, inst, operation === AtomicOperation.Xchg ? value : updated, fn.reg(inst, 2), loop);
}

function expandExchange(out: Expansion, inst: Inst): void {
  const { fn, code, mc } = out;
  const is64 = memoryBytes(fn.memory(inst)) === 8;
  const [old, , expected, value] = [0, 1, 2, 3].map((index) => generalView(fn.reg(inst, index), is64));
  const done = code.newLabels(1);
  const loop = loadExclusive(out, inst, old, fn.reg(inst, 1));
  code.instruction(mc.startWith(is64 ? A64.CMPXrr : A64.CMPWrr, old, expected));
  code.instruction(mc.start(A64.Bcc).imm(Condition.NE).label(done));
  storeExclusive(out, inst, value, fn.reg(inst, 1), loop);
  code.bind(done);
}

/** After a mismatch it stores back what it read, since only that shows that the two words were read at once. */
function expandPairExchange(out: Expansion, inst: Inst): void {
  const { fn, code, mc } = out;
  const [low, high, address, expectedLow, expectedHigh, valueLow, valueHigh] = [0, 1, 2, 3, 4, 5, 6].map((index) => fn.reg(inst, index));
  const access = fn.memory(inst);
  const store = releases(access) ? A64.STLXPX : A64.STXPX;
  const [mismatch, stored] = [code.newLabels(1), code.newLabels(1)];
  const loop = startLoop(out);
  code.instruction(mc.startWith(acquires(access) ? A64.LDAXPX : A64.LDXPX, low, high, address));
  code.instruction(mc.startWith(A64.CMPXrr, low, expectedLow));
  code.instruction(mc.startWith(A64.CCMPXr, high, expectedHigh).imm(0).imm(Condition.EQ));
  code.instruction(mc.start(A64.Bcc).imm(Condition.NE).label(mismatch));
  code.instruction(mc.startWith(store, STATUS, valueLow, valueHigh).reg(address));
  code.instruction(mc.start(A64.B).label(stored));
  code.bind(mismatch);
  code.instruction(mc.startWith(store, STATUS, low, high).reg(address));
  code.bind(stored);
  code.instruction(mc.startWith(A64.CBNZW, STATUS).label(loop));
}
