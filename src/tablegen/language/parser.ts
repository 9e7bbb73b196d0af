/** Parses statements. There is no syntax tree: each statement takes effect as it is read, so a name must be declared before its use. */
import { formatDiagnostic } from '../../support/diagnostics.ts';
import { type Assignment, assign, declareField, inherit, type Reference, stored } from './builder.ts';
import { type Entry, Expander, forEachRecord, Loop, type Multiclass } from './expander.ts';
import { mentions } from './free-variables.ts';
import { Lexer } from './lexer.ts';
import { concatenate, IF, REPR } from './operators/index.ts';
import type { TableGenOptions } from './options.ts';
import { type Check, RecordKeeper, TableRecord } from './record.ts';
import { show } from './show.ts';
import type { Sources } from './sources.ts';
import { Template } from './template.ts';
import { blanks, joined, nameOf, newAnonymousName, newList, newVariable, type Term, typeOf, UNSET, type Variable } from './terms.ts';
import { BIT, bitsType, INT, STRING } from './types.ts';
import { ValueParser } from './value-parser.ts';

/** Reads a description and all that it includes. Bad input throws a `CompileError`. */
export function parseTableGen(options: TableGenOptions): RecordKeeper {
  return new Parser(options).file();
}

class Parser {
  private readonly keeper: RecordKeeper;
  private readonly sources: Sources;
  private readonly lexer: Lexer;
  private readonly values: ValueParser;
  private readonly expander: Expander;
  private readonly multiclasses = new Map<string, Multiclass>();
  /** From the `let` statements that enclose this point, outermost first. */
  private readonly lets: Assignment[] = [];

  constructor(private readonly options: TableGenOptions) {
    this.keeper = new RecordKeeper(options.report);
    this.sources = this.keeper.sources;
    this.lexer = new Lexer(options, this.keeper);
    this.values = new ValueParser(this.lexer, this.keeper);
    this.expander = new Expander(this.keeper);
  }

  file(): RecordKeeper {
    const { lexer } = this;
    let start = lexer.position;
    try {
      for (lexer.next(); !lexer.is('end'); this.statement()) start = lexer.position;
    } catch (error) {
      // The engine's stack or longest string has run out.
      if (error instanceof RangeError) throw this.sources.error(start, 'this statement nests too deeply or makes too large a value');
      throw error;
    }
    return this.keeper;
  }

  private statement(): void {
    const { lexer } = this;
    const { token, position } = lexer;
    const { multiclass } = this.expander;
    if (
      token === 'class' || token === 'multiclass'
        ? !this.expander.isAtTopLevel()
        : multiclass && (token === 'defset' || token === 'deftype')
    ) {
      throw lexer.error(`'${token}' is not allowed inside ${multiclass ? 'a multiclass' : "'foreach' or 'if'"}`);
    }
    lexer.next();
    try {
      if (token === 'def') this.def(position);
      else if (token === 'defm') this.defm();
      else if (token === 'class') this.class();
      else if (token === 'multiclass') this.multiclass();
      else if (token === 'let') this.let();
      else if (token === 'foreach') this.foreach(position);
      else if (token === 'if') this.if(position);
      else if (token === 'defvar') this.defvar();
      else if (token === 'defset') this.defset(position);
      else if (token === 'deftype') this.deftype();
      else if (token === 'assert') this.expander.add(this.assert());
      else if (token === 'dump') this.expander.add(this.dump(position));
      else throw this.sources.error(position, "expected a statement, such as 'class', 'def' or 'let'");
    } catch (error) {
      throw this.sources.locate(error, position);
    }
  }

  /** One statement, or several in braces. */
  private block(): void {
    this.values.enterScope();
    if (this.lexer.is('{')) this.braces(undefined);
    else this.statement();
    this.values.leaveScope();
  }

  /** The members of a record, or without one statements. */
  private braces(record: TableRecord | undefined): void {
    const { lexer } = this;
    const { position } = lexer;
    lexer.expect('{', 'to start the body');
    while (!lexer.accept('}')) {
      if (lexer.is('end')) throw this.sources.error(position, "this '{' has no matching '}'");
      if (record) this.member(record);
      else this.statement();
    }
  }

