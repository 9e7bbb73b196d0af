/** Random functions in generic machine IR. Operands come from frame objects, and every value is stored to one. */
import type { Builder } from '../../src/mir/builder.ts';
import { FrameKind } from '../../src/mir/frame.ts';
import { MemoryFlag, memory, Ordering } from '../../src/mir/memory.ts';
import { AtomicOperation, Op, Predicate } from '../../src/mir/opcodes.ts';
import { type Reg, smallImm } from '../../src/mir/operands.ts';
import * as types from '../../src/mir/types.ts';
import { joinLanes, OBJECT_SPACING } from './interpreter.ts';
import { format, pack } from './softfloat.ts';

const { Type, elementBits, elementType, intType, isFloat, isVector, laneCount, sizeInBits, sizeInBytes, vectorType, withElement } = types;
type Type = types.Type;
type Draw = (type: Type) => bigint;

const INTEGERS = [1, 1, 3, 8, 8, 16, 16, 24, 32, 32, 33, 64, 64, 65, 128, 192].map(intType);
const FLOATS = [Type.F16, Type.BF16, Type.F32, Type.F32, Type.F64, Type.F64, Type.F80, Type.F128];
const LANES = [1, 1, 1, 1, 2, 3, 4, 4, 7, 8, 16, 19];
const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
const range = (first: number, last: number) => times(last - first + 1, (index) => first + index);

