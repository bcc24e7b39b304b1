import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Proxies } from '../../src/http/proxies.ts';
import { exchange } from '../../src/trackers/forge/transport.ts';
import { needs } from '../support/needs.ts';
import { httpProxy, listening, socksProxy, tlsFront } from '../support/proxy.ts';
import { scenario } from '../support/scenario.ts';

const UNUSED = 'http://proxy.invalid:3128';

test.for([
  [{ HTTPS_PROXY: UNUSED }, 'https://api.github.com', true],
  [{ https_proxy: 'proxy.invalid:3128' }, 'https://api.github.com', true],
  [{ ALL_PROXY: UNUSED }, 'https://api.github.com', true],
  [{ HTTP_PROXY: UNUSED }, 'https://api.github.com', false],
  [{ HTTPS_PROXY: UNUSED, NO_PROXY: 'example.com, .github.com' }, 'https://api.github.com', false],
  [{ HTTPS_PROXY: UNUSED, NO_PROXY: '10.0.0.0/8' }, 'https://10.1.2.3', false],
  [{ HTTP_PROXY: UNUSED }, 'http://localhost:8080', false],
  [{ HTTP_PROXY: UNUSED }, 'http://[::1]:8080', false],
])('with %j, a request for %s takes the proxy: %s', async ([env, url, expected]) => {
  expect((await new Proxies(env).dispatcherFor(new URL(url))) !== undefined).toBe(expected);
});

test('each kind of proxy carries a request, and a refusal names the proxy without its password', async (context) => {
  needs(context, 'openssl');
  const site = await listening(createServer(({ headers }, response) => response.end(headers.host)));
  const front = await tlsFront({ 'site.invalid': site });
  const proxy = await httpProxy({ tunnelTo: front.port, forwardTo: site });
  const through = (ALL_PROXY) => new Proxies({ ALL_PROXY, NODE_EXTRA_CA_CERTS: front.certificate });
  const ways = [
    async (proxies, url) => (await proxies.fetch(new URL(url), {})).text(),
    async (proxies, url) => String((await exchange({ token: 'made-up', proxies }, 'GET', url)).data),
  ];

  for (const get of ways) {
    for (const address of [proxy.url, `socks5h://${await socksProxy(front.port)}`]) {
      expect(await get(through(address), 'https://site.invalid/')).toBe('site.invalid');
    }
    expect(await get(through(proxy.url), 'http://site.invalid/')).toBe('site.invalid');
    const { message } = await get(through(`me:wrong@${proxy.host}`), 'https://site.invalid/').catch((error) => error);
    expect(message).toMatch(new RegExp(`407.*through the proxy ${proxy.host}$`));
    expect(message).not.toContain('wrong');
    await expect(get(new Proxies({ ALL_PROXY: proxy.url }), 'https://site.invalid/')).rejects.toThrow(/certificate/);
  }
});

test('with a proxy as the only way out, the API, an attachment and the webhook are reached', async (context) => {
  needs(context, 'openssl');
  const world = await scenario();
  const { github } = world;
  const posted = [];
  const hooks = createServer(async (request, response) => response.end(String(posted.push(await json(request)))));
  const front = await tlsFront({ 'github.invalid': new URL(github.url).port, 'hooks.invalid': await listening(hooks) });
  const proxy = await httpProxy({ tunnelTo: front.port });
  Object.assign(github, { url: 'https://github.invalid', storageUrl: 'https://github.invalid/storage' });
  const app = world.instance({
    script: [{ steps: [{ commit: 'a.txt' }] }],
    settings: {
      HTTPS_PROXY: proxy.url,
      NODE_EXTRA_CA_CERTS: front.certificate,
      NOTIFY_WEBHOOK_URL: 'https://hooks.invalid/',
    },
  });
  const issue = app.queue({ body: `[log](${github.attachments.add('The walrus crashed.', { name: 'crash.log' })})` });

  // The built program, in which undici is loaded in another way.
  await app.tick();
  expect(issue.state).toBe('ai-review');
  expect(app.agent.calls()[0].prompt).toContain('The walrus crashed.');
  expect(posted).toMatchObject([{ event: 'review' }]);
  expect(new Set(proxy.asked)).toEqual(new Set(['github.invalid:443', 'hooks.invalid:443']));
});
