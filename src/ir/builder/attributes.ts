/** The options that functions, calls and globals take, checked and spelled as IR. */
import { checkOptions, type OptionKinds } from '../../support/options.ts';
import { attributeNamed } from '../attribute-names.ts';
import { CALLING_CONVENTIONS } from '../calling-conventions.ts';
import { verifyAttributes } from '../verify/calls.ts';
import { alignmentText, demand, HERE, oneOf, rules, types } from './context.ts';
import { quote } from './spelling.ts';
import { idOf, signatureId, type Type } from './types.ts';

const LINKAGES = ['external', 'internal', 'private', 'weak', 'weak_odr', 'linkonce', 'linkonce_odr', 'extern_weak'] as const;
const VISIBILITIES = ['default', 'hidden', 'protected'] as const;
// biome-ignore format: a list of words
const FUNCTION_ATTRIBUTES = [
  'cold', 'convergent', 'hot', 'minsize', 'naked', 'nobuiltin', 'noinline', 'noredzone', 'noreturn', 'nounwind', 'optsize', 'returns_twice',
  'ssp', 'sspreq', 'sspstrong', 'uwtable',
] as const;

export type FunctionAttribute = (typeof FUNCTION_ATTRIBUTES)[number];

export interface SymbolOptions {
  readonly linkage?: (typeof LINKAGES)[number];
  readonly visibility?: (typeof VISIBILITIES)[number];
  readonly section?: string;
  readonly align?: number;
}

/** How an argument or a result travels. */
export interface ValueAttributes {
  readonly extend?: 'zeroext' | 'signext';
  readonly inreg?: boolean;
  /** The argument points to an object of this type, and the callee gets a copy. */
  readonly byval?: Type;
  /** The argument points to where a result of this type goes. */
  readonly sret?: Type;
  readonly align?: number;
}

/** What a function and its calls must agree on. */
export interface ConventionOptions {
  /** As IR spells it: `fastcc`, `amdgpu_kernel`... */
  readonly callingConvention?: string;
  readonly resultAttributes?: ValueAttributes;
  readonly parameterAttributes?: readonly (ValueAttributes | undefined)[];
}

/** @internal */
export const SYMBOL_KINDS: OptionKinds<SymbolOptions> = {
  linkage: 'a string',
  visibility: 'a string',
  section: 'a string',
  align: 'a number',
};
/** @internal */
export const CONVENTION_KINDS: OptionKinds<ConventionOptions> = {
  callingConvention: 'a string',
  resultAttributes: 'an object',
  parameterAttributes: 'an array',
};
const VALUE_KINDS: OptionKinds<ValueAttributes> = {
  extend: 'a string',
  inreg: 'a boolean',
  byval: 'an object',
  sret: 'an object',
  align: 'a number',
};
const KERNEL = /^(amdgpu|spir)_kernel$/;
const NEVER_VARIADIC = /^(fastcc|coldcc|intel_ocl_bicc|spir_kernel|ptx_.*|amdgpu_(?!gfx).*)$/;

/** @internal */
export interface Convention {
  readonly name: string;
  readonly isKernel: boolean;
  /** Goes before the result's type. It and each of `parameters` is '' or ends in a space. */
  readonly head: string;
  readonly parameters: readonly string[];
}

/** @internal */
export function conventionOf(signature: Type, options: ConventionOptions): Convention {
  signatureId(signature);
  const [result, parameters] = [signature.element as Type, signature.members];
  const { callingConvention, resultAttributes, parameterAttributes = [] } = options;
  if (callingConvention !== undefined) oneOf(Object.keys(CALLING_CONVENTIONS), callingConvention, 'a calling convention');
  demand(parameterAttributes.length <= parameters.length, `there are attributes for more than ${parameters.length} parameters`);
  demand(!resultAttributes?.byval && !resultAttributes?.sret, 'byval and sret do not apply to a result');
  const results = parameterAttributes.flatMap((each, index) => (each?.sret ? [index] : []));
  demand(results.length < 2 && results.every((index) => index < 2), 'only one parameter can be sret: the first or the second');
  demand(results.length === 0 || result.kind === 'void', 'a function with an sret parameter returns void');
  const name = callingConvention ?? 'ccc';
  const isKernel = KERNEL.test(name);
  demand(!isKernel || result.kind === 'void', 'a kernel returns void');
  demand(!types.isVariadic(signature.id) || !NEVER_VARIADIC.test(name), `a function with ${name} cannot be variadic`);
  return {
    name,
    isKernel,
    head: (callingConvention ? `${callingConvention} ` : '') + valueAttributesText(resultAttributes, result),
    parameters: parameters.map((type, index) => valueAttributesText(parameterAttributes[index], type)),
  };
}

function valueAttributesText(attributes: ValueAttributes | undefined, type: Type): string {
  if (!attributes) return '';
  const { extend, inreg, byval, sret, align } = checkOptions(attributes, VALUE_KINDS);
  demand([inreg, byval, sret].filter(Boolean).length < 2 || (inreg && !byval), 'byval goes with neither inreg nor sret');
  demand(align === undefined || type.kind === 'pointer', `align does not apply to '${type}'`);
  demand(type.kind !== 'void', 'a void result has no attributes');
  if (extend !== undefined) oneOf(['zeroext', 'signext'], extend, 'an extension');
  const words = [extend, inreg && 'inreg', byval && 'byval', sret && 'sret'].filter((word) => typeof word === 'string');
  const spelled = words.map((word) => {
    const set = attributeNamed(word);
    const pointee = word === 'byval' ? byval : word === 'sret' ? sret : undefined;
    if (pointee) set.type = idOf(pointee);
    verifyAttributes({ types }, rules, set, type.id, HERE);
    return pointee ? `${word}(${pointee}) ` : `${word} `;
  });
  return spelled.join('') + (align === undefined ? '' : `${alignmentText(align).slice(2)} `);
}

/** @internal Starts with a space, if it is not empty. */
export function functionAttributesText(words: readonly FunctionAttribute[] = [], strings: Readonly<Record<string, string>> = {}): string {
  for (const word of words) oneOf(FUNCTION_ATTRIBUTES, word, 'an attribute of functions');
  return [...words, ...Object.entries(strings).map(([key, value]) => `${quote(key)}=${quote(value)}`)].map((text) => ` ${text}`).join('');
}

/** @internal The linkage and visibility. Ends in a space, if it is not empty. */
export function linkageText({ linkage = 'external', visibility = 'default' }: SymbolOptions): string {
  oneOf(LINKAGES, linkage, 'a linkage');
  oneOf(VISIBILITIES, visibility, 'a visibility');
  demand(visibility === 'default' || (linkage !== 'internal' && linkage !== 'private'), 'a local symbol has default visibility');
  return (linkage === 'external' ? '' : `${linkage} `) + (visibility === 'default' ? '' : `${visibility} `);
}

/** @internal The section and alignment, each after a comma. */
export function placementParts({ section, align }: SymbolOptions): string[] {
  return [section === undefined ? '' : `, section ${quote(section)}`, alignmentText(align)];
}
