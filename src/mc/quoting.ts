/** Names and strings as assembly text, so that whatever they hold stays data. They have one character for each byte. */

const PLAIN_NAME = /^[A-Za-z_.][\w.$]*$/;

/** Assemblers agree on no spelling for control characters. Even in quotes they read '.' as a place, '%x' as a register and '.Lx' as local. */
export function isSpellableSymbol(name: string, isLocal: boolean, isMachO: boolean): boolean {
  return !/[^ -~\x80-\xff]|^%|^\.$/.test(name) && (isMachO ? !/^(L|ltmp\d)/.test(name) : isLocal || !name.startsWith('.L'));
}

/** Assemblers disagree on escapes in the names of sections and groups. */
export function isSpellableSection(name: string): boolean {
  return !/[^ -~\x80-\xff]|["\\]/.test(name);
}

export function quoteName(name: string): string {
  return PLAIN_NAME.test(name) ? name : `"${name.replace(/["\\]/g, '\\$&')}"`;
}

export function quoteString(text: string): string {
  return `"${text.replace(/[^ -~]|["\\]/g, escapeCharacter)}"`;
}

function escapeCharacter(character: string): string {
  if (character === '\n') return '\\n';
  return character === '"' || character === '\\' ? `\\${character}` : `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
}
