import { spawnSync } from 'node:child_process';

/** Runs a command to its end, and throws unless it succeeds. Gives its output and its wall time. */
export function run([command, ...args], options = {}) {
  // Variables such as NODE_OPTIONS and NODE_EXTRA_CA_CERTS would add to every start of Node.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')));
  const start = performance.now();
  const { status, signal, stdout, stderr, error } = spawnSync(command, args, { encoding: 'utf8', maxBuffer: 1 << 28, env, ...options });
  if (error) throw new Error(`cannot run ${command} (${error.code}); docs/performance.md lists what to install`);
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} ended with ${status ?? signal}\n${stderr.slice(0, 2000)}`);
  return { stdout, stderr, seconds: (performance.now() - start) / 1000 };
}
