import * as z from 'zod';
import { fingerprint } from '../ledger/chain.ts';
import { Level, Priority } from '../workflow/task.ts';
import { AGENT_TASK_KINDS, DEFAULT_KIND } from '../workflow/task-kinds.ts';
import { isTaskId } from './layout.ts';

export const DELIVERIES = ['return_result', 'pass_to_next', 'declare_done'] as const;
/** A decision waits for user's consent before work begins. A tracking task stays open, and nobody claims it. */
export const TASK_TYPES = ['decision', 'tracking'] as const;

const Id = z.string().refine(isTaskId, 'an id is up to 80 letters, digits, "-", "_" and single dots, as in T01-hello');
const Line = z
  .string()
  .trim()
  .min(1, 'is empty')
  .max(500)
  .regex(/^[^\r\n]*$/, 'must be one line');
const text = (limit: number) =>
  z
    .string()
    .max(limit)
    .overwrite((typed) => typed.replace(/\r\n?/g, '\n').trim())
    .min(1, 'is empty');
const Requirements = z.array(text(10_000)).min(1, 'is missing').max(100);

/** Everything that is frozen when a task is created. */
export const Contract = z.object({
  id: Id,
  title: Line,
  workKey: Line,
  requiredCaps: z.array(Line).min(1, 'is missing').max(100),
  createdBy: Line,
  complexity: Level,
  kind: z.enum(AGENT_TASK_KINDS).default(DEFAULT_KIND),
  priority: Priority.default('normal'),
  model: Line.optional(),
  effort: Line.optional(),
  delivery: z.enum(DELIVERIES).default('declare_done'),
  governance: z.boolean().default(false),
  dependsOn: z.array(Id).max(100).default([]),
  supersedes: Id.optional(),
  followUpOf: Id.optional(),
  rootWorkId: Id.optional(),
  type: z.enum(TASK_TYPES).optional(),
  project: Line.optional(),
  iteration: Line.optional(),
  family: Line.optional(),
  /** Of an imported task: its contract's fingerprint on the board that it came from. */
  originalFingerprint: Line.optional(),
  goalAlignment: text(10_000).optional(),
  negativeConstraints: text(10_000).optional(),
  deliveryMilestone: text(10_000).optional(),
  note: text(10_000).optional(),
  acceptance: Requirements,
  outputs: Requirements,
  evidence: Requirements,
  body: text(200_000),
});
export type Contract = z.infer<typeof Contract>;

export function renderCard(contract: Contract): string {
  const fields = {
    work_key: contract.workKey,
    created_by: contract.createdBy,
    required_caps: contract.requiredCaps.join(', '),
    complexity: contract.complexity,
    kind: contract.kind,
    priority: contract.priority,
    model: contract.model,
    effort: contract.effort,
    delivery: contract.delivery,
    governance: contract.governance && 'yes',
    depends_on: contract.dependsOn.join(', '),
    supersedes: contract.supersedes,
    follow_up_of: contract.followUpOf,
    root_work_id: contract.rootWorkId,
    task_type: contract.type,
    project: contract.project,
    iteration: contract.iteration,
    family: contract.family,
  };
  const facts = Object.entries(fields).flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : []));
  const parts = [
    `# ${contract.id}: ${contract.title}`,
    facts.join('\n'),
    `contract_fingerprint: ${fingerprint(contract)}`,
  ];
  return `${[...parts, renderBrief(contract)].join('\n\n')}\n`;
}

/** What is asked for, and how it will be judged. */
export function renderBrief(contract: Contract): string {
  const list = (requirements: string[]) => requirements.map((requirement) => `- ${requirement}`).join('\n');
  const sections = Object.entries({
    'How it serves its goal': contract.goalAlignment,
    'What not to do': contract.negativeConstraints,
    "The project's milestone": contract.deliveryMilestone,
    Note: contract.note,
    Acceptance: list(contract.acceptance),
    Outputs: list(contract.outputs),
    Evidence: list(contract.evidence),
  });
  return [contract.body, ...sections.flatMap(([heading, said]) => (said ? `## ${heading}\n\n${said}` : []))].join(
    '\n\n',
  );
}

export function renderContract(contract: Contract): string {
  return `${JSON.stringify({ v: 1, ...contract }, null, 2)}\n`;
}
