/** The system that a Mach-O file is for, and the oldest release of it. */

export interface BuildVersion {
  /** As `.build_version` spells it, and as the file numbers it. */
  readonly name: string;
  readonly platform: number;
  readonly version: readonly [major: number, minor: number, patch: number];
}

/** By system and environment: the name, the number, and the first release that loads 64-bit ARM code with a build version. */
const PLATFORMS: Readonly<Record<string, readonly [string, number, number]>> = {
  macos: ['macos', 1, 11],
  ios: ['ios', 2, 12],
  tvos: ['tvos', 3, 12],
  watchos: ['watchos', 4, 5],
  'ios-macabi': ['macCatalyst', 6, 14],
  'ios-simulator': ['iossimulator', 7, 14],
  'tvos-simulator': ['tvossimulator', 8, 14],
  'watchos-simulator': ['watchossimulator', 9, 7],
  xros: ['xros', 11, 1],
  'xros-simulator': ['xrsimulator', 12, 1],
};

/** `system` is what follows the vendor in a triple, such as 'macosx13.0' or 'ios17-simulator'. Undefined if it is not Apple's. */
export function buildVersionOf(system: string): BuildVersion | undefined {
  const match = /^([a-z]+)(\d{1,4})?(?:\.(\d\d?))?(?:\.(\d\d?))?(-[a-z]+)?$/.exec(system);
  if (!match) return undefined;
  const key = match[1].replace(/^(macosx|darwin)$/, 'macos') + (match[5] ?? '');
  if (!Object.hasOwn(PLATFORMS, key)) return undefined;
  const [name, platform, oldest] = PLATFORMS[key];
  let [major, minor, patch] = match.slice(2, 5).map((digits) => Number(digits ?? 0));
  // Darwin 20 is macOS 11, and Darwin 25 is macOS 26.
  if (match[1] === 'darwin') [major, minor, patch] = [major < 25 ? major - 9 : major + 1, 0, 0];
  return { name, platform, version: major < oldest ? [oldest, 0, 0] : [major, minor, patch] };
}
