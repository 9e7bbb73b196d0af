/**
 * Writes a snippet for one instruction from its description.
 *
 * For latency a result must feed a source: a tied or implicit one if there is any, or else one of the same kind of register. Where
 * there is none, a second instruction carries the result back. For throughput the results rotate through the registers that no
 * source uses. Sources never share a register, since processors know `xor %eax, %eax` and its like.
 */
import { McInst } from '../../mc/inst.ts';
import { FIRST_TARGET_OPCODE, type Shape, Trait } from '../../mc/instructions.ts';
import { NO_REG, type Reg } from '../../mc/registers.ts';
import { CompileError, type Source } from '../../support/diagnostics.ts';
import { X86Class, X86Reg } from '../../targets/x86/generated/registers.ts';
import { AssemblyPrinter } from '../../targets/x86/mc/assembly-printer.ts';
import { AddressPart } from '../../targets/x86/mc/encoding.ts';
import { decodeBlock, INSTRUCTIONS } from './block.ts';
import { assembleCode, textSource } from './harness.ts';
import { PAGE_BYTES } from './protocol.ts';
import { generalOf, isIn, membersOf, registerName, viewIn } from './registers.ts';
import { printSnippet } from './snippet.ts';
import type { Mode } from './yaml.ts';

const MAX_COPIES = 12;
const MEMORY_ADDRESS = 0x100000;
const LINE_BYTES = 64;
/** No operand gets them: the base of every address, the loop's counter and the stack pointer. */
const [BASE, COUNTER] = [X86Reg.RDI as Reg, X86Reg.RBP as Reg];
const RESERVED = [BASE, COUNTER, X86Reg.RSP as Reg];
/** Not 1, which shifts have a shorter encoding for. */
const IMMEDIATE = 3;

type Kind = 'general' | 'vector' | 'mmx' | 'flags';

/** By the kind of the result and then of the source: an instruction that takes the one back to the other. */
const BRIDGES: Readonly<Record<string, string | undefined>> = {
  'flags general': 'SETCCr',
  'vector general': 'MOVPQIto64rr',
  'general vector': 'MOV64toPQIrr',
  'mmx general': 'MMX_MOVD64from64rr',
  'general mmx': 'MMX_MOVD64to64rr',
  'mmx vector': 'MMX_MOVQ2DQrr',
  'vector mmx': 'MMX_MOVDQ2Qrr',
};

export function snippetForOpcode(name: string, mode: Mode): Source {
  const opcode = findOpcode(name);
  if (INSTRUCTIONS.traits(opcode) & (Trait.Pseudo | Trait.Branch | Trait.Call | Trait.Return))
    throw new CompileError(`${name} cannot be measured: it is a branch or a pseudo-instruction`);
  const { classes } = INSTRUCTIONS.shape(opcode);
  const address = classes.indexOf(X86Class.GR64_BASE);
  const isGather = address >= 0 && classes[address + AddressPart.Index] !== X86Class.GR64_NOSP;
  if (isGather || classes.includes(X86Class.STRING_SOURCE) || classes.includes(X86Class.STRING_TARGET))
    throw new CompileError(`${name} walks through memory, so it needs a snippet that says where`);
  const lines = mode === 'latency' ? chain(name, opcode) : copies(name, opcode);
  const { reads } = decodeBlock(assembleCode(textSource(name, lines.join('\n'))));
  const usesMemory = (INSTRUCTIONS.traits(opcode) & (Trait.MayLoad | Trait.MayStore)) !== 0;
  // Ones, under a zero in RDX, divide without a fault.
  const value = (reg: string): bigint => (reg === registerName(BASE) ? BigInt(MEMORY_ADDRESS) : reg[0] === 'R' && reg !== 'RDX' ? 1n : 0n);
  const annotations = {
    registers: new Map(reads.filter((reg) => reg !== 'RSP').map((reg) => [reg, value(reg)])),
    definitions: usesMemory ? [{ name: 'MEM', bytes: PAGE_BYTES, value: '0000000000000001' }] : [],
    mappings: usesMemory ? [{ name: 'MEM', address: MEMORY_ADDRESS }] : [],
    loopRegister: registerName(COUNTER),
  };
  return textSource(name, printSnippet(annotations, lines));
}

/** LLVM has several names for what is one instruction here: by the size of its immediate, its direction, or the type of its registers. */
function findOpcode(name: string): number {
  const names = INSTRUCTIONS.tables.names.split(' ');
  const plain = name.replace(/_(Int|REV)$/, '');
  const spellings = [name, plain, `${plain}_Int`, plain.replace(/i8$/, 'i'), plain.replace(/i8$/, 'i32')];
  const index = spellings.map((spelling) => names.indexOf(spelling)).find((found) => found >= 0);
  if (index !== undefined) return FIRST_TARGET_OPCODE + index;
  const stem = /^[A-Z]*/.exec(/^[A-Z]/.test(name) ? name : name.toUpperCase())?.[0] || name;
  const similar = names.filter((known) => known.startsWith(stem) && !/[A-Z]/.test(known.charAt(stem.length))).slice(0, 12);
  throw new CompileError(`unknown opcode '${name}'${similar.length > 0 ? `; there are ${similar.join(', ')}` : ''}`);
}

