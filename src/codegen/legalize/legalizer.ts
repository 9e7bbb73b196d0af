/**
 * Rewrites generic machine IR until the target's selector takes every instruction, from any type and any opcode.
 *
 * One forward walk meets each definition before its uses. A legal instruction costs a table look-up. Any other is
 * replaced, and the walk goes on at the first new instruction. A value of an illegal type lives on only as an entry in
 * the table of pieces; a phi gets its pieces at once, and their sources when the walk is over.
 *
 * Afterwards every register that an instruction mentions has a legal type. Dead instructions remain for the selector.
 */
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import { memoryOrdering, Ordering } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { type Block, type Inst, isPhysical, NO_BLOCK, NO_INST, type Reg } from '../../mir/operands.ts';
import { elementType, SIMPLE_TYPES, Type, withElement } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import type { Context, Pass } from '../context.ts';
import { rewrite, widenBooleans } from './dispatch.ts';
import { isDivision } from './division.ts';
import { Form } from './layout.ts';
import { commonLane, maskIn } from './masks.ts';
import { DONE, KEEP, mainOperand, Rewriter } from './rewriter.ts';
import { isConversion } from './rules.ts';

/** Which types tell whether an instruction is legal. */
const enum Key {
  /** The first operand's. */
  First,
  /** The first operand's, and the second must be legal with it. */
  Pair,
  /** As `First`, unless the access is atomic. */
  Access,
  /** None: it always is. */
  Legal,
  /** More than types matters. */
  Inspect,
  /** Becomes `G_FMA` where that is legal. */
  Fusible,
  Compare,
  /** Its condition is all that may need a change. */
  Condition,
}

function keyOf(opcode: Op): Key {
  switch (opcode) {
    case Op.G_ICMP:
    case Op.G_FCMP:
      return Key.Compare;
    case Op.G_BRCOND:
      return Key.Condition;
    case Op.G_FMULADD:
      return Key.Fusible;
    case Op.COPY:
    case Op.G_SELECT:
    case Op.G_VSELECT:
      return Key.Pair;
    case Op.G_LOAD:
    case Op.G_SEXTLOAD:
    case Op.G_ZEXTLOAD:
    case Op.G_STORE:
      return Key.Access;
    case Op.G_FENCE:
    case Op.G_PREFETCH:
      return Key.Legal;
    case Op.INLINE_ASM:
    case Op.G_INTRINSIC:
    case Op.G_INTRINSIC_W_SIDE_EFFECTS:
      return Key.Inspect;
  }
  if (isConversion(opcode) || (opcode >= Op.G_UADDO && opcode <= Op.G_USUBE)) return Key.Pair;
  if (isDivision(opcode) || mainOperand(opcode) !== 0 || (opcode >= Op.G_MERGE_VALUES && opcode <= Op.G_MEMSET)) return Key.Inspect;
  return opcode === Op.PHI || (opcode >= Op.G_ADD && opcode < Op.G_MERGE_VALUES) ? Key.First : Key.Legal;
}

interface SplitPhi {
  readonly old: Inst;
  readonly block: Block;
  readonly phis: readonly Inst[];
}

export class Legalizer implements Pass {
  private readonly keys = Uint8Array.from({ length: FIRST_TARGET_OPCODE }, (_, opcode) => keyOf(opcode));
  private readonly splitPhis: SplitPhi[] = [];
  private readonly rewriter: Rewriter;

  constructor(private readonly context: Context) {
    this.rewriter = new Rewriter(context);
  }

