/**
 * The matrix instructions: D = A × B + C for one or more blocks, with each matrix spread over the lanes of a wave.
 * They ignore EXEC. Products of `float` and `double` are added in order, each with one rounding; narrower ones all at once.
 */
import { matrixShape } from '../../../targets/amdgpu/hazard-rules.ts';
import { Code } from '../../../targets/amdgpu/mc/codes.ts';
import { Field, type GpuInst } from '../../../targets/amdgpu/mc/inst.ts';
import { unsupported } from '../fault.ts';
import { fromDouble, fromHalf, fromSingle, nearestMultiplyAdd, stickySum, toSingle } from '../floats.ts';
import { ScalarSource } from '../scalar/source.ts';
import { type Action, LANES, type Wave } from '../wave.ts';

/** Gives a word of a source, in one lane. */
type Words = (wave: Wave, word: number, lane: number) => number;
/** Gives one of the values that a lane holds. */
type Element = (words: Words, wave: Wave, item: number, lane: number) => number;

const ELEMENTS: Record<string, Element> = {
  f64: (words, wave, item, lane) => fromDouble(words(wave, 2 * item, lane), words(wave, 2 * item + 1, lane)),
  f32: (words, wave, item, lane) => fromSingle(words(wave, item, lane)),
  i32: (words, wave, item, lane) => words(wave, item, lane),
  f16: (words, wave, item, lane) => fromHalf(words(wave, item >> 1, lane) >> (16 * item)),
  bf16: (words, wave, item, lane) => fromSingle((words(wave, item >> 1, lane) >> (16 * item)) << 16),
  i8: (words, wave, item, lane) => (words(wave, item >> 2, lane) << (24 - 8 * (item & 3))) >> 24,
};

function wordsOf(inst: GpuInst, field: Field, isDouble: boolean): Words {
  const code = inst.fields[field];
  if (code >= Code.Vgpr) return (wave, word, lane) => wave.vector(code + word)[lane];
  const constant = ScalarSource.of(inst, field);
  return (wave, word) => (isDouble && word & 1 ? constant.high(wave) : constant.low(wave));
}

/** The lane that stands in for `lane` in B, under the modifier `blgp`. */
function laneOfB(lane: number, pattern: number): number {
  if (pattern >= 4) return (lane % 16) + 16 * (pattern - 4);
  return pattern === 0 ? lane : pattern === 3 ? (lane + 16) % LANES : (lane % 32) + 32 * (pattern - 1);
}

export function matrixAction(inst: GpuInst): Action {
  const { fields } = inst;
  const { name } = inst.form;
  const { size, depth, blocks, input, output } = matrixShape(name);
  const isDouble = input === 'f64';
  if (!name.startsWith('v_mfma') || !ELEMENTS[input] || (isDouble && blocks > 1)) unsupported(name);
  const [a, b, c] = [Field.Src0, Field.Src1, Field.Src2].map((field) => wordsOf(inst, field, isDouble));
  const [result, broadcast, chosenBlock] = [fields[Field.Vdst], (1 << fields[Field.Cbsz]) - 1, fields[Field.Abid]];
  // For doubles, the modifier's bits negate the sources.
  const pattern = isDouble ? 0 : fields[Field.Blgp];
  const [aSign, bSign, cSign] = [1, 2, 4].map((bit) => (isDouble && fields[Field.Blgp] & bit ? -1 : 1));

  const perLane = (depth * size * blocks) / LANES;
  /** A lane holds this many neighbouring rows of a column of the result. */
  const height = isDouble ? 1 : 4;
  const blocksAcross = Math.ceil((LANES * height) / (size * size));
  const stripsAcross = LANES / blocksAcross / size;
  const strips = size / (height * stripsAcross);
  const items = (blocks * size * size) / LANES;
  const [aValues, bValues] = [new Float64Array(perLane * LANES), new Float64Array(perLane * LANES)];
  const sums = new Float64Array(items * LANES);
  const sumWords = new Int32Array(sums.buffer);
  const at = (block: number, line: number, k: number): number =>
    (k % perLane) * LANES + line + size * (block + blocks * Math.floor(k / perLane));

  function dot(aBlock: number, block: number, row: number, column: number, start: number): number {
    let sum = input === 'f32' || isDouble ? start : -0;
    for (let k = 0; k < depth; k++) {
      const x = aValues[at(aBlock, row, k)];
      const y = bValues[at(block, column, k)];
      if (isDouble) sum = nearestMultiplyAdd(x, y, sum);
      else sum = input === 'f32' ? Math.fround(stickySum(x * y, sum)) : sum + x * y;
    }
    return input === 'f32' || isDouble ? sum : sum + start;
  }

  return (wave) => {
    for (let index = 0; index < aValues.length; index++) {
      aValues[index] = aSign * ELEMENTS[input](a, wave, index >> 6, index % LANES);
      bValues[index] = bSign * ELEMENTS[input](b, wave, index >> 6, laneOfB(index % LANES, pattern));
    }
    for (let block = 0; block < blocks; block++) {
      const aBlock = broadcast === 0 ? block : (block & ~broadcast) | chosenBlock;
      for (let row = 0; row < size; row++) {
        const strip = Math.floor(row / height);
        const item = (row % height) + height * (Math.floor(strip / stripsAcross) + strips * Math.floor(block / blocksAcross));
        const firstLane = size * ((strip % stripsAcross) + stripsAcross * (block % blocksAcross));
        for (let column = 0; column < size; column++) {
          const start = cSign * ELEMENTS[output](c, wave, item, firstLane + column);
          sums[item * LANES + firstLane + column] = dot(aBlock, block, row, column, start);
        }
      }
    }
    for (let index = 0; index < sums.length; index++) {
      const item = index >> 6;
      if (!isDouble) wave.vector(result + item)[index % LANES] = output === 'f32' ? toSingle(sums[index]) : sums[index];
      else for (let word = 0; word < 2; word++) wave.vector(result + 2 * item + word)[index % LANES] = sumWords[2 * index + word];
    }
  };
}
