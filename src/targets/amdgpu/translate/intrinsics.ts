/** The intrinsics that patterns cannot express: those on values of any size, with several results, or with operands in fixed registers. */

import { type Handler, type IntrinsicCall, NOTHING } from '../../../codegen/translate/intrinsic-call.ts';
import type { RegClass } from '../../../mc/registers.ts';
import { MemoryFlag, memory, Ordering } from '../../../mir/memory.ts';
import { AtomicOperation, Op, Predicate } from '../../../mir/opcodes.ts';
import { type Operand, type Reg, smallImm } from '../../../mir/operands.ts';
import { elementType, isFloat, sizeInBits, sizeInBytes, Type } from '../../../mir/types.ts';
import { compute, emit, opcodeNamed } from '../build.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { Mod } from '../mc/modifiers.ts';
import { EXEC, M0, SCALAR_PAIR, VCC } from '../registers.ts';
import { Space } from '../spaces.ts';
import { bufferIntrinsic } from './buffers.ts';
import { expect, field, word } from './checks.ts';
import { fromWords, joinWords, newWords, splitWords, toWords } from './words.ts';

/** As an argument, LLVM's number for `monotonic`. */
const RELAXED = 2;

/** An operand of `regClass`, which must be as wide as the value. */
function toTuple(call: IntrinsicCall, value: Reg, regClass: number): Reg {
  const { builder } = call;
  const words = toWords(call.builder, value);
  expect(call, words.length === builder.fn.machine.registers.unitsIn(regClass as RegClass));
  return joinWords(builder, words, regClass as RegClass);
}

/** Emits an instruction whose first sources are the call's first arguments in `order`, each of any type that fills its operand. */
function byWords(call: IntrinsicCall, opcode: Amdgpu, order: readonly number[], ...rest: Operand[]): Reg {
  const { builder, type } = call;
  const { fn } = builder;
  const { classes } = fn.machine.instructions.shape(opcode);
  const width = fn.machine.registers.unitsIn(classes[0] as RegClass);
  expect(call, call.count >= order.length && sizeInBits(type) === 32 * width);
  const sources = order.map((argument, index) => toTuple(call, call.arg(argument), classes[1 + index]));
  if (width === 1) return builder.bitcast(type, compute(builder, opcode, Type.S32, ...sources, ...rest));
  const tuple = newWords(builder, classes[0] as RegClass);
  emit(builder, opcode, tuple, ...sources, ...rest);
  return fromWords(builder, type, splitWords(builder, tuple));
}

/** Moves a value of any size between lanes, a word at a time. `data` are the arguments that have the result's type. */
function acrossLanes(count: number, data: readonly number[], move: (call: IntrinsicCall, words: Reg[]) => Reg): Handler {
  return (call) => {
    expect(
      call,
      call.count === count && call.type !== Type.None && data.every((index) => call.builder.fn.type(call.arg(index)) === call.type),
    );
    const sources = data.map((index) => toWords(call.builder, call.arg(index)));
    const moved = sources[0].map((_, at) =>
      move(
        call,
        sources.map((words) => words[at]),
      ),
    );
    return fromWords(call.builder, call.type, moved);
  };
}

function moveByControl(call: IntrinsicCall, source: Reg, old: Reg, first: number): Reg {
  const controls = [9, 4, 4, 1].map((bits, index) => smallImm(field(call, first + index, bits)));
  return compute(call.builder, Amdgpu.V_MOV_B32_dpp, Type.S32, source, old, ...controls);
}

/** The active lanes for which `condition` holds. */
function ballot(call: IntrinsicCall, condition: Reg): Reg {
  const { builder, type } = call;
  expect(call, builder.fn.type(condition) === Type.S1 && (type === Type.S32 || type === Type.S64));
  const lanes = builder.fn.newReg(Type.S64, SCALAR_PAIR);
  emit(builder, Amdgpu.S_AND_B64, lanes, EXEC, condition);
  return builder.resize(Op.G_ZEXT, type, lanes);
}

function compareLanes(call: IntrinsicCall, least: Predicate, most: Predicate): Reg {
  const { fn } = call.builder;
  expect(call, call.count === 3 && fn.type(call.arg(0)) === fn.type(call.arg(1)) && isFloat(fn.type(call.arg(0))) === least < Predicate.EQ);
  const predicate = call.immediate(2);
  if (predicate < least || predicate > most) throw call.error('has an unknown predicate');
  return ballot(call, call.builder.compare(predicate, call.arg(0), call.arg(1)));
}

