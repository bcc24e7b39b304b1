import { atLeast, never, noted } from './findings.ts';
import { addShellInstance, duplicateComments, inWorld, nameOf, pullsOf, settle, tokenFor } from './trial-world.ts';

const ISSUES_A_REPOSITORY = 10;
const MISSING = '<!-- ccloop:depends [{"type":"issue","number":9999,"state":"closed"}] -->';
const WORK = [
  { title: 'Fix it' },
  { title: 'Write a report', kind: 'investigate' },
  { title: 'Change nothing' },
  { title: 'Wait for another', body: MISSING },
  { title: 'Fix it too' },
];
const WAYS = {
  '5xx': ({ status, lands }) => status >= 500 && !lands,
  '5xx after landing': ({ status, lands }) => status >= 500 && lands,
  'dropped after landing': ({ wire }) => wire === 'drop',
  'cut body': ({ wire }) => wire === 'cut',
  403: ({ status }) => status === 403,
  429: ({ status }) => status === 429,
};
/** With this many issues every way to fail must have come up. */
const ENOUGH_FOR_ALL = 20;

/** The same issues twice: on a sound GitHub, and on one that fails one request in five. */
export function faultTrial({ issues: count, seed }) {
  return inWorld({}, async (world) => {
    const { github } = world;
    const sound = await workThrough(world, 'sound', count);
    const from = github.requests.length;
    // However short the trial, one result lands unheard.
    github.fail((request) => request.body?.body?.includes('"type":"result"'), 'landed-then-dropped');
    github.failOneIn(5, { seed });
    const faulty = await workThrough(world, 'faulty', count);

    const faults = github.requests.slice(from).flatMap(({ fault }) => fault ?? []);
    const differences = faulty.flatMap((issue, index) => {
      const [got, wanted] = [endOf(issue), endOf(sound[index])];
      return got === wanted ? [] : [`${nameOf(issue)}: ${got}, and without faults ${wanted}`];
    });
    const ends = (state) => sound.filter((issue) => issue.state === state).length;
    return [
      noted('issues', count),
      atLeast(1, '  that end in review', ends('ai-review')),
      noted('  that end stuck', ends('ai-stuck')),
      noted('  that end blocked', ends('ai-blocked')),
      noted('requests', github.requests.length - from),
      atLeast(1, 'requests that failed', faults.length),
      ...Object.entries(WAYS).map(([way, is]) => {
        const row = [`  ${way}`, faults.filter(is).length];
        return count >= ENOUGH_FOR_ALL ? atLeast(1, ...row) : noted(...row);
      }),
      never('issues that end otherwise than with no faults', differences),
      duplicateComments(faulty),
    ];
  });
}

async function workThrough(world, name, count) {
  const machine = world.machine(name);
  const instances = Array.from(
    { length: Math.ceil(count / ISSUES_A_REPOSITORY) },
    (_, index) => `${name}${index}x`,
  ).map((repo) => addShellInstance(world, machine, repo, { GH_TOKEN: tokenFor(world, repo, repo), MAX_PARALLEL: 2 }));
  const issues = Array.from({ length: count }, (_, index) =>
    instances[Math.floor(index / ISSUES_A_REPOSITORY)].queue(WORK[index % WORK.length]),
  );
  const supervisor = machine.start('supervise');
  await settle(issues, instances);
  await supervisor.kill();
  return issues.map((issue) => Object.assign(issue, { runs: runsOf(issue, instances) }));
}

function runsOf({ repo, number }, instances) {
  return instances.find((instance) => instance.repo === repo).runs.filter(({ task }) => task.id === `${number}`).length;
}

function endOf(issue) {
  return JSON.stringify({
    labels: issue.labels.toSorted(),
    runs: issue.runs,
    comments: issue.comments.length,
    events: issue.ccloopEvents.map(({ type, cause }) => cause ?? type),
    pulls: pullsOf(issue).map(({ branch, title }) => [branch, title, ...issue.repo.log(branch)]),
  });
}
