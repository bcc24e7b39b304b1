import type { TaskKind } from '../workflow/task-kinds.ts';
import { GUIDE } from './projects.ts';

export type Step =
  | { say: string }
  | { read: string }
  | { write: string; content: string }
  | { shell: string }
  | { commit: string }
  /** With a console watching, keeps looking at the code for this many seconds. */
  | { browse: number };

/** One run of the scripted agent. With no result it crashes. */
export interface ScriptedRun {
  steps: Step[];
  result?: { text: string } | 'out of turns';
}

/** A task, and what the scripted agent does at each run of it. The last run repeats. */
export interface ScriptedTask {
  project: string;
  id: string;
  title: string;
  body: string;
  kind?: TaskKind;
  dependsOn?: string[];
  runs: ScriptedRun[];
  reviews?: ScriptedRun[];
}

function change(file: string, content: string, subject: string, ...more: Step[]): ScriptedRun {
  const steps = [
    { say: `I’ll start with ${file}.` },
    { read: file },
    ...more,
    { write: file, content },
    { commit: subject },
  ];
  return { steps, result: { text: `<pr-title>${subject}</pr-title>\n<pr-body>\nChanges \`${file}\`.\n</pr-body>` } };
}

function verdict(findings: string, result: 'PASS' | 'FAIL', ...more: Step[]): ScriptedRun {
  return {
    steps: [{ shell: 'git show --stat --format=%s' }, ...more],
    result: { text: `${findings}\n\nVERDICT: ${result}` },
  };
}

const retrying = (onFailure: string): string =>
  `export async function deliver(url, body, tries = 3) {\n  const reply = await fetch(url, { method: 'POST', body });\n  if (reply.ok) return reply;\n  ${onFailure}\n}\n`;

const STORE = `import { readFileSync } from 'node:fs';\n\nexport const load = (id) => JSON.parse(readFileSync(\`sessions/\${id}.json\`));\n`;
const SESSIONS = "import { load } from './store.js';\n\nexport const findSession = (id) => load(id);\n";
const DARK = ':root {\n  --text: #111;\n  --page: #fff;\n}\n\n.dark {\n  --text: #eee;\n  --page: #111;\n}\n';

const LINK_REPORT = `## Conclusion

One of the two links in the manual is broken: README.md points to reference.md, which does not exist.

## Findings

I listed every Markdown link with \`grep\` and looked for each target in the checkout.

| Link | In | Result |
|---|---|---|
| guide.md | README.md | exists |
| reference.md | README.md | missing |

## Risks

Nothing checks the links, so the next renamed page will break one again without anybody noticing.

## Suggested follow-up issues

- [ ] 1. [code] Write the reference page

<!-- ccloop:follow-ups [{"title":"Write the reference page","type":"code","body":"README.md links to reference.md. Write it."}] -->`;

