/** Imports patterns written against LLVM's own Target.td. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importRules } from '../../src/tablegen/generators/selection/importer.ts';
import { printTable } from '../../src/tablegen/generators/selection/listing.ts';
import { MatchTable } from '../../src/tablegen/generators/selection/table.ts';
import { parseTableGen } from '../../src/tablegen/language/index.ts';
import { ROOT, run, scratchFile, TINSEL } from '../support/tools.ts';

const TARGET = readFileSync(join(ROOT, 'tests/select/llvm-target.td'), 'utf8');
const INCLUDE = '/usr/include/llvm-22';

const fragment = (name: string, tree: string, fields: string, code = ''): string =>
  `def ${name} : PatFrag<(ops node:$a), (${tree} node:$a), [{${code}}]> { ${fields} }`;

// biome-ignore format: a table
const IMPORTED: [name: string, definitions: string, lines: string[]][] = [
  ['own', 'def own : Inst<(outs W:$d), (ins W:$a, uimm5:$k), [(set W:$d, (shl W:$a, uimm5:$k))]>;',
    ['GIM_CheckType MI0.2, s32', 'GIM_CheckI64ImmPredicate MI1, uimm5', 'GIR_Copy MI1.1', 'GIR_BuildRootMI own']],
  ['defaults', 'def defaults : Inst<(outs W:$d), (ins W:$a, always:$p), [(set W:$d, (not W:$a))]>;',
    ['GIM_CheckLiteralInt MI1.1, -1', 'GIR_AddImm 14', 'GIR_AddRegister zero_reg']],
  ['wide', 'def mask : IntImmLeaf<i64, [{ return Imm.isMask(); }]>; def wide : Pat<(mask:$k), (X_I imm:$k)>;',
    ['GIM_CheckAPIntImmPredicate MI0, mask']],
  ['float', 'def one : FPImmLeaf<f64, [{ return Imm.isExactlyValue(1.0); }]>; def float : Pat<(one), (D_)>;',
    ['G_FCONSTANT:', 'GIM_CheckAPFloatImmPredicate MI0, one']],
  ['transform', 'def transform : Pat<(sub W:$a, uimm5:$k), (W_WI W:$a, (negated imm:$k))>;',
    ['GIR_CustomOperandRenderer MI1.1, gi_negated']],
  ['complex', 'def complex : Pat<(i32 (sextloadi8 (addr X:$base, i64imm:$offset))), (W_XI X:$base, i64imm:$offset)>;',
    ['G_SEXTLOAD:', 'GIM_CheckMemorySizeEqualTo MI0, 1', 'GIM_CheckComplexPattern MI0.1, gi_addr, R0', 'GIR_ComplexRenderer R1, count 1']],
  ['narrow', 'def narrow : Pat<(truncstore W:$a, X:$p), (STORE W:$a, X:$p)>;',
    ['GIM_CheckType MI0.1, s64', 'GIM_CheckAtomicOrdering MI0, NotAtomic', 'GIM_CheckMemorySizeLessThanLLT MI0', 'memory of MI0']],
  ['lanes', 'def lanes : Pat<(v4i32 (zextloadvi16 X:$p)), (Q_X X:$p)>;', ['G_ZEXTLOAD:', 'GIM_CheckMemorySizeEqualTo MI0, 8']],
  ['atomic', 'def atomic : Pat<(atomic_load_sub_i32_acquire X:$p, W:$a), (W_XW X:$p, W:$a)>, Requires<[HasAtomics]>;',
    ['G_ATOMICRMW:', 'GIM_CheckLiteralInt MI0.3, 2', 'GIM_CheckAtomicOrdering MI0, Acquire,', 'GIM_CheckFeatures HasAtomics']],
  ['compare', 'def compare : Pat<(i32 (setult D:$a, D:$b)), (W_DD D:$a, D:$b)>;', ['G_FCMP:', 'GIM_CheckCmpPredicate MI0.1, FULT']],
  ['branch', 'def branch : Pat<(brcond (i32 (setlt W:$a, W:$b)), bb:$to), (BRANCH W:$a, W:$b, bb:$to)>;',
    ['G_ICMP ->', 'GIM_CheckCmpPredicate MI1.1, SLT', 'GIM_CheckIsSafeToFold MI1', 'GIR_Copy MI0.1']],
  ['variadic', 'def variadic : Pat<(v2i64 (build_vector X:$a, X:$b)), (Q_XX X:$a, X:$b)>;', ['GIM_CheckNumOperands MI0, 3']],
  ['element', 'def element : Pat<(i32 (extractelt Q:$a, (i64 imm:$k))), (W_QI Q:$a, imm:$k)>;', ['GIM_CheckType MI0.1, <4 x s32>']],
  ['views', 'def views : Pat<(i64 (zext W:$a)), (SUBREG_TO_REG (i64 0), (W_W W:$a), low32)>;',
    ['GIR_MakeTempReg R0, s32, W', 'GIR_BuildMI W_W', 'GIR_BuildRootMI SUBREG_TO_REG']],
  ['low', 'def low : Pat<(i32 (trunc X:$a)), (EXTRACT_SUBREG X:$a, low32)>;', ['GIR_ReplaceReg']],
  ['overloaded', 'def overloaded : Pat<(v4i32 (int_wide_dot Q:$a, Q:$b)), (Q_QQ Q:$a, Q:$b)>;',
    ['G_INTRINSIC:', 'GIM_CheckIntrinsicID MI0.1, int_wide_dot', 'GIM_CheckType MI0.2, <4 x s32>', 'GIM_CheckType MI0.3, <4 x s32>']],
  ['reading', 'def reading : Pat<(int_wide_peek X:$p, tuimm9:$k), (W_XI X:$p, timm:$k)>;',
    ['G_INTRINSIC_W_SIDE_EFFECTS:', 'GIM_CheckType MI0.2, s64', 'GIM_CheckIsImm MI0.3', 'GIM_CheckImmOperandPredicate MI0.3, tuimm9']],
  ['stacked', `${fragment('inner', 'load', 'let IsLoad = 1; let MinAlignment = 8; let GISelPredicateCode = [{ return a(MI); }];', 'a(N)')}
    ${fragment('outer', 'inner', 'let HasOneUse = 1; let AddressSpaces = [1, 4]; let GISelPredicateCode = [{ return b(MI); }];')}
    def stacked : Pat<(i64 (outer X:$p)), (X_X X:$p)>;`,
    ['GIM_CheckHasOneUse', 'Alignment MI0, 8', 'AddressSpace MI0, 1 or 4', 'CxxInsnPredicate MI0, inner', 'CxxInsnPredicate MI0, outer']],
];

// biome-ignore format: a table
const SKIPPED: [name: string, definitions: string, reason: string][] = [
  ['leaf', `def def32 : PatLeaf<(i32 W:$src)> { let GISelLeafPredicateCode = [{ return true; }]; }
    def leaf : Pat<(ctpop def32:$a), (W_W W:$a)>;`, "the GISelLeafPredicateCode of 'def32'"],
  ['operands', `${fragment('named', 'ctlz', 'let PredicateCodeUsesOperands = 1; let GISelPredicateCode = [{ return f(Operands); }];')}
    def operands : Pat<(named W:$a), (W_W W:$a)>;`, 'reads Operands'],
  ['indexed', `${fragment('bump', 'ld', 'let IsLoad = 1; let IsUnindexed = 0;')} def indexed : Pat<(i32 (bump X:$p)), (W_X X:$p)>;`,
    'indexed'],
  ['condition', `def cheap : PatLeaf<(SETEQ), [{ return f(N); }]>;
    def condition : Pat<(i32 (setcc W:$a, W:$b, cheap)), (W_WW W:$a, W:$b)>;`, 'on a condition code'],
  ['part', 'def part : Pat<(i32 (load (addr X:$base, uimm5:$offset))), (W_XI X:$base, imm:$offset)>;', "the ImmediateCode of 'uimm5'"],
  ['matcher', 'def matcher : Pat<(i32 (load dag_addr:$p)), (W_XI dag_addr:$p)>;', 'has no GIComplexPatternEquiv'],
  ['renderer', 'def renderer : Pat<(or W:$a, imm:$k), (W_WI W:$a, (dag_negated imm:$k))>;', 'has no GISDNodeXFormEquiv'],
  ['high', 'def high : Pat<(i32 (fp_to_sint D:$a)), (EXTRACT_SUBREG D:$a, high32)>;', "cannot build 'EXTRACT_SUBREG'"],
  ['converting', 'def converting : Pat<(f64 (extloadf32 X:$p)), (D_X X:$p)>;', 'floating-point formats'],
  ['custom', 'def mix : SDNode<"WideISD::MIX", SDTIntUnaryOp>; def custom : Pat<(mix W:$a), (W_W W:$a)>;',
    'no generic instruction'],
  ['either', 'def either : Pat<(any_fadd D:$a, D:$b), (D_DD D:$a, D:$b)>;', 'G_STRICT_FADD'],
];

describe.skipIf(!existsSync(`${INCLUDE}/llvm/Target/Target.td`))("against LLVM's Target.td", () => {
  let imported: ReturnType<typeof importRules> | undefined;
  function outcome(name: string) {
    const bytes = Buffer.from(TARGET + [...IMPORTED, ...SKIPPED].map(([, definitions]) => definitions).join('\n'));
    imported ??= importRules(parseTableGen({ source: { name: 'wide.td', bytes }, readFile: (path) => readFileSync(join(INCLUDE, path)) }));
    const rules = imported.rules.filter(({ pattern }) => pattern.name === name);
    const reasons = imported.skipped.filter(({ pattern }) => pattern.name === name).map(({ reason }) => reason);
    return { rules, reasons, listing: printTable(new MatchTable(rules, { optimize: false, countsRules: false }), []) };
  }

  test.for(IMPORTED)('imports %s', ([name, , lines]) => {
    const { reasons, listing } = outcome(name);
    expect(reasons).toEqual([]);
    for (const line of lines) expect(listing).toContain(line);
  });

  test.for(SKIPPED)('skips %s', ([name, , reason]) => {
    const { reasons, rules } = outcome(name);
    expect(reasons).toEqual([expect.stringContaining(reason)]);
    // Of the two alternatives in `any_fadd`, one is imported.
    expect(rules).toHaveLength(name === 'either' ? 1 : 0);
  });

  test('the command honours its flags', () => {
    const file = scratchFile(
      'flags.td',
      `${TARGET}def : Pat<(add W:$a, uimm5:$k), (W_WI W:$a, imm:$k)>;
      def : Pat<(add W:$a, (i32 -1)), (W_W W:$a)>;
      def : Pat<(i32 tuimm9:$k), (X_I timm:$k)>;`,
    );
    const tblgen = (...flags: string[]) => run([...TINSEL, 'tblgen', '-gen-global-isel', '-I', INCLUDE, file, ...flags]);
    const [plain, flagged] = [tblgen(), tblgen('-optimize-match-table=false', '-warn-on-skipped-patterns')];
    expect(plain.stdout.match(/GIM_SwitchOpcode MI0\.2/g)).toHaveLength(1);
    expect(flagged.stdout.match(/GIM_SwitchOpcode MI0\.2/g)).toHaveLength(2);
    expect(plain.stderr).toBe('');
    expect(flagged.stderr).toMatch(/flags\.td:\d+:\d+: warning: Skipped pattern: a timm .* never put in a register/);
  });
});
