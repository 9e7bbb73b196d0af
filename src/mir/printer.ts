/**
 * Machine IR as text, in the manner of LLVM's MIR; docs/machine-ir.md gives the syntax. The parser reads back all that is printed.
 * Dumps matter most when a pass has gone wrong, so malformed code prints too.
 */
import { quoted } from '../ir/spelling.ts';
import { PLAIN } from '../mc/inst.ts';
import type { Shape } from '../mc/instructions.ts';
import { NO_CLASS, type RegClass } from '../mc/registers.ts';
import { McSymbol, type SymbolId } from '../mc/symbols.ts';
import { type MachineFunction, Stage } from './function.ts';
import { addressSpace, type Memory, memoryAlignment, memoryBytes, memoryFlags, memoryOrdering, NO_MEMORY } from './memory.ts';
import { isLeaf, Op } from './opcodes.ts';
import {
  type Block,
  type Edge,
  type FrameObject,
  type Inst,
  isVirtual,
  NO_BLOCK,
  NO_EDGE,
  NO_INST,
  NO_REG,
  type Operand,
  OperandKind,
  operandKind,
  payloadOf,
  type Reg,
  Regs,
  subRegisterIndex,
  wholeReg,
} from './operands.ts';
import { AddressKind } from './pool.ts';
import {
  BLOCK_FLAGS,
  FRAME_KINDS,
  FRAME_SIZES,
  FRAME_SWITCHES,
  INST_FLAGS,
  MEMORY_FLAGS,
  NAMED_IMMEDIATES,
  ORDERINGS,
  opcodeName,
  POOL_PREFIXES,
  STAGES,
  SYMBOL_CHOICES,
  SYMBOL_SWITCHES,
  symbolName,
} from './syntax.ts';
import { isFloat, Type, typeName } from './types.ts';

export function printFunction(fn: MachineFunction, attributes: readonly string[] = []): string {
  return new Printer(fn).function(attributes);
}

/** One line, without indentation or a newline. */
export function printInst(fn: MachineFunction, inst: Inst): string {
  return new Printer(fn).inst(inst);
}

export function printOperand(fn: MachineFunction, operand: Operand): string {
  return new Printer(fn).operand(operand);
}

class Printer {
  // What the text so far mentions.
  private readonly symbols = new Set<SymbolId>();
  private readonly leaves = new Set<Reg>();

  constructor(private readonly fn: MachineFunction) {}

  function(attributes: readonly string[]): string {
    const { fn } = this;
    const name = this.symbol(fn.symbol.id);
    const blocks: string[] = [];
    for (let block = fn.graph.firstBlock(); block !== NO_BLOCK; block = fn.graph.blockAfter(block)) blocks.push(this.block(block));
    const leaves = [...this.leaves].sort((a, b) => a - b).map((reg) => this.inst(fn.definition(reg)));
    const tables = [...this.frame(), ...this.pools(), ...this.inlineAsms(), ...this.exceptions()];
    const stage = fn.stage === Stage.Generic ? [] : [`stage: ${STAGES[fn.stage]}`];
    const header = [...stage, ...this.declarations(), ...tables, ...leaves].map((line) => `  ${line}\n`);
    return `function ${[name, ...attributes].join(' ')} {\n${header.join('')}${blocks.join('')}}\n`;
  }

  inst(inst: Inst): string {
    const { fn } = this;
    const results: string[] = [];
    const sources: string[] = [];
    for (let i = 0; i < fn.operandCount(inst); i++) {
      if (i < fn.defCount(inst)) results.push(this.result(fn.operand(inst, i)));
      else sources.push(this.source(inst, fn.operand(inst, i)));
    }
    if (fn.opcode(inst) === Op.PHI) this.addPhiBlocks(fn.blockOf(inst), sources);
    const words = results.length > 0 ? [results.join(', '), '='] : [];
    words.push(...flagNames(INST_FLAGS, fn.flags(inst)), opcodeName(fn.machine, fn.opcode(inst)));
    if (sources.length > 0) words.push(sources.join(', '));
    if (fn.memory(inst) !== NO_MEMORY) words.push('::', printMemory(fn.memory(inst)));
    return words.join(' ');
  }

  operand(operand: Operand): string {
    switch (operandKind(operand)) {
      case OperandKind.Reg:
        return this.register(operand);
      case OperandKind.Imm:
      case OperandKind.WideImm:
        return String(this.fn.pool.bigImmValue(operand));
      case OperandKind.Block:
        return `bb.${payloadOf(operand)}`;
      case OperandKind.Frame:
        return `%stack.${payloadOf(operand)}`;
      case OperandKind.Address:
        return this.address(operand);
      case OperandKind.Clobbers:
        return `clobbers(${this.fn.machine.clobberSets[payloadOf(operand)]?.name})`;
    }
  }

