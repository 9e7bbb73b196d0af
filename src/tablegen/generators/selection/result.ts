/** Turns a pattern's result into actions. Inner instructions are built first, and the outermost takes the root's place. */
import { MatchOp } from '../../../codegen/select/match-table.ts';
import { MAX_RENDERED } from '../../../codegen/select/matcher.ts';
import { Op } from '../../../mir/opcodes.ts';
import { DefValue, type TableRecord } from '../../language/index.ts';
import { isPure } from './intrinsics.ts';
import { type Step, step } from './rule.ts';
import type { SourceImporter } from './source.ts';
import { instantiate, isRegisterOperand, type Node, parseNode, registerClassOf, Unsupported } from './tree.ts';
import { type Typing, typesOf } from './typing.ts';

export interface NamedOperand {
  readonly record: TableRecord;
  readonly name: string | undefined;
}

export function operandList(owner: TableRecord, field: string): NamedOperand[] {
  const { args, names } = owner.dag(field);
  const operands = args.map((argument, index) => {
    if (!(argument instanceof DefValue)) throw owner.error(`${argument} is no operand`);
    return { record: argument.record, name: names[index] };
  });
  return operands.filter(({ record }) => record.name !== 'variable_ops');
}

/** A compound operand's parts, or the operand itself. */
function flatten(operand: TableRecord): TableRecord[] {
  const parts = operand.optionalDag('MIOperandInfo') ? operandList(operand, 'MIOperandInfo') : [];
  return parts.length > 0 ? parts.flatMap((part) => flatten(part.record)) : [operand];
}

/** Lets the classes of the result's operands settle the types that the source leaves open. */
export function suggestTypes(typing: Typing, result: Node, sourceRoot?: Node): void {
  for (const child of result.children) suggestTypes(typing, child);
  if (!result.record?.isSubclassOf('Instruction')) return;
  const [output] = operandList(result.record, 'OutOperandList');
  if (sourceRoot && output && isRegisterOperand(output.record)) typing.suggest(sourceRoot, output.record);
  const inputs = operandList(result.record, 'InOperandList');
  if (inputs.length !== result.children.length) return;
  for (const [index, { record }] of inputs.entries()) {
    if (isRegisterOperand(record)) for (const name of result.children[index].names) typing.suggest(name, record);
  }
}

export class ResultImporter {
  readonly actions: Step[] = [];
  private renderedCount: number;

  constructor(private readonly source: SourceImporter) {
    this.renderedCount = source.renderedCount;
    if (this.renderedCount > MAX_RENDERED) throw new Unsupported('its complex patterns give too many operands');
  }

  importRoot(result: Node, hasResult: boolean): void {
    const node = this.unwrap(result);
    if (isBuilt(node)) {
      this.build(node, node.record as TableRecord, MatchOp.BuildRootMI, hasResult ? step(MatchOp.Copy, 0, 0) : undefined);
      return;
    }
    if (!hasResult || node.names.length === 0) throw new Unsupported('the result is neither an instruction nor a value');
    this.actions.push(this.renderName(node, true), step(MatchOp.ReplaceReg));
  }

  /** Writes out fragments, and drops the copies that views make needless. */
  private unwrap(node: Node): Node {
    const viewed = viewedValue(node);
    if (viewed) return this.unwrap(viewed);
    if (!node.record?.isSubclassOf('OutPatFrag')) return node;
    return this.unwrap(instantiate(node, node.record)[0]);
  }

  private build(node: Node, instruction: TableRecord, op: MatchOp, result: Step | undefined): void {
    const generic = instruction.name === 'IMPLICIT_DEF' || instruction.name === 'SUBREG_TO_REG';
    if (generic) {
      // LLVM's SUBREG_TO_REG has a number before the value, and an index after it.
      const values = node.children.length === 3 && isLowPart(node.children[2]) ? [node.children[1]] : node.children;
      const sources = values.map((child) => this.render(child, undefined, true));
      if (!result || sources.length !== Number(instruction.name === 'SUBREG_TO_REG')) throw new Unsupported(`misused ${instruction.name}`);
      this.actions.push(result, ...sources, step(op, sources.length > 0 ? Op.SUBREG_TO_REG : Op.IMPLICIT_DEF, 1, -1));
      return;
    }
    if (instruction.optionalString('Namespace') === 'TargetOpcode')
      throw new Unsupported(`the selector cannot build '${instruction.name}'`);
    const outputs = operandList(instruction, 'OutOperandList');
    if (result && outputs.length === 0) throw new Unsupported(`'${instruction.name}' has no result`);
    const operandCount = operandList(instruction, 'InOperandList').flatMap(({ record }) => flatten(record)).length + outputs.length;
    if (operandCount > MAX_RENDERED) throw new Unsupported(`'${instruction.name}' has more than ${MAX_RENDERED} operands`);
    const results = outputs.map(({ record }, index) => (index === 0 && result ? result : this.temporary(record, [])));
    const sources = this.renderSources(node, instruction);
    const accesses = may(instruction, 'mayLoad') || may(instruction, 'mayStore');
    this.actions.push(...results, ...sources, step(op, instruction, outputs.length, accesses ? this.source.memorySlot : -1));
  }

