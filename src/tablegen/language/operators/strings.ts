/** Operators on strings. Lengths and positions count the bytes of UTF-8. */
import { fromByteString, toByteString } from '../../../support/byte-strings.ts';
import { fail, Operator } from '../operation.ts';
import { printRecord } from '../print.ts';
import { STRING } from '../types.ts';
import { asInt, DefValue, FALSE, IntValue, intValue, ListValue, StringValue, TRUE, type Value, VarValue } from '../values.ts';

export const STRING_CONCAT = new Operator('strconcat', 2, (a, b) => {
  return a instanceof StringValue && b instanceof StringValue ? new StringValue(a.value + b.value, a.isCode || b.isCode) : undefined;
});

/** Only the letters of ASCII change. */
function changeCase(name: string, change: (text: string) => string): Operator {
  return new Operator(name, 1, (text) =>
    text instanceof StringValue
      ? new StringValue(/[^ -~]/.test(text.value) ? text.value.replace(/[ -~]+/g, change) : change(text.value))
      : undefined,
  );
}

export const TO_LOWER = changeCase('tolower', (text) => text.toLowerCase());
export const TO_UPPER = changeCase('toupper', (text) => text.toUpperCase());

function checkStart(start: IntValue, bytes: string): number {
  return start.value >= 0 && start.value <= bytes.length ? start.value : fail(`the position ${start} is outside 0 to ${bytes.length}`);
}

export const SUBSTR = new Operator('substr', 3, (text, start, length) => {
  if (!(text instanceof StringValue && start instanceof IntValue && length instanceof IntValue)) return undefined;
  if (length.value < 0) fail(`the length ${length} is negative`);
  const bytes = toByteString(text.value);
  const part = bytes.slice(checkStart(start, bytes), start.value + length.value);
  return new StringValue(fromByteString(part), text.isCode);
});

export const FIND = new Operator('find', 3, (text, wanted, start) => {
  if (!(text instanceof StringValue && wanted instanceof StringValue && start instanceof IntValue)) return undefined;
  const bytes = toByteString(text.value);
  return intValue(bytes.indexOf(toByteString(wanted.value), checkStart(start, bytes)));
});

export const SUBST = new Operator('subst', 3, (target, replacement, value) => {
  if (target instanceof DefValue && replacement instanceof DefValue && value instanceof DefValue)
    return value === target ? replacement : value;
  // llvm-tblgen treats three variables like three records, and does not wait for their values.
  if (target instanceof VarValue && replacement instanceof VarValue && value instanceof VarValue) {
    return value.name === target.name ? replacement : value;
  }
  if (!(target instanceof StringValue && replacement instanceof StringValue && value instanceof StringValue)) return undefined;
  if (target.value === '') fail('!subst cannot replace the empty string');
  return new StringValue(value.value.split(target.value).join(replacement.value));
});

export const INTERLEAVE = new Operator('interleave', 2, (list, separator) => {
  if (!(list instanceof ListValue && separator instanceof StringValue)) return undefined;
  const parts: string[] = [];
  let isCode = false;
  for (const element of list.elements) {
    const part = element instanceof StringValue ? element.value : asInt(element)?.toString();
    if (part === undefined) return undefined;
    isCode ||= parts.length > 0 && element instanceof StringValue && element.isCode;
    parts.push(part);
  }
  return new StringValue(parts.join(separator.value), isCode);
});

export const REPR = new Operator('repr', 1, (value) => {
  if (!value.concrete) return undefined;
  return new StringValue(value instanceof DefValue ? printRecord(value.record) : value.toString());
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

export const MATCH = new Operator('match', 2, (text, pattern) => {
  if (!(text instanceof StringValue && pattern instanceof StringValue)) return undefined;
  return regularExpression(pattern.value).test(toByteString(text.value)) ? TRUE : FALSE;
});

export function concatenate(a: Value, b: Value): Value {
  return STRING_CONCAT.apply([a, b], STRING);
}
