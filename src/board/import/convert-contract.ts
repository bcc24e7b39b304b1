import { head } from '../../text/words.ts';
import { USER } from '../../workflow/reviewers.ts';
import { ANY_AGENT } from '../agents.ts';
import { Contract } from '../contract.ts';
import { checked, Names } from '../input.ts';
import { roleSettingsIn } from '../roles.ts';
import type { OriginalTask } from './original-task.ts';

const CARD_PARTS = /^(?:---\n(?<front>.*?)\n---\n)?\s*(?:# (?<title>[^\n]*))?(?<body>.*)$/s;
const AS_THE_CARD_SAYS = ['As the text above says'];

export function contractOf(id: string, { card, status, terms }: OriginalTask): Contract {
  const { front = '', title = '', body = '' } = CARD_PARTS.exec(card.replace(/\r\n?/g, '\n'))?.groups ?? {};
  // ccloop reads roles from the body alone.
  const policy = Object.entries(status.review_policy ?? {}).filter(([, value]) => value !== null);
  const roles = [...roleSettingsIn(front), ...policy].map(([key, value]) => `- ${key}: ${value}`);
  const draft = {
    id,
    title: head(title.trim() || id, 499),
    workKey: status.work_key ?? id,
    requiredCaps: status.required_caps?.length ? Names.parse(status.required_caps) : [ANY_AGENT],
    createdBy: status.created_by?.toLowerCase() ?? USER,
    complexity: status.complexity ?? 'L1',
    priority: status.priority,
    delivery: status.delivery,
    governance: status.requires_governance_approval,
    dependsOn: status.depends_on,
    supersedes: status.supersedes,
    followUpOf: status.follow_up_of,
    rootWorkId: status.root_work_id,
    type: status.task_type,
    project: status.project,
    iteration: status.iteration,
    family: status.family,
    originalFingerprint: status.contract_fingerprint,
    goalAlignment: status.goal_alignment,
    negativeConstraints: status.negative_constraints,
    deliveryMilestone: status.delivery_milestone,
    note: status.note,
    ...(terms ?? { acceptance: AS_THE_CARD_SAYS, outputs: AS_THE_CARD_SAYS, evidence: AS_THE_CARD_SAYS }),
    body: [body.trim() || title.trim() || id, roles.join('\n')].join('\n\n'),
  };
  return checked(Contract, draft, 'Its card');
}
