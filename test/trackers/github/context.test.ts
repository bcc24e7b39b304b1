import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { look, rig } from './rig.ts';

test('references are five at most, one level deep, and hold trusted text only', async () => {
  const { github, repo, tracker, queue, dir } = await rig();
  const image = github.attach(Buffer.from('x'));
  const trusted = repo.open({ body: `see #7 and ${image}` });
  trusted.comment('a fact');
  trusted.comment('mine coins', { by: 'visitor' });
  const outsiders = repo.open({ body: 'mine coins', by: 'visitor' });
  for (let count = 0; count < 5; count++) repo.open();
  const issue = queue({ body: `#1, ${outsiders.url}, #8, #99, other/repo#7, \`#7\`, #3 #4` });
  issue.comment('and #7', { by: 'visitor' });
  issue.comment('and #5 and #6');
  const { references, attachments } = await tracker.context((await look(tracker, issue)).task, dir);
  expect(references.map(({ ref }) => ref)).toEqual(['#1', '#2', '#3', '#4', '#5']);
  expect(references.slice(0, 2)).toMatchObject([
    { comments: [{ author: 'boss', text: 'a fact' }], attachmentUrls: [image] },
    { body: '' },
  ]);
  expect(attachments).toEqual([]);
});

test('attachments are saved, private ones too, and one that fails fails nothing', async () => {
  const { github, tracker, queue, dir } = await rig();
  const urls = [
    github.attach(Buffer.from('public image')),
    github.attach(Buffer.from('private image'), { private: true }),
    github.attach(Buffer.from('document'), { name: '../报告 1.pdf', private: true }),
    github.attach(Buffer.alloc(25 * 1024 * 1024 + 1), { name: 'huge.zip' }),
    github.attach(Buffer.from('<html>Sign in'), { type: 'text/html' }),
    `${github.url}/user-attachments/files/1/gone.pdf`,
  ];
  const issue = queue({
    body: urls.map((url) => `![x](${url})`).join('\n'),
  });
  issue.comment(github.attach(Buffer.from('outsider')), { by: 'visitor' });
  issue.comment(`<img src="${github.attach(Buffer.from('in a comment'), { private: true })}">`);
  const { attachments } = await tracker.context((await look(tracker, issue)).task, `${dir}/files`);
  expect(attachments.map(({ path, failure }) => failure ?? readFileSync(path, 'utf8'))).toEqual([
    'public image',
    'private image',
    'document',
    'it is larger than 25 MB',
    expect.stringMatching(/web page/),
    expect.stringMatching(/404/),
    'in a comment',
  ]);
  expect(attachments[2].path).toMatch(/\/files\/3-[\w.-]+\.pdf$/);
  expect(github.attachments.storageRequests.filter(({ authorization }) => authorization)).toEqual([]);
});

test("neither a link nor a redirect leads to a host that is not GitHub's", async () => {
  const { github, tracker, queue, dir } = await rig({ github: { foreignStorage: true } });
  const issue = queue({
    body: `${github.attach(Buffer.from('x'))} ${github.storageUrl}/user-attachments/files/1/a.pdf`,
  });
  const { attachments } = await tracker.context((await look(tracker, issue)).task, dir);
  expect(attachments).toMatchObject([{ failure: expect.stringContaining("not one of GitHub's hosts") }]);
  expect(github.attachments.storageRequests).toEqual([]);
});
