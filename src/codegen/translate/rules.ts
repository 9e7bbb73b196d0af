/** What a target tells the translator, besides its calling conventions. */
import type { Global, IrFunction } from '../../ir/globals.ts';
import type { Reg, RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MemoryFlag } from '../../mir/memory.ts';
import type { Type } from '../../mir/types.ts';
import type { Caller } from '../calls/caller.ts';
import type { Context } from '../context.ts';
import type { Handler } from './intrinsic-call.ts';
import type { Values } from './values.ts';

/** Where an operand of inline assembly goes. */
export interface AsmRegister {
  readonly regClass: RegClass;
  /** `NO_REG` if any member of the class will do. */
  readonly reg: Reg;
  /** A legal type that is at least as wide as the operand. */
  readonly type: Type;
  /** For an operand that no legal type holds. `type` is then the operand's own. */
  readonly tuple?: AsmTuple;
}

/** Moves a value into and out of a register that has a class and no type. */
export interface AsmTuple {
  join(builder: Builder, value: Reg): Reg;
  split(builder: Builder, tuple: Reg, type: Type): Reg;
}

/** Pieces of templates, and the finer points of constraints. `operand` is text that stands for a register. */
export interface AsmSyntax {
  inSecondDialect(template: string): string;
  /** Sets a byte to whether the flags meet a condition such as 'ccz'. Undefined if there is no such condition. */
  testFlags(condition: string, operand: string): string | undefined;
  /** Sets a 32-bit register, and leaves the flags alone. */
  setNumber(operand: string, value: number): string;
  jump(label: string): string;
  /** The number as one of `asmConstantLetters` takes it, or undefined if it is out of that letter's range. */
  constant(letter: string, signed: bigint, unsigned: bigint): bigint | undefined;
  /** Whether any operand in memory may be a base plus a displacement. */
  readonly hasDisplacements?: boolean;
  /** Present if 'r' takes 64 bits, in two neighbouring registers. */
  readonly pairs?: AsmPairs;
  /** A constraint that puts 64 bits in two fixed registers, where one register cannot hold them. */
  readonly namedPair?: { readonly code: string; readonly halves: readonly Reg[] };
}

export interface AsmPairs {
  /** The registers that may hold the low half. */
  readonly firsts: readonly Reg[];
  /** The modifiers that name each half. */
  readonly modifiers: readonly [low: string, high: string];
}

/** For a target whose functions are kernels, or have inputs that their signatures leave out, and whose memory has several spaces. */
export interface TranslationHooks {
  /** Comes first in each function. Returns whether it has defined the arguments, and no calling convention applies. */
  enter(source: IrFunction): boolean;
  /** Comes last. */
  finish(): void;
  /** May `forward` further values to a call. `callee` is undefined if the call is indirect. */
  prepareCall(caller: Caller, callee: IrFunction | undefined): void;
  /** `NO_REG` if the address is that of the global's symbol. */
  globalAddress(global: Global, type: Type): Reg;
  /** `address` plus `bytes`, if that is one of the addresses that `finish` will define; else `NO_REG`. */
  moveAddress(address: Reg, bytes: number): Reg;
  /** `addrspacecast` of one pointer. */
  castAddress(address: Reg, type: Type, from: number, to: number): Reg;
  /** Has the first say on each intrinsic that the description does not declare. `name` is without `llvm.` and types. */
  intrinsic(name: string): Handler | undefined;
}

export interface TranslationRules {
  /** Called once for a module. */
  readonly createHooks?: (context: Context, values: Values) => TranslationHooks;
  /** The target's own synchronisation scopes. With this table, any other name is an error. */
  readonly syncScopes?: ReadonlyMap<string, MemoryFlag>;
  readonly lacksJumpTables?: boolean;
  /** Without hooks: the address spaces whose pointers `addrspacecast` extends with their sign. */
  readonly signedSpaces?: readonly number[];
  /** What `llvm.read_register` may call the stack pointer and the frame pointer. */
  readonly pointerNames?: { readonly stack: readonly string[]; readonly frame: readonly string[] };
  /**
   * Translates a call to an intrinsic that generic code does not know, such as 'x86.sse2.pause', at the builder's insertion
   * point. An `immarg` arrives as a `G_CONSTANT`. Returns a register for each of `resultTypes`, or undefined if it cannot.
   */
  intrinsic(builder: Builder, name: string, args: readonly Reg[], resultTypes: readonly Type[]): readonly Reg[] | undefined;
  /** `llvm.masked.load` with zeros in the lanes that are off, or undefined if the target has no instruction for the type. */
  maskedLoad?(builder: Builder, type: Type, address: Reg, mask: Reg): Reg | undefined;
  /** `llvm.masked.store`. False if the target has no instruction for the type. */
  maskedStore?(builder: Builder, value: Reg, address: Reg, mask: Reg): boolean;
  /** `code` is one constraint, such as 'r' or '{ax}'. Undefined if it names no register that holds `type`. */
  asmRegister(code: string, type: Type): AsmRegister | undefined;
  /** The constraint letters that ask for a constant, besides 'i', 'n' and 's'. */
  readonly asmConstantLetters: string;
  /** The constraints that ask for memory at an address in one register, besides 'm', 'o' and 'V'. */
  readonly asmMemoryCodes?: readonly string[];
  /** The registers that `~{name}` destroys. */
  asmClobbers(name: string): readonly Reg[];
  readonly asmSyntax: AsmSyntax;
}
