import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'accept',
  explanation: 'For a board task in review. It is then done, and `ccloop merge` takes its commits.',
});
