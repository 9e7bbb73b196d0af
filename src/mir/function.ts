/**
 * One function in machine IR. A single instance is reused for every function of a module.
 *
 * Until layout, every block is reachable and comes after the blocks that dominate it, so a forward walk meets a
 * definition before its uses, phis aside. A physical register is live only within a block, or from the start of one.
 */
import { FIRST_TARGET_OPCODE, type InstructionInfo, type Shape, Trait } from '../mc/instructions.ts';
import type { RegisterInfo } from '../mc/registers.ts';
import type { McSymbol, SymbolId, SymbolTable } from '../mc/symbols.ts';
import { CompileError, type Location } from '../support/diagnostics.ts';
import { Code } from './code.ts';
import { BlockFlag, FlowGraph } from './flow-graph.ts';
import { Frame } from './frame.ts';
import { isPlainAccess } from './memory.ts';
import { genericTraits, Op } from './opcodes.ts';
import {
  type Block,
  blockOperand,
  type Edge,
  type Inst,
  isPhysical,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  type Operand,
  type Reg,
  smallImmValue,
} from './operands.ts';
import { Pool } from './pool.ts';

/** The registers that a call destroys. */
export interface ClobberSet {
  readonly name: string;
  readonly units: Int32Array;
}

/** What machine IR needs to know about its subtarget. */
export interface Machine {
  readonly registers: RegisterInfo;
  readonly instructions: InstructionInfo;
  readonly clobberSets: readonly ClobberSet[];
  /** Whether an immediate or an address may stand where a shape has a source register. */
  readonly hasOpenSources?: boolean;
  /** Whether an operand takes a physical register outside the class that the allocator chooses from. */
  readonly alsoAccepts?: (opcode: number, index: number, reg: Reg) => boolean;
}

/** Explains an instruction's origin. -1 stands for the function as a whole. */
export interface Origins {
  location(origin: number): Location | undefined;
}

export interface InlineAsm {
  readonly template: string;
  /** Lists every operand, the immediate that names this record included. Clobbered registers are its implicit defs. */
  readonly shape: Shape;
  /** The operands that are the base of an address, each with its displacement next. */
  readonly bases?: readonly number[];
}

/** A symbol that stands for a block, because the program takes the block's address. */
export interface BlockSymbol {
  readonly symbol: SymbolId;
  block: Block;
}

/** The clauses of a landing pad, in order: positive for a catch and negative for a filter, as below, and 0 for a cleanup. */
export type Clauses = readonly number[];

export interface ExceptionInfo {
  readonly personality: SymbolId;
  /** The catch with type id `n` is for `typeInfos[n - 1]`; undefined catches everything. */
  readonly typeInfos: (SymbolId | undefined)[];
  /** The filter `-n` allows the type ids in `filters[n - 1]`. */
  readonly filters: (readonly number[])[];
  readonly pads: Map<Block, Clauses>;
}

/** How far a function has come, and so what holds of it. */
export enum Stage {
  Generic,
  /** Every generic instruction is one that the target selects. */
  Legal,
  /** Only target instructions and those that outlive selection. Still SSA. */
  Selected,
  /** No virtual register and no phi. */
  Allocated,
  /** No frame object, `COPY`, `SPILL` or `RELOAD`. */
  Framed,
  /** Blocks are in their final order, and may run on into the next. No `G_BR`. */
  LaidOut,
}

export class MachineFunction extends Code {
  stage = Stage.Generic;
  readonly graph = new FlowGraph();
  readonly frame = new Frame();
  readonly pool = new Pool();
  readonly inlineAsms: InlineAsm[] = [];
  readonly blockSymbols: BlockSymbol[] = [];
  exceptions: ExceptionInfo | undefined = undefined;
  /** The clobber set of the function's own convention: it must preserve every other register. */
  ownClobbers = 0;
  private opcodeTraits: Int32Array;
  private opcodeShapes: readonly (Shape | undefined)[];

  constructor(
    readonly symbols: SymbolTable,
    public symbol: McSymbol,
    public machine: Machine,
    public origins: Origins,
  ) {
    super();
    this.opcodeTraits = allTraits(machine.instructions);
    this.opcodeShapes = machine.instructions.shapes;
  }

