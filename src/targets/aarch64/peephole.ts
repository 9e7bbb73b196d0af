/** Joins two accesses to neighbouring memory into a pair or a wider one, and an access with the step of its base register. */
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isPlainAccess, NO_MEMORY } from '../../mir/memory.ts';
import { type Inst, isImm, isPhysical, NO_BLOCK, NO_INST, type Reg, smallImm, smallImmValue } from '../../mir/operands.ts';
import {
  AddressForm,
  accessLogBytes,
  addressForm,
  fitsPair,
  fitsScaled,
  fitsUnscaled,
  GENERAL_STORES,
  isAccess,
  pairOpcode,
} from './accesses.ts';
import { A64 } from './generated/instructions.ts';
import { SP, WZR, XZR } from './registers.ts';

/** How many instructions an access may move past. */
const WINDOW = 10;
const OPAQUE = Trait.SideEffects | Trait.Call | Trait.Terminator;

export function a64Peephole(fn: MachineFunction): void {
  for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      if (!hasOffset(fn, inst)) continue;
      while (widenZeroStore(fn, inst));
      if (!joinPair(fn, inst)) joinStep(fn, inst);
    }
  }
}

/** Whether `inst` is an access of one register, at a number of bytes from its base. */
function hasOffset(fn: MachineFunction, inst: Inst): boolean {
  const opcode = fn.opcode(inst);
  return isAccess(opcode) && addressForm(opcode) <= AddressForm.Unscaled && isImm(fn.operand(inst, 2));
}

function offsetOf(fn: MachineFunction, access: Inst): number {
  return smallImmValue(fn.operand(access, 2));
}

/** Whether one of the first `count` operands of `inst` overlaps `reg`. */
function mentions(fn: MachineFunction, inst: Inst, count: number, reg: Reg): boolean {
  const { registers } = fn.machine;
  const unit = registers.firstUnit(reg);
  for (let i = 0; i < count; i++) if (isPhysical(fn.operand(inst, i)) && registers.firstUnit(fn.reg(inst, i)) === unit) return true;
  return false;
}

function writes(fn: MachineFunction, inst: Inst, reg: Reg): boolean {
  return mentions(fn, inst, fn.defCount(inst), reg);
}

function isBarrier(fn: MachineFunction, inst: Inst): boolean {
  return fn.opcode(inst) < FIRST_TARGET_OPCODE || (fn.traits(inst) & OPAQUE) !== 0 || !isPlainAccess(fn.memory(inst));
}

/** A later access of the same kind to the memory right before or after that of `first`, or `NO_INST`. */
function findNeighbour(fn: MachineFunction, first: Inst): Inst {
  const base = fn.reg(first, 1);
  if (!isPlainAccess(fn.memory(first)) || writes(fn, first, base)) return NO_INST;
  const kind = firstForm(fn.opcode(first));
  let inst = fn.instAfter(first);
  for (let distance = 0; distance < WINDOW && !isBarrier(fn, inst); distance++, inst = fn.instAfter(inst)) {
    const isAlike = hasOffset(fn, inst) && fn.reg(inst, 1) === base && firstForm(fn.opcode(inst)) === kind;
    if (isAlike && Math.abs(offsetOf(fn, inst) - offsetOf(fn, first)) === 1 << accessLogBytes(kind)) return inst;
    if (writes(fn, inst, base)) break;
  }
  return NO_INST;
}

function firstForm(access: number): number {
  return access - addressForm(access);
}

/** Makes two neighbouring stores of zero one. */
function widenZeroStore(fn: MachineFunction, first: Inst): boolean {
  const second = fn.reg(first, 0) === WZR ? findNeighbour(fn, first) : NO_INST;
  if (second === NO_INST || fn.reg(second, 0) !== WZR || !canCross(fn, second, first, second)) return false;
  const logBytes = accessLogBytes(fn.opcode(first)) + 1;
  const offset = Math.min(offsetOf(fn, first), offsetOf(fn, second));
  const isScaled = fitsScaled(offset, logBytes);
  if (!isScaled && !fitsUnscaled(offset)) return false;
  fn.erase(second);
  fn.setOpcode(first, GENERAL_STORES[logBytes] + (isScaled ? AddressForm.Scaled : AddressForm.Unscaled));
  fn.setOperand(first, 0, logBytes === 3 ? XZR : WZR);
  fn.setOperand(first, 2, smallImm(offset));
  fn.setMemory(first, NO_MEMORY);
  return true;
}