  run(): void {
    const { fn, subtarget } = this.context;
    this.rewriter.reset(subtarget.legality);
    this.splitPhis.length = 0;
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block))
      this.walk(block, fn.firstInst(block), NO_INST);
    // A phi whose pieces were split again comes first, so each has its own sources by its turn.
    for (const phi of this.splitPhis) this.addSources(phi);
    fn.resolveAll();
  }

  private walk(block: Block, first: Inst, end: Inst): void {
    const { fn } = this.context;
    for (let inst = first; inst !== end; ) {
      fn.resolveUses(inst);
      inst = this.isLegal(inst) ? fn.instAfter(inst) : this.legalize(block, inst);
    }
  }

  /** Booleans and multiply-adds are so common that their instructions are changed here, in place. */
  private isLegal(inst: Inst): boolean {
    const { rewriter } = this;
    const { fn, rules } = rewriter;
    const opcode = fn.opcode(inst);
    if (opcode >= FIRST_TARGET_OPCODE) return true;
    const key: Key = this.keys[opcode];
    if (key <= Key.Access) {
      if (key === Key.Access && memoryOrdering(fn.memory(inst)) !== Ordering.NotAtomic) return false;
      return rules.isLegal(opcode, fn.type(fn.reg(inst, 0)), key === Key.Pair ? fn.type(fn.reg(inst, 1)) : Type.None);
    }
    if (key <= Key.Inspect) return key === Key.Legal;
    if (key === Key.Fusible) {
      const type = fn.type(fn.reg(inst, 0));
      if (!rules.isLegal(Op.G_FMA, type)) return rules.isLegal(opcode, type);
      fn.setOpcode(inst, Op.G_FMA);
      return true;
    }
    if (key === Key.Compare) {
      const type = fn.type(fn.reg(inst, 2));
      const predicate: Predicate = rewriter.immAt(inst, 1);
      if (predicate === Predicate.FALSE || predicate === Predicate.TRUE || fn.type(fn.reg(inst, 0)) >= SIMPLE_TYPES) return false;
      if (!rules.isLegal(opcode, type) || !rules.hasPredicate(type, predicate)) return false;
    }
    widenBooleans(rewriter, inst);
    return true;
  }

  /** Gives the instruction to go on with. */
  private legalize(block: Block, inst: Inst): Inst {
    const { rewriter } = this;
    const { fn, builder } = rewriter;
    const previous = fn.instBefore(inst);
    builder.before(inst);
    const value = fn.opcode(inst) === Op.PHI ? this.splitPhi(block, inst) : rewrite(rewriter, inst);
    if (value !== KEEP) {
      if (value !== DONE) rewriter.replace(fn.reg(inst, 0), value);
      fn.erase(inst);
    }
    const next = previous === NO_INST ? fn.firstInst(block) : fn.instAfter(previous);
    return next === inst ? fn.instAfter(inst) : next;
  }

  private splitPhi(block: Block, old: Inst): Reg {
    const { rewriter } = this;
    const { fn, builder } = rewriter;
    const result = fn.reg(old, 0);
    const { form, piece, count } = rewriter.layout(fn.type(result));
    const sources = form === Form.Mask ? times(fn.operandCount(old), (index) => fn.reg(old, index)) : undefined;
    const type = sources ? withElement(piece, commonLane(rewriter, sources)) : piece;
    const pieces = times(count, () => builder.define(Op.PHI, type));
    rewriter.setPieces(result, pieces);
    this.splitPhis.push({ old, block, phis: pieces.map((reg) => fn.definition(reg)) });
    return DONE;
  }

  private addSources({ old, block, phis }: SplitPhi): void {
    const { rewriter } = this;
    const { fn } = rewriter;
    const isMask = rewriter.form(fn.reg(old, 0)) === Form.Mask;
    fn.resolveUses(old);
    for (const [index, phi] of phis.entries()) {
      let edge = fn.graph.firstIn(block);
      for (let at = 1; at < fn.operandCount(old); at++, edge = fn.graph.nextIn(edge)) {
        const source = fn.reg(old, at);
        fn.addOperand(phi, isMask ? this.maskLeaving(fn.graph.from(edge), source, rewriter.typeAt(phi, 0)) : rewriter.piece(source, index));
      }
    }
  }

  /** Converts a mask at the end of `block`, though before any call that ends it. */
  private maskLeaving(block: Block, mask: Reg, type: Type): Reg {
    const { fn, builder } = this.rewriter;
    let end = fn.firstTerminator(block);
    if (fn.opcode(fn.instBefore(end)) === Op.G_CALL) {
      do end = fn.instBefore(end);
      while (fn.opcode(fn.instBefore(end)) === Op.COPY && isPhysical(fn.operand(fn.instBefore(end), 0)));
    }
    const previous = fn.instBefore(end);
    builder.before(end);
    const converted = maskIn(this.rewriter, mask, elementType(type));
    this.walk(block, previous === NO_INST ? fn.firstInst(block) : fn.instAfter(previous), end);
    return converted;
  }
}
