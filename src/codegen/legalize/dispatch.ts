/** Chooses the rewrite for one instruction: first those that no target has a say in, then the target's rule, then a lowering. */
import { memoryOrdering, Ordering } from '../../mir/memory.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { type Inst, isVirtual, type Reg } from '../../mir/operands.ts';
import { isFloat, isVector, laneCount, sizeInBits, Type, typeName, withElement } from '../../mir/types.ts';
import { callLibatomic, exchangeLoop, prepareAtomic } from './atomics.ts';
import { lowerBitcast } from './bitcast.ts';
import { lowerPredicate, lowerSelect } from './compare.ts';
import { divideByConstant, isDivision, lowerDivision } from './division.ts';
import { lowerFloatConversion } from './float-conversions.ts';
import { isHalf } from './float-format.ts';
import { callFloat, isFloatOperation, lowerFloat, widenFloat } from './floats.ts';
import { extractThroughStack, insertThroughStack, lowerBuild, prepareBuild, prepareExtract, prepareInsert } from './lanes.ts';
import { Form, widerIntegers } from './layout.ts';
import { limbCast, splitInteger } from './limbs.ts';
import { lowerInteger } from './lower-integer.ts';
import { legalizeMasks, splitSignMask } from './masks.ts';
import { lowerLoad, lowerStore } from './memory.ts';
import { lowerMemoryBlock } from './memory-blocks.ts';
import { High } from './pieces.ts';
import { DONE, KEEP, type Rewriter } from './rewriter.ts';
import { Action, isConversion } from './rules.ts';
import { lowerConcatenation, lowerReduction, lowerShuffle, lowerVectorUnmerge, prepareShuffle } from './shuffles.ts';
import { convertVector } from './vector-conversions.ts';
import { lowerLanewise, scalarize } from './vectors.ts';
import { widenCast, widenInteger } from './widen.ts';

/** Answers as a rewrite does. Phis are not its concern. */
export function rewrite(rw: Rewriter, inst: Inst): Reg {
  const { fn, rules } = rw;
  const opcode = fn.opcode(inst);
  if (opcode === Op.COPY || opcode === Op.INLINE_ASM || opcode >= Op.G_INTRINSIC) return legalizeOpaque(rw, inst);
  const prepared = prepare(rw, inst);
  if (prepared !== undefined) return prepared;

  const type = rw.mainType(inst);
  const source = rw.sourceType(inst);
  const declared = rules.action(opcode, type, source);
  let action = declared;
  if (action === Action.Legal || action === Action.Custom) {
    widenBooleans(rw, inst);
    if (action === Action.Custom) action = rules.hook(opcode, type, source)(rw, inst);
    if (action === Action.Legal) return KEEP;
    if (action === Action.Replaced) return DONE;
  }
  const result = lowerStructure(rw, inst, type);
  if (result !== undefined) return result;
  if (!isVector(type)) return lowerScalar(rw, inst, type) ?? cannot(rw, inst, type);
  if (isConversion(opcode)) return convertVector(rw, inst, declared === Action.Custom);
  return lowerLanewise(rw, inst, declared === Action.Lower ? rules.action(opcode, rw.chunkType(type)) : action);
}

function cannot(rw: Rewriter, inst: Inst, type: Type): never {
  throw rw.fn.error(`this target cannot compute ${Op[rw.fn.opcode(inst)]} on ${typeName(type)}`, inst);
}

function hasMask(rw: Rewriter, inst: Inst): boolean {
  for (let index = rw.fn.operandCount(inst) - 1; index >= 0; index--) {
    const reg = rw.fn.reg(inst, index);
    if (isVirtual(reg) && rw.form(reg) === Form.Mask) return true;
  }
  return false;
}

/** Whether the unused lanes of a register would go through an operation that may raise exception flags. */
function raisesOnPadding(rw: Rewriter, inst: Inst, type: Type): boolean {
  const opcode = rw.fn.opcode(inst);
  const converts = opcode >= Op.G_FPEXT && opcode <= Op.G_UITOFP;
  if (!converts && !(opcode >= Op.G_FADD && opcode <= Op.G_FCANONICALIZE)) return false;
  return [type, rw.typeAt(inst, 1)].some((vector) => laneCount(vector) % laneCount(rw.chunkType(vector)) !== 0);
}

