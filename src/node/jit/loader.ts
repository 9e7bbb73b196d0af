/**
 * Loads code into this thread's process. Node never unloads what `process.dlopen` loads, so only glue goes that way, once for each
 * signature. Modules go through the C library's `dlopen`, itself called through glue, and `dlclose` gives all their memory back.
 */
import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { CompileError } from '../../support/diagnostics.ts';
import type { Toolchain } from '../../tools/build/build.ts';
import { NOT_EXECUTABLE_ADVICE, writeTemporaryCode } from '../temporary-code.ts';
import { type GlueRequest, glueText } from './glue.ts';
import type { Scalar, Signature } from './signature.ts';
import { type Callee, type Glue, type NativeFunction, SLOTS, type WrapperFactory, wrapperFactory } from './wrappers.ts';

/** Each with its result and its parameters. */
const C_FUNCTIONS = {
  dlopen: ['ptr', 'ptr', 'i32'],
  dlsym: ['ptr', 'ptr', 'ptr'],
  dlclose: ['i32', 'ptr'],
  dlerror: ['ptr'],
  strncpy: ['ptr', 'ptr', 'ptr', 'i64'],
} satisfies Record<string, Scalar['type'][]>;
const MAX_MESSAGE_BYTES = 1024;

function loadError(reason: string, path: string): CompileError {
  const advice = /failed to map|not permitted/i.test(reason)
    ? `; dispose of modules if thousands are loaded, or ${NOT_EXECUTABLE_ADVICE}`
    : '';
  return new CompileError(`cannot load the code: ${reason.replace(`${path}: `, '')}${advice}`);
}

function throughFile<T>(library: Uint8Array, load: (path: string) => T): T {
  const path = writeTemporaryCode(library);
  try {
    return load(path);
  } finally {
    rmSync(path, { force: true });
  }
}

export class Loader {
  private readonly factories = new Map<string, WrapperFactory>();
  private readonly c: Record<keyof typeof C_FUNCTIONS, NativeFunction>;

  constructor(private readonly toolchain: Toolchain) {
    const requests = Object.entries(C_FUNCTIONS).map(([callee, types]) => {
      const [result, ...parameters] = types.map((type) => ({ type }));
      return { callee, signature: { result, parameters, convention: 0 } };
    });
    const glue = this.loadGlue(requests);
    const wrappers = requests.map(({ callee, signature }, i) => [
      callee,
      wrapperFactory(signature, () => glue[i])({ name: callee, address: 1 }),
    ]);
    this.c = Object.fromEntries(wrappers);
  }

  /** Runs the library's constructors, and gives its handle. */
  open(library: Uint8Array): bigint {
    return throughFile(library, (path) => {
      const handle = this.c.dlopen(Buffer.from(`${path}\0`), constants.dlopen.RTLD_NOW) as bigint;
      if (handle !== 0n) return handle;
      const message = Buffer.alloc(MAX_MESSAGE_BYTES + 1);
      this.c.strncpy(message, this.c.dlerror() as bigint, BigInt(MAX_MESSAGE_BYTES));
      throw loadError(message.toString('utf8', 0, message.indexOf(0)), path);
    });
  }

  /** `symbol` has a character for each byte. */
  address(handle: bigint, symbol: string): bigint {
    return this.c.dlsym(handle, Buffer.from(`${symbol}\0`, 'latin1')) as bigint;
  }

  close(handle: bigint): void {
    this.c.dlclose(handle);
  }

  wrap(signature: Signature, callee: Callee): NativeFunction {
    const key = JSON.stringify(signature);
    const factory = this.factories.get(key) ?? wrapperFactory(signature, () => this.loadGlue([{ signature }])[0]);
    this.factories.set(key, factory);
    return factory(callee);
  }

  private loadGlue(requests: readonly GlueRequest[]): Glue[] {
    const source = { name: '<glue>', bytes: new TextEncoder().encode(glueText(requests)) };
    const library = this.toolchain.build([source], { kind: 'shared', bindsLocally: true, allowsUndefined: true });
    const exports: Glue[] = Object.assign([], { slots: SLOTS });
    throughFile(library, (path) => {
      try {
        process.dlopen({ exports }, path, constants.dlopen.RTLD_NOW);
      } catch (error) {
        throw loadError((error as Error).message, path);
      }
    });
    return exports;
  }
}
