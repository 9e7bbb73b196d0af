/**
 * Checks all that later stages rely on in a function: operand types, phis, landing pads, and that definitions dominate their uses.
 * It also leaves the predecessors, the dominator tree and the use counts in the body.
 *
 * Readers have checked what they needed to work out a result's type: the indices of `getelementptr`, `extractvalue` and
 * `insertvalue`, and the operands of the vector instructions.
 */
import { newTable } from '../../support/tables.ts';
import type { Body } from '../body.ts';
import { ConstantKind } from '../constants.ts';
import type { Module } from '../module.ts';
import { InstFlag, isBinary, isCast, Opcode, Ordering } from '../opcodes.ts';
import { I1, METADATA, PTR, type Type, TypeKind, type TypeTable, VOID } from '../types.ts';
import type { BasicBlock, Constant, Instruction, Value } from '../values.ts';
import { NO_CONSTANT } from '../values.ts';
import { CallVerifier } from './calls.ts';
import type { TypeRules } from './type-rules.ts';

export class BodyVerifier {
  private readonly types: TypeTable;
  private readonly calls: CallVerifier;
  /** By block, for the phi at hand: its edges that no entry has matched yet, and the value that comes from it. */
  private unmatchedEdges = newTable(Int32Array);
  private incomingValues = newTable(Int32Array);
  private readonly cases = new Set<Value>();

  constructor(
    private readonly module: Module,
    private readonly rules: TypeRules,
  ) {
    this.types = module.types;
    this.calls = new CallVerifier(module, rules);
  }

  verify(body: Body): void {
    body.cfg.finish();
    body.dominators.compute(body.cfg);
    if (body.predecessorCount(0 as BasicBlock) > 0) {
      throw body.error(body.terminator(body.predecessor(0 as BasicBlock, 0)), 'nothing may branch to the entry block');
    }
    if (body.blockCount > this.unmatchedEdges.length) {
      this.unmatchedEdges = new Int32Array(body.blockCount * 2);
      this.incomingValues = new Int32Array(body.blockCount * 2);
    }
    for (let block = 0 as BasicBlock; block < body.blockCount; block++) this.verifyBlock(body, block);
  }

  private verifyBlock(body: Body, block: BasicBlock): void {
    const last = body.terminator(block);
    let inst = body.firstInst(block);
    for (; body.opcode(inst) === Opcode.Phi; inst++) this.verifyPhi(body, block, inst);
    for (; inst <= last; inst++) {
      for (let i = body.operandCount(inst) - 1; i >= 0; i--) {
        const value = body.operand(inst, i) as Instruction;
        if (value < 0) {
          if (body.type(value) > PTR) this.rules.value(body.type(value), body.sourceOffset(inst));
          continue;
        }
        body.countUse(value);
        if (value >= inst || body.block(value) !== block) this.verifyDominance(body, value, inst, block);
      }
      this.verifyInstruction(body, inst);
    }
  }

  /** `value` is used in `block`, and is not defined earlier in it. */
  private verifyDominance(body: Body, value: Instruction, user: Instruction, block: BasicBlock): void {
    if (value < body.parameterCount) return;
    const home = body.block(value);
    const dominates =
      body.opcode(value) === Opcode.Invoke ? this.normalEdgeDominates(body, home, block) : body.dominators.dominates(home, block);
    if ((dominates && home !== block) || !body.dominators.isReachable(block)) return;
    throw body.error(user, `the definition of '%${body.names.valueName(value)}' does not dominate this use`);
  }

  /** The result of `invoke` exists only on the edge to its normal successor. */
  private normalEdgeDominates(body: Body, from: BasicBlock, block: BasicBlock): boolean {
    const normal = body.successor(from, 0);
    for (let i = body.predecessorCount(normal) - 1; i >= 0; i--) {
      const other = body.predecessor(normal, i);
      if (other !== from && !body.dominators.dominates(normal, other)) return false;
    }
    return body.dominators.dominates(normal, block);
  }

