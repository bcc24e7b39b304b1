// DIGEST_AT: the digest of all instances, once a day for each place that notifications go to.
import { join } from 'node:path';
import { entriesOf } from '../../config/registry.ts';
import { withMutex } from '../../locks/mutex.ts';
import { tellOperator } from '../../notifications/tell-operator.ts';
import { digestOf, digestText } from '../../overview/digest.ts';
import { readLossyText, writeText } from '../../storage/files.ts';
import { homeOf } from '../../storage/home.ts';
import { fingerprint } from '../../text/fingerprint.ts';
import { DAY, dayOf, HOUR } from '../../text/time.ts';
import type { InstanceContext } from '../context.ts';
import { lastKnownStatus, recentRuns } from '../status/last-known.ts';

/** A machine that was asleep at the time sends it on waking, but not in the evening. */
const LATEST = 8 * HOUR;
const MOST_LISTED = 15;

export async function sendDigestIfDue(context: InstanceContext, now: number): Promise<void> {
  const { settings, host, name, stateDir } = context;
  const { DIGEST_AT, NOTIFY_COMMAND, NOTIFY_WEBHOOK_URL } = settings;
  if (!DIGEST_AT) return;
  const due = [now, now - DAY].map((time) => Date.parse(`${dayOf(time)}T${DIGEST_AT}`)).find((time) => time <= now);
  if (due === undefined || now - due > LATEST) return;
  const folder = join(homeOf(host.env), 'digests');
  const mark = join(folder, fingerprint(DIGEST_AT, NOTIFY_COMMAND, NOTIFY_WEBHOOK_URL));
  const isSent = (): boolean => readLossyText(mark) === dayOf(due);
  if (isSent()) return;

  await withMutex(join(folder, 'lock'), async () => {
    if (isSent()) return;
    const registered = entriesOf(host.config());
    const entries = registered.some((entry) => entry.stateDir === stateDir)
      ? registered
      : [...registered, { name, stateDir }];
    const digest = digestOf(await lastKnownStatus(entries, host.env), recentRuns(entries, due - DAY), due - DAY);
    const text = `the digest of all instances\n\n${digestText(digest, now, MOST_LISTED)}`;
    await tellOperator(context, { key: `digest ${due}`, event: 'digest', text });
    writeText(mark, dayOf(due));
  });
}
