/**
 * Finds the parts of stack objects that can live in registers. An object qualifies if its address goes only to plain
 * loads and stores at constant offsets, and any two of those touch the same bytes as the same type, or none in common.
 * Each such run of bytes is a variable.
 */
import { FrameKind } from '../../mir/frame.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { isPlainAccess, memoryBytes } from '../../mir/memory.ts';
import { Op } from '../../mir/opcodes.ts';
import {
  type FrameObject,
  type Inst,
  isVirtual,
  NO_BLOCK,
  NO_INST,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
} from '../../mir/operands.ts';
import { sizeInBytes, type Type } from '../../mir/types.ts';
import { EpochMap, IntList } from '../../support/arrays.ts';

export const NO_VARIABLE = -1;
const NO_OBJECT = -1 as FrameObject;
/** In place of an object's list of variables: it must stay in memory. */
const ESCAPED = -2;
const MAX_VARIABLES_PER_OBJECT = 32;

export class Variables {
  readonly types = new IntList<Type>();
  /** Every access to a variable, in the order of the code, and the variable of each. */
  readonly accesses = new IntList<Inst>();
  private readonly accessed = new IntList();
  private readonly objects = new IntList<FrameObject>();
  private readonly offsets = new IntList();
  private readonly earlier = new IntList();
  /** By object: its latest variable. */
  private readonly latest = new IntList();
  /** By register that is an object's address plus a constant: the object, and the constant. */
  private readonly pointees = new EpochMap(NO_OBJECT);
  private readonly displacements = new EpochMap<number>(0);
  private readonly additions = new IntList<Inst>();
  /** How many objects may still qualify. */
  private candidates = 0;

  constructor(private readonly fn: MachineFunction) {}

  /** False if there is nothing to promote. */
  find(): boolean {
    const { fn, latest } = this;
    const { frame, graph } = fn;
    this.types.length = this.accesses.length = this.accessed.length = this.objects.length = 0;
    this.offsets.length = this.earlier.length = this.additions.length = 0;
    this.pointees.clear();
    this.displacements.clear();
    latest.clear();
    this.candidates = 0;
    for (let object = 0 as FrameObject; object < frame.count; object++) {
      const isCandidate = frame.kind(object) === FrameKind.Local && object !== frame.guard;
      latest.push(isCandidate ? NO_VARIABLE : ESCAPED);
      if (isCandidate) this.candidates++;
    }
    for (let block = graph.firstBlock(); block !== NO_BLOCK && this.candidates > 0; block = graph.blockAfter(block)) {
      for (let inst = fn.firstNonPhi(block); inst !== NO_INST; inst = fn.instAfter(inst)) this.examine(inst);
    }
    for (let block = graph.firstBlock(); block !== NO_BLOCK && this.candidates > 0; block = graph.blockAfter(block)) {
      for (let phi = fn.firstInst(block); fn.opcode(phi) === Op.PHI; phi = fn.instAfter(phi)) this.escapeOperands(phi, 1);
    }
    for (let object = 0; object < frame.count; object++) if (latest.get(object) >= 0) return true;
    return false;
  }

  /** The variable of an access, or `NO_VARIABLE` if its object must stay in memory after all. */
  of(access: number): number {
    const variable = this.accessed.get(access);
    return this.latest.get(this.objects.get(variable)) === ESCAPED ? NO_VARIABLE : variable;
  }

  /** Removes the promoted objects, and the additions that made addresses in them. */
  discardObjects(): void {
    const { fn, latest, additions } = this;
    for (let object = 0 as FrameObject; object < latest.length; object++) if (latest.get(object) >= 0) fn.frame.discard(object);
    for (let i = 0; i < additions.length; i++) {
      if (latest.get(this.pointees.get(fn.reg(additions.get(i), 0))) >= 0) fn.erase(additions.get(i));
    }
  }

  private pointee(reg: Reg): FrameObject {
    const definition = this.fn.definition(reg);
    const opcode = this.fn.opcode(definition);
    if (opcode === Op.G_FRAME_INDEX) return payloadOf(this.fn.operand(definition, 1)) as FrameObject;
    return opcode === Op.G_ADD ? this.pointees.get(reg) : NO_OBJECT;
  }

  private examine(inst: Inst): void {
    const { fn } = this;
    const opcode = fn.opcode(inst);
    const isAccess = opcode === Op.G_LOAD || opcode === Op.G_STORE;
    const object = isAccess || opcode === Op.G_ADD ? this.pointee(fn.reg(inst, 1)) : NO_OBJECT;
    if (object === NO_OBJECT) this.escapeOperands(inst, fn.defCount(inst));
    else if (isAccess) {
      if (opcode === Op.G_STORE) this.escape(fn.reg(inst, 0));
      this.addAccess(inst, object, this.displacements.get(fn.reg(inst, 1)));
    } else {
      const offset = this.displacements.get(fn.reg(inst, 1)) + fn.constantValue(fn.reg(inst, 2));
      if (offset !== (offset | 0)) this.escapeOperands(inst, 1);
      else {
        this.pointees.set(fn.reg(inst, 0), object);
        this.displacements.set(fn.reg(inst, 0), offset);
        this.additions.push(inst);
      }
    }
  }

  private escapeOperands(inst: Inst, first: number): void {
    for (let i = this.fn.operandCount(inst) - 1; i >= first; i--) {
      const operand = this.fn.operand(inst, i);
      if (isVirtual(operand)) this.escape(operand as Reg);
      else if (operandKind(operand) === OperandKind.Frame) this.keepInMemory(payloadOf(operand) as FrameObject);
    }
  }

  private escape(reg: Reg): void {
    const object = this.pointee(reg);
    if (object !== NO_OBJECT) this.keepInMemory(object);
  }

  private keepInMemory(object: FrameObject): void {
    if (this.latest.get(object) !== ESCAPED) this.candidates--;
    this.latest.set(object, ESCAPED);
  }

  private addAccess(inst: Inst, object: FrameObject, offset: number): void {
    const { fn } = this;
    if (this.latest.get(object) === ESCAPED) return;
    const type = fn.type(fn.reg(inst, 0));
    const whole = isPlainAccess(fn.memory(inst)) && memoryBytes(fn.memory(inst)) === sizeInBytes(type);
    const inside = offset >= 0 && offset + sizeInBytes(type) <= fn.frame.size(object);
    const variable = whole && inside ? this.variableAt(object, offset, type) : NO_VARIABLE;
    if (variable === NO_VARIABLE) this.keepInMemory(object);
    else {
      this.accesses.push(inst);
      this.accessed.push(variable);
    }
  }

  private variableAt(object: FrameObject, offset: number, type: Type): number {
    const { offsets, types } = this;
    let count = 0;
    for (let variable = this.latest.get(object); variable !== NO_VARIABLE; variable = this.earlier.get(variable), count++) {
      if (offsets.get(variable) === offset && types.get(variable) === type) return variable;
      const apart =
        offsets.get(variable) >= offset + sizeInBytes(type) || offsets.get(variable) + sizeInBytes(types.get(variable)) <= offset;
      if (!apart) return NO_VARIABLE;
    }
    if (count === MAX_VARIABLES_PER_OBJECT) return NO_VARIABLE;
    this.objects.push(object);
    this.earlier.push(this.latest.get(object));
    this.latest.set(object, types.length);
    offsets.push(offset);
    types.push(type);
    return types.length - 1;
  }
}
