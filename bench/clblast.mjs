// CLBlast's OpenCL programs, which Debian's libclblast1 holds as plain strings, and a launch on random numbers for each kernel.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from './commands.mjs';
import { cachedFolder } from './corpus.mjs';

export const LIBRARY = ['x86_64', 'aarch64'].map((arch) => `/usr/lib/${arch}-linux-gnu/libclblast.so.1`).find(existsSync);
const BUILTINS = fileURLToPath(new URL('programs/opencl.h', import.meta.url));

const VECTOR = 'R 3 2';
const MATRIX = 'R 5 64';
const level1 = (kernel, args) => [kernel, '256', '64', args];
const tiled = (kernel, args) => [kernel, '48,48', '8,8', args];
const COPY = `37 41 64 3 R 40 45 64 5 R a`;
const WINDOW = '11 13 2 6 13 3 3 1 1 2 1 1 1';
const tripleProducts = (size) =>
  ['Lower', 'Upper'].flatMap((side) => {
    const shape = [`${size / 4},${(size / 16) * 4}`, `${size / 4},4`];
    return [
      [`TripleMatMul${size}Part1${side}`, ...shape, `128 R 0 128 R ${size} 1 128`],
      [`TripleMatMul${size}Part2${side}`, ...shape, `128 R ${size} 1 128`],
    ];
  });

/**
 * By program: the last function of each string that it is made of, and its launches as kernel, grid, block and arguments.
 * An argument is an integer, `a` for a random number, or a buffer: `R` of random numbers, `D` of those with a heavy diagonal,
 * `A` of factors, which are wider than `half`, and `I` of small integers.
 */
const PROGRAMS = {
  xdot: ['XdotEpilogue', level1('Xdot', `1000 ${VECTOR} ${VECTOR} R 0`), ['XdotEpilogue', '64', '64', 'R R 2']],
  xaxpy: [
    'XaxpyBatched',
    level1('Xaxpy', `1000 a ${VECTOR} ${VECTOR}`),
    level1('XaxpyFaster', '200 a R R'),
    level1('XaxpyFastest', '256 a R R'),
    level1('XaxpyBatched', '1000 A R I 2 R I 3'),
  ],
  xswap: ['XswapFast', level1('Xswap', `1000 ${VECTOR} ${VECTOR}`), level1('XswapFast', '256 R R')],
  xscal: ['XscalFast', level1('Xscal', `1000 a ${VECTOR}`), level1('XscalFast', '256 a R')],
  xcopy: ['XcopyFast', level1('Xcopy', `1000 ${VECTOR} ${VECTOR}`), level1('XcopyFast', '256 R R')],
  xnrm2: ['Xnrm2Epilogue', level1('Xnrm2', `1000 ${VECTOR} R`), ['Xnrm2Epilogue', '64', '64', 'D R 2']],
  xasum: ['XasumEpilogue', level1('Xasum', `1000 ${VECTOR} R`), ['XasumEpilogue', '64', '64', 'R R 2']],
  xamax: ['XamaxEpilogue', level1('Xamax', `1000 ${VECTOR} R I`), ['XamaxEpilogue', '64', '64', 'R I I 2']],
  xhad: [
    'XhadFastest',
    level1('Xhad', `1000 a a ${VECTOR} ${VECTOR} ${VECTOR}`),
    level1('XhadFaster', '200 a a R R R'),
    level1('XhadFastest', '256 a a R R R'),
  ],
  xger: ['Xger', ...[0, 1].map((rowMajor) => tiled('Xger', `37 41 a ${VECTOR} ${VECTOR} ${MATRIX} ${rowMajor}`))],
  xher: ['Xher', ...['0 1', '1 0'].map((layout) => tiled('Xher', `37 a ${VECTOR} ${MATRIX} ${layout}`))],
  xher2: ['Xher2', ...['0 1', '1 0'].map((layout) => tiled('Xher2', `37 a ${VECTOR} ${VECTOR} ${MATRIX} ${layout}`))],
  xtrsv: [
    'trsv_backward',
    ...[0, 1].map((rotated) => ['Xgemv', '64', '64', `61 70 a a ${rotated} ${MATRIX} ${VECTOR} ${VECTOR} 0 0 0 0`]),
    ...['XgemvFast', 'XgemvFastRot'].map((kernel) => [kernel, '64', '64', `64 64 a a 0 R 0 64 ${VECTOR} ${VECTOR} 0 0 0 0`]),
    level1('FillVector', '200 2 3 R a'),
    ...['trsv_forward', 'trsv_backward'].flatMap((kernel) =>
      ['0 0', '1 1'].map((form) => [kernel, '32', '32', `29 D 0 64 ${VECTOR} ${VECTOR} ${form} 0`]),
    ),
  ],
  invert: [
    'FillMatrix TripleMatMul64Part2Upper+',
    tiled('FillMatrix', '37 41 64 3 R a'),
    ...['0 0', '1 1', '0 1'].map((form) => ['InvertDiagonalBlock', '48', '16', `45 D 0 64 R 16 ${form}`]),
    ...[16, 32, 64].flatMap(tripleProducts),
  ],
  pad: [
    'HermUpperToSquared',
    ...['Copy', 'Transpose'].flatMap((verb) => [
      tiled(`${verb}MatrixFast`, '48 R R a'),
      tiled(`${verb}PadMatrix`, `${COPY} 0`),
      ...['0 0 0', '1 0 1', '0 1 0'].map((form) => tiled(`${verb}Matrix`, `${COPY} ${form}`)),
    ]),
  ],
  xgemm: ['StoreResults Xgemm', ['Xgemm', '32,24', '8,8', '32 24 40 a a R R R 0 0']],
  xgemm_direct: [
    'XgemmDirectTT',
    ...['NN', 'NT', 'TN', 'TT'].map((form, n) => [
      `XgemmDirect${form}`,
      '24,24',
      '8,8',
      `21 19 27 a a ${MATRIX} ${MATRIX} ${MATRIX} ${n % 2} 0 0`,
    ]),
  ],
  im2col: ['Xim2colKernelNormal', ...['Flip', 'Normal'].map((form) => [`Xim2colKernel${form}`, '16,16', '8,8', `${WINDOW} R 3 R 5`])],
  col2im: [
    'Xcol2imKernelNormal',
    ...['Flip', 'Normal'].map((form) => [`Xcol2imKernel${form}`, '16,24', '8,8', `${WINDOW} 0 0 1 1 1 1 R 3 R 5`]),
  ],
};

