import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'unpause',
  ofInstance: 'unpause-instance',
  explanation: 'An issue that is paused, or stuck with a branch or backup, goes on from where it was.',
});