export class Random {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    return Math.floor(((Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  bits(count: number): bigint {
    const words = times(Math.ceil(count / 24), () => BigInt(this.below(2 ** 24)));
    return BigInt.asUintN(count, joinLanes(intType(24), words));
  }

  integer(bits: number): bigint {
    const power = 1n << BigInt(this.pick([bits - 1, this.below(bits)]));
    const size = this.pick([0n, 1n, 7n, 10n, power, power - 1n, power + 1n, this.bits(1 + this.below(bits)), this.bits(bits)]);
    return BigInt.asUintN(bits, this.below(3) ? size : -size);
  }

  float(type: Type, limit = 200, negative = this.below(2) === 1): bigint {
    const { most, bias, fraction } = format(type);
    const near = bias + BigInt(this.pick([this.below(3), this.below(limit + 1), limit]) - 1);
    const extreme = most < 3000n ? [1n, most - 1n, 0n] : [];
    const exponent = limit === 200 && this.below(4) === 0 ? this.pick([most, ...extreme]) : near < most ? near : most - 1n;
    const digits = this.integer(Number(fraction));
    return this.below(10) === 0 ? pack(type, negative, 0n, 0n) : pack(type, negative, exponent, digits);
  }
}

export class Program {
  readonly bytes = new Map<number, bigint>();
  readonly outputs: { address: bigint; type: Type }[] = [];

  constructor(
    private readonly builder: Builder,
    private readonly pointerType: Type,
    private readonly random: Random,
  ) {
    const { fn } = builder;
    fn.graph.append(fn.newBlock());
    builder.atEnd(fn.graph.firstBlock());
    if (random.below(20) === 0) this.touchMemory();
    else {
      let value = this.input(vectorType(random.pick(LANES), random.pick([...INTEGERS, ...FLOATS])));
      for (let step = 0, count = 1 + random.below(3); step < count; step++) value = this.output(this.operation(value, step === 0));
    }
    builder.start(Op.G_RET, 0).add(smallImm(0));
  }

  private readonly anyLane: Draw = (type) => (isFloat(type) ? this.random.float(type) : this.random.integer(elementBits(type)));

  private object(bytes: number, contents: bigint): { base: Reg; address: bigint } {
    const object = this.builder.fn.frame.add(FrameKind.Local, bytes, 16);
    for (let at = 0; at < bytes; at++) this.bytes.set(object * OBJECT_SPACING + at, (contents >> BigInt(8 * at)) & 255n);
    return { base: this.builder.frameIndex(this.pointerType, object), address: BigInt(object * OBJECT_SPACING) };
  }

  private input(type: Type, draw = this.anyLane): Reg {
    const lanes = times(laneCount(type), () => draw(type));
    return this.builder.load(type, this.object(sizeInBytes(type), joinLanes(type, lanes)).base, memory(sizeInBytes(type), 16));
  }

  private operand(type: Type, draw = this.anyLane): Reg {
    const kind = this.random.below(5);
    if (kind > 1) return this.input(type, draw);
    const lanes = times(laneCount(type), () => draw(type));
    return this.builder.constantVector(type, kind === 0 ? lanes : lanes.fill(lanes[0]));
  }

  private output(value: Reg): Reg {
    const type = this.builder.fn.type(value);
    const { base, address } = this.object(sizeInBytes(type), 0n);
    this.builder.store(value, base, memory(sizeInBytes(type), 16));
    this.outputs.push({ address, type });
    return value;
  }

  private emit(opcode: Op, type: Type, ...operands: Reg[]): Reg {
    const result = this.builder.define(opcode, type);
    for (const operand of operands) this.builder.add(operand);
    return result;
  }

  /** Only on a `fresh` value may an operation show the bits of a NaN. */
  private operation(x: Reg, fresh: boolean): Reg {
    const type = this.builder.fn.type(x);
    const choices = [
      ...this.anyOperations(x, type, fresh),
      ...(isFloat(type) ? this.floatOperations(x, type, fresh) : this.integerOperations(x, type)),
      ...(isVector(type) ? this.vectorOperations(x, type) : []),
    ];
    return this.random.pick(choices)();
  }

  private anyOperations(x: Reg, type: Type, fresh: boolean): (() => Reg)[] {
    const { random, builder } = this;
    const predicates = isFloat(type) ? range(Predicate.FALSE, Predicate.TRUE) : range(Predicate.EQ, Predicate.SLE);
    const compare = () => builder.compare(random.pick(predicates), x, random.below(6) ? this.operand(type) : x);
    const sameSize = [...INTEGERS, ...FLOATS.filter((float) => float !== Type.F80), intType(sizeInBits(type))].filter(
      (lane) => sizeInBits(type) % sizeInBits(lane) === 0 && sizeInBits(type) / sizeInBits(lane) <= 64,
    );
    const bitcast = (lane: Type) => this.emit(Op.G_BITCAST, vectorType(sizeInBits(type) / sizeInBits(lane), lane), x);
    const other = withElement(type, random.pick([...INTEGERS, ...FLOATS]));
    return [
      compare,
      () => builder.select(compare(), this.operand(other), this.operand(other)),
      () => builder.select(this.operand(random.pick([Type.S1, withElement(type, Type.S1)])), x, this.operand(type)),
      () => (fresh || !isFloat(type) ? bitcast(random.pick(sameSize)) : this.emit(Op.G_FREEZE, type, x)),
      () => this.loop(x, type),
    ];
  }

  /** Two values change places twice, and a mask is compared anew in another width. */
  private loop(x: Reg, type: Type): Reg {
    const { builder } = this;
    const { fn } = builder;
    const starts = [x, this.operand(type), builder.constant(Type.S1, 1)];
    const [body, exit] = [fn.newBlock(), fn.newBlock()];
    fn.graph.append(body);
    fn.graph.append(exit);
    builder.branch(body);
    builder.atEnd(body);
    const phis = starts.map((start) => this.emit(Op.PHI, fn.type(start), start));
    const wide = withElement(type, Type.S64);
    const second = elementType(type) === Type.S1 ? builder.compare(Predicate.SLT, this.input(wide), this.input(wide)) : phis[0];
    for (const [index, next] of [phis[1], second, builder.constant(Type.S1, 0)].entries()) fn.addOperand(fn.definition(phis[index]), next);
    builder.branchIf(phis[2], body, exit);
    builder.atEnd(exit);
    return phis[1];
  }

  private integerOperations(x: Reg, type: Type): (() => Reg)[] {
    const { random, builder } = this;
    const bits = elementBits(type);
    const to = withElement(type, random.pick(INTEGERS));
    const binary =
      (opcodes: Op[], draw = this.anyLane) =>
      () =>
        this.emit(random.pick(opcodes), type, x, this.operand(type, draw));
    const resize = () => (to === type ? x : this.emit(elementBits(to) < bits ? Op.G_TRUNC : random.pick([Op.G_ZEXT, Op.G_SEXT]), to, x));
    const overflow = () => {
      const [y, value, flag] = [this.operand(type), builder.fn.newReg(type), builder.fn.newReg(withElement(type, Type.S1))];
      builder
        .start(random.pick(range(Op.G_UADDO, Op.G_SMULO)), 2)
        .add(value)
        .add(flag)
        .add(x)
        .add(y);
      this.output(flag);
      return value;
    };
    const unary = [...range(Op.G_ABS, Op.G_CTTZ_ZERO_UNDEF), Op.G_BITREVERSE, ...(bits % 16 === 0 ? [Op.G_BSWAP] : [])];
    return [
      binary([Op.G_ADD, Op.G_SUB, Op.G_MUL, Op.G_AND, Op.G_OR, Op.G_XOR]),
      binary([...range(Op.G_UMULH, Op.G_SSUBSAT), Op.G_ROTL, Op.G_ROTR]),
      binary(range(Op.G_SDIV, Op.G_UREM), () => random.integer(bits) || 1n),
      binary([Op.G_SHL, Op.G_LSHR, Op.G_ASHR, Op.G_USHLSAT, Op.G_SSHLSAT], () => BigInt(random.below(bits))),
      resize,
      resize,
      overflow,
      () => this.emit(random.pick(unary), type, x),
      () => this.emit(random.pick([Op.G_FSHL, Op.G_FSHR]), type, x, this.operand(type), this.operand(type)),
      () => this.emit(random.pick([Op.G_SCMP, Op.G_UCMP]), withElement(type, Type.S8), x, this.operand(type)),
      () => this.emit(random.pick([Op.G_SITOFP, Op.G_UITOFP]), withElement(type, random.pick(FLOATS)), x),
    ];
  }

  private floatOperations(x: Reg, type: Type, fresh: boolean): (() => Reg)[] {
    const { random } = this;
    const to = withElement(type, random.pick(FLOATS));
    const integer = withElement(type, random.pick(INTEGERS));
    const bits = elementBits(integer);
    const fitting = (signed: boolean) =>
      this.input(type, () => random.float(type, bits - (signed ? 1 : 0), signed && random.below(2) === 1));
    const binary = (opcodes: Op[]) => () => this.emit(random.pick(opcodes), type, x, this.operand(type));
    return [
      binary(range(Op.G_FADD, Op.G_FDIV)),
      binary([...range(Op.G_FMINNUM, Op.G_FMAXIMUMNUM), Op.G_FCOPYSIGN]),
      () => this.emit(Op.G_FMA, type, x, this.operand(type), this.operand(type)),
      () => this.emit(random.pick([Op.G_FNEG, Op.G_FABS, Op.G_FCANONICALIZE]), type, x),
      () => (elementBits(to) === elementBits(type) ? x : this.emit(elementBits(to) < elementBits(type) ? Op.G_FPTRUNC : Op.G_FPEXT, to, x)),
      () => this.emit(random.pick([Op.G_FPTOSI_SAT, Op.G_FPTOUI_SAT]), integer, x),
      () => this.emit(Op.G_FPTOSI, integer, fitting(true)),
      () => this.emit(Op.G_FPTOUI, integer, fitting(false)),
      () => this.emit(Op.G_IS_FPCLASS, withElement(type, Type.S1), x, smallImm(fresh ? random.below(1024) : random.below(1024) | 3) as Reg),
    ];
  }

  private vectorOperations(x: Reg, type: Type): (() => Reg)[] {
    const { random } = this;
    const [count, lane] = [laneCount(type), elementType(type)];
    const index = () => this.operand(random.pick([Type.S8, Type.S64]), () => BigInt(random.below(count)));
    const width = random.pick(LANES);
    const start = random.below(2 * count);
    const lanes = times(width, random.pick([() => random.below(2 * count), (at: number) => (start + at) % (2 * count)]));
    const steps = isFloat(type) ? [Op.G_FMINIMUM, Op.G_FADD] : [Op.G_ADD, Op.G_MUL, Op.G_AND, Op.G_OR, ...range(Op.G_SMIN, Op.G_UMAX)];
    const step = random.pick(steps);
    return [
      () => this.emit(Op.G_EXTRACT_VECTOR_ELT, lane, x, index()),
      () => this.emit(Op.G_INSERT_VECTOR_ELT, type, x, this.operand(lane), index()),
      () => this.emit(Op.G_SHUFFLE_VECTOR, vectorType(width, lane), x, this.operand(type), ...(lanes.map(smallImm) as Reg[])),
      () => this.emit(Op.G_VECREDUCE, lane, smallImm(step) as Reg, x, ...(step === Op.G_FADD ? [this.operand(lane)] : [])),
      () => (count > 8 ? x : this.emit(Op.G_MERGE_VALUES, vectorType(2 * count, lane), x, this.operand(type))),
    ];
  }

  private touchMemory(): void {
    const { random, builder } = this;
    const { base, address } = this.object(96, random.bits(8 * 96));
    this.outputs.push({ address, type: intType(8 * 96) });
    const opcode = random.pick([Op.G_MEMCPY, Op.G_MEMMOVE, Op.G_MEMSET, Op.G_ATOMICRMW]);
    if (opcode === Op.G_ATOMICRMW) {
      const type = random.pick([Type.S8, Type.S16, Type.S32, Type.S64]);
      const operation = smallImm(random.pick([AtomicOperation.Add, AtomicOperation.Sub, AtomicOperation.Max])) as Reg;
      const old = this.emit(opcode, type, base, this.operand(type), operation);
      builder.fn.setMemory(builder.last, memory(sizeInBytes(type), 8, MemoryFlag.None, Ordering.SequentiallyConsistent));
      this.output(old);
      return;
    }
    const source = opcode === Op.G_MEMSET ? this.operand(Type.S8) : builder.offset(base, opcode === Op.G_MEMCPY ? 56 : 4 * random.below(4));
    const destination = builder.offset(base, 8);
    builder
      .start(opcode, 0)
      .add(destination)
      .add(source)
      .add(builder.constant(Type.S64, random.below(41)));
    builder.fn.setMemory(builder.last, memory(0, random.pick([1, 4])));
  }
}
