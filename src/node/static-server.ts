/** Serves the files of one folder to this machine alone. */
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { CompileError } from '../support/diagnostics.ts';

const LOOPBACK = '127.0.0.1';
/** Another site can make its own name resolve to this machine, but it cannot forge this header. */
const OWN_HOSTS = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
const TYPES: Readonly<Record<string, string>> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

/** Gives the address once it listens. A request only chooses among the files that were read at the start, and never names a path. */
export function serveFolder(folder: string, port: number): Promise<string> {
  const files = new Map(readdirSync(folder).map((name) => [`/${name}`, readFileSync(join(folder, name))]));
  const server = createServer(({ method, headers, url = '' }, response) => {
    const path = url.split('?')[0].replace(/^\/$/, '/index.html');
    const body = files.get(path);
    if (!OWN_HOSTS.test(headers.host ?? '')) response.writeHead(403).end();
    else if (method !== 'GET' && method !== 'HEAD') response.writeHead(405, { allow: 'GET, HEAD' }).end();
    else if (!body) response.writeHead(404).end();
    else {
      const type = `${TYPES[extname(path)] ?? 'text/plain'}; charset=utf-8`;
      response.writeHead(200, { 'content-type': type, 'x-content-type-options': 'nosniff', 'cache-control': 'no-cache' }).end(body);
    }
  });
  return new Promise((resolve, reject) => {
    server.once('error', ({ code }: NodeJS.ErrnoException) => {
      const reason = code === 'EADDRINUSE' ? 'another program uses it' : code;
      reject(new CompileError(`cannot listen on port ${port}: ${reason}; choose another with -port`));
    });
    server.listen(port, LOOPBACK, () => resolve(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`));
  });
}
