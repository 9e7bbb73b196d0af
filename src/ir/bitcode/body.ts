/** Reads a function's block into a `Body`. As with text, it checks what it needs to work out types, and leaves the rest to the verifier. */
import { type Body, memoryDetail } from '../body.ts';
import type { IrFunction } from '../globals.ts';
import { NO_METADATA } from '../metadata.ts';
import {
  ATOMIC_OPERATION_NAMES,
  ATTACHED_FLAGS,
  InstFlag,
  isTerminator,
  Opcode,
  ORDERING_NAMES,
  Ordering,
  Predicate,
  SyncScope,
} from '../opcodes.ts';
import { I1, I32, type Type, type TypeTable, VOID } from '../types.ts';
import type { BasicBlock, Constant, Instruction } from '../values.ts';
import type { TypeRules } from '../verify/type-rules.ts';
import { CallReader } from './calls.ts';
import { BlockId, decodeAlignment, decodeFlags, readBinaryOpcode, readCastOpcode } from './codes.ts';
import { BitcodeNames } from './names.ts';
import { LEFT_OUT, OperandReader } from './operands.ts';
import { Entry, type Stream } from './stream.ts';
import type { Tables } from './tables.ts';

const enum Code {
  BlockCount = 1,
  Binary = 2,
  Cast = 3,
  ExtractElement = 6,
  InsertElement = 7,
  Shuffle = 8,
  Ret = 10,
  Br = 11,
  Switch = 12,
  Invoke = 13,
  Unreachable = 15,
  Phi = 16,
  Alloca = 19,
  Load = 20,
  VaArg = 23,
  ExtractValue = 26,
  InsertValue = 27,
  Compare = 28,
  Select = 29,
  IndirectBr = 31,
  SameLocation = 33,
  Call = 34,
  Location = 35,
  Fence = 36,
  Resume = 39,
  AtomicLoad = 41,
  GetElementPtr = 43,
  Store = 44,
  AtomicStore = 45,
  CmpXchg = 46,
  LandingPad = 47,
  FirstFunclet = 48,
  LastFunclet = 52,
  Bundle = 55,
  Unary = 56,
  CallBr = 57,
  Freeze = 58,
  AtomicRmw = 59,
  /** These name the users of block addresses, and describe variables to debuggers. */
  FirstIgnored = 60,
  LastIgnored = 66,
}

/** What an `alloca` packs with the lower five and upper three bits of its alignment. */
const enum AllocaMark {
  InAlloca = 1 << 5,
  SwiftError = 1 << 7,
}

export class BodyReader {
  private readonly stream: Stream;
  private readonly rules: TypeRules;
  private readonly types: TypeTable;
  private readonly operands: OperandReader;
  private readonly calls: CallReader;
  private location = NO_METADATA;

  constructor(private readonly tables: Tables) {
    this.stream = tables.stream;
    this.rules = tables.rules;
    this.types = tables.module.types;
    this.operands = new OperandReader(tables);
    this.calls = new CallReader(tables, this.operands);
  }

  /** The stream has entered the function's block. */
  read(fn: IrFunction, body: Body): void {
    const { stream, operands, tables } = this;
    tables.values.beginFunction(fn);
    tables.metadata.beginFunction();
    operands.begin(body);
    const names = new BitcodeNames(tables, body);
    body.names = names;
    this.location = NO_METADATA;
    this.calls.bundle = undefined;
    for (let entry = stream.advance(); entry !== Entry.End; entry = stream.advance()) {
      if (entry === Entry.Block) this.readBlock(fn, body, names);
      else this.readRecord(body);
    }
    const count = body.blockCount;
    if (count === 0 || count !== operands.blockCount || body.firstInst(count as BasicBlock) !== body.valueCount) {
      throw stream.damaged('a function does not have the blocks it declares');
    }
    operands.resolve();
    for (const block of fn.addressedBlocks.map(Number)) {
      if (block < 0 || block >= count) throw stream.damaged('blockaddress names no block');
      body.addressedBlocks.push(block as BasicBlock);
    }
  }

