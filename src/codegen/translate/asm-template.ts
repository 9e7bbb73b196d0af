/**
 * Rewrites a template of inline assembly in the terms of its machine instruction. There, an operand is `${index:form:modifier}`,
 * where the form has `m` for memory, `d` if the next operand is its displacement, and `i` for the second dialect.
 * `$$` and the likes of `${:uid}` stay until the code is written.
 */
import type { InlineAsm } from '../../ir/constants.ts';
import type { AsmSyntax } from './rules.ts';

/** What a constraint became. */
export type Slot = { readonly index: number; readonly isMemory: boolean; readonly isPair: boolean } | { readonly label: number };

export function operandText(index: number, form: string, modifier: string): string {
  return `\${${index}:${form}:${modifier}}`;
}

/** `slots` is by constraint. */
export function rewriteTemplate(
  { template, intelDialect }: InlineAsm,
  slots: readonly (Slot | undefined)[],
  syntax: AsmSyntax,
  fail: (message: string) => Error,
): string {
  const memoryForm = syntax.hasDisplacements ? 'md' : 'm';
  // Which of `$(a$|b$)` the text is in, or -1.
  let alternative = -1;
  const text = template.replace(
    /\$(?:(\d+)|\{(\d+)(?::(\w))?\}|([$(|)]|\{:(?:uid|comment|private)\}))?|[^$]+/g,
    (token, plain, braced, modifier, special) => {
      if (special === '(' || special === ')') alternative = special === '(' ? 0 : -1;
      else if (special === '|' && alternative >= 0) alternative++;
      else if (alternative < 0 || alternative === Number(intelDialect)) {
        if (token === '$') throw fail("a '$' in inline assembly must start an operand; write '$$' for the character");
        if ((plain ?? braced) === undefined) return special === '|' ? '|' : token;
        const slot = slots[Number(plain ?? braced)];
        if (!slot) throw fail(`this inline assembly has no operand ${plain ?? braced}`);
        if ('label' in slot) return exitLabel(slot.label);
        const half = slot.isPair && modifier ? (syntax.pairs?.modifiers.findIndex((letters) => letters.includes(modifier)) ?? -1) : -1;
        if (half >= 0) return operandText(slot.index + half, '', '');
        return operandText(slot.index, (slot.isMemory ? memoryForm : '') + (intelDialect ? 'i' : ''), modifier ?? '');
      }
      return '';
    },
  );
  if (alternative >= 0) throw fail("a '$(' in this inline assembly has no '$)'");
  return intelDialect ? syntax.inSecondDialect(text) : text;
}

/**
 * No edge can leave from the middle of an instruction, so the labels of a `callbr` lead to stubs, each of which puts its number in
 * the operand `which` and goes to the end. Falling through gives 0. Ordinary branches then test it.
 */
export function exitStubs(count: number, which: string, syntax: AsmSyntax): string {
  const end = exitLabel(0);
  let text = `\n\t${syntax.setNumber(which, 0)}`;
  for (let label = 1; label <= count; label++) text += `\n\t${syntax.jump(end)}\n${exitLabel(label)}:\n\t${syntax.setNumber(which, label)}`;
  return `${text}\n${end}:`;
}

function exitLabel(label: number): string {
  return `\${:private}asm_exit\${:uid}_${label}`;
}
