/** Parses types and values. Each value is typed and folded as it is read. */
import type { CompileError } from '../../support/diagnostics.ts';
import { parseBangOperator } from './bang-parser.ts';
import { bindNothing } from './bindings.ts';
import type { Reference } from './builder.ts';
import { bitOf } from './conversions.ts';
import { Instances } from './instances.ts';
import type { Lexer } from './lexer.ts';
import { castOperator, coerce, laterCast } from './operation.ts';
import { CLOSED_RANGE, closedRange, concatenate, fieldOperator, LIST_CONCAT, LIST_ELEMENT, LIST_SLICE } from './operators/index.ts';
import { NONE, type RecordKeeper, type TableRecord } from './record.ts';
import { Scope } from './scope.ts';
import { show, unquoted } from './show.ts';
import type { Parameter, Template } from './template.ts';
import {
  ABSENT,
  blanks,
  isDef,
  isInteger,
  itemsOf,
  nameOf,
  newBits,
  newDag,
  newList,
  recordOf,
  type Term,
  typeOf,
  UNSET,
} from './terms.ts';
import { BIT, bitsType, commonType, DAG, INT, recordType, STRING, type Type } from './types.ts';

const MAX_BITS = 0x10000;
const MAX_NESTING = 1000;

const described = (value: Term): string => `${show(value)}, of type ${typeOf(value)}`;

export class ValueParser {
  scope = new Scope(undefined, undefined, undefined);
  /** Has the record being parsed. */
  readonly context = bindNothing();
  readonly typeAliases = new Map<string, Type>();
  /** The variables of the `!foreach`, `!filter` and `!foldl` that enclose this point. */
  readonly boundNames = new Set<string>();
  private readonly instances: Instances;
  /** Up to `height`, the parts of the lists, dags and bits that enclose this point. */
  private readonly parts = blanks(64);
  private height = 0;
  private depth = 0;

  constructor(
    readonly lexer: Lexer,
    readonly keeper: RecordKeeper,
  ) {
    this.instances = new Instances(keeper);
  }

  errorAt(position: number, message: string): CompileError {
    return this.keeper.sources.error(position, message);
  }

  enterScope(record?: TableRecord, template?: Template): void {
    this.scope = new Scope(this.scope, record, template);
  }

  leaveScope(): void {
    this.scope = this.scope.parent as Scope;
  }

  type(): Type {
    const { lexer } = this;
    if (lexer.accept('string') || lexer.accept('code')) return STRING;
    if (lexer.accept('bit')) return BIT;
    if (lexer.accept('int')) return INT;
    if (lexer.accept('dag')) return DAG;
    if (lexer.accept('list')) return this.typeArgument().listOf();
    if (lexer.accept('bits')) {
      lexer.expect('<', "after 'bits'");
      const width = lexer.is('number') && typeof lexer.value === 'number' ? lexer.value : -1;
      if (width < 0 || width > MAX_BITS) throw lexer.error(`expected a number of bits from 0 to ${MAX_BITS}`);
      lexer.next();
      lexer.expect('>', 'after the number of bits');
      return bitsType(width);
    }
    if (!lexer.is('name')) throw lexer.error('expected a type');
    const alias = this.typeAliases.get(lexer.word);
    if (!alias) return recordType([this.className().record]);
    lexer.next();
    return alias;
  }

  /** `<type>` */
  typeArgument(): Type {
    this.lexer.expect('<', 'and a type');
    const type = this.type();
    this.lexer.expect('>', 'after the type');
    return type;
  }

  className(): Template {
    const { position } = this.lexer;
    return this.classNamed(this.lexer.expectName('a class'), position);
  }

  private classNamed(name: string, position: number): Template {
    const found = this.keeper.templates.get(name);
    if (!found) throw this.errorAt(position, `no class is named '${name}'`);
    return found;
  }

