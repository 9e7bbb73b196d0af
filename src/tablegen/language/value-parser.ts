/** Parses types and values. Each value is typed and folded as it is read. */
import type { Location } from '../../support/diagnostics.ts';
import { parseBangOperator } from './bang-parser.ts';
import { locate, type Reference } from './builder.ts';
import { Instances } from './instances.ts';
import type { Lexer } from './lexer.ts';
import { castOperator, coerce, Operation } from './operation.ts';
import { CLOSED_RANGE, closedRange, concatenate, fieldOperator, LIST_CONCAT, LIST_ELEMENT, LIST_SLICE } from './operators/index.ts';
import { errorAt, type RecordKeeper, type TableRecord } from './record.ts';
import { Scope } from './scope.ts';
import { BIT, bitsType, commonType, DAG, INT, recordType, STRING, type Type, UNTYPED } from './types.ts';
import { BitsValue, DagValue, DefValue, IntValue, intValue, ListValue, StringValue, UNSET, unquoted, type Value } from './values.ts';

const MAX_BITS = 1 << 16;
const MAX_NESTING = 1000;

interface Arguments {
  readonly values: Value[];
  /** The parameter of each value. */
  readonly slots: number[];
  /** How many were given by position. */
  readonly positional: number;
}

function isComplete(value: Value): boolean {
  if (value instanceof BitsValue) return value.bits.every(isComplete);
  return value instanceof ListValue ? value.elements.every(isComplete) : value !== UNSET;
}

export class ValueParser {
  scope = new Scope(undefined);
  /** The record being parsed. */
  record: TableRecord | undefined = undefined;
  readonly typeAliases = new Map<string, Type>();
  /** The variables of the `!foreach`, `!filter` and `!foldl` that enclose this point. */
  readonly boundNames = new Set<string>();
  private readonly instances = new Instances();
  private depth = 0;

  constructor(
    readonly lexer: Lexer,
    readonly keeper: RecordKeeper,
  ) {}

  inScope<T>(owner: TableRecord | undefined, parse: () => T): T {
    const outer = this.scope;
    this.scope = new Scope(outer, owner);
    const result = parse();
    this.scope = outer;
    return result;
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
      const width = lexer.is('number') && lexer.value instanceof IntValue ? lexer.value.value : -1;
      if (width < 0 || width > MAX_BITS) throw lexer.error(`expected a number of bits from 0 to ${MAX_BITS}`);
      lexer.next();
      lexer.expect('>', 'after the number of bits');
      return bitsType(width);
    }
    if (!lexer.is('name')) throw lexer.error('expected a type');
    const alias = this.typeAliases.get(lexer.word);
    if (!alias) return recordType([this.className()]);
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

  className(): TableRecord {
    const { location } = this.lexer;
    return this.classNamed(this.lexer.expectName('a class'), location);
  }

  private classNamed(name: string, location: Location): TableRecord {
    const found = this.keeper.classes.get(name);
    if (!found) throw errorAt(location, `no class is named '${name}'`);
    return found;
  }

  /** `expected` gives an empty list its type. In a record's name, and after `#`, a word that is no local variable stands for itself. */
  value(expected?: Type, inName = false): Value {
    const { location } = this.lexer;
    if (++this.depth > MAX_NESTING) throw this.lexer.error(`this value is nested more than ${MAX_NESTING} deep`);
    try {
      return this.suffixes(this.simpleValue(expected, inName, location), expected, inName);
    } catch (error) {
      throw locate(error, location);
    } finally {
      this.depth--;
    }
  }

  private simpleValue(expected: Type | undefined, inName: boolean, location: Location): Value {
    const { lexer } = this;
    const { token, word, value } = lexer;
    if (token === 'operator') return parseBangOperator(this, expected);
    lexer.next();
    switch (token) {
      case 'name':
        return this.named(word, inName, location);
      case 'number':
      case 'fragment':
        return value;
      case 'quoted': {
        let joined = value;
        for (; lexer.is('quoted'); lexer.next()) joined = concatenate(joined, lexer.value);
        return joined;
      }
      case 'true':
        return intValue(1);
      case 'false':
        return intValue(0);
      case '?':
        return UNSET;
      case '{':
        return this.bits(location);
      case '[':
        return this.list(expected?.element, location);
      case '(':
        return this.dag();
      default:
        throw errorAt(location, 'expected a value');
    }
  }

