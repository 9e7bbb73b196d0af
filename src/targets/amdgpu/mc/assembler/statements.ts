/** Reads an instruction into a `GpuInst`: its mnemonic chooses some forms, and the first that its operands fit is taken. */
import type { Expression } from '../../../../mc/assembler/expressions.ts';
import { type Lexer, Token } from '../../../../mc/assembler/lexer.ts';
import type { Parser } from '../../../../mc/assembler/parser.ts';
import type { CompileError } from '../../../../support/diagnostics.ts';
import type { Packer } from '../bits.ts';
import { Catalog } from '../catalog.ts';
import { Accept, Encoding, Extension, type Form } from '../forms.ts';
import type { Gpu } from '../gpu.ts';
import { Field, type GpuInst } from '../inst.ts';
import { type Modifier, Style } from '../modifiers.ts';
import { RegisterNames } from '../register-names.ts';
import { Validator } from '../validation.ts';
import { MAX_OPERANDS, Matcher } from './matcher.ts';
import { hasOwnSyntax, SymbolicReader } from './symbolic-operands.ts';
import { OperandReader } from './written.ts';
import { readModifier, spellingsOf, unknownModifier } from './written-modifiers.ts';

/** What one spelling of a mnemonic can mean. */
interface Choices {
  readonly forms: readonly Form[];
  /** By the word that starts them. */
  readonly modifiers: ReadonlyMap<string, Modifier>;
}

const isLong = ({ encoding }: Form): boolean => encoding >= Encoding.Vop3 && encoding <= Encoding.Mai;
const isDpp = ({ extension }: Form): boolean => extension >= Extension.Dpp;
const SUFFIXES: Readonly<Record<string, (form: Form) => boolean>> = {
  '': () => true,
  _e32: (form) => !isLong(form) && form.extension === Extension.None,
  _e64: (form) => isLong(form) && form.extension === Extension.None,
  _sdwa: ({ extension }) => extension === Extension.Sdwa,
  _dpp: (form) => !isLong(form) && isDpp(form),
  _e64_dpp: (form) => isLong(form) && isDpp(form),
};

export class StatementReader {
  readonly operands: OperandReader;
  private readonly catalog: Catalog;
  private readonly matcher: Matcher;
  private readonly symbolic: SymbolicReader;
  private readonly choices = new Map<string, Choices>();

  constructor(
    private readonly gpu: Gpu,
    inst: GpuInst,
    packer: Packer,
  ) {
    const registers = new RegisterNames(gpu);
    this.catalog = new Catalog(gpu);
    this.operands = new OperandReader(gpu, registers);
    this.matcher = new Matcher(gpu, inst, packer, new Validator(gpu, registers));
    this.symbolic = new SymbolicReader(gpu);
  }

  /** Returns the literal or branch target, if that is not yet a number. */
  read(parser: Parser): Expression | undefined {
    const { lexer } = parser;
    const { matcher } = this;
    const { start } = lexer;
    const choices = this.choices.get(lexer.text) ?? this.choose(lexer);
    let { forms } = choices;
    lexer.next();
    matcher.operandCount = matcher.modifierCount = 0;
    while (!lexer.atEnd) {
      if (lexer.text === ':' && forms[0].partner !== '') forms = this.secondHalf(lexer, forms);
      this.readItem(parser, choices);
      lexer.accept(',');
    }
    if (forms[0].partner !== '' && forms.length > 1) throw lexer.expected("'::' and a second instruction");
    matcher.end = lexer.start;
    if (!matcher.match(forms, start)) throw lexer.error(matcher.problem, matcher.problemStart);
    return matcher.reference;
  }

  private readItem(parser: Parser, { forms, modifiers }: Choices): void {
    const { lexer } = parser;
    const { matcher } = this;
    if (matcher.operandCount === MAX_OPERANDS || matcher.modifierCount === MAX_OPERANDS)
      throw lexer.error('too many operands for instruction');
    const index = matcher.operandCount;
    const written = matcher.operands[index];
    const { operands } = forms[0];
    const isSymbolic = index < operands.length && hasOwnSyntax(operands[index].kind);
    if (!isSymbolic && matcher.modifierCount === 0 && this.operands.readPlain(lexer, written)) {
      matcher.operandCount++;
      return;
    }
    // As the first operand, a16 is a register.
    const modifier = lexer.is(Token.Name) && (index > 0 || lexer.text !== 'a16') ? modifiers.get(lexer.text) : undefined;
    if (modifier && (lexer.text !== 'neg' || lexer.peek() === ':')) {
      const given = matcher.modifiers[matcher.modifierCount++];
      given.start = lexer.start;
      given.modifier = modifier;
      given.value = readModifier(parser, modifier, this.symbolic, this.gpu);
      return;
    }
    // Only a buffer's format may stand among the operands.
    if (matcher.modifierCount > 0 && (matcher.modifierCount > 1 || matcher.modifiers[0].modifier.style !== Style.Format))
      throw this.strayWord(lexer);
    matcher.operandCount++;
    if (isSymbolic) {
      written.start = lexer.start;
      written.modifiers = Accept.None;
      written.setInteger(this.symbolic.read(parser, operands[index].kind));
      return;
    }
    const { start, text } = lexer;
    this.operands.read(parser, written, forms[0].encoding === Encoding.Mimg && this.gpu.generation >= 10);
    if (lexer.text === ':' && lexer.peek() !== ':') throw lexer.error(unknownModifier(text, this.gpu), start);
  }

  private strayWord(lexer: Lexer): CompileError {
    return lexer.error(lexer.is(Token.Name) ? unknownModifier(lexer.text, this.gpu) : 'expected a modifier');
  }

  private secondHalf(lexer: Lexer, forms: readonly Form[]): Form[] {
    lexer.next();
    lexer.expect(':');
    const form = forms.find(({ partner }) => partner === lexer.text.toLowerCase());
    if (!form || forms.length === 1) throw lexer.expected('the second half of a dual instruction');
    // The operands of both halves are read as one list.
    const firstCount = form.operands.findIndex(({ field }) => field === Field.VdstY);
    if (this.matcher.operandCount !== firstCount) throw lexer.error(`the first half takes ${firstCount} operands`);
    lexer.next();
    return [form];
  }

  private choose(lexer: Lexer): Choices {
    const { gpu } = this;
    const [, name, suffix = ''] = /^(.*?)(_e32|_e64|_sdwa|_dpp|_e64_dpp)?$/s.exec(lexer.text.toLowerCase()) as RegExpExecArray;
    const all = this.catalog.named(name);
    const forms = all.filter(SUFFIXES[suffix]);
    if (!gpu.isComplete && all.length === 0)
      throw lexer.error(`of the instructions of ${gpu.name}, only s_getreg and s_setreg are supported`);
    if (forms.length === 0)
      throw lexer.error(
        all.length > 0 ? `${name} has no ${suffix.slice(1)} form on ${gpu.name}` : `${gpu.name} has no instruction '${lexer.text}'`,
      );
    const modifiers = new Map<string, Modifier>();
    for (const modifier of forms.flatMap((form) => form.modifiers))
      for (const word of spellingsOf(modifier, gpu)) modifiers.set(word, modifier);
    const choices = { forms, modifiers };
    this.choices.set(lexer.text, choices);
    return choices;
  }
}
