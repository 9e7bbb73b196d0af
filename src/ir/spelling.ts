/** In double quotes, with `\XX` for each byte that is not plain ASCII. `text` has one character for each byte. */
export function quoted(text: string): string {
  return `"${text.replace(/[^ !#-[\]-~]/g, (char) => `\\${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`)}"`;
}
