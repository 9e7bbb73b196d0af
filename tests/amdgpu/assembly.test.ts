import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assembleFile } from '../../src/mc/assembler/file.ts';
import { findAmdgpuAssembler, findAmdgpuDisassembler } from '../../src/targets/amdgpu/assembler.ts';
import { Packer } from '../../src/targets/amdgpu/mc/bits.ts';
import { Catalog } from '../../src/targets/amdgpu/mc/catalog.ts';
import { KERNEL_SETTINGS, KernelDescriptor, readDescriptor } from '../../src/targets/amdgpu/mc/descriptor.ts';
import { findGpu } from '../../src/targets/amdgpu/mc/gpu.ts';
import { metadataNote, metadataText, readMetadata } from '../../src/targets/amdgpu/mc/metadata.ts';
import { requireTool, run } from '../support/tools.ts';

const TRIPLE = 'amdgcn-amd-amdhsa';
const MACHINES = [['gfx900'], ['gfx90a'], ['gfx942'], ['gfx1030'], ['gfx1100'], ['gfx1100', '+wavefrontsize64']];

function assemble(cpu, features, text, fileType = 'asm') {
  const request = {
    target: findAmdgpuAssembler(TRIPLE, cpu, features),
    fileType,
    showEncoding: true,
    definitions: [],
    findFile: () => undefined,
  };
  const { output, errors } = assembleFile({ name: 'in.s', bytes: Buffer.from(text) }, request);
  return { output: Buffer.from(output ?? []), errors: errors.map((error) => error.format()) };
}

const encodingsIn = (listing) =>
  Array.from(listing.matchAll(/encoding: \[(.*)\]/g), ([, bytes]) => Uint8Array.from(bytes.split(','), Number));

function generator(seed) {
  let state = seed;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state;
  };
}

/** Random operands for each form, until some are legal. Sparse bits give small, aligned registers. */
function samples(cpu, features) {
  const gpu = findGpu(cpu, features);
  const [catalog, packer, next] = [new Catalog(gpu), new Packer(gpu), generator(1)];
  const disassembler = findAmdgpuDisassembler(TRIPLE, cpu, features);
  const texts = [];
  const unseen = [];
  for (const form of new Set(catalog.mnemonics().flatMap((name) => catalog.named(name)))) {
    const { fixed, compared } = packer.bitsOf(form);
    let text = '';
    for (let attempt = 0; attempt < 20_000 && text === ''; attempt++) {
      const noise = () => (attempt % 2 ? next() : next() & next());
      const words = Int32Array.from({ length: 5 }, (_, at) =>
        at < fixed.length ? (fixed[at] & compared[at]) | (noise() & ~compared[at]) : noise(),
      );
      text = disassembler.decode(new Uint8Array(words.buffer), 0)?.text ?? '';
    }
    if (text === '') unseen.push(form.mnemonic);
    else texts.push(text);
  }
  return { texts, unseen };
}

describe.each(MACHINES.map(([cpu, features = '']) => ({ cpu, features })))('$cpu $features', ({ cpu, features }) => {
  const disassembler = findAmdgpuDisassembler(TRIPLE, cpu, features);
  let drawn = null;
  const everyForm = () => {
    drawn ??= samples(cpu, features);
    return drawn;
  };
  const expectRoundTrip = (texts) => {
    const { output, errors } = assemble(cpu, features, texts.join('\n'));
    expect(errors.slice(0, 10)).toEqual([]);
    const again = encodingsIn(output.toString()).map((bytes) => disassembler.decode(bytes, 0)?.text);
    expect(texts.flatMap((text, at) => (text === again[at] ? [] : [[text, again[at]]])).slice(0, 10)).toEqual([]);
  };

  test('any bytes decode or are refused, and what is printed assembles to the same', () => {
    const next = generator(7);
    const texts = [];
    for (let count = 0; count < 8000; count++) {
      const bytes = new Uint8Array(Int32Array.from({ length: 5 }, next).buffer, 0, count % 4 ? 20 : (next() >>> 0) % 20);
      const decoded = disassembler.decode(bytes, 0);
      expect(Math.max(decoded?.size ?? 0, disassembler.decode(bytes, 0, 0)?.size ?? 0) <= bytes.length).toBe(true);
      if (decoded) texts.push(decoded.text);
    }
    expect(texts.length).toBeGreaterThan(1000);
    expectRoundTrip(texts);
  });

  test('every form is decoded, and its text assembles to the same', () => {
    expect(everyForm().unseen).toEqual([]);
    expectRoundTrip(everyForm().texts);
  });

  test('every form has the bytes that llvm-mc gives it', (context) => {
    const command = [requireTool(context, 'llvm-mc-19'), `-triple=${TRIPLE}`, `-mcpu=${cpu}`, `-mattr=${features}`, '-show-encoding'];
    const { texts } = everyForm();
    const { stdout, stderr } = run(command, { input: texts.join('\n') });
    const refused = new Set(Array.from(stderr.matchAll(/^<stdin>:(\d+):\d+: error/gm), ([, line]) => texts[line - 1]));
    // LLVM lacks some widths of image operands, and 1 / 2π as a 16-bit integer.
    expect([...refused].filter((text) => !/^image_|_[iu]16.*0\.159/.test(text))).toEqual([]);
    expect(refused.size).toBeLessThan(texts.length / 100);
    const accepted = texts.filter((text) => !refused.has(text));
    const [theirs, ours] = [stdout, assemble(cpu, features, accepted.join('\n')).output.toString()].map(encodingsIn);
    expect(accepted.filter((_, at) => `${theirs[at]}` !== `${ours[at]}`).slice(0, 10)).toEqual([]);
  });
});

test('a descriptor reads back as it was set', () => {
  const gpu = findGpu('gfx942', '');
  const flags = KERNEL_SETTINGS.filter((name) => /^(exception|system_sgpr_workgroup|user_sgpr_(dispatch|queue))/.test(name));
  const property = fc.property(fc.subarray(flags), fc.integer({ min: 1, max: 64 }), fc.nat(2 ** 32 - 1), (chosen, blocks, size) => {
    const descriptor = new KernelDescriptor(gpu)
      .set('next_free_vgpr', blocks * 8)
      .set('next_free_sgpr', 10)
      .set('kernarg_size', size);
    for (const name of chosen) descriptor.set(name, 1);
    expect(readDescriptor(gpu, descriptor.bytes()).directives()).toEqual(descriptor.directives());
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('any name survives as metadata, in text and in the note', () => {
  const names = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('1', 'true', '~', 'a: b', '/*', '\n.end_amdgpu_metadata\n'));
  const property = fc.property(names, (name) => {
    const metadata = { 'amdhsa.version': [1, 2], 'amdhsa.kernels': [], 'amdhsa.printf': [name] };
    const { output, errors } = assemble('gfx942', '', `.amdgpu_metadata\n${metadataText(metadata)}\n.end_amdgpu_metadata\n`, 'obj');
    expect(errors).toEqual([]);
    expect(output.includes(Buffer.from(metadataNote(metadata)))).toBe(true);
    expect(readMetadata(metadataNote(metadata))).toEqual(metadata);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
