import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'unblock',
  explanation: 'Its present dependencies no longer count, until someone edits them.',
});
