// The title and body of a pull request.
import { closeFence } from '../text/blocks.ts';
import { head, paragraphs } from '../text/words.ts';
import type { AgentResult } from './agent-result.ts';
import { readLastMessage } from './last-message.ts';
import type { PullProposal } from './local-state.ts';
import { denials, omissions, testLine } from './result-text.ts';
import type { Outcome, Run } from './run.ts';
import { isStacked } from './stack.ts';

const LONGEST_WORDS = 12_000;

/** What this run proposes, and where it proposes nothing, what an earlier one did. */
export function proposalOf({ proposal }: Run, ending: AgentResult | undefined): PullProposal {
  return { ...proposal, ...readLastMessage(ending?.text ?? '').proposal };
}

export function pullText(run: Run, ending: AgentResult): Outcome['delivery'] {
  const { title, body } = proposalOf(run, ending);
  const subjects = run.evidence.commits.map((subject) => `- ${subject}`).join('\n');
  // Without a proposal its words may be the only sign that the work is not finished.
  const words = run.trigger === 'task' ? closeFence(head(readLastMessage(ending.text).words, LONGEST_WORDS)) : '';
  const account = body ?? paragraphs(subjects, words);
  return {
    title: title ?? run.task.title,
    body: paragraphs(
      stackLine(run),
      account,
      ...missingSections(run.template, account),
      ...omissions(run.evidence),
      denials(ending),
      testLine(run),
    ),
    // Local state from before proposals were kept has none, and the pull request has a better text than this.
    ...(run.trigger !== 'task' && !run.proposal && !body && { onlyIfNew: true }),
  };
}

function stackLine({ stack }: Run): string {
  if (!isStacked(stack)) return '';
  return `**Builds on ${stack.parents.join(', ')}**, and shows only its own changes. Merge that work first: ccloop then aims this at the base branch.`;
}

/** The parts of the template whose heading the text lacks, as they stand, for a person to fill in. */
function missingSections(template: string | undefined, text: string): string[] {
  const plain = (line: string): string => line.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const lines = text.split('\n').map(plain);
  return (template?.split(/^(?=#{1,6} )/m) ?? [])
    .map((section) => section.replace(/<!--[\s\S]*?-->/g, '').trim())
    .filter((section) => section.startsWith('#') || /^[-*] \[ \]/m.test(section))
    .filter((section) => !lines.some((line) => line.startsWith(plain(section.split('\n', 1)[0] ?? ''))));
}
