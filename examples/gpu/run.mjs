// Compiles a GPU kernel to a code object, and runs it in the emulator.
//
//   node examples/gpu/run.mjs
import { readFileSync } from 'node:fs';
import { emulate, link, uniformity } from 'tinsel-codegen/amdgpu';

const ir = readFileSync(new URL('collatz.ll', import.meta.url));
console.log('Divergent:', uniformity(ir)[0].divergent.join(' '));

const codeObject = link([ir], { kind: 'shared', cpu: 'gfx942' });
const steps = new Int32Array(10);
const [first, limit] = [20, 1000].map((number) => ({ value: Int32Array.of(number) }));
emulate(codeObject, { kernel: 'steps', grid: [steps.length], block: [steps.length], args: [steps, first, limit] });
console.log('Steps from 20 on:', steps.join(' '));
