import { forgeSetup } from '../forge/init-and-doctor.ts';
import type { TrackerSetup } from '../row.ts';
import { GITHUB } from './forge.ts';
import { issuesInFlight } from './take-over.ts';
import { TOKEN_SOURCE } from './token.ts';

const NO_TOKEN =
  'There is no GitHub token. Export GH_TOKEN or run `gh auth login`, then run init again. To do without GitHub, pass --board.';

export const setup: TrackerSetup = {
  ...forgeSetup({ forge: GITHUB, tokens: TOKEN_SOURCE, noToken: NO_TOKEN }),
  inFlight: issuesInFlight,
};
