/** Runs the selector on a description of a test's own. The stages before it follow i386's rules, so functions take and return nothing. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileUntil } from '../../src/codegen/compile.ts';
import { readModule } from '../../src/ir/read.ts';
import { InstructionInfo } from '../../src/mc/instructions.ts';
import { RegisterInfo } from '../../src/mc/registers.ts';
import { printFunction } from '../../src/mir/printer.ts';
import { SIMPLE_TYPES } from '../../src/mir/types.ts';
import { generateSelection } from '../../src/tablegen/generators/selection/index.ts';
import { generateTarget, TargetModel } from '../../src/tablegen/generators/target.ts';
import { parseTableGen } from '../../src/tablegen/language/index.ts';
import { findTarget } from '../../src/targets/index.ts';
import { REQUEST } from '../mir/support.ts';
import { ROOT, scratchFile } from '../support/tools.ts';

export function parseDescription(text: string) {
  const source = { name: 'toy.td', bytes: Buffer.from(text) };
  return parseTableGen({ source, readFile: (path) => readFileSync(join(ROOT, 'src/targets', path)) });
}

let modules = 0;

/** Gives a function from IR to selected machine IR. Every value starts in the description's first class. */
export async function toySelector(description: string, { optimize = true, features = [] as string[] } = {}) {
  const model = new TargetModel('Toy', parseDescription(description));
  const files = generateTarget(model, ['Toy']).set('selection.ts', generateSelection(model, optimize));
  const load = (name: string) => import(scratchFile(`${modules++}-${name}`, files.get(name).replaceAll('../../..', join(ROOT, 'src'))));
  const [{ REGISTER_TABLES }, { INSTRUCTION_TABLES }, { INTRINSICS }, { Patterns }] = await Promise.all(
    ['registers.ts', 'instructions.ts', 'intrinsics.ts', 'selection.ts'].map(load),
  );
  const no = () => false;
  const hooks = { startFunction: no, selectBeforePatterns: no, selectAfterPatterns: no, isCostly: no };
  const toy = {
    registers: new RegisterInfo(REGISTER_TABLES),
    instructions: new InstructionInfo(INSTRUCTION_TABLES),
    selection: {
      intrinsics: INTRINSICS,
      classByType: new Int16Array(SIMPLE_TYPES),
      createHooks: () => ({ ...hooks, patterns: new Patterns({ subtarget: { features } }) }),
    },
  };
  const host = findTarget('i686-unknown-linux-gnu');
  const target = { ...host, createSubtarget: (...args) => ({ ...host.createSubtarget(...args), ...toy }) };
  return (ir: string): string => {
    const module = readModule({ name: 'nap.ll', bytes: Buffer.from(ir) }, () => host.dataLayout);
    let printed = '';
    const request = { ...REQUEST, target, options: { ...REQUEST.options, relocationModel: 'static' } };
    compileUntil(module, request, 'instruction-select', ({ fn }) => {
      printed += printFunction(fn);
    });
    return printed;
  };
}
