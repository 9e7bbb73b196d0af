/** Parses statements. There is no syntax tree: each statement takes effect as it is read, so a name must be declared before its use. */
import { formatDiagnostic, type Location } from '../../support/diagnostics.ts';
import { type Assignment, assign, declareField, inherit, locate, nameVariable, qualified, type Reference, stored } from './builder.ts';
import { type Entry, Expander, forEachRecord, Loop, type Multiclass } from './expander.ts';
import { Lexer } from './lexer.ts';
import { AnonymousName } from './operation.ts';
import { concatenate, IF, REPR } from './operators/index.ts';
import type { TableGenOptions } from './options.ts';
import { type Check, errorAt, RecordKeeper, TableRecord } from './record.ts';
import { mentions } from './resolvers.ts';
import { BIT, bitsType, INT, STRING } from './types.ts';
import { ValueParser } from './value-parser.ts';
import { intValue, ListValue, StringValue, TRUE, UNSET, type Value, VarValue } from './values.ts';

/** Reads a description and all that it includes. Bad input throws a `CompileError`. */
export function parseTableGen(options: TableGenOptions): RecordKeeper {
  return new Parser(options).file();
}

class Parser {
  private readonly keeper: RecordKeeper;
  private readonly lexer: Lexer;
  private readonly values: ValueParser;
  private readonly expander: Expander;
  private readonly multiclasses = new Map<string, Multiclass>();
  /** From the `let` statements that enclose this point, outermost first. */
  private readonly lets: Assignment[] = [];

  constructor(private readonly options: TableGenOptions) {
    this.keeper = new RecordKeeper(options.report);
    this.lexer = new Lexer(options, this.keeper.includedFiles);
    this.values = new ValueParser(this.lexer, this.keeper);
    this.expander = new Expander(this.keeper);
  }

  file(): RecordKeeper {
    const { lexer } = this;
    let start = lexer.location;
    try {
      for (lexer.next(); !lexer.is('end'); this.statement()) start = lexer.location;
    } catch (error) {
      // The engine's stack or longest string has run out.
      if (error instanceof RangeError) throw errorAt(start, 'this statement nests too deeply or makes too large a value');
      throw error;
    }
    return this.keeper;
  }

  private statement(): void {
    const { lexer } = this;
    const { token, location } = lexer;
    const { multiclass, atTopLevel } = this.expander;
    if (token === 'class' || token === 'multiclass' ? !atTopLevel : multiclass && (token === 'defset' || token === 'deftype')) {
      throw lexer.error(`'${token}' is not allowed inside ${multiclass ? 'a multiclass' : "'foreach' or 'if'"}`);
    }
    lexer.next();
    try {
      if (token === 'def') this.def(location);
      else if (token === 'defm') this.defm();
      else if (token === 'class') this.class();
      else if (token === 'multiclass') this.multiclass();
      else if (token === 'let') this.let();
      else if (token === 'foreach') this.foreach(location);
      else if (token === 'if') this.if(location);
      else if (token === 'defvar') this.defvar();
      else if (token === 'defset') this.defset(location);
      else if (token === 'deftype') this.deftype();
      else if (token === 'assert') this.expander.add(this.assert());
      else if (token === 'dump') this.expander.add(this.dump(location));
      else throw errorAt(location, "expected a statement, such as 'class', 'def' or 'let'");
    } catch (error) {
      throw locate(error, location);
    }
  }

  /** One statement, or several in braces. */
  private block(): void {
    this.values.inScope(undefined, () => (this.lexer.is('{') ? this.braces(() => this.statement()) : this.statement()));
  }

  private braces(item: () => void): void {
    const { lexer } = this;
    const { location } = lexer;
    lexer.expect('{', 'to start the body');
    while (!lexer.accept('}')) {
      if (lexer.is('end')) throw errorAt(location, "this '{' has no matching '}'");
      item();
    }
  }

