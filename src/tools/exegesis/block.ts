/**
 * Decodes a block and works out, from each instruction's description, what it needs from outside: the registers that it reads
 * before it has written all of them. A zero idiom reads its register here, as it does for LLVM's verifier.
 */
import { type McInst, McOperandKind } from '../../mc/inst.ts';
import { InstructionInfo, Trait } from '../../mc/instructions.ts';
import { NO_REG, type Reg } from '../../mc/registers.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { INSTRUCTION_TABLES } from '../../targets/x86/generated/all-instructions.ts';
import { X86Class, X86Reg } from '../../targets/x86/generated/registers.ts';
import { X86Disassembler } from '../../targets/x86/mc/disassembler.ts';
import { AddressPart } from '../../targets/x86/mc/encoding.ts';
import type { Repeatable } from './code.ts';
import { GENERAL_REGISTERS, generalOf, isIn, registerName, viewIn } from './registers.ts';

export const INSTRUCTIONS = new InstructionInfo(INSTRUCTION_TABLES);
export const MAX_BLOCK_BYTES = 1 << 18;

export interface Block extends Repeatable {
  /** In AT&T syntax. Prefixes have lines of their own, since llvm-exegesis drops them otherwise. */
  readonly lines: readonly string[];
  /** Names of registers, general ones first. */
  readonly reads: readonly string[];
  /** Those of `reads` that are the base of an address. */
  readonly bases: ReadonlySet<string>;
  /** The general registers that the block never mentions. */
  readonly freeRegisters: readonly Reg[];
  readonly isRipRelative: boolean;
  /** It takes thousands of cycles in a virtual machine. */
  readonly usesCpuid: boolean;
  /** Why it is no basic block that llvm-exegesis could repeat with the same effect each time. */
  readonly objection: string | undefined;
}

const PREFIXES = /^(?:(?:lock|rep|repne|addr32)\s+)+(?=\S)/;
const BASE_CLASSES: readonly number[] = [X86Class.GR64_BASE, X86Class.STRING_SOURCE, X86Class.STRING_TARGET];
const NARROW_ADDRESS = /[(,]%(e\w\w|r\d+d)[,)]/;
/** Extensions to no greater width, which LLVM prints but cannot read. */
const UNREADABLE = /^MOV[SZ]X(16r[rm](16|32)|32r[rm]32)$/;
const SYSTEM_CALL = /^(syscall|sysenter|int\s)/;
const FAR_TRANSFER = /^(iret|lret|lcall|ljmp|sysret|sysexit|xbegin)/;
/** Their results differ from run to run, or from core to core. */
const UNFORESEEABLE = /^(rdtscp?|rdrand|rdseed|rdpid|rdpmc|cpuid|lsl[wlq])\b/;
/** Others leave some flag as it was, at least for some operands. */
const SETS_ALL_FLAGS = /^(add|adc|sub|sbb|cmp|test|and|or|xor|neg)[bwlq]\b|^v?u?comis/;
/** They leave their destination alone when the source is zero. */
const MAY_KEEP_RESULT = /^bs[fr]/;
/** llvm-exegesis changes the flags while it defines the other registers. */
const LAST_DEFINED = ['FS', 'GS', 'DF', 'EFLAGS'];

let disassembler: X86Disassembler | undefined;

/** Calls `visit` with each instruction and its text. */
export function decodeEach(bytes: Uint8Array, visit: (inst: McInst, text: string) => void): void {
  if (bytes.length > MAX_BLOCK_BYTES) throw new CompileError(`is longer than ${MAX_BLOCK_BYTES} bytes`);
  disassembler ??= new X86Disassembler(true);
  for (let at = 0; at < bytes.length; ) {
    const decoded = disassembler.decode(bytes, at);
    if (!decoded) throw new CompileError(`has no known instruction at byte ${at}`);
    visit(disassembler.decoder.inst, decoded.text.trim());
    at += decoded.size;
  }
}

export function decodeBlock(bytes: Uint8Array): Block {
  const effects = new Effects();
  const lines: string[] = [];
  decodeEach(bytes, (inst, text) => {
    const prefixes = PREFIXES.exec(text)?.[0] ?? '';
    if (prefixes) lines.push(...prefixes.trim().split(/\s+/));
    lines.push(...withWideAddresses(text.slice(prefixes.length)));
    effects.add(inst, text.slice(prefixes.length), prefixes);
  });
  const { mentioned, bases } = effects;
  return {
    bytes,
    lines,
    instructionCount: lines.length,
    reads: inDefinitionOrder(effects.reads),
    bases,
    freeRegisters: GENERAL_REGISTERS.filter((reg) => !mentioned.has(reg)),
    isRipRelative: mentioned.has(X86Reg.RIP as Reg) || mentioned.has(X86Reg.EIP as Reg),
    usesCpuid: lines.includes('cpuid'),
    objection:
      effects.objection ??
      (/^(lock|rep|repne|addr32|data16|rex64|[c-gs]s)$/.test(lines[lines.length - 1]) ? 'ends in a prefix' : undefined),
  };
}

