/**
 * The machine verifier: checks that a function keeps the promises of its stage, and throws a `VerifierError` at the first that
 * it breaks. It runs between passes under `-verify-machineinstrs`, so it is written to be plain, in time linear in the function.
 */
import { DominatorTree } from '../../analysis/dominators.ts';
import { Graph } from '../../analysis/graph.ts';
import { FIRST_TARGET_OPCODE, Trait } from '../../mc/instructions.ts';
import { NO_CLASS } from '../../mc/registers.ts';
import { BlockFlag } from '../flow-graph.ts';
import { type MachineFunction, Stage } from '../function.ts';
import { isLeaf, Op } from '../opcodes.ts';
import {
  type Block,
  type Inst,
  isReg,
  isVirtual,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  type Operand,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  wholeReg,
} from '../operands.ts';
import { AddressKind } from '../pool.ts';
import { printOperand } from '../printer.ts';
import { STAGES } from '../syntax.ts';
import { badInst, VerifierError } from './error.ts';
import { verifyGenericInst } from './generic.ts';
import { verifyPhysicalReads, verifyShape } from './registers.ts';

export { VerifierError };

/** What only the passes know. */
export interface VerifierRules {
  isLegal(inst: Inst): boolean;
  /** A register that always has a value, such as the stack pointer. */
  isReserved(reg: Reg): boolean;
}

export function verifyFunction(fn: MachineFunction, rules: VerifierRules): void {
  new Verifier(fn, rules).verify();
}

function lastStageOf(opcode: Op): Stage {
  if (opcode > Op.RELOAD) return Stage.Legal;
  if (opcode === Op.PHI) return Stage.Selected;
  if (opcode === Op.COPY || opcode === Op.SPILL || opcode === Op.RELOAD || opcode === Op.REG_SEQUENCE || opcode === Op.REG_SPLIT)
    return Stage.Allocated;
  return opcode === Op.G_BR ? Stage.Framed : Stage.LaidOut;
}

let scratch: { graph: Graph; dominators: DominatorTree } | undefined;

class Verifier {
  private readonly blocks: Block[] = [];
  /** By block and by instruction: its place in the order, from 1; 0 if it has none. */
  private readonly blockPlaces: Int32Array;
  private readonly instPlaces: Int32Array;

  constructor(
    private readonly fn: MachineFunction,
    private readonly rules: VerifierRules,
  ) {
    this.blockPlaces = new Int32Array(fn.graph.blockCount);
    this.instPlaces = new Int32Array(fn.instLimit);
  }

