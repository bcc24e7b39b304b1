// Numbered claims. A folder holds the files g.1, g.2 and so on, and only the highest counts: it is held while a process
// that it names is alive. Taking over means creating the next number with link(), which only one contender can do.
// Nothing expires by time, so a holder that is stopped or slow is never robbed.
import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { isAlive, ProcessIdentity, self } from '../processes/identity.ts';
import { listFolder, readLossyText } from '../storage/files.ts';
import { hasCode } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { withOuterLock } from './outer-lock.ts';

const Claim = z.object({
  v: z.number(),
  processes: z.array(ProcessIdentity),
  since: z.string(),
  about: z.record(z.string(), z.string()),
});
type Claim = z.infer<typeof Claim>;

export interface Holder {
  pid: number;
  since: string;
  about: Record<string, string>;
}

export interface Held {
  /** From now on the claim holds while any of these lives. There is no gap. Throws if it was no longer held. */
  handTo(...processes: ProcessIdentity[]): Promise<void>;
  /** Frees this claim, and never a later holder's. */
  release(): Promise<void>;
}

/** Takes the claim for this process, unless a living process has it, this one included. */
export async function tryClaim(dir: string, about: Record<string, string> = {}): Promise<Held | undefined> {
  if (holderOf(dir)) return undefined;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  return withOuterLock(dir, () => {
    const claim = { v: 1, processes: [self()], since: isoTime(Date.now()), about };
    for (;;) {
      const { number, holder } = highest(dir);
      if (holder) return undefined;
      if (createClaim(dir, number + 1, claim)) return held(dir, number + 1, claim);
    }
  });
}

export function holderOf(dir: string): Holder | undefined {
  return highest(dir).holder;
}

function held(dir: string, first: number, claim: Claim): Held {
  let mine: number | undefined = first;
  return {
    async handTo(...processes) {
      if (mine === undefined || !createClaim(dir, mine + 1, { ...claim, processes })) {
        throw new Error(`The lock ${dir} cannot be handed on: it is no longer held.`);
      }
      mine += 1;
    },
    async release() {
      try {
        // An empty record names nobody, and making one this way needs no room on the disk.
        if (mine !== undefined) truncateSync(fileOf(dir, mine));
        mine = undefined;
      } catch (error) {
        if (!hasCode(error, 'ENOENT')) throw error;
      }
    },
  };
}

function highest(dir: string): { number: number; holder?: Holder } {
  for (;;) {
    const number = Math.max(0, ...numbersIn(dir));
    if (number === 0) return { number };
    const text = readLossyText(fileOf(dir, number));
    // If it is missing, a higher one has just replaced it.
    if (text !== undefined) return { number, holder: livingHolder(text) };
  }
}

function livingHolder(text: string): Holder | undefined {
  const claim = parsed(text);
  const living = claim?.processes.find(isAlive);
  return claim && living && { pid: living.pid, since: claim.since, about: claim.about };
}

/** A record is whole before it gets its number, so one that cannot be read was released, or cut by a power failure. */
function parsed(text: string): Claim | undefined {
  try {
    return Claim.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function createClaim(dir: string, number: number, claim: Claim): boolean {
  const draft = join(dir, `draft.${number}.${randomUUID()}`);
  try {
    writeFileSync(draft, JSON.stringify(claim));
    linkSync(draft, fileOf(dir, number));
  } catch (error) {
    // With the folder still there, ENOENT means that the winner has swept the draft away.
    if (hasCode(error, 'EEXIST', 'ENOENT') && existsSync(dir)) return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  // A contender that slept may have linked a number that was used and swept long ago.
  const names = listFolder(dir);
  if (numbersIn(dir, names).some((other) => other > number)) {
    rmSync(fileOf(dir, number), { force: true });
    return false;
  }
  for (const name of names) {
    if (Number(/^(?:g|draft)\.(\d+)/.exec(name)?.[1]) < number) rmSync(join(dir, name), { force: true });
  }
  return true;
}

function numbersIn(dir: string, names = listFolder(dir)): number[] {
  return names.filter((name) => /^g\.[1-9]\d*$/.test(name)).map((name) => Number(name.slice(2)));
}

function fileOf(dir: string, number: number): string {
  return join(dir, `g.${number}`);
}