/** Brings an instruction into the shape that rules and hooks expect. Undefined if it has that. */
function prepare(rw: Rewriter, inst: Inst): Reg | undefined {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  if (opcode >= Op.G_MEMCPY && opcode <= Op.G_MEMSET) return lowerMemoryBlock(rw, inst);
  if (memoryOrdering(fn.memory(inst)) !== Ordering.NotAtomic) return prepareAtomic(rw, inst);
  const type = rw.mainType(inst);
  if (opcode === Op.G_FCMP) {
    const predicate: Predicate = rw.immAt(inst, 1);
    if (predicate === Predicate.FALSE || predicate === Predicate.TRUE)
      return rw.builder.constant(withElement(type, Type.S1), predicate & 1);
  }
  if (isVector(type) && hasMask(rw, inst)) {
    const result = legalizeMasks(rw, inst);
    if (result !== undefined) return result;
  }
  if (
    isVector(type) &&
    opcode >= Op.G_ICMP &&
    opcode <= Op.G_VSELECT &&
    rw.form(fn.reg(inst, opcode === Op.G_VSELECT ? 1 : 0)) === Form.Lanes
  )
    return scalarize(rw, inst);
  if (isVector(type) && rw.isStrict && raisesOnPadding(rw, inst, type)) return scalarize(rw, inst);
  if (isDivision(opcode)) return divideByConstant(rw, inst);
  switch (opcode) {
    case Op.G_ICMP:
    case Op.G_FCMP:
      return rw.has(opcode, type) ? lowerPredicate(rw, inst) : undefined;
    case Op.G_EXTRACT_VECTOR_ELT:
      return prepareExtract(rw, inst);
    case Op.G_INSERT_VECTOR_ELT:
      return prepareInsert(rw, inst);
    case Op.G_BUILD_VECTOR:
      return prepareBuild(rw, inst);
    case Op.G_SHUFFLE_VECTOR:
      return prepareShuffle(rw, inst);
    case Op.G_SIGN_MASK:
      return splitSignMask(rw, inst);
    case Op.G_VECREDUCE:
      return fn.operandCount(inst) > 3 ? lowerReduction(rw, inst) : undefined;
    case Op.G_MERGE_VALUES:
    case Op.G_UNMERGE_VALUES: {
      const part = rw.typeAt(inst, opcode === Op.G_MERGE_VALUES ? 1 : 0);
      if (rw.rules.isLegalType(part) && isVector(part) === isVector(type)) return undefined;
      return lowerStructure(rw, inst, type) ?? lowerInteger(rw, inst);
    }
    default:
      return undefined;
  }
}

/** The operations that are not lane by lane, or that do not care what the bits mean. */
function lowerStructure(rw: Rewriter, inst: Inst, type: Type): Reg | undefined {
  const { fn } = rw;
  const atomic = memoryOrdering(fn.memory(inst)) !== Ordering.NotAtomic;
  switch (fn.opcode(inst)) {
    case Op.G_LOAD:
    case Op.G_ZEXTLOAD:
    case Op.G_SEXTLOAD:
      return atomic && rw.layout(type).count > 1 ? callLibatomic(rw, inst) : lowerLoad(rw, inst);
    case Op.G_STORE:
      return atomic && rw.layout(type).count > 1 ? callLibatomic(rw, inst) : lowerStore(rw, inst);
    case Op.G_ATOMICRMW:
      return exchangeLoop(rw, inst);
    case Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS:
      return callLibatomic(rw, inst);
    case Op.G_BITCAST:
      return lowerBitcast(rw, type, fn.reg(inst, 1));
    case Op.G_EXTRACT_VECTOR_ELT:
      return extractThroughStack(rw, inst);
    case Op.G_INSERT_VECTOR_ELT:
      return insertThroughStack(rw, inst);
    case Op.G_BUILD_VECTOR:
      return lowerBuild(rw, inst);
    case Op.G_SHUFFLE_VECTOR:
      return lowerShuffle(rw, inst);
    case Op.G_VECREDUCE:
      return lowerReduction(rw, inst);
    case Op.G_MERGE_VALUES:
      return isVector(type) ? lowerConcatenation(rw, inst) : undefined;
    case Op.G_UNMERGE_VALUES:
      return isVector(type) ? lowerVectorUnmerge(rw, inst) : undefined;
    case Op.G_SCMP:
    case Op.G_UCMP:
      return lowerInteger(rw, inst);
    case Op.G_FMATH:
      return isVector(type) ? scalarize(rw, inst) : undefined;
    default:
      return undefined;
  }
}

