/** Runs passes on one function after another, and gives each pass its timing, dump and verification. */
import type { AttributeSet } from '../ir/attributes.ts';
import { Attr } from '../ir/attributes.ts';
import type { McSymbol } from '../mc/symbols.ts';
import { Builder } from '../mir/builder.ts';
import type { MachineFunction, Stage } from '../mir/function.ts';
import { CompileError } from '../support/diagnostics.ts';
import type { Context, Pass } from './context.ts';
import { FlowAnalysis } from './flow.ts';
import { PASSES, type PassRow } from './pipeline.ts';
import type { Subtarget } from './target.ts';

/** Ways to watch the passes. */
export interface Observers {
  /** Checks the function after each pass, and throws if it is broken. Passes that can check their own work then do. */
  readonly verify?: (context: Context) => void;
  readonly afterPass?: (name: string, fn: MachineFunction) => void;
  /** Receives the milliseconds that each pass takes, added up. */
  readonly times?: Map<string, number>;
}

/** A fault of our own. */
class InternalError extends Error {
  constructor(pass: string, fn: MachineFunction, cause: unknown) {
    super(`in pass '${pass}' on function '${fn.symbol.name}': ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

export class PassRunner implements Context {
  readonly builder: Builder;
  readonly flow: FlowAnalysis;
  readonly verify: boolean;
  optimize = false;
  optimizeForSize = false;
  private readonly passes: (Pass | undefined)[] = PASSES.map(() => undefined);

  constructor(
    readonly fn: MachineFunction,
    public subtarget: Subtarget,
    public attributes: AttributeSet,
    private readonly observers: Observers,
  ) {
    this.builder = new Builder(fn);
    this.flow = new FlowAnalysis(fn.graph);
    this.verify = observers.verify !== undefined;
  }

  /** Empties the machine function, to hold the next one. */
  begin(symbol: McSymbol, subtarget: Subtarget, attributes: AttributeSet): void {
    this.fn.reset(symbol, subtarget);
    this.flow.invalidate();
    this.subtarget = subtarget;
    this.attributes = attributes;
    this.optimize = subtarget.options.optLevel > 0 && !attributes.has(Attr.OptNone);
    this.optimizeForSize = attributes.has(Attr.OptSize) || attributes.has(Attr.MinSize);
  }

  /** Runs the passes from index `first` up to `end`. */
  runPasses(first: number, end: number): void {
    for (let index = first; index < end; index++) {
      const row: PassRow = PASSES[index];
      if (row.optional && !this.optimize) continue;
      this.passes[index] ??= row.create(this);
      const pass = this.passes[index];
      if (pass) this.runPass(row.name, pass, row.leaves);
    }
  }

  runPass(name: string, pass: Pass, leaves: Stage): void {
    this.step(name, pass);
    this.fn.stage = leaves;
    const { afterPass, verify } = this.observers;
    afterPass?.(name, this.fn);
    if (verify) this.step(`verifier after ${name}`, { run: () => verify(this) });
  }

  /** Runs work that is timed, and named if it fails, but leaves no machine IR to look at. */
  step(name: string, pass: Pass): void {
    const { times } = this.observers;
    const start = times ? performance.now() : 0;
    try {
      pass.run();
    } catch (error) {
      if (!(error instanceof CompileError)) throw new InternalError(name, this.fn, error);
      // What lies below machine IR, such as an encoder, knows no places.
      throw error.location ? error : this.fn.error(error.message);
    }
    times?.set(name, (times.get(name) ?? 0) + performance.now() - start);
  }
}
