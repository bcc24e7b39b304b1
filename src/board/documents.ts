import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint, sha256 } from '../ledger/chain.ts';
import { readLossyText, readText } from '../storage/files.ts';
import { Refusal } from '../text/errors.ts';
import { USER } from '../workflow/reviewers.ts';
import type { Signature } from './state.ts';
import type { BoardTask } from './tasks.ts';

/** The files that agents write in a task's folder. */
type DocumentName = 'PROGRESS.md' | 'BLOCKED.md' | 'REVIEW.md';
const LARGEST_DOCUMENT_MB = 4;

const LABELS = {
  reviewer: { en: 'Reviewer', zh: '验收端' },
  result: { en: 'Result', zh: '验收结果' },
  contract: { en: 'Contract', zh: '合同指纹', card: 'contract_fingerprint' },
};

export function readDocument(task: BoardTask, name: DocumentName): string | undefined {
  const path = join(task.dir, name);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && (!found.isFile() || found.size > LARGEST_DOCUMENT_MB * 2 ** 20)) {
    throw new Refusal(`${path} must be a text file of ${LARGEST_DOCUMENT_MB} MB at most. Put long output in output/.`);
  }
  return readText(path)?.replace(/\r\n?/g, '\n');
}

/** An output may be a URL, such as a pull request's, in place of a file. */
export function isAddress(ref: string): boolean {
  return /^https?:\/\/\S+$/i.test(ref);
}

export function signature({ name, model }: Signature): string {
  return `${name}/${model}`;
}

/** Whether it holds `[agent/model]` or `执行端：agent/model`. */
export function isSigned(progress: string, signer: Signature): boolean {
  if (squeezed(progress).includes(squeezed(`[${signature(signer)}]`))) return true;
  const wanted = signature(signer).normalize('NFKC').toLowerCase();
  const plain = progress
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[*`]/g, '')
    .replace(/ ?\/ ?/g, '/');
  const [, ...signed] = plain.split(/执行端 ?: */);
  // glm-5.2 does not sign for glm-5.
  return signed.some((rest) => rest.startsWith(wanted) && !/^[.-]?\w/.test(rest.slice(wanted.length)));
}

/** Changes whenever REVIEW.md is saved, even with the same words. */
export function reviewStamp(dir: string): string | undefined {
  const path = join(dir, 'REVIEW.md');
  const saved = statSync(path, { throwIfNoEntry: false });
  // Lossy, so that an old review in another encoding does not keep the executor from submitting.
  return saved && sha256(`${saved.mtimeMs} ${readLossyText(path, LARGEST_DOCUMENT_MB)?.replace(/\r\n?/g, '\n')}`);
}

/** Why this REVIEW.md is not this reviewer's verdict on this contract. */
export function reviewProblem(
  review: string,
  task: BoardTask,
  reviewer: Signature,
  result: string,
): string | undefined {
  const wanted = [
    { label: LABELS.reviewer, values: [signature(reviewer), ...(reviewer.name === USER ? [USER] : [])] },
    { label: LABELS.result, values: [result.toUpperCase()] },
    { label: LABELS.contract, values: [fingerprint(task.contract), task.contract.originalFingerprint ?? []].flat() },
  ];
  const lines = marginLines(review);
  for (const { label, values } of wanted) {
    const starts = Object.values(label).map((name) => squeezed(`${name}:`));
    const said = lines.filter((line) => starts.some((start) => squeezed(line).startsWith(start)));
    const line = `"${label.en}: ${values[0]}"`;
    if (said.length === 0) return `REVIEW.md needs the line ${line} (or ${label.zh}) at the margin`;
    const fits = (text: string) => values.some((value) => starts.some((s) => squeezed(text) === s + squeezed(value)));
    const other = said.find((text) => !fits(text));
    if (other) return `REVIEW.md says ${JSON.stringify(other.slice(0, 120))} where this review needs ${line}`;
  }
  return undefined;
}

export interface ReviewForm {
  task?: BoardTask;
  reviewer?: Signature;
  result?: string;
  findings?: string;
  language?: 'en' | 'zh';
}

export function renderReview({ task, reviewer, result, findings, language = 'en' }: ReviewForm): string {
  const criteria = (task?.contract.acceptance ?? ['each acceptance criterion']).map((term) => `- [ ] ${term}`);
  // Quoted or indented, so that none of its lines is taken for one of the three.
  const notes = findings?.replace(/^/gm, '> ') ?? criteria.map((term) => term.replaceAll('\n', '\n  ')).join('\n');
  return [
    `# Review${task ? ` of ${task.id}, submission ${task.state.submissions}` : ''}`,
    '',
    `${LABELS.reviewer[language]}: ${reviewer ? signature(reviewer) : '<agent/model>'}`,
    `${LABELS.result[language]}: ${result?.toUpperCase() ?? '<PASS or FAIL>'}`,
    `${LABELS.contract[language]}: ${task ? fingerprint(task.contract) : '<contract_fingerprint from card.md>'}`,
    '',
    '## Findings',
    '',
    notes,
  ].join('\n');
}

/** Lines that start at the margin, outside code fences, where a quoted test log may say "Result:" too. */
function marginLines(text: string): string[] {
  let fence: string | undefined;
  return text.split('\n').filter((line) => {
    const marks = /^ {0,3}(`{3,}|~{3,})/.exec(line)?.[1];
    if (marks && (!fence || marks.startsWith(fence))) fence = fence ? undefined : marks;
    return !fence && !marks && !/^(\s|\*\s)/.test(line);
  });
}

/** Letter case, spaces, emphasis and full-width forms make no difference. */
function squeezed(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s*`]/g, '')
    .replaceAll('【', '[')
    .replaceAll('】', ']');
}