  /** `expected` gives an empty list its type. In a record's name, and after `#`, a word that is no local variable stands for itself. */
  value(expected?: Type, inName = false): Term {
    const { lexer } = this;
    const { position } = lexer;
    if (++this.depth > MAX_NESTING) throw lexer.error(`this value is nested more than ${MAX_NESTING} deep`);
    try {
      const simple = this.simpleValue(expected, inName);
      const value = lexer.is(',') ? simple : this.suffixes(simple, expected, inName);
      this.depth--;
      return value;
    } catch (error) {
      throw this.keeper.sources.locate(error, position);
    }
  }

  private simpleValue(expected: Type | undefined, inName: boolean): Term {
    const { lexer } = this;
    const { token, word, value, position } = lexer;
    if (token === 'operator') return parseBangOperator(this, expected);
    lexer.next();
    switch (token) {
      case 'name':
        return this.named(word, inName, position);
      case 'number':
      case 'fragment':
        return value;
      case 'quoted': {
        let joined = value;
        for (; lexer.is('quoted'); lexer.next()) joined = concatenate(joined, lexer.value);
        return joined;
      }
      case '[':
        return this.list(expected?.element, position);
      case '(':
        return this.dag();
      case 'true':
        return 1;
      case 'false':
        return 0;
      case '?':
        return UNSET;
      case '{':
        return this.bits(position);
      default:
        throw this.errorAt(position, 'expected a value');
    }
  }

  private named(name: string, inName: boolean, position: number): Term {
    const { keeper } = this;
    const { token } = this.lexer;
    // The name of a template argument.
    if (token === '=') return name;
    if (token === '<') return this.instances.apply(this.reference(this.classNamed(name, position), position));
    const found = this.scope.lookUp(name) ?? (inName ? name : (keeper.defs.get(name)?.asTerm() ?? keeper.globalTerms.get(name)));
    if (found !== undefined) return found;
    // A definition may name itself. It is looked up when it is complete.
    const { record } = this.context;
    if (record?.nameTerm === name && keeper.classes.get(name) !== record) return laterCast(name, record.ancestry.type);
    throw this.errorAt(position, `'${name}' is not defined`);
  }

  private push(part: Term): void {
    this.parts[this.height++] = part;
  }

  private valuesUntil(close: '}' | ']', expected: Type | undefined): Term[] {
    const { lexer, height } = this;
    while (!lexer.is(close)) {
      this.push(this.value(expected));
      if (!lexer.accept(',')) break;
    }
    lexer.expect(close, "or ',' after this element");
    const values = this.parts.slice(height, this.height);
    this.height = height;
    return values;
  }

  private bits(position: number): Term {
    const bits = blanks(0);
    for (const part of this.valuesUntil('}', undefined).reverse()) {
      const { kind, width } = typeOf(part);
      if (kind === 'bits') for (let index = 0; index < width; index++) bits.push(bitOf(part, index));
      else {
        const bit = coerce(part, BIT);
        if (bit === undefined) throw this.errorAt(position, `the element ${show(part)} is not a bit`);
        bits.push(bit);
      }
    }
    return newBits(bits.slice());
  }

  private list(expected: Type | undefined, position: number): Term {
    const elements = this.valuesUntil(']', expected);
    const written = this.lexer.is('<') ? this.typeArgument() : undefined;
    let type: Type | undefined;
    for (let index = 0; index < elements.length; index++) {
      const element = elements[index];
      const own = typeOf(element);
      if (own === type || element === UNSET) continue;
      const common: Type | undefined = type ? commonType(type, own) : own;
      if (!common) throw this.errorAt(position, `this list mixes the types ${type} and ${own}`);
      type = common;
    }
    if (written) this.checkElements(type, written, position);
    type = written ?? type;
    if (expected) this.checkElements(type, expected, position);
    type ??= expected;
    if (!type) throw this.errorAt(position, 'the type of this list is unknown: write it as []<type>');
    return newList(elements, type);
  }

  private checkElements(type: Type | undefined, wanted: Type, position: number): void {
    if (type && type !== wanted && !type.convertsTo(wanted)) {
      throw this.errorAt(position, `expected elements of type ${wanted}, not ${type}`);
    }
  }

