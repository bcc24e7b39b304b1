// Gitea's replies in the form of forge/shapes.ts. What does not fit here is left for those shapes to refuse.
import * as z from 'zod';

const ACTIONS_USER = -2;
const REVIEW_STATES: Record<string, string> = { REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };
const VERDICTS = ['APPROVED', 'REQUEST_CHANGES'];

const Authored = z.looseObject({
  user: z.looseObject({ id: z.number(), login: z.string() }).nullish(),
  original_author: z.string().optional(),
});
type Authored = z.infer<typeof Authored>;

const Event = Authored.extend({ type: z.string(), body: z.string() }).transform((event) => {
  const names: Record<string, string> = { label: event.body ? 'labeled' : 'unlabeled', change_title: 'renamed' };
  return { ...event, event: names[event.type] ?? event.type, actor: authorOf(event) };
});

const Review = Authored.extend({ state: z.string(), dismissed: z.boolean() });
type Review = z.infer<typeof Review>;

/** `position` counts lines of the new file, and `original_position` of the old one. The other is 0. */
const InlineComment = Authored.extend({ position: z.number(), original_position: z.number() }).transform((comment) => ({
  ...withAuthor(comment),
  line: comment.position || comment.original_position || undefined,
}));

/** Once a branch is deleted, only `label` names it. */
const Pull = z
  .looseObject({ head: z.looseObject({ label: z.string() }) })
  .transform((pull) => ({ ...pull, head: { ...pull.head, ref: pull.head.label } }));

const ROUTES: [RegExp, z.ZodType][] = [
  [/\/timeline$/, z.array(Event)],
  [/\/reviews$/, z.array(Review).transform((reviews) => reviews.map(reviewOf))],
  [/\/reviews\/\d+\/comments$/, z.array(InlineComment)],
  [/\/pulls(?:\/\d+)?$/, oneOrMany(Pull)],
  [/\/issues(?:\/\d+(?:\/comments)?|\/comments\/\d+)?$/, oneOrMany(Authored.transform(withAuthor))],
];

export function translate({ pathname }: URL, data: unknown): unknown {
  // An empty list may be sent as null.
  if (data === null) return [];
  return ROUTES.find(([route]) => route.test(pathname))?.[1].safeParse(data).data ?? data;
}

/** What was imported from another forge stands under the name of whoever imported it, and must not share their trust. */
function authorOf({ user, original_author: original }: Authored) {
  if (original) return { login: `${original} (imported)` };
  return user && { login: user.login, type: user.id === ACTIONS_USER ? 'Bot' : 'User' };
}

function withAuthor(item: Authored) {
  return { ...item, user: authorOf(item) };
}

/** A person's new verdict marks their last one as dismissed, although what it asked for still stands. */
function reviewOf(review: Review, index: number, all: Review[]) {
  const { state, dismissed, user } = review;
  const isReplaced = all.slice(index + 1).some((next) => next.user?.id === user?.id && VERDICTS.includes(next.state));
  const isSubmitted = state === 'COMMENT' || VERDICTS.includes(state);
  return {
    ...withAuthor(review),
    state: dismissed && !isReplaced ? 'DISMISSED' : (REVIEW_STATES[state] ?? state),
    submitted_at: isSubmitted ? review.submitted_at : undefined,
  };
}

function oneOrMany(item: z.ZodType): z.ZodType {
  return z.union([z.array(item), item]);
}
