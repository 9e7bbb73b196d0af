/** Arguments to one call must fit on the stack. */
const CHUNK = 8192;

/** A string with one character for each byte. */
export function byteString(bytes: Uint8Array): string {
  if (bytes.length <= CHUNK) return Reflect.apply(String.fromCharCode, undefined, bytes);
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK) text += byteString(bytes.subarray(at, at + CHUNK));
  return text;
}

export function bytesOf(bytes: string): Uint8Array<ArrayBuffer> {
  const array = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) array[i] = bytes.charCodeAt(i);
  return array;
}

/** The bytes of `text` in UTF-8, as such a string. */
export function toByteString(text: string): string {
  return /[^\0-\x7f]/.test(text) ? byteString(new TextEncoder().encode(text)) : text;
}

export function fromByteString(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytesOf(bytes)) : bytes;
}
