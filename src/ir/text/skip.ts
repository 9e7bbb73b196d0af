/** Finds the end of a bracketed piece of text without reading its tokens. Brackets in strings and comments do not count. */
import type { Source } from '../../support/diagnostics.ts';

export const enum Char {
  Newline = 10,
  Return = 13,
  Space = 32,
  Bang = 33,
  Quote = 34,
  Hash = 35,
  Dollar = 36,
  LeftParen = 40,
  RightParen = 41,
  Star = 42,
  Plus = 43,
  Minus = 45,
  Slash = 47,
  Zero = 48,
  Colon = 58,
  Semicolon = 59,
  Equals = 61,
  At = 64,
  Backslash = 92,
  Underscore = 95,
  LowerA = 97,
  LowerD = 100,
  LeftBrace = 123,
  RightBrace = 125,
}

/** By byte: whether it can start or end a group, a string or a comment. */
const MATTERS = new Uint8Array(256);
for (const character of '(){}";/') MATTERS[character.charCodeAt(0)] = 1;

/** Where the line that holds `offset` ends. The text ends in a newline. */
export function skipLine(bytes: Uint8Array, offset: number): number {
  let at = offset;
  for (let byte = bytes[at]; byte !== Char.Newline && byte !== Char.Return; ) byte = bytes[++at];
  return at;
}

/** The offset just after the first group in parentheses or braces from `offset` on, or -1 if it never closes. */
export function skipGroup(bytes: Uint8Array, offset: number): number {
  const length = bytes.length;
  let depth = 0;
  for (let at = offset; at < length; at++) {
    const byte = bytes[at];
    if (MATTERS[byte] === 0) continue;
    if (byte === Char.LeftParen || byte === Char.LeftBrace) depth++;
    else if (byte === Char.RightParen || byte === Char.RightBrace) {
      if (--depth <= 0) return depth === 0 ? at + 1 : -1;
    } else if (byte === Char.Quote) {
      for (at++; at < length && bytes[at] !== Char.Quote; ) at++;
    } else if (byte === Char.Semicolon) at = skipLine(bytes, at);
    else if (byte === Char.Slash && bytes[at + 1] === Char.Star) at = blockCommentEnd(bytes, at) - 1;
  }
  return -1;
}

/** The offset just after the C-style comment at `offset`, or beyond the text if it never closes. */
export function blockCommentEnd(bytes: Uint8Array, offset: number): number {
  let at = offset + 3;
  while (at < bytes.length && (bytes[at] !== Char.Slash || bytes[at - 1] !== Char.Star)) at++;
  return at + 1;
}

const LANDMARKS = [Char.RightBrace, Char.LeftBrace, Char.Quote, Char.Slash];

/**
 * Skips function bodies, which are most of a file. Braces, quotes and slashes are rare in them, so it leaps between those with the
 * runtime's own search, and looks back along the line for a semicolon to tell whether it has landed in a comment.
 */
export class BodySkipper {
  /** Where each of `LANDMARKS` comes next, or the text's length. */
  private readonly upcoming = LANDMARKS.map(() => -1);
  private readonly bytes: Uint8Array;
  private readonly searchable: Uint8Array;

  constructor({ bytes, searchable = bytes }: Source) {
    this.bytes = bytes;
    this.searchable = searchable;
  }

  /** The offset just after the brace that closes the one at `offset`, or -1. Offsets must grow from call to call. */
  skip(offset: number): number {
    const bytes = this.bytes;
    let depth = 1;
    for (let from = offset + 1; depth > 0; ) {
      const at = this.nextLandmark(from);
      if (at >= bytes.length) return -1;
      let back = at - 1;
      while (back >= from && bytes[back] !== Char.Newline && bytes[back] !== Char.Return && bytes[back] !== Char.Semicolon) back--;
      const byte = bytes[at];
      if (back >= from && bytes[back] === Char.Semicolon) {
        for (from = at; from < bytes.length && bytes[from] !== Char.Newline && bytes[from] !== Char.Return; ) from++;
      } else if (byte === Char.Quote) from = bytes.indexOf(Char.Quote, at + 1) + 1 || bytes.length;
      else if (byte === Char.Slash) from = bytes[at + 1] === Char.Star ? blockCommentEnd(bytes, at) : at + 1;
      else {
        from = at + 1;
        depth += byte === Char.LeftBrace ? 1 : -1;
        if (depth === 0) return from;
      }
    }
    return -1;
  }

  private nextLandmark(from: number): number {
    const { bytes, upcoming } = this;
    let nearest = bytes.length;
    for (let i = 0; i < upcoming.length; i++) {
      if (upcoming[i] < from) {
        const found = this.searchable.indexOf(LANDMARKS[i], from);
        upcoming[i] = found < 0 ? bytes.length : found;
      }
      if (upcoming[i] < nearest) nearest = upcoming[i];
    }
    return nearest;
  }
}
