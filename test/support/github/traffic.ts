/**
 * An entry of `github.requests` is `{method, path, query, headers, body, login, route, status, fault, reply}`. `route`
 * is GitHub's own name for it, such as `GET /repos/{owner}/{repo}/issues`; `status` is absent until it is answered.
 */
export function tally(requests) {
  const writes = requests.filter(({ method, path }) => method !== 'GET' && path !== '/graphql');
  return {
    total: requests.length,
    notModified: requests.filter(({ status }) => status === 304).length,
    charged: requests.filter(({ charged }) => charged).length,
    writes: writes.length,
    contentCreated: writes.filter(({ status }) => status === 201).length,
  };
}

/**
 * A pattern is a string (an optional method, then how the path ends: `POST /comments`, `/issues/7`, `DELETE`, `*`), a
 * RegExp over `METHOD path`, or a function of the request.
 */
export function matches(pattern, request) {
  if (typeof pattern === 'function') return Boolean(pattern(request));
  if (pattern instanceof RegExp) return pattern.test(`${request.method} ${request.path}`);
  return pattern
    .split(' ')
    .every((part) => part === '*' || (part.startsWith('/') ? request.path.endsWith(part) : part === request.method));
}