function dotProduct(opcode: Amdgpu): Handler {
  return (call) => {
    expect(call, call.count === 4);
    return byWords(call, opcode, [0, 1, 2], smallImm(field(call, 3, 1) * Mod.Clamp));
  };
}

function isWideFloat(call: IntrinsicCall, count: number): boolean {
  const types = call.args().map((arg) => call.builder.fn.type(arg));
  const [type] = call.resultTypes;
  expect(call, (type === Type.F32 || type === Type.F64) && types.join() === [...new Array(count).fill(type), Type.S1].join());
  return type === Type.F64;
}

/** The older spellings of `atomicrmw`. Those for local memory also have an ordering, a scope and a volatile flag. */
function floatAtomic(operation: AtomicOperation): Handler {
  return (call) => {
    const { builder, type } = call;
    expect(call, (call.count === 2 || call.count === 5) && isFloat(elementType(type)) && builder.fn.type(call.arg(1)) === type);
    const space = call.accesses.addressSpace(call.value(0));
    const ordering = call.count === 2 || call.immediate(2) === RELAXED ? Ordering.Monotonic : Ordering.SequentiallyConsistent;
    const [old] = call.emit(Op.G_ATOMICRMW, [call.arg(0), call.arg(1), smallImm(operation)]);
    builder.fn.setMemory(builder.last, memory(sizeInBytes(type), sizeInBytes(type), MemoryFlag.Device, ordering, space));
    return old;
  };
}

/** Changes a counter in local memory by the number of active lanes, and gives them all its old value. */
function countLanes(opcode: Amdgpu): Handler {
  return (call) => {
    expect(call, call.count === 2 && call.type === Type.S32 && call.accesses.addressSpace(call.value(0)) === Space.Local);
    call.builder.copy(M0, word(call, 0));
    return compute(call.builder, opcode, Type.S32);
  };
}

const frexpExponent: Handler = (call) => {
  const { builder, type } = call;
  const source = call.count === 1 ? builder.fn.type(call.arg(0)) : Type.None;
  expect(call, (type === Type.S32 || type === Type.S16) && (source === Type.F16 || source === Type.F32 || source === Type.F64));
  const value = source === Type.F16 ? builder.cast(Op.G_FPEXT, Type.F32, call.arg(0)) : call.arg(0);
  const opcode = source === Type.F64 ? Amdgpu.V_FREXP_EXP_I32_F64_e64 : Amdgpu.V_FREXP_EXP_I32_F32_e64;
  return builder.resize(Op.G_SEXT, type, compute(builder, opcode, Type.S32, value));
};

/** A lane's own bit of a uniform mask. */
const inverseBallot: Handler = (call) => {
  const { builder } = call;
  expect(call, call.count === 1 && call.type === Type.S1 && builder.fn.type(call.arg(0)) === Type.S64);
  const all = builder.constant(Type.S32, -1);
  const below = compute(builder, Amdgpu.V_MBCNT_LO_U32_B32_e64, Type.S32, all, builder.constant(Type.S32, 0));
  const lane = builder.cast(Op.G_ZEXT, Type.S64, compute(builder, Amdgpu.V_MBCNT_HI_U32_B32_e64, Type.S32, all, below));
  return builder.cast(Op.G_TRUNC, Type.S1, builder.binary(Op.G_LSHR, call.arg(0), lane));
};

function sendMessage(opcode: Amdgpu): Handler {
  return (call) => {
    call.builder.copy(M0, word(call, 1));
    emit(call.builder, opcode, smallImm(field(call, 0, 16)));
    return NOTHING;
  };
}

const keepOrder: Handler = ({ builder }) => {
  emit(builder, Amdgpu.ORDERING_POINT);
  return NOTHING;
};

