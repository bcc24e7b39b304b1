import { createHash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { Rejection } from './replies.ts';
import { dispatch, locate } from './router.ts';

const VERSIONS = [undefined, '2022-11-28', '2026-03-10'];

/** One request's way: log, hooks, fault, route, quota, wire. */
export async function serve(github, incoming, response) {
  const url = new URL(incoming.url, github.url);
  const token = incoming.headers.authorization?.replace(/^(?:token|bearer) /i, '');
  const request = {
    method: incoming.method,
    path: url.pathname.replace(/^\/api(?:\/v3)?(?=\/)/, ''),
    query: Object.fromEntries(url.searchParams),
    headers: incoming.headers,
    body: await json(incoming).catch(() => undefined),
    login: github.tokens.get(token),
  };
  const place = locate(github, request);
  github.requests.push(request);

  await github.runHooks('before', request);
  const fault = github.faultFor(request);
  let reply = !fault || fault.lands ? answer(github, request, place) : { status: 0 };
  if (fault?.status) reply = faultyReply(fault);
  Object.assign(request, { status: reply.status, fault, reply: github.keepReplies ? reply.body : undefined });
  await github.runHooks('after', request);
  send(response, reply, fault?.wire, github.clock());
}

function faultyReply({ status, message, headers, body }) {
  const { reply } = new Rejection(status, message, { headers });
  return body === undefined ? reply : { ...reply, body };
}

function answer(github, request, place) {
  if (github.attachments.isUpload(request)) return github.attachments.redirect(request);
  if (!request.login) {
    return new Rejection(401, request.headers.authorization ? 'Bad credentials' : 'Requires authentication').reply;
  }
  const user = github.user(request.login);
  if (user.resetAt * 1000 <= github.clock()) {
    Object.assign(user, { used: 0, resetAt: Math.ceil(github.clock() / 1000) + 3600 });
  }
  const isFree = request.path === '/rate_limit';
  const isSpent = !isFree && user.used >= github.rateLimit;
  const reply = isSpent
    ? new Rejection(403, `API rate limit exceeded for user ID ${user.id}.`).reply
    : conditional(request, routed(github, request, place));
  request.charged = !isFree && !isSpent && reply.status !== 304;
  if (request.charged) user.used++;
  const quota = {
    'x-ratelimit-limit': github.rateLimit,
    'x-ratelimit-remaining': Math.max(0, github.rateLimit - user.used),
    'x-ratelimit-used': user.used,
    'x-ratelimit-reset': user.resetAt,
    'x-ratelimit-resource': request.path === '/graphql' ? 'graphql' : 'core',
  };
  return { ...reply, headers: { ...quota, ...reply.headers } };
}

function routed(github, request, place) {
  try {
    if (!VERSIONS.includes(request.headers['x-github-api-version'])) throw new Rejection(400, 'Unknown API version');
    return dispatch(github, request, place);
  } catch (error) {
    if (error instanceof Rejection) return error.reply;
    throw error;
  }
}

/** The tag covers this page's body alone, so a 304 says nothing of a page that has appeared after it. */
function conditional({ method, headers }, reply) {
  if (method !== 'GET' || reply.status !== 200) return reply;
  const tagged = JSON.stringify([headers.authorization, headers.accept, reply.body]);
  const etag = `W/"${createHash('sha256').update(tagged).digest('hex')}"`;
  if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}

function send(response, { status, headers, body }, wire, now) {
  if (wire === 'hang') return;
  const bytes = Buffer.from(typeof body === 'string' ? body : (JSON.stringify(body) ?? ''));
  if (wire === 'drop' || (wire === 'cut' && bytes.length === 0)) return void response.destroy();
  response.writeHead(status, {
    date: new Date(now).toUTCString(),
    ...(body !== undefined && { 'content-type': 'application/json; charset=utf-8' }),
    'content-length': bytes.length,
    ...headers,
  });
  if (wire === 'cut') response.write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
  else response.end(bytes);
}