  private verifyPhi(body: Body, block: BasicBlock, phi: Instruction): void {
    const { unmatchedEdges, incomingValues } = this;
    const count = body.operandCount(phi);
    const at = body.sourceOffset(phi);
    this.rules.value(body.type(phi), at);
    if (count !== body.predecessorCount(block)) {
      throw body.error(phi, `this phi has ${count} entries, but ${body.predecessorCount(block)} edges lead to its block`);
    }
    for (let i = 0; i < count; i++) {
      unmatchedEdges[body.incomingBlock(phi, i)] = 0;
      unmatchedEdges[body.predecessor(block, i)] = 0;
      incomingValues[body.incomingBlock(phi, i)] = body.operand(phi, i);
    }
    for (let i = 0; i < count; i++) unmatchedEdges[body.predecessor(block, i)]++;
    for (let i = 0; i < count; i++) {
      const from = body.incomingBlock(phi, i);
      const value = body.operand(phi, i) as Instruction;
      if (--unmatchedEdges[from] < 0) throw body.error(phi, `no edge from '%${body.names.blockName(from)}' matches this phi's entry`);
      if (incomingValues[from] !== value) throw body.error(phi, `this phi has two values for '%${body.names.blockName(from)}'`);
      this.rules.expect(body.type(value), body.type(phi), at);
      if (value < 0) continue;
      body.countUse(value);
      if (body.block(value) !== from || (body.opcode(value) === Opcode.Invoke && body.successor(from, 0) !== block)) {
        this.verifyDominance(body, value, phi, from);
      }
    }
  }

  private verifyInstruction(body: Body, inst: Instruction): void {
    const rules = this.rules;
    const opcode = body.opcode(inst);
    const type = body.type(inst);
    const at = body.sourceOffset(inst);
    if (type > PTR || (type <= METADATA && type !== VOID)) rules.value(type, at);
    if (opcode === Opcode.Br || opcode === Opcode.GetElementPtr) return;
    const first = body.operandCount(inst) > 0 ? body.type(body.operand(inst, 0)) : VOID;
    if (opcode === Opcode.Load) this.verifyAccess(body, inst, first, type);
    else if (opcode === Opcode.Store) this.verifyAccess(body, inst, body.type(body.operand(inst, 1)), first);
    else if (opcode === Opcode.Call) this.calls.verify(body, inst);
    else if (opcode === Opcode.CondBr) rules.expect(first, I1, at);
    else if (opcode === Opcode.ICmp || opcode === Opcode.FCmp)
      rules.compare(opcode, body.predicate(inst), first, body.type(body.operand(inst, 1)), at);
    else if (isBinary(opcode)) rules.binary(opcode, first, body.type(body.operand(inst, 1)), at);
    else if (isCast(opcode)) rules.cast(opcode, first, type, at);
    else this.verifyRareInstruction(body, inst, first, at);
  }

  /** `first` is the type of the first operand, or void. */
  private verifyRareInstruction(body: Body, inst: Instruction, first: Type, at: number): void {
    const { rules, types } = this;
    switch (body.opcode(inst)) {
      case Opcode.Ret:
        rules.expect(first, types.returnType(body.function.valueType), at);
        break;
      case Opcode.Select:
        rules.select(first, body.type(body.operand(inst, 1)), body.type(body.operand(inst, 2)), at);
        break;
      case Opcode.Alloca:
        rules.object(body.elementType(inst), at);
        if (!types.isInteger(first)) throw rules.error(at, 'the count of an alloca is an integer, not %', first);
        break;
      case Opcode.Switch:
        this.verifySwitch(body, inst, first);
        break;
      case Opcode.FNeg:
        rules.binary(Opcode.FNeg, first, first, at);
        break;
      case Opcode.Freeze:
        rules.sized(first, at);
        break;
      case Opcode.VaArg:
        rules.sized(body.type(inst), at);
        this.rules.pointer(first, at);
        break;
      case Opcode.IndirectBr:
        this.rules.pointer(first, at);
        break;
      case Opcode.Invoke:
        this.verifyUnwindEdge(body, inst);
        this.calls.verify(body, inst);
        break;
      case Opcode.CallBr:
        this.calls.verify(body, inst);
        break;
      case Opcode.LandingPad:
        this.verifyLandingPad(body, inst);
        break;
      case Opcode.Resume:
        rules.sized(first, at);
        this.expectPersonality(body, inst);
        break;
      case Opcode.Fence:
        rules.fence(body.ordering(inst), at);
        break;
      case Opcode.CmpXchg:
      case Opcode.AtomicRmw:
        this.rules.pointer(first, at);
        this.verifyAtomic(body, inst, body.type(body.operand(inst, 1)));
        break;
      case Opcode.Phi:
        throw body.error(inst, 'phis must come first in their block');
    }
  }

