import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { type Label, McInst } from '../../src/mc/inst.ts';
import { FIRST_TARGET_OPCODE, InstructionInfo, Trait } from '../../src/mc/instructions.ts';
import type { Reg } from '../../src/mc/registers.ts';
import type { SymbolId } from '../../src/mc/symbols.ts';
import { ByteWriter } from '../../src/support/byte-writer.ts';
import { findAssembler } from '../../src/targets/assemblers.ts';
import { FoldAccess } from '../../src/targets/x86/fold-layout.ts';
import { findFold, foldAccess, foldAlignment, foldBytes, foldedOpcode, NO_FOLD } from '../../src/targets/x86/folds.ts';
import { FOLDS as AVX_FOLDS } from '../../src/targets/x86/generated/avx-folds.ts';
import { ENCODINGS, REGISTER_BITS } from '../../src/targets/x86/generated/encodings.ts';
import { INSTRUCTION_TABLES, X86 } from '../../src/targets/x86/generated/instructions.ts';
import { REGISTER_TABLES, X86Class, X86Reg } from '../../src/targets/x86/generated/registers.ts';
import { X86Backend } from '../../src/targets/x86/mc/backend.ts';
import { Immediate, OpcodeBits, OperandBits, RegisterBits, Row } from '../../src/targets/x86/mc/encoding.ts';
import { X86Variant } from '../../src/targets/x86/mc/relocations.ts';
import { mustRun, requireTool, run, scratchFolder } from '../support/tools.ts';

const instructions = new InstructionInfo(INSTRUCTION_TABLES);
const names = { symbol: () => 'target', label: () => '.Ltarget' };
const VALUES = [0, 1, 2, -1, 127, 128, -128, -129, 255, 0x7fff, 0xffff, 0x12345678, -0x80000000];
/** Instructions that exist in one mode only, beyond those that need REX.W. */
const ONLY_64 = /^(PUSHF?64|POPF?64|LEAVE64|JMP64|CALL64|TAILJMP.64|RETI?64|LEA64|..(FS|GS)BASE|SWAPGS|.*_PREFIX)/;
const ONLY_32 = /^([ES]S_PREFIX|PUSH[AF]?32|POP[AF]?32|LEAVE$|JMP32|CALL32|CALLpcrel|TAILJMP.$|RETI?32|LEA32)/;

function encode(backend, inst) {
  const out = new ByteWriter();
  const fixups = [];
  backend.encode(inst, out, {
    fixup: (offset, kind, { variants }, index, bias) => fixups.push([offset, backend.elf.relocationType(kind, variants[index]), bias]),
    branch: () => {},
  });
  return { bytes: [...out.view()], fixups };
}

/** The instruction with operands drawn by `pick`. */
function sample(opcode, is64Bit, pick) {
  const row = (opcode - FIRST_TARGET_OPCODE) * Row.Length;
  const layout = ENCODINGS[row + Row.Operands];
  const field = (shift) => (layout >> shift) & OperandBits.Absent;
  const address = ENCODINGS[row] & OpcodeBits.Memory ? field(OperandBits.Rm) : Number.NaN;
  const { classes, tiedUses } = instructions.shape(opcode);
  const exists = (reg) => is64Bit || (reg !== X86Reg.RIP && (REGISTER_BITS[reg] & (8 | RegisterBits.NeedsRex)) === 0);
  const member = (regClass) => pick(REGISTER_TABLES.classes[regClass].members.filter(exists));
  // With register 0, assemblers read these as other forms, for which the compiler has no use.
  const avoidsAccumulator = /^(XCHG\d+rr|.*_FrST0)$/.test(instructions.name(opcode));
  const inst = new McInst().start(opcode);
  while (inst.count < classes.length) {
    const at = inst.count;
    if (at === address) {
      const base = pick([0, 1, 1, 1]) && member(X86Class.GR64_BASE);
      const index = base === X86Reg.RIP ? 0 : pick([0, 1]) && member(X86Class.GR64_NOSP);
      const segment = pick([0, 0, 0, X86Reg.FS, X86Reg.GS]);
      inst.reg(base).imm(pick([1, 2, 4, 8]));
      inst.reg(index).imm(pick(VALUES)).reg(segment);
    } else if (tiedUses.includes(at)) inst.reg(inst.values[tiedUses.indexOf(at)] as Reg);
    else if (classes[at] >= 0) {
      let reg = member(classes[at]);
      while (avoidsAccumulator && (REGISTER_BITS[reg] & RegisterBits.Number) === 0) reg = member(classes[at]);
      inst.reg(reg);
    } else if (at === field(OperandBits.Condition)) inst.imm(pick([...Array(16).keys()]));
    else if (layout >> OperandBits.ImmediateKind === Immediate.Relative32) inst.symbol(0 as SymbolId);
    else if (layout >> OperandBits.ImmediateKind === Immediate.Branch) inst.label(0 as Label);
    else if (layout >> OperandBits.ImmediateKind === Immediate.Quad) inst.imm(pick(VALUES), pick(VALUES));
    else inst.imm(pick(VALUES));
  }
  return inst;
}

