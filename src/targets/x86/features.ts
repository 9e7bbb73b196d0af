/** Works out a subtarget's features from its processor and a string of changes, and refuses what the compiler cannot honour. */
import { FeatureSet } from '../../mc/features.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { FEATURE_TABLES, Feature } from './generated/features.ts';

/** Extensions that the compiler never uses unasked, and advice on tuning. Code is correct with or without them. */
const WITHOUT_EFFECT =
  '3dnowa?|64bit|amx-.+|avx(10|512|ifma|neconvert|vnni).*|ccmp|cf|cldemote|clflushopt|clwb|clzero|cmpccxadd|egpr|enqcmd|ermsb|' +
  'evex512|fsgsbase|fsrm|gfni|hreset|invpcid|(wide)?kl|lwp|movdir64b|movdiri|movrs|mwaitx|ndd|nf|nopl|pconfig|pku|ppx|prefetchi|' +
  'prefetchwt1|ptwrite|push2pop2|raoint|rdpid|rdpru|rdrnd|rdseed|rtm|serialize|sgx|sha512|shstk|sm[34]|tbm|tsxldtrk|uintr|usermsr|' +
  'vaes|vpclmulqdq|vzeroupper|waitpkg|wbnoinvd|xop|xsave(c|opt|s)|zu|(branch|macro)fusion|' +
  '(allow|branch|false-deps|fast|faster|idivl|idivq|inline-asm|lea|no-bypass|pad|prefer|sbb|slow|sse-unaligned|tuning|use)-.+';

export function x86Features(is64Bit: boolean, cpu: string, changes: string): FeatureSet {
  const features = new FeatureSet(FEATURE_TABLES);
  if (!features.addProcessor(cpu === '' || cpu === 'generic' ? 'x86-64' : cpu)) {
    throw new CompileError(`unknown processor '${cpu}'; the choices include x86-64, x86-64-v2, x86-64-v3, skylake and znver3`);
  }
  if (is64Bit) for (const feature of [Feature.Mode64, Feature.SSE2]) features.enable(feature);
  for (const name of features.apply(changes)) {
    if (!new RegExp(`^(${WITHOUT_EFFECT})$`).test(name)) throw new CompileError(`unknown or unsupported feature '${name}'`);
  }
  // Every processor with SSE2 has conditional moves.
  features.enable(Feature.CMOV);
  if (features.has(Feature.Mode64) !== is64Bit) throw new CompileError("the triple chooses the mode, not the feature '64bit-mode'");
  if (!features.has(Feature.SSE2) || !features.has(Feature.X87) || features.has(Feature.SoftFloat)) {
    throw new CompileError(`code without SSE2 or x87 floating point is not supported${is64Bit ? '' : '; ask for pentium4 or later'}`);
  }
  return features;
}
