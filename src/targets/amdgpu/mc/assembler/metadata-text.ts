/** Reads the YAML of `.amdgpu_metadata`, and checks that it has what a runtime needs. */

import { isCollection, isNode, parseDocument, visit } from 'yaml';
import type { Lexer } from '../../../../mc/assembler/lexer.ts';
import { fromByteString } from '../../../../support/byte-strings.ts';
import { isMap, type MetadataMap } from '../metadata.ts';

/** Keys that end in '?' may be left out, and others that are not listed are kept as they are. */
type Schema = 'string' | 'integer' | readonly [Schema] | { readonly [key: string]: Schema };

const ARGUMENT: Schema = { '.name?': 'string', '.type_name?': 'string', '.size': 'integer', '.offset': 'integer', '.value_kind': 'string' };
const KERNEL: Schema = {
  '.name': 'string',
  '.symbol': 'string',
  '.args?': [ARGUMENT],
  '.kernarg_segment_size': 'integer',
  '.kernarg_segment_align': 'integer',
  '.group_segment_fixed_size': 'integer',
  '.private_segment_fixed_size': 'integer',
  '.wavefront_size': 'integer',
  '.sgpr_count': 'integer',
  '.vgpr_count': 'integer',
  '.max_flat_workgroup_size': 'integer',
  '.reqd_workgroup_size?': ['integer'],
};
const ROOT: Schema = { 'amdhsa.version': ['integer'], 'amdhsa.kernels': [KERNEL], 'amdhsa.printf?': ['string'] };
const MAX_BYTES = 1 << 26;
const MAX_DEPTH = 32;
const TOO_DEEP = `lists and maps may nest only ${MAX_DEPTH} deep`;

type Path = readonly (string | number)[];

function firstProblem(value: unknown, schema: Schema, path: Path): [Path, string] | undefined {
  if (schema === 'string') return typeof value === 'string' ? undefined : [path, 'expected a string'];
  if (schema === 'integer') return Number.isSafeInteger(value) ? undefined : [path, 'expected an integer'];
  if (Array.isArray(schema))
    return Array.isArray(value)
      ? value.map((item, index) => firstProblem(item, schema[0], [...path, index])).find(Boolean)
      : [path, 'expected a list'];
  if (!isMap(value)) return [path, 'expected a map'];
  const problems = Object.entries(schema).map(([written, inner]): [Path, string] | undefined => {
    const key = written.replace('?', '');
    if (Object.hasOwn(value, key)) return firstProblem(value[key], inner, [...path, key]);
    return key === written ? [path, `this map needs '${key}'`] : undefined;
  });
  return problems.find(Boolean);
}

/** The text is the lexer's, from `start` to `end`. */
export function parseMetadata(lexer: Lexer, start: number, end: number): MetadataMap {
  if (end - start > MAX_BYTES) throw lexer.error('metadata may be at most 64 MiB', start);
  const text = fromByteString(lexer.input.slice(start, end));
  const fail = (offset: number, message: string): never => {
    throw lexer.error(`in the metadata: ${message}`, start + new TextEncoder().encode(text.slice(0, offset)).length);
  };
  const document = parseDocument(text, { prettyErrors: false });
  for (const { pos, code, message } of document.errors) fail(pos[0], code === 'RESOURCE_EXHAUSTION' ? TOO_DEEP : message);
  visit(document, {
    Alias: (_, { range }) => fail(range?.[0] ?? 0, 'aliases are not supported'),
    Collection: (_, { range }, path) => (path.filter(isCollection).length < MAX_DEPTH ? undefined : fail(range?.[0] ?? 0, TOO_DEEP)),
  });
  const metadata: unknown = document.toJS();
  const problem = firstProblem(metadata, ROOT, []);
  if (!problem) return metadata as MetadataMap;
  const node = document.getIn(problem[0], true);
  return fail((isNode(node) && node.range?.[0]) || 0, problem[1]);
}
