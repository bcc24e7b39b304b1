import type { Reference, TaskContext } from '../tracker.ts';
import { outsiderEdit } from './approval.ts';
import { type Source, saveAttachments } from './attachments.ts';
import { taskComments } from './comments.ts';
import { siteHosts } from './download.ts';
import { unless } from './failure.ts';
import { historyOf } from './history.ts';
import { stateOf } from './labels.ts';
import { attachmentUrls, mentionedNumbers } from './mentions.ts';
import { latestReport } from './reports.ts';
import type { Repository } from './repository.ts';
import { Issue } from './shapes.ts';
import { threadOf } from './thread.ts';

const MOST_REFERENCES = 5;
/** Numbers that turn out to name nothing do not count as references, but each costs a request. */
const MOST_LOOKUPS = 15;

const UNTRUSTED = { title: 'Left out, as its author is not trusted', body: '' };

/** Only trusted people's text is searched for references and attachments. */
export async function contextOf(repo: Repository, issue: Issue, folder: string, token: string): Promise<TaskContext> {
  const { comments: said, pull } = await historyOf(repo, issue);
  const sources: Source[] = [{ text: `${issue.title}\n\n${issue.body}`, path: `${repo.path}/issues/${issue.number}` }];
  for (const { id, source, text } of said.filter(({ byBot }) => !byBot)) {
    const routes = { comment: 'issues/comments', inline: 'pulls/comments', review: `pulls/${pull?.number}/reviews` };
    if (source !== 'checks' && source !== 'findings')
      sources.push({ text, path: `${repo.path}/${routes[source]}/${id.split(':')[1]}` });
  }

  const hosts = siteHosts(repo, issue);
  const numbers = new Set(sources.flatMap(({ text }) => mentionedNumbers(text, repo.name, hosts)));
  numbers.delete(issue.number);
  if (pull) numbers.delete(pull.number);
  const references: Reference[] = [];
  for (const number of [...numbers].slice(0, MOST_LOOKUPS)) {
    const found = await unless([404, 410], repo.client.get(`${repo.path}/issues/${number}`, Issue));
    if (found?.number === number) references.push(await referenceTo(repo, found, hosts));
    if (references.length === MOST_REFERENCES) break;
  }
  const downloader = { repo, hosts, token };
  const isFailing = pull?.state === 'open' && pull.checks === 'failing';
  return {
    references,
    attachments: await saveAttachments(downloader, sources, folder),
    failedJobs: isFailing ? await repo.forge.checks.failedJobs(downloader, issue.number, pull.commit) : [],
  };
}

async function referenceTo(repo: Repository, issue: Issue, hosts: string[]): Promise<Reference> {
  const thread = await threadOf(repo, issue);
  const isApproved =
    stateOf(issue.labels) !== undefined && thread.queueings.length > 0 && !(await outsiderEdit(repo, thread));
  const { title, body } = isApproved || (await repo.trust.has(issue.user)) ? issue : UNTRUSTED;
  const said = taskComments(repo, thread);
  // A follow-up issue links back to the report that it came from, which is the context it needs most.
  const report = latestReport(
    thread,
    thread.queueings.map(({ id }) => id),
  );
  const reported = report ? [{ author: report.entry.worker, at: report.entry.at, text: report.markdown }] : [];
  const comments = [...reported, ...said]
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map(({ author, text }) => ({ author, text }));
  return {
    ref: `#${issue.number}`,
    title,
    state: issue.pull_request?.merged_at ? 'merged' : issue.state,
    labels: issue.labels,
    updatedAt: issue.updated_at,
    body,
    comments,
    attachmentUrls: attachmentUrls([body, ...comments.map(({ text }) => text)].join('\n'), hosts, repo.forge.uploads),
  };
}
