/** The library's functions for a set of targets. Each entry point binds its own, so a bundle holds only the targets that it imports. */

import type { Target } from '../codegen/target.ts';
import type { Disassembler } from '../mc/assembler/disassembly.ts';
import type { AsmTarget } from '../mc/assembler/target.ts';
import { type LinkRules, type LinkRulesFinder, rulesAmong } from '../object/link/rules.ts';
import { checkArray } from '../support/options.ts';
import { byFamily, defaultTriple, type Family } from '../targets/triples.ts';
import {
  type AssembleOptions,
  assembleObject,
  type DisassembledInstruction,
  type DisassembleOptions,
  disassembleBytes,
  type McFinder,
} from './assemble.ts';
import { type AbiReport, type CompileOptions, compileThrough, compileTo, describeAbi } from './compile.ts';
import type { Input, IRInput } from './input.ts';
import { type LinkOptions, linkInputs } from './link.ts';
import { located } from './located.ts';
import type { MachineOptions, TargetFinder } from './machine.ts';
import { checked } from './options.ts';

export interface Library {
  /** An ELF or Mach-O object. */
  compile(input: IRInput, options?: CompileOptions): Uint8Array;
  compileToAssembly(input: IRInput, options?: CompileOptions): string;
  /** As it is after the pass, which is one of `PASS_NAMES`. */
  compileToMachineIR(input: IRInput, pass: string, options?: CompileOptions): string;
  /** Where each part of each argument and result travels. */
  abi(input: IRInput, options?: MachineOptions): AbiReport;
  /** An ELF object. */
  assemble(input: Input, options?: AssembleOptions): Uint8Array;
  disassemble(code: Uint8Array, options?: DisassembleOptions): DisassembledInstruction[];
  /** An executable or a shared library, from IR, objects, archives and shared libraries. */
  link(inputs: readonly IRInput[], options?: LinkOptions): Uint8Array;
}

/** @internal */
export interface TargetSet {
  readonly defaultTriple: string;
  readonly target: TargetFinder;
  readonly assembler: McFinder<AsmTarget>;
  readonly disassembler: McFinder<Disassembler>;
  readonly linkRules: LinkRulesFinder;
}

/** @internal */
export function bind(targets: TargetSet): Library {
  const find = remembering((triple) => targets.target(triple || targets.defaultTriple));
  const withDefault =
    <T>(findMc: McFinder<T>): McFinder<T> =>
    (triple, cpu, features) =>
      findMc(triple || targets.defaultTriple, cpu, features);
  return {
    compile: (input, options) => located(() => compileTo(find, input, 'obj', checked(options))),
    compileToAssembly: (input, options) => located(() => new TextDecoder().decode(compileTo(find, input, 'asm', checked(options)))),
    compileToMachineIR: (input, pass, options) => located(() => compileThrough(find, input, pass, checked(options))),
    abi: (input, options) => located(() => describeAbi(find, input, checked(options))),
    assemble: (input, options) => located(() => assembleObject(withDefault(targets.assembler), input, checked(options))),
    disassemble: (code, options) => disassembleBytes(withDefault(targets.disassembler), code, checked(options)),
    link: (inputs, options) => located(() => linkInputs(find, targets.linkRules, checkArray(inputs, 'the inputs'), checked(options))),
  };
}

interface FamilyParts {
  target(triple: string): Target | undefined;
  assembler?(triple: string, cpu: string, features: string): AsmTarget | undefined;
  disassembler?(triple: string, cpu: string, features: string): Disassembler | undefined;
  readonly linkRules?: () => LinkRules;
}

/** @internal */
export function bindFamily(family: Family, { target, assembler, disassembler, linkRules }: FamilyParts): Library {
  return bind({
    defaultTriple: defaultTriple(family),
    target: byFamily({ [family]: target }),
    assembler: byFamily({ [family]: assembler }),
    disassembler: byFamily({ [family]: disassembler }),
    linkRules: linkRules ? rulesAmong(linkRules) : rulesAmong(),
  });
}

/** A target's tables take longer to set up than a small module takes to compile. */
function remembering(find: TargetFinder): TargetFinder {
  const known = new Map<string, Target>();
  return (triple) => {
    const target = known.get(triple) ?? find(triple);
    known.set(triple, target);
    return target;
  };
}
