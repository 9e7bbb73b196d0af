/** The loads, stores and atomics of the vector unit: flat, global, scratch, buffer and local. They take effect at once. */
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { unsupported } from '../fault.ts';
import { joinWords, wordOf } from '../integers.ts';
import { permuteLanes } from '../vector/cross-lane.ts';
import type { Action, Wave } from '../wave.ts';
import { atomicUpdate, type Update } from './atomics.ts';
import { Access, type Locate, locateBuffer, locateFlat, locateGlobal, locateLocal, locateScratch, NOWHERE, Places } from './places.ts';

/** Moves data between registers and one memory, for the lanes of `list` from `start` up to `end`. */
type Transfer = (wave: Wave, list: Uint8Array, view: DataView, offsets: Uint32Array, start: number, end: number) => void;

/** One address of an instruction. */
interface Part {
  readonly locate: Locate;
  readonly bytes: number;
  readonly access: Access;
  readonly transfer: Transfer;
}

interface Width {
  readonly bytes: number;
  readonly signed: boolean;
  /** The half of the register that takes part, if only one does. */
  readonly half: 'low' | 'high' | undefined;
}

/** By part. */
const PLACES = Array.from({ length: 4 }, () => new Places());
const BYTES: Record<string, number> = { byte: 1, short: 2, dword: 4, dwordx2: 8, dwordx3: 12, dwordx4: 16 };
const LOCAL_ATOMICS: Record<string, string> = { wrxchg: 'swap', cmpst: 'cmpswap' };

function widthOf(bytes: number, signed: boolean, name: string): Width {
  return { bytes, signed, half: name.endsWith('_d16_hi') ? 'high' : name.endsWith('_d16') ? 'low' : undefined };
}

function load({ bytes, signed, half }: Width, code: number): Transfer {
  if (bytes >= 4) {
    return (wave, list, view, offsets, start, end) => {
      for (let at = 0; at < bytes; at += 4) {
        const row = wave.vector(code + (at >> 2));
        for (let k = start; k < end; k++) row[list[k]] = view.getInt32(offsets[k] + at, true);
      }
    };
  }
  const unused = signed ? 32 - 8 * bytes : 0;
  return (wave, list, view, offsets, start, end) => {
    const row = wave.vector(code);
    // With error correction, the hardware writes whole registers.
    const kept = half === undefined || wave.group.kernel.correctsErrors ? 0 : half === 'low' ? -1 << 16 : 0xffff;
    const [mask, shift] = [half === undefined ? -1 : 0xffff, half === 'high' ? 16 : 0];
    for (let k = start; k < end; k++) {
      const value = ((bytes === 1 ? view.getUint8(offsets[k]) : view.getUint16(offsets[k], true)) << unused) >> unused;
      row[list[k]] = (row[list[k]] & kept) | ((value & mask) << shift);
    }
  };
}

function store({ bytes, half }: Width, code: number): Transfer {
  const shift = half === 'high' ? 16 : 0;
  return (wave, list, view, offsets, start, end) => {
    for (let at = 0; at < bytes; at += 4) {
      const row = wave.vector(code + (at >> 2));
      if (bytes >= 4) for (let k = start; k < end; k++) view.setInt32(offsets[k] + at, row[list[k]], true);
      else if (bytes === 2) for (let k = start; k < end; k++) view.setInt16(offsets[k], row[list[k]] >> shift, true);
      else for (let k = start; k < end; k++) view.setInt8(offsets[k], row[list[k]] >> shift);
    }
  };
}

/** Lanes take their turns in order. */
function atomic(update: Update, bytes: number, data: number, second: number, result: number | undefined): Transfer {
  const operand = (wave: Wave, code: number, lane: number): bigint =>
    joinWords(wave.vector(code)[lane], bytes === 8 ? wave.vector(code + 1)[lane] : 0);
  return (wave, list, view, offsets, start, end) => {
    for (let k = start; k < end; k++) {
      const old = bytes === 8 ? view.getBigUint64(offsets[k], true) : BigInt(view.getUint32(offsets[k], true));
      const updated = update(old, operand(wave, data, list[k]), operand(wave, second, list[k]));
      for (let word = 0; word < bytes / 4; word++) {
        if (view !== NOWHERE) view.setInt32(offsets[k] + 4 * word, wordOf(updated, word), true);
        if (result !== undefined) wave.vector(result + word)[list[k]] = wordOf(old, word);
      }
    }
  };
}

