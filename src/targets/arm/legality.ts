/**
 * The types that Arm keeps in registers, and the operations that its selector takes. Vectors are computed lane by lane.
 * The run-time library's helpers take floats in core registers under either convention, so they are called with integers.
 */
import { accessByExchange } from '../../codegen/legalize/atomics.ts';
import type { Rewriter } from '../../codegen/legalize/rewriter.ts';
import { Action, LegalityRules, replaced } from '../../codegen/legalize/rules.ts';
import type { FeatureSet } from '../../mc/features.ts';
import { isPlainAccess, memoryAlignment, memoryOrdering, Ordering } from '../../mir/memory.ts';
import { AtomicOperation, isLeaf, Op, Predicate } from '../../mir/opcodes.ts';
import type { Inst } from '../../mir/operands.ts';
import { asInteger, intType, sizeInBits, Type } from '../../mir/types.ts';
import { FLOAT_PREDICATES } from '../common/arm/predicates.ts';
import { Feature } from './generated/features.ts';
import { Arm } from './generated/instructions.ts';
import { core } from './registers.ts';

const FLOATS = [Type.F32, Type.F64];
const WORD = [Type.S32];
const DIVISIONS = [Op.G_SDIV, Op.G_UDIV, Op.G_SREM, Op.G_UREM];

export function armLegality(features: FeatureSet): LegalityRules {
  const rules = new LegalityRules({ legalTypes: [Type.S32, ...FLOATS], booleanType: Type.S32, wordType: Type.S32, longDouble: Type.F64 });
  rules.legal([Op.G_ADD, Op.G_SUB, Op.G_AND, Op.G_OR, Op.G_XOR, Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_ROTR], WORD);
  rules.legal([Op.G_ICMP, Op.G_SELECT, Op.G_UADDO, Op.G_SADDO, Op.G_USUBO, Op.G_SSUBO, Op.G_UADDE, Op.G_USUBE], WORD);
  rules.legal([Op.G_MUL, Op.G_UMULH, Op.G_SMULH, Op.G_CTLZ, Op.G_BSWAP, Op.G_BITREVERSE, Op.G_SEXT_INREG], WORD);
  rules.set(divide, DIVISIONS, features.has(Feature.Divide) ? [Type.S64] : [Type.S32, Type.S64]);
  if (features.has(Feature.Divide)) rules.legal([Op.G_SDIV, Op.G_UDIV], WORD);
  rules.maxInlineStores = 6;

  rules.maxAtomicBits = 64;
  rules.legal([Op.G_ATOMICRMW, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], WORD);
  rules.allowAtomics([
    AtomicOperation.Xchg,
    AtomicOperation.Add,
    AtomicOperation.Sub,
    AtomicOperation.And,
    AtomicOperation.Or,
    AtomicOperation.Xor,
  ]);
  rules.set(accessPair, [Op.G_LOAD, Op.G_STORE, Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS], [Type.S64]);

  rules.legal([Op.G_FADD, Op.G_FSUB, Op.G_FMUL, Op.G_FDIV, Op.G_FSQRT, Op.G_FNEG, Op.G_FABS, Op.G_FCMP, Op.G_SELECT], FLOATS);
  if (features.has(Feature.VFP4D16)) rules.legal([Op.G_FMA], FLOATS);
  rules.limitPredicates(FLOATS, FLOAT_PREDICATES);
  rules.set(accessFloat, [Op.G_LOAD, Op.G_STORE], FLOATS);
  rules.legal([Op.G_FPEXT], [Type.F64], [Type.F32]);
  rules.legal([Op.G_FPTRUNC], [Type.F32], [Type.F64]);
  rules.legal([Op.G_FPTOSI, Op.G_FPTOUI], WORD, FLOATS);
  rules.legal([Op.G_SITOFP, Op.G_UITOFP], FLOATS, WORD);
  rules.set(convert, [Op.G_FPTOSI, Op.G_FPTOUI], [Type.S64], FLOATS);
  rules.set(convert, [Op.G_SITOFP, Op.G_UITOFP], FLOATS, [Type.S64]);
  rules.set(convert, [Op.G_FPEXT], [Type.F32], [Type.F16]);
  rules.set(convert, [Op.G_FPTRUNC], [Type.F16], FLOATS);

  rules.allowBitcasts(WORD, [Type.F32]);
  rules.legal([Op.G_MERGE_VALUES, Op.G_UNMERGE_VALUES], [Type.F64]);
  rules.set(bitcastPair, [Op.G_BITCAST], [Type.F64], [Type.S64]);
  rules.set(bitcastPair, [Op.G_BITCAST], [Type.S64], [Type.F64]);
  return rules;
}

