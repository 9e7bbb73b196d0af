/** Checks what callers in plain JavaScript pass to the library. An option with a wrong name or type would otherwise be ignored. */
import { CompileError } from './diagnostics.ts';

const KINDS = {
  'a string': (value) => typeof value === 'string',
  'a number': (value) => typeof value === 'number',
  'a whole number': (value) => Number.isSafeInteger(value) && (value as number) >= 0,
  'a boolean': (value) => typeof value === 'boolean',
  'a function': (value) => typeof value === 'function',
  'an object': (value) => typeof value === 'object' && value !== null,
  'a plain object': (value) => Object.prototype.toString.call(value) === '[object Object]',
  'a Map': (value) => value instanceof Map,
  'an array': Array.isArray,
  'an array of strings': (value) => Array.isArray(value) && value.every((each) => typeof each === 'string'),
  'checked later': () => true,
} satisfies Record<string, (value: unknown) => boolean>;

/** What each option holds. */
export type OptionKinds<Options> = Readonly<Record<keyof Options, keyof typeof KINDS>>;

export function checkOptions<Options extends object>(options: Options, kinds: OptionKinds<NoInfer<Options>>): Options {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new CompileError(`expected an object of options, which are ${Object.keys(kinds).join(', ')}`);
  for (const name of Object.keys(options) as (keyof Options & string)[]) {
    if (!Object.hasOwn(kinds, name)) throw new CompileError(`unknown option '${name}'; the choices are ${Object.keys(kinds).join(', ')}`);
    if (options[name] !== undefined && !KINDS[kinds[name]](options[name])) throw new CompileError(`${name} must be ${kinds[name]}`);
  }
  return options;
}

export function checkArray<T>(items: readonly T[], what: string): readonly T[] {
  if (!Array.isArray(items)) throw new CompileError(`${what} must be an array`);
  return items;
}
