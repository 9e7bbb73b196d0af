/**
 * Reads the text that printer.ts writes. Registers and blocks keep their numbers, so printing the result gives the same text.
 * It checks the syntax and that every name stands for something; the rest is the verifier's job.
 * An instruction's origin is its byte offset in the text.
 */
import type { Shape } from '../mc/instructions.ts';
import { NO_CLASS } from '../mc/registers.ts';
import type { McSymbol } from '../mc/symbols.ts';
import type { MachineFunction } from './function.ts';
import { isLeaf, Op } from './opcodes.ts';
import { OperandParser, parseSymbol } from './operand-parser.ts';
import { type Block, type Edge, type Inst, NO_BLOCK, NO_EDGE, NO_INST, type Operand } from './operands.ts';
import type { Scanner } from './scanner.ts';
import {
  BLOCK_FLAGS,
  FRAME_KINDS,
  FRAME_SIZES,
  FRAME_SWITCHES,
  INST_FLAGS,
  opcodeName,
  STAGES,
  SYMBOL_CHOICES,
  SYMBOL_SWITCHES,
} from './syntax.ts';

/** Reads from a function's `{` to its `}`, into `fn`, which is empty. */
export function parseFunctionBody(scanner: Scanner, fn: MachineFunction): void {
  new FunctionParser(scanner, fn).parse();
}

interface Phi {
  readonly inst: Inst;
  readonly sources: readonly (readonly [Operand, Block])[];
}

class FunctionParser {
  private readonly operands: OperandParser;
  private readonly opcodes = new Map<string, number>();
  private readonly defined = new Set<Block>();
  // These name edges, so they wait until every block has been read.
  private readonly phis: Phi[] = [];
  private readonly jumpTables: { readonly at: number; readonly from: Block; readonly targets: readonly Block[] }[] = [];

  constructor(
    private readonly scanner: Scanner,
    private readonly fn: MachineFunction,
  ) {
    this.operands = new OperandParser(scanner, fn);
    for (let opcode = 1; opcode < fn.machine.instructions.opcodeLimit; opcode++) this.opcodes.set(opcodeName(fn.machine, opcode), opcode);
  }

  parse(): void {
    const { scanner } = this;
    scanner.expect('{');
    scanner.endLine();
    let block = NO_BLOCK;
    for (; !scanner.accept('}'); scanner.endLine()) {
      if (scanner.atEnd) scanner.expected("'}'");
      if (scanner.sees(/bb\./y)) block = this.blockHeader();
      else if (block === NO_BLOCK ? !this.declaration() : !this.blockProperty(block)) this.instruction(block);
    }
    if (block === NO_BLOCK) throw scanner.error('a function needs a block');
    scanner.endLine();
    for (const [named, at] of this.operands.blockMentions) if (!this.defined.has(named)) throw scanner.error('there is no such block', at);
    this.finishPhis();
    this.finishJumpTables();
  }

  private declaration(): boolean {
    const { scanner, fn } = this;
    if (scanner.accept('symbol')) {
      const symbol = parseSymbol(scanner, fn.symbols);
      scanner.expect(':');
      scanner.commaSeparated(() => this.symbolProperty(symbol));
    } else if (scanner.accept('frame:')) scanner.commaSeparated(() => this.frameProperty());
    else if (scanner.accept('stage:')) fn.stage = scanner.oneOf(STAGES);
    else if (scanner.accept('personality:')) this.personality();
    else if (this.nextEntry('%stack.', fn.frame.count)) this.frameObject();
    else if (this.nextEntry('%const.', fn.pool.constants.length)) this.constant();
    else if (this.nextEntry('%jump-table.', fn.pool.jumpTables.length)) this.jumpTable();
    else if (this.nextEntry('%asm.', fn.inlineAsms.length)) fn.inlineAsms.push({ template: scanner.string(), shape: this.shape() });
    else return false;
    return true;
  }

  /** Takes the start of a table's next entry. */
  private nextEntry(prefix: string, index: number): boolean {
    const { scanner } = this;
    if (!scanner.accept(prefix)) return false;
    if (scanner.integer() !== index) throw scanner.error(`the next number is ${index}`);
    scanner.expect(':');
    return true;
  }

