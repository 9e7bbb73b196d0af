/** What a function's operands refer to: wide immediates, addresses, constant data and jump tables. */
import { PLAIN, type Variant } from '../mc/inst.ts';
import { IntList } from '../support/arrays.ts';
import {
  type Edge,
  fitsSmallImm,
  type Operand,
  OperandKind,
  operandKind,
  packOperand,
  payloadOf,
  smallImm,
  smallImmValue,
} from './operands.ts';

export const enum AddressKind {
  Symbol,
  /** An index into `constants`. */
  Constant,
  /** An index into `jumpTables`. */
  JumpTable,
}

export interface PooledConstant {
  readonly bytes: Uint8Array;
  readonly alignment: number;
}

const enum AddressField {
  Kind,
  Target,
  Offset,
  Variant,
  Count,
}

export class Pool {
  readonly constants: PooledConstant[] = [];
  /** Entries are edges, so that splitting an edge changes no table. */
  readonly jumpTables: Edge[][] = [];
  private readonly wideImms: bigint[] = [];
  private readonly addresses = new IntList();
  private readonly constantIndexes = new Map<string, number>();

  clear(): void {
    this.constants.length = 0;
    this.jumpTables.length = 0;
    this.wideImms.length = 0;
    this.addresses.clear();
    if (this.constantIndexes.size > 0) this.constantIndexes.clear();
  }

  imm(value: number): Operand {
    return fitsSmallImm(value) ? smallImm(value) : this.bigImm(BigInt(value));
  }

  bigImm(value: bigint): Operand {
    const near = Number(value);
    return fitsSmallImm(near) ? smallImm(near) : packOperand(OperandKind.WideImm, this.wideImms.push(value) - 1);
  }

  /** Exact up to 2^53 and rounded beyond, which is enough to test a range. */
  immValue(operand: Operand): number {
    return operandKind(operand) === OperandKind.Imm ? smallImmValue(operand) : Number(this.wideImms[payloadOf(operand)]);
  }

  bigImmValue(operand: Operand): bigint {
    return operandKind(operand) === OperandKind.Imm ? BigInt(smallImmValue(operand)) : this.wideImms[payloadOf(operand)];
  }

  /** These two give the signed halves of an immediate's low 64 bits. */
  lowWord(operand: Operand): number {
    const near = this.immValue(operand);
    return Number.isSafeInteger(near) ? near | 0 : Number(BigInt.asIntN(32, this.bigImmValue(operand)));
  }

  highWord(operand: Operand): number {
    const near = this.immValue(operand);
    return Number.isSafeInteger(near) ? Math.floor(near / 2 ** 32) : Number(BigInt.asIntN(32, this.bigImmValue(operand) >> 32n));
  }

  /** `offset` must fit in 32 bits. */
  address(kind: AddressKind, target: number, offset = 0, variant: Variant = PLAIN): Operand {
    const at = this.addresses.length;
    this.addresses.push(kind);
    this.addresses.push(target);
    this.addresses.push(offset);
    this.addresses.push(variant);
    return packOperand(OperandKind.Address, at / AddressField.Count);
  }

  /** The same place as `address`, with another offset and variant. */
  readdress(address: Operand, offset: number, variant: Variant): Operand {
    return this.address(this.addressKind(address), this.addressTarget(address), offset, variant);
  }

  addressKind(address: Operand): AddressKind {
    return this.addressField(address, AddressField.Kind);
  }

  addressTarget(address: Operand): number {
    return this.addressField(address, AddressField.Target);
  }

  addressOffset(address: Operand): number {
    return this.addressField(address, AddressField.Offset);
  }

  addressVariant(address: Operand): Variant {
    return this.addressField(address, AddressField.Variant);
  }

  /** Whether two operands mean the same, though each may have its own entry here. */
  isSame(a: Operand, b: Operand): boolean {
    if (a === b) return true;
    const kind = operandKind(a);
    if (kind !== operandKind(b)) return false;
    if (kind === OperandKind.WideImm) return this.bigImmValue(a) === this.bigImmValue(b);
    if (kind !== OperandKind.Address) return false;
    for (let field = 0; field < AddressField.Count; field++) if (this.addressField(a, field) !== this.addressField(b, field)) return false;
    return true;
  }

  /** The address of read-only data with these bytes. */
  constant(bytes: Uint8Array, alignment: number): Operand {
    const key = `${alignment}:${bytes.join()}`;
    let index = this.constantIndexes.get(key);
    if (index === undefined) {
      index = this.constants.push({ bytes, alignment }) - 1;
      this.constantIndexes.set(key, index);
    }
    return this.address(AddressKind.Constant, index);
  }

  jumpTable(edges: Edge[]): Operand {
    return this.address(AddressKind.JumpTable, this.jumpTables.push(edges) - 1);
  }

  private addressField(address: Operand, field: AddressField): number {
    return this.addresses.get(payloadOf(address) * AddressField.Count + field);
  }
}
