// A run's network, between two network namespaces that each test makes: "the machine", and "the web" at the other end
// of a cable. Every address and server here is the test's own.
import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { refusedBy } from '../../src/runner/refusals.ts';
import { watchCommand } from '../../src/runner/watch.ts';
import { bubblewrap, setUp, spawner, WATCH } from '../runner/programs.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

const SERVERS = join(import.meta.dirname, '../runner/servers.cjs');
const HOSTS = `127.0.0.1 localhost inward.test both.test
192.0.2.1 machine.test
192.0.2.2 web.test www.web.test other.test both.test
169.254.77.7 link.test
`;

async function namespace(name) {
  const env = builtEnv(scratch());
  const child = spawn('unshare', ['-nm', process.execPath, SERVERS, name], { env });
  onTestFinished(() => void child.kill());
  let log = '';
  child.stdout.on('data', (text) => {
    log += text;
  });
  await expect.poll(() => log).toContain('ready');
  const run = (...argv) => execFileSync('nsenter', ['-t', child.pid, '-n', '-m', ...argv], { env, encoding: 'utf8' });
  return { pid: child.pid, run, sh: (script) => run('sh', '-ec', script), asked: () => log.replace('ready\n', '') };
}

async function world() {
  const [machine, web] = [await namespace('machine'), await namespace('web')];
  const hosts = join(scratch(), 'hosts');
  writeFileSync(hosts, HOSTS);
  machine.sh(`mount --bind ${hosts} /etc/hosts; ip link set lo up
    ip link add cable type veth peer name cable netns ${web.pid}; ip link set cable up
    ip addr add 192.0.2.1/24 dev cable; ip addr add 169.254.77.1/24 dev cable; ip addr add 2001:db8::1/64 dev cable nodad
    ip link add idle type veth peer name unplugged; ip link set idle up; ip addr add 198.51.100.1/24 dev idle`);
  web.sh(`ip link set lo up; ip link set cable up
    ip addr add 192.0.2.2/24 dev cable; ip addr add 169.254.77.7/24 dev cable; ip addr add 2001:db8::2/64 dev cable nodad`);

  /** Runs a script in a sandbox on the machine, and gives the lines that it printed. */
  async function inside(script, { env, ...network } = {}) {
    const run = setUp(script);
    Object.assign(run.program.env, env);
    Object.assign(run.program, { wrapper: bubblewrap(run.cwd), network: { ownLoopback: true, ports: [], ...network } });
    machine.run(process.execPath, spawner(run, 'runner.start()'));
    const { output } = await watchCommand(run.dir, WATCH);
    return { lines: output.trimEnd().split('\n'), refused: refusedBy(run.dir) };
  }
  return { machine, web, inside };
}

/** `-p` asks for a tunnel, as for https. */
const curl = (...requests) => requests.map((each) => `curl -gs ${each} || echo failed`).join('\n');

test('the web is open through the proxy, and only through it', async () => {
  const { inside } = await world();
  const open = ['web.test:8080', '-p web.test:8080', '192.0.2.2:8080', '-p [2001:db8::2]:8080'];
  expect(await inside(curl(...open, "--noproxy '*' 192.0.2.2:8080", 'web.test:9'))).toEqual({
    lines: [...open.map(() => 'web'), 'failed', expect.stringContaining('could not reach web.test:9')],
    refused: [],
  });
});

test('the machine and link-local addresses are refused, with the setting that opens each', async () => {
  const { machine, web, inside } = await world();
  const loopback = ['127.0.0.1', '[::1]', '[::ffff:127.0.0.1]', 'localhost', 'inward.test', 'both.test'];
  const others = ['0.0.0.0', '192.0.2.1', '[2001:db8::1]', 'machine.test', '198.51.100.1', '169.254.77.7', 'link.test'];
  const all = [...loopback, ...others];

  const { lines, refused } = await inside(curl(...all.map((host) => `--noproxy '' ${host}:8080`)));
  expect(lines).toEqual([
    ...loopback.map(() => expect.stringContaining('add 8080 to SANDBOX_PORTS')),
    ...others.map(() => expect.stringContaining('set SANDBOX_NETWORK=host')),
  ]);
  expect(refused).toEqual(lines);
  const tunnels = await inside(curl(...all.map((host) => `-p --noproxy '' ${host}:8080`)));
  expect(tunnels).toEqual({ lines: all.map(() => 'failed'), refused });
  expect(machine.asked() + web.asked()).toBe('');
  // Outside the sandbox, every one of them answers.
  expect(machine.sh(curl(...all.map((host) => `${host}:8080`)))).toMatch(/^(?:(?:machine|web)\n){13}$/);
});

test("listed ports are forwarded, and the rest of loopback is the run's own", async () => {
  const { inside } = await world();
  const own = `node -e 'http.createServer((_, a) => a.end("own\\n")).listen(8081, () => fs.writeFileSync("up", ""))' &
    until [ -e up ]; do sleep 0.05; done`;
  const asks = curl('127.0.0.1:8080', '[::1]:8080', 'localhost:8080', 'localhost:8081', 'localhost:3128');
  expect(await inside(`${own}\n${asks}`, { ports: [8080, 80], hosts: ['web.test'] })).toEqual({
    lines: ['machine', 'machine', 'machine', 'own', 'failed'],
    refused: [expect.stringContaining('cannot forward port 80')],
  });
});

test('a list of hosts closes the others', async () => {
  const { inside } = await world();
  const asks = curl('WWW.web.test:8080', 'other.test:8080', '192.0.2.2:8080', 'inward.test:8080');
  expect((await inside(asks, { hosts: ['*.Web.test', 'inward.test'] })).lines).toEqual([
    'web',
    expect.stringContaining('add other.test to SANDBOX_HOSTS'),
    expect.stringContaining('add 192.0.2.2 to SANDBOX_HOSTS'),
    expect.stringContaining('SANDBOX_PORTS'),
  ]);
});

test.for([
  ['http://me:made%40up@127.0.0.1:3128', 'me:made@up gets http://far.test/', 'me:made@up connects to far.test:443'],
  ['socks5://me:made%40up@localhost:1080', 'made@up socks to far.test', 'made@up socks to far.test'],
])('the upstream proxy %s is obeyed, and its login stays outside', async ([ALL_PROXY, plain, tunnelled]) => {
  const { inside } = await world();
  const asks = curl('far.test', '-p http://far.test:443', 'web.test:8080', "--noproxy '' 127.1:8080", 'link.test');
  const env = { ALL_PROXY, NO_PROXY: 'web.test', NODE_OPTIONS: '--require=/no/such/file' };
  expect((await inside(`${asks}\ncat /proc/[0-9]*/environ | grep -ac made`, { env })).lines).toEqual([
    ...[plain, tunnelled, 'web'],
    ...[expect.stringContaining('SANDBOX_PORTS'), expect.stringContaining('link-local'), '0'],
  ]);
});
