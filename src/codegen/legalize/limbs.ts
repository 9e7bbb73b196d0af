/** Computes an integer operation word by word. Limbs that are known to be zero cost nothing. */
import { inversePredicate, isSignedPredicate, Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, NO_REG, type Reg } from '../../mir/operands.ts';
import { sizeInBits, type Type } from '../../mir/types.ts';
import { times } from '../../support/arrays.ts';
import { Form } from './layout.ts';
import { signBit } from './pieces.ts';
import { DONE, type Rewriter } from './rewriter.ts';

/** A product's code grows with the square of this. */
const MAX_PRODUCT_LIMBS = 512;

/** The words of an operand, which may also be a legal integer of several. */
function limbsOf(rw: Rewriter, reg: Reg): Reg[] {
  if (rw.form(reg) === Form.Limbs) return rw.pieces(reg);
  return rw.unmerge(rw.rules.wordType, limbCount(rw, rw.fn.type(reg)), reg);
}

function fromLimbs(rw: Rewriter, type: Type, limbs: readonly Reg[]): Reg {
  return rw.rules.isLegalType(type) ? rw.merge(type, limbs) : rw.assemble(type, limbs);
}

function limbCount(rw: Rewriter, type: Type): number {
  return sizeInBits(type) / sizeInBits(rw.rules.wordType);
}

function word(rw: Rewriter, value: number): Reg {
  return rw.builder.constant(rw.rules.wordType, value);
}

function signOf(rw: Rewriter, limb: Reg): Reg {
  return rw.shift(Op.G_ASHR, limb, sizeInBits(rw.rules.wordType) - 1);
}

/** A truncation or extension, of which one side has limbs and neither is widened. */
export function limbCast(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder } = rw;
  const { wordType } = rw.rules;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const source = fn.reg(inst, 1);
  const limbs = limbCount(rw, fn.type(source)) < 1 ? [builder.cast(opcode, wordType, source)] : limbsOf(rw, source);
  const count = limbCount(rw, type);
  if (count <= 1) return builder.resize(Op.G_ANYEXT, type, limbs[0]);
  if (opcode === Op.G_TRUNC) return fromLimbs(rw, type, limbs.slice(0, count));
  const fill = opcode === Op.G_SEXT ? signOf(rw, limbs[limbs.length - 1]) : word(rw, 0);
  while (limbs.length < count) limbs.push(fill);
  return fromLimbs(rw, type, limbs);
}

/** Undefined for an operation that is better lowered at its own width. */
export function splitInteger(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  if (opcode === Op.G_ICMP) return compare(rw, rw.immAt(inst, 1), fn.reg(inst, 2), fn.reg(inst, 3));
  if (opcode === Op.G_UNMERGE_VALUES) {
    if (rw.typeAt(inst, 0) !== rw.rules.wordType || rw.form(fn.reg(inst, fn.defCount(inst))) !== Form.Limbs) return undefined;
    for (const [index, limb] of rw.pieces(fn.reg(inst, fn.defCount(inst))).entries()) rw.replace(fn.reg(inst, index), limb);
    return DONE;
  }
  const limbs = resultLimbs(rw, inst);
  return limbs && fromLimbs(rw, rw.typeAt(inst, 0), limbs);
}

