/** Terms in TableGen's syntax. */
import {
  indexOf,
  isBits,
  isDag,
  isDef,
  isList,
  isOperation,
  isVariable,
  isVariableBit,
  itemsOf,
  nameOf,
  namesOf,
  recordOf,
  sourceOf,
  type Term,
  textOf,
  UNSET,
} from './terms.ts';

export function show(term: Term): string {
  if (typeof term === 'string') return `"${term}"`;
  if (typeof term === 'boolean') return term ? '1' : '0';
  if (typeof term !== 'object') return `${term}`;
  if (isDef(term)) return recordOf(term).name;
  if (isList(term)) return `[${showAll(itemsOf(term))}]`;
  if (isBits(term)) return `{ ${showAll(itemsOf(term).slice().reverse())} }`;
  if (isDag(term)) return showDag(itemsOf(term), namesOf(term));
  if (isVariable(term)) return nameOf(term);
  if (isVariableBit(term)) return `${show(sourceOf(term))}{${indexOf(term)}}`;
  if (!isOperation(term)) return term === UNSET ? '?' : `[{${textOf(term)}}]`;
  const { operator, a, b, c } = term;
  return operator.print?.(a, b, c) ?? `!${operator.name}(${showAll([a, b, c].slice(0, operator.arity))})`;
}

function showAll(terms: readonly Term[]): string {
  let text = '';
  for (let index = 0; index < terms.length; index++) text += (index === 0 ? '' : ', ') + show(terms[index]);
  return text;
}

function showDag(items: readonly Term[], names: readonly Term[]): string {
  let text = '(';
  for (let index = 0; index < items.length; index++) {
    const name = names[index];
    text += (index === 0 ? '' : index === 1 ? ' ' : ', ') + show(items[index]) + (typeof name === 'string' ? `:$${name}` : '');
  }
  return `${text})`;
}

/** A string's characters, or any other term's syntax. */
export function unquoted(term: Term): string {
  return textOf(term) ?? show(term);
}
