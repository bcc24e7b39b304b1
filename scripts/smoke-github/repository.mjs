import { execa } from 'execa';

export const SPARE_LABEL = 'ccloop-smoke';

const isOurs = (label) => /^ai-/i.test(label) || label.toLowerCase() === SPARE_LABEL;
const labelsOf = async (api) => (await api.all('~/labels?per_page=100')).map(({ name }) => name);

/** How the repository stands before anything is written. Throws if it is no place for a trial. */
export async function inspectRepository(api) {
  const repository = await api.data('GET ~');
  const open = await api.all('~/issues?state=open&per_page=100');
  const task = open.find(({ labels }) => labels.some(({ name }) => isOurs(name)));
  if (task) {
    throw new Error(`#${task.number} has a label of ccloop's, so the script could take it. Use a scratch repository.`);
  }
  return { repository, labelsBefore: await labelsOf(api) };
}

/** Undoes what can be undone, and returns a line for each step that failed. */
export async function cleanUp({ api, issue, branch, workdir, labelsBefore }) {
  const left = [];
  const attempt = (what, step) => step().catch((error) => left.push(`  ${what}: ${error.message}`));
  if (issue) await attempt(`close #${issue}`, () => api.must(`PATCH ~/issues/${issue}`, { state: 'closed' }));
  if (branch) {
    await attempt(`close the pull request from ${branch}`, async () => {
      for (const { number } of await pullsFrom(api, branch)) {
        await api.must(`PATCH ~/pulls/${number}`, { state: 'closed' });
      }
    });
    await attempt(`delete the branch ${branch}`, async () => {
      if (await git(workdir, 'ls-remote', 'origin', `refs/heads/${branch}`)) {
        await git(workdir, 'push', '--quiet', 'origin', '--delete', branch);
      }
    });
  }
  await attempt('delete the new labels', async () => {
    const created = (await labelsOf(api)).filter((name) => isOurs(name) && !labelsBefore.includes(name));
    for (const name of created) await api.must(`DELETE ~/labels/${encodeURIComponent(name)}`);
  });
  return left;
}

export async function pullsFrom(api, branch) {
  return (await api.all('~/pulls?state=open&per_page=100')).filter(({ head }) => head.ref === branch);
}

export async function git(cwd, ...args) {
  return (await execa('git', args, { cwd, env: { GIT_TERMINAL_PROMPT: '0' }, timeout: 120_000 })).stdout;
}