  private readBlock(fn: IrFunction, body: Body, names: BitcodeNames): void {
    const { stream, tables } = this;
    const block = stream.skip();
    if (block.id === BlockId.Names) names.table = block;
    if (block.id !== BlockId.Constants && block.id !== BlockId.Metadata && block.id !== BlockId.Attachments) return;
    stream.enter(block);
    if (block.id === BlockId.Metadata) tables.metadata.readBlock();
    else if (block.id === BlockId.Attachments) while (stream.nextRecord()) this.readAttachments(fn, body);
    else {
      tables.values.readConstants();
      tables.values.finishConstants();
    }
  }

  /** Pairs of a kind and a node, after an instruction's number unless they are the function's. */
  private readAttachments(fn: IrFunction, body: Body): void {
    const { stream, tables } = this;
    const instructions = this.operands.instructions;
    const isFunction = stream.length % 2 === 0;
    const inst = isFunction ? LEFT_OUT : instructions.get(stream.below(instructions.length));
    while (stream.remaining > 0) {
      const kind = tables.metadata.kinds.get(stream.next()) ?? '';
      const node = tables.metadata.id(stream.next());
      if (isFunction) fn.attach(kind, node);
      if (inst === LEFT_OUT) continue;
      if (kind === 'prof') body.setProfile(inst, node);
      else body.addFlags(inst, ATTACHED_FLAGS.get(kind) ?? InstFlag.None);
    }
  }

  private readRecord(body: Body): void {
    const { stream, operands } = this;
    const code: Code = stream.code;
    if (code === Code.Location || code === Code.SameLocation) {
      if (code === Code.Location) this.location = this.tables.metadata.readLocation();
      const inst = operands.instructions.length > 0 ? operands.instructions.last() : LEFT_OUT;
      if (inst !== LEFT_OUT) body.setDebugLocation(inst, this.location);
    } else if (code === Code.BlockCount) operands.blockCount ||= stream.next();
    else if (code === Code.Bundle) this.calls.bundle = stream.pick(this.tables.bundleTags);
    else if (code < Code.FirstIgnored || code > Code.LastIgnored) {
      const inst = body.valueCount as Instruction;
      this.readInstruction(code);
      if (body.valueCount > inst && isTerminator(body.opcode(inst))) body.endBlock();
    }
  }

  private readInstruction(code: Code): void {
    if (code === Code.Load || code === Code.AtomicLoad) {
      this.operands.addTyped();
      const type = this.operands.readType();
      this.finishAccess(Opcode.Load, type, code === Code.AtomicLoad);
    } else if (code === Code.Store || code === Code.AtomicStore) this.readStore(code === Code.AtomicStore);
    else if (code === Code.Br) this.readBranch();
    else if (code === Code.GetElementPtr) this.readGetElementPtr();
    else if (code === Code.Call) this.calls.read(Opcode.Call);
    else if (code === Code.Binary || code === Code.Compare) this.readBinary(code === Code.Compare);
    else if (code === Code.Cast) this.readCast();
    else if (code === Code.Phi) this.readPhi();
    else if (code === Code.Alloca) this.readAlloca();
    else if (code === Code.Invoke || code === Code.CallBr) this.calls.read(code === Code.Invoke ? Opcode.Invoke : Opcode.CallBr);
    else if (code === Code.CmpXchg || code === Code.AtomicRmw) this.readAtomic(code === Code.CmpXchg);
    else this.readUncommon(code);
  }

  /** Adds an instruction whose record may end with its flags. */
  private finishWithFlags(opcode: Opcode, type: Type, detail = 0): void {
    this.operands.finish(opcode, type, decodeFlags(opcode, this.stream.optional()), detail);
  }

  private readAlignment(encoded = this.stream.next()): number {
    const alignment = decodeAlignment(this.stream, encoded);
    if (alignment === 0) throw this.stream.damaged('an instruction has no alignment');
    return alignment;
  }

  private readOrdering(): Ordering {
    const ordering = this.stream.below(ORDERING_NAMES.length);
    if (ordering === Ordering.NotAtomic) throw this.stream.damaged('an atomic instruction has no ordering');
    return ordering;
  }

  private readVolatile(): InstFlag {
    return this.stream.next() !== 0 ? InstFlag.Volatile : InstFlag.None;
  }

