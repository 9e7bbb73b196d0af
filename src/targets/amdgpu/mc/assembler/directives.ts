/** The directives that make a code object: its target, kernel descriptors and metadata. */

import type { Directive, Directives } from '../../../../mc/assembler/directives/directive.ts';
import { referenceTo } from '../../../../mc/assembler/expressions.ts';
import { errorAt, type Place } from '../../../../mc/assembler/lexer.ts';
import type { AsmSymbol } from '../../../../mc/assembler/symbols.ts';
import type { TargetContext } from '../../../../mc/assembler/target.ts';
import { FixupKind } from '../../../../mc/backend.ts';
import type { ElfFormat } from '../../../../mc/formats/elf.ts';
import { type McSymbol, SymbolKind, Visibility } from '../../../../mc/symbols.ts';
import { SectionFlag, SectionType } from '../../../../object/elf/constants.ts';
import { CompileError } from '../../../../support/diagnostics.ts';
import type { CodeObjectBackend } from '../code-object.ts';
import { DESCRIPTOR_BYTES, ENTRY_OFFSET, KERNEL_SETTINGS, KernelDescriptor, type KernelSetting } from '../descriptor.ts';
import { targetId } from '../gpu.ts';
import { metadataNote, NOTE_ALIGNMENT } from '../metadata.ts';
import { AmdgpuVariant } from '../relocations.ts';
import { parseMetadata } from './metadata-text.ts';

const END_OF_METADATA = /^[ \t]*\.end_amdgpu_metadata\b/gm;
const REQUIRED: readonly KernelSetting[] = ['next_free_vgpr', 'next_free_sgpr', 'accum_offset'];

/** Gives an error that has no location one. */
function at<T>(place: Place, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof CompileError && !error.location ? errorAt(place, error.message) : error;
  }
}

export class CodeObjectDirectives {
  private kernel: { readonly name: string; readonly place: Place; readonly descriptor: KernelDescriptor } | undefined = undefined;

  constructor(
    private readonly context: TargetContext,
    private readonly backend: CodeObjectBackend,
    /** With all four parts. */
    private readonly triple: string,
  ) {}

  table(): Directives {
    const { parser } = this.context;
    const setting = (name: KernelSetting): [string, Directive] => [`.amdhsa_${name}`, (place) => this.set(name, place)];
    return {
      '.amdgcn_target': () => this.checkTarget(),
      '.amdhsa_code_object_version': () => {
        const version = parser.integer(4, 6);
        if (this.backend.elf.osAbi !== 0) this.backend.elf.abiVersion = version - 2;
      },
      '.amdhsa_kernel': (place) => {
        this.checkClosed();
        this.kernel = { name: parser.name(), place, descriptor: new KernelDescriptor(this.backend.gpu) };
      },
      ...Object.fromEntries(KERNEL_SETTINGS.map(setting)),
      '.end_amdhsa_kernel': (place) => this.endKernel(place),
      '.amdgpu_metadata': (place) => this.metadata(place),
    };
  }

  checkClosed(): void {
    const { kernel } = this;
    this.kernel = undefined;
    if (kernel) throw errorAt(kernel.place, "'.amdhsa_kernel' has no '.end_amdhsa_kernel'");
  }

  private checkTarget(): void {
    const { parser } = this.context;
    const place = parser.lexer.place();
    const wanted = `${this.triple}-${targetId(this.backend.gpu)}`;
    const given = parser.string();
    if (given !== wanted) throw errorAt(place, `this file is for ${given}, but the flags ask for ${wanted}`);
  }

  private set(name: KernelSetting, place: Place): void {
    const { parser } = this.context;
    const descriptor = this.kernel?.descriptor;
    if (!descriptor) throw errorAt(place, `'.amdhsa_${name}' must follow '.amdhsa_kernel'`);
    if (descriptor.isSet(name)) throw errorAt(place, `'.amdhsa_${name}' is given twice`);
    at(parser.lexer.place(), () => descriptor.set(name, Number(parser.constant())));
  }

  private endKernel(place: Place): void {
    const { kernel } = this;
    if (!kernel) throw errorAt(place, "'.end_amdhsa_kernel' has no '.amdhsa_kernel'");
    this.kernel = undefined;
    const { descriptor, name } = kernel;
    const missing = REQUIRED.find((setting) => descriptor.has(setting) && !descriptor.isSet(setting));
    if (missing) throw errorAt(place, `a kernel needs '.amdhsa_${missing}'`);
    const bytes = at(place, () => descriptor.bytes());

    const { unit } = this.context;
    const code = unit.scope.named(name, kernel.place);
    this.defineDescriptor(unit.scope.named(`${name}.kd`, kernel.place), code, kernel.place);
    const out = unit.piece.contents(place);
    const entry = { ...referenceTo(code), variant: AmdgpuVariant.Rel64 };
    unit.piece.addField(out.length + ENTRY_OFFSET, FixupKind.Relative64, entry, ENTRY_OFFSET, kernel.place);
    out.bytes(bytes);
  }

  /** A descriptor is exported as its kernel is. The kernel must not be replaceable, since the distance to it is fixed by the linker. */
  private defineDescriptor(symbol: AsmSymbol, code: AsmSymbol, place: Place): void {
    const [own, kernel] = [symbol.mc as McSymbol, code.mc as McSymbol];
    this.context.unit.defineLabel(symbol, place);
    if (code.isBound) own.binding = kernel.binding;
    own.visibility = kernel.visibility;
    own.kind = SymbolKind.Object;
    own.size = DESCRIPTOR_BYTES;
    if (kernel.visibility === Visibility.Default) kernel.visibility = Visibility.Protected;
  }

  private metadata(place: Place): void {
    const { parser, unit, format } = this.context;
    const { lexer } = parser;
    const { start, input } = lexer;
    END_OF_METADATA.lastIndex = start;
    const end = END_OF_METADATA.exec(input);
    lexer.seek(end ? END_OF_METADATA.lastIndex : input.length);
    if (!end) throw errorAt(place, "'.amdgpu_metadata' has no '.end_amdgpu_metadata'");
    const note = metadataNote(parseMetadata(lexer, start, end.index));
    const section = (format as ElfFormat).declareSection({ name: '.note', type: SectionType.Note, flags: SectionFlag.Alloc });
    if (!section) throw errorAt(place, "section '.note' already has another type or other flags");
    const piece = unit.pieceOf(section);
    piece.alignment = Math.max(piece.alignment, NOTE_ALIGNMENT);
    piece.contents(place).bytes(note);
  }
}
