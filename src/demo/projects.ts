export interface Project {
  name: string;
  accounts: string[];
  /** Whether a second agent reviews its deliveries. */
  reviewed: boolean;
  files: Record<string, string>;
}

const TEST_SCRIPT = `for file in src/*.js; do
  echo "checking $file"
  if grep -n 'not yet' "$file"; then echo "FAIL $file has unfinished code"; exit 1; fi
done
echo "all passed"
`;

export const GUIDE = '# Guide\n\nSign in, then create a webhook.\n';

/** Small enough to read at a glance, and real enough for a real agent to work on. */
export const PROJECTS: Project[] = [
  {
    name: 'api',
    accounts: ['account-a'],
    reviewed: false,
    files: {
      '.ccloop-policy.env': 'TEST_COMMAND="sh test.sh"\n',
      'README.md': '# api\n\nA small HTTP service. Run `sh test.sh` before you commit.\n',
      'test.sh': TEST_SCRIPT,
      'src/webhooks.js': "export function deliver(url, body) {\n  return fetch(url, { method: 'POST', body });\n}\n",
      'src/sessions.js': 'const sessions = new Map();\n\nexport const findSession = (id) => sessions.get(id);\n',
      'src/limits.js': 'export const LIMIT = 100;\n',
      'src/audit.js': 'export const listEntries = (entries) => entries;\n',
    },
  },
  {
    name: 'web',
    accounts: ['account-b'],
    reviewed: true,
    files: {
      'README.md': '# web\n\nThe site in front of the api.\n',
      'src/login.js': 'export function onCallback(store, user) {\n  store.push(user);\n}\n',
      'src/theme.css': ':root {\n  --text: #111;\n  --page: #fff;\n}\n',
      'src/search.js': 'export const onInput = (search) => (event) => search(event.target.value);\n',
    },
  },
  {
    name: 'docs',
    accounts: ['account-b', 'account-a'],
    reviewed: false,
    files: {
      'README.md': '# docs\n\nThe manual. Start with [the guide](guide.md), or [the reference](reference.md).\n',
      'guide.md': GUIDE,
    },
  },
];
