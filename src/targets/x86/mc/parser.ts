/**
 * x86 as the assembler sees it. Where a mnemonic has no suffix, or memory has no size, every choice is tried and exactly one must fit.
 * As with llvm-mc, `lock`, `rep` and `notrack` are part of the instruction after them, and any other prefix is one of its own.
 */
import type { Directives } from '../../../mc/assembler/directives/directive.ts';
import type { EncodedField } from '../../../mc/assembler/encoding.ts';
import type { Expression } from '../../../mc/assembler/expressions.ts';
import { errorAt, type Place, Token } from '../../../mc/assembler/lexer.ts';
import { Matcher, Mismatch, Miss } from '../../../mc/assembler/matcher.ts';
import type { Parser } from '../../../mc/assembler/parser.ts';
import type { AsmTarget, ParsedInstruction, TargetContext } from '../../../mc/assembler/target.ts';
import type { InstructionPrinter } from '../../../mc/backend.ts';
import { FeatureSet } from '../../../mc/features.ts';
import type { McInst, Variant } from '../../../mc/inst.ts';
import { NO_REG, type Reg } from '../../../mc/registers.ts';
import type { CompileError } from '../../../support/diagnostics.ts';
import { REGISTER_TABLES } from '../generated/all-registers.ts';
import { REGISTER_BITS } from '../generated/encodings.ts';
import { FEATURE_TABLES, Feature } from '../generated/features.ts';
import { X86 } from '../generated/instructions.ts';
import { ATT_MATCHES, INTEL_MATCHES } from '../generated/matches.ts';
import { X86Reg } from '../generated/registers.ts';
import { AssemblyEncoder, assemblyBits, opcodeBits } from './assembly-encoder.ts';
import { AssemblyPrinter, FLAG_WORDS } from './assembly-printer.ts';
import { X86Backend } from './backend.ts';
import { AssemblyBits, Flag, OpcodeBits, RegisterBits } from './encoding.ts';
import { fixupName } from './fixup-names.ts';
import { type Mnemonic, Quirk, readMnemonic } from './mnemonics.ts';
import { isLiteral, operandClasses } from './operand-classes.ts';
import { Kind, needsRex, Operand, OperandParser, SIZE_NAMES } from './parser-operands.ts';
import { generalWidth } from './registers.ts';
import { X86Variant } from './relocations.ts';

const SIZES = [...new Set(SIZE_NAMES.values())];

class AssemblyBackend extends X86Backend {
  constructor(
    is64Bit: boolean,
    encoder: AssemblyEncoder,
    private readonly printsIntel: boolean,
  ) {
    super(is64Bit, encoder);
  }

  override createPrinter(): InstructionPrinter {
    return new AssemblyPrinter(this.is64Bit, this.printsIntel, false);
  }
}

export class X86AsmTarget implements AsmTarget {
  readonly backend: X86Backend;
  readonly commentMarker = '#';
  readonly wordBytes = 2;
  readonly alignsByPowers = false;
  readonly nopByte = 0x90;
  readonly isRepeatable = true;
  private readonly encoder: AssemblyEncoder;
  private readonly operands: OperandParser;
  private readonly matchers: (Matcher<Operand> | undefined)[] = [undefined, undefined];
  private readonly mnemonics = new Map<string, Mnemonic>();
  private isIntel = false;
  private forget = (): void => {};

  constructor(
    private readonly is64Bit: boolean,
    private readonly printsIntel = false,
  ) {
    this.encoder = new AssemblyEncoder(is64Bit);
    this.backend = new AssemblyBackend(is64Bit, this.encoder, printsIntel);
    this.operands = new OperandParser(is64Bit);
  }

  attach({ listing, forget }: TargetContext): Directives {
    this.forget = forget;
    this.encoder.assumesNear = listing !== undefined;
    if (this.printsIntel) listing?.line('\t.intel_syntax noprefix');
    return {};
  }