  verify(): void {
    const { fn } = this;
    const { stage } = fn;
    this.numberPlaces();
    for (const block of this.blocks) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) this.verifyInst(inst);
      this.verifyBlockLayout(block);
      this.verifyEdges(block);
    }
    if (stage >= Stage.Allocated) return;
    const dominators = this.verifyBlockOrder();
    for (const block of this.blocks) {
      for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) this.verifySsa(inst, dominators);
      verifyPhysicalReads(fn, block, this.rules.isReserved);
    }
  }

  private numberPlaces(): void {
    const { fn } = this;
    const { graph } = fn;
    let place = 0;
    for (let block = graph.firstBlock(); block !== NO_BLOCK; block = graph.blockAfter(block)) {
      if (this.blockPlaces[block]) throw new VerifierError(fn, 'the block is in the order twice', block);
      this.blockPlaces[block] = this.blocks.push(block);
      let before = NO_INST;
      for (let inst = fn.firstInst(block); inst !== NO_INST; before = inst, inst = fn.instAfter(inst)) {
        if (fn.blockOf(inst) !== block || fn.instBefore(inst) !== before) throw new VerifierError(fn, 'broken links', block, inst);
        this.instPlaces[inst] = ++place;
      }
    }
    if (this.blocks[0] !== 0) throw new VerifierError(fn, 'bb.0 must come first', NO_BLOCK);
    if (graph.inCount(this.blocks[0]) > 0) throw new VerifierError(fn, 'an edge leads to the entry', this.blocks[0]);
  }

  private verifyInst(inst: Inst): void {
    const { fn } = this;
    const { stage } = fn;
    const opcode = fn.opcode(inst);
    const generic = opcode < FIRST_TARGET_OPCODE;
    if (isLeaf(opcode) !== (fn.blockOf(inst) === NO_BLOCK)) throw badInst(fn, inst, 'a leaf must float outside all blocks');
    if (generic && stage > lastStageOf(opcode)) throw badInst(fn, inst, `the instruction must be gone by stage ${STAGES[stage]}`);
    if (fn.operandCount(inst) < fn.defCount(inst)) throw badInst(fn, inst, 'a result is missing');
    for (let i = 0; i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      const problem = i < fn.defCount(inst) && operand <= 0 ? 'is a result, but no register' : this.operandProblem(operand);
      if (problem) throw badInst(fn, inst, `${printOperand(fn, operand)} ${problem}`);
    }
    if (opcode === Op.INLINE_ASM && !this.namesInlineAsm(inst)) throw badInst(fn, inst, 'there is no such inline assembly');
    const shape = fn.shape(inst);
    if (shape) verifyShape(fn, inst, shape);
    else verifyGenericInst(fn, inst);
    if (stage === Stage.Legal && generic && !this.rules.isLegal(inst)) throw badInst(fn, inst, 'the instruction is not legal');
  }

  private namesInlineAsm(inst: Inst): boolean {
    const { fn } = this;
    const operand = fn.operand(inst, fn.defCount(inst));
    const present = fn.defCount(inst) < fn.operandCount(inst) && operandKind(operand) === OperandKind.Imm;
    return present && fn.pool.immValue(operand) in fn.inlineAsms;
  }

  private operandProblem(operand: Operand): string | undefined {
    const { fn } = this;
    const { stage } = fn;
    if (!this.exists(operand)) return 'does not exist';
    if (operandKind(operand) === OperandKind.Frame && stage >= Stage.Framed) return 'is left after the frame is laid out';
    if (!isVirtual(operand)) return undefined;
    const reg = wholeReg(operand);
    if (stage >= Stage.Allocated) return 'is left after allocation';
    if (fn.resolve(reg) !== reg) return 'has been replaced';
    return stage === Stage.Selected && fn.regClass(reg) === NO_CLASS ? 'has no register class' : undefined;
  }

  private exists(operand: Operand): boolean {
    const { fn } = this;
    if (isReg(operand)) return isVirtual(wholeReg(operand)) ? wholeReg(operand) < fn.regLimit : operand < fn.machine.registers.count;
    switch (operandKind(operand)) {
      case OperandKind.Block:
        return this.blockPlaces[payloadOf(operand)] > 0;
      case OperandKind.Frame:
        return payloadOf(operand) < fn.frame.count;
      case OperandKind.Clobbers:
        return payloadOf(operand) in fn.machine.clobberSets;
      case OperandKind.Address:
        return fn.pool.addressTarget(operand) in [fn.symbols.all, fn.pool.constants, fn.pool.jumpTables][fn.pool.addressKind(operand)];
      default:
        return true;
    }
  }

  /** Phis come first and terminators last, and control never runs off the end before layout. */
  private verifyBlockLayout(block: Block): void {
    const { fn } = this;
    for (let inst = fn.firstInst(block), before = NO_INST; inst !== NO_INST; before = inst, inst = fn.instAfter(inst)) {
      if (fn.opcode(inst) === Op.PHI) {
        if (before !== NO_INST && fn.opcode(before) !== Op.PHI) throw badInst(fn, inst, 'a phi follows another kind of instruction');
        if (fn.operandCount(inst) !== fn.graph.inCount(block) + 1) throw badInst(fn, inst, 'a phi needs one source for each incoming edge');
      }
      if (fn.opcode(inst) === Op.CFI) continue;
      if (fn.traits(before) & Trait.Barrier) throw badInst(fn, inst, 'control cannot reach this instruction');
      if (fn.traits(before) & ~fn.traits(inst) & Trait.Terminator) throw badInst(fn, inst, 'an ordinary instruction follows a terminator');
    }
    if (fn.stage < Stage.LaidOut && this.fallsThrough(block)) throw new VerifierError(fn, 'control runs past the end of the block', block);
  }

  private fallsThrough(block: Block): boolean {
    const { fn } = this;
    let last = fn.lastInst(block);
    while (fn.opcode(last) === Op.CFI) last = fn.instBefore(last);
    return !(fn.traits(last) & Trait.Barrier);
  }

  /** The edges that leave a block are exactly the ways in which control can. */
  private verifyEdges(block: Block): void {
    const { fn } = this;
    const { graph } = fn;
    const fail = (problem: string): VerifierError => new VerifierError(fn, problem, block);
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) {
      if (!this.blockPlaces[graph.from(edge)]) throw fail(`an edge comes from bb.${graph.from(edge)}, which is not in the function`);
    }
    const { targets, indirect, calls } = this.exitsOf(block);
    const successors = new Set<Block>();
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      const to = graph.to(edge);
      if (!this.blockPlaces[to]) throw fail(`an edge leads to bb.${to}, which is not in the function`);
      if (successors.has(to) && fn.stage < Stage.Allocated) throw fail(`two edges lead to bb.${to}`);
      if (!(graph.probability(edge) >= 0)) throw fail(`the edge to bb.${to} has no probability`);
      const unwinds = calls && graph.hasFlag(to, BlockFlag.LandingPad);
      const fallsInto = to === graph.blockAfter(block) && this.fallsThrough(block);
      if (!targets.has(to) && !indirect && !unwinds && !fallsInto) throw fail(`no branch takes the edge to bb.${to}`);
      successors.add(to);
    }
    for (const to of targets) if (!successors.has(to)) throw fail(`a branch goes to bb.${to}, but no edge does`);
  }

  private exitsOf(block: Block): { targets: Set<Block>; indirect: boolean; calls: boolean } {
    const { fn } = this;
    const exits = { targets: new Set<Block>(), indirect: fn.graph.hasFlag(block, BlockFlag.BranchesIndirectly), calls: false };
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
      exits.calls ||= (fn.traits(inst) & Trait.Call) !== 0 || fn.opcode(inst) === Op.INLINE_ASM;
      if (!(fn.traits(inst) & Trait.Branch)) continue;
      let named = false;
      for (let i = 0; i < fn.operandCount(inst); i++) {
        for (const to of this.blocksNamedBy(fn.operand(inst, i))) {
          exits.targets.add(to);
          named = true;
        }
      }
      exits.indirect ||= !named;
    }
    return exits;
  }

  private blocksNamedBy(operand: Operand): Block[] {
    const { pool, graph } = this.fn;
    if (operandKind(operand) === OperandKind.Block) return [payloadOf(operand) as Block];
    if (operandKind(operand) !== OperandKind.Address || pool.addressKind(operand) !== AddressKind.JumpTable) return [];
    return pool.jumpTables[pool.addressTarget(operand)].map((edge) => graph.to(edge));
  }

  /** Every block is reachable, and comes after its dominators. */
  private verifyBlockOrder(): DominatorTree {
    const { fn } = this;
    scratch ??= { graph: new Graph(), dominators: new DominatorTree() };
    const { graph, dominators } = scratch;
    graph.clear();
    for (let block = 0 as Block; block < fn.graph.blockCount; block++) {
      for (let edge = fn.graph.firstOut(block); edge !== NO_EDGE; edge = fn.graph.nextOut(edge)) graph.addEdge(fn.graph.to(edge));
      graph.endNode();
    }
    graph.finish();
    dominators.compute(graph);
    for (const block of this.blocks.slice(1)) {
      if (!dominators.isReachable(block)) throw new VerifierError(fn, 'the block is unreachable', block);
      const dominator = dominators.immediateDominator(block);
      if (this.blockPlaces[dominator] > this.blockPlaces[block]) {
        throw new VerifierError(fn, `the block comes before bb.${dominator}, which dominates it`, block);
      }
    }
    return dominators;
  }

  /** Each virtual register has one definition, which it knows, and which dominates its uses. */
  private verifySsa(inst: Inst, dominators: DominatorTree): void {
    const { fn } = this;
    const isPhi = fn.opcode(inst) === Op.PHI;
    let edge = fn.graph.firstIn(fn.blockOf(inst));
    for (let i = 0; i < fn.operandCount(inst); i++) {
      if (!isVirtual(fn.operand(inst, i))) continue;
      const reg = wholeReg(fn.operand(inst, i));
      const definition = fn.definition(reg);
      const fail = (problem: string): VerifierError => badInst(fn, inst, `${printOperand(fn, reg)} ${problem}`);
      if (i < fn.defCount(inst)) {
        if (definition !== inst) throw fail('has another definition');
        continue;
      }
      const usedIn = isPhi ? fn.graph.from(edge) : fn.blockOf(inst);
      if (isPhi) edge = fn.graph.nextIn(edge);
      if (!this.defines(definition, reg)) throw fail('has no definition');
      if (!this.instPlaces[definition]) {
        if (!isLeaf(fn.opcode(definition))) throw fail('is defined by an instruction that is in no block');
        this.verifyInst(definition);
      } else if (fn.blockOf(definition) === usedIn && !isPhi) {
        if (this.instPlaces[definition] >= this.instPlaces[inst]) throw fail('is used before it is defined');
      } else if (!dominators.dominates(fn.blockOf(definition), usedIn)) throw fail('is used where its definition does not dominate');
    }
  }

  private defines(inst: Inst, reg: Reg): boolean {
    for (let i = 0; i < this.fn.defCount(inst); i++) if (wholeReg(this.fn.operand(inst, i)) === reg) return true;
    return false;
  }
}
