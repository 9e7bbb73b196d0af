/** Everything that a reader stores, as lines that do not depend on the order in which it met types and constants. */
import type { AttributeSet } from '../../src/ir/attributes.ts';
import { Body } from '../../src/ir/body.ts';
import { ConstantKind } from '../../src/ir/constants.ts';
import { NO_METADATA } from '../../src/ir/metadata.ts';
import { isCall, OPCODE_NAMES, Opcode } from '../../src/ir/opcodes.ts';
import { readModule } from '../../src/ir/read.ts';
import { NO_TYPE } from '../../src/ir/types.ts';

const times = <T>(length: number, item: (index: number) => T) => Array.from({ length }, (_, index) => item(index));

export function read(input: string | Uint8Array) {
  return readModule({ name: 'input', bytes: typeof input === 'string' ? new TextEncoder().encode(input) : input });
}

export function dump(input: string | Uint8Array): string[] {
  const module = read(input);
  const { types, constants, metadata } = module;
  const type = (id) => (id === NO_TYPE ? '' : types.format(id).replace(/%\d+/g, '%unnamed'));
  const attributes = (set?: AttributeSet) => (set?.id ? `${set.key().replace(/^((?:-?\d+,){4})-?\d+/, '$1')}${type(set.type)}` : '');

  function value(id): string {
    if (id >= 0) return `%${id}`;
    const kind = constants.kind(id);
    const prefix = type(constants.type(id));
    if (kind === ConstantKind.Int) return `${prefix} ${constants.bigValue(id)}`;
    if (kind === ConstantKind.Float) return `${prefix} 0x${constants.bits(id).toString(16)}`;
    if (kind <= ConstantKind.Poison) return `${prefix} ${['zero', 'undef', 'poison'][kind - ConstantKind.Zero]}`;
    if (kind <= ConstantKind.Splat)
      return `${prefix} [${times(types.count(constants.type(id)), (i) => value(constants.element(id, i))).join(', ')}]`;
    if (kind === ConstantKind.InlineAsm) return JSON.stringify(constants.inlineAsm(id));
    if (kind === ConstantKind.Metadata) return `!"${constants.metadataText(id)}"`;
    if (kind === ConstantKind.BlockAddress)
      return `block ${constants.blockAddress(id).index} of ${constants.blockAddress(id).function.name}`;
    if (kind !== ConstantKind.Expression) return `${kind === ConstantKind.Global ? '' : kind}@${constants.global(id).name}`;
    const { opcode, operands, flags, predicate, elementType } = constants.expression(id);
    return `${prefix} ${OPCODE_NAMES[opcode]} ${flags} ${predicate} ${type(elementType)}(${operands.map(value).join(', ')})`;
  }

  function location(id, depth = 0): string {
    if (id === NO_METADATA || depth > 2) return '';
    const { line, column, file, scope, inlinedAt } = metadata.location(id);
    return `${file.name}:${line}:${column} in ${metadata.subprogramOf(scope).name} ${location(inlinedAt, depth + 1)}`;
  }

  function instruction(inst): string {
    const opcode = body.opcode(inst);
    const parts = [
      `%${inst} = ${OPCODE_NAMES[opcode]} ${type(body.type(inst))} (${times(body.operandCount(inst), (i) => value(body.operand(inst, i))).join(', ')})`,
    ];
    parts.push(`flags ${body.flags(inst)} detail ${body.predicate(inst)} uses ${body.useCount(inst)}`, type(body.elementType(inst)));
    parts.push(
      times(body.immediateCount(inst), (i) =>
        isCall(opcode) ? attributes(module.attributes.get(body.immediate(inst, i))) : body.immediate(inst, i),
      ).join(';'),
    );
    if (opcode === Opcode.Select || inst === body.terminator(body.block(inst))) parts.push(body.branchWeights(inst)?.join(':') ?? '');
    return [...parts, location(body.debugLocation(inst))].filter(Boolean).join(' ');
  }

  function field([key, content]): string {
    if (['initializer', 'aliasee', 'resolver', 'personality', 'prefixData', 'prologueData'].includes(key))
      return content ? value(content) : '';
    if (/ttributes$/.test(key)) return [content].flat().map(attributes).join(';');
    if (['index', 'offset', 'bodyOffset', 'address', 'addressedBlocks', 'subprogram'].includes(key)) return '';
    return `${key} ${key === 'valueType' ? type(content) : JSON.stringify(content)}`;
  }

  const body = new Body(module);
  const lines = [module.triple, module.layout.text, module.asm, JSON.stringify([...module.flags])];
  for (const global of [...module.variables, ...module.aliases, ...module.ifuncs]) lines.push(Object.entries(global).map(field).join(' '));
  for (const fn of module.functions) {
    if (fn.intrinsic.startsWith('dbg.')) continue;
    lines.push(Object.entries(fn).map(field).join(' '));
    if (fn.isDeclaration) continue;
    module.loadBody(fn, body);
    if (fn.subprogram !== NO_METADATA) lines.push(JSON.stringify(metadata.subprogram(fn.subprogram)));
    lines.push(`addressed ${body.addressedBlocks.view()}`);
    for (let block = 0; block < body.blockCount; block++) {
      for (let inst = body.firstInst(block); inst <= body.terminator(block); inst++) lines.push(instruction(inst));
      lines.push(`to ${times(body.successorCount(block), (i) => body.successor(block, i))}`);
    }
  }
  return lines;
}
