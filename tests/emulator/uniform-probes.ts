/**
 * Rewrites IR so that it traps if a value that the uniformity analysis calls uniform differs between the active lanes.
 * Each such value passes through inline assembly with a vector result. So the compiler cannot take it, or anything computed from
 * it, as uniform by an analysis of its own, which would hide a mistake.
 */
import { uniformity } from '../../src/api/index.ts';
import { Body } from '../../src/ir/body.ts';
import { readModule } from '../../src/ir/read.ts';

const PROBE = String.raw`s_nop 4\0Av_readfirstlane_b32 vcc_lo, $0\0As_nop 1\0Av_cmp_ne_u32 vcc, vcc_lo, $0\0As_cbranch_vccz 1\0As_trap 2`;

/** The lines that define `name` from `name.raw`, a word at a time. */
function probe(name: string, type: string, bits: number): string[] {
  const words = Math.ceil(bits / 32);
  const [exact, wide, vector] = [`i${bits}`, `i${32 * words}`, `<${words} x i32>`];
  const isPointer = type.startsWith('ptr');
  const lines = [
    `${name}.bits = ${isPointer ? 'ptrtoint' : 'bitcast'} ${type} ${name}.raw to ${exact}`,
    `${name}.frozen = freeze ${exact} ${name}.bits`,
    `${name}.wide = ${exact === wide ? 'bitcast' : 'zext'} ${exact} ${name}.frozen to ${wide}`,
    `${name}.all0 = bitcast ${wide} ${name}.wide to ${vector}`,
  ];
  for (let n = 0; n < words; n++) {
    lines.push(
      `${name}.in${n} = extractelement ${vector} ${name}.all0, i32 ${n}`,
      `${name}.out${n} = call i32 asm sideeffect "${PROBE}", "=v,0,~{vcc}"(i32 ${name}.in${n}) convergent`,
      `${name}.all${n + 1} = insertelement ${vector} ${name}.all${n}, i32 ${name}.out${n}, i32 ${n}`,
    );
  }
  return [
    ...lines,
    `${name}.joined = bitcast ${vector} ${name}.all${words} to ${wide}`,
    `${name}.cut = ${exact === wide ? 'bitcast' : 'trunc'} ${wide} ${name}.joined to ${exact}`,
    `${name} = ${isPointer ? 'inttoptr' : 'bitcast'} ${exact} ${name}.cut to ${type}`,
  ];
}

/** `ir` is as `opt -passes=instnamer` prints it. `alsoUniform` names values to probe whatever the analysis says. */
export function withUniformProbes(source: string, alsoUniform: readonly string[] = []): { ir: string; probes: number } {
  // An element that the program leaves undefined may hold anything in any lane, so it gets a value first.
  const ir = source.replace(/= (insertelement|shufflevector) .*/g, (line) => line.replace(/ (poison|undef)\b/g, ' zeroinitializer'));
  const module = readModule({ name: 'kernels.ll', bytes: new TextEncoder().encode(ir) });
  const { types } = module;
  const body = new Body(module);
  const reports = uniformity(ir);
  let probes = 0;
  const probed = ir.replace(/^(define .*?@([\w.]+)\(.*\n.*\n)([\s\S]*?)^\}/gm, (_, head, name, text) => {
    module.loadBody(module.global(name), body);
    const divergent = new Set(reports.find((report) => report.name === name).divergent.filter((value) => !alsoUniform.includes(value)));
    const pending = new Map();
    for (let value = 0; value < body.valueCount; value++) {
      const type = body.type(value);
      const text = types.format(type);
      if (!/^(<\d+ x )?(i\d+|half|float|double)|^ptr/.test(text) || divergent.has(`%${body.names.valueName(value)}`)) continue;
      const bits = types.isPointer(type)
        ? /\([35]\)/.test(text)
          ? 32
          : 64
        : (types.isVector(type) ? types.lanes(type) : 1) * types.bits(types.scalar(type));
      pending.set(`%${body.names.valueName(value)}`, probe(`%${body.names.valueName(value)}`, text, bits));
    }
    // Probes wait until after a block's phis.
    const waiting = [];
    const rename = (value) => {
      if (!pending.has(value)) return value;
      probes++;
      waiting.push(...pending.get(value));
      return `${value}.raw`;
    };
    const start = head.replace(/%[\w.]+/g, rename);
    const lines = text.split('\n').flatMap((line) => {
      const before = / = (phi|alloca) /.test(line) ? [] : waiting.splice(0);
      return [...before, / = alloca /.test(line) ? line : line.replace(/(?<=^ {2})%[\w.]+(?= = )/, rename)];
    });
    return `${start}${lines.join('\n')}}`;
  });
  return { ir: probed, probes };
}
