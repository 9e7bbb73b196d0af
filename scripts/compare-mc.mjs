// Compares `tinsel mc` with llvm-mc on random encodings: both disassemble the bytes, and then assemble llvm-mc's text.
//
//   node scripts/compare-mc.mjs --triple=aarch64 [--mattr=+lse] [--count=100000] [--seed=1] [--variant=1] [--show=20]
//
// Encodings are drawn until llvm-mc has decoded `count` of them. Those in extensions that Tinsel leaves out are not counted: on x86,
// `OUTSIDE` names them, and elsewhere `--mattr` and `--outside=REGEX` do.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const DEFAULTS = { triple: 'x86_64', mattr: '', count: '100000', seed: '1', variant: '0', show: '20', outside: '', llvm: 'llvm-mc-19' };
const { values: flags } = parseArgs({
  options: Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }])),
});
const isX86 = /^(x86_64|i\d86)/.test(flags.triple);
const TINSEL = [process.execPath, fileURLToPath(new URL('../dist/tinsel.cjs', import.meta.url)), 'mc'];
const BATCH = 20000;

/** AVX-512's masks, AMX, 3DNow!, and the later or single-vendor extensions. */
const OUTSIDE = new RegExp(
  '^(addr\\d+ |rep\\w* |lock )*(\\{vex\\} )?(k[a-z]+ .*k\\d|.*tmm|tile|..tilecfg|p(f|i2f|swapd|avgusb|mulhrw)|v?gf2p8|vpdp|vpmadd52|vsha512|vsm[34]|vbcstne|vcvtne|' +
    'vpermil2|cmp\\w+xadd|a(add|and|or|xor)[lq ]|aes(enc|dec)(wide)?\\d|encodekey|loadiwkey|enqcmd|movdir64b|umonitor|u[rw][dr]msr|' +
    'xstore|xcrypt|xsha|montmul|seam|tdcall|invlpgb|tlbsync|rmp|psmash|pvalidate|senduipi|(cl|st|test)ui|uiret|eret|lkgs|hreset|' +
    'x(sus|res)ldtrk|..msrlist|wrmsrns|pbndkb|pushp|popp|jmpabs)',
);

let state = Number(flags.seed) * 0x9e3779b1 || 1;
function random(limit) {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return Math.floor(((state >>> 0) / 2 ** 32) * limit);
}
const pick = (choices) => choices[random(choices.length)];
const randomBytes = (count) => Array.from({ length: count }, () => random(256));

/** Even odds would seldom reach the longer opcodes, so prefixes and escapes are drawn on their own. */
function x86Bytes() {
  const override = random(8) === 0 ? [pick([0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67])] : [];
  const vvvv = pick([0, 0x78]);
  const rex = flags.triple.startsWith('x') && random(2) ? [0x40 + random(16)] : [];
  const legacy = (...escapes) => [...pick([[], [], [0x66], [0x66], [0xf2], [0xf3]]), ...rex, ...escapes];
  const start = pick([
    () => [],
    () => legacy(),
    () => legacy(0x0f),
    () => legacy(0x0f),
    () => legacy(0x0f, pick([0x38, 0x3a])),
    () => [0xc5, random(256) | vvvv],
    () => [0xc4, (random(8) << 5) | (1 + random(3)), random(256) | vvvv],
    () => [0xc4, (random(8) << 5) | (2 + random(2)), (random(64) << 2) | vvvv | 1],
  ])();
  const bytes = [...override, ...start, ...randomBytes(12)];
  // EVEX and XOP.
  const [first, second] = bytes.slice(override.length + (start.includes(0x0f) ? 0 : start.length));
  return first === 0x62 || (first === 0x8f && second & 0x38) ? x86Bytes() : bytes;
}

