// Which of the shell's variables go into the service's file.
import { withheldNames } from '../../agents/environment.ts';
import { modelRoutes } from '../../agents/model-routes.ts';
import { LOGIN_FOLDER_VARIABLES, PROVIDERS } from '../../agents/registry.ts';
import type { Environment } from '../../processes/spawn.ts';
import { CERTIFICATE_VARIABLES } from '../../sandbox/system.ts';

const PROXY = /^(?:https?|all|no)_proxy$/i;
/** Without these the service would act unlike the shell: they choose a route, a login, a key or a certificate. */
const NEEDED_NAMES = [...LOGIN_FOLDER_VARIABLES, ...CERTIFICATE_VARIABLES];
const NEEDED_PATTERNS = [
  PROXY,
  ...PROVIDERS.map(({ variablePattern }) => variablePattern),
  /^(?:AWS|GOOGLE|GCLOUD|CLOUDSDK|CLOUD_ML|VERTEX|AZURE)_/,
  /^GIT_(?:SSH|SSL_|AUTHOR_(?:NAME|EMAIL)|COMMITTER_(?:NAME|EMAIL)|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM))/,
  /^(?:SSH_AUTH_SOCK|GNUPGHOME|GH_CONFIG_DIR|XDG_CONFIG_HOME|NODE_USE_SYSTEM_CA|LANG)$/,
];
/** An agent sets these for the commands that it runs, and `ccloop init` may be one. */
const OF_AN_AGENTS_SESSION = [
  /^(?:CLAUDE_CODE|CODEX)_(?:ENTRYPOINT|EXECPATH|SSE_PORT|TMPDIR|CI|THREAD_ID|(?:CHILD_)?SESSION\w*|SANDBOX\w*|MANAGED_\w+)$/,
  /^GEMINI_CLI(?:_IN_SHELL|_NO_RELAUNCH|_TRUST_WORKSPACE|_IDE_\w+)?$/,
  /^OPENCODE_(?:PID|CLIENT|TERMINAL)$/,
];

/** The socket of macOS's own agent moves at each login, and launchd tells every service where it is. */
const LAUNCHD_SOCKET = /\/com\.apple\.launchd\.\w+\/Listeners$/;
/** That of an agent which was forwarded, or started from a shell, is gone with the session. */
const SESSION_SOCKET = /\/ssh-\w+\/agent\.\d+$|\/\.ssh\/agent\/|\/vscode-ssh-auth/;

export function neededNames(shell: Environment): string[] {
  const isNeeded = (name: string): boolean =>
    NEEDED_NAMES.includes(name) || NEEDED_PATTERNS.some((pattern) => pattern.test(name));
  return Object.keys(shell)
    .filter((name) => shell[name] && /^\w+$/.test(name) && isNeeded(name))
    .filter((name) => !OF_AN_AGENTS_SESSION.some((pattern) => pattern.test(name)))
    .filter((name) => !isLaunchdSocket(shell[name]))
    .sort();
}

export function isLaunchdSocket(path = ''): boolean {
  return LAUNCHD_SOCKET.test(path);
}

export function carriedVariables(shell: Environment): Record<string, string> {
  const left = namesLeftBehind(shell);
  const carried = neededNames(shell).filter((name) => !left.includes(name));
  return Object.fromEntries(carried.map((name) => [name, shell[name] ?? '']));
}

/** For whoever installs the service. Nothing if it gets all that it may need. */
export function leftBehindWarning(shell: Environment): string | undefined {
  const names = namesLeftBehind(shell);
  if (names.length === 0) return undefined;
  return (
    `The service does not get this shell's ${names.join(', ')}: its file holds no secret, and nothing that ends ` +
    "with this session. Set those that an instance needs in the instance's .env."
  );
}

function namesLeftBehind(shell: Environment): string[] {
  const secrets = withheldNames(shell, []);
  // A gateway's address stays with its token. Alone, it would be sent the account's own login.
  const gateways = Object.values(modelRoutes(shell))
    .filter(({ token, variables }) => token || variables.some((name) => secrets.includes(name)))
    .flatMap(({ variables }) => variables);
  return neededNames(shell).filter((name) => {
    const value = shell[name] ?? '';
    const isSecret = secrets.includes(name) || gateways.includes(name) || (PROXY.test(name) && value.includes('@'));
    return isSecret || SESSION_SOCKET.test(value) || /\p{Cc}/u.test(value);
  });
}
