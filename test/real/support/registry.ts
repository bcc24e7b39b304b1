import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { put, scratch } from '../../support/scratch.ts';

/** An npm registry on loopback with one package, `walrus`, which exports the word "tusks". */
export async function npmRegistry() {
  const dir = scratch();
  const manifest = { name: 'walrus', version: '1.0.0' };
  put(join(dir, 'package/package.json'), JSON.stringify(manifest));
  put(join(dir, 'package/index.js'), "module.exports = 'tusks';\n");
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: dir });
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;

  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    if (request.url === '/walrus.tgz') return response.end(tarball);
    if (request.url !== '/walrus') return response.writeHead(404).end('{}');
    const versions = { '1.0.0': { ...manifest, dist: { tarball: resolved, integrity } } };
    response.end(JSON.stringify({ name: 'walrus', 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const resolved = `http://${host}/walrus.tgz`;

  const project = { name: 'app', dependencies: { walrus: '1.0.0' } };
  const packages = { '': project, 'node_modules/walrus': { version: '1.0.0', resolved, integrity } };
  return {
    requests,
    npmrc: `registry=http://${host}/\n//${host}/:_authToken=made-up-registry-token\naudit=false\nupdate-notifier=false\n`,
    /** A project that depends on it. */
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify(project),
      'package-lock.json': JSON.stringify({ name: 'app', lockfileVersion: 3, packages }),
    },
  };
}
