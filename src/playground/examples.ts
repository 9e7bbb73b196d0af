import collatz from '../../examples/gpu/collatz.ll';
import primes from '../../examples/primes.ll';
import argumentsText from './examples/arguments.ll';
import variables from './examples/variables.ll';
import vectors from './examples/vectors.ll';
import type { State } from './state.ts';

const PLAIN = { target: 'x86-64', optLevel: '2', cpu: '', features: '', view: 'assembly', pass: 'instruction-select' } as const;

/** By title. The page starts with the first. */
export const EXAMPLES: ReadonlyMap<string, State> = new Map<string, State>([
  ['Sieve of primes', { ...PLAIN, ir: primes }],
  ['Vectors', { ...PLAIN, ir: vectors, target: 'aarch64', view: 'encodings' }],
  ['Stack variables', { ...PLAIN, ir: variables, view: 'machine', pass: 'mem2reg' }],
  ['Calling conventions', { ...PLAIN, ir: argumentsText, target: 'apple', view: 'abi' }],
  ['A divergent GPU loop', { ...PLAIN, ir: collatz, target: 'gfx942', view: 'graph' }],
]);