  /** Empties the function, to hold another. */
  reset(symbol: McSymbol, machine: Machine): void {
    if (machine.instructions !== this.machine.instructions) {
      this.opcodeTraits = allTraits(machine.instructions);
      this.opcodeShapes = machine.instructions.shapes;
    }
    this.symbol = symbol;
    this.machine = machine;
    this.stage = Stage.Generic;
    this.clearCode();
    this.graph.clear();
    this.frame.clear();
    this.pool.clear();
    this.inlineAsms.length = this.blockSymbols.length = 0;
    this.exceptions = undefined;
    this.ownClobbers = 0;
  }

  /** An error at the source of `inst`, or of what is being built now. */
  error(message: string, inst: Inst = NO_INST): CompileError {
    return new CompileError(message, this.origins.location(inst === NO_INST ? this.currentOrigin : this.origin(inst)));
  }

  /** An empty block that is not yet in the order. */
  newBlock(): Block {
    const block = this.graph.newBlock();
    this.startBlock(block);
    return block;
  }

  traits(inst: Inst): Trait {
    return this.opcodeTraits[this.opcode(inst)];
  }

  /** The first instruction from `start` on that is neither a phi nor a copy from a physical register. */
  pastArrivals(start: Inst): Inst {
    let inst = start;
    while (this.opcode(inst) === Op.PHI || (this.opcode(inst) === Op.COPY && isPhysical(this.operand(inst, 1))))
      inst = this.instAfter(inst);
    return inst;
  }

  /** The operand constraints of a target instruction or inline assembly; undefined for a generic instruction. */
  shape(inst: Inst): Shape | undefined {
    return this.opcodeShapes[this.opcode(inst)] ?? this.ownShape(inst);
  }

  private ownShape(inst: Inst): Shape | undefined {
    const opcode = this.opcode(inst);
    if (opcode === Op.REG_SEQUENCE || opcode === Op.REG_SPLIT) return freeShape(this.defCount(inst));
    return opcode === Op.INLINE_ASM ? this.inlineAsms[smallImmValue(this.operand(inst, this.defCount(inst)))].shape : undefined;
  }

  /** Whether `inst` must stay even if nothing uses its results. */
  hasSideEffects(inst: Inst): boolean {
    if (this.traits(inst) & (Trait.MayStore | Trait.SideEffects | Trait.Terminator | Trait.Call)) return true;
    return this.defCount(inst) === 0 || isPhysical(this.operand(inst, 0)) || !isPlainAccess(this.memory(inst));
  }

  /** Whether two instructions have the same opcode, and the same operands from index `first` on. */
  hasSameOperands(a: Inst, b: Inst, first: number): boolean {
    if (this.opcode(a) !== this.opcode(b) || this.operandCount(a) !== this.operandCount(b)) return false;
    for (let i = this.operandCount(a) - 1; i >= first; i--) if (!this.pool.isSame(this.operand(a, i), this.operand(b, i))) return false;
    return true;
  }

  hasUsedResult(inst: Inst): boolean {
    for (let i = this.defCount(inst) - 1; i >= 0; i--) if (this.useCount(this.reg(inst, i)) > 0) return true;
    return false;
  }

  countUses(): void {
    this.clearUseCounts();
    for (let block = this.graph.firstBlock(); block !== NO_BLOCK; block = this.graph.blockAfter(block)) {
      for (let inst = this.firstInst(block); inst !== NO_INST; inst = this.instAfter(inst)) this.addUsesOf(inst, 1);
    }
  }

  /** The opcode of the instruction that defines `reg`. */
  definingOpcode(reg: Reg): number {
    return this.opcode(this.definition(reg));
  }

  /** The value of a `G_CONSTANT`, rounded as by `Pool.immValue`. For any other register NaN, which fails every comparison. */
  constantValue(reg: Reg): number {
    const inst = this.definition(reg);
    return this.opcode(inst) === Op.G_CONSTANT ? this.pool.immValue(this.operand(inst, 1)) : Number.NaN;
  }

  /** The symbol that an address operand of kind `Symbol` names. */
  symbolOf(address: Operand): McSymbol {
    return this.symbols.at(this.pool.addressTarget(address) as SymbolId);
  }

  /** Whether a physical register among the operands of `inst` overlaps `reg`. */
  mentions(inst: Inst, reg: Reg): boolean {
    for (let i = this.operandCount(inst) - 1; i >= 0; i--) {
      if (isPhysical(this.operand(inst, i)) && this.machine.registers.overlaps(this.reg(inst, i), reg)) return true;
    }
    return false;
  }

