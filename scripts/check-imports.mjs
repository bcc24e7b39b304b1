// Holds the imports of src/ to the rules that docs/architecture.md gives.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const source = process.argv[2] ?? join(import.meta.dirname, '../src');

/** Lowest first. At run time a file imports only from its own layer and those before it. */
const LAYERS = [
  ['text'],
  ['secrets'],
  ['workflow', 'reports'],
  // The forecast, which the console makes too, spends accounts by the same rule as the queue.
  ['accounts/allowance.ts'],
  // The console and the socket's protocol speak of the operator's actions.
  ['overview', 'forecast', 'operator/actions.ts'],
  ['processes', 'storage'],
  ['locks', 'sandbox', 'attachments'],
  ['ledger', 'agents', 'workspace'],
  ['board', 'runner'],
  ['upgrade', 'http'],
  // The table of settings includes the trackers' own, which are written with its value types.
  ['config', 'trackers'],
  ['logs', 'notifications'],
  ['accounts'],
  ['runs'],
  ['merging'],
  ['queue'],
  ['operator'],
  ['instances'],
  ['setup', 'supervisor'],
  ['demo', 'tui'],
  ['cli'],
];
const PURE = [
  'text',
  'secrets',
  'workflow',
  'reports',
  'accounts/allowance.ts',
  'overview',
  'forecast',
  'operator/actions.ts',
];
const PURE_PACKAGES = ['zod', 'node:crypto'];
const FOR_THE_CONSOLE = [
  'tui/',
  'text/',
  'workflow/',
  'overview/',
  'forecast/',
  'operator/actions.ts',
  'supervisor/protocol.ts',
  'supervisor/client.ts',
];
/** Each has `registry.ts`, and a folder for each adapter. */
const REGISTRIES = ['agents', 'trackers'];
/** What several adapters share. Only they import it. */
const SHARED = ['trackers/forge'];

const IMPORT = /^(?:import|export) (type )?[^;]*?\bfrom '([^'\s]+)'|^import '([^'\s]+)'|\bimport\('([^'\s]+)'\)/gm;

const folderOf = (file) => file.split('/')[0];
const isAmong = (file, names) => names.includes(file) || names.includes(folderOf(file));
const layerOf = (file) => LAYERS.findIndex((names) => isAmong(file, names));

function importsOf(file, text) {
  return [...text.matchAll(IMPORT)].map(([, isType, from, bare, lazy]) => {
    const specifier = from ?? bare ?? lazy;
    const target = specifier.startsWith('.') && relative(source, join(source, dirname(file), specifier));
    return { specifier, target, isType: Boolean(isType) };
  });
}

function faultOf(file, { specifier, target, isType }) {
  const isPure = isAmong(file, PURE);
  if (!target) return isPure && !PURE_PACKAGES.includes(specifier) && `must stay pure: ${specifier}`;
  const [folder, adapter, inside] = target.split('/');
  const isShared = SHARED.includes(`${folder}/${adapter}`) && folderOf(file) === folder;
  const mayNameAdapter = isShared || file === `${folder}/registry.ts` || file.startsWith(`${folder}/${adapter}/`);
  if (REGISTRIES.includes(folder) && inside && !mayNameAdapter) return `may reach ${target} only through the registry`;
  const isAllowed =
    folderOf(file) === 'tui'
      ? FOR_THE_CONSOLE.some((name) => target.startsWith(name))
      : layerOf(target) <= layerOf(file) || (isType && !isPure);
  return !isAllowed && `may not import ${target}`;
}

/** One path for each circle that a depth-first walk closes. */
function circlesIn(imports) {
  const [circles, done] = [[], new Set()];
  const walk = (file, path) => {
    if (path.includes(file)) return circles.push([...path.slice(path.indexOf(file)), file].join(' -> '));
    if (done.has(file)) return;
    for (const { target, isType } of imports.get(file) ?? []) if (target && !isType) walk(target, [...path, file]);
    done.add(file);
  };
  for (const file of imports.keys()) walk(file, []);
  return circles;
}

const files = readdirSync(source, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const imports = new Map();
const faults = files.sort().flatMap((file) => {
  if (layerOf(file) < 0) return `${file}: ${folderOf(file)}/ is in no layer`;
  const text = readFileSync(join(source, file), 'utf8');
  imports.set(file, importsOf(file, text));
  const readsClock = isAmong(file, PURE) && /Date\.now\(|new Date\(\)/.test(text);
  const found = [...imports.get(file).map((each) => faultOf(file, each)), readsClock && 'may not read the clock'];
  return found.filter(Boolean).map((fault) => `${file}: ${fault}`);
});
faults.push(...circlesIn(imports).map((circle) => `a circle: ${circle}`));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
