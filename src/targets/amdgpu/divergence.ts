/** Where divergence starts on AMDGPU, and what ends it. */
import { type DivergenceRules, Variance } from '../../analysis/uniformity/rules.ts';

const FLAT = 0;
const PRIVATE = 5;

const UNIFORM_INTRINSICS =
  /^amdgcn\.(readfirstlane|readlane|ballot|icmp|fcmp|if\.break|wave\.reduce|s\.(getpc|getreg|memtime|memrealtime))(\.|$)/;
const DIVERGENT_INTRINSICS = new RegExp(
  '^r600\\.read\\.tidig|^amdgcn\\.(workitem\\.id|mbcnt|writelane|inverse\\.ballot|interp|lds\\.(param|direct)|ps\\.live|live\\.mask|set\\.inactive|dead|' +
    'init\\.whole\\.wave|mov\\.dpp8?|update\\.dpp|permlane\\w*|ds\\.(swizzle|b?permute|append|consume|ordered|f(add|min|max))|' +
    '\\w+\\.(read|load)\\.tr\\d*|mfma|smfmac|wmma|swmmac|if|else|loop|([\\w.]+\\.)?atomic)(\\.|$)',
);
const DIVERGENT_INSTRUCTIONS =
  /^(V_(MBCNT|WRITELANE|S?MFMA|PERMLANE)|DS_(SWIZZLE|B?PERMUTE|READ_ADDTID)|(FLAT|SCRATCH)_LOAD)|_ATOMIC_|_RTN_|_DPP/i;

export const DIVERGENCE: DivergenceRules = {
  isPerLaneMemory: (addressSpace) => addressSpace === FLAT || addressSpace === PRIVATE,
  isPerLaneRegister: (name) => /^[va](gpr)?[\d[_]/i.test(name),
  maskBank: 'vcc',
  readsMask: (name) => /^V_(CNDMASK|ADDC|SUBB|DIV_FMAS)/i.test(name),
  intrinsic(name) {
    if (UNIFORM_INTRINSICS.test(name)) return Variance.Uniform;
    return DIVERGENT_INTRINSICS.test(name) ? Variance.Divergent : Variance.Inherited;
  },
  instruction(name) {
    if (/^V_READ(FIRST)?LANE/i.test(name)) return Variance.Uniform;
    return DIVERGENT_INSTRUCTIONS.test(name) ? Variance.Divergent : Variance.Inherited;
  },
};