/** Several samples of each instruction, with their text and bytes. */
function allCases(is64Bit) {
  const backend = new X86Backend(is64Bit);
  const printer = backend.createPrinter();
  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48271) % 0x7fffffff;
    return choices[seed % choices.length];
  };
  const cases = [];
  for (let opcode = FIRST_TARGET_OPCODE; opcode < instructions.opcodeLimit; opcode++) {
    const name = instructions.name(opcode);
    const needsRex = ENCODINGS[(opcode - FIRST_TARGET_OPCODE) * Row.Length] & OpcodeBits.W;
    if (instructions.traits(opcode) & Trait.Pseudo || (is64Bit ? ONLY_32.test(name) : needsRex || ONLY_64.test(name))) continue;
    for (let count = 0; count < 12; count++) {
      const inst = sample(opcode, is64Bit, pick);
      cases.push({ name, text: printer.print(inst, names), bytes: encode(backend, inst).bytes });
    }
  }
  return cases;
}

test.for([true, false])('GNU as accepts the text of every instruction (64-bit: %s)', (is64Bit, context) => {
  const assembler = requireTool(context, 'x86_64-linux-gnu-as');
  const input = `${allCases(is64Bit)
    .map(({ text }) => text)
    .join('\n')}\n.Ltarget:\n`;
  const { status, stderr } = run([assembler, is64Bit ? '--64' : '--32', '-o', join(scratchFolder(), 'all.o')], { input });
  expect(stderr.split('\n').filter((line) => line.includes('Error'))).toEqual([]);
  expect(status).toBe(0);
});

test.for([true, false])('every instruction has the bytes that llvm-mc gives its text (64-bit: %s)', (is64Bit, context) => {
  const llvmMc = requireTool(context, 'llvm-mc');
  const cases = allCases(is64Bit);
  const input = cases.map(({ text }) => `${text}\n`).join('');
  const output = mustRun([llvmMc, `-triple=${is64Bit ? 'x86_64' : 'i386'}`, '-show-encoding'], { input });
  const expected = [...output.matchAll(/encoding: \[(.*)\]/g)].map(([, list]) => list.split(',').map((byte) => Number(byte) || 0));
  expect(expected.length).toBe(cases.length);
  const wrong = cases.flatMap((found, at) => (`${found.bytes}` === `${expected[at]}` ? [] : [{ ...found, expected: expected[at] }]));
  expect(wrong.slice(0, 10).map((found) => JSON.stringify(found))).toEqual([]);
});

test.for([true, false])('the text of every instruction assembles to its bytes (64-bit: %s)', (is64Bit) => {
  const cases = allCases(is64Bit);
  const source = { name: 'all.s', bytes: Buffer.from(cases.map(({ text }) => `${text}\n`).join('')) };
  const target = findAssembler(is64Bit ? 'x86_64' : 'i386', '', '');
  const { output, errors } = assembleFile(source, {
    target,
    fileType: 'asm',
    showEncoding: true,
    definitions: [],
    findFile: () => undefined,
  });
  expect(errors.slice(0, 10).map((error) => error.format())).toEqual([]);
  const bytes = [...`${Buffer.from(output)}`.matchAll(/encoding: \[(.*)\]/g)].flatMap(([, list]) =>
    list.split(',').map((byte) => Number(byte) || 0),
  );
  let at = 0;
  const wrong = cases.find((found) => found.bytes.some((byte) => byte !== bytes[at++]));
  expect(wrong).toBeUndefined();
  expect(at).toBe(bytes.length);
});

test('the instruction pointer is only ever the base of an address', () => {
  const backend = new X86Backend(true);
  const start = (opcode) => new McInst().start(opcode);
  const load = (result, base, index) => start(X86.MOV64rm).reg(result).reg(base).imm(1).reg(index).imm(0).reg(0);
  const wrong = [
    start(X86.MOV64rr).reg(X86Reg.RAX).reg(X86Reg.RIP),
    load(X86Reg.RIP, X86Reg.RAX, 0),
    load(X86Reg.RAX, X86Reg.RAX, X86Reg.RIP),
  ];
  for (const inst of wrong) expect(() => encode(backend, inst)).toThrow('instruction pointer');
  expect(encode(backend, load(X86Reg.RAX, X86Reg.RIP, 0)).bytes).toEqual([0x48, 0x8b, 5, 0, 0, 0, 0]);
});

