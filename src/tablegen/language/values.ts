/** Values as generators see them: each is a view of a term, made when it is asked for. */
import { CompileError } from '../../support/diagnostics.ts';
import { asInteger } from './conversions.ts';
import type { TableRecord } from './record.ts';
import { show } from './show.ts';
import * as terms from './terms.ts';
import type { Type } from './types.ts';

/** An operator that could not be folded is of this class, and of none below. */
export class Value {
  constructor(readonly term: terms.Term) {}

  get type(): Type {
    return terms.typeOf(this.term);
  }

  /** Made of literals alone. `?` is a literal. */
  get concrete(): boolean {
    return terms.maskOf(this.term) === 0;
  }

  /** The value in TableGen's syntax. */
  toString(): string {
    return show(this.term);
  }
}

/** `?` */
export const UNSET = new Value(terms.UNSET);

export class BitValue extends Value {
  constructor(readonly value: boolean) {
    super(value);
  }
}

export class IntValue extends Value {
  /** Rounded if `wide` is set. */
  readonly value: number;
  /** Set only when a `number` cannot hold the value. */
  readonly wide: bigint | undefined;

  constructor(integer: terms.Integer) {
    super(integer);
    // Adding 0 turns -0 into 0.
    this.value = Number(integer) + 0;
    this.wide = typeof integer === 'bigint' ? integer : undefined;
  }

  get exact(): bigint {
    return this.wide ?? BigInt(this.value);
  }
}

/** A string, or with `isCode` a `[{ code }]` fragment. */
export class StringValue extends Value {
  constructor(
    readonly value: string,
    readonly isCode = false,
  ) {
    super(terms.newText(value, isCode));
  }
}

export class BitsValue extends Value {
  /** Least significant first. Each is a `BitValue`, `UNSET`, a `VarBitValue`, or a `VarValue` that names a `bit` field. */
  readonly bits: readonly Value[];

  constructor(bits: terms.Bits) {
    super(bits);
    this.bits = terms.itemsOf(bits).map(viewOf);
  }
}

export class ListValue extends Value {
  readonly elements: readonly Value[];
  readonly elementType: Type;

  constructor(list: terms.List) {
    super(list);
    this.elements = terms.itemsOf(list).map(viewOf);
    this.elementType = terms.elementTypeOf(list);
  }
}

/** A reference to a record. There is one for each record. */
export class DefValue extends Value {
  readonly record: TableRecord;

  constructor(def: terms.Def) {
    super(def);
    this.record = terms.recordOf(def);
  }
}

/** `(operator:$name argument:$name, ...)`. Names are kept without the `$`, and a lone `$name` has the argument `UNSET`. */
export class DagValue extends Value {
  readonly operator: Value;
  readonly operatorName: string | undefined;
  readonly args: readonly Value[];
  readonly names: readonly (string | undefined)[];

  constructor(dag: terms.Dag) {
    super(dag);
    [this.operator, ...this.args] = terms.itemsOf(dag).map(viewOf);
    [this.operatorName, ...this.names] = terms.namesOf(dag).map(terms.textOf);
  }

  /** The operator as a record. An error is located at `owner`. */
  operatorRecord(owner?: TableRecord): TableRecord {
    if (this.operator instanceof DefValue) return this.operator.record;
    const message = `the operator of ${this} is not a record`;
    throw owner ? owner.error(message) : new CompileError(message);
  }
}

/** A field, template argument or loop variable, by name. */
export class VarValue extends Value {
  readonly name: string;

  constructor(variable: terms.Variable) {
    super(variable);
    this.name = terms.nameOf(variable);
  }
}

/** One bit of a value that is not known, such as `rd{2}` in an encoding. */
export class VarBitValue extends Value {
  readonly source: Value;
  readonly index: number;

  constructor(bit: terms.VariableBit) {
    super(bit);
    this.source = viewOf(terms.sourceOf(bit));
    this.index = terms.indexOf(bit);
  }

  /** The name of the field that the bit comes from. */
  get variable(): string {
    return this.source.toString();
  }
}

const BITS = [new BitValue(false), new BitValue(true)];
const views = new WeakMap<terms.Node, Value>([[terms.UNSET, UNSET]]);

export function viewOf(term: terms.Term): Value {
  if (typeof term === 'boolean') return BITS[Number(term)];
  if (typeof term === 'string') return new StringValue(term);
  if (typeof term !== 'object') return new IntValue(term);
  let view = views.get(term);
  if (!view) {
    view = newView(term);
    views.set(term, view);
  }
  return view;
}

function newView(node: terms.Node): Value {
  if (terms.isDef(node)) return new DefValue(node);
  if (terms.isList(node)) return new ListValue(node);
  if (terms.isDag(node)) return new DagValue(node);
  if (terms.isBits(node)) return new BitsValue(node);
  if (terms.isVariable(node)) return new VarValue(node);
  if (terms.isVariableBit(node)) return new VarBitValue(node);
  const code = terms.textOf(node);
  return code === undefined ? new Value(node) : new StringValue(code, true);
}

/** An `int`, a `bit` or fully known `bits` of any width, as an integer. */
export function asInt(value: Value): IntValue | undefined {
  const integer = asInteger(value.term);
  return integer === undefined ? undefined : new IntValue(integer);
}
