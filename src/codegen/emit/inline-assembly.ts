/**
 * The assembly within a module. Text output takes it as it is; for an object it goes through the assembler, which keeps its macros
 * and symbols from one statement to the next. The rest of the compiler imports only this file's types, so it loads when a module needs it.
 */
import { Linkage } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import { Assembler } from '../../mc/assembler/assembler.ts';
import type { AsmTarget } from '../../mc/assembler/target.ts';
import type { McBackend } from '../../mc/backend.ts';
import type { ObjectFormat } from '../../mc/format.ts';
import { type McInst, McOperandKind, PLAIN, type Variant } from '../../mc/inst.ts';
import { ObjectStreamer } from '../../mc/object-streamer.ts';
import { withAddend } from '../../mc/printer.ts';
import { quoteName } from '../../mc/quoting.ts';
import type { Streamer } from '../../mc/streamer.ts';
import type { McSymbol, SymbolId } from '../../mc/symbols.ts';
import { TextStreamer } from '../../mc/text-streamer.ts';
import type { Section } from '../../object/sections.ts';
import { CompileError, type Location } from '../../support/diagnostics.ts';
import type { GlobalSymbols } from './symbols.ts';

export interface AssemblyHost {
  readonly module: Module;
  readonly symbols: GlobalSymbols;
  readonly backend: McBackend;
  readonly format: ObjectFormat;
  readonly code: Streamer;
}

export interface Displacement {
  /** As it is spelt, or '' for none. */
  readonly symbol: string;
  readonly variant: Variant;
  readonly offset: number;
}

const NO_DISPLACEMENT: Displacement = { symbol: '', variant: PLAIN, offset: 0 };

export interface OperandRequest {
  /** Has the operand as its only one. */
  readonly operand: McInst;
  /** The operand is the address of the memory that is meant. */
  readonly isMemory: boolean;
  /** What to add to that address. */
  readonly displacement: Displacement;
  readonly isSecondDialect: boolean;
  readonly modifier: string;
  spell(symbol: SymbolId): string;
}

export interface InlineRules {
  readonly assembler: AsmTarget;
  /** Undefined if the modifier does not apply to the operand. */
  printOperand(request: OperandRequest): string | undefined;
  /** What must follow `text` so that the compiler's own syntax holds again. */
  restoreSyntax?(text: string): string;
}

export interface InlineStatement {
  readonly template: string;
  readonly location: Location | undefined;
  operand(index: number): McInst;
}

export class ModuleAssembly {
  private readonly assembler: Assembler | undefined;
  /** By the names under which operands have mentioned them. */
  private readonly mentioned = new Map<string, McSymbol>();
  private statementCount = 0;
  /** Errors that show only at the end are blamed on this. */
  private lastLocation: Location | undefined = undefined;

  constructor(
    private readonly host: AssemblyHost,
    private readonly rules: InlineRules,
  ) {
    const { module, symbols, format, code: streamer } = host;
    if (streamer instanceof ObjectStreamer) {
      const moduleSymbol = (name: string): McSymbol | undefined => this.find(name);
      this.assembler = new Assembler(rules.assembler, { symbols: symbols.table, format, streamer, moduleSymbol, findFile: refuseFile });
    }
    if (module.asm.trim() !== '') this.read(module.asm, module.location(module.asmOffset), undefined);
  }

  writeInline({ template, location, operand }: InlineStatement, section: Section): void {
    const { table } = this.host.symbols;
    const specials: Readonly<Record<string, string>> = {
      uid: `${this.statementCount++}`,
      comment: this.rules.assembler.commentMarker,
      private: table.temporaryPrefix,
    };
    const spell = (id: SymbolId): string => {
      const symbol = table.at(id);
      this.mentioned.set(symbol.name, symbol);
      return this.host.code instanceof TextStreamer ? this.host.code.symbol(id) : quoteName(symbol.name);
    };
    const text = template.replace(/\$(?:\$|\{:(\w+)\}|\{(\d+):(\w*):(\w?)\})/g, (_, special, index, form, modifier) => {
      if (index === undefined) return special === undefined ? '$' : specials[special];
      const [isMemory, isSecondDialect] = [form.includes('m'), form.includes('i')];
      const displacement = form.includes('d') ? displacementOf(operand(Number(index) + 1), spell) : NO_DISPLACEMENT;
      const printed = this.rules.printOperand({
        operand: operand(Number(index)),
        isMemory,
        displacement,
        isSecondDialect,
        modifier,
        spell,
      });
      if (printed === undefined) throw new CompileError(`the modifier '${modifier}' does not apply to its operand`, location);
      return printed;
    });
    this.read(text, location, section);
  }

  /** After all the module's own code and data. */
  finish(): void {
    this.assembler?.finish();
    this.check();
  }

  private read(body: string, location: Location | undefined, section: Section | undefined): void {
    const { code } = this.host;
    const text = `${body}\n${this.rules.restoreSyntax?.(body) ?? ''}`;
    if (code instanceof TextStreamer) code.verbatim(`\t${text}`);
    else if (section) this.assembler?.readInline('<inline asm>', text, section);
    else this.assembler?.read('<module asm>', text);
    this.lastLocation = location;
    this.check();
  }

  private check(): void {
    const error = this.assembler?.errors[0];
    if (!error) return;
    const notes = error.location ? [{ message: 'in this assembly', location: error.location }, ...error.notes] : [];
    throw new CompileError(error.message, this.lastLocation, notes);
  }

  private find(name: string): McSymbol | undefined {
    const { module, symbols } = this.host;
    const { globalPrefix, isMachO } = symbols.table;
    const privatePrefix = isMachO ? 'l_' : '.L';
    const isPrivate = name.startsWith(privatePrefix);
    const prefix = isPrivate ? privatePrefix : globalPrefix;
    const global = (name.startsWith(prefix) ? module.global(name.slice(prefix.length)) : undefined) ?? module.global(`\x01${name}`);
    return (
      this.mentioned.get(name) ?? (global && (global.linkage === Linkage.Private) === isPrivate ? symbols.definition(global) : undefined)
    );
  }
}

function displacementOf({ kinds, values, extras, variants }: McInst, spell: (symbol: SymbolId) => string): Displacement {
  if (kinds[0] === McOperandKind.Imm) return { ...NO_DISPLACEMENT, offset: values[0] };
  return { symbol: spell(values[0] as SymbolId), variant: variants[0], offset: extras[0] };
}

/** A number or an address, with no mark before it. The modifier 'n' negates a number, and does not apply to an address. */
export function constantText({ operand, modifier, spell }: OperandRequest): string | undefined {
  if (operand.kinds[0] !== McOperandKind.Imm)
    return modifier === 'n' ? undefined : withAddend(spell(operand.values[0] as SymbolId), operand.extras[0]);
  const value = (BigInt(operand.extras[0]) << 32n) | BigInt(operand.values[0] >>> 0);
  return `${modifier === 'n' ? BigInt.asIntN(64, -value) : value}`;
}

/** Compiling a module reads nothing but that module. */
function refuseFile(): never {
  throw new CompileError("assembly in a module cannot read files; compile with -filetype=asm, and then use 'tinsel mc'");
}
