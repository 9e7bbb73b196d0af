/** The syntax and typing of the bang operators: one rule for each, which reads the operands and gives the folded result. */
import { castOperator, type Operator } from './operation.ts';
import * as op from './operators/index.ts';
import { ABSENT, blanks, nameOf, newList, newVariable, type Term, typeOf, UNSET, type Variable } from './terms.ts';
import { ANY_RECORD, BIT, commonType, DAG, INT, STRING, type Type, UNTYPED } from './types.ts';
import type { ValueParser } from './value-parser.ts';

/** One use of an operator, while its operands are read. */
class Call {
  private count = 0;

  constructor(
    readonly parser: ValueParser,
    private readonly name: string,
    private readonly position: number,
    /** The type that the context wants. */
    readonly expected: Type | undefined,
  ) {}

  get hasMore(): boolean {
    return this.parser.lexer.is(',');
  }

  fail(problem: string, position = this.position): never {
    throw this.parser.errorAt(position, `!${this.name} ${problem}`);
  }

  private separator(): void {
    const { lexer } = this.parser;
    if (!lexer.accept(this.count++ === 0 ? '(' : ',')) {
      this.fail(this.count === 1 ? "needs '(' and its operands" : "needs ',' and another operand", lexer.position);
    }
  }

  any(hint?: Type): Term {
    this.separator();
    return this.parser.value(hint);
  }

  /** An operand whose type passes a test. */
  where(wanted: string | Type, accepts: (type: Type) => boolean, hint?: Type): Term {
    this.separator();
    const { position } = this.parser.lexer;
    const value = this.parser.value(hint);
    return accepts(typeOf(value)) ? value : this.fail(`needs ${wanted} here, not ${value === UNSET ? '?' : typeOf(value)}`, position);
  }

  of(wanted: Type): Term {
    return this.where(wanted, (type) => commonType(wanted, type) !== undefined, wanted);
  }

  list(hint?: Type): Term {
    return this.where('a list', (type) => type.kind === 'list', hint);
  }

  /** For an operator that may have no operands. */
  optionalFirst(wanted: Type): Term | undefined {
    this.separator();
    return this.parser.lexer.is(')') ? undefined : this.checked(this.parser.value(), wanted);
  }

  checked(value: Term, wanted: Type): Term {
    return typeOf(value) === wanted ? value : this.fail(`needs ${wanted}, not ${typeOf(value)}`);
  }

  variable(): string {
    this.separator();
    const { lexer, context, boundNames } = this.parser;
    if (lexer.is('name') && (context.record?.has(lexer.word) || boundNames.has(lexer.word))) {
      this.fail(`cannot bind '${lexer.word}', which a field or an enclosing operator already uses`, lexer.position);
    }
    return lexer.expectName('a variable');
  }

  /** An operand in which the variables are visible. */
  body(variables: readonly Variable[], hint?: Type): Term {
    const { parser } = this;
    parser.enterScope();
    for (const variable of variables) {
      parser.scope.declare(nameOf(variable), variable);
      parser.boundNames.add(nameOf(variable));
    }
    const body = this.where('a typed value', (type) => type !== UNTYPED, hint);
    for (const variable of variables) parser.boundNames.delete(nameOf(variable));
    parser.leaveScope();
    return body;
  }

  common(values: readonly Term[]): Type {
    let shared = UNTYPED;
    for (const type of values.map(typeOf)) {
      if (type === UNTYPED) continue;
      shared = shared === UNTYPED ? type : (commonType(shared, type) ?? this.fail(`mixes the types ${shared} and ${type}`));
    }
    return shared === UNTYPED ? this.fail('has no operand with a type') : shared;
  }

  apply(operator: Operator, operands: readonly Term[], type: Type): Term {
    return operator.apply(type, operands[0], operands[1], operands[2], this.parser.context);
  }

  /** `!op(a, b, c)` is `!op(a, !op(b, c))`. */
  chain(operator: Operator, operands: readonly Term[], type: Type): Term {
    return operands.reduceRight((right, left) => this.apply(operator, [left, right], type));
  }
}

type Rule = (call: Call) => Term;

function fixed(operator: Operator, result: Type, ...operands: (Type | undefined)[]): Rule {
  return (call) => {
    const values = operands.map((type) => (type ? call.of(type) : call.any()));
    return call.apply(operator, values, result);
  };
}

function variadic(operator: Operator, type: Type): Rule {
  return (call) => {
    const operands = [call.of(type), call.of(type)];
    while (call.hasMore) operands.push(call.of(type));
    return call.chain(operator, operands, type);
  };
}

