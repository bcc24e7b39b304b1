import { issueAction } from '../issue-action.ts';

export const define = issueAction({
  type: 'pause',
  ofInstance: 'pause-instance',
  explanation:
    'An issue: its agent is ended, its progress is kept, and it is held until `ccloop unpause`. A queued one does not start.\nAn instance: the same for all its runs, and it starts no more.',
});