  private renderSources(node: Node, instruction: TableRecord): Step[] {
    const given = [...node.children];
    const steps: Step[] = [];
    for (const { record } of operandList(instruction, 'InOperandList')) {
      const parts = flatten(record);
      const values = record.isSubclassOf('OperandWithDefaultOps') ? parseNode(record.dag('DefaultOps')).children.slice() : given;
      let at = 0;
      while (at < parts.length) {
        const value = values.shift();
        if (!value) throw new Unsupported(`'${instruction.name}' has too few operands`);
        const rendering = this.render(value, parts[at], isRegisterOperand(parts[at]));
        steps.push(rendering);
        at += rendering.op === MatchOp.ComplexRenderer ? (rendering.args[1] as number) : 1;
      }
      if (at > parts.length) throw new Unsupported(`a complex pattern does not fit '${record.name}'`);
    }
    if (given.length > 0) throw new Unsupported(`'${instruction.name}' has too many operands`);
    return steps;
  }

  private render(value: Node, operand: TableRecord | undefined, wantsRegister: boolean): Step {
    const node = this.unwrap(value);
    const { record, literal } = node;
    if (isBuilt(node) && record) {
      const [output] = record.isSubclassOf('Instruction') ? operandList(record, 'OutOperandList') : [];
      const regClass = output && isRegisterOperand(output.record) ? output.record : operand;
      if (!regClass || !wantsRegister) throw new Unsupported(`the result of '${record.name}' has no class`);
      const temporary = this.temporary(regClass, node.casts);
      this.build(node, record, MatchOp.BuildMI, temporary);
      return temporary;
    }
    if (record?.name === 'zero_reg') return step(MatchOp.AddRegister, 0);
    if (record?.isSubclassOf('Register')) return step(MatchOp.AddRegister, record);
    if (literal === undefined) return this.renderName(node, wantsRegister);
    const isOpen = operand?.has('TakesImmediate') && operand.bit('TakesImmediate');
    if ((wantsRegister && !isOpen) || literal !== BigInt.asIntN(32, literal))
      throw new Unsupported(`the literal ${literal} does not fit its operand`);
    return step(MatchOp.AddImm, Number(literal));
  }

  private renderName(node: Node, wantsRegister: boolean): Step {
    const explicit = node.record?.isSubclassOf('SDNodeXForm') ? node.record : undefined;
    const [name] = ((explicit && node.children[0]) ?? node).names;
    const binding = this.source.bindings.get(name);
    if (!binding) throw new Unsupported(name ? `the source has no $${name}` : `'${node.record?.name}' cannot be an operand of the result`);
    const transform = explicit ?? ownTransform(node);
    if (transform && (wantsRegister || binding.kind === 'complex')) throw new Unsupported(`'${transform.name}' takes only immediates`);
    if (binding.kind === 'complex') return step(MatchOp.ComplexRenderer, binding.at, binding.count);
    if (wantsRegister) {
      if (binding.kind === 'immediate') throw new Unsupported(`$${name} is a timm, which is never put in a register`);
      return step(MatchOp.Copy, binding.slot, binding.index);
    }
    if (binding.kind === 'register') throw new Unsupported(`$${name} is a register, where the instruction takes an immediate`);
    const place = binding.kind === 'constant' ? [binding.leafSlot, 1] : [binding.slot, binding.index];
    if (!transform) return step(MatchOp.Copy, ...place);
    return step(MatchOp.CustomOperandRenderer, ...place, this.source.vocabulary.hookFor(transform));
  }

  /** Makes a register, and returns the step that adds it. */
  private temporary(operand: TableRecord, casts: readonly TableRecord[]): Step {
    const at = this.renderedCount++;
    const [type] = typesOf(casts[0] ?? operand);
    if (at >= MAX_RENDERED || type === undefined) throw new Unsupported('the result needs a register that cannot be made');
    this.actions.push(step(MatchOp.MakeTempReg, at, type, registerClassOf(operand)));
    return step(MatchOp.ComplexRenderer, at, 1);
  }
}

/** The value that `node` only reads through another class, or whose low part it takes or extends with undefined bits. */
function viewedValue({ record, children }: Node): Node | undefined {
  switch (record?.name) {
    case 'COPY':
    case 'COPY_TO_REGCLASS':
      return children[0];
    case 'EXTRACT_SUBREG':
      return isLowPart(children[1]) ? children[0] : undefined;
    case 'INSERT_SUBREG':
      return isLowPart(children[2]) && children[0].record?.name === 'IMPLICIT_DEF' ? children[1] : undefined;
    default:
      return undefined;
  }
}

function isLowPart(index: Node | undefined): boolean {
  return index?.record?.isSubclassOf('SubRegIndex') === true && index.record.int('Offset') === 0;
}

/** LLVM's `Instruction` leaves its effects unset, to be inferred from the patterns. */
function may(instruction: TableRecord, effect: string): boolean {
  return instruction.optionalBit(effect) ?? true;
}

/** Refuses a result that later passes could remove or move, where the source is a call that they must not. */
export function requireEffects(intrinsic: TableRecord, result: Node): void {
  const hasEffects = ({ record, children }: Node): boolean =>
    (record?.isSubclassOf('OutPatFrag') ? record.dags('Fragments').some((tree) => hasEffects(parseNode(tree))) : false) ||
    (record?.isSubclassOf('Instruction') && ['hasSideEffects', 'mayLoad', 'mayStore'].some((effect) => may(record, effect))) ||
    children.some(hasEffects);
  if (!isPure(intrinsic) && !hasEffects(result)) throw new Unsupported(`'${intrinsic.name}' has effects, and the result declares none`);
}

function isBuilt({ record }: Node): boolean {
  return record !== undefined && (record.isSubclassOf('Instruction') || record.name === 'IMPLICIT_DEF' || record.name === 'SUBREG_TO_REG');
}

/** A fragment that the result names, such as an `ImmLeaf`, applies its transform. */
function ownTransform({ record }: Node): TableRecord | undefined {
  const transform = record?.optionalRecord('OperandTransform');
  return transform?.name === 'NOOP_SDNodeXForm' ? undefined : transform;
}
