/**
 * Turns bytes into instructions, from the encoder's own rows. It reads the prefixes and the opcode, takes the form that accounts for
 * most of them, and reads that form's operands. As with llvm-mc, a prefix that the form has no use for is dropped, and a `lock` that
 * comes first is an instruction of its own. The choice for each opcode, set of prefixes and ModRM byte is made once.
 */
import { McInst, McOperandKind } from '../../../mc/inst.ts';
import { X86 } from '../generated/instructions.ts';
import { X86Class, X86Reg } from '../generated/registers.ts';
import { addressBytes, opcodeBits } from './assembly-encoder.ts';
import { Form, formKey, indexForms, MAPS, Origin, Space, type Step } from './decoder-forms.ts';
import { IMMEDIATE_BYTES, MAX_BYTES, SEGMENT_PREFIXES } from './encoder.ts';
import { AddressPart, AssemblyBits, Flag, Immediate, ModRm, OpcodeBits, OperandBits, Rex } from './encoding.ts';
import { generalWidth, SHORT_BASES, SHORT_INDEXES, SHORT_NO_BASE } from './registers.ts';

/** What the prefixes say about the choice of form. The low two bits are as `Prefix` in formats.td. */
const enum Context {
  P66 = 1,
  PF3 = 2,
  PF2 = 3,
  Prefix = P66 | PF3,
  OperandSize = 4,
  W = 8,
  /** With VEX, the length. Without, the size of an address. */
  L = 16,
  Count = 32,
}

/** The eight digits with memory, then every byte with registers. */
const MODRM_CASES = 72;
const NO_FORM = 255;
const IS_PREFIX = new Uint8Array(256);
for (const byte of [...SEGMENT_PREFIXES, 0x66, 0x67, 0xf0, 0xf2, 0xf3]) IS_PREFIX[byte] = 1;

function bareForm(opcode: X86): Form {
  return new Form(opcode, opcodeBits(opcode), (1 << OperandBits.ImmediateKind) - 1);
}

export class X86Decoder {
  /** The last instruction, and the form that it came in. */
  readonly inst = new McInst();
  form = bareForm(X86.NOOP);
  /** After a failure, how many bytes had been read. */
  skipped = 1;

  private readonly forms: readonly (readonly Form[] | undefined)[];
  /** By `formKey`, then by context and ModRM: one more than the place among the key's forms. */
  private readonly choices: (Uint8Array | undefined)[];
  private readonly nop = this.form;
  private bytes: Uint8Array = new Uint8Array(0);
  private at = 0;
  private end = 0;
  private context = 0;
  private flags = 0;
  private segment = 0;
  /** With the fifth bits of REX2 at `Rex.HighShift`. */
  private rex = 0;
  private vvvv = 0;

  constructor(private readonly is64Bit: boolean) {
    this.forms = indexForms(is64Bit);
    this.choices = new Array(this.forms.length).fill(undefined);
  }

  /** The size of the instruction at `start`, or 0 if there is none. */
  decode(bytes: Uint8Array, start: number): number {
    this.bytes = bytes;
    this.at = start;
    this.end = Math.min(bytes.length, start + MAX_BYTES);
    this.context = this.flags = this.segment = this.rex = this.vvvv = 0;
    const form = IS_PREFIX[bytes[start]] === 0 ? this.readOpcode() : (this.lonePrefix() ?? this.readPrefixes());
    if (form && this.at <= this.end && this.readOperands(form) && this.at <= this.end) {
      this.form = form;
      return this.at - start;
    }
    this.skipped = Math.max(Math.min(this.at, this.end) - start, 1);
    return 0;
  }

  /** Past the end it gives zeros, and `decode` then drops the result. */
  private next(): number {
    return this.at++ < this.end ? this.bytes[this.at - 1] : 0;
  }

  private peek(ahead = 0): number {
    return this.at + ahead < this.end ? this.bytes[this.at + ahead] : 0;
  }

