/** Runs generic machine IR, before or after legalization. Whatever the opcodes leave undefined is noise. */
import type { MachineFunction } from '../../src/mir/function.ts';
import { memoryBytes } from '../../src/mir/memory.ts';
import { AtomicOperation, isLeaf, Op, Predicate } from '../../src/mir/opcodes.ts';
import { type Block, type FrameObject, type Inst, isImm, isVirtual, payloadOf, type Reg } from '../../src/mir/operands.ts';
import { elementBits, isFloat, isVector, laneCount, sizeInBits, sizeInBytes, Type } from '../../src/mir/types.ts';
import * as soft from './softfloat.ts';

export type Lanes = bigint[];
export const OBJECT_SPACING = 4096;

const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
const clamp = (value: bigint, least: bigint, most: bigint) => (value < least ? least : value > most ? most : value);
export const joinLanes = (type: Type, lanes: Lanes) => lanes.reduceRight((high, lane) => (high << BigInt(elementBits(type))) | lane, 0n);
export const cutLanes = (type: Type, bits: bigint) =>
  times(laneCount(type), (lane) => BigInt.asUintN(elementBits(type), bits >> BigInt(lane * elementBits(type))));

/** One lane of an operation. Undefined stands for poison, and an array for a value and its flag. */
export function compute(opcode: Op, to: Type, from: Type, [a, b, c]: Lanes, imm = 0): bigint | boolean | [bigint, boolean] | undefined {
  if (isFloat(from) || isFloat(to)) return computeFloat(opcode, to, from, [a, b, c], imm);
  const bits = elementBits(from);
  const width = BigInt(bits);
  const [sa, sb] = [a, b ?? 0n].map((value) => BigInt.asIntN(bits, value));
  const [most, least, ones] = [(1n << (width - 1n)) - 1n, -(1n << (width - 1n)), (1n << width) - 1n];
  const signed = (value: bigint): [bigint, boolean] => [value, value < least || value > most];
  const unsigned = (value: bigint): [bigint, boolean] => [value, value < 0n || value > ones];
  const shifted = (value: () => bigint) => (b < width ? value() : undefined);
  const digits = () => [...a.toString(2).padStart(bits, '0')];
  const leading = () => width - BigInt(soft.bitLength(a));
  const trailing = () => (a === 0n ? width : BigInt(soft.bitLength(a & -a) - 1));
  const order = (x: bigint, y: bigint) => (x > y ? 1n : x < y ? -1n : 0n);
  // biome-ignore format: a table
  switch (opcode) {
    case Op.G_ADD: return a + b;
    case Op.G_SUB: return a - b;
    case Op.G_MUL: return a * b;
    case Op.G_SDIV: return sa / sb;
    case Op.G_UDIV: return a / b;
    case Op.G_SREM: return sa % sb;
    case Op.G_UREM: return a % b;
    case Op.G_AND: return a & b;
    case Op.G_OR: return a | b;
    case Op.G_XOR: return a ^ b;
    case Op.G_SHL: return shifted(() => a << b);
    case Op.G_LSHR: return shifted(() => a >> b);
    case Op.G_ASHR: return shifted(() => sa >> b);
    case Op.G_UMULH: return (a * b) >> width;
    case Op.G_SMULH: return (sa * sb) >> width;
    case Op.G_SMIN: return sa < sb ? a : b;
    case Op.G_SMAX: return sa > sb ? a : b;
    case Op.G_UMIN: return a < b ? a : b;
    case Op.G_UMAX: return a > b ? a : b;
    case Op.G_UAVGCEIL: return (a + b + 1n) >> 1n;
    case Op.G_UADDSAT: return clamp(a + b, 0n, ones);
    case Op.G_SADDSAT: return clamp(sa + sb, least, most);
    case Op.G_USUBSAT: return clamp(a - b, 0n, ones);
    case Op.G_SSUBSAT: return clamp(sa - sb, least, most);
    case Op.G_USHLSAT: return shifted(() => clamp(a << b, 0n, ones));
    case Op.G_SSHLSAT: return shifted(() => clamp(sa << b, least, most));
    case Op.G_ROTL: return compute(Op.G_FSHL, to, from, [a, a, b]);
    case Op.G_ROTR: return compute(Op.G_FSHR, to, from, [a, a, b]);
    case Op.G_FSHL: return (((a << width) | b) << (c % width)) >> width;
    case Op.G_FSHR: return ((a << width) | b) >> (c % width);
    case Op.G_SCMP: return order(sa, sb);
    case Op.G_UCMP: return order(a, b);
    case Op.G_ABS: return sa < 0n ? -sa : sa;
    case Op.G_CTPOP: return BigInt(digits().filter((digit) => digit === '1').length);
    case Op.G_CTLZ: return leading();
    case Op.G_CTTZ: return trailing();
    case Op.G_CTLZ_ZERO_UNDEF: return a === 0n ? undefined : leading();
    case Op.G_CTTZ_ZERO_UNDEF: return a === 0n ? undefined : trailing();
    case Op.G_BSWAP: return times(bits / 8, (byte) => (a >> BigInt(8 * byte)) & 255n).reduce((high, byte) => (high << 8n) | byte);
    case Op.G_BITREVERSE: return BigInt(`0b${digits().reverse().join('')}`);
    case Op.G_UADDO: case Op.G_UADDE: return unsigned(a + b + (c ?? 0n));
    case Op.G_USUBO: case Op.G_USUBE: return unsigned(a - b - (c ?? 0n));
    case Op.G_SADDO: return signed(sa + sb);
    case Op.G_SSUBO: return signed(sa - sb);
    case Op.G_UMULO: return unsigned(a * b);
    case Op.G_SMULO: return signed(sa * sb);
    case Op.G_TRUNC: case Op.G_ZEXT: return a;
    case Op.G_SEXT: return sa;
    case Op.G_SEXT_INREG: return BigInt.asIntN(imm, a);
    case Op.G_ICMP: {
      const sign = imm >= Predicate.SGT ? order(sa, sb) : order(a, b);
      return [sign === 0n, sign !== 0n, ...times(2, () => [sign > 0n, sign >= 0n, sign < 0n, sign <= 0n]).flat()][imm - Predicate.EQ];
    }
    default: throw new Error(`cannot interpret ${Op[opcode]}`);
  }
}