/** Every address is worked out before any register is written. */
function inParts(parts: readonly Part[]): Action {
  return (wave) => {
    const { list } = wave.lanes();
    for (let i = 0; i < parts.length; i++) parts[i].locate(wave, PLACES[i].start(parts[i].bytes, parts[i].access));
    for (let i = 0; i < parts.length; i++) {
      const { views, offsets, ends, runCount } = PLACES[i];
      for (let run = 0; run < runCount; run++) parts[i].transfer(wave, list, views[run], offsets, run === 0 ? 0 : ends[run - 1], ends[run]);
    }
  };
}

function plain(locate: Locate, width: Width, loads: boolean, code: number): Part {
  return { locate, bytes: width.bytes, access: loads ? Access.Read : Access.Write, transfer: (loads ? load : store)(width, code) };
}

export function vectorMemoryAction(inst: GpuInst): Action {
  const { fields } = inst;
  const { name, operands } = inst.form;
  // Memory is coherent here, so caches need no care.
  if (name === 'buffer_wbl2' || name === 'buffer_inv') return () => {};
  if (fields[Field.Lds]) unsupported('loads into local memory');
  const space = name.slice(0, name.indexOf('_'));
  const locate = (skip: number, bytes: number): Locate =>
    space === 'buffer'
      ? locateBuffer(inst, skip, bytes)
      : (space === 'flat' ? locateFlat : space === 'global' ? locateGlobal : locateScratch)(inst);
  const resultField = operands.find(({ isResult }) => isResult)?.field ?? Field.Vdata;

  const [, direction, sign, size] = /_(load|store)_([us]?)(byte|short|dword(?:x\d)?)(?:_d16|_d16_hi)?$/.exec(name) ?? [];
  if (direction) {
    const loads = direction === 'load';
    const code = fields[loads ? resultField : Field.Vdata];
    const bytes = space === 'buffer' ? Math.min(BYTES[size], 4) : BYTES[size];
    const width = widthOf(bytes, sign === 's', name);
    return inParts(Array.from({ length: BYTES[size] / bytes }, (_, word) => plain(locate(4 * word, bytes), width, loads, code + word)));
  }

  const [, operation = '', suffix] = /_atomic_(?:pk_)?([a-z]+)(?:_(\w+))?$/.exec(name) ?? [];
  const type = suffix === 'x2' ? 'u64' : (suffix ?? 'u32');
  const update = atomicUpdate(operation, type) ?? unsupported(name);
  const bytes = type.endsWith('64') ? 8 : 4;
  const data = fields[Field.Vdata];
  const second = operation === 'cmpswap' ? data + bytes / 4 : data;
  const transfer = atomic(update, bytes, data, second, fields[Field.Glc] ? fields[resultField] : undefined);
  return inParts([{ locate: locate(0, bytes), bytes, access: Access.Atomic, transfer }]);
}

export function localMemoryAction(inst: GpuInst): Action {
  const { fields } = inst;
  const { name } = inst.form;
  if (name === 'ds_nop') return () => {};
  if (/^ds_(b?permute|swizzle)_/.test(name)) return permuteLanes(inst);
  const [, operation = '', pair, stride, returns, type = ''] =
    /^ds_(?:pk_)?([a-z]+)(2(st64)?)?(_rtn)?_([a-z]+\d+)(?:_d16|_d16_hi)?$/.exec(name) ?? [];
  const isPlain = operation === 'read' || operation === 'write';
  const bytes = isPlain || type.endsWith('64') ? Number(type.slice(1)) / 8 : 4;
  const offsets = pair ? [Field.Offset0, Field.Offset1].map((field) => fields[field] * bytes * (stride ? 64 : 1)) : [fields[Field.Offset]];
  return inParts(
    offsets.map((offset, index) => {
      const locate = locateLocal(fields[Field.Vaddr], offset);
      const result = fields[Field.Vdst] + (index * bytes) / 4;
      const data = fields[index === 0 ? Field.Vdata : Field.Vdata1];
      if (isPlain) return plain(locate, widthOf(bytes, type[0] === 'i', name), operation === 'read', operation === 'read' ? result : data);
      const order = /^m(in|ax)$/.test(operation) && type[0] !== 'f' ? (type[0] === 'i' ? 's' : 'u') : '';
      const update = atomicUpdate(LOCAL_ATOMICS[operation] ?? order + operation, type) ?? unsupported(name);
      const other = operation === 'cmpst' || operation === 'mskor' ? fields[Field.Vdata1] : data;
      // Here the value to compare with comes first.
      const [first, second] = operation === 'cmpst' ? [other, data] : [data, other];
      return { locate, bytes, access: Access.Atomic, transfer: atomic(update, bytes, first, second, returns ? result : undefined) };
    }),
  );
}