  /** Parses with the record's members in scope. */
  private inside(record: TableRecord, parse: () => void): void {
    this.values.record = record;
    this.values.inScope(record, parse);
    this.values.record = undefined;
  }

  private class(): void {
    const { lexer, keeper } = this;
    const { location } = lexer;
    const name = lexer.expectName('the class');
    if (this.values.typeAliases.has(name)) throw errorAt(location, `'${name}' is already a type`);
    const record = keeper.classes.get(name) ?? new TableRecord(keeper, new StringValue(name), location, 'class');
    // An empty class serves as a forward declaration.
    if (record.values.length + record.parameters.length + record.superclasses.length > 0) {
      throw errorAt(location, `class '${name}' is already defined`, [{ message: 'it was first declared here', location: record.location }]);
    }
    const wasDeclared = keeper.classes.has(name);
    keeper.classes.set(name, record);
    this.inside(record, () => {
      this.parameters(record);
      this.recordBody(record);
    });
    if (wasDeclared && record.directSuperclasses.length > 0) keeper.emptyAncestry.forgetIndirectClasses();
    this.warnOfUnusedParameters(record);
  }

  private parameters(template: TableRecord): void {
    const { lexer } = this;
    if (!lexer.accept('<')) return;
    do {
      const type = this.values.type();
      const { location } = lexer;
      const shortName = this.memberName('a template argument');
      if (template.parameters.some((each) => each.shortName === shortName)) throw errorAt(location, `'${shortName}' is declared twice`);
      const written = lexer.accept('=') ? this.values.value(type) : UNSET;
      const defaultValue = stored(written, type);
      if (!defaultValue) throw errorAt(location, `'${shortName}' of type ${type} cannot hold ${written}, of type ${written.type}`);
      const name = qualified(template, shortName);
      template.parameters = [
        ...template.parameters,
        { name, shortName, type, variable: new VarValue(name, type), defaultValue, location, isUsed: false },
      ];
    } while (lexer.accept(','));
    lexer.expect('>', "or ',' after this template argument");
  }

  private memberName(what: string): string {
    const { lexer } = this;
    if (lexer.is('name') && lexer.word === 'NAME') throw lexer.error("'NAME' is reserved");
    return lexer.expectName(what);
  }

  private warnOfUnusedParameters(template: TableRecord): void {
    if (!this.options.warnOnUnusedTemplateArguments) return;
    for (const { name, location, isUsed } of template.parameters) {
      if (!isUsed) this.keeper.report(formatDiagnostic('warning', `unused template argument: ${name}`, location));
    }
  }

  private superclass(): Reference {
    const { location } = this.lexer;
    return this.values.reference(this.values.className(), location);
  }

  private recordBody(record: TableRecord): void {
    const { lexer } = this;
    if (lexer.accept(':')) {
      do inherit(record, this.superclass());
      while (lexer.accept(','));
    }
    for (const assignment of this.lets) assign(record, assignment);
    if (lexer.accept(';')) return;
    if (!lexer.is('{')) throw lexer.error("expected ';' or a body in braces");
    this.braces(() => this.member(record));
    if (lexer.is(';')) throw lexer.error("a body in braces takes no ';' after it");
  }

  private member(record: TableRecord): void {
    const { lexer, values } = this;
    const start = lexer.location;
    if (lexer.accept('defvar')) this.defvar();
    else if (lexer.accept('assert')) record.checks = [...record.checks, this.assert()];
    else if (lexer.accept('dump')) record.checks = [...record.checks, this.dump(start)];
    else if (lexer.accept('let')) {
      const { location } = lexer;
      const name = lexer.expectName('a field');
      const index = record.layout.indexOf(name);
      if (index < 0) throw errorAt(location, `'${record.name}' has no field '${name}'`);
      const bits = values.bitPositions('{', '}');
      lexer.expect('=', "after the field's name");
      assign(record, { name, location, bits, value: values.value(bits ? bitsType(bits.length) : record.layout.field(index).type) });
      lexer.expect(';', 'after the value');
    } else {
      const mayBeUnresolved = lexer.accept('field');
      const type = values.type();
      const { location } = lexer;
      const name = this.memberName('a field');
      if (values.scope.declares(name)) throw errorAt(location, `'${name}' is already a variable here`);
      declareField(record, { name, type, mayBeUnresolved });
      if (lexer.accept('=')) assign(record, { name, location, bits: undefined, value: values.value(type) });
      lexer.expect(';', 'after the field');
    }
  }