function joinPair(fn: MachineFunction, first: Inst): boolean {
  const pair = pairOpcode(fn.opcode(first));
  const second = pair === 0 ? NO_INST : findNeighbour(fn, first);
  if (second === NO_INST) return false;
  const offset = Math.min(offsetOf(fn, first), offsetOf(fn, second));
  return fitsPair(offset, accessLogBytes(fn.opcode(first))) && tryPair(fn, first, second, pair);
}

/** The pair takes the place of whichever access the other can move to. */
function tryPair(fn: MachineFunction, first: Inst, second: Inst, pair: number): boolean {
  const loads = fn.defCount(first) === 1;
  if (loads && fn.reg(first, 0) === fn.reg(second, 0)) return false;
  const stays = canCross(fn, second, first, second) ? first : canCross(fn, first, first, second) ? second : NO_INST;
  if (stays === NO_INST) return false;
  const low = offsetOf(fn, first) < offsetOf(fn, second) ? first : second;
  const lowData = fn.operand(low, 0);
  const highData = fn.operand(low === first ? second : first, 0);
  const base = fn.operand(low, 1);
  const offset = fn.operand(low, 2);
  fn.erase(stays === first ? second : first);
  fn.recreate(stays, pair, loads ? 2 : 0);
  fn.addOperand(stays, lowData);
  fn.addOperand(stays, highData);
  fn.addOperand(stays, base);
  fn.addOperand(stays, offset);
  fn.setMemory(stays, NO_MEMORY);
  return true;
}

/** Whether `access` may change places with all that lies between `first` and `last`, none of which writes its base. */
function canCross(fn: MachineFunction, access: Inst, first: Inst, last: Inst): boolean {
  const loads = fn.defCount(access) === 1;
  const conflicting = loads ? Trait.MayStore : Trait.MayLoad | Trait.MayStore;
  for (let inst = fn.instAfter(first); inst !== last; inst = fn.instAfter(inst)) {
    if (mentions(fn, inst, loads ? fn.operandCount(inst) : fn.defCount(inst), fn.reg(access, 0))) return false;
    if (fn.traits(inst) & conflicting && !areDisjoint(fn, access, inst)) return false;
  }
  return true;
}

function areDisjoint(fn: MachineFunction, a: Inst, b: Inst): boolean {
  if (!hasOffset(fn, b) || fn.reg(a, 1) !== fn.reg(b, 1)) return false;
  const distance = offsetOf(fn, b) - offsetOf(fn, a);
  return distance >= 1 << accessLogBytes(fn.opcode(a)) || -distance >= 1 << accessLogBytes(fn.opcode(b));
}

/** Looks ahead for `base += step`, where the access is at the base's old value or at its new one. */
function joinStep(fn: MachineFunction, access: Inst): void {
  const base = fn.reg(access, 1);
  const offset = offsetOf(fn, access);
  if (base === SP || mentions(fn, access, 1, base)) return;
  let inst = fn.instAfter(access);
  for (let distance = 0; !mentions(fn, inst, fn.operandCount(inst), base); distance++, inst = fn.instAfter(inst)) {
    if (distance === WINDOW || isBarrier(fn, inst)) return;
  }
  const opcode = fn.opcode(inst);
  if (
    (opcode !== A64.ADDXri && opcode !== A64.SUBXri) ||
    fn.reg(inst, 0) !== base ||
    fn.reg(inst, 1) !== base ||
    !isImm(fn.operand(inst, 2))
  )
    return;
  const step = smallImmValue(fn.operand(inst, 2)) * (opcode === A64.SUBXri ? -1 : 1);
  if (!fitsUnscaled(step) || (offset !== 0 && offset !== step)) return;
  const data = fn.operand(access, 0);
  const family = firstForm(fn.opcode(access));
  fn.erase(inst);
  fn.recreate(access, family + (offset === 0 ? AddressForm.PostIndexed : AddressForm.PreIndexed), fn.defCount(access) + 1);
  fn.addOperand(access, base);
  fn.addOperand(access, data);
  fn.addOperand(access, base);
  fn.addOperand(access, smallImm(step));
}
