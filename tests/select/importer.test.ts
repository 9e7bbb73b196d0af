import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MatchOp } from '../../src/codegen/select/match-table.ts';
import { Type } from '../../src/mir/types.ts';
import { importRules } from '../../src/tablegen/generators/selection/importer.ts';
import { generateSelection } from '../../src/tablegen/generators/selection/index.ts';
import { TargetModel } from '../../src/tablegen/generators/target.ts';
import { parseTableGen } from '../../src/tablegen/language/index.ts';
import { ROOT } from '../support/tools.ts';

const TOY = `include "target.td"
include "selection.td"
def : SelectionSetup { let Hooks = "ToyHooks"; }
def Bank : RegisterBank<"general">;
def X0 : Register<"x0">;
def GPR : RegisterClass<Bank, [i32], 32, (regs X0)>;
def VR : RegisterClass<Bank, [v4f32, v2f64], 128, (regs X0)>;
def i32imm : Operand<i32>;
class Toy<dag results, dag sources> : Instruction { let OutOperandList = results; let InOperandList = sources; }
def LOAD : Toy<(outs GPR:$d), (ins GPR:$p)> { let mayLoad = true; }
def MOVI : Toy<(outs GPR:$d), (ins i32imm:$k)>;
def ADDI : Toy<(outs GPR:$d), (ins GPR:$a, i32imm:$k)>;
def ADD : Toy<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def VADD : Toy<(outs VR:$d), (ins VR:$a, VR:$b)>;
def simm12 : ImmLeaf<i32, [{ return Imm >= -2048 && Imm < 2048; }]>;
def tuimm9 : TImmLeaf<i32, [{ return Imm >= 0 && Imm < 512; }]>;
def lanes : GenericNode<"G_IS_FPCLASS", SDTypeProfile<1, 2, []>>;
`;

function parse(text: string) {
  const source = { name: 'toy.td', bytes: Buffer.from(TOY + text) };
  return parseTableGen({ source, readFile: (path) => readFileSync(join(ROOT, 'src/targets/common', path)) });
}

function checksOf(text: string) {
  const { rules, skipped } = importRules(parse(text));
  expect(skipped).toEqual([]);
  return rules.map((rule) => rule.checks.map(({ op }) => op));
}

test('an ImmLeaf tests the constant that defines an operand, and stays on the right', () => {
  expect(checksOf('def : Pat<(add GPR:$a, simm12:$k), (ADDI $a, imm:$k)>;')).toEqual([
    [MatchOp.SwitchOpcode, MatchOp.CheckI64ImmPredicate],
  ]);
});

test('a TImmLeaf tests the operand itself', () => {
  const [checks] = checksOf('def : Pat<(i32 (lanes GPR:$a, tuimm9:$k)), (ADDI $a, timm:$k)>;');
  expect(checks).toEqual([MatchOp.CheckType, MatchOp.CheckIsImm, MatchOp.CheckImmOperandPredicate]);
});

test("an instruction's own pattern is imported", () => {
  const instruction = 'def SUB : Toy<(outs GPR:$d), (ins GPR:$a, GPR:$b)> { let Pattern = [(set GPR:$d, (sub GPR:$b, GPR:$a))]; }';
  const [{ actions }] = importRules(parse(instruction)).rules;
  expect(actions.filter(({ op }) => op === MatchOp.Copy).map(({ args }) => args[1])).toEqual([0, 2, 1]);
});

test('a commutative node makes a rule for each order that differs', () => {
  expect(checksOf('def : Pat<(add GPR:$a, GPR:$b), (ADD $a, $b)>;')).toHaveLength(1);
  expect(checksOf('def : Pat<(add GPR:$a, (load GPR:$p)), (ADD $a, (LOAD $p))>;')).toHaveLength(2);
});

test('a fragment keeps all of its predicates', () => {
  const [checks] = checksOf(`def local : PatFrag<(ops node:$p), (extload node:$p), [{ return s.isNear(inst); }]> {
    let AddressSpaces = [3]; let MinAlignment = 2; let MemoryVT = i16; let HasOneUse = true;
  }
  def : Pat<(i32 (local GPR:$p)), (LOAD $p)>;`);
  expect(checks).toEqual([
    MatchOp.CheckHasOneUse,
    MatchOp.CheckMemoryAlignment,
    MatchOp.CheckMemoryAddressSpace,
    MatchOp.CheckAtomicOrdering,
    MatchOp.CheckMemorySizeEqualTo,
    MatchOp.CheckCxxInsnPredicate,
  ]);
});

const BYTES = 'def BR : RegisterClass<Bank, [i8, i16], 16, (regs X0)>;';

test('one rule serves each integer that an iAny can be', () => {
  const { rules } = importRules(parse(`${BYTES} def : Pat<(iAny (zextloadi8 GPR:$p)), (LOAD $p)>;`));
  expect(rules.map(({ types }) => types)).toEqual([[Type.S8, Type.S16, Type.S32]]);
});

test('a repeated name must be the same value', () => {
  expect(checksOf('def : Pat<(sub GPR:$a, GPR:$a), (MOVI 0)>;')).toEqual([[MatchOp.CheckIsSameOperand]]);
});

test.for([
  ['def : Pat<(i32 tuimm9:$k), (MOVI timm:$k)>;', 'never put in a register'],
  ['def : Pat<(i32 (lanes GPR:$a, timm:$k)), (ADD $a, $k)>;', 'never put in a register'],
  ['def odd : PatLeaf<(i32 timm), [{ return true; }]>; def : Pat<(i32 (lanes GPR:$a, odd:$k)), (ADDI $a, $k)>;', 'cannot be checked'],
  ['def near : PatFrag<(ops node:$a), (abs $a)> { let MinAlignment = 4; } def : Pat<(near GPR:$a), (ADD $a, $a)>;', 'cannot be checked'],
  ['def : Pat<(fadd VR:$a, VR:$b), (VADD $a, $b)>;', 'ambiguous'],
  [`${BYTES} def : Pat<(iAny (load GPR:$p)), (LOAD $p)>;`, 'ambiguous'],
  [`${BYTES} def : Pat<(i32 (zext iAny:$a)), (ADD $a, $a)>;`, 'ambiguous'],
  ['def : Pat<(fadd GPR:$a, GPR:$b), (ADD $a, $b)>;', 'no type suits'],
  ['def : Pat<(add GPR:$a, GPR:$b), (ADDI $a, $b)>;', 'takes an immediate'],
  ['def : Pat<(add GPR:$a, GPR:$b), (ADD $a)>;', 'too few operands'],
  ['def : Pat<(add GPR:$a, GPR:$b), (ADD $a, $c)>;', 'has no $c'],
  ['def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>; def : Pat<(sub GPR:$a, GPR:$b), (ADD $b, $a)>;', 'can never match'],
])('the build refuses %s', ([pattern, reason]) => {
  expect(() => generateSelection(new TargetModel('Toy', parse(pattern)))).toThrow(reason);
});