  private signed(size: number): number {
    if (size === 1) return (this.next() << 24) >> 24;
    const word = this.next() | (this.next() << 8);
    return size === 2 ? (word << 16) >> 16 : word | (this.next() << 16) | (this.next() << 24);
  }

  private isRex(byte: number): boolean {
    return this.is64Bit && byte >> 4 === Rex.Base >> 4;
  }

  /** A `lock`, or a hint for a transaction. */
  private lonePrefix(): Form | undefined {
    const byte = this.peek();
    const next = this.peek(1);
    const isHint = next === 0xf0 || (next & 0xfe) === 0x86 || ((next & 0xf8) === 0x90 && !(byte === 0xf3 && next === 0x90));
    let opcode: X86;
    if (byte === 0xf0) opcode = X86.LOCK_PREFIX;
    else if (byte === 0xf2 && isHint) opcode = X86.XACQUIRE_PREFIX;
    else if (byte === 0xf3 && (isHint || (next & 0xfe) === 0x88 || (next & 0xfe) === 0xc6)) opcode = X86.XRELEASE_PREFIX;
    else return undefined;
    this.at++;
    return bareForm(opcode);
  }

  private readPrefixes(): Form | undefined {
    let mandatory = 0;
    let repeat = 0;
    // The last byte of all is read as an opcode, even if it is a prefix.
    for (let byte = this.peek(); IS_PREFIX[byte] !== 0 && this.at + 1 < this.end; byte = this.peek()) {
      this.at++;
      const next = this.peek();
      const opensEscape = next === 0x0f || this.isRex(next) || (next === 0xd5 && this.is64Bit);
      if (byte === 0x66) {
        this.context |= Context.OperandSize;
        if (mandatory === 0 && opensEscape) mandatory = Context.P66;
      } else if (byte === 0xf2 || byte === 0xf3) {
        repeat = byte === 0xf3 ? Context.PF3 : Context.PF2;
        if (opensEscape || next === 0x66) mandatory = repeat;
      } else if (byte === 0x67) this.flags |= Flag.AddressSize;
      else if (byte === 0xf0) this.flags |= Flag.Lock;
      else this.segment = X86Reg.ES + SEGMENT_PREFIXES.indexOf(byte);
    }
    return this.readOpcode(mandatory, repeat);
  }

