/** Expands the pseudo-instructions that must stay whole until emission. */

import type { Expansion } from '../../codegen/emit/rules.ts';
import type { McInst } from '../../mc/inst.ts';
import type { SymbolId } from '../../mc/symbols.ts';
import { type Inst, NO_REG, type Reg, smallImmValue } from '../../mir/operands.ts';
import { Cfi } from '../../object/frames.ts';
import { Condition } from './conditions.ts';
import type { X86Frames } from './frames.ts';
import { X86 } from './generated/instructions.ts';
import { X86Reg } from './generated/registers.ts';
import { X86Variant } from './mc/relocations.ts';
import { physical } from './registers.ts';

const enum JumpBuffer {
  FramePointer = 0,
  Address = 8,
  StackPointer = 16,
}

export function expandPseudo(out: Expansion, inst: Inst, frames: X86Frames, hasAvx: boolean): void {
  const { fn, code, mc } = out;
  switch (fn.opcode(inst)) {
    case X86.CMOV_XMM: {
      const skip = code.newLabels(1);
      const unless = smallImmValue(fn.operand(inst, 3)) ^ 1;
      code.instruction(mc.start(X86.JCC).label(skip).imm(unless));
      code.instruction(
        mc
          .start(hasAvx ? X86.VMOVAPSrr : X86.MOVAPSrr)
          .reg(fn.reg(inst, 0))
          .reg(fn.reg(inst, 2)),
      );
      code.bind(skip);
      break;
    }
    case X86.TLS_CALL64:
      expandTlsCall(out, inst);
      break;
    case X86.TLS_CALL32:
      expandTlsCall32(out, inst);
      break;
    case X86.GOT_BASE32:
      expandGotBase(out, fn.reg(inst, 0), frames.stackPointerDepth);
      break;
    case X86.PROBE_STACK32:
    case X86.PROBE_STACK64:
      expandProbes(out, inst, fn.opcode(inst) === X86.PROBE_STACK64);
      break;
    case X86.SET_JUMP:
      if (frames.anchors.hasBasePointer) throw fn.error("'__builtin_setjmp' is not supported in a function with over-aligned locals", inst);
      expandSetJump(out);
      break;
    case X86.LONG_JUMP: {
      const buffer = physical(X86Reg.RDI);
      code.instruction(withAddress(mc.start(X86.MOV64rm).reg(physical(X86Reg.RBP)), buffer, JumpBuffer.FramePointer));
      code.instruction(withAddress(mc.start(X86.MOV64rm).reg(physical(X86Reg.RAX)), buffer, JumpBuffer.Address));
      code.instruction(withAddress(mc.start(X86.MOV64rm).reg(physical(X86Reg.RSP)), buffer, JumpBuffer.StackPointer));
      code.instruction(mc.start(X86.JMP64r).reg(physical(X86Reg.RAX)));
      break;
    }
    case X86.UBSAN_TRAP: {
      const eax = physical(X86Reg.EAX);
      const kind = smallImmValue(fn.operand(inst, 0));
      code.instruction(withAddress(mc.start(X86.UD1Lm).reg(eax), eax, kind));
      break;
    }
    default:
      throw new Error(`${fn.machine.instructions.name(fn.opcode(inst))} has no expansion`);
  }
}

function withAddress(mc: McInst, base: Reg, displacement: number): McInst {
  return mc.reg(base).imm(1).reg(NO_REG).imm(displacement).reg(NO_REG);
}

/** The front end has stored the other two words. */
function expandSetJump({ fn, code, mc }: Expansion): void {
  const rax = physical(X86Reg.RAX);
  const resume = fn.symbols.temporary().id;
  const done = code.newLabels(1);
  code.instruction(
    mc.start(X86.LEA64r).reg(rax).reg(physical(X86Reg.RIP)).imm(1).reg(NO_REG).symbol(resume, 0, X86Variant.PLAIN).reg(NO_REG),
  );
  code.instruction(withAddress(mc.start(X86.MOV64mr), physical(X86Reg.RDI), JumpBuffer.Address).reg(rax));
  code.instruction(mc.start(X86.MOV32ri).reg(physical(X86Reg.EAX)).imm(0));
  code.instruction(mc.start(X86.JMP).label(done));
  code.define(resume);
  code.instruction(mc.start(X86.MOV32ri).reg(physical(X86Reg.EAX)).imm(1));
  code.bind(done);
}

