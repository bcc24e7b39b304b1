import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { standIns } from '../support/stand-ins.ts';

test('doctor says that a gateway is paid by its own token, and names what is withheld', async () => {
  const world = await scenario({ env: { ANTHROPIC_API_KEY: 'made-up', DEPLOY_PAT: 'made-up' } });
  standIns(world, { claude: `echo '{"loggedIn":false}'` });
  const gateway = { ANTHROPIC_BASE_URL: 'http://gateway.invalid', ANTHROPIC_AUTH_TOKEN: 'made-up' };
  world.instance({ settings: { CLAUDE_CMD: 'claude', ...gateway, NPM_TOKEN: 'made-up' } });

  const { json } = await world.ccloop('doctor', '--json');

  const said = (name) => json.filter(({ check }) => check === name).map(({ detail }) => detail);
  expect(said('billing')).toEqual([expect.stringMatching(/own token in ANTHROPIC_AUTH_TOKEN$/)]);
  expect(said('login')).toEqual([]);
  expect(said('credentials')).toEqual([
    'ANTHROPIC_API_KEY is set, but withheld from agents.',
    expect.stringMatching(/^withheld .*DEPLOY_PAT/),
  ]);
  expect(said('settings')).toContainEqual(expect.stringContaining('NPM_TOKEN looks secret'));
});
