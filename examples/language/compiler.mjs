// A compiler for a small language of 64-bit integers, from source to a Linux executable, with no other tool.
//
//   node examples/language/compiler.mjs examples/language/collatz.tiny collatz && ./collatz
//
// Without the second argument it prints the IR.
import { readFileSync, writeFileSync } from 'node:fs';
import { constInt, functionType, IRBuilder, i32, i64, link, Module, ptr } from 'tinsel-codegen';
import { hostTriple, localFiles } from 'tinsel-codegen/node';

const KEYWORDS = ['fn', 'let', 'if', 'else', 'while', 'return', 'print'];
/** From the loosest to the tightest. */
const OPERATORS = [
  { '==': 'eq', '!=': 'ne', '<': 'slt', '<=': 'sle', '>': 'sgt', '>=': 'sge' },
  { '+': 'createAdd', '-': 'createSub' },
  { '*': 'createMul', '/': 'createSDiv', '%': 'createSRem' },
];
const ZERO = constInt(i64, 0);

class SourceError extends Error {
  constructor(token, message) {
    super(`${token.line}:${token.column}: error: ${message}`);
  }
}

function tokenize(text) {
  const lines = text.split('\n');
  const tokens = lines.flatMap((line, index) =>
    [...line.replace(/#.*/s, '').matchAll(/\w+|[=!<>]=|\S/g)].map((match) => ({
      text: match[0],
      line: index + 1,
      column: match.index + 1,
    })),
  );
  return [...tokens, { text: '', line: lines.length, column: lines.at(-1).length + 1 }];
}

/** Parses and builds in one pass. Every variable is a stack slot, which Tinsel moves to a register. */
class Compiler {
  module = new Module('tiny');
  builder = new IRBuilder();
  /** The variables of each open block, innermost last. */
  scopes = [];
  /** The first call of each function that has no body yet. */
  missing = new Map();
  at = 0;

  constructor(text) {
    this.tokens = tokenize(text);
    this.printf = this.module.addFunction('printf', functionType(i32, [ptr], { variadic: true }));
    this.format = this.module.addString('%lld\n');
  }

  get token() {
    return this.tokens[this.at];
  }

  accept(text) {
    const found = this.token.text === text;
    if (found) this.at++;
    return found;
  }

  expect(text) {
    if (!this.accept(text)) throw new SourceError(this.token, `expected '${text}'`);
  }

  name() {
    if (!/^[a-z_]/i.test(this.token.text) || KEYWORDS.includes(this.token.text)) throw new SourceError(this.token, 'expected a name');
    return this.tokens[this.at++];
  }

  /** Items with commas between them, up to a closing parenthesis. */
  list(item) {
    const items = [];
    while (!this.accept(')')) {
      if (items.length > 0) this.expect(',');
      items.push(item());
    }
    return items;
  }

  program() {
    while (this.token.text !== '') this.definition();
    const { builder, module } = this;
    const start = this.functionFor({ ...this.token, text: 'main' }, 0);
    for (const name of this.missing.values()) throw new SourceError(name, `there is no function '${name.text}'`);
    builder.setInsertPoint(module.addFunction('main', functionType(i32, [])).addBlock('entry'));
    builder.createRet(builder.createTrunc(builder.createCall(start), i32));
    return module;
  }

  /** A call may come before the definition. The prefix keeps the program's names apart from the C library's. */
  functionFor(name, count) {
    let fn = this.module.getFunction(`tiny.${name.text}`);
    if (!fn) {
      fn = this.module.addFunction(`tiny.${name.text}`, functionType(i64, new Array(count).fill(i64)), { linkage: 'internal' });
      this.missing.set(fn, name);
    }
    if (fn.parameters.length !== count) throw new SourceError(name, `'${name.text}' takes ${fn.parameters.length} arguments elsewhere`);
    return fn;
  }

  definition() {
    this.expect('fn');
    const name = this.name();
    this.expect('(');
    const parameters = this.list(() => this.name());
    const fn = this.functionFor(name, parameters.length);
    if (!this.missing.delete(fn)) throw new SourceError(name, `'${name.text}' is defined twice`);
    this.builder.setInsertPoint(fn.addBlock('entry'));
    this.scopes = [new Map()];
    for (const [index, parameter] of parameters.entries()) this.declare(parameter, fn.parameters[index]);
    this.block();
    this.builder.createRet(ZERO);
  }

