import { SECOND } from '../../text/time.ts';
import type { Forge } from '../forge/forge.ts';
import { changesSince } from './changes.ts';
import { possibleEdits } from './edits.ts';
import { findings } from './findings.ts';
import { labels } from './labels.ts';
import { nextPage, PAGE } from './paging.ts';
import { mayWrite, missingScope } from './permission.ts';
import { defuseOnPull, inlinePaths, mergeMethods, mergePull, pullsFrom } from './pulls.ts';
import { checks } from './statuses.ts';
import { translate } from './translate.ts';
import { uploads } from './uploads.ts';

export const GITEA: Forge = {
  api: {
    name: 'Gitea',
    settings: { repo: 'GITEA_REPO', token: 'GITEA_TOKEN', url: 'GITEA_API_URL' },
    namelessUser: 'a token without read:user',
    missingScope,
    headers: { accept: 'application/json' },
    page: PAGE,
    nextPage,
    translate,
    creationLimits: [],
    pollSpacingMs: 0,
  },
  // Its reads never lag. But its times count whole seconds, and a write may land after its request has failed.
  lagMs: 3 * SECOND,
  findings,
  changes: changesSince,
  mayWrite,
  labels,
  routes: { events: 'timeline', blockedBy: 'dependencies' },
  bodyEdits: async (repo, kind, number) => (kind === 'issue' ? possibleEdits(repo, number) : undefined),
  pullsFrom,
  pullRefusals: [404, 409, 422],
  inlinePaths,
  repliesInThreads: false,
  defuseOnPull,
  mergeMethods,
  merge: mergePull,
  checks,
  uploads,
};
