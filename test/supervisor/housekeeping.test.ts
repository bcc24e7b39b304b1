import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { formatTable } from '../../src/cli/table.ts';
import { notify } from '../../src/notifications/outbox.ts';
import { pruneRuns } from '../../src/runs/prune.ts';
import { writeText } from '../../src/storage/files.ts';
import { openJournal } from '../../src/supervisor/journal.ts';
import { PathWatcher } from '../../src/supervisor/path-watcher.ts';
import { DAY } from '../../src/text/time.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

async function webhook(status) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push(await json(request));
    response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { posts, webhookUrl: `http://127.0.0.1:${server.address().port}/secret-path` };
}

test('an event is sent once to the command and the webhook, and its text stays text', async () => {
  const stateDir = scratch();
  const { posts, webhookUrl } = await webhook(200);
  const channels = { stateDir, instance: 'api', command: 'cat >> told', webhookUrl, env: builtEnv(stateDir) };
  const notice = { key: 'stuck:7:1', event: 'stuck', text: '<!channel> $(touch ran)', task: '7' };
  expect(await Promise.all([notify(channels, notice), notify(channels, notice)])).toEqual([undefined, undefined]);
  const told = JSON.parse(readFileSync(join(stateDir, 'told'), 'utf8'));
  expect(told).toMatchObject({ event: 'stuck', instance: 'api', task: '7', text: notice.text });
  expect(posts).toMatchObject([{ text: '&lt;!channel&gt; $(touch ran)' }]);
  expect(existsSync(join(stateDir, 'ran'))).toBe(false);
});

test("a notification's failure is a value, which does not repeat the webhook's URL", async () => {
  const stateDir = scratch();
  const { webhookUrl } = await webhook(500);
  const channels = { stateDir, instance: 'api', command: 'exit 3', webhookUrl, env: builtEnv(stateDir) };
  expect(await notify(channels, { key: 'k', event: 'review', text: 'Ready' })).toBe(
    'NOTIFY_COMMAND failed: exit code 3 NOTIFY_WEBHOOK_URL answered 500.',
  );
});

test("pruning takes old streams, then old folders, and spares records, unfinished runs and others' files", async () => {
  const stateDir = scratch();
  const files = [
    'old.json',
    'old/agent/stream',
    'old/agent/prompt',
    'live.json',
    'live/agent/stream',
    'foreign/a/stream',
  ];
  for (const file of files) writeText(join(stateDir, 'runs', file), 'x');
  const goneAfter = async (days) => {
    await pruneRuns(stateDir, Date.now() + days * DAY, ['live']);
    return files.filter((file) => !existsSync(join(stateDir, 'runs', file)));
  };
  expect(await goneAfter(13)).toEqual([]);
  expect(await goneAfter(15)).toEqual(['old/agent/stream']);
  expect(await goneAfter(91)).toEqual(['old/agent/stream', 'old/agent/prompt']);
});

test('a watched file is noticed when it is made, replaced, or edited through a link', async () => {
  const dir = scratch();
  const [file, target] = [join(dir, '.env'), join(dir, 'dotfiles', 'env')];
  const watcher = new PathWatcher(expect.unreachable);
  onTestFinished(() => watcher.close());
  let seen = '';
  const watch = watcher.watch(() => (seen = readFileSync(file, 'utf8')));
  onTestFinished(() => watch.close());
  watch.set([file]);

  writeFileSync(file, 'made');
  await expect.poll(() => seen).toBe('made');
  writeText(target, 'linked');
  symlinkSync(target, `${file}.new`);
  renameSync(`${file}.new`, file);
  await expect.poll(() => seen).toBe('linked');
  writeFileSync(target, 'edited');
  await expect.poll(() => seen).toBe('edited');
});

test("the journal has ccloop's lines with their priority, and none of the agent's", () => {
  const printed = [];
  const journal = openJournal((text) => printed.push(text), 'journald');
  for (const kind of ['said', 'warn']) journal.line({ at: '', instance: 'api', task: '7', kind, text: '100%s' });
  expect(printed.map((text) => text.slice(0, 3))).toEqual(['<4>']);
  expect(JSON.parse(printed[0].slice(3))).toMatchObject({ level: 'warn', instance: 'api', task: '7', msg: '100%s' });
});

test('a table aligns Chinese, and takes escapes and line breaks out of its cells', () => {
  const table = formatTable([
    ['修复登录', 'a'],
    ['\x1b[31mred\nline', 'b'],
    ['x', ''],
  ]);
  expect(table).toBe('修复登录  a\nred line  b\nx');
});