/** Each `divmod` helper returns the remainder above the quotient. */
function divide(rw: Rewriter, inst: Inst): Action {
  const { fn } = rw;
  const opcode = fn.opcode(inst);
  const type = rw.typeAt(inst, 0);
  const args = [fn.reg(inst, 1), fn.reg(inst, 2)];
  const stem = `__aeabi_${opcode === Op.G_UDIV || opcode === Op.G_UREM ? 'u' : ''}${type === Type.S32 ? 'i' : 'l'}div`;
  if (opcode === Op.G_SDIV || opcode === Op.G_UDIV) return replaced(rw, inst, rw.call(type === Type.S32 ? stem : `${stem}mod`, type, args));
  return replaced(rw, inst, rw.unmerge(type, 2, rw.call(`${stem}mod`, intType(2 * sizeInBits(type)), args))[1]);
}

function convert(rw: Rewriter, inst: Inst): Action {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const to = rw.typeAt(inst, 0);
  const from = rw.typeAt(inst, 1);
  const integer = opcode === Op.G_FPTOUI || opcode === Op.G_UITOFP ? 'ul' : 'l';
  const letter = (type: Type): string => (type === Type.S64 ? integer : type === Type.F16 ? 'h' : type === Type.F32 ? 'f' : 'd');
  const stem = `${letter(from)}2${letter(to)}`;
  const name = to === Type.F16 || from === Type.F16 ? `__gnu_${stem}_ieee` : `__aeabi_${stem}${to === Type.S64 ? 'z' : ''}`;
  const bits = builder.bitcast(asInteger(from), fn.reg(inst, 1));
  const result = rw.call(name, asInteger(to), [from === Type.F16 ? builder.cast(Op.G_ZEXT, Type.S32, bits) : bits]);
  return replaced(rw, inst, builder.bitcast(to, result));
}

function bitcastPair(rw: Rewriter, inst: Inst): Action {
  const { fn } = rw;
  const source = fn.reg(inst, 1);
  if (isLeaf(fn.definingOpcode(source))) return Action.Lower;
  if (fn.type(source) === Type.S64) return replaced(rw, inst, rw.merge(Type.F64, rw.pieces(source)));
  return replaced(rw, inst, rw.assemble(Type.S64, rw.unmerge(Type.S32, 2, source)));
}

/** VFP reaches only whole words. A constant needs no VFP register on its way to memory. */
function accessFloat(rw: Rewriter, inst: Inst): Action {
  const { fn, builder } = rw;
  const value = fn.reg(inst, 0);
  const type = fn.type(value);
  const access = fn.memory(inst);
  const isConstant = fn.definingOpcode(value) === Op.G_FCONSTANT && isPlainAccess(access);
  if (memoryAlignment(access) >= 4 && !isConstant) return Action.Legal;
  if (fn.opcode(inst) === Op.G_LOAD)
    return replaced(rw, inst, builder.bitcast(type, builder.load(asInteger(type), fn.reg(inst, 1), access)));
  const bits = isConstant ? builder.bigConstant(asInteger(type), fn.bigConstantValue(value)) : builder.bitcast(asInteger(type), value);
  builder.store(bits, fn.reg(inst, 1), access);
  return Action.Replaced;
}

/** Only exclusive accesses are atomic over two words. */
function accessPair(rw: Rewriter, inst: Inst): Action {
  const { fn, builder } = rw;
  const opcode = fn.opcode(inst);
  const access = fn.memory(inst);
  if (memoryOrdering(access) === Ordering.NotAtomic) return Action.Lower;
  if (opcode === Op.G_STORE) return accessByExchange(rw, inst);
  if (opcode === Op.G_LOAD) builder.start(Arm.ATOMIC_LOAD_PAIR, 0).add(fn.reg(inst, 1));
  else {
    for (const [index, word] of rw.pieces(fn.reg(inst, 4)).entries()) builder.copy(core(2 + index), word);
    rw.emit(Arm.ATOMIC_EXCHANGE_PAIR as number, Type.S32, [fn.reg(inst, 2), ...rw.pieces(fn.reg(inst, 3))]);
  }
  fn.setMemory(builder.last, access);
  const old = rw.assemble(
    Type.S64,
    [0, 1].map((number) => builder.cast(Op.COPY, Type.S32, core(number))),
  );
  if (opcode !== Op.G_LOAD) rw.replace(fn.reg(inst, 1), builder.compare(Predicate.EQ, old, fn.reg(inst, 3)));
  return replaced(rw, inst, old);
}
