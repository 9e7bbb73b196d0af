/** IR types as machine types. A pointer becomes an integer, and an aggregate becomes the list of its leaves. */
import type { Module } from '../../ir/module.ts';
import { HALF, type Type as IrType, PPC_FP128, TypeKind } from '../../ir/types.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { intType, Type, vectorType } from '../../mir/types.ts';
import { withRoom } from '../../support/arrays.ts';

export interface Leaf {
  readonly type: Type;
  readonly irType: IrType;
  /** In bytes, from the start of the aggregate. */
  readonly offset: number;
}

/** From `HALF` on. */
const FLOATS = [Type.F16, Type.BF16, Type.F32, Type.F64, Type.F80, Type.F128];

export class TypeLowering {
  /** Holds each answer plus one, so that zero means unknown. */
  private lowered = new Int32Array(1024);
  private readonly leafLists = new Map<IrType, readonly Leaf[]>();

  constructor(
    private readonly module: Module,
    private readonly fn: MachineFunction,
  ) {}

  /** `Type.None` for what is not one register: an aggregate, `void`, a token. */
  lower(type: IrType): Type {
    return type < this.lowered.length && this.lowered[type] !== 0 ? this.lowered[type] - 1 : this.learn(type);
  }

  leaves(type: IrType): readonly Leaf[] {
    let leaves = this.leafLists.get(type);
    if (!leaves) {
      leaves = this.listLeaves(type);
      this.leafLists.set(type, leaves);
    }
    return leaves;
  }

  /** How many leaves of an aggregate come before one of its members. */
  leavesBefore(aggregate: IrType, index: number): number {
    const { types } = this.module;
    if (types.kind(aggregate) === TypeKind.Array) return index * this.leaves(types.element(aggregate)).length;
    let count = 0;
    for (let i = 0; i < index; i++) count += this.leaves(types.member(aggregate, i)).length;
    return count;
  }

  private learn(type: IrType): Type {
    const lowered = this.convert(type);
    this.lowered = withRoom(this.lowered, type + 1);
    this.lowered[type] = lowered + 1;
    return lowered;
  }

  private convert(type: IrType): Type {
    const { types, layout } = this.module;
    if (type === PPC_FP128) throw this.fn.error("the type 'ppc_fp128' is not supported");
    if (types.isFloat(type)) return FLOATS[type - HALF];
    if (types.isInteger(type) || types.isPointer(type)) return intType(layout.sizeInBits(type));
    if (!types.isVector(type)) return Type.None;
    return vectorType(types.count(type), this.lower(types.element(type)));
  }

  private listLeaves(type: IrType): Leaf[] {
    const { types, layout } = this.module;
    if (!types.isAggregate(type)) return this.lower(type) === Type.None ? [] : [{ type: this.lower(type), irType: type, offset: 0 }];
    const isArray = types.kind(type) === TypeKind.Array;
    const leaves: Leaf[] = [];
    for (let i = 0; i < types.count(type); i++) {
      const member = types.member(type, i);
      const inner = this.leaves(member);
      if (isArray && inner.length === 0) break;
      const start = isArray ? i * layout.allocSize(member) : layout.fieldOffset(type, i);
      for (const leaf of inner) leaves.push({ type: leaf.type, irType: leaf.irType, offset: start + leaf.offset });
    }
    return leaves;
  }
}
