/** Operators on strings. Lengths and positions count the bytes of UTF-8. */
import { toByteString } from '../../../support/byte-strings.ts';
import { asInteger, within64Bits } from '../conversions.ts';
import { fail, Operator } from '../operation.ts';
import { printRecord } from '../print.ts';
import { show } from '../show.ts';
import {
  type Integer,
  isCode,
  isDef,
  isInteger,
  isList,
  isVariable,
  itemsOf,
  maskOf,
  nameOf,
  newText,
  recordOf,
  type Term,
  textOf,
} from '../terms.ts';
import { decoded } from '../text.ts';
import { STRING } from '../types.ts';

export const STRING_CONCAT = new Operator('strconcat', 2, (a, b) => {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  return (maskOf(a) | maskOf(b)) === 0 ? concatenateCode(a, b) : undefined;
});

function concatenateCode(a: Term, b: Term): Term | undefined {
  const [first, second] = [textOf(a), textOf(b)];
  return first === undefined || second === undefined ? undefined : newText(first + second, true);
}

/** Only the letters of ASCII change. */
function changeCase(name: string, change: (text: string) => string): Operator {
  return new Operator(name, 1, (operand) => {
    const text = textOf(operand);
    return text && (/[^ -~]/.test(text) ? text.replace(/[ -~]+/g, change) : change(text));
  });
}

export const TO_LOWER = changeCase('tolower', (text) => text.toLowerCase());
export const TO_UPPER = changeCase('toupper', (text) => text.toUpperCase());

function checkStart(start: Integer, bytes: string): number {
  return start >= 0 && start <= bytes.length ? (start as number) : fail(`the position ${start} is outside 0 to ${bytes.length}`);
}

export const SUBSTR = new Operator('substr', 3, (operand, start, length) => {
  const text = textOf(operand);
  if (text === undefined || !isInteger(start) || !isInteger(length)) return undefined;
  if (length < 0) fail(`the length ${length} is negative`);
  const bytes = toByteString(text);
  const from = checkStart(start, bytes);
  const part = decoded(bytes.slice(from, from + Number(length))) ?? fail(`!substr cuts a character of ${show(operand)} in two`);
  return newText(part, isCode(operand));
});

export const FIND = new Operator('find', 3, (a, b, start) => {
  const text = textOf(a);
  const wanted = textOf(b);
  if (text === undefined || wanted === undefined || !isInteger(start)) return undefined;
  const bytes = toByteString(text);
  return bytes.indexOf(toByteString(wanted), checkStart(start, bytes));
});

export const SUBST = new Operator('subst', 3, (target, replacement, value) => {
  if (isDef(target) && isDef(replacement) && isDef(value)) return value === target ? replacement : value;
  // llvm-tblgen treats three variables like three records, and does not wait for their values.
  if (isVariable(target) && isVariable(replacement) && isVariable(value)) return nameOf(value) === nameOf(target) ? replacement : value;
  const from = textOf(target);
  const to = textOf(replacement);
  const text = textOf(value);
  if (from === undefined || to === undefined || text === undefined) return undefined;
  if (from === '') fail('!subst cannot replace the empty string');
  return text.split(from).join(to);
});

export const INTERLEAVE = new Operator('interleave', 2, (list, between) => {
  const separator = textOf(between);
  if (!isList(list) || separator === undefined) return undefined;
  const parts: string[] = [];
  let asCode = false;
  for (const element of itemsOf(list)) {
    const part = textOf(element) ?? asInteger(element);
    if (part === undefined) return undefined;
    asCode ||= parts.length > 0 && isCode(element);
    parts.push(typeof part === 'string' ? part : `${within64Bits(part)}`);
  }
  return newText(parts.join(separator), asCode);
});

export const REPR = new Operator('repr', 1, (value) => {
  if (maskOf(value) !== 0) return undefined;
  return isDef(value) ? printRecord(recordOf(value)) : show(value);
});

// biome-ignore format: a table
const CHARACTER_CLASSES: Readonly<Record<string, string>> = {
  alnum: 'A-Za-z0-9', alpha: 'A-Za-z', blank: ' \\t', cntrl: '\\0-\\x1f\\x7f', digit: '0-9', graph: '!-~', lower: 'a-z', print: ' -~',
  punct: '!-/:-@\\[-`{-~', space: ' \\t-\\r', upper: 'A-Z', xdigit: '0-9A-Fa-f',
};

const WORD_EDGES: Readonly<Record<string, string>> = { '[[:<:]]': '\\b(?=\\w)', '[[:>:]]': '\\b(?!\\w)' };

/** From a POSIX extended expression, where a backslash only quotes, and is an ordinary character between brackets. */
export function regularExpression(posix: string): RegExp {
  const invalid = (): never => fail(`"${posix}" is not a valid regular expression`);
  const translated = toByteString(posix).replace(
    /\\([A-Za-z0])|\\.|\[\[:[<>]:\]\]|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*)\]/gs,
    (whole, letter, negation, members) => {
      if (members === undefined) return letter ?? WORD_EDGES[whole] ?? whole;
      if (/\[([.=]).+\1$/.test(members)) fail(`"${posix}" has a collating element, which is not supported`);
      const spelled = (members as string).replace(/\[:(\w+):\]|[\\\]]/g, (mark, name) =>
        name ? (CHARACTER_CLASSES[name] ?? invalid()) : `\\${mark}`,
      );
      return `[${negation}${spelled}]`;
    },
  );
  try {
    return new RegExp(translated, 's');
  } catch {
    return invalid();
  }
}

export const MATCH = new Operator('match', 2, (a, b) => {
  const [text, pattern] = [textOf(a), textOf(b)];
  return text === undefined || pattern === undefined ? undefined : regularExpression(pattern).test(toByteString(text));
});

export function concatenate(a: Term, b: Term): Term {
  return STRING_CONCAT.apply(STRING, a, b);
}
