/**
 * Turns bytes into instructions, from the encoder's own rows. It reads the prefixes and the opcode, takes the form that accounts for most
 * of them, and reads that form's operands. A prefix that would change the meaning in a way no form describes makes the bytes unknown.
 */
import type { Decoded, Disassembler } from '../../../mc/assembler/disassembly.ts';
import type { InstructionPrinter, Names } from '../../../mc/backend.ts';
import { McInst } from '../../../mc/inst.ts';
import { InstructionInfo } from '../../../mc/instructions.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { INSTRUCTION_TABLES, X86 } from '../generated/instructions.ts';
import { REGISTER_TABLES, X86Class, X86Reg } from '../generated/registers.ts';
import { type Form, formKey, indexForms } from './decoder-forms.ts';
import { IMMEDIATE_BYTES, MAX_BYTES, ModRm, OPCODE_PREFIXES, Rex, SEGMENT_PREFIXES } from './encoder.ts';
import { Immediate, OpcodeBits, OperandBits, RegisterBits } from './encoding.ts';
import { REGISTER_NAMES } from './parser-operands.ts';
import { createAttPrinter } from './printer.ts';

/** Decoded operands are all numbers. */
const NO_NAMES: Names = { symbol: () => '', label: () => '' };
const OPERAND_SIZE = 1;

/** All that comes before the ModRM byte. */
class Header {
  hasOperandSize = false;
  hasAddressSize = false;
  isLocked = false;
  /** As `Prefix` in formats.td: F3 or F2, or what VEX gives. */
  prefix = 0;
  segment = NO_REG;
  rex = 0;
  isVex = false;
  isLong = false;
  vvvv = 0;
  map = 0;
  byte = 0;
}

export class X86Disassembler implements Disassembler {
  readonly commentMarker = '#';
  private readonly forms: ReadonlyMap<number, readonly Form[]>;
  private readonly printer: InstructionPrinter;
  private readonly instructions = new InstructionInfo(INSTRUCTION_TABLES);
  private readonly inst = new McInst();
  private bytes: Uint8Array = new Uint8Array(0);
  private at = 0;

  constructor(private readonly is64Bit: boolean) {
    this.forms = indexForms(is64Bit);
    this.printer = createAttPrinter(is64Bit);
  }

  decode(bytes: Uint8Array, start: number): Decoded | undefined {
    this.bytes = bytes.subarray(start, start + MAX_BYTES);
    this.at = 0;
    const header = this.readHeader();
    let best: Form | undefined;
    let bestScore = -1;
    for (const form of (header && this.forms.get(formKey(header.isVex, header.map, header.byte))) ?? []) {
      const score = this.score(form, header as Header);
      if (score > bestScore) [best, bestScore] = [form, score];
    }
    if (!header || !best || !this.readOperands(best, header) || this.at > this.bytes.length) return undefined;
    const words = header.isLocked ? ['lock'] : [];
    if (header.prefix !== 0 && !(best.bits & OpcodeBits.Prefix)) words.push(header.prefix === 2 ? 'rep' : 'repne');
    const isIdle = header.segment === NO_REG || (this.is64Bit && (header.segment === X86Reg.ES || header.segment === X86Reg.SS));
    if (!isIdle && !(best.bits & OpcodeBits.Memory)) words.push(REGISTER_NAMES[header.segment]);
    return { size: this.at, text: [...words, this.printer.print(this.inst, NO_NAMES)].join(' ') };
  }

  /** Past the end it gives zeros, and `decode` then drops the result. */
  private next(): number {
    return this.bytes[this.at++] ?? 0;
  }

  private signed(size: number): number {
    let value = 0;
    for (let shift = 0; shift < size * 8; shift += 8) value |= this.next() << shift;
    return (value << (32 - size * 8)) >> (32 - size * 8);
  }