  /** The exact value of a register that a `G_CONSTANT` or `G_FCONSTANT` defines. */
  bigConstantValue(reg: Reg): bigint {
    return this.pool.bigImmValue(this.operand(this.definition(reg), 1));
  }

  firstNonPhi(block: Block): Inst {
    let inst = this.firstInst(block);
    while (this.opcode(inst) === Op.PHI) inst = this.instAfter(inst);
    return inst;
  }

  /** `NO_INST` if the block has none. */
  firstTerminator(block: Block): Inst {
    let first = NO_INST;
    for (let inst = this.lastInst(block); this.traits(inst) & Trait.Terminator; inst = this.instBefore(inst)) first = inst;
    return first;
  }

  /** Where an exception from the call that ends `block` goes, or `NO_BLOCK`. */
  landingPadOf(block: Block): Block {
    const { graph } = this;
    if (!this.exceptions || graph.hasOneSuccessor(block)) return NO_BLOCK;
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      if (graph.hasFlag(graph.to(edge), BlockFlag.LandingPad)) return graph.to(edge);
    }
    return NO_BLOCK;
  }

  /** The call that can unwind from `block` to a landing pad, or `NO_INST`. */
  unwindingCall(block: Block): Inst {
    if (this.landingPadOf(block) === NO_BLOCK) return NO_INST;
    let inst = this.lastInst(block);
    while (inst !== NO_INST && !(this.traits(inst) & Trait.Call)) inst = this.instBefore(inst);
    return inst;
  }

  /** The first of the instructions that leave `block`, between and after which nothing may be put. */
  firstExit(block: Block): Inst {
    return this.unwindingCall(block) || this.firstTerminator(block);
  }

  /** Moves `inst`, what follows it and the block's edges to a new block, placed next. The old block is left without an end. */
  splitBlockBefore(inst: Inst): Block {
    const head = this.blockOf(inst);
    const tail = this.newBlock();
    this.graph.placeAfter(head, tail);
    this.graph.moveOutEdges(head, tail);
    for (let moving = inst; moving !== NO_INST; ) {
      const next = this.instAfter(moving);
      this.erase(moving);
      this.insert(tail, NO_INST, moving);
      moving = next;
    }
    return tail;
  }

  /** Makes the branches of `block` that go to `from` go to `to`. Edges are the caller's concern. */
  retargetBranches(block: Block, from: Block, to: Block): void {
    for (let inst = this.lastInst(block); this.traits(inst) & Trait.Terminator; inst = this.instBefore(inst)) {
      for (let i = this.operandCount(inst) - 1; i >= 0; i--) {
        if (this.operand(inst, i) === blockOperand(from)) this.setOperand(inst, i, blockOperand(to));
      }
    }
  }

  /**
   * Puts a new block on `edge`, placed after its source. On an edge to a landing pad the new block is a landing pad
   * too, and on one from an indirect branch it takes over the address of the target.
   */
  splitEdge(edge: Edge): Block {
    const { graph } = this;
    const from = graph.from(edge);
    const to = graph.to(edge);
    const middle = this.newBlock();
    graph.placeAfter(from, middle);
    graph.interpose(edge, middle);
    this.retargetBranches(from, to, middle);
    const jump = this.create(Op.G_BR, 0);
    this.addOperand(jump, blockOperand(to));
    this.insert(middle, NO_INST, jump);
    const clauses = this.exceptions?.pads.get(to);
    if (clauses) {
      this.exceptions?.pads.set(middle, clauses);
      graph.setFlag(middle, BlockFlag.LandingPad);
    }
    if (graph.hasFlag(from, BlockFlag.BranchesIndirectly)) {
      for (const taken of this.blockSymbols) if (taken.block === to) taken.block = middle;
    }
    return middle;
  }
}

const freeShapes: Shape[] = [];

/** Every operand is a register of its own class. */
function freeShape(defCount: number): Shape {
  freeShapes[defCount] ??= {
    defCount,
    classes: [],
    tiedUses: new Array(defCount).fill(-1),
    earlyClobbers: 0,
    implicitDefs: [],
    implicitUses: [],
  };
  return freeShapes[defCount];
}

function allTraits(instructions: InstructionInfo): Int32Array {
  const traits = new Int32Array(instructions.opcodeLimit);
  traits.set(genericTraits());
  traits.set(instructions.tables.traits, FIRST_TARGET_OPCODE);
  return traits;
}
