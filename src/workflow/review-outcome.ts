import { sentence } from '../text/words.ts';
import { type AgentResult, isAccountFailure } from './agent-result.ts';
import { stopped } from './outcome.ts';
import { lastWords } from './result-text.ts';
import type { Interruption, Outcome, Run } from './run.ts';
import { delivers } from './task-kinds.ts';
import { readVerdict } from './verdict.ts';

const MOST_REJECTIONS = 2;
const MOST_RUNS_WITHOUT_VERDICT = 2;

export function judgeReviewer(run: Run, ending: AgentResult, interruption?: Interruption): Outcome {
  if (interruption?.type === 'stop') return { ...stopped(run), attempts: undefined };
  if (interruption || isAccountFailure(ending)) {
    const summary = sentence(`The review was postponed: ${interruption?.reason ?? ending.detail}`);
    return { cause: 'postponed', to: 'verifying', summary };
  }
  if (ending.kind !== 'completed') return noVerdict(run, `the reviewer ${ending.detail}`, lastWords(ending));

  const subject = delivers(run.kind, 'commits') ? `commit ${run.place?.commit.slice(0, 7)}` : 'the report';
  const findings = ending.text;
  switch (readVerdict(findings)) {
    case 'pass':
      return {
        cause: 'passed',
        to: 'review',
        summary: `The reviewer passed ${subject}.`,
        text: findings,
        rejections: 0,
      };
    case 'fail': {
      const rejections = run.rejections + 1;
      const briefing = `An independent reviewer failed your work. Fix what it found:\n\n${findings}`;
      const rejected = { cause: 'rejected', text: findings, rejections, briefing } as const;
      return rejections < MOST_REJECTIONS
        ? { ...rejected, to: 'paused', summary: `The reviewer failed ${subject}.` }
        : { ...rejected, to: 'stuck', summary: 'The reviewer failed it twice: dead letter.' };
    }
    case undefined:
      return noVerdict(run, 'the reviewer gave no verdict', lastWords(ending));
  }
}

/** No verdict is never a pass: the review is tried again, and then a person is told that there was none. */
export function noVerdict(run: Run, reason: string, text?: string): Outcome {
  return run.attempt < MOST_RUNS_WITHOUT_VERDICT
    ? { cause: 'unverified', to: 'verifying', summary: sentence(`To be reviewed again: ${reason}`), text }
    : { cause: 'unverified', to: 'review', summary: sentence(`Not verified: ${reason}`), text };
}
