// Holds the imports between the rooms of src/ to the one direction that docs/architecture.md draws.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const source = process.argv[2] ?? join(import.meta.dirname, '../src');

const FLOOR = ['workflow', 'processes', 'storage'];
const BELOW_INSTANCES = [
  'upgrade',
  'trackers',
  'runner',
  'agents',
  'sandbox',
  'workspace',
  'attachments',
  'ledger',
  'locks',
  ...FLOOR,
];
const MAY_IMPORT = {
  cli: ['tui', 'demo', 'supervisor', 'instances', 'board', ...BELOW_INSTANCES],
  tui: ['supervisor/protocol.ts', 'supervisor/client.ts', 'workflow'],
  demo: ['supervisor', 'instances', 'board', ...BELOW_INSTANCES],
  supervisor: ['instances', 'locks', ...FLOOR],
  instances: BELOW_INSTANCES,
  trackers: ['board', 'ledger', 'locks', ...FLOOR],
  board: ['ledger', 'locks', ...FLOOR],
  upgrade: ['workspace', 'runner', 'locks', ...FLOOR],
  runner: ['agents', 'sandbox', 'locks', ...FLOOR],
  agents: ['sandbox', ...FLOOR],
  sandbox: FLOOR,
  workspace: ['sandbox', 'locks', ...FLOOR],
  attachments: FLOOR,
  ledger: ['locks', ...FLOOR],
  locks: FLOOR,
  processes: ['workflow'],
  storage: ['workflow'],
  workflow: [],
};
const PURE_PACKAGES = ['zod', 'marked', 'node:crypto'];

function faultsOf(file) {
  const room = file.split('/')[0];
  if (!MAY_IMPORT[room]) return [`${file}: ${room}/ is not a known room`];
  const text = readFileSync(join(source, file), 'utf8');
  const faults = [];
  for (const [, specifier] of text.matchAll(/(?:\bfrom |^import |\bimport\()'([^'\s]+)'/gm)) {
    if (!specifier.startsWith('.')) {
      if (room === 'workflow' && !PURE_PACKAGES.includes(specifier)) faults.push(`must stay pure: ${specifier}`);
      continue;
    }
    const target = relative(source, join(source, dirname(file), specifier));
    const allowed = [room, '../package.json', ...MAY_IMPORT[room]];
    if (!allowed.some((name) => target === name || target.startsWith(`${name}/`))) {
      faults.push(`may not import ${target}`);
    }
  }
  if (room === 'workflow' && /Date\.now\(|new Date\(\)/.test(text)) faults.push('may not read the clock');
  return faults.map((fault) => `${file}: ${fault}`);
}

const faults = readdirSync(source, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap(faultsOf);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