  private named(name: string, inName: boolean, location: Location): Value {
    const { keeper, record } = this;
    // The name of a template argument.
    if (this.lexer.is('=')) return new StringValue(name);
    if (this.lexer.is('<')) {
      const template = this.classNamed(name, location);
      const { values, slots, positional } = this.templateArguments(template, location);
      return this.instances
        .operator(template, slots, positional, location)
        .apply([new ListValue(values.slice(), UNTYPED)], recordType([template]));
    }
    const found =
      this.scope.lookUp(name) ?? (inName ? new StringValue(name) : (keeper.defs.get(name)?.reference ?? keeper.globals.get(name)));
    if (found) return found;
    // A definition may name itself. It is looked up when it is complete.
    if (record?.kind === 'def' && record.nameValue instanceof StringValue && record.name === name) {
      return new Operation(castOperator(record.ancestry.type), record.nameValue, UNSET, UNSET, record.ancestry.type);
    }
    throw errorAt(location, `'${name}' is not defined`);
  }

  private valuesUntil(close: '}' | ']', expected?: Type): Value[] {
    const values: Value[] = [];
    while (!this.lexer.is(close)) {
      values.push(this.value(expected));
      if (!this.lexer.accept(',')) break;
    }
    this.lexer.expect(close, "or ',' after this element");
    // An array that was pushed to has room for 16 more, and records keep these.
    return values.slice();
  }

  private bits(location: Location): Value {
    const bits: Value[] = [];
    for (const part of this.valuesUntil('}').reverse()) {
      if (part.type.kind === 'bits') for (let index = 0; index < part.type.width; index++) bits.push(part.bit(index));
      else {
        const bit = coerce(part, BIT);
        if (!bit) throw errorAt(location, `the element ${part} is not a bit`);
        bits.push(bit);
      }
    }
    return new BitsValue(bits);
  }

  private list(expected: Type | undefined, location: Location): Value {
    const elements = this.valuesUntil(']', expected);
    const written = this.lexer.is('<') ? this.typeArgument() : undefined;
    let type: Type | undefined;
    for (const element of elements) {
      if (element === UNSET) continue;
      const common: Type | undefined = type ? commonType(type, element.type) : element.type;
      if (!common) throw errorAt(location, `this list mixes the types ${type} and ${element.type}`);
      type = common;
    }
    for (const wanted of [written, expected]) {
      if (type && wanted && !type.convertsTo(wanted)) throw errorAt(location, `expected elements of type ${wanted}, not ${type}`);
      type = written ?? type;
    }
    type ??= expected;
    if (!type) throw errorAt(location, 'the type of this list is unknown: write it as []<type>');
    return new ListValue(elements, type);
  }

  private dag(): Value {
    const { lexer } = this;
    if (!lexer.is('name') && !lexer.is('operator') && !lexer.is('?') && !lexer.is('[')) throw lexer.error("expected a dag's operator");
    const operator = this.value();
    const operatorName = lexer.accept(':') ? this.dagName() : undefined;
    const args: Value[] = [];
    const names: (string | undefined)[] = [];
    if (!lexer.is(')')) {
      do {
        const isBare = lexer.is('$name');
        args.push(isBare ? UNSET : this.value());
        names.push(isBare || lexer.accept(':') ? this.dagName() : undefined);
      } while (lexer.accept(','));
    }
    lexer.expect(')', "or ',' in this dag");
    return new DagValue(operator, operatorName, args.slice(), names.slice());
  }

  private dagName(): string {
    const { word } = this.lexer;
    this.lexer.expect('$name', "after ':'");
    return word;
  }

  private suffixes(first: Value, expected: Type | undefined, inName: boolean): Value {
    for (let value = first; ; ) {
      const { token } = this.lexer;
      if (token === '{' && !inName) value = this.bitSlice(value);
      else if (token === '[') value = this.listSlice(value);
      else if (token === '.') value = this.field(value);
      else if (token === '#') value = this.paste(value, expected);
      else return value;
    }
  }

  private bitSlice(value: Value): Value {
    const { location } = this.lexer;
    const width = value instanceof IntValue ? 64 : value.type.width;
    const positions = this.bitPositions('{', '}') ?? [];
    const missing = positions.find((position) => position >= width);
    if (missing !== undefined) throw errorAt(location, `${value}, of type ${value.type}, has no bit ${missing}`);
    return new BitsValue(positions.map((position) => value.bit(position)));
  }

  /** An optional list of ranges such as `{7-4, 0}`, least significant first. */
  bitPositions(open: '{' | '<', close: '}' | '>'): number[] | undefined {
    if (!this.lexer.accept(open)) return undefined;
    const positions: number[] = [];
    do for (const position of this.range(this.value())) positions.push((position as IntValue).value);
    while (this.lexer.accept(','));
    this.lexer.expect(close, 'after the ranges');
    return positions.reverse();
  }

  /** The integers of a constant range that starts with `first`. */
  range(first: Value): readonly Value[] {
    const last = this.rangeEnd() ?? first;
    if (!(first instanceof IntValue && last instanceof IntValue)) throw this.lexer.error('a range needs known integers');
    if (first.value < 0 || last.value < 0) throw this.lexer.error('a range cannot be negative');
    return first === last ? [first] : closedRange(first, last).elements;
  }