export const SCRIPTED_TASKS: ScriptedTask[] = [
  {
    project: 'api',
    id: 'A1',
    title: 'Retry webhook delivery',
    body: 'A failed delivery in src/webhooks.js is lost. Try three times before giving up.',
    runs: [
      change('src/webhooks.js', retrying("throw new Error('not yet');"), 'Start on retries'),
      change('src/webhooks.js', retrying("throw new Error('retries: not yet');"), 'Name the missing part'),
      change(
        'src/webhooks.js',
        retrying('return tries > 1 ? deliver(url, body, tries - 1) : reply;'),
        'Retry deliveries',
      ),
    ],
  },
  {
    project: 'api',
    id: 'A2',
    title: 'Keep sessions on disk',
    body: 'Sessions in src/sessions.js are lost on a restart. Read them from files.',
    runs: [
      {
        steps: [
          { say: 'I’ll put the file handling in a module of its own.' },
          { write: 'src/store.js', content: STORE },
          { write: 'src/sessions.js', content: SESSIONS },
          { say: 'Both files are written. Next I’ll run the tests.' },
        ],
      },
      change('src/sessions.js', SESSIONS, 'Keep sessions on disk', { write: 'src/store.js', content: STORE }),
    ],
  },
  {
    project: 'api',
    id: 'A3',
    title: 'Add rate limit headers',
    body: 'Add a function to src/limits.js that gives the X-RateLimit headers for a count of requests.',
    runs: [
      change(
        'src/limits.js',
        "export const LIMIT = 100;\n\nexport const headers = (used) => ({ 'X-RateLimit-Remaining': LIMIT - used });\n",
        'Report the requests that remain',
      ),
    ],
  },
  {
    project: 'api',
    id: 'A4',
    title: 'Document the rate limit',
    body: 'Say in README.md what the limit is and which headers report it.',
    dependsOn: ['A3'],
    runs: [
      change(
        'README.md',
        '# api\n\nA client may make 100 requests. X-RateLimit-Remaining counts them down.\n',
        'Explain the limit and its header',
        { read: 'src/limits.js' },
      ),
    ],
  },
  {
    project: 'api',
    id: 'A5',
    title: 'Refuse requests over the limit',
    body: 'Add src/refuse.js: over the documented limit, answer 429 with the rate limit headers.',
    dependsOn: ['A4'],
    runs: [
      change(
        'src/refuse.js',
        "import { headers, LIMIT } from './limits.js';\n\nexport const refuse = (used) => used > LIMIT && { status: 429, headers: headers(LIMIT) };\n",
        'Answer 429 over the limit',
        { browse: 45 },
      ),
    ],
  },
  {
    project: 'api',
    id: 'A6',
    title: 'Document webhook retries',
    body: 'Say in WEBHOOKS.md how often a delivery is tried.',
    dependsOn: ['A1'],
    runs: [
      change('WEBHOOKS.md', '# Webhooks\n\nA delivery is tried three times.\n', 'Document retries', { browse: 6 }),
    ],
  },
  {
    project: 'web',
    id: 'W1',
    title: '修复登录回调重复写入',
    body: '登录回调被调用两次时，src/login.js 会把同一个用户写入两次。每个用户 id 只应写入一次。',
    runs: [
      change(
        'src/login.js',
        'export function onCallback(store, user) {\n  if (!store.includes(user)) store.push(user);\n}\n',
        '避免重复写入',
      ),
      change(
        'src/login.js',
        'export function onCallback(store, user) {\n  if (!store.some(({ id }) => id === user.id)) store.push(user);\n}\n',
        '按用户 id 去重',
      ),
    ],
    reviews: [
      verdict('`includes` 比较的是对象引用；两次回调的 user 是不同对象，仍会重复写入。', 'FAIL'),
      verdict('已按 id 去重，满足验收条件。', 'PASS'),
    ],
  },
  {
    project: 'web',
    id: 'W2',
    title: 'Dark mode',
    body: 'Add dark colours to src/theme.css, and follow the system setting.',
    runs: [
      { ...change('src/theme.css', DARK, 'Add the dark colours'), result: 'out of turns' },
      change('src/theme.css', `${DARK}\n:root {\n  color-scheme: light dark;\n}\n`, 'Follow the system setting', {
        browse: 10,
      }),
    ],
  },
  {
    project: 'web',
    id: 'W3',
    title: 'Debounce the search box',
    body: 'src/search.js searches at every key. Wait 200 ms for the next one first.',
    runs: [
      change(
        'src/search.js',
        'export function onInput(search) {\n  let timer;\n  return (event) => {\n    clearTimeout(timer);\n    timer = setTimeout(search, 200, event.target.value);\n  };\n}\n',
        'Debounce the search box',
      ),
    ],
    reviews: [verdict('The timer is reset at every key, as asked.', 'PASS', { browse: 40 })],
  },
  {
    project: 'docs',
    id: 'D1',
    title: 'Check the manual’s links',
    body: 'Check that every link in the Markdown files has a target, and report.',
    kind: 'test',
    runs: [{ steps: [{ shell: "grep -on '([a-z]*.md)' *.md" }, { shell: 'ls' }], result: { text: LINK_REPORT } }],
  },
  {
    project: 'docs',
    id: 'D2',
    title: 'Explain signing out',
    body: 'Say at the end of guide.md how to sign out.',
    runs: [change('guide.md', `${GUIDE}\nTo sign out, open the account menu.\n`, 'Point to the account menu')],
  },
  {
    project: 'docs',
    id: 'D3',
    title: 'Explain API keys',
    body: 'Say at the end of guide.md where to get an API key.',
    runs: [change('guide.md', `${GUIDE}\nAPI keys are under Settings.\n`, 'Point to the settings')],
  },
  {
    project: 'docs',
    id: 'D4',
    title: 'Translate the guide into Chinese',
    body: 'Add a Chinese version of guide.md.',
    runs: [
      { steps: [{ read: 'guide.md' }], result: { text: '<question>Simplified or Traditional characters?</question>' } },
      change('guide.zh.md', '# 指南\n\n登录，然后创建一个 webhook。\n', 'Translate the guide', { browse: 4 }),
    ],
  },
];

/** For a task that the user adds. */
export const DEFAULT_RUNS: Record<'code' | 'report', ScriptedRun> = {
  code: change(
    'README.md',
    '# Changed by the demo\n\nIts agent is a script, and cannot read your task.\n',
    'Note the task',
    { browse: 6 },
  ),
  report: {
    steps: [{ shell: 'git ls-files' }, { browse: 6 }],
    result: {
      text: '## Conclusion\n\nThis task was not really looked into, because the demo’s agent is a script that cannot read it.\n\n## Findings\n\nThe script ran `git ls-files` in the checkout and read a few of the files that it listed. A real agent would report here what it ran and what the results were.\n\n## Risks\n\nNothing in this report answers the task. Run `ccloop demo --agent claude` for a real one.',
    },
  },
};

export const RESOLUTION: ScriptedRun = {
  steps: [
    { say: 'Both sides added lines in one place. I’ll keep both.' },
    { browse: 6 },
    {
      shell: `for file in $(git diff --name-only --diff-filter=U); do sed -E '/^(<{7}|={7}|>{7})/d' "$file" > .kept; mv .kept "$file"; done`,
    },
    { commit: 'Keep both sides' },
  ],
  result: { text: 'I kept the lines of both sides.' },
};

export const PASSING_REVIEW = verdict('The change does what the task asks.', 'PASS', { browse: 4 });
