/**
 * Generates the tables that `Matcher` reads, from each instruction's `AsmString` and from the aliases, and the names of the operand
 * classes that a target must supply. The mnemonic ends at the first tab. After it, commas and spaces only separate.
 */
import type { MatchRow, RowSource } from '../../mc/assembler/matcher.ts';
import { DefValue, IntValue, type TableRecord } from '../language/index.ts';
import { type InstructionModel, registerClassOf } from './instruction-model.ts';
import { Interner, literal, sourceFile } from './source.ts';
import { type SyntaxPiece, syntaxPieces } from './syntax.ts';
import type { TargetModel } from './target.ts';

/** What stands for one operand of an instruction: a name in the text, or a fixed value. */
type Argument = string | RowSource;

/** A way to write an instruction. `args` has one for each of its operands. */
interface Form {
  readonly record: TableRecord;
  readonly instruction: InstructionModel;
  readonly args: readonly Argument[];
}

/** Only the predicates that `gates` accepts can keep an instruction from the assembler. */
export function generateMatcher(target: TargetModel, dialects: readonly string[], gates: (predicate: TableRecord) => boolean): string {
  const { records, instructions, registers } = target;
  const own = instructions
    .filter(({ record }) => !record.bit('isPseudo') && !record.bit('isCodeGenOnly'))
    .map((instruction) => ({
      record: instruction.record,
      instruction,
      args: instruction.operands.map((operand) => (operand.tiedTo ?? operand).name),
    }));
  const forms = [...own, ...records.derivedFrom('InstAlias').map((alias) => aliasForm(alias, target))];
  forms.sort((a, b) => b.record.int('MatchPriority') - a.record.int('MatchPriority'));
  const features = records.derivedFrom('SubtargetFeature');
  const featuresOf = ({ record, instruction }: Form): number[] =>
    [...new Set([...record.records('Predicates'), ...instruction.record.records('Predicates')])]
      .filter((predicate) => predicate.isSubclassOf('FeaturePredicate') && gates(predicate))
      .flatMap((predicate) => [
        ...predicate.records('Required').map((feature) => features.indexOf(feature)),
        ...predicate.records('Forbidden').map((feature) => ~features.indexOf(feature)),
      ]);

  const classes = new Interner();
  const tables = dialects.map((name, dialect) => {
    const rows = new Map<string, MatchRow[]>();
    const add = (mnemonic: string, more: readonly MatchRow[]): unknown => rows.set(mnemonic, [...(rows.get(mnemonic) ?? []), ...more]);
    for (const form of forms) {
      for (const [mnemonic, pattern, sources] of spellingsOf(form, syntaxPieces(form.record, 'AsmString', dialect), classes))
        add(mnemonic, [[form.instruction.opcode, pattern, sources, ...featuresOf(form)]]);
    }
    for (const alias of records.derivedFrom('MnemonicAlias')) {
      const [from, to] = ['FromMnemonic', 'ToMnemonic'].map((field) => syntaxPieces(alias, field, dialect).join(''));
      if (from === '') continue;
      if (!rows.has(to)) throw alias.error(`no instruction has the mnemonic '${to}'`);
      add(from, rows.get(to) ?? []);
    }
    const lines = [...rows].map(([mnemonic, list]) => `${mnemonic}\t${literal(list)}`);
    return `export const ${name}_MATCHES = ${literal(lines.join('\n'))};`;
  });

  const registerClasses = new Set(records.derivedFrom('RegisterClass').map(({ name }) => name));
  const others = classes.values.filter((name) => !registerClasses.has(name));
  const entries = classes.values.map((name) => (registerClasses.has(name) ? registers.number(records.def(name)) : name));
  return sourceFile(
    ...tables,
    `export type MatchClass = ${others.map(literal).join(' | ')};`,
    '/** A number is a register class. */',
    `export const MATCH_CLASSES: readonly (MatchClass | number)[] = ${literal(entries)};`,
  );
}

function aliasForm(record: TableRecord, { instructions, registers }: TargetModel): Form {
  const result = record.dag('ResultInst');
  const instruction = instructions.find((model) => result.operator instanceof DefValue && model.record === result.operator.record);
  if (!instruction) throw record.error(`${result.operator} is not an instruction`);
  const written = instruction.operands.filter((operand) => !operand.tiedTo);
  if (written.length !== result.args.length)
    throw record.error(`'${instruction.name}' takes ${written.length} operands, tied sources aside`);
  const args = instruction.operands.map((operand): Argument => {
    const at = written.indexOf(operand.tiedTo ?? operand);
    const arg = result.args[at];
    if (arg instanceof IntValue) return { imm: Number(arg.value) };
    if (arg instanceof DefValue && arg.record.isSubclassOf('Register')) return { reg: registers.number(arg.record) };
    return result.names[at] ?? '';
  });
  return { record, instruction, args };
}

/** An operand within the mnemonic gives a spelling for each of its values. */
function spellingsOf(form: Form, pieces: readonly SyntaxPiece[], classes: Interner): [string, MatchRow[1], MatchRow[2]][] {
  const { record, instruction, args } = form;
  const typeOf = (name: string): TableRecord => {
    if (!args.includes(name)) throw record.error(`there is no operand $${name}`);
    return instruction.operands[args.indexOf(name)].type;
  };
  const tab = pieces.includes('\t') ? pieces.indexOf('\t') : pieces.length;
  if (tab === 0) return [];

  let mnemonics: [text: string, values: Map<string, number>][] = [['', new Map()]];
  for (const piece of pieces.slice(0, tab)) {
    mnemonics = mnemonics.flatMap(([text, values]): typeof mnemonics => {
      if (typeof piece === 'string') return [[text + piece, values]];
      return typeOf(piece.name)
        .strings('Spellings')
        .flatMap((words, value) =>
          words.split(' ').map((word) => [text + word, new Map(values).set(piece.name, value)] as (typeof mnemonics)[0]),
        );
    });
  }

  const tokens: SyntaxPiece[] = [''];
  for (const piece of pieces.slice(tab + 1)) {
    if (typeof piece !== 'string') tokens.push(piece, '');
    else if (piece === ',' || piece === ' ') tokens.push('');
    else tokens[tokens.length - 1] += piece;
  }
  const slots = tokens.filter((token) => token !== '');
  const pattern = slots.map((slot) => {
    if (typeof slot === 'string') return slot;
    const type = typeOf(slot.name);
    return classes.index(type.string('ParserClass') || (registerClassOf(type) ?? type).name);
  });

  return mnemonics.map(([text, values]) => {
    const sources = args.map((arg): RowSource => {
      if (typeof arg !== 'string') return arg;
      const slot = slots.findIndex((candidate) => typeof candidate !== 'string' && candidate.name === arg);
      if (slot < 0 && !values.has(arg)) throw record.error(`the text does not give the operand $${arg}`);
      return slot < 0 ? { imm: values.get(arg) as number } : slot;
    });
    return [text, pattern, sources];
  });
}