function expandProbes({ fn, code, mc }: Expansion, inst: Inst, is64Bit: boolean): void {
  const sp = physical(is64Bit ? X86Reg.RSP : X86Reg.ESP);
  const interval = fn.pool.immValue(fn.operand(inst, 1));
  const subtract = is64Bit ? X86.SUB64ri32 : X86.SUB32ri;
  const compare = is64Bit ? X86.CMP64rr : X86.CMP32rr;
  const loop = code.newLabels(1);
  code.bind(loop);
  code.instruction(withAddress(mc.start(X86.OR32mi), sp, 0).imm(0));
  code.instruction(mc.start(subtract).reg(sp).reg(sp).imm(interval));
  code.instruction(mc.start(compare).reg(sp).reg(fn.reg(inst, 0)));
  code.instruction(mc.start(X86.JCC).label(loop).imm(Condition.A));
}

/** The prefixes bring the general sequence to the sixteen bytes that a linker overwrites with a cheaper one. */
function expandTlsCall({ fn, code, mc }: Expansion, inst: Inst): void {
  const address = fn.operand(inst, 0);
  const variant = fn.pool.addressVariant(address);
  const isPadded = variant === X86Variant.TLSGD;
  if (isPadded) code.instruction(mc.start(X86.DATA16_PREFIX));
  mc.start(X86.LEA64r).reg(physical(X86Reg.RDI)).reg(physical(X86Reg.RIP)).imm(1).reg(NO_REG);
  code.instruction(mc.symbol(fn.pool.addressTarget(address) as SymbolId, 0, variant).reg(NO_REG));
  if (isPadded) for (const prefix of [X86.DATA16_PREFIX, X86.DATA16_PREFIX, X86.REX64_PREFIX]) code.instruction(mc.start(prefix));
  code.instruction(mc.start(X86.CALL64pcrel32).symbol(fn.symbols.named('__tls_get_addr').id, 0, X86Variant.PLT));
}

/** Linkers know the general sequence by its EBX as an index, and the local one by EBX as a base. */
function expandTlsCall32({ fn, code, mc }: Expansion, inst: Inst): void {
  const address = fn.operand(inst, 0);
  const variant = fn.pool.addressVariant(address);
  const [base, index] = variant === X86Variant.TLSGD ? [NO_REG, physical(X86Reg.EBX)] : [physical(X86Reg.EBX), NO_REG];
  mc.start(X86.LEA32r).reg(physical(X86Reg.EAX)).reg(base).imm(1).reg(index);
  code.instruction(mc.symbol(fn.pool.addressTarget(address) as SymbolId, 0, variant).reg(NO_REG));
  code.instruction(mc.start(X86.CALLpcrel32).symbol(fn.symbols.named('___tls_get_addr').id, 0, X86Variant.PLT));
}

/** The symbol stands for the GOT's distance from the addition, which is one byte past the address that the call pushed. */
function expandGotBase({ fn, code, mc }: Expansion, result: Reg, depth: number | undefined): void {
  const next = code.newLabels(1);
  code.instruction(mc.start(X86.CALLpcrel32).label(next));
  if (depth !== undefined) code.cfi(Cfi.DefCfaOffset, 0, depth + 4);
  code.bind(next);
  code.instruction(mc.start(X86.POP32r).reg(result));
  if (depth !== undefined) code.cfi(Cfi.DefCfaOffset, 0, depth);
  code.instruction(mc.start(X86.ADD32ri).reg(result).reg(result).symbol(fn.symbols.named('_GLOBAL_OFFSET_TABLE_').id, 1, X86Variant.GOTPC));
}
