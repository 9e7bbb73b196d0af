/** The second layer of `IRBuilder`: the stack, addresses, loads, stores and atomics. */
import { checkArray, checkOptions, type OptionKinds } from '../../support/options.ts';
import { ATOMIC_OPERATION_NAMES, Opcode, ORDERING_NAMES } from '../opcodes.ts';
import { I32, TypeKind } from '../types.ts';
import { alignmentText, demand, HERE, oneOf, rules, types, wholeNumber } from './context.ts';
import { ControlBuilder } from './control.ts';
import type { Instruction } from './function.ts';
import { quote } from './spelling.ts';
import { i1, i32, idOf, pointerType, sizedId, structType, type Type, typeOf, voidType } from './types.ts';
import { Constant, constInt, type Value } from './values.ts';

export type Ordering = 'unordered' | 'monotonic' | 'acquire' | 'release' | 'acq_rel' | 'seq_cst';

export type AtomicOperation =
  'xchg' | 'add' | 'sub' | 'and' | 'nand' | 'or' | 'xor' | 'max' | 'min' | 'umax' | 'umin' | 'fadd' | 'fsub' | 'fmax' | 'fmin';

export interface AccessOptions {
  readonly name?: string;
  /** The default is the type's own. An atomic load or store must give one. */
  readonly align?: number;
  readonly volatile?: boolean;
  /** Makes a load or store atomic. For the operations that always are, the default is `seq_cst`. */
  readonly ordering?: Ordering;
  /** Such as `singlethread`, or a GPU's `workgroup`. The default is the whole system. */
  readonly scope?: string;
}

export interface AllocaOptions {
  readonly name?: string;
  /** How many objects. */
  readonly count?: Value;
  readonly align?: number;
  readonly addressSpace?: number;
}

const ACCESS_KINDS: OptionKinds<AccessOptions> = {
  name: 'a string',
  align: 'a number',
  volatile: 'a boolean',
  ordering: 'a string',
  scope: 'a string',
};
const ALLOCA_KINDS: OptionKinds<AllocaOptions> = { name: 'a string', count: 'checked later', align: 'a number', addressSpace: 'a number' };

export class MemoryBuilder extends ControlBuilder {
  /** One of a fixed size goes to the start of the entry block, wherever the builder is: so it is made once, and can live in a register. */
  createAlloca(type: Type, options: AllocaOptions = {}): Instruction {
    const { name, count, align, addressSpace } = checkOptions(options, ALLOCA_KINDS);
    rules.object(idOf(type), HERE);
    if (count !== undefined) demand(this.use(count).type.kind === 'integer', `the count of an alloca is an integer, not '${count.type}'`);
    const result = pointerType(addressSpace);
    const text = `alloca ${type}${count ? `, ${count}` : ''}${alignmentText(align)}${addressSpace ? `, addrspace(${addressSpace})` : ''}`;
    if (count !== undefined && !(count instanceof Constant)) return this.add(result, text, name);
    const [entry] = this.function.blocks;
    return new MemoryBuilder(entry.instructions[0] ?? entry).add(result, text, name);
  }

  createLoad(type: Type, address: Value, options: AccessOptions = {}): Instruction {
    sizedId(type);
    return this.add(type, this.plainAccess(Opcode.Load, type, `${type}, ${this.address(address)}`, options), options.name);
  }

  createStore(value: Value, address: Value, options: AccessOptions = {}): Instruction {
    const operands = `${this.use(value)}, ${this.address(address)}`;
    return this.add(voidType, this.plainAccess(Opcode.Store, value.type, operands, options), undefined);
  }

  /** `getelementptr`: the first index steps over objects of `type`, and each other selects a member. */
  createGEP(
    type: Type,
    base: Value,
    indices: readonly Value[],
    options: { readonly name?: string; readonly inBounds?: boolean } = {},
  ): Instruction {
    checkOptions(options, { name: 'a string', inBounds: 'a boolean' });
    let container = sizedId(type);
    let result = rules.addressType(this.use(base).type.id, I32, HERE);
    for (const [position, index] of checkArray(indices, 'the indices').entries()) {
      result = rules.addressType(result, this.use(index).type.id, HERE);
      if (position === 0) continue;
      if (types.kind(container) === TypeKind.Struct) {
        demand(index.type === i32 && /^\d+$/.test(index.text), `an index into '${typeOf(container)}' must be a constant i32`);
        container = rules.extractedType(container, Number(index.text), HERE);
      } else {
        demand(types.element(container) >= 0, `'${typeOf(container)}' cannot be indexed`);
        container = types.element(container);
      }
    }
    return this.add(
      typeOf(result),
      `getelementptr ${options.inBounds ? 'inbounds ' : ''}${[type, base, ...indices].join(', ')}`,
      options.name,
    );
  }

