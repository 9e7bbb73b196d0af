/**
 * What the harness is asked and what it answers, as objects and as bytes. The layouts here are the only ones: harness.s gets
 * them as symbols. Work that needs the harness is a generator of jobs, so it stays synchronous and knows nothing of processes.
 */
import { NO_REG, type Reg } from '../../mc/registers.ts';
import type { ByteWriter } from '../../support/byte-writer.ts';
import { X86Class, X86Reg } from '../../targets/x86/generated/registers.ts';
import { findRegister, generalOf, hardwareNumber, isIn, viewIn } from './registers.ts';

export const PAGE_BYTES = 4096;

/** What the harness times in each round, in order. */
export const enum Sample {
  ShortChain,
  LongChain,
  ProbeBefore,
  ShortRun,
  LongRun,
  ProbeAfter,
  Count,
}

export const LIMITS = {
  /** The harness keeps code and memory in one file: the code, one page that backs all missing pages, and then the rest. */
  CODE_BYTES: 4 << 20,
  FILE_BYTES: 72 << 20,
  JOB_BYTES: 2 << 20,
  /** Of missing pages, and of mapped regions. */
  PAGES: 16384,
  ROUNDS: 64,
  ROUND_BYTES: 4 * Sample.Count,
  /** Linux commonly refuses lower pages, and llvm-exegesis keeps the highest one. */
  LOWEST_ADDRESS: 0x10000,
  HIGHEST_ADDRESS: 0x7fffffffe000,
  TICK_MILLISECONDS: 25,
  TICKS: 20,
  /** The chain of additions that turns time into cycles: those in a loop, and the loops of a short and of a long run. */
  CHAIN_ADDS: 100,
  CHAIN_SHORT: 4,
  CHAIN_LONG: 44,
  PROBE_LOOPS: 50,
};
export const MISSING_PAGE_OFFSET = LIMITS.CODE_BYTES;
export const FIRST_MEMORY_OFFSET = MISSING_PAGE_OFFSET + PAGE_BYTES;

const JOB = {
  Bytes: 0,
  CodeAddress: 8,
  CodeBytes: 16,
  Entry: 24,
  Exit: 32,
  PageLimit: 40,
  Rounds: 48,
  ShortLoops: 56,
  LongLoops: 64,
  /** The offset in the job of the loop register's value, or of `NoCounter`. */
  CounterAt: 72,
  NoCounter: 80,
  Flags: 88,
  FsBase: 96,
  GsBase: 104,
  Registers: 128,
  VectorState: 256,
  Regions: 256 + 832,
};
const REGION = { Address: 0, Offset: 8, Bytes: 16, PatternBytes: 24, Pattern: 32 };
/** The missing pages follow the samples of the job's last round. */
const REPLY = { Bytes: 0, Status: 8, Cause: 16, Address: 24, Offset: 32, X87Status: 40, PageCount: 48, Rounds: 56, Samples: 64 };
export const MAX_REPLY_BYTES = REPLY.Samples + LIMITS.ROUND_BYTES * LIMITS.ROUNDS + 8 * LIMITS.PAGES;

/** The area that `xrstor` reads. */
const enum State {
  ControlWord = 0,
  Tags = 4,
  Mxcsr = 24,
  X87 = 32,
  Xmm = 160,
  Components = 512,
  YmmHigh = 576,
}
const enum Components {
  X87AndSse = 0b011,
  WithAvx = 0b111,
}
const DEFAULT_CONTROL_WORD = 0x37f;
const DEFAULT_MXCSR = 0x1f80;
const FLUSH_DENORMALS = 0x8040;
/** Carry, parity, adjust, zero, sign, direction and overflow. The others would trap in the harness. */
const ORDINARY_FLAGS = 0xcd5n;

/** How a job ended: a signal's number, or one of the harness's own. */
export const enum Status {
  Done = 0,
  IllegalInstruction = 4,
  Trap = 5,
  BusError = 7,
  Arithmetic = 8,
  Segmentation = 11,
  OutOfTime = 27,
  SystemCall = 31,
  CannotMap = 100,
  /** The harness died or hung, and another took its place. */
  Lost = 101,
}

export const HARNESS_SYMBOLS: readonly string[] = Object.entries({
  JOB,
  REGION,
  REPLY,
  LIMIT: LIMITS,
  STATUS: { Done: Status.Done, CannotMap: Status.CannotMap },
}).flatMap(([prefix, fields]) => Object.entries(fields).map(([name, value]) => `${prefix}_${name}=${value}`));

