import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings, readNotifySettings } from '../../src/config/settings.ts';
import { offerAccounts } from '../../src/setup/init-accounts.ts';
import { scenario } from '../support/scenario.ts';
import { put, scratch } from '../support/scratch.ts';

function load({ defaults, own = '', policy = '', accountFile = '' }) {
  const HOME = scratch();
  const stateDir = join(HOME, 'state');
  const files = {
    '.ccloop/defaults.env': defaults,
    'state/.env': `WORKER_ID=a\nWORKDIR=/srv/app\nREPO=acme/app\n${own}`,
    'state/.claude-account': accountFile,
  };
  for (const [path, text] of Object.entries(files)) put(join(HOME, path), text);
  return {
    ...loadSettings(stateDir, { HOME }, { name: 'policy', text: policy }),
    notify: readNotifySettings(stateDir, { HOME }).settings,
  };
}

test.for([
  [
    { defaults: 'MAX_TURNS=5\r\nMAX_ATTEMPTS=5', own: 'MAX_TURNS=6' },
    { MAX_TURNS: 6, MAX_ATTEMPTS: 5 },
  ],
  [{ defaults: 'MAX_TURNS=5', own: 'MAX_TURNS=' }, { MAX_TURNS: 200 }],
  [{ defaults: 'TEST_COMMAND=make', policy: 'TEST_COMMAND=cargo test' }, { TEST_COMMAND: 'cargo test' }],
  [{ defaults: 'TOP=/opt', own: 'CLAUDE_CMD=$TOP/claude' }, { CLAUDE_CMD: ['/opt/claude'] }],
  [{ defaults: 'CLAUDE_ACCOUNT=a,b', accountFile: 'mine' }, { CLAUDE_ACCOUNT: ['mine'] }],
  [{ defaults: 'CLAUDE_ACCOUNT=a,b', accountFile: 'default' }, { CLAUDE_ACCOUNT: ['a', 'b'] }],
  [{ defaults: 'WORK_HOURS=２２：００ – 7:00' }, { WORK_HOURS: '22:00-07:00' }],
  [{ defaults: 'WORK_HOURS=22:00〜07:00' }, { WORK_HOURS: '22:00-07:00' }],
  [{ defaults: 'WORK_HOURS=22:00-07:00', own: 'WORK_HOURS=Always' }, { WORK_HOURS: undefined }],
  [{ own: 'WORK_HOURS=00:00-24:00' }, { WORK_HOURS: undefined }],
])('%j', ([files, settings]) => expect(load(files).settings).toMatchObject(settings));

test('defaults.env is named in sources, errors and warnings, and sends notifications', () => {
  const { sources, warnings, extraEnv, notify } = load({
    defaults: 'NOTIFY_COMMAND=cat\nBOARD_ROOT=/b\nHTTPS_PROXY=http://proxy',
  });
  expect(sources.NOTIFY_COMMAND).toMatch(/defaults.env, line 1$/);
  expect(warnings).toEqual([expect.stringMatching(/defaults.env, line 2: BOARD_ROOT is ignored/)]);
  expect([extraEnv, notify.NOTIFY_COMMAND]).toEqual([{ HTTPS_PROXY: 'http://proxy' }, 'cat']);
  expect(() => load({ defaults: 'WORK_HOURS=22:00' })).toThrow(/defaults.env, line 1: WORK_HOURS must be/);
});

test('init offers the registered accounts, and takes none without an answer', async () => {
  const world = await scenario();
  world.configure({ accounts: { work: {}, home: {} } });
  const printed = [];
  const offer = (answer) =>
    offerAccounts(
      { isNew: true, sources: {} },
      {},
      { env: world.env, ask: async () => answer, print: (text) => printed.push(text) },
    );

  expect(await Promise.all(['All', 'HOME work', '', undefined].map(offer))).toEqual([
    'work,home',
    'home,work',
    undefined,
    undefined,
  ]);
  expect(printed).toEqual([expect.stringContaining('CLAUDE_ACCOUNT=work,home')]);
  await expect(offer('wrok')).rejects.toThrow('No account named "wrok"');
});