  parseStatement(parser: Parser): ParsedInstruction[] {
    const { lexer } = parser;
    const instructions: ParsedInstruction[] = [];
    let flags = 0;
    let place: Place;
    let mnemonic: Mnemonic;
    for (;;) {
      while (lexer.accept('{')) {
        const bit = FLAG_WORDS.indexOf(`{${lexer.text.toLowerCase()}}`);
        if (bit < 0) throw lexer.expected('vex, vex2, vex3, disp8 or disp32');
        flags |= 1 << bit;
        lexer.next();
        lexer.expect('}');
      }
      place = lexer.place();
      mnemonic = this.mnemonic(lexer.next());
      if (mnemonic.quirk !== Quirk.Prefix || !(lexer.is(Token.Name) || lexer.text === '{')) break;
      if (mnemonic.value !== 0) flags |= mnemonic.value;
      else instructions.push(this.match(mnemonic, [], place));
    }
    if (mnemonic.quirk === Quirk.Waits) instructions.push({ opcode: X86.WAIT, parts: [] });

    const operands: Operand[] = [];
    if (!this.isIntel && lexer.text === '*') {
      operands.push(new Operand(Kind.Star, lexer.place()));
      lexer.next();
    }
    // The layout makes a branch short if it can be.
    if (this.isIntel && mnemonic.name[0] === 'j' && lexer.text.toLowerCase() === 'short' && /[\w.$]/.test(lexer.peek())) lexer.next();
    if (!lexer.atEnd) {
      do operands.push(this.isIntel ? this.operands.intel(parser) : this.operands.att(parser));
      while (lexer.accept(','));
    }
    if (!lexer.atEnd) throw lexer.expected("',' or the end of the line");
    if (mnemonic.quirk > Quirk.Waits) this.completeOperands(mnemonic, operands, place);

    let instruction = this.match(mnemonic, operands, place);
    this.checkRegisters(instruction.opcode, operands, place);
    if (instruction.opcode === X86.MOV16sr) instruction = withoutPrefix(instruction);
    if (opcodeBits(instruction.opcode) & OpcodeBits.Vex) instruction = flags & Flag.Vex3 ? instruction : withShortVex(instruction);
    else if (flags & (Flag.Vex | Flag.Vex2 | Flag.Vex3)) throw errorAt(place, 'this instruction has no VEX encoding');
    instructions.push(flags === 0 ? instruction : withFlags(instruction, flags, this.encoder.assumesNear ? undefined : instructions));
    return instructions;
  }

  parseDirective(name: string, { lexer }: Parser): boolean {
    // As with llvm-mc, naming a processor keeps no instruction out.
    if (name === '.arch') return lexer.takeUntil() !== '';
    const mode = this.is64Bit ? '.code64' : '.code32';
    if (name !== mode && /^\.code(16|32|64)/.test(name))
      throw lexer.error('only -triple can choose the mode, of 32 or 64 bits', lexer.previousEnd - name.length);
    if (name !== '.intel_syntax' && name !== '.att_syntax') return name === mode;
    this.isIntel = name === '.intel_syntax';
    lexer.accept(this.isIntel ? 'noprefix' : 'prefix');
    return true;
  }

  parseAlias(name: string, parser: Parser): boolean {
    const { aliases } = this.operands;
    const reg = this.operands.register(parser, this.isIntel);
    if (aliases.delete(name) || reg !== NO_REG) this.forget();
    if (reg !== NO_REG) aliases.set(name, reg);
    return reg !== NO_REG;
  }

  parseDwarfRegister(parser: Parser): number {
    const { lexer } = parser;
    const { start } = lexer;
    if (!this.is64Bit && /^%?eip\b/.test(lexer.input.slice(start, start + 5))) {
      lexer.takeUntil(() => lexer.text === ',');
      return this.backend.frames.returnAddressRegister;
    }
    const number = REGISTER_TABLES.dwarfNumbers[this.is64Bit ? 0 : 1][this.operands.register(parser, true)];
    if (lexer.start === start || number < 0) throw lexer.error('expected a register that unwind tables know', start);
    return number;
  }

  variant(symbol: string, suffix: string | undefined): Variant | undefined {
    if (suffix === undefined) return symbol === '_GLOBAL_OFFSET_TABLE_' ? X86Variant.GOTPC : X86Variant.PLAIN;
    const variant: unknown = X86Variant[suffix as keyof typeof X86Variant];
    return typeof variant === 'number' && variant !== X86Variant.PLAIN && variant !== X86Variant.GOTPC ? variant : undefined;
  }

  suffix(variant: Variant): string {
    return variant === X86Variant.PLAIN || variant === X86Variant.GOTPC ? '' : `@${X86Variant[variant]}`;
  }

  isThreadLocal(variant: Variant): boolean {
    return variant >= X86Variant.TLSGD && variant <= X86Variant.TLSCALL;
  }

