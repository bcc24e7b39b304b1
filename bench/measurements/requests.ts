import { atMost } from '../figures.ts';

/** All that one `ccloop tick` asks of GitHub, from a cold start to the pull request. */
export async function* requests({ world }) {
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }] });
  const issue = app.queue();
  await app.tick();
  if (issue.state !== 'ai-review' || app.repo.pulls.length !== 1) throw new Error(`No pull request:\n${app.log}`);

  const { total, contentCreated } = world.github.tally();
  yield atMost(25, '', 'Requests, one issue to its pull request', total);
  yield atMost(3, '', 'Those that create content', contentCreated);
}