const isScalar = (type: Type): boolean => type === STRING || type.convertsTo(INT);
const hasSize = (type: Type): boolean => type === STRING || type === DAG || type.kind === 'list';
const elementOf = (list: Term): Type => typeOf(list).element ?? typeOf(list);

function comparison(operator: Operator, takesRecords: boolean): Rule {
  const wanted = takesRecords ? 'an integer, a string or a record' : 'an integer or a string';
  return (call) => {
    const left = call.where(wanted, (type) => isScalar(type) || (takesRecords && type.kind === 'record'));
    return call.apply(operator, [left, call.of(typeOf(left))], BIT);
  };
}

/** Lists whose types merge. Each one helps to type the next, which may be empty. */
function lists(operator: Operator, limit: number): Rule {
  return (call) => {
    const hint = call.expected?.element && call.expected;
    const operands = [hint ? call.of(hint) : call.list()];
    let type = (hint && commonType(hint, typeOf(operands[0]))) ?? typeOf(operands[0]);
    do {
      const operand = call.of(type);
      operands.push(operand);
      type = commonType(type, typeOf(operand)) ?? type;
    } while (call.hasMore && operands.length < limit);
    return call.chain(operator, operands, type);
  };
}

function classArgument(call: Call): Type {
  const type = call.parser.typeArgument();
  return type.kind === 'record' ? type : call.fail(`needs a class, not ${type}`);
}

function range(call: Call): Term {
  const first = call.where('an int or a list', (type) => type === INT || type.kind === 'list');
  let operands = [0, first, 1];
  if (typeOf(first) !== INT) operands[1] = call.apply(op.SIZE, [first], INT);
  else if (call.hasMore) operands = [first, call.checked(call.any(), INT), call.hasMore ? call.checked(call.any(), INT) : 1];
  return call.apply(op.RANGE, operands, INT.listOf());
}

function cond(call: Call): Term {
  const { parser } = call;
  const { lexer } = parser;
  const operands = blanks(0);
  do {
    operands.push(operands.length === 0 ? call.any() : parser.value());
    lexer.expect(':', 'after the condition');
    operands.push(parser.value(call.expected));
  } while (lexer.accept(',') && !lexer.is(')'));
  return call.apply(op.COND, [newList(operands, UNTYPED)], call.common(operands.filter((_, index) => index % 2 === 1)));
}