  fixupName(field: EncodedField, inst: McInst, expression: Expression): string | undefined {
    return fixupName(field, inst, typeof expression !== 'bigint' && 'symbol' in expression, this.is64Bit);
  }

  private mnemonic(text: string): Mnemonic {
    let mnemonic = this.mnemonics.get(text);
    if (!mnemonic) {
      mnemonic = readMnemonic(text.toLowerCase());
      this.mnemonics.set(text, mnemonic);
    }
    return mnemonic;
  }

  /** Adds the operands that the mnemonic implies, and narrows those that may be written wider. */
  private completeOperands({ quirk, value, name }: Mnemonic, operands: Operand[], place: Place): void {
    const made = (kind: Kind, reg: number): Operand => Object.assign(new Operand(kind, place), { reg: reg as Reg });
    if (quirk === Quirk.Immediate) {
      operands.splice(this.isIntel ? operands.length : 0, 0, Object.assign(made(Kind.Immediate, NO_REG), { value: BigInt(value) }));
    } else if (quirk === Quirk.Narrows) {
      for (const operand of operands)
        if (operand.kind === Kind.Register && generalWidth(operand.reg) === 64)
          operand.reg = (operand.reg - X86Reg.RAX + X86Reg.EAX) as Reg;
    } else if (operands.length === 0) {
      const source = made(Kind.Memory, this.is64Bit ? X86Reg.RSI : X86Reg.ESI);
      const target = made(Kind.Memory, this.is64Bit ? X86Reg.RDI : X86Reg.EDI);
      const port = made(Kind.Register, X86Reg.DX);
      const byStem: Record<string, Operand[]> = {
        mov: [target, source],
        cmp: [source, target],
        lod: [source],
        ins: [target, port],
        out: [port, source],
      };
      const implied = byStem[name.slice(0, 3)] ?? [target];
      operands.push(...(this.isIntel ? implied : implied.reverse()));
    }
  }

  private matcher(): Matcher<Operand> {
    let matcher = this.matchers[Number(this.isIntel)];
    if (!matcher) {
      const features = new FeatureSet(FEATURE_TABLES);
      if (this.is64Bit) features.enable(Feature.Mode64);
      matcher = new Matcher(this.isIntel ? INTEL_MATCHES : ATT_MATCHES, features, operandClasses(), isLiteral);
      this.matchers[Number(this.isIntel)] = matcher;
    }
    return matcher;
  }

  private match({ name }: Mnemonic, operands: readonly Operand[], place: Place): ParsedInstruction {
    const mismatch = new Mismatch();
    const exact = this.matcher().match(name, operands, mismatch);
    if (exact) return exact;
    const found = this.guesses(name, operands, mismatch);
    if (found.length === 0) throw this.explain(mismatch, name, operands, place);
    if (found.length > 1) throw errorAt(place, `'${name}' needs ${this.isIntel ? "a size such as 'dword ptr'" : 'a suffix for its size'}`);
    return found[0];
  }

  private guesses(name: string, operands: readonly Operand[], mismatch: Mismatch): ParsedInstruction[] {
    const matcher = this.matcher();
    let tries: (ParsedInstruction | undefined)[] = [];
    const unsized = operands.find(({ kind, size }) => kind === Kind.Memory && size === 0);
    if (!this.isIntel) {
      const suffixes = name.startsWith('f') ? ['s', 'l', 't'] : ['b', 'w', 'l', 'q'];
      tries = suffixes.map((suffix) => matcher.match(name + suffix, operands, mismatch));
    } else if (name === 'movsx' && !unsized) tries = [matcher.match('movsxd', operands, mismatch)];
    else if (unsized) {
      tries = (/^(call|jmp|push|pop)$/.test(name) ? [this.backend.pointerBytes] : SIZES).map((size) => {
        unsized.size = size;
        return matcher.match(name, operands, mismatch);
      });
    }
    const found = tries.filter((instruction) => instruction !== undefined);
    // Outside 64-bit mode, the widest form is no rival.
    return found.length > 1 && !this.is64Bit ? found.filter(({ opcode }) => !(assemblyBits(opcode) & AssemblyBits.Only64)) : found;
  }