function computeFloat(opcode: Op, to: Type, from: Type, [a, b, c]: Lanes, imm: number): bigint | boolean | undefined {
  const round = (value: soft.Exact) => soft.encode(to, value);
  if (!isFloat(from)) return round(soft.fromInteger(opcode === Op.G_SITOFP ? BigInt.asIntN(elementBits(from), a) : a));
  const [x, y, z] = [a, b ?? 0n, c ?? 0n].map((bits) => soft.decode(from, bits));
  const { sign, stored, most, fraction } = soft.format(from);
  if (opcode >= Op.G_FPTOSI && opcode <= Op.G_FPTOUI_SAT) {
    const signed = opcode === Op.G_FPTOSI || opcode === Op.G_FPTOSI_SAT;
    const limit = 1n << BigInt(elementBits(to) - (signed ? 1 : 0));
    const value = clamp(soft.toInteger(x), signed ? -limit : 0n, limit - 1n);
    return opcode >= Op.G_FPTOSI_SAT || (value === soft.toInteger(x) && !soft.isNan(x)) ? value : undefined;
  }
  if (opcode >= Op.G_FMINNUM && opcode <= Op.G_FMAXIMUMNUM) {
    const least = (opcode - Op.G_FMINNUM) % 2 === 0;
    const relation = soft.relation(x, y);
    if (relation === 8) return (opcode === Op.G_FMINIMUM || opcode === Op.G_FMAXIMUM) === soft.isNan(x) ? a : b;
    return (relation === 1 ? opcode >= Op.G_FMINIMUM && x.negative === least : (relation === 4) === least) ? a : b;
  }
  // biome-ignore format: a table
  switch (opcode) {
    case Op.G_FADD: return round(soft.add(x, y));
    case Op.G_FSUB: return round(soft.add(x, soft.negate(y)));
    case Op.G_FMUL: return round(soft.multiply(x, y));
    case Op.G_FDIV: return round(soft.divide(x, y));
    case Op.G_FMA: return round(soft.add(soft.multiply(x, y), z));
    case Op.G_FPEXT: case Op.G_FPTRUNC: case Op.G_FCANONICALIZE: return round(x);
    case Op.G_FNEG: return a ^ sign;
    case Op.G_FABS: return a & ~sign;
    case Op.G_FCOPYSIGN: return (a & ~sign) | (b & sign);
    case Op.G_FCMP: return (imm & soft.relation(x, y)) !== 0;
    case Op.G_IS_FPCLASS: {
      const size = x.top === 0n ? 0 : x.bottom === 0n ? 3 : (a >> stored) & most ? 2 : 1;
      return ((imm >> (soft.isNan(x) ? Number((a >> (fraction - 1n)) & 1n) : x.negative ? 5 - size : 6 + size)) & 1) !== 0;
    }
    default: throw new Error(`cannot interpret ${Op[opcode]}`);
  }
}