  /** All that follows the name of a definition, or with `template` of a class. */
  private record(record: TableRecord, template: Template | undefined): void {
    const { lexer, values } = this;
    values.context.record = record;
    values.enterScope(record, template);
    if (template) this.parameters(template);
    if (lexer.accept(':')) {
      do {
        const superclass = this.superclass();
        if (template) this.refuseCycle(record, superclass);
        inherit(record, superclass, template ? template.nameVariable : record.nameTerm);
      } while (lexer.accept(','));
    }
    this.applyLets(record);
    if (!lexer.accept(';')) this.recordBody(record);
    values.leaveScope();
    values.context.record = undefined;
  }

  private refuseCycle(record: TableRecord, { template, position }: Reference): void {
    if (template.record === record || template.record.isSubclassOf(record.name)) {
      throw this.sources.error(position, `'${record.name}' cannot derive from itself`);
    }
  }

  private newTemplate(name: string, separator: ':' | '::', position: number): Template {
    return new Template(new TableRecord(this.keeper, name, position, false), separator);
  }

  private class(): void {
    const { lexer, keeper, sources } = this;
    const { position } = lexer;
    const name = lexer.expectName('the class');
    if (this.values.typeAliases.has(name)) throw sources.error(position, `'${name}' is already a type`);
    const declared = keeper.templates.get(name);
    const template = declared ?? this.newTemplate(name, ':', position);
    const { record } = template;
    // An empty class serves as a forward declaration.
    if (record.terms.length + template.parameters.length + record.directSuperclasses.length > 0) {
      throw sources.error(position, `class '${name}' is already defined`, [sources.note(record.position, 'it was first declared here')]);
    }
    keeper.templates.set(name, template);
    keeper.classes.set(name, record);
    this.record(record, template);
    if (declared && record.directSuperclasses.length > 0) keeper.emptyAncestry.forgetIndirectClasses();
    this.warnOfUnusedParameters(template);
  }

  private parameters(template: Template): void {
    const { lexer } = this;
    if (!lexer.accept('<')) return;
    do {
      const type = this.values.type();
      const { position } = lexer;
      const shortName = this.memberName('a template argument');
      if (template.indexOf(shortName) >= 0) throw this.sources.error(position, `'${shortName}' is declared twice`);
      const written = lexer.accept('=') ? this.values.value(type) : UNSET;
      const defaultValue = stored(written, type);
      if (defaultValue === undefined)
        throw this.sources.error(position, `'${shortName}' of type ${type} cannot hold ${show(written)}, of type ${typeOf(written)}`);
      template.add(shortName, type, defaultValue, position);
    } while (lexer.accept(','));
    lexer.expect('>', "or ',' after this template argument");
  }

  private memberName(what: string): string {
    const { lexer } = this;
    if (lexer.is('name') && lexer.word === 'NAME') throw lexer.error("'NAME' is reserved");
    return lexer.expectName(what);
  }

  private warnOfUnusedParameters(template: Template): void {
    if (!this.options.warnOnUnusedTemplateArguments) return;
    for (const { variable, position, isUsed } of template.parameters) {
      if (!isUsed)
        this.keeper.report(formatDiagnostic('warning', `unused template argument: ${nameOf(variable)}`, this.sources.locationOf(position)));
    }
  }

  private superclass(): Reference {
    const { position } = this.lexer;
    return this.values.reference(this.values.className(), position);
  }

  private recordBody(record: TableRecord): void {
    const { lexer } = this;
    if (!lexer.is('{')) throw lexer.error("expected ';' or a body in braces");
    this.braces(record);
    if (lexer.is(';')) throw lexer.error("a body in braces takes no ';' after it");
  }

  private applyLets(record: TableRecord): void {
    const { lets } = this;
    for (let index = 0; index < lets.length; index++) assign(record, lets[index]);
  }

