/** Writes a C program that calls each function and macro of clang's <arm_neon.h> on random values, and prints a checksum for each. */

interface Intrinsic {
  readonly name: string;
  /** Undefined for an immediate. */
  readonly parameters: readonly (string | undefined)[];
  readonly hasResult: boolean;
}

/** Types and operations of extensions other than AES, SHA-2, RDM and dot products. */
const LEFT_OUT =
  /f16|f8|fpm|^v(bf|mmla|us(dot|mmla)|sudot|c(add|mla)|rnd(32|64)|sha512|sm[34]|eor3|rax1|xar|bcax|luti|am(ax|in)|scale|ldap|stl1)/;

function intrinsicsOf(header: string): Intrinsic[] {
  const found = new Map<string, Intrinsic>();
  const add = (name: string, parameters: (string | undefined)[], hasResult: boolean) => {
    if (!found.has(name) && !LEFT_OUT.test(name)) found.set(name, { name, parameters, hasResult });
  };
  for (const [, result, name, list] of header.matchAll(/^__ai \S+ (\w+) (v\w+)\((.*)\) \{/gm))
    add(
      name,
      list.split(', ').map((parameter) => parameter.replace(/ \w+$/, '')),
      result !== 'void',
    );
  for (const [, name, list, body] of header.matchAll(/^#define (v\w+)\((.*?)\) __extension__ ((?:.*\\\n)+)/gm)) {
    const typeOf = (parameter: string, index: number) =>
      new RegExp(`(\\w+) __s\\w+ = ${parameter};`).exec(body)?.[1] ?? (index === 0 && /^v(ld|st)/.test(name) ? 'void *' : undefined);
    add(name, list.split(', ').map(typeOf), body.includes('__ret'));
  }
  return [...found.values()];
}

/** An index near the end of the shortest vector, or a shift that every width allows. */
function immediate({ name, parameters }: Intrinsic): number {
  if (!/lane|^vext/.test(name)) return 1 + (name.length % 7);
  const lanes = Math.min(...parameters.map((type) => Number(/x(\d+)/.exec(type ?? '')?.[1] ?? 16)));
  return (name.includes('dot') ? 2 : lanes) - 1;
}

function caller(intrinsic: Intrinsic): string {
  const { name, parameters, hasResult } = intrinsic;
  const values = parameters.map((type, index) => {
    if (type === undefined) return immediate(intrinsic);
    return type.includes('*') ? '(void *)memory' : `*(${type} *)sources[${index}]`;
  });
  const call = `${name}(${values.join(', ')})`;
  return `static void call_${name}(void) { ${hasResult ? `__auto_type r = ${call}; __builtin_memcpy(memory, &r, sizeof r)` : call}; }`;
}

export function neonProgram(header: string): { source: string; count: number } {
  const intrinsics = intrinsicsOf(header);
  const source = `#include <arm_neon.h>
#include <stdio.h>
_Alignas(16) unsigned char memory[80], sources[4][64];
${intrinsics.map(caller).join('\n')}
static const struct { const char *name; void (*call)(void); } calls[] = { ${intrinsics.map(({ name }) => `{"${name}", call_${name}}`)} };
static unsigned long state = 1;
static unsigned next(void) { return (state = state * 6364136223846793005 + 1442695040888963407) >> 33; }
// Small numbers make indexes and shifts meaningful, and the edges make sums saturate. NaNs' payloads are not compared, so none is made.
static void fill(unsigned char *bytes, int count, int round, int floatBits) {
  for (int at = 0; at < count; at++) bytes[at] = round % 3 == 0 ? next() : round % 3 == 1 ? next() % 70 - 5 : "\\0\\177\\200\\377"[next() % 4];
  for (int at = 0; at < count && floatBits; at += floatBits / 8) {
    double value = (next() % 2001 + 1) / (next() % 2 ? 8.0 : -8.0) * (round % 3 ? 1 : 1ul << next() % 60);
    if (floatBits == 32) *(float *)(bytes + at) = value;
    else *(double *)(bytes + at) = value;
  }
}
int main(void) {
  for (int index = 0; index < sizeof calls / sizeof *calls; index++) {
    const char *name = calls[index].name;
    unsigned long sum = 0;
    for (int round = 0; round < 12; round++) {
      int floatBits = __builtin_strstr(name, "f64") ? 64 : __builtin_strstr(name, "f32") ? 32 : 0;
      fill(memory, sizeof memory, round, 0);
      for (int source = 0; source < 4; source++) fill(sources[source], 64, round + source * (round / 3), floatBits);
      calls[index].call();
      for (int at = 0; at < sizeof memory; at++) sum = sum * 31 + memory[at];
    }
    printf("%s %lx\\n", name, sum);
  }
}`;
  return { source, count: intrinsics.length };
}
