/** Translates the `llvm.x86` intrinsics. Nearly all are one instruction, whose sources are the arguments in order. */

import { buildIntrinsic } from '../../codegen/translate/intrinsic-instructions.ts';
import type { TranslationRules } from '../../codegen/translate/rules.ts';
import type { FeatureSet } from '../../mc/features.ts';
import { NO_CLASS } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import { Op, Predicate } from '../../mir/opcodes.ts';
import { NO_REG, type Operand, type Reg, smallImm } from '../../mir/operands.ts';
import { elementType, Type } from '../../mir/types.ts';
import { byHalves } from './avx-intrinsics.ts';
import { Condition } from './conditions.ts';
import { Feature } from './generated/features.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { physical } from './registers.ts';
import { flagAsNumber, stateIntrinsic } from './state-intrinsics.ts';
import { compareStrings, STRING_COMPARISON } from './string-intrinsics.ts';

type Instructions = Readonly<Record<string, X86>>;

/** By the first part of the name: the feature, and the instruction for each rest of the name. */
function families(): Readonly<Record<string, readonly [Feature, Instructions]>> {
  // biome-ignore format: a table
  return {
    sse: [Feature.SSE1, {
      'cmp.ps': X86.CMPPSrri, 'cmp.ss': X86.CMPSSrri_Int, 'movmsk.ps': X86.MOVMSKPSrr,
      'min.ps': X86.MINPSrr, 'min.ss': X86.MINSSrr_Int, 'max.ps': X86.MAXPSrr, 'max.ss': X86.MAXSSrr_Int,
      'rcp.ps': X86.RCPPSr, 'rcp.ss': X86.RCPSSr_Int, 'rsqrt.ps': X86.RSQRTPSr, 'rsqrt.ss': X86.RSQRTSSr_Int,
      cvtss2si: X86.CVTSS2SIrr, cvtss2si64: X86.CVTSS2SI64rr, cvttss2si: X86.CVTTSS2SIrr, cvttss2si64: X86.CVTTSS2SI64rr,
      sfence: X86.SFENCE, ldmxcsr: X86.LDMXCSR, stmxcsr: X86.STMXCSR,
    }],
    sse2: [Feature.SSE2, {
      'cmp.pd': X86.CMPPDrri, 'cmp.sd': X86.CMPSDrri_Int, 'movmsk.pd': X86.MOVMSKPDrr, 'pmovmskb.128': X86.PMOVMSKBrr,
      'min.pd': X86.MINPDrr, 'min.sd': X86.MINSDrr_Int, 'max.pd': X86.MAXPDrr, 'max.sd': X86.MAXSDrr_Int,
      cvtsd2si: X86.CVTSD2SIrr, cvtsd2si64: X86.CVTSD2SI64rr, cvttsd2si: X86.CVTTSD2SIrr, cvttsd2si64: X86.CVTTSD2SI64rr,
      cvtpd2dq: X86.CVTPD2DQrr, cvttpd2dq: X86.CVTTPD2DQrr, cvtps2dq: X86.CVTPS2DQrr, cvttps2dq: X86.CVTTPS2DQrr,
      cvtpd2ps: X86.CVTPD2PSrr, cvtsd2ss: X86.CVTSD2SSrr_Int,
      'packsswb.128': X86.PACKSSWBrr, 'packssdw.128': X86.PACKSSDWrr, 'packuswb.128': X86.PACKUSWBrr,
      'pavg.b': X86.PAVGBrr, 'pavg.w': X86.PAVGWrr, 'pmadd.wd': X86.PMADDWDrr, 'psad.bw': X86.PSADBWrr,
      'pmulh.w': X86.PMULHWrr, 'pmulhu.w': X86.PMULHUWrr,
      'psll.w': X86.PSLLWrr, 'psll.d': X86.PSLLDrr, 'psll.q': X86.PSLLQrr, 'psra.w': X86.PSRAWrr, 'psra.d': X86.PSRADrr,
      'psrl.w': X86.PSRLWrr, 'psrl.d': X86.PSRLDrr, 'psrl.q': X86.PSRLQrr,
      'pslli.w': X86.PSLLWri, 'pslli.d': X86.PSLLDri, 'pslli.q': X86.PSLLQri, 'psrai.w': X86.PSRAWri, 'psrai.d': X86.PSRADri,
      'psrli.w': X86.PSRLWri, 'psrli.d': X86.PSRLDri, 'psrli.q': X86.PSRLQri,
      pause: X86.PAUSE, lfence: X86.LFENCE, mfence: X86.MFENCE, clflush: X86.CLFLUSH, 'maskmov.dqu': X86.MASKMOVDQU,
    }],
    sse3: [Feature.SSE3, {
      'addsub.ps': X86.ADDSUBPSrr, 'addsub.pd': X86.ADDSUBPDrr, 'ldu.dq': X86.LDDQUrm,
      'hadd.ps': X86.HADDPSrr, 'hadd.pd': X86.HADDPDrr, 'hsub.ps': X86.HSUBPSrr, 'hsub.pd': X86.HSUBPDrr,
    }],
    ssse3: [Feature.SSSE3, {
      'phadd.w.128': X86.PHADDWrr, 'phadd.d.128': X86.PHADDDrr, 'phadd.sw.128': X86.PHADDSWrr,
      'phsub.w.128': X86.PHSUBWrr, 'phsub.d.128': X86.PHSUBDrr, 'phsub.sw.128': X86.PHSUBSWrr,
      'psign.b.128': X86.PSIGNBrr, 'psign.w.128': X86.PSIGNWrr, 'psign.d.128': X86.PSIGNDrr,
      'pmadd.ub.sw.128': X86.PMADDUBSWrr, 'pmul.hr.sw.128': X86.PMULHRSWrr, 'pshuf.b.128': X86.PSHUFBrr,
    }],
    sse41: [Feature.SSE41, {
      blendvps: X86.BLENDVPSrr0, blendvpd: X86.BLENDVPDrr0, pblendvb: X86.PBLENDVBrr0,
      dpps: X86.DPPSrri, dppd: X86.DPPDrri, insertps: X86.INSERTPSrri, mpsadbw: X86.MPSADBWrri,
      packusdw: X86.PACKUSDWrr, phminposuw: X86.PHMINPOSUWrr, ptestz: X86.PTESTrr, ptestc: X86.PTESTrr, ptestnzc: X86.PTESTrr,
      'round.ps': X86.ROUNDPSri, 'round.pd': X86.ROUNDPDri, 'round.ss': X86.ROUNDSSri_Int, 'round.sd': X86.ROUNDSDri_Int,
    }],
    bmi: [Feature.BMI, {
      'bextr.32': X86.BEXTR32rr, 'bextr.64': X86.BEXTR64rr, 'bzhi.32': X86.BZHI32rr, 'bzhi.64': X86.BZHI64rr,
      'pdep.32': X86.PDEP32rr, 'pdep.64': X86.PDEP64rr, 'pext.32': X86.PEXT32rr, 'pext.64': X86.PEXT64rr,
    }],
    sse42: [Feature.CRC32, {
      'crc32.32.8': X86.CRC32r32r8, 'crc32.32.16': X86.CRC32r32r16, 'crc32.32.32': X86.CRC32r32r32, 'crc32.64.64': X86.CRC32r64r64,
    }],
    aesni: [Feature.AES, {
      aesenc: X86.AESENCrr, aesenclast: X86.AESENCLASTrr, aesdec: X86.AESDECrr, aesdeclast: X86.AESDECLASTrr,
      aesimc: X86.AESIMCrr, aeskeygenassist: X86.AESKEYGENASSISTri,
    }],
    pclmul: [Feature.PCLMUL, { qdq: X86.PCLMULQDQrri }],
    sha: [Feature.SHA, {
      '1rnds4': X86.SHA1RNDS4rri, '1nexte': X86.SHA1NEXTErr, '1msg1': X86.SHA1MSG1rr, '1msg2': X86.SHA1MSG2rr,
      '256rnds2': X86.SHA256RNDS2rr0, '256msg1': X86.SHA256MSG1rr, '256msg2': X86.SHA256MSG2rr,
    }],
  };
}