  private member(record: TableRecord): void {
    const { lexer, values } = this;
    const start = lexer.position;
    if (lexer.accept('defvar')) this.defvar();
    else if (lexer.accept('assert')) record.checks = [...record.checks, this.assert()];
    else if (lexer.accept('dump')) record.checks = [...record.checks, this.dump(start)];
    else if (lexer.accept('let')) {
      const { position } = lexer;
      const name = lexer.expectName('a field');
      const index = record.layout.indexOf(name);
      if (index < 0) throw this.sources.error(position, `'${record.name}' has no field '${name}'`);
      const bits = values.bitIndexes('{', '}');
      lexer.expect('=', "after the field's name");
      assign(record, { name, position, bits, value: values.value(bits ? bitsType(bits.length) : record.layout.field(index).type) });
      lexer.expect(';', 'after the value');
    } else {
      const mayBeUnresolved = lexer.accept('field');
      const type = values.type();
      const { position } = lexer;
      const name = this.memberName('a field');
      if (values.scope.declares(name)) throw this.sources.error(position, `'${name}' is already a variable here`);
      declareField(record, { name, type, mayBeUnresolved });
      if (lexer.accept('=')) assign(record, { name, position, bits: undefined, value: values.value(type) });
      lexer.expect(';', 'after the field');
    }
  }

  private multiclassName(): Variable | undefined {
    const { multiclass } = this.expander;
    return multiclass?.template.nameVariable;
  }

  /** In a multiclass, a name that does not use `NAME` starts with it. */
  private recordName(): Term | undefined {
    const { lexer } = this;
    if (lexer.is(':') || lexer.is(';') || lexer.is('{')) return undefined;
    const { position } = lexer;
    const name = this.values.value(STRING, true);
    if (name === UNSET) return undefined;
    if (typeOf(name) !== STRING) throw this.sources.error(position, `a record's name must be a string, not ${typeOf(name)}`);
    const prefix = this.multiclassName();
    return prefix && !mentions(name, prefix) ? concatenate(prefix, name) : name;
  }

  private anonymousName(): Term {
    return newAnonymousName(this.keeper.newAnonymousName());
  }

  private def(keyword: number): void {
    const position = this.lexer.is('name') ? this.lexer.position : keyword;
    const name = this.recordName();
    const record = new TableRecord(this.keeper, name ?? this.anonymousName(), position, name === undefined);
    this.record(record, undefined);
    this.expander.add(record);
  }

  private multiclass(): void {
    const { lexer, expander } = this;
    const { position } = lexer;
    const name = lexer.expectName('the multiclass');
    if (this.multiclasses.has(name)) throw this.sources.error(position, `multiclass '${name}' is already defined`);
    const template = this.newTemplate(name, '::', position);
    const multiclass: Multiclass = { template, entries: [] };
    this.multiclasses.set(name, multiclass);
    expander.multiclass = multiclass;
    this.values.enterScope(undefined, template);
    this.parameters(template);
    const inherits = lexer.accept(':');
    if (inherits) {
      do this.instantiate(template.nameVariable, multiclass.entries);
      while (lexer.accept(','));
    }
    if (!inherits || !lexer.accept(';')) this.braces(undefined);
    this.values.leaveScope();
    expander.multiclass = undefined;
    this.warnOfUnusedParameters(template);
  }

  private instantiate(name: Term, into: Entry[]): void {
    const { position } = this.lexer;
    const written = this.lexer.expectName('a multiclass');
    const multiclass = this.multiclasses.get(written);
    if (!multiclass) throw this.sources.error(position, `no multiclass is named '${written}'`);
    this.expander.instantiate(multiclass, this.values.reference(multiclass.template, position), name, into);
  }

  private defm(): void {
    const { lexer } = this;
    let name = this.recordName();
    if (name === undefined) {
      const prefix = this.multiclassName();
      name = this.anonymousName();
      if (prefix) name = concatenate(prefix, name);
    }
    lexer.expect(':', 'and a multiclass');
    const entries: Entry[] = [];
    this.instantiate(name, entries);
    for (let inClasses = false; lexer.accept(','); ) {
      inClasses ||= this.keeper.classes.has(lexer.word);
      if (inClasses) {
        const superclass = this.superclass();
        forEachRecord(entries, (record) => inherit(record, superclass, record.nameTerm));
      } else this.instantiate(name, entries);
    }
    for (let index = 0; index < entries.length; index++) {
      if (this.lets.length > 0) forEachRecord([entries[index]], (record) => this.applyLets(record));
      this.expander.add(entries[index]);
    }
    lexer.expect(';', "at the end of 'defm'");
  }