const UPDATES = { [AtomicOperation.Add]: Op.G_ADD, [AtomicOperation.Sub]: Op.G_SUB, [AtomicOperation.Max]: Op.G_SMAX };
const HALVES = [Op.G_ZEXT, Op.G_ZEXT, Op.G_SEXT, Op.G_SEXT, Op.G_FPEXT, Op.G_SITOFP, Op.G_FPTRUNC, Op.G_FPTOSI];

export class Interpreter {
  /** Some operation gave poison. Legalized code may do so where it then drops the value. */
  poisoned = false;
  private readonly values = new Map<Reg, Lanes>();

  constructor(
    private readonly fn: MachineFunction,
    /** By address. Each frame object starts at a multiple of `OBJECT_SPACING`. */
    readonly bytes: Map<number, bigint>,
    private readonly noise: (bits: number) => bigint,
    /** Stands in for `G_INTRINSIC_W_SIDE_EFFECTS`. */
    private readonly intrinsic: (interpreter: Interpreter, index: number, addresses: bigint[]) => void,
  ) {}

  run(): void {
    const { fn } = this;
    for (let [from, block] = [-1, 0] as Block[]; block >= 0; ) {
      let position = 1;
      for (let edge = fn.graph.firstIn(block); edge >= 0 && fn.graph.from(edge) !== from; edge = fn.graph.nextIn(edge)) position++;
      const phis: [Reg, Lanes][] = [];
      let inst = fn.firstInst(block);
      for (; fn.opcode(inst) === Op.PHI; inst = fn.instAfter(inst)) phis.push([fn.reg(inst, 0), this.value(fn.reg(inst, position))]);
      for (const [reg, lanes] of phis) this.values.set(reg, lanes);
      for (from = block, block = -1 as Block; block < 0 && fn.opcode(inst) !== Op.G_RET; inst = fn.instAfter(inst)) {
        if (fn.opcode(inst) === Op.G_BR) block = payloadOf(fn.operand(inst, 0)) as Block;
        else if (fn.opcode(inst) !== Op.G_BRCOND) this.execute(inst);
        else if (this.condition(this.value(fn.reg(inst, 0))[0])) block = payloadOf(fn.operand(inst, 1)) as Block;
      }
    }
  }

  read(address: bigint, count: number): bigint {
    return times(count, (at) => this.bytes.get(this.checked(address, at)) ?? this.noise(8)).reduceRight(
      (high, byte) => (high << 8n) | byte,
      0n,
    );
  }

  write(address: bigint, count: number, bits: bigint): void {
    for (let at = 0; at < count; at++) this.bytes.set(this.checked(address, at), (bits >> BigInt(8 * at)) & 255n);
  }

  private checked(base: bigint, offset: number): number {
    const address = Number(base) + offset;
    const object = Math.floor(address / OBJECT_SPACING) as FrameObject;
    if (!(address % OBJECT_SPACING < this.fn.frame.size(object))) throw new Error(`an access to ${address} is outside its object`);
    return address;
  }

  private condition(value: bigint): boolean {
    if (value > 1n) throw new Error(`a boolean holds ${value}`);
    return value === 1n;
  }

  private value(reg: Reg): Lanes {
    if (isLeaf(this.fn.definingOpcode(reg))) this.execute(this.fn.definition(reg));
    return this.values.get(reg) as Lanes;
  }

  private execute(inst: Inst): void {
    const { fn } = this;
    const operands = times(fn.operandCount(inst), (index) => fn.reg(inst, index));
    const results = operands.splice(0, fn.defCount(inst));
    const sources = operands.filter(isVirtual);
    const imms = operands.filter(isImm).map((imm) => fn.pool.bigImmValue(imm));
    const args = sources.map((reg) => this.value(reg));
    const lanes = this.evaluate(inst, fn.type(results[0]), fn.type(sources[0]), args, imms);
    for (const [index, reg] of results.entries()) {
      const bits = elementBits(fn.type(reg));
      const lane = (at: number) => {
        const value = lanes[index][at] ?? this.noise(bits);
        return BigInt.asUintN(bits, value === true && isVector(fn.type(reg)) ? -1n : BigInt(value));
      };
      this.values.set(reg, times(laneCount(fn.type(reg)), lane));
    }
  }

