/** Pieces of generated TypeScript. Generated files live in src/targets/NAME/generated/. */

export function sourceFile(...parts: readonly string[]): string {
  return `// Generated from the target's description. Do not edit.\n${parts.join('\n')}\n`;
}

/** `path` is relative to src/. */
export function importType(name: string, path: string): string {
  return `import type { ${name} } from '../../../${path}';`;
}

export function constEnum(name: string, members: readonly string[], first = 0): string {
  return `export const enum ${name} {\n${members.map((member, index) => `  ${member} = ${first + index},\n`).join('')}}`;
}

export function literal(value: unknown): string {
  return JSON.stringify(value);
}

/** Numbers distinct values in the order in which they first come. */
export class Interner {
  private readonly indexes = new Map<string, number>();

  index(value: string): number {
    if (!this.indexes.has(value)) this.indexes.set(value, this.indexes.size);
    return this.indexes.get(value) as number;
  }

  get values(): string[] {
    return [...this.indexes.keys()];
  }
}