describe('the encoder refuses RIP as an ordinary operand', () => {
  const { RAX, RIP } = X86Reg;
  const start = (opcode) => new McInst().start(opcode);

  test.for([
    ['a result', start(X86.MOV64rr).reg(RIP).reg(RAX)],
    ['a source', start(X86.MOV64rr).reg(RAX).reg(RIP)],
    ['part of the opcode', start(X86.MOV64ri).reg(RIP).imm(1)],
    ['an index', start(X86.MOV64rm).reg(RAX).reg(RAX).imm(1).reg(RIP).imm(0).reg(0)],
    ['the result of a load', start(X86.MOV64rm).reg(RIP).reg(RAX).imm(1).reg(0).imm(0).reg(0)],
  ])('%s', ([, inst]) => expect(() => encode(new X86Backend(true), inst)).toThrow('the instruction pointer as an ordinary operand'));
});

describe('relocations', () => {
  const backend = new X86Backend(true);
  const at = (inst, base, variant) => inst.reg(base).imm(1).reg(0).symbol(0, 0, variant).reg(0);
  const start = (opcode) => new McInst().start(opcode);

  test.for([
    ['a call is PLT32', start(X86.CALL64pcrel32).symbol(0), [1, 4, -4]],
    ['a load from the GOT is REX_GOTPCRELX', at(start(X86.MOV64rm).reg(X86Reg.RAX), X86Reg.RIP, X86Variant.GOTPCREL), [3, 42, -4]],
    ['a call through the GOT is GOTPCRELX', at(start(X86.CALL64m), X86Reg.RIP, X86Variant.GOTPCREL), [2, 41, -4]],
    ['what no linker rewrites is GOTPCREL', at(start(X86.CMP64mi32), X86Reg.RIP, X86Variant.GOTPCREL).imm(0), [3, 9, -5]],
    ['a relative address counts from after the immediate', at(start(X86.MOV32mi), X86Reg.RIP, X86Variant.PLAIN).imm(7), [2, 2, -8]],
    ['an absolute address is signed', at(start(X86.MOV32rm).reg(X86Reg.EAX), X86Reg.RCX, X86Variant.PLAIN), [2, 11, 0]],
    ['a thread offset is TPOFF32', at(start(X86.LEA64r).reg(X86Reg.RAX), X86Reg.RAX, X86Variant.TPOFF), [3, 23, 0]],
    ['a symbol never takes the short immediate', start(X86.CMP32ri).reg(X86Reg.ECX).symbol(0), [2, 10, 0]],
  ])('%s', ([, inst, fixup]) => expect(encode(backend, inst).fixups).toEqual([fixup]));
});

describe('memory forms', () => {
  const described = (fold) => [instructions.name(foldedOpcode(fold)), foldAccess(fold), foldBytes(fold), foldAlignment(fold)];

  test('are linked to their register forms', () => {
    expect(described(findFold(X86.ADD32rr, 0))).toEqual(['ADD32mr', FoldAccess.Update, 4, 1]);
    expect(described(findFold(X86.ADD32rr, 2))).toEqual(['ADD32rm', FoldAccess.Load, 4, 1]);
    expect(described(findFold(X86.CMP64ri32, 0))).toEqual(['CMP64mi32', FoldAccess.Load, 8, 1]);
    expect(described(findFold(X86.SETCCr, 0))).toEqual(['SETCCm', FoldAccess.Store, 1, 1]);
    expect(described(findFold(X86.PADDDrr, 2))).toEqual(['PADDDrm', FoldAccess.Load, 16, 16]);
  });

  test('are not linked, with AVX, to forms that only the assembler has', () => {
    const opcodes = [X86.MOVPQIto64rr, X86.VMOVPQIto64rr, X86.MOV64toPQIrr, X86.VMOV64toPQIrr, X86.SQRTSSr_Int];
    expect(opcodes.flatMap((opcode) => [0, 1, 2].map((at) => findFold(opcode, at, AVX_FOLDS))).filter(Boolean)).toEqual([]);
    expect(foldedOpcode(findFold(X86.VMOVPDI2DIrr, 0, AVX_FOLDS))).toBe(X86.VMOVPDI2DImr);
  });

  test('are not linked where they mean something else', () => {
    expect([findFold(X86.BT32rr, 0), findFold(X86.MOVSSrr, 2), findFold(X86.INSERTPSrri, 2)]).toEqual([NO_FOLD, NO_FOLD, NO_FOLD]);
  });
});
