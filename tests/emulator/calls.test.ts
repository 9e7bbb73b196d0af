/** Functions from one compiler are called from another's, with random signatures, while some lanes sit the call out. */
import { expect, test } from 'vitest';
import { randomNumbers } from '../../bench/gpu-launch.mjs';
import { emulate } from '../../src/tools/emulator/emulate.ts';
import { COMPILERS, LEVEL, linked, objectFile, SEED } from './support.ts';

const [LANES, SLOT, SIGNATURES, KEPT] = [70, 128, 12, 24];
/** By type: the bytes that hold its value. */
const TYPES = {
  ...{ i8: 1, i16: 2, i24: 3, i32: 4, i64: 8, i128: 16, half: 2, bfloat: 2, float: 4, double: 8, ptr: 8, 'ptr addrspace(3)': 4 },
  ...{ '<2 x i8>': 2, '<4 x i8>': 4, '<2 x i16>': 4, '<3 x i16>': 6, '<3 x half>': 6, '<8 x half>': 16, '<3 x float>': 12 },
  ...{ '<2 x i64>': 16, '<16 x i32>': 64, '<32 x float>': 128, '{ i32, half }': 6, '[5 x i32]': 20, '{ double, [30 x i32] }': 128 },
};
const GLOBAL = 'ptr addrspace(1)';
const PRIVATE = 'ptr addrspace(5)';
const range = (length) => Array.from({ length }, (_, i) => i);
const clobbers = (letter, first, count) => range(count).map((i) => `~{${letter}${first + i}}`);
const CLOBBERED = [...clobbers('v', 36, 24), ...clobbers('s', 34, 24)];
const OVERWRITE = `call void asm sideeffect "${CLOBBERED.map((name) => `${name[2]}_mov_b32 ${name.slice(2, -1)}, 0`).join('\\0A')}", "${CLOBBERED}"()`;

function signature(seed) {
  const random = randomNumbers(seed);
  const pick = (choices) => choices[Math.floor(Math.abs(random()) * choices.length)];
  const parameters = range(pick([1, 3, 6, 14])).map((index) => {
    const type = pick(Object.keys(TYPES));
    const extensions = /^i(8|16)$/.test(type) ? ['signext', 'zeroext'] : [];
    // LLVM 19 and 22 agree on only four scalar registers.
    const inRegisters = index < 2 && TYPES[type] <= 4 && type !== '<4 x i8>' ? ['inreg'] : [];
    return { type, attribute: pick(['', '', '', 'byval', ...extensions, ...inRegisters]) };
  });
  return { name: `f${seed}`, parameters, result: pick(Object.keys(TYPES)) };
}

const declared = ({ type, attribute }) => (attribute === 'byval' ? `${PRIVATE} byval(${type})` : `${type} ${attribute}`);
const slot = (name, base, index) => `%${name} = getelementptr [${SLOT} x i8], ${GLOBAL} %${base}, i32 ${index}`;
const header = ({ name, parameters, result }) =>
  `${result} @${name}(${[`${GLOBAL} %in`, `${GLOBAL} %out`, ...parameters.map((p, i) => `${declared(p)} %a${i}`)]})`;

/** Stores each argument in its slot, and returns the value in the slot after them. */
function callee(each) {
  const { parameters, result } = each;
  const stores = parameters.map(({ type, attribute }, i) => {
    const value = attribute === 'byval' ? `%v${i} = load ${type}, ${PRIVATE} %a${i}\nstore ${type} %v${i}` : `store ${type} %a${i}`;
    return `${slot(`to${i}`, 'out', i)}\n${value}, ${GLOBAL} %to${i}\n`;
  });
  return `define hidden ${header(each)} {
${OVERWRITE}
${parameters.length % 2 ? 'call void @back()' : ''}
${stores.join('')}${slot('from', 'in', parameters.length)}
%r = load ${result}, ${GLOBAL} %from
ret ${result} %r\n}\n`;
}