function resultLimbs(rw: Rewriter, inst: Inst): Reg[] | undefined {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const operand = (index: number): Reg[] => limbsOf(rw, fn.reg(inst, index));
  const pairs = (first: number, combine: (a: Reg, b: Reg) => Reg): Reg[] => {
    const right = operand(first + 1);
    return operand(first).map((limb, index) => combine(limb, right[index]));
  };
  switch (opcode) {
    case Op.G_AND:
    case Op.G_OR:
    case Op.G_XOR:
      return pairs(1, (a, b) => rw.folded(opcode, a, b));
    case Op.G_SELECT:
      return pairs(2, (a, b) => builder.select(fn.reg(inst, 1), a, b));
    case Op.G_FREEZE:
      return operand(1).map((limb) => builder.unary(opcode, limb));
    case Op.G_BSWAP:
    case Op.G_BITREVERSE:
      return operand(1)
        .reverse()
        .map((limb) => builder.unary(opcode, limb));
    case Op.G_ADD:
    case Op.G_SUB:
      return carryChain(rw, opcode === Op.G_ADD, operand(1), operand(2)).limbs;
    case Op.G_UADDO:
    case Op.G_USUBO: {
      const { limbs, carry } = carryChain(rw, opcode === Op.G_UADDO, operand(2), operand(3));
      rw.replace(fn.reg(inst, 1), carry);
      return limbs;
    }
    case Op.G_MUL:
      return multiply(rw, operand(1), operand(2));
    case Op.G_SHL:
    case Op.G_LSHR:
    case Op.G_ASHR:
      return shift(rw, opcode, operand(1), operand(2)[0]);
    case Op.G_CTPOP:
    case Op.G_CTLZ:
    case Op.G_CTTZ:
    case Op.G_CTLZ_ZERO_UNDEF:
    case Op.G_CTTZ_ZERO_UNDEF: {
      const limbs = operand(1);
      return limbs.map((_, index) => (index === 0 ? countBits(rw, opcode, limbs) : word(rw, 0)));
    }
    case Op.G_MERGE_VALUES:
      if (rw.typeAt(inst, 1) !== rw.rules.wordType || rw.form(fn.reg(inst, 0)) !== Form.Limbs) return undefined;
      return times(fn.operandCount(inst) - 1, (index) => fn.reg(inst, index + 1));
    default:
      return undefined;
  }
}

function carryChain(rw: Rewriter, adds: boolean, a: readonly Reg[], b: readonly Reg[]): { limbs: Reg[]; carry: Reg } {
  const { wordType } = rw.rules;
  const limbs: Reg[] = [];
  let carry = NO_REG;
  for (let index = 0; index < a.length; index++) {
    if (index === 0) [limbs[index], carry] = rw.withFlag(adds ? Op.G_UADDO : Op.G_USUBO, wordType, a[0], b[0]);
    else [limbs[index], carry] = rw.withFlag(adds ? Op.G_UADDE : Op.G_USUBE, wordType, a[index], b[index], carry);
  }
  return { limbs, carry };
}

/** Adds up a row of low halves and a row of high halves for each limb of `b`. */
function multiply(rw: Rewriter, a: readonly Reg[], b: readonly Reg[]): Reg[] {
  const { fn, builder } = rw;
  const count = a.length;
  if (count > MAX_PRODUCT_LIMBS) throw fn.error(`a product of more than ${MAX_PRODUCT_LIMBS} words is not supported`);
  if (count === 2 && isSignExtension(rw, a) && isSignExtension(rw, b))
    return [builder.binary(Op.G_MUL, a[0], b[0]), builder.binary(Op.G_SMULH, a[0], b[0])];
  const isZero = (limb: Reg): boolean => fn.constantValue(limb) === 0;
  const product = times(count, () => word(rw, 0));
  const addRow = (opcode: Op, factor: Reg, first: number): void => {
    const row = times(count - first, (index) => rw.folded(opcode, a[index], factor));
    if (row.every(isZero)) return;
    const sum = product.slice(first);
    if (sum.every(isZero)) product.splice(first, count, ...row);
    else if (row.length === 1) product[first] = builder.binary(Op.G_ADD, sum[0], row[0]);
    else product.splice(first, count, ...carryChain(rw, true, sum, row).limbs);
  };
  for (let index = 0; index < count; index++) {
    addRow(Op.G_MUL, b[index], index);
    addRow(Op.G_UMULH, b[index], index + 1);
  }
  return product;
}

function isSignExtension(rw: Rewriter, [low, high]: readonly Reg[]): boolean {
  const { fn } = rw;
  const definition = fn.definition(high);
  if (fn.opcode(definition) !== Op.G_ASHR) return fn.constantValue(high) === (fn.constantValue(low) < 0 ? -1 : 0) && isConstant(rw, low);
  return fn.reg(definition, 1) === low && fn.constantValue(fn.reg(definition, 2)) === sizeInBits(fn.type(low)) - 1;
}

function isConstant(rw: Rewriter, reg: Reg): boolean {
  return rw.fn.definingOpcode(reg) === Op.G_CONSTANT;
}

