import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../processes/spawn.ts';
import { expandTilde } from '../../storage/home.ts';
import { ask, type Service, type ServiceManager, tell } from './service.ts';
import { isLaunchdSocket } from './variables.ts';

const labelOf = (service: Service) => `local.${service.name}`;
const domain = () => `gui/${userInfo().uid}`;
const targetOf = (service: Service) => `${domain()}/${labelOf(service)}`;

export const launchd: ServiceManager = {
  name: 'launchd',

  file: (service, env) => expandTilde(`~/Library/LaunchAgents/${labelOf(service)}.plist`, env),

  render: (service) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(labelOf(service))}
  <key>ProgramArguments</key>
  <array>
${[...service.argv, 'supervise'].map((word) => `    ${string(word)}`).join('\n')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(service.variables)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join('\n')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <!-- Any other type has its processor time and disk access throttled, and so have its agents. -->
  <key>ProcessType</key><string>Interactive</string>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardErrorPath</key>${string(join(service.home, 'service-errors.log'))}
</dict>
</plist>
`,

  readBack: (text) => ({
    variables: dictionaryIn(/<key>EnvironmentVariables<\/key>(.*?)<\/dict>/s.exec(text)?.[1]),
    argv: stringsIn(/<array>(.*?)<\/array>/s.exec(text)?.[1]).slice(0, 2),
  }),

  inherited: async ({ TMPDIR, SSH_AUTH_SOCK }) => ({
    ...(TMPDIR && { TMPDIR }),
    ...(isLaunchdSocket(SSH_AUTH_SOCK) && { SSH_AUTH_SOCK }),
  }),

  answers: async (env) => (await ask('launchctl', ['print', domain()], env)).ok,

  isRunning: async (service, env) =>
    /\bstate = running\b/.test((await ask('launchctl', ['print', targetOf(service)], env)).stdout),

  async start(service, env, changed) {
    if (changed) await launchd.stop(service, env);
    if (await isLoaded(service, env)) await tell('launchctl', ['kickstart', targetOf(service)], env);
    else await tell('launchctl', ['bootstrap', domain(), launchd.file(service, env)], env);
  },

  async stop(service, env) {
    if (!(await isLoaded(service, env))) return;
    await tell('launchctl', ['bootout', targetOf(service)], env);
    // bootout may return while the job is still going, and until it has gone it cannot be loaded again.
    for (let tries = 0; tries < 100 && (await isLoaded(service, env)); tries++) await sleep(200);
  },

  lingers: async () => undefined,
};

async function isLoaded(service: Service, env: Environment): Promise<boolean> {
  return (await ask('launchctl', ['print', targetOf(service)], env)).ok;
}

function string(text: string): string {
  return `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;
}

function stringsIn(xml = ''): string[] {
  return [...xml.matchAll(/<string>([^<]*)<\/string>/g)].map(([, text = '']) =>
    text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
  );
}

function dictionaryIn(xml = ''): Record<string, string> {
  const pairs = [...xml.matchAll(/<key>(\w+)<\/key>\s*(<string>[^<]*<\/string>)/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, stringsIn(value)[0]]));
}
