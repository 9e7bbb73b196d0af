/** The reports on one function: its marked listing, its graph, and the way from a value back to a source of divergence. */
import { Cause, NO_VALUE } from '../../analysis/uniformity/uniformity.ts';
import { symbolName } from '../../mir/syntax.ts';
import type { Line, Subject } from './subject.ts';

const MARK = 'DIVERGENT';

export function divergentNames(subject: Subject): string[] {
  const names: string[] = [];
  for (let value = 0; value < subject.values.valueCount; value++) {
    const name = subject.values.isDivergent(value) ? subject.valueName(value) : '';
    if (name) names.push(name);
  }
  return names;
}

export function listing(subject: Subject): string {
  const print = (line: Line): string => {
    const { isDivergent, text } = marked(subject, line);
    return `${(isDivergent ? MARK : '').padEnd(MARK.length)}  ${text}\n`;
  };
  const blocks = subject.blocks().map(({ name, lines }) => `${name}:\n${lines.map(print).join('')}`);
  return `function ${symbolName(subject.name)}\n${argumentLines(subject).map(print).join('')}${blocks.join('')}`;
}

export interface FlowGraph {
  readonly name: string;
  readonly blocks: readonly {
    readonly id: number;
    readonly name: string;
    readonly lines: readonly { readonly text: string; readonly isDivergent: boolean }[];
    readonly successors: readonly number[];
    readonly branchDiverges: boolean;
  }[];
}

export function flowGraph(subject: Subject): FlowGraph {
  const blocks = subject.blocks().map(({ id, name, successors, lines }) => ({
    id,
    name,
    lines: [...(id === 0 ? argumentLines(subject) : []), ...lines].map((line) => marked(subject, line)),
    successors: [...new Set(successors)],
    branchDiverges: subject.values.hasDivergentBranch(id),
  }));
  return { name: symbolName(subject.name), blocks };
}

export function dotGraph(subject: Subject): string {
  const statements = flowGraph(subject).blocks.flatMap(({ id, name, lines, successors, branchDiverges }) => {
    const rows = lines.map(
      ({ isDivergent, text }) => `<tr><td align="left"${isDivergent ? ' bgcolor="mistyrose"' : ''}>${escaped(text)}</td></tr>`,
    );
    return [
      `b${id} [label=<<table border="0" cellspacing="0"><tr><td align="left"><b>${escaped(name)}:</b></td></tr>${rows.join('')}</table>>];`,
      ...successors.map((to) => `b${id} -> b${to}${branchDiverges ? ' [color=red, style=dashed]' : ''};`),
    ];
  });
  const header = [`label=<${escaped(symbolName(subject.name))}>;`, 'labelloc=t;', 'node [shape=box, fontname=monospace];'];
  return `digraph {\n${[...header, ...statements].map((statement) => `  ${statement}\n`).join('')}}\n`;
}

export interface Step {
  /** An instruction or an argument. */
  readonly text: string;
  readonly reason: string;
  readonly source?: string;
}

/** From `start` back to a source of divergence; empty if it is uniform. */
export function chainOf(subject: Subject, start: number): Step[] {
  const steps: Step[] = [];
  for (let value = start; value !== NO_VALUE && subject.values.isDivergent(value); value = subject.values.origin(value)) {
    steps.push({ text: subject.text(value), reason: reasonFor(subject, value), source: subject.sourceLine(value) });
  }
  return steps;
}

function reasonFor(subject: Subject, value: number): string {
  switch (subject.values.cause(value)) {
    case Cause.Data:
      return `reads ${subject.valueName(subject.values.origin(value))}`;
    case Cause.Join:
      return 'joins lanes that part at the branch below';
    case Cause.UnevenExit:
      return 'reads a value of a loop that lanes leave in different rounds, after the branch below';
    case Cause.Irreducible:
      return 'is in an irreducible loop where lanes are out of step, after the branch below';
    default:
      return value < subject.argumentCount ? 'is an argument that each lane passes for itself' : 'is a source of divergence';
  }
}

function argumentLines(subject: Subject): Line[] {
  return Array.from({ length: subject.argumentCount }, (_, value) => ({ text: `argument ${subject.text(value)}`, values: [value] }));
}

/** Only results and branches are marked. If the results of a line differ, a comment names the divergent ones. */
function marked(subject: Subject, { text, values }: Line): { isDivergent: boolean; text: string } {
  const divergent = values.filter(
    (value) => subject.values.isDivergent(value) && (subject.values.isBranch(value) || subject.valueName(value)),
  );
  const isMixed = divergent.length > 0 && divergent.length < values.length;
  const comment = isMixed ? ` ; only ${divergent.map((value) => subject.valueName(value) || 'the branch').join(', ')}` : '';
  return { isDivergent: divergent.length > 0, text: text + comment };
}

/** For Graphviz's HTML labels, where a backslash is special too. */
function escaped(text: string): string {
  return text.replace(/[&<>"\\[\]]/g, (character) => (character === '\\' ? '\\\\' : `&#${character.charCodeAt(0)};`));
}
