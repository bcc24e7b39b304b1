import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'reopen',
  explanation: 'The issue is queued afresh, with its attempts reset. An earlier branch is never overwritten.',
});
