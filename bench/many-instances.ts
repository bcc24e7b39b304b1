import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../src/supervisor/client.ts';
import { git } from '../test/support/github/bare.ts';
import { dotenv } from '../test/support/world-instance.ts';
import { until } from './meters.ts';

/** Registers instances with default settings, each with a repository and a clone of its own. Returns the repositories. */
export function addInstances(world, count) {
  const { github } = world;
  // Copying one small clone is many times quicker than cloning, and an idle instance never fetches.
  git(world.dir, 'clone', '--quiet', '--template=', github.repo('acme/model').gitDir, 'model');
  const instances = {};
  const repos = Array.from({ length: count }, (_, index) => github.repo(`acme/app-${index}`));
  for (const { name, fullName } of repos) {
    const [workdir, stateDir] = [join(world.dir, 'work', name), join(world.ccloopHome, 'instances', name)];
    cpSync(join(world.dir, 'model'), workdir, { recursive: true });
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    const tracker = { REPO: fullName, GITHUB_API_URL: github.url, GH_TOKEN: github.token };
    const settings = {
      ...tracker,
      WORKER_ID: 'bench',
      WORKDIR: workdir,
      CLAUDE_CMD: world.agent.command,
      ...world.sandboxSettings(),
    };
    writeFileSync(join(stateDir, '.env'), dotenv(settings), { mode: 0o600 });
    instances[name] = { stateDir };
  }
  world.configure({ instances });
  return repos;
}

/** Starts the supervisor, and waits until every instance has had a good tick. */
export async function superviseInstances(world, repos) {
  const supervisor = await world.supervise();
  const hasBeenAsked = ({ fullName }) => world.github.requests.some(({ path }) => path.includes(`/${fullName}/`));
  await until(() => hasBeenAsked(repos.toSorted((a, b) => (a.name < b.name ? -1 : 1)).at(-1)), 500);
  const client = await connect(world.env);
  await until(async () => {
    const { instances } = await client.call('snapshot', {});
    const failing = instances.find(({ health }) => health === 'failing');
    if (failing) throw new Error(`${failing.name} is failing: ${failing.reason}`);
    return instances.filter(({ health }) => health === 'ok').length === repos.length;
  }, 1000).finally(() => client.close());
  return supervisor;
}
