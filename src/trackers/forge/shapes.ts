// The fields of the forge's replies that ccloop reads. Parsing drops the rest, and the result parses again from the cache.
import * as z from 'zod';
import { fingerprint } from '../../text/fingerprint.ts';

export const Text = z
  .string()
  .nullish()
  .transform((text) => (text ?? '').replace(/\r\n?/g, '\n'));

/** Deleted accounts have none. */
export const User = z.object({ login: z.string(), type: z.string().optional() }).nullish();
export type User = z.infer<typeof User>;

export const Label = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]);

export const Issue = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: Text,
  state: z.string(),
  user: User,
  labels: z.array(Label),
  comments: z.number(),
  created_at: z.string(),
  updated_at: z.string(),
  pull_request: z.object({ merged_at: z.string().nullish() }).nullish(),
  issue_dependencies_summary: z.object({ blocked_by: z.number(), total_blocked_by: z.number() }).nullish(),
});
export type Issue = z.infer<typeof Issue>;

export const Comment = z.object({ id: z.number(), user: User, body: Text, created_at: z.string() });
export type Comment = z.infer<typeof Comment>;

export const InlineComment = Comment.extend({
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
});
export type InlineComment = z.infer<typeof InlineComment>;

export const Review = z.object({
  id: z.number(),
  user: User,
  body: Text,
  state: z.string(),
  submitted_at: z.string().nullish(),
  comments_count: z.number().optional(),
});
export type Review = z.infer<typeof Review>;

export const IssueEvent = z.object({
  id: z.union([z.number(), z.bigint(), z.string()]).transform(String),
  event: z.string(),
  actor: User,
  label: Label.nullish(),
  created_at: z.string(),
});
export type IssueEvent = z.infer<typeof IssueEvent>;

const End = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() });
export const Pull = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  updated_at: z.string(),
  head: End,
  base: End,
});
export type Pull = z.infer<typeof Pull>;

export function isBot(user: User): boolean {
  return user?.type === 'Bot' || (user?.login.endsWith('[bot]') ?? false);
}

/** Timestamps count whole seconds, so two versions of an issue are told apart by what they hold. */
export function contentOf(issue: Issue): string {
  const { title, body, state, labels, comments, issue_dependencies_summary: links } = issue;
  return fingerprint(title, body, state, labels.toSorted(), comments, links);
}
