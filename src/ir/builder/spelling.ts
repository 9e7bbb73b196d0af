/** Names and strings as IR text, so that whatever they hold stays data. */
import { byteString } from '../../support/byte-strings.ts';
import { quoted } from '../spelling.ts';
import { demand } from './context.ts';

const PLAIN_NAME = /^[A-Za-z_.][\w.$-]*$/;

export function utf8(text: string): Uint8Array {
  demand(typeof text === 'string', `expected a string, not ${typeof text}`);
  return new TextEncoder().encode(text);
}

export function quote(text: string): string {
  return quoted(byteString(utf8(text)));
}

/** A name as it follows `%` or `@`. */
export function spellName(name: string): string {
  demand(typeof name === 'string' && name !== '' && !name.includes('\0'), 'a name is a string that is not empty and has no zero byte');
  if (PLAIN_NAME.test(name)) return name;
  demand(!/\p{Surrogate}/u.test(name), 'a name cannot hold half of a surrogate pair');
  return quote(name);
}

/** Gives each value and block of a function a name of its own, by adding a number where one is taken. */
export class LocalNames {
  /** For each name in use: the last number that was added to it. */
  private readonly taken = new Map<string, number>();

  claim(wanted: string): string {
    let name = spellName(wanted);
    for (let suffix = this.taken.get(name); suffix !== undefined && this.taken.has(name); ) {
      this.taken.set(spellName(wanted), ++suffix);
      name = spellName(`${wanted}.${suffix}`);
    }
    this.taken.set(name, 0);
    return name;
  }
}
