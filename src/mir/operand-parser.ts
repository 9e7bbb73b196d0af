/** Reads the operands of one function's text, and the types and memory accesses that go with them. */
import { PLAIN } from '../mc/inst.ts';
import { FIRST_TARGET_OPCODE } from '../mc/instructions.ts';
import { NO_CLASS, NO_REG, type RegClass } from '../mc/registers.ts';
import type { McSymbol, SymbolTable } from '../mc/symbols.ts';
import { times } from '../support/arrays.ts';
import type { MachineFunction } from './function.ts';
import { MAX_ADDRESS_SPACE, type Memory, MemoryFlag, memory, Ordering } from './memory.ts';
import {
  type Block,
  blockOperand,
  type FrameObject,
  frameOperand,
  type Operand,
  OperandKind,
  packOperand,
  type Reg,
  Regs,
  smallImm,
  wholeReg,
  withSubRegister,
} from './operands.ts';
import { AddressKind } from './pool.ts';
import type { Scanner } from './scanner.ts';
import { MEMORY_FLAGS, NAMED_IMMEDIATES, ORDERINGS } from './syntax.ts';
import { intType, Type, typeName, vectorType } from './types.ts';

const MAX_BLOCK = 1 << 22;
const MAX_INTEGER_BITS = 1 << 23;
const MAX_LANES = 1 << 16;
const MAX_VARIANT = 255;
const FLOAT_TYPES = [Type.F16, Type.BF16, Type.F32, Type.F64, Type.F80, Type.F128];

export function parseSymbol(scanner: Scanner, symbols: SymbolTable): McSymbol {
  scanner.expect('@');
  return symbols.named(scanner.match(/[\w.$]+/y)?.[0] ?? scanner.string());
}

export class OperandParser {
  /** By block: where the text first names it. */
  readonly blockMentions = new Map<Block, number>();

  constructor(
    private readonly scanner: Scanner,
    private readonly fn: MachineFunction,
  ) {}

  /** A register that an instruction defines, with its type or class. */
  result(): Operand {
    const { scanner, fn } = this;
    const operand = this.register() ?? scanner.expected('a register');
    const reg = wholeReg(operand);
    if (reg < Regs.FirstVirtual || !scanner.accept(':')) return operand;
    fn.setType(reg, this.type());
    if (fn.type(reg) !== Type.None) return operand;
    fn.setRegClass(reg, this.regClass());
    if (scanner.accept('(')) {
      fn.setType(reg, this.type() || scanner.expected('a type'));
      scanner.expect(')');
    }
    return operand;
  }

  source(opcode: number): Operand {
    const { scanner, fn } = this;
    const integer = scanner.bigInteger();
    if (integer !== undefined) return fn.pool.bigImm(integer);
    if (scanner.sees(/bb\./y)) return blockOperand(this.block());
    if (scanner.sees(/%stack\./y)) return frameOperand(this.frameObject());
    if (scanner.sees(/clobbers\b/y)) return packOperand(OperandKind.Clobbers, this.clobberSet());
    return this.register() ?? this.namedImmediate(opcode) ?? this.address();
  }

  block(): Block {
    const { scanner, fn } = this;
    const { at } = scanner;
    scanner.expect('bb.');
    const block = scanner.integer(0, MAX_BLOCK) as Block;
    while (fn.graph.blockCount <= block) fn.newBlock();
    if (!this.blockMentions.has(block)) this.blockMentions.set(block, at);
    return block;
  }

  frameObject(): FrameObject {
    this.scanner.expect('%stack.');
    return this.declaredIndex(this.fn.frame.count) as FrameObject;
  }

