/** Evaluates constants as far as a compiler can: to a number, or to a sum of addresses that the linker will complete. */
import { type ConstantExpression, ConstantKind, type ConstantPool } from '../../ir/constants.ts';
import type { Global } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import { OPCODE_NAMES, Opcode, Predicate } from '../../ir/opcodes.ts';
import { type Type, TypeKind } from '../../ir/types.ts';
import type { Constant } from '../../ir/values.ts';
import { type McSymbol, TlsModel } from '../../mc/symbols.ts';
import { CompileError } from '../../support/diagnostics.ts';
import type { GlobalSymbols } from './symbols.ts';

/** `symbol - base + addend`, wrapped to `bits` and then extended with zeros. A plain number has neither symbol, and is unsigned. */
export interface Evaluated {
  readonly symbol: McSymbol | undefined;
  /** What `symbol` names, unless that is a block. */
  readonly global: Global | undefined;
  readonly base: McSymbol | undefined;
  readonly addend: bigint;
  readonly bits: number;
}

/** Its errors have no location: the caller knows which global holds the constant. */
export class Evaluator {
  private readonly constants: ConstantPool;
  private readonly known = new Map<Constant, Evaluated>();

  constructor(
    private readonly module: Module,
    private readonly symbols: GlobalSymbols,
  ) {
    this.constants = module.constants;
  }

  /** For any type but an array or a struct. A vector gives its packed bits. */
  evaluate(constant: Constant): Evaluated {
    let value = this.known.get(constant);
    if (!value) {
      value = this.compute(constant);
      this.known.set(constant, value);
    }
    return value;
  }

  private compute(constant: Constant): Evaluated {
    const { constants } = this;
    const type = constants.type(constant);
    const bits = this.module.layout.sizeInBits(type);
    switch (constants.kind(constant)) {
      case ConstantKind.Int:
      case ConstantKind.Float:
        return plain(constants.bits(constant), bits);
      case ConstantKind.Aggregate:
      case ConstantKind.Splat:
        return plain(this.packLanes(constant, 0, this.module.types.count(type)), bits);
      case ConstantKind.Global:
      case ConstantKind.DsoLocalEquivalent:
      case ConstantKind.NoCfi: {
        const global = constants.global(constant);
        return { symbol: this.symbols.definition(global), global, base: undefined, addend: 0n, bits };
      }
      case ConstantKind.BlockAddress:
        return {
          symbol: this.symbols.blockAddress(constants.blockAddress(constant)),
          global: undefined,
          base: undefined,
          addend: 0n,
          bits,
        };
      case ConstantKind.Expression:
        return this.expression(constants.expression(constant), type, bits);
      default:
        return plain(0n, bits);
    }
  }

  /** By halves, so that a long vector does not take quadratic time. */
  private packLanes(vector: Constant, start: number, end: number): bigint {
    if (end - start === 1) return this.number(this.constants.element(vector, start));
    const middle = (start + end) >> 1;
    const laneBits = this.module.layout.sizeInBits(this.module.types.element(this.constants.type(vector)));
    return this.packLanes(vector, start, middle) | (this.packLanes(vector, middle, end) << BigInt((middle - start) * laneBits));
  }

  private expression(expression: ConstantExpression, type: Type, bits: number): Evaluated {
    const { opcode, operands } = expression;
    if (opcode === Opcode.BitCast) return this.evaluate(operands[0]);
    if (this.module.types.isVector(type)) throw unsupported(opcode);
    const first = this.evaluate(operands[0]);
    switch (opcode) {
      case Opcode.PtrToInt:
      case Opcode.IntToPtr:
      case Opcode.Trunc:
      case Opcode.ZExt:
        return first.symbol || first.base ? { ...first, bits: Math.min(first.bits, bits) } : plain(first.addend, bits);
      case Opcode.AddrSpaceCast:
        if (first.bits !== bits) throw unsupported(opcode);
        return first;
      case Opcode.GetElementPtr:
        return sum(first, plain(this.offset(expression), bits), bits);
      case Opcode.Add:
        return sum(first, this.evaluate(operands[1]), bits);
      case Opcode.Sub: {
        const second = this.evaluate(operands[1]);
        return sum(first, { symbol: second.base, global: undefined, base: second.symbol, addend: -second.addend, bits: second.bits }, bits);
      }
      case Opcode.Select:
        return this.evaluate(operands[this.number(operands[0]) === 0n ? 2 : 1]);
      case Opcode.SExt:
        return plain(this.signed(operands[0]), bits);
      case Opcode.ICmp:
        return plain(this.compare(expression) ? 1n : 0n, bits);
      default:
        return plain(this.arithmetic(expression, bits), bits);
    }
  }