  /** The lanes of each result. A missing lane is undefined. */
  private evaluate(inst: Inst, to: Type, from: Type, args: Lanes[], imms: bigint[]): (bigint | boolean | undefined)[][] {
    const { fn } = this;
    const opcode: Op = fn.opcode(inst);
    const [a, b, c] = args;
    const imm = Number(imms[0]);
    const count = memoryBytes(fn.memory(inst));
    const padded = (bits: bigint, size: number) => bits | (this.noise(sizeInBits(to)) << BigInt(size));
    if (opcode >= Op.G_ZEXT_LOW && opcode <= Op.G_FPTOSI_LOW) {
      const half = opcode === Op.G_ZEXT_HIGH || opcode === Op.G_SEXT_HIGH ? a.slice(a.length / 2) : a;
      return [half.map((lane) => compute(HALVES[opcode - Op.G_ZEXT_LOW], to, from, [lane]) as bigint)];
    }
    // biome-ignore format: a table
    switch (opcode) {
      case Op.G_CONSTANT: case Op.G_FCONSTANT: case Op.G_CONSTANT_VECTOR: return [imms];
      case Op.G_IMPLICIT_DEF: return [[]];
      case Op.G_FRAME_INDEX: return [[BigInt(payloadOf(fn.operand(inst, 1)) * OBJECT_SPACING)]];
      case Op.G_FREEZE: return [a];
      case Op.G_ANYEXT: return [a.map((lane) => padded(lane, elementBits(from)))];
      case Op.G_BITCAST: return [cutLanes(to, padded(joinLanes(from, a), sizeInBits(from)))];
      case Op.G_SELECT: return [this.condition(a[0]) ? b : c];
      case Op.G_VSELECT: return [a.map((lane, at) => (lane === 0n ? c[at] : BigInt.asIntN(elementBits(from), lane) === -1n ? b[at] : undefined))];
      case Op.G_MERGE_VALUES: return [isVector(to) ? args.flat() : [joinLanes(from, args.flat())]];
      case Op.G_UNMERGE_VALUES: return times(fn.defCount(inst), (at) => cutLanes(to, joinLanes(from, a) >> BigInt(at * sizeInBits(to))));
      case Op.G_BUILD_VECTOR: case Op.G_TRUNC_CONCAT: return [args.flat()];
      case Op.G_EXTRACT_VECTOR_ELT: return [[a[Number(b[0])]]];
      case Op.G_INSERT_VECTOR_ELT: return [a.map((lane, at) => (at === Number(c[0]) ? b[0] : lane))];
      case Op.G_SHUFFLE_VECTOR: return [imms.map((lane) => [...a, ...b][Number(lane)])];
      case Op.G_VECREDUCE: return [[[...(b ?? []), ...a].reduce((x, y) => BigInt.asUintN(sizeInBits(to), compute(imm, to, to, [x, y]) as bigint))]];
      case Op.G_SIGN_MASK: return [[joinLanes(Type.S1, a.map((lane) => lane >> BigInt(elementBits(from) - 1)))]];
      case Op.G_LOAD: return [cutLanes(to, padded(this.read(a[0], count), 8 * count))];
      case Op.G_ZEXTLOAD: return [[this.read(a[0], count)]];
      case Op.G_STORE: this.write(b[0], count, joinLanes(from, a)); return [];
      case Op.G_MEMCPY: case Op.G_MEMMOVE: this.write(a[0], Number(c[0]), this.read(b[0], Number(c[0]))); return [];
      case Op.G_MEMSET: this.write(a[0], Number(c[0]), joinLanes(Type.S8, times(Number(c[0]), () => b[0]))); return [];
      case Op.G_INTRINSIC_W_SIDE_EFFECTS: this.intrinsic(this, imm, args.flat()); return [];
      case Op.G_ATOMICRMW: {
        const old = this.read(a[0], count);
        const current = count < sizeInBytes(to) && imm === AtomicOperation.Max ? BigInt.asIntN(8 * count, old) : old;
        this.write(a[0], count, compute(UPDATES[imm], to, to, [current, b[0]]) as bigint);
        return [[padded(old, 8 * count)]];
      }
      case Op.G_ATOMIC_CMPXCHG_WITH_SUCCESS: {
        const old = this.read(a[0], count);
        if (old === b[0]) this.write(a[0], count, c[0]);
        return [[padded(old, 8 * count)], [old === b[0]]];
      }
    }
    const lanes = a.map((_, at) =>
      [
        compute(
          opcode,
          to,
          from,
          args.map((arg) => arg[at]),
          imm,
        ),
      ].flat(),
    );
    this.poisoned ||= lanes.some(([value]) => value === undefined);
    return times(2, (result) => lanes.map((lane) => lane[result]));
  }
}