/** Part of the harness's file. Without an address it is filled once. With one it is mapped there, and filled before each run. */
export interface Region {
  readonly address?: number;
  readonly offset: number;
  readonly bytes: number;
  /** Repeats to the end. An empty one leaves the bytes as they are. */
  readonly pattern: Uint8Array;
}

export interface Code {
  /** Where the file's first byte must be. Without it, the code is at an address that no one can foresee. */
  readonly address: number | undefined;
  readonly regions: readonly Region[];
  readonly entry: number;
  /** Where a trap ends the code. */
  readonly exit: number;
  readonly bytes: number;
  readonly loop?: { readonly counter: Reg; readonly short: number; readonly long: number };
}

export interface Job {
  readonly code: Code;
  readonly registers: ReadonlyMap<string, bigint>;
  readonly memory: readonly Region[];
  /** How many missing pages may be mapped as the code touches them. */
  readonly pageLimit: number;
  /** With none, the code runs once and is not timed. */
  readonly rounds: number;
}

export interface Outcome {
  readonly status: Status;
  /** The signal's `si_code`. */
  readonly cause: number;
  readonly address: number;
  /** Of the instruction that stopped, in the code. */
  readonly offset: number;
  readonly x87Status: number;
  readonly pages: readonly number[];
  /** In ticks of the clock: each `Sample` of each round. */
  readonly samples: readonly number[];
}

export type Work<Result> = Generator<Job, Result, Outcome>;

export const LOST: Outcome = { status: Status.Lost, cause: 0, address: 0, offset: 0, x87Status: 0, pages: [], samples: [] };

export function writeJob(out: ByteWriter, { code, registers, memory, pageLimit, rounds }: Job): void {
  const start = out.length;
  out.fill(JOB.Regions);
  for (const { address = 0, offset, bytes, pattern } of [...code.regions, ...memory]) {
    for (const field of [address, offset, bytes, pattern.length]) out.u64(field);
    out.bytes(pattern);
  }
  const view = new DataView(out.buffer.buffer, out.buffer.byteOffset + start);
  const set = (at: number, value: number | bigint = 0): void => view.setBigUint64(at, BigInt(value), true);
  set(JOB.Bytes, out.length - start);
  set(JOB.CodeAddress, code.address);
  set(JOB.CodeBytes, code.bytes);
  set(JOB.Entry, code.entry);
  set(JOB.Exit, code.exit);
  set(JOB.PageLimit, pageLimit);
  set(JOB.Rounds, rounds);
  set(JOB.ShortLoops, code.loop?.short);
  set(JOB.LongLoops, code.loop?.long);
  set(JOB.CounterAt, code.loop ? JOB.Registers + 8 * hardwareNumber(code.loop.counter) : JOB.NoCounter);

  view.setUint16(JOB.VectorState + State.ControlWord, DEFAULT_CONTROL_WORD, true);
  // Addresses make denormal numbers, which would be all that was measured.
  view.setUint16(JOB.VectorState + State.Mxcsr, code.loop ? DEFAULT_MXCSR | FLUSH_DENORMALS : DEFAULT_MXCSR, true);
  view.setUint8(JOB.VectorState + State.Components, Components.X87AndSse);
  for (const [name, value] of registers) writeRegister(view, findRegister(name) ?? NO_REG, value);
}

/** The control registers keep their usual values, as they do in llvm-exegesis. */
function writeRegister(job: DataView, reg: Reg, value: bigint): void {
  const set = (at: number, bits: bigint): void => job.setBigUint64(at, bits, true);
  const state = JOB.VectorState;
  const number = hardwareNumber(generalOf(reg) || reg);
  const slot = JOB.Registers + 8 * number;
  if (isIn(X86Class.GR64, reg)) set(slot, value);
  else if (isIn(X86Class.GR32, reg)) set(slot, BigInt.asUintN(32, value));
  else if (isIn(X86Class.GR16, reg)) job.setUint16(slot, Number(value & 0xffffn), true);
  else if (generalOf(reg)) job.setUint8(isIn(X86Class.GR8_ABCD_H, reg) ? slot + 1 : slot, Number(value & 0xffn));
  else if (reg === X86Reg.EFLAGS) set(JOB.Flags, value & ORDINARY_FLAGS);
  else if (reg === X86Reg.FS || reg === X86Reg.GS) set(reg === X86Reg.FS ? JOB.FsBase : JOB.GsBase, value);
  else if (isIn(X86Class.VR64, reg) || isIn(X86Class.RST, reg)) {
    set(state + State.X87 + 16 * number, value);
    set(state + State.X87 + 16 * number + 8, value >> 64n);
    job.setUint8(state + State.Tags, job.getUint8(state + State.Tags) | (1 << number));
  } else if (viewIn(X86Class.VR128, reg)) {
    for (const [part, at] of [State.Xmm, State.Xmm + 8, State.YmmHigh, State.YmmHigh + 8].entries())
      set(state + at + 16 * number, value >> BigInt(64 * part));
    if (value >> 128n) job.setUint8(state + State.Components, Components.WithAvx);
  }
}

