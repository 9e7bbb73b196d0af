/** Finds the variables of a term that no operator in it binds. */
import { isDecided } from './operation.ts';
import {
  type Aggregate,
  ALL_NAMES,
  isOperation,
  isVariable,
  isVariableBit,
  itemsOf,
  Kind,
  nameOf,
  sourceOf,
  type Term,
  type Variable,
} from './terms.ts';

type Test = (variable: Variable) => boolean;

/** Whether a free variable passes the test. Only those that `mask` covers are sure to be tried. */
function some(term: Term, mask: number, test: Test): boolean {
  if (typeof term !== 'object' || (term.mask & mask) === 0) return false;
  if (isVariable(term)) return test(term);
  if (isVariableBit(term)) return some(sourceOf(term), mask, test);
  if (!isOperation(term)) {
    const items = itemsOf(term as Aggregate);
    for (let index = 0; index < items.length; index++) if (some(items[index], mask, test)) return true;
    return false;
  }
  const { operator, a, b, c } = term;
  if (isDecided(operator, a)) return false;
  if (some(a, mask, test) || some(b, mask, test)) return true;
  return some(c, mask, term.kind === Kind.Binder ? except(operator.binds.names, test) : test);
}

function except(names: readonly string[], test: Test): Test {
  return (variable) => !names.includes(nameOf(variable)) && test(variable);
}

const always: Test = () => true;

export function hasFreeVariable(term: Term): boolean {
  return some(term, ALL_NAMES, always);
}

export function mentions(term: Term, wanted: Variable): boolean {
  return some(term, wanted.mask, (variable) => nameOf(variable) === nameOf(wanted));
}

/** One for each name. */
export function freeVariables(term: Term): Variable[] {
  const found = new Map<string, Variable>();
  some(term, ALL_NAMES, (variable) => {
    found.set(nameOf(variable), variable);
    return false;
  });
  return [...found.values()];
}
