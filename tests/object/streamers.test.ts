import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ElfFormat } from '../../src/mc/formats/elf.ts';
import { McInst } from '../../src/mc/inst.ts';
import { ObjectStreamer } from '../../src/mc/object-streamer.ts';
import { SymbolKind, SymbolTable } from '../../src/mc/symbols.ts';
import { TextStreamer } from '../../src/mc/text-streamer.ts';
import { RowFlag } from '../../src/object/dwarf/lines.ts';
import { Cfi } from '../../src/object/frames.ts';
import { SectionKind } from '../../src/object/sections.ts';
import { X86 } from '../../src/targets/x86/generated/instructions.ts';
import { X86Backend } from '../../src/targets/x86/mc/backend.ts';
import { mustRun, requireTool, scratchFile } from '../support/tools.ts';

const TRAP = 0xcc;

function open(Streamer, is64Bit = true) {
  const symbols = new SymbolTable();
  const backend = new X86Backend(is64Bit);
  const format = new ElfFormat(symbols, backend, '');
  const out = new Streamer(symbols, backend, format);
  const text = format.section({ kind: SectionKind.Text });
  out.switchSection(text);
  const defined = (name) => Object.assign(symbols.named(name), { isDefinition: true, kind: SymbolKind.Function });
  return { out, symbols, format, text, defined };
}

/** Lays out blocks of traps that each end in a branch, and checks by decoding that every branch arrives. Gives the branches' sizes. */
function layOut(blocks) {
  const { out, text, defined } = open(ObjectStreamer);
  const marks = blocks.map((_, i) => defined(`b${i}`));
  out.beginFunction(defined('f'), false);
  out.newLabels(blocks.length);
  blocks.forEach(({ traps, target, conditional, alignment = 1 }, i) => {
    if (alignment > 1) out.align(alignment, alignment);
    out.bind(i);
    out.define(marks[i].id);
    out.bytes(new Uint8Array(traps).fill(TRAP), 1);
    out.instruction(conditional ? new McInst().start(X86.JCC).label(target).imm(4) : new McInst().start(X86.JMP).label(target));
  });
  out.endFunction(undefined);
  const code = Buffer.from(text.contents.view());
  return blocks.map(({ traps, target, conditional, alignment = 1 }, i) => {
    const at = marks[i].offset + traps;
    const size = code[at] === (conditional ? 0x74 : 0xeb) ? 2 : conditional ? 6 : 5;
    const arrival = at + size + (size === 2 ? code.readInt8(at + 1) : code.readInt32LE(at + size - 4));
    const intact = code.subarray(at - traps, at).every((byte) => byte === TRAP);
    if (arrival !== marks[target].offset || !intact || marks[i].offset % alignment !== 0) throw new Error(`block ${i} is wrong`);
    return size;
  });
}