function kindOf(reg: Reg): Kind | undefined {
  if (generalOf(reg)) return 'general';
  if (viewIn(X86Class.VR128, reg)) return 'vector';
  return isIn(X86Class.VR64, reg) ? 'mmx' : reg === X86Reg.EFLAGS ? 'flags' : undefined;
}

/** The same for all registers that share storage. */
function storageOf(reg: Reg): Reg {
  return generalOf(reg) || viewIn(X86Class.VR128, reg) || reg;
}

/** Gives registers to the operands of one opcode. */
class Operands {
  readonly shape: Shape;
  /** The indexes of register operands outside addresses. `sources` has no tied one. */
  readonly results: number[] = [];
  readonly sources: number[] = [];
  readonly registers: Reg[] = [];
  base = BASE;
  private readonly taken: Set<Reg>;

  constructor(
    private readonly name: string,
    private readonly opcode: number,
  ) {
    this.shape = INSTRUCTIONS.shape(opcode);
    const { classes, defCount, tiedUses, implicitDefs, implicitUses } = this.shape;
    // RDX holds zero, which would make a poor divisor.
    this.taken = new Set([...RESERVED, X86Reg.RDX, ...implicitDefs, ...implicitUses].map((reg) => storageOf(reg as Reg)));
    for (let index = 0; index < classes.length; index++) {
      if (classes[index] === X86Class.GR64_BASE) index += AddressPart.Count - 1;
      else if (classes[index] >= 0 && !tiedUses.includes(index)) (index < defCount ? this.results : this.sources).push(index);
    }
  }

  /** False if too few registers are left. */
  choose(indexes: readonly number[]): boolean {
    for (const index of indexes) {
      const reg = membersOf(this.shape.classes[index]).find((member) => !this.taken.has(storageOf(member)));
      if (reg === undefined) return false;
      this.registers[index] = reg;
      this.taken.add(storageOf(reg));
    }
    return true;
  }

  chooseAll(): this {
    if (this.choose([...this.sources, ...this.results])) return this;
    throw new CompileError(`${this.name} cannot be measured: its operands need registers that a snippet cannot give them`);
  }

  /** Makes the operand a view of `reg`. */
  share(index: number, reg: Reg): void {
    this.registers[index] = viewIn(this.shape.classes[index], reg);
  }

  print(displacement = 0): string {
    const { classes, tiedUses } = this.shape;
    const inst = new McInst().start(this.opcode);
    while (inst.count < classes.length) {
      const index = inst.count;
      if (classes[index] === X86Class.GR64_BASE) inst.reg(this.base).imm(1).reg(NO_REG).imm(displacement).reg(NO_REG);
      else if (classes[index] < 0) inst.imm(IMMEDIATE);
      else inst.reg(this.registers[tiedUses.includes(index) ? tiedUses.indexOf(index) : index]);
    }
    return new AssemblyPrinter(true, false, false).print(inst, { symbol: () => '', label: () => '' });
  }
}

function copies(name: string, opcode: number): string[] {
  const operands = new Operands(name, opcode).chooseAll();
  const lines = [operands.print()];
  while (lines.length < MAX_COPIES && operands.choose(operands.results)) lines.push(operands.print(lines.length * LINE_BYTES));
  return lines;
}

function chain(name: string, opcode: number): string[] {
  const operands = new Operands(name, opcode).chooseAll();
  const { shape, registers } = operands;
  const implicit = (list: readonly number[]): Reg[] => (list as readonly Reg[]).filter(kindOf);
  const [implicitDefs, implicitUses] = [implicit(shape.implicitDefs), implicit(shape.implicitUses)];
  if (shape.tiedUses.some((use) => use >= 0) || implicitDefs.some((def) => implicitUses.map(storageOf).includes(storageOf(def))))
    return [operands.print()];

  // An address that is only computed can be any number.
  if (name.startsWith('LEA') && operands.results.length > 0) {
    operands.base = storageOf(registers[0]);
    return [operands.print(IMMEDIATE)];
  }
  const results = [...operands.results.map((index) => registers[index]), ...implicitDefs];
  for (const result of results) {
    const source = operands.sources.find((index) => viewIn(shape.classes[index], result));
    if (source === undefined) continue;
    operands.share(source, result);
    return [operands.print()];
  }
  for (const result of results) {
    for (const source of [...operands.sources.map((index) => registers[index]), ...implicitUses]) {
      const back = carryBack(result, source);
      if (back) return [operands.print(), ...back];
    }
  }
  throw new CompileError(`${name} has no result that can feed one of its registers, so it has no latency; try --mode=inverse_throughput`);
}

function carryBack(result: Reg, source: Reg): string[] | undefined {
  const [from, to] = [kindOf(result), kindOf(source)];
  const name = from === to ? 'MOV64rr' : to === 'flags' && from === 'general' ? 'CMP8ri' : BRIDGES[`${from} ${to}`];
  if (name === undefined || (from === to && from !== 'general')) return undefined;
  const bridge = new Operands(name, findOpcode(name)).chooseAll();
  for (const index of bridge.results) bridge.share(index, source);
  for (const index of bridge.sources) bridge.share(index, result);
  return [bridge.print()];
}
