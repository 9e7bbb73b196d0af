/** The intrinsics that reach memory through a buffer's descriptor, and those that synchronise waves through the global data share. */
import { type Handler, type IntrinsicCall, NOTHING } from '../../../codegen/translate/intrinsic-call.ts';
import type { RegClass } from '../../../mc/registers.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../../mir/operands.ts';
import { elementBits, isFloat, laneCount, sizeInBits, Type } from '../../../mir/types.ts';
import { emit, opcodeNamed } from '../build.ts';
import { Amdgpu } from '../generated/instructions.ts';
import { Cache } from '../mc/modifiers.ts';
import { M0, VECTOR_PAIR } from '../registers.ts';
import { expect, word } from './checks.ts';
import { fromWords, joinWords, newWords, splitWords, toWords } from './words.ts';

/** In the last argument, besides the bits of `Cache`. Swizzling is in the descriptor too, and only keeps accesses from merging. */
const SWIZZLED = 1 << 3;
const VOLATILE = 1 << 31;
const CACHE_BITS = Cache.Sc0 | Cache.Nt | Cache.Sc1;
const DESCRIPTOR_BITS = 128;
const RESOURCE_SHIFT = 16;
const PLAIN_WIDTHS: Readonly<Record<number, string>> = {
  8: 'BYTE',
  16: 'SHORT',
  32: 'DWORD',
  64: 'DWORDX2',
  96: 'DWORDX3',
  128: 'DWORDX4',
};

/** `name` is without `llvm.amdgcn.`, and without types. */
export function bufferIntrinsic(name: string): Handler | undefined {
  if (name === 'make.buffer.rsrc') return makeDescriptor;
  const sync = name.startsWith('ds.gws.') ? opcodeNamed(`${name.toUpperCase().replaceAll('.', '_')}_M0`) : undefined;
  if (sync) return (call) => synchronise(call, sync);
  const [, kind, operation] = /^(raw|struct)(?:\.ptr)?\.buffer\.((?:load|store)(?:\.format)?|atomic\.[a-z]+)$/.exec(name) ?? [];
  return kind ? (call) => access(call, operation, kind === 'struct') : undefined;
}

/** Between `BUFFER_` and the form. */
function accessName(operation: string, type: Type): string {
  const [verb, detail] = operation.toUpperCase().split('.');
  const bits = sizeInBits(type);
  if (detail === undefined) return `${verb}_${verb === 'LOAD' && bits < 32 ? 'U' : ''}${PLAIN_WIDTHS[bits]}`;
  if (verb !== 'ATOMIC') {
    const form = laneCount(type) > 4 ? undefined : { 16: 'D16_', 32: '' }[elementBits(type)];
    return `${verb}_FORMAT_${form}${'XYZW'.slice(0, laneCount(type))}`;
  }
  if (!/^F(ADD|MIN|MAX)$/.test(detail)) return bits === 32 || bits === 64 ? `ATOMIC_${detail}${bits === 64 ? '_X2' : ''}` : '';
  if (type === Type.V2F16) return `ATOMIC_PK_${detail.slice(1)}_F16`;
  return isFloat(type) ? `ATOMIC_${detail.slice(1)}_F${bits}` : '';
}

/** The arguments are any data, the descriptor, any index, the lanes' offset, the wave's offset, and the cache bits. */
function access(call: IntrinsicCall, operation: string, isIndexed: boolean): Reg | readonly Reg[] {
  const { builder } = call;
  const { fn } = builder;
  const isStore = operation.startsWith('store');
  const dataCount = operation.startsWith('load') ? 0 : operation === 'atomic.cmpswap' ? 2 : 1;
  const args = call.args();
  expect(call, args.length === call.count && call.count === dataCount + (isIndexed ? 5 : 4) && isStore === (call.resultTypes.length === 0));
  const type = isStore ? fn.type(args[0]) : call.type;
  const data = args.slice(0, dataCount);
  expect(
    call,
    type !== Type.None && data.every((value) => fn.type(value) === type) && sizeInBits(fn.type(args[dataCount])) === DESCRIPTOR_BITS,
  );
  const opcode = opcodeNamed(`BUFFER_${accessName(operation, type)}_${isIndexed ? 'BOTHEN' : 'OFFEN'}`);
  if (!opcode) throw call.error('has no instruction for this type');
  const policy = call.immediate(call.count - 1);
  if (policy & ~(CACHE_BITS | SWIZZLED | VOLATILE)) throw call.error(`has cache bits that this processor lacks: ${policy}`);

  const { classes, defCount } = fn.machine.instructions.shape(opcode);
  const place = (isIndexed ? [1, 2] : [1]).map((index) => word(call, dataCount + index));
  // The descriptor comes last, since a loop may be put around it and the access.
  const groups = [...(dataCount > 0 ? [data.flatMap((value) => toWords(builder, value))] : []), place, toWords(builder, args[dataCount])];
  const sources = groups.map((words, index) => joinWords(builder, words, classes[defCount + index] as RegClass));
  const results = isStore ? [] : [newWords(builder, classes[0] as RegClass)];
  const isVolatile = (policy & VOLATILE) !== 0;
  const scope = isVolatile && !operation.startsWith('atomic') ? Cache.Sc0 | Cache.Sc1 : 0;
  emit(builder, opcode, ...results, ...sources, word(call, call.count - 2), smallImm((policy & CACHE_BITS) | scope));
  const words = isStore ? [] : splitWords(builder, results[0]);
  if (isVolatile) emit(builder, Amdgpu.S_WAITCNT_soft, smallImm(0));
  return isStore ? NOTHING : fromWords(builder, type, dataCount === 2 ? words.slice(0, words.length / 2) : words);
}

/** From an address of 48 bits, a stride, a number of records and flags. */
const makeDescriptor: Handler = (call) => {
  const { builder, type } = call;
  const types = call.args().map((arg) => builder.fn.type(arg));
  expect(call, types.length === 4 && types[0] === Type.S64 && types[1] === Type.S16 && sizeInBits(type) === DESCRIPTOR_BITS);
  expect(call, types[2] === Type.S32 || types[2] === Type.S64);
  const [low, high] = toWords(builder, call.arg(0));
  const stride = builder.binaryConstant(Op.G_SHL, builder.cast(Op.G_ZEXT, Type.S32, call.arg(1)), 16);
  const upper = builder.binary(Op.G_OR, builder.binaryConstant(Op.G_AND, high, 0xffff), stride);
  return fromWords(builder, type, [low, upper, toWords(builder, call.arg(2))[0], word(call, 3)]);
};

/** The last argument numbers the resource. The hardware wants a full wait right afterwards. */
function synchronise(call: IntrinsicCall, opcode: Amdgpu): readonly Reg[] {
  const { builder } = call;
  const count = builder.fn.machine.instructions.shape(opcode).classes.length;
  expect(call, call.count === count && call.resultTypes.length === 0);
  const data = count > 1 ? [joinWords(builder, [word(call, 0), builder.undef(Type.S32)], VECTOR_PAIR)] : [];
  builder.copy(M0, builder.binaryConstant(Op.G_SHL, word(call, count - 1), RESOURCE_SHIFT));
  emit(builder, opcode, ...data);
  emit(builder, Amdgpu.S_WAITCNT, smallImm(0));
  return NOTHING;
}
