// The real Claude Code on a machine as strict as a first deployment can be.
import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { serviceEnvironment } from '../../src/supervisor/service/environment.ts';
import { serviceStatus } from '../../src/supervisor/service/install.ts';
import { httpProxy, tlsFront } from '../support/proxy.ts';
import { ANSWERING, standIns } from '../support/stand-ins.ts';
import { WorldInstance } from '../support/world-instance.ts';
import { machineWith } from './support/agents.ts';

const COMMIT = { shell: "env; git config --list; echo one > a.txt && git add a.txt && git commit -m 'Write a.txt'" };

test("with only a proxy, only GH_TOKEN for git, and only the unit's environment, Claude makes a pull request", async () => {
  const { world, model } = await machineWith(({ toolResults }) =>
    toolResults.length === 0 ? COMMIT : { text: 'Done.' },
  );
  const { github } = world;
  const front = await tlsFront({
    'github.invalid': new URL(github.url).port,
    'model.invalid': new URL(model.url).port,
  });
  const proxy = await httpProxy({ tunnelTo: front.port });
  github.url = 'https://github.invalid';
  standIns(world, ANSWERING);
  Object.assign(world.env, {
    ANTHROPIC_BASE_URL: 'https://model.invalid',
    NODE_EXTRA_CA_CERTS: front.certificate,
    GIT_SSL_CAINFO: front.certificate,
  });
  const shell = { ...world.env, HTTPS_PROXY: proxy.url, GH_TOKEN: github.token };
  const repo = github.repo('acme/app', { private: true });
  const from = ['--clone-url', `${github.url}/acme/app.git`, '--workdir', `${world.home}/app`, '--api-url', github.url];
  world.configure({});

  // A proxy's password is not for a unit file, so the service lacks it until it is in .env.
  const { stdout } = await world.succeed('init', ...from, { env: shell });
  expect(stdout).toMatch(/FAIL +app +token.*The service lacks this shell's HTTPS_PROXY/s);
  const app = new WorldInstance({ machine: world, name: 'app' });
  app.set({ HTTPS_PROXY: proxy.url, TEST_COMMAND: 'test -e README.md', SETUP_COMMAND: 'true' });
  const doctor = await world.succeed('doctor', '--trial', { env: shell });
  expect(doctor.stdout).toMatch(/ok +app +push.*ok +app +login.*TEST_COMMAND passes on main/s);
  expect(model.requests).toEqual([]);

  const issue = repo.open({ labels: ['ai-todo'] });
  const [program, ...args] = (await serviceStatus(shell)).argv;
  const { env } = await serviceEnvironment(shell);
  expect(JSON.stringify(env)).not.toContain(github.token);
  const supervisor = spawn(program, [...args, 'supervise'], { cwd: world.home, env, stdio: 'ignore' });
  onTestFinished(() => void supervisor.kill('SIGKILL'));

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(repo.pulls).toMatchObject([{ branch: 'ai/issue-1' }]);
  expect(repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt']);
  expect(proxy.asked).toEqual(expect.arrayContaining(['github.invalid:443', 'model.invalid:443']));
  expect(JSON.stringify(model.requests) + app.log).not.toContain(github.token);
});
