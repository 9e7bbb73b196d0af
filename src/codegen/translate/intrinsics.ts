/** Finds what translates each intrinsic, once for each declaration. What no table here knows goes to the target. */
import type { IrFunction } from '../../ir/globals.ts';
import { intrinsicPattern } from '../../ir/intrinsics.ts';
import type { Instruction } from '../../ir/values.ts';
import { NO_INST, type Reg } from '../../mir/operands.ts';
import { arithmeticHandler } from './arithmetic-intrinsics.ts';
import { describedHandler } from './described-intrinsics.ts';
import { type Handler, type IntrinsicCall, NOTHING } from './intrinsic-call.ts';
import { operandsFit } from './intrinsic-instructions.ts';
import { MEMORY_INTRINSICS } from './memory-intrinsics.ts';
import { VECTOR_INTRINSICS } from './vector-intrinsics.ts';

const ANNOTATIONS = new Set(
  'lifetime.start lifetime.end assume invariant.end sideeffect donothing var.annotation pseudoprobe fake.use va_end'.split(' '),
);

const IDENTITIES = new Set(
  (
    'expect expect.with.probability annotation ptr.annotation launder.invariant.group strip.invariant.group ssa.copy ' +
    'threadlocal.address'
  ).split(' '),
);

/** Whether `fn` is an intrinsic that is only a hint. */
export function makesNoCode(fn: IrFunction | undefined): boolean {
  return fn !== undefined && fn.intrinsic !== '' && ANNOTATIONS.has(fn.intrinsic);
}

function findHandler(name: string): Handler {
  if (ANNOTATIONS.has(name)) return () => NOTHING;
  if (IDENTITIES.has(name)) return (call) => call.arg(0);
  if (intrinsicPattern(name) === undefined) return targetHandler(name);
  const stable = name.replace(/^experimental\./, '');
  const table = [MEMORY_INTRINSICS, VECTOR_INTRINSICS].find((handlers) => Object.hasOwn(handlers, stable));
  return table?.[stable] ?? arithmeticHandler(stable) ?? targetHandler(name);
}

function targetHandler(name: string): Handler {
  return (call) => {
    const { builder, context } = call;
    const args = call.args();
    const before = builder.fn.lastInst(builder.block);
    const results = context.subtarget.translation.intrinsic(builder, name, args, call.resultTypes);
    if (!results) throw call.error('is not supported');
    for (let inst = builder.fn.lastInst(builder.block); inst !== before && inst !== NO_INST; inst = builder.fn.instBefore(inst))
      if (!operandsFit(context, inst)) throw call.error('is declared with the wrong types');
    return results;
  };
}

export class Intrinsics {
  private readonly handlers = new Map<IrFunction, Handler>();

  constructor(private readonly call: IntrinsicCall) {}

  translate(inst: Instruction, declaration: IrFunction): void {
    const { call } = this;
    let handler = this.handlers.get(declaration);
    if (!handler) {
      handler =
        describedHandler(call.context.subtarget.selection.intrinsics ?? [], declaration.name) ??
        call.values.hooks?.intrinsic(declaration.intrinsic) ??
        findHandler(declaration.intrinsic);
      this.handlers.set(declaration, handler);
    }
    call.inst = inst;
    const result = handler(call);
    if (result === NOTHING && call.values.body.useCount(inst) === 0) return;
    if (typeof result === 'number' && call.builder.fn.type(result) === call.type) call.values.define(inst, result);
    else this.defineAll(inst, typeof result === 'number' ? [result] : result);
  }

  private defineAll(inst: Instruction, results: readonly Reg[]): void {
    const { call } = this;
    const types = call.resultTypes;
    if (results.length !== types.length || results.some((reg, i) => call.builder.fn.type(reg) !== types[i])) {
      throw call.error('has the wrong result type');
    }
    call.values.defineAll(inst, results);
  }
}