  private dag(): Term {
    const { lexer, parts, height } = this;
    if (!lexer.is('name') && !lexer.is('operator') && !lexer.is('?') && !lexer.is('[')) throw lexer.error("expected a dag's operator");
    this.dagItem();
    if (!lexer.is(')')) {
      do this.dagItem();
      while (lexer.accept(','));
    }
    lexer.expect(')', "or ',' in this dag");
    const items = blanks((this.height - height) >> 1);
    const names = items.slice();
    for (let index = 0; index < items.length; index++) {
      items[index] = parts[height + 2 * index];
      names[index] = parts[height + 2 * index + 1];
    }
    this.height = height;
    return newDag(items, names);
  }

  /** Pushes a value and its name. */
  private dagItem(): void {
    const { lexer } = this;
    const isBare = lexer.is('$name');
    this.push(isBare ? UNSET : this.value());
    const isNamed = isBare || lexer.accept(':');
    this.push(isNamed ? lexer.word : UNSET);
    if (isNamed) lexer.expect('$name', "after ':'");
  }

  private suffixes(first: Term, expected: Type | undefined, inName: boolean): Term {
    for (let value = first; ; ) {
      const { token } = this.lexer;
      if (token === '{' && !inName) value = this.bitSlice(value);
      else if (token === '[') value = this.listSlice(value);
      else if (token === '.') value = this.field(value);
      else if (token === '#') value = this.paste(value, expected);
      else return value;
    }
  }

  private bitSlice(value: Term): Term {
    const { position } = this.lexer;
    const width = isInteger(value) ? 64 : typeOf(value).width;
    const indexes = this.bitIndexes('{', '}') ?? [];
    const bits = blanks(indexes.length);
    for (let at = 0; at < bits.length; at++) {
      if (indexes[at] >= width) throw this.errorAt(position, `${described(value)}, has no bit ${indexes[at]}`);
      bits[at] = bitOf(value, indexes[at]);
    }
    return newBits(bits);
  }

  /** An optional list of ranges such as `{7-4, 0}`, least significant first. */
  bitIndexes(open: '{' | '<', close: '}' | '>'): number[] | undefined {
    if (!this.lexer.accept(open)) return undefined;
    const indexes: number[] = [];
    do for (const index of this.range(this.value())) indexes.push(Number(index));
    while (this.lexer.accept(','));
    this.lexer.expect(close, 'after the ranges');
    return indexes.reverse();
  }

  /** The integers of a constant range that starts with `first`. */
  range(first: Term): Term[] {
    const last = this.rangeEnd() ?? first;
    if (!isInteger(first) || !isInteger(last)) throw this.lexer.error('a range needs known integers');
    if (first < 0 || last < 0) throw this.lexer.error('a range cannot be negative');
    return itemsOf(closedRange(first, last));
  }

  /** In `0-7`, the lexer sees 0 and -7. */
  private rangeEnd(): Term | undefined {
    const { lexer } = this;
    if (lexer.accept('...') || lexer.accept('-')) return this.value();
    const { value } = lexer;
    if (!lexer.is('number') || !isInteger(value) || value > 0) return undefined;
    lexer.next();
    return value === 0 ? 0 : -value;
  }

  private listSlice(list: Term): Term {
    const { lexer } = this;
    const listType = typeOf(list);
    if (!listType.element) throw lexer.error(`${described(list)}, is not a list`);
    lexer.next();
    const indexesType = INT.listOf();
    const pieces: Term[] = [];
    let singles = blanks(0);
    const flush = (): void => {
      if (singles.length > 0) pieces.push(newList(singles, INT));
      singles = blanks(0);
    };
    do {
      const first = this.value();
      const last = this.rangeEnd();
      const piece = last === undefined ? first : CLOSED_RANGE.apply(indexesType, first, last);
      const type = typeOf(piece);
      if (type !== INT && type !== indexesType) throw lexer.error(`an index must be an int or a list<int>, not ${type}`);
      if (type === indexesType) {
        flush();
        pieces.push(piece);
      } else if (pieces.length + singles.length === 0 && lexer.accept(']')) return LIST_ELEMENT.apply(listType.element, list, piece);
      else singles.push(piece);
    } while (lexer.accept(',') && !lexer.is(']'));
    lexer.expect(']', 'after the indexes');
    flush();
    const indexes = pieces.reduce((a, b) => LIST_CONCAT.apply(indexesType, a, b));
    return LIST_SLICE.apply(listType, list, indexes);
  }

