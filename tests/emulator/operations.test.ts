import { expect, test } from 'vitest';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { buildProgram, run, scratchFile } from '../support/tools.ts';
import { casesOf, hostIr, ITEMS, inputsOf, kernelsIr, SLOT, valuesIn } from './operations.ts';
import { COMPILERS, codeObject, LEVEL, SEED } from './support.ts';

const TYPES = ['i8', 'i16', 'i32', 'i64', '<2 x i16>', '<4 x i8>', 'half', 'float', 'double', '<2 x half>', '<2 x float>'];

for (const compiler of COMPILERS) {
  test.for(TYPES)(`operations on %s from ${compiler} give what the host gives`, (type, context) => {
    const cases = casesOf(type);
    const input = inputsOf(type, SEED);
    const host = new Uint8Array(run(buildProgram(context, [scratchFile('host.ll', hostIr(cases))]), { input }).bytes);
    const object = codeObject(context, compiler, kernelsIr(cases), [LEVEL]);
    const wrong = cases.flatMap(({ name, result }, n) =>
      ['lanes', 'waves'].flatMap((form) => {
        const [items, output] = [form === 'lanes' ? ITEMS : ITEMS / 4, new Uint8Array(ITEMS * SLOT)];
        emulate(object, { kernel: `${form}.${name}`, grid: [items], block: [form === 'lanes' ? ITEMS : 1], args: [input, output] });
        for (let id = 0; id < items; id++) {
          const [actual, expected] = [valuesIn(output, id, result), valuesIn(host, n * ITEMS + id, result)];
          if (actual.every((value, i) => Object.is(value, expected[i]))) continue;
          return [`${form}.${name}(${[0, 1, 2].map((i) => valuesIn(input, 3 * id + i, type)).join('; ')}) is ${actual}, not ${expected}`];
        }
        return [];
      }),
    );
    expect(wrong).toEqual([]);
  });
}
