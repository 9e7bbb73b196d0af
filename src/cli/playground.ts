/** `tinsel playground`: serves the page. All compiling happens in the browser. */
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { writeStandardOutput } from '../node/files.ts';
import { serveFolder } from '../node/static-server.ts';
import { integerBetween, newCommand, parseArguments } from './command.ts';

export async function main(args: string[]): Promise<void> {
  // Links hold the port, so the default is a fixed one.
  const command = newCommand('playground').option(
    '--port <number>',
    'the port on 127.0.0.1; 0 takes any free one',
    integerBetween(0, 65535),
    8465,
  );
  if (!parseArguments(command, args)) return;
  const { port } = command.opts<{ port: number }>();
  const address = await serveFolder(join(realpathSync(process.argv[1]), '../playground'), port);
  writeStandardOutput(`The playground is at ${address}\nPress Ctrl+C to stop.\n`);
}