/** Each program at each precision, in bits; 3232 and 6464 are complex. */
export function clblastPrograms() {
  if (!LIBRARY) throw new Error('CLBlast is not installed: apt-get install libclblast1');
  const strings = readFileSync(LIBRARY, 'latin1')
    .split('\0')
    .filter((text) => text.length > 300 && /__kernel|#define|INLINE_FUNC/.test(text));
  // Several strings may end alike. The shortest is meant, or with a plus the longest.
  const endingIn = (name) =>
    strings
      .filter((text) => text.match(/(?<=void )\w+(?=\()/g)?.at(-1) === name.replace('+', ''))
      .sort((a, b) => a.length - b.length)
      .at(name.endsWith('+') ? -1 : 0);
  return Object.entries(PROGRAMS).flatMap(([routine, [parts, ...launches]]) =>
    (routine.startsWith('xher') ? [3232, 6464] : [16, 32, 64]).map((precision) => ({
      name: `${routine}-${precision}`,
      precision,
      launches,
      source: ['#define inline static inline', strings[0], ...parts.split(' ').map(endingIn)].join('\n'),
      flags: [`-DPRECISION=${precision}`, '-DUSE_INLINE_KEYWORD', `-DROUTINE_${routine.replace(/^x/, '').toUpperCase()}`],
    })),
  );
}

/** Writes IR for gfx942. `deviceLibraries` is the folder of ROCm's bitcode, to use in place of programs/opencl.h. */
export function compileOpenCl(clang, { source, flags = [] }, output, deviceLibraries) {
  const library = deviceLibraries ? [`--rocm-device-lib-path=${deviceLibraries}`] : ['-nogpulib', '-include', BUILTINS];
  const target = ['--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-cl-std=CL1.2', '-O2', '-w'];
  run([clang, '-x', 'cl', ...target, ...library, ...flags, '-S', '-emit-llvm', '-', '-o', output], { input: source });
  return output;
}

/** The path of a program's IR from the clang of LLVM version `llvm`, which is made once. */
export function clblastIr(program, llvm, deviceLibraries = '') {
  const digest = createHash('sha256')
    .update(readFileSync(BUILTINS))
    .update(JSON.stringify([program.source, program.flags, deviceLibraries]));
  const make = (folder) => compileOpenCl(`clang-${llvm}`, program, join(folder, 'program.ll'), deviceLibraries);
  return join(cachedFolder(`clblast-${program.name}-${llvm}-${digest.digest('hex').slice(0, 8)}`, make), 'program.ll');
}
