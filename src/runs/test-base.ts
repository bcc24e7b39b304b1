// Whether failing tests are the base's fault. Each commit of the base is tried once, for all tasks.
import { join } from 'node:path';
import * as z from 'zod';
import { withMutex } from '../locks/mutex.ts';
import { tellOperator } from '../notifications/tell-operator.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import type { ActiveRun } from './active-run.ts';
import { testCommit } from './test-commit.ts';

const MOST_KEPT = 100;

const BaseTests = z.object({
  /** Newest last. The key stands for the commit and for all else that the result rests on. */
  results: z.array(z.object({ key: z.string(), passed: z.boolean() })),
  /** Whether the operator was told, and no tests have passed since. */
  told: z.boolean(),
});
type BaseTests = z.infer<typeof BaseTests>;

/** The commit of the base that `commit` builds on, if the tests fail there too. */
export async function failingBase(active: ActiveRun, commit: string, testCommand: string): Promise<string | undefined> {
  const { workspace, stateDir, sandbox, settings } = active.context;
  const { base } = active.run.terms;
  const start = await workspace.forkPoint(base, commit);
  const { isOn, read, write, ports, network, hosts } = sandbox.options;
  const surroundings = [isOn, read, write, ports, network, hosts, settings.AGENT_ENV_PASS];
  const key = JSON.stringify([start, testCommand, await workspace.setupKey(start), surroundings]);

  return withMutex(join(stateDir, 'locks/base-tests'), async () => {
    const known = readResults(active).results.find((result) => result.key === key);
    if (known) return known.passed ? undefined : start;

    active.log('info', `testing ${base} at ${start.slice(0, 8)}, without this task’s changes`);
    const { passed } = await testCommit(active, 'base', start, testCommand);
    if (active.interruption) return undefined;
    const { results, told } = readResults(active);
    if (!passed && !told) {
      const text = `\`${testCommand}\` fails on ${base} itself, at ${start.slice(0, 8)}. Until that is fixed, work is delivered as not verified. \`ccloop doctor\` may find the cause.`;
      active.log('warn', text);
      await tellOperator(active.context, { key: `base ${key}`, event: 'base', text });
    }
    writeStored(pathOf(active), { results: [...results, { key, passed }].slice(-MOST_KEPT), told: !passed });
    return passed ? undefined : start;
  });
}

/** The next base that fails is news again. */
export function noteTestsPassed(active: ActiveRun): void {
  const stored = readResults(active);
  if (stored.told) writeStored(pathOf(active), { ...stored, told: false });
}

function readResults(active: ActiveRun): BaseTests {
  return (
    readStoredOr(pathOf(active), BaseTests, (problem) => active.log('warn', problem)) ?? { results: [], told: false }
  );
}

function pathOf({ context }: ActiveRun): string {
  return join(context.stateDir, 'base-tests.json');
}
