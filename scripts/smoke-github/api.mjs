const HEADERS = { 'content-type': 'application/json', 'user-agent': 'ccloop', 'x-github-api-version': '2022-11-28' };

/** Plain requests, so that what is reported is GitHub's own behaviour and not what ccloop's client makes of it. */
export function apiOf(apiUrl, repo, token) {
  const base = apiUrl.replace(/\/$/, '');

  /** `request` is such as `GET ~/issues`, where `~` is the repository. Any answer is returned. */
  async function ask(request, body, headers = {}) {
    const [method, path] = request.split(' ');
    const url = new URL(path.startsWith('http') ? path : base + path.replace(/^~/, `/repos/${repo}`));
    if (url.origin !== new URL(base).origin) throw new Error(`${url.origin} is another host, and gets no token`);
    const response = await fetch(url, {
      method,
      body: JSON.stringify(body),
      headers: { ...HEADERS, authorization: `token ${token}`, ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(30_000),
    }).catch((error) => {
      throw new Error(`${url.origin} did not answer: ${error.cause?.message ?? error.message}`);
    });
    const data = await response.json().catch(() => undefined);
    const { ok, status } = response;
    const complaint = [status, data?.message, ...(data?.errors ?? []).map((error) => error.message ?? error.code)];
    return { ok, status, data, headers: response.headers, said: complaint.filter(Boolean).join(' ') };
  }

  /** The same, where only success will do. */
  async function must(request, body) {
    const reply = await ask(request, body);
    if (!reply.ok) throw new Error(`${request} was answered with ${reply.said}`);
    return reply;
  }

  const data = async (request, body) => (await must(request, body)).data;

  async function all(path) {
    const reply = await must(`GET ${path}`);
    const next = nextPage(reply);
    return next ? [...reply.data, ...(await all(next))] : reply.data;
  }

  return { ask, must, data, all, graphqlUrl: `${base.replace(/\/v3$/, '')}/graphql` };
}

export function nextPage({ headers }) {
  return /<([^<>]+)>;\s*rel="next"/.exec(headers.get('link') ?? '')?.[1];
}
