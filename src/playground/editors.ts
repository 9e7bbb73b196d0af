/** The two text panes. One small tokenizer colours IR, machine IR and assembly alike; style.css has the colours. */
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';

/** Tried in order, each at the start of what is left of the line. */
const TOKENS: readonly (readonly [RegExp, string | null])[] = [
  [/^(;|\/\/|# ).*/, 'comment'],
  [/^c?"(\\.|[^"\\])*"?/, 'string'],
  [/^[$#]?-?(0x[\da-f]+|\d[\d.e+-]*)\b(?!:)/i, 'number'],
  [/^[\w.$]+:(?=\s|$)/, 'labelName'],
  [/^[%$][\w.$-]+/, 'variableName'],
  [/^(@[\w.$-]+|<[\w.$+]+>)/, 'labelName'],
  [/^(i\d+|:[a-z]\w*|ptr|void|half|bfloat|float|double|label)\b/, 'typeName'],
  [/^[.!][\w.]+/, 'meta'],
  [/^[\w.$]+/, null],
];
/** What may come before an operation on its line: a result, or an address and an encoding. */
const BEFORE_OPERATION = /^\s*$|= $|^\s*[\da-f]+:[ \da-f]*\t$/;
const ENCODING = /^( [\da-f]{2,8})+(?= *\t)/;

const language = StreamLanguage.define({
  token(stream) {
    const before = stream.string.slice(Math.max(0, stream.pos - 80), stream.pos);
    if (/^\s*[\da-f]+:$/.test(before) && stream.match(ENCODING)) return 'comment';
    if (stream.eatSpace()) return null;
    for (const [pattern, tag] of TOKENS) if (stream.match(pattern)) return tag ?? (BEFORE_OPERATION.test(before) ? 'keyword' : null);
    stream.next();
    return null;
  },
});

function pane(parent: HTMLElement, label: string, extensions: Extension): EditorView {
  const common = [lineNumbers(), highlightSpecialChars(), language, syntaxHighlighting(classHighlighter), EditorState.tabSize.of(8)];
  return new EditorView({ parent, extensions: [extensions, common, EditorView.contentAttributes.of({ 'aria-label': label })] });
}

export function createInput(parent: HTMLElement, changed: () => void): EditorView {
  const listener = EditorView.updateListener.of((update) => update.docChanged && changed());
  return pane(parent, 'LLVM IR', [
    lintGutter(),
    EditorView.lineWrapping,
    history(),
    keymap.of([...defaultKeymap, ...historyKeymap]),
    highlightActiveLine(),
    listener,
  ]);
}

export function createOutput(parent: HTMLElement): EditorView {
  return pane(parent, 'Output', [EditorState.readOnly.of(true), keymap.of(defaultKeymap)]);
}

/** Replaces only what differs at the end, so that the view stays where it was. */
export function setText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  let same = 0;
  while (same < text.length && text[same] === old[same]) same++;
  if (text !== old) view.dispatch({ changes: { from: same, to: old.length, insert: text.slice(same) } });
}

/** Underlines the word at `position`, and gives its line and column. Without a position, removes the underline. */
export function markError(view: EditorView, position?: number, message = ''): { line: number; column: number } | undefined {
  if (position === undefined) {
    view.dispatch(setDiagnostics(view.state, []));
    return undefined;
  }
  const from = Math.min(position, view.state.doc.length);
  const line = view.state.doc.lineAt(from);
  const to = from + (/^[^\s,()]*/.exec(line.text.slice(from - line.from))?.[0].length ?? 0);
  view.dispatch(setDiagnostics(view.state, [{ from, to, severity: 'error', message }]));
  return { line: line.number, column: from - line.from + 1 };
}