  private symbolProperty(symbol: McSymbol): void {
    const { scanner } = this;
    for (const [field, words] of SYMBOL_CHOICES) {
      const value = scanner.acceptOneOf(words);
      if (value < 0) continue;
      Object.assign(symbol, { [field]: value });
      return;
    }
    const flag = SYMBOL_SWITCHES.find(([, word]) => scanner.accept(word));
    if (flag) symbol[flag[0]] = true;
    else symbol.alignment = scanner.sees(/align/y) ? scanner.alignment() : scanner.expected('a property of a symbol');
  }

  private frameProperty(): void {
    const { scanner, fn } = this;
    const size = FRAME_SIZES.find(([, word]) => scanner.accept(word));
    const flag = size ? undefined : FRAME_SWITCHES.find(([, word]) => scanner.accept(word));
    if (size) fn.frame[size[0]] = scanner.integer();
    else if (flag) fn.frame[flag[0]] = true;
    else if (scanner.accept('units'))
      for (const unit of scanner.bracketed(() => scanner.integer(0, fn.machine.registers.unitCount - 1))) fn.frame.usedUnits.push(unit);
    else if (scanner.accept('buffer')) fn.frame.buffers.push(this.operands.frameObject());
    else if (scanner.accept('guard')) fn.frame.guard = this.operands.frameObject();
    else fn.ownClobbers = scanner.sees(/clobbers/y) ? this.operands.clobberSet() : scanner.expected('a property of a frame');
  }

  private frameObject(): void {
    const { scanner } = this;
    const kind = scanner.oneOf(FRAME_KINDS);
    scanner.expect(',');
    const size = scanner.field('size');
    scanner.expect(',');
    const alignment = scanner.alignment();
    this.fn.frame.add(kind, size, alignment, scanner.accept(',') ? scanner.field('offset', Number.MIN_SAFE_INTEGER) : 0);
  }

