import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { git, pullsFrom } from './repository.mjs';

const CCLOOP = join(import.meta.dirname, '../../dist/ccloop.js');
const MOST_TICKS = 6;

const AGENT = `#!/bin/sh
set -e
cat >"$(dirname "$0")/output/prompt"
date >>ccloop-smoke.txt
git add --force ccloop-smoke.txt
git -c user.name=ccloop -c user.email=ccloop@localhost commit --quiet --no-gpg-sign -m 'Add a line for the smoke test'
echo 'Added a line.'
`;

/** Takes one issue to its pull request with the built CLI. What it makes is noted in `trial` as it goes. */
export async function issueToPull(trial) {
  const { api, attachment = [], signal } = trial;
  const ccloop = await setUp(trial);
  const body = ['A trial of ccloop, which closes this again.', ...attachment].join('\n\n');
  const { number } = await api.data('POST ~/issues', { title: 'ccloop smoke test', body, labels: ['ai-todo'] });
  trial.issue = number;
  const branch = `ai/issue-${number}`;
  if (await git(trial.workdir, 'ls-remote', 'origin', `refs/heads/${branch}`)) {
    throw new Error(`${branch} exists already`);
  }
  trial.branch = branch;

  for (let ticks = 1; ; ticks++) {
    await ccloop('tick');
    const labels = (await api.data(`GET ~/issues/${number}`)).labels.map(({ name }) => name);
    if (labels.includes('ai-review')) break;
    if (labels.includes('ai-stuck') || ticks === MOST_TICKS) {
      throw new Error(`#${number} is still in ${labels.join(', ')}:\n${await ccloop('status')}`);
    }
    await sleep(5000, undefined, { signal });
  }
  const pulls = await pullsFrom(api, branch);
  if (pulls.length !== 1) throw new Error(`${branch} has ${pulls.length} pull requests`);
  [trial.pull] = pulls;
}

/** An instance with a home and account locks of its own. Git keeps the user's login. */
async function setUp(trial) {
  const { dir, repo, token, apiUrl, cloneUrl = trial.repository.clone_url, signal } = trial;
  const [workdir, stateDir, agent] = ['clone', 'state', 'agent'].map((name) => join(dir, name));
  const env = { GH_TOKEN: token, CCLOOP_HOME: join(dir, 'home'), CCLOOP_STATE_DIR: '', AI_DISPATCHER_STATE_DIR: '' };
  const ccloop = async (...args) => {
    const options = { cwd: dir, env, stdin: 'ignore', all: true, reject: false, cancelSignal: signal };
    const { failed, all } = await execa(process.execPath, [CCLOOP, ...args], options);
    if (failed) throw new Error(`ccloop ${args[0]} failed:\n${all}`);
    return all;
  };

  mkdirSync(join(dir, 'output'));
  writeFileSync(agent, AGENT, { mode: 0o755 });
  await ccloop(
    ...['init', '--no-service', '--repo', repo, '--api-url', apiUrl, '--clone-url', cloneUrl, '--workdir', workdir],
    ...['--state-dir', stateDir, '--worker-id', 'smoke-test', '--worker-cmd', JSON.stringify(agent)],
  );
  const folders = `CLAUDE_ACCOUNT_LOCK_DIR='${join(dir, 'locks')}'\nSANDBOX_WRITE='${join(dir, 'output')}'`;
  appendFileSync(join(stateDir, '.env'), `\nAGENT_KIND=command\n${folders}\n`);
  trial.workdir = workdir;
  return ccloop;
}
