/** Why a wave cannot go on. The dispatcher adds the instruction, the group and the wave, and makes a `CompileError` of it. */
export class Fault extends Error {
  constructor(
    message: string,
    /** Undefined if the whole wave is at fault. */
    readonly lane?: number,
    /** The address of an earlier instruction that shares the blame. */
    readonly earlier?: number,
  ) {
    super(message);
  }
}

export function unsupported(name: string): never {
  throw new Fault(`the emulator does not implement ${name}`);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
