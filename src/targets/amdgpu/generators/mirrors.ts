/** For each 64-bit form of a vector instruction, the one that does the same with the first two sources exchanged. */
import type { InstructionModel } from '../../../tablegen/generators/instruction-model.ts';
import { literal, sourceFile } from '../../../tablegen/generators/source.ts';

const COMMUTATIVE =
  /^V_(ADD_[FU]\d+|ADD_CO_U32|ADDC_CO_U32|MUL_(F\d+|[IU]32_[IU]24)|M(IN|AX)_[FIU]\d+|(AND|OR|XOR|XNOR)_B32|FMAC_F\d+|CMP_(N?EQ|NE|N?LG|O|U)_\w+)_e64$/;
const MIRRORED: readonly (readonly [string, string])[] = [
  ['V_SUB_', 'V_SUBREV_'],
  ['V_SUBB_', 'V_SUBBREV_'],
  ...['_', '_N'].flatMap((not) => ['T', 'E'].map((kind): [string, string] => [`V_CMP${not}L${kind}_`, `V_CMP${not}G${kind}_`])),
];

function mirrorOf(name: string): string {
  for (const [one, other] of MIRRORED) {
    if (name.startsWith(one)) return name.replace(one, other);
    if (name.startsWith(other)) return name.replace(other, one);
  }
  return COMMUTATIVE.test(name) ? name : '';
}

export function generateMirrors(compiled: readonly InstructionModel[]): string {
  const opcodes = new Map(compiled.map(({ name, opcode }) => [name, opcode]));
  const mirrors = compiled.map(({ name }) => (name.endsWith('_e64') && opcodes.get(mirrorOf(name))) || 0);
  return sourceFile(`export const MIRROR_FORMS: readonly number[] = ${literal(mirrors)};`);
}
