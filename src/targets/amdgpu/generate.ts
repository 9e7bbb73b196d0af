/** What the build generates from amdgpu.td. */
import { generateFeatures } from '../../tablegen/generators/features.ts';
import { generateRegisters } from '../../tablegen/generators/registers.ts';
import { TargetModel } from '../../tablegen/generators/target.ts';
import type { RecordKeeper } from '../../tablegen/language/index.ts';

export function generate(records: RecordKeeper): Map<string, string> {
  const target = new TargetModel('Amdgpu', records);
  return new Map([
    ['registers.ts', generateRegisters(target.name, target.registers)],
    ['features.ts', generateFeatures(records)],
  ]);
}
