/** TableGen sees text as the bytes of UTF-8, whose order above U+FFFF is not JavaScript's own. */
import { fromByteString, toByteString } from '../../support/byte-strings.ts';

/** Undefined if the bytes, one to a character, are not UTF-8. */
export function decoded(bytes: string): string | undefined {
  const text = fromByteString(bytes);
  return !text.includes('\ufffd') || toByteString(text) === bytes ? text : undefined;
}

export function compareText(a: string, b: string): number {
  return a === b ? 0 : toByteString(a) < toByteString(b) ? -1 : 1;
}

export function sorted(names: Iterable<string>): string[] {
  const all = [...names].sort();
  return /[\ud800-\udfff]/.test(all.join('')) ? all.sort(compareText) : all;
}

/** Where both names have digits, the longer run of digits is the greater. */
export function compareNumerically(left: string, right: string): number {
  const [a, b] = [toByteString(left), toByteString(right)];
  for (let at = 0; at < a.length && at < b.length; at++) {
    const [endA, endB] = [endOfDigits(a, at), endOfDigits(b, at)];
    if (endA > at && endB > at && endA !== endB) return endA - endB;
    if (a[at] !== b[at]) return a.charCodeAt(at) - b.charCodeAt(at);
  }
  return a.length - b.length;
}

function endOfDigits(text: string, start: number): number {
  let end = start;
  while (text[end] >= '0' && text[end] <= '9') end++;
  return end;
}