  private readHeader(): Header | undefined {
    const header = new Header();
    let byte = this.next();
    for (; ; byte = this.next()) {
      const prefix = OPCODE_PREFIXES.indexOf(byte);
      if (prefix === OPERAND_SIZE) header.hasOperandSize = true;
      else if (prefix > 0) header.prefix = prefix;
      else if (byte === 0x67) header.hasAddressSize = true;
      else if (byte === 0xf0) header.isLocked = true;
      else if (SEGMENT_PREFIXES.includes(byte)) header.segment = (X86Reg.ES + SEGMENT_PREFIXES.indexOf(byte)) as Reg;
      else break;
    }
    if ((byte === 0xc4 || byte === 0xc5) && (this.is64Bit || this.bytes[this.at] >= ModRm.Register)) return this.readVex(header, byte);
    if (this.is64Bit && byte >> 4 === Rex.Base >> 4) [header.rex, byte] = [byte, this.next()];
    if (byte === 0x0f) [header.map, byte] = [1, this.next()];
    if (header.map === 1 && (byte === 0x38 || byte === 0x3a)) [header.map, byte] = [byte === 0x38 ? 2 : 3, this.next()];
    header.byte = byte;
    return header;
  }

  private readVex(header: Header, first: number): Header | undefined {
    if (header.hasOperandSize || header.prefix !== 0 || header.isLocked) return undefined;
    const second = this.next();
    const last = first === 0xc5 ? second : this.next();
    header.isVex = true;
    header.map = first === 0xc5 ? 1 : second & 31;
    header.rex = first === 0xc5 ? (~second >> 5) & Rex.R : ((~second >> 5) & 7) | ((last >> 4) & Rex.W);
    header.vvvv = (~last >> 3) & 15;
    header.isLong = (last & 4) !== 0;
    header.prefix = last & 3;
    header.byte = this.next();
    return header.map <= 3 && (this.is64Bit || (header.rex === 0 && header.vvvv < 8)) ? header : undefined;
  }

