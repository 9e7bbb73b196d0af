/** A result as llvm-exegesis writes it. Its reader refuses unknown keys, so the spread and the doubts go in `info`. */
import { type McInst, McOperandKind } from '../../mc/inst.ts';
import type { Reg } from '../../mc/registers.ts';
import type { Benchmark } from './benchmark.ts';
import { decodeEach, INSTRUCTIONS } from './block.ts';
import { registerName } from './registers.ts';
import type { Measurement } from './timing.ts';

export type Mode = 'latency' | 'inverse_throughput';

export interface Result {
  readonly mode: Mode;
  readonly cpu: string;
  readonly instructions: number;
  readonly benchmark: Benchmark;
  /** Or why there is none. */
  readonly measurement: Measurement | string;
}

export function percent(share: number): string {
  return (100 * share).toFixed(1);
}

export function printResult({ mode, cpu, instructions, benchmark, measurement }: Result): string {
  const { block, annotations } = benchmark;
  const described: string[] = [];
  decodeEach(block.bytes, (inst) => described.push(quoted(describe(inst))));
  const values = [...annotations.registers].map(([name, value]) => quoted(`${name}=${hex(value)}`));
  const failed = typeof measurement === 'string';
  const figures = failed
    ? []
    : [
        `{ key: ${mode}, value: ${round(measurement.cycles / described.length)}, per_snippet_value: ${round(measurement.cycles)}, validation_counters: {} }`,
      ];
  const doubts = failed || measurement.doubts.length === 0 ? '' : `; unreliable: ${measurement.doubts.join(' ')}`;
  return `---
mode:            ${mode}
key:
  instructions:${list(described, '    ')}
  config:          ''
  register_initial_values:${list(values, '    ')}
cpu_name:        ${/^[\w.-]+$/.test(cpu) ? cpu : JSON.stringify(cpu)}
llvm_triple:     x86_64-unknown-linux-gnu
min_instructions: ${instructions}
measurements:${list(figures, '  ')}
error:           ${quoted(failed ? measurement : '')}
info:            ${quoted(failed ? '' : `spread ${percent(measurement.spread)}%${doubts}`)}
assembled_snippet: ${Array.from(block.bytes, (byte) => byte.toString(16).padStart(2, '0').toUpperCase()).join('')}
...
`;
}

function describe(inst: McInst): string {
  const operands = Array.from({ length: inst.count }, (_, index) => {
    const value = inst.values[index];
    if (inst.kinds[index] === McOperandKind.Reg) return value === 0 ? '%noreg' : registerName(value as Reg);
    return `i_0x${BigInt.asUintN(64, (BigInt(inst.extras[index]) << 32n) | BigInt(value >>> 0)).toString(16)}`;
  });
  return [INSTRUCTIONS.name(inst.opcode), ...operands].join(' ');
}

function hex(value: bigint): string {
  return `0x${value.toString(16).toUpperCase()}`;
}

function round(cycles: number): number {
  return Number(cycles.toFixed(4));
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function list(items: readonly string[], indent: string): string {
  return items.length === 0 ? ' []' : items.map((item) => `\n${indent}- ${item}`).join('');
}