  private field(owner: Term): Term {
    const { lexer } = this;
    lexer.next();
    const { position } = lexer;
    const name = lexer.expectName('a field');
    for (const { layout } of isDef(owner) ? [recordOf(owner)] : typeOf(owner).classes) {
      const index = layout.indexOf(name);
      if (index >= 0) return fieldOperator(name).apply(layout.field(index).type, owner, ABSENT, ABSENT, this.context);
    }
    throw this.errorAt(position, `${described(owner)}, has no field '${name}'`);
  }

  private paste(left: Term, expected: Type | undefined): Term {
    const { lexer } = this;
    if (left === UNSET) throw lexer.error("'?' cannot be pasted");
    const following = lexer.next();
    const isTrailing = following === ':' || following === ';' || following === '{';
    const type = typeOf(left);
    if (type.element) return isTrailing ? left : LIST_CONCAT.apply(type, left, this.value(expected));
    return concatenate(this.asString(left), isTrailing ? '' : this.asString(this.value(undefined, true)));
  }

  private asString(value: Term): Term {
    return typeOf(value) === STRING ? value : castOperator(STRING).apply(STRING, value);
  }

  /** The optional `<arguments>` after the name of a class or multiclass. */
  reference(template: Template, position: number): Reference {
    const { lexer } = this;
    const { parameters, defaults } = template;
    const values = defaults.slice();
    let named: readonly number[] = NONE;
    let positional = 0;
    if (lexer.accept('<') && !lexer.accept('>')) {
      do {
        const start = lexer.position;
        const expected = positional < parameters.length ? parameters[positional].variable.type : undefined;
        const value = this.value(expected);
        if (lexer.is('=')) named = [...named, this.namedArgument(template, unquoted(value), start, values, positional, named)];
        else if (named !== NONE) throw this.errorAt(start, 'an argument by position cannot follow one by name');
        else if (!expected) throw this.errorAt(start, `too many template arguments: '${template.record.name}' has ${parameters.length}`);
        else {
          values[positional + 1] = typeOf(value) === expected ? value : this.argument(parameters[positional], value, start);
          positional++;
        }
      } while (lexer.accept(','));
      lexer.expect('>', "or ',' after this template argument");
    }
    for (let index = positional; index < parameters.length; index++) {
      const parameter = parameters[index];
      if (!parameter.isRequired || named.includes(index + 1)) continue;
      const { sources } = this.keeper;
      const declared = sources.note(parameter.position, 'it is declared here');
      throw sources.error(position, `template argument '${nameOf(parameter.variable)}' needs a value`, [declared]);
    }
    return { template, position, values, positional, named };
  }

  /** Reads `= value` into `values`, and gives its slot. */
  private namedArgument(template: Template, name: string, start: number, values: Term[], given: number, named: readonly number[]): number {
    this.lexer.next();
    const index = template.indexOf(name);
    if (index < 0) throw this.errorAt(start, `'${template.record.name}' has no template argument '${name}'`);
    if (index < given || named.includes(index + 1)) throw this.errorAt(start, `the template argument '${name}' is given twice`);
    const parameter = template.parameters[index];
    values[index + 1] = this.argument(parameter, this.value(parameter.variable.type), start);
    return index + 1;
  }

  private argument({ variable }: Parameter, value: Term, position: number): Term {
    const converted = coerce(value, variable.type);
    if (converted !== undefined) return converted;
    throw this.errorAt(position, `template argument '${nameOf(variable)}' of type ${variable.type} cannot hold ${described(value)}`);
  }
}
