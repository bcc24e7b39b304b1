import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'cancel',
  explanation: 'For a task that is queued, blocked or stuck. An issue loses its state label, and stays open.',
});