const RULES = new Map<string, Rule>(
  Object.entries<Rule>({
    not: fixed(op.NOT, INT, undefined),
    logtwo: fixed(op.LOG_TWO, INT, undefined),
    initialized: fixed(op.INITIALIZED, INT, undefined),
    repr: fixed(op.REPR, STRING, undefined),
    tolower: fixed(op.TO_LOWER, STRING, STRING),
    toupper: fixed(op.TO_UPPER, STRING, STRING),
    match: fixed(op.MATCH, BIT, STRING, STRING),
    strconcat: variadic(op.STRING_CONCAT, STRING),
    con: variadic(op.DAG_CONCAT, DAG),
    setdagop: fixed(op.SET_DAG_OPERATOR, DAG, DAG, ANY_RECORD),
    getdagopname: fixed(op.GET_DAG_OPERATOR_NAME, STRING, DAG),
    setdagopname: fixed(op.SET_DAG_OPERATOR_NAME, DAG, DAG, STRING),
    getdagname: fixed(op.GET_DAG_NAME, STRING, DAG, INT),
    setdagname: fixed(op.SET_DAG_NAME, DAG, DAG, undefined, undefined),
    setdagarg: fixed(op.SET_DAG_ARGUMENT, DAG, DAG, undefined, undefined),
    listconcat: lists(op.LIST_CONCAT, Number.POSITIVE_INFINITY),
    listremove: lists(op.LIST_REMOVE, 2),
    range,
    cond,
    size: (call) => call.apply(op.SIZE, [call.where('a string, a list or a dag', hasSize)], INT),
    empty: (call) => call.apply(op.EMPTY, [call.where('a string, a list or a dag', hasSize)], INT),
    isa: (call) => call.apply(op.isAOperator(call.parser.typeArgument()), [call.any()], INT),
    exists: (call) => call.apply(op.existsOperator(classArgument(call), call.parser.keeper), [call.of(STRING)], INT),
    subst(call) {
      const operands = [call.any(), call.any(call.expected), call.where('a typed value', (type) => type !== UNTYPED, call.expected)];
      return call.apply(op.SUBST, operands, typeOf(operands[2]));
    },
    substr(call) {
      const operands = [call.of(STRING), call.of(INT), call.hasMore ? call.of(INT) : 2n ** 63n - 1n];
      return call.apply(op.SUBSTR, operands, STRING);
    },
    find: (call) => call.apply(op.FIND, [call.of(STRING), call.of(STRING), call.hasMore ? call.of(INT) : 0], INT),
    interleave(call) {
      const list = call.where('a list of strings or integers', ({ element }) => element !== undefined && isScalar(element));
      return call.apply(op.INTERLEAVE, [list, call.of(STRING)], STRING);
    },
    if(call) {
      const operands = [call.any(), call.any(call.expected), call.any(call.expected)];
      return call.apply(op.IF, operands, call.common(operands.slice(1)));
    },
    cast(call) {
      const type = call.parser.typeArgument();
      return call.apply(castOperator(type), [call.any()], type);
    },
    instances(call) {
      const type = classArgument(call);
      return call.apply(op.instancesOperator(type, call.parser.keeper), [call.optionalFirst(STRING) ?? '.*'], type.listOf());
    },
    head(call) {
      const list = call.list();
      return call.apply(op.HEAD, [list], elementOf(list));
    },
    tail(call) {
      const list = call.list();
      return call.apply(op.TAIL, [list], typeOf(list));
    },
    listflatten(call) {
      const list = call.list();
      return call.apply(op.LIST_FLATTEN, [list], elementOf(list).element ? elementOf(list) : typeOf(list));
    },
    listsplat(call) {
      const value = call.where('a typed value', (type) => type !== UNTYPED);
      return call.apply(op.LIST_SPLAT, [value, call.of(INT)], typeOf(value).listOf());
    },
    foreach(call) {
      const name = call.variable();
      const items = call.where('a list or a dag', (type) => type === DAG || type.kind === 'list');
      const item = newVariable(name, elementOf(items));
      const body = call.body([item], call.expected?.element);
      return call.apply(op.forEachOperator(item), [items, ABSENT, body], typeOf(items) === DAG ? DAG : typeOf(body).listOf());
    },
    filter(call) {
      const name = call.variable();
      const list = call.list();
      const item = newVariable(name, elementOf(list));
      return call.apply(op.filterOperator(item), [list, ABSENT, call.body([item])], typeOf(list));
    },
    foldl(call) {
      const start = call.where('a typed value', (type) => type !== UNTYPED);
      const list = call.list();
      const [total, item] = [newVariable(call.variable(), typeOf(start)), newVariable(call.variable(), elementOf(list))];
      if (nameOf(total) === nameOf(item)) call.fail(`binds '${nameOf(item)}' twice`);
      const body = call.body([total, item]);
      if (!typeOf(body).isA(typeOf(start)))
        call.fail(`starts with the type ${typeOf(start)}, but its expression has the type ${typeOf(body)}`);
      return call.apply(op.foldLeftOperator(total, item), [start, list, body], typeOf(start));
    },
    dag(call) {
      const operator = call.any();
      const args = call.where("a list or '?'", (type) => type === UNTYPED || type.kind === 'list');
      const names = call.where('a list<string>', (type) => type.element === STRING || (type === UNTYPED && args !== UNSET));
      return call.apply(op.MAKE_DAG, [operator, args, names], DAG);
    },
    getdagop(call) {
      const type = call.parser.lexer.is('<') ? classArgument(call) : ANY_RECORD;
      return call.apply(op.GET_DAG_OPERATOR, [call.of(DAG)], type);
    },
    getdagarg(call) {
      const type = call.parser.typeArgument();
      return call.apply(op.getDagArgumentOperator(type), [call.of(DAG), call.any()], type);
    },
  }),
);
for (const operator of op.EQUALITIES) RULES.set(operator.name, comparison(operator, true));
for (const operator of op.ORDERINGS) RULES.set(operator.name, comparison(operator, false));
for (const operator of op.ARITHMETIC) {
  const isAssociative = ['add', 'mul', 'and', 'or', 'xor'].includes(operator.name);
  RULES.set(operator.name, isAssociative ? variadic(operator, INT) : fixed(operator, INT, INT, INT));
}

export function parseBangOperator(parser: ValueParser, expected: Type | undefined): Term {
  const { lexer } = parser;
  const { word, position } = lexer;
  const rule = RULES.get(word);
  if (!rule) throw lexer.error(`unknown operator '!${word}'`);
  lexer.next();
  const result = rule(new Call(parser, word, position, expected));
  lexer.expect(')', "after the operator's last operand");
  return result;
}
