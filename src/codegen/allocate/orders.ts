/** The registers that the current function may use, by class. */
import type { Reg, RegClass, RegisterInfo } from '../../mc/registers.ts';

/** The kinds of unit that a register has. */
const enum Share {
  Free = 1,
  Reserved = 2,
}

export class AllocationOrders {
  private readonly orders: (Int32Array | undefined)[] = new Array(256).fill(undefined);
  private readonly reservedUnits: Uint8Array;
  /** By register; 0 until it is asked for. */
  private readonly shares: Uint8Array;

  constructor(
    readonly registers: RegisterInfo,
    reserved: readonly Reg[],
  ) {
    this.shares = new Uint8Array(registers.unitStart.length);
    this.reservedUnits = new Uint8Array(registers.unitCount);
    for (const reg of reserved) for (const unit of registers.tables.units[reg]) this.reservedUnits[unit] = 1;
  }

  of(regClass: RegClass): Int32Array {
    return this.orders[regClass] ?? this.build(regClass);
  }

  isReserved(reg: Reg): boolean {
    return ((this.shares[reg] || this.findShare(reg)) & Share.Reserved) !== 0;
  }

  /** A tuple may be reserved in part. */
  isWhollyReserved(reg: Reg): boolean {
    return ((this.shares[reg] || this.findShare(reg)) & Share.Free) === 0;
  }

  private findShare(reg: Reg): Share {
    const { unitStart, unitList } = this.registers;
    for (let i = unitStart[reg]; i < unitStart[reg + 1]; i++)
      this.shares[reg] |= this.reservedUnits[unitList[i]] ? Share.Reserved : Share.Free;
    return this.shares[reg];
  }

  private build(regClass: RegClass): Int32Array {
    const { registers } = this;
    const members = registers.classTable(regClass).members as readonly Reg[];
    // A member that shares its first unit with an earlier one, such as the high byte of a word, is no view of the wider registers.
    const isFirstView = (reg: Reg): boolean => registers.startingAt(registers.firstUnit(reg), regClass) === reg;
    const order = Int32Array.from(members.filter((reg) => !this.isReserved(reg) && isFirstView(reg)));
    this.orders[regClass] = order;
    return order;
  }
}

/** Functions that reserve the same registers share their orders. */
export class OrderCache {
  private readonly byReserved = new Map<readonly Reg[], AllocationOrders>();

  get(registers: RegisterInfo, reserved: readonly Reg[]): AllocationOrders {
    let orders = this.byReserved.get(reserved);
    if (!orders) {
      orders = new AllocationOrders(registers, reserved);
      this.byReserved.set(reserved, orders);
    }
    return orders;
  }
}