const HANDLERS: Readonly<Record<string, Handler>> = {
  readfirstlane: acrossLanes(1, [0], ({ builder }, [value]) => compute(builder, Amdgpu.V_READFIRSTLANE_B32, Type.S32, value)),
  readlane: acrossLanes(2, [0], (call, [value]) => compute(call.builder, Amdgpu.V_READLANE_B32, Type.S32, value, word(call, 1))),
  writelane: acrossLanes(3, [0, 2], (call, [value, old]) => {
    // Only there is the lane's number no second scalar source.
    call.builder.copy(M0, word(call, 1));
    return compute(call.builder, Amdgpu.V_WRITELANE_B32, Type.S32, value, M0, old);
  }),
  'update.dpp': acrossLanes(6, [0, 1], (call, [old, value]) => moveByControl(call, value, old, 2)),
  'mov.dpp': acrossLanes(5, [0], (call, [value]) => moveByControl(call, value, value, 1)),
  ballot: (call) => ballot(call, call.args()[0]),
  icmp: (call) => compareLanes(call, Predicate.EQ, Predicate.SLE),
  fcmp: (call) => compareLanes(call, Predicate.OEQ, Predicate.UNE),
  wavefrontsize: ({ builder }) => builder.constant(Type.S32, 64),
  'wave.barrier': keepOrder,
  'sched.barrier': keepOrder,
  'sched.group.barrier': keepOrder,
  'iglp.opt': () => NOTHING,
  's.sendmsg': sendMessage(Amdgpu.S_SENDMSG),
  's.sendmsghalt': sendMessage(Amdgpu.S_SENDMSGHALT),
  fdot2: dotProduct(Amdgpu.V_DOT2_F32_F16),
  sdot2: dotProduct(Amdgpu.V_DOT2_I32_I16),
  udot2: dotProduct(Amdgpu.V_DOT2_U32_U16),
  sdot4: dotProduct(Amdgpu.V_DOT4_I32_I8),
  udot4: dotProduct(Amdgpu.V_DOT4_U32_U8),
  sdot8: dotProduct(Amdgpu.V_DOT8_I32_I4),
  udot8: dotProduct(Amdgpu.V_DOT8_U32_U4),
  ...Object.fromEntries(
    Object.entries({ fadd: AtomicOperation.FAdd, fmin: AtomicOperation.FMin, fmax: AtomicOperation.FMax }).flatMap(([name, operation]) =>
      ['global.atomic', 'flat.atomic', 'ds'].map((prefix) => [`${prefix}.${name}`, floatAtomic(operation)]),
    ),
  ),
  'frexp.exp': frexpExponent,
  'ds.append': countLanes(Amdgpu.DS_APPEND),
  'ds.consume': countLanes(Amdgpu.DS_CONSUME),
  'inverse.ballot': inverseBallot,
  'div.scale': (call) => {
    const { builder } = call;
    const opcode = isWideFloat(call, 2) ? Amdgpu.V_DIV_SCALE_F64_e64 : Amdgpu.V_DIV_SCALE_F32_e64;
    const [dividend, divisor] = call.args();
    return [
      compute(builder, opcode, call.resultTypes[0], field(call, 2, 1) ? dividend : divisor, divisor, dividend),
      builder.fn.reg(builder.last, 1),
    ];
  },
  'div.fmas': (call) => {
    const opcode = isWideFloat(call, 3) ? Amdgpu.V_DIV_FMAS_F64_e64 : Amdgpu.V_DIV_FMAS_F32_e64;
    const args = call.args();
    call.builder.copy(VCC, args[3]);
    return compute(call.builder, opcode, call.type, ...args.slice(0, 3));
  },
};

/** For the names that end in what looks like the suffix of a type. */
function wholeName(call: IntrinsicCall): string {
  return call.values.body.calledFunction(call.inst)?.name.slice('llvm.amdgcn.'.length) ?? '';
}

const PAIR_PACKERS: Readonly<Record<string, Amdgpu>> = {
  'cvt.pk.i16': Amdgpu.V_CVT_PK_I16_I32_e64,
  'cvt.pk.u16': Amdgpu.V_CVT_PK_U16_U32_e64,
  'cvt.pknorm.i16': Amdgpu.V_CVT_PKNORM_I16_F32_e64,
  'cvt.pknorm.u16': Amdgpu.V_CVT_PKNORM_U16_F32_e64,
};

/** Two words become the halves of one. */
const packPair: Handler = (call) => {
  expect(call, call.count === 2 && Object.hasOwn(PAIR_PACKERS, wholeName(call)));
  return byWords(call, PAIR_PACKERS[wholeName(call)], [0, 1]);
};