  /** The address of a field of the struct at `base`. */
  createStructGEP(type: Type, base: Value, field: number, name?: string): Instruction {
    demand(types.kind(idOf(type)) === TypeKind.Struct, `expected a struct, not '${type}'`);
    return this.createGEP(type, base, [constInt(i32, 0), constInt(i32, wholeNumber(field, 'a field'))], { name, inBounds: true });
  }

  /** Gives the value that was there before. */
  createAtomicRMW(operation: AtomicOperation, address: Value, value: Value, options: AccessOptions = {}): Instruction {
    checkOptions(options, ACCESS_KINDS);
    const { type } = this.use(value);
    rules.atomicOperation(oneOf(ATOMIC_OPERATION_NAMES, operation, 'an atomic operation'), type.id, HERE);
    const operands = `${volatileText(options)}${operation} ${this.address(address)}, ${value}`;
    return this.add(
      type,
      `atomicrmw ${operands}${atomicText(Opcode.AtomicRmw, type, options)}${alignmentText(options.align)}`,
      options.name,
    );
  }

  /** Gives `{ T, i1 }`: the value that was there before, and whether it was replaced. */
  createCmpXchg(address: Value, expected: Value, replacement: Value, options: AccessOptions = {}): Instruction {
    checkOptions(options, ACCESS_KINDS);
    const { type } = this.use(expected);
    const ordering = atomicText(Opcode.CmpXchg, type, options);
    // A failure stores nothing, so it keeps only the part of the ordering that a load can have.
    const failure =
      options.ordering === 'release' ? 'monotonic' : options.ordering === 'acq_rel' ? 'acquire' : (options.ordering ?? 'seq_cst');
    rules.exchange(type.id, this.use(replacement).type.id, ORDERING_NAMES.indexOf(failure), HERE);
    const operands = `${volatileText(options)}${this.address(address)}, ${expected}, ${replacement}`;
    return this.add(structType([type, i1]), `cmpxchg ${operands}${ordering} ${failure}${alignmentText(options.align)}`, options.name);
  }

  createFence(ordering: Ordering = 'seq_cst', scope?: string): Instruction {
    rules.fence(oneOf(ORDERING_NAMES, ordering, 'a memory ordering'), HERE);
    return this.add(voidType, `fence${scopeText(scope)} ${ordering}`, undefined);
  }

  private address(value: Value): Value {
    rules.pointer(this.use(value).type.id, HERE);
    return value;
  }

  private plainAccess(opcode: Opcode, type: Type, operands: string, options: AccessOptions): string {
    const isAtomic = checkOptions(options, ACCESS_KINDS).ordering !== undefined;
    demand(isAtomic || options.scope === undefined, 'a load or store with a scope needs an ordering');
    demand(!isAtomic || options.align !== undefined, 'an atomic load or store needs an alignment');
    const head = `${opcode === Opcode.Load ? 'load' : 'store'} ${isAtomic ? 'atomic ' : ''}${volatileText(options)}`;
    return head + operands + (isAtomic ? atomicText(opcode, type, options) : '') + alignmentText(options.align);
  }
}

function volatileText(options: AccessOptions): string {
  return options.volatile ? 'volatile ' : '';
}

function scopeText(scope: string | undefined): string {
  return scope ? ` syncscope(${quote(scope)})` : '';
}

function atomicText(opcode: Opcode, type: Type, { ordering = 'seq_cst', scope }: AccessOptions): string {
  rules.atomic(opcode, type.id, oneOf(ORDERING_NAMES, ordering, 'a memory ordering'), HERE);
  return `${scopeText(scope)} ${ordering}`;
}
