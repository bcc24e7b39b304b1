import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expandTilde } from '../../storage/home.ts';
import { ask, type Service, type ServiceManager, tell } from './service.ts';

const unitOf = (service: Service) => `${service.name}.service`;

export const systemd: ServiceManager = {
  name: 'systemd',

  file: (service, env) => join(env.XDG_CONFIG_HOME || expandTilde('~/.config', env), 'systemd/user', unitOf(service)),

  render: ({ argv: [node, program], variables }) => `[Unit]
Description=ccloop supervisor
StartLimitIntervalSec=0

[Service]
ExecStart=${quote(node)} ${quote(program).replaceAll('$', () => '$$')} supervise
${Object.entries(variables)
  .map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=10
# Agents outlive a restart, and the next supervisor adopts them.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`,

  readBack(text) {
    const quotedIn = (key: string) =>
      text
        .split('\n')
        .filter((line) => line.startsWith(`${key}=`))
        .flatMap((line) => [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, inside = '']) => unquote(inside)));
    return {
      variables: variablesIn(quotedIn('Environment')),
      argv: quotedIn('ExecStart').map((word) => word.replaceAll('$$', '$')),
    };
  },

  async inherited(env) {
    const { stdout } = await ask('systemctl', ['--user', 'show-environment'], env);
    // A value with spaces or quotes is printed as $'…'.
    const plain = (line: string) => line.replace(/^(\w+=)\$'(.*)'$/, (_, name, inside) => name + unescaped(inside));
    return variablesIn(stdout.split('\n').map(plain));
  },

  answers: async (env) => (await ask('systemctl', ['--user', 'show-environment'], env)).ok,

  isRunning: async (service, env) => (await ask('systemctl', ['--user', 'is-active', unitOf(service)], env)).ok,

  async start(service, env, changed) {
    await tell('systemctl', ['--user', 'daemon-reload'], env);
    await tell('systemctl', ['--user', 'enable', unitOf(service)], env);
    await tell('systemctl', ['--user', changed ? 'restart' : 'start', unitOf(service)], env);
  },

  stop: (service, env) => tell('systemctl', ['--user', 'disable', '--now', unitOf(service)], env),

  async lingers(env) {
    const { stdout } = await ask('loginctl', ['show-user', env.USER ?? userInfo().username, '--property=Linger'], env);
    return /\byes\b/.test(stdout);
  },
};

function quote(word: string): string {
  return `"${word.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}

function unquote(inside: string): string {
  return unescaped(inside).replaceAll('%%', '%');
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/g, '$1');
}

function variablesIn(assignments: string[]): Record<string, string> {
  return Object.fromEntries(assignments.map((each) => /^(\w+)=(.*)$/s.exec(each)?.slice(1)).filter((pair) => !!pair));
}
