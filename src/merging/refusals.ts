// What the tracker refused to merge, so that it does not pass for ready until something about it has changed.
import { join } from 'node:path';
import * as z from 'zod';
import { cacheDir } from '../storage/state-dir.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { fingerprint } from '../text/fingerprint.ts';
import type { Fault } from '../workflow/merge-plan.ts';
import type { Situation } from '../workflow/step.ts';

const MOST_KEPT = 200;
const Stored = z.object({ refusals: z.array(z.object({ key: z.string(), reason: z.string() })) });

export function noteRefusal(stateDir: string, situation: Situation, reason: string): void {
  const refusals = [...read(stateDir), { key: keyOf(situation), reason }].slice(-MOST_KEPT);
  writeStored(pathOf(stateDir), { refusals });
}

export function refusalsAmong(stateDir: string, situations: Situation[]): Fault[] {
  const reasons = new Map(read(stateDir).map(({ key, reason }) => [key, reason]));
  if (reasons.size === 0) return [];
  return situations.flatMap((situation) => {
    const reason = reasons.get(keyOf(situation));
    return reason ? { id: situation.task.id, kind: 'refused', reason: `its last merge failed: ${reason}` } : [];
  });
}

function keyOf({ task, history: { pull }, branchCheck }: Situation): string {
  return fingerprint(task.id, branchCheck?.head, pull?.review, pull?.checks);
}

function read(stateDir: string): z.infer<typeof Stored>['refusals'] {
  return readStoredOr(pathOf(stateDir), Stored, () => {})?.refusals ?? [];
}

function pathOf(stateDir: string): string {
  return join(cacheDir(stateDir), 'merge-refusals.json');
}
