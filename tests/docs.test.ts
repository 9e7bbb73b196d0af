// Runs the code samples of the README and the docs. docs/testing.md says how they are marked.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { mustRun, ROOT, requireTool, scratchFolder } from './support/tools.ts';

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []))];
/** Commands that work on a checkout or on the machine, and not with the installed package. */
const FOR_DEVELOPERS = /^(npm |node (bench|scripts)\/|npx vitest |apt-get ).*$/gm;
/** What samples call besides Tinsel. Some are installed only under a name with a version. */
const OUTSIDE_TOOLS = ['clang', 'cc', 'dot', 'llc', 'ld.lld', 'qemu-aarch64'];

const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

function blocksOf(page: string) {
  return [...textOf(page).matchAll(/^```(\w*) ?(.*)\n([\s\S]*?)^```$/gm)].map(([, language, name, text]) => ({ language, name, text }));
}

/** An empty project with the package installed, and its examples. */
function project() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/tinsel-codegen'));
  symlinkSync(join(ROOT, 'dist/tinsel.cjs'), join(folder, 'node_modules/.bin/tinsel'));
  cpSync(join(ROOT, 'examples'), join(folder, 'examples'), { recursive: true });
  return folder;
}

/** Whole lines, in order. A line of three dots stands for any number. */
function outputPattern(expected: string) {
  const escaped = (line: string) =>
    line
      .trim()
      .replace(/[^\w\s]/g, '\\$&')
      .replace(/\s+/g, '[ \\t]+');
  const lines = expected.trimEnd().split('\n');
  return new RegExp(lines.map((line) => (line.trim() === '...' ? '(.*\\n)*?' : `^[ \\t]*${escaped(line)}[ \\t]*\\n`)).join(''), 'm');
}

const isSample = ({ language, name }) => name === '' && (language === 'sh' || language === 'js');

test.for(PAGES.filter((page) => blocksOf(page).some(isSample)))('the samples of %s run', (page, context) => {
  const cwd = project();
  const bin = join(cwd, 'node_modules/.bin');
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
  let printed = '';
  for (const { language, name, text } of blocksOf(page)) {
    if (name === 'output') expect(printed).toMatch(outputPattern(text));
    else if (name !== '') writeFileSync(join(cwd, name), text);
    else if (language === 'js') printed = mustRun([process.execPath, '--input-type=module'], { cwd, env, input: text });
    else if (language === 'sh') {
      // npx would only add half a second to each command.
      const script = text.replace(FOR_DEVELOPERS, '').replaceAll('npx tinsel ', 'tinsel ');
      for (const tool of OUTSIDE_TOOLS.filter((each) => new RegExp(`(^|[|&] )${each} `, 'm').test(script))) {
        if (!existsSync(join(bin, tool))) symlinkSync(requireTool(context, tool), join(bin, tool));
      }
      printed = mustRun([requireTool(context, 'bash'), '-eo', 'pipefail', '-c', `exec 2>&1\n${script}`], { cwd, env });
    }
  }
});

test.for(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const links = [
    ...textOf(page)
      .replace(/^```[\s\S]*?^```$|`[^`\n]*`/gm, '')
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ];
  const broken = links.filter(([, file, anchor]) => {
    const target = file === '' ? page : join(dirname(page), file);
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && ![...textOf(target).matchAll(/^#+ (.*)$/gm)].some(([, heading]) => anchorOf(heading) === anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