  private verifyAccess(body: Body, inst: Instruction, address: Type, type: Type): void {
    this.rules.pointer(address, body.sourceOffset(inst));
    this.rules.sized(type, body.sourceOffset(inst));
    if (body.ordering(inst) !== Ordering.NotAtomic) this.verifyAtomic(body, inst, type);
  }

  private verifyAtomic(body: Body, inst: Instruction, type: Type): void {
    const { rules } = this;
    const at = body.sourceOffset(inst);
    const opcode = body.opcode(inst);
    rules.atomic(opcode, type, body.ordering(inst), at);
    if (opcode === Opcode.AtomicRmw) rules.atomicOperation(body.atomicOperation(inst), type, at);
    else if (opcode === Opcode.CmpXchg) rules.exchange(type, body.type(body.operand(inst, 2)), body.failureOrdering(inst), at);
  }

  private verifySwitch(body: Body, inst: Instruction, type: Type): void {
    const at = body.sourceOffset(inst);
    if (!this.types.isInteger(type)) throw this.rules.error(at, 'switch needs an integer, not %', type);
    this.cases.clear();
    for (let i = 1; i < body.operandCount(inst); i++) {
      const value = body.operand(inst, i) as Constant;
      if (value >= 0 || this.module.constants.kind(value) !== ConstantKind.Int) throw body.error(inst, 'a case is a constant integer');
      this.rules.expect(body.type(value), type, at);
      if (this.cases.add(value).size < i) throw body.error(inst, `the case ${this.module.constants.bigValue(value)} appears twice`);
    }
  }

  private expectPersonality(body: Body, inst: Instruction): void {
    if (body.function.personality === NO_CONSTANT) throw body.error(inst, 'a function that handles exceptions needs a personality');
  }

  private verifyUnwindEdge(body: Body, invoke: Instruction): void {
    let first = body.firstInst(body.successor(body.block(invoke), 1));
    while (body.opcode(first) === Opcode.Phi) first++;
    if (body.opcode(first) !== Opcode.LandingPad) throw body.error(invoke, 'the block that invoke unwinds to must start with landingpad');
  }

  private verifyLandingPad(body: Body, pad: Instruction): void {
    const block = body.block(pad);
    this.expectPersonality(body, pad);
    this.rules.sized(body.type(pad), body.sourceOffset(pad));
    if (block === 0 || (pad !== body.firstInst(block) && body.opcode((pad - 1) as Instruction) !== Opcode.Phi)) {
      throw body.error(pad, 'landingpad must come first in a block other than the entry');
    }
    for (let i = 0; i < body.predecessorCount(block); i++) {
      const from = body.predecessor(block, i);
      if (body.opcode(body.terminator(from)) !== Opcode.Invoke || body.successor(from, 0) === block) {
        throw body.error(body.terminator(from), 'only the unwind edge of an invoke may lead to a landingpad');
      }
    }
    if (body.operandCount(pad) === 0 && !body.hasFlag(pad, InstFlag.Cleanup)) throw body.error(pad, 'landingpad needs a clause or cleanup');
    for (let i = 0; i < body.operandCount(pad); i++) {
      const clause = body.operand(pad, i);
      const type = body.type(clause);
      if (clause >= 0) throw body.error(pad, 'the clauses of landingpad are constants');
      this.rules.pointer(this.types.kind(type) === TypeKind.Array ? this.types.element(type) : type, body.sourceOffset(pad));
    }
  }
}
