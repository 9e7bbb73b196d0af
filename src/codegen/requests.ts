/**
 * Module flags and attributes that ask for code which no pass makes: hardening, instrumentation, other code models.
 * Without it the program would seem to work, so each is refused, with the front end's option that asks for it.
 */
import { Attr, type AttributeSet } from '../ir/attributes.ts';
import type { Module } from '../ir/module.ts';

const SMALL_CODE_MODEL = 1;

/** A name, the option behind it, and the values that ask for nothing. */
type Request = readonly [name: string, option: string, ...harmless: (string | number)[]];

const MODULE_FLAGS: readonly Request[] = [
  ['Code Model', '-mcmodel', SMALL_CODE_MODEL],
  ['cf-protection-branch', '-fcf-protection', 0],
  ['cf-protection-return', '-fcf-protection', 0],
  ['branch-target-enforcement', '-mbranch-protection', 0],
  ['sign-return-address', '-mbranch-protection', 0],
  ['kcfi', '-fsanitize=kcfi', 0],
  ['stack-protector-guard', '-mstack-protector-guard'],
  ['stack-protector-guard-reg', '-mstack-protector-guard-reg'],
  ['stack-protector-guard-offset', '-mstack-protector-guard-offset'],
  ['stack-protector-guard-symbol', '-mstack-protector-guard-symbol'],
  ['override-stack-alignment', '-mstack-alignment', 0],
  ['NumRegisterParameters', '-mregparm', 0],
];

const STRING_ATTRIBUTES: readonly Request[] = [
  ['branch-target-enforcement', '-mbranch-protection', 'false'],
  ['sign-return-address', '-mbranch-protection', 'none'],
  ['zero-call-used-regs', '-fzero-call-used-regs', 'skip'],
  ['split-stack', '-fsplit-stack'],
  ['patchable-function', '-fms-hotpatch'],
  ['patchable-function-entry', '-fpatchable-function-entry', '0'],
  ['patchable-function-prefix', '-fpatchable-function-entry', '0'],
  ['fentry-call', '-mfentry', 'false'],
  ['instrument-function-entry-inlined', '-pg or -finstrument-functions-after-inlining'],
  ['instrument-function-exit-inlined', '-finstrument-functions-after-inlining'],
  ['function-instrument', '-fxray-instrument', 'xray-never'],
  ['xray-instruction-threshold', '-fxray-instrument'],
  ['interrupt', '__attribute__((interrupt))'],
  ['no_caller_saved_registers', '__attribute__((no_caller_saved_registers))'],
];

const ATTRIBUTES: readonly (readonly [Attr, name: string, option: string])[] = [
  [Attr.SafeStack, 'safestack', '-fsanitize=safe-stack'],
  [Attr.ShadowCallStack, 'shadowcallstack', '-fsanitize=shadow-call-stack'],
  [Attr.SpeculativeLoadHardening, 'speculative_load_hardening', '-mspeculative-load-hardening'],
  [Attr.FnRetThunkExtern, 'fn_ret_thunk_extern', '-mfunction-return'],
  [Attr.NoImplicitFloat, 'noimplicitfloat', '-mno-implicit-float'],
];

function findRequest(requests: readonly Request[], values: ReadonlyMap<string, string | number>): Request | undefined {
  return requests.find(([name, , ...harmless]) => {
    const value = values.get(name);
    return value !== undefined && !harmless.includes(value);
  });
}

export function refuseUnmetRequests(module: Module): void {
  const flag = findRequest(MODULE_FLAGS, module.flags);
  if (flag) throw module.error(0, `the module flag '${flag[0]}' (from ${flag[1]}) is not supported`);
  for (const { codeModel, offset } of module.variables) {
    if (codeModel !== '' && codeModel !== 'small') throw module.error(offset, `the code model '${codeModel}' is not supported`);
  }
  const checked = new Set<AttributeSet>();
  for (const { attributes, isDeclaration, offset } of module.functions) {
    // This one changes what callers must do, so it matters on a declaration too.
    if (attributes.string('no_callee_saved_registers') !== undefined) {
      throw module.error(offset, "the attribute 'no_callee_saved_registers' is not supported");
    }
    if (isDeclaration || checked.has(attributes)) continue;
    checked.add(attributes);
    const request = findRequest(STRING_ATTRIBUTES, attributes.strings) ?? ATTRIBUTES.find(([id]) => attributes.has(id))?.slice(1);
    if (request) throw module.error(offset, `the attribute '${request[0]}' (from ${request[1]}) is not supported`);
  }
}