  private readStore(atomic: boolean): void {
    const operands = this.operands;
    const address = operands.read();
    const addressType = operands.type;
    operands.addTyped();
    operands.add(address, addressType);
    this.finishAccess(Opcode.Store, VOID, atomic);
  }

  private finishAccess(opcode: Opcode, type: Type, atomic: boolean): void {
    const alignment = this.readAlignment();
    const flags = this.readVolatile();
    const ordering = atomic ? this.readOrdering() : Ordering.NotAtomic;
    const scope = atomic ? this.stream.pick(this.tables.syncScopes) : SyncScope.System;
    this.operands.finish(opcode, type, flags, memoryDetail(alignment, ordering, scope, 0));
  }

  private readBranch(): void {
    const operands = this.operands;
    const conditional = this.stream.length > 1;
    operands.addSuccessor();
    if (conditional) {
      operands.addSuccessor();
      operands.addOfType(I1);
    }
    operands.finish(conditional ? Opcode.CondBr : Opcode.Br, VOID, InstFlag.None);
  }

  private readGetElementPtr(): void {
    const { stream, operands, rules } = this;
    const at = stream.offset;
    const flags = decodeFlags(Opcode.GetElementPtr, stream.next());
    const element = operands.readType();
    rules.sized(element, at);
    let type = rules.addressType(operands.addTyped(), I32, at);
    for (let container = element, first = true; stream.remaining > 0; first = false) {
      const index = operands.read();
      operands.add(index, operands.type);
      type = rules.addressType(type, operands.type, at);
      if (!first) container = rules.indexedType(container, operands.value(index), at);
    }
    operands.finish(Opcode.GetElementPtr, type, flags, 0, element);
  }

  private readBinary(compares: boolean): void {
    const { stream, operands, types } = this;
    const type = operands.addTyped();
    operands.addOfType(type);
    const isFloat = types.isFloat(types.scalar(type));
    if (compares) this.finishWithFlags(isFloat ? Opcode.FCmp : Opcode.ICmp, types.withShapeOf(type, I1), stream.below(Predicate.SLE + 1));
    else this.finishWithFlags(readBinaryOpcode(stream, isFloat), type);
  }

  private readCast(): void {
    this.operands.addTyped();
    const type = this.operands.readType();
    this.finishWithFlags(readCastOpcode(this.stream), type);
  }

  private readPhi(): void {
    const operands = this.operands;
    const type = operands.readType();
    while (this.stream.remaining > 1) {
      operands.add(operands.readSignedNumber(), type);
      operands.body.addImmediate(operands.readBlock());
    }
    this.finishWithFlags(Opcode.Phi, type);
  }

  private readAlloca(): void {
    const { stream, operands } = this;
    const type = operands.readType();
    const countType = operands.readType();
    operands.add(stream.next(), countType);
    const marks = stream.next();
    const detail = memoryDetail(this.readAlignment((marks & 31) | ((marks >> 8) << 5)), Ordering.NotAtomic, SyncScope.System, 0);
    const flags = (marks & AllocaMark.InAlloca ? InstFlag.InAlloca : 0) | (marks & AllocaMark.SwiftError ? InstFlag.SwiftError : 0);
    const space =
      stream.remaining > 0 ? this.rules.addressSpace(stream.wide(), stream.offset) : this.tables.module.layout.allocaAddressSpace;
    operands.finish(Opcode.Alloca, this.types.pointer(space), flags, detail, type);
  }

  private readAtomic(exchanges: boolean): void {
    const { stream, operands } = this;
    operands.addTyped();
    const type = operands.addTyped();
    if (exchanges) operands.addOfType(type);
    const operation = exchanges ? 0 : stream.below(ATOMIC_OPERATION_NAMES.length);
    let flags = this.readVolatile();
    const ordering = this.readOrdering();
    const scope = stream.pick(this.tables.syncScopes);
    const extra = exchanges ? this.readOrdering() : operation;
    if (exchanges && stream.next() !== 0) flags |= InstFlag.Weak;
    const detail = memoryDetail(this.readAlignment(), ordering, scope, extra);
    operands.finish(exchanges ? Opcode.CmpXchg : Opcode.AtomicRmw, exchanges ? this.types.struct([type, I1]) : type, flags, detail);
  }

