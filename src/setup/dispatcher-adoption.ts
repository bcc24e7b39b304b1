// What init finds of an AI Dispatcher worker's unfinished work, and what it does so that none is lost.
import { workspaceOf } from '../config/workspace.ts';
import { counted } from '../text/words.ts';
import { trackerOf } from '../trackers/registry.ts';
import type { InFlight, TrackerInit } from '../trackers/row.ts';
import { importBranch } from '../upgrade/branches.ts';
import { listBackups } from '../workspace/backups/backups.ts';
import { askGit } from './clone.ts';
import { isOfDispatcher, type Step } from './init-steps.ts';

export interface Adoption {
  /** Lines that say what was found, and what will happen to each. */
  found: string[];
  steps: Step[];
}

export async function planAdoption(init: TrackerInit): Promise<Adoption> {
  const { target, dryRun } = init;
  if (!isOfDispatcher(target)) return { found: [], steps: [] };
  const { row, source } = trackerOf(target.settings);
  const ask = async (...args: string[]) => (await askGit(target.settings.WORKDIR, args, init.env))?.split('\n') ?? [];
  const branches = await ask('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/ai/');
  const tasks = dryRun ? [] : ((await (await row.setup()).inFlight?.(source, init, branches)) ?? []);

  const backups = listBackups(target.stateDir).length;
  const edited = (await ask('status', '--porcelain', '--untracked-files=no')).length;
  const found = [
    ...tasks.map(({ ref, fate }) => `${ref}: ${fate}`),
    dryRun && 'its issues in flight: a real run lists each, and what becomes of it',
    backups > 0 && `${counted(backups, 'backup')}: kept, and shown by \`ccloop backups list\``,
    edited > 0 && `${counted(edited, 'uncommitted change')} in the workdir: left there, and not part of any task`,
  ].filter((line) => line !== false);
  return {
    found: found.length > 0 ? ['Found from AI Dispatcher:', ...found.map((line) => `  ${line}`)] : [],
    steps: tasks.flatMap((task) => stepsFor(task, branches, init)),
  };
}

function stepsFor({ ref, branch, takeOver }: InFlight, branches: string[], { target, env }: TrackerInit): Step[] {
  const steps: Step[] = [];
  if (branch && branches.includes(branch)) {
    const apply = async () => importBranch(await workspaceOf(target.stateDir, target.settings, env).mirror(), branch);
    steps.push({ does: `copy the workdir's ${branch}, with any commits that were never pushed`, apply });
  }
  if (takeOver) steps.push({ does: `take over ${ref}, with a comment`, apply: takeOver });
  return steps;
}
