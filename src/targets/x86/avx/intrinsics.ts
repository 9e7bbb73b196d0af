/** Translates masked accesses, and the intrinsics of AVX, AVX2, F16C and FMA. */
import { buildIntrinsic } from '../../../codegen/translate/intrinsic-instructions.ts';
import type { TranslationRules } from '../../../codegen/translate/rules.ts';
import { NO_CLASS } from '../../../mc/registers.ts';
import type { Builder } from '../../../mir/builder.ts';
import { Op } from '../../../mir/opcodes.ts';
import { type Reg, smallImm } from '../../../mir/operands.ts';
import { asInteger, elementBits, isVector, sizeInBits, type Type } from '../../../mir/types.ts';
import { counterpartOf } from '../avx-intrinsics.ts';
import { Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { addressOperands, TEST_CONDITIONS } from '../intrinsics.ts';
import { flagAsNumber } from '../state-intrinsics.ts';
import type { X86Subtarget } from '../subtarget.ts';
import { gatherLanes } from './gathers.ts';
import { longTwin, NO_TWIN } from './twins.ts';

const FEATURES: Readonly<Record<string, Feature>> = { avx: Feature.AVX, avx2: Feature.AVX2, fma: Feature.FMA, vcvtps2ph: Feature.F16C };

/** By the name without `.256`. The sources are the arguments in order, and 256 bits among the types choose the long form. */
// biome-ignore format: a table
const INSTRUCTIONS: ReadonlyMap<string, X86> = new Map(Object.entries({
  'avx.cmp.ps': X86.CMPPSrri, 'avx.cmp.pd': X86.CMPPDrri, 'avx.blendv.ps': X86.VBLENDVPSrrr, 'avx.blendv.pd': X86.VBLENDVPDrrr,
  'avx.vpermilvar.ps': X86.VPERMILPSrr, 'avx.vpermilvar.pd': X86.VPERMILPDrr,
  'avx.cvt.pd2.ps': X86.CVTPD2PSrr, 'avx.cvt.pd2dq': X86.CVTPD2DQrr, 'avx.cvtt.pd2dq': X86.CVTTPD2DQrr,
  'avx2.pblendvb': X86.VPBLENDVBrrr, 'avx2.mpsadbw': X86.MPSADBWrri, 'avx2.psrav.d': X86.VPSRAVDrr,
  'avx2.psllv.d': X86.VPSLLVDrr, 'avx2.psllv.q': X86.VPSLLVQrr, 'avx2.psrlv.d': X86.VPSRLVDrr, 'avx2.psrlv.q': X86.VPSRLVQrr,
  'fma.vfmaddsub.ps': X86.VFMADDSUB213PSr, 'fma.vfmaddsub.pd': X86.VFMADDSUB213PDr,
  'vcvtps2ph.128': X86.VCVTPS2PHrri, 'vcvtps2ph.256': X86.VCVTPS2PHYrri,
}));

const TESTS: Readonly<Record<string, X86>> = { '': X86.PTESTrr, '.ps': X86.VTESTPSrr, '.pd': X86.VTESTPDrr };

export function avxTranslation({
  translation,
  features,
}: X86Subtarget): Pick<TranslationRules, 'intrinsic' | 'maskedLoad' | 'maskedStore'> {
  return {
    intrinsic(builder, name, args, resultTypes) {
      const [, family, rest] = /^x86\.(avx2?|fma|vcvtps2ph)\.(.+)$/.exec(name) ?? [];
      if (!family || !features.has(FEATURES[family])) return translation.intrinsic(builder, name, args, resultTypes);
      const own = ownIntrinsic(builder, `${family}.${rest.replace(/\.256$/, '')}`, args, resultTypes);
      const counterpart = counterpartOf(rest);
      if (own || !counterpart) return own ?? translation.intrinsic(builder, name, args, resultTypes);

      const { fn } = builder;
      const results = translation.intrinsic(builder, counterpart, args, resultTypes);
      if (!results || sizeInBits(fn.type(args[0])) !== 256 || longTwin(fn.opcode(builder.last)) === NO_TWIN) return undefined;
      fn.setOpcode(builder.last, longTwin(fn.opcode(builder.last)));
      return results;
    },

    maskedLoad: (builder, type, address, mask) =>
      isMaskable(type) ? loadMasked(builder, type, address, builder.cast(Op.G_SEXT, asInteger(type), mask)) : undefined,

    maskedStore(builder, value, address, mask) {
      const type = builder.fn.type(value);
      if (isMaskable(type)) storeMasked(builder, value, address, builder.cast(Op.G_SEXT, asInteger(type), mask));
      return isMaskable(type);
    },
  };
}

function ownIntrinsic(builder: Builder, name: string, args: readonly Reg[], resultTypes: readonly Type[]): Reg[] | undefined {
  const { fn } = builder;
  const isWide = [...resultTypes, ...args.map((arg) => fn.type(arg))].some((type) => sizeInBits(type) === 256);
  const sized = (opcode: X86): X86 => (isWide && opcode !== X86.VCVTPS2PHYrri ? longTwin(opcode) : opcode);
  const listed = INSTRUCTIONS.get(name);
  if (listed !== undefined) {
    const opcode = sized(listed);
    const last = args[args.length - 1];
    if (fn.machine.instructions.operandClass(opcode, args.length) !== NO_CLASS) return buildIntrinsic(builder, opcode, resultTypes, args);
    if (args.length === 0 || Number.isNaN(fn.constantValue(last))) return undefined;
    return buildIntrinsic(builder, opcode, resultTypes, [...args.slice(0, -1), smallImm(fn.constantValue(last) & 0xff)]);
  }
  if (/^avx2\.gather\.[dq]\.([dq]|p[sd])$/.test(name)) return gatherLanes(builder, args);
  if (/^avx2\.perm(d|ps)$/.test(name))
    return buildIntrinsic(builder, name.endsWith('d') ? X86.VPERMDYrr : X86.VPERMPSYrr, resultTypes, [...args].reverse());
  if (/^avx\.vzero(upper|all)$/.test(name))
    return buildIntrinsic(builder, name.endsWith('all') ? X86.VZEROALL : X86.VZEROUPPER_Int, resultTypes, args);
  if (name === 'avx.ldu.dq' && args.length === 1) return buildIntrinsic(builder, X86.VLDDQUYrm, resultTypes, addressOperands(args[0]));
  if (/^avx2?\.maskload\./.test(name) && args.length === 2 && resultTypes.length === 1 && isMaskable(resultTypes[0]))
    return [loadMasked(builder, resultTypes[0], args[0], args[1])];
  if (/^avx2?\.maskstore\./.test(name) && args.length === 3 && resultTypes.length === 0 && isMaskable(fn.type(args[2]))) {
    storeMasked(builder, args[2], args[0], args[1]);
    return [];
  }
  const [, condition, lanes] = /^avx\.[pv]test(z|c|nzc)(\.p[sd]|)$/.exec(name) ?? [];
  if (!condition || resultTypes.length !== 1 || !buildIntrinsic(builder, sized(TESTS[lanes]), [], args)) return undefined;
  return [flagAsNumber(builder, TEST_CONDITIONS[condition])];
}

function isMaskable(type: Type): boolean {
  return isVector(type) && [128, 256].includes(sizeInBits(type)) && [32, 64].includes(elementBits(type));
}

function maskedMove(type: Type, ofDwords: X86, ofQwords: X86): X86 {
  const opcode = elementBits(type) === 32 ? ofDwords : ofQwords;
  return sizeInBits(type) === 256 ? longTwin(opcode) : opcode;
}

/** A lane is on if the top bit of its mask is set. */
function loadMasked(builder: Builder, type: Type, address: Reg, mask: Reg): Reg {
  const opcode = maskedMove(type, X86.VMASKMOVPSrm, X86.VMASKMOVPDrm);
  return (buildIntrinsic(builder, opcode, [type], [mask, ...addressOperands(address)]) as Reg[])[0];
}

function storeMasked(builder: Builder, value: Reg, address: Reg, mask: Reg): void {
  const opcode = maskedMove(builder.fn.type(value), X86.VMASKMOVPSmr, X86.VMASKMOVPDmr);
  buildIntrinsic(builder, opcode, [], [...addressOperands(address), mask, value]);
}