  private constant(): void {
    const { scanner } = this;
    const alignment = scanner.alignment();
    scanner.expect(',');
    const hex = scanner.string();
    if (hex.length % 2 !== 0 || /[^\da-f]/i.test(hex)) throw scanner.error('expected two hexadecimal digits for each byte');
    this.fn.pool.constants.push({ bytes: Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)), alignment });
  }

  private jumpTable(): void {
    const { scanner, operands } = this;
    const { at } = scanner;
    scanner.expect('from');
    const from = operands.block();
    scanner.expect(',');
    this.jumpTables.push({ at, from, targets: scanner.bracketed(() => operands.block()) });
    this.fn.pool.jumpTables.push([]);
  }

  private listField<T>(keyword: string, item: () => T): T[] {
    this.scanner.expect(',');
    this.scanner.expect(keyword);
    return this.scanner.bracketed(item);
  }

  private shape(): Shape {
    const { scanner, operands } = this;
    const classes = this.listField('classes', () => (scanner.accept('_') ? NO_CLASS : operands.regClass()));
    const tiedUses = this.listField('ties', () => scanner.integer(-1, classes.length - 1));
    scanner.expect(',');
    const earlyClobbers = scanner.field('early', -(2 ** 31), 2 ** 31 - 1);
    const implicitDefs = this.listField('defs', () => operands.physicalRegister());
    const implicitUses = this.listField('uses', () => operands.physicalRegister());
    return { defCount: tiedUses.length, classes, tiedUses, earlyClobbers, implicitDefs, implicitUses };
  }

  private personality(): void {
    const { scanner, fn } = this;
    const personality = parseSymbol(scanner, fn.symbols).id;
    const typeInfos = this.listField('types', () => (scanner.accept('null') ? undefined : parseSymbol(scanner, fn.symbols).id));
    const filters = this.listField('filters', () => scanner.bracketed(() => scanner.integer(1, typeInfos.length)));
    fn.exceptions = { personality, typeInfos, filters, pads: new Map() };
  }

  private blockHeader(): Block {
    const { scanner } = this;
    const { graph } = this.fn;
    const block = this.operands.block();
    if (this.defined.has(block)) throw scanner.error('the block is defined twice');
    this.defined.add(block);
    graph.append(block);
    if (scanner.accept('(')) {
      for (const bit of scanner.commaSeparated(() => scanner.oneOf(BLOCK_FLAGS))) graph.setFlag(block, 1 << bit);
      scanner.expect(')');
    }
    scanner.expect(':');
    return block;
  }

  private blockProperty(block: Block): boolean {
    const { scanner, fn } = this;
    if (scanner.accept('successors:')) {
      const edges = scanner.commaSeparated(() => ({ to: this.operands.block(), probability: scanner.match(/\(([\d.e+-]+)\)/y)?.[1] }));
      for (const { to, probability } of edges) fn.graph.addEdge(block, to, Number(probability ?? 1 / edges.length));
    } else if (scanner.accept('clauses:')) {
      if (!fn.exceptions) throw scanner.error('a landing pad needs a personality');
      const { pads, filters, typeInfos } = fn.exceptions;
      const clauses = scanner.bracketed(() => scanner.integer(-filters.length, typeInfos.length));
      pads.set(block, clauses);
    } else if (scanner.accept('address:')) fn.blockSymbols.push({ symbol: parseSymbol(scanner, fn.symbols).id, block });
    else return false;
    return true;
  }

  private instruction(block: Block): void {
    const { scanner, fn, operands } = this;
    fn.currentOrigin = scanner.at;
    const results = scanner.sees(/[%$]/y) ? scanner.commaSeparated(() => operands.result()) : [];
    if (results.length > 0) scanner.expect('=');
    let flags = 0;
    for (let bit = scanner.acceptOneOf(INST_FLAGS); bit >= 0; bit = scanner.acceptOneOf(INST_FLAGS)) flags |= 1 << bit;
    const name = scanner.word('an instruction');
    const opcode = this.opcodes.get(name);
    if (opcode === undefined) throw scanner.error(`unknown instruction '${name}'`);
    if (block === NO_BLOCK && !isLeaf(opcode)) throw scanner.error("only constants and addresses come before the first block, 'bb.0:'");
    const inst = fn.create(opcode, results.length);
    fn.setFlags(inst, flags);
    for (const result of results) fn.addOperand(inst, result);
    if (opcode === Op.PHI) this.phis.push({ inst, sources: scanner.commaSeparated(() => this.phiSource()) });
    else if (!scanner.atLineEnd && !scanner.sees(/::/y)) scanner.commaSeparated(() => fn.addOperand(inst, operands.source(opcode)));
    if (scanner.accept('::')) fn.setMemory(inst, operands.memory());
    // A leaf floats wherever it is written.
    if (!isLeaf(opcode)) fn.insert(block, NO_INST, inst);
  }

  private phiSource(): [Operand, Block] {
    const value = this.operands.source(Op.PHI);
    this.scanner.expect(',');
    return [value, this.operands.block()];
  }

  private incomingEdges(block: Block): Map<Block, Edge> {
    const { graph } = this.fn;
    const edges = new Map<Block, Edge>();
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) edges.set(graph.from(edge), edge);
    return edges;
  }

  /** A block's first phi gives the order of its incoming edges. */
  private finishPhis(): void {
    const { fn } = this;
    for (const { inst, sources } of this.phis) {
      const block = fn.blockOf(inst);
      const values = new Map(sources.map(([value, from]) => [from, value]));
      const edges = this.incomingEdges(block);
      if (sources.length !== edges.size || [...edges.keys()].some((from) => !values.has(from))) {
        throw this.scanner.error('a phi needs one source for each incoming edge', fn.origin(inst));
      }
      if (inst === fn.firstInst(block)) for (const from of values.keys()) fn.graph.redirect(edges.get(from) as Edge, block);
      for (const from of this.incomingEdges(block).keys()) fn.addOperand(inst, values.get(from) as Operand);
    }
  }

  private finishJumpTables(): void {
    const { graph, pool } = this.fn;
    this.jumpTables.forEach(({ at, from, targets }, index) => {
      const edges = new Map<Block, Edge>();
      for (let edge = graph.firstOut(from); edge !== NO_EDGE; edge = graph.nextOut(edge)) edges.set(graph.to(edge), edge);
      if (targets.some((to) => !edges.has(to))) throw this.scanner.error(`every entry must be a successor of bb.${from}`, at);
      pool.jumpTables[index] = targets.map((to) => edges.get(to) as Edge);
    });
  }
}
