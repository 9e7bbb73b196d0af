/** All that the page shows follows from one `State`. A link holds it in its fragment, which never reaches a server. */
import { byteString, bytesOf } from '../support/byte-strings.ts';

export const TARGETS = {
  'x86-64': { title: 'x86-64', triple: 'x86_64-unknown-linux-gnu', cpu: '' },
  i386: { title: 'i386', triple: 'i686-unknown-linux-gnu', cpu: '' },
  aarch64: { title: 'AArch64', triple: 'aarch64-unknown-linux-gnu', cpu: '' },
  apple: { title: 'AArch64, Apple', triple: 'arm64-apple-macosx', cpu: '' },
  arm: { title: 'ARMv7-A', triple: 'armv7a-unknown-linux-gnueabihf', cpu: '' },
  gfx942: { title: 'AMDGPU', triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' },
};

export const VIEWS = { assembly: 'Assembly', encodings: 'Encodings', machine: 'Machine IR', graph: 'Flow graph', abi: 'ABI' };

export interface State {
  readonly ir: string;
  readonly target: keyof typeof TARGETS;
  readonly optLevel: '0' | '2';
  readonly cpu: string;
  readonly features: string;
  readonly view: keyof typeof VIEWS;
  /** The last pass, for the view of machine IR. */
  readonly pass: string;
}

/** A link is anyone's text, and a short one can unpack to a great deal. */
const MAX_STATE_BYTES = 16 << 20;

export async function toFragment(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream('deflate'));
  const base64 = btoa(byteString(new Uint8Array(await new Response(packed).arrayBuffer())));
  return `#${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

/** Rejects a fragment that is damaged, or too large. */
export async function fromFragment(fragment: string): Promise<State> {
  const packed = bytesOf(atob(fragment.slice(1).replaceAll('-', '+').replaceAll('_', '/')));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_STATE_BYTES) throw new RangeError('too large');
      controller.enqueue(chunk);
    },
  });
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate')).pipeThrough(limit);
  const { ir, target, optLevel, cpu, features, view, pass } = await new Response(unpacked).json();
  const areStrings = [ir, target, optLevel, cpu, features, view, pass].every((field) => typeof field === 'string');
  if (!areStrings || !Object.hasOwn(TARGETS, target) || !Object.hasOwn(VIEWS, view) || !/^[02]$/.test(optLevel))
    throw new TypeError('no state');
  return { ir, target, optLevel, cpu, features, view, pass };
}
