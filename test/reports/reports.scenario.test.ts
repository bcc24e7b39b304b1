import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REPORT, SUGGESTED, suggestions } from '../support/reports.ts';
import { scenario } from '../support/scenario.ts';

/** The issues that follow the report stay queued, because it takes the only place in review. */
async function reported(steps) {
  const world = await scenario();
  const app = world.instance({ script: [{ steps }], settings: { MAX_OPEN_REVIEWS: 1 } });
  const issue = app.queue({ kind: 'investigate', title: 'Why is it slow?' });
  await app.tick();
  const made = () => app.repo.issues.slice(1).map(({ title }) => title);
  return { world, app, issue, made };
}

test('a report is posted, what its task changed is backed up and not pushed, and feedback gets an answer', async () => {
  const diagram = '```mermaid\nflowchart LR\n  A[the "orders" page] --> B[database]\n```';
  const { world, app, issue } = await reported([
    { commit: 'probe.txt' },
    { write: 'README.md' },
    { write: 'notes.txt' },
    { final: `\`\`\`\`markdown\n${REPORT}\n\n${diagram}\n\`\`\`\`` },
  ]);

  expect(issue.labels).toEqual(['ai-task:investigate', 'ai-review']);
  expect(issue.lastComment.body).toContain(`${REPORT}\n\n\`\`\`mermaid`);
  expect(issue.lastComment.body).not.toMatch(/```markdown|the "orders" page/);
  expect(app.agent.calls()[0].prompt).toMatch(/known facts[\s\S]*official URL[\s\S]*未核验/);
  expect([app.repo.branches, app.repo.pulls]).toEqual([['main'], []]);
  const [backup] = (await world.succeed('backups', 'list', '--json')).json;
  expect(backup.files).toEqual(['README.md', 'notes.txt', 'probe.txt']);
  expect(issue.lastComment.body).toContain(backup.id);

  app.agent.script([{ steps: [{ shell: 'test ! -e notes.txt -a ! -e probe.txt || touch dirty' }, { final: 'Yes.' }] }]);
  issue.comment('Is a minute the worst case?');
  await app.pass();
  await app.pass();

  const [, { prompt }, ...more] = app.agent.calls();
  expect(prompt).toMatch(/201 queries[\s\S]*the worst case\?/);
  expect(more).toEqual([]);
  expect(issue.state).toBe('ai-review');
  expect(issue.lastComment.body).toContain('Yes.');
  expect(issue.lastComment.body).not.toContain('dirty');
});

test('a poor report is sent back once and then stuck, with what is missing and its text folded below', async () => {
  const { app, issue } = await reported([{ final: 'Report complete. No further action required.' }]);
  expect(issue.state).toBe('ai-paused');
  await app.pass();

  expect(app.agent.calls()[1].prompt).toContain('The report falls short');
  expect(issue.state).toBe('ai-stuck');
  expect(issue.lastComment.body).toMatch(/falls short: \w[\s\S]*<details>[\s\S]*Report complete/);
});

test('a 70,000-character report is split with its code and hidden block whole, past a failed post', async () => {
  const code = Array.from({ length: 1500 }, (_, row) => `回调${row}：重复写入🚀🚀`);
  const prose = Array.from({ length: 1000 }, (_, row) => `第${row}条证据：${'支付回调被重复写入😀，'.repeat(4)}`);
  const report = [
    '## 一句话结论\n\n支付回调缺少幂等键，建议增加唯一索引。\n\n## 证据与风险',
    ...prose,
    ['```text', ...code, '```'].join('\n'),
    suggestions('建议创建的后续 Issue'),
  ].join('\n\n');
  expect(report.length).toBeGreaterThan(70_000);
  expect(report.slice(0, 64_000).match(/```/g)).toHaveLength(1);
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ final: report }] }], settings: { MAX_OPEN_REVIEWS: 1 } });
  const issue = app.queue({ kind: 'test' });
  let posts = 0;
  world.github.before('POST /comments', () => {
    if (++posts === 2) world.github.fail('POST /comments', 502);
  });
  await world.supervise();
  await expect.poll(() => issue.state).toBe('ai-review');

  const parts = issue.comments.slice(1).map(({ body }) => body);
  expect(parts).toHaveLength(2);
  expect(world.github.requests.filter(({ status }) => status === 502)).toHaveLength(1);
  for (const part of parts) {
    expect(part.length).toBeLessThanOrEqual(65_536);
    expect(part).not.toMatch(/[\ufffd\p{Surrogate}]/u);
    expect((part.match(/^```/gm) ?? []).length % 2).toBe(0);
  }
  expect(issue.conversation.match(/^(?:第\d+条|回调\d+).*/gm)).toEqual([...prose, ...code]);
  expect(JSON.parse(/<!-- ccloop:follow-ups (.*) -->$/.exec(parts[1])[1])).toEqual(SUGGESTED);

  issue.comment('确认创建后续 issue：只创建代码修复');
  await expect.poll(() => issue.lastComment.body).toContain('#2 Use a join');
  expect(app.repo.issues).toHaveLength(2);
  expect(app.agent.calls()).toHaveLength(1);
});

test('follow-up issues are created by ticks and a trusted rocket or by reply, once each, with no agent', async () => {
  const { app, issue, made } = await reported([{ final: `${REPORT}\n\n${suggestions()}` }]);
  const report = issue.lastComment;
  report.tick(2).react('rocket', { by: 'visitor' }).react('heart');
  issue.comment('create follow-ups: all', { by: 'visitor' });
  issue.comment('不要创建后续 issue');
  issue.comment('create follow-ups: 1,7');
  await app.pass();
  expect(made()).toEqual([]);

  report.react('rocket');
  await expect.poll(() => app.pass().then(made)).toEqual(['Measure it again']);

  issue.comment('create follow-ups: 1,2');
  issue.comment('issue 1 创建吧');
  await app.pass();
  await app.pass();

  expect(made()).toEqual(['Measure it again', 'Use a join']);
  expect(app.repo.issue(2).labels.toSorted()).toEqual(['ai-task:test', 'ai-todo']);
  expect(app.repo.issue(3).body).toMatch(/Replace the loop[\s\S]*#1/);
  expect(issue.conversation.match(/Nothing was created: the report suggests only 3/g)).toHaveLength(1);
  expect(issue.conversation.match(/^- #\d.*/gm)).toEqual(['- #2 Measure it again', '- #3 Use a join']);
  expect(issue.state).toBe('ai-review');
  expect(app.agent.calls()).toHaveLength(1);
});

test('a reply that closes the issue still confirms', async () => {
  const world = await scenario();
  const script = [{ steps: [{ final: `${REPORT}\n\n${suggestions()}` }] }];
  const app = world.instance({ script });
  const issue = app.queue({ kind: 'investigate' });
  await app.pass();

  issue.comment('create follow-ups: 2');
  issue.close();
  await app.pass();

  expect(app.repo.issues.slice(1)).toMatchObject([{ title: 'Measure it again', state: 'ai-todo' }]);
  expect(app.repo.issue(2).body).toContain('#1');
});

test('an answer that repeats the suggestions leaves the report’s list in force, and a new list drops what exists', async () => {
  const { app, issue, made } = await reported([{ final: `${REPORT}\n\n${suggestions()}` }]);
  const report = issue.lastComment;
  const answers = async (final) => {
    app.agent.script([{ steps: [{ final }] }]);
    issue.comment('Why a join?');
    await app.pass();
    return issue.lastComment.body;
  };

  expect(await answers(`It is one query.\n\n${suggestions()}`)).not.toContain('[ ]');
  report.tick(1).react('rocket');
  await expect.poll(() => app.pass().then(made)).toEqual(['Use a join']);

  await answers('See.\n\n## Suggested follow-up issues\n\n- [ ] 1. Use a join\n- [ ] 2. Add a cache');
  issue.comment('create follow-ups: all');
  await app.pass();
  expect(made()).toEqual(['Use a join', 'Add a cache']);
});

test('a report that the agent posted itself counts, whatever its last words are', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ waitFor: 'go' }, { final: 'Report complete.' }] }] });
  const issue = app.queue({ kind: 'investigate' });
  const tick = world.start('tick');
  await expect.poll(() => app.agent.calls()).toHaveLength(1);

  issue.comment(REPORT, { by: 'bot' });
  app.agent.release('go');
  await tick.exited;

  expect(issue.state).toBe('ai-review');
  expect(issue.conversation.match(/201 queries/g)).toHaveLength(1);
  expect((await app.tick('--dry-run')).stdout).toMatch(/#1 +wait/);
});

test('a report keeps its own headings, paths and diagram, and loses the paths that its agent saw', async () => {
  const world = await scenario();
  const paths = 'The volume is at /var/lib/postgresql/data, but the image now writes to /var/lib/postgresql/18/docker.';
  const diagram = '```mermaid\nsequenceDiagram\n  App->>Db: connect; retry\n```';
  const script = `cat >/dev/null; cat <<'END'\n## Implications for us\n${paths}\n${diagram}\nEND\necho "Seen in $(pwd -P)/compose.yml, $HOME/.psqlrc and $(mktemp -d)"`;
  const app = world.instance({ settings: { AGENT_KIND: 'command', CLAUDE_CMD: `sh ${world.shared}/agent.sh` } });
  writeFileSync(`${world.shared}/agent.sh`, script);
  const issue = app.queue({ kind: 'investigate' });

  await app.pass();

  expect(issue.state).toBe('ai-review');
  expect(issue.lastComment.body).toContain(`${paths}\n${diagram.replace(';', '#59;')}`);
  expect(issue.lastComment.body).toMatch(/Seen in \w\S*\/compose.yml, \S*.psqlrc and \[local path\]$/m);
  expect(issue.lastComment.body).not.toContain(world.root);
});