  private readUncommon(code: Code): void {
    const { stream, operands, rules } = this;
    const at = stream.offset;
    switch (code) {
      case Code.Ret:
      case Code.Resume:
        if (stream.remaining > 0) operands.addTyped();
        operands.finish(code === Code.Ret ? Opcode.Ret : Opcode.Resume, VOID, InstFlag.None);
        break;
      case Code.Unreachable:
        operands.finish(Opcode.Unreachable, VOID, InstFlag.None);
        break;
      case Code.Switch: {
        const type = operands.readType();
        operands.addOfType(type);
        for (operands.addSuccessor(); stream.remaining > 0; operands.addSuccessor()) operands.add(stream.next(), type);
        operands.finish(Opcode.Switch, VOID, InstFlag.None);
        break;
      }
      case Code.IndirectBr:
        operands.addOfType(operands.readType());
        while (stream.remaining > 0) operands.addSuccessor();
        operands.finish(Opcode.IndirectBr, VOID, InstFlag.None);
        break;
      case Code.Select: {
        const [ifTrue, type, ifFalse] = [operands.read(), operands.type, operands.readNumber()];
        operands.addTyped();
        operands.add(ifTrue, type);
        operands.add(ifFalse, type);
        this.finishWithFlags(Opcode.Select, type);
        break;
      }
      case Code.Unary:
      case Code.Freeze: {
        const type = operands.addTyped();
        if (code === Code.Unary) stream.below(1);
        this.finishWithFlags(code === Code.Unary ? Opcode.FNeg : Opcode.Freeze, type);
        break;
      }
      case Code.VaArg:
        operands.addOfType(operands.readType());
        operands.finish(Opcode.VaArg, operands.readType(), InstFlag.None);
        break;
      case Code.Fence:
        operands.finish(Opcode.Fence, VOID, InstFlag.None, memoryDetail(1, this.readOrdering(), stream.pick(this.tables.syncScopes), 0));
        break;
      case Code.LandingPad: {
        const [type, cleanup] = [operands.readType(), stream.next() !== 0];
        for (let count = stream.next(); count > 0; count--) {
          stream.next();
          operands.addTyped();
        }
        operands.finish(Opcode.LandingPad, type, cleanup ? InstFlag.Cleanup : InstFlag.None);
        break;
      }
      case Code.ExtractValue:
      case Code.InsertValue:
        this.readMemberAccess(code === Code.InsertValue);
        break;
      case Code.ExtractElement:
        operands.finish(Opcode.ExtractElement, rules.laneType(operands.addTyped(), operands.addTyped(), at), InstFlag.None);
        break;
      case Code.InsertElement: {
        const vector = operands.addTyped();
        operands.addOfType(this.types.scalar(vector));
        rules.laneType(vector, operands.addTyped(), at);
        operands.finish(Opcode.InsertElement, vector, InstFlag.None);
        break;
      }
      case Code.Shuffle:
        this.readShuffle();
        break;
      default:
        if (code >= Code.FirstFunclet && code <= Code.LastFunclet) throw stream.error('Windows exception handling is not supported');
        throw stream.error('this instruction is unknown: the file is damaged, or not from LLVM 14 to 22');
    }
  }

  private readMemberAccess(inserts: boolean): void {
    const { stream, operands, rules } = this;
    const aggregate = operands.addTyped();
    const inserted = inserts ? operands.addTyped() : VOID;
    let member = aggregate;
    do {
      const index = stream.next();
      member = rules.extractedType(member, index, stream.offset);
      operands.body.addImmediate(index);
    } while (stream.remaining > 0);
    if (inserts) rules.expect(inserted, member, stream.offset);
    operands.finish(inserts ? Opcode.InsertValue : Opcode.ExtractValue, inserts ? aggregate : member, InstFlag.None);
  }

  private readShuffle(): void {
    const { operands, rules } = this;
    const at = this.stream.offset;
    const vector = operands.addTyped();
    operands.addOfType(vector);
    const mask = operands.value(operands.readNumber());
    const type = rules.shuffleType(vector, vector, mask, at);
    for (let lane = 0; lane < this.types.count(type); lane++)
      operands.body.addImmediate(rules.shuffleLane(vector, mask as Constant, lane, at));
    operands.finish(Opcode.ShuffleVector, type, InstFlag.None);
  }
}
