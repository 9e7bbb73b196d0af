/** Reads bitcode from LLVM 14 to 22: the module's tables and globals at once, and a function's block when its body is asked for. */
import { CompileError, type Source } from '../../support/diagnostics.ts';
import type { Body } from '../body.ts';
import type { IrFunction } from '../globals.ts';
import { Limit } from '../limits.ts';
import type { MetadataId, MetadataNode } from '../metadata.ts';
import { type DefaultLayout, Module, type ModuleReader } from '../module.ts';
import { BodyVerifier } from '../verify/body.ts';
import { verifyModule } from '../verify/module.ts';
import { BodyReader } from './body.ts';
import { BlockId } from './codes.ts';
import { GlobalReader } from './globals.ts';
import { type BlockStart, Entry, Stream } from './stream.ts';
import { Tables } from './tables.ts';
import { readTypes } from './types.ts';

const enum Code {
  Version = 1,
  Triple = 2,
  Layout = 3,
  Asm = 4,
  Section = 5,
  Variable = 7,
  Function = 8,
  Comdat = 12,
  Alias = 14,
  SourceFileName = 16,
  IFunc = 18,
}

const enum Magic {
  Bitcode = 0xdec04342,
  /** Starts a header of five words, of which the third and fourth are the bitcode's offset and size. */
  Wrapper = 0x0b17c0de,
}

const VERSION = 2;
/** The name of a garbage collector, the offset of the symbol table, and the module's hash. */
const IGNORED_CODES = [11, 13, 17];

function word(bytes: Uint8Array, index: number): number {
  return bytes.length < 4 * index + 4 ? 0 : new DataView(bytes.buffer, bytes.byteOffset).getUint32(4 * index, true);
}

export function isBitcode(bytes: Uint8Array): boolean {
  return word(bytes, 0) === Magic.Bitcode || word(bytes, 0) === Magic.Wrapper;
}

export class BitcodeReader implements ModuleReader {
  private readonly module: Module;
  private readonly stream: Stream;
  private readonly tables: Tables;
  private readonly bodies: BodyReader;
  private readonly verifier: BodyVerifier;
  /** By `IrFunction.bodyOffset`. */
  private readonly bodyBlocks: BlockStart[] = [];

  constructor({ name, bytes }: Source) {
    if (bytes.length >= Limit.BitcodeBytes) throw new CompileError(`'${name}' is larger than 255 MiB, the limit for bitcode`);
    const source = { name, bytes, binary: true };
    const [start, size] = word(bytes, 0) === Magic.Wrapper ? [word(bytes, 2), word(bytes, 3)] : [0, bytes.length];
    this.module = new Module(source, this);
    this.stream = new Stream(source, bytes.subarray(start, start + size), start);
    this.tables = new Tables(this.stream, this.module);
    this.bodies = new BodyReader(this.tables);
    this.verifier = new BodyVerifier(this.module, this.tables.rules);
  }

  readModule(defaultLayout: DefaultLayout): Module {
    const { stream, module, tables } = this;
    const [block, strings] = this.findModule();
    const globals = new GlobalReader(tables, strings);
    stream.enter(block);
    for (let entry = stream.advance(); entry !== Entry.End; entry = stream.advance()) {
      if (entry === Entry.Block) this.readBlock(stream.skip());
      else this.readRecord(globals);
    }
    if (this.bodyBlocks.length !== globals.definitions.length) throw stream.damaged('functions and their bodies differ in number');
    const layout = defaultLayout(module.triple);
    if (module.layout.text === '') module.setLayout(layout, 0);
    tables.values.finishModule();
    tables.metadata.finishModule();
    globals.finish();
    verifyModule(module, tables.rules);
    return module;
  }

  readBody(fn: IrFunction, body: Body): void {
    this.stream.enter(this.bodyBlocks[fn.bodyOffset]);
    this.bodies.read(fn, body);
    this.verifier.verify(body);
  }

  readNode(id: MetadataId): MetadataNode {
    return this.tables.metadata.node(id);
  }

  /** The module's block, and the names of its globals, which come after it. */
  private findModule(): [BlockStart, Uint8Array] {
    const stream = this.stream;
    if (stream.fixed(32) >>> 0 !== Magic.Bitcode) throw stream.damaged('the wrapper holds no bitcode');
    const blocks: BlockStart[] = [];
    while (stream.hasMore()) {
      if (stream.advance() !== Entry.Block) throw stream.damaged('expected a block');
      blocks.push(stream.skip());
    }
    const modules = blocks.filter(({ id }) => id === BlockId.Module);
    const strings = blocks.find(({ id }) => id === BlockId.Strings);
    if (modules.length > 1) throw stream.error('a file with more than one module is not supported');
    if (modules.length === 0 || !strings) throw stream.damaged('the file is cut short, or older than LLVM 14');
    stream.enter(strings);
    while (stream.nextRecord());
    return [modules[0], stream.blob];
  }

  private readBlock(block: BlockStart): void {
    const { stream, tables, module } = this;
    if (block.id === BlockId.Function) {
      this.bodyBlocks.push(block);
      return;
    }
    stream.enter(block);
    if (block.id === BlockId.Types) readTypes(stream, module.types, tables.rules, tables.types);
    else if (block.id === BlockId.AttributeGroups) tables.attributes.readGroups();
    else if (block.id === BlockId.AttributeLists) tables.attributes.readLists();
    else if (block.id === BlockId.Constants) tables.values.readConstants();
    else if (block.id === BlockId.Metadata || block.id === BlockId.MetadataKinds) tables.metadata.readBlock();
    else {
      while (stream.nextRecord()) {
        if (block.id === BlockId.BundleTags) tables.bundleTags.push(stream.string());
        else if (block.id === BlockId.SyncScopes) tables.syncScopes.push(module.syncScope(stream.string(), stream.offset));
      }
    }
  }

  private readRecord(globals: GlobalReader): void {
    const { stream, module } = this;
    const code: Code = stream.code;
    if (code === Code.Function) globals.readFunction();
    else if (code === Code.Variable) globals.readVariable();
    else if (code === Code.Comdat) globals.readComdat();
    else if (code === Code.Alias) globals.readAlias();
    else if (code === Code.IFunc) globals.readIFunc();
    else if (code === Code.Section) globals.sections.push(stream.string());
    else if (code === Code.Triple) module.triple = stream.string();
    else if (code === Code.Layout) module.setLayout(stream.string(), stream.offset);
    else if (code === Code.SourceFileName) module.sourceFileName = stream.string();
    else if (code === Code.Asm) {
      module.asm = stream.string();
      module.asmOffset = stream.offset;
    } else if (code === Code.Version ? stream.next() !== VERSION : !IGNORED_CODES.includes(code)) {
      throw stream.error('this bitcode is damaged, or not from LLVM 14 to 22');
    }
  }
}
