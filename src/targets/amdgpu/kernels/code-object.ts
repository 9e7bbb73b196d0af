/** Makes a module an HSA code object: the header names its processor, and each kernel gets a descriptor and metadata. */
import type { Context } from '../../../codegen/context.ts';
import type { AssemblyHost } from '../../../codegen/emit/inline-assembly.ts';
import type { LaunchedOutput, LaunchRecords } from '../../../codegen/emit/launches.ts';
import type { Body } from '../../../ir/body.ts';
import { CallingConvention } from '../../../ir/calling-conventions.ts';
import { GlobalKind, type IrFunction } from '../../../ir/globals.ts';
import type { Module } from '../../../ir/module.ts';
import { type McSymbol, SymbolKind, Visibility } from '../../../mc/symbols.ts';
import { TextStreamer } from '../../../mc/text-streamer.ts';
import { SectionFlag, SectionType } from '../../../object/elf/constants.ts';
import { SectionKind } from '../../../object/sections.ts';
import { byteString, fromByteString } from '../../../support/byte-strings.ts';
import { gpuFunction } from '../function-info.ts';
import { Feature } from '../generated/features.ts';
import { AmdgpuBackend } from '../mc/backend.ts';
import { CODE_OBJECT_VERSION } from '../mc/code-object.ts';
import { DESCRIPTOR_BYTES, ENTRY_OFFSET } from '../mc/descriptor.ts';
import { findGpu, type Gpu, Setting, targetId } from '../mc/gpu.ts';
import { type MetadataMap, metadataNote, metadataText, NOTE_ALIGNMENT } from '../mc/metadata.ts';
import { Space } from '../spaces.ts';
import type { GpuSubtarget } from '../subtarget.ts';
import { describeLaunch, type Launch } from './launch.ts';
import { CallGraph } from './resources.ts';

const KERNEL_ALIGNMENT = 256;
/** The hardware fetches instructions this far ahead, in whole cache lines. */
const PREFETCH_WORDS = 256;
const CACHE_LINE = 64;
const S_NOP = 0xbf800000;
const METADATA_VERSION = [1, 2];

export function codeObjectOutput(module: Module, cpu: string, features: string): LaunchedOutput {
  const version =
    module.flags.get('amdhsa_code_object_version') ?? module.flags.get('amdgpu_code_object_version') ?? CODE_OBJECT_VERSION * 100;
  if (version !== 500 && version !== 600) {
    throw module.error(0, `code object version ${Number(version) / 100} is not supported; compile with -mcode-object-version=5 or 6`);
  }
  refuseIdleList(module, 'llvm.global_ctors', 'init');
  refuseIdleList(module, 'llvm.global_dtors', 'fini');
  const gpu = moduleGpu(module, cpu, features);
  return {
    backend: new AmdgpuBackend(gpu, version / 100),
    provides: ({ kind, addressSpace }) => kind === GlobalKind.Variable && addressSpace === Space.Local,
    createRecords: (host) => new CodeObject(gpu, host),
  };
}

/** A runtime does not run constructors or destructors itself. It launches a kernel that does. */
function refuseIdleList(module: Module, name: string, kind: string): void {
  const list = module.global(name);
  if (list?.kind !== GlobalKind.Variable || module.layout.allocSize(list.valueType) === 0) return;
  if (module.functions.some(({ attributes }) => attributes.string(`device-${kind}`) !== undefined)) return;
  throw module.error(list.offset, `no kernel would run '${name}'; 'opt -passes=amdgpu-lower-ctor-dtor' adds one`);
}

/** What the command line leaves open, the first function to state it decides. */
function moduleGpu(module: Module, cpu: string, features: string): Gpu {
  const sets = [...new Set(module.functions.filter((fn) => !fn.isDeclaration).map((fn) => fn.attributes))];
  const settings = sets.flatMap((set) => set.string('target-features')?.match(/[+-](xnack|sramecc)(?=,|$)/g) ?? []).reverse();
  const name = cpu || sets.map((set) => set.string('target-cpu')).find(Boolean) || 'gfx942';
  return findGpu(name, [...settings, features].filter(Boolean).join());
}

class CodeObject implements LaunchRecords {
  private readonly calls = new CallGraph();
  private readonly kernels = new Map<McSymbol, Launch>();
  private hasCode = false;

  constructor(
    private readonly gpu: Gpu,
    private readonly host: AssemblyHost,
  ) {}

