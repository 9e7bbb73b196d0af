/**
 * Links 64-bit ELF objects into an executable or a shared library: resolves the names, makes what the relocations need, lays out,
 * writes, and relocates. It knows no processor and opens no file. The same inputs give the same bytes.
 */
import { CompileError } from '../../support/diagnostics.ts';
import { ElfBinding, ElfSymbolType, ElfVisibility, FileType, SectionType } from '../elf/constants.ts';
import type { ElfFile } from '../elf/reader.ts';
import { boundaryOf, defineBoundaries, PUBLIC_BOUNDARIES } from './boundaries.ts';
import { DynamicTables } from './dynamic.ts';
import { writeImage } from './image.ts';
import { Layout } from './layout.ts';
import type { SharedLibrary } from './libraries.ts';
import { Chunk, EXECUTABLE, type LinkSymbol, SymbolState } from './model.ts';
import type { LinkOptions } from './options.ts';
import { References } from './references.ts';
import { type LibraryInput, Resolver } from './resolver.ts';
import type { LinkRules } from './rules.ts';
import { UnwindTables } from './unwinding.ts';

const ENTRY = '_start';

export function link(rules: LinkRules, objects: readonly ElfFile[], libraries: readonly LibraryInput[], options: LinkOptions): Uint8Array {
  const { shared, isStatic, address } = options;
  if (address !== undefined && !(Number.isSafeInteger(address) && address >= 0 && address % rules.pageSize === 0)) {
    throw new CompileError(`the load address must be a multiple of ${rules.pageSize}`);
  }
  const resolver = new Resolver(rules);
  const { chunks, globals } = resolver;
  for (const object of objects) resolver.addObject(object);
  const entry = shared ? undefined : findEntry(rules, resolver, options);
  const needed = resolver.search(libraries, (name) => boundaryOf(name, chunks) !== undefined);
  if (isStatic && needed.length > 0) throw new CompileError(`a static executable cannot use '${needed[0].file.source.name}'`);
  if (entry && !entry.chunk) throw new CompileError(`undefined symbol '${ENTRY}', where the program starts`);
  if (!shared) for (const name of PUBLIC_BOUNDARIES) if (needed.some(({ imports }) => imports.has(name))) resolver.global(name);
  const placeBoundaries = defineBoundaries(globals.values(), chunks, shared ?? false);
  for (const symbol of globals.values()) decideScope(symbol, options, needed);

  const unwinding = new UnwindTables(chunks);
  const references = new References(rules, options, resolver);
  references.scan();
  const dynamic = isStatic ? undefined : new DynamicTables(rules, options, resolver, references, needed);
  const layout = new Layout(chunks, address ?? 0, rules.pageSize);
  placeBoundaries(layout);
  references.place(layout);
  unwinding.finish();
  dynamic?.finish(layout);

  const all = [...resolver.objects];
  const { flags = 0, osAbi = 0, abiVersion = 0 } = all.find((object) => object.osAbi !== 0) ?? all[0] ?? {};
  const type = address === undefined ? FileType.Shared : FileType.Executable;
  const listed = [...globals.values()].filter((symbol) => symbol.chunk || symbol.state === SymbolState.Absolute || symbol.dynamicIndex > 0);
  const header = { type, machine: rules.machine, flags, osAbi, abiVersion, entry: entry?.address ?? 0 };
  const image = writeImage(header, layout, resolver.locals.concat(listed));
  references.apply(new DataView(image.buffer, image.byteOffset, image.length));
  return image;
}

function findEntry({ system, name }: LinkRules, resolver: Resolver, { startsWith }: LinkOptions): LinkSymbol {
  if (!system) throw new CompileError(`${name} has no executables; link with -shared`);
  const entry = resolver.require(ENTRY);
  if (entry.chunk || startsWith === undefined) return entry;
  const chunk = new Chunk('.text', SectionType.ProgramBits, EXECUTABLE, 16).fill(Uint8Array.from(system.entry.bytes));
  chunk.refer(system.entry, 0, resolver.require(startsWith));
  resolver.chunks.push(chunk);
  return Object.assign(entry.define(chunk, 0), { type: ElfSymbolType.Function, size: chunk.size });
}

function decideScope(symbol: LinkSymbol, options: LinkOptions, needed: readonly SharedLibrary[]): void {
  const { name, state } = symbol;
  const isDefault = symbol.visibility === ElfVisibility.Default;
  if (options.isStatic || symbol.isHidden) return;
  if (state === SymbolState.Imported) symbol.isPreemptible = true;
  else if (state === SymbolState.Undefined)
    symbol.isPreemptible = isDefault && (symbol.binding === ElfBinding.Weak || !!options.allowsUndefined);
  else if (options.shared) {
    symbol.isExported = true;
    symbol.isPreemptible = isDefault && !options.bindsLocally;
  } else symbol.isExported = !!options.exportsAll || needed.some(({ imports, exports }) => imports.has(name) || exports.has(name));
}