  private let(): void {
    const { lexer, lets } = this;
    const outerCount = lets.length;
    do {
      const { position } = lexer;
      const name = lexer.expectName('a field');
      const bits = this.values.bitIndexes('<', '>');
      lexer.expect('=', "after the field's name");
      lets.push({ name, position, bits, value: this.values.value() });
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

  private foreach(position: number): void {
    const { lexer, values } = this;
    const name = lexer.expectName("the loop's variable");
    lexer.expect('=', "after the loop's variable");
    const ranges = values.bitIndexes('{', '}');
    const first = ranges ? newList(joined(blanks(0), ranges.reverse()), INT) : values.value();
    const list = typeOf(first).element ? first : newList(values.range(first), INT);
    lexer.expect('in', "after the loop's list");
    const variable = newVariable(name, typeOf(list).element ?? INT);
    values.enterScope();
    values.scope.declare(name, variable);
    this.loop(new Loop(position, variable, list));
    values.leaveScope();
  }

  private if(position: number): void {
    const condition = this.values.value();
    const [once, never] = [newList([true], BIT), newList(blanks(0), BIT)];
    this.lexer.expect('then', 'after the condition');
    this.loop(new Loop(position, undefined, IF.apply(once.type, condition, once, never)));
    if (this.lexer.accept('else')) this.loop(new Loop(position, undefined, IF.apply(once.type, condition, never, once)));
  }

  private globalName(what: string): string {
    const { lexer, keeper } = this;
    if (lexer.is('name') && (keeper.defs.has(lexer.word) || keeper.globalTerms.has(lexer.word))) {
      throw lexer.error(`'${lexer.word}' is already a record or a global variable`);
    }
    return lexer.expectName(what);
  }

  private defvar(): void {
    const { lexer } = this;
    const { scope, context } = this.values;
    if (lexer.is('name') && (scope.declares(lexer.word) || context.record?.has(lexer.word)))
      throw lexer.error(`'${lexer.word}' is already declared here`);
    const name = scope.parent ? lexer.expectName('the variable') : this.globalName('the variable');
    lexer.expect('=', "after the variable's name");
    const value = this.values.value();
    lexer.expect(';', 'after the value');
    if (scope.parent) scope.declare(name, value);
    else this.keeper.globalTerms.set(name, value);
  }

  private defset(position: number): void {
    const elementType = this.values.type().element;
    if (!elementType) throw this.sources.error(position, "'defset' needs a list type");
    const name = this.globalName('the set');
    this.lexer.expect('=', "after the set's name");
    const members = blanks(0);
    this.expander.defSets.push({ position, elementType, members });
    this.braces(undefined);
    this.expander.defSets.pop();
    this.keeper.globalTerms.set(name, newList(members, elementType));
  }

  private deftype(): void {
    const { lexer, values } = this;
    const { position } = lexer;
    const name = lexer.expectName('the type');
    if (values.typeAliases.has(name) || this.keeper.classes.has(name)) throw this.sources.error(position, `'${name}' is already a type`);
    lexer.expect('=', "after the type's name");
    const type = values.type();
    if (type.kind === 'record') throw this.sources.error(position, "'deftype' cannot rename a class");
    values.typeAliases.set(name, type);
    lexer.expect(';', 'after the type');
  }

  private assert(): Check {
    const { position } = this.lexer;
    const condition = this.values.value();
    this.lexer.expect(',', 'and a message after the condition');
    const message = this.values.value();
    this.lexer.expect(';', 'after the message');
    return { position, instantiation: undefined, condition, message };
  }

  private dump(position: number): Check {
    const value = this.values.value();
    this.lexer.expect(';', 'after the message');
    return {
      position,
      instantiation: undefined,
      condition: undefined,
      message: typeOf(value) === STRING ? value : REPR.apply(STRING, value),
    };
  }
}
