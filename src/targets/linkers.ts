/** Finds the rules for linking a processor's objects. */
import { rulesAmong } from '../object/link/rules.ts';
import { a64LinkRules } from './aarch64/linking.ts';
import { amdgpuLinkRules } from './amdgpu/linking.ts';
import { x86LinkRules } from './x86/linking.ts';

export const findLinkRules = rulesAmong(x86LinkRules, a64LinkRules, amdgpuLinkRules);