  alignmentOf(fn: IrFunction): number {
    return fn.callingConvention === CallingConvention.AmdgpuKernel ? KERNEL_ALIGNMENT : 1;
  }

  /** Kernels come after all other functions. */
  addFunction({ fn, subtarget }: Context, body: Body): void {
    const { gpu } = this;
    const own = (subtarget as GpuSubtarget).gpu;
    const agrees = (setting: Setting, whole: Setting): boolean => setting === Setting.Any || setting === whole;
    if (!gpu.features.has(Feature.GFX940) || !agrees(own.xnack, gpu.xnack) || !agrees(own.sramEcc, gpu.sramEcc)) {
      throw this.host.module.error(body.function.offset, `this function is for ${targetId(own)}, but its module is for ${targetId(gpu)}`);
    }
    this.hasCode = true;
    this.calls.add(fn);
    const info = gpuFunction(fn);
    if (info.isKernel) this.kernels.set(fn.symbol, describeLaunch(gpu, body, fn.symbol.name, info, this.calls.of(fn.symbol)));
  }

  finish(): void {
    const { code, format, module } = this.host;
    if (this.hasCode) this.padCode();
    for (const [kernel, launch] of this.kernels) {
      code.switchSection(format.section({ kind: SectionKind.ReadOnly }));
      code.align(DESCRIPTOR_BYTES, DESCRIPTOR_BYTES);
      this.writeDescriptor(kernel, launch);
    }
    const formats = module.metadata.named.get('llvm.printf.fmts')?.flatMap((node) => module.metadata.strings(node).map(fromByteString));
    this.writeMetadata({
      'amdhsa.version': METADATA_VERSION,
      'amdhsa.target': `amdgcn-amd-amdhsa--${targetId(this.gpu)}`,
      'amdhsa.kernels': [...this.kernels.values()].map(({ metadata }) => metadata),
      ...(formats && { 'amdhsa.printf': formats }),
    });
  }

  private padCode(): void {
    const { code, format } = this.host;
    code.switchSection(format.section({ kind: SectionKind.Text }));
    code.align(CACHE_LINE, CACHE_LINE);
    if (code instanceof TextStreamer) code.verbatim(`\t.fill\t${PREFETCH_WORDS}, 4, 0x${S_NOP.toString(16)}\n`);
    else for (let word = 0; word < PREFETCH_WORDS; word++) code.integer(4, S_NOP);
  }

  private writeDescriptor(kernel: McSymbol, { descriptor }: Launch): void {
    const { code, symbols, module } = this.host;
    const name = `${kernel.name}.kd`;
    const rival = module.global(name);
    if (rival) throw module.error(rival.offset, `'${name}' is the name of a kernel's descriptor`);
    if (code instanceof TextStreamer) {
      const lines = descriptor.directives().map((line) => `\t\t${line}\n`);
      code.verbatim(`\t.amdhsa_kernel ${code.symbol(kernel.id)}\n${lines.join('')}\t.end_amdhsa_kernel\n`);
      return;
    }
    const { binding, visibility } = kernel;
    const symbol = Object.assign(symbols.table.named(name), { binding, visibility, kind: SymbolKind.Object, isDefinition: true });
    // The linker must know the distance to the code.
    if (visibility === Visibility.Default) kernel.visibility = Visibility.Protected;
    const bytes = descriptor.bytes();
    code.define(symbol.id);
    code.bytes(bytes.subarray(0, ENTRY_OFFSET), 1);
    code.reference(8, kernel, 0n, symbol);
    code.bytes(bytes.subarray(ENTRY_OFFSET + 8), 1);
    code.setSize(symbol, DESCRIPTOR_BYTES);
  }

  private writeMetadata(metadata: MetadataMap): void {
    const { code, format } = this.host;
    if (code instanceof TextStreamer) {
      const bytes = byteString(new TextEncoder().encode(metadataText(metadata)));
      code.verbatim(`\t.amdgpu_metadata\n${bytes}\n\t.end_amdgpu_metadata\n`);
      return;
    }
    const own = { type: SectionType.Note, flags: SectionFlag.Alloc, link: undefined };
    code.switchSection(format.section({ kind: SectionKind.ReadOnly, name: '.note', own }));
    code.align(NOTE_ALIGNMENT, NOTE_ALIGNMENT);
    code.bytes(metadataNote(metadata), 1);
  }
}
