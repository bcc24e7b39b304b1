import * as z from 'zod';
import { findTypedBlocks } from '../text/find-typed-blocks.ts';
import { ItemNumber, readTypedBlock, word } from '../text/typed-block.ts';

const Maintenance = z.strictObject(
  { pr: ItemNumber, strategy: word(['merge', 'rebase']).default('merge') },
  'it must be an object with `pr` and, if you like, `strategy`',
);
export type Maintenance = z.infer<typeof Maintenance>;

const EXAMPLE = 'It holds, for example, `{"pr":95,"strategy":"merge"}`.';

/** Which pull request a maintenance task syncs, and how. */
export function readMaintenance(body: string): Maintenance | { problem: string } {
  const [block, ...others] = findTypedBlocks(body).filter(({ name }) => name === 'maintain');
  if (!block) return { problem: `The issue has no \`maintain\` block outside code and quotations. ${EXAMPLE}` };
  if (others.length > 0) return { problem: 'The issue has more than one `maintain` block. Keep one.' };
  const read = readTypedBlock('maintain', block.raw, Maintenance);
  return 'value' in read ? read.value : { problem: `${read.problem} ${EXAMPLE}` };
}
