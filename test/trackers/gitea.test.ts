// What needs no server. The rest is in test/real/gitea.test.ts.
import { expect, test } from 'vitest';
import { newTrackerSettings, trackerForClone } from '../../src/setup/init-tracker.ts';
import { nextPage } from '../../src/trackers/gitea/paging.ts';
import { translate } from '../../src/trackers/gitea/translate.ts';
import { trackerOf } from '../../src/trackers/registry.ts';

const onGitea = (site, repo = 'acme/app') => ({ GITEA_REPO: repo, GITEA_API_URL: `${site}/api/v1` });
const apiUrl = (url) => ({ GITHUB_API_URL: url, GITEA_API_URL: url });
const REPO = { REPO: 'acme/app', GITEA_REPO: 'acme/app' };

test.for([
  ['git@gitea.example.com:acme/app.git', {}, onGitea('https://gitea.example.com')],
  ['ssh://git@codeberg.org:2222/a.b/app', {}, onGitea('https://codeberg.org', 'a.b/app')],
  ['http://me:pw@forgejo.lan:3000/git/acme/app.git/', REPO, onGitea('http://forgejo.lan:3000/git')],
  ['git@git.example.com:acme/app.git', apiUrl('https://git.example.com/api/v1'), onGitea('https://git.example.com')],
  ['/srv/app.git', { ...REPO, ...apiUrl('https://example.com/api/v1') }, onGitea('https://example.com')],
  [
    'git@git.example.com:acme/app.git',
    apiUrl('https://git.example.com/api/v3'),
    { REPO: 'acme/app', GITHUB_API_URL: 'https://git.example.com/api/v3' },
  ],
  ['git@github.com:gitea/gitea.git', {}, { REPO: 'gitea/gitea' }],
  ['git@git.example.com:acme/app.git', {}, { BOARD_ROOT: '/state/board' }],
  ['git@gitea.example.com:acme/app.git', { BOARD_ROOT: true }, { BOARD_ROOT: '/state/board' }],
])('init in a clone of %s, with %j', async ([origin, flags, settings]) => {
  expect(newTrackerSettings(await trackerForClone('/app', origin, flags), '/state')).toEqual(settings);
});

test('a Gitea instance must say where its server is', () => {
  expect(() => trackerOf({ GITEA_REPO: 'acme/app' })).toThrow('set GITEA_API_URL beside GITEA_REPO');
});

test.for([
  ['issues', 50, { link: '<https://public.example/x?page=2>; rel="next"' }, 'issues?page=2'],
  ['issues?page=2', 50, { link: '<https://public.example/x?page=1>; rel="prev"' }, undefined],
  ['pulls/1/reviews', 20, { 'x-total-count': '21' }, 'pulls/1/reviews?page=2'],
  ['pulls/1/reviews', 20, { 'x-total-count': '20' }, undefined],
  ['issues/1/dependencies', 50, {}, 'issues/1/dependencies?page=2'],
  ['issues/1/comments', 50, { 'x-total-count': '50' }, undefined],
])('after %s with %i items and %j comes %s', ([path, count, headers, next]) => {
  const reply = { status: 200, headers, data: Array(count).fill({}) };
  expect(nextPage(new URL(`http://gitea/${path}`), reply)).toBe(next && `http://gitea/${next}`);
});

test('an imported comment is not its importer’s, and Actions is a bot', () => {
  const comments = [
    { user: { id: 1, login: 'boss' }, original_author: 'dev' },
    { user: { id: -2, login: 'gitea-actions' } },
  ];
  expect(translate(new URL('http://gitea/issues/1/comments'), comments)).toMatchObject([
    { user: { login: 'dev (imported)' } },
    { user: { type: 'Bot' } },
  ]);
});