  declare(name, value) {
    const slot = this.builder.createAlloca(i64, { name: name.text });
    this.builder.createStore(value, slot);
    this.scopes.at(-1).set(name.text, slot);
  }

  slotOf(name) {
    const scope = this.scopes.findLast((variables) => variables.has(name.text));
    if (!scope) throw new SourceError(name, `there is no variable '${name.text}'`);
    return scope.get(name.text);
  }

  block() {
    this.expect('{');
    this.scopes.push(new Map());
    while (!this.accept('}')) this.statement();
    this.scopes.pop();
  }

  statement() {
    const { builder } = this;
    if (this.accept('if')) return this.ifStatement();
    if (this.accept('while')) return this.whileStatement();
    if (this.accept('print')) builder.createCall(this.printf, [this.format, this.expression()]);
    else if (this.accept('return')) {
      builder.createRet(this.expression());
      builder.setInsertPoint(builder.function.addBlock('unreached'));
    } else if (this.accept('let')) {
      const name = this.name();
      this.expect('=');
      this.declare(name, this.expression());
    } else if (this.tokens[this.at + 1]?.text === '=') {
      const slot = this.slotOf(this.name());
      this.expect('=');
      builder.createStore(this.expression(), slot);
    } else this.expression();
    this.expect(';');
  }

  ifStatement() {
    const { builder } = this;
    const [then, otherwise, join] = ['then', 'else', 'join'].map((name) => builder.function.addBlock(name));
    this.branchOnCondition(then, otherwise);
    this.block();
    builder.createBr(join);
    builder.setInsertPoint(otherwise);
    if (this.accept('else')) this.block();
    builder.createBr(join);
    builder.setInsertPoint(join);
  }

  whileStatement() {
    const { builder } = this;
    const [test, body, done] = ['test', 'body', 'done'].map((name) => builder.function.addBlock(name));
    builder.createBr(test);
    builder.setInsertPoint(test);
    this.branchOnCondition(body, done);
    this.block();
    builder.createBr(test);
    builder.setInsertPoint(done);
  }

  branchOnCondition(ifTrue, ifFalse) {
    this.builder.createCondBr(this.builder.createICmp('ne', this.expression(), ZERO), ifTrue, ifFalse);
    this.builder.setInsertPoint(ifTrue);
  }

  expression(level = 0) {
    if (level === OPERATORS.length) return this.operand();
    const { builder } = this;
    let left = this.expression(level + 1);
    while (Object.hasOwn(OPERATORS[level], this.token.text)) {
      const operation = OPERATORS[level][this.tokens[this.at++].text];
      const right = this.expression(level + 1);
      left = level === 0 ? builder.createZExt(builder.createICmp(operation, left, right), i64) : builder[operation](left, right);
    }
    return left;
  }

  operand() {
    const { builder, token } = this;
    if (/^\d{1,18}$/.test(token.text)) return constInt(i64, BigInt(this.tokens[this.at++].text));
    if (this.accept('-')) return builder.createSub(ZERO, this.operand());
    if (this.accept('(')) {
      const value = this.expression();
      this.expect(')');
      return value;
    }
    const name = this.name();
    if (!this.accept('(')) return builder.createLoad(i64, this.slotOf(name), { name: name.text });
    const args = this.list(() => this.expression());
    return builder.createCall(this.functionFor(name, args.length), args);
  }
}

const [input, output] = process.argv.slice(2);
if (!input) {
  console.error('Usage: node compiler.mjs SOURCE [EXECUTABLE]');
  process.exit(1);
}
try {
  const module = new Compiler(readFileSync(input, 'utf8')).program();
  if (output) writeFileSync(output, link([module], { triple: hostTriple(), files: localFiles() }), { mode: 0o755 });
  else process.stdout.write(module.toString());
} catch (error) {
  if (!(error instanceof SourceError)) throw error;
  console.error(`${input}:${error.message}`);
  process.exitCode = 1;
}
