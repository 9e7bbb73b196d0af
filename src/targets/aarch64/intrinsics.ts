/** Translates the `llvm.aarch64.neon` intrinsics that are one instruction, whose sources are the arguments in order. */
import { buildIntrinsic } from '../../codegen/translate/intrinsic-instructions.ts';
import type { TranslationRules } from '../../codegen/translate/rules.ts';
import { FIRST_TARGET_OPCODE } from '../../mc/instructions.ts';
import { elementBits, isFloat, laneCount, type Type } from '../../mir/types.ts';
import { INSTRUCTION_TABLES } from './generated/instructions.ts';

/** The vector intrinsics that have their instruction's mnemonic as their name. */
const NEON_MNEMONICS =
  '[su](?:r?hadd|hsub|qadd|qsub|q?r?shl|maxp?|minp?|abd|mull|addlp|qxtn)|sq(?:r?dmulh|abs|neg|xtun)|addp|pmul|cls|abs|' +
  'f(?:max|min)(?:nm)?p?|f(?:addp|abd|mulx|acg[et]|recp[se]|rsqrt[se]|cvt[anpmz][su])|tb[lx](?=1)';
const NEON = new RegExp(`^aarch64\\.neon\\.(${NEON_MNEMONICS})1?$`);

function arrangement(type: Type): string {
  return `v${laneCount(type)}${isFloat(type) ? 'f' : 'i'}${elementBits(type)}`;
}

export function a64Intrinsics(): TranslationRules['intrinsic'] {
  let names: string[] | undefined;
  return (builder, name, args, resultTypes) => {
    const { fn } = builder;
    names ??= INSTRUCTION_TABLES.names.split(' ');
    const [, mnemonic] = NEON.exec(name) ?? [];
    let row = -1;
    if (mnemonic && resultTypes.length === 1 && args.length > 0) {
      // An instruction is named for its floating-point arrangement, or its wider one.
      const source = fn.type(args[0]);
      const namedFor = isFloat(source) || elementBits(source) > elementBits(resultTypes[0]) ? source : resultTypes[0];
      row = names.indexOf(mnemonic.toUpperCase() + arrangement(namedFor));
    }
    return row < 0 ? undefined : buildIntrinsic(builder, FIRST_TARGET_OPCODE + row, resultTypes, args);
  };
}
