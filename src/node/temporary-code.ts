/** The system runs and loads only files, so code that is made in memory passes through one. */
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { explainingFailure } from './files.ts';

export const NOT_EXECUTABLE_ADVICE = 'set TMPDIR to a folder that may hold programs';

/** Gives the path of a new file that only this user can read. The caller removes it. */
export function writeTemporaryCode(bytes: Uint8Array): string {
  const folder = tmpdir();
  const path = resolve(folder, `tinsel-${crypto.randomUUID()}`);
  explainingFailure(`cannot write in the temporary folder '${folder}'`, () => {
    try {
      writeFileSync(path, bytes, { flag: 'wx', mode: 0o700 });
    } catch (error) {
      rmSync(path, { force: true });
      throw error;
    }
  });
  return path;
}
