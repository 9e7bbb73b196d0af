/** A `.mir` file: a triple, then machine functions with the attributes that passes read. Any pass can run on one. */
import { Attr, AttributeSet } from '../ir/attributes.ts';
import { quoted } from '../ir/spelling.ts';
import { SymbolTable } from '../mc/symbols.ts';
import { MachineFunction, type Origins, Stage } from '../mir/function.ts';
import { parseSymbol } from '../mir/operand-parser.ts';
import { NO_INST } from '../mir/operands.ts';
import { parseFunctionBody } from '../mir/parser.ts';
import { printFunction } from '../mir/printer.ts';
import { Scanner } from '../mir/scanner.ts';
import { STAGES } from '../mir/syntax.ts';
import { VerifierError } from '../mir/verifier/index.ts';
import type { Source } from '../support/diagnostics.ts';
import { type CompileRequest, passIndex } from './compile.ts';
import type { Context } from './context.ts';
import { PASSES } from './pipeline.ts';
import { PassRunner } from './runner.ts';
import { Subtargets } from './subtargets.ts';
import { verifyMachineCode } from './verify.ts';

const ATTRIBUTES: readonly (readonly [Attr, string])[] = [
  [Attr.NoReturn, 'noreturn'],
  [Attr.NoUnwind, 'nounwind'],
  [Attr.UwTable, 'uwtable'],
  [Attr.Cold, 'cold'],
  [Attr.OptSize, 'optsize'],
  [Attr.MinSize, 'minsize'],
  [Attr.OptNone, 'optnone'],
  [Attr.Naked, 'naked'],
  [Attr.NoRedZone, 'noredzone'],
  [Attr.NoImplicitFloat, 'noimplicitfloat'],
  [Attr.StrictFp, 'strictfp'],
];

export function printMirHeader(triple: string): string {
  return `target triple = ${quoted(triple)}\n`;
}

export function printMirFunction({ fn, attributes }: Context): string {
  const words = ATTRIBUTES.filter(([attribute]) => attributes.has(attribute)).map(([, word]) => word);
  if (attributes.stackAlignment) words.push(`alignstack ${attributes.stackAlignment}`);
  for (const [key, value] of attributes.strings) words.push(`${quoted(key)}=${quoted(value)}`);
  return `\n${printFunction(fn, words)}`;
}

export class MirFile {
  /** '' if the file names none. */
  readonly triple: string = '';
  private readonly scanner: Scanner;

  constructor(private readonly source: Source) {
    this.scanner = new Scanner(source);
    if (!this.scanner.accept('target')) return;
    this.scanner.expect('triple');
    this.scanner.expect('=');
    this.triple = this.scanner.string();
    this.scanner.endLine();
  }

  /** Reads and verifies each function, runs the named passes on it, and hands it to `take`. */
  runPasses(request: CompileRequest, names: readonly string[], take: (context: Context) => void): void {
    const { scanner, source } = this;
    const symbols = new SymbolTable(request.target.backend.machO !== undefined);
    const indexes = names.map(passIndex);
    const subtargets = new Subtargets(request);
    let start = 0;
    const origins: Origins = { location: (origin) => ({ source, offset: origin < 0 ? start : origin }) };
    let runner: PassRunner | undefined;
    while (!scanner.atEnd) {
      start = scanner.at;
      scanner.expect('function');
      const symbol = parseSymbol(scanner, symbols);
      const attributes = this.attributes();
      const subtarget = subtargets.of(attributes, origins);
      runner ??= new PassRunner(new MachineFunction(symbols, symbol, subtarget, origins), subtarget, attributes, request);
      runner.begin(symbol, subtarget, attributes);
      const { fn } = runner;
      if (indexes.length > 0) fn.stage = stageBefore(indexes[0]);
      parseFunctionBody(scanner, fn);
      fn.currentOrigin = -1;
      verifyInput(runner);
      for (const index of indexes) {
        if (fn.stage !== stageBefore(index)) {
          throw fn.error(`'${PASSES[index].name}' takes a function at stage ${STAGES[stageBefore(index)]}, not ${STAGES[fn.stage]}`);
        }
        runner.runPasses(index, index + 1);
      }
      take(runner);
    }
  }

  private attributes(): AttributeSet {
    const { scanner } = this;
    const set = new AttributeSet();
    while (!scanner.sees(/\{/y)) {
      if (scanner.sees(/"/y)) set.addString(scanner.string(), scanner.accept('=') ? scanner.string() : '');
      else if (scanner.accept('alignstack')) set.stackAlignment = scanner.integer();
      else set.add(ATTRIBUTES.find(([, word]) => scanner.accept(word))?.[0] ?? scanner.expected("an attribute or '{'"));
    }
    return set;
  }
}

function stageBefore(index: number): Stage {
  return index === 0 ? Stage.Generic : PASSES[index - 1].leaves;
}

/** A broken promise in the input is the user's error, not a bug of ours. */
function verifyInput(context: Context): void {
  try {
    verifyMachineCode(context);
  } catch (error) {
    if (!(error instanceof VerifierError)) throw error;
    throw context.fn.error(error.inst === NO_INST ? error.message : error.problem, error.inst);
  }
}