  /** Negative if the form does not fit. */
  private score({ opcode, bits, layout }: Form, header: Header): number {
    const has = (flag: OpcodeBits): boolean => (bits & flag) !== 0;
    const lacks = (role: OperandBits): boolean => ((layout >> role) & OperandBits.Absent) === OperandBits.Absent;
    const prefix = (bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift;
    const isWide = (header.rex & Rex.W) !== 0;
    // The one-byte opcodes that REX.W changes all have a form for it.
    if (has(OpcodeBits.W) ? !isWide : isWide && header.map !== 0 && !header.isVex) return -1;
    if (header.hasAddressSize && !(this.is64Bit && has(OpcodeBits.Memory))) return -1;
    if (header.isVex) {
      if (prefix !== header.prefix || has(OpcodeBits.L) !== header.isLong || (header.vvvv !== 0 && lacks(OperandBits.Vvvv))) return -1;
    } else {
      // REX.W overrides the operand size. Only the one-byte opcodes take a repeat as a prefix of its own.
      if (has(OpcodeBits.OpSize16) || prefix === OPERAND_SIZE) {
        if (!header.hasOperandSize || (has(OpcodeBits.OpSize16) && isWide)) return -1;
      } else if (header.hasOperandSize && !isWide && opcode !== X86.NOOP) return -1;
      if (prefix > OPERAND_SIZE ? prefix !== header.prefix : header.prefix !== 0 && header.map !== 0) return -1;
    }
    if (has(OpcodeBits.HasModRm)) {
      const modRm = this.bytes[this.at];
      const fixed = bits >>> OpcodeBits.ModRmShift;
      if (lacks(OperandBits.Rm) ? modRm !== fixed : modRm >= ModRm.Register === has(OpcodeBits.Memory)) return -1;
      if (lacks(OperandBits.Reg) && (modRm & 0x38) !== (fixed & 0x38)) return -1;
    }
    // With no other register, 90 is no exchange.
    if (header.map === 0 && header.byte === 0x90 && has(OpcodeBits.AddsRegister) !== ((header.rex & Rex.B) !== 0)) return -1;
    return (prefix === 0 ? 0 : 2) + (has(OpcodeBits.W) ? 1 : 0);
  }

  private readOperands({ opcode, bits, layout, immediate, isReversed }: Form, header: Header): boolean {
    const { rex } = header;
    const role = (shift: OperandBits): number => (layout >> shift) & OperandBits.Absent;
    const modRm = bits & OpcodeBits.HasModRm ? this.next() : bits & OpcodeBits.AddsRegister ? header.byte & 7 : 0;
    const reg = bits & OpcodeBits.HasModRm ? ((modRm >> 3) & 7) | ((rex & Rex.R) << 1) : 0;
    const rm = bits & (OpcodeBits.HasModRm | OpcodeBits.AddsRegister) ? (modRm & 7) | ((rex & Rex.B) << 3) : 0;
    const { classes, tiedUses } = this.instructions.shape(opcode);
    const inst = this.inst.start(opcode);
    while (inst.count < classes.length) {
      const index = inst.count;
      if (index === role(OperandBits.Rm) && bits & OpcodeBits.Memory) {
        if (!this.readAddress(modRm, header)) return false;
      } else if (tiedUses.includes(index)) inst.reg(inst.values[tiedUses.indexOf(index)] as Reg);
      else if (classes[index] >= 0) {
        const number = index === role(OperandBits.Vvvv) ? header.vvvv : (index === role(OperandBits.Reg)) !== isReversed ? reg : rm;
        const register = registerOf(classes[index], number, rex !== 0);
        if (register === undefined) return false;
        inst.reg(register as Reg);
      } else inst.imm(index === role(OperandBits.Condition) ? header.byte & 15 : 1);
    }
    // The immediate comes last in the bytes, wherever it is among the operands.
    if (immediate !== Immediate.None) {
      const index = role(OperandBits.Immediate);
      inst.values[index] = this.signed(Math.min(IMMEDIATE_BYTES[immediate] || 4, 4));
      inst.extras[index] = immediate === Immediate.Quad ? this.signed(4) : inst.values[index] >> 31;
    }
    return true;
  }

  private readAddress(modRm: number, { rex, hasAddressSize, segment }: Header): boolean {
    const first = hasAddressSize ? X86Reg.EAX : X86Reg.RAX;
    const mode = modRm & ModRm.Register;
    const hasSib = (modRm & 7) === ModRm.Sib;
    const sib = hasSib ? this.next() : (ModRm.Sib << 3) | (modRm & 7);
    const indexNumber = ((sib >> 3) & 7) | (hasSib ? (rex & Rex.X) << 2 : 0);
    const hasBase = mode !== 0 || (sib & 7) !== ModRm.NoBase;
    const isRelative = !hasBase && !hasSib && this.is64Bit;
    const base = hasBase ? first + ((sib & 7) | ((rex & Rex.B) << 3)) : isRelative ? X86Reg.RIP : NO_REG;
    const index = indexNumber === ModRm.Sib ? NO_REG : first + indexNumber;
    const displacement = mode === ModRm.Displacement8 ? this.signed(1) : mode !== 0 || !hasBase ? this.signed(4) : 0;
    this.inst.reg(base as Reg).imm(index === NO_REG ? 1 : 1 << (sib >> 6));
    this.inst.reg(index as Reg).imm(displacement);
    this.inst.reg(segment);
    // Without a register, text cannot show that an address has 32 bits.
    return !hasAddressSize || hasBase || index !== NO_REG;
  }
}

function registerOf(regClass: number, number: number, hasRex: boolean): number | undefined {
  if (regClass === X86Class.GR8 && !hasRex && number >= 4) return X86Reg.AH + number - 4;
  return REGISTER_TABLES.classes[regClass].members.find((member) => (REGISTER_BITS[member] & RegisterBits.Number) === number);
}
