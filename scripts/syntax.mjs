// Questions about TypeScript's syntax trees, for the build's rewriting of the hot sources.
import { SyntaxKind as Kind } from 'typescript/ast';

export const FUNCTIONS = new Set([
  Kind.FunctionDeclaration,
  Kind.FunctionExpression,
  Kind.ArrowFunction,
  Kind.MethodDeclaration,
  Kind.Constructor,
  Kind.GetAccessor,
  Kind.SetAccessor,
]);

export function* descendants(node) {
  for (const child of node.childrenIter()) {
    yield child;
    yield* descendants(child);
  }
}

export function withoutCast(node) {
  return node.kind === Kind.AsExpression || node.kind === Kind.ParenthesizedExpression ? withoutCast(node.expression) : node;
}

/** What `node` assigns to or steps, if anything. */
export function assigned(node) {
  if (node.kind === Kind.BinaryExpression) {
    return node.operatorToken.kind >= Kind.FirstAssignment && node.operatorToken.kind <= Kind.LastAssignment ? node.left : undefined;
  }
  return node.operator === Kind.PlusPlusToken || node.operator === Kind.MinusMinusToken ? node.operand : undefined;
}

export function isVariable(node) {
  return node.kind === Kind.Identifier && !(node.parent.kind === Kind.PropertyAccessExpression && node.parent.name === node);
}

/** The syntax nodes of `node` that run: those of types do not. */
export function* running(node) {
  yield node;
  for (const child of node.kind === Kind.AsExpression ? [node.expression] : node.childrenIter()) yield* running(child);
}

/** For each name, its one declaration, through any import. */
export function declarationsOf(project, names) {
  const known = new Map([[undefined, undefined]]);
  return project.checker.getSymbolAtLocation(names).map((symbol) => {
    if (!known.has(symbol)) {
      const imported = symbol.declarations[0]?.kind === Kind.ImportSpecifier;
      const { declarations } = imported ? project.checker.getAliasedSymbol(symbol) : symbol;
      known.set(symbol, declarations.length === 1 ? declarations[0].resolve(project) : undefined);
    }
    return known.get(symbol);
  });
}

export function hasModifier(node, ...kinds) {
  return node.modifiers?.some(({ kind }) => kinds.includes(kind)) ?? false;
}