  private multiclassName(): Value | undefined {
    const { multiclass } = this.expander;
    return multiclass && nameVariable(multiclass.template);
  }

  /** In a multiclass, a name that does not use `NAME` starts with it. */
  private recordName(): Value | undefined {
    const { lexer } = this;
    if (lexer.is(':') || lexer.is(';') || lexer.is('{')) return undefined;
    const { location } = lexer;
    const name = this.values.value(STRING, true);
    if (name === UNSET) return undefined;
    if (name.type !== STRING) throw errorAt(location, `a record's name must be a string, not ${name.type}`);
    const prefix = this.multiclassName();
    return prefix && !mentions(name, prefix.toString()) ? concatenate(prefix, name) : name;
  }

  private def(keyword: Location): void {
    const location = this.lexer.is('name') ? this.lexer.location : keyword;
    const name = this.recordName();
    const record = new TableRecord(this.keeper, name ?? new AnonymousName(this.keeper), location, name ? 'def' : 'anonymous');
    this.inside(record, () => this.recordBody(record));
    this.expander.add(record);
  }

  private multiclass(): void {
    const { lexer, expander } = this;
    const { location } = lexer;
    const name = lexer.expectName('the multiclass');
    if (this.multiclasses.has(name)) throw errorAt(location, `multiclass '${name}' is already defined`);
    const template = new TableRecord(this.keeper, new StringValue(name), location, 'multiclass');
    const multiclass: Multiclass = { template, entries: [] };
    this.multiclasses.set(name, multiclass);
    expander.multiclass = multiclass;
    this.values.inScope(template, () => {
      this.parameters(template);
      const inherits = lexer.accept(':');
      if (inherits) {
        do this.instantiate(nameVariable(template), multiclass.entries);
        while (lexer.accept(','));
      }
      if (!inherits || !lexer.accept(';')) this.braces(() => this.statement());
    });
    expander.multiclass = undefined;
    this.warnOfUnusedParameters(template);
  }

  private instantiate(name: Value, into: Entry[]): void {
    const { location } = this.lexer;
    const written = this.lexer.expectName('a multiclass');
    const multiclass = this.multiclasses.get(written);
    if (!multiclass) throw errorAt(location, `no multiclass is named '${written}'`);
    this.expander.instantiate(multiclass, this.values.reference(multiclass.template, location), name, into);
  }

  private defm(): void {
    const { lexer } = this;
    let name = this.recordName();
    if (!name) {
      const prefix = this.multiclassName();
      name = new AnonymousName(this.keeper);
      if (prefix) name = concatenate(prefix, name);
    }
    lexer.expect(':', 'and a multiclass');
    const entries: Entry[] = [];
    this.instantiate(name, entries);
    for (let inClasses = false; lexer.accept(','); ) {
      inClasses ||= this.keeper.classes.has(lexer.word);
      if (inClasses) {
        const superclass = this.superclass();
        forEachRecord(entries, (record) => inherit(record, superclass));
      } else this.instantiate(name, entries);
    }
    for (const entry of entries) {
      for (const assignment of this.lets) forEachRecord([entry], (record) => assign(record, assignment));
      this.expander.add(entry);
    }
    lexer.expect(';', "at the end of 'defm'");
  }

