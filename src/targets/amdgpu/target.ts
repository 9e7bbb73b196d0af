/** Puts together AMDGPU's rules for each stage. */
import type { AllocationRules } from '../../codegen/allocate/rules.ts';
import { JumpTableKind } from '../../codegen/emit/output.ts';
import type { CodegenOptions } from '../../codegen/options.ts';
import type { Target } from '../../codegen/target.ts';
import { FIRST_TARGET_OPCODE, InstructionInfo } from '../../mc/instructions.ts';
import { RegisterInfo } from '../../mc/registers.ts';
import type { Reg } from '../../mir/operands.ts';
import { Type } from '../../mir/types.ts';
import { gpuAsmConstraints } from './asm-constraints.ts';
import { GPU_BRANCHES, reachFarTargets } from './branches.ts';
import { gpuCallRules, gpuClobberSets } from './calling-conventions.ts';
import { GpuCombiner } from './combine/combiner.ts';
import { GpuFrames, reservedForScalars } from './frames.ts';
import { Feature } from './generated/features.ts';
import { INSTRUCTION_TABLES } from './generated/instructions.ts';
import { AmdgpuReg, REGISTER_TABLES } from './generated/registers.ts';
import { createAmdgpuAssembly } from './inline-assembly.ts';
import { codeObjectOutput } from './kernels/code-object.ts';
import { gpuLegality } from './legalize/rules.ts';
import { AmdgpuBackend } from './mc/backend.ts';
import { Accept } from './mc/forms.ts';
import { findGpu } from './mc/gpu.ts';
import { operandAt } from './mc/units.ts';
import { AccessMerger } from './merge.ts';
import { gpuPeephole } from './peephole.ts';
import { earlyExpansion, expandPseudo } from './pseudos.ts';
import { isAccumulator, LANE_BANKS } from './registers.ts';
import { Scheduler } from './schedule.ts';
import { gpuSelection } from './select/hooks.ts';
import type { GpuSubtarget } from './subtarget.ts';
import { GpuTranslation, isKernel, SYNC_SCOPES } from './translate/hooks.ts';
import { TupleSimplifier } from './tuples.ts';
import { WaitInsertion } from './waits/counters.ts';
import { WaitStateInsertion } from './waits/states.ts';
import { Linearizer } from './waves/linearizer.ts';
import { writeThrough } from './write-through.ts';

const DATA_LAYOUT =
  'e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-' +
  'v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9';

function gpuAllocation(): AllocationRules {
  return {
    hasManyRegisters: true,
    hasCostlyBlocks: true,
    hasTuples: true,
    waves: {
      laneBanks: LANE_BANKS,
      standIns: [AmdgpuReg.EXEC_LO, AmdgpuReg.EXEC_HI] as number[] as [Reg, Reg],
      reserved: reservedForScalars(),
      createLinearizer: (context) => new Linearizer(context),
    },
    widestClass: (_, regClass) => regClass,
  };
}

function createAmdgpuTarget(triple: string): Target {
  const registers = new RegisterInfo(REGISTER_TABLES);
  const instructions = new InstructionInfo(INSTRUCTION_TABLES);
  const shared = {
    registers,
    instructions,
    clobberSets: gpuClobberSets(registers),
    hasOpenSources: true,
    alsoAccepts(opcode, index, reg) {
      const operand = opcode >= FIRST_TARGET_OPCODE && isAccumulator(reg) ? operandAt(opcode, index) : undefined;
      return operand !== undefined && (operand.accepts & Accept.Agpr) !== 0 && operand.dwords === registers.tables.units[reg].length;
    },
    pointerType: Type.S64,
    stackAddressType: Type.S32,
    translation: {
      ...gpuAsmConstraints(registers),
      intrinsic: () => undefined,
      createHooks: (context, values) => new GpuTranslation(context, values),
      syncScopes: SYNC_SCOPES,
      lacksJumpTables: true,
    },
    legality: gpuLegality(),
    selection: gpuSelection(),
    allocation: gpuAllocation(),
    frames: new GpuFrames(),
    branches: GPU_BRANCHES,
    emission: { jumpTableKind: JumpTableKind.Relative, expandPseudo },
    peephole: gpuPeephole,
    passes: {
      combiner: (context) => new GpuCombiner(context),
      'merge-accesses': (context) => new AccessMerger(context),
      'simplify-tuples': (context) => new TupleSimplifier(context),
      schedule: (context) => new Scheduler(context),
      'expand-pseudos': earlyExpansion,
      'write-through': (context) => ({ run: () => writeThrough(context) }),
      waits: (context) => new WaitInsertion(context),
      'far-branches': ({ builder }) => ({ run: () => reachFarTargets(builder) }),
      hazards: (context) => new WaitStateInsertion(context),
    },
  } satisfies Partial<GpuSubtarget>;

  function createSubtarget(cpu: string, features: string, options: CodegenOptions): GpuSubtarget {
    const gpu = findGpu(cpu || 'gfx942', features);
    const has = (feature: Feature): boolean => gpu.features.has(feature);
    let refusal = has(Feature.GFX940) ? '' : `Tinsel generates code for gfx940, gfx941 and gfx942, but not for ${cpu}`;
    if (has(Feature.TgSplit) || has(Feature.Wave32))
      refusal ||= `the feature '${has(Feature.TgSplit) ? 'tgsplit' : 'wavefrontsize32'}' is not supported`;
    return { ...shared, options, gpu, refusal, calls: gpuCallRules(!has(Feature.GFX6) && !has(Feature.GFX7)) };
  }

  return {
    triple,
    dataLayout: DATA_LAYOUT,
    backend: new AmdgpuBackend(findGpu('gfx942', '')),
    compilesLast: isKernel,
    createAssembly: (host) => createAmdgpuAssembly(host),
    launchedOutput: codeObjectOutput,
    createSubtarget,
  };
}

export function findAmdgpuTarget(triple: string): Target | undefined {
  return /^amdgcn-(amd|unknown)?-amdhsa(-(opencl|unknown)?)?$/.test(triple) ? createAmdgpuTarget(triple) : undefined;
}