/** The size of the reply that starts `bytes`, or undefined if too little of it is there to tell. */
export function replyBytes(bytes: Uint8Array): number | undefined {
  return bytes.length < REPLY.Samples ? undefined : new DataView(bytes.buffer, bytes.byteOffset).getUint32(REPLY.Bytes, true);
}

/** Undefined if the reply cannot be the job's: the code may have damaged the harness. */
export function readOutcome(reply: Uint8Array, job: Job): Outcome | undefined {
  if (reply.length < REPLY.Samples) return undefined;
  const view = new DataView(reply.buffer, reply.byteOffset, reply.length);
  const get = (at: number): number => view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;
  const [pageCount, rounds, offset] = [get(REPLY.PageCount), get(REPLY.Rounds), get(REPLY.Offset)];
  const firstPage = REPLY.Samples + LIMITS.ROUND_BYTES * job.rounds;
  if (pageCount > job.pageLimit || rounds > job.rounds || reply.length !== firstPage + 8 * pageCount) return undefined;
  const pages: number[] = [];
  const samples: number[] = [];
  for (let index = 0; index < pageCount; index++) pages.push(get(firstPage + 8 * index));
  for (let index = 0; index < Sample.Count * rounds; index++) samples.push(view.getUint32(REPLY.Samples + 4 * index, true));
  const signal: Status = get(REPLY.Status);
  const status = signal === Status.IllegalInstruction && offset === job.code.exit ? Status.Done : signal;
  return { status, cause: get(REPLY.Cause), address: get(REPLY.Address), offset, x87Status: get(REPLY.X87Status), pages, samples };
}

const SEGV_MAPERR = 1;
const SEGV_ACCERR = 2;
const FPE_INTDIV = 1;

/** Whether the job stopped at a page that could have been mapped, if the limit had allowed it. */
export function lacksPages({ status, cause, address }: Outcome): boolean {
  return status === Status.Segmentation && cause === SEGV_MAPERR && address >= LIMITS.LOWEST_ADDRESS && address < LIMITS.HIGHEST_ADDRESS;
}

export function touchesLowPage({ status, cause, address }: Outcome): boolean {
  return status === Status.Segmentation && cause === SEGV_MAPERR && address < LIMITS.LOWEST_ADDRESS;
}

/** Why a job failed, as what its code does. It names no address that could differ from run to run. */
export function describeFailure(outcome: Outcome, pageLimit: number): string {
  const { status, cause, address } = outcome;
  if (status === Status.SystemCall) return 'makes a system call';
  if (status === Status.OutOfTime) return `runs for more than ${LIMITS.TICKS * LIMITS.TICK_MILLISECONDS} ms`;
  if (status === Status.IllegalInstruction) return 'has an instruction that this processor refuses';
  if (status === Status.Trap) return 'raises a debug trap';
  if (status === Status.Arithmetic)
    return cause === FPE_INTDIV ? 'divides by zero or overflows a quotient' : 'raises a floating-point exception';
  if (status === Status.CannotMap) return `needs memory at 0x${address.toString(16)}, which cannot be mapped`;
  if (status === Status.Lost) return 'stops the harness';
  if (lacksPages(outcome))
    return pageLimit > 0 ? `touches more than ${pageLimit} pages` : `touches 0x${address.toString(16)}, where nothing is mapped`;
  if (status === Status.Segmentation && cause === SEGV_ACCERR) return 'writes to code or runs data';
  if (status === Status.Segmentation && cause === SEGV_MAPERR)
    return touchesLowPage(outcome) ? 'touches an address below 64 KiB' : 'touches an address above user memory';
  return 'raises a protection fault: a non-canonical address, a misaligned operand or a privileged instruction';
}