/** The instruction's name may also give the number of blocks. A sparse product has the indexes of its elements as a further source. */
const matrixProduct: Handler = (call) => {
  // Without `.1k`, a dense product of `bf16` is that of an older processor.
  const name = wholeName(call).replace(/^(mfma.*bf16)(\.1k)?$/, (_, stem, isCurrent) => (isCurrent ? stem : ''));
  const [, family, sum, shape, factors] = /^(\w+)\.(\w+)\.(\d+X\d+X\d+)\.?(.+)$/.exec(name.toUpperCase()) ?? [];
  const stem = (blocks: string): string => `V_${family}_${sum}_${shape}${blocks}_${factors?.replace('.', '_')}`;
  const isSparse = family === 'SMFMAC';
  const opcode = isSparse
    ? opcodeNamed(stem(''))
    : ['', '_2B', '_4B', '_16B'].map((blocks) => opcodeNamed(`${stem(blocks)}_tied`)).find(Boolean);
  if (!opcode) throw call.error("has no instruction on this function's processor");
  expect(call, call.count === 6);
  if (isSparse) return byWords(call, opcode, [0, 1, 3, 2], smallImm(field(call, 4, 3) | (field(call, 5, 4) << 3)));
  return byWords(call, opcode, [0, 1, 2], smallImm(field(call, 3, 3) | (field(call, 4, 4) << 3) | (field(call, 5, 3) << 7)));
};

const readClock: Handler = ({ builder }) => compute(builder, Amdgpu.S_MEMTIME, Type.S64);
const readSteadyClock: Handler = ({ builder }) => compute(builder, Amdgpu.S_MEMREALTIME, Type.S64);

const readExec: Handler = (call) => {
  const name = call.text(0);
  if (!/^exec(_lo|_hi)?$/.test(name)) throw call.error(`can read 'exec', 'exec_lo' or 'exec_hi', but not '${name}'`);
  const { builder } = call;
  const lanes = builder.fn.newReg(Type.S64, SCALAR_PAIR);
  emit(builder, Amdgpu.S_MOV_B64, lanes, EXEC);
  return builder.resize(Op.G_ZEXT, call.type, builder.binaryConstant(Op.G_LSHR, lanes, name === 'exec_hi' ? 32 : 0));
};

const GENERAL: Readonly<Record<string, Handler>> = {
  readcyclecounter: readClock,
  readsteadycounter: readSteadyClock,
  read_register: readExec,
};

const LATER_INTRINSICS = /^(permlane(x?16|64)|mov\.dpp8|sudot[48]|s\.sendmsg\.rtn)(\.|$)/;
const LATER_FEATURES = /\+(gfx1[0-2]|dot8)-insts(,|$)/;

/**
 * ROCm's libraries hold local functions that say they are for later processors, and call them only after a test of the processor.
 * Without optimisation they stay in the module. If one did run, it would trap.
 */
const forLaterProcessors: Handler = (call) => {
  const caller = call.values.body.function;
  if (!caller.isLocal || !LATER_FEATURES.test(caller.attributes.string('target-features') ?? '')) {
    throw call.error("has no instruction on this function's processor");
  }
  call.builder.start(Op.G_TRAP, 0);
  return call.resultTypes.map((type) => call.builder.undef(type));
};

/** `name` is without `llvm.`, and may end with the types of an overloaded intrinsic. */
export function gpuIntrinsic(name: string): Handler | undefined {
  if (!name.startsWith('amdgcn.')) return Object.hasOwn(GENERAL, name) ? GENERAL[name] : undefined;
  const own = name.slice('amdgcn.'.length);
  if (own.startsWith('image.')) {
    return (call) => {
      throw call.error("needs image instructions, which this function's processor lacks");
    };
  }
  if (LATER_INTRINSICS.test(own)) return forLaterProcessors;
  if (/^s?mfmac?\./.test(own)) return matrixProduct;
  if (/^cvt\.pk(norm)?(\.u16)?$/.test(own)) return packPair;
  const stem = own.replace(/(\.(v\d+)?(i|b?f|p)\d+)+$/, '');
  return Object.hasOwn(HANDLERS, stem) ? HANDLERS[stem] : bufferIntrinsic(stem);
}