test('every branch arrives, whatever lies between', () => {
  const block = fc.record({
    traps: fc.nat(70),
    reach: fc.integer({ min: -6, max: 6 }),
    conditional: fc.boolean(),
    alignment: fc.constantFrom(1, 1, 1, 8, 32),
  });
  const property = fc.property(fc.array(block, { minLength: 1, maxLength: 40, size: 'max' }), (blocks) => {
    layOut(blocks.map((one, i) => ({ ...one, target: Math.max(0, Math.min(blocks.length - 1, i + one.reach)) })));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a branch is short exactly when it reaches', () => {
  const forward = (traps) =>
    layOut([
      { traps: 0, target: 2 },
      { traps: traps - 2, target: 2 },
      { traps: 0, target: 2 },
    ])[0];
  expect([forward(127), forward(128)]).toEqual([2, 5]);
  expect([126, 127].map((traps) => layOut([{ traps, target: 0 }])[0])).toEqual([2, 5]);
});

test('100,000 branches that each push the one before out of reach all become long', () => {
  const count = 100_000;
  const blocks = Array.from({ length: count + 2 }, (_, i) => ({ traps: i === count ? 200 : 61, target: Math.min(i + 3, count + 1) }));
  expect(new Set(layOut(blocks).slice(0, count))).toEqual(new Set([5]));
});

/** Functions with branches, calls, unwind operations and source lines, and a table of their labels. */
function writeSample(Streamer, is64Bit, version) {
  const { out, symbols, format, text, defined } = open(Streamer, is64Bit);
  const numbers = fc.sample(fc.noBias(fc.nat(1 << 20)), { seed: 7, numRuns: 4000 });
  const below = (limit) => numbers.pop() % limit;
  const word = is64Bit ? 8 : 4;
  out.beginLineTable(version, symbols.temporary());
  out.sourceFile({ directory: '/src', name: 'a.c' });
  out.sourceFile({ directory: '/include', name: 'b.h' });
  for (let i = 0; i < 6; i++) {
    out.switchSection(text);
    out.beginFunction(defined(`f${i}`), true);
    out.newLabels(30);
    for (let label = 0; label < 30; label++) {
      out.bind(label);
      out.sourceLine(
        1 + below(2),
        1 + below([5, 40, 9000][below(3)]),
        below(80),
        [RowFlag.None, RowFlag.Statement, RowFlag.PrologueEnd][below(3)],
      );
      out.instruction(new McInst().start(is64Bit ? X86.CALL64pcrel32 : X86.CALLpcrel32).symbol(symbols.named(`g${below(3)}`).id));
      out.cfi([Cfi.DefCfa, Cfi.DefCfaOffset][below(2)], 6, word * below(5000));
      out.cfi([Cfi.Offset, Cfi.Restore, Cfi.DefCfaRegister][below(3)], below(100), word * (below(40) - 30));
      out.bytes(new Uint8Array(below(8) === 0 ? 300 : below(30)).fill(TRAP), 1);
      out.instruction(new McInst().start(X86.JCC).label(below(30)).imm(below(16)));
    }
    out.endFunction(undefined);
    const table = symbols.temporary();
    out.switchSection(format.section({ kind: SectionKind.Data }));
    out.define(table.id);
    out.labelReference(4, below(30), table);
    out.reference(word, symbols.named('g0'), BigInt(below(100) - 50), undefined);
    out.beginSized();
    out.labelDistance(0, 29);
    out.zeros(below(300));
    out.labelReference(word, below(30), undefined);
    out.endSized();
  }
  return out.finish();
}

test.for([
  ['x86_64', 5],
  ['x86_64', 4],
  ['i386', 4],
])('the object is what llvm-mc makes of the text: %s, DWARF %i', ([arch, version], context) => {
  const [mc, objdump, dwarfdump] = ['llvm-mc', 'llvm-objdump', 'llvm-dwarfdump'].map((name) => requireTool(context, name));
  const [text, ours] = [TextStreamer, ObjectStreamer].map((Streamer) =>
    scratchFile('sample', writeSample(Streamer, arch === 'x86_64', version)),
  );
  const theirs = `${text}.o`;
  mustRun([mc, `-triple=${arch}-linux-gnu`, '-filetype=obj', `-dwarf-version=${version}`, text, '-o', theirs]);
  const facts = (object) =>
    [
      ...mustRun([objdump, '-r', '-s', '-j', '.text', '-j', '.data', object]).match(/^ ?[0-9a-f]{4,} .*/gm),
      ...mustRun([dwarfdump, '--eh-frame', object]).match(/^ +0x[0-9a-f]+: CFA.*/gm),
      ...mustRun([dwarfdump, '--debug-line', object]).match(/^0x[0-9a-f]+ (?!.*end_sequence).*/gm),
    ].join('\n');
  expect(facts(ours)).toBe(facts(theirs));
});

test('a file can have more sections than a 16-bit index holds', (context) => {
  const readelf = requireTool(context, 'x86_64-linux-gnu-readelf');
  const { out, format, defined } = open(ObjectStreamer);
  for (let i = 0; i < 66_000; i++) {
    out.switchSection(format.section({ kind: SectionKind.Data, owner: `v${i}` }));
    out.define(defined(`v${i}`).id);
    out.integer(4, i);
  }
  const listing = mustRun([readelf, '-WSs', scratchFile('many.o', out.finish())]);
  for (const i of [0, 65_277, 65_278, 65_519, 65_533, 65_999]) {
    const [, index] = listing.match(new RegExp(`\\[ *(\\d+)\\] \\.data\\.v${i} `));
    expect(listing).toContain(` ${index} v${i}\n`);
  }
});
