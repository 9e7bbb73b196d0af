/** The views that are not text: each function's control-flow graph, and the tables of the ABI. */
import { graphlib, layout } from '@dagrejs/dagre';
import { fromByteString } from '../support/byte-strings.ts';
import { ABI_HEADINGS, type SignatureTable } from '../tools/abi-tables.ts';
import type { FlowGraph } from '../tools/uniformity/formats.ts';
import { html, svg } from './dom.ts';

/** In pixels, for the font that style.css gives graphs. */
const CHARACTER = 7.25;
const LINE = 18;
const PADDING = 10;
const LONG_LINE = /^(.{55}).{2,}$/su;
/** The layout runs on the page's own thread, and its time grows faster than the graph. */
const MAX_BLOCKS = 200;
const MAX_BLOCKS_IN_ALL = 1000;

interface Point {
  readonly x: number;
  readonly y: number;
}

export function graphFigures(graphs: readonly FlowGraph[], showsDivergence: boolean): HTMLElement[] {
  let blocksLeft = MAX_BLOCKS_IN_ALL;
  const figures = graphs.map((graph) => {
    const size = Math.max(graph.blocks.length, graph.blocks.reduce((edges, block) => edges + block.successors.length, 0) / 2);
    const fits = size <= Math.min(MAX_BLOCKS, blocksLeft);
    if (fits) blocksLeft -= size;
    const refusal = `Not drawn: the limits are ${MAX_BLOCKS} blocks in a function, and ${MAX_BLOCKS_IN_ALL} in all.`;
    return html('section', {}, [html('h2', {}, [graph.name]), fits ? drawing(graph, showsDivergence) : html('p', {}, [refusal])]);
  });
  const legend = showsDivergence
    ? [html('span', { class: 'key' }, ['Divergent']), ' values differ between lanes, which part at dashed edges.']
    : ['Choose the AMDGPU target to see which values diverge.'];
  return [html('p', {}, graphs.length > 0 ? legend : ['The module defines no function.']), ...figures];
}

function drawing({ name, blocks }: FlowGraph, showsDivergence: boolean): SVGElement {
  const graph = new graphlib.Graph().setGraph({ ranksep: 36, nodesep: 28, marginx: 4, marginy: 4 });
  const clipped = (bytes: string): string => fromByteString(bytes).replace(LONG_LINE, '$1…');
  for (const { id, name, lines, successors } of blocks) {
    const columns = lines.reduce((widest, { text }) => Math.max(widest, clipped(text).length), clipped(name).length);
    graph.setNode(String(id), { width: columns * CHARACTER + 2 * PADDING, height: (lines.length + 1) * LINE + 2 * PADDING });
    for (const to of successors) graph.setEdge(String(id), String(to), {});
  }
  layout(graph);

  const boxes = blocks.map(({ id, name, lines }) => {
    const { x, y, width, height } = graph.node(String(id));
    const rows = lines.flatMap(({ text, isDivergent }, index) => {
      const top = (index + 1) * LINE + 1.5 * PADDING;
      const label = svg('text', { x: PADDING, y: top + 13 }, [clipped(text), svg('title', {}, [fromByteString(text)])]);
      const band = svg('rect', { class: 'divergent', x: 1, y: top, width: width - 2, height: LINE });
      return isDivergent && showsDivergence ? [band, label] : [label];
    });
    const title = svg('text', { class: 'name', x: PADDING, y: PADDING + 10 }, [clipped(name)]);
    return svg('g', { transform: `translate(${x - width / 2} ${y - height / 2})` }, [
      svg('rect', { class: 'block', width, height, rx: 6 }),
      title,
      ...rows,
    ]);
  });
  const arrows = blocks.flatMap(({ id, successors, branchDiverges }) =>
    successors.map((to) => {
      const points: Point[] = to === id ? loopBeside(graph.node(String(id))) : graph.edge(String(id), String(to)).points;
      return svg('path', { class: branchDiverges && showsDivergence ? 'edge parting' : 'edge', d: curve(points) });
    }),
  );
  const { width = 0, height = 0 } = graph.graph();
  const frame = { width: width + 40, viewBox: `0 0 ${width + 40} ${height}`, role: 'img', 'aria-label': `The flow graph of ${name}` };
  return svg('svg', frame, [...arrows, ...boxes]);
}

function loopBeside({ x, y, width }: Point & { readonly width: number }): Point[] {
  const right = x + width / 2;
  return [
    [0, 22],
    [30, 22],
    [30, -22],
    [0, -22],
  ].map(([across, down]) => ({ x: right + across, y: y + down }));
}

/** Rounds each corner, between the middles of its two sides. */
function curve(points: readonly Point[]): string {
  const at = ({ x, y }: Point): string => `${x} ${y}`;
  const between = (a: Point, b: Point): string => at({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const corners = points
    .slice(1, -1)
    .map((corner, index) => `L${between(points[index], corner)}Q${at(corner)} ${between(corner, points[index + 2])}`);
  return `M${at(points[0])}${corners.join('')}L${at(points[points.length - 1])}`;
}

export function abiFigures(tables: readonly SignatureTable[]): HTMLElement[] {
  const row = (tag: 'th' | 'td', cells: readonly string[]): HTMLElement =>
    html(
      'tr',
      cells[0] === '' ? { class: 'continued' } : {},
      cells.map((cell) => html(tag, {}, [cell])),
    );
  const figures = tables.map(({ title, signature, rows, remarks }) => {
    const table = rows.length > 0 ? [html('table', {}, [row('th', ABI_HEADINGS), ...rows.map((cells) => row('td', cells))])] : [];
    const heading = html('h2', {}, [title, ' ', html('small', {}, [signature])]);
    return html('section', {}, [heading, ...table, ...remarks.map((remark) => html('p', {}, [remark]))]);
  });
  return figures.length > 0 ? figures : [html('p', {}, ['The module has no function.'])];
}