/** The last slot of each lane holds values that live across the call, half of them uniform. `inreg` arguments are lane 0's. */
function caller(each) {
  const { name, parameters, result } = each;
  const count = parameters.length;
  const loads = parameters.map(({ type, attribute }, i) => {
    const load = `${slot(`from${i}`, attribute === 'inreg' ? 'input' : 'in', i)}\n%v${i} = load ${type}, ${GLOBAL} %from${i}\n`;
    return attribute === 'byval' ? `${load}store ${type} %v${i}, ${PRIVATE} %m${i}\n` : load;
  });
  const word = (name, base, i) => `%${name}${i} = getelementptr i32, ${GLOBAL} %${base}, i32 ${((count + 1) * SLOT) / 4 + i}\n`;
  const keep = (i) => `${word('at', i % 2 ? 'in' : 'input', i)}%l${i} = load i32, ${GLOBAL} %at${i}
${i % 2 ? '' : `%u${i} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %l${i})`}
%k${i} = call i32 asm sideeffect "", ${i % 2 ? `"=v,0"(i32 %l${i})` : `"=s,0"(i32 %u${i})`}\n`;
  return `declare hidden ${header(each)}
define amdgpu_kernel void @call.${name}(${GLOBAL} noalias %input, ${GLOBAL} %output) "amdgpu-flat-work-group-size"="1,128" {
${parameters.map(({ type, attribute }, i) => (attribute === 'byval' ? `%m${i} = alloca ${type}, addrspace(5)\n` : '')).join('')}
%id = call i32 @llvm.amdgcn.workitem.id.x()
%first = mul i32 %id, ${count + 2}
${slot('in', 'input', '%first')}
${slot('out', 'output', '%first')}
${range(KEPT).map(keep).join('')}
%third = urem i32 %id, 3
%calls = icmp ne i32 %third, 1
br i1 %calls, label %call, label %done
call:
${loads.join('')}
%r = call ${result} @${name}(${[`${GLOBAL} %in`, `${GLOBAL} %out`, ...parameters.map((p, i) => `${declared(p)} %${p.attribute === 'byval' ? 'm' : 'v'}${i}`)]})
${slot('to', 'out', count)}
store ${result} %r, ${GLOBAL} %to
br label %done
done:
${range(KEPT)
  .map((i) => `${word('back', 'out', i)}store i32 %k${i}, ${GLOBAL} %back${i}\n`)
  .join('')}
ret void\n}\n`;
}

// A kernel that calls another module gets the registers of the hungriest function in its own.
const BACK = `define hidden void @back() {\n${OVERWRITE}\ncall void asm sideeffect "", "~{v127},~{a63},~{s99}"()\nret void\n}\n`;

const VERSION = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}\n';

function expectedOutput({ parameters, result }, input) {
  const output = new Uint8Array(input.length);
  for (let lane = 0; lane < LANES; lane++) {
    const first = lane * (parameters.length + 2) * SLOT;
    const copy = (offset, bytes, isUniform) => {
      const from = offset + (isUniform ? 0 : first);
      output.set(input.subarray(from, from + bytes), first + offset);
    };
    for (let i = 0; i < KEPT; i++) copy((parameters.length + 1) * SLOT + 4 * i, 4, i % 2 === 0);
    if (lane % 3 === 1) continue;
    for (const [i, { type, attribute }] of [...parameters, { type: result }].entries()) copy(i * SLOT, TYPES[type], attribute === 'inreg');
  }
  return output;
}

const PAIRS = COMPILERS.flatMap((calling) => COMPILERS.map((called) => [calling, called])).filter((pair) => pair.includes('tinsel'));

test.for(PAIRS)('%s calls %s', ([calling, called], context) => {
  const signatures = range(SIGNATURES).map((i) => signature(SEED * SIGNATURES + i));
  const callers = objectFile(context, calling, VERSION + BACK + signatures.map(caller).join(''), [LEVEL]);
  const callees = objectFile(context, called, `${VERSION}declare hidden void @back()\n${signatures.map(callee).join('')}`, [LEVEL]);
  const bytes = linked([callers, callees]);
  for (const each of signatures) {
    // No byte makes a NaN, which a compiler may change.
    const input = new Uint8Array(LANES * (each.parameters.length + 2) * SLOT).map((_, i) => (Math.imul(i, i + 77) >>> 5) & 0xbf);
    const output = new Uint8Array(input.length);
    emulate({ name: 'calls', bytes }, { kernel: `call.${each.name}`, grid: [LANES], block: [LANES], args: [input, output] });
    const expected = expectedOutput(each, input);
    const wrong = output.findIndex((byte, i) => byte !== expected[i]);
    expect(wrong, `slot ${Math.floor(wrong / SLOT) % (each.parameters.length + 2)} of ${header(each)}`).toBe(-1);
  }
});
