// Plain records for the tables over the pure rules. Each builder takes only what differs from the ordinary case.
import { NO_SPEND } from '../../src/workflow/agent-result.ts';

/** The first of three attempts at a code task, which began at commit `start` and made the commit `made`. */
export function aRun({ terms = {}, evidence = {}, ...rest } = {}) {
  return {
    id: 'run',
    phase: 'judging',
    task: { id: '1', ref: '#1', title: 'Fix the login' },
    kind: 'code',
    role: 'author',
    trigger: 'task',
    from: 'todo',
    life: '1',
    round: '1',
    attempt: 1,
    expiries: 0,
    rejections: 0,
    startedAt: '2026-01-01T00:00:00Z',
    expiresAt: '2026-01-01T02:00:00Z',
    place: { dir: '/task', commit: 'start' },
    branch: 'ai/issue-1',
    earlierPulls: [],
    remarks: [],
    terms: { base: 'main', timeoutMs: 1, stallMs: 1, maxAttempts: 3, retryDelayMs: 0, verify: false, ...terms },
    evidence: { commit: 'made', commits: ['Fix it'], skipped: [], ...evidence },
    ...rest,
  };
}

export function anAgentResult(differences = {}) {
  return { kind: 'completed', detail: '', text: 'Done.', deniedTools: [], spend: NO_SPEND, ...differences };
}
