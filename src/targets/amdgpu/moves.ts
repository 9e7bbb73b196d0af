/** Moves between physical registers of any bank and width. None of them changes SCC. */

import type { RegClass } from '../../mc/registers.ts';
import type { Builder } from '../../mir/builder.ts';
import type { Reg } from '../../mir/operands.ts';
import { emit } from './build.ts';
import { Amdgpu } from './generated/instructions.ts';
import { AmdgpuClass, AmdgpuReg } from './generated/registers.ts';
import { isAccumulator, isInLanes, SCRATCH, VECTOR_PAIR, wordsOf } from './registers.ts';

const SCALAR_OPERAND = AmdgpuClass.SReg_64 as number as RegClass;

function moveOpcode({ fn }: Builder, to: Reg, from: Reg): Amdgpu {
  if (isAccumulator(to)) return isAccumulator(from) ? Amdgpu.V_ACCVGPR_MOV_B32 : Amdgpu.V_ACCVGPR_WRITE_B32;
  if (isAccumulator(from)) return Amdgpu.V_ACCVGPR_READ_B32;
  if (isInLanes(fn, to)) return Amdgpu.V_MOV_B32_e32;
  return isInLanes(fn, from) ? Amdgpu.V_READFIRSTLANE_B32 : Amdgpu.S_MOV_B32;
}

/** The pair that starts with the word `low`, if one move can take it. */
function pairAt({ fn }: Builder, low: Reg): Reg {
  return fn.machine.registers.view(low, isInLanes(fn, low) ? VECTOR_PAIR : SCALAR_OPERAND);
}

/** Gives each word of `targets` the value that the same word of `sources` has now. */
export function moveWords(builder: Builder, targets: readonly Reg[], sources: readonly Reg[]): void {
  const { fn } = builder;
  const moves = targets.map((to, i) => ({ to, from: sources[i] })).filter(({ to, from }) => to !== from);
  const isReady = (index: number): boolean => !moves.some(({ from }) => from === moves[index].to);
  while (moves.length > 0) {
    const index = moves.findIndex((_, at) => isReady(at));
    const { to, from } = moves[Math.max(index, 0)];
    if (index < 0) {
      // Only cycles are left.
      if (isInLanes(fn, to)) emit(builder, Amdgpu.V_SWAP_B32, moves.shift()?.to as Reg, from);
      else emit(builder, Amdgpu.S_MOV_B32, SCRATCH, to);
      for (const move of moves) if (move.from === to) move.from = isInLanes(fn, to) ? from : SCRATCH;
      moves.splice(0, moves.length, ...moves.filter((move) => move.to !== move.from));
      continue;
    }
    const next = moves[index + 1];
    const isPair = next?.to === to + 1 && next.from === from + 1 && isReady(index + 1) && (isInLanes(fn, to) || !isInLanes(fn, from));
    const [wideTo, wideFrom] = isPair ? [pairAt(builder, to), pairAt(builder, from)] : [];
    if (wideTo && wideFrom) emit(builder, isInLanes(fn, to) ? Amdgpu.V_MOV_B64_e32 : Amdgpu.S_MOV_B64, wideTo, wideFrom);
    else emit(builder, moveOpcode(builder, to, from), to, from);
    moves.splice(index, wideTo && wideFrom ? 2 : 1);
  }
}

export function emitCopy(builder: Builder, to: Reg, from: Reg): void {
  const { fn } = builder;
  if (from === (AmdgpuReg.SRC_SHARED_BASE as number) || from === (AmdgpuReg.SRC_PRIVATE_BASE as number)) {
    emit(builder, isInLanes(fn, to) ? Amdgpu.V_MOV_B64_e32 : Amdgpu.S_MOV_B64, to, from);
    return;
  }
  const { unitStart } = fn.machine.registers;
  if (unitStart[to + 1] - unitStart[to] === 1 && unitStart[from + 1] - unitStart[from] === 1) {
    if (to !== from) emit(builder, moveOpcode(builder, to, from), to, from);
    return;
  }
  const sources = wordsOf(fn, from);
  moveWords(builder, wordsOf(fn, to).slice(0, sources.length), sources);
}