  /** `mandatory` is the prefix that stands where one that is part of the opcode would. */
  private readOpcode(mandatory = 0, repeat = 0): Form | undefined {
    let byte = this.next();
    let map = 0;
    if ((byte === 0xc4 || byte === 0xc5) && (this.is64Bit || this.peek() >= ModRm.Register)) return this.readVex(byte, repeat);
    if (byte === 0x62 && (this.is64Bit || this.peek() >= ModRm.Register)) return this.skipEvex();
    if (this.isRex(byte)) {
      this.rex = byte;
      byte = this.next();
    } else if (byte === 0xd5 && this.is64Bit) {
      const payload = this.next();
      this.rex = Rex.Base | (payload & 15) | (((payload >> 4) & 7) << Rex.HighShift);
      map = payload >> 7;
      byte = this.next();
      if (byte === 0x0f) return undefined;
    }
    if (byte === 0x0f) {
      byte = this.next();
      map = byte === 0x38 ? 2 : byte === 0x3a ? 3 : 1;
      if (map > 1) byte = this.next();
    }
    let context = this.context | (this.rex & Rex.W ? Context.W : 0) | (this.flags & Flag.AddressSize ? Context.L : 0);
    if (map !== 0) context |= mandatory || repeat;
    else if (byte === 0x90 && !(this.rex & (Rex.B | (Rex.B << Rex.HighShift)))) {
      if (repeat === Context.PF2) this.flags |= Flag.RepeatWhileUnequal;
      return repeat === Context.PF3 ? bareForm(X86.PAUSE) : this.nop;
    }
    const form = this.choose(formKey(Space.Legacy, map, byte), context);
    if (
      repeat !== 0 &&
      form &&
      (map === 0 ? byte !== 0x90 : mandatory === 0 && (form.bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift < Context.PF3)
    )
      this.flags |= repeat === Context.PF3 ? Flag.Repeat : Flag.RepeatWhileUnequal;
    return form;
  }

  private readVex(first: number, repeat: number): Form | undefined {
    const second = this.next();
    const last = first === 0xc5 ? second & 0x7f : this.next();
    const map = first === 0xc5 ? 1 : second & 31;
    if (this.is64Bit) this.rex = (~second >> 5) & (first === 0xc5 ? Rex.R : 7);
    this.vvvv = (~last >> 3) & (this.is64Bit ? 15 : 7);
    if (repeat !== 0) this.flags |= repeat === Context.PF3 ? Flag.Repeat : Flag.RepeatWhileUnequal;
    if (map >= MAPS) return undefined;
    const form = this.choose(formKey(Space.Vex, map, this.next()), (last & 3) | (last & 4 ? Context.L : 0) | (last >> 7 ? Context.W : 0));
    return this.vvvv !== 0 && form?.operand(OperandBits.Vvvv) === OperandBits.Absent ? undefined : form;
  }

  /** No instruction with EVEX is described, but their lengths are regular, so that what follows one is read from its start. */
  private skipEvex(): undefined {
    const map = this.peek() & 7;
    this.at += 3;
    const byte = this.next();
    const modRm = this.next();
    if (modRm < ModRm.Register) this.readAddress(0, modRm, X86Class.GR64_NOSP);
    if (map === 3 || (map === 1 && ((byte & 0xfc) === 0x70 || (byte >= 0xc2 && byte <= 0xc6)))) this.at++;
    return undefined;
  }

  private choose(key: number, context: number): Form | undefined {
    const forms = this.forms[key];
    if (!forms) return undefined;
    this.choices[key] ??= new Uint8Array(Context.Count * MODRM_CASES);
    const choices = this.choices[key] as Uint8Array;
    const modRm = this.peek();
    const slot = context * MODRM_CASES + (modRm >= ModRm.Register ? modRm - ModRm.Register + 8 : (modRm >> 3) & 7);
    let choice = choices[slot];
    if (choice === 0) {
      const scores = forms.map((form) => this.score(form, context, modRm));
      const best = Math.max(...scores);
      choice = best < 0 ? NO_FORM : scores.indexOf(best) + 1;
      // `aam` and `aad` are the only ones to tell apart bytes that share a slot.
      if (key !== 0xd4 && key !== 0xd5) choices[slot] = choice;
    }
    return choice === NO_FORM ? undefined : forms[choice - 1];
  }

  /** Negative if the form does not fit. */
  private score(form: Form, context: number, modRm: number): number {
    const { bits, extra, opcode } = form;
    const has = (flag: OpcodeBits): boolean => (bits & flag) !== 0;
    const prefix = (bits & OpcodeBits.Prefix) >> OpcodeBits.PrefixShift;
    const given = context & Context.Prefix;
    const isWide = (context & Context.W) !== 0;
    const isLong = (context & Context.L) !== 0;
    const hasOperandSize = (context & Context.OperandSize) !== 0;
    if (has(OpcodeBits.W) ? !isWide : isWide && extra & AssemblyBits.RefusesW) return -1;
    let score = has(OpcodeBits.W) ? 4 : 0;
    if (has(OpcodeBits.Vex)) {
      if (prefix !== given || (has(OpcodeBits.L) !== isLong && !(extra & AssemblyBits.IgnoresL))) return -1;
    } else {
      if (has(OpcodeBits.OpSize16) && (!hasOperandSize || isWide)) return -1;
      if (prefix === Context.P66 ? !hasOperandSize : prefix !== 0 && prefix !== given) return -1;
      const bytes = addressBytes(opcode);
      if (bytes !== 0 && bytes !== (this.is64Bit ? 8 : 4) >> Number(isLong)) return -1;
      score += (has(OpcodeBits.OpSize16) ? 2 : 0) + (prefix === 0 ? 0 : prefix === Context.P66 ? 8 : 16);
    }
    if (opcode === X86.NOOP) return -1;
    if (!has(OpcodeBits.HasModRm)) return score;
    const fixed = bits >>> OpcodeBits.ModRmShift;
    if (form.operand(OperandBits.Rm) === OperandBits.Absent) return modRm === fixed ? score + 1 : -1;
    if (modRm >= ModRm.Register === has(OpcodeBits.Memory)) return -1;
    const ignoresDigit = form.operand(OperandBits.Reg) !== OperandBits.Absent || extra & AssemblyBits.IgnoresDigit;
    return ignoresDigit || (modRm & 0x38) === (fixed & 0x38) ? score : -1;
  }

  private readOperands(form: Form): boolean {
    const { bits, steps } = form;
    const { inst, rex } = this;
    const { kinds, values } = inst.start(form.opcode);
    const byte = this.bytes[this.at - 1];
    const modRm = bits & OpcodeBits.HasModRm ? this.next() : 0;
    const high = rex >> Rex.HighShift;
    let immediate = form.immediate;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      const { index } = step;
      let size = 1;
      let number = -1;
      switch (step.origin) {
        case Origin.Reg:
          number = ((modRm >> 3) & 7) | ((rex & Rex.R) << 1) | ((high & Rex.R) << 2);
          break;
        case Origin.Rm:
          number = bits & OpcodeBits.AddsRegister ? byte : modRm;
          number = bits & (OpcodeBits.AddsRegister | OpcodeBits.HasModRm) ? (number & 7) | ((rex & Rex.B) << 3) | ((high & Rex.B) << 4) : 0;
          break;
        case Origin.Vvvv:
          number = this.vvvv;
          break;
        case Origin.Byte:
          number = (this.next() >> 4) & (this.is64Bit ? 15 : 7);
          break;
        case Origin.Tied:
          kinds[index] = McOperandKind.Reg;
          values[index] = values[step.detail];
          break;
        case Origin.Condition:
          this.setNumber(index, byte & 15, 0);
          break;
        case Origin.Immediate:
          this.readImmediate(index, immediate);
          immediate = form.extra >> AssemblyBits.SecondImmediateShift;
          break;
        default:
          if (!this.readAnyAddress(step, modRm, immediate)) return false;
          size = AddressPart.Count;
      }
      if (number >= 0) {
        kinds[index] = McOperandKind.Reg;
        values[index] = step.detail === X86Class.GR8 && rex === 0 && number >= 4 ? X86Reg.AH + number - 4 : step.registers[number];
        if (values[index] === 0) return false;
      }
      inst.count += size;
    }
    inst.flags = this.flags;
    if (this.flags & Flag.AddressSize && this.showsAddressSize(form)) inst.flags ^= Flag.AddressSize;
    return true;
  }

