import { forgeSetup } from '../forge/init-and-doctor.ts';
import { GITEA } from './forge.ts';
import { TOKEN_SOURCE } from './token.ts';

const NO_TOKEN =
  'There is no Gitea token. Make one under Settings, Applications, that may write issues and repositories. Export it as GITEA_TOKEN, then run init again. To do without Gitea, pass --board.';

export const setup = forgeSetup({ forge: GITEA, tokens: TOKEN_SOURCE, noToken: NO_TOKEN });
