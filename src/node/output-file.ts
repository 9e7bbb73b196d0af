/** An output that is written piece by piece. As with `writeOutput`, an earlier file is replaced only when the new one is whole. */
import { chmodSync, closeSync, openSync, renameSync, rmSync } from 'node:fs';
import { explainingFailure, planReplacement, type Replacement, STANDARD_STREAM, writeAll } from './files.ts';

const STANDARD_OUTPUT = 1;
const BUFFERED_CHARACTERS = 1 << 16;

export class OutputFile {
  private readonly replacement: Replacement | undefined;
  private readonly descriptor: number;
  private buffered = '';

  constructor(private readonly path: string) {
    const replacement = path === STANDARD_STREAM ? undefined : this.explaining(() => planReplacement(path));
    this.replacement = replacement;
    this.descriptor =
      path === STANDARD_STREAM
        ? STANDARD_OUTPUT
        : this.explaining(() => openSync(replacement?.temporary ?? path, replacement ? 'wx' : 'a'));
  }

  /** A device or a pipe has a reader waiting, so it gets the text at once. */
  write(text: string): void {
    this.buffered += text;
    if (!this.replacement || this.buffered.length >= BUFFERED_CHARACTERS) this.flush();
  }

  close(): void {
    try {
      this.flush();
      if (!this.replacement) return;
      const { temporary, target, mode } = this.replacement;
      this.explaining(() => {
        if (mode !== undefined) chmodSync(temporary, mode);
        renameSync(temporary, target);
      });
    } finally {
      this.discard();
    }
  }

  discard(): void {
    if (this.descriptor !== STANDARD_OUTPUT) closeSync(this.descriptor);
    if (this.replacement) rmSync(this.replacement.temporary, { force: true });
  }

  private flush(): void {
    const text = this.buffered;
    this.buffered = '';
    this.explaining(() => writeAll(this.descriptor, text));
  }

  private explaining<T>(action: () => T): T {
    return explainingFailure(`cannot write '${this.path}'`, action);
  }
}
