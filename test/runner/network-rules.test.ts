import { expect, test } from 'vitest';
import { addressRefusal, hostRefusal, literalAddresses, targetOf } from '../../src/runner/network/rules.ts';
import { upstreamFor, withProxy } from '../../src/runner/network/variables.ts';
import { refusalRecorder, refusedBy } from '../../src/runner/refusals.ts';
import { scratch } from '../support/scratch.ts';

const OWN = ['192.0.2.7', '2001:db8::7'];
const NETWORK = { ownLoopback: true, ports: [5432] };
const WHAT_OPENS = {
  'add 80 to SANDBOX_PORTS': [
    ...['127.0.0.1', '127.9.9.9', '127.1', '2130706433', '0x7f.1', '0177.0.0.1', '127.0.0.1.', '①②⑦.0.0.1'],
    ...['localhost', 'LOCALHOST.', 'app.localhost', '[::1]', '[0:0:0:0:0:0:0:1]', '[::ffff:127.0.0.1]'],
    ...['[::FFFF:7f00:1]', '[::127.0.0.1]', '[64:ff9b::7f00:1]'],
  ],
  'set SANDBOX_NETWORK=host': [
    ...['0.0.0.0', '0', '0.1.2.3', '[::]', '[::ffff:0.0.0.0]', '169.254.77.7', '[::ffff:169.254.77.7]'],
    ...['[fe80::1]', '[febf::1]', '192.0.2.7', '[::ffff:192.0.2.7]', '[2001:DB8:0::7]'],
  ],
};

function refusalOf(authority) {
  const target = targetOf(authority);
  return addressRefusal(target, literalAddresses(target.host)[0], OWN, NETWORK);
}

test.for(Object.entries(WHAT_OPENS).flatMap(([fix, hosts]) => hosts.map((host) => [host, fix])))(
  '%s is refused: %s',
  ([host, fix]) => expect(refusalOf(`${host}:80`)).toContain(fix),
);

test.for(['192.0.2.8:80', '10.0.0.5:80', '[2001:db8::8]:80', '128.0.0.1:80', '127.0.0.1:5432', 'localhost:5432'])(
  '%s is open',
  (authority) => expect(refusalOf(authority)).toBeUndefined(),
);

test.for([
  ['fe80::1%eth0', 80, 'link-local'],
  ['::ffff:127.0.0.1', 80, 'loopback'],
  ['192.0.2.7', 5432, 'this machine'],
])('a name that resolves to %s is refused', ([address, port, why]) => {
  expect(addressRefusal({ host: 'example.com', port }, address, OWN, NETWORK)).toContain(why);
});

test.for(['', 'a', ':80', 'a:0', 'a:65536', 'a:80/b', 'u@a:80', 'a b:80', '::1:80', '[x]:80', 'a`b`:80', 'a:1:80'])(
  '"%s" is no target',
  (authority) => expect(targetOf(authority)).toBeUndefined(),
);

test.for([
  ['example.com', 'EXAMPLE.com.', true],
  ['Example.COM', 'example.com', true],
  ['example.com', 'www.example.com', false],
  ['*.example.com', 'a.b.example.com', true],
  ['*.example.com', 'example.com', false],
  ['*.example.com', 'badexample.com', false],
  ['example.com', 'example.com.other.test', false],
  ['bücher.example', 'xn--bcher-kva.example', true],
  ['2001:db8::8', '[2001:db8:0::8]', true],
  ['example.com', '192.0.2.8', false],
])('SANDBOX_HOSTS=%s, and %s', ([pattern, host, isOpen]) => {
  const refusal = hostRefusal(targetOf(`${host}:443`), { ...NETWORK, hosts: [pattern] });
  expect(refusal).toEqual(isOpen ? undefined : expect.stringContaining(`add ${host} to SANDBOX_HOSTS`));
});

test.for([
  [{}, 'a.test', undefined],
  [{ HTTP_PROXY: 'http://p:1' }, 'a.test', undefined],
  [{ HTTPS_PROXY: 'p:1' }, 'a.test', 'http://p:1/'],
  [{ https_proxy: 'http://p:1', HTTPS_PROXY: 'http://q:1' }, 'a.test', 'http://p:1/'],
  [{ HTTPS_PROXY: '', ALL_PROXY: 'socks5://p:1' }, 'a.test', 'socks5://p:1'],
  [{ ALL_PROXY: 'p:1', NO_PROXY: 'b.test, .A.test' }, 'www.a.test', undefined],
  [{ ALL_PROXY: 'p:1', no_proxy: 'a.test' }, 'aa.test', 'http://p:1/'],
  [{ ALL_PROXY: 'p:1', NO_PROXY: 'a.test:443' }, 'a.test', undefined],
  [{ ALL_PROXY: 'p:1', NO_PROXY: 'a.test:80' }, 'a.test', 'http://p:1/'],
  [{ ALL_PROXY: 'p:1', NO_PROXY: 'x/y,10.0.0.0/8' }, '10.1.2.3', undefined],
  [{ ALL_PROXY: 'p:1', NO_PROXY: '*' }, 'a.test', undefined],
])('with %j, https to %s goes through %s', ([env, host, upstream]) => {
  expect(upstreamFor(env, 'https', { host, port: 443 })?.href).toBe(upstream);
});

test("the program is told of no proxy but the runner's", () => {
  const names = ['HTTPS_PROXY', 'http_proxy', 'ALL_PROXY', 'npm_config_https_proxy', 'PIP_PROXY'];
  const theirs = Object.fromEntries(names.map((name) => [name, 'http://me:made-up@p:1']));
  const env = withProxy({ ...theirs, GOPROXY: 'direct', MAVEN_OPTS: '-Xmx1g' }, 7);
  expect(JSON.stringify(env)).not.toContain('made-up');
  expect(env).toMatchObject({
    https_proxy: 'http://127.0.0.1:7',
    GOPROXY: 'direct',
    MAVEN_OPTS: expect.stringMatching(/^-Xmx1g -D/),
  });
});

test('only the first different refusals are kept', () => {
  const dir = scratch();
  expect(refusedBy(dir)).toEqual([]);
  const record = refusalRecorder(dir);
  for (let n = 0; n < 1000; n++) record(`No ${n >> 1}.`);
  expect(refusedBy(dir)).toEqual(Array.from({ length: 20 }, (_, n) => `No ${n}.`));
});
