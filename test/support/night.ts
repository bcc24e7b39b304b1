// For scenarios of several tasks that build on each other, or clash.
import { withStandaloneInstance } from '../../src/cli/standalone-instance.ts';

export const dependsOn = (...issues) =>
  `<!-- ccloop:depends ${JSON.stringify(issues.map(({ number }) => ({ type: 'issue', number, state: 'done' })))} -->`;

/** The agent's rule for the task of this title: it runs the shell command, and commits whatever that changed. */
export const doing = (title, shell, more = {}) => ({
  when: new RegExp(`<task>\\n\\S+ ${title}\\n`),
  steps: [{ shell: `${shell} && git add -A && git commit -qm '${title}'` }],
  ...more,
});

/** Keeps the lines of both sides. */
export const RESOLVES = {
  when: 'has stopped at conflicts',
  steps: [
    {
      shell:
        "for f in $(git diff --name-only --diff-filter=U); do grep -vE '^(<{7}|={7}|>{7})' $f > $f.new; mv $f.new $f; done; git commit -qam Resolve",
    },
  ],
};

/** Ticks in this process until two ticks in a row start nothing. Gives the rows. */
export function untilQuiet(app) {
  return withStandaloneInstance(app.machine, app, async (instance) => {
    for (let quiet = 0; quiet < 2; ) {
      quiet = (await instance.tickAndWait()).started === 0 ? quiet + 1 : 0;
      if (instance.failure) throw new Error(instance.failure);
    }
    return instance.taskRows();
  });
}

export const pullOf = (app, issue) => app.repo.pulls.findLast(({ branch }) => branch === `ai/issue-${issue.number}`);

/** The files that its "Files changed" tab lists. */
export const changedBy = ({ repo, base, branch }) => repo.git('diff', '--name-only', `${base}...${branch}`).split('\n');
