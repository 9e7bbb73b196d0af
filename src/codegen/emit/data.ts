/** Writes constants as data, and says what they need from the linker. Errors have no location, as the `Evaluator`'s. */
import { ConstantKind, type ConstantPool } from '../../ir/constants.ts';
import type { Global } from '../../ir/globals.ts';
import type { Module } from '../../ir/module.ts';
import { TypeKind } from '../../ir/types.ts';
import type { Constant } from '../../ir/values.ts';
import type { Streamer } from '../../mc/streamer.ts';
import { CompileError } from '../../support/diagnostics.ts';
import { type Evaluator, relocatedSymbol } from './expressions.ts';
import type { GlobalSymbols } from './symbols.ts';

/** In rising order of what a constant demands of its section. */
export const enum Contents {
  Zeros,
  Numbers,
  /** Distances within the linked module, which do not change when it loads. */
  Distances,
  Addresses,
}

export class DataWriter {
  private readonly constants: ConstantPool;

  constructor(
    private readonly module: Module,
    private readonly symbols: GlobalSymbols,
    private readonly evaluator: Evaluator,
    private readonly streamer: Streamer,
    private readonly isProvided: (global: Global) => boolean,
  ) {
    this.constants = module.constants;
  }

  requireAddress(global: Global): void {
    if (this.isProvided(global))
      throw new CompileError(`'${global.name}' has no address until a kernel is launched, so only code can name it`);
  }

  classify(constant: Constant): Contents {
    const { constants } = this;
    switch (constants.kind(constant)) {
      case ConstantKind.Zero:
      case ConstantKind.Undef:
      case ConstantKind.Poison:
        return Contents.Zeros;
      case ConstantKind.Int:
      case ConstantKind.Float:
      case ConstantKind.Data:
        return constants.isZero(constant) ? Contents.Zeros : Contents.Numbers;
      case ConstantKind.Global:
        return Contents.Addresses;
      case ConstantKind.Splat:
        return this.classify(constants.element(constant, 0));
      case ConstantKind.Aggregate: {
        let most = Contents.Zeros;
        const count = this.module.types.count(constants.type(constant));
        for (let i = 0; i < count && most !== Contents.Addresses; i++) most = Math.max(most, this.classify(constants.element(constant, i)));
        return most;
      }
      default: {
        const { symbol, base, addend } = this.evaluator.evaluate(constant);
        if (!symbol && !base) return addend === 0n ? Contents.Zeros : Contents.Numbers;
        return symbol?.dsoLocal && base?.dsoLocal ? Contents.Distances : Contents.Addresses;
      }
    }
  }

  /** The size of a character if `constant` is an array of them whose only zero is the last; else 0. */
  characterSize(constant: Constant): number {
    const { constants } = this;
    const { types } = this.module;
    const type = constants.type(constant);
    if (types.kind(type) !== TypeKind.Array || !types.isInteger(types.element(type))) return 0;
    const size = types.bits(types.element(type)) / 8;
    if (size !== 1 && size !== 2 && size !== 4) return 0;
    if (constants.kind(constant) !== ConstantKind.Data) {
      const last = types.count(type) - 1;
      let at = 0;
      while (at < last && constants.intValue(constants.element(constant, at))) at++;
      return at === last && constants.isZero(constants.element(constant, at)) ? size : 0;
    }
    const bytes = constants.data(constant);
    for (let at = bytes.indexOf(0); at >= 0; at = bytes.indexOf(0, at + 1)) {
      if (size === 1 || (at % size === 0 && bytes[at + 1] === 0 && bytes[at + size - 2] === 0 && bytes[at + size - 1] === 0)) {
        return at === bytes.length - size ? size : 0;
      }
    }
    return 0;
  }

  /** Writes `size` bytes: the constant, then zeros. */
  write(constant: Constant, size: number): void {
    const padding = size - this.writeValue(constant);
    if (padding > 0) this.streamer.zeros(padding);
  }

  /** Returns how many bytes it wrote, which leaves out any zeros at the end. */
  private writeValue(constant: Constant): number {
    const { constants, streamer } = this;
    const { types, layout } = this.module;
    const type = constants.type(constant);
    switch (constants.kind(constant)) {
      case ConstantKind.Zero:
      case ConstantKind.Undef:
      case ConstantKind.Poison:
        return 0;
      case ConstantKind.Data:
        streamer.bytes(constants.data(constant), types.bits(types.element(type)) >> 3);
        return constants.data(constant).length;
      case ConstantKind.Int: {
        const bits = types.bits(type);
        if (!constants.isSmallInt(constant) || (bits !== 8 && bits !== 16 && bits !== 32 && bits !== 64)) break;
        streamer.integer(bits >> 3, constants.intValue(constant));
        return bits >> 3;
      }
      case ConstantKind.Global: {
        const symbol = this.symbols.definition(constants.global(constant));
        if (symbol.tlsModel) break;
        const size = layout.storeSize(type);
        streamer.reference(size, symbol, 0n, undefined);
        return size;
      }
      case ConstantKind.Aggregate:
      case ConstantKind.Splat:
        if (!types.isVector(type) || layout.sizeInBits(types.element(type)) % 8 === 0) return this.writeMembers(constant);
    }
    return this.writeEvaluated(constant);
  }

  private writeMembers(constant: Constant): number {
    const { types, layout } = this.module;
    const type = this.constants.type(constant);
    const kind = types.kind(type);
    const stride =
      kind === TypeKind.Struct
        ? 0
        : kind === TypeKind.Array
          ? layout.allocSize(types.element(type))
          : layout.storeSize(types.element(type));
    let written = 0;
    for (let i = 0, count = types.count(type); i < count; i++) {
      const member = this.constants.element(constant, i);
      if (this.constants.isZero(member)) continue;
      const offset = kind === TypeKind.Struct ? layout.fieldOffset(type, i) : i * stride;
      if (offset > written) this.streamer.zeros(offset - written);
      written = offset + this.writeValue(member);
    }
    return written;
  }

  private writeEvaluated(constant: Constant): number {
    const value = this.evaluator.evaluate(constant);
    if (value.global) this.requireAddress(value.global);
    if (value.symbol || value.base) {
      this.streamer.reference(value.bits >> 3, relocatedSymbol(value), BigInt.asIntN(value.bits, value.addend), value.base);
      return value.bits >> 3;
    }
    const size = Math.ceil(value.bits / 8);
    const digits = value.addend.toString(16).padStart(2 * size, '0');
    const bytes = new Uint8Array(size);
    for (let i = 0; i < size; i++) bytes[size - 1 - i] = Number.parseInt(digits.slice(2 * i, 2 * i + 2), 16);
    this.streamer.bytes(bytes, Math.min(size & -size, 8));
    return size;
  }
}
