import { scenario } from './scenario.ts';

export const COMMIT = { steps: [{ commit: 'file-{{call}}.txt' }] };

export async function inReview(script = [COMMIT], settings = {}) {
  const world = await scenario();
  const app = world.instance({ script, settings });
  const issue = app.queue();
  await app.pass();
  return { world, app, issue, pull: app.repo.pulls[0] };
}
