/** Sizes and alignments of types, in bytes, as a `target datalayout` string gives them. Each type is measured once. */
import { CompileError } from '../support/diagnostics.ts';
import { alignTo, isPowerOfTwo, nextPowerOfTwo } from '../support/math.ts';
import { type Type, TypeKind, type TypeTable } from './types.ts';

interface Alignment {
  readonly abi: number;
  readonly preferred: number;
}

interface PointerLayout extends Alignment {
  readonly bits: number;
  readonly indexBits: number;
}

interface Measure {
  readonly bits: number;
  readonly allocSize: number;
  readonly abi: number;
  readonly preferred: number;
  /** Of a struct's fields. */
  readonly offsets: readonly number[];
}

/** What the LangRef prescribes where a string is silent. */
const DEFAULTS = 'p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64';

export class DataLayout {
  bigEndian = false;
  programAddressSpace = 0;
  allocaAddressSpace = 0;
  globalsAddressSpace = 0;
  private readonly pointers = new Map<number, PointerLayout>();
  private readonly integers = new Map<number, Alignment>();
  private readonly floats = new Map<number, Alignment>();
  private readonly vectors = new Map<number, Alignment>();
  private aggregate: Alignment = { abi: 1, preferred: 1 };

  /** By type. Objects, since a typed array that could hold any size would turn every small one into a double. */
  private readonly measures: (Measure | undefined)[] = [];

  /** Throws a `CompileError` without a location if `text` is malformed. */
  constructor(
    private readonly types: TypeTable,
    readonly text: string,
  ) {
    for (const part of (text ? `${DEFAULTS}-${text}` : DEFAULTS).split('-')) {
      if (!this.apply(part)) throw new CompileError(`malformed data layout specification '${part}'`);
    }
  }

  pointerBits(addressSpace = 0): number {
    return this.pointer(addressSpace).bits;
  }

  /** The width in which `getelementptr` computes offsets. */
  indexBits(addressSpace = 0): number {
    return this.pointer(addressSpace).indexBits;
  }

  /** The bits that hold the value: 1 for `i1`, 80 for `x86_fp80`, 4 for `<4 x i1>`. */
  sizeInBits(type: Type): number {
    return this.measureOf(type).bits;
  }

  /** The bytes that a store may overwrite. */
  storeSize(type: Type): number {
    return Math.ceil(this.sizeInBits(type) / 8);
  }

  /** The distance between neighbours in an array. */
  allocSize(type: Type): number {
    return this.measureOf(type).allocSize;
  }

  /** The ABI's alignment. */
  alignment(type: Type): number {
    return this.measureOf(type).abi;
  }

  preferredAlignment(type: Type): number {
    return this.measureOf(type).preferred;
  }

  fieldOffset(struct: Type, field: number): number {
    return this.measureOf(struct).offsets[field];
  }

  private measureOf(type: Type): Measure {
    return (type < this.measures.length && this.measures[type]) || this.remember(type);
  }

  private remember(type: Type): Measure {
    const measure = this.measure(type);
    while (this.measures.length <= type) this.measures.push(undefined);
    this.measures[type] = measure;
    return measure;
  }

  private pointer(addressSpace: number): PointerLayout {
    return this.pointers.get(addressSpace) ?? this.pointer(0);
  }

  private measure(type: Type): Measure {
    const types = this.types;
    if (types.kind(type) === TypeKind.Struct) return this.measureStruct(type);
    if (types.kind(type) === TypeKind.Array) {
      const { allocSize, abi, preferred } = this.measureOf(types.element(type));
      return measured(allocSize * types.count(type) * 8, abi, preferred);
    }
    if (types.isPointer(type)) {
      const { bits, abi, preferred } = this.pointer(types.addressSpace(type));
      return measured(bits, abi, preferred);
    }
    const bits = types.isVector(type) ? this.sizeInBits(types.element(type)) * types.count(type) : types.bits(type);
    const listed = types.isInteger(type) ? this.integerAlignment(bits) : (types.isVector(type) ? this.vectors : this.floats).get(bits);
    const natural = nextPowerOfTwo(Math.ceil(bits / 8));
    return measured(bits, listed?.abi ?? natural, listed?.preferred ?? natural);
  }

  /** That of the next listed width, or of the widest. */
  private integerAlignment(bits: number): Alignment | undefined {
    const widths = [...this.integers.keys()];
    return this.integers.get(Math.min(Math.max(...widths), ...widths.filter((width) => width >= bits)));
  }

  private measureStruct(type: Type): Measure {
    const packed = this.types.isPacked(type);
    const offsets: number[] = [];
    let size = 0;
    let alignment = 1;
    for (const field of this.types.fields(type)) {
      const fieldAlignment = packed ? 1 : this.alignment(field);
      size = alignTo(size, fieldAlignment);
      offsets.push(size);
      size += this.allocSize(field);
      alignment = Math.max(alignment, fieldAlignment);
    }
    const abi = packed ? 1 : Math.max(alignment, this.aggregate.abi);
    return measured(alignTo(size, alignment) * 8, abi, Math.max(alignment, this.aggregate.preferred), offsets);
  }

  /** Whether `part` is well formed. */
  private apply(part: string): boolean {
    if (part === 'e' || part === 'E') this.bigEndian = part === 'E';
    else if (/^[SPAG]\d{1,7}$/.test(part)) {
      const value = Number(part.slice(1));
      if (part[0] === 'P') this.programAddressSpace = value;
      else if (part[0] === 'A') this.allocaAddressSpace = value;
      else if (part[0] === 'G') this.globalsAddressSpace = value;
      return part[0] !== 'S' || value === 0 || isAlignment(value);
    } else return this.applyAlignment(part) || /^(m:[a-z]|n\d+(:\d+)*|ni(:\d+)+|F[in]\d+)$/.test(part);
    return true;
  }

  private applyAlignment(part: string): boolean {
    const match = /^([pifva])(\d{0,7})((?::\d{1,5}){1,4})$/.exec(part);
    if (!match) return false;
    const [letter, key] = [match[1], Number(match[2])];
    const numbers = match[3].slice(1).split(':').map(Number);
    const bits = letter === 'p' ? (numbers.shift() ?? 0) : key;
    if (letter === 'a') numbers[0] ||= 8;
    const [abi, preferred = abi, indexBits = bits] = numbers;
    if (!isAlignment(abi) || !isAlignment(preferred) || preferred < abi || (bits === 0 && letter !== 'a')) return false;
    const alignment = { abi: abi / 8, preferred: preferred / 8 };
    if (letter === 'p') this.pointers.set(key, { ...alignment, bits, indexBits });
    else if (letter === 'a') this.aggregate = alignment;
    else (letter === 'i' ? this.integers : letter === 'f' ? this.floats : this.vectors).set(key, alignment);
    return letter !== 'p' || (indexBits > 0 && indexBits <= bits);
  }
}

function measured(bits: number, abi: number, preferred: number, offsets: readonly number[] = []): Measure {
  return { bits, allocSize: alignTo(Math.ceil(bits / 8), abi), abi, preferred, offsets };
}

function isAlignment(bits: number): boolean {
  return bits >= 8 && isPowerOfTwo(bits);
}
