// Tries ccloop on a scratch repository, and reports on what it assumes of GitHub beyond GitHub's documentation.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { Command } from 'commander';
import { apiOf } from './smoke-github/api.mjs';
import { ASSUMPTIONS, DID_NOT_HOLD, HELD, UNCHECKED, unchecked } from './smoke-github/assumptions.mjs';
import { cleanUp, inspectRepository } from './smoke-github/repository.mjs';

const command = new Command('npm run smoke:github --')
  .argument('<owner/name>', 'a scratch repository with at least one commit')
  .option('--yes', 'do not ask before writing')
  .option('--api-url <url>', "GitHub's API", 'https://api.github.com')
  .option('--clone-url <url>', "where git clones and pushes, with its own login (default: the repository's HTTPS URL)")
  .option('--attachment <url...>', 'files that you uploaded to an issue of that repository, to try downloading')
  .addHelpText('after', '\nExample:\n  $ GH_TOKEN=$(gh auth token) npm run smoke:github -- me/scratch')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .action(smoke);

await command.parseAsync().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});

async function smoke(repo, options) {
  const token = process.env.GH_TOKEN?.trim() || process.env.GITHUB_TOKEN?.trim();
  if (!/^[\w-]+\/[\w.-]+$/.test(repo)) command.error(`${repo} is not a repository. Give it as owner/name.`);
  if (!URL.canParse(options.apiUrl)) command.error(`--api-url ${options.apiUrl} is not a URL.`);
  if (!token) command.error('There is no token. Set GH_TOKEN, for example to $(gh auth token).');
  console.log(planFor(repo, options));
  if (!options.yes && !(await agreed())) command.error('Nothing was written. To go ahead, add --yes.');

  const api = apiOf(options.apiUrl, repo, token);
  const initial = await inspectRepository(api);
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort());
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-smoke-')));
  const trial = { ...initial, ...options, api, repo, token, dir, signal: stop.signal };

  const verdicts = await tryEach(trial);
  const left = await cleanUp(trial);
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });

  const count = (wanted) => `${verdicts.filter((verdict) => verdict === wanted).length} ${wanted}`;
  console.log(`\n${[HELD, DID_NOT_HOLD, UNCHECKED].map(count).join(', ')}.`);
  console.log(left.length === 0 ? 'Cleaned up.' : `Left for you to do:\n${left.join('\n')}`);
  if (verdicts[0] !== HELD || verdicts.includes(DID_NOT_HOLD) || left.length > 0 || stop.signal.aborted) {
    process.exitCode = 1;
  }
}

async function tryEach(trial) {
  const verdicts = [];
  for (const [assumption, check] of Object.entries(ASSUMPTIONS)) {
    if (trial.signal.aborted) break;
    const { verdict, detail } = await check(trial).catch((error) => unchecked(error.message));
    console.log(`${verdict.padEnd(UNCHECKED.length)}  ${assumption}${detail ? ` (${detail})` : ''}`);
    verdicts.push(verdict);
  }
  return verdicts;
}

function planFor(repo, { apiUrl }) {
  return `In ${repo}, through ${apiUrl}, this will:
  - create ccloop's labels, and one more;
  - open one issue, edit it and post about six comments, one of them very long;
  - push one branch with one commit, open a pull request from it and review that.
It then closes both, and deletes the branch and the new labels. The closed issue and pull request stay.
The agent is a script, so no model runs. Your own instances are not touched.
`;
}

async function agreed() {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  return /^y/i.test((await terminal.question('Go ahead? [y/N] ').finally(() => terminal.close())).trim());
}
