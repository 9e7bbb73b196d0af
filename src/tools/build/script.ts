/** Reads the linker scripts that stand in for libraries, such as `libc.so`. They only list other files. */
import { CompileError, type Source } from '../../support/diagnostics.ts';

export interface ScriptEntry {
  /** A path, or `-lNAME`. */
  readonly name: string;
  readonly asNeeded: boolean;
}

const LISTS = ['INPUT', 'GROUP', 'AS_NEEDED'];
const IGNORED = ['OUTPUT_FORMAT', 'OUTPUT_ARCH'];

export function readScript(source: Source): ScriptEntry[] {
  const text = new TextDecoder().decode(source.bytes).replace(/\/\*.*?(\*\/|$)/gs, ' ');
  const tokens = text.match(/"[^"]*"|[()]|[^\s(),;]+/g) ?? [];
  const refusal = new CompileError(`'${source.name}' is neither a library nor a linker script that only lists files`);
  const entries: ScriptEntry[] = [];
  const open: string[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i];
    if (tokens[i + 1] === '(' && [...LISTS, ...IGNORED].includes(token)) open.push(tokens[i++]);
    else if (open.length === 0 || token === '(') throw refusal;
    else if (token === ')') open.pop();
    else if (LISTS.includes(open[0])) entries.push({ name: token.replace(/^"(.*)"$/s, '$1'), asNeeded: open.includes('AS_NEEDED') });
  }
  if (open.length > 0 || entries.length === 0) throw refusal;
  return entries;
}