  private block(block: Block): string {
    const { fn } = this;
    const { graph } = fn;
    const flags = BLOCK_FLAGS.filter((_, bit) => graph.hasFlag(block, 1 << bit));
    const predecessors = this.predecessors(block).sort((a, b) => a - b);
    const comment = predecessors.length > 0 ? ` ; from ${predecessors.map((from) => `bb.${from}`).join(', ')}` : '';
    let text = `bb.${block}${flags.length > 0 ? ` (${flags.join(', ')})` : ''}:${comment}\n`;
    const successors: string[] = [];
    for (let edge = graph.firstOut(block); edge !== NO_EDGE; edge = graph.nextOut(edge)) {
      successors.push(`bb.${graph.to(edge)}(${printProbability(graph.probability(edge))})`);
    }
    if (successors.length > 0) text += `  successors: ${successors.join(', ')}\n`;
    const clauses = fn.exceptions?.pads.get(block);
    if (clauses) text += `  clauses: [${clauses.join(', ')}]\n`;
    for (const taken of fn.blockSymbols) if (taken.block === block) text += `  address: ${symbolName(fn.symbols.at(taken.symbol).name)}\n`;
    for (let inst = fn.firstInst(block); inst !== NO_INST; inst = fn.instAfter(inst)) text += `  ${this.inst(inst)}\n`;
    return text;
  }

  private predecessors(block: Block): Block[] {
    const { graph } = this.fn;
    const blocks: Block[] = [];
    for (let edge = graph.firstIn(block); edge !== NO_EDGE; edge = graph.nextIn(edge)) blocks.push(graph.from(edge));
    return blocks;
  }

  private addPhiBlocks(block: Block, sources: string[]): void {
    const from = block === NO_BLOCK ? [] : this.predecessors(block);
    for (let i = 0; i < sources.length; i++) sources[i] += `, bb.${from[i] ?? '?'}`;
  }

  private result(operand: Operand): string {
    const { fn } = this;
    const name = this.operand(operand);
    if (!isVirtual(operand)) return name;
    const reg = wholeReg(operand);
    const type = fn.type(reg) === Type.None ? '' : typeName(fn.type(reg));
    if (fn.regClass(reg) === NO_CLASS) return type ? `${name}:${type}` : name;
    return `${name}:${this.className(fn.regClass(reg))}${type && fn.stage < Stage.Selected ? `(${type})` : ''}`;
  }

  private source(inst: Inst, operand: Operand): string {
    const { fn } = this;
    const kind = operandKind(operand);
    if (isVirtual(operand)) {
      const definition = fn.definition(wholeReg(operand));
      if (isLeaf(fn.opcode(definition)) && fn.blockOf(definition) === NO_BLOCK) this.leaves.add(wholeReg(operand));
    } else if (kind === OperandKind.Imm || kind === OperandKind.WideImm) {
      const named = NAMED_IMMEDIATES[fn.opcode(inst)];
      const name = named?.name(fn.pool.immValue(operand));
      if (named && name) return `${named.keyword}(${name})`;
      const value = fn.pool.bigImmValue(operand);
      if (isLeaf(fn.opcode(inst)) && isFloat(fn.type(fn.reg(inst, 0))) && value >= 0n) return `0x${value.toString(16)}`;
    }
    return this.operand(operand);
  }

  private register(operand: Operand): string {
    const { tables } = this.fn.machine.registers;
    const reg = wholeReg(operand);
    const index = subRegisterIndex(operand);
    const name = isVirtual(reg) ? `%${reg - Regs.FirstVirtual}` : `$${reg === NO_REG ? 'noreg' : tables.names[reg]?.toLowerCase()}`;
    return index === 0 ? name : `${name}.${tables.subRegisterIndexNames[index]}`;
  }

  private className(regClass: RegClass): string {
    return this.fn.machine.registers.classTable(regClass).name.toLowerCase();
  }

  private address(operand: Operand): string {
    const { pool } = this.fn;
    const kind = pool.addressKind(operand);
    const target = pool.addressTarget(operand);
    const offset = pool.addressOffset(operand);
    const variant = pool.addressVariant(operand);
    const place = kind === AddressKind.Symbol ? this.symbol(target as SymbolId) : POOL_PREFIXES[kind] + target;
    const displacement = offset === 0 ? '' : ` ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}`;
    return `${variant === PLAIN ? '' : `variant(${variant}) `}${place}${displacement}`;
  }

  private symbol(symbol: SymbolId): string {
    this.symbols.add(symbol);
    return symbolName(this.fn.symbols.at(symbol).name);
  }