/** Moves whole limbs by the amount's high bits, one bit at a time, and funnels by its low bits. */
function shift(rw: Rewriter, opcode: Op, source: readonly Reg[], amount: Reg): Reg[] {
  const { fn, builder } = rw;
  const { wordType } = rw.rules;
  const bits = sizeInBits(wordType);
  const left = opcode === Op.G_SHL;
  // In this order, bits move towards index 0.
  let limbs = left ? [...source].reverse() : source;
  const count = limbs.length;
  const fill = opcode === Op.G_ASHR ? signOf(rw, limbs[count - 1]) : word(rw, 0);
  const funnel = (own: Reg, next: Reg, by: Reg): Reg =>
    left ? rw.emit(Op.G_FSHL, wordType, [own, next, by]) : rw.emit(Op.G_FSHR, wordType, [next, own, by]);
  const known = isConstant(rw, amount) ? Math.max(0, fn.constantValue(amount)) : undefined;
  const within = known === undefined ? builder.binaryConstant(Op.G_AND, amount, bits - 1) : word(rw, known % bits);
  if (known === undefined || known % bits !== 0)
    limbs = limbs.map((limb, index, all) => (index === count - 1 ? rw.folded(opcode, limb, within) : funnel(limb, all[index + 1], within)));
  if (known !== undefined) limbs = limbs.map((_, index, all) => all[index + Math.floor(known / bits)] ?? fill);
  for (let step = 1; known === undefined && step < count; step *= 2) {
    const moves = rw.compareWith(Predicate.NE, builder.binaryConstant(Op.G_AND, amount, step * bits), 0n);
    limbs = limbs.map((limb, index, all) => builder.select(moves, all[index + step] ?? fill, limb));
  }
  return left ? [...limbs].reverse() : [...limbs];
}

function countBits(rw: Rewriter, opcode: Op, source: readonly Reg[]): Reg {
  const { builder } = rw;
  if (opcode === Op.G_CTPOP) return source.map((limb) => builder.unary(opcode, limb)).reduce((a, b) => builder.binary(Op.G_ADD, a, b));
  const leading = opcode === Op.G_CTLZ || opcode === Op.G_CTLZ_ZERO_UNDEF;
  // The limb that is looked at last comes first.
  const limbs = leading ? source : [...source].reverse();
  const bits = sizeInBits(rw.rules.wordType);
  const counted = (index: number, by: Op): Reg =>
    rw.folded(Op.G_ADD, builder.unary(by, limbs[index]), word(rw, (limbs.length - 1 - index) * bits));
  let count = counted(0, opcode);
  for (let index = 1; index < limbs.length; index++) {
    const here = counted(index, leading ? Op.G_CTLZ_ZERO_UNDEF : Op.G_CTTZ_ZERO_UNDEF);
    count = builder.select(rw.compareWith(Predicate.NE, limbs[index], 0n), here, count);
  }
  return count;
}

/** An order is the borrow of a subtraction; a signed one once the sign bits are flipped. */
function compare(rw: Rewriter, predicate: Predicate, left: Reg, right: Reg): Reg {
  const a = limbsOf(rw, left);
  const b = limbsOf(rw, right);
  const top = a.length - 1;
  if (predicate === Predicate.EQ || predicate === Predicate.NE) {
    const differences = a.map((limb, index) => rw.folded(Op.G_XOR, limb, b[index]));
    const any = differences.reduce((x, y) => rw.folded(Op.G_OR, x, y));
    return rw.compareWith(predicate, any, 0n);
  }
  const signed = isSignedPredicate(predicate);
  const order: Predicate = signed ? predicate - (Predicate.SGT - Predicate.UGT) : predicate;
  const strict = order === Predicate.ULT || order === Predicate.UGT ? order : inversePredicate(order);
  const decisive = strict === Predicate.ULT ? 0 : -1;
  if (b.slice(0, top).every((limb) => rw.fn.constantValue(limb) === decisive)) return rw.builder.compare(predicate, a[top], b[top]);
  if (signed) for (const limbs of [a, b]) limbs[top] = rw.withBits(Op.G_XOR, limbs[top], signBit(rw.rules.wordType));
  const { carry } = strict === Predicate.ULT ? carryChain(rw, false, a, b) : carryChain(rw, false, b, a);
  return strict === order ? carry : rw.not(carry);
}
