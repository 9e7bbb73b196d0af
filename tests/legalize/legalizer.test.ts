import { beforeAll, describe, expect, test, vi } from 'vitest';
import { HelperCalls } from '../../src/codegen/calls/helpers.ts';
import type { Context } from '../../src/codegen/context.ts';
import { Legalizer } from '../../src/codegen/legalize/legalizer.ts';
import { mainOperand } from '../../src/codegen/legalize/rewriter.ts';
import { isConversion, type LegalityRules } from '../../src/codegen/legalize/rules.ts';
import { AttributeSet } from '../../src/ir/attributes.ts';
import { SymbolTable } from '../../src/mc/symbols.ts';
import { Builder } from '../../src/mir/builder.ts';
import { FrameKind } from '../../src/mir/frame.ts';
import { MachineFunction, Stage } from '../../src/mir/function.ts';
import { memory } from '../../src/mir/memory.ts';
import { isLeaf, Op } from '../../src/mir/opcodes.ts';
import { type Inst, isVirtual, smallImm, smallImmValue } from '../../src/mir/operands.ts';
import { printFunction } from '../../src/mir/printer.ts';
import { isFloat, sizeInBytes, Type } from '../../src/mir/types.ts';
import { verifyFunction } from '../../src/mir/verifier/index.ts';
import { createX86Target } from '../../src/targets/x86/target.ts';
import { compute, cutLanes, Interpreter } from './interpreter.ts';
import { MACHINES } from './machines.ts';
import { Program, Random } from './programs.ts';
import { decode, isNan, relation } from './softfloat.ts';

const SEEDS = Number(process.env.TINSEL_SEEDS ?? 200);

/** What each helper computes, by its name. */
const HELPERS: [RegExp, Op][] = [
  [/^__add[tx]f3$/, Op.G_FADD],
  [/^__sub[tx]f3$/, Op.G_FSUB],
  [/^__mul[tx]f3$/, Op.G_FMUL],
  [/^__div[tx]f3$/, Op.G_FDIV],
  [/^fma(f|l|f128)?$/, Op.G_FMA],
  [/^__div[sdt]i3$/, Op.G_SDIV],
  [/^__udiv[sdt]i3$/, Op.G_UDIV],
  [/^__mod[sdt]i3$/, Op.G_SREM],
  [/^__umod[sdt]i3$/, Op.G_UREM],
  [/^__(extend|trunc)([hsdxt]f){2}2$/, Op.G_FPEXT],
  [/^__fix[sdxt]f[sdt]i$/, Op.G_FPTOSI],
  [/^__fixuns[sdxt]f[sdt]i$/, Op.G_FPTOUI],
  [/^__float[sdt]i[sdxt]f$/, Op.G_SITOFP],
  [/^__floatun[sdt]i[sdxt]f$/, Op.G_UITOFP],
];

function callHelper(interpreter: Interpreter, name: string, to: Type, from: Type, args: bigint[]): bigint {
  const [a, b, c] = args;
  if (name.startsWith('mem')) {
    interpreter.write(a, Number(c), name === 'memset' ? (b * ((1n << (8n * c)) - 1n)) / 255n : interpreter.read(b, Number(c)));
    return 0n;
  }
  if (name === '__atomic_compare_exchange') {
    const [old, expected, desired] = args.slice(1, 4).map((address) => interpreter.read(address, Number(a)));
    interpreter.write(old === expected ? b : c, Number(a), old === expected ? desired : old);
    return BigInt(old === expected);
  }
  const comparison = /^__(eq|gt|ge|lt|le|unord)[xt]f2$/.exec(name)?.[1];
  if (comparison) {
    const found = relation(decode(from, a), decode(from, b));
    if (comparison === 'unord') return BigInt(found === 8);
    return found === 1 ? 0n : found === 4 || (found === 8 && comparison[0] === 'g') ? -1n : 1n;
  }
  const opcode = HELPERS.find(([pattern]) => pattern.test(name))?.[1];
  if (opcode === undefined) throw new Error(`no library has ${name}`);
  return (compute(opcode, to, from, args) as bigint) ?? 0n;
}

const calls: { name: string; argumentTypes: Type[]; result: Type }[] = [];

