// Before bundling, replaces calls of tiny methods and functions with their bodies, and other calls of methods with calls of functions.
//
// The source reads its typed arrays through accessors. V8 inlines those only in its top tier, which a run of under a second
// reaches late and pays dearly for; below that tier an accessor costs several times the load that it wraps. The type checker
// says what each call refers to. The receiver and the arguments go into temporaries first, so the order of evaluation is kept.
// Finding a method is the slowest kind of load there, so a method that no subclass redefines gets a twin: a function with its body.
import { relative, sep } from 'node:path';
import { SyntaxKind as Kind } from 'typescript/ast';
import { API } from 'typescript/sync';
import { Singles } from './singles.mjs';
import { assigned, declarationsOf, descendants, FUNCTIONS, hasModifier, isVariable, running, withoutCast } from './syntax.mjs';

/** A body with more syntax nodes than this, counting those of the calls that it inlines in its turn, stays a call. */
const MAX_NODES = 34;
/** Only these folders are hot. Paths start from the project's root. */
const HOT = /^src\/(?!cli|node|api|playground|ir\/builder)(?!.*\/(generated|generators)\/)/;
/** Calling one of its methods directly would make every run load it. */
const LOADED_LATE = /\/inline-assembly\.ts$/;

const SIMPLE = new Set([Kind.Identifier, Kind.ThisKeyword, Kind.NumericLiteral, Kind.TrueKeyword, Kind.FalseKeyword]);
const GLOBALS = new Set(['Array', 'BigInt', 'Boolean', 'JSON', 'Math', 'Number', 'Object', 'Reflect', 'String', 'undefined']);

/** Whether the statements fit in one expression: constants, effects, conditions on those, and results. */
function isStraight(statement) {
  switch (statement.kind) {
    case Kind.ExpressionStatement:
      return true;
    case Kind.VariableStatement:
      return statement.declarationList.declarations.every(({ name, initializer }) => name.kind === Kind.Identifier && initializer);
    case Kind.IfStatement:
      return !statement.elseStatement && (statement.thenStatement.kind === Kind.ExpressionStatement || isResult(statement.thenStatement));
    default:
      return isResult(statement);
  }
}

function isResult(statement) {
  return statement.kind === Kind.ReturnStatement && statement.expression !== undefined;
}

function canHaveTwin(node) {
  if (node.kind !== Kind.MethodDeclaration || node.parent.parent?.kind !== Kind.SourceFile || node.parent.kind !== Kind.ClassDeclaration)
    return false;
  if (!node.body || node.asteriskToken || node.name.kind !== Kind.Identifier || node.parameters.some((each) => each.dotDotDotToken))
    return false;
  if (hasModifier(node, Kind.AsyncKeyword, Kind.StaticKeyword)) return false;
  const hasOwnThis = ({ kind }) => kind === Kind.SuperKeyword || (FUNCTIONS.has(kind) && kind !== Kind.ArrowFunction);
  return ![...descendants(node)].some(hasOwnThis);
}

function isNumericConstant(node) {
  if (node.kind !== Kind.VariableDeclaration || node.parent.parent.parent?.kind !== Kind.SourceFile || !node.initializer) return false;
  return /^const\b/.test(node.parent.getText()) && /^-?[\d.][\da-fx.]*$/.test(withoutCast(node.initializer).getText());
}

function isInType({ parent }) {
  return parent.kind === Kind.TypeQuery || parent.kind === Kind.ImportSpecifier || parent.kind === Kind.ExportSpecifier;
}

class Inliner {
  numbers = new Map();
  callees = new Map();
  /** By call of a method: the one body that it can reach. */
  methods = new Map();
  /** By method: the name of its twin, whose first parameter stands for `this`. */
  twins = new Map();
  twinTexts = [];
  /** In a twin: what stands for `this`. */
  self = undefined;
  /** The classes that have one instance, if the bundle being written may assume any. */
  singles = undefined;
  exactTests = new Set();
  /** By loop over an array or its entries: the array. */
  arrayLoops = new Map();
  sizes = new Map();
  /** By file: the names that inlined bodies need from it, and the imports that it needs for the bodies inlined there. */
  exports = undefined;
  imports = undefined;