  private showsAddressSize(form: Form): boolean {
    if (addressBytes(form.opcode) !== 0) return true;
    const first = form.operand(OperandBits.Rm);
    const { values } = this.inst;
    return (
      (form.bits & OpcodeBits.Memory) !== 0 &&
      (values[first + AddressPart.Base] !== 0 || generalWidth(values[first + AddressPart.Index]) !== 0)
    );
  }

  private setNumber(index: number, low: number, high: number): void {
    const { inst } = this;
    inst.kinds[index] = McOperandKind.Imm;
    inst.values[index] = low;
    inst.extras[index] = high;
  }

  private readImmediate(index: number, kind: Immediate): void {
    const low = this.signed(Math.min(IMMEDIATE_BYTES[kind], 4));
    if (kind === Immediate.Word) this.setNumber(index, low & 0xffff, 0);
    else this.setNumber(index, low, kind === Immediate.Quad ? this.signed(4) : kind === Immediate.Long ? 0 : low >> 31);
  }

  private setAddress(first: number, base: number, scale: number, index: number, displacement: number): void {
    const { kinds, values } = this.inst;
    kinds[first + AddressPart.Base] = kinds[first + AddressPart.Index] = kinds[first + AddressPart.Segment] = McOperandKind.Reg;
    values[first + AddressPart.Base] = base;
    values[first + AddressPart.Index] = index;
    values[first + AddressPart.Segment] = this.segment;
    this.setNumber(first + AddressPart.Scale, scale, 0);
    this.setNumber(first + AddressPart.Displacement, displacement, displacement >> 31);
  }

