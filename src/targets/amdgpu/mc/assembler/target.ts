/** AMDGPU's part of the assembler. A statement is encoded as soon as it is read, so the back end takes it straight from the reader. */
import type { Directives } from '../../../../mc/assembler/directives/directive.ts';
import type { EncodedField } from '../../../../mc/assembler/encoding.ts';
import type { Expression } from '../../../../mc/assembler/expressions.ts';
import type { Parser } from '../../../../mc/assembler/parser.ts';
import { AsmSymbol, type Scope } from '../../../../mc/assembler/symbols.ts';
import type { AsmTarget, ParsedInstruction, TargetContext } from '../../../../mc/assembler/target.ts';
import { type AsmDialect, FixupKind } from '../../../../mc/backend.ts';
import type { McInst, Variant } from '../../../../mc/inst.ts';
import { CodeObjectBackend } from '../code-object.ts';
import type { Gpu } from '../gpu.ts';
import { GpuInst } from '../inst.ts';
import { BRANCH_FIXUP, VARIANT_SUFFIXES } from '../relocations.ts';
import { VERSION_NAMES } from '../symbolic.ts';
import { CodeObjectDirectives } from './directives.ts';
import { StatementReader } from './statements.ts';

const NEXT_VGPR = '.amdgcn.next_free_vgpr';
const NEXT_SGPR = '.amdgcn.next_free_sgpr';
const RESOLVED: readonly ParsedInstruction[] = [{ opcode: 0, parts: [] }];
/** By operating system. */
const OS_ABIS: Readonly<Record<string, number>> = { amdpal: 65, mesa3d: 66 };

class StatementBackend extends CodeObjectBackend {
  readonly dialect: AsmDialect = { typePrefix: '@', preamble: [] };
  readonly statement = new GpuInst();
  reference: Expression | undefined = undefined;

  protected lower(): GpuInst {
    return this.statement;
  }

  /** A difference is a plain number. */
  protected override literalFixup(inst: McInst, index: number): FixupKind {
    const hasDifference = (node: Expression | undefined): boolean =>
      typeof node === 'object' &&
      'operator' in node &&
      ((node.operator === '-' && typeof node.right !== 'bigint') || hasDifference(node.left) || hasDifference(node.right));
    return hasDifference(this.reference) ? FixupKind.Data32 : super.literalFixup(inst, index);
  }
}

export class AmdgpuAsmTarget implements AsmTarget {
  readonly backend: StatementBackend;
  readonly commentMarker = ';';
  readonly wordBytes = 2;
  readonly fieldBytes = 2;
  readonly alignsByPowers = false;
  private readonly reader: StatementReader;
  private readonly triple: string;
  private directives: CodeObjectDirectives | undefined = undefined;
  private scope!: Scope;
  /** The scope's numbers for those names. */
  private nextVgpr = 0;
  private nextSgpr = 0;

  constructor(
    triple: string,
    private readonly gpu: Gpu,
  ) {
    const [architecture, vendor = '', system = '', environment = ''] = triple.split('-');
    this.triple = [architecture, vendor || 'unknown', system || 'unknown', environment].join('-');
    this.backend = new StatementBackend(gpu);
    this.reader = new StatementReader(gpu, this.backend.statement, this.backend.packer);
    if (system !== 'amdhsa') Object.assign(this.backend.elf, { osAbi: OS_ABIS[system] ?? 0, abiVersion: 0 });
  }

  attach(context: TargetContext): Directives {
    const { scope } = context.unit;
    const [, minor, stepping] = /(.)(.)$/.exec(this.gpu.name) as RegExpExecArray;
    const predefined = {
      '.amdgcn.gfx_generation_number': this.gpu.generation,
      '.amdgcn.gfx_generation_minor': Number(minor),
      '.amdgcn.gfx_generation_stepping': Number.parseInt(stepping, 16),
      [NEXT_VGPR]: 0,
      [NEXT_SGPR]: 0,
      ...VERSION_NAMES,
    };
    for (const [name, value] of Object.entries(predefined)) {
      const symbol = new AsmSymbol(name, context.parser.lexer.place(), scope.temporary());
      symbol.value = BigInt(value);
      scope.replace(symbol);
    }
    this.scope = scope;
    this.nextVgpr = scope.numberOf(NEXT_VGPR);
    this.nextSgpr = scope.numberOf(NEXT_SGPR);
    this.directives = new CodeObjectDirectives(context, this.backend, this.triple);
    return this.directives.table();
  }

  flush(): void {
    this.directives?.checkClosed();
  }

  parseStatement(parser: Parser): readonly ParsedInstruction[] {
    const { operands } = this.reader;
    operands.nextVgpr = operands.nextSgpr = 0;
    const reference = this.reader.read(parser);
    this.raise(this.nextVgpr, operands.nextVgpr);
    this.raise(this.nextSgpr, operands.nextSgpr);
    this.backend.reference = reference;
    return reference === undefined ? RESOLVED : [{ opcode: 0, parts: [reference] }];
  }

  /** The file may set these symbols back, between kernels. */
  private raise(name: number, count: number): void {
    if (count === 0) return;
    const symbol = this.scope.all[name];
    if (typeof symbol?.value === 'bigint' && Number(symbol.value) < count) symbol.value = BigInt(count);
  }

  parseDirective(): boolean {
    return false;
  }

  parseDwarfRegister(parser: Parser): number {
    return parser.integer(0, 0xffff);
  }

  variant(_symbol: string, suffix: string | undefined): Variant | undefined {
    const variant = VARIANT_SUFFIXES.indexOf(suffix === undefined ? '' : `@${suffix.toLowerCase()}`);
    return variant < 0 ? undefined : variant;
  }

  suffix(variant: Variant): string {
    return VARIANT_SUFFIXES[variant];
  }

  fixupName({ kind }: EncodedField): string | undefined {
    return kind === BRANCH_FIXUP ? 'fixup_si_sopp_br' : undefined;
  }

  isThreadLocal(): boolean {
    return false;
  }
}