  private offset({ operands, elementType }: ConstantExpression): bigint {
    const { types, layout } = this.module;
    let type = elementType;
    let offset = 0n;
    for (let i = 1; i < operands.length; i++) {
      const index = this.signed(operands[i]);
      if (i > 1 && types.kind(type) === TypeKind.Struct) {
        offset += BigInt(layout.fieldOffset(type, Number(index)));
        type = types.member(type, Number(index));
      } else {
        if (i > 1) type = types.element(type);
        offset += index * BigInt(layout.allocSize(type));
      }
    }
    return offset;
  }

  /** Where the result is poison, any number will do. */
  private arithmetic({ opcode, operands }: ConstantExpression, bits: number): bigint {
    if (opcode < Opcode.Mul || opcode > Opcode.Xor) throw unsupported(opcode);
    const isSigned = opcode === Opcode.SDiv || opcode === Opcode.SRem || opcode === Opcode.AShr;
    const [left, right] = operands.map((operand) => (isSigned ? this.signed(operand) : this.number(operand)));
    switch (opcode) {
      case Opcode.Mul:
        return left * right;
      case Opcode.UDiv:
      case Opcode.SDiv:
        return right === 0n ? 0n : left / right;
      case Opcode.URem:
      case Opcode.SRem:
        return right === 0n ? 0n : left % right;
      case Opcode.And:
        return left & right;
      case Opcode.Or:
        return left | right;
      case Opcode.Xor:
        return left ^ right;
      default:
        if (right < 0 || right >= bits) return 0n;
        return opcode === Opcode.Shl ? left << right : left >> right;
    }
  }

  private compare({ predicate, operands }: ConstantExpression): boolean {
    const isSigned = [Predicate.SGT, Predicate.SGE, Predicate.SLT, Predicate.SLE].includes(predicate);
    const [left, right] = operands.map((operand) => (isSigned ? this.signed(operand) : this.number(operand)));
    if (left === right) return [Predicate.EQ, Predicate.UGE, Predicate.ULE, Predicate.SGE, Predicate.SLE].includes(predicate);
    const greater = [Predicate.UGT, Predicate.UGE, Predicate.SGT, Predicate.SGE].includes(predicate);
    return predicate === Predicate.NE || (predicate !== Predicate.EQ && greater === left > right);
  }

  private number(constant: Constant): bigint {
    const { symbol, base, addend } = this.evaluate(constant);
    if (symbol || base) throw tooComplex();
    return addend;
  }

  private signed(constant: Constant): bigint {
    return BigInt.asIntN(this.module.layout.sizeInBits(this.constants.type(constant)), this.number(constant));
  }
}

/** Throws unless a relocation can supply `value`, which is not a plain number. */
export function relocatedSymbol({ symbol, base, bits }: Evaluated): McSymbol {
  if (!symbol) throw tooComplex();
  if (bits !== 8 && bits !== 16 && bits !== 32 && bits !== 64)
    throw new CompileError(`an initializer cannot hold ${bits} bits of an address`);
  if (base && !base.isDefinition) throw new CompileError(`cannot subtract '${base.name}', which this module does not define`);
  if (symbol.tlsModel !== TlsModel.None || (base && base.tlsModel !== TlsModel.None)) {
    throw new CompileError('an initializer cannot hold the address of a thread-local variable');
  }
  return symbol;
}

function plain(value: bigint, bits: number): Evaluated {
  return { symbol: undefined, global: undefined, base: undefined, addend: BigInt.asUintN(bits, value), bits };
}

function sum(left: Evaluated, right: Evaluated, bits: number): Evaluated {
  if (isExtended(left, bits) || isExtended(right, bits)) throw tooComplex();
  const addend = left.addend + right.addend;
  if (left.symbol && !right.symbol && !right.base) return { ...left, addend: BigInt.asIntN(bits, addend) };
  const added = [left.symbol, right.symbol].filter((symbol) => symbol !== undefined);
  const subtracted = [left.base, right.base].filter((base) => {
    const match = base ? added.indexOf(base) : -1;
    if (match >= 0) added.splice(match, 1);
    return base && match < 0;
  });
  if (added.length > 1 || subtracted.length > 1) throw tooComplex();
  if (added.length + subtracted.length === 0) return plain(addend, bits);
  const global = added[0] === left.symbol ? left.global : right.global;
  return { symbol: added[0], global, base: subtracted[0], addend: BigInt.asIntN(bits, addend), bits };
}

function isExtended(term: Evaluated, bits: number): boolean {
  return (term.symbol ?? term.base) !== undefined && term.bits < bits;
}

function tooComplex(): CompileError {
  return new CompileError('an initializer can only add a number to an address, or subtract one address from another');
}

function unsupported(opcode: Opcode): CompileError {
  return new CompileError(`this '${OPCODE_NAMES[opcode]}' expression is not supported in an initializer`);
}
