/** Calls to functions of the C library and libgcc, made from machine registers. */
import { CallingConvention } from '../../ir/calling-conventions.ts';
import { InstFlag } from '../../mir/opcodes.ts';
import type { Reg } from '../../mir/operands.ts';
import { AddressKind } from '../../mir/pool.ts';
import type { Type } from '../../mir/types.ts';
import type { Context } from '../context.ts';
import type { Subtarget } from '../target.ts';
import { Caller } from './caller.ts';
import { type CallPlan, planCall } from './plan.ts';
import { AbiFlag, plainSignature, plainValue } from './signature.ts';

const NO_EXTENSIONS: readonly AbiFlag[] = [];

export class HelperCalls {
  private readonly caller: Caller;
  private readonly plans = new Map<Subtarget, Map<string, CallPlan>>();

  constructor(private readonly context: Context) {
    this.caller = new Caller(context);
  }

  /**
   * Calls `name` at the builder's insertion point, and returns a register for each of `resultTypes`. It adds no block.
   * Values of any type may be passed: the instructions that take them apart and put them together still need legalizing.
   * `extensions` has `AbiFlag.SignExt` or `AbiFlag.ZeroExt` at the position of each narrow argument that C would extend.
   */
  call(
    name: string,
    args: readonly Reg[],
    resultTypes: readonly Type[],
    extensions = NO_EXTENSIONS,
    convention = CallingConvention.C,
    flags = InstFlag.NoUnwind,
  ): Reg[] {
    const { fn, subtarget } = this.context;
    const { caller } = this;
    const plan = this.plan(
      args.map((arg) => fn.type(arg)),
      resultTypes,
      extensions,
      convention,
    );
    for (const arg of args) caller.arguments.push(arg);
    caller.call(plan, fn.pool.address(AddressKind.Symbol, fn.symbols.external(subtarget.calls.helperNames?.get(name) ?? name).id), flags);
    caller.receiveResults(plan);
    return resultTypes.map((_, i) => caller.results.get(i));
  }

  private plan(
    types: readonly Type[],
    resultTypes: readonly Type[],
    extensions: readonly AbiFlag[],
    convention: CallingConvention,
  ): CallPlan {
    const { subtarget } = this.context;
    const plans = this.plans.get(subtarget) ?? new Map<string, CallPlan>();
    const key = `${convention};${types};${resultTypes};${extensions}`;
    let plan = plans.get(key);
    if (!plan) {
      const values = types.map((type, i) => plainValue(type, extensions[i] ?? AbiFlag.None, i));
      plan = planCall(subtarget, plainSignature(values, resultTypes, convention));
      this.plans.set(subtarget, plans.set(key, plan));
    }
    return plan;
  }
}
