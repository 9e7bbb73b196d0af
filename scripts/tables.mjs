// Turns each target's description, src/targets/NAME/NAME.td, into the files of src/targets/NAME/generated/.
// The target's generate.ts exports `generate(records)`, which gives a Map from file name to text.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import { bundle } from './bundle.mjs';

const TARGETS = 'src/targets';
const readIfPresent = (path) => (existsSync(path) ? readFileSync(path) : undefined);

export function targetNames() {
  return readdirSync(TARGETS).filter((name) => existsSync(`${TARGETS}/${name}/generate.ts`));
}

export function descriptionOf(name) {
  return { path: `${TARGETS}/${name}/${name}.td`, includeDirectories: [`${TARGETS}/${name}`, TARGETS, `${TARGETS}/common`] };
}

/** With `coverageFolder`, each rule adds its number to the file of its target's name there, the first time that it fires. */
export async function generateTables(coverageFolder) {
  for (const name of targetNames()) await generateTarget(name, coverageFolder ? ruleObserver(`${coverageFolder}/${name}`) : '');
}

function ruleObserver(file) {
  return `
def : RuleObserver<[{
// Not an import, since the playground bundles these tables for a browser.
const fs = globalThis.process?.getBuiltinModule('node:fs');
const fired = new Set<number>();
}], [{
  if (!fired.has(rule)) fs?.appendFileSync(${JSON.stringify(file)}, \`\${rule}\\n\`);
  fired.add(rule);
}]>;
`;
}

async function generateTarget(name, appendix) {
  const folder = `${TARGETS}/${name}`;
  const output = `${folder}/generated`;
  const generator = await bundle(`
    export { generate } from './${folder}/generate.ts';
    export { parseTableGen } from './src/tablegen/language/index.ts';`);
  const stamp = hashInputs(generator + appendix, [folder, `${TARGETS}/common`]);
  if (readIfPresent(`${output}/.stamp`)?.toString() === stamp) return;

  const module = { exports: {} };
  compileFunction(generator, ['module', 'require'], { filename: `${name}-generator.js` })(module, createRequire(import.meta.url));
  const { generate, parseTableGen } = module.exports;
  const { path, includeDirectories } = descriptionOf(name);
  const records = parseTableGen({
    source: { name: path, bytes: Buffer.from(readFileSync(path) + appendix) },
    includeDirectories,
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