  private explain({ reason, operand }: Mismatch, mnemonic: string, operands: readonly Operand[], place: Place): CompileError {
    if (reason === Miss.UnknownMnemonic) return errorAt(place, `unknown instruction '${mnemonic}'`);
    if (reason === Miss.TooFewOperands) return errorAt(place, `too few operands for '${mnemonic}'`);
    if (reason !== Miss.BadOperand) return this.wrongMode(place);
    const far = operands.find(({ isFar }) => isFar);
    return far
      ? errorAt(far.place, 'the displacement does not fit in 32 bits')
      : errorAt(operands[operand].place, `invalid operand for '${mnemonic}'`);
  }

  private wrongMode(place: Place): CompileError {
    return errorAt(place, `this instruction does not exist in ${this.is64Bit ? 64 : 32}-bit mode`);
  }

  private checkRegisters(opcode: number, operands: readonly Operand[], place: Place): void {
    if (assemblyBits(opcode) & (this.is64Bit ? AssemblyBits.Only32 : AssemblyBits.Only64)) throw this.wrongMode(place);
    const bits = opcodeBits(opcode);
    let all = 0;
    for (let i = 0; i < operands.length; i++) all |= REGISTER_BITS[operands[i].reg] | REGISTER_BITS[operands[i].index];
    if (all & RegisterBits.ForbidsRex && (bits & OpcodeBits.W || operands.some(({ reg, index }) => needsRex(reg) || needsRex(index)))) {
      const high = operands.find(({ reg }) => REGISTER_BITS[reg] & RegisterBits.ForbidsRex) as Operand;
      throw errorAt(high.place, 'this register cannot be used in an instruction that needs a REX prefix');
    }
    if (all & RegisterBits.NeedsRex2 && (bits & OpcodeBits.Vex || (bits & OpcodeBits.Map) >> OpcodeBits.MapShift > 1))
      throw errorAt(place, 'with registers 16 to 31 this instruction needs EVEX, which is not supported');
    if (bits & OpcodeBits.Memory && !(bits & OpcodeBits.HasModRm) && operands.length === 2) {
      const [first, second] = operands;
      if (first.kind === second.kind && generalWidth(first.reg) !== generalWidth(second.reg))
        throw errorAt(second.place, 'both addresses must have registers of one size');
    }
  }
}

/** A segment register takes 16 bits whatever the source's size. */
function withoutPrefix({ parts: [segment, source] }: ParsedInstruction): ParsedInstruction {
  return { opcode: X86.MOV32sr, parts: [segment, ((source as Reg) - X86Reg.AX + X86Reg.EAX) as Reg] };
}

/** VEX takes a byte less if r/m is one of the first eight registers. The encoder itself turns plain moves round. */
function withShortVex(instruction: ParsedInstruction): ParsedInstruction {
  const { opcode, parts } = instruction;
  const isHigh = (at: number): boolean => (REGISTER_BITS[parts[at] as Reg] & 8) !== 0;
  if (opcode === X86.VMOVZPQILo2PQIrr && isHigh(1) && !isHigh(0)) return { opcode: X86.VMOVPQI2QIrr, parts };
  const extra = assemblyBits(opcode);
  if (!(extra & AssemblyBits.Commutes) || (opcodeBits(opcode) & OpcodeBits.Map) >> OpcodeBits.MapShift !== 1) return instruction;
  const [result, first, second, relation] = parts;
  // Equality, order and their opposites.
  const isSymmetric =
    !(extra & AssemblyBits.Comparison) || (typeof relation === 'bigint' && relation < 32n && Number(relation & 3n) % 3 === 0);
  return isSymmetric && isHigh(2) && !isHigh(1) ? { opcode, parts: [result, second, first, ...parts.slice(3)] } : instruction;
}

/** The layout may rewrite a direct branch's bytes, so where there is one, its prefixes go in `before` as instructions of their own. */
function withFlags({ opcode, parts }: ParsedInstruction, flags: Flag, before: ParsedInstruction[] | undefined): ParsedInstruction {
  if (opcode !== X86.JMP && opcode !== X86.JCC) return { opcode, parts, flags };
  if (flags & Flag.Displacement32) return { opcode: opcode === X86.JMP ? X86.JMP_4 : X86.JCC_4, parts, flags };
  if (!before) return { opcode, parts, flags };
  for (const [bit, prefix] of [X86.LOCK_PREFIX, X86.DS_PREFIX, X86.REPNE_PREFIX, X86.REP_PREFIX].entries())
    if (flags & (1 << bit)) before.push({ opcode: prefix, parts: [] });
  return { opcode, parts };
}