  /** In `0-7`, the lexer sees 0 and -7. */
  private rangeEnd(): Value | undefined {
    const { lexer } = this;
    if (lexer.accept('...') || lexer.accept('-')) return this.value();
    const { value } = lexer;
    if (!lexer.is('number') || !(value instanceof IntValue) || value.value > 0) return undefined;
    lexer.next();
    return intValue(-value.value);
  }

  private listSlice(list: Value): Value {
    const { lexer } = this;
    const { element } = list.type;
    if (!element) throw lexer.error(`${list}, of type ${list.type}, is not a list`);
    lexer.next();
    const indexesType = INT.listOf();
    const pieces: Value[] = [];
    let singles: Value[] = [];
    const flush = (): void => {
      if (singles.length > 0) pieces.push(new ListValue(singles, INT));
      singles = [];
    };
    do {
      const first = this.value();
      const last = this.rangeEnd();
      const piece = last ? CLOSED_RANGE.apply([first, last], indexesType) : first;
      if (piece.type !== INT && piece.type !== indexesType) throw lexer.error(`an index must be an int or a list<int>, not ${piece.type}`);
      if (piece.type === indexesType) {
        flush();
        pieces.push(piece);
      } else if (pieces.length + singles.length === 0 && lexer.accept(']')) return LIST_ELEMENT.apply([list, piece], element);
      else singles.push(piece);
    } while (lexer.accept(',') && !lexer.is(']'));
    lexer.expect(']', 'after the indexes');
    flush();
    return LIST_SLICE.apply([list, pieces.reduce((a, b) => LIST_CONCAT.apply([a, b], indexesType))], list.type);
  }

  private field(owner: Value): Value {
    const { lexer } = this;
    lexer.next();
    const { location } = lexer;
    const name = lexer.expectName('a field');
    for (const { layout } of owner instanceof DefValue ? [owner.record] : owner.type.classes) {
      const index = layout.indexOf(name);
      if (index >= 0) return fieldOperator(name).apply([owner], layout.field(index).type, this.record);
    }
    throw errorAt(location, `${owner}, of type ${owner.type}, has no field '${name}'`);
  }

  private paste(left: Value, expected: Type | undefined): Value {
    const { lexer } = this;
    if (left === UNSET) throw lexer.error("'?' cannot be pasted");
    const following = lexer.next();
    const isTrailing = following === ':' || following === ';' || following === '{';
    if (left.type.element) return isTrailing ? left : LIST_CONCAT.apply([left, this.value(expected)], left.type);
    return concatenate(this.asString(left), isTrailing ? new StringValue('') : this.asString(this.value(undefined, true)));
  }

  private asString(value: Value): Value {
    return value.type === STRING ? value : castOperator(STRING).apply([value], STRING, this.record);
  }

  /** The optional `<arguments>` after the name of a superclass or multiclass. */
  reference(template: TableRecord, location: Location): Reference {
    const given = this.templateArguments(template, location);
    const values = template.parameters.map((parameter) => parameter.defaultValue);
    for (let index = 0; index < given.slots.length; index++) values[given.slots[index]] = given.values[index];
    return { template, location, values };
  }

  private templateArguments(template: TableRecord, location: Location): Arguments {
    const { lexer } = this;
    const { parameters } = template;
    const values: Value[] = [];
    const slots: number[] = [];
    let positional = 0;
    if (lexer.accept('<') && !lexer.accept('>')) {
      do {
        const start = lexer.location;
        let slot = slots.length;
        let value = this.value(parameters[slot]?.type);
        if (lexer.accept('=')) {
          const written = unquoted(value);
          slot = parameters.findIndex((parameter) => parameter.shortName === written);
          if (slot < 0) throw errorAt(start, `'${template.name}' has no template argument '${written}'`);
          if (slots.includes(slot)) throw errorAt(start, `the template argument '${written}' is given twice`);
          value = this.value(parameters[slot].type);
        } else if (positional++ < slot) throw errorAt(start, 'an argument by position cannot follow one by name');
        if (slot >= parameters.length) throw errorAt(start, `too many template arguments: '${template.name}' has ${parameters.length}`);
        const { name, type } = parameters[slot];
        const converted = coerce(value, type);
        if (!converted) throw errorAt(start, `template argument '${name}' of type ${type} cannot hold ${value}, of type ${value.type}`);
        values.push(converted);
        slots.push(slot);
      } while (lexer.accept(','));
      lexer.expect('>', "or ',' after this template argument");
    }
    for (let slot = positional; slot < parameters.length; slot++) {
      const parameter = parameters[slot];
      if (isComplete(parameter.defaultValue) || slots.includes(slot)) continue;
      const declared = { message: 'it is declared here', location: parameter.location };
      throw errorAt(location, `template argument '${parameter.name}' needs a value`, [declared]);
    }
    return { values, slots, positional };
  }
}