function lowerScalar(rw: Rewriter, inst: Inst, type: Type): Reg | undefined {
  const { fn, builder, rules } = rw;
  const opcode = fn.opcode(inst);
  const { form, piece } = rw.layout(type);
  if (opcode >= Op.G_FPEXT && opcode <= Op.G_UITOFP) return lowerFloatConversion(rw, inst);
  if (isConversion(opcode))
    return form === Form.Widened || rw.form(fn.reg(inst, 1)) === Form.Widened ? widenCast(rw, inst) : limbCast(rw, inst);
  if (isFloatOperation(opcode)) {
    const operand = opcode === Op.G_FMATH ? rw.typeAt(inst, fn.defCount(inst) + 1) : type;
    return lowerFloat(rw, inst) ?? (isHalf(operand) ? widenFloat(rw, inst) : callFloat(rw, inst));
  }
  if (isFloat(type))
    return opcode === Op.G_SELECT ? lowerSelect(rw, inst) : rw.assemble(type, [builder.unary(opcode, rw.piece(fn.reg(inst, 1)))]);
  if (form === Form.Widened) return widenInteger(rw, inst, piece) ?? lowerInteger(rw, inst);
  if (sizeInBits(type) > sizeInBits(rules.wordType))
    return isDivision(opcode) ? lowerDivision(rw, inst) : (splitInteger(rw, inst) ?? lowerInteger(rw, inst));
  const wide = opcode === Op.G_BSWAP && type === Type.S16 ? undefined : widerType(rw, opcode, type);
  const widened = wide === undefined ? undefined : widenInteger(rw, inst, wide);
  if (widened !== undefined) return widened;
  if (isDivision(opcode)) return lowerDivision(rw, inst);
  return opcode === Op.G_SELECT ? lowerSelect(rw, inst) : lowerInteger(rw, inst);
}

/** Where to compute what a legal integer lacks. Below 32 bits a wider type is as quick, and has more. */
function widerType(rw: Rewriter, opcode: Op, type: Type): Type | undefined {
  return widerIntegers(rw.rules, type).find((wide) => rw.rules.has(opcode, wide)) ?? (sizeInBits(type) < 32 ? Type.S32 : undefined);
}

/** Gives the boolean operands and results of an otherwise legal instruction the target's type. */
export function widenBooleans(rw: Rewriter, inst: Inst): void {
  const { fn } = rw;
  const { booleanType } = rw.rules;
  if (booleanType === Type.S1) return;
  for (let index = fn.operandCount(inst) - 1; index >= 0; index--) {
    const reg = fn.reg(inst, index);
    if (!isVirtual(reg) || fn.type(reg) !== Type.S1) continue;
    if (index >= fn.defCount(inst)) fn.setOperand(inst, index, rw.piece(reg));
    else {
      fn.setResult(inst, index, fn.newReg(booleanType));
      rw.setPiece(reg, fn.reg(inst, index), High.Zero);
    }
  }
}

/** Copies, inline assembly and the target's intrinsics: a value that fits one register is given its type. */
function legalizeOpaque(rw: Rewriter, inst: Inst): Reg {
  const { fn, builder, rules } = rw;
  const opcode = fn.opcode(inst);
  if (opcode === Op.COPY && isVirtual(fn.reg(inst, 0)) && isVirtual(fn.reg(inst, 1)))
    return builder.resize(Op.G_ANYEXT, rw.typeAt(inst, 0), fn.reg(inst, 1));
  const key = opcode === Op.COPY ? rw.typeAt(inst, 0) || rw.typeAt(inst, 1) : Type.None;
  if (rules.action(opcode, key) === Action.Custom && rules.hook(opcode, key, Type.None)(rw, inst) === Action.Replaced) return DONE;
  for (let index = fn.operandCount(inst) - 1; index >= 0; index--) {
    const reg = fn.reg(inst, index);
    if (!isVirtual(reg) || rw.form(reg) === Form.Legal) continue;
    const type = fn.type(reg);
    const { form, piece, count } = rw.layout(type);
    if (count > 1 || form === Form.Mask || !rules.isLegalType(piece))
      throw fn.error(`a value of type ${typeName(type)} fits no register`, inst);
    if (index >= fn.defCount(inst)) fn.setOperand(inst, index, rw.piece(reg));
    else {
      const result = fn.newReg(piece);
      fn.setResult(inst, index, result);
      if (form === Form.Widened) rw.replace(reg, builder.after(inst).cast(Op.G_TRUNC, type, result));
      else rw.setPieces(reg, [result]);
    }
  }
  return KEEP;
}
