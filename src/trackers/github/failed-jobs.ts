// GitHub Actions leaves a check's output empty. Why it failed is in its annotations and its log.
import * as z from 'zod';
import { plainText } from '../../text/terminal-text.ts';
import { hasFailed } from '../forge/checks.ts';
import { type Downloader, download, whyNotDownloaded } from '../forge/download.ts';
import { ForgeError } from '../forge/failure.ts';
import type { Repository } from '../forge/repository.ts';
import { Text } from '../forge/shapes.ts';
import type { FailedJob } from '../tracker.ts';
import { type Check, newestChecks, Run } from './check-runs.ts';

const MOST_JOBS = 5;
/** Of a log's end. It leaves room for the steps that clean up after the one that failed. */
const MOST_KEPT = 500_000;
/** The API itself names the storage, which an Enterprise Server's owner chooses. */
const ANY_HOST = /./;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;

const Annotation = z.object({
  path: z.string(),
  start_line: z.number(),
  annotation_level: Text,
  title: Text,
  message: Text,
});
const Jobs = z.object({ jobs: z.array(Run) });

/** Read only for a prompt, never in a tick. What GitHub will not give is said to be missing, and fails nothing. */
export async function failedJobsOf(downloader: Downloader, issue: number, commit: string): Promise<FailedJob[]> {
  const { repo } = downloader;
  const failed = (await newestChecks(repo, issue, commit)).checks.filter(hasFailed);
  const jobs: Check[] = [];
  for (const check of failed.filter(({ kind }) => kind !== 'status').slice(0, MOST_JOBS)) {
    jobs.push(...(check.kind === 'workflow' ? await jobsOf(repo, check) : [check]));
  }
  const described: FailedJob[] = [];
  for (const { id, name, kind } of jobs.slice(0, MOST_JOBS)) {
    const annotations = await annotationsOf(repo, id).catch(orElse('Its annotations could not be read.'));
    const log = kind === 'job' ? await logOf(downloader, id) : '';
    if (annotations || log) described.push({ name: name ?? 'A check', annotations, log });
  }
  return described;
}

async function jobsOf({ client, path }: Repository, { id }: Check): Promise<Check[]> {
  const reply = client.get(client.paged(`${path}/actions/runs/${id}/jobs`), Jobs);
  const { jobs } = await reply.catch(orElse({ jobs: [] }));
  return jobs.filter(hasFailed).map((job) => ({ ...job, kind: 'job' }));
}

/** Failures come first, so that warnings are what a cut takes. */
async function annotationsOf({ client, path }: Repository, id: number): Promise<string> {
  const all = await client.get(client.paged(`${path}/check-runs/${id}/annotations`), z.array(Annotation));
  const rank = ({ annotation_level: level }: z.infer<typeof Annotation>): number => (level === 'failure' ? 0 : 1);
  return all
    .sort((a, b) => rank(a) - rank(b))
    .map((one) => [`${one.path}:${one.start_line}`, one.annotation_level, one.title, one.message])
    .map((parts) => plainText(parts.filter(Boolean).join(': ')))
    .join('\n');
}

/** Up to its last error, after which it only cleans up. */
async function logOf(downloader: Downloader, id: number): Promise<string> {
  const { client, path } = downloader.repo;
  try {
    const response = await download(downloader, new URL(`${client.apiUrl}${path}/actions/jobs/${id}/logs`), ANY_HOST);
    const log = plainText(await endOf(response)).replace(TIMESTAMP, '');
    const lastError = log.lastIndexOf('##[error]');
    const end = lastError < 0 ? -1 : log.indexOf('\n', lastError);
    return end < 0 ? log : log.slice(0, end);
  } catch (error) {
    return `Its log could not be read: ${whyNotDownloaded(error)}.`;
  }
}

async function endOf({ body }: Response): Promise<string> {
  let kept = '';
  let isCut = false;
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    isCut ||= kept.length + text.length > MOST_KEPT;
    kept = (kept + text).slice(-MOST_KEPT);
  }
  // Half of a secret would not be recognised.
  return isCut ? kept.replace(/^\S*/, '') : kept;
}

/** A rate limit is not a `ForgeError`, and is waited out. */
function orElse<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeError) return fallback;
    throw error;
  };
}
