/** Expands pseudo-instructions: most right after allocation, and those that later passes treat as one when the code is written. */

import type { Context, Pass } from '../../codegen/context.ts';
import type { Expansion } from '../../codegen/emit/rules.ts';
import { Trait } from '../../mc/instructions.ts';
import type { Builder } from '../../mir/builder.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { Op } from '../../mir/opcodes.ts';
import { type Inst, NO_BLOCK, NO_INST, type Reg } from '../../mir/operands.ts';
import { emit, opcodeNamed } from './build.ts';
import { isInline } from './forms.ts';
import { Amdgpu } from './generated/instructions.ts';
import { NumberFormat } from './mc/forms.ts';
import { AmdgpuVariant } from './mc/relocations.ts';
import { moveWords } from './moves.ts';
import { RETURN_ADDRESS, wordsOf } from './registers.ts';

export function earlyExpansion({ fn, builder }: Context): Pass {
  return {
    run(): void {
      for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) {
        for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) {
          if (fn.traits(inst) & (Trait.Pseudo | Trait.Variadic) && expandEarly(builder.before(inst), inst)) fn.erase(inst);
        }
      }
    },
  };
}

/** Whether each part already lies where the tuple has it. */
function isInPlace(fn: MachineFunction, inst: Inst): boolean {
  const { unitStart, unitList } = fn.machine.registers;
  const count = fn.operandCount(inst) - 1;
  const first = fn.opcode(inst) === Op.REG_SEQUENCE ? 1 : 0;
  let unit = unitList[unitStart[fn.reg(inst, first === 1 ? 0 : count)]];
  for (let i = first; i < first + count; i++) {
    const part = fn.reg(inst, i);
    if (unitList[unitStart[part]] !== unit) return false;
    unit += unitStart[part + 1] - unitStart[part];
  }
  return true;
}

/** Returns whether `inst` has been replaced. */
function expandEarly(builder: Builder, inst: Inst): boolean {
  const { fn } = builder;
  const opcode = fn.opcode(inst);
  switch (opcode) {
    case Op.REG_SEQUENCE:
    case Op.REG_SPLIT: {
      if (isInPlace(fn, inst)) return true;
      const words: Reg[] = [];
      for (let i = 0; i < fn.operandCount(inst); i++) words.push(...wordsOf(fn, fn.reg(inst, i)));
      moveWords(builder, words.slice(0, words.length / 2), words.slice(words.length / 2));
      return true;
    }
    case Amdgpu.SCALAR_CONSTANT32:
    case Amdgpu.VECTOR_CONSTANT32:
      fn.setOpcode(inst, opcode === Amdgpu.SCALAR_CONSTANT32 ? Amdgpu.S_MOV_B32 : Amdgpu.V_MOV_B32_e32);
      return false;
    case Amdgpu.SCALAR_CONSTANT64:
    case Amdgpu.VECTOR_CONSTANT64: {
      const isScalar = opcode === Amdgpu.SCALAR_CONSTANT64;
      const [low, high] = [fn.pool.lowWord(fn.operand(inst, 1)), fn.pool.highWord(fn.operand(inst, 1))];
      if (isInline(NumberFormat.I64, low, high) || (high === 0 && low > 0)) {
        fn.setOpcode(inst, isScalar ? Amdgpu.S_MOV_B64 : Amdgpu.V_MOV_B64_e32);
        return false;
      }
      for (const [index, word] of wordsOf(fn, fn.reg(inst, 0)).entries()) {
        emit(builder, isScalar ? Amdgpu.S_MOV_B32 : Amdgpu.V_MOV_B32_e32, word, fn.pool.imm(index === 0 ? low : high));
      }
      return true;
    }
    case Amdgpu.ORDERING_POINT:
      return true;
    default: {
      const name = fn.machine.instructions.name(opcode);
      if (name.endsWith('_tied')) fn.setOpcode(inst, opcodeNamed(name.slice(0, -'_tied'.length)) as Amdgpu);
      return false;
    }
  }
}

export function expandPseudo(out: Expansion, inst: Inst): void {
  const { fn, code, mc } = out;
  const opcode = fn.opcode(inst);
  if (opcode === Amdgpu.RETURN) code.instruction(mc.start(Amdgpu.S_SETPC_B64).reg(RETURN_ADDRESS));
  else if (opcode === Amdgpu.CALL) code.instruction(mc.start(Amdgpu.S_SWAPPC_B64).reg(RETURN_ADDRESS).reg(fn.reg(inst, 0)));
  else if (opcode === Amdgpu.SYMBOL_ADDRESS) {
    const { pool } = fn;
    const symbol = fn.operand(inst, 1);
    const [low, high] = wordsOf(fn, fn.reg(inst, 0));
    const upper = pool.addressVariant(symbol) === AmdgpuVariant.Rel32Lo ? AmdgpuVariant.Rel32Hi : AmdgpuVariant.GotPcRel32Hi;
    // A relocation counts from its own literal, and the program counter from the end of the first instruction.
    const add = (adding: Amdgpu, word: Reg, distance: number, variant: number): void => {
      mc.start(adding).reg(word).reg(word);
      out.addOperand(pool.readdress(symbol, pool.addressOffset(symbol) + distance, variant));
      code.instruction(mc);
    };
    code.instruction(mc.start(Amdgpu.S_GETPC_B64).reg(fn.reg(inst, 0)));
    add(Amdgpu.S_ADD_U32, low, 4, pool.addressVariant(symbol));
    add(Amdgpu.S_ADDC_U32, high, 12, upper);
  } else throw new Error(`${fn.machine.instructions.name(opcode)} has no expansion`);
}