function run(tool, more, input) {
  const [command, ...args] = [...tool, `-triple=${flags.triple}`, '-show-encoding', ...more];
  if (flags.mattr) args.push(`-mattr=${flags.mattr}`);
  if (flags.variant !== '0') args.push(`-output-asm-variant=${flags.variant}`);
  const { stdout, error } = spawnSync(command, args, { input, encoding: 'latin1', maxBuffer: 2 ** 30, stdio: ['pipe', 'pipe', 'ignore'] });
  if (error) throw error;
  return stdout;
}

/** The first instruction after each `separator`. */
function firstInstructions(output, separator) {
  return output
    .split(separator)
    .slice(1)
    .map((part) => {
      const [, text, bytes] = /^\s*(\S.*?)\s*(?:#|\/\/|@) encoding: \[(.*)\]/m.exec(part) ?? [];
      return text && { text: text.replace(/\s+/g, ' '), bytes };
    });
}

function disassemble(tool, encodings) {
  // An instruction that random bytes will not give keeps the results apart.
  const marker = isX86
    ? [0xc8, 0x5a, 0x5a, 0x5a]
    : flags.triple.startsWith('aarch64')
      ? [0x41, 0x4b, 0x0b, 0xd4]
      : [0x5a, 0x5a, 0x5a, 0xef];
  const hex = (bytes) => bytes.map((byte) => `0x${byte.toString(16)}`).join();
  const output = run(tool, ['-disassemble'], encodings.map((bytes) => `[${hex(marker)}]\n[${hex(bytes)}]\n`).join(''));
  const results = firstInstructions(output, new RegExp(`^.*encoding: \\[${hex(marker).replace(/0x(\w)\b/g, '0x0$1')}\\]$`, 'm'));
  if (results.length !== encodings.length)
    throw new Error(`${tool.at(-1)} gave ${results.length} results for ${encodings.length} encodings`);
  return results;
}

function assemble(tool, lines) {
  const start = flags.variant === '1' && isX86 ? '.intel_syntax noprefix\n' : '';
  return firstInstructions(run(tool, [], start + lines.map((line, at) => `line${at}:\n${line}\n`).join('')), /^line\d+:/m);
}

function report(title, rows) {
  const show = (result) => (result ? `${result.text} [${result.bytes}]` : 'nothing');
  const misses = rows.filter(({ want, got }) => show(want) !== show(got));
  const byMnemonic = new Map();
  for (const miss of misses) {
    const mnemonic = (miss.want ?? miss.got).text.split(' ')[0];
    byMnemonic.set(mnemonic, { ...miss, count: (byMnemonic.get(mnemonic)?.count ?? 0) + 1 });
  }
  for (const { count, input, want, got } of [...byMnemonic.values()].sort((a, b) => b.count - a.count).slice(0, Number(flags.show)))
    console.log(`${String(count).padStart(5)} like ${input}: ${show(got)}, want ${show(want)}`);
  const share = 100 * (1 - misses.length / rows.length);
  console.log(`${flags.triple} ${title}: ${share.toFixed(2)}% of ${rows.length} agree`);
  if (share < 99) process.exitCode = 1;
}

const isOutside = (text) => (isX86 && OUTSIDE.test(text)) || (flags.outside !== '' && new RegExp(flags.outside).test(text));
const decoded = [];
while (decoded.length < Number(flags.count)) {
  const encodings = Array.from({ length: BATCH }, () => (isX86 ? x86Bytes() : randomBytes(4)));
  for (const [at, want] of disassemble([flags.llvm], encodings).entries())
    if (want && !isOutside(want.text)) decoded.push({ bytes: encodings[at], want });
}
decoded.length = Number(flags.count);

const ours = disassemble(
  TINSEL,
  decoded.map(({ bytes }) => bytes),
);
report(
  'disassembling',
  decoded.map(({ bytes, want }, at) => ({ input: Buffer.from(bytes).toString('hex'), want, got: ours[at] })),
);
const lines = decoded.map(({ want }) => want.text);
const [wanted, assembled] = [[flags.llvm], TINSEL].map((tool) => assemble(tool, lines));
report(
  'assembling',
  lines.map((input, at) => ({ input, want: wanted[at], got: assembled[at] })).filter(({ want }) => want),
);
