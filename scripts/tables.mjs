// Turns each target's description, src/targets/NAME/NAME.td, into the files of src/targets/NAME/generated/.
// The target's generate.ts exports `generate(records)`, which gives a Map from file name to text.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import { bundle } from './bundle.mjs';

const TARGETS = 'src/targets';
const readIfPresent = (path) => (existsSync(path) ? readFileSync(path) : undefined);

export async function generateTables() {
  for (const name of readdirSync(TARGETS)) if (existsSync(`${TARGETS}/${name}/generate.ts`)) await generateTarget(name);
}

async function generateTarget(name) {
  const folder = `${TARGETS}/${name}`;
  const output = `${folder}/generated`;
  const generator = await bundle(`
    export { generate } from './${folder}/generate.ts';
    export { parseTableGen } from './src/tablegen/language/index.ts';`);
  const stamp = hashInputs(generator, [folder, `${TARGETS}/common`]);
  if (readIfPresent(`${output}/.stamp`)?.toString() === stamp) return;

  const module = { exports: {} };
  compileFunction(generator, ['module', 'require'], { filename: `${name}-generator.js` })(module, createRequire(import.meta.url));
  const { generate, parseTableGen } = module.exports;
  const records = parseTableGen({
    source: { name: `${folder}/${name}.td`, bytes: readFileSync(`${folder}/${name}.td`) },
    includeDirectories: [folder, TARGETS, `${TARGETS}/common`],
    readFile: readIfPresent,
    report: (text) => process.stderr.write(text),
  });
  const files = generate(records);
  rmSync(output, { recursive: true, force: true });
  mkdirSync(output);
  for (const [file, text] of files) writeFileSync(`${output}/${file}`, text);
  writeFileSync(`${output}/.stamp`, stamp);
}

/** Changes whenever the generator's code or a description in `folders` does. */
function hashInputs(generator, folders) {
  const hash = createHash('sha256').update(generator);
  const paths = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`));
  for (const path of paths.filter((file) => file.endsWith('.td')).sort()) hash.update(path).update(readFileSync(path));
  return hash.digest('hex');
}
