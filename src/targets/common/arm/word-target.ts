/** What the assemblers of Arm's two architectures share: matching a statement, listing it, and the directives that both have. */
import { type Directives, named } from '../../../mc/assembler/directives/directive.ts';
import type { Expression } from '../../../mc/assembler/expressions.ts';
import { FormMatcher, type MatcherRules } from '../../../mc/assembler/form-matcher.ts';
import { errorAt, type Place } from '../../../mc/assembler/lexer.ts';
import type { Parser } from '../../../mc/assembler/parser.ts';
import { NO_WORD, Scanner, type Words } from '../../../mc/assembler/scanner.ts';
import type { AsmTarget, ParsedInstruction, TargetContext } from '../../../mc/assembler/target.ts';
import type { McBackend } from '../../../mc/backend.ts';
import type { FeatureSet } from '../../../mc/features.ts';
import type { Variant } from '../../../mc/inst.ts';
import { type CodeRules, CodeWriter } from './code-writer.ts';
import { WordDisassembler, type WordSet } from './word-set.ts';

export interface WordRules extends CodeRules, Pick<MatcherRules, 'readers' | 'restrictions' | 'infixes' | 'respell'> {
  readonly set: WordSet;
  /** `.req` adds to them. */
  readonly registers: Words;
  readonly dwarfNumbers: readonly number[];
  readonly directives: Directives;
}

interface Attached {
  readonly context: TargetContext;
  readonly rules: WordRules;
  readonly scanner: Scanner;
  readonly matcher: FormMatcher;
  readonly writer: CodeWriter;
  readonly disassembler: WordDisassembler;
}

/** An instruction goes into its piece as soon as it is read. */
const NONE: readonly ParsedInstruction[] = [];

export abstract class WordTarget implements AsmTarget {
  abstract readonly backend: McBackend;
  abstract readonly commentMarker: string;
  readonly wordBytes = 4;
  readonly alignsByPowers = true;
  readonly isRepeatable = true;
  private readonly aliases = new Set<string>();
  private attached: Attached | undefined = undefined;

  /** Directives change `features`. */
  constructor(protected features: FeatureSet) {}

  abstract variant(symbol: string, suffix: string | undefined): Variant | undefined;
  abstract isThreadLocal(variant: Variant): boolean;
  protected abstract createRules(context: TargetContext, literal: CodeWriter['literal']): WordRules;

  /** Reads a statement that gives no bytes, if this is one. */
  protected parseEmpty?(mnemonic: string, scanner: Scanner): boolean;

  attach(context: TargetContext): Directives {
    const { parser, unit } = context;
    const rules = this.createRules(context, (size, value, place) => writer.literal(size, value, place));
    const writer: CodeWriter = new CodeWriter(unit, rules);
    const scanner = new Scanner(parser, rules.registers);
    const matcher = new FormMatcher({ ...rules.set, ...rules }, scanner);
    this.attached = { context, rules, scanner, matcher, writer, disassembler: new WordDisassembler(rules.set, this.features) };
    return {
      ...named('.ltorg .pool', (place) => writer.writePool(place)),
      '.inst': (place) => parser.list(() => writer.write(parser.integer(-(2 ** 31), 2 ** 32 - 1), place)),
      '.unreq': () => {
        const name = parser.name().toLowerCase();
        if (this.aliases.delete(name)) rules.registers.set(name, NO_WORD);
        context.forget();
      },
      ...rules.directives,
    };
  }

  flush(): void {
    this.attached?.writer.flush();
  }

  noteRepeated(start: number, place: Place): void {
    this.attached?.writer.noteCode(start, place);
  }

  parseStatement({ lexer }: Parser): readonly ParsedInstruction[] {
    const { context, scanner, matcher, writer } = this.attached as Attached;
    const { text: mnemonic, start } = lexer;
    const place = lexer.place();
    scanner.start(start + mnemonic.length);
    // The functions of a module may each have other extensions.
    const features = context.isInModule ? undefined : this.features;
    if (lexer.peek() === '.' && scanner.match(/\.req\b/iy)) this.addAlias(mnemonic, place);
    else if (matcher.match(mnemonic, start, features)) {
      const { field } = scanner;
      const { piece } = context.unit;
      if (field) piece.addField(piece.offset, field.kind, field.expression, field.bias, place);
      writer.write(matcher.word, place);
      if (context.listing) this.list(mnemonic, start, features);
    } else if (!this.parseEmpty?.(mnemonic, scanner)) throw matcher.explain(mnemonic, start);
    return NONE;
  }

  /** A listing repeats such operands as they were written. */
  suffix(): string {
    return '';
  }

  parseDirective(): boolean {
    return false;
  }

  parseDwarfRegister({ lexer }: Parser): number {
    const { start } = lexer;
    const number = this.attached?.rules.dwarfNumbers[this.scanned((scanner) => scanner.register())] ?? -1;
    if (number < 0) throw lexer.error('expected a register that unwind tables know', start);
    return number;
  }

  /** Lets a directive read from the current token on as an instruction would. */
  protected scanned<Result>(read: (scanner: Scanner) => Result): Result {
    const { scanner } = this.attached as Attached;
    const { lexer } = scanner.parser;
    scanner.start(lexer.start);
    const result = read(scanner);
    lexer.seek(scanner.at);
    return result;
  }

  private addAlias(name: string, place: Place): void {
    const { scanner, rules } = this.attached as Attached;
    const { lexer } = scanner.parser;
    const register = scanner.register();
    const end = scanner.at;
    scanner.at = place.offset;
    const earlier = scanner.register();
    lexer.seek(end);
    if (register === NO_WORD) throw lexer.expected('a register');
    if (!/^\w{1,255}$/.test(name)) throw errorAt(place, "a register's name has up to 255 letters, digits and underscores");
    if (earlier === register) return;
    if (earlier !== NO_WORD) throw errorAt(place, `'${name}' already names another register`);
    this.aliases.add(name.toLowerCase());
    rules.registers.set(name, register);
  }

  /** An instruction is listed as the disassembler spells it, or as it was written if it waits for an address. */
  private list(mnemonic: string, start: number, features: FeatureSet | undefined): void {
    const { context, scanner, matcher, disassembler } = this.attached as Attached;
    const { word, openBits } = matcher;
    const written = `${mnemonic}\t${scanner.input.slice(start + mnemonic.length, scanner.at).trim()}`;
    const byte = (shift: number): string =>
      (openBits >> shift) & 255 ? 'A' : `0x${(256 | ((word >> shift) & 255)).toString(16).slice(1)}`;
    const decoded = scanner.field ? undefined : disassembler.list(word, features);
    context.listing?.encoded(decoded?.text ?? written, () => [0, 8, 16, 24].map(byte), decoded?.comment);
  }
}

/** Gives `variant` to the symbol that `expression` adds first. Undefined if there is none. */
export function withVariant(expression: Expression, variant: Variant): Expression | undefined {
  if (typeof expression === 'bigint') return undefined;
  if ('symbol' in expression) return { ...expression, variant };
  const { operator, left, right } = expression;
  if (operator !== '+' && operator !== '-') return undefined;
  const isRight = typeof left === 'bigint' && operator === '+';
  const changed = withVariant(isRight ? right : left, variant);
  return changed && (isRight ? { operator, left, right: changed } : { operator, left: changed, right });
}
