import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** The text of one CommonJS module that holds `entry`, whose imports start from the project's root, and all that it needs. */
export async function bundle(entry, options = {}) {
  const { outputFiles } = await build({
    stdin: { contents: entry, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    banner: { js: "'use strict';" },
    // Folds constants, and keeps the names and lines that profiles and stack traces show.
    minifySyntax: true,
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}