  private readAnyAddress({ origin, index, detail }: Step, modRm: number, immediate: Immediate): boolean {
    if (origin === Origin.Address) return this.readAddress(index, modRm, detail);
    const isNarrow = (this.flags & Flag.AddressSize) !== 0;
    const source = this.is64Bit ? (isNarrow ? X86Reg.ESI : X86Reg.RSI) : isNarrow ? X86Reg.SI : X86Reg.ESI;
    this.setAddress(index, origin === Origin.Offset ? 0 : origin === Origin.StringSource ? source : source + 1, 1, 0, 0);
    if (origin === Origin.Offset) this.readImmediate(index + AddressPart.Displacement, immediate);
    if (origin === Origin.StringTarget) this.inst.values[index + AddressPart.Segment] = 0;
    return true;
  }

  private readAddress(at: number, modRm: number, indexClass: X86Class): boolean {
    const { rex, is64Bit } = this;
    const isNarrow = (this.flags & Flag.AddressSize) !== 0;
    const isGather = indexClass !== X86Class.GR64_NOSP;
    const mode = modRm & ModRm.Register;
    const rm = modRm & 7;
    if (isNarrow && !is64Bit) {
      const hasBase = mode !== 0 || rm !== SHORT_NO_BASE;
      const displacement = mode === ModRm.Displacement8 ? this.signed(1) : mode !== 0 || !hasBase ? this.signed(2) : 0;
      this.setAddress(at, hasBase ? SHORT_BASES[rm] : 0, 1, SHORT_INDEXES[rm], displacement);
      return !isGather;
    }
    const first = is64Bit && !isNarrow ? X86Reg.RAX : X86Reg.EAX;
    const high = rex >> Rex.HighShift;
    const sib = rm === ModRm.Sib ? this.next() : rm;
    const hasBase = mode !== 0 || (sib & 7) !== ModRm.NoBase;
    let base = hasBase ? first + ((sib & 7) | ((rex & Rex.B) << 3) | ((high & Rex.B) << 4)) : 0;
    let index = 0;
    if (rm === ModRm.Sib) {
      const number = ((sib >> 3) & 7) | ((rex & Rex.X) << 2) | ((high & Rex.X) << 3);
      if (isGather) index = (indexClass === X86Class.VR128 ? X86Reg.XMM0 : X86Reg.YMM0) + number;
      else if (number !== ModRm.Sib) index = first + number;
      // The text shows a SIB byte that the address does not need.
      else if (sib >> 6 !== 0 || (hasBase ? (sib & 7) !== ModRm.Sib : !is64Bit)) index = first === X86Reg.RAX ? X86Reg.RIZ : X86Reg.EIZ;
    } else if (!hasBase && is64Bit) base = isNarrow ? X86Reg.EIP : X86Reg.RIP;
    this.setAddress(
      at,
      base,
      1 << (sib >> 6),
      index,
      mode === ModRm.Displacement8 ? this.signed(1) : mode !== 0 || !hasBase ? this.signed(4) : 0,
    );
    return !isGather || rm === ModRm.Sib;
  }
}