  constructor(project, root) {
    this.files = project.program
      .getSourceFileNames()
      .filter((name) => HOT.test(relative(root, name).replaceAll(sep, '/')))
      .map((name) => project.program.getSourceFile(name));
    const nodes = this.files.flatMap((file) => [...descendants(file)]);
    this.nodes = nodes;
    // A method that a subclass redefines has more than one body.
    const redefined = new Set(nodes.filter((node) => hasModifier(node, Kind.OverrideKeyword)).map((node) => node.name.text));
    const candidates = new Set(nodes.filter((node) => this.isCandidate(node) && !redefined.has(node.name.text)));
    const names = new Set([...candidates].map((node) => node.name.text));
    const nameOf = ({ expression }) => (expression.kind === Kind.PropertyAccessExpression ? expression.name : expression);
    const calls = nodes.filter((node) => node.kind === Kind.CallExpression && names.has(nameOf(node).text) && this.isPlainCall(node));
    declarationsOf(project, calls.map(nameOf)).forEach((callee, index) => {
      if (candidates.has(callee) && callee.parameters.length === calls[index].arguments.length) this.callees.set(calls[index], callee);
    });
    const plain = new Set(
      nodes.filter((node) => canHaveTwin(node) && !redefined.has(node.name.text) && !LOADED_LATE.test(node.getSourceFile().fileName)),
    );
    const plainNames = new Set([...plain].map((node) => node.name.text));
    const sends = nodes.filter(
      (node) => node.kind === Kind.CallExpression && plainNames.has(node.expression.name?.text) && this.isPlainCall(node),
    );
    declarationsOf(project, sends.map(nameOf)).forEach((method, index) => {
      if (!plain.has(method) || this.inlines(sends[index])) return;
      this.methods.set(sends[index], method);
      this.twins.set(method, `${method.name.text}$${method.parent.name.text}`);
    });
    // Below the top tier, `instanceof` searches for Symbol.hasInstance each time. For a class without subclasses one load will do.
    const extended = new Set(
      nodes.filter(({ kind }) => kind === Kind.HeritageClause).flatMap(({ types }) => types.map((type) => type.expression?.text)),
    );
    const tests = nodes.filter((node) => node.operatorToken?.kind === Kind.InstanceOfKeyword && !extended.has(node.right.text));
    declarationsOf(
      project,
      tests.map(({ right }) => right),
    ).forEach((declaration, index) => {
      if (declaration?.kind === Kind.ClassDeclaration && /\/tablegen\//.test(declaration.getSourceFile().fileName))
        this.exactTests.add(tests[index]);
    });
    // There too, an iterator costs two calls and an object for each round.
    for (const loop of nodes.filter(({ kind }) => kind === Kind.ForOfStatement)) {
      const isNumbered = loop.expression.getText().endsWith('.entries()');
      const array = isNumbered ? loop.expression.expression.expression : loop.expression;
      const isArray = project.checker.getPropertyOfType(project.checker.getTypeAtLocation(array), 'findIndex');
      if (isArray && !loop.awaitModifier) this.arrayLoops.set(loop, array);
    }
    // In the bundle a constant is a variable, which must be loaded.
    const constants = new Set(nodes.filter(isNumericConstant));
    const constantNames = new Set([...constants].map(({ name }) => name.text));
    const reads = nodes.filter((node) => isVariable(node) && constantNames.has(node.text) && node.parent.name !== node && !isInType(node));
    declarationsOf(project, reads).forEach((constant, index) => {
      if (constants.has(constant)) this.numbers.set(reads[index], `(${withoutCast(constant.initializer).getText()})`);
    });
  }

  isCandidate(node) {
    const isMethod = node.kind === Kind.MethodDeclaration && node.parent.kind === Kind.ClassDeclaration;
    const isFunction = node.kind === Kind.FunctionDeclaration && node.parent.kind === Kind.SourceFile;
    if ((!isMethod && !isFunction) || !node.body || node.asteriskToken || node.body.statements.length === 0) return false;
    if (hasModifier(node, Kind.AsyncKeyword, Kind.StaticKeyword)) return false;
    if (node.parameters.some(({ name, dotDotDotToken, initializer }) => name.kind !== Kind.Identifier || dotDotDotToken || initializer))
      return false;
    // Another piece of the bundle would keep the value that such a variable had when that piece was loaded.
    const changing = node.getSourceFile().text.match(/(?<=^let )\w+/gm) ?? [];
    const unfit = (part) =>
      (isVariable(part) && changing.includes(part.text)) ||
      FUNCTIONS.has(part.kind) ||
      [Kind.ObjectLiteralExpression, Kind.NewExpression, Kind.SuperKeyword, Kind.PrivateIdentifier, Kind.TemplateExpression].includes(
        part.kind,
      ) ||
      assigned(part)?.kind === Kind.Identifier;
    return node.body.statements.every(isStraight) && ![...descendants(node.body)].some(unfit);
  }

  isPlainCall(call) {
    for (let link = call; link.expression; link = link.expression)
      if (link.questionDotToken || link.kind === Kind.SuperKeyword) return false;
    return call.expression.expression?.kind !== Kind.SuperKeyword && call.arguments.every(({ kind }) => kind !== Kind.SpreadElement);
  }

  size(callee) {
    if (!this.sizes.has(callee)) {
      // A body that calls back into one that is being measured has no size, and so is never inlined.
      this.sizes.set(callee, Number.NaN);
      let size = 0;
      for (const node of running(callee.body)) {
        const inner = this.callees.has(node) ? this.size(this.callees.get(node)) : 1;
        size += inner > MAX_NODES ? 1 : inner;
      }
      this.sizes.set(callee, size);
    }
    return this.sizes.get(callee);
  }

  inlines(node) {
    return this.callees.has(node) && this.size(this.callees.get(node)) <= MAX_NODES;
  }

  /**
   * The text of `node` with its calls inlined. `scope` has the temporaries of the function that the text ends up in, and is
   * undefined where none can be declared. `bindings` has the text of each name of the body being inlined, if there is one.
   */
  print(node, scope, bindings) {
    const file = node.getSourceFile();
    if (scope && this.inlines(node)) return this.printCall(node, scope, bindings);
    if (this.methods.has(node)) {
      const method = this.methods.get(node);
      const twin = this.reach(this.twins.get(method), method.getSourceFile(), scope?.file ?? file);
      const receiver = node.expression.expression;
      const print = (value) => this.print(value, scope, bindings);
      if (!this.singles?.instances.has(method.parent)) return `${twin}(${[receiver, ...node.arguments].map(print)})`;
      return `(${this.singles.isPure(receiver) ? '' : `${print(receiver)}, `}${twin}(${node.arguments.map(print)}))`;
    }
    const flattened = this.singles?.print(node, (part) => this.print(part, scope, bindings));
    if (flattened) return flattened;
    if (this.twins.has(node)) return this.printWithTwin(node);
    if (node.kind === Kind.ThisKeyword && !bindings && this.self) return this.self;
    if (this.numbers.has(node)) return this.numbers.get(node);
    if (this.exactTests.has(node))
      return `((${this.print(node.left, scope, bindings)})?.constructor === ${this.print(node.right, scope, bindings)})`;
    if (this.arrayLoops.has(node)) return this.printArrayLoop(node, scope);
    if (bindings) {
      if (node.kind === Kind.AsExpression) return this.print(node.expression, scope, bindings);
      if (node.kind === Kind.ThisKeyword) return bindings.get('this');
      if (isVariable(node)) return bindings.get(node.text) ?? this.reach(node.text, file, scope.file);
    }
    const isBody = node.kind === Kind.Block && FUNCTIONS.has(node.parent.kind);
    const own = isBody ? { file, used: 0, count: 0 } : FUNCTIONS.has(node.kind) || node.kind === Kind.ClassDeclaration ? undefined : scope;
    let text = '';
    let at = node.kind === Kind.SourceFile ? 0 : node.getStart();
    node.forEachChild((child) => {
      text += file.text.slice(at, child.getStart()) + (this.singles?.before(child) ?? '') + this.print(child, own, bindings);
      at = child.end;
    });
    text += file.text.slice(at, node.end);
    if (isBody && this.singles) text = this.singles.withoutIdleLocals(text);
    if (!isBody || own.count === 0) return text;
    return `${text.slice(0, -1)};var ${Array.from({ length: own.count }, (_, index) => `$${index}`)};}`;
  }

  printArrayLoop(loop, scope) {
    const { pos, initializer, expression, statement } = loop;
    const print = (node) => this.print(node, scope);
    const [array, index] = [`$array${pos}`, `$index${pos}`];
    const head = `let ${array} = ${print(this.arrayLoops.get(loop))}, ${index} = 0; ${index} < ${array}.length; ${index}++`;
    let binding = `${print(initializer)} = ${array}[${index}]`;
    if (this.arrayLoops.get(loop) !== expression) {
      const [number, item] = initializer.declarations[0].name.elements;
      binding = `const ${print(number)} = ${index}, ${print(item)} = ${array}[${index}]`;
    }
    return `for (${head}) { ${binding}; ${print(statement)} }`;
  }

  /** Whether anything is left that could reach the method by its name. */
  isStillNamed(method) {
    if (!hasModifier(method, Kind.PrivateKeyword)) return true;
    const isReplaced = (use) => use.parent.expression === use && (this.methods.has(use.parent) || this.inlines(use.parent));
    return [...descendants(method.parent)].some(
      (use) => use.kind === Kind.PropertyAccessExpression && use.name.text === method.name.text && !isReplaced(use),
    );
  }

  printWithTwin(method) {
    const twin = this.twins.get(method);
    const instance = this.singles?.instances.get(method.parent);
    const receiver = (name) => (instance ? [] : [name]);
    this.self = instance ?? '$this';
    const parameters = method.parameters.map((parameter) => this.print(parameter));
    this.twinTexts.push(`function ${twin}(${[...receiver('$this'), ...parameters]}) ${this.print(method.body)}`);
    this.self = undefined;
    if (!this.isStillNamed(method)) return '';
    const names = parameters.map((_, index) => `$${index}`);
    return `${method.name.text}(${names}) { return ${twin}(${[...receiver('this'), ...names]}); }`;
  }

  printCall(call, scope, outer) {
    const callee = this.callees.get(call);
    const isMethod = callee.kind === Kind.MethodDeclaration;
    const names = [...(isMethod ? ['this'] : []), ...callee.parameters.map(({ name }) => name.text)];
    const values = [...(isMethod ? [call.expression.expression] : []), ...call.arguments];
    const assigns = values.some((value) => [...running(value)].some((part) => assigned(part)?.kind === Kind.Identifier));
    const used = scope.used;
    const bindings = new Map();
    const steps = [];
    const instance = isMethod && this.singles?.isPure(values[0]) && this.singles.instances.get(callee.parent);
    values.forEach((value, index) => {
      const isInstance = instance && index === 0;
      const text = isInstance ? instance : this.print(value, scope, outer);
      const isSimple = SIMPLE.has(withoutCast(value).kind) || isEnumMember(value);
      bindings.set(names[index], isInstance || (isSimple && !assigns) ? `(${text})` : this.keep(text, scope, steps));
    });
    const text = this.printStatements([...callee.body.statements], scope, bindings, steps);
    scope.used = used;
    return text;
  }

  printStatements([statement, ...rest], scope, bindings, steps) {
    const print = (node) => this.print(node, scope, bindings);
    const finish = (result) => `(${[...steps, result].join(', ')})`;
    if (!statement) return finish('void 0');
    if (isResult(statement)) return finish(print(statement.expression));
    if (statement.kind === Kind.VariableStatement) {
      for (const { name, initializer } of statement.declarationList.declarations)
        bindings.set(name.text, this.keep(print(initializer), scope, steps));
    } else if (statement.kind === Kind.ExpressionStatement) steps.push(print(statement.expression));
    else {
      const [condition, then] = [print(statement.expression), print(statement.thenStatement.expression)];
      if (isResult(statement.thenStatement))
        return finish(`(${condition}) ? (${then}) : ${this.printStatements(rest, scope, bindings, [])}`);
      steps.push(`(${condition}) && (${then})`);
    }
    return this.printStatements(rest, scope, bindings, steps);
  }

  keep(text, scope, steps) {
    const name = `$${scope.used++}`;
    scope.count = Math.max(scope.count, scope.used);
    steps.push(`${name} = ${text}`);
    return name;
  }

  /** A name in `user` for what `name` means at the top level of `home`. No local can hide it. */
  reach(name, home, user) {
    if (GLOBALS.has(name)) return name;
    const alias = `${name}$${this.files.indexOf(home)}`;
    const add = (table, file, line) => table.set(file, (table.get(file) ?? new Set()).add(line));
    add(this.exports, home, `export { ${name} as ${alias} };`);
    add(this.imports, user, `import { ${alias} } from ${JSON.stringify(home.fileName)};`);
    return alias;
  }

  run(singles) {
    this.singles = singles;
    this.exports = new Map();
    this.imports = new Map();
    const texts = this.files.map((file) => [this.print(file), ...this.twinTexts.splice(0)].join('\n'));
    const links = (file) => [...(this.imports.get(file) ?? []), ...(this.exports.get(file) ?? [])].join('\n');
    return new Map(this.files.map((file, index) => [file.fileName, `${texts[index]}\n${links(file)}`]));
  }
}

/** By the project's naming, `Upper.Name` is a member of an enum. */
function isEnumMember(node) {
  const value = withoutCast(node);
  return value.kind === Kind.PropertyAccessExpression && /^[A-Z]\w*\.[A-Z]\w*$/.test(value.getText());
}

function serving(sources) {
  return {
    name: 'inline',
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, ({ path }) => (sources.has(path) ? { contents: sources.get(path), loader: 'ts' } : undefined)),
  };
}

/** esbuild plugins that serve the rewritten sources: for any bundle, and for one that compiles a single module and declares `globals`. */
export function inlining(root) {
  const api = new API({ cwd: root });
  try {
    const [project] = api.createSnapshot({ openProjects: [`${root}tsconfig.json`] }).getProjects();
    const inliner = new Inliner(project, root);
    const singles = new Singles(project, inliner.nodes);
    return { general: serving(inliner.run()), forOneModule: serving(inliner.run(singles)), globals: singles.globals() };
  } finally {
    api.close();
  }
}
