/**
 * Matches text against the CHECK lines of a test file, as LLVM's FileCheck does; docs/testing.md lists the directives.
 * Labels cut the input into regions first. Within one, each directive searches on from where the one before it matched.
 */

export interface CheckOptions {
  readonly prefixes?: readonly string[];
  /** Patterns that may match nowhere but where a directive does. */
  readonly implicitNots?: readonly string[];
  readonly matchFullLines?: boolean;
  readonly strictWhitespace?: boolean;
}

interface Directive {
  readonly name: string;
  readonly kind: string;
  readonly pattern: string;
  readonly line: number;
}

interface Span {
  readonly start: number;
  readonly end: number;
}

const KINDS = ['', 'NEXT', 'SAME', 'NOT', 'DAG', 'LABEL', 'EMPTY'];
const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Throws an error that names the first directive that does not hold. */
export function fileCheck(checks: string, input: string, options: CheckOptions = {}): void {
  new Matcher(input, options).matchAll(readDirectives(checks, options.prefixes ?? ['CHECK']));
}

function readDirectives(checks: string, prefixes: readonly string[]): Directive[] {
  const syntax = new RegExp(`(?<![\\w-])(${prefixes.map(literal).join('|')})(?:-([A-Z]+)(?:-(\\d+))?)?:(.*)`);
  const unused = new Set(prefixes);
  const directives = checks.split(/\r?\n/).flatMap((text, index) => {
    const match = /\b(RUN|COM):/.test(text) ? null : syntax.exec(text);
    if (!match) return [];
    const [whole, prefix, kind = '', count, pattern] = match;
    const directive = { name: whole.slice(0, whole.indexOf(':')), kind, pattern: pattern.trim(), line: index + 1 };
    unused.delete(prefix);
    if (kind === 'COUNT' && Number(count) > 0) return Array(Number(count)).fill({ ...directive, kind: '' });
    if (!KINDS.includes(kind) || count) throw new Error(`line ${directive.line}: unknown directive ${directive.name}`);
    if ((directive.pattern === '') !== (kind === 'EMPTY')) throw new Error(`line ${directive.line}: bad pattern for ${directive.name}`);
    return [directive];
  });
  if (unused.size > 0) throw new Error(`no directive has the prefix ${[...unused].join(' or ')}`);
  return directives;
}

class Matcher {
  private readonly input: string;
  private readonly variables = new Map<string, string>();

  constructor(
    input: string,
    private readonly options: CheckOptions,
  ) {
    this.input = this.canonical(input.replaceAll('\r\n', '\n'));
  }

  matchAll(directives: readonly Directive[]): void {
    let start = 0;
    let region: Directive[] = [];
    for (const directive of directives) {
      region.push(directive);
      if (directive.kind !== 'LABEL') continue;
      const { end } = this.require(directive, start, this.input.length);
      this.matchRegion(region, start, end);
      [start, region] = [end, []];
    }
    this.matchRegion(region, start, this.input.length);
  }

  private matchRegion(directives: readonly Directive[], start: number, end: number): void {
    const implicit = (this.options.implicitNots ?? []).map((pattern) => ({ name: '--implicit-check-not', kind: 'NOT', pattern, line: 0 }));
    let at = start;
    let nots: Directive[] = [];
    const advanceOver = (span: Span): void => {
      for (const not of [...implicit, ...nots]) {
        const found = this.find(not, at, span.start);
        if (found) this.fail(not, 'matches', found.start);
      }
      [at, nots] = [span.end, []];
    };
    for (let i = 0; i < directives.length; i++) {
      if (directives[i].kind === 'NOT') nots.push(directives[i]);
      else if (directives[i].kind !== 'DAG') advanceOver(this.matchInOrder(directives[i], at, end));
      else {
        const group = [directives[i]];
        while (directives[i + 1]?.kind === 'DAG') group.push(directives[++i]);
        advanceOver(this.matchInAnyOrder(group, at, end));
      }
    }
    advanceOver({ start: end, end });
  }

  private matchInOrder(directive: Directive, at: number, end: number): Span {
    if (directive.kind === 'EMPTY') {
      const next = this.input.indexOf('\n', at) + 1;
      if (next === 0 || (this.input[next] ?? '\n') !== '\n') this.fail(directive, 'finds no empty line', at);
      return { start: next, end: next };
    }
    const span = this.require(directive, at, end);
    const lines = this.input.slice(at, span.start).split('\n').length - 1;
    if (directive.kind === 'NEXT' && lines !== 1) this.fail(directive, 'is not on the next line', at);
    if (directive.kind === 'SAME' && lines !== 0) this.fail(directive, 'is not on the same line', at);
    return span;
  }

  private matchInAnyOrder(group: readonly Directive[], at: number, end: number): Span {
    const taken: Span[] = [];
    for (const directive of group) {
      for (let from = at; ; ) {
        const span = this.require(directive, from, end);
        const overlapped = taken.find((other) => other.start < span.end && span.start < other.end);
        if (!overlapped) {
          taken.push(span);
          break;
        }
        from = overlapped.end;
      }
    }
    return { start: Math.min(...taken.map((span) => span.start)), end: Math.max(...taken.map((span) => span.end)) };
  }

  private require(directive: Directive, start: number, end: number): Span {
    return this.find(directive, start, end) ?? this.fail(directive, 'does not match', start);
  }

  private find(directive: Directive, start: number, end: number): Span | undefined {
    const match = this.compile(directive).exec(this.input.slice(start, end));
    if (!match) return undefined;
    for (const [name, value] of Object.entries(match.groups ?? {})) this.variables.set(name, value);
    return { start: start + match.index, end: start + match.index + match[0].length };
  }

  private compile(directive: Directive): RegExp {
    const defined = new Set<string>();
    const pieces = /\{\{(.*?\}*)\}\}|\[\[@LINE *([+-] *\d+)?\]\]|\[\[([A-Za-z_]\w*)(?::((?:\[[^\]]*\]|.)*?))?\]\]|./g;
    const source = this.canonical(directive.pattern).replace(pieces, (text, regex, lineOffset, name, definition) => {
      if (regex !== undefined) return `(?:${regex})`;
      if (text.startsWith('[[@')) return String(directive.line + Number(lineOffset?.replaceAll(' ', '') ?? 0));
      if (name === undefined) return literal(text);
      if (definition !== undefined) {
        defined.add(name);
        return `(?<${name}>${definition})`;
      }
      return defined.has(name) ? `\\k<${name}>` : literal(this.variables.get(name) ?? this.fail(directive, `uses ${name} undefined`, 0));
    });
    return new RegExp(this.options.matchFullLines && directive.kind !== 'NOT' ? `^ ?${source} ?$` : source, 'm');
  }

  private canonical(text: string): string {
    return this.options.strictWhitespace ? text : text.replace(/[ \t]+/g, ' ');
  }

  private fail({ line, name, pattern }: Directive, problem: string, at: number): never {
    const first = this.input.slice(0, at).split('\n').length;
    const excerpt = this.input.split('\n').slice(first - 1, first + 29);
    throw new Error(`line ${line}: "${name}: ${pattern}" ${problem}. The input from its line ${first}:\n${excerpt.join('\n')}`);
  }
}
