import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { runTestFile } from './support/lit.ts';
import { ROOT } from './support/tools.ts';

const FOLDER = join(ROOT, 'tests/files');
const isTest = (file: string) => /\.(ll|mir|td|s|test)$/.test(file) && !/\bInputs\b/.test(file);

for (const file of readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter(isTest).sort()) {
  test(file, (context) => runTestFile(context, join(FOLDER, file)));
}