  private let(): void {
    const { lexer, lets } = this;
    const outerCount = lets.length;
    do {
      const { location } = lexer;
      const name = lexer.expectName('a field');
      const bits = this.values.bitPositions('<', '>');
      lexer.expect('=', "after the field's name");
      lets.push({ name, location, bits, value: this.values.value() });
    } while (lexer.accept(','));
    lexer.expect('in', "after the assignments of 'let'");
    this.block();
    lets.length = outerCount;
  }

  private loop(loop: Loop): void {
    this.expander.loops.push(loop);
    this.block();
    this.expander.loops.pop();
    this.expander.add(loop);
  }

  private foreach(location: Location): void {
    const { lexer, values } = this;
    const name = lexer.expectName("the loop's variable");
    lexer.expect('=', "after the loop's variable");
    const ranges = values.bitPositions('{', '}');
    const first = ranges ? new ListValue(ranges.reverse().map(intValue), INT) : values.value();
    const list = first.type.element ? first : new ListValue(values.range(first), INT);
    lexer.expect('in', "after the loop's list");
    values.inScope(undefined, () => {
      values.scope.declare(name, new VarValue(name, list.type.element ?? INT));
      this.loop(new Loop(location, name, list));
    });
  }

  private if(location: Location): void {
    const condition = this.values.value();
    const [once, never] = [new ListValue([TRUE], BIT), new ListValue([], BIT)];
    this.lexer.expect('then', 'after the condition');
    this.loop(new Loop(location, undefined, IF.apply([condition, once, never], once.type)));
    if (this.lexer.accept('else')) this.loop(new Loop(location, undefined, IF.apply([condition, never, once], once.type)));
  }

  private globalName(what: string): string {
    const { lexer, keeper } = this;
    if (lexer.is('name') && (keeper.defs.has(lexer.word) || keeper.globals.has(lexer.word))) {
      throw lexer.error(`'${lexer.word}' is already a record or a global variable`);
    }
    return lexer.expectName(what);
  }

  private defvar(): void {
    const { lexer } = this;
    const { scope, record } = this.values;
    if (lexer.is('name') && (scope.declares(lexer.word) || record?.has(lexer.word)))
      throw lexer.error(`'${lexer.word}' is already declared here`);
    const name = scope.parent ? lexer.expectName('the variable') : this.globalName('the variable');
    lexer.expect('=', "after the variable's name");
    const value = this.values.value();
    lexer.expect(';', 'after the value');
    if (scope.parent) scope.declare(name, value);
    else this.keeper.globals.set(name, value);
  }

  private defset(location: Location): void {
    const elementType = this.values.type().element;
    if (!elementType) throw errorAt(location, "'defset' needs a list type");
    const name = this.globalName('the set');
    this.lexer.expect('=', "after the set's name");
    const members: Value[] = [];
    this.expander.defSets.push({ location, elementType, members });
    this.braces(() => this.statement());
    this.expander.defSets.pop();
    this.keeper.globals.set(name, new ListValue(members, elementType));
  }

  private deftype(): void {
    const { lexer, values } = this;
    const { location } = lexer;
    const name = lexer.expectName('the type');
    if (values.typeAliases.has(name) || this.keeper.classes.has(name)) throw errorAt(location, `'${name}' is already a type`);
    lexer.expect('=', "after the type's name");
    const type = values.type();
    if (type.kind === 'record') throw errorAt(location, "'deftype' cannot rename a class");
    values.typeAliases.set(name, type);
    lexer.expect(';', 'after the type');
  }

  private assert(): Check {
    const { location } = this.lexer;
    const condition = this.values.value();
    this.lexer.expect(',', 'and a message after the condition');
    const message = this.values.value();
    this.lexer.expect(';', 'after the message');
    return { location, condition, message };
  }

  private dump(location: Location): Check {
    const value = this.values.value();
    this.lexer.expect(';', 'after the message');
    return { location, condition: undefined, message: value.type === STRING ? value : REPR.apply([value], STRING) };
  }
}
