/** Compiles a module, one function at a time. */
import { Body } from '../ir/body.ts';
import { type IrFunction, Linkage } from '../ir/globals.ts';
import type { Module } from '../ir/module.ts';
import type { Instruction } from '../ir/values.ts';
import { MachineFunction, type Origins, Stage } from '../mir/function.ts';
import { sizeInBits } from '../mir/types.ts';
import { CompileError } from '../support/diagnostics.ts';
import type { Context } from './context.ts';
import { FunctionEmitter } from './emit/function.ts';
import { ModuleEmitter } from './emit/module.ts';
import type { FileType } from './emit/output.ts';
import { GlobalSymbols } from './emit/symbols.ts';
import type { CodegenOptions } from './options.ts';
import { PASS_NAMES, PASSES, TRANSLATOR } from './pipeline.ts';
import { refuseUnmetRequests } from './requests.ts';
import { type Observers, PassRunner } from './runner.ts';
import { Subtargets } from './subtargets.ts';
import type { Target } from './target.ts';
import { Translator } from './translate/translator.ts';

export interface CompileRequest extends Observers {
  readonly target: Target;
  readonly options: CodegenOptions;
  /** For functions without a `target-cpu` attribute; '' for the target's default. */
  readonly cpu: string;
  /** As `-mattr` gives them: '+avx,-bmi'. They override each function's own. */
  readonly features: string;
}

/** The module as an object file or as assembly text. */
export function compileModule(module: Module, request: CompileRequest, fileType: FileType): Uint8Array {
  const compiler = new ModuleCompiler(module, request);
  const launched = request.target.launchedOutput?.(module, request.cpu, request.features);
  const output = new ModuleEmitter(
    module,
    compiler.symbols,
    launched?.backend ?? request.target.backend,
    request.options,
    fileType,
    request.target.createAssembly,
    launched,
  );
  let emitter: FunctionEmitter | undefined;
  compiler.compileFunctions(PASSES.length, (runner) => {
    emitter ??= new FunctionEmitter(runner, compiler.body, output);
    runner.step('emit', emitter);
    output.launches?.addFunction(runner, compiler.body);
  });
  return output.finish();
}

/** Hands each function to `take` as it is after the named pass. */
export function compileUntil(module: Module, request: CompileRequest, pass: string, take: (context: Context) => void): void {
  new ModuleCompiler(module, request).compileFunctions(pass === TRANSLATOR ? 0 : passIndex(pass) + 1, take);
}

export function passIndex(name: string): number {
  const index = PASSES.findIndex((row) => row.name === name);
  if (index < 0) throw new CompileError(`unknown pass '${name}'; the passes are ${PASS_NAMES.join(', ')}`);
  return index;
}

export class ModuleCompiler {
  readonly symbols: GlobalSymbols;
  readonly body: Body;
  private readonly subtargets: Subtargets;

  constructor(
    private readonly module: Module,
    private readonly request: CompileRequest,
  ) {
    this.symbols = new GlobalSymbols(module, request.options, request.target.backend.machO !== undefined);
    refuseUnmetRequests(module);
    this.body = new Body(module);
    this.subtargets = new Subtargets(request);
    if (module.layout.bigEndian || module.layout.pointerBits() !== sizeInBits(this.subtargets.default.pointerType)) {
      throw module.error(0, `the data layout's byte order or pointer size is not that of ${request.target.triple}`);
    }
  }

  compileFunctions(passCount: number, finish: (runner: PassRunner) => void): void {
    const { module, body, symbols } = this;
    const definitions = module.functions.filter((fn) => !fn.isDeclaration);
    const { compilesLast } = this.request.target;
    if (compilesLast) definitions.sort((a, b) => Number(compilesLast(a)) - Number(compilesLast(b)));
    this.visit(definitions, (runner) => {
      const translator = new Translator(runner, module, symbols);
      return (current) => {
        runner.step('read', { run: () => module.loadBody(current, body) });
        if (current.linkage === Linkage.AvailableExternally) return;
        runner.runPass(TRANSLATOR, { run: () => translator.translate(current, body) }, Stage.Generic);
        runner.runPasses(0, passCount);
        finish(runner);
      };
    });
  }

  /** `start` gets the one runner, and answers with what to do each time that it has begun a function. */
  visit(functions: readonly IrFunction[], start: (runner: PassRunner) => (current: IrFunction) => void): void {
    const { module, body, symbols, subtargets } = this;
    if (functions.length === 0) return;
    let current: IrFunction = functions[0];
    const origins: Origins = {
      location: (origin) => module.location(origin < 0 ? current.offset : body.sourceOffset(origin as Instruction)),
    };
    const subtarget = subtargets.of(current.attributes, origins);
    const fn = new MachineFunction(symbols.table, symbols.definition(current), subtarget, origins);
    const runner = new PassRunner(fn, subtarget, current.attributes, this.request);
    const work = start(runner);
    for (current of functions) {
      runner.begin(symbols.definition(current), subtargets.of(current.attributes, origins), current.attributes);
      work(current);
    }
  }
}