/** LLVM's verifier takes only 64-bit registers in an address, so a narrow one becomes a prefix, and the zero index is left out. */
function withWideAddresses(line: string): string[] {
  if (!NARROW_ADDRESS.test(line) && !line.includes('%riz')) return [line];
  const wide = line.replace(/\(.*?\)/g, (address) => address.replaceAll('%e', '%r').replace(/(%r\d+)d/g, '$1'));
  const plain = wide.replace(/(\d?)\(,%riz(,\d)?\)/, (_, digit: string) => digit || '0').replace(/,%riz(,\d)?/, '');
  return wide === line ? [plain] : ['addr32', plain];
}

/** Drops an XMM register whose YMM register is there. */
export function inDefinitionOrder(names: ReadonlySet<string>): string[] {
  const general = GENERAL_REGISTERS.map(registerName).filter((name) => names.has(name));
  const vectors = [...names].filter((name) => /MM\d/.test(name) && !(name[0] === 'X' && names.has(`Y${name.slice(1)}`)));
  const number = (name: string): number => Number(name.slice(name.lastIndexOf('M') + 1));
  return [...general, ...vectors.sort((a, b) => number(a) - number(b)), ...LAST_DEFINED.filter((name) => names.has(name))];
}

class Effects {
  readonly reads = new Set<string>();
  readonly bases = new Set<string>();
  readonly mentioned = new Set<Reg>();
  private readonly written = new Set<Reg>();
  private refused: string | undefined = undefined;
  private unforeseeable: string | undefined = undefined;
  private mayFault = false;

  get objection(): string | undefined {
    return this.refused ?? (this.mayFault && this.unforeseeable ? `may fault or not, since it uses ${this.unforeseeable}` : undefined);
  }

  add(inst: McInst, text: string, prefixes: string): void {
    const { defCount, classes, implicitUses, implicitDefs } = INSTRUCTIONS.shape(inst.opcode);
    const traits = INSTRUCTIONS.traits(inst.opcode);
    const operand = (index: number): Reg => (inst.kinds[index] === McOperandKind.Reg ? (inst.values[index] as Reg) : NO_REG);
    for (let index = MAY_KEEP_RESULT.test(text) ? 0 : defCount; index < inst.count; index++) {
      const reg = operand(index);
      // A register that is the index too is being multiplied.
      const isScaled = classes[index] === X86Class.GR64_BASE && operand(index + AddressPart.Index) === reg;
      if (BASE_CLASSES.includes(classes[index]) && generalOf(reg) && !isScaled) this.bases.add(registerName(generalOf(reg)));
      this.read(reg);
    }
    for (const reg of implicitUses) this.read(reg as Reg);
    if (prefixes.includes('rep') || text.startsWith('rep')) for (const reg of [X86Reg.RCX, X86Reg.DF]) this.read(reg as Reg);

    for (let index = 0; index < defCount; index++) this.write(operand(index));
    for (const reg of implicitDefs) if (generalOf(reg as Reg)) this.write(reg as Reg);
    if (SETS_ALL_FLAGS.test(text)) this.written.add(X86Reg.EFLAGS as Reg);

    if (SYSTEM_CALL.test(text)) this.refused ??= 'makes a system call';
    else if (traits & (Trait.Branch | Trait.Call | Trait.Return) || FAR_TRANSFER.test(text))
      this.refused ??= 'branches, so it is no basic block';
    else if (text.startsWith('mov') && UNREADABLE.test(INSTRUCTIONS.name(inst.opcode)))
      this.refused ??= 'has an instruction that LLVM cannot assemble';
    this.unforeseeable ??= UNFORESEEABLE.exec(text)?.[1];
    this.mayFault ||= (traits & (Trait.MayLoad | Trait.MayStore)) !== 0 || /^i?div[bwlq]\b/.test(text);
  }

  private read(reg: Reg): void {
    if (reg === NO_REG) return;
    const whole = generalOf(reg) || reg;
    this.mentioned.add(whole);
    if (!this.written.has(whole)) this.reads.add(registerName(whole));
  }

  /** Writing 8 or 16 bits leaves the rest of a register as it was. */
  private write(reg: Reg): void {
    const general = generalOf(reg);
    this.mentioned.add(general || reg);
    if (general && (reg === general || isIn(X86Class.GR32, reg))) this.written.add(general);
    else if (viewIn(X86Class.VR128, reg)) this.written.add(reg).add(viewIn(X86Class.VR128, reg));
    else if (isIn(X86Class.VR64, reg)) this.written.add(reg);
  }
}