// Helpers take their arguments and give their results in memory, so that the imaginary targets need no calling convention.
beforeAll(() => {
  vi.spyOn(HelperCalls.prototype, 'call').mockImplementation(function (name, args, resultTypes) {
    const [result = Type.S32] = resultTypes;
    const { fn, builder, subtarget } = this.context;
    const argumentTypes = args.map((arg) => fn.type(arg));
    const slots = [result, ...argumentTypes].map(() => builder.frameIndex(subtarget.pointerType, fn.frame.add(FrameKind.Local, 16, 16)));
    for (const [index, arg] of args.entries()) builder.store(arg, slots[index + 1], memory(sizeInBytes(fn.type(arg)), 16));
    builder.start(Op.G_INTRINSIC_W_SIDE_EFFECTS, 0).add(smallImm(calls.push({ name, argumentTypes, result }) - 1));
    for (const slot of slots) builder.add(slot);
    return resultTypes.map(() => builder.load(result, slots[0], memory(sizeInBytes(result), 16)));
  });
});

function runHelper(interpreter: Interpreter, index: number, [out, ...slots]: bigint[]): void {
  const { name, argumentTypes, result } = calls[index];
  const args = slots.map((slot, at) => interpreter.read(slot, sizeInBytes(argumentTypes[at])));
  interpreter.write(out, sizeInBytes(result), callHelper(interpreter, name, result, argumentTypes[0], args));
}

function isLegal(fn: MachineFunction, rules: LegalityRules, inst: Inst): boolean {
  const opcode = fn.opcode(inst);
  const operands = Array.from({ length: fn.operandCount(inst) }, (_, index) => fn.reg(inst, index));
  if (!operands.filter(isVirtual).every((reg) => rules.isLegalType(fn.type(reg)))) return false;
  if (isLeaf(opcode) || opcode === Op.G_BR || opcode === Op.G_RET || opcode === Op.G_INTRINSIC_W_SIDE_EFFECTS) return true;
  const type = fn.type(operands[opcode === Op.G_UNMERGE_VALUES ? fn.defCount(inst) : mainOperand(opcode)]);
  if ((opcode === Op.G_ICMP || opcode === Op.G_FCMP) && !rules.hasPredicate(type, smallImmValue(operands[1]))) return false;
  return rules.isLegal(opcode, type, isConversion(opcode) ? fn.type(operands[1]) : Type.None);
}

function outputs(fn: MachineFunction, program: Program, random: Random) {
  const interpreter = new Interpreter(fn, new Map(program.bytes), (bits) => random.bits(bits), runHelper);
  interpreter.run();
  const values = program.outputs.map(({ address, type }) =>
    cutLanes(type, interpreter.read(address, sizeInBytes(type)))
      .map((lane) => (isFloat(type) && isNan(decode(type, lane)) ? 'NaN' : lane.toString(16)))
      .join(' '),
  );
  return { values, poisoned: interpreter.poisoned };
}

describe('random functions become legal and compute the same', () => {
  const options = { optLevel: 2, relocationModel: 'pic', framePointer: 'none', functionSections: false, dataSections: false } as const;
  const registers = createX86Target('x86_64', true).createSubtarget('', '', options);

  test.each(Object.keys(MACHINES))('%s', { timeout: SEEDS * 100 }, (name) => {
    const legality = MACHINES[name]();
    const subtarget = { ...registers, legality, pointerType: legality.wordType };
    const symbols = new SymbolTable();
    const fn = new MachineFunction(symbols, symbols.named('f'), subtarget, { location: () => undefined });
    const builder = new Builder(fn);
    const legalizer = new Legalizer({
      fn,
      builder,
      subtarget,
      attributes: new AttributeSet(),
      optimize: true,
      optimizeForSize: false,
    } as Context);
    const failures: string[] = [];
    let compared = 0;
    for (let seed = 0; seed < SEEDS && failures.length < 3; seed++) {
      fn.reset(fn.symbol, subtarget);
      const random = new Random(seed * 7919 + name.length);
      const program = new Program(builder, subtarget.pointerType, random);
      const source = printFunction(fn);
      const expected = outputs(fn, program, random);
      try {
        legalizer.run();
        fn.stage = Stage.Legal;
        verifyFunction(fn, { isLegal: (inst) => isLegal(fn, legality, inst), isReserved: () => false });
        if (expected.poisoned) continue;
        const { values } = outputs(fn, program, random);
        if (values.join() !== expected.values.join()) throw new Error(`got ${values.join(', ')}\nnot ${expected.values.join(', ')}`);
        compared++;
      } catch (error) {
        failures.push(`seed ${seed}: ${(error as Error).message}\n${source}`);
      }
    }
    expect(failures.join('\n')).toBe('');
    expect(compared).toBeGreaterThan(0.9 * SEEDS);
  });
});
