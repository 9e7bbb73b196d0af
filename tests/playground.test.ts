// Drives the playground in Chromium, and checks what its server gives to whom.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { deflateSync } from 'node:zlib';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { requireTool, run, TINSEL } from './support/tools.ts';

const TWICE = 'define i32 @twice(i32 %x) {\n%y = add i32 %x, %x\nret i32 %y\n}';
const MARKUP = '<img src=x onerror=alert(1)>';

let server: ChildProcess;
let address = '';
let browser: Browser | undefined;

beforeAll(async () => {
  server = spawn(TINSEL[0], [TINSEL[1], 'playground', '-port=0']);
  [address] = /http:\S+/.exec(String(await once(server.stdout, 'data')));
});

afterAll(async () => {
  server.kill();
  await browser?.close();
});

async function open(context, url = address) {
  browser ??= await chromium.launch({ executablePath: requireTool(context, 'chromium') });
  const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error));
  page.on('dialog', (dialog) => problems.push(dialog.message()));
  page.on('request', (each) => each.url().startsWith(address) || problems.push(each.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** The text of an element, once the compiler has answered. */
async function settled(page, selector) {
  await page.locator('body:is([data-status=done], [data-status=failed])').waitFor();
  return page.locator(selector).innerText();
}

async function type(page, text) {
  await page.getByRole('textbox', { name: 'LLVM IR' }).click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

const showView = (page, name) => page.getByRole('radio', { name }).check();

test('edit, compile, switch target, and reload a link', async (context) => {
  const page = await open(context);
  expect(await settled(page, '#text')).toContain('count_primes:');
  await type(page, TWICE);
  expect(await settled(page, '#text')).toMatch(/twice:[\s\S]*retq/);
  await page.getByLabel('Target').selectOption('AArch64');
  expect(await settled(page, '#text')).toMatch(/add\s+w0, w0, w0/);
  await showView(page, 'Encodings');
  expect(await settled(page, '#text')).toMatch(/0b000000\s+add\s+w0, w0, w0/);
  await showView(page, 'Machine IR');
  await page.getByLabel('The last pass').selectOption('after legalizer');
  expect(await settled(page, '#text')).toContain('G_ADD');

  await page.getByRole('button', { name: 'Copy link' }).click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(() => page.url()).toBe(link);
  const other = await open(context, link);
  expect(await settled(other, '#text')).toMatch(/aarch64[\s\S]*@twice[\s\S]*G_ADD/);
  expect(await other.getByLabel('The last pass').inputValue()).toBe('legalizer');
});

test('an error is underlined where it is, until it is mended', async (context) => {
  const page = await open(context);
  await type(page, `; héllo 😀\n${TWICE.replace('ret i32 %y', 'ret i32 %nothing')}`);
  expect(await settled(page, '#status')).toBe("4:9use of undefined value '%nothing'");
  expect(await page.locator('.cm-lintRange-error').allInnerTexts()).toEqual(['%nothing']);
  await type(page, TWICE);
  expect(await settled(page, '#status')).toMatch(/^Done/);
  expect(await page.locator('.cm-lintRange-error').count()).toBe(0);
});

test('while typing goes on, an answer to the earlier text is not shown, and an example loses none of the text', async (context) => {
  const page = await open(context);
  await page.clock.install({ time: 0 });
  await page.addInitScript(() => {
    const listen = Worker.prototype.addEventListener;
    Worker.prototype.addEventListener = function (name, listener) {
      const hold = (event) => {
        window.deliver = () => listener(event);
        listen.call(this, name, listener);
        console.log('held');
      };
      listen.call(this, name, name === 'message' ? hold : listener, { once: true });
    };
  });
  await Promise.all([page.waitForEvent('console', (message) => message.text() === 'held'), page.reload()]);
  await page.clock.pauseAt(3_600_000);
  await type(page, TWICE);
  await page.evaluate(() => window.deliver());
  expect(await page.locator('body').getAttribute('data-status')).toBe('working');

  await page.getByLabel('Examples').selectOption({ index: 2 });
  await page.clock.resume();
  expect(await settled(page, '#input')).not.toContain('@twice');
  await page.goBack();
  await page.locator('#text', { hasText: 'twice:' }).waitFor();
});

test('every example compiles, and going back returns the text that it replaced', async (context) => {
  const page = await open(context);
  const menu = page.getByLabel('Examples');
  for (const title of (await menu.locator('option').allTextContents()).slice(1)) {
    await menu.selectOption(title);
    expect(await settled(page, '#status'), title).toMatch(/^Done/);
  }
  expect(await page.locator('#figures .divergent + text').allTextContents()).toContainEqual(expect.stringContaining('%start = add'));
  expect(await page.locator('#figures .divergent + text').allTextContents()).not.toContainEqual(expect.stringContaining('%counted ='));
  expect(await page.locator('#figures .parting').count()).toBe(2);
  await page.goBack();
  await expect.poll(() => page.locator('#figures').innerText(), { timeout: 30_000 }).toMatch(/argument 8\s+i8\s+0-7\s+stack\+0/);
});

test('input that contains HTML stays text', async (context) => {
  const page = await open(context);
  await type(page, `define void @"${MARKUP}"(i32 %"${MARKUP}") {\n"${MARKUP}.":\nret void\n}`);
  for (const view of ['Assembly', 'Encodings', 'Machine IR', 'Flow graph', 'ABI']) {
    await showView(page, view);
    expect(await settled(page, '#output'), view).toContain(MARKUP);
    expect(await page.locator('img[src=x]').count()).toBe(0);
  }
  await type(page, `@x = global ptr @"${MARKUP}"`);
  expect(await settled(page, '#status')).toContain(MARKUP);
});

test.for([
  ['cut short', 'eJyr'],
  ['of another shape', deflateSync('{"ir":1}').toString('base64url')],
  ['too large', deflateSync(Buffer.alloc(20 << 20, ' ')).toString('base64url')],
])('a link that is %s gets a notice, and the first example', async ([, fragment], context) => {
  const page = await open(context, `${address}#${fragment}`);
  expect(await settled(page, '#text')).toContain('count_primes:');
  expect(await page.getByRole('alert').innerText()).toContain('That link is damaged');
});

test('the server listens on loopback, and gives only its own files under its own name', async () => {
  const statusOf = async (options) => (await once(request(address, options).end(), 'response'))[0].resume().statusCode;
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  expect(await statusOf({ path: '/worker.js?x' })).toBe(200);
  expect(await statusOf({ path: '/../tinsel.cjs' })).toBe(404);
  expect(await statusOf({ method: 'POST' })).toBe(405);
  expect(await statusOf({ headers: { host: 'example.invalid' } })).toBe(403);
  expect(run([...TINSEL, 'playground', `-port=${new URL(address).port}`]).stderr).toContain('another program uses it');
});
