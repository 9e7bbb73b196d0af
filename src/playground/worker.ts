/** Compiles apart from the page, so that typing stays smooth and a long job can be dropped. */
import { abi, CompileError, compile, compileToAssembly, compileToMachineIR, PASS_NAMES } from '../api/index.ts';
import { readModule } from '../ir/read.ts';
import type { Source } from '../support/diagnostics.ts';
import { DEFAULT_GPU_TRIPLE, findDivergenceRules } from '../targets/divergence.ts';
import { signatureTable } from '../tools/abi-tables.ts';
import { objdump } from '../tools/objdump/objdump.ts';
import { flowGraph } from '../tools/uniformity/formats.ts';
import { describeFunctions } from '../tools/uniformity/report.ts';
import type { Answer, Failure, Output } from './messages.ts';
import { type State, TARGETS } from './state.ts';

function outputFor(source: Source, state: State): Output {
  const { triple, cpu } = TARGETS[state.target];
  const options = {
    triple,
    cpu: state.cpu || cpu,
    features: state.features.split(/[\s,]/),
    optLevel: state.optLevel === '0' ? 0 : 2,
  } as const;
  switch (state.view) {
    case 'assembly':
      return { kind: 'text', text: compileToAssembly(source, options) };
    case 'machine':
      return { kind: 'text', text: compileToMachineIR(source, state.pass, options) };
    case 'abi':
      return { kind: 'tables', tables: abi(source, options).signatures.map(signatureTable) };
    case 'graph': {
      const graphs = describeFunctions(readModule(source), findDivergenceRules(DEFAULT_GPU_TRIPLE), flowGraph);
      return { kind: 'graphs', graphs, showsDivergence: triple === DEFAULT_GPU_TRIPLE };
    }
    case 'encodings':
      // Only ELF can be listed, and it can hold code in Apple's conventions.
      return { kind: 'text', text: listing(compile(source, { ...options, triple: state.target === 'apple' ? `${triple}-elf` : triple })) };
  }
}

function listing(bytes: Uint8Array): string {
  const decoder = new TextDecoder();
  let text = '';
  objdump({ name: 'module.o', bytes }, { disassemble: 'code', relocations: true }, (piece) => {
    text += decoder.decode(piece, { stream: true });
  });
  return text.trimStart();
}

function failureFor(source: Source, error: unknown): Failure {
  if (!(error instanceof CompileError)) return { kind: 'failure', message: `Internal error, a bug in Tinsel: ${String(error)}` };
  const place = [error, ...error.notes].find(({ location }) => location?.source.name === source.name)?.location;
  const position = place && new TextDecoder('utf-8', { ignoreBOM: true }).decode(source.bytes.subarray(0, place.offset)).length;
  return { kind: 'failure', message: error.message, position };
}

addEventListener('message', ({ data: state }: MessageEvent<State>) => {
  const source = { name: 'module.ll', bytes: new TextEncoder().encode(state.ir) };
  const start = performance.now();
  let result: Answer['result'];
  try {
    result = outputFor(source, state);
  } catch (error) {
    result = failureFor(source, error);
  }
  postMessage({ result, milliseconds: performance.now() - start, passes: PASS_NAMES } satisfies Answer);
});