const COMPARISONS: Readonly<Record<string, Predicate>> = {
  eq: Predicate.OEQ,
  lt: Predicate.OLT,
  le: Predicate.OLE,
  gt: Predicate.OGT,
  ge: Predicate.OGE,
  neq: Predicate.UNE,
};

/** By what follows `test` in the name. */
export const TEST_CONDITIONS: Readonly<Record<string, Condition>> = { z: Condition.E, c: Condition.B, nzc: Condition.A };

export function addressOperands(pointer: Reg): Operand[] {
  return [pointer, smallImm(1), NO_REG, smallImm(0), NO_REG];
}

export function x86Intrinsics(features: FeatureSet, pointerType: Type): TranslationRules['intrinsic'] {
  let table: ReturnType<typeof families> | undefined;
  const translate: TranslationRules['intrinsic'] = (builder, name, args, resultTypes) => {
    const [, family, rest] = /^x86\.(pclmul|sha|\w+(?=\.))\.?(.+)$/.exec(name) ?? [];
    if (family === 'addcarry' || family === 'subborrow') return withCarry(builder, family === 'addcarry' ? Op.G_UADDE : Op.G_USUBE, args);
    if (family === 'avx' || family === 'avx2' || /^(aes\w+|qdq)\.256$/.test(rest))
      return byHalves(builder, rest, args, resultTypes, translate);
    table ??= families();
    if (!Object.hasOwn(table, family)) return stateIntrinsic(builder, name, args, pointerType);
    const [feature, instructions] = table[family];
    const comparison = /^u?comi(eq|lt|le|gt|ge|neq)\.s[sd]$/.exec(rest);
    if (comparison && args.length === 2 && args.every((arg) => builder.fn.type(arg) === (family === 'sse' ? Type.V4F32 : Type.V2F64)))
      return [compareLowLanes(builder, COMPARISONS[comparison[1]], args)];
    const comparesStrings = family === 'sse42' && STRING_COMPARISON.test(rest);
    if (!comparesStrings && !Object.hasOwn(instructions, rest)) return undefined;
    if (!features.has(comparesStrings ? Feature.SSE42 : /^(bzhi|pdep|pext)\./.test(rest) ? Feature.BMI2 : feature))
      throw builder.fn.error(`llvm.${name} needs a feature that this function's processor lacks`);
    if (comparesStrings) return compareStrings(builder, rest, args);
    if (pointerType !== Type.S64 && resultTypes.includes(Type.S64)) throw builder.fn.error(`llvm.${name} needs 64-bit mode`);

    const opcode = instructions[rest];
    const inRegister = (reg: X86Reg): readonly Operand[] => {
      builder.copy(physical(reg), args[2]);
      return args.slice(0, 2);
    };
    switch (opcode) {
      case X86.LDMXCSR:
      case X86.STMXCSR:
      case X86.CLFLUSH:
      case X86.LDDQUrm:
        return buildIntrinsic(builder, opcode, resultTypes, addressOperands(args[0]));
      case X86.MASKMOVDQU:
        return buildIntrinsic(builder, opcode, resultTypes, inRegister(pointerType === Type.S64 ? X86Reg.RDI : X86Reg.EDI));
      case X86.BLENDVPSrr0:
      case X86.BLENDVPDrr0:
      case X86.PBLENDVBrr0:
      case X86.SHA256RNDS2rr0:
        return buildIntrinsic(builder, opcode, resultTypes, inRegister(X86Reg.XMM0));
      case X86.RCPSSr_Int:
      case X86.RSQRTSSr_Int:
        return buildIntrinsic(builder, opcode, resultTypes, [args[0], args[0]]);
      case X86.PTESTrr:
        return buildIntrinsic(builder, opcode, [], args) && [flagAsNumber(builder, TEST_CONDITIONS[rest.replace('ptest', '')])];
    }

    const { fn } = builder;
    if (/^ps..i\./.test(rest) && args.length === 2) {
      const count = fn.constantValue(args[1]);
      if (!Number.isNaN(count)) return buildIntrinsic(builder, opcode, resultTypes, [args[0], smallImm(Math.min(count >>> 0, 255))]);
      const inVector = builder.cast(X86.MOVDI2PDIrr, Type.V4S32, args[1]);
      return buildIntrinsic(builder, instructions[rest.replace('i.', '.')], resultTypes, [args[0], inVector]);
    }
    const isImmediate = (index: number): boolean => fn.machine.instructions.operandClass(opcode, resultTypes.length + index) === NO_CLASS;
    if (args.some((arg, index) => isImmediate(index) && Number.isNaN(fn.constantValue(arg)))) return undefined;
    const sources = args.map((arg, index) => (isImmediate(index) ? smallImm(fn.constantValue(arg) & 0xff) : arg));
    return buildIntrinsic(builder, opcode, resultTypes, sources);
  };
  return translate;
}

function withCarry(builder: Builder, opcode: Op, args: readonly Reg[]): Reg[] | undefined {
  const { fn } = builder;
  if (args.length !== 3 || fn.type(args[0]) !== Type.S8 || fn.type(args[1]) !== fn.type(args[2])) return undefined;
  const carryIn = builder.compare(Predicate.NE, args[0], builder.constant(Type.S8, 0));
  const value = fn.newReg(fn.type(args[1]));
  const carryOut = fn.newReg(Type.S1);
  builder.start(opcode, 2).add(value).add(carryOut).add(args[1]).add(args[2]).add(carryIn);
  return [builder.cast(Op.G_ZEXT, Type.S8, carryOut), value];
}

function compareLowLanes(builder: Builder, predicate: Predicate, vectors: readonly Reg[]): Reg {
  const [a, b] = vectors.map((vector) => {
    const index = builder.constant(Type.S32, 0);
    const lane = builder.cast(Op.G_EXTRACT_VECTOR_ELT, elementType(builder.fn.type(vector)), vector);
    builder.add(index);
    return lane;
  });
  return builder.cast(Op.G_ZEXT, Type.S32, builder.compare(predicate, a, b));
}
