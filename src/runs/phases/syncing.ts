import { Refusal } from '../../text/errors.ts';
import { fenced } from '../../text/words.ts';
import { readMaintenance } from '../../workflow/maintenance.ts';
import { fileList } from '../../workflow/result-text.ts';
import type { ActiveRun, Progress } from '../active-run.ts';

/** Maintenance: brings an open pull request's own branch up to date with its base. */
export async function sync(active: ActiveRun): Promise<Progress> {
  const { context, run } = active;
  const refuse = (summary: string, text?: string): Progress => ({
    phase: 'judging',
    evidence: { ...run.evidence, problem: { summary, text } },
  });
  if (active.interruption) return { phase: 'judging' };
  const subject = await active.readSubject();
  if (!subject) return { phase: 'withdrawing', withdrawn: 'It was closed or relabelled.' };

  const request = readMaintenance(subject.task.body);
  if ('problem' in request) return refuse(request.problem);
  const { pr, strategy } = request;
  const pull = await context.tracker.pull(pr);
  if (!pull) return refuse(`There is no pull request #${pr}.`);
  if (pull.state !== 'open') return refuse(`PR #${pr} is ${pull.state}.`);
  if (pull.fromFork) return refuse(`PR #${pr} comes from a fork, whose branch ccloop does not push to.`);
  const { branch, base, number, url } = pull;
  if ([run.terms.base, await context.workspace.defaultBranch()].includes(branch)) {
    return refuse(`The branch of PR #${pr} is ${branch}, which ccloop never pushes to.`);
  }

  active.log('info', `syncing ${branch} with ${base} by ${strategy}`);
  const result = await context.workspace.sync(run.task.id, { branch, base, strategy }).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (result instanceof Refusal) return refuse(`PR #${pr} cannot be synced.`, fenced(result.message));
  if ('conflicts' in result) {
    return refuse(
      `PR #${pr} conflicts with ${base}; the ${strategy} was aborted.`,
      `Files: ${fileList(result.conflicts)}`,
    );
  }
  return {
    phase: result.commit === result.from ? 'judging' : 'testing',
    branch,
    strategy,
    pull: { number, url },
    terms: { ...run.terms, base },
    place: { dir: result.dir, commit: result.from },
    evidence: { ...run.evidence, commit: result.commit },
  };
}
