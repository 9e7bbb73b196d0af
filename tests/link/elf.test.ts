// The ELF reader, and what it and the linker do with damaged files.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileModule } from '../../src/codegen/compile.ts';
import { readModule } from '../../src/ir/read.ts';
import { DynamicTag, ElfBinding } from '../../src/object/elf/constants.ts';
import { ElfFile } from '../../src/object/elf/reader.ts';
import { SharedLibrary } from '../../src/object/link/libraries.ts';
import { link } from '../../src/object/link/linker.ts';
import { CompileError } from '../../src/support/diagnostics.ts';
import { findTarget } from '../../src/targets/index.ts';
import { x86LinkRules } from '../../src/targets/x86/linking.ts';

const TEXT = `
$f = comdat any
@counter = thread_local global i32 1
@table = global [2 x ptr] [ptr @f, ptr @outside]
declare void @outside()
define weak_odr i32 @f() uwtable comdat { call void @outside()  %v = load i32, ptr @counter  ret i32 %v }`;

function objectFor(triple: string): Uint8Array {
  const target = findTarget(triple);
  const module = readModule({ name: 'a.ll', bytes: new TextEncoder().encode(TEXT) }, () => target.dataLayout);
  const options = { optLevel: 2, relocationModel: 'pic', framePointer: 'none', functionSections: false, dataSections: false } as const;
  return compileModule(module, { target, options, cpu: '', features: '' }, 'obj');
}

const open = (bytes: Uint8Array) => new ElfFile({ name: 'a.o', bytes });
const asLibrary = (bytes: Uint8Array) => link(x86LinkRules(), [open(bytes)], [], { shared: true, allowsUndefined: true, libraryName: 'a' });

test.each([
  ['x86_64-linux-gnu', 8],
  ['i686-linux-gnu', 4],
])('reads an object for %s', (triple, wordBytes) => {
  const file = open(objectFor(triple));
  const symbols = file.symbols();
  expect(file.wordBytes).toBe(wordBytes);
  expect(symbols.find(({ name }) => name === 'table')).toMatchObject({ size: 2 * wordBytes, binding: ElfBinding.Global });
  const [data] = file.relocationTables().filter(({ info }) => file.sectionAt(info).name === '.data');
  expect(file.relocations(data).map(({ offset, symbol }) => [offset, symbols[symbol].name])).toEqual([
    [0, 'f'],
    [wordBytes, 'outside'],
  ]);
  expect(file.groups().map(({ signature, members }) => [symbols[signature].name, members[0].name])).toEqual([['f', '.text.f']]);
});

test('reads a library', () => {
  const file = open(asLibrary(objectFor('x86_64-linux-gnu')));
  const library = new SharedLibrary(file, '');
  expect(file.dynamicStrings(DynamicTag.LibraryName)).toEqual(['a']);
  expect([...library.exports.keys()].sort()).toEqual(['counter', 'f', 'table']);
  expect([...library.imports.keys()].sort()).toEqual(['__tls_get_addr', 'outside']);
});

test('says what is wrong with a file', () => {
  const object = objectFor('x86_64-linux-gnu');
  expect(() => open(new Uint8Array(0))).toThrow('this is not an ELF file');
  expect(() => open(object.subarray(0, 30))).toThrow('the header is cut short');
  expect(() => open(object.subarray(0, -1))).toThrow('the section table runs past the end of the file');
  expect(() => open(object.with(5, 2))).toThrow('big-endian');
});

test('damage gives an error or a result, and never a crash', () => {
  const object = objectFor('x86_64-linux-gnu');
  const uses = [
    [object, asLibrary],
    [asLibrary(object), (bytes: Uint8Array) => new SharedLibrary(open(bytes), '').file.notes()],
  ] as const;
  let refused = 0;
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 1, 4, 9, 0x40, 0x80, 0xff)), { minLength: 1, maxLength: 4 });
  const property = fc.property(fc.constantFrom(...uses), changes, ([original, use], edits) => {
    const bytes = original.slice();
    for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
    try {
      use(bytes);
    } catch (error) {
      expect(error).toBeInstanceOf(CompileError);
      refused++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
  expect(refused).toBeGreaterThan(150);
});
