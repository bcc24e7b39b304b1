import { HOUR, MINUTE, SECOND } from '../../text/time.ts';
import type { Forge } from '../forge/forge.ts';
import { bodyEdits } from './body-edits.ts';
import { changesSince } from './changes.ts';
import { mayReadChecks, newestChecks, seedChecks } from './check-runs.ts';
import { failedJobsOf } from './failed-jobs.ts';
import { otherKind } from './other-kind.ts';
import { mayWrite, writers } from './permission.ts';
import { mergeMethods, mergePull, pullsFrom } from './pulls.ts';
import { uploads } from './uploads.ts';

export const GITHUB: Forge = {
  api: {
    name: 'GitHub',
    settings: { repo: 'REPO', token: 'GH_TOKEN', url: 'GITHUB_API_URL' },
    login: 'run `gh auth login`',
    namelessUser: 'a GitHub App',
    headers: { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' },
    page: { parameter: 'per_page', size: 100 },
    creationLimits: [
      { count: 80, within: MINUTE, name: '80 new comments, issues and pull requests a minute' },
      { count: 500, within: HOUR, name: '500 new comments, issues and pull requests an hour' },
    ],
    // 800 polls a minute, where GitHub allows 900 for one route.
    pollSpacingMs: 75,
  },
  // GitHub promises nothing; about 4 s has been reported.
  lagMs: 5 * SECOND,
  narrowTokens: /^(?:github_pat|ghs|ghu)_/,
  otherKind,
  changes: changesSince,
  mayWrite,
  writers,
  labels: { toAdd: async (_, names) => names, toRemove: async (_, __, name) => [name] },
  routes: { events: 'events', blockedBy: 'dependencies/blocked_by' },
  bodyEdits,
  pullsFrom,
  pullRefusals: [422],
  inlinePaths: ({ client, path }, pull) => [client.paged(`${path}/pulls/${pull}/comments`)],
  repliesInThreads: true,
  mergeMethods,
  merge: mergePull,
  checks: { newest: newestChecks, seed: seedChecks, failedJobs: failedJobsOf, mayRead: mayReadChecks },
  uploads,
};
