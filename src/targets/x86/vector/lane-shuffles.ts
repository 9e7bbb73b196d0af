/** Plans for shuffles of whole doublewords and words, which SSE2 does with immediates. */

import { times } from '../../../support/arrays.ts';
import { X86 } from '../generated/instructions.ts';
import { agrees, Lane, lanesRead, type Mask, only, selector } from './masks.ts';
import { cheapest, type Step, step } from './steps.ts';

/** At most two instructions, since shufps takes any two lanes of its first source and then any two of its second. */
export function dwordShuffle(lanes: Mask, a: Step, b: Step): Step {
  const input = (lane: number): Step => (lane < 4 ? a : b);
  const halves = [lanesRead(lanes.slice(0, 2)), lanesRead(lanes.slice(2))];
  const isMixed = (half: Mask): boolean => half.length === 2 && half[0] >> 2 !== half[1] >> 2;
  if (!halves.some(isMixed)) return step(X86.SHUFPSrri, [input(halves[0][0] ?? 0), input(halves[1][0] ?? 0)], selector(lanes));

  const [fromA, fromB] = [0, 1].map((which) => lanesRead(lanes).filter((lane) => lane >> 2 === which));
  if (fromA.length <= 2 && fromB.length <= 2) {
    const gathered = [fromA[0], fromA[1] ?? Lane.Undefined, fromB[0], fromB[1] ?? Lane.Undefined];
    const both = step(X86.SHUFPSrri, [a, b], selector(gathered));
    return step(X86.PSHUFDri, [both], selector(lanes.map((lane) => (lane < 0 ? lane : gathered.indexOf(lane)))));
  }
  // Three lanes come from one input, so only one half is mixed.
  const [first, second, third, fourth] = lanes;
  const pair = (x: number, y: number): Step => step(X86.SHUFPSrri, [input(x), input(y)], selector([x, x, y, y]));
  if (isMixed(halves[0])) return step(X86.SHUFPSrri, [pair(first, second), input(third)], selector([0, 2, third, fourth]));
  return step(X86.SHUFPSrri, [input(first), pair(third, fourth)], selector([first, second, 0, 2]));
}

/** Where no word leaves its half. */
export function halvesApart(words: Mask, a: Step): Step | undefined {
  if (!words.every((word, at) => word < 0 || word >> 2 === at >> 2)) return undefined;
  const within = (value: Step, opcode: X86, lanes: Mask): Step =>
    lanes.every((lane, at) => lane < 0 || lane % 4 === at) ? value : step(opcode, [value], selector(lanes));
  return within(within(a, X86.PSHUFLWri, words.slice(0, 4)), X86.PSHUFHWri, words.slice(4));
}

/** Any shuffle of one input's words: pairs them up within their halves, moves the pairs across, and orders each half. */
export function wordShuffle(words: Mask, a: Step): Step {
  const wanted = [lanesRead(words.slice(0, 4)), lanesRead(words.slice(4))];
  const asTheyAre = times(8, (at) => at);
  const direct = viaDwords(words, wanted, asTheyAre, a);
  if (direct && direct.cost - a.cost <= 4) return direct;
  const choices = [pairedAsInResult(words), pairedByDestination(wanted)];
  const plans = [direct, ...choices.map((paired) => paired && viaDwords(words, wanted, paired, a))];
  if (plans.some((plan) => plan)) return cheapest(...plans);
  // A half of the result wants three words from one half of the input, and one from the other.
  const isLone = (word: number, at: number): boolean =>
    word >= 0 && wanted[at >> 2].filter((other) => other >> 2 === word >> 2).length === 1;
  const lone = words.findIndex(isLone);
  const at = lone >= 0 ? lone : words.findIndex((word) => word >= 0);
  return insertWord(
    wordShuffle(
      only(words, (_, index) => index !== at),
      a,
    ),
    at,
    a,
    words[at],
  );
}

/** `paired` is an order of the words that keeps each in its half. Undefined if a half of the result then needs three pairs. */
function viaDwords(words: Mask, wanted: readonly Mask[], paired: Mask, a: Step): Step | undefined {
  // As sets of words, with a bit for each.
  const pairs = times(4, (dword) => wordSet([paired[2 * dword], paired[2 * dword + 1]]));
  const dwords: number[] = [];
  for (const half of [0, 1]) {
    const needed = wordSet(wanted[half]);
    const results = words.slice(4 * half, 4 * half + 4);
    let chosen = -1;
    for (let both = 0; both < 16; both++) {
      if (needed & ~(pairs[both & 3] | pairs[both >> 2])) continue;
      // Prefers the pairs that are already in their final order.
      const isFinal = agrees(results, (at) => paired[2 * (at < 2 ? both & 3 : both >> 2) + (at & 1)]);
      if (isFinal || chosen < 0) chosen = both;
      if (isFinal) break;
    }
    if (chosen < 0) return undefined;
    dwords.push(chosen & 3, chosen >> 2);
  }
  const moved = times(8, (at) => paired[2 * dwords[at >> 1] + (at & 1)]);
  const rest = words.map((word, at) => (word < 0 ? word : moved[at] === word ? at : moved.indexOf(word, at & 4)));
  return halvesApart(rest, step(X86.PSHUFDri, [halvesApart(paired, a) as Step], selector(dwords)));
}

function wordSet(words: Mask): number {
  return words.reduce((set, word) => (word < 0 ? set : set | (1 << word)), 0);
}

/** The result's own pairs, if each comes from one half, and no half gives more than two. */
function pairedAsInResult(words: Mask): Mask | undefined {
  const paired = new Array<number>(8).fill(Lane.Undefined);
  for (let at = 0; at < 8; at += 2) {
    const pair = [words[at], words[at + 1]];
    const read = lanesRead(pair);
    if (read.length === 0) continue;
    const half = read[0] & 4;
    const fits = (slot: number): boolean =>
      pair.every((word, index) => word < 0 || paired[slot + index] < 0 || paired[slot + index] === word);
    const slot = [half, half + 2].find(fits);
    if (slot === undefined || read.some((word) => (word & 4) !== half)) return undefined;
    for (const index of [0, 1]) if (pair[index] >= 0) paired[slot + index] = pair[index];
  }
  return paired;
}

/** Keeps together the words that go to the same half of the result. */
function pairedByDestination(wanted: readonly Mask[]): Mask {
  return [0, 1].flatMap((half) => {
    const [fewer, more] = wanted.map((words) => words.filter((word) => word >> 2 === half)).sort((x, y) => x.length - y.length);
    const order = more.length <= 2 ? [fewer[0], fewer[1], ...more] : [...new Set([...fewer, ...more])];
    return times(4, (at) => order[at] ?? Lane.Undefined);
  });
}

export function insertWord(into: Step, at: number, from: Step, word: number): Step {
  return step(X86.PINSRWrri, [into, step(X86.PEXTRWrri, [from], word, 3)], at, 3);
}
