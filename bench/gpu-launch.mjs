// Runs the launches of clblast.mjs in the emulator, and compares what two builds of a kernel leave in its buffers.

const ELEMENTS = 20000;
/** By bits: how far two results may differ, as a fraction of the larger or of 1. Builds may contract and order sums differently. */
export const TOLERANCE = { 16: 2e-2, 32: 1e-5, 64: 1e-13 };

/** The same numbers between -1 and 1 for the same seed. */
export function randomNumbers(seed) {
  let state = Math.imul(seed, 0x9e3779b9) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state / 2 ** 31 / 1.000001;
  };
}

/** `emulator` has `emulate`, `toHalf` and `fromHalf`. Gives each argument's numbers before and after, and the statistics. */
export function launch(emulator, codeObject, precision, [kernel, grid, block, args], seed) {
  const random = randomNumbers(seed);
  const bits = precision % 100;
  const Real = bits === 64 ? Float64Array : Float32Array;
  const reals = (make) => {
    const values = Real.from({ length: ELEMENTS }, make);
    return bits === 16 ? Uint16Array.from(values, (value) => emulator.toHalf(value)) : values;
  };
  const makers = {
    R: () => reals(random),
    D: () => reals((_, i) => (i % 65 === 0 ? 2 : 0) + random() / 16),
    A: () => Real.from({ length: 256 }, random),
    I: () => Int32Array.from({ length: 256 }, () => 8 * (1 + random())),
    a: () => ({ value: Real.from({ length: precision > 100 ? 2 : 1 }, random) }),
  };
  const passed = args.split(' ').map((word) => makers[word]?.() ?? { value: Int32Array.of(Number(word)) });
  const numbers = () =>
    passed.map((argument) =>
      argument instanceof Uint16Array ? Array.from(argument, emulator.fromHalf) : [...(argument.value ?? argument)],
    );
  const before = numbers();
  const sizes = (text) => text.split(',').map(Number);
  const statistics = emulator.emulate(codeObject, { kernel, grid: sizes(grid), block: sizes(block), args: passed });
  return { before, after: numbers(), ...statistics };
}

/** Throws unless two runs of a launch agree. True if they do so exactly. */
export function compareRuns(actual, expected, precision) {
  if (expected.after.every((values, index) => values.every((value, i) => Object.is(value, expected.before[index][i])))) {
    throw new Error('the launch changes nothing');
  }
  let exact = true;
  expected.after.forEach((values, index) => {
    values.forEach((value, i) => {
      const got = actual.after[index][i];
      if (Object.is(got, value)) return;
      exact = false;
      if (Math.abs(got - value) <= TOLERANCE[precision % 100] * Math.max(1, Math.abs(value))) return;
      throw new Error(`element ${i} of argument ${index + 1} is ${got}, not ${value}`);
    });
  });
  return exact;
}