  clobberSet(): number {
    const { scanner } = this;
    scanner.expect('clobbers');
    scanner.expect('(');
    const name = scanner.match(/[^)\n]+/y)?.[0];
    const index = this.fn.machine.clobberSets.findIndex((set) => set.name === name);
    if (index < 0) throw scanner.error('unknown set of clobbered registers');
    scanner.expect(')');
    return index;
  }

  physicalRegister(): Reg {
    const { scanner } = this;
    scanner.expect('$');
    const name = scanner.word('a register name').toLowerCase();
    if (name === 'noreg') return NO_REG;
    const reg = this.fn.machine.registers.tables.names.findIndex((known) => known.toLowerCase() === name);
    if (reg < 0) throw scanner.error(`unknown register '${name}'`);
    return reg as Reg;
  }

  /** `a_in_b` is the class that `constrain` derives. */
  regClass(): RegClass {
    const { registers } = this.fn.machine;
    const name = this.scanner.word('a type or a register class');
    const classes = name.split('_in_').map((part) => registers.tables.classes.findIndex((table) => table.name.toLowerCase() === part));
    const derived = (classes as RegClass[]).reduce((a, b) => (a === NO_CLASS || b === NO_CLASS ? NO_CLASS : registers.constrain(a, b)));
    if (derived === NO_CLASS) throw this.scanner.error(`unknown type or register class '${name}'`);
    return derived;
  }

  memory(): Memory {
    const { scanner } = this;
    scanner.expect('(');
    const bytes = scanner.field('size');
    scanner.expect(',');
    const alignment = scanner.alignment();
    let [flags, ordering, space] = [MemoryFlag.None, Ordering.NotAtomic, 0];
    while (scanner.accept(',')) {
      const bit = scanner.acceptOneOf(MEMORY_FLAGS);
      const order = bit < 0 ? scanner.acceptOneOf(ORDERINGS) : -1;
      if (bit >= 0) flags |= 1 << bit;
      else if (order >= 0) ordering = order;
      else space = scanner.field('addrspace', 0, MAX_ADDRESS_SPACE);
    }
    scanner.expect(')');
    return memory(bytes, alignment, flags, ordering, space);
  }

  private register(): Operand | undefined {
    const { scanner, fn } = this;
    if (scanner.sees(/\$/y)) return this.physicalRegister();
    if (!scanner.match(/%(?=\d)/y)) return undefined;
    const reg = (Regs.FirstVirtual + scanner.integer(0, Regs.Mask >> 1)) as Reg;
    while (fn.regLimit <= reg) fn.newReg(Type.None);
    if (!scanner.accept('.')) return reg;
    const index = scanner.acceptOneOf(fn.machine.registers.tables.subRegisterIndexNames);
    return index < 0 ? scanner.expected('a sub-register index') : withSubRegister(reg, index);
  }

  private namedImmediate(opcode: number): Operand | undefined {
    const { scanner } = this;
    const named = NAMED_IMMEDIATES[opcode];
    if (!named || !scanner.accept(named.keyword)) return undefined;
    scanner.expect('(');
    const value = scanner.acceptOneOf(times(FIRST_TARGET_OPCODE, (i) => named.name(i) ?? ''));
    if (value < 0) scanner.expected(`a name that '${named.keyword}' knows`);
    scanner.expect(')');
    return smallImm(value);
  }

  private address(): Operand {
    const { scanner, fn } = this;
    let variant = PLAIN;
    if (scanner.accept('variant')) {
      variant = scanner.field('(', 0, MAX_VARIANT);
      scanner.expect(')');
    }
    const [kind, target] = this.addressTarget();
    const sign = scanner.accept('+') ? 1 : scanner.accept('-') ? -1 : 0;
    return fn.pool.address(kind, target, sign && sign * scanner.integer(0, sign < 0 ? 2 ** 31 : 2 ** 31 - 1), variant);
  }

  private addressTarget(): [AddressKind, number] {
    const { scanner, fn } = this;
    if (scanner.accept('%const.')) return [AddressKind.Constant, this.declaredIndex(fn.pool.constants.length)];
    if (scanner.accept('%jump-table.')) return [AddressKind.JumpTable, this.declaredIndex(fn.pool.jumpTables.length)];
    return scanner.sees(/@/y) ? [AddressKind.Symbol, parseSymbol(scanner, fn.symbols).id] : scanner.expected('an operand');
  }

  private declaredIndex(count: number): number {
    const index = this.scanner.integer();
    if (index >= count) throw this.scanner.error('no earlier line declares this');
    return index;
  }

  /** `Type.None` if no type comes next. */
  private type(): Type {
    const { scanner } = this;
    if (!scanner.accept('<')) return this.scalarType();
    const lanes = scanner.integer(2, MAX_LANES);
    scanner.expect('x');
    const element = this.scalarType() || scanner.expected('a scalar type');
    scanner.expect('>');
    return vectorType(lanes, element);
  }

  private scalarType(): Type {
    const { scanner } = this;
    if (scanner.match(/s(?=\d+\b)/y)) return intType(scanner.integer(1, MAX_INTEGER_BITS));
    return FLOAT_TYPES[scanner.acceptOneOf(FLOAT_TYPES.map(typeName))] ?? Type.None;
  }
}
