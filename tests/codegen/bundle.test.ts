import { expect, test } from 'vitest';
import { compileModule } from '../../src/codegen/compile.ts';
import { readModule } from '../../src/ir/read.ts';
import { REQUEST } from '../mir/support.ts';
import { run, TINSEL } from '../support/tools.ts';
import { PRELUDE, randomFunction } from './random-flow.ts';

const text = [PRELUDE, ...Array.from({ length: 20 }, (_, seed) => randomFunction(`f${seed}`, seed).ir)].join('\n');

// The build rewrites the source, to inline its accessors.
test.each([0, 2] as const)('the built command writes the same object as the source at -O%i', (optLevel) => {
  const request = { ...REQUEST, options: { ...REQUEST.options, optLevel }, verify: undefined };
  const fromSource = compileModule(readModule({ name: '-', bytes: Buffer.from(text) }), request, 'obj');
  const built = run([...TINSEL, 'llc', `-O${optLevel}`, '-filetype=obj'], { input: text });
  expect(built.stderr).toBe('');
  expect(built.bytes.equals(fromSource)).toBe(true);
});
