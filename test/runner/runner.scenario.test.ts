import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runnerState } from '../../src/runner/runner.ts';
import { needs, needsSandbox } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';

const agentFolder = (app) => join(app.stateDir, 'runs', app.runs[0].id, 'agent');

async function listener() {
  const asked = [];
  const server = createServer(({ url }, answer) => {
    asked.push(url);
    answer.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { asked, port: server.address().port };
}

test('a run and its network survive kill -9 of the supervisor, and its time limit still ends it', async (context) => {
  needsSandbox(context);
  needs(context, 'curl');
  const { asked, port } = await listener();
  const world = await scenario();
  const shell = `curl -s localhost:${port}/forwarded; curl -s --noproxy '' localhost:${port}/proxied`;
  const steps = [{ commit: 'a.txt' }, { say: 'before' }, { waitFor: 'killed' }, { shell }, { hang: true }];
  const app = world.instance({ script: [{ steps }], settings: { RUN_TIMEOUT_SECONDS: 10, SANDBOX_PORTS: port } });
  const issue = app.queue();
  const supervisor = await world.supervise();
  await expect.poll(() => app.log).toContain('before');

  await supervisor.kill('SIGKILL');
  app.agent.release('killed');

  await expect.poll(() => runnerState(agentFolder(app))).toBe('ended');
  expect(asked).toEqual(['/forwarded', '/proxied']);
  expect(readFileSync(join(agentFolder(app), 'cutoff.json'), 'utf8')).toContain('ran out of time after 10s');
  await app.pass();
  expect(issue.lastComment.body).toContain('ran out of time');
  expect(app.repo.files('ai/issue-1')).toContain('a.txt');
});

test('a run whose record is emptied is adopted and delivered', async () => {
  const world = await scenario();
  const steps = [
    { write: 'a.txt' },
    { say: 'before' },
    { waitFor: 'go' },
    { shell: 'git add a.txt' },
    { commit: 'b.txt' },
  ];
  const app = world.instance({ script: [{ steps }] });
  const issue = app.queue();
  const first = await world.supervise();
  await expect.poll(() => app.log).toContain('before');

  writeFileSync(join(agentFolder(app), 'runner.json'), '');
  await first.kill('SIGKILL');
  await world.supervise();
  await expect.poll(() => app.log).toContain('adopted while running');
  app.agent.release('go');

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(app.agent.calls()).toHaveLength(1);
  expect(app.repo.files('ai/issue-1')).toEqual(expect.arrayContaining(['a.txt', 'b.txt']));
});
