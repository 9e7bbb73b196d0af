/** Joins the controls, the editor, the worker and the address bar. */
import { Compiler } from './compiler.ts';
import { byId, html } from './dom.ts';
import { createInput, createOutput, markError, setText } from './editors.ts';
import { EXAMPLES } from './examples.ts';
import { abiFigures, graphFigures } from './figures.ts';
import type { Answer, Failure, Output } from './messages.ts';
import { fromFragment, type State, TARGETS, toFragment, VIEWS } from './state.ts';

const TYPING_PAUSE_MS = 150;
const FIELDS = ['target', 'optLevel', 'cpu', 'features', 'view', 'pass'] as const;

const form = byId<HTMLFormElement>('controls');
const control = (name: (typeof FIELDS)[number]): { value: string } => form.elements.namedItem(name) as HTMLInputElement;
const examples = byId<HTMLSelectElement>('examples');
const passes = byId<HTMLSelectElement>('pass');
const input = createInput(byId('input'), updateSoon);
const output = createOutput(byId('text'));
const compiler = new Compiler(show, () =>
  showFailure({ kind: 'failure', message: 'The compiler stopped. Is `tinsel playground` still running?' }),
);
let pause = 0;
/** Counts changes of state. Links take a while to pack and unpack, and one that a later change overtakes is dropped. */
let version = 0;

function currentState(): State {
  return { ir: input.state.doc.toString(), ...Object.fromEntries(FIELDS.map((name) => [name, control(name).value])) } as State;
}

function load(state: State): void {
  // The worker knows the passes, and has yet to answer.
  if (passes.length <= 1) passes.replaceChildren(new Option(state.pass));
  for (const name of FIELDS) control(name).value = state[name];
  setText(input, state.ir);
  input.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
  update();
}

/** Drops all that is under way for the earlier state. Gives a test of whether this change is still the latest. */
function beginChange(): () => boolean {
  const own = ++version;
  window.clearTimeout(pause);
  compiler.withdraw();
  document.body.dataset.status = 'working';
  return () => own === version;
}

function updateSoon(): void {
  beginChange();
  pause = window.setTimeout(update, TYPING_PAUSE_MS);
}

function update(): void {
  const isLatest = beginChange();
  const state = currentState();
  passes.hidden = state.view !== 'machine';
  byId<HTMLInputElement>('cpu').placeholder = TARGETS[state.target].cpu || 'generic';
  compiler.request(state);
  toFragment(state).then((fragment) => isLatest() && history.replaceState(null, '', fragment));
}

function show({ result, milliseconds, passes: names }: Answer): void {
  if (passes.length <= 1) passes.replaceChildren(...names.map((name) => new Option(`after ${name}`, name, false, name === passes.value)));
  if (result.kind === 'failure') showFailure(result);
  else showOutput(result, milliseconds);
}

function showOutput(result: Output, milliseconds: number): void {
  const figures = byId('figures');
  byId('text').hidden = result.kind !== 'text';
  figures.hidden = result.kind === 'text';
  if (result.kind === 'text') setText(output, result.text);
  else
    figures.replaceChildren(
      html('div', {}, result.kind === 'graphs' ? graphFigures(result.graphs, result.showsDivergence) : abiFigures(result.tables)),
    );
  markError(input);
  setStatus('done', [`Done in ${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms, in this browser`]);
}

/** The last good output stays, dimmed. */
function showFailure({ message, position }: Failure): void {
  const place = markError(input, position, message);
  const jump = html('button', { type: 'button' }, [`${place?.line}:${place?.column}`]);
  jump.addEventListener('click', () => {
    input.dispatch({ selection: { anchor: Math.min(position ?? 0, input.state.doc.length) }, scrollIntoView: true });
    input.focus();
  });
  setStatus('failed', place ? [jump, message] : [message]);
}

function setStatus(status: 'done' | 'failed', content: readonly (Node | string)[]): void {
  document.body.dataset.status = document.body.dataset.result = status;
  byId('status').replaceChildren(...content);
}

async function loadAddress(): Promise<void> {
  const isLatest = beginChange();
  const [first] = EXAMPLES.values();
  const state = location.hash.length > 1 ? await fromFragment(location.hash).catch(() => undefined) : first;
  if (!isLatest()) return;
  byId('notice').hidden = state !== undefined;
  load(state ?? first);
}

/** The back button returns to what the example replaces, up to its last keystroke. */
async function loadExample(): Promise<void> {
  const isLatest = beginChange();
  const example = EXAMPLES.get(examples.value) as State;
  examples.value = '';
  const replaced = await toFragment(currentState());
  if (!isLatest()) return;
  history.replaceState(null, '', replaced);
  history.pushState(null, '', replaced);
  load(example);
}

async function copyLink(): Promise<void> {
  const button = byId('share');
  await navigator.clipboard.writeText(new URL(await toFragment(currentState()), location.href).href);
  button.textContent = 'Copied';
  window.setTimeout(() => button.replaceChildren('Copy link'), 1500);
}

byId('target').append(...Object.entries(TARGETS).map(([value, { title }]) => new Option(title, value)));
examples.append(...[...EXAMPLES.keys()].map((title) => new Option(title)));
for (const [value, title] of Object.entries(VIEWS)) {
  passes.before(html('label', { class: 'tab' }, [html('input', { type: 'radio', name: 'view', value, form: 'controls' }), title]));
}
examples.addEventListener('change', loadExample);
byId('target').addEventListener('input', () => {
  control('cpu').value = control('features').value = '';
});
addEventListener('input', ({ target }) => {
  if ((target as HTMLInputElement).form === form) ((target as HTMLInputElement).type === 'text' ? updateSoon : update)();
});
form.addEventListener('submit', (event) => event.preventDefault());
byId('share').addEventListener('click', copyLink);
addEventListener('popstate', loadAddress);
loadAddress();