  private declarations(): string[] {
    const plain = new McSymbol(0 as SymbolId, '');
    return [...this.symbols].flatMap((id) => {
      const symbol = this.fn.symbols.at(id);
      const words: string[] = [
        ...SYMBOL_CHOICES.filter(([field]) => symbol[field] !== plain[field]).map(([field, names]) => names[symbol[field]]),
        ...SYMBOL_SWITCHES.filter(([field]) => symbol[field]).map(([, word]) => word),
      ];
      if (symbol.alignment !== plain.alignment) words.push(`align ${symbol.alignment}`);
      return words.length > 0 ? [`symbol ${symbolName(symbol.name)}: ${words.join(', ')}`] : [];
    });
  }

  private frame(): string[] {
    const { frame, ownClobbers, machine } = this.fn;
    const words: string[] = [
      ...FRAME_SIZES.filter(([field]) => frame[field] !== 0).map(([field, word]) => `${word} ${frame[field]}`),
      ...FRAME_SWITCHES.filter(([field]) => frame[field]).map(([, word]) => word),
    ];
    for (const object of frame.buffers.view()) words.push(`buffer %stack.${object}`);
    if (frame.guard >= 0) words.push(`guard %stack.${frame.guard}`);
    if (frame.usedUnits.length > 0) words.push(`units [${frame.usedUnits.view().join(', ')}]`);
    if (ownClobbers !== 0) words.push(`clobbers(${machine.clobberSets[ownClobbers].name})`);
    const lines: string[] = [];
    for (let object = 0 as FrameObject; object < frame.count; object++) {
      const place = frame.offset(object) === 0 ? '' : `, offset ${frame.offset(object)}`;
      lines.push(
        `%stack.${object}: ${FRAME_KINDS[frame.kind(object)]}, size ${frame.size(object)}, align ${frame.alignment(object)}${place}`,
      );
    }
    return words.length > 0 ? [...lines, `frame: ${words.join(', ')}`] : lines;
  }

  private pools(): string[] {
    const { pool, graph } = this.fn;
    const hex = (bytes: Uint8Array): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
    const targets = (edges: Edge[]): string => edges.map((edge) => `bb.${graph.to(edge)}`).join(', ');
    return [
      ...pool.constants.map(({ bytes, alignment }, index) => `%const.${index}: align ${alignment}, "${hex(bytes)}"`),
      ...pool.jumpTables.map((edges, index) => `%jump-table.${index}: from bb.${graph.from(edges[0])}, [${targets(edges)}]`),
    ];
  }

  private inlineAsms(): string[] {
    return this.fn.inlineAsms.map(({ template, shape }, index) => `%asm.${index}: ${quoted(template)}, ${this.shape(shape)}`);
  }

  private shape({ classes, tiedUses, earlyClobbers, implicitDefs, implicitUses }: Shape): string {
    const names = classes.map((regClass) => (regClass === NO_CLASS ? '_' : this.className(regClass as RegClass)));
    const registers = (list: readonly number[]): string => list.map((reg) => this.register(reg as Reg)).join(', ');
    const implicit = `defs [${registers(implicitDefs)}], uses [${registers(implicitUses)}]`;
    return `classes [${names.join(', ')}], ties [${tiedUses.join(', ')}], early ${earlyClobbers}, ${implicit}`;
  }

  private exceptions(): string[] {
    if (!this.fn.exceptions) return [];
    const { personality, typeInfos, filters } = this.fn.exceptions;
    const name = this.symbol(personality);
    const types = typeInfos.map((symbol) => (symbol === undefined ? 'null' : this.symbol(symbol)));
    return [`personality: ${name}, types [${types.join(', ')}], filters [${filters.map((ids) => `[${ids.join(', ')}]`).join(', ')}]`];
  }
}

function flagNames(names: readonly string[], flags: number): string[] {
  return names.filter((name, bit) => name !== '' && flags & (1 << bit));
}

function printMemory(access: Memory): string {
  const qualifiers = [...flagNames(MEMORY_FLAGS, memoryFlags(access)), ORDERINGS[memoryOrdering(access)]].filter(Boolean);
  if (addressSpace(access) !== 0) qualifiers.push(`addrspace ${addressSpace(access)}`);
  return `(${[`size ${memoryBytes(access)}`, `align ${memoryAlignment(access)}`, ...qualifiers].join(', ')})`;
}

/** The fewest digits that read back as the same single-precision number, so that a parsed function is laid out alike. */
function printProbability(probability: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(probability.toPrecision(digits));
    if (Math.fround(rounded) === probability) return rounded;
  }
  return Number(probability.toPrecision(9));
}
