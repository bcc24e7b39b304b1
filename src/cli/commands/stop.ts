import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'stop',
  explanation: 'The agent is ended, its work is kept as a backup, and the issue is marked stuck.',
});
