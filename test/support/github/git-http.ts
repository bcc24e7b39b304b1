// git over HTTP, at `${github.url}/acme/app.git`. A public repository is read with no login; the password is a token.
import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';

const ROUTE = /^\/([^/]+\/[^/]+)\.git(\/info\/refs|\/git-(?:upload|receive)-pack)(?:\?(.*))?$/;

export const isForGit = ({ url }) => ROUTE.test(url);

export async function serveGit(github, request, response) {
  const { url, method, headers } = request;
  const [, name, path, query = ''] = ROUTE.exec(url);
  const repo = github.findRepo(name);
  const [, token] = atob(headers.authorization?.replace('Basic ', '') ?? '').split(':');
  const login = github.tokens.get(token);
  const pushes = url.endsWith('git-receive-pack');
  if (!login && (pushes || token || !repo || repo.private))
    return response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end();
  if (pushes && (!repo.canPush(login) || github.readOnlyTokens.has(token)))
    return response
      .writeHead(403, { 'content-type': 'text/plain' })
      .end(`Permission to ${name}.git denied to ${login}.\n`);

  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_PROJECT_ROOT: repo.gitDir,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: headers['git-protocol'],
    REMOTE_USER: login,
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  request.pipe(backend.stdin.on('error', () => {}));
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...sent } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), sent).end(output.subarray(end + 4));
}
