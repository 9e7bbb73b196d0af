import { expect, test } from 'vitest';
import { Allocator } from '../../src/codegen/allocate/allocator.ts';
import { AllocationChecker } from '../../src/codegen/allocate/checker.ts';
import { AllocationOrders } from '../../src/codegen/allocate/orders.ts';
import { compileUntil } from '../../src/codegen/compile.ts';
import { readModule } from '../../src/ir/read.ts';
import { Op } from '../../src/mir/opcodes.ts';
import { REQUEST } from '../mir/support.ts';
import { PRELUDE, randomFunction } from './random-flow.ts';

/** Allocates a random function, erases the first instruction with `opcode` if any is given, and checks the result. */
function check(seed: number, opcode?: Op): boolean {
  const module = readModule({ name: 'test.ll', bytes: Buffer.from(`${PRELUDE}\n${randomFunction('f', seed).ir}`) });
  let erased = false;
  compileUntil(module, { ...REQUEST, verify: undefined }, 'hoist-constants', (context) => {
    const { fn, subtarget } = context;
    if (fn.symbol.name !== 'f') return;
    const checker = new AllocationChecker(fn, new AllocationOrders(subtarget.registers, subtarget.frames.reservedRegisters(context)));
    new Allocator(context).run();
    for (let inst = 1; inst < fn.instLimit && !erased; inst++) {
      erased = fn.opcode(inst) === opcode && fn.blockOf(inst) >= 0;
      if (erased) fn.erase(inst);
    }
    checker.check();
  });
  return erased;
}

const SEEDS = Array.from({ length: 12 }, (_, seed) => seed);

test('the checker accepts what the allocator makes', () => {
  for (const seed of SEEDS) expect(check(seed)).toBe(false);
});

test.each([Op.SPILL, Op.RELOAD])('the checker notices a missing instruction of opcode %i', (opcode) => {
  const outcomes = SEEDS.map((seed) => {
    try {
      return check(seed, opcode) ? 'missed' : 'nothing to erase';
    } catch (error) {
      return String(error).includes('wrong allocation') ? 'caught' : error;
    }
  });
  expect(new Set(outcomes.filter((outcome) => outcome !== 'nothing to erase'))).toEqual(new Set(['caught']));
});
